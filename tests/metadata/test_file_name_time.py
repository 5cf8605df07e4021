"""Capture times in file names."""

import random

import pytest

from geotagger_desktop.metadata.file_name_time import parse_file_name_time
from geotagger_desktop.metadata.reading import read_embedded_metadata
from geotagger_desktop.model.location import Location, LocationOrigin
from scripts.fuzz_readers import mutate_bytes
from tests.media import factories

LOCAL_TIME_NAMES = [
    "IMG_20240503_154844.jpg",
    "IMG_20240503_154844_HDR~2.jpg",
    "IMG20240503154844.jpg",
    "VID_20240503_154844123.mp4",
    "20240503_154844(0).jpg",
    "DJI_20240503154844_0001_D.MP4",
    "WP_20240503_15_48_44_Pro.jpg",
    "2024-05-03 15.48.44.jpg",
    "signal-2024-05-03-154844_002.jpg",
    "signal-2024-05-03-15-48-44-123.jpg",
    "photo_12@2024-05-03_15-48-44.jpg",
    "Screenshot_20240503-154844_Maps.png",
    "Screenshot 2024-05-03 at 3.48.44\N{NARROW NO-BREAK SPACE}PM.png",
    "WhatsApp Image 2024-05-03 at 3.48.44 PM (1).jpeg",
    "WhatsApp Bild 2024-05-03 um 15.48.44_1a2b3c4d.jpg",
    "Imagen de WhatsApp 2024-05-03 a las 15.48.44.jpg",
]


@pytest.mark.parametrize("name", LOCAL_TIME_NAMES)
def test_name_gives_local_time(name):
    capture_time = parse_file_name_time(name)
    assert (capture_time.iso_text, capture_time.utc_offset) == ("2024-05-03T15:48:44", None)


@pytest.mark.parametrize("name", ["PXL_20240503_154844123.MP.jpg", "20240503_154844123_iOS.heic"])
def test_name_gives_utc(name):
    capture_time = parse_file_name_time(name)
    assert (capture_time.iso_text, capture_time.utc_offset_text) == ("2024-05-03T15:48:44", "+00:00")


def test_utc_name_is_converted_to_zone_of_position():
    capture_time = parse_file_name_time(
        "PXL_20240503_154844123.jpg", Location(*factories.SYDNEY, LocationOrigin.MEASURED)
    )
    assert (capture_time.iso_text, capture_time.utc_offset_text) == ("2024-05-04T01:48:44", "+10:00")


@pytest.mark.parametrize(
    "name",
    [
        "scan_20240601.jpg",
        "Scan 2024-06-01 10.15.30.jpg",
        "roll_20240601_000123.jpg",
        "20240601101530.jpg",
        "IMG-20240601-WA0001.jpg",
        "IMG_20240631_101530.jpg",
        "IMG_20240601_251530.jpg",
        "20240601_10153044718265931_2841937465_n.jpg",
        "20240601_101530447_2841937465_n.jpg",
        "截屏2024-06-01 下午 3.48.44.png",
    ],
)
def test_counter_identifier_or_ambiguous_name_gives_no_time(name):
    assert parse_file_name_time(name) is None


def test_exif_time_precedes_name(photo_directory):
    assert (
        factories.read_info(
            factories.create_still(photo_directory / LOCAL_TIME_NAMES[0])
        ).metadata.capture_time.iso_text
        == factories.CAPTURE_TIME
    )


def test_writers_receive_time_from_name(photo_directory):
    path = factories.create_still(photo_directory / LOCAL_TIME_NAMES[0], exif=b"")
    assert read_embedded_metadata(path).metadata.capture_time.iso_text == "2024-05-03T15:48:44"


def test_fuzzed_name_gives_plausible_year_or_no_time():
    generator = random.Random(1)
    for name in LOCAL_TIME_NAMES * 100:
        mutated_name = mutate_bytes(name.encode(), [(0, len(name))], generator).decode(errors="surrogateescape")
        capture_time = parse_file_name_time(mutated_name)
        assert capture_time is None or 1990 <= capture_time.wall_time.year < 2050
