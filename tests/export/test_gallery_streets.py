"""Installed streets in the gallery, and the names of pins and placemarks."""

import json
import re
import zipfile
from xml.etree import ElementTree

import pytest

from tests.export.test_gallery import _require_chromium, run_in_browser  # noqa: F401
from tests.support import run_cli, write_photo
from tests.tile_archives import build_archive, get_town_point

CORNER, HOME = get_town_point(2048, 2048), get_town_point(2048, 2048 - 5 * 4096)


@pytest.fixture
def installed_map(photo_library, photo_directory, tmp_path):
    write_photo(photo_directory / "a.jpg", "2020-01-01 10:00", CORNER)
    (tmp_path / "town.pmtiles").write_bytes(build_archive(radius=8))
    return photo_library.offline_maps.add(tmp_path / "town.pmtiles")


def export_streets(photo_directory, gallery):
    assert run_cli("export", photo_directory, "--to", gallery, "--format", "html").exit_code == 0
    return json.loads(re.search("const mapData = (.*);", (gallery / "index.html").read_text())[1])["streets"]


def test_gallery_draws_streets_and_names_its_pin(installed_map, photo_directory, output_path):
    run_cli("set", photo_directory / "a.jpg", "--title", "<b>Quay")
    assert {tile["zoom"] for tile in export_streets(photo_directory, output_path)} == {12, 14}
    assert run_in_browser(output_path, 'observed.title = queryOne("#pins button").title;') == {"title": "<b>Quay"}


def test_private_photo_does_not_change_the_streets(installed_map, photo_library, photo_directory, tmp_path):
    expected_streets = export_streets(photo_directory, tmp_path / "before")
    write_photo(photo_directory / "home.jpg", "2020-01-05 10:00", HOME)
    assert export_streets(photo_directory, tmp_path / "public") != expected_streets
    assert run_cli("private", "add", "Home", "--location", f"{HOME.lat},{HOME.lon}", "--radius", 0.5).exit_code == 0
    assert export_streets(photo_directory, tmp_path / "private") == expected_streets


def test_damaged_map_does_not_stop_the_export(installed_map, photo_directory, output_path):
    installed_map.path.write_bytes(b"damaged")
    assert export_streets(photo_directory, output_path) == []


def test_placemark_is_named_by_title_or_place(photo_directory, tmp_path):
    for name in ("a.jpg", "b.jpg"):
        write_photo(photo_directory / name, "2020-01-01 10:00", CORNER)
    run_cli("set", photo_directory / "a.jpg", "--title", "Quay")
    run_cli("export", photo_directory, "--to", tmp_path / "trip.kmz")
    document = ElementTree.fromstring(zipfile.Path(tmp_path / "trip.kmz", "doc.kml").read_bytes())
    title, place = (each.findtext("{*}name") for each in document.findall(".//{*}Placemark"))
    assert (title, "Monaco" in place) == ("Quay", True)
