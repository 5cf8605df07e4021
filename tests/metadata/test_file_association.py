"""Which sidecar, Takeout record and partner file belong to a photo."""

import json
import os

import pytest

from geotagger_desktop import open_library
from geotagger_desktop.metadata.listing import list_file
from geotagger_desktop.metadata.reading import read_embedded_metadata
from geotagger_desktop.metadata.sidecar_ownership import mark_sidecar_owner
from geotagger_desktop.metadata.takeout_names import TakeoutNameIndex
from geotagger_desktop.metadata.xmp.document import XmpDocument
from tests.media import factories
from tests.metadata.scanning import scan_directory
from tests.support import run_cli, run_cli_json, write_photo

CAPTION = "<dc:description>Gondola</dc:description>"
ALBUM = "Google Fotos/Fotos von 2021"


def create_unrelated_files(directory, properties=""):
    """Create a.jpg, an a.nef of another date, and then a.xmp."""
    factories.create_still(directory / "a.jpg", exif=factories.build_exif(photo={0x9003: "2023:01:01 10:00:00"}))
    factories.create_raw(directory / "a.nef")
    (directory / "a.xmp").write_bytes(factories.build_xmp(CAPTION + properties))


def list_captioned_files(directory):
    return [file.path.name for file in scan_directory(directory) if file.info.metadata.caption]


def create_record(path, caption):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"description": caption, "geoData": {}}))


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        ("<photoshop:SidecarForExtension>JPG</photoshop:SidecarForExtension>", "a.jpg"),
        ("<photoshop:DateCreated>2023-01-01T10:00:00</photoshop:DateCreated>", "a.jpg"),
        (f"<photoshop:DateCreated>{factories.CAPTURE_TIME}</photoshop:DateCreated>", "a.nef"),
        ("", "a.nef"),
    ],
)
def test_shared_sidecar_belongs_to_file_that_it_describes(photo_directory, properties, expected):
    create_unrelated_files(photo_directory, properties)
    assert list_captioned_files(photo_directory) == [expected]


def test_sidecar_stays_with_photo_when_unrelated_raw_arrives(photo_directory):
    create_unrelated_files(photo_directory)
    (photo_directory / "a.nef").unlink()
    scan_directory(photo_directory)
    arrival_time_ns = (photo_directory / "a.jpg").stat().st_ctime_ns
    os.utime(photo_directory / "a.xmp", ns=(arrival_time_ns, arrival_time_ns))
    while factories.create_raw(photo_directory / "a.nef").stat().st_ctime_ns == arrival_time_ns:
        pass
    assert list_captioned_files(photo_directory) == ["a.jpg"]


def test_writers_receive_marked_owner(photo_directory):
    create_unrelated_files(photo_directory)
    document = XmpDocument.create_empty()
    mark_sidecar_owner(document, photo_directory / "a.xmp", photo_directory / "a.jpg")
    (photo_directory / "a.xmp").write_bytes(document.to_bytes())
    jpeg, raw = list_file(photo_directory / "a.jpg"), list_file(photo_directory / "a.nef")
    assert (jpeg.sidecars, jpeg.owns_stem, raw.sidecars, raw.owns_stem) == (
        (photo_directory / "a.xmp",),
        True,
        (),
        False,
    )


def test_sidecar_of_pair_belongs_to_raw(photo_directory):
    create_unrelated_files(photo_directory, "<photoshop:SidecarForExtension>JPG</photoshop:SidecarForExtension>")
    factories.create_still(photo_directory / "a.jpg")
    assert list_captioned_files(photo_directory) == ["a.nef"]


@pytest.mark.parametrize("name", ["a.xmp", "a.jpg.xmp", "a.jpg.json"])
@pytest.mark.parametrize("content", [b"", b"\r\n", bytes(512)], ids=["zero_length", "blank", "zeroed"])
def test_empty_sidecar_sets_error_and_keeps_exif(photo_directory, name, content):
    (photo_directory / name).write_bytes(content)
    info = factories.read_info(factories.create_still(photo_directory / "a.jpg"))
    assert f"{name} cannot be read: the file is empty" in info.error
    assert info.metadata.capture_time.iso_text == factories.CAPTURE_TIME


def test_empty_record_does_not_block_writers(photo_directory):
    (photo_directory / "a.jpg.json").touch()
    assert (
        read_embedded_metadata(
            factories.create_still(photo_directory / "a.jpg"), photo_directory / "a.jpg.json"
        ).metadata.capture_time.iso_text
        == factories.CAPTURE_TIME
    )


@pytest.mark.parametrize("suffix", ["RAW-01.COVER", "RAW-01.MP.COVER", "NIGHT.RAW-01.COVER"])
def test_pixel_raw_pair_is_one_photo(photo_directory, suffix):
    jpeg = factories.create_still(photo_directory / f"PXL_20240914_142031204.{suffix}.jpg", exif=b"")
    raw = factories.create_raw(photo_directory / "PXL_20240914_142031204.RAW-02.ORIGINAL.dng")
    factories.create_raw(photo_directory / "PXL_20240914_142031871.RAW-02.ORIGINAL.dng")
    with open_library() as library:
        photos, _ = library.identify_files([jpeg])
    assert [[file.path for file in photo.files] for photo in photos] == [[jpeg, raw]]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("beach-ha editado.jpg", "beach.jpg.json"),
        ("beach-sunset.jpg", None),
        ("IMG_1200-แก้ไขแล้ว.jpg", "IMG_1200.jpg.json"),
        ("IMG_1200-2.jpg", None),
        ("IMG_1200(1)-bearbeitet.jpg", "IMG_1200.jpg(1).json"),
        ("IMG_1200-bearbeitet(1).jpg", "IMG_1200.jpg(1).json"),
    ],
)
def test_edited_copy_shares_record_of_original(name, expected):
    assert (
        TakeoutNameIndex(["beach.jpg.json", "IMG_1200.jpg.json", "IMG_1200.jpg(1).json"]).find_json_name(name)
        == expected
    )


@pytest.mark.parametrize(
    ("photo_part", "record_part", "expected"),
    [
        ("takeout-20240301T101500Z-001/Takeout", "takeout-20240301T101500Z-002/Takeout", "Wall"),
        ("takeout-20240301T101500Z-1-001", "takeout-20240301T101500Z-1-002", "Wall"),
        ("Takeout", "Takeout 2", "Wall"),
        ("Takeout (3)", "Takeout", "Wall"),
        ("part1/Takeout", "part2/Takeout", "Wall"),
        ("anna/Takeout", "ben/Takeout", None),
        ("takeout-20240301T101500Z-001/Takeout", "takeout-20250301T101500Z-002/Takeout", None),
    ],
)
def test_record_is_found_only_in_parts_of_same_export(photo_directory, photo_part, record_part, expected):
    create_record(photo_directory / record_part / ALBUM / "a.jpg.json", "Wall")
    assert (
        factories.read_info(factories.create_still(photo_directory / photo_part / ALBUM / "a.jpg")).metadata.caption
        == expected
    )


def test_record_of_same_named_photo_in_other_part_is_not_used(photo_directory):
    create_record(photo_directory / "Takeout 2" / ALBUM / "a.jpg.json", "Wall")
    factories.create_still(photo_directory / "Takeout 2" / ALBUM / "a.jpg")
    assert (
        factories.read_info(factories.create_still(photo_directory / "Takeout" / ALBUM / "a.jpg")).metadata.caption
        is None
    )


def test_short_sidecar_keeps_its_owner_through_a_write_after_an_unrelated_file_arrives(photo_directory):
    photo_path = write_photo(photo_directory / "IMG_1.JPG", "2024-05-03T10:00:00")
    run_cli("set", photo_path, "--for", "lightroom", "--caption", "Gondola")
    write_photo(photo_directory / "other.tif", "2019-01-01T08:00:00").rename(photo_directory / "IMG_1.DNG")
    run_cli("set", photo_path, "--add-tag", "boat")
    scanned = run_cli_json("scan", photo_directory)
    assert (scanned["IMG_1.JPG"]["caption"], scanned["IMG_1.JPG"]["keywords"]) == ("Gondola", ["boat"])
    assert scanned["IMG_1.DNG"]["caption"] is None
