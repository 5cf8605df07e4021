import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.location import NamedPlace
from geotagger_desktop.userdata import journal
from geotagger_desktop.userdata.database import UserStore
from geotagger_desktop.userdata.file_identities import create_photo_id
from geotagger_desktop.userdata.migrations import SCHEMA_DIRECTORY, split_statements
from geotagger_desktop.userdata.private_zones import PrivateZones
from geotagger_desktop.userdata.settings import load_settings, save_settings

ZONES = PrivateZones((NamedPlace("Home", 51.38, -2.36, 0.5),))
KILL_AT_STATEMENT = """
import os, pathlib, sqlite3, sys
from geotagger_desktop.userdata.database import UserStore
connect = sqlite3.connect
def connect_with_trace(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(lambda statement: sys.argv[2] in statement and os._exit(9))
    return connection
sqlite3.connect = connect_with_trace
UserStore(pathlib.Path(sys.argv[1]))
"""


def create_version_1_store(directory):
    with closing(sqlite3.connect(directory / "user.sqlite")) as connection, connection:
        for script in (SCHEMA_DIRECTORY / "1").glob("*.sql"):
            connection.executescript(script.read_text())
        connection.execute("PRAGMA user_version = 1")
        connection.execute("INSERT INTO journal_entries VALUES (4, 'set', '2024-05-03T10:00:00+00:00', 0)")
        connection.execute("INSERT INTO journal_changes VALUES (1, 4, 7, x'61', x'62', ?, '', '')", [os.urandom(10**6)])


def corrupt_files(directory, *names):
    for name in names:
        (directory / name).write_bytes(b"junk" * 2000)


def load_zones(directory):
    with closing(UserStore(directory)) as store:
        return load_settings(store, PrivateZones)


@pytest.fixture
def store_directory(tmp_path):
    """A store with one zone, and `old.sqlite`, a copy from before the zone was added."""
    create_version_1_store(tmp_path)
    with closing(UserStore(tmp_path)) as store:
        shutil.copy(store.backup_path, tmp_path / "old.sqlite")
        save_settings(store, ZONES)
    return tmp_path


def test_migration_moves_journal_out_of_store_and_backup(store_directory):
    with closing(UserStore(store_directory)) as store:
        entry, change_ids = journal.get_last_entry(store, None)
    assert (entry.id, change_ids) == (4, [1])
    assert max(store.path.stat().st_size, store.backup_path.stat().st_size) < 200_000


@pytest.mark.parametrize("statement", ["DROP TABLE main.journal_entries", "COMMIT", "VACUUM"])
def test_killed_migration_keeps_journal(tmp_path, statement):
    create_version_1_store(tmp_path)
    assert subprocess.run([sys.executable, "-c", KILL_AT_STATEMENT, tmp_path, statement]).returncode == 9
    with closing(UserStore(tmp_path)) as store:
        assert journal.get_last_entry(store, None)[1] == [1]


def test_migration_script_can_contain_trigger():
    script = "CREATE TABLE t (a); -- a; b\nCREATE TRIGGER g AFTER INSERT ON t BEGIN UPDATE t SET a = ';'; END;"
    with closing(sqlite3.connect(":memory:")) as connection:
        for statement in split_statements(script + "INSERT INTO t VALUES (1)"):
            connection.execute(statement)
        assert connection.execute("SELECT a FROM t").fetchall() == [(";",)]


def test_journal_write_does_not_update_backup(store_directory):
    with closing(UserStore(store_directory)) as store:
        os.utime(store.backup_path, (0, 0))
        journal.open_entry(store, "set")
    assert store.backup_path.stat().st_mtime == 0


def test_zone_survives_corrupt_store_and_backup(store_directory):
    corrupt_files(store_directory, "user.sqlite", "user.backup.sqlite")
    assert load_zones(store_directory) == ZONES


def test_zone_survives_deleted_store_and_backup(store_directory):
    for name in ("user.sqlite", "user.backup.sqlite"):
        (store_directory / name).unlink()
    assert load_zones(store_directory) == ZONES


def test_zone_survives_manual_restore_of_older_store(store_directory):
    shutil.copy(store_directory / "old.sqlite", store_directory / "user.sqlite")
    assert load_zones(store_directory) == ZONES


def test_removed_zone_stays_removed_after_restore(store_directory):
    with closing(UserStore(store_directory)) as store:
        save_settings(store, PrivateZones())
    corrupt_files(store_directory, "user.sqlite")
    assert load_zones(store_directory) == PrivateZones()


def test_loss_of_every_zone_copy_raises_until_acknowledged(store_directory):
    corrupt_files(store_directory, "user.sqlite", "user.backup.sqlite", "private-zones.json")
    for _ in range(2):
        with pytest.raises(GeotaggerError, match="private zones may have been lost"):
            load_zones(store_directory)
    (store_directory / "private-zones.lost").unlink()
    assert load_zones(store_directory) == PrivateZones()


def test_corrupt_journal_is_restored_from_its_backup(store_directory):
    corrupt_files(store_directory, "journal.sqlite")
    with closing(UserStore(store_directory)) as store:
        assert journal.get_last_entry(store, None)[1] == [1]


def test_corrupt_journal_without_backup_is_reset_without_restoring_store(store_directory):
    corrupt_files(store_directory, "journal.sqlite", "journal.backup.sqlite")
    with closing(UserStore(store_directory)) as store:
        assert journal.get_last_entry(store, None) is None
    assert [path.name.partition(".")[0] for path in store_directory.glob("*.damaged-*")] == ["journal"]


def test_journaled_photo_id_is_not_reused_after_store_is_lost(store_directory):
    corrupt_files(store_directory, "user.sqlite", "user.backup.sqlite")
    with closing(UserStore(store_directory)) as store, store.transaction() as connection:
        assert create_photo_id(connection) == 8
