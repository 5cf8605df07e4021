"""The library of several root directories."""

import shutil

import pytest

from geotagger_desktop import AddTags, Query
from geotagger_desktop.model.errors import InvalidValueError, NotFoundError
from geotagger_desktop.services.library_roots import InsideRootError
from tests.support import read_exiftool_tags, run_cli, write_photo

PARIS, SYDNEY = (48.8584, 2.2945), (-33.8568, 151.2153)


@pytest.fixture
def internal(tmp_path):
    write_photo(tmp_path / "internal/2019/paris.jpg", "2019-05-01 10:00", PARIS, "Phone")
    return tmp_path / "internal"


@pytest.fixture
def external(tmp_path):
    write_photo(tmp_path / "external/sydney.jpg", "2016-02-01 10:00", SYDNEY, "Phone")
    return tmp_path / "external"


@pytest.fixture
def workspace(photo_library, internal, external):
    photo_library.roots.add(internal)
    photo_library.roots.add(external)
    workspace = photo_library.open_all()
    workspace.scan()
    return workspace


def find_names(workspace, query=None):
    return sorted(state.photo.path.name for state in workspace.search(query or Query()))


def test_library_has_photos_of_its_roots_only(photo_library, workspace, tmp_path):
    write_photo(tmp_path / "internal-other/other.jpg")
    photo_library.open_directory(tmp_path / "internal-other").scan()
    assert find_names(workspace) == ["paris.jpg", "sydney.jpg"]
    assert len(workspace.get_listing()) == 2


def test_empty_library_has_no_photos(photo_library, internal):
    photo_library.open_directory(internal).scan()
    workspace = photo_library.open_all()
    workspace.scan()
    workspace.locate()
    assert (workspace.count(), len(workspace.get_listing()), photo_library.trips.list_trips()) == (0, 0, [])


def test_nested_roots_are_merged(photo_library, internal):
    photo_library.roots.add(internal / "2019")
    photo_library.roots.add(internal)
    assert photo_library.roots.add(internal / "2019") == internal
    assert photo_library.roots.get_paths() == (internal,)


def test_removed_root_leaves_open_workspace_and_keeps_files(photo_library, workspace, external):
    photo_library.roots.remove(external)
    assert len(workspace.get_listing()) == 1
    assert find_names(workspace) == ["paris.jpg"]
    assert (external / "sydney.jpg").exists()


def test_invalid_roots_are_refused(photo_library, workspace, internal, tmp_path):
    with pytest.raises(InvalidValueError):
        photo_library.roots.add(internal / "2019/paris.jpg")
    with pytest.raises(InsideRootError):
        photo_library.roots.remove(internal / "2019")
    with pytest.raises(NotFoundError):
        photo_library.roots.remove(tmp_path / "missing")


@pytest.mark.parametrize("keeps_mount_point", [False, True])
def test_offline_root_stays_searchable(photo_library, workspace, external, tmp_path, keeps_mount_point):
    external.rename(tmp_path / "unplugged")
    if keeps_mount_point:
        external.mkdir()
    assert not workspace.scan().removed
    assert find_names(workspace, Query(place="Australia")) == ["sydney.jpg"]
    assert [(root.photo_count, root.is_offline) for root in photo_library.roots.list_roots()] == [(1, True), (1, False)]


def test_edit_of_offline_photo_is_saved_after_reconnecting(workspace, external, tmp_path):
    external.rename(tmp_path / "unplugged")
    workspace.edit(workspace.find_ids(Query(place="Australia")), AddTags((("opera",),)))
    assert len(workspace.save().failures) == 1
    assert not external.exists()
    (tmp_path / "unplugged").rename(external)
    workspace.scan()
    assert not workspace.save().failures
    assert read_exiftool_tags(external / "sydney.jpg.xmp")["Subject"] == "opera"


def test_original_returns_after_its_backup_was_scanned(workspace, internal, external, tmp_path):
    shutil.copy(external / "sydney.jpg", internal / "backup.jpg")
    external.rename(tmp_path / "unplugged")
    workspace.scan()
    (tmp_path / "unplugged").rename(external)
    workspace.scan()
    assert find_names(workspace) == ["backup.jpg", "paris.jpg", "sydney.jpg"]


def test_directory_moved_away_and_back_keeps_its_photo_ids(photo_library, external, tmp_path):
    photo_ids = []
    for directory in (external, tmp_path / "moved", external):
        next(path for path in (external, tmp_path / "moved") if path.exists()).rename(directory)
        workspace = photo_library.open_directory(directory)
        workspace.scan()
        photo_ids.append(list(workspace.find_ids()))
    assert photo_ids == [photo_ids[0]] * 3 != [[]] * 3


def test_photo_is_located_from_another_root(workspace, external):
    write_photo(external / "camera.jpg", "2019-05-01 10:01", camera="Phone")
    workspace.scan()
    workspace.locate()
    (state,) = workspace.search(Query("camera.jpg"))
    assert state.estimate.location.point == pytest.approx(PARIS, abs=0.01)


def test_library_commands(internal, external, tmp_path):
    assert "2 photos: 2 added" in run_cli("library", "add", internal, external, "--no-analysis").stderr
    external.rename(tmp_path / "unplugged")
    assert "is offline" in run_cli("library", "update", "--no-analysis").stderr
    assert "offline" in run_cli("library", "list").stdout
    assert run_cli("library", "remove", external).exit_code == 0
    assert "offline" not in run_cli("library", "list").stdout
