"""A pack built from the user's directory contains no private data."""

import subprocess
import zipfile

import pytest

from geotagger_desktop import open_library
from geotagger_desktop.model.edits import ClearLocation
from tests.packs.factories import DRESDEN, SYDNEY, VENICE, list_rows
from tests.support import run_cli, run_cli_json, write_photo


@pytest.fixture
def build_pack(service_context, photo_directory, tmp_path):
    def build_and_install(*options):
        result = run_cli("pack", "build", photo_directory, "--to", tmp_path / "shared.zip", *options)
        assert result.exit_code == 0, result.stderr
        return service_context.pack_registry.install_archive(tmp_path / "shared.zip")

    return build_and_install


def add_tags(photo, *tags):
    assert run_cli("set", photo, *(part for keyword in tags for part in ("--add-tag", keyword))).exit_code == 0


def test_estimated_cleared_and_private_positions_are_excluded(service_context, photo_directory, build_pack):
    write_photo(photo_directory / "kept.jpg", "2024-05-03 14:00", VENICE, "Phone")
    write_photo(photo_directory / "accepted.jpg", "2024-05-03 14:01", camera="Phone")
    run_cli("tag", photo_directory, "--write", "--accept-within", 25, "--use", "time")
    write_photo(photo_directory / "guessed.jpg", "2024-05-03 14:02", camera="Phone")
    run_cli("set", write_photo(photo_directory / "cleared.jpg", "2024-06-03 14:00", DRESDEN), "--clear-location")
    run_cli("set", write_photo(photo_directory / "somewhere.jpg", "2024-08-03 14:00"), "--place", "Italy")
    write_photo(photo_directory / "home.jpg", "2024-07-03 14:00", SYDNEY)
    run_cli("private", "add", "Home", "--location={},{}".format(*SYDNEY))
    write_photo(photo_directory / "unsaved.jpg", "2024-09-03 14:00", DRESDEN)
    with open_library() as photo_library:
        workspace = photo_library.open_directory(photo_directory)
        workspace.scan()
        workspace.edit(
            [state.id for state in workspace.search() if state.photo.path.stem == "unsaved"], ClearLocation()
        )

    results = run_cli_json("tag", photo_directory, "--use", "time")
    assert [results[f"{origin}.jpg"]["location"]["origin"] for origin in ("accepted", "guessed")] == [
        "accepted",
        "guess",
    ]
    assert "Venice" in results["kept.jpg"]["keywords"]  # It is automatic, so it is not a user keyword.
    assert list_rows(build_pack("--descriptors", "none")) == [(0, *VENICE, [])]


def test_person_names_paths_and_pixels_are_excluded(photo_directory, build_pack, tmp_path):
    photo = write_photo(photo_directory / "Honeymoon" / "with-anna.jpg", "2024-05-03 14:00", VENICE, "Secret Camera")
    add_tags(photo, "Anna", "People|Rose", "Florence", "Venice", "bridge", "Aunt Edna|sunset")
    run_cli("set", photo, "--caption", "Our engagement")
    pack = build_pack()
    assert (list_rows(pack), pack.descriptor_names) == ([(0, *VENICE, ["Venice", "bridge", "sunset"])], ("gist",))
    with zipfile.ZipFile(tmp_path / "shared.zip") as archive:
        archive_content = b"".join(map(archive.read, archive.namelist())).lower()
    secrets = (b"anna", b"edna", b"rose", b"honeymoon", b"secret", b"engagement", b"2024-05", b"jfif", b".jpg")
    assert [word for word in secrets if word in archive_content] == []


@pytest.mark.parametrize(
    ("field", "suffix"), [("RegionName", ".jpg.xmp"), ("RegionPersonDisplayName", ".jpg"), ("PersonInImage", ".jpg")]
)
def test_vocabulary_word_is_excluded_if_any_face_has_that_name(photo_directory, build_pack, field, suffix):
    add_tags(write_photo(photo_directory / "garden.jpg", gps=VENICE), "rose", "bridge")
    assert list_rows(build_pack("--descriptors", "none")) == [(0, *VENICE, ["bridge", "rose"])]
    add_tags(write_photo(photo_directory / "portrait.jpg"), "Rose")
    subprocess.run(
        ["exiftool", "-q", "-overwrite_original", f"-{field}=Rose", photo_directory / f"portrait{suffix}"], check=True
    )
    assert list_rows(build_pack("--descriptors", "none")) == [(0, *VENICE, ["bridge"])]
