"""Time the Python API on a synthetic catalog.

    python benchmarks/catalog.py [--photos 100000] [--keep DIRECTORY] [--profile]

The catalog has trips of 500 photos. On each, a phone with GPS takes three photos in five and a camera without takes the
rest; one trip in ten has no GPS. Every photo has up to four of 300 keywords, and one in twenty has a caption. The rows
are inserted without files, except for one directory of 100 real JPEGs that is edited and saved. Each figure is the
median of five runs, unless the work can be done only once.
"""

import argparse
import cProfile
import os
import pstats
import resource
import statistics
import tempfile
import time
from datetime import date, datetime, timedelta
from itertools import batched, count
from multiprocessing import Process
from pathlib import Path

import msgspec
import numpy as np
from PIL import Image

from geotagger_desktop import (
    AddTags,
    Bounds,
    Location,
    LocationOrigin,
    PhotoLibrary,
    PhotoStatus,
    Query,
    SetCaption,
    SetLocation,
    SortKey,
)
from geotagger_desktop.catalog.files import FileRecord, put_files
from geotagger_desktop.gui.map.clustering import Clusters, Pins
from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.model.photo import FileInfo, MediaKind
from geotagger_desktop.services.context import ServiceContext

PHOTOS_PER_TRIP, REAL_FILE_COUNT, MAX_TAGGED_COUNT, RUN_COUNT = 500, 100, 100_000, 5
QUERIES = {
    "a word": Query("word17"),
    "part of a file name": Query("123"),
    "a year as a word": Query("2005"),
    "a place": Query(place="France"),
    "a tag": Query(tag="Things"),
    "stars": Query(min_rating=4),
    "a status": Query(status=PhotoStatus.ESTIMATED),
    "dates": Query(first_day=date(2005, 1, 1), last_day=date(2012, 1, 1)),
    "a map area": Query(bounds=Bounds(40, -5, 52, 15)),
}


def generate_records(root, photo_count):
    random, capture_time = np.random.default_rng(1), datetime(1990, 2, 1)
    gap_days = min(25, 12_000 * PHOTOS_PER_TRIP / photo_count)
    for index in range(photo_count):
        trip_index, step = divmod(index, PHOTOS_PER_TRIP)
        if not step:
            capture_time += timedelta(days=gap_days)
            position, directory = random.uniform((37, -8), (58, 30)), root / f"{capture_time:%Y/%m-%d}"
        if random.random() < 1 / 20:
            capture_time += timedelta(minutes=random.uniform(20, 200))
            position += random.normal(0, 0.03, 2)
        capture_time += timedelta(seconds=int(random.uniform(5, 120)))
        has_gps = trip_index % 10 != 9 and random.random() < 0.6
        point = (position + random.normal(0, 0.0003, 2)).round(5).tolist()
        metadata = Metadata(
            Location(*point, LocationOrigin.MEASURED) if has_gps else None,
            CaptureTime(capture_time),
            tuple(("Things", f"word{word}") for word in set(random.integers(0, 300, random.integers(5)).tolist())),
            f"Caption number {index}" if index % 20 == 0 else None,
            rating=index % 6,
        )
        info = FileInfo(f"{index:032x}", MediaKind.IMAGE, metadata, "Phone" if has_gps else "Camera")
        yield FileRecord(
            bytes(directory / f"IMG_{index % 10_000:04}.JPG"), "0", msgspec.msgpack.encode(info), None, None
        )


def create_real_files(directory):
    directory.mkdir(parents=True)
    for index in range(REAL_FILE_COUNT):
        exif = Image.Exif()
        exif[0x8769] = {0x9003: f"{datetime(1990, 2, 1, 9) + timedelta(minutes=index):%Y:%m:%d %H:%M:%S}"}
        Image.new("RGB", (32, 24), (index, 0, 0)).save(directory / f"REAL_{index}.JPG", exif=exif)


def measure(name, function, run_count=RUN_COUNT):
    durations, cpu_start = [], time.process_time()
    for _ in range(run_count):
        start = time.perf_counter()
        function()
        durations.append(time.perf_counter() - start)
    cpu_ms = 1000 * (time.process_time() - cpu_start) / run_count
    print(f"  {name:40}{1000 * statistics.median(durations):10,.1f} ms  (mean CPU {cpu_ms:,.1f} ms)", flush=True)


def build_catalog(root, photo_count):
    create_real_files(root / "real")
    context = ServiceContext.from_environment()
    with PhotoLibrary(context) as library:
        for records in batched(generate_records(root, photo_count - REAL_FILE_COUNT), 10_000, strict=False):
            with context.catalog.write() as connection:
                put_files(connection, records)
        context.indexing.index_directory(root / "real")
        measure("indexing all photos", lambda: context.indexing.index_stale_files(root), 1)
        library.roots.add(root)
        workspace = library.open_all()
        measure("locating all trips", workspace.locate, 1)
        measure("building the remaining stops", workspace.get_listing, 1)


def measure_workspace(root):
    with PhotoLibrary(ServiceContext.from_environment()) as library:
        workspace = library.open_all()
        measure("the first listing", workspace.get_listing, 1)
        listing, run_numbers = workspace.get_listing(), count()
        print(f"  {len(listing):,} photos in {len(listing.stops):,} stops")
        measure("the facets", workspace.get_facets)
        measure("a page of 100 photos", lambda: list(workspace.search(offset=len(listing) // 2, limit=100)))
        for name, query in QUERIES.items():
            measure(f"filtering by {name}", lambda query=query: listing.select(workspace.find_id_array(query)))
        measure("sorting by rating", lambda: workspace.find_sorted_ids(Query(), SortKey.RATING))
        measure("finding the trips", lambda: library.trips.list_trips(listing), 1)
        measure("the map's pins", lambda: Pins.from_listing(listing))
        pins = Pins.from_listing(listing)
        for zoom in (2, 8, 16):
            measure(f"the map's clusters at zoom {zoom}", lambda zoom=zoom: Clusters.from_pins(pins, zoom))
        real_ids = workspace.find_ids(Query(directory=str(root / "real")))

        def edit_and_save():
            workspace.edit(real_ids[:1], SetCaption(f"{time.time()}"))
            assert workspace.save().written

        def correct_position():
            location = Location(45 + next(run_numbers), 12, LocationOrigin.USER)
            workspace.edit(real_ids[1:2], SetLocation(location))
            assert workspace.locate()
            workspace.get_listing()

        measure("editing and saving one photo", edit_and_save)
        measure("a correction, with estimates and stops", correct_position)
        print(f"  peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB")
        tagged_ids = workspace.find_ids()[:MAX_TAGGED_COUNT]
        measure(
            f"adding a tag to {len(tagged_ids):,} photos", lambda: workspace.edit(tagged_ids, AddTags((("New",),))), 1
        )
        measure("discarding that", workspace.discard, 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--photos", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="reuse the catalog in this directory")
    parser.add_argument("--profile", action="store_true")
    arguments = parser.parse_args()
    profiler = cProfile.Profile()
    if arguments.profile:
        profiler.enable()
    with tempfile.TemporaryDirectory() as temp_directory:
        directory = (arguments.keep or Path(temp_directory)).resolve()
        os.environ.update(GEOTAGGER_HOME=str(directory / "home"), HF_HUB_OFFLINE="1")
        if not (directory / "photos").exists():
            builder = Process(target=build_catalog, args=(directory / "photos", arguments.photos))
            builder.start()
            builder.join()
        measure_workspace(directory / "photos")
    if arguments.profile:
        pstats.Stats(profiler).sort_stats("cumulative").print_stats(60)


if __name__ == "__main__":
    main()
