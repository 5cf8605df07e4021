"""The `collections` and `picked_photos` tables. Collection names are case-insensitive."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

import msgspec

from geotagger_desktop.model.collection import (
    CollectionNotFoundError,
    PhotoCollection,
    PickedCollectionError,
    QueryCollectionError,
)
from geotagger_desktop.model.errors import AlreadyExistsError, InvalidValueError
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.query import Query
from geotagger_desktop.model.xml_text import strip_invalid_xml_characters


class _CollectionRow(NamedTuple):
    id: int
    name: str
    encoded_query: bytes | None


def list_names(connection: Connection) -> list[str]:
    return [name for (name,) in connection.execute("SELECT name FROM collections ORDER BY name")]


def load_collection(connection: Connection, name: str) -> PhotoCollection:
    row = _get_row(connection, name)
    photo_rows = connection.execute("SELECT photo FROM picked_photos WHERE collection = ?", (row.id,))
    query = msgspec.json.decode(row.encoded_query, type=Query) if row.encoded_query else None
    return PhotoCollection(row.name, query, frozenset(photo_id for (photo_id,) in photo_rows))


def insert_collection(connection: Connection, name: str) -> None:
    connection.execute("INSERT INTO collections (name) VALUES (?)", (_validate_new_name(connection, name),))


def update_query(connection: Connection, name: str, query: Query) -> None:
    collection = load_collection(connection, name)
    if collection.photo_ids:
        raise PickedCollectionError(collection.name)
    parameters = msgspec.json.encode(query), collection.name
    connection.execute("UPDATE collections SET filter = ? WHERE name = ?", parameters)


def insert_photos(connection: Connection, name: str, photo_ids: Iterable[PhotoId]) -> None:
    _execute_per_photo(connection, "INSERT OR IGNORE INTO picked_photos VALUES (?, ?)", name, photo_ids)


def delete_photos(connection: Connection, name: str, photo_ids: Iterable[PhotoId]) -> None:
    _execute_per_photo(connection, "DELETE FROM picked_photos WHERE collection = ? AND photo = ?", name, photo_ids)


def update_name(connection: Connection, name: str, new_name: str) -> None:
    collection_id = _get_row(connection, name).id
    parameters = _validate_new_name(connection, new_name, collection_id), collection_id
    connection.execute("UPDATE collections SET name = ? WHERE id = ?", parameters)


def delete_collection(connection: Connection, name: str) -> None:
    connection.execute("DELETE FROM collections WHERE id = ?", (_get_row(connection, name).id,))


def _execute_per_photo(connection: Connection, statement: str, name: str, photo_ids: Iterable[PhotoId]) -> None:
    row = _get_row(connection, name)
    if row.encoded_query:
        raise QueryCollectionError(row.name)
    connection.executemany(statement, [(row.id, photo_id) for photo_id in photo_ids])


def _get_row(connection: Connection, name: str) -> _CollectionRow:
    statement = "SELECT id, name, filter FROM collections WHERE name = ?"
    if row := connection.execute(statement, (_normalize_name(name),)).fetchone():
        return _CollectionRow._make(row)
    raise CollectionNotFoundError("collection", name, list_names(connection))


def _validate_new_name(connection: Connection, name: str, own_id: int = 0) -> str:
    """Return `name` normalized. Raise if it is empty, or if a collection other than `own_id` has it."""
    if not (name := _normalize_name(name)):
        raise InvalidValueError("collection name", name, "it must not be empty")
    if connection.execute("SELECT 1 FROM collections WHERE name = ? AND id != ?", (name, own_id)).fetchone():
        raise AlreadyExistsError("collection", name)
    return name


def _normalize_name(name: str) -> str:
    return strip_invalid_xml_characters(name).strip()
