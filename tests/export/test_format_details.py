import zipfile

import pytest
from lxml import etree

from tests.export.factories import VENICE, find_place_tags, write_tags
from tests.support import read_exiftool_tags, run_cli, write_photo


@pytest.mark.parametrize(("longitude", "expected"), [("180", -180), ("179.99999999", -180), ("179.9", 179.9)])
def test_gpx_longitude_is_below_180(photo_directory, output_path, longitude, expected):
    run_cli("set", write_photo(photo_directory / "a.jpg"), "--location", f"-16.8,{longitude}")
    run_cli("export", photo_directory, "--to", output_path, "--format", "gpx")
    assert float(etree.parse(output_path).find("{*}wpt").get("lon")) == expected


@pytest.mark.parametrize("assignment", ["-EXIF:Copyright", "-XMP:Rights"])
def test_gallery_keeps_copyright(photo_directory, output_path, assignment):
    write_tags(write_photo(photo_directory / "a.jpg", gps=VENICE), f"{assignment}=© Ann Mayer", "-Artist=Ann Mayer")
    run_cli("export", photo_directory, "--to", output_path, "--format", "html")
    for directory in ("photos", "thumbnails"):
        tags = read_exiftool_tags(output_path / directory / "0001.jpg")
        assert (tags["Copyright"], tags["Rights"], tags["Creator"]) == ("© Ann Mayer", "© Ann Mayer", "Ann Mayer")
    assert find_place_tags(output_path / "photos") == []
    assert '"credit": "\\u00a9 Ann Mayer"' in (output_path / "index.html").read_text()


def test_gallery_omits_copyright_that_names_private_place(photo_directory, output_path):
    write_tags(write_photo(photo_directory / "a.jpg", gps=VENICE), "-Copyright=Murano Glass")
    run_cli("export", photo_directory, "--to", output_path, "--format", "html", "--strip-location")
    assert (
        b"Murano" not in (output_path / "index.html").read_bytes() + (output_path / "photos" / "0001.jpg").read_bytes()
    )


def test_kmz_thumbnail_keeps_copyright(photo_directory, output_path, tmp_path):
    write_tags(write_photo(photo_directory / "a.jpg", gps=VENICE), "-Copyright=Ann Mayer")
    run_cli("export", photo_directory, "--to", output_path, "--format", "kmz")
    with zipfile.ZipFile(output_path) as archive:
        assert read_exiftool_tags(archive.extract("files/00001.jpg", tmp_path))["Copyright"] == "Ann Mayer"
