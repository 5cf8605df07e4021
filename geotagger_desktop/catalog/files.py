"""The `files` and `stale_stems` tables. Paths are passed as bytes, because hashing a `Path` is slow."""

import os
from collections.abc import Iterable, Mapping
from functools import cache, partial
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

import msgspec

from geotagger_desktop.catalog.places import intern_places, load_places
from geotagger_desktop.catalog.sql import IN_SUBTREE, get_subtree_range
from geotagger_desktop.catalog.volumes import intern_directory
from geotagger_desktop.metadata.file_keys import get_photo_key
from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.location import Place
from geotagger_desktop.model.photo import FileInfo, MediaFile

decode_info = msgspec.msgpack.Decoder(FileInfo).decode
_SEPARATOR = os.fsencode(os.sep)
_FROM_FILES = "FROM directories JOIN files ON directory_id = directories.id"
_STALE_STEMS = "directories CROSS JOIN stale_stems ON directory_id = directories.id"
_IS_IN_SUBTREE = "path >= ? AND path < ?"
_HAS_KEY = "directory_id = (SELECT id FROM directories WHERE path = ?) AND stem = ? AND name = ?"


class FileKey(NamedTuple):
    directory: bytes
    stem: bytes
    name: bytes


class FileRecord(NamedTuple):
    """The result of reading one file."""

    path: bytes
    stat_signature: str | None
    encoded_info: bytes
    error: str | None
    previous_signature: str | None
    """The stored signature when the scan began."""


def get_file_key(path: bytes) -> FileKey:
    directory, separator, name = path.rpartition(_SEPARATOR)
    return FileKey(directory + separator, os.fsencode(get_photo_key(os.fsdecode(name))), name)


def decode_file(directory: bytes, name: bytes, encoded_info: bytes) -> MediaFile:
    return MediaFile(Path(os.fsdecode(directory + name)), decode_info(encoded_info))


def load_subtree_signatures(connection: Connection, root: Path) -> dict[bytes, str | None]:
    statement = f"SELECT path, name, stat_signature {_FROM_FILES} WHERE {_IS_IN_SUBTREE}"
    rows = connection.execute(statement, get_subtree_range(root))
    return {directory + name: signature for directory, name, signature in rows}


def load_stem_signatures(connection: Connection, paths: Iterable[bytes]) -> dict[bytes, str | None]:
    """Return the stored signatures of `paths` and of the other files with their stems."""
    statement = f"SELECT path, name, stat_signature {_FROM_FILES} WHERE path = ? AND stem = ?"
    return {
        directory + name: signature
        for key in {get_file_key(path)[:2] for path in paths}
        for directory, name, signature in connection.execute(statement, key)
    }


def load_files(connection: Connection, paths: Iterable[bytes]) -> list[MediaFile]:
    """Return the files at `paths` that the catalog has, ordered by path."""
    return [
        decode_file(key.directory, key.name, encoded_info)
        for key in map(get_file_key, sorted(paths))
        for (encoded_info,) in connection.execute(f"SELECT info FROM files WHERE {_HAS_KEY}", key)
    ]


def load_subtree_files(connection: Connection, root: Path) -> list[tuple[MediaFile, Place | None]]:
    """Return the files under `root`, each with its cached place."""
    statement = f"SELECT path, name, info, place_id {_FROM_FILES} WHERE {_IS_IN_SUBTREE}"
    rows = connection.execute(statement, get_subtree_range(root)).fetchall()
    places = load_places(connection, (row[3] for row in rows if row[3]))
    return [(decode_file(directory, name, info), places.get(place_id)) for directory, name, info, place_id in rows]


def load_read_failures(connection: Connection, root: Path) -> list[FileFailure]:
    statement = f"""SELECT path, name, error FROM files INDEXED BY files_with_errors
        CROSS JOIN directories ON directory_id = directories.id WHERE error NOT NULL AND {_IS_IN_SUBTREE}"""
    rows = connection.execute(statement, get_subtree_range(root))
    return [FileFailure(Path(os.fsdecode(directory + name)), error) for directory, name, error in rows]


def put_files(connection: Connection, records: Iterable[FileRecord]) -> None:
    """Insert or update files. A row that another scan has updated since `previous_signature` was loaded is kept."""
    get_directory_id = cache(partial(intern_directory, connection))
    rows = [(get_directory_id((key := get_file_key(path)).directory), *key[1:], *values) for path, *values in records]
    connection.executemany(
        """INSERT INTO files (directory_id, stem, name, stat_signature, info, error) VALUES (?, ?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET
            stat_signature = excluded.stat_signature, info = excluded.info, error = excluded.error, place_id = NULL
        WHERE stat_signature IS ? OR stat_signature IS NULL""",
        rows,
    )


def put_file_places(connection: Connection, places: Mapping[bytes, Place]) -> None:
    place_ids = intern_places(connection, places.values())
    rows = [(place_ids[place], *get_file_key(path)) for path, place in places.items()]
    connection.executemany(f"UPDATE files SET place_id = ? WHERE {_HAS_KEY}", rows)


def delete_files(connection: Connection, paths: Iterable[bytes]) -> None:
    connection.executemany(f"DELETE FROM files WHERE {_HAS_KEY}", map(get_file_key, paths))


def find_outdated_paths(connection: Connection) -> list[Path]:
    """Return the files that were passed to `clear_signatures` and have not been read since."""
    statement = """SELECT path, name FROM files INDEXED BY outdated_files
        CROSS JOIN directories ON directory_id = directories.id WHERE stat_signature GLOB '* outdated'"""
    return [Path(os.fsdecode(directory + name)) for directory, name in connection.execute(statement)]


def clear_signatures(connection: Connection, paths: Iterable[bytes]) -> None:
    """Have these files read again. The start of each signature is kept, since it identifies a moved file."""
    statement = f"UPDATE files SET stat_signature = stat_signature || ' outdated' WHERE {_HAS_KEY}"
    connection.executemany(statement, map(get_file_key, paths))


def mark_all_stale(connection: Connection) -> None:
    """Have every file identified and reverse geocoded again."""
    connection.execute("INSERT OR IGNORE INTO stale_stems SELECT directory_id, stem FROM files")
    connection.execute("UPDATE files SET place_id = NULL")


def find_detached_paths(connection: Connection, root: Path) -> list[bytes]:
    """Return the indexed files under `root` whose photo id has gone to a file elsewhere."""
    statement = f"""SELECT path, name FROM directories CROSS JOIN files INDEXED BY detached_files
        ON directory_id = directories.id WHERE photo_id IS NULL AND {_IS_IN_SUBTREE}
        AND (directory_id, stem) NOT IN stale_stems"""
    return [directory + name for directory, name in connection.execute(statement, get_subtree_range(root))]


def mark_stale(connection: Connection, paths: Iterable[bytes]) -> None:
    statement = f"INSERT OR IGNORE INTO stale_stems SELECT directory_id, stem FROM files WHERE {_HAS_KEY}"
    connection.executemany(statement, map(get_file_key, paths))


def has_stale_stems(connection: Connection, root: Path | None) -> bool:
    statement = f"SELECT 1 FROM stale_stems WHERE directory_id {IN_SUBTREE} LIMIT 1"
    return bool(connection.execute(statement, get_subtree_range(root)).fetchone())


def pop_stale_stems(connection: Connection, root: Path | None, limit: int) -> tuple[list[MediaFile], set[int]]:
    """Remove up to `limit` stale stems under `root`. Return their files and the ids of their former photos."""
    stems = connection.execute(
        f"SELECT directory_id, stem FROM {_STALE_STEMS} WHERE {_IS_IN_SUBTREE} ORDER BY path, stem LIMIT ?",
        (*get_subtree_range(root), limit),
    ).fetchall()
    connection.executemany("DELETE FROM stale_stems WHERE directory_id = ? AND stem = ?", stems)
    file_statement = f"SELECT path, name, info {_FROM_FILES} WHERE directory_id = ? AND stem = ?"
    photo_statement = "SELECT id FROM photos WHERE directory_id = ? AND stem = ? AND id > 0"
    return (
        [decode_file(*row) for stem in stems for row in connection.execute(file_statement, stem)],
        {photo_id for stem in stems for (photo_id,) in connection.execute(photo_statement, stem)},
    )
