import struct

import numpy as np
import pytest
from fitdecode.utils import compute_crc

from geotagger_desktop.media.tracks.reading import read_track
from geotagger_desktop.model.track import sample_track

TIME = "2024-05-03T12:00:00Z"
RMC = "$GNRMC,235930.00,A,3330.000,S,07015.000,W,0.0,,100623,,,A\n"


def build_gpx(*children, step_minutes=1):
    points = (
        f'<trkpt lat="46" lon="8"><time>2024-05-03T12:{index * step_minutes:02}:00Z</time>{child}</trkpt>'
        for index, child in enumerate(children)
    )
    return f"<gpx><trk><trkseg>{''.join(points)}</trkseg></trk></gpx>"


def build_kml(mode):
    return f"<kml><Track><altitudeMode>{mode}</altitudeMode><when>{TIME}</when><coord>8 46 712</coord></Track></kml>"


def encode_fit(altitude_m):
    body = struct.pack("<BBBHB12B", 0x40, 0, 0, 20, 4, 253, 4, 0x86, 0, 4, 0x85, 1, 4, 0x85, 2, 2, 0x84)
    body += struct.pack("<BIiiH", 0, 1_000_000_000, 2**29, 2**27, (altitude_m + 500) * 5)
    content = struct.pack("<BBHI4s", 12, 16, 2100, len(body), b".FIT") + body
    return content + struct.pack("<H", compute_crc(content))


@pytest.fixture
def read_content(tmp_path):
    def read(content):
        (tmp_path / "track").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_track(tmp_path / "track")

    return read


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (build_gpx("<ele>-3,5</ele>", "", "<ele>high</ele>", "<ele>1e9</ele>"), [-3.5, np.nan, np.nan, np.nan]),
        (build_gpx("<ele>5</ele><fix>2d</fix>", "<ele>6</ele><fix>3d</fix>"), [np.nan, 6]),
        (build_gpx("<ele>0</ele>", "<ele>0.0</ele>"), None),
        (build_kml("absolute"), [712]),
        (build_kml("relativeToGround"), None),
        (RMC + "$GNGGA,235930.00,3330.000,S,07015.000,W,1,08,1.1,2.5,M,30,M,,\n", [2.5]),
        (encode_fit(1608), [1608]),
        (
            f"<TrainingCenterDatabase><Activity><Trackpoint><Time>{TIME}</Time><LatitudeDegrees>46</LatitudeDegrees>"
            "<LongitudeDegrees>8</LongitudeDegrees><AltitudeMeters>9</AltitudeMeters></Trackpoint></Activity>"
            "</TrainingCenterDatabase>",
            [9],
        ),
    ],
    ids=["gpx", "gpx-2d", "gpx-zeros", "kml-absolute", "kml-relative", "nmea", "fit", "tcx"],
)
def test_reader_returns_altitudes(read_content, content, expected):
    np.testing.assert_equal(read_content(content).altitudes_m, expected)


@pytest.mark.parametrize(("end_altitude_m", "expected"), [(110, 105), (900, np.nan)])
def test_altitude_is_interpolated_across_a_pause_only_if_level(read_content, end_altitude_m, expected):
    track = read_content(build_gpx("<ele>100</ele>", f"<ele>{end_altitude_m}</ele>", step_minutes=40))
    np.testing.assert_equal(sample_track(track, track.timestamps[:1] + 1200).altitudes_m, [expected])
