"""Dividing photos into outings and stops."""

import math
from collections.abc import Iterable, Iterator, Sequence
from copy import replace
from datetime import datetime, time, timedelta
from itertools import groupby
from typing import NamedTuple

from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.geo.titles import format_titles
from geotagger_desktop.model.capture_time import TimePrecision
from geotagger_desktop.model.clock import ClockCorrection, get_local_time
from geotagger_desktop.model.distance import EARTH_RADIUS_KM, to_unit_vectors
from geotagger_desktop.model.photo_state import PhotoState, get_accepted_region, get_max_radius_95_km
from geotagger_desktop.model.stop import Stop

MAX_PAUSE = timedelta(minutes=90)
"""A longer pause ends an outing."""
STOP_RADIUS_KM = 0.5


class _TimedState(NamedTuple):
    time: datetime | None
    state: PhotoState


def find_outings(
    states: Iterable[PhotoState], corrections: Sequence[ClockCorrection], gazetteer: Gazetteer
) -> list[list[Stop]]:
    """Return the stops of each outing, in chronological order. The undated photos of a directory are one outing."""
    outings = [list(_split_by_position(outing)) for outing in _split_by_pause(_sort_by_time(states, corrections))]
    stops = iter(_build_stops([run for outing in outings for run in outing], gazetteer))
    return [_merge_unordered_stops([(next(stops), run[0].state) for run in outing]) for outing in outings]


def group_by_day(states: Iterable[PhotoState], gazetteer: Gazetteer) -> list[Stop]:
    """Return one stop per day, for photos that are not located yet.

    Without estimates, a phone and a camera that alternate would make a stop of every photo.
    """
    days = groupby(_sort_by_time(states, ()), lambda item: item.time and item.time.date())
    return _build_stops([list(items) for _, items in days], gazetteer)


def _sort_by_time(states: Iterable[PhotoState], corrections: Sequence[ClockCorrection]) -> list[_TimedState]:
    items = [_TimedState(get_local_time(state.photo, corrections), state) for state in states]
    dated = sorted((item for item in items if item.time), key=lambda item: (item.time, item.state.id))
    undated = [item for item in items if not item.time]
    return dated + sorted(undated, key=lambda item: (item.state.photo.path.parent.parts, item.state.photo.path.name))


def _split_by_pause(items: Sequence[_TimedState]) -> Iterator[Sequence[_TimedState]]:
    start = 0
    for index in range(1, len(items)):
        previous, current = items[index - 1], items[index]
        if previous.time and current.time:
            is_boundary = current.time - previous.time > MAX_PAUSE
        else:
            is_boundary = bool(previous.time) or previous.state.photo.path.parent != current.state.photo.path.parent
        if is_boundary:
            yield items[start:index]
            start = index
    if items:
        yield items[start:]


def _split_by_position(items: Sequence[_TimedState]) -> Iterator[Sequence[_TimedState]]:
    locations = [item.state.location for item in items]
    vectors = to_unit_vectors(*zip(*(location.point if location else (0, 0) for location in locations), strict=True))
    points = (vectors * EARTH_RADIUS_KM).tolist()
    start = 0
    for index in range(1, len(items)):
        first, current = locations[start], locations[index]
        if first and current:
            max_distance_km = max(STOP_RADIUS_KM, min(first.radius_km, current.radius_km) / 2)
            has_moved = math.dist(points[index], points[start]) > max_distance_km
        else:
            regions = {get_accepted_region(items[row].state.photo.metadata) for row in (start, index)}
            has_moved = bool(first or current) or len(regions) > 1
        if has_moved:
            yield items[start:index]
            start = index
    yield items[start:]


def _build_stops(runs: Sequence[Sequence[_TimedState]], gazetteer: Gazetteer) -> list[Stop]:
    most_precise = [min((item.state for item in run), key=_get_radius_km) for run in runs]
    titles = format_titles(
        gazetteer, [state.place for state in most_precise], [state.location for state in most_precise]
    )
    return [_build_stop(run, title) for run, title in zip(runs, titles, strict=True)]


def _build_stop(run: Sequence[_TimedState], title: str) -> Stop:
    states = [item.state for item in run]
    candidates = (
        [state for state in states if state.estimate] or [state for state in states if state.location] or states
    )
    representative = sorted(candidates, key=_get_radius_km)[len(candidates) // 2]
    capture_time = states[0].photo.metadata.capture_time
    precision = capture_time.precision if capture_time else TimePrecision.DAY
    # Programs write a date without a time of day as exactly midnight.
    if capture_time and run[0].time == run[-1].time and capture_time.wall_time.time() == time():
        precision = min(precision, TimePrecision.DAY)
    return Stop(
        tuple(state.id for state in states),
        representative.id,
        representative.location,
        run[0].time,
        run[-1].time,
        precision,
        get_max_radius_95_km(states),
        is_settled=all(state.photo.metadata.location or get_accepted_region(state.photo.metadata) for state in states),
        title=title,
    )


def _merge_unordered_stops(stops: Sequence[tuple[Stop, PhotoState]]) -> list[Stop]:
    """Merge the stops without a time of day that share date, directory and title. Each comes with its first photo."""
    groups: dict[object, list[Stop]] = {}
    for index, (stop, first_state) in enumerate(stops):
        key: object = index
        if stop.precision is not TimePrecision.SECOND:
            key = stop.start_time, first_state.photo.path.parent, stop.title, stop.is_settled
        groups.setdefault(key, []).append(stop)
    return [
        replace(
            group[0],
            photo_ids=tuple(photo_id for stop in group for photo_id in stop.photo_ids),
            radius_95_km=max(stop.radius_95_km for stop in group),
        )
        if len(group) > 1
        else group[0]
        for group in groups.values()
    ]


def _get_radius_km(state: PhotoState) -> float:
    return location.radius_km if (location := state.location) else math.inf
