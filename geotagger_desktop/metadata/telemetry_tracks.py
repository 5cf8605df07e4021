"""Parsing positions from a movie's timed metadata tracks: DJI subtitles, GoPro GPMF and Google's camm."""

import struct
from collections.abc import Callable, Iterator
from itertools import islice

from geotagger_desktop.metadata.containers.boxes import Box
from geotagger_desktop.metadata.containers.byte_source import ByteSource, read_uint
from geotagger_desktop.metadata.containers.samples import find_sample_tables, iter_sample_ranges
from geotagger_desktop.metadata.dji_subtitles import parse_subtitle_fixes
from geotagger_desktop.metadata.errors import check_byte_count
from geotagger_desktop.metadata.values import TelemetryFix

MAX_SAMPLE_BYTES = 1_000_000
_MIN_SAMPLE_BYTES = 17  # Skips camm's motion samples, which have 16 bytes and arrive at hundreds of hertz.
_SUBSAMPLED_PREFIX_COUNT, _SUBSAMPLE_COUNT = 100_000, 32
_MIN_LOCK_DIMENSIONS = 2
_MAX_GPMF_DILUTION = 2_000  # Dilution of precision times 100.
_GPMF_ROW_BYTES = {b"GPS5": 20, b"GPS9": 32}
_CAMM_PAYLOAD_BYTES = {0: 12, 1: 8, 2: 12, 3: 12, 4: 12, 5: 24, 6: 56, 7: 12}
_CAMM_MINIMAL_GPS, _CAMM_FULL_GPS = 5, 6


def iter_track_fixes(data: ByteSource, movie: Box | None, *, subsample: bool = False) -> Iterator[TelemetryFix]:
    """Yield the positions in the telemetry tracks of `movie`. Raise GeotaggerError past a limit.

    With `subsample`, at most 32 evenly spaced samples of each track are read, starting with the first.
    """
    for table in find_sample_tables(data, movie, _SAMPLE_PARSERS):
        all_ranges = islice(iter_sample_ranges(data, table), _SUBSAMPLED_PREFIX_COUNT if subsample else None)
        ranges = [(start, stop) for start, stop in all_ranges if stop - start >= _MIN_SAMPLE_BYTES]
        for start, stop in ranges[:: len(ranges) // _SUBSAMPLE_COUNT + 1] if subsample else ranges:
            check_byte_count("a telemetry sample", stop - start, MAX_SAMPLE_BYTES)
            yield from _SAMPLE_PARSERS[table.sample_format](data[start:stop])


def _parse_gpmf_sample(sample: bytes) -> Iterator[TelemetryFix]:
    for device_key, device in _iter_gpmf_entries(sample):
        for stream_key, stream in _iter_gpmf_entries(device) if device_key == b"DEVC" else ():
            if stream_key == b"STRM" and b"GPS" in stream:
                yield from _parse_gpmf_stream(dict(_iter_gpmf_entries(stream)))


def _iter_gpmf_entries(payload: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Yield (key, value) pairs. A header holds key, type, row size and row count; values are padded to 4 bytes."""
    offset = 0
    while offset + 8 <= len(payload):
        key, row_size, row_count = struct.unpack_from(">4sxBH", payload, offset)
        size = row_size * row_count
        yield key, payload[offset + 8 : offset + 8 + size]
        offset += 8 + size + -size % 4


def _parse_gpmf_stream(entries: dict[bytes, bytes]) -> Iterator[TelemetryFix]:
    scales = entries.get(b"SCAL", b"")
    latitude_scale = read_uint(scales, 0, 4)
    longitude_scale = read_uint(scales, 4, 4) or latitude_scale  # A single divisor applies to every column.
    if not latitude_scale:
        return
    # GPS5 states the lock once for the stream, GPS9 in each row.
    dilution, lock = int.from_bytes(entries.get(b"GPSP", b"")), int.from_bytes(entries.get(b"GPSF", b"\3"))
    for key, row_size in _GPMF_ROW_BYTES.items():
        rows = entries.get(key, b"")
        for offset in range(0, len(rows) - row_size + 1, row_size):
            latitude, longitude = struct.unpack_from(">ii", rows, offset)
            if key == b"GPS9":
                dilution, lock = struct.unpack_from(">HH", rows, offset + 28)
            is_current = lock >= _MIN_LOCK_DIMENSIONS and dilution <= _MAX_GPMF_DILUTION
            yield TelemetryFix(latitude / latitude_scale, longitude / longitude_scale, is_current)


def _parse_camm_sample(sample: bytes) -> Iterator[TelemetryFix]:
    """Yield the positions in little-endian records that start with two reserved bytes and a 16-bit type."""
    offset = 0
    while offset + 4 <= len(sample):
        (record_type,) = struct.unpack_from("<2xH", sample, offset)
        payload_size = _CAMM_PAYLOAD_BYTES.get(record_type)
        if payload_size is None or offset + 4 + payload_size > len(sample):
            return
        if record_type == _CAMM_MINIMAL_GPS:
            yield TelemetryFix(*struct.unpack_from("<dd", sample, offset + 4))
        elif record_type == _CAMM_FULL_GPS:
            lock, latitude, longitude = struct.unpack_from("<8xidd", sample, offset + 4)
            yield TelemetryFix(latitude, longitude, lock >= _MIN_LOCK_DIMENSIONS)
        offset += 4 + payload_size


_SAMPLE_PARSERS: dict[bytes, Callable[[bytes], Iterator[TelemetryFix]]] = {
    b"tx3g": parse_subtitle_fixes,
    b"text": parse_subtitle_fixes,
    b"gpmd": _parse_gpmf_sample,
    b"camm": _parse_camm_sample,
}
