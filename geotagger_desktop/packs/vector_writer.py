"""Writes one descriptor's vectors, statistics and Annoy index, holding only a chunk of the vectors in memory."""

import mmap
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from annoy import AnnoyIndex

from geotagger_desktop.features.descriptors import DESCRIPTORS, check_dimension
from geotagger_desktop.features.vector_store import STORED_DTYPE
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.packs.format import write_columns
from geotagger_desktop.packs.vector_index import (
    CANDIDATE_COUNT,
    TREE_COUNT,
    compute_distances,
    sample_indices,
    to_float32,
)

WRITE_CHUNK_SIZE = 1024
PROJECTED_DIMENSION = 64
SAMPLE_SIZE = 5000
SAMPLE_PAIRING_COUNT = 5
"""How often the sample is paired with itself, which gives the 25,000 random distances of Kleban et al."""


def write_vector_chunks(
    directory: Path,
    name: str,
    count: int,
    chunks: Iterable[FloatArray],
    progress: ProgressCallback = null_progress,
    *,
    build_index: bool = True,
) -> None:
    """Write the `count` vectors in `chunks`. Raises `DescriptorMismatchError` if they have the wrong dimension."""
    path = directory / f"{name}.vectors.npy"
    with path.open("wb") as file:
        header = {"descr": STORED_DTYPE.str, "fortran_order": False, "shape": (count, DESCRIPTORS[name].dimension)}
        np.lib.format.write_array_header_1_0(file, header)
        for chunk in chunks:
            check_dimension(name, chunk)
            file.write(chunk.astype(STORED_DTYPE, copy=False).tobytes())
    vectors = np.load(path, mmap_mode="r")
    basis = _write_statistics(directory, name, vectors, compute_basis=build_index and count > CANDIDATE_COUNT)
    if basis is None:
        return
    write_columns(directory, {f"{name}.basis": basis})
    index = AnnoyIndex(basis.shape[1], "euclidean")
    index.set_seed(1)
    for start in range(0, count, WRITE_CHUNK_SIZE):
        progress(f"Indexing {name}", start, count)
        projections = to_float32(vectors[start : start + WRITE_CHUNK_SIZE]) @ basis
        release_pages(vectors)
        for item, projection in enumerate(projections.tolist(), start):
            index.add_item(item, projection)
    index.build(TREE_COUNT)
    index.save(str(directory / f"{name}.ann"))
    index.unload()


def release_pages(array: FloatArray) -> None:
    """Remove the pages of a read-only memory-mapped `array` from the resident set. They are read again on access."""
    owner: object = array
    while isinstance(owner, np.ndarray):
        owner = owner.base
    if isinstance(owner, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        owner.madvise(mmap.MADV_DONTNEED)


def _write_statistics(directory: Path, name: str, vectors: FloatArray, *, compute_basis: bool) -> FloatArray | None:
    """Write the distance statistics and deviations of a sample of `vectors`. Return its principal basis, if asked."""
    indices = sample_indices(len(vectors), SAMPLE_SIZE)
    sample = np.empty((len(indices), vectors.shape[1]), np.float32)
    for positions in np.array_split(np.argsort(indices), 32):  # In file order, so that few pages are resident.
        sample[positions] = vectors[indices[positions]]
        release_pages(vectors)
    shifts = range(1, min(max(len(sample), 2), 1 + SAMPLE_PAIRING_COUNT))
    distances = np.concatenate([compute_distances(name, sample, np.roll(sample, shift, axis=0)) for shift in shifts])
    statistics = np.array([distances.mean(), distances.std()])
    write_columns(directory, {f"{name}.spacing": statistics, f"{name}.deviations": sample.std(axis=0)})
    if not compute_basis:
        return None
    sample -= sample.mean(axis=0)
    return _compute_principal_basis(sample)


def _compute_principal_basis(centered: FloatArray) -> FloatArray:
    """Return an orthonormal basis of the principal subspace, shape (dimension, PROJECTED_DIMENSION) at most."""
    basis: FloatArray = np.random.default_rng(0).standard_normal((centered.shape[1], PROJECTED_DIMENSION), np.float32)
    for _ in range(5):  # Power iteration.
        basis = np.linalg.qr(centered.T @ (centered @ basis)).Q
    return basis
