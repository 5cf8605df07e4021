"""Putting a photo on a named street corner without a network."""

import pytest

from geotagger_desktop.model.distance import compute_distance_km
from tests.support import read_exiftool_tags, write_photo
from tests.tile_archives import build_archive, get_town_point


def place_photo_at_corner(library, open_window, directory, corner_name):
    """Place and save a photo in six actions, and return the position that ExifTool reads from its sidecar."""
    assert library.is_offline
    write_photo(directory / "scan.jpg")
    driver = open_window(directory)
    result_list = driver.page.map_pane.search_box.result_list
    driver.click_photo("scan.jpg")
    driver.press_keys("M")
    driver.type_text(corner_name, final_key=None)
    driver.wait_until(lambda: result_list.count() and result_list.item(0).text().startswith(corner_name))
    driver.press_keys("Return", "Return")
    driver.save_edits()
    tags = read_exiftool_tags(next(directory.glob("*.xmp")))
    return tags["GPSLatitude"], tags["GPSLongitude"]


def test_photo_is_placed_at_a_corner(library, open_window, photo_directory, tmp_path):
    (tmp_path / "town.pmtiles").write_bytes(build_archive())
    library.offline_maps.add(tmp_path / "town.pmtiles")
    point = place_photo_at_corner(library, open_window, photo_directory, "Harbour Road & Mill Lane")
    assert point == pytest.approx(get_town_point(2048, 2048), abs=3e-5)


def test_photo_is_placed_at_a_corner_in_monaco(library, open_window, photo_directory, test_data_directory):
    library.offline_maps.add(test_data_directory / "tiles" / "monaco.pmtiles")
    point = place_photo_at_corner(library, open_window, photo_directory, "Rue Grimaldi & Rue Suffren Reymond")
    assert compute_distance_km(*point, 43.7343, 7.4185) < 0.015
