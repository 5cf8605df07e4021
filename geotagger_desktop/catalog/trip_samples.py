"""Samples of a trip's photos, for statistics whose cost must not grow with the trip."""

from collections.abc import Iterable
from sqlite3 import Connection

from geotagger_desktop.catalog.sql import IN_LIST, encode_list
from geotagger_desktop.model.photo import PhotoId


def find_trips_of_photos(
    connection: Connection, scope_id: int | None, photo_ids: Iterable[PhotoId]
) -> dict[PhotoId, tuple[int, int]]:
    """Return the id and revision of the trip of each of `photo_ids` that has been assigned to one."""
    statement = f"""SELECT photo_id, id, trips.revision FROM scope_photos CROSS JOIN trips ON id = trip_id
        WHERE scope_photos.scope_id = ? AND photo_id {IN_LIST}"""
    rows = connection.execute(statement, (scope_id, encode_list(photo_ids)))
    return {photo_id: (trip_id, revision) for photo_id, trip_id, revision in rows}


def sample_trip_photos(connection: Connection, trip_id: int, max_count: int) -> list[PhotoId]:
    """Return up to `max_count` photos of a trip. Fingerprints are hashes, so the sample is uniform and repeatable."""
    statement = """SELECT photo_id FROM outings CROSS JOIN scope_photos ON outing_id = outings.id
        CROSS JOIN photos ON photos.id = photo_id WHERE outings.trip_id = ? ORDER BY fingerprint LIMIT ?"""
    return [photo_id for (photo_id,) in connection.execute(statement, (trip_id, max_count))]
