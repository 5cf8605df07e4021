"""The `estimates` table."""

from collections.abc import Callable, Collection, Iterable, Mapping
from sqlite3 import Connection

import msgspec

from geotagger_desktop.catalog.places import intern_places
from geotagger_desktop.catalog.sql import IN_LIST, encode_list, increment_revision
from geotagger_desktop.model.estimates import LocationEstimate
from geotagger_desktop.model.location import Place
from geotagger_desktop.model.photo import PhotoId

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(LocationEstimate).decode
_IS_SELECTED = f"scope_id = ? AND photo_id {IN_LIST}"


def load_estimates(
    connection: Connection, scope_id: int | None, photo_ids: Iterable[PhotoId]
) -> dict[PhotoId, tuple[LocationEstimate, int]]:
    """Return each stored estimate with the id of its place."""
    statement = f"SELECT photo_id, estimate, place_id FROM estimates WHERE {_IS_SELECTED}"
    rows = connection.execute(statement, (scope_id, encode_list(photo_ids)))
    return {photo_id: (_decode(estimate), place_id) for photo_id, estimate, place_id in rows}


def find_within_radius(connection: Connection, scope_id: int | None, radius_95_km: float) -> list[PhotoId]:
    statement = "SELECT photo_id FROM estimates WHERE scope_id = ? AND radius_95_km <= ?"
    return [photo_id for (photo_id,) in connection.execute(statement, (scope_id, radius_95_km))]


def put_estimates(
    connection: Connection,
    scope_id: int,
    photo_ids: Collection[PhotoId],
    estimates: Mapping[PhotoId, LocationEstimate],
    find_places: Callable[[Collection[PhotoId]], Mapping[PhotoId, Place]],
) -> None:
    """Make `estimates` the stored estimates of `photo_ids`. Only rows that differ are written and reverse geocoded."""
    statement = f"SELECT photo_id, estimate FROM estimates WHERE {_IS_SELECTED}"
    stored = dict(connection.execute(statement, (scope_id, encode_list(photo_ids))))
    encoded = {photo_id: _encode(estimates[photo_id]) for photo_id in photo_ids if photo_id in estimates}
    changed_ids = [photo_id for photo_id in photo_ids if encoded.get(photo_id) != stored.get(photo_id)]
    if not changed_ids:
        return
    selection = scope_id, encode_list(changed_ids)
    connection.execute(f"DELETE FROM estimates WHERE {_IS_SELECTED}", selection)
    places = find_places([photo_id for photo_id in changed_ids if photo_id in encoded])
    place_ids = intern_places(connection, places.values())
    connection.executemany(
        "INSERT INTO estimates VALUES (?, ?, ?, ?, ?, ?, ?)",
        [
            (scope_id, id_, *estimates[id_].location.point, estimates[id_].radius_95_km, place_ids[place], encoded[id_])
            for id_, place in places.items()
        ],
    )
    connection.execute(
        f"UPDATE scope_photos SET revision = ? WHERE {_IS_SELECTED}", (increment_revision(connection), *selection)
    )
    connection.execute(
        f"UPDATE outings SET is_stale = TRUE WHERE id IN (SELECT outing_id FROM scope_photos WHERE {_IS_SELECTED})",
        selection,
    )
