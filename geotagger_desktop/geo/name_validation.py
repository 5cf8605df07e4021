"""Validates user-entered place names, in any spelling, against a position."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from geotagger_desktop.geo.name_search import search_names
from geotagger_desktop.geo.place_table import NO_ROW, PlaceKind, PlaceTable
from geotagger_desktop.geo.reverse_geocoding import compute_naming_radius_km
from geotagger_desktop.model.arrays import IntArray
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.location import Place, Point
from geotagger_desktop.model.names import fold_name

MAX_UNVERIFIED_MOVE_KM = {"country": 200, "region": 50, "city": 10, "sublocation": 1}
"""For each `Place` field, the longest move that keeps a name which the gazetteer cannot verify."""


class PlaceNameValidator:
    """Validates names for one batch of points, which `rows_by_point` maps to their reverse-geocoded rows."""

    def __init__(self, table: PlaceTable, rows_by_point: Mapping[Point, list[int]]) -> None:
        self._table = table
        self._rows_by_point = {point: set(rows) - {NO_ROW} for point, rows in rows_by_point.items()}
        self._get_rows, self._is_valid_at = cache(self._find_rows), cache(self._check_name)

    def filter_valid_names(self, place: Place, point: Point, moved_from: Point | None) -> Place:
        """Return `place` with only the names that are valid at `point`.

        An unverifiable name is kept after a short move from `moved_from` or, if that is None, if its parents are valid.
        """
        code = place.country_code or ""
        is_code_valid = any(self._table.get_country_code(row) == code.upper() for row in self._rows_by_point[point])
        are_parents_valid = is_code_valid or len(code) != 2
        valid_names: dict[str, str | None] = {}
        for field, max_move_km in MAX_UNVERIFIED_MOVE_KM.items():
            if not (name := getattr(place, field)):
                continue
            if self._is_valid_at(name, point):
                is_valid = True
            elif moved_from:
                is_unverifiable = are_parents_valid and not self._is_valid_at(name, moved_from)
                is_valid = is_unverifiable and bool(compute_distance_km(*point, *moved_from) <= max_move_km)
            else:
                is_valid = are_parents_valid and not len(self._get_rows(name))
            valid_names[field] = name if is_valid else None
            are_parents_valid &= is_valid
        keeps_code = is_code_valid if len(code) == 2 else valid_names.get("country", are_parents_valid)
        return Place(**valid_names, country_code=place.country_code if keeps_code else None)

    def _find_rows(self, name: str) -> IntArray:
        """Return the rows that match `name`, which may be a code such as "CA" or be qualified by its area."""
        code_rows = self._table.areas_by_code.get(fold_name(name), [])
        return np.concatenate([search_names(self._table, name, exact=True)[0], np.array(code_rows, np.int32)])

    def _check_name(self, name: str, point: Point) -> bool:
        """Return True if `name` contains `point`: by boundary for countries and regions, else by naming radius."""
        table, rows = self._table, self._get_rows(name)
        if not self._rows_by_point[point].isdisjoint(rows.tolist()):
            return True
        kinds, radii_km = table.kinds[rows], table.radii_km[rows]
        naming_radii_km = np.where(kinds >= PlaceKind.LANDMARK, 2 * radii_km + 0.5, compute_naming_radius_km(radii_km))
        is_near = compute_distance_km(*point, table.lats[rows], table.lons[rows]) <= naming_radii_km
        return bool((is_near & (kinds > PlaceKind.REGION)).any())
