import os
import shutil

import pytest

from tests.export.factories import VENICE
from tests.support import run_cli, write_photo


@pytest.fixture
def trip_directory(photo_directory):
    return write_photo(photo_directory / "trip" / "a.jpg", "2024-05-03 10:00", VENICE, "Phone").parent


def clear_position_and_unplug(trip_directory, destination):
    run_cli("set", trip_directory / "a.jpg", "--clear-location")
    run_cli("collection", "create", "Share", trip_directory / "a.jpg")
    return trip_directory.rename(destination)


@pytest.mark.parametrize("copy_function", [shutil.copyfile, shutil.copy2, os.link])
def test_collection_does_not_follow_only_remaining_copy(trip_directory, photo_directory, tmp_path, copy_function):
    shutil.copytree(trip_directory, photo_directory / "backup", copy_function=copy_function)
    clear_position_and_unplug(trip_directory, tmp_path / "external")
    result = run_cli("collection", "show", "Share")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "offline" in result.stderr


def test_saved_filter_does_not_follow_backup(trip_directory, photo_directory, tmp_path):
    shutil.copytree(trip_directory, photo_directory / "backup")
    clear_position_and_unplug(trip_directory, tmp_path / "external")
    run_cli("collection", "create", "All", "--until", "2100")
    assert run_cli("collection", "show", "All").stdout == ""


def test_scanned_stale_backup_is_not_exported(trip_directory, photo_directory, tmp_path, output_path):
    shutil.copytree(trip_directory, photo_directory / "backup")
    clear_position_and_unplug(trip_directory, tmp_path / "external")
    run_cli("tag", photo_directory, "--use", "time")
    result = run_cli("export", "--collection", "Share", "--to", output_path)
    assert "lacks the edits" in result.stderr
    assert not output_path.exists()


def test_original_can_replace_scanned_backup(trip_directory, photo_directory, tmp_path):
    shutil.copytree(trip_directory, photo_directory / "backup")
    moved_directory = clear_position_and_unplug(trip_directory, tmp_path / "external")
    run_cli("tag", photo_directory, "--use", "time")
    run_cli("collection", "remove", "Share", photo_directory / "backup")
    run_cli("collection", "add", "Share", moved_directory)
    assert run_cli("collection", "show", "Share").stdout == f"{moved_directory / 'a.jpg'}\n"
