"""Cached gazetteer lookups, and the concepts of places."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.geo.place_table import NO_ROW, PlaceKind
from geotagger_desktop.model.location import Location
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.tagging.candidates import Concept


class AddressRows(NamedTuple):
    """The gazetteer rows of a position. A level is `NO_ROW` if it has no place or is finer than the position."""

    landmark_row: int = NO_ROW
    town_row: int = NO_ROW
    region_row: int = NO_ROW
    country_row: int = NO_ROW


EMPTY_ADDRESS = AddressRows()


class PlaceConcepts:
    """Interns the concepts of places, and caches lookups by name."""

    def __init__(self, gazetteer: Gazetteer) -> None:
        self.gazetteer = gazetteer
        self.find_rows = cache(self._find_rows)
        self.is_country = cache(self._is_country)
        self.get_concept = cache(self._create_concept)

    def reverse_geocode(self, locations: Sequence[Location | None]) -> list[AddressRows]:
        """Return the address of each location, and `EMPTY_ADDRESS` for None."""
        circles = [(location.lat, location.lon, location.radius_km) for location in locations if location]
        if not circles:
            return [EMPTY_ADDRESS] * len(locations)
        columns = self.gazetteer.reverse_geocode_rows(*np.array(circles).T)
        addresses = map(AddressRows, *(rows.tolist() for rows in columns), strict=True)
        return [next(addresses) if location else EMPTY_ADDRESS for location in locations]

    def find_administrative_rows(self, name: str) -> list[int]:
        """Return the rows of the countries and regions that have `name`."""
        return [row for row in self.find_rows(name) if self.gazetteer.kinds[row] <= PlaceKind.REGION]

    def has_name(self, concept: Concept, name: str) -> bool:
        """Return True if `concept` is a place that has `name` as any of its spellings."""
        return concept.gazetteer_row in self.find_rows(name)

    def _find_rows(self, name: str) -> frozenset[int]:
        return frozenset(self.gazetteer.find_rows_by_name(fold_name(name)).tolist())

    def _is_country(self, name: str) -> bool:
        return any(self.gazetteer.kinds[row] == PlaceKind.COUNTRY for row in self.find_rows(name))

    def _create_concept(self, *rows: int) -> Concept | None:
        """Return the concept of the first of `rows`, with the others as its ancestors.

        A place with the name of its parent, such as a city state, is the parent's concept.
        """
        if not rows:
            return None
        parent = self.get_concept(*rows[1:])
        if rows[0] == NO_ROW:
            return parent
        name = self.gazetteer.names[rows[0]]
        return parent if parent and parent.name == name else Concept(name, parent, gazetteer_row=rows[0])
