"""Regression cases: each directory in `cases/` has synthetic, model-written input files and a `case.json`.

    summary          the correct behaviour
    commands         argument lists, run in order in a copy of the directory; the last prints JSON records
    expected         {file: {key: value}}, where a key is a dotted path into the record, or one of the two below
    exit_status      optional, of the last command (default: 0 or 1); earlier commands must exit with 0
    stderr_contains  optional, a substring of the last command's standard error

    position               [lat, lon, tolerance_km], or null for no position
    not_confidently_wrong  the true [lat, lon]; a position must be within 1 km or `sure_within_km` of it

Lists compare in any order.
"""

import json
import shutil
from pathlib import Path

import pytest
from geopy.distance import great_circle

from tests.support import run_cli

CASES_DIRECTORY = Path(__file__).parent / "cases"


def sort_lists(value):
    return sorted(map(sort_lists, value), key=repr) if isinstance(value, list) else value


def assert_record_matches(record, key, expected):
    location, message = record.get("location"), f"{key}: expected {expected} in {record}"
    if key == "position" and expected is None:
        assert location is None, message
    elif key == "position":
        assert location, message
        assert great_circle((location["lat"], location["lon"]), expected[:2]).km <= expected[2], message
    elif key == "not_confidently_wrong":
        tolerance_km = max(1, record.get("sure_within_km") or 0)
        assert not location or great_circle((location["lat"], location["lon"]), expected).km <= tolerance_km, message
    else:
        actual = record
        for name in key.split("."):
            actual = None if actual is None else actual[name]
        assert sort_lists(actual) == sort_lists(expected), message


@pytest.mark.parametrize("name", sorted(path.name for path in CASES_DIRECTORY.iterdir() if path.is_dir()))
def test_case_gives_expected_records(name, tmp_path, monkeypatch):
    case = json.loads((CASES_DIRECTORY / name / "case.json").read_bytes())
    ignore = shutil.ignore_patterns("case.json")
    monkeypatch.chdir(shutil.copytree(CASES_DIRECTORY / name, tmp_path / "input", ignore=ignore))

    *setup_results, result = [run_cli(*arguments) for arguments in case["commands"]]

    for setup_result in setup_results:
        assert setup_result.exit_code == 0, setup_result.stderr
    assert result.exit_code in ([case["exit_status"]] if "exit_status" in case else [0, 1]), result.stderr
    assert case.get("stderr_contains", "") in result.stderr
    records_by_file = {record["file"]: record for record in map(json.loads, result.stdout_bytes.splitlines())}
    for file_name, expected_values in case["expected"].items():
        assert file_name in records_by_file
        for key, expected in expected_values.items():
            assert_record_matches(records_by_file[file_name], key, expected)
