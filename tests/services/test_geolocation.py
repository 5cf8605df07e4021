"""Results that must not depend on how a directory is divided into trips."""

from datetime import datetime, timedelta

import pytest

from geotagger_desktop import open_library
from geotagger_desktop.geolocation import locator, segmentation
from geotagger_desktop.model.edits import SetLocation
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.explanations import ExplanationKind
from geotagger_desktop.model.location import Location, LocationOrigin
from tests.geolocation.factories import TOKYO, VENICE
from tests.support import write_photo

START = datetime(2023, 6, 10, 10, 30)
ROLLOVER = timedelta(weeks=1024)


@pytest.fixture
def workspace(photo_directory, monkeypatch):
    """A workspace in which every gap of over three days starts a trip."""
    monkeypatch.setattr(segmentation, "MIN_TRIP_PHOTOS", 1)
    with open_library() as library:
        yield library.open_directory(photo_directory, evidence=set(EvidenceKind) - {EvidenceKind.PIXELS})


@pytest.fixture
def located_counts(monkeypatch):
    """The number of photos in each call of `Locator.locate`."""
    counts, locate = [], locator.Locator.locate

    def record_call(self, photos, *args, **kwargs):
        counts.append(len(photos))
        return locate(self, photos, *args, **kwargs)

    monkeypatch.setattr(locator.Locator, "locate", record_call)
    return counts


def write_track(path, local_time):
    points = "".join(
        f'<trkpt lat="{VENICE[0]}" lon="{VENICE[1]}"><time>{local_time + timedelta(hours=hours):%FT%T}Z</time></trkpt>'
        for hours in (-2.5, -1.5)
    )
    path.write_text(f"<gpx><trk><trkseg>{points}</trkseg></trk></gpx>")


def locate_by_name(workspace):
    workspace.scan()
    workspace.locate()
    return {state.photo.path.name: state for state in workspace.search()}


def list_notes(workspace, kind):
    return [note for note in workspace.get_geolocation_result().notes if note.kind is kind]


def test_track_is_unused_only_if_unused_in_every_trip(workspace, photo_directory, located_counts):
    for index in range(2):
        write_photo(photo_directory / f"{index}.jpg", START + timedelta(days=30 * index))
    write_track(photo_directory / "used.gpx", START)
    write_track(photo_directory / "unused.gpx", START + timedelta(days=15))
    locate_by_name(workspace)
    assert located_counts == [1, 1]
    notes = list_notes(workspace, ExplanationKind.TRACK_UNUSED)
    assert [note.get_parameter("track_name") for note in notes] == ["unused.gpx"]


def test_track_is_not_unused_before_every_trip_is_located(workspace, photo_directory):
    for index in range(2):
        write_photo(photo_directory / f"{index}.jpg", START + timedelta(days=30 * index))
    write_track(photo_directory / "used.gpx", START + timedelta(days=30))
    workspace.scan()
    workspace.locate(max_seconds=0)
    assert list_notes(workspace, ExplanationKind.TRACK_UNUSED) == []


def test_reset_clock_counts_are_summed(workspace, photo_directory):
    for index in range(2):
        write_photo(photo_directory / f"{index}/dated.jpg", START + timedelta(days=30 * index))
        write_photo(photo_directory / f"{index}/reset.jpg", f"2000-01-01 00:2{index}", camera="Reset")
    locate_by_name(workspace)
    assert [note.get_parameter("photo_count") for note in list_notes(workspace, ExplanationKind.CLOCK_RESET)] == [2]


def test_track_of_one_trip_is_not_rolled_over_to_another(workspace, photo_directory):
    write_photo(photo_directory / "old.jpg", START - ROLLOVER)
    write_photo(photo_directory / "new.jpg", START)
    write_track(photo_directory / "new.gpx", START)
    estimate = locate_by_name(workspace)["old.jpg"].estimate
    assert not estimate or estimate.location.reason.kind is not ExplanationKind.ON_TRACK


def test_directory_name_stops_applying_when_earlier_trip_is_added(workspace, photo_directory):
    write_photo(photo_directory / "Lisboa 2023/misc/later.jpg", START + timedelta(days=60))
    assert locate_by_name(workspace)["later.jpg"].estimate
    write_photo(photo_directory / "Lisboa 2023/first.jpg", START)
    states = locate_by_name(workspace)
    assert states["first.jpg"].estimate
    assert not states["later.jpg"].estimate


def test_correction_of_anchor_photo_is_listed_once(workspace, photo_directory):
    write_photo(photo_directory / "a.jpg", START, VENICE, "Camera")
    write_photo(photo_directory / "b.jpg", START + timedelta(days=30), camera="Camera")
    photo = locate_by_name(workspace)["a.jpg"].photo
    with open_library() as library:
        workspace.set_clock_correction(library.clocks.build_from_shift(photo, [photo], timedelta(hours=1)))
    workspace.locate()
    assert len(workspace.get_geolocation_result().clock_corrections) == 1


def test_edit_locates_only_its_own_trip(workspace, photo_directory, located_counts):
    for index in range(3):
        write_photo(photo_directory / f"{index}/{index}.jpg", START + timedelta(days=30 * index))
    state = locate_by_name(workspace)["1.jpg"]
    located_counts.clear()
    workspace.edit([state.id], SetLocation(Location(*TOKYO, LocationOrigin.USER)))
    workspace.locate()
    assert located_counts == [1]
