"""Widening of time uncertainties, so that a 95% radius covers every plausible reading of a capture time."""

from collections.abc import Sequence
from copy import replace

import numpy as np

from geotagger_desktop.geolocation.interpolation import FixSequence, interpolate_fixes
from geotagger_desktop.geolocation.timeline import Timeline
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.distance import compute_distance_km

ODDS_95 = 19.0
"""A log-logistic distance has its 95% quantile at `median * ODDS_95 ** spread`."""
RADIUS_MARGIN = 1.25
UNCERTAINTY_GROWTH_FACTOR, MAX_GROWTH_STEPS = 1.5, 36


def widen_time_uncertainties(
    timeline: Timeline, tracks: FixSequence, alternatives: Sequence[tuple[IntArray, FloatArray]]
) -> Timeline:
    """Return `timeline` with time uncertainties that let each 95% radius reach every alternative position.

    `alternatives` holds pairs of rows and their alternative UTC times. Readings that occur twice are added to them.
    """
    is_unresolved = np.isnan(timeline.stated_offsets) & np.isnan(timeline.shifts)
    repeated = np.flatnonzero(np.isfinite(timeline.repeat_offsets) & is_unresolved)
    alternatives = [*alternatives, (repeated, (timeline.readings - timeline.repeat_offsets)[repeated])]
    rows, times = (np.concatenate(column) for column in zip(*alternatives, strict=True))
    needs_estimate = np.isfinite(timeline.timestamps[rows]) & np.isnan(timeline.gps_positions[rows, 0])
    rows, times = rows[needs_estimate], times[needs_estimate]
    if not len(rows) or not len(fixes := merge_fixes(timeline, tracks)):
        return timeline
    chosen, other = (
        interpolate_fixes(fixes, query, timeline.camera_ids[rows], 0.0) for query in (timeline.timestamps[rows], times)
    )
    sides = [(np.arange(len(rows)), prior.weights.argmax(axis=1)) for prior in (chosen, other)]
    required_km = RADIUS_MARGIN * compute_distance_km(
        chosen.lats[sides[0]], chosen.lons[sides[0]], other.lats[sides[1]], other.lons[sides[1]]
    )
    uncertainties = timeline.time_uncertainties.copy()
    for _ in range(MAX_GROWTH_STEPS):
        priors = interpolate_fixes(fixes, timeline.timestamps[rows], timeline.camera_ids[rows], uncertainties[rows])
        radii_km = (priors.medians_km * ODDS_95**priors.log_scales).min(axis=1)
        is_short = (radii_km < required_km) & priors.uses_other_clock.all(axis=1)
        rows, required_km = rows[is_short], required_km[is_short]
        if not len(rows):
            break
        uncertainties[rows] *= UNCERTAINTY_GROWTH_FACTOR
    return replace(timeline, time_uncertainties=uncertainties)


def merge_fixes(timeline: Timeline, tracks: FixSequence, excluded_camera: int | None = None) -> FixSequence:
    """Return the track points together with the exactly timed GPS photos of all cameras but `excluded_camera`."""
    is_fix = np.isfinite(timeline.gps_positions[:, 0] + timeline.timestamps) & ~timeline.is_date_only
    rows = np.flatnonzero(is_fix & (timeline.camera_ids != excluded_camera))
    lats, lons = timeline.gps_positions[rows].T
    photos = FixSequence(timeline.timestamps[rows], lats, lons, 0 * lats, timeline.camera_ids[rows], rows, rows)
    return FixSequence.merge([photos, tracks])
