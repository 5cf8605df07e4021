"""The reads that search needs besides queries: fingerprints, recent changes, and the names that occur."""

from collections.abc import Iterable
from sqlite3 import Connection

import msgspec

from geotagger_desktop.catalog.sql import IN_LIST, encode_list
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.photo import PhotoId


def load_fingerprints(connection: Connection, photo_ids: Iterable[int]) -> dict[PhotoId, str]:
    return dict(connection.execute(f"SELECT id, fingerprint FROM photos WHERE id {IN_LIST}", (encode_list(photo_ids),)))


def load_changed_fingerprints(connection: Connection, id_range: range, since_revision: int) -> dict[PhotoId, str]:
    """Return the fingerprints of the photos in `id_range` that were added or changed after `since_revision`."""
    statement = """SELECT id, fingerprint FROM photo_changes CROSS JOIN photos ON id = photo_id
        WHERE photo_id >= ? AND photo_id < ? AND +revision > ?"""
    return dict(connection.execute(statement, (id_range.start, id_range.stop, since_revision)))


def find_changed_blocks(connection: Connection, block_size: int, since_revision: int) -> list[int]:
    """Return the distinct values of `photo id // block_size` among the changes after `since_revision`."""
    statement = "SELECT DISTINCT photo_id / ? FROM photo_changes WHERE revision > ?"
    return [index for (index,) in connection.execute(statement, (block_size, since_revision))]


def load_last_place_id(connection: Connection) -> int:
    return int(connection.execute("SELECT ifnull(max(id), 0) FROM places").fetchone()[0])


def load_camera_names(connection: Connection) -> list[str]:
    return [name for (name,) in connection.execute("SELECT name FROM cameras")]


def find_keywords(connection: Connection, key: str) -> list[TagPath]:
    """Return the keywords that have the folded name `key` at any level."""
    rows = connection.execute("SELECT path FROM keywords WHERE instr(search_text, ?)", (f"\n{key}\n",))
    return [msgspec.msgpack.decode(path, type=TagPath) for (path,) in rows]


def filter_keyword_keys(connection: Connection, keys: set[str]) -> set[str]:
    """Return those of the folded names `keys` that a keyword has at any level."""
    (text,) = connection.execute("SELECT ifnull(group_concat(search_text, ''), '') FROM keywords").fetchone()
    return {key for key in keys if f"\n{key}\n" in text}
