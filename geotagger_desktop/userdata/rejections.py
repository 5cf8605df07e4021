"""The `rejected_guesses` table: location estimates that the user has rejected."""

from collections.abc import Mapping

from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.userdata.database import UserStore


def load_rejections(store: UserStore) -> dict[PhotoId, list[Location]]:
    rejected_locations: dict[PhotoId, list[Location]] = {}
    with store.transaction() as connection:
        for photo_id, lat, lon, radius_km in connection.execute("SELECT * FROM rejected_guesses"):
            rejected_locations.setdefault(photo_id, []).append(Location(lat, lon, LocationOrigin.ESTIMATED, radius_km))
    return rejected_locations


def add_rejections(store: UserStore, locations: Mapping[PhotoId, Location]) -> None:
    _execute_for_locations(store, "INSERT OR IGNORE INTO rejected_guesses VALUES (?, ?, ?, ?)", locations)


def remove_rejections(store: UserStore, locations: Mapping[PhotoId, Location]) -> None:
    _execute_for_locations(
        store, "DELETE FROM rejected_guesses WHERE (photo, lat, lon, radius_km) = (?, ?, ?, ?)", locations
    )


def _execute_for_locations(store: UserStore, statement: str, locations: Mapping[PhotoId, Location]) -> None:
    with store.transaction() as connection:
        connection.executemany(
            statement, [(photo_id, *location.point, location.radius_km) for photo_id, location in locations.items()]
        )
