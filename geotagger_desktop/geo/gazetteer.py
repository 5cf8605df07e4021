"""Offline forward and reverse geocoding."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geotagger_desktop.geo.name_search import search_names
from geotagger_desktop.geo.name_validation import PlaceNameValidator
from geotagger_desktop.geo.place_table import NO_ROW, PlaceTable, StringColumn
from geotagger_desktop.geo.reverse_geocoding import PlaceRows, ReverseGeocodingIndex
from geotagger_desktop.geo.sight_table import SightTable
from geotagger_desktop.model.arrays import IntArray
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.location import Location, NamedPlace, Place, Point
from geotagger_desktop.model.place_errors import AmbiguousPlaceError, UnknownPlaceError

MIN_SCORE_MARGIN = 0.7
"""The log10 score margin (a factor of 5) by which the best match must lead for a name to be unambiguous."""


class Gazetteer(PlaceTable):
    """A place table with reverse geocoding and name search. Its sights only supply sublocations."""

    def __init__(
        self,
        arrays: Mapping[str, NDArray[Any]],
        string_columns: Mapping[str, StringColumn],
        load_sights: Callable[[], SightTable] | None = None,
    ) -> None:
        super().__init__(arrays, string_columns)
        self._load_sights = load_sights

    def reverse_geocode_rows(self, lats: ArrayLike, lons: ArrayLike, radii_km: ArrayLike = 0) -> PlaceRows:
        """Return the landmark, town, region and country rows of each position. The arguments broadcast."""
        columns = (np.atleast_1d(np.asarray(column, np.float64)) for column in (lats, lons, radii_km))
        return self._reverse_index.find_rows(*np.broadcast_arrays(*columns))

    def reverse_geocode(self, locations: Sequence[Location], *, includes_sights: bool = True) -> list[Place]:
        """Return the place of each location, omitting names that are more precise than its radius allows."""
        if not locations:
            return []
        circles = np.array([(location.lat, location.lon, location.radius_km) for location in locations])
        sight_rows = np.full(len(circles), NO_ROW)
        if includes_sights and self._load_sights:
            sight_rows = self._load_sights().find_sublocation_rows(*circles.T)
        columns = sight_rows, *self.reverse_geocode_rows(*circles.T)
        row_tuples = list(zip(*(rows.tolist() for rows in columns), strict=True))
        places = {rows: self._create_place(rows[0], rows[1:]) for rows in set(row_tuples)}
        return [places[rows] for rows in row_tuples]

    def find_nearby_landmarks(self, point: Point, radius_km: float) -> IntArray:
        """Return the rows of the landmarks whose boundary is within `radius_km` of `point`, nearest first."""
        return self._reverse_index.find_nearby_landmarks(*point, radius_km)

    def search_places(self, text: str, limit: int = 10) -> list[NamedPlace]:
        """Return up to `limit` places whose names start with `text`, best match first."""
        return [
            self.get_named_place(row) for row in self._deduplicate_rows(search_names(self, text, exact=False)[0], limit)
        ]

    def resolve_name(self, text: str) -> NamedPlace:
        """Return the place that the complete name `text` denotes.

        Raises `UnknownPlaceError` if there is none, and `AmbiguousPlaceError` if several are about equally likely.
        """
        rows, scores = search_names(self, text, exact=True)
        if not len(rows):
            raise UnknownPlaceError(text, tuple(self.search_places(text, 3)))
        best, *alternatives = self._deduplicate_rows(rows[scores > scores[0] - MIN_SCORE_MARGIN], 6)
        # Nested places, such as the city and the state of New York, are not ambiguous.
        alternatives = [
            row
            for row in alternatives
            if row not in self.get_parent_rows(best) and best not in self.get_parent_rows(row)
        ]
        if alternatives:
            raise AmbiguousPlaceError(text, tuple(map(self.get_named_place, (best, *alternatives))))
        return self.get_named_place(best)

    def filter_valid_names_batch(self, queries: Sequence[tuple[Place, Point, Point | None]]) -> list[Place]:
        """For each (place, point, previous point), return the place with only the names that are valid at the point."""
        points = list({point for _, *pair in queries for point in pair if point})
        if not points:
            return []
        rows = np.transpose(self.reverse_geocode_rows(*np.transpose(points))).tolist()
        validator = PlaceNameValidator(self, dict(zip(points, rows, strict=True)))
        return [validator.filter_valid_names(*query) for query in queries]

    @cached_property
    def _reverse_index(self) -> ReverseGeocodingIndex:
        return ReverseGeocodingIndex(self)

    def _create_place(self, sight_row: int, rows: tuple[int, ...]) -> Place:
        landmark, town, region, country = (self.names[row] if row != NO_ROW else None for row in rows)
        if not landmark and sight_row != NO_ROW and self._load_sights:
            landmark = self._load_sights().names[sight_row]
        return Place(landmark, town, region, country, self.get_area_code(rows[-1]) if country else None)

    def _deduplicate_rows(self, rows: IntArray, limit: int) -> list[int]:
        """Return the first `limit` of `rows`, skipping duplicates such as a lake that is also a landmark."""
        distinct_rows: list[int] = []
        for row in rows.tolist():
            if len(distinct_rows) == limit:
                break
            if not any(self._is_same_place(row, other_row) for other_row in distinct_rows):
                distinct_rows.append(row)
        return distinct_rows

    def _is_same_place(self, row: int, other_row: int) -> bool:
        if self.names[row] != self.names[other_row]:
            return False
        distance_km = compute_distance_km(self.lats[row], self.lons[row], self.lats[other_row], self.lons[other_row])
        return bool(distance_km <= 2 * min(self.radii_km[row], self.radii_km[other_row]) + 2)
