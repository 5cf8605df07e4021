"""Parses the marker segments of JPEG and MPO files."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from geotagger_desktop.metadata.containers.blocks import RawMetadata
from geotagger_desktop.metadata.containers.byte_source import (
    MAX_ELEMENT_COUNT,
    ByteSource,
    create_element_limit_error,
    read_uint,
)
from geotagger_desktop.metadata.containers.tiff import read_exif
from geotagger_desktop.metadata.errors import TruncatedFileError

START_OF_IMAGE = b"\xff\xd8"
APP1, APP13, START_OF_SCAN, END_OF_IMAGE = 0xE1, 0xED, 0xDA, 0xD9
XMP_PREFIX = b"http://ns.adobe.com/xap/1.0/\0"
EXTENSION_PREFIX = b"http://ns.adobe.com/xmp/extension/\0"
PHOTOSHOP_PREFIX = b"Photoshop 3.0\0"

_STANDALONE_MARKERS = frozenset((0x00, 0x01, *range(0xD0, 0xD9)))
_FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_MARKER_PATTERN = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
_SEARCH_CHUNK_BYTES = 4096
_EXTENSION_HEADER_BYTES = len(EXTENSION_PREFIX) + 40  # The prefix is followed by a digest, total length and offset.


class JpegSegment(NamedTuple):
    marker: int
    start: int
    """The byte offset of the payload, four bytes after the marker."""
    end: int


def iter_segments(data: ByteSource, offset: int = 2) -> Iterator[JpegSegment]:
    """Yield the segments from `offset` through the next scan header. Stray bytes are skipped, as in decoders."""
    for _ in range(MAX_ELEMENT_COUNT):
        header = data[offset : offset + 4]
        if header[:2] == b"\xff\xd9":
            yield JpegSegment(END_OF_IMAGE, offset + 2, offset + 2)
            return
        if len(header) < 4:
            raise TruncatedFileError
        if header[0] != 0xFF or header[1] == 0xFF or header[1] in _STANDALONE_MARKERS:
            marker = _MARKER_PATTERN.search(data[offset : offset + _SEARCH_CHUNK_BYTES + 1])
            offset += marker.start() if marker else _SEARCH_CHUNK_BYTES
            continue
        end = offset + 2 + max(2, header[2] << 8 | header[3])
        yield JpegSegment(header[1], offset + 4, end)
        if header[1] == START_OF_SCAN:
            return
        offset = end
    raise create_element_limit_error()


def read_jpeg(data: ByteSource) -> RawMetadata:
    raw_metadata = RawMetadata()
    extension_ranges: dict[bytes, tuple[int, int]] = {}
    resources = []
    for marker, start, end in raw_metadata.iter_until_truncated(iter_segments(data)):
        if marker == APP1:
            header = data[start : start + _EXTENSION_HEADER_BYTES]
            if header.startswith(b"Exif\0"):
                if not raw_metadata.exif or not raw_metadata.exif.photo.entries:
                    raw_metadata.exif = read_exif(data[start + 6 : end]) or raw_metadata.exif
            elif header.startswith(XMP_PREFIX[:-1]):
                raw_metadata.xmp.append(data[start + len(XMP_PREFIX) : end])
            elif header.startswith(EXTENSION_PREFIX):
                extension_ranges[header[-4:]] = (start + _EXTENSION_HEADER_BYTES, end)
        elif marker == APP13:
            resources.append(data[start:end].removeprefix(PHOTOSHOP_PREFIX))
        elif marker in _FRAME_MARKERS:
            height, width = divmod(read_uint(data, start + 1, 4), 0x10000)
            raw_metadata.pixel_size = width, height
    raw_metadata.iptc = b"".join(resources)
    sorted_ranges = [byte_range for _, byte_range in sorted(extension_ranges.items())]
    # Google's extended XMP holds megabytes of depth maps and no relevant property.
    if sorted_ranges and b"ns.google.com" not in data[sorted_ranges[0][0] : sorted_ranges[0][0] + 1024]:
        raw_metadata.xmp.append(b"".join(data[start:end] for start, end in sorted_ranges))
    return raw_metadata
