"""Which directory names apply to a photo: a trip's name does not cover a subdirectory from weeks later."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from geotagger_desktop.geolocation.motion_model import DAY
from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray

MAX_GAP_WITHIN_TRIP = 10 * DAY
MIN_MAIN_TRIP_RATIO = 0.2
"""An earlier group of photos is the named trip only if it has this share of the largest group's photos."""
_YEAR = re.compile(r"(19|20)\d\d")
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_. ]?(0[1-9]|1[0-2])[-_. ]?(0[1-9]|[12]\d|3[01])(?!\d)")


def find_name_root_depths(directories: Sequence[bytes], seconds: FloatArray, root: Path) -> IntArray:
    """Return for each photo the part count of the highest directory whose name is evidence, or 0 if that is `root`.

    `directories` and `seconds` have each photo's directory, and its time or NaN.
    """
    seconds = seconds.copy()
    rows_by_directory: dict[bytes, list[int]] = {}
    for row, directory in enumerate(directories):
        rows_by_directory.setdefault(directory, []).append(row)
    directory_parts = [Path(os.fsdecode(directory)).parts for directory in rows_by_directory]
    directory_ids = np.zeros(len(directories), int)
    descendants: dict[tuple[str, ...], list[IntArray]] = {}
    for index, (parts, rows) in enumerate(zip(directory_parts, map(np.array, rows_by_directory.values()), strict=True)):
        directory_ids[rows] = index
        seconds[rows[np.isnan(seconds[rows])]] = _parse_date_seconds(parts[-1]) if parts else np.nan
        for depth in range(len(root.parts), len(parts) + 1):
            descendants.setdefault(parts[:depth], []).append(rows[np.isfinite(seconds[rows])])
    depths = np.array([len(parts) for parts in directory_parts], int)[directory_ids]
    root_depths = np.zeros(len(directories), int)
    for ancestor, groups in sorted(descendants.items(), key=lambda item: len(item[0])):
        if len(groups) > 1 and len(rows := np.concatenate(groups)):
            rows = _find_rows_outside_trip(rows, seconds, depths[rows] == len(ancestor))
            # "Lisbon/2018" and "Lisbon/2019" are repeated visits.
            if not _YEAR.search(ancestor[-1]):
                indices = np.unique(directory_ids[rows]).tolist()
                year_ids = [index for index in indices if _YEAR.fullmatch(directory_parts[index][len(ancestor)])]
                rows = rows[~np.isin(directory_ids[rows], year_ids)]
            root_depths[rows] = len(ancestor) + 1
    return root_depths


def _find_rows_outside_trip(rows: IntArray, seconds: FloatArray, is_direct_child: BoolArray) -> IntArray:
    """Return the rows outside the trips of the directory's own photos or, if it has none, outside its first trip."""
    order = np.argsort(seconds[rows], kind="stable")
    rows = rows[order]
    trips = np.concatenate([[0], np.cumsum(np.diff(seconds[rows]) > MAX_GAP_WITHIN_TRIP)])
    sizes = np.bincount(trips)
    named_trips = trips[is_direct_child[order]]
    if not len(named_trips):
        named_trips = np.flatnonzero(sizes >= MIN_MAIN_TRIP_RATIO * sizes.max())[:1]
    return rows[~np.isin(trips, named_trips)]


def _parse_date_seconds(name: str) -> float:
    """Return the year-month-day date in `name` as seconds since 1970, or NaN."""
    if not (match := _DATE.search(name)):
        return np.nan
    return float(np.datetime64(f"{match[1]}-{match[2]}", "s").astype(int)) + (int(match[3]) - 1) * DAY
