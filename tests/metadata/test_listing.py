"""Directory listing, and grouping the listed files into photos."""

import os
import unicodedata

import pytest

from geotagger_desktop.metadata.listing import list_directory
from geotagger_desktop.metadata.pairing import group_files, merge_file_metadata
from geotagger_desktop.model.errors import GeotaggerError
from tests.media import factories
from tests.metadata.scanning import scan_directory


def create_empty_files(photo_directory, *list_relative_paths):
    for name in list_relative_paths:
        (photo_directory / name).parent.mkdir(parents=True, exist_ok=True)
        (photo_directory / name).touch()


def list_relative_paths(photo_directory, **options):
    return sorted(
        file.path.relative_to(photo_directory).as_posix() for file in list_directory(photo_directory, **options).files
    )


def list_sidecar_names(photo_directory):
    return {
        file.path.name: sorted(path.name for path in file.sidecars) for file in list_directory(photo_directory).files
    }


def list_photo_groups(photo_directory):
    return sorted([file.path.name for file in group] for group in group_files(scan_directory(photo_directory)))


def test_system_files_and_directories_are_ignored(photo_directory):
    photos = ["CaptureOne/c.NEF", "a.JPG", "day 1/b.Heic"]
    create_empty_files(
        photo_directory, *photos, "._a.JPG", ".DS_Store", "Thumbs.db", "desktop.ini", "a.AAE", "notes.txt", "jpg"
    )
    ignored_directories = (
        "@eaDir/a.JPG",
        "#recycle",
        "__MACOSX",
        "$RECYCLE.BIN",
        ".Trashes",
        "x Previews.lrdata",
        "x.photoslibrary",
    )
    create_empty_files(photo_directory, *(f"{directory}/SYNOPHOTO_THUMB_M.jpg" for directory in ignored_directories))
    assert list_relative_paths(photo_directory) == photos


def test_symlinks_are_followed_without_cycles(photo_directory, tmp_path):
    create_empty_files(tmp_path, "photos/z/a.jpg", "elsewhere/b.jpg", "outside.jpg")
    links = {
        "z/loop": photo_directory,
        "alias": photo_directory / "z",
        "up": tmp_path,
        "more": tmp_path / "elsewhere",
        "self": "self",
    }
    for name, target in links.items():
        (photo_directory / name).symlink_to(target)
    (tmp_path / "elsewhere/back").symlink_to(photo_directory)
    assert list_relative_paths(photo_directory) == ["more/b.jpg", "z/a.jpg"]


def test_listing_stops_at_max_file_count(photo_directory):
    create_empty_files(photo_directory, "a.jpg", "b/1.jpg", "b/2.jpg", "c/3.jpg")
    assert list_relative_paths(photo_directory, max_file_count=2) == ["a.jpg", "b/1.jpg"]


def test_missing_root_raises_error_with_path(photo_directory):
    with pytest.raises(GeotaggerError, match="gone: No such file"):
        list_directory(photo_directory / "gone")


def test_sidecars_match_regardless_of_case_and_unicode_form(photo_directory):
    decomposed, latin = unicodedata.normalize("NFD", "Köln.jpg"), os.fsdecode(b"caf\xe9.jpg")
    create_empty_files(
        photo_directory, "a.JPG", "a.jpg.XMP", "A.xmp", decomposed, "Köln.jpg.xmp", latin, latin + ".xmp"
    )
    assert list_sidecar_names(photo_directory) == {
        "a.JPG": ["A.xmp", "a.jpg.XMP"],
        decomposed: ["Köln.jpg.xmp"],
        latin: [latin + ".xmp"],
    }


def test_shared_stem_sidecar_defaults_to_raw(photo_directory):
    create_empty_files(photo_directory, "a.jpg", "a.nef", "a.mov", "a.xmp", "b.jpg", "b.JPG", "b.JPG.xmp")
    assert list_sidecar_names(photo_directory) == {
        "a.jpg": [],
        "a.nef": ["a.xmp"],
        "a.mov": [],
        "b.jpg": [],
        "b.JPG": ["b.JPG.xmp"],
    }


def test_only_track_files_are_listed_as_tracks(photo_directory):
    create_empty_files(photo_directory, "a.GPX", "b.kmz", "metadata.json", "Timeline.png")
    (photo_directory / "Timeline.json").write_text('{"semanticSegments": []}', encoding="utf-16")
    assert sorted(path.name for path in list_directory(photo_directory).tracks) == ["Timeline.json", "a.GPX", "b.kmz"]


def test_raw_and_jpeg_are_grouped_by_directory_stem_and_time(photo_directory):
    for name in ("a.NEF", "b.nef", "c.nef"):
        factories.create_raw(photo_directory / name)
    factories.create_still(photo_directory / "A.jpg")
    factories.create_still(photo_directory / "b.jpg", exif=factories.build_exif(photo={0x9003: "2023:01:01 10:00:00"}))
    factories.create_still(photo_directory / "other/c.jpg")
    assert list_photo_groups(photo_directory) == [["A.jpg", "a.NEF"], ["b.jpg"], ["b.nef"], ["c.jpg"], ["c.nef"]]


@pytest.mark.parametrize("offset", ["+11:00", None])
@pytest.mark.parametrize(("clip_utc", "is_live"), [("18:06:05", True), ("18:10:05", False)])
def test_live_photo_is_grouped_within_time_tolerance(photo_directory, offset, clip_utc, is_live):
    factories.create_still(photo_directory / "a.heic", exif=factories.build_exif(photo={0x9011: offset}))
    factories.create_movie(photo_directory / "a.mov", {"creation_time": f"2021-03-03T{clip_utc}Z"})
    assert list_photo_groups(photo_directory) == ([["a.heic", "a.mov"]] if is_live else [["a.heic"], ["a.mov"]])


def test_pair_merges_keywords_and_position(photo_directory):
    factories.create_raw(photo_directory / "a.nef")
    (photo_directory / "a.xmp").write_bytes(factories.build_subject_xmp("Anna"))
    factories.create_still(
        photo_directory / "a.jpg", exif=factories.build_exif(gps={2: None}), xmp=factories.build_subject_xmp("sea")
    )
    (group,) = group_files(scan_directory(photo_directory))
    metadata = merge_file_metadata(group)
    assert metadata.flat_keywords == ("sea", "Anna")
    assert metadata.location.point == pytest.approx(factories.SYDNEY)
