"""The catalog's SQLite file: connections, transactions and recovery."""

__lazy_modules__ = ["filelock", "tempfile"]

import logging
import os
import re
import sqlite3
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import wraps
from pathlib import Path

import msgspec
from filelock import FileLock

from geotagger_desktop.model.errors import GeotaggerError

SCHEMA_VERSION = 12
"""Increase it whenever the schema, a stored value or the result of reading a file changes."""
BUSY_TIMEOUT_SECONDS = 60
_CORRUPTION_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_STORAGE_CODES = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class CatalogResetError(GeotaggerError):
    """The catalog was unusable and has been replaced by an empty one."""

    template = "the catalog {path} was unusable and has been reset: {cause}"
    path: Path
    cause: str


def retry_after_reset[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Decorate an idempotent function so that it runs again if the catalog was reset during the call."""

    @wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        with suppress(CatalogResetError):
            return function(*args, **kwargs)
        return function(*args, **kwargs)

    return wrapper


class CatalogDatabase:
    """A pool of connections to the catalog, for any number of threads and processes.

    A corrupt file is deleted. If `directory` is full or read-only, a temporary directory is used instead.
    """

    def __init__(self, directory: Path) -> None:
        self.path = directory / f"catalog-{SCHEMA_VERSION}.sqlite"
        self._idle_connections: list[tuple[sqlite3.Connection, int | None]] = []
        self._thread_state = threading.local()
        self._temp_directory: tempfile.TemporaryDirectory[str] | None = None

    def read(self) -> AbstractContextManager[sqlite3.Connection]:
        """Return a read transaction. It sees one snapshot and never waits for a writer."""
        return self._run_transaction("BEGIN")

    def write(self) -> AbstractContextManager[sqlite3.Connection]:
        """Return a write transaction. Transactions that the thread opens inside it are part of it."""
        return self._run_transaction("BEGIN IMMEDIATE")

    def close(self) -> None:
        connections, self._idle_connections = self._idle_connections, []
        for connection, _ in connections:
            connection.close()
        if self._temp_directory:
            self._temp_directory.cleanup()

    @contextmanager
    def _run_transaction(self, begin_statement: str) -> Iterator[sqlite3.Connection]:
        if outer_connection := getattr(self._thread_state, "connection", None):
            yield outer_connection
            return
        connection, inode = self._acquire_connection()
        self._thread_state.connection = connection
        try:
            connection.execute(begin_statement)
            with connection:
                yield connection
        except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
            connection.close()
            self._reset(error)
            raise CatalogResetError(self.path, str(error)) from error
        except BaseException:
            connection.close()
            raise
        else:
            self._idle_connections.append((connection, inode))
        finally:
            self._thread_state.connection = None

    def _acquire_connection(self) -> tuple[sqlite3.Connection, int | None]:
        """Return a connection and the inode of its file. Another process may have replaced the file."""
        with suppress(IndexError):
            while True:
                connection, inode = self._idle_connections.pop()
                if inode == self._get_inode():
                    return connection, inode
                connection.close()
        try:
            connection = self._connect()
        except (sqlite3.DatabaseError, msgspec.DecodeError, OSError) as error:
            self._reset(error)
            connection = self._connect()
        return connection, self._get_inode()

    def _connect(self) -> sqlite3.Connection:
        if not self.path.exists():
            self._create_file()
        connection = sqlite3.connect(
            self.path, timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            connection.executescript(
                "PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY;"
                "PRAGMA cache_size = -16000; PRAGMA journal_size_limit = 16000000"
            )
            if connection.execute("PRAGMA user_version").fetchone() != (SCHEMA_VERSION,):
                raise msgspec.DecodeError("the file has no schema")
        except sqlite3.DatabaseError, msgspec.DecodeError:
            connection.close()
            raise
        connection.create_function(
            "regexp", 2, lambda pattern, text: bool(re.search(pattern, text)), deterministic=True
        )
        return connection

    def _create_file(self) -> None:
        """Create the schema in a temporary file, so that no process sees it incomplete."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock")):
            if self.path.exists():
                return
            temp_path = self.path.with_suffix(".tmp")
            for stale_path in (temp_path, *self.path.parent.glob(f"{self.path.name}-*")):
                stale_path.unlink(missing_ok=True)
            schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
            with closing(sqlite3.connect(temp_path)) as connection:
                connection.executescript(
                    f"PRAGMA synchronous = OFF; BEGIN; {schema}; PRAGMA user_version = {SCHEMA_VERSION}; COMMIT;"
                    "PRAGMA journal_mode = WAL"
                )
            temp_path.replace(self.path)

    def _reset(self, error: Exception) -> None:
        """Replace the file if `error` shows that it is corrupt or cannot be written. Raise any other error."""
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if isinstance(error, msgspec.DecodeError) or code in _CORRUPTION_CODES:
            logger.info("Deleting the corrupt catalog %s: %s", self.path, error)
            self.path.unlink(missing_ok=True)
        elif (isinstance(error, OSError) or code in _STORAGE_CODES) and not self._temp_directory:
            logger.info("Using a temporary catalog instead of %s: %s", self.path, error)
            self._temp_directory = tempfile.TemporaryDirectory(prefix="geotagger-", ignore_cleanup_errors=True)
            self.path = Path(self._temp_directory.name, self.path.name)
        else:
            raise error

    def _get_inode(self) -> int | None:
        try:
            return os.stat(self.path).st_ino
        except OSError:
            return None
