"""Locating the samples of a movie's tracks through their sample tables (ISO/IEC 14496-12, section 8.7)."""

import struct
from collections.abc import Container, Iterator
from itertools import islice, repeat
from typing import NamedTuple

from geotagger_desktop.metadata.containers.boxes import Box, index_boxes, iter_boxes, list_child_boxes, read_box_payload
from geotagger_desktop.metadata.containers.byte_source import ByteSource, read_uint
from geotagger_desktop.model.errors import LimitExceededError

MAX_SAMPLE_COUNT = 5_000_000
"""The limit for one track."""
_MAX_TRACK_COUNT = 64


class SampleTable(NamedTuple):
    sample_format: bytes
    boxes: dict[bytes, Box]


def find_sample_tables(data: ByteSource, movie: Box | None, sample_formats: Container[bytes]) -> Iterator[SampleTable]:
    """Yield the sample table of each track in `movie` whose first sample description is in `sample_formats`."""
    for track in islice((box for box in list_child_boxes(data, movie) if box.name == b"trak"), _MAX_TRACK_COUNT):
        child_boxes = index_boxes(list_child_boxes(data, track))
        for name in (b"mdia", b"minf", b"stbl"):
            child_boxes = index_boxes(list_child_boxes(data, child_boxes.get(name)))
        if descriptions := child_boxes.get(b"stsd"):
            description = next(iter_boxes(data, descriptions.start + 8, descriptions.end), None)
            if description and description.name in sample_formats:
                yield SampleTable(description.name, child_boxes)


def iter_sample_ranges(data: ByteSource, table: SampleTable) -> Iterator[tuple[int, int]]:
    """Yield the (start, stop) byte offsets of each sample. Raise GeotaggerError past `MAX_SAMPLE_COUNT`."""
    size_table = read_box_payload(data, table.boxes.get(b"stsz"))
    constant_size, sample_count = read_uint(size_table, 4, 4), read_uint(size_table, 8, 4)
    if sample_count > MAX_SAMPLE_COUNT:
        raise LimitExceededError("a telemetry track", MAX_SAMPLE_COUNT, "samples")
    sizes = repeat((constant_size,), sample_count) if constant_size else _unpack_rows(">I", size_table[12:])
    offset_box, offset_format = (b"co64", ">Q") if b"co64" in table.boxes else (b"stco", ">I")
    chunk_offsets = _unpack_rows(offset_format, read_box_payload(data, table.boxes.get(offset_box))[8:])
    chunk_runs = _unpack_rows(">III", read_box_payload(data, table.boxes.get(b"stsc"))[8:])
    run_sample_counts = {first_chunk: count for first_chunk, count, _ in chunk_runs}
    samples_per_chunk, remaining_bytes = 0, len(data)
    for chunk_number, (offset,) in enumerate(chunk_offsets, 1):
        samples_per_chunk = run_sample_counts.get(chunk_number, samples_per_chunk)
        for (size,) in islice(sizes, samples_per_chunk):
            remaining_bytes -= size
            if remaining_bytes < 0:  # Only overlapping samples can total more than the file size.
                return
            yield offset, offset + size
            offset += size


def _unpack_rows(row_format: str, rows: bytes) -> Iterator[tuple[int, ...]]:
    return struct.iter_unpack(row_format, rows[: len(rows) - len(rows) % struct.calcsize(row_format)])
