"""Embedding metadata into JPEG and MPO."""

import hashlib
import re
import struct
from collections.abc import Iterator

from geotagger_desktop.export.metadata_writers.blocks import EmbeddingError, MetadataBlocks
from geotagger_desktop.metadata.containers import jpeg
from geotagger_desktop.metadata.containers.tiff import EXIF_PREFIX
from geotagger_desktop.metadata.iptc import IPTC_RESOURCE_ID
from geotagger_desktop.metadata.xmp.document import XmpDocument

_APP0, _APP2, _APP14, _APP15, _COMMENT = 0xE0, 0xE2, 0xEE, 0xEF, 0xFE
_JFIF_HEADER_BYTES = 12
_MAX_PACKET_BYTES = 65_400  # The capacity of a segment after its prefix.
_EXTENSION_DIGEST = "{http://ns.adobe.com/xmp/note/}HasExtendedXMP"
_NEXT_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")


def embed_jpeg(data: bytes, blocks: MetadataBlocks) -> bytes:
    """Return the file `data` with its EXIF, XMP and IPTC replaced by `blocks`, or raise `EmbeddingError`."""
    packet, extension = blocks.xmp, b""
    if len(packet) > _MAX_PACKET_BYTES:
        # A file can have only one extension, and the existing one may contain a depth map.
        if not blocks.clean and jpeg.EXTENSION_PREFIX in data:
            raise EmbeddingError
        packet, extension = _split_extended_xmp(packet)
    metadata_segments = (
        _pack_segment(jpeg.APP1, EXIF_PREFIX + blocks.exif)
        + _pack_segment(jpeg.APP1, jpeg.XMP_PREFIX + packet)
        + extension
    )
    if blocks.iptc:
        resource = b"8BIM" + struct.pack(">HHI", IPTC_RESOURCE_ID, 0, len(blocks.iptc)) + blocks.iptc
        metadata_segments += _pack_segment(jpeg.APP13, jpeg.PHOTOSHOP_PREFIX + resource + bytes(len(resource) % 2))
    first_segment, *remainder = _iter_image_segments(data) if blocks.clean else _iter_segments_without_metadata(data)
    # A JFIF segment must be first; otherwise EXIF is.
    return b"".join(
        (
            jpeg.START_OF_IMAGE,
            *((first_segment, metadata_segments) if first_segment[1] == _APP0 else (metadata_segments, first_segment)),
            *remainder,
        )
    )


def _split_extended_xmp(packet: bytes) -> tuple[bytes, bytes]:
    """Return a packet that fits one segment, and Extended XMP segments with the largest properties of `packet`."""
    standard_packet, remainder = XmpDocument.parse(packet), XmpDocument.create_empty()
    excess_bytes = len(packet) - _MAX_PACKET_BYTES + 500  # 500 bytes are reserved for the digest.
    sizes = {
        name: _estimate_property_size(standard_packet, name)
        for name in standard_packet.property_names
        if name.startswith("{")
    }
    for name in sorted(sizes, key=sizes.__getitem__, reverse=True):
        if excess_bytes > 0:
            remainder.copy_properties(standard_packet, [name])
            standard_packet.remove_properties(name)
            excess_bytes -= sizes[name]
    extended_packet = re.sub(rb"<\?xpacket.*?\?>", b"", remainder.to_bytes()).strip()
    digest = hashlib.md5(extended_packet, usedforsecurity=False).hexdigest().upper()
    standard_packet.set_text(_EXTENSION_DIGEST, digest)
    header = jpeg.EXTENSION_PREFIX + digest.encode()
    portions = (
        header + struct.pack(">II", len(extended_packet), offset) + extended_packet[offset : offset + _MAX_PACKET_BYTES]
        for offset in range(0, len(extended_packet), _MAX_PACKET_BYTES)
    )
    return standard_packet.to_bytes(), b"".join(_pack_segment(jpeg.APP1, portion) for portion in portions)


def _estimate_property_size(document: XmpDocument, name: str) -> int:
    """Return a lower bound on the bytes saved by removing property `name`, allowing for packet overhead."""
    isolated = XmpDocument.create_empty()
    isolated.copy_properties(document, [name])
    return max(0, len(isolated.to_bytes()) - 1000)


def _iter_segments_without_metadata(data: bytes) -> Iterator[bytes]:
    """Yield the segments other than EXIF, XMP and IPTC, then the scan with any trailing gain map or clip."""
    has_mpf_index = False
    for marker, start, end in jpeg.iter_segments(data):
        body = data[start:end]
        if marker in (jpeg.START_OF_SCAN, jpeg.END_OF_IMAGE):
            yield data[start - (4 if marker == jpeg.START_OF_SCAN else 2) :]
        elif marker != jpeg.APP13 and not (marker == jpeg.APP1 and body.startswith((b"Exif\0", jpeg.XMP_PREFIX[:-1]))):
            has_mpf_index |= marker == _APP2 and body.startswith(b"MPF\0")
            yield _pack_segment(marker, body)
        elif has_mpf_index:  # MPF offsets are relative to the MPF segment, so later bytes must not shift.
            yield _pack_segment(_APP15, bytes(len(body)))


def _iter_image_segments(data: bytes) -> Iterator[bytes]:
    """Yield only the segments that decoding needs, through all scans and up to the end-of-image marker."""
    offset = len(jpeg.START_OF_IMAGE)
    while offset < len(data):
        for marker, start, offset in jpeg.iter_segments(data, offset):  # noqa: B020
            body = data[start:offset]
            if marker == jpeg.END_OF_IMAGE:
                yield b"\xff\xd9"
                return
            if marker == _APP0 and body.startswith(b"JFIF\0"):
                yield _pack_segment(marker, body[:_JFIF_HEADER_BYTES] + bytes(2))
            elif not (_APP0 <= marker <= _COMMENT) or _is_color_segment(marker, body):
                yield _pack_segment(marker, body)
        match = _NEXT_MARKER.search(data, offset)
        scan_end = match.start() if match else len(data)
        yield data[offset:scan_end]
        offset = scan_end
    yield b"\xff\xd9"


def _is_color_segment(marker: int, body: bytes) -> bool:
    return (marker == _APP2 and body.startswith(b"ICC_PROFILE\0")) or (marker == _APP14 and body.startswith(b"Adobe"))


def _pack_segment(marker: int, body: bytes) -> bytes:
    if len(body) > 0xFFFF - 2:
        raise EmbeddingError
    return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body
