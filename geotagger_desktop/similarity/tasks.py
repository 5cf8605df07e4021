"""The work on single images and pairs, which runs in decoder processes."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from geotagger_desktop.features.descriptors import MAX_DECODE_SIZE, get_min_decode_size
from geotagger_desktop.features.thumbnails import create_thumbnail, is_complete_jpeg
from geotagger_desktop.media.decoding import decode_image
from geotagger_desktop.model.arrays import PixelArray
from geotagger_desktop.model.duplicates import GroupKind
from geotagger_desktop.similarity.comparison import (
    compute_burst_score,
    compute_copy_score,
    compute_sharpness,
    convert_to_gray,
)
from geotagger_desktop.similarity.hashing import compute_signature
from geotagger_desktop.similarity.parameters import PARAMETERS

SHARPNESS_SIDE = 1280
"""In pixels. A thumbnail is too small to show slight camera shake."""
_TIME_ZONE_STEP_SECONDS = 900


class ImageSource(NamedTuple):
    fingerprint: str
    path: Path
    thumbnail_path: Path


class Frame(NamedTuple):
    thumbnail_path: Path
    camera_id: int
    seconds: float | None
    """The camera's own wall-clock time. None unless the camera is known and the time is known to the second."""
    pixel_count: int


class FramePair(NamedTuple):
    image_ids: tuple[int, int]
    first: Frame
    second: Frame


def hash_image(source: ImageSource) -> bytes:
    """Return the signature of the thumbnail, which is created if it is missing."""
    if not is_complete_jpeg(source.thumbnail_path):
        create_thumbnail(source.path, MAX_DECODE_SIZE, get_min_decode_size(source.path), source.thumbnail_path)
    return compute_signature(convert_to_gray(_read_thumbnail(source.thumbnail_path))).tobytes()


def measure_sharpness(source: ImageSource) -> float:
    return compute_sharpness(convert_to_gray(np.asarray(decode_image(source.path, SHARPNESS_SIDE))))


def classify_pair(pair: FramePair) -> GroupKind | None:
    """Return COPIES or BURST, or None if the two images are different photos."""
    _, first, second = pair
    gap_seconds = _compute_gap_seconds(first, second)
    # Frames from a tripod can match like copies, so different times rule a copy out, except for an export
    # whose time zone was corrected.
    can_be_copy = not gap_seconds or (
        gap_seconds % _TIME_ZONE_STEP_SECONDS == 0 and first.pixel_count != second.pixel_count
    )
    first_rgb, second_rgb = _read_thumbnail(first.thumbnail_path), _read_thumbnail(second.thumbnail_path)
    min_score = PARAMETERS.min_copy_score
    first_gray, second_gray = convert_to_gray(first_rgb), convert_to_gray(second_rgb)
    if can_be_copy and compute_copy_score(first_gray, second_gray, min_score) >= min_score:
        return GroupKind.COPIES
    if gap_seconds is None or gap_seconds > PARAMETERS.max_burst_gap_seconds:
        return None
    return GroupKind.BURST if compute_burst_score(first_rgb, second_rgb) >= PARAMETERS.min_burst_score else None


def _compute_gap_seconds(first: Frame, second: Frame) -> float | None:
    """Return the time between two frames of one camera, or None. An export may have lost the fraction of a second."""
    if first.seconds is None or second.seconds is None or first.camera_id != second.camera_id:
        return None
    if first.seconds % 1 and second.seconds % 1:
        return round(abs(first.seconds - second.seconds), 3)
    return abs(first.seconds // 1 - second.seconds // 1)


def _read_thumbnail(path: Path) -> PixelArray:
    with Image.open(path, formats=["JPEG"]) as image:
        return np.asarray(image.convert("RGB"))
