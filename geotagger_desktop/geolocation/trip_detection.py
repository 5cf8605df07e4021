"""Grouping a library's stops into trips, by time and by distance from home."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.location import Place
from geotagger_desktop.model.trip import TripSettings

DAY_SECONDS = 86_400
MAX_GAP_SECONDS = 4 * DAY_SECONDS
MAX_GAP_ABROAD_SECONDS = 14 * DAY_SECONDS
"""The gap allowed between two stops that are nearer to each other than to home, and both beyond `ABROAD_KM`."""
MIN_RETURN_SECONDS = 0.75 * DAY_SECONDS
"""Photos at home end a trip only in a gap this long. In a shorter one, someone else took them."""
HOME_RADIUS_KM, ABROAD_KM = 60, 500
MAX_RADIUS_KM = 200
"""A stop with a larger radius counts as having no position."""
HOME_CELL_DEGREES, HOME_WINDOW_MONTHS, MIN_HOME_MONTHS = 0.5, 12, 4
MIN_LOCATED_PHOTOS, MIN_UNLOCATED_PHOTOS = 3, 15
"""The size from which a run of stops is a trip, if any of them has a position and if none has."""
_EPOCH = datetime(1970, 1, 1)


def group_stops(stops: NDArray[np.void], settings: TripSettings) -> list[IntArray]:
    """Return the stop indexes of each trip. `stops` has `STOP_DTYPE` and is in chronological order."""
    stops = stops[: np.count_nonzero(np.isfinite(stops["start_seconds"]))]
    starts, is_located = stops["start_seconds"], stops["radius_km"] <= MAX_RADIUS_KM
    home_km = compute_home_distances(stops, is_located)
    is_home = home_km <= HOME_RADIUS_KM
    if not len(indexes := np.flatnonzero(~is_home)):
        return []
    before, after = indexes[:-1], indexes[1:]
    gaps = starts[after] - stops["end_seconds"][before]
    step_km = compute_distance_km(stops["lat"][before], stops["lon"][before], stops["lat"][after], stops["lon"][after])
    is_abroad = np.minimum(home_km[before], home_km[after]) > np.maximum(ABROAD_KM, step_km)
    is_cut = gaps > np.where(is_abroad, MAX_GAP_ABROAD_SECONDS, MAX_GAP_SECONDS)
    is_cut |= (after - before > 1) & (gaps > MIN_RETURN_SECONDS)

    is_pinned = np.zeros(len(stops), bool)
    for interval in settings.merged_intervals:
        first, last = map(_to_seconds, interval)
        is_inside = (starts >= first) & (starts <= last)
        is_cut &= ~(is_inside[before] & is_inside[after])
        is_pinned |= is_inside
    for seconds in map(_to_seconds, settings.split_times):
        is_split = (starts[before] < seconds) & (starts[after] >= seconds)
        is_cut |= is_split
        is_pinned[before[is_split]] = is_pinned[after[is_split]] = True
    return [
        run
        for run in np.split(indexes, np.flatnonzero(is_cut) + 1)
        if is_pinned[run].any()
        or stops["photo_count"][run].sum() >= (MIN_LOCATED_PHOTOS if is_located[run].any() else MIN_UNLOCATED_PHOTOS)
    ]


def compute_home_distances(stops: NDArray[np.void], is_located: BoolArray) -> FloatArray:
    """Return each stop's distance in km from the home of its time, or NaN if either is unknown.

    Home is the grid cell with photos in the most months of the surrounding two years, so it follows a move.
    """
    distances = np.full(len(stops), np.nan)
    indexes = np.flatnonzero(is_located)
    lats, lons = stops["lat"][indexes], stops["lon"][indexes]
    months = stops["start_seconds"][indexes].astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)
    cells = (np.floor(lats / HOME_CELL_DEGREES) * 1000 + np.floor(lons / HOME_CELL_DEGREES)).astype(np.int64)
    visits, first_rows = np.unique(np.column_stack([months, cells]), axis=0, return_index=True)
    month_starts = np.flatnonzero(np.diff(months, prepend=months[:1] - 1))
    for start, end in pairwise([*month_starts.tolist(), len(months)]):
        window = slice(
            *np.searchsorted(visits[:, 0], months[start] + np.array([-HOME_WINDOW_MONTHS, HOME_WINDOW_MONTHS + 1]))
        )
        _, first_visits, month_counts = np.unique(visits[window, 1], return_index=True, return_counts=True)
        if month_counts.max() >= MIN_HOME_MONTHS:
            home = first_rows[window][first_visits[month_counts.argmax()]]
            distances[indexes[start:end]] = compute_distance_km(
                lats[start:end], lons[start:end], lats[home], lons[home]
            )
    return distances


def build_trip_name(weighted_places: Sequence[tuple[Place, int]], start_time: datetime, end_time: datetime) -> str:
    """Return a name such as "Vietnam and Thailand, February 2006". The places are in order, with their photo counts."""
    if (start_time.year, start_time.month) == (end_time.year, end_time.month):
        months = f"{start_time:%B %Y}"
    else:
        months = f"{start_time:{'%B' if start_time.year == end_time.year else '%B %Y'}}–{end_time:%B %Y}"
    return ", ".join(filter(None, (_name_destination(weighted_places), months)))


def _name_destination(weighted_places: Sequence[tuple[Place, int]]) -> str:
    """Return the finest name that covers most photos, or else the main countries."""
    counts: dict[str, Counter[str]] = {level: Counter() for level in ("city", "region", "country")}
    for place, photo_count in weighted_places:
        for level, level_counts in counts.items():
            if name := getattr(place, level):
                level_counts[name] += photo_count
    total = counts["country"].total()
    main_countries = {name for name, count in counts["country"].most_common(3) if count >= 0.1 * total}
    countries = [name for name in counts["country"] if name in main_countries]
    for level in ("city", "region") if len(countries) == 1 else ():
        for name, count in counts[level].most_common(1):
            if count >= 0.75 * total:
                return name
    return " and ".join(filter(None, (", ".join(countries[:-1]), *countries[-1:])))


def _to_seconds(time: datetime) -> float:
    return (time - _EPOCH).total_seconds()
