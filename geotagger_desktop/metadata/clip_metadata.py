"""Completing a clip's metadata from Sony's XML and DJI's SRT file."""

from collections.abc import Iterator
from contextlib import suppress
from copy import replace
from datetime import timedelta
from pathlib import Path

from geotagger_desktop.metadata.companion_names import SONY_XML_SUFFIXES, SRT_SUFFIXES, find_companion_file
from geotagger_desktop.metadata.containers.blocks import RawMetadata
from geotagger_desktop.metadata.containers.boxes import index_boxes, iter_boxes, list_child_boxes, read_box_payload
from geotagger_desktop.metadata.containers.byte_source import ByteSource, open_file_slice
from geotagger_desktop.metadata.dji_subtitles import iter_srt_fixes, read_srt_start_time
from geotagger_desktop.metadata.embedded import EmbeddedMetadata
from geotagger_desktop.metadata.sidecar_files import collect_sidecar_error, read_sidecar_bytes
from geotagger_desktop.metadata.sony_xml import MAX_CLIP_XML_BYTES, ClipMetadata, parse_sony_xml
from geotagger_desktop.metadata.values import find_first_location
from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.date_parsing import parse_date
from geotagger_desktop.model.errors import GeotaggerError

_OFFSET_STEP, _OFFSET_TOLERANCE, _MAX_OFFSET = timedelta(minutes=15), timedelta(seconds=30), timedelta(hours=14)


def add_clip_metadata(
    embedded: EmbeddedMetadata, path: Path, data: ByteSource, raw_metadata: RawMetadata, errors: list[GeotaggerError]
) -> EmbeddedMetadata:
    """Return `embedded` with missing values filled in. Append each unreadable companion file to `errors`.

    A companion's local time replaces the movie header's UTC time, but no other capture time.
    """
    header_time = parse_date(raw_metadata.text_fields.get("created_utc"))
    header_time = header_time and replace(header_time, utc_offset=timedelta(0))
    for clip in _iter_clip_metadata(path, data, errors):
        capture_time = embedded.metadata.capture_time
        if clip.capture_time and capture_time in (None, header_time):
            capture_time = _infer_utc_offset(clip.capture_time, header_time)
        metadata = replace(
            embedded.metadata, capture_time=capture_time, location=embedded.metadata.location or clip.location
        )
        embedded = replace(embedded, metadata=metadata, camera=embedded.camera or clip.camera)
    return embedded


def _iter_clip_metadata(path: Path, data: ByteSource, errors: list[GeotaggerError]) -> Iterator[ClipMetadata]:
    if xml_path := find_companion_file(path, SONY_XML_SUFFIXES):
        with collect_sidecar_error(xml_path, errors):
            yield parse_sony_xml(read_sidecar_bytes(xml_path, MAX_CLIP_XML_BYTES))
    with suppress(GeotaggerError):  # As with embedded XMP, malformed XML does not invalidate the other fields.
        if xml_box := index_boxes(list_child_boxes(data, index_boxes(iter_boxes(data)).get(b"meta"))).get(b"xml "):
            yield parse_sony_xml(read_box_payload(data, xml_box).strip(b"\0"))
    if srt_path := find_companion_file(path, SRT_SUFFIXES):
        with collect_sidecar_error(srt_path, errors), open_file_slice(srt_path) as subtitles:
            yield ClipMetadata(read_srt_start_time(subtitles), find_first_location(iter_srt_fixes(subtitles)))


def _infer_utc_offset(local_time: CaptureTime, header_time: CaptureTime | None) -> CaptureTime:
    """Return `local_time` with its difference from `header_time` as the offset, if that is a valid UTC offset.

    A difference of zero gives no offset, because some cameras write local time into the header.
    """
    if local_time.utc_offset is not None or not header_time:
        return local_time
    difference = local_time.wall_time - header_time.wall_time
    offset = round(difference / _OFFSET_STEP) * _OFFSET_STEP
    is_valid = offset and abs(offset) <= _MAX_OFFSET and abs(difference - offset) <= _OFFSET_TOLERANCE
    return replace(local_time, utc_offset=offset) if is_valid else local_time
