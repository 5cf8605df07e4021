"""Detects a file's format from its signature and dispatches to the matching container parser."""

from collections.abc import Callable
from enum import StrEnum

from geotagger_desktop.metadata.containers import jpeg, png, tiff
from geotagger_desktop.metadata.containers.blocks import RawMetadata
from geotagger_desktop.metadata.containers.boxes import (
    XMP_UUID,
    index_boxes,
    iter_boxes,
    list_child_boxes,
    read_box_payload,
)
from geotagger_desktop.metadata.containers.byte_source import ByteSource, read_uint, slice_source
from geotagger_desktop.metadata.containers.heif import read_heif
from geotagger_desktop.metadata.containers.movie import read_movie
from geotagger_desktop.metadata.containers.raw_size import read_raf_size, read_tiff_size
from geotagger_desktop.metadata.containers.webp import read_webp
from geotagger_desktop.metadata.errors import EmptyFileError, TruncatedFileError, UnsupportedFormatError
from geotagger_desktop.metadata.extensions import get_media_kind
from geotagger_desktop.model.photo import MediaKind

_CANON_UUID = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
_STILL_BRANDS = frozenset((b"mif1", b"mif2", b"heic", b"heix", b"heim", b"heis", b"avif"))
_PANASONIC_JPEG_TAG = 0x002E


class FileFormat(StrEnum):
    JPEG = "JPEG"
    PNG = "PNG"
    WEBP = "WebP"
    TIFF = "TIFF"
    HEIF = "HEIF"
    TIFF_RAW = "RAW"
    CR3 = "CR3"
    RAF = "RAF"
    MOVIE = "video"
    GIF_OR_BMP = "GIF or BMP"

    @property
    def kind(self) -> MediaKind:
        return _MEDIA_KINDS.get(self, MediaKind.IMAGE)


_MEDIA_KINDS = {
    FileFormat.TIFF_RAW: MediaKind.RAW,
    FileFormat.CR3: MediaKind.RAW,
    FileFormat.RAF: MediaKind.RAW,
    FileFormat.MOVIE: MediaKind.VIDEO,
}
_SIGNATURES = (
    (jpeg.START_OF_IMAGE + b"\xff", FileFormat.JPEG),
    (png.SIGNATURE, FileFormat.PNG),
    ((b"IIRO", b"IIRS", b"MMOR", b"IIU\0"), FileFormat.TIFF_RAW),
    (b"FUJIFILM", FileFormat.RAF),
    ((b"GIF87a", b"GIF89a"), FileFormat.GIF_OR_BMP),
)


def detect_format(data: ByteSource, name: str) -> FileFormat:
    """Return the format of `data`, or raise GeotaggerError.

    The extension of `name` only distinguishes RAW from TIFF.
    """
    header = data[0:64]
    for signature, file_format in _SIGNATURES:
        if header.startswith(signature):
            return file_format
    if header.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
        first_ifd = tiff.read_first_ifd(data)
        is_raw = (
            get_media_kind(name) is MediaKind.RAW
            or header[8:10] == b"CR"
            or (first_ifd and tiff.DNG_VERSION_TAG in first_ifd.entries)
        )
        return FileFormat.TIFF_RAW if is_raw else FileFormat.TIFF
    if header[:4] == b"RIFF" and header[8:12] == b"WEBP":
        return FileFormat.WEBP
    if header[4:8] == b"ftyp":
        brands = {header[offset : offset + 4] for offset in range(8, min(read_uint(header, 0, 4), len(header)), 4)}
        return FileFormat.CR3 if b"crx " in brands else FileFormat.HEIF if brands & _STILL_BRANDS else FileFormat.MOVIE
    if header[4:8] in (b"moov", b"mdat", b"wide", b"free", b"skip", b"pnot"):
        return FileFormat.MOVIE
    if header[:2] == b"BM" and header[6:10] == bytes(4):
        return FileFormat.GIF_OR_BMP
    raise UnsupportedFormatError("a photo or video in a supported format") if header else EmptyFileError()


def read_raw_metadata(data: ByteSource, file_format: FileFormat, *, allow_truncated: bool = False) -> RawMetadata:
    """Return the metadata blocks of `data`. Raise TruncatedFileError unless `allow_truncated` is set.

    EXIF values are read lazily, so the file must stay open while they are used.
    """
    blocks = _READERS[file_format](data)
    if blocks.is_truncated and not allow_truncated:
        raise TruncatedFileError
    return blocks


def _read_tiff(data: ByteSource) -> RawMetadata:
    exif = tiff.read_exif(data)
    if not exif or not exif.image.entries:
        raise TruncatedFileError
    image = exif.image
    if data[0:4] == b"IIU\0" and _PANASONIC_JPEG_TAG in image.entries:
        preview_exif = jpeg.read_jpeg(slice_source(data, *image.get_value_range(_PANASONIC_JPEG_TAG))).exif or exif
        exif = tiff.ExifIfds(
            *(max(pair, key=lambda ifd: len(ifd.entries)) for pair in zip(exif, preview_exif, strict=True))
        )
    packet = image.read_bytes(tiff.XMP_TAG)
    iptc = image.read_bytes(tiff.IPTC_TAG) or image.read_bytes(tiff.PHOTOSHOP_TAG)
    return RawMetadata(exif, [packet] if packet else [], iptc, pixel_size=read_tiff_size(image, exif.photo))


def _read_raf(data: ByteSource) -> RawMetadata:
    start = read_uint(data, 84, 4)
    raw_metadata = jpeg.read_jpeg(slice_source(data, start, start + read_uint(data, 88, 4)))
    raw_metadata.pixel_size = read_raf_size(data)
    return raw_metadata


def _read_cr3(data: ByteSource) -> RawMetadata:
    top_level_boxes = index_boxes(iter_boxes(data))
    canon_boxes = index_boxes(
        list_child_boxes(data, index_boxes(list_child_boxes(data, top_level_boxes.get(b"moov"))).get(_CANON_UUID))
    )
    image, photo, gps = (
        tiff.read_first_ifd(read_box_payload(data, canon_boxes.get(name))) for name in (b"CMT1", b"CMT2", b"CMT4")
    )
    if not image:
        raise TruncatedFileError
    empty_ifd = tiff.Ifd(b"", image.byte_order, 0)
    exif = tiff.ExifIfds(image, photo or empty_ifd, gps or empty_ifd)
    packets = [read_box_payload(data, top_level_boxes[XMP_UUID])] if XMP_UUID in top_level_boxes else []
    return RawMetadata(exif, packets, pixel_size=read_tiff_size(image, exif.photo))


_READERS: dict[FileFormat, Callable[[ByteSource], RawMetadata]] = {
    FileFormat.JPEG: jpeg.read_jpeg,
    FileFormat.PNG: png.read_png,
    FileFormat.WEBP: read_webp,
    FileFormat.TIFF: _read_tiff,
    FileFormat.HEIF: read_heif,
    FileFormat.TIFF_RAW: _read_tiff,
    FileFormat.CR3: _read_cr3,
    FileFormat.RAF: _read_raf,
    FileFormat.MOVIE: read_movie,
    FileFormat.GIF_OR_BMP: lambda data: RawMetadata(),
}
