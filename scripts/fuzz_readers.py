"""Fuzzes the readers with seeded mutations of the photos, videos, tracks and Takeout records in some directories.

A reader may raise GeotaggerError. Any other exception, a slow read or a result that cannot be serialized is a failure.
"""

import argparse
import random
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import msgspec

from geotagger_desktop.media.tracks.reading import read_track
from geotagger_desktop.metadata.containers.byte_source import FileSlice
from geotagger_desktop.metadata.extensions import TRACK_EXTENSIONS, get_media_kind
from geotagger_desktop.metadata.listed_file import ListedFile
from geotagger_desktop.metadata.reading import read_encoded_file_info
from geotagger_desktop.metadata.takeout import read_takeout
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.model.photo import FileInfo

MAX_SAMPLE_BYTES = 600_000
MAX_READ_SECONDS = 1.0
BOUNDARY_INTEGERS = [value.to_bytes(size, order) for size in (1, 2, 4, 8) for order in ("big", "little")
           for value in (0, 1, 2, 5, 8, 10, 12, 43, 256**size // 2 - 1, 256**size // 2, 256**size - 1)]  # fmt: skip
SPECIAL_TOKENS = [
    b"nan",
    b"inf",
    b"1e999",
    b"-",
    b"null",
    b"9" * 400,
    b"0001",
    b"9999",
    b"[]",
    b"{}",
    b"\\ud800",
    b"&#0;",
    b",",
]


def check_file(path: Path) -> None:
    """Read `path` with each applicable reader and assert that the result is valid."""
    if get_media_kind(path.name):
        info = msgspec.msgpack.decode(read_encoded_file_info(ListedFile(path)), type=FileInfo)
        if location := info.metadata.location:
            assert abs(location.lat) <= 90
            assert abs(location.lon) <= 180
        return
    with suppress(GeotaggerError):
        msgspec.msgpack.encode(read_takeout(path.read_bytes(), Metadata()))
    with suppress(GeotaggerError):
        track = read_track(path)
        assert (track.timestamps[1:] > track.timestamps[:-1]).all()
        assert abs(track.lats).max() <= 90
        assert abs(track.lons).max() <= 180


def trace_read_ranges(path: Path) -> list[tuple[int, int]]:
    """Return the (start, end) byte ranges that the reader accesses. Mutating pixel data would test nothing."""
    byte_ranges, original_getitem = [(0, path.stat().st_size)], FileSlice.__getitem__

    def record_access(file_slice: FileSlice, byte_range: slice[int, int, None]) -> bytes:
        content = original_getitem(file_slice, byte_range)
        if content and get_media_kind(path.name):
            start = file_slice._start + byte_range.start
            byte_ranges.extend((start, start + min(len(content), max_length)) for max_length in (256, 4096))
        return content

    with patch.object(FileSlice, "__getitem__", record_access):
        check_file(path)
    return byte_ranges


def mutate_bytes(content: bytes, byte_ranges: Sequence[tuple[int, int]], generator: random.Random) -> bytes:
    """Return `content` with 1 to 16 random mutations inside `byte_ranges`."""
    result = bytearray(content)
    for _ in range(generator.choice((1, 1, 2, 4, 16))):
        offset, choice = generator.randrange(*generator.choice(byte_ranges)), generator.random()
        if choice < 0.4:
            number = generator.choice(BOUNDARY_INTEGERS)
            result[offset : offset + len(number)] = number
        elif choice < 0.6:
            result[offset : offset + 1] = generator.randbytes(1)
        elif choice < 0.75:
            result[offset : offset + 1] = b"%d" % generator.randrange(10)
        elif choice < 0.87:
            result[offset : offset + generator.randrange(8)] = generator.choice(SPECIAL_TOKENS)
        elif choice < 0.97:
            source_offset = generator.randrange(*generator.choice(byte_ranges))
            result[offset : offset + 12] = content[source_offset : source_offset + 12]
        else:
            del result[offset:]
    return bytes(result)


def find_failures(sample: Path, round_count: int, seed: int, temp_directory: Path) -> Iterator[str]:
    """Yield a description of each failure in `round_count` mutations of `sample`."""
    content, byte_ranges, mutated_path = (
        sample.read_bytes(),
        trace_read_ranges(sample),
        temp_directory / f"mutated{sample.suffix}",
    )
    for round_index in range(round_count):
        mutated_path.unlink(missing_ok=True)
        mutated_path.write_bytes(
            mutate_bytes(content, byte_ranges, random.Random(f"{seed} {sample.name} {round_index}"))
        )
        start = time.process_time()
        try:
            check_file(mutated_path)
        except Exception:
            yield f"{sample}, round {round_index}: {traceback.format_exc(-2)}"
        if time.process_time() - start > MAX_READ_SECONDS:
            yield f"{sample}, round {round_index}: slow"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=500, help="mutations of each file")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    samples = [
        path
        for directory in options.directories
        for path in sorted(directory.rglob("*"))
        if get_media_kind(path.name)
        or path.suffix[1:].lower() in (*TRACK_EXTENSIONS, "json", "fit", "nmea", "log", "gz")
        if 0 < path.stat().st_size <= MAX_SAMPLE_BYTES
    ]
    failure_count = 0
    with tempfile.TemporaryDirectory() as temp_directory:
        for sample in samples:
            for failure in find_failures(sample, options.rounds, options.seed, Path(temp_directory)):
                failure_count += 1
                print(failure, flush=True)
    print(f"{len(samples) * options.rounds:,} mutations of {len(samples)} files: {failure_count} failures")
    sys.exit(bool(failure_count))


if __name__ == "__main__":
    main()
