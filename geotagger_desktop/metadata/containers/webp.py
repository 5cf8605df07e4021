"""Parses the RIFF chunks of WebP files."""

from collections.abc import Iterator

from geotagger_desktop.metadata.containers.blocks import RawMetadata
from geotagger_desktop.metadata.containers.byte_source import (
    MAX_ELEMENT_COUNT,
    ByteSource,
    create_element_limit_error,
)
from geotagger_desktop.metadata.containers.png import Chunk
from geotagger_desktop.metadata.containers.tiff import read_exif
from geotagger_desktop.metadata.errors import TruncatedFileError

# By chunk name: the byte offset of the width, the bits from it to the height, the bits of each, and the amount to add.
_SIZE_FIELDS = {b"VP8X": (4, 24, 24, 1), b"VP8L": (1, 14, 14, 1), b"VP8 ": (6, 16, 14, 0)}


def iter_chunks(data: ByteSource) -> Iterator[Chunk]:
    offset, end = 12, 8 + int.from_bytes(data[4:8], "little")
    for _ in range(MAX_ELEMENT_COUNT):
        if offset + 8 > end:
            return
        chunk = Chunk(
            data[offset : offset + 4], offset + 8, offset + 8 + int.from_bytes(data[offset + 4 : offset + 8], "little")
        )
        if chunk.end > len(data):
            raise TruncatedFileError
        yield chunk
        offset = chunk.end + chunk.end % 2
    raise create_element_limit_error()


def read_webp(data: ByteSource) -> RawMetadata:
    raw_metadata = RawMetadata()
    for name, start, end in raw_metadata.iter_until_truncated(iter_chunks(data)):
        if name == b"EXIF":
            raw_metadata.exif = read_exif(data[start:end])
        elif name in (b"XMP ", b"XMP\0"):
            raw_metadata.xmp.append(data[start:end])
        elif name in _SIZE_FIELDS and not raw_metadata.pixel_size:
            raw_metadata.pixel_size = _read_pixel_size(data, name, start)
    return raw_metadata


def _read_pixel_size(data: ByteSource, name: bytes, start: int) -> tuple[int, int]:
    offset, stride, bit_count, bias = _SIZE_FIELDS[name]
    bits, mask = int.from_bytes(data[start + offset : start + offset + 6], "little"), (1 << bit_count) - 1
    return (bits & mask) + bias, (bits >> stride & mask) + bias
