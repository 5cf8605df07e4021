"""The `places` table."""

from collections.abc import Iterable
from sqlite3 import Connection

from geotagger_desktop.catalog.sql import IN_LIST, build_search_text, encode_list, intern_row
from geotagger_desktop.model.location import Place

_COLUMNS = ("sublocation", "city", "region", "country", "country_code")


def intern_places(connection: Connection, places: Iterable[Place]) -> dict[Place, int]:
    """Return the id of each distinct place, inserting those that are new."""
    return {
        place: intern_row(
            connection,
            "places",
            {column: getattr(place, column) or "" for column in _COLUMNS},
            search_text=build_search_text(place.names),
        )
        for place in set(places)
    }


def load_places(connection: Connection, place_ids: Iterable[int]) -> dict[int, Place]:
    statement = f"SELECT id, {', '.join(_COLUMNS)} FROM places WHERE id {IN_LIST}"
    rows = connection.execute(statement, (encode_list(set(place_ids)),))
    return {place_id: Place(*(name or None for name in names)) for place_id, *names in rows}
