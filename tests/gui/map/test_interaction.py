import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from geotagger_desktop.gui.map.photo_layer import MAX_SYNCHRONOUS_PHOTOS
from geotagger_desktop.gui.map.view import create_photos_mime_data
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.estimates import LocationCandidate, LocationEstimate
from geotagger_desktop.model.location import Location, LocationOrigin, Point
from tests.gui.map.driver import FLORENCE, LEFT_BUTTON, NO_MODIFIER, ROME, VENICE, create_photos

CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
MILAN, SYDNEY = Point(45.464, 9.19), Point(-33.87, 151.21)
EMPTY_PIXEL = QPoint(90, 300)


@pytest.fixture
def italy_map(driver):
    driver.view.set_listing(*create_photos(VENICE, VENICE, FLORENCE, ROME, None))
    driver.center_on(Point(44.1, 12), 5.5)
    return driver


def get_distance_km(a, b):
    return compute_distance_km(*a, *b)


def test_click_selects_and_control_click_toggles(italy_map):
    italy_map.click(italy_map.get_marker_pixel(VENICE))
    assert italy_map.selection == {0, 1}
    italy_map.click(italy_map.get_marker_pixel(ROME), CONTROL)
    assert italy_map.selection == {0, 1, 3}
    italy_map.click(italy_map.get_marker_pixel(VENICE), CONTROL)
    assert italy_map.selection == {3}
    assert not italy_map.moves


def test_rubber_band_selects_enclosed_markers(italy_map):
    italy_map.drag(EMPTY_PIXEL * 1.25, italy_map.get_marker_pixel(FLORENCE) + QPoint(150, -5), SHIFT)
    assert italy_map.selection == {2, 3}


def test_dragged_marker_moves_photos_to_anchor(italy_map):
    italy_map.drag(italy_map.get_marker_pixel(VENICE), italy_map.get_marker_pixel(MILAN))
    [(ids, point)] = italy_map.moves
    assert ids == {0, 1}
    assert get_distance_km(point, MILAN) < 5


def test_dragging_selected_marker_moves_entire_selection(italy_map):
    italy_map.view.set_selection(frozenset({1, 2, 4}))
    italy_map.drag(italy_map.get_marker_pixel(FLORENCE), italy_map.get_marker_pixel(MILAN))
    assert italy_map.moves[0][0] == {1, 2, 4}


def test_dragging_wide_cluster_pans_without_moving_photos(italy_map):
    italy_map.center_on(FLORENCE, 2)
    [marker], before = italy_map.markers, italy_map.view.get_center()
    start_pixel = marker.anchor.toPoint() - QPoint(0, 25)
    italy_map.drag(start_pixel, start_pixel + QPoint(80, 0))
    assert not italy_map.moves
    assert italy_map.view.get_center().lon < before.lon - 20


def test_escape_cancels_drag(italy_map):
    italy_map.start_drag(italy_map.get_marker_pixel(ROME), EMPTY_PIXEL)
    QTest.keyClick(italy_map.view, Qt.Key.Key_Escape)
    QTest.mouseRelease(italy_map.view, LEFT_BUTTON, NO_MODIFIER, EMPTY_PIXEL)
    assert not italy_map.moves


def test_release_outside_view_cancels_drag(italy_map):
    italy_map.drag(italy_map.get_marker_pixel(ROME), QPoint(-40, 200))
    assert not italy_map.moves


def test_dragging_marker_to_edge_pans_map(italy_map, qtbot):
    italy_map.start_drag(italy_map.get_marker_pixel(ROME), QPoint(2, 200))
    qtbot.waitUntil(lambda: italy_map.view.get_center().lon < 10)
    QTest.mouseRelease(italy_map.view, LEFT_BUTTON, NO_MODIFIER, QPoint(2, 200))
    assert italy_map.moves[0][1].lon < 1.5


def test_marker_can_be_dragged_across_date_line(driver):
    west, east = Point(-16.8, 179.5), Point(-16.5, -179.4)
    driver.view.set_listing(*create_photos(west))
    driver.center_on(Point(-16.7, 180), 7)
    driver.drag(driver.get_marker_pixel(west), driver.get_marker_pixel(east))
    assert driver.moves[0][1] == pytest.approx(east, abs=0.02)


def test_drop_accepts_only_photo_mime_data(italy_map):
    pixel, photos, other = italy_map.view.point_to_pixel(MILAN), create_photos_mime_data([4]), QMimeData()
    other.setText("4")
    for data in (other, photos):
        enter_event = QDragEnterEvent(QPointF(pixel), Qt.DropAction.CopyAction, data, LEFT_BUTTON, NO_MODIFIER)
        QApplication.sendEvent(italy_map.view, enter_event)
        assert enter_event.isAccepted() == (data is photos)
    QApplication.sendEvent(
        italy_map.view, QDropEvent(QPointF(pixel), Qt.DropAction.CopyAction, photos, LEFT_BUTTON, NO_MODIFIER)
    )
    assert italy_map.moves == [({4}, pytest.approx(MILAN, abs=0.05))]


def test_double_click_expands_cluster(italy_map):
    italy_map.center_on(FLORENCE, 2)
    QTest.mouseDClick(italy_map.view, LEFT_BUTTON, NO_MODIFIER, italy_map.markers[0].anchor.toPoint() - QPoint(0, 25))
    italy_map.wait_until_idle()
    assert len(italy_map.markers) == 3


def test_wheel_zooms_around_pointer(italy_map):
    pixel, anchor_point = QPoint(400, 300), italy_map.view.viewport.pixel_to_point(400, 300)
    italy_map.scroll(pixel, notches=2)
    italy_map.scroll(pixel, notches=2)
    italy_map.wait_until_idle()
    assert (italy_map.view.viewport.zoom, italy_map.view.point_to_pixel(anchor_point)) == (7.5, pixel)


def test_touchpad_scroll_pans(italy_map):
    pixel, anchor_point = QPoint(400, 300), italy_map.view.viewport.pixel_to_point(400, 300)
    italy_map.scroll(pixel, pixel_delta=QPoint(30, -20))
    assert (italy_map.view.viewport.zoom, italy_map.view.point_to_pixel(anchor_point)) == (5.5, pixel + QPoint(30, -20))


def test_keys_pan_and_zoom(italy_map):
    for key in [Qt.Key.Key_Plus] * 2 + [Qt.Key.Key_Left] * 9:
        QTest.keyClick(italy_map.view, key)
    assert italy_map.view.target_viewport.zoom == 7.5
    assert not italy_map.view.get_visible_bounds().contains(FLORENCE)


def test_home_key_fits_all_photos(italy_map):
    italy_map.center_on(SYDNEY, 7.5)
    QTest.keyClick(italy_map.view, Qt.Key.Key_Home)
    assert all(map(italy_map.view.get_visible_bounds().contains, (VENICE, FLORENCE, ROME)))


def test_clicking_offscreen_alternative_selects_and_centers_it(driver, qtbot):
    near, far = (Location(*point, LocationOrigin.ESTIMATED, 8) for point in (FLORENCE, SYDNEY))
    estimate = LocationEstimate(
        Location(*VENICE, LocationOrigin.ESTIMATED, 40),
        300,
        (LocationCandidate(near, 0.2), LocationCandidate(far, 0.07)),
    )
    driver.view.set_listing(*create_photos(estimate, LocationEstimate(Location(*ROME, LocationOrigin.ESTIMATED, 5), 9)))
    driver.center_on(FLORENCE, 6)
    driver.view.set_selection(frozenset({0, 1}))
    assert not driver.view.uncertainty_layer.buttons
    driver.view.set_selection(frozenset({0}))
    buttons = driver.view.uncertainty_layer.buttons
    assert [button.text() for button in buttons] == ["Florence? 20%", "↘ Sydney? 7%"]
    assert all(button.isVisible() and driver.view.rect().contains(button.geometry()) for button in buttons)
    with qtbot.waitSignal(driver.view.alternative_selected) as blocker:
        QTest.mouseClick(buttons[1], LEFT_BUTTON)
    assert blocker.args == [far]
    assert get_distance_km(driver.view.get_center(), SYDNEY) < 1


def test_many_photos_are_clustered_in_background(driver):
    positions = np.random.default_rng(0).normal(FLORENCE, 0.5, (MAX_SYNCHRONOUS_PHOTOS + 1, 2)).tolist()
    driver.view.set_listing(*create_photos(*positions))
    driver.center_on(FLORENCE, 5)
    driver.wait_until_idle()
    assert sum(marker.state.photo_count for marker in driver.markers) == len(positions)


def test_superseded_background_clustering_is_discarded(driver):
    positions = [FLORENCE] * (MAX_SYNCHRONOUS_PHOTOS + 1)
    driver.center_on(FLORENCE, 5)
    driver.view.set_listing(*create_photos(*positions))
    driver.view.set_listing(*create_photos(ROME))
    driver.wait_until_idle()
    assert [marker.photo_ids for marker in driver.markers] == [[0]]


def test_map_and_buttons_have_accessible_names(driver):
    assert driver.view.accessibleName()
    assert all(button.accessibleName() or button.text() for button in driver.view.findChildren(QAbstractButton))


def test_show_location_zooms_further_among_nearby_photos(driver):
    walk = [Point(VENICE.lat, VENICE.lon + step * 0.004) for step in range(8)]
    driver.view.set_listing(*create_photos(ROME, *walk))
    driver.view.show_location(Location(*ROME, LocationOrigin.MEASURED))
    assert driver.view.target_viewport.zoom == 11
    driver.view.show_location(Location(*walk[3], LocationOrigin.ESTIMATED, 0.06))
    driver.wait_until_idle()
    assert len(driver.markers) >= 5
    assert all(marker.state.photo_count == 1 for marker in driver.markers)
