from datetime import timedelta

import pytest

from geotagger_desktop import SetAltitude, SetLocation
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.reducers.apply import apply_edits
from tests.support import read_exiftool_tags, run_cli, write_photo
from tests.track_factories import LON, START_LAT, write_walk


def locate_photo(workspace):
    workspace.scan()
    workspace.locate()
    return next(workspace.search())


@pytest.fixture
def workspace(photo_library, photo_directory):
    write_photo(photo_directory / "a.jpg", "2024-05-03 10:20:30", camera="Camera")
    return photo_library.open_directory(photo_directory)


@pytest.fixture
def track_path(tmp_path):
    return write_walk(tmp_path / "logger" / "walk.gpx")


@pytest.fixture
def state(workspace, track_path):
    workspace.add_track(track_path)
    return locate_photo(workspace)


def accept_estimate(workspace, state):
    workspace.accept_estimates([state.id])
    return workspace.get_photo(state.id).photo.metadata


def test_added_track_persists_after_its_file_is_gone(state, photo_library, photo_directory, track_path):
    track_path.unlink()
    reopened = photo_library.open_directory(photo_directory)
    assert locate_photo(reopened).location.lat == pytest.approx(START_LAT + 0.0205, abs=2e-4)


def test_added_track_does_not_apply_to_another_directory(state, photo_library, tmp_path):
    write_photo(tmp_path / "other" / "b.jpg")
    assert not photo_library.open_directory(tmp_path / "other").get_tracks()


def test_removed_track_is_no_longer_evidence(state, workspace, track_path):
    workspace.remove_added_track(track_path)
    assert (workspace.list_added_tracks(), locate_photo(workspace).location) == ([], None)


def test_invalid_track_is_not_added(workspace, track_path):
    track_path.write_text("<gpx><wpt lat='1' lon='2'/></gpx>")
    with pytest.raises(GeotaggerError, match=r"walk\.gpx: it has no recorded track"):
        workspace.add_track(track_path)
    assert workspace.list_added_tracks() == []


def test_export_uses_added_track_for_private_zones(state, photo_library, photo_directory, tmp_path):
    photo_library.private_zones.add_zone("Home", state.location.point)
    report = photo_library.exports.export(tmp_path / "out.csv", directory=photo_directory)
    assert any("Left out the place of 1 photo" in note for note in report.notes)


def test_offline_root_keeps_its_tracks_and_estimates(workspace, photo_library, photo_directory, tmp_path):
    write_walk(photo_directory / "walk.gpx")
    photo_library.roots.add(photo_directory)
    expected = locate_photo(photo_library.open_all()).estimate
    photo_directory.rename(tmp_path / "disconnected")
    reopened = photo_library.open_all()
    assert expected is not None
    assert (locate_photo(reopened).estimate, len(reopened.get_tracks())) == (expected, 1)


def test_deleted_track_leaves_the_library(workspace, photo_library, photo_directory):
    path = write_walk(photo_directory / "walk.gpx")
    photo_library.roots.add(photo_directory)
    locate_photo(library_workspace := photo_library.open_all())
    path.unlink()
    assert locate_photo(library_workspace).estimate is None


def test_accepting_stores_the_interpolated_altitude(state, workspace):
    assert accept_estimate(workspace, state).altitude_m == 1805


def test_altitude_follows_the_clock_correction(state, workspace):
    workspace.set_clock_correction(workspace.align_with_tracks(state.photo).build_correction(timedelta(minutes=10)))
    assert accept_estimate(workspace, locate_photo(workspace)).altitude_m == 1905


def test_accepting_keeps_a_user_altitude(state, workspace):
    workspace.edit([state.id], SetAltitude(12))
    assert accept_estimate(workspace, locate_photo(workspace)).altitude_m == 12


def test_track_altitude_is_not_applied_to_an_existing_position(state, photo_library):
    located = SetLocation(Location(47, 8, LocationOrigin.USER))
    accepted = SetLocation(state.estimate.accepted_location, 1805)
    assert apply_edits(state.photo.metadata, [located, accepted], photo_library.maps.gazetteer).altitude_m is None


def test_moving_removes_the_saved_altitude(state, workspace, photo_directory):
    accept_estimate(workspace, state)
    workspace.save()
    workspace.edit([state.id], SetLocation(Location(47, LON, LocationOrigin.USER)))
    workspace.save()
    assert "GPSAltitude" not in next(photo_directory.glob("*.xmp")).read_text()


def test_tag_command_writes_the_altitude(workspace, photo_directory):
    write_walk(photo_directory / "walk.gpx")
    run_cli("tag", photo_directory, "--write", "--accept-within", "1km", "--offline")
    tags = read_exiftool_tags(next(photo_directory.glob("*.xmp")))
    assert tags["GPSAltitude"] == 1805


def test_alignment_without_a_track_names_the_cause(workspace):
    with pytest.raises(GeotaggerError, match="no track was recorded within two days"):
        workspace.align_with_tracks(locate_photo(workspace).photo)
