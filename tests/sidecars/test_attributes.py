"""The rating, label, title, credits and altitude in sidecars, with ExifTool and darktable as the other programs."""

import shutil

import pytest

from geotagger_desktop.model import edits
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.metadata import REJECTED
from tests.export.factories import VENICE, write_tags
from tests.metadata.xmp.packets import build_packet
from tests.sidecars.test_darktable import run_darktable
from tests.support import read_exiftool_tags, write_photo

EDITS = (
    edits.SetRating(4),
    edits.SetLabel("green"),
    edits.SetTitle("Ferry <&> wharf"),
    edits.SetCreator("Ann;Bert "),
    edits.SetCopyright("© 2016"),
    edits.SetAltitude(-3.5),
)
EDITED_VALUES = (4, "Green", "Ferry <&> wharf", "Ann; Bert", "© 2016", -3.5)
CLEARING_EDITS = (
    edits.SetRating(0),
    edits.SetLabel(""),
    edits.SetTitle(""),
    edits.SetCreator(""),
    edits.SetCopyright(""),
    edits.SetAltitude(None),
)
EMBEDDED_TAGS = ("-XMP:Rating=2", "-XMP:Label=Red", "-XMP:Title=Old", "-Artist=Cleo", "-EXIF:Copyright=Hers")
EMBEDDED_VALUES = (2, "Red", "Old", "Cleo", "Hers", 120)
ROME = edits.SetLocation(Location(41.9, 12.5, LocationOrigin.USER))


def get_values(metadata):
    return metadata.rating, metadata.label, metadata.title, metadata.creator, metadata.copyright, metadata.altitude_m


@pytest.fixture
def photo(photo_directory):
    path = write_photo(photo_directory / "a.jpg", "2024-05-03 10:00", VENICE)
    write_tags(path, *EMBEDDED_TAGS, "-GPSAltitude=120", "-GPSAltitudeRef#=0")
    return path


@pytest.fixture
def sidecar(photo_directory):
    return photo_directory / "a.jpg.xmp"


def test_embedded_values_survive_sidecar_creation(harness, photo):
    assert get_values(harness.read_metadata()) == EMBEDDED_VALUES
    harness.write_edits(edits.AddTags((("sea",),)))
    assert get_values(harness.read_metadata()) == EMBEDDED_VALUES


def test_exiftool_reads_written_values(harness, photo, sidecar):
    harness.write_edits(*EDITS)
    assert get_values(harness.read_metadata()) == EDITED_VALUES
    tags = read_exiftool_tags(sidecar)
    actual = [tags[name] for name in ("Rating", "Label", "Title", "Creator", "Rights", "GPSAltitude")]
    assert actual == [4, "Green", "Ferry <&> wharf", ["Ann", "Bert"], "© 2016", -3.5]


def test_cleared_values_hide_embedded_ones_after_later_writes(harness, photo):
    harness.write_edits(*CLEARING_EDITS)
    harness.write_edits(edits.AddTags((("sea",),)))
    assert get_values(harness.read_metadata()) == (0, None, None, None, None, None)


def test_repeated_write_changes_no_byte(harness, photo):
    harness.write_edits(*EDITS)
    contents = harness.read_files()
    harness.write_edits(*EDITS)
    assert harness.read_files() == contents


@pytest.mark.parametrize(
    ("assignments", "expected"),
    [
        (["-XMP:Rating=-1"], (REJECTED, None)),
        (["-XMP:Rating=3", "-XMP-digiKam:PickLabel=1"], (REJECTED, None)),
        (["-XMP:Rating=3", "-XMP-digiKam:PickLabel=3", "-XMP-digiKam:ColorLabel=3"], (3, "Yellow")),
        (["-XMP:Rating=3.5", "-XMP:Label=blue"], (4, "Blue")),
        (["-XMP:Rating=99", "-XMP:Label=None"], (0, None)),
        (["-XMP:Label=To print", "-XMP-digiKam:ColorLabel=0"], (0, "To print")),
    ],
)
def test_conventions_of_other_programs_are_read(harness, photo_directory, sidecar, assignments, expected):
    write_photo(photo_directory / "a.jpg")
    sidecar.write_bytes(build_packet())
    write_tags(sidecar, *assignments)
    assert get_values(harness.read_metadata())[:2] == expected


def test_lightroom_reject_flag_and_translated_label_are_read(harness, photo_directory, sidecar):
    write_photo(photo_directory / "a.jpg")
    packet = build_packet(xmp_Rating="3", xmp_Label="Rot", photoshop_LabelColor="red")
    flag = b'<rdf:Description xmlns:dm="http://ns.adobe.com/xmp/1.0/DynamicMedia/" dm:pick="-1"'
    sidecar.write_bytes(packet.replace(b"<rdf:Description", flag, 1))
    assert get_values(harness.read_metadata())[:2] == (REJECTED, "Red")


@pytest.mark.parametrize(("assignment", "expected"), [("-XMP:Rating=3", 3), ("-XMP:Rating=0", 0), ("-PickLabel=0", 0)])
def test_any_program_can_withdraw_a_rejection(harness, photo, sidecar, assignment, expected):
    harness.write_edits(edits.SetRating(REJECTED))
    assert (read_exiftool_tags(sidecar)["Rating"], read_exiftool_tags(sidecar)["PickLabel"]) == (-1, 1)
    write_tags(sidecar, assignment)
    assert harness.read_metadata().rating == expected


def test_stars_keep_a_pick_flag(harness, photo, sidecar):
    harness.write_edits(edits.SetRating(1))
    write_tags(sidecar, "-PickLabel=3")
    harness.write_edits(edits.SetRating(5))
    assert read_exiftool_tags(sidecar)["PickLabel"] == 3


@pytest.mark.parametrize("original_tags", [EMBEDDED_TAGS, ("-XMP:Rating=0",)])
def test_later_edit_of_photo_replaces_copied_values(harness, photo_directory, sidecar, original_tags):
    write_tags(photo := write_photo(photo_directory / "a.jpg"), *original_tags)
    harness.write_edits(edits.AddTags((("sea",),)))
    write_tags(photo, "-XMP:Rating=5", "-XMP:Label=Blue", "-XMP:Title=New", "-Artist=Dan", "-EXIF:Copyright=His")
    assert get_values(harness.read_metadata()) == (5, "Blue", "New", "Dan", "His", None)
    harness.write_edits(edits.AddTags((("sky",),)))
    tags = read_exiftool_tags(sidecar)
    assert [tags[name] for name in ("Rating", "Label", "Creator", "Rights")] == [5, "Blue", "Dan", "His"]


def test_later_edit_of_photo_keeps_user_values(harness, photo):
    harness.write_edits(*EDITS)
    write_tags(photo, "-XMP:Rating=5", "-XMP:Label=Blue", "-Artist=Dan", "-PickLabel=1")
    harness.write_edits(edits.AddTags((("sky",),)))
    assert get_values(harness.read_metadata()) == EDITED_VALUES


@pytest.mark.parametrize("has_sidecar", [False, True])
def test_undo_keeps_only_later_external_edit(harness, photo, sidecar, has_sidecar):
    if has_sidecar:
        harness.write_edits(edits.AddTags((("sea",),)))
    harness.write_edits(*EDITS)
    write_tags(sidecar, "-XMP:Rights=Theirs")
    harness.library.undo_last_write()
    assert get_values(harness.read_metadata()) == (2, "Red", "Old", "Cleo", "Theirs", 120)


@pytest.mark.parametrize(
    ("position_edits", "expected"),
    [
        ((ROME,), None),
        ((ROME, edits.SetAltitude(21)), 21),
        ((ROME, edits.SetAltitude(120)), 120),
        ((edits.ClearLocation(),), None),
    ],
)
def test_move_drops_altitude_unless_one_is_set(harness, photo, position_edits, expected):
    harness.write_edits(*position_edits)
    assert harness.read_metadata().altitude_m == expected


@pytest.mark.parametrize("name", ["a.jpg.xmp", "a.tif.xmp"])
def test_external_edit_of_either_file_applies_to_pair(harness, photo_directory, name):
    for suffix in ("jpg", "tif"):
        write_photo(photo_directory / f"a.{suffix}", "2024-05-03 10:00")
    harness.write_edits(edits.SetRating(4), edits.SetLabel("Red"))
    write_tags(photo_directory / name, "-XMP:Rating=2", "-XMP:Label=")
    assert get_values(harness.read_metadata())[:2] == (2, None)


@pytest.mark.skipif(not shutil.which("darktable-cli"), reason="darktable is not installed")
@pytest.mark.parametrize(("script", "label"), [("image.blue = true", "Blue"), ("", None)])
def test_values_round_trip_with_darktable(harness, photo, tmp_path, script, label):
    show = """
    for _, name in ipairs({"rating", "red", "green", "purple", "title", "creator", "rights", "elevation"}) do
        print("shows " .. name .. "=" .. tostring(image[name]))
    end
    """
    harness.write_edits(*EDITS, edits.SetRating(REJECTED))
    change = f'image.green = false; {script} image.creator = "Dan"; image.rating = 3'
    assert run_darktable(photo, tmp_path / "first", show + change) >= {
        *("rating=-1", "red=false", "green=true", "title=Ferry <&> wharf"),
        *("creator=Ann, Bert", "rights=© 2016", "elevation=-3.5"),
    }
    assert get_values(harness.read_metadata()) == (3, label, "Ferry <&> wharf", "Dan", "© 2016", -3.5)
    harness.write_edits(edits.SetLabel("Purple"))
    assert harness.read_metadata().label == "Purple"
    assert run_darktable(photo, tmp_path / "second", show) >= {"rating=3", "green=false", "purple=true"}
