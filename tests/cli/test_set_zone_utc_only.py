"""`set --zone` on a still whose only time is in UTC."""

import json

import pytest

from tests.support import read_exiftool_tags, run_cli, write_photo


@pytest.fixture(params=["file name", "Takeout record"])
def photo(request, photo_directory):
    """A photo taken at 12:00 UTC on 2023-06-10."""
    if request.param == "file name":
        return write_photo(photo_directory / "PXL_20230610_120000000.jpg")
    (photo_directory / "a.jpg.json").write_text(json.dumps({"photoTakenTime": {"timestamp": "1686398400"}}))
    return write_photo(photo_directory / "a.jpg")


def set_zone(photo):
    assert run_cli("set", photo, "--zone", "Europe/Rome").exit_code == 0
    return read_exiftool_tags(f"{photo}.xmp")["DateTimeOriginal"]


def test_utc_time_is_converted(photo):
    assert set_zone(photo) == "2023:06:10 14:00:00+02:00"


def test_utc_time_is_converted_once(photo):
    set_zone(photo)
    assert set_zone(photo) == "2023:06:10 14:00:00+02:00"


def test_utc_time_is_converted_after_position_was_saved(photo):
    run_cli("set", photo, "--location", "45.4341,12.3388")
    assert set_zone(photo) == "2023:06:10 14:00:00+02:00"


def test_local_time_with_zero_offset_keeps_its_reading(photo_directory):
    assert (
        set_zone(write_photo(photo_directory / "a.jpg", "2023-06-10 12:00", offset="+00:00"))
        == "2023:06:10 12:00:00+02:00"
    )
