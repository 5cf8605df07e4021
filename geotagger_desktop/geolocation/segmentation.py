"""Dividing a timeline into trips, which are located independently of each other."""

import os
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, time

import numpy as np

from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray
from geotagger_desktop.model.clock import ClockCorrection

DAY_SECONDS = 86_400
MIN_GAP_SECONDS = 3 * DAY_SECONDS
MIN_TRIP_PHOTOS = 400
"""Fewer photos are located together with their neighbors in time, which are often their only evidence."""
MAX_TRIP_PHOTOS = 6_000
"""A longer run without a gap of `MIN_GAP_SECONDS` is cut at its longest gaps."""
_FACTORY_RESET_MONTHS = np.array(["1970-01", "1980-01", "2000-01"], "datetime64[M]")
_UNDATED_SECONDS = 1e12
_EPOCH = datetime(1970, 1, 1)


def compute_sort_times(
    wall_seconds: FloatArray,
    directories: Sequence[bytes],
    cameras: Sequence[str],
    corrections: Sequence[ClockCorrection],
) -> FloatArray:
    """Return a finite time in seconds for each photo. `wall_seconds` is NaN for an undated photo.

    A photo without a usable time gets the median of the nearest directory tree that has one. Where no photo has a
    time, each directory gets a time of its own, far in the future.
    """
    months = np.nan_to_num(wall_seconds, nan=_UNDATED_SECONDS).astype("datetime64[s]").astype("datetime64[M]")
    times = correct_wall_times(wall_seconds, np.isin(months, _FACTORY_RESET_MONTHS), cameras, corrections)
    if len(undated_rows := np.flatnonzero(np.isnan(times))):
        medians = _compute_directory_medians(times, directories)
        times[undated_rows] = [medians[directories[row]] for row in undated_rows.tolist()]
    return times


def correct_wall_times(
    wall_seconds: FloatArray, is_reset: BoolArray, cameras: Sequence[str], corrections: Sequence[ClockCorrection]
) -> FloatArray:
    """Return `wall_seconds` shifted by `corrections`, with NaN for the uncorrected readings of a reset clock.

    Corrections are matched by camera and day only, which is precise enough to tell trips apart.
    """
    times, camera_array = np.where(is_reset, np.nan, wall_seconds), np.array(cameras, object)
    for correction in reversed(corrections):
        first, last = (
            (datetime.combine(day, time()) - _EPOCH).total_seconds()
            for day in (correction.first_day, correction.last_day)
        )
        rows = np.flatnonzero((wall_seconds >= first) & (wall_seconds < last + DAY_SECONDS))
        rows = rows[camera_array[rows] == correction.camera]
        times[rows] = wall_seconds[rows] + correction.shift.total_seconds()
    return times


def split_into_trips(sort_times: FloatArray) -> list[IntArray]:
    """Return the indexes of each trip's photos, in chronological order.

    A cut is made at a gap that is the longest within `MIN_TRIP_PHOTOS` photos on either side. Adding a photo therefore
    moves no distant cut.
    """
    order = np.argsort(sort_times, kind="stable")
    gaps = np.diff(sort_times[order])
    cuts = [
        index + 1
        for index in np.flatnonzero(gaps > MIN_GAP_SECONDS).tolist()
        if MIN_TRIP_PHOTOS <= index + 1 <= len(order) - MIN_TRIP_PHOTOS
        and gaps[index + 1 - MIN_TRIP_PHOTOS : index + MIN_TRIP_PHOTOS].argmax() == MIN_TRIP_PHOTOS - 1
    ]
    return [part for rows in np.split(order, cuts) if len(rows) for part in _split_oversized(rows, sort_times)]


def _split_oversized(rows: IntArray, sort_times: FloatArray) -> Iterator[IntArray]:
    while len(rows) > MAX_TRIP_PHOTOS:
        gaps = np.diff(sort_times[rows[MIN_TRIP_PHOTOS - 1 : min(MAX_TRIP_PHOTOS, len(rows) - MIN_TRIP_PHOTOS)]])
        cut = MIN_TRIP_PHOTOS + len(gaps) - 1 - int(gaps[::-1].argmax())
        yield rows[:cut]
        rows = rows[cut:]
    yield rows


def _compute_directory_medians(times: FloatArray, directories: Sequence[bytes]) -> dict[bytes, float]:
    rows_by_directory: dict[bytes, list[int]] = defaultdict(list)
    for row, directory in enumerate(directories):
        rows_by_directory[directory].append(row)
    own_medians, subtree_medians = {}, defaultdict(list)
    for directory, rows in rows_by_directory.items():
        if len(dated_times := times[rows][np.isfinite(times[rows])]):
            own_medians[directory] = median = float(np.sort(dated_times)[len(dated_times) // 2])
            for ancestor in _list_ancestors(directory):
                subtree_medians[ancestor].append(median)
    ancestor_medians = {path: sorted(medians)[len(medians) // 2] for path, medians in subtree_medians.items()}
    return {
        directory: next(
            (ancestor_medians[path] for path in _list_ancestors(directory) if path in ancestor_medians),
            _UNDATED_SECONDS + 2 * MIN_GAP_SECONDS * (zlib.crc32(directory) % 2**24),
        )
        for directory in rows_by_directory
    } | own_medians


def _list_ancestors(directory: bytes) -> list[bytes]:
    """Return `directory` and its ancestors, innermost first."""
    parts = directory.split(os.fsencode(os.sep))
    return [b"/".join(parts[:end]) for end in range(len(parts) - 1, 0, -1)]
