"""Schema migrations of the user store and its attached journal."""

__lazy_modules__ = ["geotagger_desktop.userdata.errors"]

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from geotagger_desktop.userdata.errors import StoreVersionError

# The scripts in directory n migrate the store from version n - 1 to n, and journal/n.sql does the same for the journal.
# A released script never changes.
SCHEMA_DIRECTORY = Path(__file__).with_name("schema")
STORE_VERSION = 3
JOURNAL_VERSION = 1


def migrate(connection: sqlite3.Connection, store_path: Path) -> bool:
    """Migrate both databases in one transaction. Return True if either was out of date."""
    if _get_versions(connection) == (STORE_VERSION, JOURNAL_VERSION):
        return False
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        store_version, journal_version = _get_versions(connection)
        if store_version > STORE_VERSION or journal_version > JOURNAL_VERSION:
            raise StoreVersionError(store_path)
        scripts = [
            SCHEMA_DIRECTORY / "journal" / f"{index + 1}.sql" for index in range(journal_version, JOURNAL_VERSION)
        ]
        for index in range(store_version, STORE_VERSION):
            scripts += sorted((SCHEMA_DIRECTORY / str(index + 1)).glob("*.sql"))
        for script in scripts:
            for statement in split_statements(script.read_text(encoding="utf-8")):
                connection.execute(statement)
        connection.execute(f"PRAGMA main.user_version = {STORE_VERSION}")
        connection.execute(f"PRAGMA journal.user_version = {JOURNAL_VERSION}")
    if store_version:
        with suppress(sqlite3.OperationalError):  # Without disk space the file only keeps its free pages.
            connection.execute("VACUUM main")
    return True


def split_statements(script: str) -> Iterator[str]:
    """Yield the statements of `script`. A semicolon in a trigger body, string or comment does not end one."""
    statement = ""
    for fragment in script.split(";"):
        statement += fragment + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    if statement:
        yield statement


def _get_versions(connection: sqlite3.Connection) -> tuple[int, ...]:
    return tuple(connection.execute(f"PRAGMA {name}.user_version").fetchone()[0] for name in ("main", "journal"))
