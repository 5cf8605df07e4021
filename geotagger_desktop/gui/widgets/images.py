"""Conversions to `QImage` that are safe on any thread."""

import io

from PIL import Image
from PySide6.QtGui import QImage


def convert_to_qimage(image: Image.Image) -> QImage:
    """Return a copy of a Pillow image in the format that Qt paints fastest."""
    pixels, formats = image.convert("RGBA").tobytes(), QImage.Format
    target_format = formats.Format_ARGB32_Premultiplied if image.has_transparency_data else formats.Format_RGB32
    return QImage(pixels, *image.size, 4 * image.width, formats.Format_RGBA8888).convertToFormat(target_format)


def decode_qimage(data: bytes) -> QImage:
    """Decode a JPEG, PNG or WebP file. Return a null image if it is corrupt.

    `QImage.fromData` would deadlock: it acquires a Qt mutex while holding the GIL, and the GUI thread acquires the two
    in the opposite order when it destroys an object.
    """
    try:
        return convert_to_qimage(Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "WEBP")))
    except OSError, SyntaxError, ValueError, Image.DecompressionBombError:
        return QImage()
