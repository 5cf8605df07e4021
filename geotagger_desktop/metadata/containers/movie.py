"""Parses MP4 and MOV metadata: the movie header, Apple and Android keys, user data and the first telemetry fix."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

from geotagger_desktop.metadata.containers.blocks import RawMetadata
from geotagger_desktop.metadata.containers.boxes import (
    XMP_UUID,
    Box,
    index_boxes,
    iter_boxes,
    list_child_boxes,
    read_box_payload,
)
from geotagger_desktop.metadata.containers.byte_source import ByteSource, read_uint
from geotagger_desktop.metadata.containers.tiff import ExifIfds, read_exif
from geotagger_desktop.metadata.telemetry_tracks import iter_track_fixes
from geotagger_desktop.metadata.values import decode_text, find_first_location
from geotagger_desktop.model.date_parsing import format_date, parse_date
from geotagger_desktop.model.errors import FileFormatError, GeotaggerError

EPOCH = datetime(1904, 1, 1)
POSITION_KEY, CREATED_KEY = b"com.apple.quicktime.location.ISO6709", b"com.apple.quicktime.creationdate"
_UNIX_EPOCH_SECONDS = 2_082_844_800
_FIELD_NAMES = {
    POSITION_KEY: "position",
    CREATED_KEY: "created",
    b"com.apple.quicktime.make": "make",
    b"com.apple.quicktime.model": "model",
    b"com.apple.quicktime.description": "caption",
    b"com.android.manufacturer": "make",
    b"com.android.model": "model",
    b"com.samsung.android.utc_offset": "offset",
    b"location": "position",
    b"\xa9xyz": "position",
    b"\xa9day": "dated",
    b"\xa9mak": "make",
    b"\xa9mod": "model",
}
_DATE_BOXES = (b"date", b"IDIT")  # User data that ExifTool reports as DateTimeOriginal.
_EPOCH_TEXTS = ("1904-01-01T00:00:00", "1970-01-01T00:00:00")
_THUMBNAIL_EXIF_PATTERN = re.compile(rb"\xff\xd8\xff\xe1..Exif\0\0", re.DOTALL)
_MAX_SEARCH_BYTES = 262_144


def read_movie(data: ByteSource) -> RawMetadata:
    top_level_boxes = index_boxes(iter_boxes(data))
    movie_boxes = index_boxes(list_child_boxes(data, top_level_boxes.get(b"moov")))
    if b"mvhd" not in movie_boxes:
        raise FileFormatError("video", "the movie header is missing; recording or copying was interrupted")
    user_data = index_boxes(list_child_boxes(data, movie_boxes.get(b"udta")))
    raw_metadata = RawMetadata(exif=_read_thumbnail_exif(data, movie_boxes.get(b"udta")))
    raw_metadata.xmp = [
        read_box_payload(data, box) for box in (top_level_boxes.get(XMP_UUID), user_data.get(b"XMP_")) if box
    ]
    values = {
        name: _extract_user_text(read_box_payload(data, box)) for name, box in user_data.items() if name in _FIELD_NAMES
    }
    for meta in (user_data.get(b"meta"), movie_boxes.get(b"meta")):
        values |= {key: value[8:] for key, value in read_keyed_values(data, meta).items()}
    raw_metadata.text_fields = {
        _FIELD_NAMES[key]: decode_text(value) for key, value in values.items() if key in _FIELD_NAMES
    }
    if b"loci" in user_data:
        raw_metadata.text_fields.setdefault(
            "position", _parse_3gpp_position(read_box_payload(data, user_data[b"loci"]))
        )
    if not re.search(
        "[1-9]", raw_metadata.text_fields.get("position", "")
    ):  # A camera without a lock writes +00.0000+000.0000.
        with suppress(GeotaggerError):  # Telemetry past a limit does not invalidate the other fields.
            if location := find_first_location(iter_track_fixes(data, top_level_boxes[b"moov"], subsample=True)):
                raw_metadata.text_fields["position"] = f"{location.lat:+011.7f}{location.lon:+012.7f}"
    for name in _DATE_BOXES:
        if (
            date := parse_date(decode_text(read_box_payload(data, user_data.get(name))))
        ) and date.iso_text not in _EPOCH_TEXTS:
            raw_metadata.text_fields.setdefault("created", format_date(date))
    _read_frame_size(data, top_level_boxes[b"moov"], raw_metadata)
    header = read_box_payload(data, movie_boxes[b"mvhd"])
    # Some writers use the epoch 1970 instead of 1904. A camera without a clock writes either epoch itself.
    if seconds := read_uint(header, 4, 8 if header[:1] == b"\1" else 4):
        seconds += _UNIX_EPOCH_SECONDS * (seconds < _UNIX_EPOCH_SECONDS)
        if seconds >= _UNIX_EPOCH_SECONDS + 86_400:
            with suppress(OverflowError):
                raw_metadata.text_fields["created_utc"] = (EPOCH + timedelta(seconds=seconds)).isoformat()
    return raw_metadata


def read_keyed_values(data: ByteSource, meta: Box | None) -> dict[bytes, bytes]:
    """Return the `ilst` values of `meta` by key. Each value starts with 8 bytes of type and locale."""
    meta_boxes = index_boxes(list_child_boxes(data, meta))
    key_table = meta_boxes.get(b"keys")
    keys = (
        [read_box_payload(data, key) for key in iter_boxes(data, key_table.start + 8, key_table.end)]
        if key_table
        else []
    )
    values = {}
    for item in list_child_boxes(data, meta_boxes.get(b"ilst")):
        index = int.from_bytes(item.name)
        if value := index_boxes(list_child_boxes(data, item)).get(b"data"):
            values[keys[index - 1] if 0 < index <= len(keys) else item.name] = read_box_payload(data, value)
    return values


def _read_frame_size(data: ByteSource, movie: Box, raw_metadata: RawMetadata) -> None:
    """Store the size and rotation of the first visual track. `tkhd` ends with a 36-byte matrix and the 16.16 size."""
    for track in (box for box in list_child_boxes(data, movie) if box.name == b"trak"):
        header = read_box_payload(
            data, next((box for box in iter_boxes(data, track.start, track.end) if box.name == b"tkhd"), None)
        )[-44:]
        if width := read_uint(header, 36, 2):
            raw_metadata.pixel_size = width, read_uint(header, 40, 2)
            raw_metadata.is_rotated = not read_uint(header, 0, 4)
            return


def _extract_user_text(payload: bytes) -> bytes:
    """Return the text of a user data box, which follows a length and a language or is in an iTunes `data` box."""
    return payload[16:] if payload[4:8] == b"data" else payload[4 : 4 + read_uint(payload, 0, 2)]


def _parse_3gpp_position(payload: bytes) -> str:
    """Return the position in a 3GPP `loci` box as ISO 6709 text, or an empty string."""
    after_name = payload[6:].partition(b"\0")[2]
    if len(after_name) < 9 or payload[6:8] == b"\xfe\xff":
        return ""
    lon, lat = (int.from_bytes(after_name[offset : offset + 4], signed=True) / 65536 for offset in (1, 5))
    return f"{lat:+09.5f}{lon:+010.5f}"


def _read_thumbnail_exif(data: ByteSource, user_data: Box | None) -> ExifIfds | None:
    """Return the EXIF of a JPEG thumbnail in `user_data`, where Canon and Panasonic store a clip's metadata."""
    payload = data[user_data.start : min(user_data.end, user_data.start + _MAX_SEARCH_BYTES)] if user_data else b""
    match = _THUMBNAIL_EXIF_PATTERN.search(payload)
    return read_exif(payload[match.end() :]) if match else None
