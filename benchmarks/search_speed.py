"""Time description searches on a synthetic library, and measure their recall and memory.

    python benchmarks/search_speed.py DATA EMBEDDINGS DIRECTORY [--photos 1000000]

The first run builds the library in DIRECTORY (2.3 GB for a million photos), and later runs measure it. Each 20 photos
show one scene, which is a blend of two real embeddings. Each photo adds noise with the real embeddings' covariance.
Recall compares the top 100 with those of an exact scan. It needs the text encoder.
"""

import argparse
import os
import resource
import statistics
import time
from pathlib import Path

import numpy as np
from measuring_data import load_embeddings
from search_accuracy import load_rankers

from geotagger_desktop import PhotoLibrary, Query
from geotagger_desktop.catalog.places import intern_places
from geotagger_desktop.catalog.sql import encode_directory, increment_revision, intern_row
from geotagger_desktop.features.vector_store import VectorStore
from geotagger_desktop.model.arrays import EMBEDDING
from geotagger_desktop.model.location import Place
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.tagging.vocabulary import normalize_vectors
from geotagger_desktop.util.app_directories import AppDirectories

TEXTS = "red boat,sunset over the sea,Berge,dog,church at night,snow,market stall,waterfall,train,children".split(",")  # noqa: SIM905
BATCH_SIZE, SCENE_SIZE, TOP_COUNT = 10_000, 20, 100


def generate_batches(real_vectors, photo_count):
    random, mean = np.random.default_rng(1), real_vectors.mean(axis=0)
    centered = real_vectors - mean
    noise = random.standard_normal((20_000, len(centered)), np.float32) @ centered / len(centered) ** 0.5
    for _ in range(photo_count // BATCH_SIZE):
        first, second = centered[random.integers(len(centered), size=(2, BATCH_SIZE // SCENE_SIZE))]
        scenes = (mean + 0.8 * first + 0.4 * second).repeat(SCENE_SIZE, axis=0)
        yield normalize_vectors(scenes + 0.32 * noise[random.integers(len(noise), size=(2, BATCH_SIZE))].sum(axis=0))


def insert_photos(context, root, photo_count):
    with context.catalog.write() as connection:
        volume_id = intern_row(connection, "volumes", {"mount_path": b"/"})
        key = {"path": encode_directory(root)}
        directory_id = intern_row(connection, "directories", key, volume_id=volume_id, search_text="\n")
        camera_id = intern_row(connection, "cameras", {"name": ""}, search_text="\n")
        connection.execute(
            """WITH RECURSIVE ids (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < ?)
            INSERT INTO photos (id, directory_id, camera_id, place_id, rating, needs_estimate, day, wall_seconds,
                has_own_text, has_own_point, layout_hash, stem, fingerprint)
            SELECT id, ?, ?, ?, 0, FALSE, strftime('%Y%m%d', id * 1000, 'unixepoch'), id * 1000, TRUE, TRUE, 0,
                CAST(format('%07d', id) AS BLOB), format('%032x', id) FROM ids""",
            (photo_count, directory_id, camera_id, intern_places(connection, [Place()])[Place()]),
        )
        connection.execute(
            "INSERT INTO photo_texts (rowid, search_text) SELECT id, format('img%d', id % 10000) FROM photos"
        )
        connection.execute("INSERT INTO photo_changes SELECT id, ? FROM photos", (increment_revision(connection),))


def build_library(options, truth_path):
    real_vectors = np.array(list(load_embeddings(options.data, options.embeddings).values()), np.float32)
    directions, scores = np.array([ranker.direction for ranker in load_rankers(TEXTS)]), []
    context, root = ServiceContext.from_environment(), options.directory.resolve() / "photos"
    root.mkdir(parents=True)
    with PhotoLibrary(context) as library:
        library.roots.add(root)
        insert_photos(context, root, options.photos)
        store = VectorStore(context.directories.cache / "descriptors")
        for index, vectors in enumerate(generate_batches(real_vectors, options.photos)):
            rows = enumerate(vectors, index * BATCH_SIZE + 1)
            store.save_vectors({f"{photo_id:032x}": {EMBEDDING: vector} for photo_id, vector in rows})
            scores.append(vectors @ directions.T)
        workspace = library.open_all()
        workspace.get_revision()
        start = time.process_time()
        library.search.find_matches(workspace, Query("index"))
        print(f"Building the index: {time.process_time() - start:.1f} s of CPU")
    np.save(truth_path, np.argsort(-np.concatenate(scores), axis=0)[:TOP_COUNT].T + 1)


def measure_library(expected_ids):
    with PhotoLibrary(ServiceContext.from_environment()) as library:
        workspace, start = library.open_all(), time.process_time()
        library.search.find_matches(workspace, Query("a first search"))
        print(f"The first search, which loads the model and the index: {time.process_time() - start:.1f} s of CPU")
        rows = []
        for text, top_ids in zip(TEXTS, expected_ids, strict=True):
            start, cpu_start = time.perf_counter(), time.process_time()
            result = library.search.find_matches(workspace, Query(text), min_count=TOP_COUNT)
            durations = time.perf_counter() - start, time.process_time() - cpu_start
            rows.append((*durations, np.isin(top_ids, result.photo_ids[:TOP_COUNT]).mean()))
    wall_seconds, cpu_seconds, recalls = zip(*rows, strict=True)
    print(f"Median: {statistics.median(wall_seconds):.3f} s, {statistics.median(cpu_seconds):.3f} s of CPU")
    print(f"Recall of the top {TOP_COUNT}: mean {statistics.mean(recalls):.3f}, minimum {min(recalls):.2f}")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "embeddings", "directory"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--photos", type=int, default=1_000_000)
    options = parser.parse_args()
    os.environ["GEOTAGGER_MODELS"] = str(AppDirectories.from_environment().models)
    os.environ["GEOTAGGER_HOME"] = str(options.directory / "home")
    if (truth_path := options.directory / "expected.npy").exists():
        measure_library(np.load(truth_path))
    else:
        build_library(options, truth_path)
        print("The library is built. Run the same command again to measure it.")


if __name__ == "__main__":
    main()
