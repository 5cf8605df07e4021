import pytest
from PIL import ImageFilter
from PySide6.QtCore import QPoint

from tests.similarity.scenes import create_scene, save_image

ALL_NAMES = ["0.jpg", "1.jpg", "2.jpg", "other.jpg"]


@pytest.fixture
def driver(open_window, photo_directory):
    """A stacked burst whose sharpest frames are 1.jpg and then 2.jpg, and one unrelated photo."""
    for index, blur in enumerate((1.5, 0, 0.8)):
        frame = create_scene(1).crop((6 * index, 0, 450 + 6 * index, 360)).filter(ImageFilter.GaussianBlur(blur))
        save_image(frame, photo_directory / f"{index}.jpg", f"10:00:0{index}")
    save_image(create_scene(2), photo_directory / "other.jpg", "10:02:00")
    driver = open_window(photo_directory)
    driver.click_photo("0.jpg")
    driver.press_keys("Ctrl+G")
    return driver


def test_key_and_badge_expand_and_collapse_a_stack(driver):
    assert (driver.visible_names, driver.selected_names) == (["1.jpg", "other.jpg"], ["1.jpg"])
    driver.press_keys("S")
    assert driver.visible_names == ALL_NAMES
    grid = driver.page.grid_pane.grid
    driver.click_widget(grid.viewport(), grid.get_photo_rect(driver.get_state("2.jpg").id).topLeft() + QPoint(14, 14))
    assert driver.visible_names == ["1.jpg", "other.jpg"]


def test_rejecting_a_collapsed_stack_changes_only_its_top_and_shows_the_next_best(driver):
    assert "Edits skip 2 photos" in driver.get_visible_text()
    driver.press_keys("X")
    assert [driver.get_state(name).photo.metadata.rating for name in ALL_NAMES] == [0, -1, 0, 0]
    assert (driver.visible_names, driver.selected_names) == (["2.jpg", "other.jpg"], ["2.jpg"])


def test_selecting_the_whole_stack_lets_an_edit_change_all_of_it(driver):
    driver.press_keys("Shift+S", "6")
    assert [driver.get_state(name).photo.metadata.label for name in ALL_NAMES] == ["Red", "Red", "Red", None]


def test_stop_review_selects_the_collapsed_photos_too(driver):
    driver.press_keys("Ctrl+Shift+A", "N")
    assert driver.selected_names == ALL_NAMES
