import pytest

from geotagger_desktop import open_library
from tests.geolocation.factories import VENICE, move_north
from tests.support import read_exiftool_tags, run_cli, run_cli_json, write_photo


@pytest.fixture
def photo(photo_directory):
    """A photo whose camera is 3 hours fast, with the user's correction for that."""
    write_photo(photo_directory / "a.jpg", "2023-06-10 10:00", VENICE, "Phone")
    write_photo(photo_directory / "b.jpg", "2023-06-10 13:00", move_north(9), "Phone")
    path = write_photo(photo_directory / "c.jpg", "2023-06-10 13:00", camera="Camera")
    run_cli("clock", "set", path, "--shift", "-3:00")
    return path


def get_capture_time(photo):
    return run_cli_json("scan", photo.parent)[photo.name]["taken"]


def get_latitude(photo):
    return run_cli_json("tag", photo.parent, "--use", "time")[photo.name]["location"]["lat"]


def test_apply_writes_the_corrected_date_only(photo_directory, photo):
    assert run_cli("clock", "apply", photo_directory).exit_code == 0
    [sidecar] = photo_directory.glob("*.xmp")
    assert read_exiftool_tags(sidecar)["DateTimeOriginal"] == "2023:06:10 10:00:00"


def test_undo_restores_the_date_and_the_correction(photo_directory, photo):
    run_cli("clock", "apply", photo_directory)
    run_cli("undo", photo_directory)
    assert get_capture_time(photo) == "2023-06-10T13:00:00"
    assert get_latitude(photo) == pytest.approx(VENICE[0], abs=1e-4)


def test_written_correction_no_longer_applies(photo_directory, photo):
    run_cli("clock", "apply", photo_directory)
    assert "No clock is corrected." in run_cli("clock", "show", photo_directory).stderr


def test_second_apply_changes_nothing(photo_directory, photo):
    run_cli("clock", "apply", photo_directory)
    assert "No date needs a correction." in run_cli("clock", "apply", photo_directory).stderr
    assert get_capture_time(photo) == "2023-06-10T10:00:00"


def test_later_correction_adds_to_the_written_one(photo_directory, photo):
    run_cli("clock", "apply", photo_directory)
    run_cli("clock", "set", photo, "--shift", "+0:10")
    run_cli("clock", "apply", photo_directory)
    run_cli("clock", "apply", photo_directory)
    assert get_capture_time(photo) == "2023-06-10T10:10:00"


def test_correction_stays_for_photos_in_another_directory(photo_directory, photo):
    run_cli("clock", "apply", photo_directory)
    later = write_photo(photo_directory / "card2/d.jpg", "2023-06-10 15:00", camera="Camera")
    run_cli("clock", "apply", photo_directory)
    assert (get_capture_time(photo), get_capture_time(later)) == ("2023-06-10T10:00:00", "2023-06-10T12:00:00")


def test_user_correction_writes_the_tracks_offset(photo_directory):
    points = "".join(
        f'<trkpt lat="{move_north(hour)[0]}" lon="{VENICE[1]}"><time>2023-06-10T{hour:02}:00:00Z</time></trkpt>'
        for hour in (7, 8, 9)
    )
    photo = write_photo(photo_directory / "c.jpg", "2023-06-10 04:00", camera="Camera", offset="-04:00")
    (photo_directory / "walk.gpx").write_text(f"<gpx><trk><trkseg>{points}</trkseg></trk></gpx>")
    run_cli("clock", "set", photo, "--shift", "+6:00")
    run_cli("clock", "apply", photo_directory)
    assert read_exiftool_tags(next(photo_directory.glob("*.xmp")))["DateTimeOriginal"] == "2023:06:10 10:00:00+02:00"


@pytest.mark.parametrize(
    "option", [("--shift", "-3:00"), ("--time", "2023-06-10 10:00"), ("--location", "45.4341,12.3388")]
)
def test_set_changes_estimate_and_is_listed(photo, option):
    run_cli("clock", "remove", photo)
    assert run_cli("clock", "set", photo, *option).exit_code == 0
    assert get_latitude(photo) == pytest.approx(VENICE[0], abs=1e-4)
    assert "-3:00:00" in run_cli("clock", "show").stdout


def test_remove_restores_uncorrected_estimate(photo):
    assert run_cli("clock", "remove", photo).exit_code == 0
    assert get_latitude(photo) == pytest.approx(move_north(9)[0], abs=1e-4)


def test_remove_without_correction_fails(photo):
    run_cli("clock", "remove", photo)
    assert run_cli("clock", "remove", photo).exit_code == 1


def test_set_without_option_is_usage_error(photo):
    assert run_cli("clock", "set", photo).exit_code == 2


@pytest.fixture
def legacy_photos(service_context, photo_directory):
    """An unedited photo and one moved by an hour in its sidecar, under a correction of +1:00 as 0.1.0 stored it."""
    paths = [
        write_photo(photo_directory / f"{minute}.jpg", f"2023-06-10 10:0{minute}", camera="Camera") for minute in (0, 5)
    ]
    run_cli("set", paths[1], "--date", "2023-06-10 11:05")
    with service_context.store.transaction() as database:
        database.execute("INSERT INTO clock_corrections VALUES ('Camera', '2023-06-10', '2023-06-10', 3600, 'old')")
    return paths


def get_times_of_day(paths):
    return [get_capture_time(path)[11:16] for path in paths]


def test_legacy_correction_applies_to_edited_dates(photo_directory, legacy_photos):
    run_cli("clock", "apply", photo_directory)
    assert get_times_of_day(legacy_photos[1:]) == ["12:05"]


def test_legacy_correction_is_applied_once(photo_directory, legacy_photos):
    for _ in range(3):
        run_cli("clock", "apply", photo_directory)
    assert get_times_of_day(legacy_photos) == ["11:00", "12:05"]


def test_legacy_correction_applies_again_after_undo(photo_directory, legacy_photos):
    run_cli("clock", "apply", photo_directory)
    run_cli("undo", photo_directory)
    run_cli("clock", "apply", photo_directory)
    assert get_times_of_day(legacy_photos) == ["11:00", "12:05"]


def test_legacy_correction_skips_result_of_later_correction(photo_directory, legacy_photos):
    run_cli("clock", "apply", photo_directory)
    run_cli("clock", "set", legacy_photos[0], "--shift", "+0:10")
    for _ in range(2):
        run_cli("clock", "apply", photo_directory)
    assert get_times_of_day(legacy_photos) == ["11:10", "12:05"]


def test_building_legacy_edits_twice_gives_equal_edits(photo_directory, legacy_photos):
    with open_library() as library:
        workspace = library.open_directory(photo_directory)
        workspace.scan()
        workspace.locate()
        edits = workspace.build_clock_edits()
        assert len(edits) == 2
        assert workspace.build_clock_edits() == edits
