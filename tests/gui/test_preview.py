import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, QSize
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from geotagger_desktop.gui.panels.loupe.zoom import ZoomModel
from geotagger_desktop.model.images import FULL_RESOLUTION
from tests.gui.driver import LEFT_BUTTON, NO_MODIFIER

WIDTH, HEIGHT = 2040, 2000


@pytest.fixture
def driver(open_window, photo_directory):
    """Four photos whose pixels encode their coordinates, and whose blue channel also encodes the photo's index."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    for index, name in enumerate("abcd"):
        pixels = np.dstack([x % 256, y % 256, index * 64 + y // 256 * 8 + x // 256]).astype(np.uint8)
        Image.fromarray(pixels).save(photo_directory / f"{name}.png", compress_level=1)
    driver = open_window(photo_directory)
    driver.click_photo("a.png")
    return driver


def read_source_pixel(canvas, x=50, y=60):
    """Return the photo index and the image coordinates that the canvas shows at this device pixel."""
    red, green, blue, _ = canvas.grab().toImage().convertToFormat(QImage.Format.Format_RGB32).pixelColor(x, y).getRgb()
    return blue // 64, blue % 8 * 256 + red, blue % 64 // 8 * 256 + green


def get_shown_names(driver):
    canvases = driver.page.preview.stage.canvases
    return [driver.get_names([canvas.photo_id])[0] for canvas in canvases if canvas.isVisible()]


def drag_canvas(driver, canvas, offset):
    start = canvas.rect().center()
    QTest.mousePress(canvas, LEFT_BUTTON, NO_MODIFIER, start)
    QTest.mouseMove(canvas, start + offset)
    QTest.mouseRelease(canvas, LEFT_BUTTON, NO_MODIFIER, start + offset)
    driver.wait_until_idle()


def test_zoom_maps_one_image_pixel_to_one_device_pixel(driver):
    driver.press_keys("Z")
    _, x, y = read_source_pixel(driver.page.preview.photo_view)
    assert read_source_pixel(driver.page.preview.photo_view, 50 + 301, 60 + 203) == (0, x + 301, y + 203)


def test_panned_position_is_kept_for_the_prefetched_next_photo(driver):
    driver.press_keys("Z")
    canvas = driver.page.preview.photo_view
    _, x, y = read_source_pixel(canvas)
    drag_canvas(driver, canvas, QPoint(40, -30))
    driver.session.selection.move_current(1)  # No events are processed, so only a prefetched image can be painted.
    ratio = canvas.devicePixelRatioF()
    assert read_source_pixel(canvas) == (1, x - 40 * ratio, y + 30 * ratio)


def test_comparison_links_zoom_and_pan(driver):
    driver.press_keys("C", "Z", "Shift+Down")
    left, right = map(read_source_pixel, driver.page.preview.stage.canvases)
    assert (left[0], right[0]) == (0, 1)
    assert left[1:] == pytest.approx(right[1:], abs=1)


def test_comparison_keys_replace_pin_and_switch_photos(driver):
    for key, expected_shown, expected_current in (
        ("C", ["a.png", "b.png"], "b.png"),
        ("Right", ["a.png", "c.png"], "c.png"),
        ("Up", ["c.png", "d.png"], "d.png"),
        ("Left", ["c.png", "b.png"], "b.png"),
        ("Down", ["c.png", "b.png"], "c.png"),
        ("E", ["c.png"], "c.png"),
    ):
        driver.press_keys(key)
        assert (get_shown_names(driver), driver.selected_names) == (expected_shown, [expected_current]), key


def test_filmstrip_click_shows_that_photo(driver):
    driver.press_keys("E")
    filmstrip = driver.page.preview.filmstrip
    driver.click_widget(filmstrip.viewport(), filmstrip.get_cell_rect(2).center())
    assert get_shown_names(driver) == ["c.png"]


def test_full_screen_keeps_the_keys_and_restores_the_panels(driver):
    driver.press_keys("F", "4")
    assert driver.window.isFullScreen()
    assert driver.page.preview.photo_view.width() == driver.window.width()
    assert not driver.page.details_panel.isVisible()
    driver.press_keys("G")
    assert not driver.window.isFullScreen()
    assert driver.page.details_panel.isVisible()
    assert driver.window.menuBar().height() > 0
    assert driver.get_state("a.png").photo.metadata.rating == 4


def test_window_closed_in_full_screen_reopens_as_a_normal_window(driver, open_window, photo_directory):
    driver.press_keys("F")
    assert not open_window(photo_directory).window.isFullScreen()


def test_closing_the_preview_frees_its_images(driver):
    driver.press_keys("Z", "Escape")
    assert driver.page.preview.stage.loader.get_image(driver.get_state("a.png").photo, FULL_RESOLUTION) is None


def test_offline_photo_shows_its_thumbnail_with_a_notice(driver, monkeypatch):
    monkeypatch.setattr(driver.session.model, "is_offline", lambda photo: True)
    driver.press_keys("Z")
    canvas = driver.page.preview.photo_view
    assert canvas.get_notice() == "Its drive is not connected, so this is its thumbnail"
    assert canvas.get_image().width() < WIDTH / 4


@pytest.mark.parametrize("seed", range(5))
def test_panning_leaves_no_gap_beside_a_large_image_and_centers_a_small_one(qapp, seed):
    generator, zoom, canvas_size = np.random.default_rng(seed), ZoomModel(qapp), QSize(801, 600)
    zoom.set_zoomed(True)
    for _ in range(50):
        size = QSize(int(generator.integers(801, 9000)), 2 * int(generator.integers(1, 300)))
        zoom.pan_by(QPointF(*generator.normal(0, 3000, 2)), size, canvas_size)
        rect = zoom.compute_image_rect(size, canvas_size)
        assert rect.left() <= 0 <= 800 <= rect.right()
        assert rect.top() == (600 - size.height()) // 2


def test_zooming_keeps_the_clicked_point_under_the_pointer(qapp):
    zoom = ZoomModel(qapp)
    zoom.zoom_at(QPointF(200, 150), QSize(4000, 3000), QSize(800, 600))
    assert zoom.compute_image_rect(QSize(4000, 3000), QSize(800, 600)).topLeft() == QPoint(200 - 1000, 150 - 750)
