"""Position priors from the tracks and from the photos that have a position."""

from collections.abc import Sequence

import numpy as np

from geotagger_desktop.geolocation.device_conflicts import UNKNOWN_POSITION_KM, DeviceInterpolator
from geotagger_desktop.geolocation.devices import DeviceAssignment
from geotagger_desktop.geolocation.interpolation import (
    FixSequence,
    PositionPrior,
    find_adjacent_indices,
    interpolate_fixes,
)
from geotagger_desktop.geolocation.motion_model import DAY, HOUR, MINUTE
from geotagger_desktop.geolocation.timeline import SUSPECT_ERROR_PROBABILITY, Timeline
from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray

MAX_EXACT_RADIUS_KM = 1.0
NEAR_GPS_SECONDS = 10 * MINUTE
DATE_ONLY_GAP = 6 * HOUR
"""The minimum time gap, in seconds, between a photo that has only a date and any other."""
SAME_DIRECTORY_GAP = 2 * DAY
"""The time gap, in seconds, that stands in for two photos that only share a directory."""


def find_photos_near_gps(timeline: Timeline, tracks: FixSequence) -> BoolArray:
    """Return a mask of the photos that have GPS, or are within `NEAR_GPS_SECONDS` of a GPS photo or track point."""
    timestamps, has_gps = (
        np.where(timeline.is_date_only, np.nan, timeline.timestamps),
        np.isfinite(timeline.gps_positions[:, 0]),
    )
    fix_times = np.sort(np.concatenate([timestamps[has_gps & np.isfinite(timestamps)], tracks.timestamps, [np.inf]]))
    gaps = np.abs(fix_times[find_adjacent_indices(fix_times, timestamps)] - timestamps[:, None]).min(axis=1)
    is_near: BoolArray = has_gps | (gaps <= NEAR_GPS_SECONDS) & (
        timeline.error_probabilities < SUSPECT_ERROR_PROBABILITY
    )
    return is_near


def compute_position_priors(
    timeline: Timeline,
    known_positions: FloatArray,
    tracks: Sequence[FixSequence],
    devices: DeviceAssignment,
    directory_rows: Sequence[IntArray],
    needs_prior: BoolArray,
) -> PositionPrior:
    """Return the position prior of each photo in the mask `needs_prior`.

    `known_positions` has shape (photos, 3): latitude, longitude and radius in km, or NaN. `directory_rows` has the rows
    of each directory in file name order. Imprecise times and positions are interpolated separately from precise ones,
    so that they never displace those.
    """
    timestamps, camera_ids = timeline.timestamps, timeline.camera_ids
    is_timed, has_position = np.isfinite(timestamps), np.isfinite(known_positions[:, 0])
    is_exact = known_positions[:, 2] <= MAX_EXACT_RADIUS_KM
    priors = PositionPrior.create_empty(len(timestamps))

    def build_fixes(rows: IntArray, times: FloatArray) -> FixSequence:
        lats, lons, radii = known_positions[rows].T
        return FixSequence(times[rows], lats, lons, radii, camera_ids[rows], rows, rows)

    query_rows: IntArray = np.flatnonzero(needs_prior & is_timed)
    query_gaps = DATE_ONLY_GAP * timeline.is_date_only[query_rows]
    is_timed_fix = has_position & is_timed & ~timeline.is_date_only
    query_times = np.sort(timestamps[needs_prior & is_timed | is_timed_fix & is_exact])
    for is_fix, track_fixes, min_gaps in (
        (is_timed_fix & is_exact, [track.select_adjacent(query_times) for track in tracks], query_gaps),
        (is_timed_fix & ~is_exact, [], query_gaps),
        (has_position & is_timed & timeline.is_date_only, [], np.full(len(query_rows), DATE_ONLY_GAP)),
    ):
        if len(merged := FixSequence.merge([build_fixes(np.flatnonzero(is_fix), timestamps), *track_fixes])):
            candidates = DeviceInterpolator(merged, timeline, devices).interpolate(query_rows, min_gaps)
            priors.assign_if_narrower(query_rows, candidates)
    # A photo that may be from another person is constrained only by the fixes of its own device.
    has_own_fix = ((priors.source_ids >= 0) & (devices.ids[priors.source_ids.clip(min=0)] == devices.ids[:, None])).any(
        axis=1
    )
    is_foreign = devices.is_received & ~has_own_fix | devices.is_in_other_zone & priors.uses_other_clock.all(axis=1)
    priors.alternative_km[is_foreign & priors.weights.any(axis=1)] = UNKNOWN_POSITION_KM

    name_ranks = np.zeros(len(timestamps))
    for rows in directory_rows:
        if not has_position[rows].any():
            continue
        name_ranks[rows] = np.arange(len(rows))
        for is_query, is_source in (
            (~is_timed[rows], has_position[rows]),
            (is_timed[rows], has_position[rows] & ~is_timed[rows]),
        ):
            query_rows = rows[is_query & needs_prior[rows]]
            if len(query_rows) and is_source.any():
                candidates = interpolate_fixes(
                    build_fixes(rows[is_source], name_ranks),
                    name_ranks[query_rows],
                    camera_ids[query_rows],
                    0.0,
                    SAME_DIRECTORY_GAP,
                )
                candidates.delays[:], candidates.uses_other_clock[:] = np.nan, False
                priors.assign_if_narrower(query_rows, candidates)
    return priors
