"""The `scopes` and `scope_photos` tables: which photos a scope has, and when each changed."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

import msgspec

from geotagger_desktop.catalog.photos import log_changes
from geotagger_desktop.catalog.search import CatalogView, compile_view, find_photo_ids
from geotagger_desktop.catalog.sql import IN_LIST, encode_list, increment_revision, load_state
from geotagger_desktop.model.change_set import ChangeSet
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.query import Query

IN_SCOPE = "scope_id = ? AND NOT is_removed"


class ScopeRow(NamedTuple):
    id: int
    synchronized_revision: int | None
    learned_revision: int
    clock_hash: int | None
    encoded_track_paths: bytes | None
    encoded_roots: bytes | None

    @property
    def roots(self) -> tuple[Path, ...]:
        paths = msgspec.msgpack.decode(self.encoded_roots, type=list[bytes]) if self.encoded_roots else []
        return tuple(Path(os.fsdecode(path)) for path in paths)

    @property
    def track_paths(self) -> list[bytes]:
        return msgspec.msgpack.decode(self.encoded_track_paths, type=list[bytes]) if self.encoded_track_paths else []


def find_scope(connection: Connection, options: bytes) -> ScopeRow | None:
    statement = """SELECT id, synchronized_revision, learned_revision, clock_hash, track_paths, roots
        FROM scopes WHERE options = ?"""
    row = connection.execute(statement, (options,)).fetchone()
    return ScopeRow(*row) if row else None


def create_scope(connection: Connection, options: bytes) -> ScopeRow:
    (scope_id,) = connection.execute("INSERT INTO scopes (options) VALUES (?) RETURNING id", (options,)).fetchone()
    return ScopeRow(scope_id, None, 0, None, None, None)


def update_scope(connection: Connection, scope_id: int, **values: object) -> None:
    assignments = ", ".join(f"{column} = :{column}" for column in values)
    connection.execute(f"UPDATE scopes SET {assignments} WHERE id = :id", values | {"id": scope_id})


def set_roots(connection: Connection, scope: ScopeRow, roots: tuple[Path, ...]) -> ScopeRow:
    """Change the scope's directories, and log the photos that thereby enter or leave it. Return the updated row."""
    if scope.synchronized_revision is not None:
        view = CatalogView(tuple(set(roots) ^ set(scope.roots)))
        log_changes(connection, find_photo_ids(connection, view, Query()))
    encoded_roots = msgspec.msgpack.encode(list(map(bytes, roots)))
    update_scope(connection, scope.id, roots=encoded_roots)
    return scope._replace(encoded_roots=encoded_roots)


def has_unsynchronized_changes(connection: Connection, scope: ScopeRow) -> bool:
    statement = "SELECT 1 FROM photo_changes WHERE revision > ? LIMIT 1"
    return scope.synchronized_revision is None or bool(
        connection.execute(statement, (scope.synchronized_revision,)).fetchone()
    )


def synchronize_members(connection: Connection, scope: ScopeRow, view: CatalogView, trip_margin_seconds: float) -> bool:
    """Apply the change log to `scope`, and mark the affected trips and outings as stale.

    A moved photo also affects the trips within `trip_margin_seconds` of it. Return True if photos were added, removed
    or given another capture time, so that the scope must be divided into trips again.
    """
    revision = increment_revision(connection)
    sql, parameters = compile_view(view)
    connection.execute("DROP TABLE IF EXISTS temp.changes")
    if scope.synchronized_revision is None:
        current = f"SELECT abs(id) AS photo_id, id, wall_seconds, layout_hash FROM photos WHERE {sql}"
    else:
        current = f"""SELECT photo_id, id, wall_seconds, layout_hash FROM photo_changes
            LEFT JOIN photos ON id IN (photo_id, -photo_id) AND {sql} WHERE revision > ?"""
        parameters += (scope.synchronized_revision,)
    connection.execute(
        f"""CREATE TEMP TABLE changes AS
        SELECT new.photo_id, new.wall_seconds, new.layout_hash, trip_id, outing_id,
            new.id IS NULL AS is_removed,
            old.photo_id IS NULL OR new.id IS NULL OR new.wall_seconds IS NOT old.wall_seconds AS is_retimed,
            new.layout_hash IS NOT old.layout_hash AS is_moved
        FROM ({current}) AS new
        LEFT JOIN scope_photos AS old ON old.photo_id = new.photo_id AND {IN_SCOPE}
        WHERE new.id NOT NULL OR old.photo_id NOT NULL""",
        (*parameters, scope.id),
    )
    named = {"scope_id": scope.id, "revision": revision, "margin": trip_margin_seconds}
    for statement in (
        "UPDATE trips SET revision = :revision WHERE id IN (SELECT trip_id FROM changes)",
        """UPDATE trips SET revision = :revision WHERE scope_id = :scope_id AND id IN (
            SELECT near.id FROM trips AS near, trips AS changed
            WHERE changed.id IN (SELECT trip_id FROM changes WHERE is_moved) AND near.scope_id = :scope_id
            AND near.first_seconds <= changed.last_seconds + :margin
            AND near.last_seconds >= changed.first_seconds - :margin)""",
        "UPDATE outings SET is_stale = TRUE WHERE id IN (SELECT outing_id FROM changes WHERE is_moved)",
        """INSERT INTO scope_photos
            (scope_id, photo_id, is_removed, added_revision, revision, wall_seconds, layout_hash)
        SELECT :scope_id, photo_id, is_removed, :revision, :revision, wall_seconds, layout_hash FROM changes WHERE TRUE
        ON CONFLICT DO UPDATE SET
            added_revision = iif(is_removed, :revision, added_revision), is_removed = excluded.is_removed,
            revision = :revision, wall_seconds = excluded.wall_seconds, layout_hash = excluded.layout_hash""",
        """UPDATE scope_photos SET trip_id = NULL, outing_id = NULL
        WHERE scope_id = :scope_id AND photo_id IN (SELECT photo_id FROM changes WHERE is_retimed)""",
        """DELETE FROM estimates
        WHERE scope_id = :scope_id AND photo_id IN (SELECT photo_id FROM changes WHERE is_removed)""",
        "UPDATE scopes SET synchronized_revision = :revision WHERE id = :scope_id",
    ):
        connection.execute(statement, named)
    (is_retimed,) = connection.execute("SELECT EXISTS (SELECT 1 FROM changes WHERE is_retimed)").fetchone()
    connection.execute("DROP TABLE temp.changes")
    return bool(is_retimed)


def load_change_set(connection: Connection, scope_id: int, since_revision: int) -> ChangeSet:
    statement = """SELECT
        json_group_array(photo_id) FILTER (WHERE NOT is_removed AND added_revision > :since),
        json_group_array(photo_id) FILTER (WHERE NOT is_removed AND added_revision <= :since),
        json_group_array(photo_id) FILTER (WHERE is_removed AND added_revision <= :since)
        FROM scope_photos INDEXED BY scope_photos_by_revision WHERE scope_id = :scope_id AND revision > :since"""
    arrays = connection.execute(statement, {"scope_id": scope_id, "since": since_revision}).fetchone()
    return ChangeSet(*(msgspec.json.decode(array, type=frozenset[PhotoId]) for array in arrays))


def find_changed_ids(connection: Connection, scope_id: int | None, since_revision: int, limit: int) -> list[PhotoId]:
    """Return up to `limit` ids of photos that changed, or whose estimate in the scope changed, after a revision."""
    statement = """SELECT photo_id FROM photo_changes WHERE revision > :since
        UNION ALL SELECT photo_id FROM scope_photos INDEXED BY scope_photos_by_revision
        WHERE scope_id = :scope_id AND revision > :since LIMIT :limit"""
    rows = connection.execute(statement, {"scope_id": scope_id, "since": since_revision, "limit": limit})
    return [photo_id for (photo_id,) in rows]


def filter_members(connection: Connection, scope_id: int, photo_ids: Iterable[PhotoId]) -> set[PhotoId]:
    """Return those of `photo_ids` that the scope has."""
    statement = f"SELECT json_group_array(photo_id) FROM scope_photos WHERE {IN_SCOPE} AND photo_id {IN_LIST}"
    (array,) = connection.execute(statement, (scope_id, encode_list(photo_ids))).fetchone()
    return msgspec.json.decode(array, type=set[PhotoId])


def load_fingerprints(connection: Connection, scope_id: int) -> dict[PhotoId, str]:
    statement = f"SELECT photo_id, fingerprint FROM scope_photos CROSS JOIN photos ON id = photo_id WHERE {IN_SCOPE}"
    return dict(connection.execute(statement, (scope_id,)))


def set_has_features(connection: Connection, scope_id: int, photo_ids: Collection[PhotoId], has_features: bool) -> None:
    """Record whether these photos have all their feature vectors. A difference is logged as a change."""
    statement = f"""UPDATE scope_photos SET has_features = ?
        WHERE {IN_SCOPE} AND has_features != ? AND photo_id {IN_LIST} RETURNING photo_id"""
    rows = connection.execute(statement, (has_features, scope_id, has_features, encode_list(photo_ids)))
    log_changes(connection, [photo_id for (photo_id,) in rows])


def reset_learned_revisions(connection: Connection) -> None:
    """Make `find_unlearned_ids` return every photo of every scope again."""
    connection.execute("UPDATE scopes SET learned_revision = 0")


def find_unlearned_ids(connection: Connection, scope: ScopeRow) -> tuple[list[PhotoId], int]:
    """Return the scope's photos that changed after `learned_revision`, and the current revision."""
    statement = f"""SELECT photo_id FROM scope_photos CROSS JOIN photo_changes USING (photo_id)
        WHERE {IN_SCOPE} AND max(photo_changes.revision, added_revision) > ?"""
    rows = connection.execute(statement, (scope.id, scope.learned_revision))
    return [photo_id for (photo_id,) in rows], load_state(connection).revision
