import subprocess

import pytest

from tests.export.factories import VENICE, write_tags
from tests.packs.factories import list_rows
from tests.support import read_exiftool_tags, run_cli, write_photo

HOME = (51.3811, -2.3590)
ADDRESS = "12 Acacia Road"


@pytest.fixture(autouse=True)
def home_zone(service_context):
    assert run_cli("private", "add", "Home", "--location={},{}".format(*HOME), "--radius", "0.5").exit_code == 0


def create_neighbors(directory, position=HOME):
    write_photo(directory / "before.jpg", "2024-05-03 10:00", position, "Phone")
    write_photo(directory / "after.jpg", "2024-05-03 10:04", position, "Phone")


def create_photo_with_address(directory, *assignments, capture_time="2024-05-03 10:02"):
    path = write_photo(directory / "b.jpg", capture_time, camera="Phone")
    write_tags(path, f"-XMP-iptcCore:Location={ADDRESS}", "-XMP:Subject=cake", *assignments)
    return path


def create_track(path):
    points = "".join(
        f'<trkpt lat="{HOME[0]}" lon="{HOME[1]}"><time>2024-05-03T09:0{minute}:00Z</time></trkpt>'
        for minute in range(5)
    )
    path.write_text(f'<gpx version="1.1"><trk><trkseg>{points}</trkseg></trk></gpx>')
    return path


def create_video(path, subtitles, *options):
    subtitle_path = path.parent.parent / "input.srt"
    cues = (
        f"{index + 1}\n00:00:0{index},000 --> 00:00:0{index + 1},000\n{text}\n\n"
        for index, text in enumerate(subtitles)
    )
    subtitle_path.write_text("".join(cues))
    inputs = ["-f", "lavfi", "-i", "color=gray:s=64x64:d=3", "-i", subtitle_path]
    outputs = ["-c:v", "mpeg4", "-c:s", "mov_text", "-metadata", "creation_time=2024-05-03T09:01:00Z", *options, path]
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *inputs, *outputs], check=True)
    return path


def format_telemetry(lat, lon):
    return f"F/2.8, SS 320, ISO 100, EV 0, GPS ({lon:.4f}, {lat:.4f}, 19), D 2.1m, H 10.0m"


def is_address_exported(output_path, *arguments):
    result = run_cli("export", *arguments, "--to", output_path)
    assert result.exit_code == 0, result.stderr
    return ADDRESS.encode() in (output_path / "b.jpg").read_bytes()


def test_photo_between_private_neighbors_is_private(photo_directory, output_path):
    create_neighbors(photo_directory)
    create_photo_with_address(photo_directory)
    assert not is_address_exported(output_path, photo_directory)
    assert read_exiftool_tags(output_path / "b.jpg")["Subject"] == "cake"


@pytest.mark.parametrize("position", [VENICE, (HOME[0] + 0.02, HOME[1])])
def test_photo_between_public_neighbors_is_public(photo_directory, output_path, position):
    create_neighbors(photo_directory, position)
    create_photo_with_address(photo_directory)
    assert is_address_exported(output_path, photo_directory)


@pytest.mark.parametrize(
    "capture_time", ["2024-05-03 07:00", "2024-05-03 13:00", "2024-05-03 22:00", "2024-05-04 08:00", None]
)
def test_photo_hours_from_private_neighbors_is_private(photo_directory, output_path, capture_time):
    create_neighbors(photo_directory)
    create_photo_with_address(photo_directory, "-XMP:City=Bath", capture_time=capture_time)
    assert not is_address_exported(output_path, photo_directory)


def test_photo_from_later_trip_is_public(photo_directory, output_path):
    create_neighbors(photo_directory)
    create_photo_with_address(photo_directory, "-XMP:City=Rome", "-XMP:Country=Italy", capture_time="2024-05-10 10:00")
    assert is_address_exported(output_path, photo_directory)


def test_text_about_another_place_does_not_override_neighbors(photo_directory, output_path):
    create_neighbors(photo_directory)
    create_photo_with_address(photo_directory, "-XMP:City=Paris", "-XMP:Country=France")
    assert not is_address_exported(output_path, photo_directory)


def test_coordinate_keywords_make_photo_private(photo_directory, output_path):
    create_photo_with_address(photo_directory, "-XMP:Subject=geo:lat=51.3811", "-XMP:Subject=geo:lon=-2.3590")
    assert not is_address_exported(output_path, photo_directory)


def test_cleared_neighbors_are_evidence(photo_directory, output_path):
    create_neighbors(photo_directory)
    run_cli("set", photo_directory / "before.jpg", photo_directory / "after.jpg", "--clear-location")
    create_photo_with_address(photo_directory)
    assert not is_address_exported(output_path, photo_directory)


def test_photo_placed_at_town_between_private_neighbors_is_private(photo_directory, output_path):
    run_cli("private", "add", "Work", "--location", "51.39,-2.33", "--radius", "0.1")
    run_cli("private", "remove", "Home")
    create_neighbors(photo_directory, (51.39, -2.33))
    run_cli("set", create_photo_with_address(photo_directory), "--place", "Bath, England")
    run_cli("export", photo_directory, "--to", output_path)
    assert "GPSLatitude" not in read_exiftool_tags(output_path / "b.jpg")


def test_filtered_out_neighbors_are_evidence(photo_directory, output_path):
    create_neighbors(photo_directory)
    create_photo_with_address(photo_directory)
    assert not is_address_exported(output_path, photo_directory, "--tag", "cake")


def test_collection_uses_unscanned_siblings(photo_directory, output_path):
    create_neighbors(photo_directory)
    run_cli("collection", "create", "Share", create_photo_with_address(photo_directory))
    assert not is_address_exported(output_path, "--collection", "Share")


def test_library_photos_in_other_directories_are_evidence(photo_directory, output_path):
    create_neighbors(photo_directory / "phone")
    run_cli("tag", photo_directory / "phone", "--use", "time")
    create_photo_with_address(photo_directory / "camera")
    assert not is_address_exported(output_path, photo_directory / "camera")


@pytest.mark.parametrize("track_name", ["walk.gpx", "day1/walk.gpx"])
@pytest.mark.parametrize("source", ["directory", "collection"])
def test_track_makes_photo_private(photo_directory, output_path, track_name, source):
    run_cli("collection", "create", "Share", create_photo_with_address(photo_directory / "day1"))
    create_track(photo_directory / track_name)
    assert not is_address_exported(
        output_path, *([photo_directory] if source == "directory" else ["--collection", "Share"])
    )


def test_track_option_makes_photo_private(photo_directory, output_path, tmp_path):
    create_photo_with_address(photo_directory)
    (tmp_path / "tracks").mkdir()
    assert not is_address_exported(
        output_path, photo_directory, "--track", create_track(tmp_path / "tracks" / "walk.gpx")
    )


def test_for_myself_ignores_zones(photo_directory, output_path):
    create_neighbors(photo_directory)
    create_photo_with_address(photo_directory)
    assert is_address_exported(output_path, photo_directory, "--for-myself")
    assert read_exiftool_tags(output_path / "before.jpg")["GPSLatitude"] == pytest.approx(HOME[0])


def test_for_myself_keeps_cleared_position_cleared(photo_directory, output_path):
    run_cli("set", write_photo(photo_directory / "a.jpg", gps=HOME), "--clear-location")
    run_cli("export", photo_directory, "--to", output_path, "--for-myself")
    assert "GPSLatitude" not in read_exiftool_tags(output_path / "a.jpg")


def test_for_myself_conflicts_with_strip_location(photo_directory, output_path):
    assert run_cli("export", photo_directory, "--to", output_path, "--for-myself", "--strip-location").exit_code == 2


def test_video_passing_through_zone_is_private(photo_directory, output_path):
    create_video(
        photo_directory / "clip.mp4",
        [format_telemetry(51.4, -2.4), format_telemetry(*HOME), format_telemetry(51.3, -2.3)],
    )
    assert run_cli("export", photo_directory, "--to", output_path).exit_code == 0
    assert b"51.3811" not in (output_path / "clip.mp4").read_bytes()


def test_video_outside_zone_is_unchanged(photo_directory, output_path):
    video = create_video(photo_directory / "clip.mp4", [format_telemetry(*VENICE)])
    run_cli("export", photo_directory, "--to", output_path)
    assert (output_path / "clip.mp4").read_bytes() == video.read_bytes()


def test_moved_video_loses_telemetry(photo_directory, output_path):
    run_cli("set", create_video(photo_directory / "clip.mp4", [format_telemetry(*VENICE)]), "--location", "48.85,2.35")
    run_cli("export", photo_directory, "--to", output_path)
    assert b"45.4341" not in (output_path / "clip.mp4").read_bytes()


@pytest.mark.parametrize(("location", "is_kept"), [("+51.3861-002.3590/", False), ("+45.4341+012.3388/", True)])
def test_unreadable_stream_is_removed_only_near_zone(photo_directory, output_path, location, is_kept):
    create_video(photo_directory / "clip.mp4", ["vendor-payload"], "-metadata", f"location={location}")
    run_cli("export", photo_directory, "--to", output_path)
    assert (b"vendor-payload" in (output_path / "clip.mp4").read_bytes()) == is_kept
    assert read_exiftool_tags(output_path / "clip.mp4")["GPSLatitude"] == pytest.approx(float(location[:8]), abs=1e-4)


def test_unreadable_stream_between_private_neighbors_is_removed(photo_directory, output_path):
    create_neighbors(photo_directory)
    create_video(photo_directory / "clip.mp4", ["vendor-payload"])
    run_cli("export", photo_directory, "--to", output_path)
    assert b"vendor-payload" not in (output_path / "clip.mp4").read_bytes()


def test_pack_omits_video_passing_through_zone(service_context, photo_directory, tmp_path):
    write_photo(photo_directory / "public.jpg", gps=VENICE)
    create_video(photo_directory / "clip.mp4", [format_telemetry(51.4, -2.4), format_telemetry(*HOME)])
    run_cli("pack", "build", photo_directory, "--to", tmp_path / "pack.zip", "--descriptors", "none")
    assert list_rows(service_context.pack_registry.install_archive(tmp_path / "pack.zip")) == [(0, *VENICE, [])]
