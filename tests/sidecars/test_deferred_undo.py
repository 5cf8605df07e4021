from geotagger_desktop.model.edits import AddTags
from tests.support import run_cli, write_photo

ADD_TAG = AddTags((("Anna",),))


def test_change_of_photo_moved_to_sibling_directory_stays_in_journal(harness, photo_directory):
    for name in ("inbox/a.jpg", "inbox/b.jpg"):
        write_photo(photo_directory / name)
    harness.write_edits(ADD_TAG)
    (photo_directory / "selected").mkdir()
    for name in ("a.jpg", "a.jpg.xmp"):
        (photo_directory / "inbox" / name).rename(photo_directory / "selected" / name)
    assert harness.library.undo_last_write().missing == [photo_directory / "inbox/a.jpg.xmp"]
    assert harness.library.undo_last_write() is None
    assert harness.library.undo_last_write(photo_directory / "selected").removed == [
        photo_directory / "selected/a.jpg.xmp"
    ]


def test_missing_directory_is_skipped_until_it_exists_again(harness, photo_directory):
    for name in ("first/a.jpg", "second/b.jpg"):
        assert run_cli("set", write_photo(photo_directory / name), "--caption", name).exit_code == 0
    (photo_directory / "second").rename(photo_directory / "unplugged")
    assert [failure.path for failure in harness.library.undo_last_write().failures] == [photo_directory / "second"]
    assert harness.library.undo_last_write().removed == [photo_directory / "first/a.jpg.xmp"]
    (photo_directory / "unplugged").rename(photo_directory / "second")
    assert harness.library.undo_last_write().removed == [photo_directory / "second/b.jpg.xmp"]


def test_sidecar_recovered_from_trash_is_reverted_newest_first(harness, photo_directory):
    write_photo(photo_directory / "a.jpg")
    (sidecar,) = harness.write_edits(ADD_TAG).written
    expected_content = sidecar.read_bytes()
    harness.write_edits(AddTags((("Ben",),)))
    sidecar.rename(photo_directory / "trash")
    assert harness.library.undo_last_write().missing == [sidecar]
    (photo_directory / "trash").rename(sidecar)
    harness.library.undo_last_write()
    assert sidecar.read_bytes() == expected_content
