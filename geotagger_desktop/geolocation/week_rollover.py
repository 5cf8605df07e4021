"""Correction of track timestamps for the GPS week number rollover."""

from copy import replace

import numpy as np

from geotagger_desktop.geolocation.motion_model import DAY
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.track import Track

ROLLOVER_SECONDS = 1024 * 7 * DAY
ROLLOVER_COUNTS = (0, 1, 2, -1, -2)
"""The multiples of `ROLLOVER_SECONDS` to try, most probable first."""
MAX_PHOTO_GAP = DAY
"""Exceeds every UTC offset, so wall-clock times can be compared with UTC."""

type RolloverShifts = tuple[float, ...]
"""The seconds to add to each part of a track. A log that was recorded across a rollover has two parts."""


def find_rollover_shifts(track: Track, sorted_readings: FloatArray) -> RolloverShifts:
    """Return the multiples of 1,024 weeks that move `track` to the photos' wall-clock times, or zeros."""
    return tuple(_find_shift(part, sorted_readings) for part in _split_at_rollovers(track))


def apply_rollover_shifts(track: Track, shifts: RolloverShifts) -> Track:
    """Return `track` with `shifts` added to its timestamps, in time order."""
    if not any(shifts):
        return track
    timestamps = np.concatenate([part + shift for part, shift in zip(_split_at_rollovers(track), shifts, strict=True)])
    order = np.argsort(timestamps, kind="stable")
    return replace(track, timestamps=timestamps).take(order)


def _split_at_rollovers(track: Track) -> list[FloatArray]:
    return np.split(track.timestamps, np.flatnonzero(np.diff(track.timestamps) > ROLLOVER_SECONDS / 2) + 1)


def _find_shift(timestamps: FloatArray, readings: FloatArray) -> float:
    """Return the first rollover shift that puts one of the sorted `readings` near one of `timestamps`, or 0."""
    for count in ROLLOVER_COUNTS:
        shifted = timestamps + count * ROLLOVER_SECONDS
        if (readings.searchsorted(shifted - MAX_PHOTO_GAP) < readings.searchsorted(shifted + MAX_PHOTO_GAP)).any():
            return count * ROLLOVER_SECONDS
    return 0.0
