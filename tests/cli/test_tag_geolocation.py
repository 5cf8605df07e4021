import pytest
from PIL import Image

from tests.geolocation.factories import VENICE, move_north
from tests.support import run_cli, run_cli_json, write_photo

VILLAGE = (61.5, 9.9)


def write_gpx(path):
    """From 08:00 to 09:00 UTC, which is 10:00 to 11:00 in Venice."""
    points = "".join(
        f'<trkpt lat="{move_north(minute / 15)[0]}" lon="{VENICE[1]}">'
        f"<time>2023-06-10T08:{minute:02}:00Z</time></trkpt>"
        for minute in range(60)
    )
    path.write_text(f"<gpx><trk><trkseg>{points}</trkseg></trk></gpx>")


def test_malformed_track_is_reported_and_valid_track_is_used(photo_directory):
    write_photo(photo_directory / "a.jpg", "2023-06-10 10:30")
    write_gpx(photo_directory / "walk.gpx")
    (photo_directory / "cut.gpx").write_text("<gpx><trk>")
    result = run_cli("tag", photo_directory)
    assert result.exit_code == 1
    assert "cut.gpx: not well-formed" in result.stderr
    assert "--accept-within" in result.stderr
    assert run_cli_json("tag", photo_directory)["a.jpg"]["location"]["lat"] == pytest.approx(move_north(2)[0], abs=1e-4)


def test_only_estimates_within_95_radius_limit_are_accepted(photo_directory, tmp_path):
    write_photo(photo_directory / "on.jpg", "2023-06-10 10:30")
    write_photo(photo_directory / "later.jpg", "2023-06-10 19:00")
    write_gpx(track := tmp_path / "walk.gpx")
    run_cli("tag", photo_directory, "--track", track, "--write", "--accept-within", 1)
    stored = run_cli_json("scan", photo_directory)
    assert stored["on.jpg"]["location"]["origin"] == "accepted"
    assert stored["later.jpg"]["location"] is None


def test_near_duplicate_is_located_by_gist_without_encoder(photo_directory):
    known = write_photo(photo_directory / "old/known.jpg", "2020-05-01 12:00", VILLAGE, size=(384, 256))
    write_photo(photo_directory / "new/b/other.jpg", size=(384, 256))
    (photo_directory / "new/a").mkdir()
    with Image.open(known) as image:
        image.crop((8, 6, 384, 256)).save(photo_directory / "new/a/again.jpg")
    run_cli("tag", photo_directory / "old")
    found = run_cli_json("tag", photo_directory / "new")
    assert found["a/again.jpg"]["location"]["lat"] == pytest.approx(VILLAGE[0])
    assert found["a/again.jpg"]["location"]["reason"] == "shows the same view as one of your located photos"
    assert found["b/other.jpg"]["location"] is None
