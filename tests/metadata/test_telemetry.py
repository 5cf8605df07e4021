"""Positions and times from video telemetry and from a clip's companion files."""

import math
import random
import struct
import subprocess
from contextlib import suppress

import msgspec
import pytest

from geotagger_desktop.metadata.containers.samples import MAX_SAMPLE_COUNT
from geotagger_desktop.metadata.dji_subtitles import MAX_SRT_BYTES
from geotagger_desktop.metadata.listed_file import ListedFile
from geotagger_desktop.metadata.reading import read_embedded_metadata, read_encoded_file_info
from geotagger_desktop.metadata.sony_xml import MAX_CLIP_XML_BYTES
from geotagger_desktop.metadata.telemetry import read_telemetry_positions
from geotagger_desktop.metadata.telemetry_tracks import MAX_SAMPLE_BYTES
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.photo import FileInfo
from scripts.fuzz_readers import mutate_bytes
from tests.media.factories import SYDNEY, build_box, read_info
from tests.metadata.clip_factories import (
    BLED,
    SONY_XML,
    build_camm_sample,
    build_gps5_sample,
    build_gps9_sample,
    build_srt,
    create_clip,
)
from tests.metadata.scanning import scan_directory

KEYED_CUE = "2024-06-22 18:31:07.000\n[iso: 100] [latitude: 46.363400] [longitude: 14.093800] [rel_alt: 62.3]"
DJI_CUES = [
    KEYED_CUE,
    "[iso : 100] [latitude : 46.363400] [longtitude : 14.093800] [altitude: 538.1]",
    f"[latitude: {math.radians(BLED[0]):.9f}] [longtitude: {math.radians(BLED[1]):.9f}]",
    "HOME(14.0000,46.0000) 2024.06.22 18:31:07\nGPS(14.0938,46.3634,16) BAROMETER:1.9",
    "F/2.8, SS 320, ISO 100, EV 0, GPS (14.0938, 46.3634, 19), D 2.1m, H 10.0m",
    "F/5.6, SS 400, RTK (14.0938, 46.3634, 15), HOME (14.0, 46.0, -57.98m)",
    "2024.06.22 18:31:07\nGPS(46.3634,14.0938,0.0M) BAROMETER:0.3M",
]
BINARY_FORMATS = [(b"gpmd", build_gps5_sample), (b"gpmd", build_gps9_sample), (b"camm", build_camm_sample)]
FUZZ_ROUND_COUNT = 300


def create_dji_clip(directory, *cues, srt_name="DJI_1.SRT", **text_options):
    (directory / srt_name).write_text(build_srt(*cues), **text_options)
    return create_clip(directory / "DJI_1.MP4")


def create_sony_clip(directory, xml=SONY_XML):
    (directory / "C0001M01.XML").write_text(xml)
    return create_clip(directory / "C0001.MP4")


def read_point(path):
    location = read_info(path).metadata.location
    return location and location.point


def read_time(path):
    capture_time = read_info(path).metadata.capture_time
    return capture_time.iso_text, capture_time.utc_offset_text


@pytest.mark.parametrize("cue", DJI_CUES)
def test_srt_dialect_gives_position(photo_directory, cue):
    assert read_point(create_dji_clip(photo_directory, cue)) == pytest.approx(BLED)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_resaved_srt_gives_same_position(photo_directory, encoding):
    path = create_dji_clip(photo_directory, KEYED_CUE, srt_name="dji_1.srt", encoding=encoding, newline="\r\n")
    assert read_point(path) == BLED


def test_cues_before_first_fix_are_skipped(photo_directory):
    cues = ["[latitude: 0.000000] [longitude: 0.000000]", "GPS (n/a, n/a, 0)"] * 1000
    assert read_point(create_dji_clip(photo_directory, *cues, KEYED_CUE)) == BLED


def test_truncated_coordinate_is_ignored(photo_directory):
    (photo_directory / "a.SRT").write_text("1\n00:00:00,000 --> 00:00:01,000\n[latitude: 46.3634] [longitude: 1")
    assert read_point(create_clip(photo_directory / "a.MP4")) is None


def test_ordinary_subtitles_change_nothing(photo_directory):
    path = create_dji_clip(photo_directory, "We met on 2020-01-01 10:00:00 (12.5, 13.5)")
    assert (read_point(path), read_time(path)) == (None, ("2024-06-22T16:31:07", "+00:00"))


@pytest.mark.parametrize(("clock", "expected_offset"), [("18:31:08", "+02:00"), ("16:31:07", None), ("18:38:00", None)])
def test_srt_gives_local_time_and_offset_from_header(photo_directory, clock, expected_offset):
    path = create_dji_clip(photo_directory, KEYED_CUE.replace("18:31:07", clock))
    assert read_time(path) == (f"2024-06-22T{clock}", expected_offset)


def test_every_srt_fix_is_listed_across_chunk_boundaries(photo_directory):
    expected = [(round(46 + index / 1e4, 4), 14.5) for index in range(3000)]
    path = create_dji_clip(photo_directory, *(f"[latitude: {lat}] [longitude: {lon}]" for lat, lon in expected))
    assert read_telemetry_positions(path) == expected


def test_home_point_is_listed_after_fixes(photo_directory):
    assert read_telemetry_positions(create_dji_clip(photo_directory, DJI_CUES[3])) == [BLED, (46, 14)]


def test_subtitle_track_gives_position(photo_directory):
    cue = DJI_CUES[4].encode()
    assert read_point(create_clip(photo_directory / "a.mp4", b"tx3g", [len(cue).to_bytes(2) + cue])) == BLED


@pytest.mark.parametrize(("sample_format", "build_sample"), BINARY_FORMATS)
def test_position_without_lock_is_listed_but_not_used(photo_directory, sample_format, build_sample):
    path = create_clip(photo_directory / "a.mp4", sample_format, [build_sample(*BLED, lock=0), build_sample(*SYDNEY)])
    assert (read_point(path), read_telemetry_positions(path)) == (SYDNEY, [SYDNEY, BLED])


@pytest.mark.parametrize(("sample_format", "build_sample"), [BINARY_FORMATS[0], BINARY_FORMATS[2]])
def test_track_positions_agree_with_exiftool(photo_directory, sample_format, build_sample):
    path = create_clip(
        photo_directory / "a.mp4", sample_format, [build_sample(-33.5 - index, 151.25) for index in range(5)]
    )
    output = subprocess.check_output(["exiftool", "-ee", "-n", "-p", "$GPSLatitude $GPSLongitude", path], text=True)
    expected = [tuple(map(float, line.split())) for line in output.splitlines()]
    assert len(expected) == 5
    assert read_telemetry_positions(path) == expected


def test_minimal_camm_record_is_found_after_motion_record(photo_directory):
    sample = struct.pack("<HH3f", 0, 2, 1, 2, 3) + struct.pack("<HH3d", 0, 5, *SYDNEY, 10)
    assert read_point(create_clip(photo_directory / "a.mp4", b"camm", [sample])) == SYDNEY


@pytest.mark.parametrize(("field", "expected"), [(b"+00.0000+000.0000/", SYDNEY), (b"+46.3634+014.0938/", BLED)])
def test_position_field_precedes_telemetry_unless_zero(photo_directory, field, expected):
    user_data = build_box(b"\xa9xyz", struct.pack(">HH", len(field), 0), field)
    assert (
        read_point(create_clip(photo_directory / "a.mp4", b"gpmd", [build_gps5_sample(*SYDNEY)], user_data)) == expected
    )


def test_sony_xml_gives_time_position_and_camera(photo_directory):
    path = create_sony_clip(photo_directory)
    assert (read_time(path), read_info(path).camera) == (("2024-06-22T13:31:07", "-03:00"), "Sony ILCE-7M3")
    assert read_point(path) == pytest.approx((-34.51, -58.25))


def test_sony_xml_is_read_from_meta_box(photo_directory):
    trailer = build_box(b"meta", bytes(4), build_box(b"xml ", bytes(4), SONY_XML.encode(), b"\0"))
    assert read_time(create_clip(photo_directory / "a.mp4", trailer=trailer)) == ("2024-06-22T13:31:07", "-03:00")


@pytest.mark.parametrize(("old", "new"), [('"A"', '"V"'), ('"S"', '""'), ("34:30", "94:30"), ("34:30", "34:70")])
def test_invalid_sony_fix_gives_no_position(photo_directory, old, new):
    assert read_point(create_sony_clip(photo_directory, SONY_XML.replace(old, new))) is None


def test_malformed_sony_xml_sets_error(photo_directory):
    assert (
        "C0001M01.XML cannot be read: not well-formed"
        in read_info(create_sony_clip(photo_directory, SONY_XML[:200])).error
    )


def test_user_data_date_precedes_header_and_companion(photo_directory):
    create_sony_clip(photo_directory)
    path = create_clip(photo_directory / "C0001.MP4", user_data=build_box(b"date", b"2015-08-09T17:24:36+0200"))
    assert read_time(path) == ("2015-08-09T17:24:36", "+02:00")


def test_writers_receive_companion_values(photo_directory):
    for path in (create_sony_clip(photo_directory), create_dji_clip(photo_directory, KEYED_CUE)):
        assert read_embedded_metadata(path).metadata == read_info(path).metadata


def test_rescan_detects_added_companion(photo_directory):
    create_clip(photo_directory / "DJI_1.MP4")
    scan_directory(photo_directory)
    (photo_directory / "DJI_1.SRT").write_text(build_srt(KEYED_CUE))
    assert scan_directory(photo_directory)[0].info.metadata.location.point == BLED


@pytest.mark.parametrize(("name", "limit"), [("a.SRT", MAX_SRT_BYTES), ("aM01.XML", MAX_CLIP_XML_BYTES)])
def test_oversized_companion_is_refused(photo_directory, name, limit):
    with (photo_directory / name).open("wb") as file:
        file.truncate(limit + 1)
    assert (
        f"{name} cannot be read: the file exceeds the limit" in read_info(create_clip(photo_directory / "a.mp4")).error
    )


@pytest.mark.parametrize(("size", "count"), [(MAX_SAMPLE_BYTES + 1, 1), (100, MAX_SAMPLE_COUNT + 1)])
def test_oversized_telemetry_track_is_refused(photo_directory, size, count):
    with pytest.raises(GeotaggerError, match="exceeds the limit"):
        read_telemetry_positions(create_clip(photo_directory / "a.mp4", samples=[bytes(size)], sample_count=count))


def assert_mutations_give_valid_results(clip_path, mutated_path):
    content = mutated_path.read_bytes()
    for seed in range(FUZZ_ROUND_COUNT):
        mutated_path.unlink()
        mutated_path.write_bytes(mutate_bytes(content, [(0, len(content))], random.Random(seed)))
        location = msgspec.msgpack.decode(
            read_encoded_file_info(ListedFile(clip_path)), type=FileInfo
        ).metadata.location
        points = [location.point] if location else []
        with suppress(GeotaggerError):
            points += read_telemetry_positions(clip_path)
        assert all(abs(lat) <= 90 and abs(lon) <= 180 for lat, lon in points), seed


@pytest.mark.parametrize(("sample_format", "build_sample"), BINARY_FORMATS)
def test_fuzzed_telemetry_track(photo_directory, sample_format, build_sample):
    path = create_clip(photo_directory / "a.mp4", sample_format, [build_sample(*SYDNEY)] * 3)
    assert_mutations_give_valid_results(path, path)


def test_fuzzed_srt(photo_directory):
    assert_mutations_give_valid_results(create_dji_clip(photo_directory, *DJI_CUES), photo_directory / "DJI_1.SRT")


def test_fuzzed_sony_xml(photo_directory):
    assert_mutations_give_valid_results(create_sony_clip(photo_directory), photo_directory / "C0001M01.XML")
