import os
import shutil
import subprocess
from datetime import timedelta

import pytest

from geotagger_desktop.catalog.files import load_subtree_signatures
from geotagger_desktop.model import edits
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.settings import SidecarProgram, SidecarSettings
from tests.metadata.xmp.packets import build_array, build_packet, parse_properties
from tests.support import read_exiftool_tags, run_cli, write_photo

CAPTURE_TIME = "2019-05-03T14:21:07"
ADD_TAG = edits.AddTags((("People", "Anna"),))
SET_CHILE_LOCATION = edits.SetLocation(Location(-33.0472, -71.6127, LocationOrigin.USER))


def write_embedded_tags(photo, *assignments):
    subprocess.run(["exiftool", "-q", "-overwrite_original", *assignments, photo], check=True)


def create_raw_jpeg_pair(photo_directory, **jpeg_options):
    """Create a.jpg and a.nef. The RAW is a renamed TIFF, since its pixels are not read."""
    write_photo(photo_directory / "a.tif", taken=CAPTURE_TIME).rename(photo_directory / "a.nef")
    write_photo(photo_directory / "a.jpg", taken=CAPTURE_TIME, **jpeg_options)


def test_exiftool_reads_new_sidecar(harness, photo_directory):
    photo = write_photo(photo_directory / "a.jpg", taken=CAPTURE_TIME, gps=(41.9, 12.5))
    faces = "-RegionInfo={RegionList=[{Name=Bert,Type=Face}]}"
    write_embedded_tags(photo, "-XMP:Rating=4", "-XMP:Label=Red", faces, "-IPTC:Keywords=old", "-IPTC:By-line=Cleo")
    write_embedded_tags(photo, "-XMP:DateCreated=2019:05:03", "-XMP-crs:Exposure2012=1")
    original = photo.read_bytes()
    harness.write_edits(ADD_TAG, SET_CHILE_LOCATION)
    tags = read_exiftool_tags(photo_directory / "a.jpg.xmp")
    assert (tags["Rating"], tags["Label"], tags["RegionName"], tags["Creator"]) == (4, "Red", "Bert", "Cleo")
    assert tags["Subject"] == ["old", "Anna"]
    assert (tags["HierarchicalSubject"], tags["TagsList"]) == (["old", "People|Anna"], ["old", "People/Anna"])
    assert (tags["Country"], tags["CountryCode"]) == ("Chile", "CL")
    assert not tags.keys() & {"DateCreated", "Exposure2012"}
    assert tags["DateTimeOriginal"] == read_exiftool_tags(photo)["DateTimeOriginal"]
    assert b">33,2.832000S<" in (photo_directory / "a.jpg.xmp").read_bytes()
    assert photo.read_bytes() == original


def test_set_location_removes_properties_of_previous_gps_fix(harness, photo_directory):
    write_photo(photo_directory / "a.jpg")
    gps = {"exif_GPSLatitude": "41.9", "exif_GPSLatitudeRef": "N", "exif_GPSLongitude": "12.5"}
    (photo_directory / "a.jpg.xmp").write_bytes(
        build_packet(**gps, exif_GPSAltitude="20/1", exif_GPSImgDirection="90/1")
    )
    harness.write_edits(SET_CHILE_LOCATION)
    tags = read_exiftool_tags(photo_directory / "a.jpg.xmp", "-XMP:GPS*")
    assert tags.keys() == {"SourceFile", "GPSLatitude", "GPSLongitude", "GPSImgDirection", "GPSVersionID"}
    assert tags["GPSLatitude"] == pytest.approx(-33.0472)


def test_repeated_automatic_write_is_no_op(harness, photo_directory):
    write_photo(photo_directory / "a.jpg", taken=CAPTURE_TIME, gps=(41.9, 12.5))
    apply_suggestions = edits.ApplySuggestions((("Places", "Italy"),), (("dog",),))
    harness.write_edits(apply_suggestions)
    first_stat = (photo_directory / "a.jpg.xmp").stat()
    report = harness.write_edits(apply_suggestions)
    assert (report.written, report.unchanged_count, (photo_directory / "a.jpg.xmp").stat().st_ino) == (
        [],
        1,
        first_stat.st_ino,
    )
    assert harness.read_metadata().location.origin is LocationOrigin.MEASURED
    assert harness.library.undo_last_write().removed == [photo_directory / "a.jpg.xmp"]


def test_removed_values_hide_embedded_values(harness, photo_directory):
    write_embedded_tags(
        write_photo(photo_directory / "a.jpg", gps=(41.9, 12.5)), "-XMP:Subject=old", "-XMP:Description=Old"
    )
    harness.write_edits(edits.RemoveTags((("old",),)), edits.SetCaption(""), edits.ClearLocation())
    metadata = harness.read_metadata()
    assert (metadata.keywords, metadata.caption, metadata.location) == ((), None, None)


def test_shifted_time_keeps_utc_offset(harness, photo_directory):
    write_photo(photo_directory / "a.jpg", taken=CAPTURE_TIME, offset="+02:00")
    harness.write_edits(edits.ShiftTime(timedelta(hours=1)))
    assert read_exiftool_tags(photo_directory / "a.jpg.xmp")["DateTimeOriginal"] == "2019:05:03 15:21:07+02:00"


def test_sidecar_modified_after_scan_is_merged(harness, photo_directory):
    write_photo(photo_directory / "a.jpg")
    scanned_photos = harness.scan_photos()
    gps = {"exif_GPSLatitude": "1,0N", "exif_GPSLongitude": "2,0E"}
    (photo_directory / "a.jpg.xmp").write_bytes(
        build_packet(build_array("dc:subject", "theirs"), xmp_Rating="5", **gps)
    )
    harness.write_edits(ADD_TAG, edits.SetLocation(Location(5, 5, LocationOrigin.ACCEPTED, 9.0)), photos=scanned_photos)
    tags = read_exiftool_tags(photo_directory / "a.jpg.xmp")
    assert (tags["Subject"], tags["Rating"], tags["GPSLatitude"]) == (["theirs", "Anna"], 5, 1)


def test_both_sidecars_are_updated_and_keep_their_precedence(harness, photo_directory):
    write_photo(photo_directory / "a.jpg")
    for index, name in enumerate(["a.xmp", "a.jpg.xmp"]):
        (photo_directory / name).write_bytes(build_packet(build_array("dc:subject", name), photoshop_City=name))
        os.utime(photo_directory / name, (2000 - index * 100,) * 2)
    harness.write_edits(ADD_TAG)
    for name in ("a.xmp", "a.jpg.xmp"):
        tags = read_exiftool_tags(photo_directory / name)
        assert (set(tags["Subject"]), tags["City"]) == ({"a.xmp", "a.jpg.xmp", "Anna"}, name)
    assert harness.read_metadata().place.city == "a.xmp"
    harness.library.undo_last_write()
    assert harness.read_metadata().place.city == "a.xmp"


def test_time_shift_applies_to_both_files_of_pair(harness, photo_directory):
    create_raw_jpeg_pair(photo_directory)
    (photo_directory / "a.xmp").write_bytes(build_packet())
    assert harness.write_edits(edits.ShiftTime(timedelta(hours=1))).written == [
        photo_directory / "a.jpg.xmp",
        photo_directory / "a.xmp",
    ]
    assert harness.read_metadata().capture_time.iso_text == "2019-05-03T15:21:07"


def test_raw_gets_place_names_of_its_jpeg_but_no_position(harness, photo_directory):
    create_raw_jpeg_pair(photo_directory, gps=(41.87, 12.53))
    harness.write_edits(edits.ApplySuggestions(), edits.SetLocation(Location(5, 5, LocationOrigin.ACCEPTED, 9.0)))
    tags = read_exiftool_tags(photo_directory / "a.nef.xmp")
    assert (tags["City"], tags.get("GPSLatitude")) == ("Rome", None)
    assert harness.read_metadata().location.origin is LocationOrigin.MEASURED


@pytest.mark.parametrize(
    ("program", "other_sidecar", "expected_name"),
    [
        (SidecarProgram.AUTO, None, "a.JPG.xmp"),
        (SidecarProgram.AUTO, "b.xmp", "a.xmp"),
        (SidecarProgram.AUTO, "b.jpg.xmp", "a.JPG.xmp"),
        (SidecarProgram.CAPTUREONE, "b.jpg.xmp", "a.xmp"),
        (SidecarProgram.DARKTABLE, "b.xmp", "a.JPG.xmp"),
    ],
)
def test_sidecar_name_follows_program_and_directory(harness, photo_directory, program, other_sidecar, expected_name):
    write_photo(photo_directory / "a.JPG")
    photos = harness.scan_photos()
    if other_sidecar:
        write_photo(photo_directory / "b.jpg")
        (photo_directory / other_sidecar).write_bytes(build_packet())
    harness.library.settings.save(SidecarSettings(program))
    assert harness.write_edits(ADD_TAG, photos=photos).written == [photo_directory / expected_name]


def test_short_name_is_not_used_if_another_photo_has_the_stem(harness, photo_directory):
    write_photo(photo_directory / "a.jpg", taken=CAPTURE_TIME)
    photos = harness.scan_photos()
    write_photo(photo_directory / "a.tif", taken="2001-01-01T00:00:00").rename(photo_directory / "a.nef")
    harness.library.settings.save(SidecarSettings(SidecarProgram.CAPTUREONE))
    assert harness.write_edits(ADD_TAG, photos=photos).written == [photo_directory / "a.jpg.xmp"]


def test_lightroom_gets_short_name_and_jpeg_note(harness, photo_directory):
    create_raw_jpeg_pair(photo_directory)
    harness.write_edits(SET_CHILE_LOCATION)
    harness.library.settings.save(SidecarSettings(SidecarProgram.LIGHTROOM))
    stderr = run_cli("set", photo_directory / "a.jpg", "--add-tag", "People|Anna").stderr
    assert "JPG files" in stderr
    assert "--format folder" in stderr
    tags = read_exiftool_tags(photo_directory / "a.xmp")
    assert (tags["Subject"], tags["GPSLatitude"]) == ("Anna", pytest.approx(-33.0472))


def test_real_sidecars_keep_other_properties_and_undo_exactly(harness, photo_directory, test_data_directory):
    for index, sidecar in enumerate(sorted((test_data_directory / "formats" / "sidecars").glob("*.xmp"))):
        write_photo(photo_directory / f"{index}.jpg")
        shutil.copy(sidecar, photo_directory / f"{index}.jpg.xmp")
    before = harness.read_files()
    report = harness.write_edits(ADD_TAG)
    assert len(report.written) == len(before) // 2
    for path in report.written:
        old, new = parse_properties(before[path.name]), parse_properties(path.read_bytes())
        changed = {name.split("}")[1] for name in old | new if old.get(name) != new.get(name)}
        assert changed == {"subject", "hierarchicalSubject", "TagsList", "Baseline"}
    harness.library.undo_last_write()
    assert harness.read_files() == before


def test_darktable_note_names_keyword_with_comma(harness, photo_directory):
    write_photo(photo_directory / "a.jpg")
    harness.library.settings.save(SidecarSettings(SidecarProgram.DARKTABLE))
    assert not harness.write_edits(ADD_TAG).notes
    assert "Paris, France" in harness.write_edits(edits.AddTags((("Paris, France",),))).notes[0]


def test_removed_keyword_is_removed_from_digikam_fallback_lists(harness, photo_directory):
    write_photo(photo_directory / "a.jpg")
    people, other_keyword = (
        '<Category Assigned="0">People<Category Assigned="1">Anna</Category></Category>',
        "Only here",
    )
    tree = f'<Categories>{people}<Category Assigned="1">{other_keyword}</Category></Categories>'
    lists = (
        build_array("digiKam:TagsList", "People/Anna"),
        build_array("MicrosoftPhoto:LastKeywordXMP", "People/Anna"),
    )
    (sidecar := photo_directory / "a.jpg.xmp").write_bytes(build_packet(*lists, acdsee_categories=tree))
    harness.write_edits(edits.RemoveTags((("Anna",),)))
    tags = read_exiftool_tags(sidecar)
    assert (tags["Categories"], tags.get("LastKeywordXMP") or None) == (tree.replace(people, ""), None)


def test_set_ignores_sidecars_of_listed_files(photo_directory):
    write_photo(photo_directory / "a.jpg")
    for tag in ("one", "two"):
        assert run_cli("set", *photo_directory.iterdir(), "--add-tag", tag).exit_code == 0
    assert read_exiftool_tags(photo_directory / "a.jpg.xmp")["Subject"] == ["one", "two"]


def test_set_rejects_sidecar_without_its_photo(photo_directory):
    run_cli("set", write_photo(photo_directory / "a.jpg"), "--add-tag", "one")
    assert run_cli("set", photo_directory / "a.jpg.xmp", "--add-tag", "three").exit_code == 1


def test_removing_last_keyword_leaves_no_empty_item(harness, photo_directory):
    write_photo(photo_directory / "a.jpg")
    harness.write_edits(ADD_TAG)
    harness.write_edits(edits.RemoveTags(ADD_TAG.paths))
    tags = read_exiftool_tags(photo_directory / "a.jpg.xmp")
    assert not any(tags.get(name) for name in ("Subject", "HierarchicalSubject", "TagsList"))


def test_write_is_visible_in_open_workspace_without_scan(harness, photo_directory):
    write_photo(photo_directory / "a.jpg")
    workspace = harness.library.open_directory(photo_directory)
    workspace.scan()
    harness.library.write("Test", [(photo, [ADD_TAG]) for photo in harness.scan_photos()])
    assert [state.photo.metadata.flat_keywords for state in workspace.search()] == [("Anna",)]


@pytest.mark.parametrize("operation", ["write", "undo"])
def test_written_file_is_invalidated_in_catalog(harness, service_context, photo_directory, operation):
    for name in ("a.jpg", "b.jpg"):
        write_photo(photo_directory / name)
    photos, _ = harness.library.identify_files([photo_directory / "a.jpg"])
    if operation == "undo":
        harness.write_edits(ADD_TAG, photos=photos)
    harness.scan_photos()
    if operation == "undo":
        harness.library.undo_last_write()
    else:
        harness.write_edits(ADD_TAG, photos=photos)
    with service_context.catalog.read() as connection:
        signatures = load_subtree_signatures(connection, photo_directory)
    outdated_paths = [path for path, signature in signatures.items() if signature.endswith("outdated")]
    assert outdated_paths == [bytes(photo_directory / "a.jpg")]
