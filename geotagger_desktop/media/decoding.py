"""Decodes a media file to a downscaled, upright sRGB image from its cheapest source of sufficient resolution."""

__lazy_modules__ = ["geotagger_desktop.media.raw", "geotagger_desktop.media.video", "pillow_heif"]

import warnings
from contextlib import suppress
from pathlib import Path

import pillow_heif
from PIL import ExifTags, Image, MpoImagePlugin, PngImagePlugin, UnidentifiedImageError

from geotagger_desktop.media.color import COLOR_PRIMARIES_KEY, convert_to_8_bit, convert_to_srgb
from geotagger_desktop.media.errors import ImageDecodeError
from geotagger_desktop.media.pixel_limit import MAX_PIXELS, check_image_size, create_pixel_limit_error
from geotagger_desktop.media.raw import decode_raw
from geotagger_desktop.media.video import decode_poster_frame
from geotagger_desktop.metadata.containers.byte_source import MAX_BLOCK_BYTES, ByteSource, open_file_slice
from geotagger_desktop.metadata.containers.formats import FileFormat, detect_format, read_raw_metadata
from geotagger_desktop.metadata.containers.heif import HeifContainer
from geotagger_desktop.metadata.exif import ExifValues
from geotagger_desktop.model.errors import GeotaggerError, format_error
from geotagger_desktop.model.photo import MediaKind

# Pillow's default limits reject stitched panoramas and the XMP that Photoshop writes into a PNG.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
PngImagePlugin.MAX_TEXT_CHUNK = MAX_BLOCK_BYTES
warnings.filterwarnings("ignore", module=r"PIL\.")  # Pillow warns about malformed metadata that is unused here.

_TRANSPOSES_BY_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_PILLOW_FORMATS = {
    FileFormat.JPEG: ["JPEG"],
    FileFormat.PNG: ["PNG"],
    FileFormat.WEBP: ["WEBP"],
    FileFormat.TIFF: ["TIFF"],
    FileFormat.GIF_OR_BMP: ["GIF", "BMP"],
}
_MP_ENTRIES_TAG = 0xB002


def decode_image(path: Path, max_side: int, min_source_side: int | None = None) -> Image.Image:
    """Return an RGB image with no side over `max_side` pixels. The image is never upscaled.

    An embedded preview is used if its longer side has `min_source_side` pixels (default: `max_side`). Raises
    GeotaggerError. A decoder can also crash or hang, so call this through `ProcessPool`.
    """
    min_source_side = min_source_side or max_side
    try:
        with open_file_slice(path) as data:
            image, orientation = _open_image(path, data, min_source_side)
        with image:
            return _normalize_image(image, max_side, min_source_side, orientation)
    except GeotaggerError, MemoryError:
        raise
    except Image.DecompressionBombError as error:
        raise create_pixel_limit_error() from error
    except UnidentifiedImageError as error:
        raise ImageDecodeError("the pixel data is corrupt or uses an unsupported encoding") from error
    except Exception as error:  # Decoders raise arbitrary exception types for corrupt files.
        raise ImageDecodeError(format_error(error).strip()) from error


def _open_image(path: Path, data: ByteSource, min_source_side: int) -> tuple[Image.Image, int | None]:
    """Return the image and its EXIF orientation, which is None if the image's own EXIF applies."""
    file_format = detect_format(data, path.name)
    if file_format.kind is MediaKind.VIDEO:
        return decode_poster_frame(path), 1
    if file_format.kind is MediaKind.RAW:
        orientation = ExifValues(read_raw_metadata(data, file_format, allow_truncated=True).exif).orientation
        return decode_raw(path, min_source_side), orientation
    if file_format is FileFormat.HEIF:
        return _open_heif(path, data)
    return Image.open(path, formats=_PILLOW_FORMATS[file_format]), None


def _open_heif(path: Path, data: ByteSource) -> tuple[Image.Image, int | None]:
    """Open a HEIC or AVIF file. The decoder applies the container's rotation; some apps state it only in EXIF."""
    pillow_heif.register_heif_opener(depth_images=False, aux_images=False)
    heif, exif = HeifContainer(data), ExifValues(read_raw_metadata(data, FileFormat.HEIF).exif)
    image = Image.open(path, formats=["HEIF", "AVIF"])
    image.info[COLOR_PRIMARIES_KEY] = heif.color_primaries
    if heif.has_transform:
        return image, None
    # A converter may have rotated the pixels and kept the source file's EXIF.
    return image, 1 if image.width != image.height and exif.size == image.size[::-1] else exif.orientation


def _normalize_image(image: Image.Image, max_side: int, min_source_side: int, orientation: int | None) -> Image.Image:
    """Downscale `image`, convert it to sRGB and apply its orientation."""
    check_image_size(*image.size)
    if image.format == "TIFF":
        image.load()  # Pillow applies a TIFF's orientation on load.
    exif, info = _read_pillow_exif(image), dict(image.info)
    min_size = _fit_size(image.size, min_source_side)
    image = _read_large_thumbnail(image, min_size) or image
    draft_result = image.draft(None, min_size)
    result = convert_to_8_bit(image)
    if result.size != (size := _fit_size(result.size, max_side)):
        result = result.resize(
            size, Image.Resampling.BICUBIC, draft_result[1] if draft_result else None, reducing_gap=2
        )
    result = convert_to_srgb(result, info, exif)
    transpose = _TRANSPOSES_BY_ORIENTATION.get(orientation or exif.get(ExifTags.Base.Orientation, 1))
    result = result.copy() if transpose is None else result.transpose(transpose)
    result.info = {}
    return result


def _fit_size(size: tuple[int, int], max_side: int) -> tuple[int, int]:
    """Return `size` scaled down so that no side exceeds `max_side`."""
    scale = min(1, max_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _read_pillow_exif(image: Image.Image) -> Image.Exif:
    try:
        return image.getexif()
    except SyntaxError, ValueError, OSError:
        return Image.Exif()


def _read_large_thumbnail(image: Image.Image, size: tuple[int, int]) -> Image.Image | None:
    """Return an MPO's large thumbnail if it covers `size`. It decodes several times as fast as the main image."""
    if not isinstance(image, MpoImagePlugin.MpoImageFile) or not image.mpinfo:
        return None
    for frame_index, entry in enumerate(image.mpinfo[_MP_ENTRIES_TAG]):
        if entry["Attribute"]["MPType"].startswith("Large Thumbnail"):
            # Editors remove the thumbnail but keep its entry, so the main image stays open as the fallback.
            with suppress(Exception), Image.open(image.filename) as thumbnail:
                thumbnail.seek(frame_index)
                has_same_aspect_ratio = abs(thumbnail.width * image.height / image.width - thumbnail.height) <= 4
                if has_same_aspect_ratio and size[0] <= thumbnail.width < image.width:
                    thumbnail.draft(None, size)
                    return thumbnail.copy()
    return None
