"""The `files` and `photos` tables: the photo id and the last known path of each file."""

import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec

from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.userdata.database import UserStore


class FileIdentityRow(NamedTuple):
    id: int | None
    photo_id: PhotoId
    path: bytes | None
    """None once another file has been seen at its path."""
    fingerprint: str
    duplicate_key: str


def find_rows_by_path(connection: sqlite3.Connection, paths: Iterable[bytes]) -> list[FileIdentityRow]:
    statement = "SELECT * FROM files WHERE path = ?"
    return [FileIdentityRow._make(row) for path in paths for row in connection.execute(statement, (path,))]


def get_rows_by_fingerprint(connection: sqlite3.Connection, fingerprints: list[str]) -> list[FileIdentityRow]:
    query = "SELECT * FROM files WHERE fingerprint IN (SELECT value FROM json_each(?)) ORDER BY id"
    return list(map(FileIdentityRow._make, connection.execute(query, (msgspec.json.encode(fingerprints).decode(),))))


def create_photo_id(connection: sqlite3.Connection) -> PhotoId:
    return PhotoId(connection.execute("INSERT INTO photos DEFAULT VALUES").lastrowid or 0)


def upsert_rows(connection: sqlite3.Connection, rows: list[FileIdentityRow]) -> None:
    """Insert or update `rows`. Any other row with one of their paths loses its path."""
    connection.executemany("UPDATE files SET path = NULL WHERE path = ?", [(row.path,) for row in rows])
    connection.executemany("REPLACE INTO files VALUES (?, ?, ?, ?, ?)", rows)


def get_last_known_paths(store: UserStore, photo_ids: Iterable[PhotoId] | None = None) -> dict[PhotoId, list[Path]]:
    """Return the file paths of `photo_ids`, or of all photos. The files may be offline or deleted."""
    query = "SELECT photo, path FROM files WHERE path NOT NULL"
    parameters = [] if photo_ids is None else [msgspec.json.encode(list(photo_ids)).decode()]
    if parameters:
        query += " AND photo IN (SELECT value FROM json_each(?))"
    paths: dict[PhotoId, list[Path]] = {}
    with store.transaction() as connection:
        for photo_id, path in connection.execute(query, parameters):
            paths.setdefault(photo_id, []).append(Path(os.fsdecode(path)))
    return paths


def get_last_photo_id(store: UserStore) -> int:
    with store.transaction() as connection:
        return int(connection.execute("SELECT ifnull(max(id), 0) FROM photos").fetchone()[0])
