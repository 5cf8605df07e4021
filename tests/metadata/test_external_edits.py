"""Edits that other programs make to one file of a pair, or to a photo whose sidecar has no baseline."""

import os

import pytest

from geotagger_desktop.metadata.pairing import group_files, merge_file_metadata
from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.metadata.xmp.keywords import HIERARCHY, SUBJECT, TAGS_LIST
from tests.media.factories import build_xmp, create_raw, create_still, read_info
from tests.metadata.scanning import scan_directory
from tests.metadata.xmp.packets import build_array, build_packet
from tests.support import read_exiftool_tags, run_cli

IMMICH_LISTS, LIGHTROOM_LISTS = [TAGS_LIST.name], [SUBJECT, HIERARCHY.name]


def edit_sidecar(path, edit):
    document = XmpDocument.parse(path.read_bytes())
    edit(document)
    path.write_bytes(document.to_bytes())


def remove_keyword(path, list_names, keyword):
    edit_sidecar(path, lambda document: [document.remove_items(name, keyword.__eq__) for name in list_names])


def read_photo_keywords(directory):
    (files,) = group_files(scan_directory(directory))
    return merge_file_metadata(files).flat_keywords


@pytest.fixture
def tagged_pair(photo_directory):
    create_raw(photo_directory / "a.nef")
    run_cli("set", create_still(photo_directory / "a.jpg"), "--add-tag", "dog", "--add-tag", "boat")
    return photo_directory


@pytest.mark.parametrize("list_names", [IMMICH_LISTS, LIGHTROOM_LISTS], ids=["immich", "lightroom"])
@pytest.mark.parametrize("sidecar_name", ["a.jpg.xmp", "a.nef.xmp"])
def test_keyword_removed_from_one_file_is_removed_from_pair(tagged_pair, sidecar_name, list_names):
    remove_keyword(tagged_pair / sidecar_name, list_names, "dog")
    assert read_photo_keywords(tagged_pair) == ("boat",)


def test_next_write_removes_keyword_from_other_file_of_pair(tagged_pair):
    remove_keyword(tagged_pair / "a.jpg.xmp", IMMICH_LISTS, "dog")
    run_cli("set", tagged_pair / "a.jpg", "--caption", "Harbor")
    assert read_photo_keywords(tagged_pair) == ("boat",)
    assert read_exiftool_tags(tagged_pair / "a.nef.xmp")["TagsList"] == "boat"


def test_keyword_removed_from_one_file_can_be_added_again(tagged_pair):
    remove_keyword(tagged_pair / "a.jpg.xmp", IMMICH_LISTS, "dog")
    run_cli("set", tagged_pair / "a.jpg", "--add-tag", "dog")
    assert set(read_photo_keywords(tagged_pair)) == {"boat", "dog"}


def test_earlier_removal_does_not_hide_keyword_added_to_one_file(tagged_pair):
    run_cli("set", tagged_pair / "a.jpg", "--remove-tag", "dog")
    edit_sidecar(tagged_pair / "a.nef.xmp", lambda document: document.add_items(TAGS_LIST.name, "Seq", ["dog"]))
    assert read_photo_keywords(tagged_pair) == ("boat", "dog")


def test_keyword_only_in_tags_list_survives_unrelated_write(photo_directory):
    (photo_directory / "a.jpg.xmp").write_bytes(build_packet(build_array("digiKam:TagsList", "dog", kind="Seq")))
    run_cli("set", create_still(photo_directory / "a.jpg"), "--caption", "Harbor")
    assert read_photo_keywords(photo_directory) == ("dog",)


def create_described_photo(path, text, rating, *keywords):
    elements = "".join(f"<{name}>{text}</{name}>" for name in ("dc:title", "dc:description", "photoshop:City"))
    subject = build_array("dc:subject", *keywords)
    return create_still(path, xmp=build_xmp(f"{elements}{subject}<xmp:Rating>{rating}</xmp:Rating>"))


def create_legacy_sidecar(directory, *options, photo_delay_seconds=10):
    """Write a sidecar without a baseline, then edit the photo and date it relative to the sidecar."""
    photo, sidecar = create_described_photo(directory / "a.jpg", "old", 1, "sea"), directory / "a.jpg.xmp"
    run_cli("set", photo, "--add-tag", "boat", *options)
    edit_sidecar(sidecar, lambda document: document.remove_properties(names.BASELINE_MARK))
    create_described_photo(photo, "new", 5, "sea", "Anna")
    os.utime(photo, (sidecar.stat().st_mtime + photo_delay_seconds,) * 2)
    return photo, sidecar


def test_later_photo_edit_replaces_copies_in_legacy_sidecar(photo_directory):
    metadata = read_info(create_legacy_sidecar(photo_directory)[0]).metadata
    assert (metadata.title, metadata.place.city, metadata.flat_keywords) == ("new", "new", ("sea", "boat", "Anna"))


def test_next_write_refreshes_legacy_sidecar(photo_directory):
    photo, sidecar = create_legacy_sidecar(photo_directory)
    run_cli("set", photo, "--add-tag", "pier")
    tags = read_exiftool_tags(sidecar)
    assert (tags["Title"], tags["Rating"], tags["Subject"]) == ("new", 5, ["sea", "boat", "Anna", "pier"])


def test_legacy_sidecar_keeps_user_caption_and_removed_keyword(photo_directory):
    metadata = read_info(create_legacy_sidecar(photo_directory, "--caption", "mine", "--remove-tag", "sea")[0]).metadata
    assert (metadata.caption, metadata.flat_keywords) == ("mine", ("boat", "Anna"))


def test_legacy_sidecar_keeps_place_of_user_position(photo_directory):
    assert (
        read_info(create_legacy_sidecar(photo_directory, "--location", "48.8566,2.3522")[0]).metadata.place.city
        == "Paris"
    )


def test_legacy_sidecar_newer_than_photo_wins(photo_directory):
    assert read_info(create_legacy_sidecar(photo_directory, photo_delay_seconds=-10)[0]).metadata.title == "old"


def test_legacy_sidecar_rewritten_by_other_program_wins(photo_directory):
    photo, sidecar = create_legacy_sidecar(photo_directory)
    sidecar.write_bytes(sidecar.read_bytes().replace(b'xmptk="Geotagger Desktop"', b'xmptk="Image::ExifTool"'))
    assert read_info(photo).metadata.title == "old"
