import subprocess

import pytest

from geotagger_desktop.model import edits
from geotagger_desktop.model.errors import CancelledError
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.sidecars.atomic_replace import BATCH_SIZE
from tests.metadata.xmp.packets import build_array, build_packet
from tests.support import read_exiftool_tags, run_cli, write_photo

ADD_TAG = edits.AddTags((("Anna",),))


def test_undo_after_external_edit_reverts_only_written_fields(harness, photo_directory):
    write_photo(photo_directory / "a.jpg")
    gps = {"exif_GPSLatitude": "41,54N", "exif_GPSLongitude": "12,30E", "exif_GPSAltitude": "20/1"}
    (sidecar := photo_directory / "a.jpg.xmp").write_bytes(build_packet(build_array("dc:subject", "old"), **gps))
    set_location = edits.SetLocation(Location(45.75, 4.86, LocationOrigin.USER))
    harness.write_edits(ADD_TAG, edits.RemoveTags((("old",),)), set_location, edits.SetCaption("Ours"))
    external_edits = ["-Rating=5", "-Subject+=theirs", "-Description=Theirs"]
    subprocess.run(["exiftool", "-q", "-overwrite_original", *external_edits, sidecar], check=True)
    assert harness.library.undo_last_write().merged == [sidecar]
    tags = read_exiftool_tags(sidecar)
    assert (set(tags["Subject"]), tags["Rating"], tags["Description"]) == ({"old", "theirs"}, 5, "Theirs")
    assert (tags["GPSLatitude"], tags["GPSAltitude"], tags.get("City")) == (41.9, 20, None)


def test_undo_with_directory_reverts_only_its_part(harness, photo_directory):
    for name in ("rome/a.jpg", "rome2/a.jpg"):
        write_photo(photo_directory / name)
    harness.write_edits(ADD_TAG)
    assert harness.library.undo_last_write(photo_directory / "rome").removed == [photo_directory / "rome/a.jpg.xmp"]
    assert harness.library.undo_last_write(photo_directory / "rome") is None
    assert str(harness.library.undo_last_write()).endswith("Sidecars: 1 removed.")


def test_undo_reports_missing_directory_and_relinks_it_at_given_path(harness, photo_directory):
    for name in ("a.jpg", "b.jpg"):
        write_photo(photo_directory / "before" / name)
    harness.write_edits(ADD_TAG)
    (photo_directory / "before").rename(photo_directory / "after")
    report = harness.library.undo_last_write()
    assert [(failure.path.name, "2 sidecars" in failure.cause) for failure in report.failures] == [("before", True)]
    assert str(report).startswith("Could not undo")
    assert run_cli("undo", photo_directory / "after").exit_code == 0
    assert sorted(harness.read_files()) == ["after/a.jpg", "after/b.jpg"]


def test_undo_relinks_photo_renamed_with_its_sidecar(harness, photo_directory):
    write_photo(photo_directory / "a.jpg")
    harness.write_edits(ADD_TAG)
    for extension in (".jpg", ".jpg.xmp"):
        (photo_directory / f"a{extension}").rename(photo_directory / f"harbour{extension}")
    assert harness.library.undo_last_write().removed == [photo_directory / "harbour.jpg.xmp"]


def test_new_photo_at_previous_path_keeps_its_sidecar(harness, photo_directory):
    write_photo(photo_directory / "card" / "a.jpg", taken="2019-05-03T14:21:07")
    harness.write_edits(ADD_TAG)
    (photo_directory / "card").rename(photo_directory / "archive")
    write_photo(photo_directory / "card" / "a.jpg", taken="2020-01-01T10:00:00")
    (photo_directory / "card/a.jpg.xmp").write_bytes(build_packet(build_array("dc:subject", "Anna")))
    harness.scan_photos()
    before = harness.read_files()
    assert harness.library.undo_last_write().removed == [photo_directory / "archive/a.jpg.xmp"]
    assert harness.read_files().items() < before.items()


def test_unparsable_sidecar_is_kept_and_stays_in_journal(harness, photo_directory):
    write_photo(photo_directory / "a.jpg")
    (sidecar,) = harness.write_edits(ADD_TAG).written
    written_content = sidecar.read_bytes()
    sidecar.write_bytes(b"<broken")
    assert harness.library.undo_last_write().failures
    assert sidecar.read_bytes() == b"<broken"
    sidecar.write_bytes(written_content)
    assert harness.library.undo_last_write().removed == [sidecar]


def test_cancelled_write_can_be_undone(harness, photo_directory):
    image = write_photo(photo_directory / "0.jpg").read_bytes()
    for index in range(BATCH_SIZE):
        (photo_directory / f"copy{index}.jpg").write_bytes(image)

    def cancel_after_one_batch(stage, done, total):
        if done:
            raise CancelledError

    with pytest.raises(CancelledError):
        harness.write_edits(ADD_TAG, progress=cancel_after_one_batch)
    assert len(harness.library.undo_last_write().removed) == BATCH_SIZE
    assert len(harness.read_files()) == BATCH_SIZE + 1


def test_undo_relinks_photo_in_subdirectory_and_reports_deleted_ones(harness, photo_directory):
    for name in ("a.jpg", "b.jpg"):
        write_photo(photo_directory / name)
    harness.write_edits(ADD_TAG)
    (photo_directory / "best").mkdir()
    for extension in (".jpg", ".jpg.xmp"):
        (photo_directory / f"a{extension}").rename(photo_directory / f"best/a{extension}")
        (photo_directory / f"b{extension}").unlink()
    report = harness.library.undo_last_write()
    assert (report.removed, report.failures) == ([photo_directory / "best/a.jpg.xmp"], [])
    assert "1 deleted or moved away" in str(report)


def test_find_last_write_describes_only_the_part_under_directory(harness, photo_directory):
    for name in ("rome/a.jpg", "rome/b.jpg", "milan/c.jpg"):
        write_photo(photo_directory / name)
    harness.write_edits(ADD_TAG)
    summary = harness.library.find_last_write(photo_directory / "rome")
    assert (summary.label, summary.sidecar_count) == ("Test", 2)
    assert harness.library.find_last_write(photo_directory / "turin") is None
