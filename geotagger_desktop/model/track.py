"""A recorded GPS track, and its positions and altitudes at given times."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray
from geotagger_desktop.model.distance import interpolate_great_circle

MAX_FIX_GAP_SECONDS = 300
"""A time is covered by a track if a fix is at most this far from it."""
MAX_LEVEL_DIFFERENCE_M = 20
"""Two fixes whose altitudes differ by at most this give an altitude across a longer pause in the recording."""


@dataclass(frozen=True, slots=True, eq=False)
class Track:
    """Fixes in chronological order, as parallel arrays of shape (fix count,). Coordinates are in degrees."""

    path: Path
    timestamps: FloatArray
    """Seconds since 1970, in UTC."""
    lats: FloatArray
    lons: FloatArray
    segment_ids: IntArray
    """Equal for fixes that were recorded without interruption."""
    altitudes_m: FloatArray | None = None
    """Above sea level, and NaN for a fix without one. None if no fix has one."""

    def take(self, indices: IntArray) -> Track:
        columns = self.timestamps[indices], self.lats[indices], self.lons[indices], self.segment_ids[indices]
        return Track(self.path, *columns, None if self.altitudes_m is None else self.altitudes_m[indices])


class TrackSamples(NamedTuple):
    """Arrays with one element per sampled time."""

    lats: FloatArray
    lons: FloatArray
    altitudes_m: FloatArray
    """NaN where it is unknown."""
    gap_seconds: FloatArray
    """The time to the nearest fix."""

    @property
    def is_covered(self) -> BoolArray:
        return self.gap_seconds <= MAX_FIX_GAP_SECONDS


def sample_track(track: Track, timestamps: FloatArray) -> TrackSamples:
    """Interpolate `track` at `timestamps`, in UTC seconds. A time beyond either end gets that end's position."""
    following = np.searchsorted(track.timestamps, timestamps)
    before, after = (np.clip(indices, 0, len(track.timestamps) - 1) for indices in (following - 1, following))
    start, end = track.timestamps[before], track.timestamps[after]
    fractions = np.clip((timestamps - start) / np.maximum(end - start, 1e-3), 0, 1)
    gap_seconds = np.minimum(np.abs(timestamps - start), np.abs(end - timestamps))
    lats, lons = interpolate_great_circle(
        track.lats[before], track.lons[before], track.lats[after], track.lons[after], fractions
    )
    altitudes_m = np.full(len(timestamps), np.nan)
    if track.altitudes_m is not None:
        climbs_m = track.altitudes_m[after] - track.altitudes_m[before]
        is_level = (before != after) & (np.abs(climbs_m) <= MAX_LEVEL_DIFFERENCE_M)
        is_known = (gap_seconds <= MAX_FIX_GAP_SECONDS) | is_level
        altitudes_m[is_known] = (track.altitudes_m[before] + fractions * climbs_m)[is_known]
    return TrackSamples(lats, lons, altitudes_m, gap_seconds)


def sample_nearest_track(tracks: Sequence[Track], timestamps: FloatArray) -> TrackSamples:
    """Return for each of `timestamps` the sample of the track with the nearest fix. `tracks` must not be empty."""
    nearest = np.array(sample_track(tracks[0], timestamps))
    for track in tracks[1:]:
        samples = sample_track(track, timestamps)
        nearest = np.where(samples.gap_seconds < TrackSamples(*nearest).gap_seconds, np.array(samples), nearest)
    return TrackSamples(*nearest)
