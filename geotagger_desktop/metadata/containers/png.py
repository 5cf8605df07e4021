"""Parses PNG chunks. Metadata may precede or follow the image data."""

from collections.abc import Iterator
from contextlib import suppress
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
from geotagger_desktop.metadata.values import decode_text

SIGNATURE = b"\x89PNG\r\n\x1a\n"
XMP_KEYWORD = b"XML:com.adobe.xmp"
PROFILE_KEYWORD = b"Raw profile type "
TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_FIELD_NAMES = {b"Creation Time": "created", b"Description": "caption"}


class Chunk(NamedTuple):
    """A PNG or RIFF chunk. `start` and `end` are the byte offsets of its payload."""

    name: bytes
    start: int
    end: int


def iter_chunks(data: ByteSource) -> Iterator[Chunk]:
    offset = len(SIGNATURE)
    for _ in range(MAX_ELEMENT_COUNT):
        chunk = Chunk(data[offset + 4 : offset + 8], offset + 8, offset + 8 + read_uint(data, offset, 4))
        if offset == len(data) > len(SIGNATURE):
            return
        if chunk.end > len(data):
            raise TruncatedFileError
        yield chunk
        if chunk.name == b"IEND":
            return
        offset = chunk.end + 4
    raise create_element_limit_error()


def read_png(data: ByteSource) -> RawMetadata:
    raw_metadata = RawMetadata()
    for name, start, end in raw_metadata.iter_until_truncated(iter_chunks(data)):
        if name == b"IHDR":
            raw_metadata.pixel_size = read_uint(data, start, 4), read_uint(data, start + 4, 4)
        elif name == b"eXIf":
            raw_metadata.exif = read_exif(data[start:end]) or raw_metadata.exif
        elif name in TEXT_CHUNKS:
            keyword, _, payload = data[start:end].partition(b"\0")
            if keyword == XMP_KEYWORD or keyword in _FIELD_NAMES or keyword.startswith(PROFILE_KEYWORD):
                with suppress(ValueError):
                    _store_text(raw_metadata, keyword, _extract_text(raw_metadata, name, payload))
    return raw_metadata


def _extract_text(raw_metadata: RawMetadata, name: bytes, payload: bytes) -> bytes:
    if name == b"tEXt":
        return payload
    is_compressed, text = (
        (True, payload[1:]) if name == b"zTXt" else (payload[:1] == b"\1", payload[2:].split(b"\0", 2)[-1])
    )
    return raw_metadata.decompress_block(text) if is_compressed else text


def _store_text(raw_metadata: RawMetadata, keyword: bytes, text: bytes) -> None:
    if keyword == XMP_KEYWORD:
        raw_metadata.xmp.append(text)
    elif keyword in _FIELD_NAMES:
        raw_metadata.text_fields[_FIELD_NAMES[keyword]] = decode_text(text)
    else:
        # The raw profile format of ImageMagick and Exiv2: a name, a length and the block in hexadecimal.
        profile = bytes.fromhex(text.lstrip().split(b"\n", 2)[-1].decode())
        profile_type = keyword.removeprefix(PROFILE_KEYWORD).lower()
        if profile_type in (b"exif", b"app1"):
            raw_metadata.exif = raw_metadata.exif or read_exif(profile)
        elif profile_type in (b"iptc", b"8bim"):
            raw_metadata.iptc = raw_metadata.iptc or profile
        elif profile_type == b"xmp":
            raw_metadata.xmp.append(profile)
