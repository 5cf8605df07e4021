"""A short, seeded run of scripts/fuzz_readers.py on a file of each format."""

import json

import pytest

from scripts import fuzz_readers
from tests.media import factories
from tests.media.test_tracks import FORMATS, serialize_track

ROUND_COUNT = 150
APPLE_KEYS = {"com.apple.quicktime.location.ISO6709": "-33.8568+151.2153/", "creation_time": "2021-03-03T18:06:09Z"}
TAKEOUT_RECORD = {"photoTakenTime": {"timestamp": "1614834367"}, "geoData": {"latitude": 48.85, "longitude": 2.35}}
IPTC_SEGMENT = b"Photoshop 3.0\x008BIM\4\4\0\0\0\0\0\x15\x1c\2\x19\0\3sea\x1c\2\x37\0\x0820210304\0"


def find_failures(sample):
    return list(fuzz_readers.find_failures(sample, ROUND_COUNT, 1, sample.parent))


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tif", "heic", "avif"])
def test_mutated_stills_cause_no_failure(photo_directory, extension):
    iptc = {"extra": b"\xff\xed" + (len(IPTC_SEGMENT) + 2).to_bytes(2) + IPTC_SEGMENT} if extension == "jpg" else {}
    assert (
        find_failures(
            factories.create_still(photo_directory / f"a.{extension}", xmp=factories.build_subject_xmp("Anna"), **iptc)
        )
        == []
    )


@pytest.mark.parametrize("extension", ["nef", "cr3", "raf", "rw2"])
def test_mutated_raw_files_cause_no_failure(photo_directory, extension):
    assert find_failures(factories.create_raw(photo_directory / f"a.{extension}")) == []


def test_mutated_videos_cause_no_failure(photo_directory):
    assert find_failures(factories.create_movie(photo_directory / "a.mov", APPLE_KEYS, "use_metadata_tags")) == []
    assert find_failures(factories.create_movie(photo_directory / "a.mp4", {"location": "-33.8568+151.2153/"})) == []


def test_mutated_tracks_and_takeout_records_cause_no_failure(photo_directory):
    for text in (*map(serialize_track, FORMATS.values()), json.dumps(TAKEOUT_RECORD)):
        (photo_directory / "a.json").write_text(text, encoding="utf-8")
        assert find_failures(photo_directory / "a.json") == []


def test_fuzzer_detects_missing_range_check(photo_directory, monkeypatch):
    monkeypatch.setattr("geotagger_desktop.metadata.values.is_valid_position", lambda lat, lon: True)
    assert find_failures(factories.create_still(photo_directory / "a.jpg"))
