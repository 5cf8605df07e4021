from datetime import timedelta

import numpy as np
import pytest
from PIL import ExifTags, Image
from PySide6.QtCore import QMimeData, QPoint, QRect, QUrl
from PySide6.QtTest import QTest

from geotagger_desktop.geo.mercator import unproject_from_mercator
from geotagger_desktop.gui.map.button_layout import find_free_rect
from geotagger_desktop.gui.panels.grid.cell import describe_photo
from geotagger_desktop.model.location import Point
from tests.gui.driver import LEFT_BUTTON, NO_MODIFIER, VENICE
from tests.support import write_photo
from tests.track_factories import LON, START_LAT, write_walk


def drop_files(driver, widget, *paths):
    mime_data = QMimeData()
    mime_data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    driver.drop_data(mime_data, widget, QPoint(200, 100))


def get_marker_lat(driver, file_name):
    pins = driver.map_view.photo_layer.pins
    return float(unproject_from_mercator(pins.points[pins.photo_ids == driver.get_state(file_name).id][0])[0])


@pytest.fixture
def walk_directory(photo_directory):
    for name, time in (("a.jpg", "10:10"), ("b.jpg", "10:30")):
        write_photo(photo_directory / name, f"2024-05-03 {time}", camera="Camera")
    return photo_directory


def test_dropped_tracks_locate_photos_and_report_invalid_files(open_window, walk_directory, tmp_path):
    driver = open_window(walk_directory)
    (tmp_path / "bad.gpx").write_text("<html/>")
    drop_files(driver, driver.window, tmp_path / "bad.gpx", write_walk(tmp_path / "logger/walk.gpx"))
    assert "bad.gpx" in driver.page.notification_bar.get_text("error")
    assert driver.get_state("b.jpg").location.point == pytest.approx((START_LAT + 0.03, LON), abs=2e-4)
    assert [track.path.name for track in open_window(walk_directory).session.model.tracks] == ["walk.gpx"]


def test_track_is_loaded_from_the_file_dialog_and_unloaded(open_window, walk_directory, tmp_path):
    driver, path = open_window(walk_directory), write_walk(tmp_path / "logger/walk.gpx")
    driver.click_menu_item("File", "Load Track")
    driver.type_text(str(path), final_key=None)
    driver.dialog.accept()
    driver.wait_until_idle()
    assert len(driver.session.model.tracks) == 1
    driver.page.map_pane.track_loader.unload_track(path)
    driver.wait_until_idle()
    assert driver.session.model.tracks == ()


def test_clock_slider_previews_and_stores_one_undoable_correction(open_window, walk_directory, library):
    write_walk(walk_directory / "walk.gpx")
    driver = open_window(walk_directory)
    driver.click_widget(driver.page.map_pane.clock_button)
    bar = driver.page.map_pane.clock_bar
    center = bar.slider.rect().center()
    QTest.mousePress(bar.slider, LEFT_BUTTON, NO_MODIFIER, center)
    for pixels in (20, 50):
        QTest.mouseMove(bar.slider, center + QPoint(pixels, 0))
    shift = bar.shift
    expected_lat = pytest.approx(START_LAT + 0.01 + shift / timedelta(minutes=1000), abs=2e-4)
    assert shift > timedelta(minutes=5)
    assert (get_marker_lat(driver, "a.jpg"), library.clocks.list_corrections()) == (expected_lat, [])
    QTest.mouseRelease(bar.slider, LEFT_BUTTON, NO_MODIFIER, center + QPoint(50, 0))
    driver.wait_until(lambda: not driver.map_view.is_previewing)
    assert [correction.shift for correction in library.clocks.list_corrections()] == [shift]
    assert get_marker_lat(driver, "a.jpg") == expected_lat
    driver.press_keys("Ctrl+Z")
    assert (library.clocks.list_corrections(), bar.shift) == ([], timedelta())
    assert get_marker_lat(driver, "a.jpg") == pytest.approx(START_LAT + 0.01, abs=2e-4)


def test_escape_cancels_a_slider_drag(open_window, walk_directory, library):
    write_walk(walk_directory / "walk.gpx")
    driver = open_window(walk_directory)
    driver.click_widget(driver.page.map_pane.clock_button)
    slider = driver.page.map_pane.clock_bar.slider
    QTest.mousePress(slider, LEFT_BUTTON, NO_MODIFIER, slider.rect().center())
    QTest.mouseMove(slider, slider.rect().center() + QPoint(50, 0))
    driver.press_keys("Escape")
    QTest.mouseMove(slider, slider.rect().center() + QPoint(60, 0))
    QTest.mouseRelease(slider, LEFT_BUTTON, NO_MODIFIER, slider.rect().center() + QPoint(60, 0))
    driver.wait_until(lambda: not driver.map_view.is_previewing)
    QTest.qWait(1000)  # Longer than the delay after which a keyboard change is stored.
    assert library.clocks.list_corrections() == []


def test_drawn_zone_marks_photos_and_is_counted_before_export(driver, library):
    view = driver.map_view
    view.fit_points([Point(*VENICE)])
    driver.click_widget(driver.page.map_pane.zone_button)
    center = view.point_to_pixel(Point(*VENICE))
    QTest.mousePress(view, LEFT_BUTTON, NO_MODIFIER, center)
    QTest.mouseMove(view, center + QPoint(60, 0))
    QTest.mouseRelease(view, LEFT_BUTTON, NO_MODIFIER, center + QPoint(60, 0))
    driver.wait_until_idle()
    driver.type_text("Hotel")
    (zone,) = library.private_zones.list_zones()
    assert view.point_to_pixel(Point(zone.lat + zone.radius_km / 111.2, zone.lon)).y() == pytest.approx(
        center.y() - 60, abs=2
    )
    descriptions = [describe_photo(driver.session, driver.get_state(name)) for name in ("a2.jpg", "b2.jpg")]
    assert ["private zone Hotel" in description for description in descriptions] == [True, False]
    driver.session.selection.select_photos(())
    driver.press_keys("Ctrl+E")
    assert "4 photos inside a private zone will be exported without a place." in driver.get_visible_text()


def test_direction_of_view_is_painted_on_its_side_only(open_window, photo_directory):
    write_photo(path := photo_directory / "east.jpg", "2024-05-03 10:10", VENICE)
    with Image.open(path) as image:
        exif = image.getexif()
        exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSImgDirection] = 90.0
        image.copy().save(path, exif=exif)
    driver = open_window(photo_directory)
    driver.session.selection.select_photos(())
    driver.wait_until_idle()
    before = driver.map_view.grab().toImage()
    driver.session.selection.select_photos([driver.get_state("east.jpg").id])
    after, anchor = driver.map_view.grab().toImage(), driver.map_view.point_to_pixel(Point(*VENICE))
    pixels = [anchor + offset for offset in (QPoint(45, 0), QPoint(-45, 0), QPoint(0, 45))]
    assert [before.pixel(pixel) != after.pixel(pixel) for pixel in pixels] == [True, False, False]


def test_runner_up_buttons_never_overlap_the_selected_marker_or_each_other():
    random, available = np.random.default_rng(0), QRect(52, 54, 400, 160)
    for x, y in random.integers((0, 0), (500, 240), (100, 2)).tolist():
        rects = [QRect(x - 24, y - 55, 50, 56)]
        for _ in range(3):
            boxes = np.array([(*rect.topLeft().toTuple(), rect.right() + 1, rect.bottom() + 1) for rect in rects])
            rect = find_free_rect(QRect(x - 60, y - 40, 120, 24), available, boxes, np.empty((0, 4)))
            assert available.contains(rect)
            assert not any(map(rect.intersects, rects))
            rects.append(rect)
