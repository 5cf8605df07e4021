"""Finding, naming and correcting the library's trips."""

import json
from datetime import datetime, timedelta

import pytest

from geotagger_desktop import Query
from geotagger_desktop.model.errors import InvalidValueError, NotFoundError
from geotagger_desktop.services.trips import AmbiguousTripError
from tests.support import run_cli, write_photo

HOME, HANOI, BANGKOK, ROME = (52.52, 13.405), (21.0285, 105.852), (13.7525, 100.494), (41.8986, 12.4769)
EXPECTED_NAMES = ["Vietnam and Thailand, February 2006", "Rome, May 2006"]


def write_day(directory, day, point, photo_count=3):
    for index in range(photo_count):
        capture_time = datetime.fromisoformat(day) + timedelta(hours=10, minutes=index)
        write_photo(directory / f"{capture_time:%m%d_%M}.jpg", capture_time, point, "Phone", size=(8, 8))


@pytest.fixture
def workspace(photo_library, photo_directory):
    for month in range(1, 8):
        write_day(photo_directory, f"2006-{month:02}-01", HOME, 1)
    for day, point in {"2006-02-05": HANOI, "2006-02-13": BANGKOK, "2006-05-10": ROME, "2006-05-12": ROME}.items():
        write_day(photo_directory, day, point)
    photo_library.roots.add(photo_directory)
    workspace = photo_library.open_all()
    workspace.scan()
    return workspace


@pytest.fixture
def trips(photo_library, workspace):
    return photo_library.trips


def list_names(trips):
    return [trip.name for trip in trips.list_trips()]


def test_trips_exclude_home_and_are_named(trips):
    assert [(trip.name, len(trip.photo_ids)) for trip in trips.list_trips()] == [(name, 6) for name in EXPECTED_NAMES]


def test_return_home_separates_trips(trips, workspace, photo_directory):
    write_day(photo_directory, "2006-05-11", HOME)
    workspace.scan()
    assert list_names(trips)[1:] == ["Rome, May 2006", "Rome, May 2006 (2)"]


def test_unplaced_photos_are_left_to_review(trips, workspace, photo_directory):
    write_day(photo_directory, "2006-05-11", None, 2)
    workspace.scan()
    assert [trip.unreviewed_count for trip in trips.list_trips()] == [0, 2]


def test_name_survives_earlier_photos(trips, workspace, photo_directory):
    trips.rename_trip(trips.find_trip("rome"), " Tom & <Ann>\n")
    write_day(photo_directory, "2006-05-09", ROME)
    workspace.scan()
    assert list_names(trips)[1] == "Tom & <Ann>"
    trips.rename_trip(trips.find_trip("ann"), "")
    assert list_names(trips) == EXPECTED_NAMES


def test_split_and_merge(trips):
    trips.split_trip(trips.find_trip("Vietnam"), datetime(2006, 2, 10))
    assert list_names(trips)[:2] == ["Hanoi, February 2006", "Bangkok, February 2006"]
    trips.merge_trips(trips.list_trips()[:2])
    assert list_names(trips) == EXPECTED_NAMES
    trips.merge_trips(trips.list_trips())
    assert list_names(trips) == ["Vietnam, Thailand and Italy, February–May 2006"]


def test_invalid_trip_arguments_are_named(trips):
    with pytest.raises(AmbiguousTripError, match="Rome, May 2006"):
        trips.find_trip("2006")
    with pytest.raises(NotFoundError):
        trips.find_trip("Peru")
    with pytest.raises(InvalidValueError):
        trips.split_trip(trips.find_trip("Rome"), datetime(2007, 1, 1))


def test_query_selects_a_trip(workspace):
    assert workspace.count(Query(trip="thailand")) == 6


def test_trips_command(workspace):
    records = [json.loads(line) for line in run_cli("trips", "--json").stdout.splitlines()]
    assert [(record["name"], record["photos"]) for record in records] == [(name, 6) for name in EXPECTED_NAMES]
