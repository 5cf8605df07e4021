"""The images that front ends display."""

from typing import NamedTuple

THUMBNAIL_SIZE = 320
"""The longer side of a thumbnail in pixels. That of a panorama is longer."""
FULL_RESOLUTION = 2**31 - 1
"""As a maximum size, it requests all of the image's pixels."""


class PixelBuffer(NamedTuple):
    """An upright sRGB image as rows of 3 bytes per pixel, without padding."""

    data: bytes
    size: tuple[int, int]
    source_size: tuple[int, int]
    """The decoded (width, height). It exceeds `size` only if the image was reduced to limit memory use."""
