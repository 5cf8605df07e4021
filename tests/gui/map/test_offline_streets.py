"""Installed streets, the offer to get them, and satellite images."""

import pytest
from PySide6.QtGui import QColor

from geotagger_desktop.gui.map import basemap_layer
from geotagger_desktop.gui.map.offline_maps_dialog import OfflineMapsDialog
from geotagger_desktop.gui.map.vector import style
from geotagger_desktop.gui.widgets.theme import DARK_THEME, apply_theme
from tests.gui.map.driver import ROME, create_photos
from tests.map_servers import STREET_COLOR, serve_tiles
from tests.net.conftest import file_server  # noqa: F401
from tests.tile_archives import build_archive, get_town_point

CORNER, PARK, FIELD = get_town_point(2048, 2048), get_town_point(1500, 1500), get_town_point(2600, 1500)


@pytest.fixture
def town_driver(open_map, library, tmp_path):
    (tmp_path / "town.pmtiles").write_bytes(build_archive(radius=1))
    library.offline_maps.add(tmp_path / "town.pmtiles")
    driver = open_map()
    driver.center_on(CORNER, 17)
    return driver


def get_color_name(driver, point):
    return QColor(*driver.get_color_at(point)).name()


def test_installed_streets_follow_the_theme(town_driver, qapp):
    assert [get_color_name(town_driver, point) for point in (PARK, FIELD)] == ["#d2e7c0", style.LAND.light]
    assert not town_driver.view.controls.offer_card.isVisible()
    apply_theme(qapp, DARK_THEME)
    assert get_color_name(town_driver, FIELD) == style.LAND.dark


def test_street_name_is_drawn_along_its_road(town_driver):
    town_driver.center_on(CORNER, 16)
    pixels, row = town_driver.grab_pixels(), town_driver.view.point_to_pixel(CORNER).y()
    is_dark = pixels.max(axis=2) < 150
    assert is_dark[row - 5 : row + 5].any(axis=0).sum() > 30


def test_uncovered_area_offers_a_map(town_driver, qtbot):
    town_driver.center_on(ROME, 16)
    town_driver.wait_until_idle()
    qtbot.waitUntil(town_driver.view.controls.offer_card.isVisible)


def test_offer_downloads_the_streets_around_the_photos(driver, qtbot, file_server):  # noqa: F811
    file_server.content = build_archive(radius=3)
    driver.view.set_listing(*create_photos(get_town_point(3500, 2500)))
    driver.center_on(CORNER, 17)
    qtbot.waitUntil(driver.view.controls.offer_card.isVisible)
    driver.view.controls.get_map_button.click()
    dialog = driver.view.findChild(OfflineMapsDialog)
    dialog.source_edit.setText(file_server.url)
    assert not file_server.requests
    for expected_text in ("Download 0.1 MB", "Get the Size"):
        dialog.download_button.click()
        driver.wait_until_idle()
        assert dialog.download_button.text() == expected_text
    assert dialog.table.topLevelItemCount() == 1
    assert get_color_name(driver, PARK) == "#d2e7c0"


def test_satellite_shows_its_tiles_and_credit(driver, monkeypatch):
    with serve_tiles() as server:
        monkeypatch.setattr(basemap_layer, "SATELLITE_URL_TEMPLATE", server.url_template)
        driver.center_on(ROME, 12)
        driver.view.controls.satellite_button.click()
        assert tuple(driver.get_color_at(ROME)) == STREET_COLOR
    assert "Copernicus" in driver.view.basemap_layer.attribution
