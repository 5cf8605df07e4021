"""Place search, saved places, position titles and the place names of photos."""

__lazy_modules__ = [
    "geotagger_desktop.geo.place_search",
    "geotagger_desktop.geo.place_table",
    "geotagger_desktop.geo.titles",
    "geotagger_desktop.net.geocoding",
    "geotagger_desktop.services.map_name_index",
]

from contextlib import suppress
from copy import replace
from functools import cached_property

from geotagger_desktop.geo.place_search import PlaceSearch
from geotagger_desktop.geo.place_table import PlaceKind
from geotagger_desktop.geo.titles import find_central_place, format_title
from geotagger_desktop.model.coordinates import format_position, parse_position
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.location import Location, LocationOrigin, NamedPlace, Point
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.model.photo_state import PhotoState, get_accepted_region
from geotagger_desktop.model.place_errors import UnknownPlaceError
from geotagger_desktop.net.geocoding import NominatimClient
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.map_name_index import MapNameIndex

SAVED_PLACE_CONTEXT = "Saved place"


class PlaceService:
    """Converts between names and positions. Only `search_online` uses the network."""

    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._nominatim_clients: dict[str, NominatimClient] = {}

    def list_saved_places(self) -> list[NamedPlace]:
        """Return the user's saved places, sorted by name."""
        with self._context.store.transaction() as database:
            rows = database.execute("SELECT * FROM saved_places ORDER BY name COLLATE NOCASE").fetchall()
        return [NamedPlace(name, lat, lon, radius_km, SAVED_PLACE_CONTEXT) for name, lat, lon, radius_km in rows]

    def save_place(self, place: NamedPlace) -> None:
        """Store `place`, replacing a saved place of the same name."""
        with self._context.store.transaction() as database:
            values = (place.name, place.lat, place.lon, place.radius_km)
            database.execute("REPLACE INTO saved_places VALUES (?, ?, ?, ?)", values)

    def delete_saved_place(self, name: str) -> None:
        """Delete the saved place called `name`, if it exists."""
        with self._context.store.transaction() as database:
            database.execute("DELETE FROM saved_places WHERE name = ?", (name,))

    def search_places(self, text: str, limit: int = 10, near: Point | None = None) -> list[NamedPlace]:
        """Return up to `limit` matches of `text`: saved places first, then others by fame and distance to `near`.

        If `text` is coordinates or a map link, the only result is that position. A newly installed map is indexed in
        the background, and is left out while `is_indexing_maps` is true.
        """
        try:
            point = parse_position(text)
        except GeotaggerError:
            saved_places = [place for place in self.list_saved_places() if fold_name(text) in fold_name(place.name)]
            return [*saved_places, *self._create_search(wait=False).search_places(text, limit, near)][:limit]
        return [NamedPlace(format_position(point), *point)]

    @property
    def is_indexing_maps(self) -> bool:
        """Whether the names of an installed map are being indexed, so that a later search may find more."""
        return self._map_names.is_indexing

    def search_online(self, text: str, server_url: str) -> list[NamedPlace]:
        """Send `text` to the Nominatim server at `server_url`, and return its results."""
        if server_url not in self._nominatim_clients:
            self._nominatim_clients[server_url] = NominatimClient(server_url)
        return self._nominatim_clients[server_url].search_places(text)

    def find_place(self, name: str) -> NamedPlace:
        """Return the saved place, or else the gazetteer place, sight, street or corner, with the complete name `name`.

        An approximate match is never returned. Raises `UnknownPlaceError` or `AmbiguousPlaceError`.
        """
        for place in self.list_saved_places():
            if fold_name(place.name) == fold_name(name):
                return place
        with suppress(UnknownPlaceError):
            return self._context.world.gazetteer.resolve_name(name)
        return self._create_search(wait=True).resolve_name(name)

    def parse_location(self, text: str) -> Location:
        """Parse `text` as coordinates, a map link or a place name, and return it as a user-set location."""
        try:
            return Location(*parse_position(text), LocationOrigin.USER)
        except GeotaggerError:
            if "://" in text or sum(map(str.isdigit, text)) > sum(map(str.isalpha, text)):
                raise
        return self.find_place(text).location

    def format_title(self, location: Location) -> str:
        """Return a short title for `location`, such as "Eiffel Tower, Paris", no more precise than its radius."""
        return format_title(self._context.world.gazetteer, location)

    def find_central_place(self, estimate: Location) -> NamedPlace | None:
        """Return the landmark or town at the center of `estimate`, or None unless the estimate is much wider."""
        return find_central_place(self._context.world.gazetteer, estimate)

    @cached_property
    def _map_names(self) -> MapNameIndex:
        return MapNameIndex(self._context)

    def _create_search(self, *, wait: bool) -> PlaceSearch:
        world = self._context.world
        return PlaceSearch(world.gazetteer, world.sights, self._map_names.load_tables(wait=wait))


def get_tagging_location(context: ServiceContext, state: PhotoState) -> Location | None:
    """Return the position to choose place tags for. An accepted region or country is represented by its circle."""
    if state.location or not get_accepted_region(state.photo.metadata):
        return state.location
    gazetteer, place = context.world.gazetteer, state.photo.metadata.place
    rows = [
        row
        for name, kind in ((place.region, PlaceKind.REGION), (place.country, PlaceKind.COUNTRY))
        for row in gazetteer.find_rows_by_name(fold_name(name or "")).tolist()
        if gazetteer.kinds[row] == kind and gazetteer.get_country_code(row) == place.country_code
    ]
    return replace(gazetteer.get_named_place(rows[0]).location, origin=LocationOrigin.ACCEPTED) if rows else None
