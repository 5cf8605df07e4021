"""Encodings that the catalog's statements share."""

import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

import msgspec

from geotagger_desktop.model.names import fold_name

IN_LIST = "IN (SELECT value FROM json_each(?))"
"""A membership test for the parameter `encode_list(values)`."""
IN_SUBTREE = "IN (SELECT id FROM directories WHERE path >= ? AND path < ?)"
"""A test of a directory id, for the parameters `get_subtree_range(directory)`."""
IN_ROOTS = """IN (SELECT directories.id FROM json_each(?) CROSS JOIN directories
    WHERE directories.path >= unhex(value ->> 0) AND directories.path < unhex(value ->> 1))"""
"""A test of a directory id, for the parameter `encode_roots(roots)`."""


class CatalogState(NamedTuple):
    identity: int
    revision: int
    last_photo_id: int
    world_edition: str


def load_state(connection: Connection) -> CatalogState:
    return CatalogState(*connection.execute("SELECT * FROM catalog_state").fetchone())


def increment_revision(connection: Connection) -> int:
    """Return a new revision number."""
    return int(connection.execute("UPDATE catalog_state SET revision = revision + 1 RETURNING revision").fetchone()[0])


def encode_list(values: Iterable[int | str]) -> str:
    return msgspec.json.encode(list(values)).decode()


def encode_directory(directory: Path | str) -> bytes:
    return os.fsencode(os.path.join(directory, ""))


def get_subtree_range(directory: Path | str | None) -> tuple[bytes, bytes]:
    """Return the half-open range of `directories.path` under `directory`, or of all paths for None."""
    if directory is None:
        return b"", b"\xff"
    prefix = encode_directory(directory)
    return prefix, prefix[:-1] + bytes([prefix[-1] + 1])


@lru_cache(maxsize=65536)
def get_search_key(text: str) -> str:
    """Return `text` folded. Text without letters or digits, such as an emoji, is its own key."""
    return fold_name(text) or " ".join(text.encode(errors="replace").decode().replace("\0", "").split())


def build_search_text(names: Iterable[str | None]) -> str:
    return "".join([f"\n{get_search_key(name)}" for name in names if name]) + "\n"


def intern_row(connection: Connection, table: str, key: dict[str, object], **other_columns: object) -> int:
    """Return the id of the row of `table` with the column values `key`, inserting it if there is none."""
    condition = " AND ".join(f"{column} = :{column}" for column in key)
    if row := connection.execute(f"SELECT id FROM {table} WHERE {condition}", key).fetchone():
        return int(row[0])
    values = key | other_columns
    statement = f"INSERT INTO {table} ({', '.join(values)}) VALUES (:{', :'.join(values)}) RETURNING id"
    return int(connection.execute(statement, values).fetchone()[0])


def encode_roots(roots: Iterable[Path] | None) -> str:
    """Return the parameter of `IN_ROOTS`. None stands for every directory."""
    ranges = [get_subtree_range(None)] if roots is None else map(get_subtree_range, roots)
    return msgspec.json.encode([(first.hex(), end.hex()) for first, end in ranges]).decode()
