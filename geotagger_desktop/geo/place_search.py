"""Searches the gazetteer, the sights and the installed maps together."""

import re
from collections.abc import Iterable, Iterator, Sequence
from copy import replace
from difflib import SequenceMatcher
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.geo.name_search import (
    EXACT_MATCH_BONUS,
    MAX_WORDS,
    PRIMARY_NAME_BONUS,
    UNQUALIFIED_NAME_BONUS,
    is_in_area,
    search_names,
)
from geotagger_desktop.geo.name_terms import split_terms
from geotagger_desktop.geo.place_table import NO_ROW
from geotagger_desktop.geo.sight_table import SightRole, SightTable
from geotagger_desktop.geo.street_corners import find_corners
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.location import NamedPlace, Point
from geotagger_desktop.model.names import fold_name, split_words
from geotagger_desktop.model.place_errors import AmbiguousPlaceError, UnknownPlaceError

MIN_QUERY_LENGTH = 3
"""A shorter text is completed only from the gazetteer."""
MAX_CANDIDATES = 30
MAX_CORNER_STREETS = 8
MAX_SUGGESTIONS = 5
CORNER_RADIUS_KM = 0.01
NEARNESS_SCALE_KM = 50
MAX_STATION_DISTANCE_KM = 5

# These are in the log10 units of a place's importance.
NEARNESS_BONUS = 2.5
CORNER_BONUS = 3.0
SIMILARITY_BONUS = 1.1
MIN_SIGHT_MARGIN = 1.0
"""The lead that makes a sight's name unambiguous. It is wide because article length is a noisy measure of fame."""
MIN_SINGLE_WORD_IMPORTANCE = 3.9
"""One word, such as "Home", does not denote a less important sight."""

_CORNER_SEPARATOR = re.compile(r"\s*[&/×+]\s*|\s(?:and|at|x|et|und|y|e)\s", re.IGNORECASE)


class _Query(NamedTuple):
    name: str
    areas: list[str]


class _Match(NamedTuple):
    score: float
    place: NamedPlace
    is_complete: bool = False
    """Whether the query is the whole name, without a typing error."""


class PlaceSearch:
    def __init__(self, gazetteer: Gazetteer, sights: SightTable, map_tables: Sequence[SightTable] = ()) -> None:
        self._gazetteer, self._tables, self._map_tables = gazetteer, (sights, *map_tables), map_tables

    def search_places(self, text: str, limit: int = 10, near: Point | None = None) -> list[NamedPlace]:
        """Return up to `limit` places that match `text`, ranked by match quality, importance and distance to `near`."""
        gazetteer = self._gazetteer
        rows, scores = search_names(gazetteer, text, exact=False)
        scores = scores + _compute_nearness(gazetteer.lats[rows], gazetteer.lons[rows], near)
        best_indices = _select_best(scores, 2 * limit)
        matches = [_Match(scores[index], gazetteer.get_named_place(rows[index])) for index in best_indices]
        matches += self._match_tables(text, near, max(limit, MAX_CANDIDATES))
        return [match.place for match in islice(_rank_distinct(matches), limit)]

    def resolve_name(self, text: str) -> NamedPlace:
        """Return the sight, street or corner whose complete name is `text`. An approximate match is only suggested.

        Raises `UnknownPlaceError` if there is none, and `AmbiguousPlaceError` if several are about equally likely.
        """
        matches = list(_rank_distinct(each for each in self._match_tables(text, None, 200) if each.is_complete))
        matches = [match for match in matches if not any(_is_station_of(match.place, each.place) for each in matches)]
        if not matches:
            raise UnknownPlaceError(text, tuple(self.search_places(text, MAX_SUGGESTIONS)))
        places = [match.place for match in matches if match.score > matches[0].score - MIN_SIGHT_MARGIN]
        if len(places) > 1:
            raise AmbiguousPlaceError(text, tuple(places[:MAX_SUGGESTIONS]))
        return places[0]

    def _match_tables(self, text: str, near: Point | None, limit: int) -> Iterator[_Match]:
        for query in self._generate_queries(text):
            for table in self._tables:
                for row, score, is_complete in self._match_rows(table, query, near, limit):
                    yield _Match(score, self._get_place(table, row), is_complete)
            for table, separator in product(self._map_tables, islice(_CORNER_SEPARATOR.finditer(query.name), 3)):
                names = query.name[: separator.start()], query.name[separator.end() :]
                yield from self._match_corners(table, [_Query(name, query.areas) for name in names], near)

    def _generate_queries(self, text: str) -> Iterator[_Query]:
        """Yield each parse of `text` as a name and its containing areas. The comma before one area is optional."""
        if len(split_words(text)) > MAX_WORDS or len(fold_name(text)) < MIN_QUERY_LENGTH:
            return
        name, *areas = filter(fold_name, text.split(","))
        yield _Query(text, [])
        if areas:
            yield _Query(name, list(map(fold_name, areas)))
            return
        words = text.split()
        for split in range(max(1, len(words) - 2), len(words)):
            if len(self._gazetteer.find_rows_by_name(area := fold_name("".join(words[split:])))):
                yield _Query(" ".join(words[:split]), [area])

    def _match_rows(
        self, table: SightTable, query: _Query, near: Point | None, limit: int
    ) -> Iterator[tuple[int, float, bool]]:
        """Yield the row, the score and the completeness of the best `limit` matches."""
        terms = split_terms(query.name)
        rows, penalties = table.term_index.match_terms(terms)
        is_whole_area = np.ones(len(rows), bool)
        for area in query.areas:
            parent_rows = table.parent_rows[rows]
            is_whole_area &= is_in_area(self._gazetteer, parent_rows, area, exact=True, includes_self=True)
            is_inside = is_in_area(self._gazetteer, parent_rows, area, exact=False, includes_self=True)
            is_inside &= parent_rows != NO_ROW
            rows, penalties, is_whole_area = rows[is_inside], penalties[is_inside], is_whole_area[is_inside]
        scores = table.importance[rows] - penalties + _compute_nearness(table.lats[rows], table.lons[rows], near)
        scores += PRIMARY_NAME_BONUS + UNQUALIFIED_NAME_BONUS * (not query.areas)
        is_specific = bool(query.areas) or len(split_words(query.name)) > 1
        for index in _select_best(scores, limit):
            row = int(rows[index])
            name_terms = split_terms(table.names[row])
            is_equal = terms == name_terms or (len(terms) > 1 and [*terms, "station"] == name_terms)
            is_intended = is_specific or table.importance[row] >= MIN_SINGLE_WORD_IMPORTANCE
            if len(terms) == 1:  # "Hotel" has the same terms as "Railway Hotel".
                is_intended = is_intended and fold_name(query.name) == fold_name(table.names[row])
            similarity = SequenceMatcher(None, fold_name(query.name), fold_name(table.names[row])).ratio()
            bonus = EXACT_MATCH_BONUS if is_equal else SIMILARITY_BONUS * similarity
            yield row, scores[index] + bonus, is_equal and is_intended and is_whole_area[index]

    def _match_corners(self, table: SightTable, queries: Sequence[_Query], near: Point | None) -> Iterator[_Match]:
        """Yield the points where a street that matches the first query meets one that matches the second."""
        starts, segments = table.arrays["segment_starts"], table.arrays["segments"]
        streets = (
            [match for match in self._match_rows(table, query, near, 200) if starts[match[0]] < starts[match[0] + 1]]
            for query in queries
        )
        for pair in product(*(matches[:MAX_CORNER_STREETS] for matches in streets)):
            rows, scores, are_complete = zip(*pair, strict=True)
            if table.names[rows[0]] == table.names[rows[1]]:
                continue
            for point in find_corners(*(segments[starts[row] : starts[row + 1]] for row in rows)):
                name, context = " & ".join(table.names[row] for row in rows), self._get_place(table, rows[0]).context
                place = NamedPlace(name, *point, CORNER_RADIUS_KM, context)
                yield _Match(sum(scores) / 2 + CORNER_BONUS, place, all(are_complete))

    def _get_place(self, table: SightTable, row: int) -> NamedPlace:
        gazetteer, parent_row = self._gazetteer, int(table.parent_rows[row])
        if table.roles[row] == SightRole.ALIAS:
            return gazetteer.get_named_place(parent_row)
        lat, lon = round(float(table.lats[row]), 5), round(float(table.lons[row]), 5)
        place = NamedPlace(table.names[row], lat, lon, float(f"{table.radii_km[row]:.3g}"))
        if parent_row == NO_ROW:
            return place
        area_rows = parent_row, *gazetteer.get_parent_rows(parent_row)
        return replace(place, context=", ".join(dict.fromkeys(gazetteer.names[area] for area in area_rows)))


def _compute_nearness(lats: FloatArray, lons: FloatArray, near: Point | None) -> FloatArray:
    if not near:
        return np.zeros(len(lats))
    return np.asarray(NEARNESS_BONUS / (1 + compute_distance_km(*near, lats, lons) / NEARNESS_SCALE_KM))


def _select_best(scores: FloatArray, limit: int) -> IntArray:
    """Return the indices of the highest `limit` scores, best first."""
    indices = np.sort(np.argpartition(-scores, limit)[:limit]) if len(scores) > limit else np.arange(len(scores))
    return indices[np.argsort(-scores[indices], kind="stable")]


def _rank_distinct(matches: Iterable[_Match]) -> Iterator[_Match]:
    """Yield `matches` by descending score, skipping those with the name and position of a better one."""
    places_by_key: dict[str, list[NamedPlace]] = {}
    for match in sorted(matches, key=lambda match: -match.score):
        others = places_by_key.setdefault(fold_name(match.place.name), [])
        if not any(_is_overlapping(match.place, other) for other in others):
            others.append(match.place)
            yield match


def _is_station_of(place: NamedPlace, other: NamedPlace) -> bool:
    """Return True if `place` is a station that is named after the nearby `other`."""
    distance_km = compute_distance_km(place.lat, place.lon, other.lat, other.lon)
    return bool(distance_km <= MAX_STATION_DISTANCE_KM) and split_terms(place.name) == [
        *split_terms(other.name),
        "station",
    ]


def _is_overlapping(place: NamedPlace, other: NamedPlace) -> bool:
    smaller_radius_km = min(place.radius_km, other.radius_km)
    tolerance_km = 0 if smaller_radius_km <= CORNER_RADIUS_KM else 0.5
    return bool(compute_distance_km(place.lat, place.lon, other.lat, other.lon) <= 2 * smaller_radius_km + tolerance_km)
