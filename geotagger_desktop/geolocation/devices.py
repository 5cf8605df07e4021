"""Which device took each photo, and whether that device can be assumed to travel with the others."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from geotagger_desktop.geolocation.motion_model import HOUR, MINUTE
from geotagger_desktop.geolocation.timeline import Timeline, split_at_gaps
from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray
from geotagger_desktop.model.photo import MediaKind, Photo

MAX_BURST_SECONDS, MAX_SEPARATE_BURST_SECONDS = 1.5 * MINUTE, 10 * MINUTE
"""`MAX_SEPARATE_BURST_SECONDS` applies to a camera that shares no directory with another camera."""
SESSION_GAP = 12 * HOUR
MIN_REGULAR_PHOTO_COUNT = 10
# The three patterns are model-written.
_RECEIVED_DIRECTORY = re.compile(
    r"whatsapp|telegram|messenger|wechat|viber|threema|airdrop|\breceived\b|^(signal|downloads?|attachments)$", re.I
)
_RECEIVED_FILE = re.compile(r"(img|vid)-\d{8}-wa\d|whatsapp |received_|signal-\d|fb_img_|mmexport\d|viber_", re.I)
_PHONE_MODEL = re.compile(
    r"phone|ipad|pixel|galaxy|\bsm-|xiaomi|redmi|poco|huawei|honor|oneplus|oppo|vivo|realme|moto|nokia|xperia", re.I
)


@dataclass(frozen=True, slots=True, eq=False)
class DeviceAssignment:
    """The device of each photo, as arrays with one element per photo."""

    ids: IntArray
    """Equal for one camera model in one directory, since two people may own the same model."""
    directory_ids: IntArray
    is_received: BoolArray
    """Whether the path shows that the photo came through a messenger or a download."""
    is_isolated: BoolArray
    """Whether it belongs to a short burst from a camera that took few or no other photos."""
    is_in_other_zone: BoolArray
    """Whether it states another UTC offset than the trip's, and is unlikely to be a camera left on home time."""
    phone_offsets: FloatArray
    """The UTC offset in seconds that a phone recorded, or 0. UTC itself is too often only a default to count."""


def identify_devices(
    photos: Sequence[Photo], timeline: Timeline, directory_rows: Sequence[IntArray], root: Path
) -> DeviceAssignment:
    """Classify the photos by device. `directory_rows` has the photo indices of each directory below `root`."""
    directory_ids = np.zeros(len(photos), int)
    is_received = np.array([bool(_RECEIVED_FILE.match(photo.path.name)) for photo in photos], bool)
    for index, rows in enumerate(directory_rows):
        directory_ids[rows] = index
        names = photos[rows[0]].path.parts[len(root.parts) : -1]
        is_received[rows] |= any(map(_RECEIVED_DIRECTORY.search, names[-2:]))
    camera_ids, camera_count = timeline.camera_ids, len(timeline.camera_names)
    is_isolated = _find_isolated_photos(timeline, directory_ids)

    is_phone = np.array([bool(_PHONE_MODEL.search(name)) for name in timeline.camera_names], bool)[camera_ids]
    # Many video formats state UTC wherever they were recorded.
    is_utc_video = np.array([photo.kind is MediaKind.VIDEO for photo in photos], bool) & (timeline.stated_offsets == 0)
    has_other_offset = (np.abs(timeline.stated_offsets - timeline.local_offsets) > 0) & np.isnan(timeline.shifts)
    ids = np.unique((directory_ids * camera_count + camera_ids) * 2 + is_received, return_inverse=True)[1]
    is_in_other_zone = has_other_offset & ~is_utc_video & (is_phone | is_isolated)
    phone_offsets = np.nan_to_num(timeline.stated_offsets) * (is_phone & np.isnan(timeline.shifts))
    return DeviceAssignment(ids, directory_ids, is_received, is_isolated, is_in_other_zone, phone_offsets)


def _find_isolated_photos(timeline: Timeline, directory_ids: IntArray) -> BoolArray:
    is_isolated = np.zeros(len(directory_ids), bool)
    directory_sizes = np.bincount(directory_ids)
    for camera in range(len(timeline.camera_names)):
        rows = np.flatnonzero(timeline.camera_ids == camera)
        is_separate = directory_sizes[np.unique(directory_ids[rows])].sum() == len(rows)
        max_seconds = MAX_SEPARATE_BURST_SECONDS if is_separate else MAX_BURST_SECONDS
        rows = rows[np.isfinite(timeline.readings[rows])]
        for session in (
            split_at_gaps(rows, timeline.readings, SESSION_GAP) if len(rows) < MIN_REGULAR_PHOTO_COUNT else [rows]
        ):
            is_isolated[session] = np.ptp(timeline.readings[session]) < max_seconds
    return is_isolated
