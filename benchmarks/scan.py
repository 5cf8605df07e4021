"""Times `geotagger scan` (first scan and rescan) against ExifTool, as whole processes on the same files and cores.

Usage: python benchmarks/scan.py PHOTOS [--sizes 100 10000 100000] [--max-peer-files 2000]

The library consists of hard links to the media files of at least 200 kB under PHOTOS, 500 per directory, so disk speed
is not measured. ExifTool runs as one process, then as one per core. Above --max-peer-files its time is extrapolated.
"""

import argparse
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from geotagger_desktop.metadata.extensions import get_media_kind
from geotagger_desktop.util.process_pool import get_core_count

GEOTAGGER = [sys.executable, "-m", "geotagger_desktop", "scan", "--json"]
FIELDS = ("GPSPosition", "DateTimeOriginal", "OffsetTimeOriginal", "Model", "Orientation", "Subject", "Keywords")
EXIFTOOL = ["exiftool", "-q", "-fast", "-n", "-T", *(f"-{field}" for field in FIELDS)]
MIN_FILE_BYTES, FILES_PER_DIRECTORY = 200_000, 500


def measure_commands(commands, file_count, temp_directory):
    """Run `commands` concurrently and return the elapsed seconds and the peak memory of one process in MB."""
    with open(temp_directory / "output", "wb") as output:
        start = time.perf_counter()
        processes = [subprocess.Popen(arguments, stdout=output, stderr=subprocess.DEVNULL) for arguments in commands]
        kilobytes = max(os.wait4(process.pid, 0)[2].ru_maxrss for process in processes)
        seconds = time.perf_counter() - start
    if (line_count := (temp_directory / "output").read_bytes().count(b"\n")) != file_count:
        sys.exit(f"{commands[0][0]} listed {line_count:,} of {file_count:,} files")
    return seconds, kilobytes / 1000


def create_library(samples, size, directory):
    links = []
    for index, sample in zip(range(size), itertools.cycle(samples), strict=False):
        links.append(directory / f"{index // FILES_PER_DIRECTORY:03}" / f"IMG_{index:06}{sample.suffix}")
        links[-1].parent.mkdir(parents=True, exist_ok=True)
        os.link(sample, links[-1])
    return links


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10_000, 100_000])
    parser.add_argument("--max-peer-files", type=int, default=2000)
    options = parser.parse_args()
    source_paths = [path for path in sorted(options.photos.rglob("*")) if get_media_kind(path.name)]
    source_paths = [path for path in source_paths if path.stat().st_size >= MIN_FILE_BYTES]
    if not source_paths:
        parser.error(f"no photo of at least {MIN_FILE_BYTES:,} bytes is in {options.photos}")
    formats = Counter(path.suffix[1:].lower() for path in source_paths)
    print(f"{get_core_count()} cores;", ", ".join(f"{count} {name}" for name, count in formats.most_common()))
    with tempfile.TemporaryDirectory() as name:
        temp_directory, peer_seconds = Path(name), {}
        samples = [
            Path(shutil.copyfile(path, temp_directory / f"{index}{path.suffix}"))
            for index, path in enumerate(source_paths)
        ]
        for size in options.sizes:
            os.environ["GEOTAGGER_HOME"] = str(temp_directory / f"home-{size}")
            links = create_library(samples, size, directory := temp_directory / f"library-{size}")
            if (peer_file_count := min(size, options.max_peer_files)) not in peer_seconds:
                splits = (
                    [links[core:peer_file_count:cores] for core in range(cores)] for cores in (1, get_core_count())
                )
                peer_seconds[peer_file_count] = [
                    measure_commands(
                        [[*EXIFTOOL, *arguments] for arguments in shares], peer_file_count, temp_directory
                    )[0]
                    for shares in splits
                ]
            single_core_seconds, all_core_seconds = (
                seconds * size / peer_file_count for seconds in peer_seconds[peer_file_count]
            )
            extrapolation_note = f" (scaled from {peer_file_count:,})" if peer_file_count < size else ""
            print(
                f"{size:,} files: ExifTool {single_core_seconds:.1f} s, "
                f"and {all_core_seconds:.1f} s on all cores{extrapolation_note}"
            )
            for stage in ("first scan", "rescan"):
                seconds, megabytes = measure_commands([[*GEOTAGGER, directory]], size, temp_directory)
                speedups = f"{single_core_seconds / seconds:6.1f}x {all_core_seconds / seconds:6.1f}x"
                print(f"  {stage:10} {seconds:6.2f} s {megabytes:5.0f} MB {speedups}")


if __name__ == "__main__":
    main()
