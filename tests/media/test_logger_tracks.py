import gzip
import os
import random
import struct
from datetime import UTC, datetime

import pytest
from fitdecode.utils import compute_crc

from geotagger_desktop.media.tracks import reading
from geotagger_desktop.media.tracks.builder import UntimedTrackError
from geotagger_desktop.metadata.track_detection import is_track_file
from geotagger_desktop.model.errors import GeotaggerError
from scripts.fuzz_readers import mutate_bytes

START = datetime(2023, 6, 10, 23, 59, 30, tzinfo=UTC).timestamp()
RMC = b"$GNRMC,235930.00,A,3330.000,S,07015.000,W,0.0,,100623,,,A\r\n"
NMEA = RMC + b"$GNGGA,000030.00,3336.000,S,07015.000,W,1,08,1.1,2.0,M,,M,,\r\n"
EXPECTED_POINTS = [(START, -33.5, -70.25), (START + 60, -33.6, -70.25)]
GPX = b"""<gpx><trk><trkseg><trkpt lat="-33.5" lon="-70.25"><time>2023-06-10T23:59:30Z</time></trkpt>
<trkpt lat="-33.6" lon="-70.25"><time>2023-06-11T00:00:30Z</time></trkpt></trkseg></trk></gpx>"""


def encode_fit(file_type=4):
    body = struct.pack("<BBBHB3B", 0x40, 0, 0, 0, 1, 0, 1, 0) + bytes([0, file_type])
    body += struct.pack("<BBBHB9B", 0x41, 0, 0, 20, 3, 253, 4, 0x86, 0, 4, 0x85, 1, 4, 0x85)
    body += struct.pack("<BIii", 1, int(START) - 631_065_601, 2**31 - 1, 2**31 - 1)  # No fix yet.
    for seconds, *angles in EXPECTED_POINTS:
        body += struct.pack("<BIii", 1, int(seconds) - 631_065_600, *(round(angle * 2**31 / 180) for angle in angles))
    content = struct.pack("<BBHI4s", 12, 16, 2100, len(body), b".FIT") + body
    return content + struct.pack("<H", compute_crc(content))


SAMPLES = {"a.LOG": NMEA, "a.txt": b"[logger]\n" + NMEA, "a.fit": encode_fit(), "a.gpx": GPX}
SAMPLES |= {f"{name}.gz": gzip.compress(content, mtime=0) for name, content in SAMPLES.items()}


@pytest.fixture
def read_points(tmp_path):
    def read_content(content):
        (tmp_path / "track").write_bytes(content)
        track = reading.read_track(tmp_path / "track")
        return list(zip(track.timestamps, track.lats.round(6), track.lons.round(6), strict=True))

    return read_content


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_same_points(read_points, name):
    assert read_points(SAMPLES[name]) == EXPECTED_POINTS


def test_only_track_files_are_detected(tmp_path):
    other_files = {"import.log": b"4 files", "m31.fit": b"SIMPLE  = T", "a.tar.gz": b"", "b.log.gz": b"junk"}
    for name, content in (SAMPLES | other_files).items():
        (tmp_path / name).write_bytes(content)
    assert {entry.name for entry in os.scandir(tmp_path) if is_track_file(entry)} == set(SAMPLES)


@pytest.mark.parametrize(
    "sentence",
    [
        b"$GPRMC,000100,V,1000.0,N,01000.0,E,,,110623,,",
        b"$GPRMC,000100,A,1000.0,N,01000.0,E,,,110623,,,E",
        b"$GPRMC,000100,A,1000.0,N,01000.0,E,,,110623,,*00",
        b"$GPGGA,000100,1000.0,N,01000.0,E,0,00,,,,,,,",
        b"$GPGGA,090000,1000.0,N,01000.0,E,1,08,,,,,,,",
        b"$GPRMC,000100,A,1000.0,N,010",
    ],
    ids=["void", "estimated", "wrong checksum", "no fix", "unknown date", "truncated"],
)
def test_unreliable_sentence_is_skipped(read_points, sentence):
    assert read_points(NMEA + sentence) == EXPECTED_POINTS


def test_log_without_date_raises_error(read_points):
    with pytest.raises(GeotaggerError, match="date is unknown"):
        read_points(NMEA.removeprefix(RMC))


def test_truncated_fit_file_keeps_complete_records(read_points):
    assert read_points(encode_fit()[:-5]) == EXPECTED_POINTS[:1]


def test_fit_file_with_wrong_checksum_is_refused(read_points):
    with pytest.raises(GeotaggerError, match="invalid FIT file"):
        read_points(encode_fit()[:-4] + b"\1\2" + encode_fit()[-2:])


@pytest.mark.parametrize("content", [encode_fit(6), b'<gpx><trk><trkpt lat="1" lon="2"/></trk></gpx>', b"<kml/>"])
def test_planned_route_is_untimed(read_points, content):
    with pytest.raises(UntimedTrackError):
        read_points(content)


def test_gzip_past_size_limit_is_refused(read_points, monkeypatch):
    monkeypatch.setattr(reading, "MAX_DECOMPRESSED_BYTES", 1_000_000)
    with pytest.raises(GeotaggerError, match="limit of 1 MB"):
        read_points(gzip.compress(bytes(1_000_001)))


@pytest.mark.parametrize("name", ["a.LOG", "a.fit", "a.gpx.gz"])
def test_mutated_file_gives_valid_points_or_error(read_points, name):
    generator, content = random.Random(1), SAMPLES[name]
    for _ in range(300):
        try:
            points = read_points(mutate_bytes(content, [(0, len(content))], generator))
        except GeotaggerError:
            continue
        assert all(abs(latitude) <= 90 and abs(longitude) <= 180 for _, latitude, longitude in points)
