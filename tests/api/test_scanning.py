"""Change sets, stored state and recovery of a workspace."""

import os
import sqlite3
from contextlib import closing

import pytest

from geotagger_desktop import CancelledError, ChangeSet, EvidenceKind, PhotoStatus, Query, open_library
from tests.api.helpers import VENICE, find_state, list_names, open_located
from tests.support import write_photo


@pytest.fixture
def directory(photo_directory):
    write_photo(photo_directory / "a.jpg", "2024-05-03 14:15", VENICE, "Phone")
    write_photo(photo_directory / "b.jpg", "2024-05-03 14:21", camera="Phone")
    return photo_directory


@pytest.fixture
def workspace(photo_library, directory):
    return open_located(photo_library, directory)


def test_scan_of_unchanged_directory_reports_no_change(workspace):
    assert workspace.scan() == ChangeSet()


def test_scan_reports_added_updated_and_removed_photos(workspace, directory):
    id_a, id_b = (find_state(workspace, name).id for name in ("a.jpg", "b.jpg"))
    (directory / "a.jpg").unlink()
    (directory / "b.jpg").rename(directory / "renamed.jpg")
    write_photo(directory / "c.jpg")
    assert workspace.scan() == ChangeSet({find_state(workspace, "c.jpg").id}, {id_b}, {id_a})


def test_reopened_workspace_has_photos_and_estimates_without_scanning(workspace, directory):
    directory.rename(directory.with_name("unplugged"))
    with open_library() as restarted:
        reopened = restarted.open_directory(directory, evidence={EvidenceKind.TIME})
        assert list_names(reopened, Query(status=PhotoStatus.ESTIMATED)) == ["b.jpg"]
        assert [len(stop.photo_ids) for stop in reopened.get_listing().iterate_stops()] == [2]


def test_subdirectory_does_not_use_evidence_from_its_parent(photo_library, directory):
    write_photo(directory / "sub/c.jpg", "2024-05-03 14:18", camera="Phone")
    assert find_state(open_located(photo_library, directory), "c.jpg").estimate
    assert not find_state(open_located(photo_library, directory / "sub"), "c.jpg").estimate


def test_directory_with_a_common_prefix_is_not_included(photo_library, directory):
    write_photo(directory.with_name(f"{directory.name}-other") / "c.jpg")
    open_located(photo_library, directory.parent)
    assert list_names(open_located(photo_library, directory)) == ["a.jpg", "b.jpg"]


def test_removing_one_file_of_a_pair_keeps_the_photo(photo_library, directory):
    write_photo(directory / "a.tif", "2024-05-03 14:15", camera="Phone")
    workspace = open_located(photo_library, directory)
    photo = find_state(workspace, "a.jpg").photo
    assert len(photo.files) == 2
    (directory / "a.jpg").unlink()
    assert workspace.scan() == ChangeSet(updated={photo.id})
    assert [file.path.name for file in workspace.get_photo(photo.id).photo.files] == ["a.tif"]


def test_file_name_that_is_not_utf8_is_indexed(photo_library, directory):
    path = (directory / "b.jpg").rename(directory / os.fsdecode(b"caf\xe9 boat.jpg"))
    assert [state.photo.path for state in open_located(photo_library, directory).search(Query("boat"))] == [path]


def test_search_is_paged_in_order_of_capture_time(photo_library, photo_directory):
    for minute in range(10):
        write_photo(photo_directory / f"{9 - minute}.jpg", f"2024-05-03 14:0{minute}")
    write_photo(photo_directory / "undated.jpg")
    page = open_located(photo_library, photo_directory).search(offset=8, limit=5)
    assert [state.photo.path.name for state in page] == ["1.jpg", "0.jpg", "undated.jpg"]


@pytest.mark.parametrize("offset", [0, 8192])
def test_corrupt_catalog_is_rebuilt(directory, isolated_home, offset):
    with open_library() as library:
        photo_ids = sorted(open_located(library, directory).find_ids())
    (path,) = (isolated_home / "cache").glob("catalog-*.sqlite")
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(b"\xa5" * (path.stat().st_size - offset))
    with open_library() as library:
        assert sorted(open_located(library, directory).find_ids()) == photo_ids


def test_undecodable_catalog_row_is_rebuilt(workspace, isolated_home):
    (path,) = (isolated_home / "cache").glob("catalog-*.sqlite")
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE files SET info = x'c1'")
    workspace.scan()
    assert list_names(workspace) == ["a.jpg", "b.jpg"]


def test_unwritable_cache_directory_falls_back_to_a_temporary_catalog(directory, isolated_home):
    (isolated_home / "cache").write_text("a file where the directory should be")
    with open_library() as library:
        assert list_names(open_located(library, directory)) == ["a.jpg", "b.jpg"]


def test_photo_ids_are_reassigned_after_loss_of_the_user_store(directory, isolated_home):
    with open_library() as library:
        open_located(library, directory)
    for path in (isolated_home / "data").iterdir():
        path.unlink()
    other_path = write_photo(directory.with_name("other") / "c.jpg")
    with open_library() as library:
        ((other_photo,), _) = library.identify_files([other_path])
        workspace = open_located(library, directory)
        assert list_names(workspace) == ["a.jpg", "b.jpg"]
        assert other_photo.id not in workspace.find_ids()


def test_background_workspace_gives_the_same_estimates(workspace, photo_library, directory):
    background = open_located(photo_library, directory, background=True, include_pending=False)
    assert list(background.search()) == list(workspace.search())


def test_background_call_is_cancelled_by_its_progress_callback(photo_library, directory):
    def cancel(stage, done, total):
        raise CancelledError

    workspace = photo_library.open_directory(directory, background=True)
    with pytest.raises(CancelledError):
        workspace.scan(cancel)
    workspace.scan()
    assert workspace.count() == 2
