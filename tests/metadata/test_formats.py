"""Each format yields the position, time and keywords that were written into it, in agreement with ExifTool."""

import json
import shutil
import subprocess
from datetime import timedelta

import pytest
from PIL import PngImagePlugin

from geotagger_desktop.model.location import LocationOrigin
from geotagger_desktop.model.photo import MediaKind
from tests.media import factories
from tests.media.factories import CAPTURE_TIME, SYDNEY, read_info
from tests.support import read_exiftool_tags, run_cli_json

STILL_EXTENSIONS = ["jpg", "mpo", "png", "webp", "tif", "heic", "avif"]
RAW_EXTENSIONS = ["dng", "cr2", "cr3", "nef", "arw", "raf", "orf", "rw2", "pef"]


def write_tags(paths, *tags):
    subprocess.run(["exiftool", "-q", "-m", "-overwrite_original", *tags, *paths], check=True)


def create_untagged_image(path):
    save_options = (
        {"save_all": True, "append_images": [factories.build_quadrant_image()]} if path.suffix == ".mpo" else {}
    )
    factories.build_quadrant_image().save(path, **save_options)
    return path


def assert_default_values(info):
    assert info.error is None
    assert info.metadata.location.point == pytest.approx(SYDNEY, abs=1e-6)
    assert info.metadata.location.origin is LocationOrigin.MEASURED
    assert (info.metadata.capture_time.iso_text, info.metadata.capture_time.utc_offset_text) == (CAPTURE_TIME, "+11:00")


@pytest.fixture(scope="module")
def tagged_directory(tmp_path_factory):
    """Return a directory with EXIF-only, XMP-only and IPTC-only files of each format, written by ExifTool."""
    photo_directory = tmp_path_factory.mktemp("written")
    write_tags(
        [create_untagged_image(photo_directory / f"exif.{extension}") for extension in STILL_EXTENSIONS],
        *("-EXIF:GPSLatitude*=-33.8568", "-EXIF:GPSLongitude*=151.2153", "-Make=NIKON CORPORATION", "-Model=NIKON D70"),
        *("-EXIF:DateTimeOriginal=2021:03:04 05:06:07", "-OffsetTimeOriginal=+11:00", "-SubSecTimeOriginal=045"),
        *("-EXIF:Orientation#=6", "-EXIF:ImageDescription=Opéra", "-XPKeywords=Anna; 海"),
    )
    write_tags(
        [create_untagged_image(photo_directory / f"xmp.{extension}") for extension in STILL_EXTENSIONS]
        + [factories.create_movie(photo_directory / f"xmp.{extension}") for extension in ("mp4", "mov")],
        *("-XMP:GPSLatitude=-33.8568", "-XMP:GPSLongitude=151.2153", "-XMP:Description=Opéra"),
        *("-XMP-photoshop:DateCreated=2021:03:04 05:06:07+11:00", "-XMP:Subject=Anna", "-XMP:Subject=海"),
    )
    write_tags(
        [create_untagged_image(photo_directory / f"iptc.{extension}") for extension in ("jpg", "tif", "png")],
        *("-IPTC:DateCreated=2021:03:04", "-IPTC:TimeCreated=05:06:07+11:00", "-IPTC:City=Sydney"),
        *("-IPTC:Keywords=Anna", "-IPTC:Keywords=café", "-IPTC:Caption-Abstract=Opéra"),
    )
    return photo_directory


@pytest.mark.parametrize("extension", STILL_EXTENSIONS)
def test_exif_is_read(tagged_directory, extension):
    info = read_info(tagged_directory / f"exif.{extension}")
    assert_default_values(info)
    assert (info.kind, info.camera, info.orientation) == (MediaKind.IMAGE, "NIKON D70", 6)
    assert info.metadata.capture_time.wall_time.microsecond == 45_000
    assert (info.metadata.caption, info.metadata.flat_keywords) == ("Opéra", ("Anna", "海"))


@pytest.mark.parametrize("extension", [*STILL_EXTENSIONS, "mp4", "mov"])
def test_xmp_is_read(tagged_directory, extension):
    info = read_info(tagged_directory / f"xmp.{extension}")
    assert_default_values(info)
    assert (info.metadata.caption, info.metadata.flat_keywords) == ("Opéra", ("Anna", "海"))


@pytest.mark.parametrize("extension", ["jpg", "tif", "png"])
def test_iptc_is_read(tagged_directory, extension):
    metadata = read_info(tagged_directory / f"iptc.{extension}").metadata
    assert (metadata.capture_time.iso_text, metadata.capture_time.utc_offset_text) == (CAPTURE_TIME, "+11:00")
    assert (metadata.caption, metadata.flat_keywords, metadata.place.city) == ("Opéra", ("Anna", "café"), "Sydney")


def test_raw_files_agree_with_exiftool(photo_directory):
    paths = [factories.create_raw(photo_directory / f"shot.{extension}", orientation=8) for extension in RAW_EXTENSIONS]
    exiftool_results = json.loads(subprocess.check_output(["exiftool", "-j", "-n", "-m", *paths]))
    for path, tags in zip(paths, exiftool_results, strict=True):
        info = read_info(path)
        assert_default_values(info)
        assert info.metadata.location.point == pytest.approx((tags["GPSLatitude"], tags["GPSLongitude"]))
        assert (info.kind, info.camera, info.orientation) == (MediaKind.RAW, "Acme Shooter 1", tags["Orientation"])


def test_format_is_detected_from_content(tagged_directory, photo_directory):
    for actual_extension, name in (
        ("jpg", "a.PNG"),
        ("heic", "b.JPG"),
        ("webp", "c.jpeg"),
        ("png", "d.heic"),
        ("jpg", "e.CR2"),
    ):
        info = read_info(shutil.copyfile(tagged_directory / f"exif.{actual_extension}", photo_directory / name))
        assert_default_values(info)
        assert info.kind is MediaKind.IMAGE
    assert (
        read_info(factories.create_movie(photo_directory / "clip.mp4").rename(photo_directory / "clip.jpg")).kind
        is MediaKind.VIDEO
    )


def test_bigtiff_is_read(photo_directory):
    assert (
        read_info(
            factories.create_still(photo_directory / "a.tif", big_tiff=True, exif=b"", description="Wide")
        ).metadata.caption
        == "Wide"
    )


def test_png_raw_exif_profile_is_read(photo_directory):
    texts, block = PngImagePlugin.PngInfo(), factories.build_exif()
    texts.add_text("Raw profile type exif", f"\nexif\n{len(block):8}\n{block.hex(chr(10), -36)}\n", zip=True)
    assert_default_values(read_info(factories.create_still(photo_directory / "a.png", exif=b"", pnginfo=texts)))


def test_extended_xmp_keywords_are_read(photo_directory):
    keywords = [f"keyword number {number}" for number in range(2500)]
    write_tags(
        [path := create_untagged_image(photo_directory / "a.jpg")], "-sep", ",", f"-XMP:Subject={','.join(keywords)}"
    )
    assert b"/xmp/extension/" in path.read_bytes()
    assert read_info(path).metadata.flat_keywords == tuple(keywords)


@pytest.mark.parametrize("stray", [b"\xff" * 3, bytes(4095), bytes(4096), b"\xff\0junk" * 100_000], ids=len)
def test_stray_bytes_between_jpeg_segments_are_skipped(photo_directory, stray):
    path = factories.create_still(photo_directory / "a.jpg")
    path.write_bytes(path.read_bytes().replace(b"\xff\xe1", stray + b"\xff\xe1", 1))
    assert_default_values(read_info(path))


def test_malformed_xmp_does_not_affect_exif(photo_directory):
    assert_default_values(read_info(factories.create_still(photo_directory / "a.jpg", xmp=b"<x:xmpmeta><broken")))


def test_apple_video_keeps_local_time(photo_directory):
    keys = {
        "location.ISO6709": "-33.8568+151.2153+004.000/",
        "creationdate": f"{CAPTURE_TIME}+1100",
        "model": "iPhone 15",
    }
    metadata = {f"com.apple.quicktime.{key}": value for key, value in keys.items()}
    path = factories.create_movie(
        photo_directory / "a.mov", metadata | {"creation_time": "2021-03-03T18:06:09Z"}, "use_metadata_tags"
    )
    assert_default_values(info := read_info(path))
    assert (info.kind, info.camera) == (MediaKind.VIDEO, "iPhone 15")


def test_samsung_utc_offset_key_is_applied(photo_directory):
    metadata = {"com.samsung.android.utc_offset": "+1100", "location": "-33.8568+151.2153/"}
    path = factories.create_movie(
        photo_directory / "a.mp4", metadata | {"creation_time": "2021-03-03T18:06:07Z"}, "use_metadata_tags"
    )
    assert_default_values(read_info(path))


@pytest.mark.parametrize("name", ["a.mov", "a.mp4"])
def test_video_header_time_is_utc(photo_directory, name):
    path = factories.create_movie(
        photo_directory / name, {"location": "-33.8568+151.2153/", "creation_time": f"{CAPTURE_TIME}Z"}
    )
    metadata, tags = read_info(path).metadata, read_exiftool_tags(path)
    assert metadata.location.point == pytest.approx((tags["GPSLatitude"], tags["GPSLongitude"]), abs=1e-5)
    assert metadata.location.point == pytest.approx(SYDNEY, abs=1e-4)
    assert (metadata.capture_time.iso_text, metadata.capture_time.utc_offset) == (CAPTURE_TIME, timedelta(0))


@pytest.mark.parametrize(
    ("text", "point"),
    [("-3351.408+15112.918/", SYDNEY), ("-335124.48+1511255.08/", SYDNEY), ("+00.0000+000.0000/", None)],
)
def test_iso_6709_minutes_and_seconds_are_parsed(photo_directory, text, point):
    metadata = read_info(factories.create_movie(photo_directory / "a.mov", {"location": text})).metadata
    assert (metadata.location and metadata.location.point) == (point and pytest.approx(point))
    assert metadata.capture_time is None


@pytest.mark.parametrize(("extension", "kept_size"), [("jpg", 400), ("png", -30)])
def test_truncated_file_has_error_and_partial_metadata(photo_directory, extension, kept_size):
    path = factories.create_still(photo_directory / f"a.{extension}")
    path.write_bytes(path.read_bytes()[:kept_size])
    info = read_info(path)
    assert (info.error, info.metadata.capture_time.iso_text) == ("the file is truncated", CAPTURE_TIME)


def test_real_camera_files_agree_with_exiftool(test_data_directory):
    scan_records = run_cli_json("scan", test_data_directory / "formats")
    for name, expected in json.loads((test_data_directory / "formats/expected.json").read_text()).items():
        location = scan_records[name]["location"]
        if expected["gps_usable"] and expected["gps_status"] != "V":
            assert (location["lat"], location["lon"]) == pytest.approx((expected["lat"], expected["lon"]), abs=1e-5)
        else:
            assert location is None, name
        if (expected["taken_source"] or "").startswith("EXIF"):
            assert scan_records[name]["taken"] == expected["taken"], name
