"""Construction of the user's clock corrections. Each covers one camera for the days of one photo's trip."""

from collections.abc import Sequence
from copy import replace
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from geotagger_desktop.geolocation.clock_ambiguity import merge_fixes
from geotagger_desktop.geolocation.interpolation import FixSequence
from geotagger_desktop.geolocation.motion_model import MINUTE
from geotagger_desktop.geolocation.timeline import EPOCH, Timeline, build_timeline, convert_to_seconds
from geotagger_desktop.geolocation.week_rollover import apply_rollover_shifts, find_rollover_shifts
from geotagger_desktop.model.arrays import IntArray
from geotagger_desktop.model.clock import ClockCorrection
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.explanations import Explanation, ExplanationKind, create_explanation
from geotagger_desktop.model.location import Point
from geotagger_desktop.model.photo import Photo
from geotagger_desktop.model.track import Track

MAX_PASS_DISTANCE_KM = 0.5
PASS_TOLERANCE_KM = 0.03
"""A fix belongs to a pass if it is at most this much farther from the point than the nearest fix."""
MAX_GAP_WITHIN_PASS = 20 * MINUTE
MAX_LISTED_PASS_COUNT = 6


@dataclass(eq=False)
class MissingTimeOfDayError(GeotaggerError):
    template = "{file_name} has no time of day, so no clock correction can be derived from it"
    file_name: str


@dataclass(eq=False)
class PositionNotPassedError(GeotaggerError):
    template = "no track and no photo of another camera is within {max_distance_km} km of {lat:.5f},{lon:.5f}"
    lat: float
    lon: float
    max_distance_km: float


@dataclass(eq=False)
class AmbiguousPassError(GeotaggerError):
    template = "the position was passed {pass_count} times ({local_times}), so give the photo's time instead"
    pass_count: int
    local_times: str


def build_correction_from_shift(photo: Photo, photos: Sequence[Photo], shift: timedelta) -> ClockCorrection:
    """Return the correction that adds `shift` to the readings of the camera of `photo`."""
    timeline, rows = _find_trip_rows(photo, photos, ())
    return _build_user_correction(timeline, rows, shift.total_seconds(), Explanation(ExplanationKind.USER_SHIFT))


def build_correction_from_time(photo: Photo, photos: Sequence[Photo], local_time: datetime) -> ClockCorrection:
    """Return the correction under which `photo` was taken at the naive `local_time`."""
    timeline, rows = _find_trip_rows(photo, photos, ())
    time_text = f"{local_time:%Y-%m-%d %H:%M:%S}"
    reason = create_explanation(ExplanationKind.KNOWN_TIME, file_name=photo.path.name, local_time=time_text)
    return _build_user_correction(timeline, rows, convert_to_seconds(local_time) - timeline.readings[0], reason)


def build_correction_from_position(
    photo: Photo, photos: Sequence[Photo], point: Point, tracks: Sequence[Track]
) -> ClockCorrection:
    """Return the correction under which `photo` was taken when a track or another camera's GPS passed `point`."""
    readings = np.sort(build_timeline(photos, ()).readings)
    tracks = [apply_rollover_shifts(track, find_rollover_shifts(track, readings)) for track in tracks]
    timeline, rows = _find_trip_rows(photo, photos, tracks)
    fixes = merge_fixes(timeline, FixSequence.from_tracks(tracks), excluded_camera=timeline.camera_ids[0])
    distances_km = compute_distance_km(*point, fixes.lats, fixes.lons)
    if distances_km.min(initial=np.inf) > MAX_PASS_DISTANCE_KM:
        raise PositionNotPassedError(*point, MAX_PASS_DISTANCE_KM)
    timestamps = fixes.timestamps[distances_km <= distances_km.min() + PASS_TOLERANCE_KM]
    passes = np.split(timestamps, np.flatnonzero(np.diff(timestamps) > MAX_GAP_WITHIN_PASS) + 1)
    local_times = [EPOCH + timedelta(seconds=float(np.median(times)) + timeline.local_offsets[0]) for times in passes]
    if len(local_times) > 1:
        listed_times = ", ".join(f"{time:%Y-%m-%d %H:%M:%S}" for time in local_times[:MAX_LISTED_PASS_COUNT])
        raise AmbiguousPassError(len(local_times), listed_times)
    time_text = f"{local_times[0]:%H:%M:%S}"
    reason = create_explanation(ExplanationKind.KNOWN_POSITION, file_name=photo.path.name, local_time=time_text)
    return _build_user_correction(timeline, rows, convert_to_seconds(local_times[0]) - timeline.readings[0], reason)


def _find_trip_rows(photo: Photo, photos: Sequence[Photo], tracks: Sequence[Track]) -> tuple[Timeline, IntArray]:
    """Return a timeline whose row 0 is `photo`, and the rows of its trip with its camera and date shift."""
    timeline = build_timeline([photo, *photos], tracks)
    for rows in timeline.iter_camera_trips(timeline.camera_ids[0]):
        if 0 in rows:
            return timeline, rows[timeline.date_shifts[rows] == timeline.date_shifts[0]]
    raise MissingTimeOfDayError(photo.path.name)


def _build_user_correction(timeline: Timeline, rows: IntArray, shift: float, reason: Explanation) -> ClockCorrection:
    return replace(timeline.build_correction(rows, shift, reason), is_user_defined=True, utc_offsets={})
