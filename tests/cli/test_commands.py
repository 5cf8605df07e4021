import subprocess
import sys

import pytest

from geotagger_desktop.cli.main import COMMANDS
from geotagger_desktop.model.keywords import TagFeedback
from geotagger_desktop.userdata.keywords import load_tag_feedback
from tests.media.factories import create_movie
from tests.support import read_exiftool_tags, run_cli, run_cli_json, write_photo

VENICE = (45.4341, 12.3388)


@pytest.fixture
def trip_directory(photo_directory):
    write_photo(photo_directory / "day1/a.jpg", "2024-05-03 14:15", VENICE, "Phone", "+02:00")
    write_photo(photo_directory / "day1/b.jpg", "2024-05-03 14:21:07", camera="Camera", offset="+02:00")
    write_photo(photo_directory / "day1/c.jpg", "2024-05-03 14:30", (45.4345, 12.3392), "Phone", "+02:00")
    return photo_directory


def read_sidecars(photo_directory):
    return {path.name: path.read_bytes() for path in photo_directory.rglob("*.xmp")}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_listed_command_has_help(command):
    assert f"geotagger {command}" in run_cli(command, "--help").stdout


def test_scan_reports_stored_metadata_without_estimates(trip_directory):
    output = run_cli_json("scan", trip_directory)
    assert output["day1/a.jpg"] | {"location": None} == {
        "folder": str(trip_directory),
        "file": "day1/a.jpg",
        "taken": "2024-05-03T14:15:00",
        "utc_offset": "+02:00",
        "location": None,
        "place": {"city": "Venice", "region": "Veneto", "country": "Italy", "country_code": "IT"},
        "keywords": [],
        "caption": None,
        "camera": "Phone",
        "orientation": 1,
        "rating": 0,
        "width": 96,
        "height": 64,
        "bytes": (trip_directory / "day1/a.jpg").stat().st_size,
        **dict.fromkeys(("title", "label", "creator", "copyright", "altitude_m")),
        "sublocation": "St Mark's Square",
        **dict.fromkeys(("direction_degrees", "lens", "exposure")),
        "suggestions": [],
        "error": None,
    }
    assert output["day1/a.jpg"]["location"]["origin"] == "measured"
    assert output["day1/b.jpg"]["location"] is None


def test_unreadable_file_is_reported_and_others_are_written(trip_directory):
    (trip_directory / "broken.jpg").write_bytes(b"not a photo")
    result = run_cli("tag", trip_directory, "--write")
    assert result.exit_code == 1
    assert result.stderr.count("broken.jpg") == 1
    assert read_sidecars(trip_directory).keys() == {"a.jpg.xmp", "c.jpg.xmp"}


def test_tag_previews_and_prints_accept_hint(trip_directory):
    result = run_cli("tag", trip_directory)
    assert (result.exit_code, read_sidecars(trip_directory)) == (0, {})
    assert "--accept-within" in result.stderr.splitlines()[-1]


def test_tag_reports_missing_encoder(trip_directory):
    assert "No image encoder" in run_cli("tag", trip_directory).stderr


def test_suggestions_from_estimate_are_not_selected(trip_directory):
    record = run_cli_json("tag", trip_directory)["day1/b.jpg"]
    assert record["location"]["origin"] == "guess"
    assert record["suggestions"]
    assert not any(item["selected"] for item in record["suggestions"])


def test_repeated_write_is_no_op_and_one_undo_reverts_all_directories(trip_directory):
    other_directory = write_photo(trip_directory.with_name("other") / "d.jpg", gps=(48.8584, 2.2945)).parent
    run_cli("tag", trip_directory, other_directory, "--write", "--accept-within", "25")
    written = read_sidecars(trip_directory.parent)
    assert read_exiftool_tags(trip_directory / "day1/b.jpg.xmp")["Country"] == "Italy"
    assert "Paris" in read_exiftool_tags(other_directory / "d.jpg.xmp")["Subject"]
    assert run_cli_json("scan", trip_directory)["day1/b.jpg"]["location"]["origin"] == "accepted"

    run_cli("tag", trip_directory, other_directory, "--write", "--accept-within", "25")
    assert read_sidecars(trip_directory.parent) == written
    assert "tag --write" in run_cli("undo").stderr
    assert read_sidecars(trip_directory.parent) == {}
    assert run_cli("undo").stderr == "Nothing to undo.\n"


def test_set_accepts_country_and_year(photo_directory):
    photo = write_photo(photo_directory / "scan.jpg")
    assert run_cli("set", photo, "--place", "Italy", "--date", "1974", "--caption", "Nonna").exit_code == 0
    output = run_cli_json("tag", photo_directory)["scan.jpg"]
    assert (output["taken"], output["caption"], output["location"]["origin"]) == ("1974", "Nonna", "user")
    assert output["location"]["radius_km"] > 100
    assert [item["tag"] for item in output["suggestions"] if item["kind"] == "place"] == ["Italy"]


def test_cleared_position_is_not_estimated(trip_directory):
    run_cli("set", trip_directory / "day1/a.jpg", "--clear-location")
    assert run_cli_json("tag", trip_directory, "--accept-within", "100")["day1/a.jpg"]["location"] is None


def test_set_continues_after_missing_file(trip_directory):
    result = run_cli("set", trip_directory / "gone.jpg", trip_directory / "day1/b.jpg", "--add-tag", "People|Anna")
    assert (result.exit_code, "gone.jpg" in result.stderr) == (1, True)
    assert read_exiftool_tags(trip_directory / "day1/b.jpg.xmp")["HierarchicalSubject"] == "People|Anna"


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--location", "95,10"],
        ["--location", "45,12", "--clear-location"],
        ["--place", "Nowhere Such Place"],
        ["--date", "01/02/2024"],
        ["--shift-time", "soon"],
        ["--zone", "Europe/Atlantis"],
        ["--add-tag", " "],
    ],
)
def test_set_with_invalid_options_writes_nothing(trip_directory, options):
    assert run_cli("set", trip_directory / "day1/b.jpg", *options).exit_code == 2
    assert read_sidecars(trip_directory) == {}


@pytest.mark.parametrize("options", [["--use", "luck"], ["--accept-within", "nan"], ["--accept-within", "-1"]])
def test_tag_with_invalid_options_exits_with_2(trip_directory, options):
    assert run_cli("tag", trip_directory, *options).exit_code == 2


def test_control_characters_in_names_are_escaped(photo_directory):
    write_photo(photo_directory / "\x1b[2Ja\nb.jpg")
    assert "�[2Ja�b.jpg" in run_cli("scan", photo_directory).stdout


def test_sample_copies_credits_and_keeps_existing_files(photo_directory):
    run_cli("sample", photo_directory)
    (credits,) = photo_directory.glob("CREDITS*")
    credits.write_text("mine")
    run_cli("sample", photo_directory)
    assert credits.read_text() == "mine"
    assert len(run_cli_json("scan", photo_directory)) > 5


def test_commands_do_not_load_qt(trip_directory):
    script = (
        "import sys; from tests.support import run_cli; run_cli('tag', sys.argv[1]); print('PySide6' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, trip_directory], text=True) == "False\n"


def test_zone_preserves_video_instant_and_live_photo_pairing(photo_directory):
    write_photo(photo_directory / "live.jpg", "2024-05-03 14:00")
    for name in ("live.mov", "alone.mp4"):
        create_movie(photo_directory / name, {"creation_time": "2024-05-03T12:00:00Z"})
    run_cli("set", photo_directory / "live.jpg", photo_directory / "alone.mp4", "--zone", "Asia/Tokyo")
    assert {
        name: item["taken"][11:] + item["utc_offset"] for name, item in run_cli_json("scan", photo_directory).items()
    } == {
        "alone.mp4": "21:00:00+09:00",
        "live.jpg": "14:00:00+09:00",
        "live.mov": "14:00:00+09:00",
    }


def test_pair_follows_external_position_change_of_raw(photo_directory):
    write_photo(photo_directory / "a.jpg", "2024-05-03 14:00", VENICE)
    write_photo(photo_directory / "a.tif", "2024-05-03 14:00").rename(photo_directory / "a.nef")
    run_cli("tag", photo_directory, "--use", "time", "--write")
    exiftool_command = ["exiftool", "-q", "-overwrite_original", "-XMP:GPSLatitude=48.85", "-XMP:GPSLongitude=2.35"]
    subprocess.run([*exiftool_command, photo_directory / "a.nef.xmp"], check=True)
    assert run_cli_json("tag", photo_directory, "--use", "time")["a.jpg"]["place"]["city"] == "Paris"
    run_cli("tag", photo_directory, "--use", "time", "--write")
    for item in run_cli_json("scan", photo_directory).values():
        assert set(item["keywords"]) == {"Paris", "Île-de-France", "France"}


def test_overlapping_directories_count_photo_once_and_first_takes_precedence(photo_directory):
    write_photo(photo_directory / "a.jpg", "2024-05-03 14:00", VENICE)
    write_photo(photo_directory / "camera/b.jpg", "2024-05-03 14:00:10")
    result = run_cli(
        "tag", photo_directory, photo_directory / "camera", "--use", "time", "--write", "--accept-within", "25000m"
    )
    assert "2 photos: 1 with their own GPS, 1 accepted." in result.stderr
    assert run_cli_json("scan", photo_directory)["camera/b.jpg"]["location"]["origin"] == "accepted"


def test_mistyped_command_gets_suggestion(trip_directory):
    assert "Did you mean scan?" in run_cli("scna", trip_directory).stderr


def test_tag_write_prints_written_keywords(trip_directory):
    assert "Venice" in run_cli_json("tag", trip_directory, "--use", "time", "--write")["day1/a.jpg"]["keywords"]


def test_tag_write_records_user_keywords_for_other_directories(trip_directory, service_context):
    run_cli("set", trip_directory / "day1/a.jpg", "--add-tag", "People|Anna")
    run_cli("tag", trip_directory, "--use", "time", "--write")
    assert list(load_tag_feedback(service_context.store).values()) == [TagFeedback((("People", "Anna"),), ())]


def test_help_imports_no_command_module():
    script = (
        "from geotagger_desktop.cli.main import *; geotagger(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "geotagger_desktop.cli.main" in modules
    assert not {f"geotagger_desktop.cli.{name}" for name in COMMANDS} & set(modules)


@pytest.mark.parametrize("arguments", [["scan", "."], ["set", "a.jpg", "--caption", "x"], ["undo"]])
def test_quick_command_does_not_import_numpy(photo_directory, arguments):
    write_photo(photo_directory / "a.jpg")
    script = "from geotagger_desktop.cli.main import *; geotagger(standalone_mode=False); print(*sys.modules)"
    modules = subprocess.check_output(
        [sys.executable, "-c", script, *arguments], cwd=photo_directory, text=True
    ).split()
    assert ("sqlite3" in modules, "numpy" in modules) == (True, False)
