"""Resolving the place criterion of a query, in any spelling that the gazetteer knows."""

from collections.abc import Iterator
from copy import replace
from itertools import chain
from weakref import WeakKeyDictionary

import numpy as np

from geotagger_desktop.catalog.places import load_places
from geotagger_desktop.catalog.search_lookups import load_last_place_id
from geotagger_desktop.catalog.sql import load_state
from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.geo.name_search import search_names
from geotagger_desktop.geo.place_table import NO_ROW, PlaceKind
from geotagger_desktop.geo.reverse_geocoding import compute_naming_radius_km
from geotagger_desktop.geo.titles import DISTRICT_KM, LANDMARK_KM
from geotagger_desktop.model.location import Place
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.model.query import Circle, PhotoStatus, Query
from geotagger_desktop.services.context import ServiceContext

MAX_NAMESAKES = 100
MAX_CIRCLES = 5
MAX_CIRCLE_RADIUS_KM = 100
"""A circle approximates a larger sea or mountain range too poorly."""


class CatalogPlaces:
    """The rows of the catalog's `places` table, which only grows, by folded name."""

    def __init__(self, identity: int) -> None:
        self.identity, self.last_id = identity, 0
        self.places_by_key: dict[str, dict[int, Place]] = {}
        self.country_codes: set[str | None] = set()

    def add_places(self, places: dict[int, Place]) -> None:
        for place_id, place in places.items():
            self.country_codes.add(place.country_code)
            for key in map(fold_name, place.names):
                self.places_by_key.setdefault(key, {})[place_id] = place


_catalog_places: WeakKeyDictionary[ServiceContext, CatalogPlaces] = WeakKeyDictionary()


def resolve_place_query(context: ServiceContext, query: Query) -> Query:
    """Return `query` with its place widened to the gazetteer's places of that name."""
    if not (alternatives := match_place_name(context, query.place)):
        return query
    criteria = (Query(place=query.place), *alternatives)
    return replace(query, place="", any_of=tuple(replace(each, any_of=query.any_of) for each in criteria))


def match_place_name(context: ServiceContext, text: str) -> list[Query]:
    """Return the criteria for the gazetteer's places named `text`. Those that no photo can be in are omitted."""
    gazetteer = context.world.gazetteer
    if not (rows := search_names(gazetteer, text, exact=True)[0][:MAX_NAMESAKES].tolist()):
        return []
    matcher = _PlaceMatcher(gazetteer, get_catalog_places(context), rows)
    circles = [
        circle
        for row in rows
        if matcher.has_photos_nearby(row) and (circle := _build_circle_query(gazetteer, row, "," in text))
    ]
    place_ids = frozenset(chain.from_iterable(map(matcher.find_place_ids, rows)))
    return ([Query(place_ids=place_ids)] if place_ids else []) + circles[:MAX_CIRCLES]


def get_catalog_places(context: ServiceContext) -> CatalogPlaces:
    with context.catalog.read() as connection:
        identity, last_id = load_state(connection).identity, load_last_place_id(connection)
        places = _catalog_places.get(context)
        if not places or places.identity != identity:
            places = _catalog_places[context] = CatalogPlaces(identity)
        if last_id > places.last_id:
            places.add_places(load_places(connection, range(places.last_id + 1, last_id + 1)))
            places.last_id = last_id
    return places


def _build_circle_query(gazetteer: Gazetteer, row: int, is_qualified: bool) -> Query | None:
    """Return a criterion for the photos whose stop can be titled by a place that their place names omit."""
    lat, lon, radius_km = (float(column[row]) for column in (gazetteer.lats, gazetteer.lons, gazetteer.radii_km))
    match gazetteer.kinds[row]:
        case PlaceKind.COUNTRY | PlaceKind.REGION:
            return None
        case PlaceKind.TOWN:  # A wide estimate is titled "Near" the town at its center.
            circle = Circle(lat, lon, float(compute_naming_radius_km(gazetteer.radii_km[[row]])[0]))
            return None if is_qualified else Query(near=circle, status=PhotoStatus.ESTIMATED)
        case kind:
            radius_km = max(radius_km, DISTRICT_KM if kind == PlaceKind.DISTRICT else LANDMARK_KM)
            return Query(near=Circle(lat, lon, radius_km)) if radius_km <= MAX_CIRCLE_RADIUS_KM else None


class _PlaceMatcher:
    """Compares gazetteer rows with the catalog's places, whose names a user may have entered in any language."""

    def __init__(self, gazetteer: Gazetteer, catalog_places: CatalogPlaces, rows: list[int]) -> None:
        self._gazetteer, self._catalog_places = gazetteer, catalog_places
        entry_rows, spellings = gazetteer.arrays["spelling_entries"] >> 1, gazetteer.string_columns["spellings"]
        self._keys = {row: {fold_name(gazetteer.names[row])} for row in rows}
        self._keys |= {
            row: {fold_name(gazetteer.names[row])} for row in gazetteer.region_rows[rows].tolist() if row != NO_ROW
        }
        for entry in np.flatnonzero(np.isin(entry_rows, list(self._keys))).tolist():
            self._keys[int(entry_rows[entry])].add(spellings[entry])

    def find_place_ids(self, row: int) -> Iterator[int]:
        """Yield the ids of the catalog's places that have a spelling of `row` at its level, and lie in its parents."""
        gazetteer, keys = self._gazetteer, self._keys[row]
        kind, country_code = gazetteer.kinds[row], gazetteer.get_country_code(row)
        region_keys = self._keys.get(int(gazetteer.region_rows[row])) if kind > PlaceKind.REGION else None
        for key in keys:
            for place_id, place in list(self._catalog_places.places_by_key.get(key, {}).items()):
                levels = {PlaceKind.COUNTRY: (place.country,), PlaceKind.REGION: (place.region,)}
                names = levels.get(kind, (place.sublocation, place.city))
                is_in_country = not (place.country_code and country_code) or place.country_code == country_code
                is_in_region = not (place.region and region_keys) or fold_name(place.region) in region_keys
                if is_in_country and is_in_region and key in map(fold_name, filter(None, names)):
                    yield place_id

    def has_photos_nearby(self, row: int) -> bool:
        """Return True if the catalog has a place in the region of `row` or, if that is unknown, in its country."""
        if region_keys := self._keys.get(int(self._gazetteer.region_rows[row])):
            return any(key in self._catalog_places.places_by_key for key in region_keys)
        return self._gazetteer.get_country_code(row) in self._catalog_places.country_codes
