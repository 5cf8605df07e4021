"""Google Takeout JSON records."""

import json

import pytest

from geotagger_desktop.metadata.takeout_names import TakeoutNameIndex
from geotagger_desktop.model.location import LocationOrigin
from tests.media import factories
from tests.media.factories import CAPTURE_TIME, SYDNEY

LONG_STEM = "Screenshot_20210304-050607_Some Long App Name 12345"
PARIS = {"latitude": 48.85, "longitude": 2.35}
ZERO_POSITION = {"latitude": 0.0, "longitude": 0.0}
UPLOAD_TIME = {"timestamp": "1700000000"}


def read_with_record(photo_directory, record, encoding="utf-8", **options):
    text = record if isinstance(record, str) else json.dumps({"creationTime": UPLOAD_TIME} | record)
    (photo_directory / "a.jpg.supplemental-metadata.json").write_text(text, encoding=encoding)
    return factories.read_info(factories.create_still(photo_directory / "a.jpg", **options))


def test_truncated_and_numbered_record_names_are_matched():
    expected = {
        "IMG_1.jpg": "IMG_1.jpg.json",
        "IMG_1(1).jpg": "IMG_1.jpg(1).json",
        "IMG_1-edited.jpg": "IMG_1.jpg.json",
        "IMG_2.JPG": "IMG_2.jpg.supplemental-metadata.json",
        "IMG_2(3).JPG": "IMG_2.jpg.supplemental-metadata(3).json",
        "IMG_3(1).jpg": "IMG_3(1).jpg.json",
        "IMG_4.jpg": "IMG_4.json",
        "PXL_20210304_050607123.PORTRAIT.jpg": "PXL_20210304_050607123.PORTRAIT.jpg.supplement.json",
        f"{LONG_STEM[:41]}.jpg": f"{LONG_STEM[:41]}.jpg..json",
        f"{LONG_STEM[:44]}.jpg": f"{LONG_STEM[:44]}.j.json",
        f"{LONG_STEM[:47]}.jpg": f"{LONG_STEM[:46]}.json",
        f"{LONG_STEM[:47]}(1).jpg": f"{LONG_STEM[:46]}(1).json",
        "IMG_1(2).jpg": None,
        "IMG_10.jpg": None,
    }
    index = TakeoutNameIndex(filter(None, expected.values()))
    assert {photo: index.find_json_name(photo) for photo in expected} == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_record_supplies_missing_metadata(photo_directory, encoding):
    record = {"photoTakenTime": {"timestamp": "1614834367"}, "geoData": PARIS, "geoDataExif": PARIS}
    record |= {"description": "Café", "people": [{"name": "Anna"}]}
    metadata = read_with_record(photo_directory, record, encoding, exif=b"").metadata
    assert (metadata.capture_time.iso_text, metadata.capture_time.utc_offset_text) == ("2021-03-04T06:06:07", "+01:00")
    assert (metadata.location.point, metadata.location.origin) == ((48.85, 2.35), LocationOrigin.MEASURED)
    assert (metadata.caption, metadata.keywords) == ("Café", (("People", "Anna"),))


@pytest.mark.parametrize(
    "geo_data", [ZERO_POSITION, {"latitude": None}, {"latitude": -33.85681, "longitude": 151.2153}]
)
def test_embedded_time_and_position_are_kept(photo_directory, geo_data):
    metadata = read_with_record(
        photo_directory, {"photoTakenTime": {"timestamp": "1614794767"}, "geoData": geo_data}
    ).metadata
    assert (metadata.capture_time.iso_text, metadata.capture_time.utc_offset_text) == (CAPTURE_TIME, "+11:00")
    assert (metadata.location.point, metadata.location.origin) == (
        pytest.approx(SYDNEY, abs=1e-7),
        LocationOrigin.MEASURED,
    )


def test_user_edits_in_google_photos_override_exif(photo_directory):
    metadata = read_with_record(photo_directory, {"photoTakenTime": {"timestamp": "-86400"}, "geoData": PARIS}).metadata
    assert (metadata.capture_time.iso_text, metadata.location.lat) == ("1969-12-31T01:00:00", 48.85)
    assert metadata.location.origin is LocationOrigin.USER


def test_upload_time_is_ignored(photo_directory):
    assert read_with_record(photo_directory, {"photoTakenTime": UPLOAD_TIME}, exif=b"").metadata.capture_time is None
    assert (
        read_with_record(photo_directory, {"photoTakenTime": UPLOAD_TIME}).metadata.capture_time.iso_text
        == CAPTURE_TIME
    )


def test_malformed_record_sets_error_and_keeps_exif(photo_directory):
    info = read_with_record(photo_directory, '{"photoTakenTime": ')
    assert "a.jpg.supplemental-metadata.json cannot be read: invalid Takeout record" in info.error
    assert info.metadata.capture_time.iso_text == CAPTURE_TIME


def test_json_of_other_schema_is_ignored(photo_directory):
    info = read_with_record(photo_directory, '["labels", {"description": "a model wrote this"}]')
    assert (info.error, info.metadata.caption) == (None, None)
