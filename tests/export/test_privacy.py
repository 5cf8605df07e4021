import struct

import av
import pytest

from geotagger_desktop.export.redaction import PlaceRedactor
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.packs.world import open_world_pack
from tests.export.factories import (
    STILL_EXTENSIONS,
    VENICE,
    create_located_still,
    create_located_video,
    create_video,
    find_place_tags,
    read_all_tags,
    read_pixels,
    write_tags,
)
from tests.metadata.clip_factories import SONY_XML
from tests.support import read_exiftool_tags, run_cli, write_photo

PLACE_STRINGS = (b"Venezia", b"Venice", b"Veneto", b"Italy", b"45.43", b"45,26")


@pytest.fixture(scope="module")
def template_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("telling")
    for extension in STILL_EXTENSIONS:
        create_located_still(directory / f"{extension}.{extension}")
    clip = create_located_video(directory / "clip.mp4").read_bytes()
    # A motion photo: the clip follows the picture.
    (directory / "Venezia 1.jpg").write_bytes((directory / "jpg.jpg").read_bytes() + clip)
    return directory


@pytest.fixture
def located_directory(template_directory, photo_directory):
    for path in template_directory.iterdir():
        (photo_directory / path.name).write_bytes(path.read_bytes())
    run_cli("tag", photo_directory, "--use", "time", "--write")
    return photo_directory


def find_place_strings(photo_directory):
    files = [path for path in photo_directory.rglob("*") if path.is_file()]
    assert files
    return [
        (path.name, place_string)
        for path in files
        for place_string in PLACE_STRINGS
        if place_string in path.read_bytes() + bytes(path)
    ]


def test_plain_export_contains_place_strings(located_directory, output_path):
    run_cli("export", located_directory, "--to", output_path)
    assert (
        {name for name, _ in find_place_strings(output_path)}
        == {name for name, _ in find_place_tags(output_path)}
        == {path.name for path in output_path.iterdir()}
    )


def test_stripping_removes_place_and_preserves_other_metadata(located_directory, output_path):
    result = run_cli("export", located_directory, "--to", output_path, "--strip-location", "--subfolders", "place")
    assert result.exit_code == 0
    assert find_place_strings(output_path) == find_place_tags(output_path) == []
    copies = output_path / "No place"
    assert "tif.tif: converted to JPEG" in result.stderr
    for extension in set(STILL_EXTENSIONS) - {"tif"}:
        assert read_pixels(copies / f"{extension}.{extension}") == read_pixels(
            located_directory / f"{extension}.{extension}"
        )
    tags = read_exiftool_tags(copies / "Photo.jpg")
    assert (tags["Subject"], tags["Rating"], tags["Rights"]) == ("cake", 4, "Mine")
    assert tags["DateTimeOriginal"] == "2024:05:03 10:00:00"
    with av.open(str(copies / "clip.mp4")) as container:
        assert len(list(container.decode(video=0))) == 10


@pytest.mark.parametrize("format_name", ["html", "csv"])
def test_stripping_applies_to_gallery_and_csv(located_directory, output_path, format_name):
    renamed = located_directory.rename(located_directory.with_name("Venice 2024"))
    run_cli("export", renamed, "--to", output_path / "result", "--format", format_name, "--strip-location")
    assert find_place_strings(output_path) == []


def test_map_format_rejects_strip_location(trip_directory, output_path):
    assert run_cli("export", trip_directory, "--to", output_path, "--format", "gpx", "--strip-location").exit_code == 2
    assert not output_path.exists()


def test_cleared_position_is_private(located_directory, output_path):
    run_cli("set", *[path for path in located_directory.iterdir() if path.suffix != ".xmp"], "--clear-location")
    assert "private position" in run_cli("export", located_directory, "--to", output_path).stderr
    assert find_place_strings(output_path) == find_place_tags(output_path) == []


def test_private_zone_redacts_only_photos_inside_it(located_directory, output_path):
    write_photo(located_directory / "away.jpg", gps=(-33.8568, 151.2153))
    assert run_cli("private", "add", "Home", "--location", "45.435,12.34").exit_code == 0
    assert "Home" in run_cli("private", "list").stdout
    run_cli("export", located_directory, "--to", output_path / "copies")
    run_cli("export", located_directory, "--to", output_path / "points.geojson")
    assert find_place_strings(output_path) == []
    assert {name for name, _ in find_place_tags(output_path / "copies")} == {"away.jpg"}


def test_removed_zone_no_longer_redacts(located_directory, output_path):
    assert run_cli("private", "add", "Home", "--location", "45.435,12.34").exit_code == 0
    run_cli("private", "remove", "Home")
    run_cli("export", located_directory, "--to", output_path / "open.geojson")
    assert find_place_strings(output_path)


def test_duplicate_zone_name_is_rejected():
    run_cli("private", "add", "Home", "--place", "Venice, Italy")
    assert "already" in run_cli("private", "add", "Home", "--location", "1,1").stderr
    assert "45.4" in run_cli("private", "list").stdout


def test_moved_photo_loses_old_position(located_directory, output_path):
    run_cli(
        "set",
        *[path for path in located_directory.iterdir() if path.suffix != ".xmp"],
        "--location",
        "-33.8568,151.2153",
    )
    run_cli("export", located_directory, "--to", output_path)
    for name, tags in read_all_tags(output_path).items():
        assert tags["Composite:GPSLatitude" if name[-3:] != "xmp" else "XMP-exif:GPSLatitude"] == pytest.approx(
            -33.8568
        )
        assert not [
            tag for tag, value in tags.items() if "45.43" in str(value) or (value == "Venezia" and "City" in tag)
        ]
    assert not [
        place_string for _, place_string in find_place_strings(output_path) if place_string != b"Venezia"
    ]  # That is the user's own keyword.


def test_moved_photo_loses_old_position_from_foreign_sidecar(photo_directory, output_path):
    run_cli("set", write_photo(photo_directory / "a.jpg"), "--add-tag", "cake")
    old_tags = ["-XMP:GPSLatitude=45.4341", "-XMP:GPSLongitude=12.3388", "-XMP-iptcExt:LocationCreatedCity=Venezia"]
    write_tags(photo_directory / "a.jpg.xmp", *old_tags)
    run_cli("set", photo_directory / "a.jpg", "--location", "-33.8568,151.2153")
    run_cli("export", photo_directory, "--to", output_path)
    assert find_place_strings(output_path) == []
    assert read_exiftool_tags(output_path / "a.jpg")["City"] == "Sydney"


def test_real_files_are_stripped_or_reported(test_data_directory, output_path):
    images = test_data_directory / "formats" / "images"
    assert len({name for name, tag in find_place_tags(images) if "GPSLatitude" in tag}) > 50
    result = run_cli("export", images, "--to", output_path, "--strip-location")
    assert find_place_tags(output_path) == []
    assert len([path for path in output_path.iterdir() if path.suffix != ".xmp"]) > 0.9 * len(list(images.iterdir()))
    assert result.exit_code == ("Failed: " in result.stderr)


@pytest.fixture(scope="module")
def redactor():
    return PlaceRedactor(open_world_pack(), {"sunset"})


@pytest.mark.parametrize(
    "text",
    [
        "Venezia 2019",
        "a day in paris",
        "we flew to london and back",
        "Florence",
        "big_ben_at_night",
        "smallFiji",
        "Hallstatt",
        "Rome's roofs",
        "東京",
        "45.4341, 12.3388",
    ],
)
def test_place_name_is_detected(redactor, text):
    assert redactor.reveals_place(text, [])


@pytest.mark.parametrize("text", ["Anna on the beach", "IMG_0042", "DJI_0003", "sunset", "a nice day with the kids"])
def test_ordinary_text_is_not_detected(redactor, text):
    assert not redactor.reveals_place(text, [Metadata(Location(*VENICE, LocationOrigin.USER))])


def test_ordinary_word_is_detected_near_its_town(redactor):
    assert redactor.reveals_place("a nice day with the kids", [Metadata(Location(43.7, 7.26, LocationOrigin.USER))])


@pytest.mark.parametrize(
    "text",
    ["Tom and Sarah's wedding", "Forbidden to use for ads", "a falcon's nest on the wall", "a day in the garden"],
)
def test_coincidental_word_sequence_is_not_detected(redactor, text):
    assert not redactor.reveals_place(text, [])


def test_credits_are_kept_unless_they_name_the_place(photo_directory, output_path):
    credit_tags = ["-Artist=Michael Mayer", "-XMP:UsageTerms=Ask first", "-XMP:Label=Red", "-XMP:Credit=Murano Glass"]
    write_tags(write_photo(photo_directory / "a.jpg", gps=VENICE), *credit_tags, "-XMP:CreatorAddress=Calle Larga 1")
    run_cli("export", photo_directory, "--to", output_path, "--strip-location")
    tags = read_exiftool_tags(output_path / "a.jpg")
    assert tags["Artist"] == tags["By-line"] == tags["Creator"] == "Michael Mayer"
    assert (tags["UsageTerms"], tags["Label"]) == ("Ask first", "Red")
    assert not {"Credit", "CreatorAddress"} & tags.keys()


def test_moved_photo_loses_text_about_old_position(photo_directory, output_path):
    home_path = write_photo(photo_directory / "Venezia.jpg", gps=VENICE)
    write_tags(home_path, "-XMP:Location=Calle Larga 1", "-XMP:Subject=Murano", "-XMP:Subject=cake")
    other_path = write_photo(photo_directory / "b.jpg", seed=2)
    run_cli("set", other_path, "--add-tag", "geo:lat=10.5", "--add-tag", "geo:lon=20.5", "--add-tag", "Murano")
    run_cli("private", "add", "Home", "--location", "45.4341,12.3388", "--radius", "0.2")
    run_cli("set", home_path, other_path, "--location", "45.438,12.3388")
    run_cli("export", photo_directory, "--to", output_path)
    tags = read_exiftool_tags(output_path / "Photo.jpg")
    assert (tags["GPSLatitude"], tags["Subject"]) == (pytest.approx(45.438), "cake")
    assert b"Calle Larga" not in (output_path / "Photo.jpg").read_bytes()
    assert read_exiftool_tags(output_path / "b.jpg")["Subject"] == "Murano"


@pytest.mark.parametrize("evidence", ["takeout", "neighbor"])
def test_cleared_photo_without_gps_loses_nearby_place_names(photo_directory, output_path, evidence):
    photo = write_photo(photo_directory / "a.jpg", "2024-05-03 10:00")
    if evidence == "takeout":
        (photo_directory / "a.jpg.json").write_text('{"geoData": {"latitude": 43.7, "longitude": 7.26}}')
    else:
        write_photo(photo_directory / "b.jpg", "2024-05-03 10:05", (43.7, 7.26))
    run_cli("set", photo, "--clear-location", "--caption", "we flew to nice today")
    run_cli("export", photo_directory, "--to", output_path)
    assert b"flew" not in (output_path / "a.jpg").read_bytes()


@pytest.mark.parametrize(("title", "expected_title"), [("Murano days", "Photos"), ("Italy 2024", "Italy 2024")])
def test_title_is_replaced_only_if_it_reveals_private_place(photo_directory, output_path, title, expected_title):
    write_photo(photo_directory / "rome.jpg", gps=(41.9, 12.5))
    run_cli("set", write_photo(photo_directory / "a.jpg", gps=VENICE, seed=2), "--clear-location")
    run_cli("export", photo_directory, "--to", output_path, "--format", "gpx", "--title", title)
    assert f"<name>{expected_title}</name>" in output_path.read_text()


def test_accepted_estimate_is_exported_without_its_reason(photo_directory, output_path):
    first = write_photo(photo_directory / "a.jpg", "2024-05-03 10:00", camera="Camera")
    second = write_photo(photo_directory / "b.jpg", "2024-05-03 10:05", camera="Camera", seed=2)
    run_cli("set", first, "--place", "Hallstatt")
    run_cli("tag", photo_directory, "--use", "time", "--write", "--accept-within", "25")
    assert b"PositionReason" in second.with_suffix(".jpg.xmp").read_bytes()
    run_cli("export", photo_directory, "--to", output_path)
    assert b"PositionReason" not in (output_path / "b.jpg").read_bytes()


def test_automatic_place_names_are_dropped_after_external_move(photo_directory, output_path):
    write_photo(photo_directory / "a.jpg", gps=VENICE)
    run_cli("tag", photo_directory, "--use", "time", "--write")
    write_tags(photo_directory / "a.jpg.xmp", "-XMP:GPSLatitude=48.85", "-XMP:GPSLongitude=2.35")
    run_cli("export", photo_directory, "--to", output_path)
    assert find_place_strings(output_path) == []
    assert read_exiftool_tags(output_path / "a.jpg")["City"] == "Paris"


def create_sony_clip(path):
    """Create a video whose only position is in Sony's XML, inside a top-level meta box."""

    def pack_full_box(box_type, payload):
        return struct.pack(">I4sI", 12 + len(payload), box_type, 0) + payload

    create_video(path, {})
    path.write_bytes(path.read_bytes() + pack_full_box(b"meta", pack_full_box(b"xml ", SONY_XML.encode())))
    return path


@pytest.mark.parametrize("edit_options", [("--location", "48.85,2.35"), ("--clear-location",)])
def test_edited_sony_clip_loses_embedded_xml_position(photo_directory, output_path, edit_options):
    run_cli("set", create_sony_clip(photo_directory / "clip.mp4"), *edit_options)
    assert run_cli("export", photo_directory, "--to", output_path).exit_code == 0
    assert b"34:30:36" not in (output_path / "clip.mp4").read_bytes()


def test_unedited_sony_clip_is_copied_unchanged(photo_directory, output_path):
    clip_path = create_sony_clip(photo_directory / "clip.mp4")
    run_cli("export", photo_directory, "--to", output_path)
    assert (output_path / "clip.mp4").read_bytes() == clip_path.read_bytes()
    assert read_exiftool_tags(output_path / "clip.xmp")["GPSLatitude"] == pytest.approx(-34.51)
