import random
import sqlite3
from contextlib import closing

import pytest

from geotagger_desktop.userdata.database import UserStore
from geotagger_desktop.userdata.errors import StoreRestoredError, StoreVersionError


def add_place(store, name):
    with store.transaction() as connection:
        connection.execute("INSERT INTO saved_places VALUES (?, 1, 2, 0)", (name,))


def load_place_names(store):
    with store.transaction() as connection:
        return [name for (name,) in connection.execute("SELECT name FROM saved_places")]


@pytest.fixture
def closed_store(tmp_path):
    with closing(UserStore(tmp_path)) as store:
        add_place(store, "Home")
    return store


CORRUPTIONS = {
    "overwritten": lambda content: random.Random(1).randbytes(len(content)),
    "header only": lambda content: content[:4096] + bytes(len(content) - 4096),
    "truncated": lambda content: content[: len(content) // 2],
    "emptied": lambda content: b"",
}


@pytest.mark.parametrize("corrupt", CORRUPTIONS.values(), ids=CORRUPTIONS)
def test_corrupt_store_is_quarantined_and_restored(closed_store, tmp_path, corrupt):
    closed_store.path.write_bytes(corrupt_content := corrupt(closed_store.path.read_bytes()))
    with closing(UserStore(tmp_path)) as store:
        assert load_place_names(store) == ["Home"]
        assert "restored" in store.recovery_notice
    assert [path.read_bytes() for path in tmp_path.glob("user.damaged-*")] == (
        [corrupt_content] if corrupt_content else []
    )


def test_corruption_with_two_connections_is_restored_once_and_not_backed_up(closed_store, tmp_path):
    with closing(UserStore(tmp_path)) as first_store, closing(UserStore(tmp_path)) as second_store:
        add_place(first_store, "Work")
        with open(closed_store.path, "r+b") as file:
            file.write(bytes(200))
        first_store.back_up()
        for store in (first_store, second_store):
            with pytest.raises(StoreRestoredError, match="try again"):
                add_place(store, "Beach")
        add_place(second_store, "Beach")
        assert sorted(load_place_names(first_store)) == ["Beach", "Home"]
    assert len(list(tmp_path.glob("user.damaged-*"))) == 1


def test_store_without_valid_backup_is_reset_with_notice(closed_store, tmp_path):
    for path in (closed_store.path, closed_store.backup_path):
        path.write_bytes(b"junk" * 2000)
    with closing(UserStore(tmp_path)) as store:
        assert (load_place_names(store), "no valid backup" in store.recovery_notice) == ([], True)


def test_store_of_newer_version_is_not_modified(closed_store, tmp_path):
    with closing(sqlite3.connect(closed_store.path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = closed_store.path.read_bytes()
    with pytest.raises(StoreVersionError, match="newer"):
        UserStore(tmp_path)
    assert closed_store.path.read_bytes() == before
