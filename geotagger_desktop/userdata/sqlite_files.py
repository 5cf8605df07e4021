"""Inspection of SQLite files and errors."""

import sqlite3
from contextlib import closing
from pathlib import Path

BUSY_TIMEOUT_SECONDS = 60
CORRUPTION_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
ACCESS_ERROR_CAUSES = {
    sqlite3.SQLITE_FULL: "its disk is full",
    sqlite3.SQLITE_IOERR: "its disk is full or failing",
    sqlite3.SQLITE_BUSY: f"another program has kept it locked for {BUSY_TIMEOUT_SECONDS} seconds",
    sqlite3.SQLITE_READONLY: "it is read-only",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened for writing",
}


def check_integrity(connection: sqlite3.Connection) -> bool:
    """Return True if the main database passes SQLite's quick check, which reads every page."""
    try:
        return bool(connection.execute("PRAGMA main.quick_check(1)").fetchone() == ("ok",))
    except UnicodeDecodeError:  # SQLite's message quotes the corrupt bytes.
        return False
    except sqlite3.DatabaseError as error:
        if get_error_code(error) in ACCESS_ERROR_CAUSES:
            raise
        return False


def check_file_integrity(path: Path) -> bool:
    """Return True if `path` is a non-empty database that passes `check_integrity`."""
    if not get_file_size(path):
        return False
    with closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_SECONDS)) as connection:
        return check_integrity(connection)


def get_error_code(error: sqlite3.DatabaseError) -> int:
    """Return the primary result code of `error`."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def get_rollback_journal_path(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")


def get_file_size(path: Path) -> int:
    """Return the size of `path` in bytes, or 0 if it does not exist."""
    return path.stat().st_size if path.exists() else 0


def get_inode(path: Path) -> int | None:
    return path.stat().st_ino if path.exists() else None
