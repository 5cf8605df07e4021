"""Opening and searching a synthetic pack of 1.2 million photos. Linux only, since it reads /proc.

The targets: open in 1 s, answer in 20 ms, recall at 10 above 0.9, and no reading of the pack into memory.
The pack is built in DIRECTORY unless it is there already, and measured in a fresh process.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from geotagger_desktop.features.descriptors import DESCRIPTORS
from geotagger_desktop.model.arrays import GIST, FloatArray
from geotagger_desktop.model.location import Point
from geotagger_desktop.packs.builder import DescriptorMatrix, write_reference_pack
from geotagger_desktop.packs.format import MANIFEST_NAME, PackDirectory, PackMetadata
from geotagger_desktop.packs.reference_pack import COMMUNITY_KIND, ReferencePack
from geotagger_desktop.packs.references import ReferencePhoto
from geotagger_desktop.packs.vector_index import CHUNK_SIZE, iterate_chunks
from geotagger_desktop.tagging.tag_propagation import suggest_tags

DIMENSION = DESCRIPTORS[GIST].dimension
SCENE_COUNT = 1000
PLACE_COUNT = 5000
QUERY_COUNT = 50
SPECTRUM_EXPONENT = 1.3
"""The variance along the i-th principal direction falls as i to this power. Real GISTs, at 1.55, are easier."""
WITHIN_SCENE_DEVIATION = 0.7
"""The standard deviation within a scene, relative to that of the scene centers."""


class SceneDistribution:
    """Clusters of unequal size that overlap."""

    def __init__(self) -> None:
        random = np.random.default_rng(0)
        deviations = np.arange(1, DIMENSION + 1) ** (-SPECTRUM_EXPONENT / 2)
        self._axes = (0.2 * deviations[:, None] * np.linalg.qr(random.normal(size=(DIMENSION, DIMENSION))).Q).astype(
            np.float32
        )
        self._centers = random.standard_normal((SCENE_COUNT, DIMENSION), np.float32)
        self._probabilities = random.dirichlet(np.ones(SCENE_COUNT))

    def sample_vectors(self, count: int, random: np.random.Generator) -> FloatArray:
        centers = self._centers[random.choice(SCENE_COUNT, count, p=self._probabilities)]
        return (
            0.1
            + (centers + WITHIN_SCENE_DEVIATION * random.standard_normal((count, DIMENSION), np.float32)) @ self._axes
        )


def build_synthetic_pack(directory: Path, photo_count: int) -> None:
    random, scenes = np.random.default_rng(1), SceneDistribution()
    vectors = np.empty((photo_count, DIMENSION), np.float16)
    for chunk in iterate_chunks(vectors):
        chunk[:] = scenes.sample_vectors(len(chunk), random)
    places = random.choice(PLACE_COUNT, photo_count, p=random.dirichlet(np.full(PLACE_COUNT, 0.3)))
    points = random.uniform((-55, -170), (65, 170), (PLACE_COUNT, 2))[places] + random.normal(0, 0.03, (photo_count, 2))
    words = random.zipf(1.3, (photo_count, 4)) % 20_000
    references = [
        ReferencePhoto(f"{row // 25}", *point, (f"place {place} name", *(f"word {word} here" for word in word_ids)))
        for row, (point, place, word_ids) in enumerate(
            zip(points.tolist(), places.tolist(), words.tolist(), strict=True)
        )
    ]
    metadata = PackMetadata(
        kind=COMMUNITY_KIND, name="synthetic", licence="CC0", descriptors={GIST: DESCRIPTORS[GIST].version}
    )
    start_time = time.process_time()
    write_reference_pack(directory, metadata, references, {GIST: DescriptorMatrix(np.arange(photo_count), vectors)})
    print(f"built in {time.process_time() - start_time:.0f} s of CPU", flush=True)


def read_private_megabytes() -> float:
    return int(re.findall(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1000


def measure_pack(directory: Path) -> None:
    queries, initial_megabytes = (
        SceneDistribution().sample_vectors(QUERY_COUNT, np.random.default_rng(2)),
        read_private_megabytes(),
    )
    start_time = time.perf_counter()
    pack = ReferencePack(PackDirectory(directory))
    print(f"{len(pack):,} photos, {pack.directory.manifest.size / 1e6:,.0f} MB on disk")
    print(f"opened in {1000 * (time.perf_counter() - start_time):.0f} ms")
    result_rows, seconds = [], []
    for row, query in enumerate(queries):
        times = [(time.perf_counter(), time.thread_time())]
        result_rows.append(pack.find_nearest(GIST, query, 10)[0])
        times.append((time.perf_counter(), time.thread_time()))
        suggest_tags(pack, Point(pack.lats[row], pack.lons[row]), {GIST: query})
        seconds.append(np.diff([*times, (time.perf_counter(), time.thread_time())], axis=0))
    for operation, (wall, cpu) in zip(("nearest 10", "tags"), 1000 * np.median(seconds, axis=0), strict=True):
        print(f"{operation}: median {wall:.1f} ms ({cpu:.1f} ms of CPU)")
    print(f"private memory grew by {read_private_megabytes() - initial_megabytes:.0f} MB")
    exact_distances = np.empty((QUERY_COUNT, len(pack)), np.float32)
    for chunk_index, chunk in enumerate(iterate_chunks(pack.indexes[GIST].largest_segment.vectors)):
        exact_distances[:, chunk_index * CHUNK_SIZE : (chunk_index + 1) * CHUNK_SIZE] = cdist(
            queries, chunk, "cityblock"
        )
    recall = np.mean(
        [
            np.isin(np.argpartition(distances, 10)[:10], rows)
            for distances, rows in zip(exact_distances, result_rows, strict=True)
        ]
    )
    print(f"recall at 10: {recall:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, nargs="?", default=Path(tempfile.gettempdir(), "synthetic-pack"))
    parser.add_argument("--photos", type=int, default=1_200_000)
    arguments = parser.parse_args()
    if (arguments.directory / MANIFEST_NAME).exists():
        measure_pack(arguments.directory)
    else:
        build_synthetic_pack(arguments.directory, arguments.photos)
        subprocess.run([sys.executable, __file__, arguments.directory], check=True)


if __name__ == "__main__":
    main()
