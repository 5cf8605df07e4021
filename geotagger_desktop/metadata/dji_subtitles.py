"""Parsing the telemetry that DJI cameras write as subtitles, in an SRT file or a subtitle track.

The dialects:

    [latitude: 46.3634] [longitude: 14.0938]     Mini 3 and later, Mavic 3, Air 2S, Avata
    [latitude : 46.3634] [longtitude : 14.0938]  Mavic 2; Mavic Air 2, whose early firmware writes radians
    GPS(14.0938,46.3634,16), RTK (14.0938, ...)  longitude, latitude, satellite count: Phantom, Mavic Pro, Mini
    GPS(46.3634,14.0938,0.0M)                    latitude first: Matrice 300
"""

import math
import re
from collections.abc import Iterator

from geotagger_desktop.metadata.containers.byte_source import ByteSource
from geotagger_desktop.metadata.errors import check_byte_count
from geotagger_desktop.metadata.values import TelemetryFix
from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.date_parsing import parse_date

MAX_SRT_BYTES = 500_000_000
_CHUNK_BYTES, _MAX_CUE_BYTES = 32_768, 4_096
_NUMBER_PATTERN = rb"\s{0,4}([-+]?\d{1,3}(?:\.\d{1,20})?)\s{0,4}"
_POSITION_PATTERN = re.compile(
    rb"latitude ?:%b[\]\[,\s]{0,8}long(t?)itude ?:%b(?=[\],\s])" % (_NUMBER_PATTERN, _NUMBER_PATTERN)
    + rb"|(GPS|RTK|HOME) ?\(%b,%b(?:,([^()]{0,20}))?\)" % (_NUMBER_PATTERN, _NUMBER_PATTERN)
)
_LATITUDE_FIRST = re.compile(rb"GPS ?\([^()]{0,60}M\s?\)")
_TELEMETRY_KEY = re.compile(rb"\[(?:iso|latitude) ?:|(?:GPS|RTK) ?\(|ISO[: ]\d")
_TIMESTAMP_PATTERN = re.compile(rb"20\d\d[-.]\d\d?[-.]\d\d? \d\d?:\d\d:\d\d")


def parse_subtitle_fixes(text: bytes) -> Iterator[TelemetryFix]:
    """Yield each position in `text`. A home point is yielded with `is_current` False."""
    is_latitude_first = bool(_LATITUDE_FIRST.search(text))
    for match in _POSITION_PATTERN.finditer(text):
        keyed_latitude, misspelling, keyed_longitude, label, first, second, _ = match.groups()
        if label:
            longitude, latitude = float(first), float(second)
            if abs(longitude) <= 90 and (is_latitude_first or abs(latitude) > 90):
                latitude, longitude = longitude, latitude
        else:
            latitude, longitude = float(keyed_latitude), float(keyed_longitude)
            # Read as degrees, this whole range is open sea in the Gulf of Guinea.
            if misspelling and abs(latitude) <= math.pi / 2 and abs(longitude) <= math.pi:
                latitude, longitude = math.degrees(latitude), math.degrees(longitude)
        yield TelemetryFix(latitude, longitude, is_current=label != b"HOME")


def iter_srt_fixes(data: ByteSource) -> Iterator[TelemetryFix]:
    """Yield each position in an SRT file, reading it in chunks. Raise GeotaggerError past `MAX_SRT_BYTES`."""
    check_byte_count("the file", len(data), MAX_SRT_BYTES)
    partial_cue = b""
    for offset in range(0, len(data), _CHUNK_BYTES):
        complete_cues, _, partial_cue = (partial_cue[-_MAX_CUE_BYTES:] + _read_chunk(data, offset)).rpartition(b"-->")
        yield from parse_subtitle_fixes(complete_cues)
    yield from parse_subtitle_fixes(partial_cue)


def read_srt_start_time(data: ByteSource) -> CaptureTime | None:
    """Return the wall-clock time of the first cue, or None if the subtitles are not telemetry or have no time."""
    text = _read_chunk(data, 0)
    match = _TIMESTAMP_PATTERN.search(text) if _TELEMETRY_KEY.search(text) else None
    return parse_date(match[0].decode()) if match else None


def _read_chunk(data: ByteSource, offset: int) -> bytes:
    """Return one chunk without zero bytes, which reduces UTF-16 telemetry to ASCII."""
    return data[offset : offset + _CHUNK_BYTES].replace(b"\0", b"")
