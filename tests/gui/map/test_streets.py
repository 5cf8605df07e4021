import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from geotagger_desktop.gui.map import style
from geotagger_desktop.gui.map.streets import TileServerDialog
from geotagger_desktop.model.location import Point
from geotagger_desktop.model.street_map import StreetSettings
from tests.gui.map.driver import LEFT_BUTTON
from tests.map_servers import STREET_COLOR, serve_tiles

SEA = Point(39.9, 6.1)


@pytest.fixture
def tile_server():
    with serve_tiles() as server:
        yield server


@pytest.fixture
def driver(open_map, library, tile_server):
    library.maps.save_street_settings(StreetSettings(url_template=tile_server.url_template, attribution="© Test"))
    map_driver = open_map()
    map_driver.center_on(SEA, 9)
    return map_driver


def toggle_streets(driver):
    QTest.mouseClick(driver.view.controls.streets_button, LEFT_BUTTON)


def submit_url_template(driver, url_template):
    if not (dialog := driver.view.findChild(TileServerDialog)):
        QTest.mouseClick(driver.view.controls.server_button, LEFT_BUTTON)
        dialog = driver.view.findChild(TileServerDialog)
    dialog.url_edit.setText(url_template)
    QTest.keyClick(dialog.url_edit, Qt.Key.Key_Return)
    return dialog


def test_no_tile_is_requested_by_default(driver, tile_server):
    driver.wait_until_idle()
    assert not tile_server.requests


def test_enabling_streets_requests_only_visible_tiles(driver, tile_server):
    toggle_streets(driver)
    assert tuple(driver.get_color_at(SEA)) == STREET_COLOR
    assert driver.view.basemap_layer.attribution == "© Test"
    requested_paths = sorted(path for path, _ in tile_server.requests)
    assert requested_paths == [f"/9/{x}/{y}.png" for x in (263, 264, 265) for y in (193, 194)]


def test_new_view_shows_streets_from_cache(driver, open_map, tile_server):
    toggle_streets(driver)
    driver.wait_until_idle()
    request_count = len(tile_server.requests)
    second_driver = open_map()
    second_driver.center_on(SEA, 9)
    assert tuple(second_driver.get_color_at(SEA)) == STREET_COLOR
    assert len(tile_server.requests) == request_count


def test_disabling_streets_restores_offline_map(driver):
    toggle_streets(driver)
    driver.wait_until_idle()
    toggle_streets(driver)
    assert tuple(driver.get_color_at(SEA)) != STREET_COLOR


@pytest.mark.parametrize(
    ("response", "message"),
    [((429, {}, b""), "429"), ((500, {}, b""), "500"), ((200, {}, b"\x89PNG?"), "cannot be decoded")],
)
def test_server_failure_shows_error_and_offline_map(driver, tile_server, response, message):
    tile_server.response = response
    toggle_streets(driver)
    assert "#{:02x}{:02x}{:02x}".format(*driver.get_color_at(SEA)) == style.LIGHT_STYLE.water
    assert driver.view.controls.error_label.isVisible()
    assert driver.view.basemap_layer.attribution.startswith("© Test · © OpenStreetMap")
    assert message in driver.view.controls.error_label.text()
    assert len(tile_server.requests) <= (6 if response[0] == 200 else 2)


def test_server_dialog_reports_missing_placeholder(driver, tile_server):
    dialog = submit_url_template(driver, tile_server.url_template.replace("{y}", "5"))
    assert "lacks {y}" in dialog.error_label.text()


def test_server_dialog_switches_server_after_invalid_input(driver, tile_server):
    submit_url_template(driver, "tiles")
    submit_url_template(driver, tile_server.url_template.replace("/{z}", "/other/{z}"))
    assert tuple(driver.get_color_at(SEA)) == STREET_COLOR
    assert driver.view.controls.streets_button.isChecked()
    assert all(path.startswith("/other/9/") for path, _ in tile_server.requests)
