"""Decodes a RAW file from its embedded preview, or from the sensor data if the preview is too small."""

import io
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

import rawpy
from PIL import Image

from geotagger_desktop.media.errors import ImageDecodeError
from geotagger_desktop.media.pixel_limit import check_image_size
from geotagger_desktop.metadata.containers.byte_source import open_file_slice
from geotagger_desktop.model.images import FULL_RESOLUTION

_JPEG_START = re.compile(rb"\xff\xd8\xff[\xc4\xdb\xe0-\xef]")
_MAX_SEARCH_BYTES, _MAX_JPEG_CANDIDATES = 16_000_000, 16
_MIN_FULL_PREVIEW_RATIO = 0.95  # Cameras crop the sensor's margins from a full-size preview.
_MAX_PIXELS_PER_BYTE = 100  # No RAW format compresses more; LibRaw would decode missing data as noise.


def decode_raw(path: Path, min_source_side: int) -> Image.Image:
    """Return the image in sensor orientation. The preview is used if its longer side has `min_source_side` pixels."""
    image = None
    with suppress(rawpy.LibRawError), path.open("rb") as file, rawpy.RawPy() as raw:
        # LibRaw reads a file partially if it opens the file itself, but non-ASCII paths are not portable.
        raw.open_file(str(path)) if str(path).isascii() else raw.open_buffer(file)
        image = _extract_preview(raw)
        width, height = raw.sizes.width, raw.sizes.height
        min_preview_side = min(min_source_side, max(width, height) // 4)
        if min_source_side == FULL_RESOLUTION:
            min_preview_side = round(max(width, height) * _MIN_FULL_PREVIEW_RATIO)
        if image is None or max(image.size) < min_preview_side:
            check_image_size(width, height)
            if width * height <= _MAX_PIXELS_PER_BYTE * path.stat().st_size:
                use_half_size = max(width, height) >= 2 * min_source_side
                image = Image.fromarray(raw.postprocess(half_size=use_half_size, use_camera_wb=True, user_flip=0))
    return image or _find_largest_jpeg(path)


def _extract_preview(raw: rawpy.RawPy) -> Image.Image | None:
    try:
        thumbnail = raw.extract_thumb()
        return (
            _open_jpeg(thumbnail.data)
            if thumbnail.format == rawpy.ThumbFormat.JPEG
            else Image.fromarray(thumbnail.data)
        )
    except rawpy.LibRawError, OSError:
        return None


def _find_largest_jpeg(path: Path) -> Image.Image:
    """Return the largest embedded JPEG. This is the fallback for cameras that LibRaw does not support."""
    with open_file_slice(path) as data:
        head = data[0:_MAX_SEARCH_BYTES]
    candidates = []
    for match in islice(_JPEG_START.finditer(head), _MAX_JPEG_CANDIDATES):
        with suppress(OSError):
            candidates.append((_open_jpeg(head[match.start() :]).width, match.start()))
    for _, start in sorted(candidates, reverse=True):
        with suppress(OSError):
            image = _open_jpeg(head[start:])
            check_image_size(*image.size)
            image.load()
            return image
    raise ImageDecodeError("the RAW file has no preview, and its sensor data is unsupported")


def _open_jpeg(content: bytes) -> Image.Image:
    return Image.open(io.BytesIO(content), formats=["JPEG"])
