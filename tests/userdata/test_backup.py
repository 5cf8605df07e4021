"""Incremental backups of a large user store and journal."""

import os
import random
import sqlite3
from contextlib import closing

import pytest

from geotagger_desktop.userdata import backup, journal
from geotagger_desktop.userdata.database import UserStore

STATEMENTS = (
    "REPLACE INTO settings VALUES ('section' || :key, :value)",
    "DELETE FROM settings WHERE section = 'section' || :key",
    "REPLACE INTO collections VALUES (:key, 'name' || :value, NULL)",
    "DELETE FROM collections WHERE id = :key",
    "INSERT OR IGNORE INTO picked_photos SELECT id, :value FROM collections",
    "REPLACE INTO files VALUES (:key, :value, 'path' || :value, '', '')",
    "UPDATE OR REPLACE saved_places SET name = 'place' || :value WHERE name = 'place' || :key",
    "REPLACE INTO saved_places VALUES ('place' || :key, :value, 0, 0)",
    "INSERT INTO pending_actions VALUES (NULL, :key, :value)",
    "DELETE FROM pending_actions",
    "UPDATE keyword_revision SET number = number + 1",
)


def execute_statement(store, statement, parameters=()):
    with store.transaction() as connection:
        connection.execute(statement, parameters)


def add_place(store, name):
    execute_statement(store, "INSERT INTO saved_places VALUES (?, 1, 2, 0)", (name,))


def dump_rows(path):
    with closing(sqlite3.connect(path)) as connection:
        return sorted(line for line in connection.iterdump() if line.startswith("INSERT") and '"backup_' not in line)


def assert_backup_is_current(store):
    assert dump_rows(store.backup_path) == dump_rows(store.path)


@pytest.fixture
def store_directory(tmp_path):
    """A closed store and journal that are both too large to be copied at each backup."""
    padding = bytes(backup.MAX_SMALL_FILE_BYTES)
    with closing(UserStore(tmp_path)) as store:
        execute_statement(store, "INSERT INTO keyword_habits VALUES (1, ?)", (padding,))
        with store.journal_transaction() as connection:
            connection.execute("INSERT INTO journal_entries VALUES (1, ?, '', 0)", (padding,))
    return tmp_path


def test_random_changes_reach_backup_without_full_copy(store_directory):
    generator = random.Random(1)
    with closing(UserStore(store_directory)) as store:
        os.link(store.backup_path, store_directory / "initial")
        for _ in range(15):
            for statement in generator.choices(STATEMENTS, k=8):
                execute_statement(store, statement, {"key": generator.randrange(4), "value": generator.randrange(4)})
            store.back_up()
            assert_backup_is_current(store)
    assert store.backup_path.samefile(store_directory / "initial")


def test_journal_changes_reach_backup_without_full_copy(store_directory):
    backup_path = store_directory / "journal.backup.sqlite"
    os.link(backup_path, store_directory / "initial")
    with closing(UserStore(store_directory)) as store:
        journal.open_entry(store, "set")
    assert dump_rows(backup_path) == dump_rows(store.journal_path)
    assert backup_path.samefile(store_directory / "initial")


def test_changes_of_another_connection_reach_backup(store_directory):
    with closing(UserStore(store_directory)) as store, closing(UserStore(store_directory)) as other_store:
        add_place(other_store, "Work")
        add_place(store, "Home")
        store.back_up()
        assert_backup_is_current(store)


def test_log_overflow_causes_full_copy(store_directory):
    with closing(UserStore(store_directory)) as store, store.transaction() as connection:
        connection.executemany("INSERT INTO photos VALUES (NULL)", [()] * (backup.MAX_LOG_ROWS + 10))
    assert_backup_is_current(store)


@pytest.mark.parametrize("fault", ["deleted", "corrupt", "outdated"])
def test_unusable_backup_is_replaced(store_directory, fault):
    with closing(UserStore(store_directory)) as store:
        outdated_content = store.backup_path.read_bytes()
        add_place(store, "Home")
        store.back_up()
        store.backup_path.unlink()
        if fault != "deleted":
            store.backup_path.write_bytes(outdated_content if fault == "outdated" else b"junk" * 2000)
        add_place(store, "Work")
    assert_backup_is_current(store)


def test_corrupt_store_is_restored_with_incremental_changes(store_directory):
    with closing(UserStore(store_directory)) as store:
        add_place(store, "Home")
    expected_rows = dump_rows(store.path)
    store.path.write_bytes(b"junk" * 200_000)
    with closing(UserStore(store_directory)) as store:
        assert set(dump_rows(store.path)) >= set(expected_rows)


@pytest.mark.parametrize("is_due", [False, True])
def test_unread_pages_are_checked_only_when_verification_is_due(store_directory, monkeypatch, is_due):
    with closing(sqlite3.connect(store_directory / "user.sqlite")) as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'rejected_guesses'").fetchone()
        (page_size,) = connection.execute("PRAGMA page_size").fetchone()
    with open(store_directory / "user.sqlite", "r+b") as file:
        file.seek((page - 1) * page_size)
        file.write(bytes(page_size))
    if is_due:
        monkeypatch.setattr(backup, "VERIFICATION_INTERVAL_SECONDS", 0)
    with closing(UserStore(store_directory)) as store:
        assert bool(store.recovery_notice) == is_due
