import pytest

from geotagger_desktop.model.errors import CancelledError
from geotagger_desktop.model.export import EXPORT_FORMATS, ExportOptions
from tests.support import run_cli


@pytest.mark.parametrize("format_name", EXPORT_FORMATS)
def test_existing_destination_is_not_overwritten(trip_directory, output_path, format_name):
    output_path.mkdir()
    (output_path / "a.jpg").write_text("mine")
    for destination in (output_path, output_path / "a.jpg"):
        result = run_cli("export", trip_directory, "--to", destination, "--format", format_name)
        assert result.exit_code == 1
        assert "exists already" in result.stderr
    assert [path.read_text() for path in output_path.iterdir()] == ["mine"]


def test_empty_directory_is_accepted_as_destination(trip_directory, output_path, monkeypatch):
    output_path.mkdir()
    monkeypatch.chdir(output_path)
    assert run_cli("export", trip_directory, "--to", ".").exit_code == 0
    assert len(list(output_path.iterdir())) == 3


@pytest.mark.parametrize("format_name", ["folder", "zip", "html", "kmz"])
def test_cancelled_export_leaves_no_files(photo_library, trip_directory, output_path, format_name):
    def cancel_at_second_photo(stage, done_count, total_count):
        if stage == "Exporting" and done_count:
            raise CancelledError

    output_path.mkdir()
    with pytest.raises(CancelledError):
        photo_library.exports.export(
            output_path / "result",
            directory=trip_directory,
            options=ExportOptions(format_name),
            progress=cancel_at_second_photo,
        )
    assert list(output_path.iterdir()) == []


def test_unreadable_files_are_reported_and_skipped(trip_directory, output_path):
    (trip_directory / "broken.jpg").write_bytes(b"not a photo")
    (trip_directory / "b.jpg.xmp").write_text("<unclosed")
    result = run_cli("export", trip_directory, "--to", output_path)
    assert result.exit_code == 1
    assert "broken.jpg" in result.stderr
    assert "b.jpg.xmp" in result.stderr
    assert sorted(path.name for path in output_path.iterdir()) == ["a-2.jpg", "a.jpg"]


def test_originals_are_unchanged(trip_directory, output_path):
    original_contents = {path: path.read_bytes() for path in trip_directory.rglob("*.*")}
    run_cli("export", trip_directory, "--to", output_path, "--strip-location")
    assert {path: path.read_bytes() for path in trip_directory.rglob("*.*")} == original_contents


def test_query_without_matches_fails_and_leaves_no_directory(trip_directory, output_path):
    result = run_cli("export", trip_directory, "--to", output_path / "deep" / "result", "--tag", "zebra")
    assert (result.exit_code, output_path.exists()) == (1, False)
    assert "nothing to export" in result.stderr


def test_empty_tag_is_usage_error(trip_directory, output_path):
    assert run_cli("export", trip_directory, "--to", output_path, "--tag", "").exit_code == 2


def test_file_format_does_not_replace_empty_directory(trip_directory, output_path):
    output_path.mkdir()
    assert "exists already" in run_cli("export", trip_directory, "--to", output_path, "--format", "zip").stderr


def test_empty_directory_keeps_its_permissions(trip_directory, output_path):
    output_path.mkdir(0o700)
    mode = output_path.stat().st_mode
    assert run_cli("export", trip_directory, "--to", output_path).exit_code == 0
    assert output_path.stat().st_mode == mode


def test_copies_inside_source_directory_are_rejected(trip_directory):
    assert "inside the source directory" in run_cli("export", trip_directory, "--to", trip_directory / "out").stderr


def test_table_inside_source_directory_is_allowed(trip_directory):
    assert run_cli("export", trip_directory, "--to", trip_directory / "list.csv").exit_code == 0


def test_unsupported_suffix_is_rejected(trip_directory, output_path):
    assert "Give --format" in run_cli("export", trip_directory, "--to", output_path / "map.kml").stderr
    assert not output_path.exists()


def test_symlink_loop_is_rejected_as_destination(trip_directory, output_path):
    output_path.symlink_to(output_path)
    assert "exists already" in run_cli("export", trip_directory, "--to", output_path).stderr
