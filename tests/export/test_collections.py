import shutil
from pathlib import Path

import pytest

from tests.support import run_cli, write_photo


def list_collection_files(name, root):
    return sorted(
        Path(line).relative_to(root).as_posix() for line in run_cli("collection", "show", name).stdout.splitlines()
    )


@pytest.mark.parametrize(
    ("options", "expected_count"),
    [
        (["--tag", "people"], 1),
        (["--tag", "BOAT", "--place", "Australia"], 0),
        (["--place", "venice, italy"], 1),
        (["--from", "2024-05-04"], 1),
        (["--until", "2024-05"], 3),
        (["--area", "-30,150", "-40,-170"], 1),
    ],
)
def test_query_options_select_exported_photos(trip_directory, output_path, options, expected_count):
    run_cli("export", trip_directory, "--to", output_path, *options)
    assert len(list(output_path.glob("*.jpg"))) == expected_count


@pytest.fixture
def picked_paths(trip_directory, tmp_path):
    """The paths in the collection "Best", which spans two directories."""
    paths = [trip_directory / "day2" / "a.jpg", write_photo(tmp_path / "other" / "c.jpg")]
    assert "Best: 2 picked photos" in run_cli("collection", "create", "Best", *paths).stderr
    return paths


def test_add_applies_query_and_ignores_name_case(picked_paths, trip_directory, tmp_path):
    run_cli("collection", "add", "best", trip_directory, "--tag", "boat")
    assert list_collection_files("Best", tmp_path) == ["other/c.jpg", "photos/a.jpg", "photos/day2/a.jpg"]


def test_add_applies_query_to_files(trip_directory):
    run_cli("collection", "create", "Best", trip_directory / "a.jpg", trip_directory / "b.jpg", "--tag", "boat")
    assert list_collection_files("Best", trip_directory) == ["a.jpg"]


def test_remove_drops_photo(picked_paths, tmp_path):
    run_cli("collection", "remove", "Best", picked_paths[0])
    assert list_collection_files("Best", tmp_path) == ["other/c.jpg"]


def test_rename_keeps_photos(picked_paths, tmp_path):
    run_cli("collection", "rename", "Best", "Prints")
    assert list_collection_files("Prints", tmp_path) == ["other/c.jpg", "photos/day2/a.jpg"]


def test_collection_export_spans_directories(picked_paths, output_path):
    run_cli("export", "--collection", "Best", "--to", output_path)
    assert sorted(path.name for path in output_path.iterdir()) == ["a.jpg", "c.jpg"]


def test_directory_restricts_collection_export(picked_paths, trip_directory, output_path):
    run_cli("export", trip_directory, "--collection", "Best", "--to", output_path)
    assert [path.name for path in output_path.iterdir()] == ["a.jpg"]


def test_delete_keeps_files(picked_paths):
    run_cli("collection", "delete", "Best")
    assert "Best" not in run_cli("collection", "list").stdout
    assert all(path.exists() for path in picked_paths)


def test_saved_query_follows_edits(trip_directory):
    run_cli("collection", "create", "Boats", "--tag", "boat")
    assert list_collection_files("Boats", trip_directory) == ["a.jpg"]
    run_cli("set", trip_directory / "b.jpg", "--add-tag", "boat")
    assert list_collection_files("Boats", trip_directory) == ["a.jpg", "b.jpg"]


def test_filter_command_replaces_saved_query(trip_directory):
    run_cli("set", trip_directory / "b.jpg", "--add-tag", "boat")
    run_cli("collection", "create", "Boats", "--tag", "boat")
    run_cli("collection", "filter", "Boats", "--tag", "boat", "--place", "Italy")
    assert list_collection_files("Boats", trip_directory) == ["a.jpg"]
    assert "all photos tagged boat, in Italy" in run_cli("collection", "list").stdout


def test_saved_query_rejects_added_photos(trip_directory):
    run_cli("collection", "create", "Boats", "--tag", "boat")
    assert "saved filter" in run_cli("collection", "add", "Boats", trip_directory).stderr


def test_saved_query_survives_deleted_catalog(trip_directory, isolated_home):
    run_cli("collection", "create", "Boats", "--tag", "boat")
    assert list_collection_files("Boats", trip_directory) == ["a.jpg"]
    shutil.rmtree(isolated_home / "cache")
    assert list_collection_files("Boats", trip_directory) == ["a.jpg"]


def test_export_does_not_add_neighbors_to_saved_query(photo_directory, output_path):
    run_cli("private", "add", "Home", "--location", "1,1")
    write_photo(photo_directory / "unopened.jpg", "2024-05-03 10:01")
    run_cli("collection", "create", "Best", write_photo(photo_directory / "a.jpg", "2024-05-03 10:00"))
    assert run_cli("export", "--collection", "Best", "--to", output_path).exit_code == 0
    run_cli("collection", "create", "All", "--until", "2100")
    assert list_collection_files("All", photo_directory) == ["a.jpg"]


def test_collection_follows_directory_that_is_moved_back(trip_directory, tmp_path):
    run_cli("collection", "create", "Best", trip_directory / "a.jpg")
    renamed_directory = trip_directory.rename(tmp_path / "renamed")
    assert list_collection_files("Best", tmp_path) == ["renamed/a.jpg"]
    renamed_directory.rename(trip_directory)
    assert list_collection_files("Best", tmp_path) == ["photos/a.jpg"]


def test_collections_follow_moved_directory(trip_directory, tmp_path):
    run_cli("collection", "create", "Best", trip_directory / "a.jpg")
    run_cli("collection", "create", "Harbours", "--tag", "harbour")
    unrelated_path = write_photo(tmp_path / "unrelated" / "a.jpg", seed=9)
    (tmp_path / "2024").mkdir()
    trip_directory.rename(tmp_path / "2024" / "Italy")
    assert list_collection_files("Best", tmp_path) == ["2024/Italy/a.jpg"]
    assert list_collection_files("Harbours", tmp_path) == ["2024/Italy/day2/a.jpg"]
    run_cli("collection", "create", "All", "--until", "2100")
    assert str(unrelated_path) not in run_cli("collection", "show", "All").stdout


def test_photo_on_absent_drive_is_reported_offline(trip_directory, tmp_path_factory):
    run_cli("collection", "create", "Best", trip_directory / "a.jpg")
    shutil.move(trip_directory, tmp_path_factory.mktemp("drive") / "photos")
    result = run_cli("collection", "show", "Best")
    assert result.exit_code == 1
    assert "offline" in result.stderr


def test_offline_photo_is_found_when_its_directory_is_scanned(trip_directory, tmp_path, tmp_path_factory):
    run_cli("collection", "create", "Best", trip_directory / "a.jpg")
    moved_directory = shutil.move(trip_directory, tmp_path_factory.mktemp("drive") / "photos")
    run_cli("collection", "show", "Best")
    assert run_cli("export", moved_directory, "--collection", "Best", "--to", tmp_path / "best.csv").exit_code == 0
    assert list_collection_files("Best", moved_directory) == ["a.jpg"]


def test_unknown_name_error_lists_existing_names(trip_directory, output_path):
    run_cli("collection", "create", "Best")
    assert "there are: Best" in run_cli("export", trip_directory, "--collection", "Worst", "--to", output_path).stderr


def test_duplicate_name_is_rejected():
    run_cli("collection", "create", "Best")
    assert "already exists" in run_cli("collection", "create", "BEST").stderr


def test_collection_follows_renamed_directory_instead_of_backup(trip_directory, tmp_path):
    run_cli("collection", "create", "Best", trip_directory / "a.jpg")
    shutil.copytree(trip_directory, tmp_path / "backup")
    trip_directory.rename(tmp_path / "renamed")
    assert list_collection_files("Best", tmp_path) == ["renamed/a.jpg"]


def test_deleted_photo_is_removed_by_last_path(trip_directory):
    run_cli("collection", "create", "Best", trip_directory)
    shutil.rmtree(trip_directory / "day2")
    assert "2 picked photos" in run_cli("collection", "remove", "Best", trip_directory / "day2").stderr
    assert run_cli("collection", "show", "Best").exit_code == 0


def test_remove_rejects_unknown_path(trip_directory):
    run_cli("collection", "create", "Best", trip_directory)
    assert run_cli("collection", "remove", "Best", trip_directory / "day3").exit_code == 2
