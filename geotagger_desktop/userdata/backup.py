"""The backup of one SQLite file, updated at a cost that is proportional to the change.

A small file is copied and checked whole. A large one gets triggers that record the keys of changed rows in
`backup_log`, and only those rows are copied. The token in `backup_state` is equal in both files exactly when the backup
differs from the source by no more than the log; otherwise the file is copied whole.
"""

import os
import shutil
import sqlite3
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path

from geotagger_desktop.userdata.sqlite_files import (
    BUSY_TIMEOUT_SECONDS,
    check_integrity,
    get_file_size,
    get_rollback_journal_path,
)
from geotagger_desktop.util.atomic_files import fsync_path, remove_temp_file

MAX_SMALL_FILE_BYTES = 500_000
MAX_LOG_ROWS = 20_000
"""Logging stops at this size, and the next backup is a full copy."""
VERIFICATION_INTERVAL_SECONDS = 24 * 3600

_ROW_VERSIONS_BY_EVENT = {"INSERT": ("new",), "UPDATE": ("old", "new"), "DELETE": ("old",)}


class DatabaseBackup:
    """The backup of the file at `source_path`.

    Args:
        schema: The name under which the connections of `lock_source` have the file attached.
        lock_source: Opens a transaction that excludes other writers of both files.
    """

    def __init__(
        self, source_path: Path, schema: str, lock_source: Callable[[], AbstractContextManager[sqlite3.Connection]]
    ) -> None:
        self.path = source_path.with_suffix(".backup.sqlite")
        self._source_path = source_path
        self._schema = schema
        self._lock_source = lock_source

    @property
    def is_incremental(self) -> bool:
        return get_file_size(self._source_path) > MAX_SMALL_FILE_BYTES

    def is_verification_due(self, connection: sqlite3.Connection) -> bool:
        """Return True if the source is large and has not been copied and checked whole within the interval."""
        if not self.is_incremental:
            return False
        if not connection.execute(f"PRAGMA {self._schema}.table_info(backup_state)").fetchall():
            return True
        (verified_at,) = connection.execute(f"SELECT verified_at FROM {self._schema}.backup_state").fetchone()
        return bool(abs(time.time() - verified_at) > VERIFICATION_INTERVAL_SECONDS)

    def update(self, *, full: bool = False) -> bool:
        """Make the backup equal the source. Return False, keeping the old backup, if a full copy is corrupt."""
        if not self.is_incremental:
            with self._lock_source():
                return self._copy_file()
        if not full:
            with suppress(sqlite3.DatabaseError), self._lock_source() as connection:
                token = os.urandom(16)
                if self._copy_logged_rows(token):
                    _reset_log(connection, self._schema, token)
                    return True
        with self._lock_source() as connection:
            _install_log(connection, self._schema)
            _reset_log(connection, self._schema, os.urandom(16))
        with self._lock_source() as connection:
            is_valid = self._copy_file()
            verified_at = time.time() if is_valid else 0
            connection.execute(f"UPDATE {self._schema}.backup_state SET verified_at = ?", (verified_at,))
        return is_valid

    def _copy_file(self) -> bool:
        temp_path = self.path.with_suffix(".tmp")
        remove_temp_file(temp_path)
        try:
            # The locking connection is in a write transaction, so it cannot be the source of SQLite's backup API.
            with (
                closing(sqlite3.connect(self._source_path, timeout=BUSY_TIMEOUT_SECONDS)) as source,
                closing(sqlite3.connect(temp_path)) as copy,
            ):
                copy.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
                source.backup(copy)
                if not check_integrity(copy):
                    return False
            shutil.copymode(self._source_path, temp_path)
            fsync_path(temp_path)
            remove_temp_file(get_rollback_journal_path(self.path))
            temp_path.replace(self.path)
            return True
        finally:
            remove_temp_file(temp_path)

    def _copy_logged_rows(self, new_token: bytes) -> bool:
        """Apply the source's log to the backup in one transaction. Return False if the log is not sufficient."""
        if not get_file_size(self.path):
            return False
        with closing(sqlite3.connect(self.path, timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None)) as backup:
            backup.execute("ATTACH ? AS source", (os.fsencode(self._source_path),))
            backup.execute("BEGIN")
            with backup:
                (log_size,) = backup.execute("SELECT count(*) FROM source.backup_log").fetchone()
                if log_size >= MAX_LOG_ROWS or _load_state(backup, "main") != _load_state(backup, "source"):
                    return False
                for (table,) in backup.execute("SELECT DISTINCT table_name FROM source.backup_log").fetchall():
                    key = _get_key_column(backup, "source", table)
                    condition = f"{key} IN (SELECT row_key FROM source.backup_log WHERE table_name = '{table}')"
                    backup.execute(f"DELETE FROM main.{table} WHERE {condition}")
                    # Rows keep their relative order, on which `ORDER BY rowid` depends.
                    order = "" if _is_without_rowid(backup, table) else "ORDER BY rowid"
                    backup.execute(f"INSERT INTO main.{table} SELECT * FROM source.{table} WHERE {condition} {order}")
                backup.execute("DELETE FROM main.sqlite_sequence")
                backup.execute("INSERT INTO main.sqlite_sequence SELECT * FROM source.sqlite_sequence")
                _reset_log(backup, "main", new_token)
        return True


def _install_log(connection: sqlite3.Connection, schema: str) -> None:
    """Create the log, the state row and every table's triggers, where they are missing."""
    connection.execute(f"CREATE TABLE IF NOT EXISTS {schema}.backup_log (table_name TEXT NOT NULL, row_key)")
    connection.execute(f"CREATE TABLE IF NOT EXISTS {schema}.backup_state AS SELECT NULL AS token, 0 AS verified_at")
    query = f"""SELECT name FROM {schema}.sqlite_schema
        WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'backup_*'"""
    for (table,) in connection.execute(query).fetchall():
        key = _get_key_column(connection, schema, table)
        for event, row_versions in _ROW_VERSIONS_BY_EVENT.items():
            values = ", ".join(f"('{table}', {version}.{key})" for version in row_versions)
            connection.execute(
                f"""CREATE TRIGGER IF NOT EXISTS {schema}.log_{table}_{event.lower()} AFTER {event} ON {table}
                WHEN (SELECT ifnull(max(rowid), 0) FROM backup_log) < {MAX_LOG_ROWS}
                BEGIN INSERT INTO backup_log VALUES {values}; END"""
            )


def _reset_log(connection: sqlite3.Connection, schema: str, token: bytes) -> None:
    connection.execute(f"DELETE FROM {schema}.backup_log")
    connection.execute(f"UPDATE {schema}.backup_state SET token = ?", (token,))


def _load_state(connection: sqlite3.Connection, schema: str) -> list[object]:
    """Return the token and the schema version."""
    queries = (f"SELECT token FROM {schema}.backup_state", f"PRAGMA {schema}.user_version")
    return [connection.execute(query).fetchone() for query in queries]


def _get_key_column(connection: sqlite3.Connection, schema: str, table: str) -> str:
    """Return the first column of the primary key, or the first column if the table has no primary key."""
    query = "SELECT name FROM pragma_table_info(?, ?) ORDER BY pk != 1, cid"
    return str(connection.execute(query, (table, schema)).fetchone()[0])


def _is_without_rowid(connection: sqlite3.Connection, table: str) -> bool:
    return bool(connection.execute("SELECT wr FROM pragma_table_list(?)", (table,)).fetchone()[0])
