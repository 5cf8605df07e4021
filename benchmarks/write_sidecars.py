"""Write a position and a keyword to 1,000 sidecars, and compare with one ExifTool process.

    python benchmarks/write_sidecars.py DATA [--count 1000] [--runs 2]

The JPEGs in DATA/trips and other programs' files in DATA/formats/sidecars are repeated to reach the count.
Both programs first make new sidecars that carry each photo's own metadata, and then edit the given ones. Geotagger is
timed as a whole command on a scanned directory, including reverse geocoding, the journal and fsync.
"""

import argparse
import codecs
import itertools
import os
import shutil
import sys
import tempfile
from pathlib import Path

from commands import GEOTAGGER, time_command

LAT, LON, TAG = 45.75, 4.86, "Benchmark"
KEYWORD_LISTS = ("XMP-dc:Subject", "XMP-lr:HierarchicalSubject", "XMP-digiKam:TagsList")


def time_geotagger(directory, is_new):
    time_command([*GEOTAGGER, "scan", directory, "--json"])
    return time_command([*GEOTAGGER, "set", *directory.glob("*.jpg"), f"--location={LAT},{LON}", "--add-tag", TAG])


def time_exiftool(directory, is_new):
    values = [f"-XMP:GPSLatitude={LAT}", f"-XMP:GPSLongitude={LON}", *(f"-{name}+={TAG}" for name in KEYWORD_LISTS)]
    files = ["-ext", "jpg", "-o", "%d%f.%e.xmp"] if is_new else ["-ext", "xmp", "-overwrite_original"]
    return time_command(["exiftool", "-q", "-m", *values, *files, directory])


def measure_run(time_program, photos, sidecars, count):
    """Return the wall time and CPU time in seconds, and the number of sidecars that have the keyword afterwards."""
    with tempfile.TemporaryDirectory() as temp_directory:
        os.environ["GEOTAGGER_HOME"] = f"{temp_directory}/home"
        directory = Path(temp_directory, "photos")
        directory.mkdir()
        copies = [shutil.copyfile(photo, f"{temp_directory}/{index}") for index, photo in enumerate(photos[:count])]
        for index, copy in zip(range(count), itertools.cycle(copies)):
            os.link(copy, directory / f"{index}.jpg")
        for index, sidecar in zip(range(count), itertools.cycle(sidecars)):
            shutil.copyfile(sidecar, directory / f"{index}.jpg.xmp")
        os.sync()
        times = time_program(directory, is_new=not sidecars)
        return *times, sum(TAG.encode() in sidecar.read_bytes() for sidecar in directory.glob("*.xmp"))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=2)
    options = parser.parse_args()
    photos = sorted(path for path in (options.data / "trips").rglob("*") if path.suffix.lower() == ".jpg")
    sample_sidecars = sorted(options.data.glob("formats/sidecars/*.xmp"))
    # ExifTool cannot write UTF-16 sidecars.
    writable = [path for path in sample_sidecars if not path.read_bytes().startswith(codecs.BOM_UTF16_LE)]
    for kind, sidecars in (("new", []), ("existing", writable)):
        (wall_seconds, cpu_seconds, written_count), (peer_wall_seconds, peer_cpu_seconds, peer_count) = (
            min(measure_run(time_program, photos, sidecars, options.count) for _ in range(options.runs))
            for time_program in (time_geotagger, time_exiftool)
        )
        if written_count < max(peer_count, 1):
            sys.exit(f"{kind} sidecars: Geotagger wrote {written_count}, ExifTool {peer_count}")
        print(
            f"{written_count:,} {kind} sidecars in {wall_seconds:.2f} s; "
            f"ExifTool {peer_count:,} in {peer_wall_seconds:.2f} s: {peer_wall_seconds / wall_seconds:.1f}x "
            f"(CPU time {cpu_seconds:.2f} s and {peer_cpu_seconds:.2f} s: {peer_cpu_seconds / cpu_seconds:.1f}x)"
        )


if __name__ == "__main__":
    main()
