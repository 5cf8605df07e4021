"""Known positions in time order, and the position priors that interpolation between them gives."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from geotagger_desktop.geolocation.motion_model import (
    FLIGHT_KM_PER_SECOND,
    HOUR,
    MAX_LAND_SPEED,
    MINUTE,
    compute_log_scale,
    compute_median_travel_km,
)
from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray
from geotagger_desktop.model.distance import compute_distance_km, interpolate_great_circle
from geotagger_desktop.model.track import Track

GPS_ERROR_KM = 0.008
MAX_INTERPOLATION_GAP = 3 * HOUR
MAX_CONTINUOUS_GAP = 2 * MINUTE
MAX_RECORDED_SPEED = 1.5 * FLIGHT_KM_PER_SECOND
MAX_STATIONARY_KM = 0.2
DETOUR_RATIO = 0.2
"""The typical distance from the straight line at its midpoint, as a fraction of its length."""
INTERPOLATED_DISTANCE_RATIO = 0.25
INTERPOLATED_LOG_SCALE, IMPRECISE_FIX_LOG_SCALE = 0.45, 0.6
MIN_CONFLICTING_WEIGHT = 0.3
NO_CAMERA = -1


@dataclass(frozen=True, slots=True, eq=False)
class FixSequence:
    """Positions with UTC timestamps in seconds, as parallel arrays in time order."""

    timestamps: FloatArray
    lats: FloatArray
    lons: FloatArray
    radii_km: FloatArray
    camera_ids: IntArray
    """The camera whose clock timed each fix, or `NO_CAMERA` for a track point."""
    source_ids: IntArray
    """A photo's row, or the bitwise complement of a track's index."""
    segment_ids: IntArray

    @classmethod
    def from_tracks(cls, tracks: Sequence[Track]) -> Self:
        return cls.merge([cls.from_track(track, index) for index, track in enumerate(tracks)])

    @classmethod
    def from_track(cls, track: Track, track_index: int) -> Self:
        ones = np.ones(len(track.timestamps), int)
        return cls(track.timestamps, track.lats, track.lons, 0.0 * ones, -ones, ~track_index * ones, track.segment_ids)

    @classmethod
    def merge(cls, parts: Sequence[Self]) -> Self:
        """Return the fixes of all `parts` in time order."""
        empty = np.zeros(0, int)
        columns = [np.concatenate([empty, *(getattr(part, field.name) for part in parts)]) for field in fields(cls)]
        return cls(*columns).take(np.argsort(columns[0], kind="stable"))

    def __len__(self) -> int:
        return len(self.timestamps)

    def take(self, rows: IntArray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def select_adjacent(self, timestamps: FloatArray) -> Self:
        """Return the two fixes on either side of each of `timestamps`, which must be sorted."""
        if not len(self):
            return self
        start, stop = np.searchsorted(timestamps, self.timestamps[[0, -1]])
        indices = np.searchsorted(self.timestamps, timestamps[max(start - 1, 0) : stop + 1])[:, None] + np.arange(-2, 2)
        return self.take(np.unique(indices.clip(0, len(self) - 1)))

    def compute_distance_km(self, first: IntArray, second: IntArray) -> FloatArray:
        return compute_distance_km(self.lats[first], self.lons[first], self.lats[second], self.lons[second])

    def compute_speed(self, first: IntArray, second: IntArray) -> FloatArray:
        """Return the speed in km per second between the fixes with indices `first` and `second`."""
        return self.compute_distance_km(first, second) / np.maximum(
            np.abs(self.timestamps[second] - self.timestamps[first]), 10
        )


@dataclass(frozen=True, slots=True, eq=False)
class PositionPrior:
    """A mixture of two log-logistic components per photo, from the fixes before and after it; shape (photos, 2)."""

    lats: FloatArray
    lons: FloatArray
    medians_km: FloatArray
    log_scales: FloatArray
    weights: FloatArray
    """The mixture weights. They sum to 1, or to 0 if there is no fix."""
    delays: FloatArray
    """The seconds from each fix to the photo, or NaN if they only share a directory."""
    source_ids: IntArray
    is_interpolated: BoolArray
    """Whether both components are the single point that was interpolated between the fixes."""
    uses_other_clock: BoolArray
    """Whether the fix was timed by another clock than the photo's."""
    alternative_km: FloatArray
    """The distance to the position under another plausible reading of the fixes, or 0; equal in both columns."""
    fix_lats: FloatArray
    fix_lons: FloatArray
    fix_radii_km: FloatArray
    """The fixes themselves, which differ from the components where those are interpolated."""

    @classmethod
    def create_empty(cls, count: int) -> Self:
        """Return `count` priors with zero weights."""
        zeros, ones = np.zeros((count, 2)), np.ones((count, 2))
        is_interpolated, uses_other_clock = np.zeros((2, count, 2), bool)
        lats, lons, weights, delays = (zeros.copy() for _ in range(4))
        source_ids, remaining = zeros.astype(int), np.zeros((4, count, 2))
        return cls(
            lats, lons, 1e9 * ones, ones, weights, delays, source_ids, is_interpolated, uses_other_clock, *remaining
        )

    def take(self, rows: IntArray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def compare_rows(self, other: PositionPrior) -> BoolArray:
        """Return a mask of the rows that are equal in `other`. NaN equals NaN."""
        pairs = ((getattr(self, field.name), getattr(other, field.name)) for field in fields(self))
        is_equal: BoolArray = np.all([np.isclose(*pair, rtol=0, atol=0, equal_nan=True) for pair in pairs], axis=(0, 2))
        return is_equal

    def assign_if_narrower(self, rows: IntArray, other: PositionPrior) -> None:
        """Overwrite those of `rows` for which `other` has a smaller median distance."""
        is_narrower = other.medians_km.min(axis=1) < self.medians_km[rows].min(axis=1)
        self.assign(rows[is_narrower], other.take(np.flatnonzero(is_narrower)))

    def assign(self, rows: IntArray, other: PositionPrior) -> None:
        """Overwrite `rows` with the rows of `other`."""
        for field in fields(self):
            getattr(self, field.name)[rows] = getattr(other, field.name)


def find_adjacent_indices(sorted_values: FloatArray | IntArray, values: FloatArray | IntArray) -> IntArray:
    """Return the indices in `sorted_values` before and after each of `values`, along a new last axis.

    Beyond either end of `sorted_values`, both indices are that end.
    """
    indices: IntArray = (np.searchsorted(sorted_values, values)[..., None] + np.array([-1, 0])).clip(
        0, len(sorted_values) - 1
    )
    return indices


def interpolate_fixes(
    fixes: FixSequence,
    timestamps: FloatArray,
    camera_ids: IntArray,
    time_uncertainties: ArrayLike,
    min_gaps: ArrayLike = 0.0,
) -> PositionPrior:
    """Return the position prior at each of `timestamps`, in UTC seconds, which the cameras `camera_ids` recorded.

    `time_uncertainties` is added to the gaps to fixes that another clock timed. `min_gaps` is a lower bound on the
    gaps, for imprecise times. Both are in seconds.
    """
    if not len(fixes):
        return PositionPrior.create_empty(len(timestamps))
    sides = find_adjacent_indices(fixes.timestamps, timestamps)
    before, after = sides.T
    delays = timestamps[:, None] - fixes.timestamps[sides]
    gaps = np.abs(delays)
    uses_other_clock = fixes.camera_ids[sides] != camera_ids[:, None]
    uncertainties = np.reshape(time_uncertainties, (-1, 1)) * uses_other_clock
    lower_bounds = np.broadcast_to(min_gaps, len(timestamps))
    effective_gaps = np.maximum(gaps + uncertainties, lower_bounds[:, None])
    span, km, speed = (
        fixes.timestamps[after] - fixes.timestamps[before],
        fixes.compute_distance_km(before, after),
        fixes.compute_speed(before, after),
    )

    # From one fix alone, the distance allows for the adjacent speed and for reaching the other fix in time.
    adjacent_speeds = fixes.compute_speed(sides, (sides + np.array([-1, 1])).clip(0, len(fixes) - 1)).clip(
        max=FLIGHT_KM_PER_SECOND
    )
    min_distances_km = km[:, None] - FLIGHT_KM_PER_SECOND * effective_gaps[:, ::-1]
    min_distances_km *= (speed < FLIGHT_KM_PER_SECOND)[:, None]
    medians = np.maximum.reduce(
        [
            compute_median_travel_km(effective_gaps),
            adjacent_speeds * np.minimum(effective_gaps, HOUR / 2) / 2,
            min_distances_km,
        ]
    )
    weights = (effective_gaps[:, ::-1] + 1) / (effective_gaps + 1).sum(axis=1, keepdims=True)
    # Above flight speed, one fix has a wrong time or position, so being closer in time is weak evidence.
    is_conflicting = (speed > FLIGHT_KM_PER_SECOND) & (lower_bounds == 0)
    weights[is_conflicting] = weights[is_conflicting].clip(MIN_CONFLICTING_WEIGHT, 1 - MIN_CONFLICTING_WEIGHT)

    is_same_track = (fixes.source_ids[before] == fixes.source_ids[after]) & (fixes.source_ids[before] < 0)
    is_stationary = is_same_track & (fixes.segment_ids[before] == fixes.segment_ids[after]) & (km < MAX_STATIONARY_KM)
    is_land_travel = (span <= MAX_INTERPOLATION_GAP) & (speed <= MAX_LAND_SPEED)
    is_continuous = is_same_track & (span <= MAX_CONTINUOUS_GAP) & (speed <= MAX_RECORDED_SPEED)
    is_interpolated = (before != after) & (lower_bounds == 0) & (is_stationary | is_land_travel | is_continuous)
    fractions = gaps[:, 0] / np.maximum(span, 1e-3) * is_interpolated
    lat, lon = interpolate_great_circle(
        fixes.lats[before], fixes.lons[before], fixes.lats[after], fixes.lons[after], fractions
    )
    bridge_seconds = fractions * (1 - fractions) * span * np.where(is_stationary, 0.1, 1)
    diffusion_km = INTERPOLATED_DISTANCE_RATIO * compute_median_travel_km(bridge_seconds + uncertainties.min(axis=1))
    interpolated_km = diffusion_km + np.hypot(
        4 * DETOUR_RATIO * km * fractions * (1 - fractions), speed * uncertainties.min(axis=1)
    )

    is_interpolated_pair = np.column_stack([is_interpolated, is_interpolated])
    medians = np.hypot(
        np.where(is_interpolated_pair, interpolated_km[:, None], medians),
        np.hypot(GPS_ERROR_KM, fixes.radii_km[sides] / 2),
    )
    is_imprecise = fixes.radii_km[sides] > medians
    return PositionPrior(
        np.where(is_interpolated_pair, lat[:, None], fixes.lats[sides]),
        np.where(is_interpolated_pair, lon[:, None], fixes.lons[sides]),
        medians,
        np.select(
            [is_imprecise, is_interpolated_pair],
            [IMPRECISE_FIX_LOG_SCALE, INTERPOLATED_LOG_SCALE],
            compute_log_scale(effective_gaps),
        ),
        weights,
        delays,
        fixes.source_ids[sides],
        is_interpolated_pair,
        uses_other_clock,
        np.zeros_like(medians),
        fixes.lats[sides],
        fixes.lons[sides],
        fixes.radii_km[sides],
    )
