"""The local UTC offset at each photo's wall-clock time, from tracks, positions and stated offsets."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from geotagger_desktop.geo.time_zones import get_utc_offset
from geotagger_desktop.geolocation.motion_model import HOUR
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.location import Point
from geotagger_desktop.model.track import Track

SEARCH_HOURS = np.arange(-15, 14)
"""The hours to add to a reading to cover its UTC time in every time zone."""


class LocalOffsets(NamedTuple):
    """Arrays of seconds with one element per photo."""

    offsets: FloatArray
    evidence_gaps: FloatArray
    """The time from the reading to the sample that gave its offset; infinite if there is none."""
    repeat_offsets: FloatArray
    """The later offset of a reading that occurs twice along a track, or NaN."""


def find_local_offsets(
    readings: FloatArray,
    stated_offsets: FloatArray,
    gps_positions: FloatArray,
    tracks: Sequence[Track],
    *,
    use_positions: bool,
) -> LocalOffsets:
    """Return for each of `readings` the UTC offset of the sample that is nearest in wall-clock time.

    A reading that occurs twice gets the earlier offset. `stated_offsets` and `gps_positions` are NaN where unknown.
    """
    samples: list[tuple[float, float]] = []
    repeat_offsets = np.full(len(readings), np.nan)
    hours = np.unique(readings[np.isfinite(readings)] // HOUR)
    utc_times = np.unique(hours[:, None] + SEARCH_HOURS) * HOUR if tracks else hours
    for track in tracks:
        last_wall_time, last_offset = -np.inf, np.nan
        for utc, offset in _sample_track(track, utc_times):
            wall_time = utc + offset
            if offset != last_offset and wall_time < last_wall_time:
                repeat_offsets[(readings >= wall_time) & (readings <= last_wall_time)] = offset
            last_wall_time, last_offset = max(wall_time, last_wall_time + 1), offset
            samples.append((last_wall_time, offset))
    has_gps = np.isfinite(gps_positions[:, 0]) & np.isfinite(readings)
    if use_positions:
        rows = np.flatnonzero(has_gps & np.isnan(stated_offsets))
        for row in rows[np.unique(readings[rows] // HOUR, return_index=True)[1]].tolist():
            point = Point(*gps_positions[row])
            samples.append((readings[row], get_utc_offset(point, readings[row] - point.lon / 15 * HOUR)))
    # A camera may state its home zone; one that knows its position has followed the trip.
    is_sample = np.isfinite(stated_offsets)
    if samples or (is_sample & has_gps).any():
        is_sample &= has_gps
    pairs = np.concatenate([np.reshape(samples, (-1, 2)), np.column_stack([readings, stated_offsets])[is_sample]])
    if not len(pairs):
        return LocalOffsets(np.zeros(len(readings)), np.full(len(readings), np.inf), repeat_offsets)
    wall_times, offsets = pairs[np.argsort(pairs[:, 0])].T
    nearest = np.searchsorted((wall_times[1:] + wall_times[:-1]) / 2, readings)
    return LocalOffsets(offsets[nearest], np.abs(wall_times[nearest] - readings), repeat_offsets)


def _sample_track(track: Track, utc_times: FloatArray) -> Iterator[tuple[float, float]]:
    """Yield (UTC time, offset) in order, for the points at `utc_times` and on both sides of each change of offset."""

    @cache
    def get_offset(index: int) -> float:
        return get_utc_offset(Point(track.lats[index], track.lons[index]), track.timestamps[index])

    first, last = np.searchsorted(utc_times, track.timestamps[[0, -1]])
    following = np.searchsorted(track.timestamps, utc_times[max(first - 1, 0) : last + 1])
    indices = set(np.unique(np.clip([following - 1, following], 0, len(track.timestamps) - 1)).tolist())
    for start, end in pairwise(sorted(indices)):
        if get_offset(start) != get_offset(end):
            change = bisect_left(range(end), True, start, key=lambda index: get_offset(index) == get_offset(end))
            indices |= {change - 1, change}
    return ((track.timestamps[index], get_offset(index)) for index in sorted(indices))
