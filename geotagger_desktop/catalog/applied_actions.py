"""The `applied_actions` table: which of the user store's pending actions the catalog reflects."""

from collections.abc import Collection, Iterable
from sqlite3 import Connection

import msgspec

from geotagger_desktop.catalog.sql import IN_LIST, encode_list
from geotagger_desktop.model.photo import PhotoId


def load_action_sizes(connection: Connection) -> dict[int, int]:
    return dict(connection.execute("SELECT id, size FROM applied_actions"))


def put_action(connection: Connection, action_id: int, size: int, photo_ids: Iterable[PhotoId]) -> None:
    values = action_id, size, msgspec.msgpack.encode(list(photo_ids))
    connection.execute("REPLACE INTO applied_actions VALUES (?, ?, ?)", values)


def pop_actions(connection: Connection, action_ids: Collection[int]) -> dict[int, set[PhotoId]]:
    """Delete these actions, and return the ids of the photos of each."""
    statement = f"DELETE FROM applied_actions WHERE id {IN_LIST} RETURNING id, photo_ids"
    rows = connection.execute(statement, (encode_list(action_ids),)).fetchall()
    return {action_id: msgspec.msgpack.decode(photo_ids, type=set[PhotoId]) for action_id, photo_ids in rows}
