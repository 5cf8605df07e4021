"""Matches photos to tracks by their corrected times: for altitudes, and for previewing a clock correction."""

from collections.abc import Sequence
from copy import replace
from datetime import timedelta

import numpy as np

from geotagger_desktop.geolocation.manual_clocks import build_correction_from_shift
from geotagger_desktop.geolocation.motion_model import DAY
from geotagger_desktop.geolocation.timeline import Timeline, build_timeline
from geotagger_desktop.geolocation.week_rollover import apply_rollover_shifts, find_rollover_shifts
from geotagger_desktop.model.clock import ClockCorrection, find_clock_correction
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.model.photo_state import PhotoState, needs_estimate
from geotagger_desktop.model.track import Track, sample_track
from geotagger_desktop.model.track_alignment import TrackAlignment, TrackAlignmentError

MAX_ALTITUDE_RADIUS_KM = 0.5
"""A wider estimate gets no altitude."""
MIN_POSITION_TOLERANCE_KM = 0.05
MAX_TRACK_GAP_SECONDS = 2 * DAY


def find_track_altitudes(
    states: Sequence[PhotoState], tracks: Sequence[Track], corrections: Sequence[ClockCorrection]
) -> dict[PhotoId, float]:
    """Return the altitude in meters of each photo whose estimate is where a track was at its corrected time."""
    locations = {
        state.id: state.estimate.location
        for state in states
        if state.estimate and state.estimate.location.radius_km <= MAX_ALTITUDE_RADIUS_KM
    }
    if not locations or all(track.altitudes_m is None for track in tracks):
        return {}
    photos = [state.photo for state in states if state.id in locations]
    timeline, tracks = _build_timeline(photos, tracks, corrections)
    lats, lons, radii_km = np.array([(*each.point, each.radius_km) for each in locations.values()]).T
    altitudes_m, gap_seconds = np.full(len(photos), np.nan), np.full(len(photos), np.inf)
    timestamps = np.where(timeline.is_date_only, np.nan, timeline.timestamps)
    for track in tracks:
        if track.altitudes_m is None:
            continue
        rows = np.flatnonzero((timestamps >= track.timestamps[0] - DAY) & (timestamps <= track.timestamps[-1] + DAY))
        samples = sample_track(track.take(np.flatnonzero(np.isfinite(track.altitudes_m))), timestamps[rows])
        distances_km = compute_distance_km(lats[rows], lons[rows], samples.lats, samples.lons)
        is_match = distances_km <= np.maximum(radii_km[rows], MIN_POSITION_TOLERANCE_KM)
        is_match &= np.isfinite(samples.altitudes_m) & (samples.gap_seconds < gap_seconds[rows])
        altitudes_m[rows[is_match]] = samples.altitudes_m[is_match]
        gap_seconds[rows[is_match]] = samples.gap_seconds[is_match]
    return {photos[row].id: float(altitudes_m[row]) for row in np.flatnonzero(np.isfinite(altitudes_m)).tolist()}


def build_track_alignment(
    photo: Photo, camera_photos: Sequence[Photo], tracks: Sequence[Track], corrections: Sequence[ClockCorrection]
) -> TrackAlignment:
    """Return the alignment for the correction that applies to `photo`, or else for its trip among `camera_photos`.

    Raises:
        GeotaggerError: `photo` has no time of day, no track is near it in time, or no photo would move.
    """
    photos = [photo, *(other for other in camera_photos if other.id != photo.id)]
    correction = find_clock_correction(photo, corrections)
    correction = replace(correction or build_correction_from_shift(photo, photos, timedelta()), utc_offsets={})
    timeline, tracks = _build_timeline(photos, tracks, corrections)
    unshifted = timeline.readings - timeline.local_offsets
    # Without a correction, a stated UTC offset that is not the local one acts as a shift.
    correction = replace(correction, shift=timedelta(seconds=round(np.nan_to_num(timeline.timestamps - unshifted)[0])))
    rows = [row for row in timeline.find_covered_rows(correction).tolist() if needs_estimate(photos[row].metadata)]
    if not rows:
        raise TrackAlignmentError(photo.path.name, "all photos of its camera on those days have a position")
    timestamps = unshifted[rows] + correction.shift.total_seconds()
    start, end = timestamps.min() - MAX_TRACK_GAP_SECONDS, timestamps.max() + MAX_TRACK_GAP_SECONDS
    tracks = [track for track in tracks if np.ptp(np.searchsorted(track.timestamps, (start, end)))]
    if not tracks:
        raise TrackAlignmentError(photo.path.name, "no track was recorded within two days of its camera's photos")
    return TrackAlignment(correction, np.array([photos[row].id for row in rows]), unshifted[rows], tracks)


def _build_timeline(
    photos: Sequence[Photo], tracks: Sequence[Track], corrections: Sequence[ClockCorrection]
) -> tuple[Timeline, list[Track]]:
    """Return the corrected timeline of `photos`, and `tracks` corrected for the GPS week rollover."""
    readings = np.sort(build_timeline(photos, ()).readings)
    tracks = [apply_rollover_shifts(track, find_rollover_shifts(track, readings)) for track in tracks]
    return build_timeline(photos, tracks).apply_corrections(corrections), tracks
