"""Embedding metadata into PNG and WebP, which are both sequences of typed chunks."""

import struct
import zlib

from geotagger_desktop.export.metadata_writers.blocks import EmbeddingError, MetadataBlocks
from geotagger_desktop.metadata.containers import png, webp

_PNG_IMAGE_CHUNKS = {
    *(b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"bKGD", b"pHYs", b"sBIT", b"acTL", b"fcTL", b"fdAT"),
    *(b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"cICP", b"mDCV", b"cLLI"),
}
_PNG_METADATA_KEYWORDS = (png.XMP_KEYWORD, png.PROFILE_KEYWORD, b"exif:", b"Description\0")
_WEBP_IMAGE_CHUNKS = {b"ICCP", b"ANIM", b"ANMF", b"ALPH", b"VP8 ", b"VP8L"}
_WEBP_METADATA_CHUNKS = {b"VP8X", b"EXIF", b"XMP ", b"XMP\0"}
_HAS_ALPHA, _HAS_EXIF_AND_XMP = 0x10, 0x0C


def embed_png(data: bytes, blocks: MetadataBlocks) -> bytes:
    """Return the PNG `data` with its metadata chunks replaced by the EXIF and XMP of `blocks`."""
    parts = [png.SIGNATURE]
    for chunk_type, start, end in png.iter_chunks(data):
        is_metadata = chunk_type in (b"eXIf", b"zxIf") or (
            chunk_type in png.TEXT_CHUNKS and data.startswith(_PNG_METADATA_KEYWORDS, start)
        )
        if chunk_type in _PNG_IMAGE_CHUNKS or not (blocks.clean or is_metadata):
            parts.append(data[start - 8 : end + 4])
        if chunk_type == b"IHDR":
            parts += (
                _pack_png_chunk(b"eXIf", blocks.exif),
                _pack_png_chunk(b"iTXt", png.XMP_KEYWORD + bytes(5) + blocks.xmp),
            )
    return b"".join(parts)


def embed_webp(data: bytes, blocks: MetadataBlocks) -> bytes:
    """Return the WebP `data` in the extended format, with the EXIF and XMP of `blocks`."""
    chunks = [(chunk_type, data[start:end]) for chunk_type, start, end in webp.iter_chunks(data)]
    header = _build_vp8x_header(dict(chunks))
    kept_chunks = [
        chunk
        for chunk in chunks
        if chunk[0] in _WEBP_IMAGE_CHUNKS or not (blocks.clean or chunk[0] in _WEBP_METADATA_CHUNKS)
    ]
    output_chunks = [
        (b"VP8X", bytes([header[0] | _HAS_EXIF_AND_XMP]) + header[1:]),
        *kept_chunks,
        (b"EXIF", blocks.exif),
        (b"XMP ", blocks.xmp),
    ]
    return _pack_riff_chunk(b"RIFF", b"WEBP" + b"".join(_pack_riff_chunk(*chunk) for chunk in output_chunks))


def _build_vp8x_header(chunks: dict[bytes, bytes]) -> bytes:
    """Return the VP8X payload, which metadata requires. For a simple file it is derived from the bitstream header."""
    if chunks.get(b"VP8X"):
        return chunks[b"VP8X"]
    if b"VP8L" in chunks:
        bits = int.from_bytes(chunks[b"VP8L"][1:5], "little")
        flags, last_x, last_y = _HAS_ALPHA * (bits >> 28 & 1), bits & 0x3FFF, bits >> 14 & 0x3FFF
    elif bits := int.from_bytes(chunks.get(b"VP8 ", b"")[6:10], "little"):
        flags, last_x, last_y = 0, (bits - 1) & 0x3FFF, ((bits >> 16) - 1) & 0x3FFF
    else:
        raise EmbeddingError
    return flags.to_bytes(4, "little") + last_x.to_bytes(3, "little") + last_y.to_bytes(3, "little")


def _pack_png_chunk(chunk_type: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + chunk_type + body + struct.pack(">I", zlib.crc32(chunk_type + body))


def _pack_riff_chunk(chunk_type: bytes, body: bytes) -> bytes:
    return chunk_type + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)
