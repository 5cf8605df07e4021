"""Non-standard and invalid EXIF values that cameras write."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geotagger_desktop.metadata.containers.formats import FileFormat, read_raw_metadata
from geotagger_desktop.metadata.embedded import parse_raw_metadata
from tests.media import factories
from tests.media.factories import CAPTURE_TIME, DOUBLE, RATIONAL, SIGNED_RATIONAL, SYDNEY

ZERO_DEGREES = (RATIONAL, 0, 1, 0, 1, 0, 1)
NO_DATE_TAGS = {0x9003: None, 0x9011: None}


def parse_jpeg(byte_order="<", xmp=None, **overrides):
    content = factories.encode_image(
        factories.build_quadrant_image((8, 8)), exif=factories.build_exif(byte_order, **overrides), xmp=xmp
    )
    return parse_raw_metadata(read_raw_metadata(content, FileFormat.JPEG))


@pytest.mark.parametrize(
    "gps",
    [
        {1: "s", 3: "e"},
        {1: "South", 3: "East"},
        {1: b"S", 3: b"E"},
        {9: "A"},
        {2: (RATIONAL, 338568, 10000)},
        {2: (RATIONAL, 33, 1, 51408, 1000, 0, 0)},
        {2: (SIGNED_RATIONAL, -33, 1, 51, 1, 2448, 100)},
        {2: (SIGNED_RATIONAL, -33, 1, -51, 1, -2448, 100), 1: None},
        {2: (DOUBLE, 33.8568)},
        {2: "33,51,24.48"},
    ],
    ids=str,
)
def test_nonstandard_position_encodings_are_parsed(gps):
    assert parse_jpeg(gps=gps).metadata.location.point == pytest.approx(SYDNEY)


@pytest.mark.parametrize(
    "gps",
    [
        {2: ZERO_DEGREES, 4: ZERO_DEGREES},
        {9: "V"},
        {1: None},
        {3: ""},
        {1: "E"},
        {4: None},
        {2: (RATIONAL, 0, 0, 0, 0, 0, 0)},
        {2: (RATIONAL, 33, 0, 51, 1, 24, 1)},
        {2: (RATIONAL, 33, 1, 0, 0, 0, 0)},
        {2: (RATIONAL, 91, 1, 0, 1, 0, 1)},
        {2: (DOUBLE, float("nan"))},
    ],
    ids=str,
)
def test_void_or_invalid_fix_gives_no_position(gps):
    metadata = parse_jpeg(gps=gps).metadata
    assert (metadata.location, metadata.capture_time.iso_text) == (None, CAPTURE_TIME)


def test_zero_over_zero_seconds_are_treated_as_zero():
    assert parse_jpeg(gps={2: (RATIONAL, 33, 1, 51000, 1000, 0, 0)}).metadata.location.lat == pytest.approx(-33.85)


@given(st.integers(-90 * 360_000, 90 * 360_000), st.integers(1, 180 * 360_000), st.booleans(), st.sampled_from("<>"))
def test_position_round_trip(lat, lon, west, byte_order):
    def build_rationals(hundredths):
        return (RATIONAL, hundredths // 360_000, 1, hundredths // 6000 % 60, 1, hundredths % 6000, 100)

    gps = {1: "NS"[lat < 0], 2: build_rationals(abs(lat)), 3: "EW"[west], 4: build_rationals(lon)}
    expected = (lat / 360_000, (-lon if west else lon) / 360_000)
    assert parse_jpeg(byte_order, gps=gps).metadata.location.point == pytest.approx(expected, abs=1e-9)


@given(st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)), st.integers(1, 6), st.sampled_from("<>"))
def test_time_round_trip_keeps_subseconds(wall_time, digits, byte_order):
    fraction = f"{wall_time:%f}"[:digits]
    capture_time = parse_jpeg(
        byte_order, photo={0x9003: f"{wall_time:%Y:%m:%d %H:%M:%S}", 0x9291: fraction}
    ).metadata.capture_time
    assert capture_time.wall_time == wall_time.replace(microsecond=int(fraction) * 10 ** (6 - digits))


@pytest.mark.parametrize("text", ["0000:00:00 00:00:00", "    :  :     :  :  ", "", "2021:02:30 10:00:00"])
def test_zeroed_or_invalid_date_is_none(text):
    assert parse_jpeg(photo={0x9003: text}).metadata.capture_time is None


def test_blank_utc_offset_is_none():
    assert parse_jpeg(photo={0x9011: "   :  "}).metadata.capture_time.utc_offset is None


def test_modification_time_is_ignored():
    assert parse_jpeg(image={0x132: "2020:01:01 10:00:00"}, photo=NO_DATE_TAGS).metadata.capture_time is None


def test_capture_time_sources_have_fixed_precedence():
    gps_time_tags = {7: (RATIONAL, 18, 1, 6, 1, 7, 1), 0x1D: "2021:03:03"}
    scanned = NO_DATE_TAGS | {0x9004: "2015:01:01 10:00:00"}
    created = factories.build_xmp("<photoshop:DateCreated>1974-06</photoshop:DateCreated>")
    assert parse_jpeg(gps=gps_time_tags, xmp=created).metadata.capture_time.iso_text == CAPTURE_TIME
    assert parse_jpeg(gps=gps_time_tags, photo=scanned, xmp=created).metadata.capture_time.iso_text == "1974-06"
    assert parse_jpeg(gps=gps_time_tags, photo=scanned).metadata.capture_time.iso_text == "2015-01-01T10:00:00"
    capture_time = parse_jpeg(gps=gps_time_tags, photo=NO_DATE_TAGS).metadata.capture_time
    assert (capture_time.iso_text, capture_time.utc_offset_text) == ("2021-03-03T18:06:07", "+00:00")


@pytest.mark.parametrize(
    ("make", "text", "is_caption"),
    [
        ("OLYMPUS", "OLYMPUS DIGITAL CAMERA         ", False),
        ("GoPro", "DCIM\\100GOPRO\\GOPR0001.JPG", False),
        ("HUAWEI", "dav", False),
        ("HUAWEI", "Anna at home", True),
        ("Canon", "cat", True),
    ],
)
def test_camera_default_caption_is_ignored(make, text, is_caption):
    copied = factories.build_xmp(f"<dc:description>{text}</dc:description>")
    for xmp in (None, copied):
        assert parse_jpeg(image={0x10F: make, 0x10E: text}, xmp=xmp).metadata.caption == (text if is_caption else None)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_text_is_decoded_as_utf8_or_cp1252(encoding):
    assert parse_jpeg(image={0x10E: "Café – Köln".encode(encoding)}).metadata.caption == "Café – Köln"


@pytest.mark.parametrize(
    ("make", "model", "name"),
    [
        ("EASTMAN KODAK COMPANY", "KODAK CX7530", "KODAK CX7530"),
        ("OLYMPUS CORP.", "E-M5", "OLYMPUS E-M5"),
        ("", "", None),
    ],
)
def test_camera_name_does_not_repeat_brand(make, model, name):
    assert parse_jpeg(image={0x10F: make, 0x110: model}).camera == name
