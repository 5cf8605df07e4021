"""Nearest-neighbour search. Annoy finds candidates among projected vectors, and the full vectors rank them exactly."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from annoy import AnnoyIndex

from geotagger_desktop.features.descriptors import check_dimension
from geotagger_desktop.features.errors import DescriptorMismatchError
from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray
from geotagger_desktop.model.encoder_spec import ENCODERS
from geotagger_desktop.model.errors import format_error
from geotagger_desktop.packs.errors import CorruptPackError
from geotagger_desktop.packs.format import PackDirectory

TREE_COUNT = 8
CANDIDATE_COUNT = 400
"""The number of candidates that are ranked exactly per query. A segment with fewer vectors has no Annoy index."""
SEARCH_BUDGET_FACTOR = 50
"""Annoy inspects this many items, times the square root of the index size, to find the candidates."""
CHUNK_SIZE = 8192
MAX_CACHED_VALUE_COUNT = 2_000_000
"""A segment with at most this many values is cached as float32 and searched exhaustively, which beats Annoy."""

type SearchMode = Literal["fastest", "exact", "annoy"]


def to_float32(vectors: FloatArray) -> FloatArray:
    """Convert finite `vectors` to float32. Shifting the bits of float16 is several times faster than NumPy's cast."""
    if vectors.dtype != np.float16:
        return vectors.astype(np.float32, copy=False)
    bits = vectors.view(np.int16).astype(np.int32)
    bits <<= 13
    bits &= ~0x7000_0000  # Clear the sign extension that was shifted into the exponent.
    result = bits.view(np.float32)
    result *= np.float32(2.0 ** (127 - 15))
    return result


def compute_distances(name: str, vectors: FloatArray, query: FloatArray) -> FloatArray:
    """Return the L1 distances (Kleban et al.) from `query`, or for unit-length embeddings the cosine distances."""
    vectors, query = to_float32(vectors), to_float32(query)
    if name in ENCODERS:
        distances: FloatArray = 1 - np.einsum("...j,...j->...", vectors, query)
    else:
        differences = vectors - query
        distances = np.abs(differences, out=differences).sum(axis=-1)
    return distances


def iterate_chunks(vectors: FloatArray) -> Iterator[FloatArray]:
    """Yield views of `CHUNK_SIZE` rows, so that a memory-mapped array can be processed piecewise."""
    return (vectors[start : start + CHUNK_SIZE] for start in range(0, len(vectors), CHUNK_SIZE))


def sample_indices(size: int, count: int) -> IntArray:
    """Return up to `count` distinct indices below `size`, in a deterministic random order."""
    return np.random.default_rng(0).choice(size, min(count, size), replace=False)


def sample_vectors(vectors: FloatArray, count: int) -> FloatArray:
    """Return a deterministic random sample of up to `count` rows, as float32."""
    return vectors[sample_indices(len(vectors), count)].astype(np.float32)


class IndexSegment:
    """One descriptor's vectors in one pack directory, with their Annoy index if there is one."""

    def __init__(self, directory: PackDirectory, name: str) -> None:
        self._name = name
        self.vectors: FloatArray = directory[f"{name}.vectors"]
        try:
            check_dimension(name, self.vectors)
        except DescriptorMismatchError as error:
            raise CorruptPackError(f"{name}.vectors.npy", str(error)) from error
        self.distance_statistics: FloatArray = directory[f"{name}.spacing"]
        self.deviations: FloatArray = directory[f"{name}.deviations"]
        self._basis = directory.get(f"{name}.basis")
        if self._basis is not None:
            self._annoy_index = AnnoyIndex(self._basis.shape[1], "euclidean")
            try:
                self._annoy_index.load(str(directory.path / f"{name}.ann"))
            except OSError as error:
                raise CorruptPackError(f"{name}.ann", format_error(error)) from error

    @cached_property
    def _float32_vectors(self) -> FloatArray:
        return to_float32(self.vectors)

    def find_candidates(self, query: FloatArray, min_count: int, mode: SearchMode) -> tuple[IntArray, FloatArray]:
        """Return items that probably include the `min_count` nearest to `query`, and their exact distances."""
        count, size = min_count + CANDIDATE_COUNT, len(self.vectors)
        if mode != "annoy" and self.vectors.size <= MAX_CACHED_VALUE_COUNT:
            return np.arange(size), compute_distances(self._name, self._float32_vectors, query)
        if mode == "exact" or self._basis is None or count >= size:
            return np.arange(size), np.concatenate(
                [compute_distances(self._name, chunk, query) for chunk in iterate_chunks(self.vectors)]
            )
        search_budget = max(round(SEARCH_BUDGET_FACTOR * size**0.5), count * TREE_COUNT)
        items = np.sort(self._annoy_index.get_nns_by_vector((query @ self._basis).tolist(), count, search_budget))
        return items, compute_distances(self._name, self.vectors[items], query)


class VectorIndex:
    """One descriptor's vectors for a pack. Items are numbered consecutively across the segments."""

    def __init__(self, name: str, segments: Sequence[IndexSegment], rows: IntArray, row_count: int) -> None:
        self.name = name
        self.segments = segments
        self.rows = rows
        """The pack row of each item, or -1 for an item that was removed."""
        self._row_count = row_count
        self._segment_starts = np.cumsum([0, *(len(segment.vectors) for segment in segments)])
        self.largest_segment = max(segments, key=lambda segment: len(segment.vectors))

    @cached_property
    def items(self) -> IntArray:
        """The item of each pack row, or -1."""
        items = np.full(self._row_count + 1, -1, np.int32)
        items[self.rows] = np.arange(len(self.rows))
        return items[:-1]

    def has_vectors(self, rows: IntArray) -> BoolArray:
        return self.items[rows] >= 0

    def get_vectors(self, rows: IntArray) -> FloatArray:
        """Return float32 vectors, shape (len(rows), dimension). A row without a vector is NaN."""
        items = self.items[rows]
        if len(self.segments) == 1 and (items >= 0).all():
            return to_float32(self.largest_segment.vectors[items])
        vectors = np.full((len(rows), self.largest_segment.vectors.shape[1]), np.nan, np.float32)
        for segment, segment_start in zip(self.segments, self._segment_starts, strict=False):
            is_in_segment = (items >= segment_start) & (items < segment_start + len(segment.vectors))
            vectors[is_in_segment] = to_float32(segment.vectors[items[is_in_segment] - segment_start])
        return vectors

    def find_nearest(
        self, query: FloatArray, count: int, excluded: IntArray, mode: SearchMode = "fastest"
    ) -> tuple[IntArray, FloatArray]:
        """Return up to `count` rows that are not in `excluded`, and their distances, nearest first."""
        segment_rows, segment_distances = [], []
        for segment, segment_start in zip(self.segments, self._segment_starts, strict=False):
            items, distances = segment.find_candidates(query, count + len(excluded), mode)
            segment_distances.append(distances)
            segment_rows.append(self.rows[segment_start + items])
        rows, distances = np.concatenate(segment_rows), np.concatenate(segment_distances)
        candidates = np.flatnonzero((rows >= 0) & ~np.isin(rows, excluded))
        if len(candidates) > count:
            candidates = candidates[distances[candidates] <= np.partition(distances[candidates], count)[count]]
        nearest = candidates[np.argsort(distances[candidates], kind="stable")[:count]]
        return rows[nearest], distances[nearest]
