"""The time that locating takes with cached descriptors, at first and after one position is edited."""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager
from copy import replace
from datetime import datetime, timedelta

import numpy as np
from locating_cases import ROOT, create_photo, open_empty_library

from geotagger_desktop.model.arrays import EMBEDDING, FloatArray
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.photo import Photo
from geotagger_desktop.packs.world import open_world_pack
from geotagger_desktop.services.locator_factory import create_locator

PHOTOS_PER_DAY = 250


@contextmanager
def measure_time(name: str) -> Iterator[None]:
    wall_start, cpu_start = time.perf_counter(), time.process_time()
    yield
    print(
        f"{name:58} {time.perf_counter() - wall_start:7.3f} s ({time.process_time() - cpu_start:.3f} s of CPU)",
        flush=True,
    )


def create_trip(photo_count: int, phone_fraction: float) -> list[Photo]:
    """Return bursts of photos over twelve hours a day, on a slow journey across Europe."""
    generator = np.random.default_rng(0)
    gaps = generator.lognormal(0, 2, photo_count)
    days = np.cumsum(gaps / gaps.mean()) / PHOTOS_PER_DAY
    times = [datetime(2019, 5, 1, 8) + timedelta(days=day // 1 + day % 1 / 2) for day in days]
    return [
        create_photo(capture_time, (45 + np.sin(day), 10 + day % 20 / 2), "Phone")
        if generator.random() < phone_fraction
        else create_photo(capture_time)
        for capture_time, day in zip(times, days, strict=True)
    ]


def create_embeddings() -> FloatArray:
    """Return embeddings that are each as near to some site's prompt as a photo is to its best one."""
    generator = np.random.default_rng(0)
    prompts = generator.choice(open_world_pack().get_part("place_prompts")["embeddings"], 2000).astype(np.float32)
    noise = generator.normal(size=prompts.shape).astype(np.float32)
    return sum(
        weight * vectors / np.linalg.norm(vectors, axis=1)[:, None]
        for weight, vectors in ((0.14, prompts), (0.99, noise))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[5_000, 50_000], help="the numbers of photos")
    vectors = create_embeddings()
    for size in parser.parse_args().sizes:
        for name, phone_fraction in (("no GPS", 0), ("a phone took 1 in 10", 0.1)):
            photos = create_trip(size, phone_fraction)
            descriptors = {photo.id: {EMBEDDING: vectors[photo.id % len(vectors)]} for photo in photos}
            with open_empty_library() as library:
                locator = create_locator(library, ROOT, (), list(EvidenceKind))
                with measure_time(f"{size:,} photos, {name}"):
                    locator.locate(photos, descriptors, (), {})
                for row in (size // 2, size // 3):
                    edited_metadata = replace(photos[row].metadata, location=Location(48.86, 2.29, LocationOrigin.USER))
                    photos[row] = replace(photos[row], metadata=edited_metadata)
                    with measure_time("  after a correction"):
                        locator.locate(photos, descriptors, (), {})


if __name__ == "__main__":
    main()
