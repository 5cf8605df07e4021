"""The `trips` table, and the assignment of a scope's photos to trips."""

from collections.abc import Collection, Mapping, Sequence
from sqlite3 import Connection
from typing import NamedTuple

import msgspec

from geotagger_desktop.catalog.scopes import IN_SCOPE
from geotagger_desktop.catalog.sql import IN_LIST, encode_list, increment_revision
from geotagger_desktop.model.estimates import GeolocationResult
from geotagger_desktop.model.location import LocationOrigin
from geotagger_desktop.model.photo import PhotoId

_decode_result = msgspec.msgpack.Decoder(GeolocationResult).decode
_SELECT_TIMELINE = """SELECT photo_id, scope_photos.trip_id, scope_photos.wall_seconds, path, name FROM {source}
    CROSS JOIN photos ON photos.id = photo_id CROSS JOIN directories ON directories.id = directory_id
    CROSS JOIN cameras ON cameras.id = camera_id"""


class TripRow(NamedTuple):
    id: int
    revision: int
    first_seconds: float
    last_seconds: float


class TimelineRow(NamedTuple):
    """What the division into trips needs to know about a photo."""

    photo_id: PhotoId
    trip_id: int | None
    wall_seconds: float | None
    directory: bytes
    camera: str


def load_timeline(connection: Connection, scope_id: int) -> list[TimelineRow]:
    statement = f"{_SELECT_TIMELINE.format(source='scope_photos')} WHERE {IN_SCOPE}"
    return list(map(TimelineRow._make, connection.execute(statement, (scope_id,))))


def load_trip_timeline(connection: Connection, trip_id: int) -> list[TimelineRow]:
    """Return the rows of one trip, ordered by photo id."""
    source = "outings CROSS JOIN scope_photos ON outing_id = outings.id"
    statement = f"{_SELECT_TIMELINE.format(source=source)} WHERE outings.trip_id = ? ORDER BY photo_id"
    return list(map(TimelineRow._make, connection.execute(statement, (trip_id,))))


def load_trip_revisions(connection: Connection, scope_id: int) -> dict[int, int]:
    return dict(connection.execute("SELECT id, revision FROM trips WHERE scope_id = ?", (scope_id,)))


def put_trip(
    connection: Connection, scope_id: int, trip_id: int | None, photo_ids: Sequence[PhotoId], span: tuple[float, float]
) -> int:
    """Set the photos of a trip, creating it if `trip_id` is None, and mark it as stale. Return its id."""
    (stored_id,) = connection.execute(
        """INSERT INTO trips (id, scope_id, first_seconds, last_seconds, revision) VALUES (?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET
            first_seconds = excluded.first_seconds, last_seconds = excluded.last_seconds, revision = excluded.revision
        RETURNING id""",
        (trip_id, scope_id, *span, increment_revision(connection)),
    ).fetchone()
    _merge_outings(connection, scope_id, stored_id, photo_ids)
    return int(stored_id)


def delete_other_trips(connection: Connection, scope_id: int, kept_ids: Collection[int]) -> None:
    statement = f"DELETE FROM trips WHERE scope_id = ? AND id NOT {IN_LIST} RETURNING id"
    deleted_ids = connection.execute(statement, (scope_id, encode_list(kept_ids))).fetchall()
    connection.executemany("DELETE FROM outings WHERE trip_id = ?", deleted_ids)


def find_stale_trips(connection: Connection, scope_id: int, inputs_hashes: Mapping[int, int]) -> list[TripRow]:
    """Return the trips whose estimates are out of date: those with changed photos first, latest change first.

    `inputs_hashes` has the current hash of each trip's inputs, by trip id.
    """
    statement = """SELECT id, revision, first_seconds, last_seconds, located_revision, inputs_hash FROM trips
        WHERE scope_id = ? ORDER BY iif(located_revision != revision, revision, 0) DESC, first_seconds"""
    rows = ((TripRow._make(row[:4]), row[4:]) for row in connection.execute(statement, (scope_id,)))
    return [trip for trip, located in rows if located != (trip.revision, inputs_hashes.get(trip.id))]


def load_trip_photo_ids(connection: Connection, trip_id: int) -> list[PhotoId]:
    statement = "SELECT photo_id FROM outings CROSS JOIN scope_photos ON outing_id = id WHERE outings.trip_id = ?"
    return [photo_id for (photo_id,) in connection.execute(statement, (trip_id,))]


def find_adjacent_anchors(
    connection: Connection, scope_id: int, trip: TripRow, includes_pending: bool
) -> list[PhotoId]:
    """Return the last photo before `trip` and the first one after it whose position is evidence."""
    anchor_ids = []
    for comparison, order in (("<", "DESC"), (">", "ASC")):
        trip_ids = connection.execute(
            f"SELECT id FROM trips WHERE scope_id = ? AND first_seconds {comparison} ? ORDER BY first_seconds {order}",
            (scope_id, trip.first_seconds),
        ).fetchall()
        statement = f"""SELECT photo_id FROM outings CROSS JOIN scope_photos ON outing_id = outings.id
            CROSS JOIN photos ON photos.id IN (photo_id, -photo_id) AND iif(?, NOT is_superseded, photos.id > 0)
            WHERE outings.trip_id = ? AND origin IN (?, ?) AND photos.wall_seconds NOT NULL
            ORDER BY photos.wall_seconds {order} LIMIT 1"""
        for (trip_id,) in trip_ids:
            parameters = includes_pending, trip_id, LocationOrigin.MEASURED, LocationOrigin.USER
            if row := connection.execute(statement, parameters).fetchone():
                anchor_ids.append(row[0])
                break
    return anchor_ids


def load_results(connection: Connection, scope_id: int) -> dict[int, GeolocationResult]:
    """Return the clock corrections and notes of each located trip, by trip id in chronological order."""
    statement = "SELECT id, result FROM trips WHERE scope_id = ? AND result NOT NULL ORDER BY first_seconds"
    return {trip_id: _decode_result(result) for trip_id, result in connection.execute(statement, (scope_id,))}


def load_result(connection: Connection, trip_id: int) -> GeolocationResult | None:
    row = connection.execute("SELECT result FROM trips WHERE id = ?", (trip_id,)).fetchone()
    return _decode_result(row[0]) if row and row[0] else None


def put_result(
    connection: Connection, scope_id: int, trip: TripRow, inputs_hash: int, result: GeolocationResult
) -> None:
    """Record that `trip` was located at `trip.revision`. If the trip has changed since, it stays stale."""
    previous = load_result(connection, trip.id)
    cursor = connection.execute(
        "UPDATE trips SET located_revision = ?, inputs_hash = ?, result = ? WHERE id = ?",
        (trip.revision, inputs_hash, msgspec.msgpack.encode(result), trip.id),
    )
    if cursor.rowcount and (not previous or previous.clock_corrections != result.clock_corrections):
        _merge_outings(connection, scope_id, trip.id, load_trip_photo_ids(connection, trip.id))


def _merge_outings(connection: Connection, scope_id: int, trip_id: int, photo_ids: Sequence[PhotoId]) -> None:
    """Replace the outings of a trip by a single stale one that has `photo_ids`."""
    connection.execute("DELETE FROM outings WHERE trip_id = ?", (trip_id,))
    outing_id = connection.execute("INSERT INTO outings (trip_id) VALUES (?)", (trip_id,)).lastrowid
    connection.execute(
        f"UPDATE scope_photos SET trip_id = ?, outing_id = ? WHERE scope_id = ? AND photo_id {IN_LIST}",
        (trip_id, outing_id, scope_id, encode_list(photo_ids)),
    )
