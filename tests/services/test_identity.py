"""Photo ids through moves, copies and edits."""

import shutil

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.userdata.file_identities import get_last_known_paths
from tests.support import write_photo


def scan_photo_ids(service_context, photo_directory):
    """Scan a directory, and return the photo id of each file by relative path."""
    workspace = PhotoLibrary(service_context).open_directory(photo_directory)
    workspace.scan()
    photos = [state.photo for state in workspace.search()]
    return {file.path.relative_to(photo_directory).as_posix(): photo.id for photo in photos for file in photo.files}


def test_id_survives_a_rename_and_a_new_mount_point(service_context, photo_directory):
    write_photo(photo_directory / "a.jpg")
    write_photo(photo_directory / "b.jpg")
    before = scan_photo_ids(service_context, photo_directory)
    (photo_directory / "a.jpg").rename(photo_directory / "beach.jpg")
    moved = photo_directory.rename(photo_directory.with_name("elsewhere"))
    assert scan_photo_ids(service_context, moved) == {"beach.jpg": before["a.jpg"], "b.jpg": before["b.jpg"]}
    assert get_last_known_paths(service_context.store, [before["a.jpg"]]) == {before["a.jpg"]: [moved / "beach.jpg"]}


def test_copy_gets_its_own_id(service_context, photo_directory):
    write_photo(photo_directory / "a.jpg")
    original = scan_photo_ids(service_context, photo_directory)["a.jpg"]
    copied = shutil.copytree(photo_directory, photo_directory.with_name("copy"))
    assert scan_photo_ids(service_context, copied)["a.jpg"] != original
    assert scan_photo_ids(service_context, photo_directory)["a.jpg"] == original


def test_copies_that_move_together_keep_their_own_ids(service_context, photo_directory):
    write_photo(photo_directory / "picks/a.jpg")
    scan_photo_ids(service_context, photo_directory)
    shutil.copytree(photo_directory / "picks", photo_directory / "all")
    before = scan_photo_ids(service_context, photo_directory)
    assert len(set(before.values())) == 2
    assert scan_photo_ids(service_context, photo_directory.rename(photo_directory.with_name("elsewhere"))) == before


def test_ids_follow_files_that_swap_names(service_context, photo_directory):
    first_path, second_path = write_photo(photo_directory / "a.jpg"), write_photo(photo_directory / "b.jpg")
    before = scan_photo_ids(service_context, photo_directory)
    temp_path = first_path.rename(photo_directory / "aside")
    second_path.rename(first_path)
    temp_path.rename(second_path)
    assert scan_photo_ids(service_context, photo_directory) == {"a.jpg": before["b.jpg"], "b.jpg": before["a.jpg"]}


def test_retouched_photo_keeps_its_id_but_a_new_shot_under_its_name_does_not(service_context, photo_directory):
    write_photo(photo_directory / "a.jpg", "2024-05-03 10:00", camera="X100", seed=1)
    first = scan_photo_ids(service_context, photo_directory)
    write_photo(photo_directory / "a.jpg", "2024-05-03 10:00", camera="X100", seed=2)
    assert scan_photo_ids(service_context, photo_directory) == first
    write_photo(photo_directory / "a.jpg", "2025-01-01 09:00", camera="X100", seed=3)
    assert scan_photo_ids(service_context, photo_directory) != first


def test_photos_on_an_unplugged_drive_are_known_when_it_returns(service_context, photo_directory):
    write_photo(photo_directory / "drive/a.jpg")
    before = scan_photo_ids(service_context, photo_directory)
    unplugged_path = (photo_directory / "drive").rename(photo_directory.with_name("unplugged"))
    assert scan_photo_ids(service_context, photo_directory) == {}
    unplugged_path.rename(photo_directory / "drive")
    assert scan_photo_ids(service_context, photo_directory) == before


def test_photo_moved_off_a_card_keeps_its_id_when_the_card_is_used_again(service_context, photo_directory, tmp_path):
    photo = write_photo(photo_directory / "a.jpg", "2024-05-03 10:00", camera="X100", seed=1)
    before = scan_photo_ids(service_context, photo_directory)
    (disk := tmp_path / "disk").mkdir()
    photo.rename(disk / "a.jpg")
    write_photo(photo, "2025-01-01 09:00", camera="X100", seed=2)
    assert scan_photo_ids(service_context, disk) == before
    assert scan_photo_ids(service_context, photo_directory) != before
