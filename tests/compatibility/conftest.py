"""`3989f07/` holds what that released commit stored; scripts/compatibility/generate_3989f07.py wrote it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

ORIGINAL_PHOTO_DIRECTORY = b"/tmp/library/photos"
PATH_COLUMNS = (("files", "path"), ("journal_changes", "file"), ("journal_changes", "sidecar"))


@pytest.fixture
def fixture_directory():
    return Path(__file__).parent / "3989f07"


@pytest.fixture(autouse=True)
def photo_directory(fixture_directory, isolated_home, tmp_path):
    """Install a copy of the user store, with its paths rewritten to a copy of the photos."""
    directory = shutil.copytree(fixture_directory / "photos", tmp_path.resolve() / "photos")
    (isolated_home / "data").mkdir()
    store_path = shutil.copyfile(fixture_directory / "user.sqlite", isolated_home / "data" / "user.sqlite")
    with closing(sqlite3.connect(store_path)) as connection, connection:
        connection.create_function("relocate", 1, lambda path: path.replace(ORIGINAL_PHOTO_DIRECTORY, bytes(directory)))
        for table, column in PATH_COLUMNS:
            connection.execute(f"UPDATE {table} SET {column} = relocate({column})")
    return directory
