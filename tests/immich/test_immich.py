"""How Immich reads written sidecars and exported copies, and how Immich's sidecar edits are read back."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.export.factories import create_located_video, write_tags
from tests.support import read_exiftool_tags, run_cli, run_cli_json, write_photo

SCRIPT = Path(__file__).with_name("immich.js")
VENICE = "45.4341,12.3388"
CAPTURE_TIME = "2024-05-03T15:56:00"

pytestmark = pytest.mark.skipif(
    not SCRIPT.with_name("node_modules").exists(), reason="scripts/setup --dev has not installed exiftool-vendored"
)


def read_in_immich(path):
    return json.loads(subprocess.run(["node", SCRIPT, "read", path], stdout=subprocess.PIPE, check=True).stdout)[0]


def write_in_immich(path, **tags):
    subprocess.run(["node", SCRIPT, "write", path, json.dumps(tags)], check=True)


def scan_photo(path):
    return run_cli_json("scan", path.parent)[path.name]


@pytest.fixture
def photo(photo_directory):
    return write_photo(photo_directory / "a.jpg", CAPTURE_TIME)


@pytest.fixture
def output_directory(tmp_path):
    return tmp_path / "output"


def test_position_without_date_shifts_time_in_reference_reader(photo):
    write_in_immich(photo, GPSLatitude=45.4341, GPSLongitude=12.3388)
    assert read_in_immich(photo)["local_time"] == "2024-05-03T17:56:00"


@pytest.mark.parametrize("offset", [None, "+02:00", "-05:00", "+00:00"])
def test_new_position_keeps_wall_clock_time(photo_directory, offset):
    photo = write_photo(photo_directory / "a.jpg", CAPTURE_TIME, offset=offset)
    run_cli("set", photo, "--location", VENICE)
    asset = read_in_immich(photo)
    assert (asset["local_time"], asset["latitude"]) == (CAPTURE_TIME, pytest.approx(45.4341))


def test_new_position_in_existing_sidecar_keeps_wall_clock_time(photo):
    write_in_immich(photo, Rating=3)
    run_cli("set", photo, "--location", VENICE)
    assert read_in_immich(photo)["local_time"] == CAPTURE_TIME


def test_utc_video_is_shown_in_zone_of_new_position(photo_directory):
    video = create_located_video(photo_directory / "a.mp4")  # Recorded at 08:00 UTC.
    run_cli("set", video, "--location", "35.68,139.76")
    assert read_in_immich(video)["local_time"] == "2024-05-03T17:00:00"


def test_date_set_in_immich_replaces_copied_date(photo):
    run_cli("set", photo, "--location", VENICE)
    write_in_immich(photo, DateTimeOriginal=f"{CAPTURE_TIME}+09:00")
    assert scan_photo(photo)["utc_offset"] == "+09:00"


def test_date_without_time_reaches_immich(photo):
    run_cli("set", photo, "--date", "1974-06")
    assert (read_in_immich(photo)["local_time"], scan_photo(photo)["taken"]) == ("1974-06-01T00:00:00", "1974-06")


def test_caption_overrides_camera_description(photo):
    write_tags(photo, "-ImageDescription=SONY DSC")
    run_cli("set", photo, "--caption", "Früh am Tag")
    assert read_in_immich(photo)["caption"] == "Früh am Tag"


def test_caption_overrides_earlier_immich_caption(photo):
    write_in_immich(photo, Description="first", ImageDescription="first")
    run_cli("set", photo, "--caption", "second")
    assert read_in_immich(photo)["caption"] == "second"


def test_cleared_caption_is_empty_in_immich(photo):
    write_tags(photo, "-ImageDescription=Old caption")
    run_cli("set", photo, "--caption", "")
    assert read_in_immich(photo)["caption"] == ""


def test_embedded_caption_overrides_camera_description_in_copy(photo, output_directory):
    write_tags(photo, "-ImageDescription=SONY DSC", "-XMP-dc:Description=Harbour")
    run_cli("export", photo.parent, "--to", output_directory)
    assert read_in_immich(output_directory / photo.name)["caption"] == "Harbour"


@pytest.mark.parametrize(
    ("digitized", "date", "expected"),
    [
        ("2024:05:03 15:56:00", "2020-01-02 03:04:05", "2020-01-02T03:04:05"),
        ("2025:01:01 09:00:00", "2020-01-02 03:04:05", "2020-01-02T03:04:05"),
        ("2024:05:03 15:56:00", "1974", "1974-01-01T00:00:00"),
    ],
)
def test_corrected_date_wins_in_copy(photo, output_directory, digitized, date, expected):
    write_tags(photo, f"-CreateDate={digitized}", "-SubSecTimeDigitized=25", "-OffsetTimeDigitized=+01:00")
    run_cli("set", photo, "--date", date)
    run_cli("export", photo.parent, "--to", output_directory)
    copy = output_directory / photo.name
    assert (read_in_immich(copy)["local_time"], scan_photo(copy)["taken"]) == (expected, scan_photo(photo)["taken"])


@pytest.mark.parametrize("remaining", [["dog"], []])
def test_tag_removed_in_immich_stays_removed(photo, output_directory, remaining):
    write_tags(photo, "-XMP-dc:Subject=dog")
    run_cli("set", photo, "--add-tag", "People|Bob")
    write_in_immich(photo, TagsList=remaining)
    assert scan_photo(photo)["keywords"] == remaining
    run_cli("set", photo, "--add-tag", "boat")
    assert read_in_immich(photo)["tags"] == [*remaining, "boat"]
    run_cli("export", photo.parent, "--to", output_directory)
    assert "Bob" not in str(
        read_exiftool_tags(output_directory / photo.name, "-XMP-dc:all", "-XMP-lr:all", "-IPTC:all")
    )
