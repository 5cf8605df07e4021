import csv
import zipfile
from datetime import datetime, timedelta

import pytest
from lxml import etree

from tests.export.factories import VENICE, create_located_video, create_walk_with_slow_clock, write_tags
from tests.support import read_exiftool_tags, run_cli, write_photo

START = datetime(2024, 5, 3, 10)


@pytest.fixture
def walk_directory(photo_directory):
    return create_walk_with_slow_clock(photo_directory)


def export_csv_times(output_path, *arguments):
    result = run_cli("export", *arguments, "--to", output_path, "--format", "csv")
    assert result.exit_code == 0, result.stderr
    return [(row["file"], row["taken"]) for row in csv.DictReader(output_path.read_text("utf-8-sig").splitlines())]


def test_csv_uses_corrected_order_and_time(walk_directory, output_path):
    assert export_csv_times(output_path, walk_directory) == [
        ("a.jpg", "2024-05-03 10:00:00"),
        ("b.jpg", "2024-05-03 10:30:00"),
        ("c.jpg", "2024-05-03 11:00:00"),
    ]


def test_date_filter_uses_corrected_time(walk_directory, output_path):
    assert [name for name, _ in export_csv_times(output_path, walk_directory, "--from", "2024-05-03")] == [
        "a.jpg",
        "b.jpg",
        "c.jpg",
    ]


def test_saved_date_filter_uses_corrected_time(walk_directory):
    run_cli("collection", "create", "Before", "--until", "2024-05-02")
    assert run_cli("collection", "show", "Before").stdout == ""


def test_gpx_uses_corrected_time(walk_directory, output_path):
    run_cli("export", walk_directory, "--to", output_path, "--format", "gpx")
    times = [element.text[:16] for element in etree.parse(output_path).iterfind("{*}wpt/{*}time")]
    assert times == ["2024-05-03T08:00", "2024-05-03T08:30", "2024-05-03T09:00"]


def test_kmz_uses_corrected_time(walk_directory, output_path):
    run_cli("export", walk_directory, "--to", output_path, "--format", "kmz")
    with zipfile.ZipFile(output_path) as archive:
        times = [element.text[:16] for element in etree.fromstring(archive.read("doc.kml")).iterfind(".//{*}when")]
    assert times == ["2024-05-03T10:00", "2024-05-03T10:30", "2024-05-03T11:00"]


def test_gallery_has_one_day(walk_directory, output_path):
    run_cli("export", walk_directory, "--to", output_path, "--format", "html")
    assert (output_path / "index.html").read_text().count("<h2>") == 1


def test_date_subdirectory_and_copy_use_corrected_time(walk_directory, output_path):
    run_cli("export", walk_directory, "--to", output_path, "--subfolders", "date")
    assert (
        read_exiftool_tags(output_path / "2024-05-03" / "b.jpg", "-EXIF:all")["DateTimeOriginal"]
        == "2024:05:03 10:30:00"
    )


def test_command_offers_clock_apply(walk_directory, output_path):
    assert f"geotagger clock apply {walk_directory}" in run_cli("export", walk_directory, "--to", output_path).stderr


def test_command_does_not_offer_clock_apply_without_correction(trip_directory, output_path):
    assert "clock" not in run_cli("export", trip_directory, "--to", output_path).stderr


def test_correction_found_from_track_applies_to_collection(photo_directory, output_path):
    points = "".join(
        f'<trkpt lat="{VENICE[0] + minute / 1670}" lon="{VENICE[1]}">'
        f"<time>{START + timedelta(minutes=minute - 120):%FT%TZ}</time></trkpt>"
        for minute in range(241)
    )
    (photo_directory / "walk.gpx").write_text(f'<gpx version="1.1"><trk><trkseg>{points}</trkseg></trk></gpx>')
    for minute in range(2, 240, 6):
        write_photo(photo_directory / f"{minute}.jpg", START + timedelta(minutes=minute - 60), camera="Camera")
    run_cli("collection", "create", "Best", photo_directory / "2.jpg")
    assert export_csv_times(output_path, "--collection", "Best") == [("2.jpg", "2024-05-03 10:02:00")]


def test_correction_found_from_image_similarity_applies_to_filtered_export(photo_directory, output_path):
    for index, minute in enumerate([0, 7, 19, 42, 51, 80, 93, 131, 140, 177, 201, 233]):
        capture_time = START + timedelta(minutes=minute)
        write_photo(
            photo_directory / f"phone{index}.jpg",
            capture_time,
            (VENICE[0] + minute / 1670, VENICE[1]),
            "Phone",
            seed=index,
        )
        write_photo(
            photo_directory / f"camera{index}.jpg",
            capture_time - timedelta(hours=11),
            camera="Camera",
            seed=index,
            size=(99, 66),
        )
    run_cli("set", photo_directory / "camera0.jpg", "--add-tag", "best")
    assert export_csv_times(output_path, photo_directory, "--tag", "best") == [("camera0.jpg", "2024-05-03 10:00:00")]


def test_correction_found_from_gps_time_applies_to_single_camera(photo_directory, output_path):
    for minute in range(0, 60, 10):
        path = write_photo(
            photo_directory / f"{minute}.jpg",
            f"2024-05-03 03:{minute:02}",
            (VENICE[0] + minute / 1670, VENICE[1]),
            "Camera",
        )
        write_tags(path, "-GPSDateStamp=2024:05:03", f"-GPSTimeStamp=08:{minute:02}:00")
    assert export_csv_times(output_path, photo_directory)[0] == ("0.jpg", "2024-05-03 10:00:00")


def test_export_after_clock_apply_does_not_correct_twice(walk_directory, output_path):
    assert run_cli("clock", "apply", walk_directory).exit_code == 0
    assert export_csv_times(output_path, walk_directory)[1] == ("b.jpg", "2024-05-03 10:30:00")


def test_video_with_utc_header_is_ordered_by_local_time(photo_directory, output_path):
    write_photo(photo_directory / "a.jpg", "2024-05-03 09:55", VENICE, "Phone")
    create_located_video(photo_directory / "clip.mp4")
    assert export_csv_times(output_path, photo_directory) == [
        ("a.jpg", "2024-05-03 09:55:00"),
        ("clip.mp4", "2024-05-03 10:00:00"),
    ]
