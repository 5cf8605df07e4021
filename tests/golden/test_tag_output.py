"""`tag --json` without pixels, against recorded output.

After an intended change of results, regenerate the recordings and review their diff:

    GEOTAGGER_UPDATE_GOLDEN=1 pytest tests/golden
"""

import json
import os
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

from tests.support import run_cli, write_photo

TRIP_START = datetime(2024, 5, 3, 9)
UTC_OFFSET = timedelta(hours=2)
CAMERA_CLOCK_ERROR = timedelta(hours=-7)
# Minutes since TRIP_START, latitude and longitude: three stops in Venice, then one each in Padua and Verona.
WAYPOINTS = np.array(
    [
        (0, 45.4341, 12.3388),
        (40, 45.4342, 12.3389),
        (60, 45.4380, 12.3359),
        (100, 45.4381, 12.3360),
        (130, 45.4410, 12.3210),
        (150, 45.4411, 12.3211),
        (200, 45.4014, 11.8809),
        (290, 45.4015, 11.8810),
        (370, 45.4390, 10.9944),
        (450, 45.4391, 10.9945),
    ]
)
COORDINATE_TOLERANCE = {"abs": 1e-4}
DEFAULT_TOLERANCE = {"rel": 0.01, "abs": 0.002}


def interpolate_position(minute):
    return tuple(float(np.interp(minute, WAYPOINTS[:, 0], WAYPOINTS[:, column])) for column in (1, 2))


def write_sample_album(directory):
    assert run_cli("sample", directory).exit_code == 0


def write_synthetic_trip(directory):
    """Write a track, a phone's photos with GPS, a camera's with a wrong clock, and captioned photos of later days."""
    for index, minute in enumerate((5, 22, 71, 93, 141, 214, 263, 381, 437)):
        taken = TRIP_START + timedelta(minutes=minute)
        write_photo(directory / f"IMG_{index}.jpg", taken, interpolate_position(minute), "Phone", "+02:00")
        for burst_index in range(2):
            camera_time = taken + CAMERA_CLOCK_ERROR + timedelta(seconds=20 + 25 * burst_index)
            write_photo(directory / f"DSC_{index}{burst_index}.jpg", camera_time, camera="Camera")
    for index, caption in enumerate(("Ponte Vecchio in Florence", None, "Evening in Siena", "The Colosseum")):
        path = write_photo(directory / f"DSC_9{index}.jpg", TRIP_START + timedelta(days=2 + index), camera="Camera")
        if caption:
            assert run_cli("set", path, "--caption", caption).exit_code == 0
    write_photo(directory / "undated.jpg")
    points = "".join(
        '<trkpt lat="{:.6f}" lon="{:.6f}"><time>{:%Y-%m-%dT%H:%M:%S}Z</time></trkpt>'.format(
            *interpolate_position(minute), TRIP_START - UTC_OFFSET + timedelta(minutes=minute)
        )
        for minute in range(451)
    )
    (directory / "track.gpx").write_text(
        f'<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>{points}</trkseg></trk></gpx>'
    )


def assert_matches(actual, expected, path):
    """Compare JSON values recursively, floats with a tolerance. `actual` may have additional keys."""
    if isinstance(expected, dict):
        assert isinstance(actual, dict), path
        for key, value in expected.items():
            assert_matches(actual[key], value, f"{path}.{key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), path
        for index, value in enumerate(expected):
            assert_matches(actual[index], value, f"{path}[{index}]")
    elif isinstance(expected, float):
        tolerance = COORDINATE_TOLERANCE if path.endswith((".lat", ".lon")) else DEFAULT_TOLERANCE
        assert actual == pytest.approx(expected, **tolerance), path
    else:
        assert actual == expected, path


@pytest.mark.parametrize(("name", "write_input"), [("sample", write_sample_album), ("trip", write_synthetic_trip)])
def test_tag_output_matches_recording(name, write_input, tmp_path, monkeypatch):
    recording_path = Path(__file__).with_name(f"{name}.jsonl")
    monkeypatch.chdir(tmp_path)
    write_input(Path("photos"))

    result = run_cli("tag", "photos", "--json", "--use", "track,time,text")

    assert result.exit_code == 0, result.stderr
    if os.environ.get("GEOTAGGER_UPDATE_GOLDEN"):
        recording_path.write_bytes(result.stdout_bytes)
        pytest.skip(f"regenerated {recording_path.name}")
    actual, expected = (
        list(map(json.loads, content.splitlines())) for content in (result.stdout_bytes, recording_path.read_bytes())
    )
    assert [record["file"] for record in actual] == [record["file"] for record in expected]
    for actual_record, expected_record in zip(actual, expected, strict=True):
        assert_matches(actual_record, expected_record, expected_record["file"])
