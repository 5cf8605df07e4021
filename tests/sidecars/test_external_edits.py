"""Edits that another program makes to a photo or to one keyword list after the sidecar was written."""

import json
import shutil

import pytest

from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.model import edits
from geotagger_desktop.model.location import Location, LocationOrigin, Place
from tests.export.factories import write_tags
from tests.support import read_exiftool_tags, run_cli, write_photo

ADD_BOAT = edits.AddTags((("boat",),))
ACCEPTED_ESTIMATE = Location(45.4341, 12.3388, LocationOrigin.ACCEPTED, 1.0, "near its neighbours")
PARIS_GPS = ("-GPSLatitude=48.8566", "-GPSLatitudeRef=N", "-GPSLongitude=2.3522", "-GPSLongitudeRef=E")
OLD_VALUES = {"Description": "old", "Title": "old", "Rating": 1, "Label": "Red", "Creator": "Old", "City": "Oldtown"}
NEW_VALUES = {"Description": "new", "Title": "new", "Rating": 5, "Label": "Blue", "Creator": "New", "City": "Newtown"}


def write_xmp(path, values):
    write_tags(path, *(f"-XMP:{name}={value}" for name, value in values.items()))


def read_xmp(path):
    tags = read_exiftool_tags(path, "-XMP:all")
    return {name: tags.get(name) for name in NEW_VALUES}


def remove_baseline(sidecar):
    """Make `sidecar` equal to one from version 0.1.0."""
    document = XmpDocument.parse(sidecar.read_bytes())
    document.remove_properties(names.BASELINE_MARK)
    sidecar.write_bytes(document.to_bytes())


@pytest.fixture
def photo(photo_directory):
    return write_photo(photo_directory / "a.jpg", "2024-05-03T10:00:00")


@pytest.fixture
def sidecar(photo_directory):
    return photo_directory / "a.jpg.xmp"


@pytest.fixture
def edited_photo(harness, photo):
    write_xmp(photo, OLD_VALUES | {"Subject": "draft"})
    harness.write_edits(ADD_BOAT)
    write_xmp(photo, NEW_VALUES | {"Subject": "Anna"})
    return photo


def test_scan_shows_later_embedded_values(harness, edited_photo):
    metadata = harness.read_metadata()
    assert (metadata.caption, metadata.title, metadata.place.city) == ("new", "new", "Newtown")
    assert metadata.flat_keywords == ("boat", "Anna")


@pytest.mark.parametrize("options", [(), ("--max-size", "64")])
def test_export_has_later_embedded_values(edited_photo, photo_directory, tmp_path, options):
    run_cli("export", photo_directory, "--to", tmp_path / "output", *options)
    assert read_xmp(tmp_path / "output" / "a.jpg") == NEW_VALUES


def test_next_write_refreshes_sidecar_even_without_a_change(harness, edited_photo, sidecar):
    harness.write_edits(ADD_BOAT)
    assert read_xmp(sidecar) == NEW_VALUES
    assert read_exiftool_tags(sidecar)["TagsList"] == ["boat", "Anna"]
    assert not harness.write_edits(ADD_BOAT).written


def test_copies_are_recognized_after_another_program_rewrote_sidecar(harness, photo, sidecar):
    region = "-RegionInfo={{RegionList=[{{Name={},Type=Face,Area={{X=0.5,Y=0.5,W=0.1,H=0.1}}}}]}}"
    write_tags(photo, region.format("Anna"))
    harness.write_edits(ADD_BOAT)
    write_tags(sidecar, "-api", "Compact=Shorthand", "-XMP:Label=Red")
    write_tags(photo, region.format("Bert"))
    harness.write_edits(ADD_BOAT)
    assert read_exiftool_tags(sidecar)["RegionName"] == "Bert"


def test_values_new_to_photo_are_copied_at_next_write(harness, photo, sidecar):
    harness.write_edits(ADD_BOAT)
    write_xmp(photo, NEW_VALUES)
    harness.write_edits(ADD_BOAT)
    assert read_xmp(sidecar) == NEW_VALUES


def test_values_edited_in_sidecar_take_precedence(harness, edited_photo, sidecar):
    write_xmp(sidecar, {"Description": "mine", "Rating": 3})
    harness.write_edits(ADD_BOAT)
    assert read_xmp(sidecar) == NEW_VALUES | {"Description": "mine", "Rating": 3}


def test_caption_set_back_to_previous_value_is_kept(harness, edited_photo):
    harness.write_edits(edits.SetCaption("old"))
    assert harness.read_metadata().caption == "old"


def test_removed_embedded_keyword_stays_removed(harness, edited_photo):
    harness.write_edits(edits.RemoveTags((("Anna",),)))
    assert harness.read_metadata().flat_keywords == ("boat",)


def test_stripping_photo_keeps_copies(harness, photo):
    write_xmp(photo, {"Description": "old", "Subject": "draft"})
    harness.write_edits(ADD_BOAT)
    write_tags(photo, "-all=")
    assert (harness.read_metadata().caption, harness.read_metadata().flat_keywords) == ("old", ("draft", "boat"))


def test_deleting_takeout_record_keeps_copies(harness, photo, photo_directory):
    write_xmp(photo, {"Description": "old", "Subject": "draft"})
    record = photo_directory / "a.jpg.json"
    record.write_text(json.dumps({"photoTakenTime": {}, "description": "imported", "people": [{"name": "Anna"}]}))
    harness.write_edits(ADD_BOAT)
    record.unlink()
    assert (harness.read_metadata().caption, harness.read_metadata().flat_keywords) == (
        "imported",
        ("draft", "Anna", "boat"),
    )


def test_sidecar_without_baseline_takes_precedence(harness, edited_photo, sidecar):
    remove_baseline(sidecar)
    assert (harness.read_metadata().caption, harness.read_metadata().flat_keywords) == ("old", ("draft", "boat"))


def test_undo_of_merged_write_keeps_later_embedded_caption(harness, edited_photo, sidecar):
    harness.write_edits(edits.SetCaption("mine"), edits.SetLocation(ACCEPTED_ESTIMATE))
    write_xmp(sidecar, {"Rating": 2})
    harness.library.undo_last_write()
    assert (harness.read_metadata().caption, "DateTimeOriginal" in read_exiftool_tags(sidecar)) == ("new", False)


def test_later_embedded_position_replaces_accepted_estimate_and_its_names(harness, photo, sidecar):
    harness.write_edits(edits.SetLocation(ACCEPTED_ESTIMATE), edits.ApplySuggestions((("Places", "Italy"),), ()))
    write_tags(photo, *PARIS_GPS)
    metadata = harness.read_metadata()
    assert (metadata.location.origin, metadata.place, metadata.keywords) == (LocationOrigin.MEASURED, Place(), ())
    harness.write_edits(ADD_BOAT)
    assert not {"GPSLatitude", "Country"} & read_exiftool_tags(sidecar).keys()


def test_user_position_takes_precedence_over_later_embedded_position(harness, photo):
    user_location = Location(45.4341, 12.3388, LocationOrigin.USER)
    harness.write_edits(edits.SetLocation(user_location))
    write_tags(photo, *PARIS_GPS)
    assert harness.read_metadata().location == user_location


def test_later_embedded_city_replaces_automatic_city(harness, photo):
    write_tags(photo, *PARIS_GPS)
    harness.write_edits(edits.ApplySuggestions((), ()))
    write_xmp(photo, {"City": "Parigi"})
    harness.write_edits(edits.ApplySuggestions((), ()))
    assert (harness.read_metadata().place.city, harness.read_metadata().place.country) == ("Parigi", "France")


def test_later_embedded_date_replaces_copied_date(harness, photo, sidecar):
    harness.write_edits(edits.SetLocation(ACCEPTED_ESTIMATE))
    write_tags(photo, "-DateTimeOriginal=2024:05:03 11:30:00")
    assert harness.read_metadata().capture_time.iso_text == "2024-05-03T11:30:00"
    harness.write_edits(edits.SetLocation(ACCEPTED_ESTIMATE))
    assert read_exiftool_tags(sidecar)["DateTimeOriginal"] == "2024:05:03 11:30:00"


@pytest.mark.parametrize("has_baseline", [True, False])
def test_automatic_tag_removed_from_tags_list_is_not_added_again(harness, photo, sidecar, has_baseline):
    apply_suggestions = edits.ApplySuggestions((), (("dog",),))
    harness.write_edits(apply_suggestions, ADD_BOAT)
    if not has_baseline:
        remove_baseline(sidecar)
    write_tags(sidecar, "-TagsList-=dog")
    for _ in range(2):
        harness.write_edits(apply_suggestions)
        assert harness.read_metadata().flat_keywords == ("boat",)


def test_tag_removed_from_one_of_two_sidecars_stays_removed(harness, photo, sidecar, photo_directory):
    harness.write_edits(edits.AddTags((("Bob",), ("dog",))))
    shutil.copy(sidecar, photo_directory / "a.xmp")
    write_tags(sidecar, "-TagsList-=Bob")
    harness.write_edits(ADD_BOAT)
    assert [read_exiftool_tags(path)["TagsList"] for path in (sidecar, photo_directory / "a.xmp")] == [
        ["dog", "boat"]
    ] * 2


def test_lightroom_style_edit_adds_and_removes_keywords(harness, photo, sidecar):
    harness.write_edits(edits.AddTags((("Bob",), ("dog",))))
    write_tags(
        sidecar, *(f"-{name}{change}" for name in ("Subject", "HierarchicalSubject") for change in ("-=Bob", "+=cat"))
    )
    assert set(harness.read_metadata().flat_keywords) == {"dog", "cat"}


def test_new_sidecar_copies_iptc_credits(harness, photo, sidecar):
    expected = {"Headline": "Flood", "Credit": "Agency", "Source": "Archive"}
    write_tags(photo, *(f"-IPTC:{name}={value}" for name, value in expected.items()))
    harness.write_edits(ADD_BOAT)
    assert expected.items() <= read_exiftool_tags(sidecar).items()


@pytest.mark.parametrize(("deleted", "expected"), [(["dog"], {"beach"}), (["dog", "beach"], {"dog", "beach"})])
def test_externally_deleted_tag_is_not_added_again_unless_all_were_deleted(harness, photo, sidecar, deleted, expected):
    tags = (("dog",), ("beach",))
    harness.write_edits(edits.ApplySuggestions((), tags))
    write_tags(
        sidecar, *(f"-XMP:{name}-={tag}" for name in ("Subject", "HierarchicalSubject", "TagsList") for tag in deleted)
    )
    for _ in range(2):
        harness.write_edits(edits.ApplySuggestions((), (*tags, ("sea",))))
        assert set(harness.read_metadata().flat_keywords) == {*expected, "sea"}
