"""Decodes a file to raw pixels, which pass between processes and into a toolkit without conversion."""

import math
from pathlib import Path

from geotagger_desktop.media.decoding import decode_image
from geotagger_desktop.model.images import PixelBuffer

MAX_BUFFER_PIXELS = 120_000_000


def decode_pixels(path: Path, max_side: int, max_pixels: int = MAX_BUFFER_PIXELS) -> PixelBuffer:
    """Decode like `decode_image`, and reduce the result by an integer factor if it has over `max_pixels` pixels."""
    source = decode_image(path, max_side)
    factor = math.ceil(math.sqrt(source.width * source.height / max_pixels))
    image = source.reduce(factor) if factor > 1 else source
    return PixelBuffer(image.tobytes(), image.size, source.size)
