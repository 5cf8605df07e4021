"""Converts images of any bit depth and color space to 8-bit sRGB."""

__lazy_modules__ = ["numpy"]

import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageCms

COLOR_PRIMARIES_KEY = "colour_primaries"
"""The key in `Image.info` for the H.273 code by which HEIC, AVIF and video identify a color space."""

# Each color space is a gamma and the 3x3 matrix from its linear RGB to linear sRGB.
_ADOBE_RGB = (2.2, ((1.3984, -0.3984, 0.0), (0.0, 1.0, 0.0), (0.0, -0.0429, 1.0429)))
_COLOR_SPACES_BY_PRIMARIES = {
    12: (2.2, ((1.2249, -0.2249, 0.0), (-0.0421, 1.0421, 0.0), (-0.0196, -0.0786, 1.0983))),  # Display P3
    9: (2.2, ((1.6605, -0.5876, -0.0728), (-0.1246, 1.1329, -0.0083), (-0.0182, -0.1006, 1.1187))),  # BT.2020
}
_UNCALIBRATED_COLOR_SPACE = 0xFFFF
_ROWS_PER_BATCH = 256


def convert_to_8_bit(image: Image.Image) -> Image.Image:
    """Return `image` in mode RGB, L or CMYK, with transparent pixels composited onto white."""
    if image.mode.startswith(("I", "F")):
        return _convert_high_depth_grayscale(image)
    if image.has_transparency_data:
        image = image.convert("RGBA")
        background = Image.new("RGB", image.size, "white")
        background.paste(image, mask=image)
        return background
    return image if image.mode in ("RGB", "L", "CMYK") else image.convert("RGB")


def convert_to_srgb(image: Image.Image, info: Mapping[Any, Any], exif: Image.Exif) -> Image.Image:
    """Return `image` in sRGB, using the ICC profile in `info`, else the color space in `exif` or `info`."""
    if profile := info.get("icc_profile"):
        transform = _build_icc_transform(profile, image.mode) if isinstance(profile, bytes) else None
        return transform.apply(image) if transform else image.convert("RGB")
    image = image if image.mode == "RGB" else image.convert("RGB")
    color_space = (
        _ADOBE_RGB if _is_adobe_rgb(exif) else _COLOR_SPACES_BY_PRIMARIES.get(info.get(COLOR_PRIMARIES_KEY, 0))
    )
    return _convert_color_space(image, *color_space) if color_space else image


def _convert_high_depth_grayscale(image: Image.Image) -> Image.Image:
    """Scale an integer or float grayscale image to mode L."""

    values = np.nan_to_num(np.asarray(image))
    # A scanner may use only 12 of 16 bits, and float samples range from 0 to 1.
    white_level = next((level for level in (1, 255, 4095, 65535) if values.max() <= level), values.max())
    return Image.fromarray((values.clip(0) * np.float32(255 / white_level)).round().astype(np.uint8))


def _convert_color_space(image: Image.Image, gamma: float, matrix: Sequence[Sequence[float]]) -> Image.Image:

    pixels, linear_table = np.array(image), np.linspace(0, 1, 256, dtype=np.float32) ** gamma
    for first_row in range(0, len(pixels), _ROWS_PER_BATCH):
        rows = pixels[first_row : first_row + _ROWS_PER_BATCH]
        rows[:] = ((linear_table[rows] @ np.array(matrix, np.float32).T).clip(0, 1) ** (1 / gamma) * 255).round()
    return Image.fromarray(pixels)


def _is_adobe_rgb(exif: Image.Exif) -> bool:
    """Return True if `exif` declares Adobe RGB, for which cameras embed no ICC profile."""
    with suppress(KeyError, ValueError, TypeError, OSError):
        if exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ColorSpace) == _UNCALIBRATED_COLOR_SPACE:
            return exif.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex) == "R03"
    return False


@lru_cache(maxsize=16)
def _build_icc_transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Return the transform to sRGB, or None if `profile` is corrupt, does not match `mode` or is already sRGB."""
    try:
        source_profile = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if (source_profile.profile.profile_description or "").startswith("sRGB IEC61966"):
            return None
        return ImageCms.buildTransform(source_profile, ImageCms.createProfile("sRGB"), mode, "RGB")
    except OSError, ValueError, ImageCms.PyCMSError:
        return None
