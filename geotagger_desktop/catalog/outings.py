"""The `outings` table, which holds the stops of a scope as slices of a `PhotoListing`."""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import NamedTuple

import msgspec
import numpy as np

from geotagger_desktop.catalog.sql import IN_LIST, encode_list
from geotagger_desktop.model.listing import PHOTO_DTYPE, STOP_DTYPE, PhotoListing
from geotagger_desktop.model.photo import PhotoId

_IS_STALE = "is_stale AND trip_id IN (SELECT id FROM trips WHERE scope_id = ?)"


class StaleOutings(NamedTuple):
    trip_id: int
    photo_ids: dict[int, list[PhotoId]]
    """By outing id."""


def has_stale_outings(connection: Connection, scope_id: int) -> bool:
    return bool(connection.execute(f"SELECT 1 FROM outings WHERE {_IS_STALE} LIMIT 1", (scope_id,)).fetchone())


def find_stale_outings(connection: Connection, scope_id: int) -> StaleOutings | None:
    """Return the stale outings of one trip, or None if there are none."""
    row = connection.execute(f"SELECT trip_id FROM outings WHERE {_IS_STALE} LIMIT 1", (scope_id,)).fetchone()
    if not row:
        return None
    statement = """SELECT id, (SELECT json_group_array(photo_id) FROM scope_photos WHERE outing_id = id)
        FROM outings WHERE is_stale AND trip_id = ?"""
    rows = connection.execute(statement, row)
    return StaleOutings(row[0], {id_: msgspec.json.decode(array, type=list[PhotoId]) for id_, array in rows})


def replace_outing(
    connection: Connection, scope_id: int, trip_id: int, outing_id: int, listings: Sequence[PhotoListing]
) -> None:
    """Replace a stale outing by one outing for each of `listings`. The first keeps `outing_id`."""
    connection.execute("DELETE FROM outings WHERE id = ?", (outing_id,))
    for index, listing in enumerate(listings):
        columns = listing.stops.tobytes(), encode_list(listing.titles)[1:-1], listing.photos.tobytes()
        new_id = connection.execute(
            "INSERT INTO outings VALUES (?, ?, FALSE, ?, ?, ?)", (None if index else outing_id, trip_id, *columns)
        ).lastrowid
        if index:
            connection.execute(
                f"UPDATE scope_photos SET outing_id = ? WHERE scope_id = ? AND photo_id {IN_LIST}",
                (new_id, scope_id, encode_list(listing.photo_ids.tolist())),
            )


def load_listing(connection: Connection, scope_id: int) -> PhotoListing:
    """Return the stops of all outings of a scope in chronological order. No outing may be stale."""
    statement = """SELECT photos, stops, titles, result IS NULL FROM trips CROSS JOIN outings ON trip_id = trips.id
        WHERE scope_id = ? ORDER BY first_seconds, outings.id"""
    rows = connection.execute(statement, (scope_id,)).fetchall()
    if not rows:
        return PhotoListing()
    photos, stops, titles, unlocated_flags = zip(*rows, strict=True)
    listing = PhotoListing(
        np.frombuffer(b"".join(photos), PHOTO_DTYPE),
        stop_array := np.frombuffer(b"".join(stops), STOP_DTYPE),
        np.array(msgspec.json.decode(f"[{','.join(titles)}]", type=list[str]), object),
        is_provisional=any(unlocated_flags) and not stop_array["is_settled"].all(),
    )
    return listing.sort_by_time()
