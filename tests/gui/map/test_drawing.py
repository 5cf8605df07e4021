from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtGui import QColor, QPixmap

from geotagger_desktop.geo.mercator import project_to_mercator
from geotagger_desktop.gui.map import style
from geotagger_desktop.gui.map.label_layout import compute_label_layout
from geotagger_desktop.gui.map.viewport import Viewport
from geotagger_desktop.gui.widgets import theme
from geotagger_desktop.model.estimates import LocationEstimate
from geotagger_desktop.model.location import Location, LocationOrigin, Point
from geotagger_desktop.model.track import Track
from tests.gui.map.driver import FLORENCE, VENICE, create_photos

PACIFIC = Point(5, 180)
TRACK_GAP = Point(5, -179.55)


def parse_rgb(name):
    return list(QColor(name).getRgb()[:3])


def test_base_map_colors_follow_theme(driver, qapp):
    sea, land = Point(43.4, 9.3), Point(44.3, 11.0)
    driver.center_on(FLORENCE, 6.3)
    assert driver.get_color_at(sea).tolist() == parse_rgb(style.LIGHT_STYLE.water)
    assert driver.get_color_at(land)[0] > 180
    theme.apply_theme(qapp, theme.DARK_THEME)
    assert driver.get_color_at(sea).tolist() == parse_rgb(style.DARK_STYLE.water)
    assert 30 < driver.get_color_at(land)[0] < 110
    theme.apply_theme(qapp, theme.LIGHT_THEME)


@pytest.mark.parametrize("center", [Point(66.9, 180), Point(21.95, 11.25)])
def test_no_seam_between_tiles_or_at_date_line(driver, center):
    driver.center_on(center, 14.37)
    assert (driver.grab_pixels()[160:335, 20:540] == parse_rgb(style.LIGHT_STYLE.land)).all()


def test_marker_shows_thumbnail(driver):
    thumbnail = QPixmap(60, 40)
    thumbnail.fill(QColor("#ff0000"))
    driver.view.set_thumbnails(lambda _: thumbnail)
    driver.view.set_listing(*create_photos(VENICE))
    driver.view.fit_points([VENICE])
    pixel = driver.get_marker_pixel(VENICE)
    assert driver.grab_pixels()[pixel.y(), pixel.x()].tolist() == [255, 0, 0]


def test_uncertainty_circle_is_drawn_across_date_line(driver):
    driver.view.set_listing(*create_photos(LocationEstimate(Location(5, 179.9, LocationOrigin.ESTIMATED, 50), 90)))
    driver.center_on(PACIFIC, 8)
    inside, outside = [Point(4.9, 179.55), Point(4.9, -179.75)], Point(4.9, -179.55)
    assert driver.get_color_at(inside[0]).tolist() == parse_rgb(style.LIGHT_STYLE.water)
    driver.view.set_selection(frozenset({0}))
    assert all(driver.get_color_at(point)[2] < parse_rgb(style.LIGHT_STYLE.water)[2] - 10 for point in inside)
    assert driver.get_color_at(outside).tolist() == parse_rgb(style.LIGHT_STYLE.water)


@pytest.fixture
def track_map(driver):
    """A map with a two-segment track at 5° north that crosses the date line."""
    lons, segment_ids = np.array([179, -179.8, -179.3, -179]), np.array([0, 0, 1, 1])
    driver.view.set_tracks([Track(Path("a.gpx"), np.arange(4.0), np.full(4, 5.0), lons, segment_ids)])
    driver.center_on(PACIFIC, 8)
    return driver


def get_line_color(driver, point):
    """Return the least green color within two pixels above or below `point`."""
    pixel = driver.view.point_to_pixel(point)
    return min(driver.grab_pixels()[pixel.y() - 2 : pixel.y() + 3, pixel.x()].tolist(), key=lambda color: color[1])


def test_track_is_drawn_across_date_line(track_map):
    for lon in (179.5, -179.9):
        assert get_line_color(track_map, Point(5, lon)) == parse_rgb(style.LIGHT_STYLE.track)


def test_track_segments_are_not_connected(track_map):
    assert get_line_color(track_map, TRACK_GAP) == parse_rgb(style.LIGHT_STYLE.water)


def test_route_is_drawn_across_date_line(track_map):
    track_map.view.set_route([Point(4.5, 179), Point(4.5, -179)])
    assert get_line_color(track_map, Point(4.5, -179.55))[0] < 130


def test_route_leg_is_omitted_only_while_track_connects_its_stops(track_map):
    track_map.view.set_route([Point(5, -179.8), Point(5, -179.3), Point(4.5, -179.3)])
    assert get_line_color(track_map, TRACK_GAP) == parse_rgb(style.LIGHT_STYLE.water)
    track_map.view.set_tracks(())
    assert get_line_color(track_map, TRACK_GAP)[0] < 130
    assert get_line_color(track_map, Point(5, 179.5)) == parse_rgb(style.LIGHT_STYLE.water)


@pytest.mark.parametrize(
    ("center", "zoom"), [(FLORENCE, 3), (FLORENCE, 7), (Point(35.6, 139.7), 12), (Point(-17, 180), 6)]
)
def test_labels_do_not_overlap_and_use_device_pixel_ratio(qapp, library, center, zoom):
    viewport = Viewport(*project_to_mercator(*center).tolist(), zoom, 900, 600)
    labels = compute_label_layout(library.maps.gazetteer, viewport, style.LIGHT_STYLE, 2)
    boxes = labels.boxes + np.tile(viewport.to_screen(labels.points), 2)
    assert len(boxes) >= 4
    assert not any((a[:2] < b[2:]).all() and (b[:2] < a[2:]).all() for a, b in combinations(boxes, 2))
    assert labels.images[0].width() == pytest.approx(2 * (boxes[0, 2] - boxes[0, 0]))
