import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QMenu, QTreeWidget

from geotagger_desktop.gui.controllers.rating_controller import CAPS_LOCK_MASK
from geotagger_desktop.model.query import SortKey
from tests.support import read_exiftool_tags, write_photo

NAMES = ["a.jpg", "b.jpg", "c.jpg", "d.jpg"]


@pytest.fixture
def driver(open_window, photo_directory):
    for minute, name in enumerate(NAMES):
        write_photo(photo_directory / name, f"2024-05-03 14:0{minute}", (45.43, 12.33), "Camera")
    driver = open_window(photo_directory)
    driver.click_photo("a.jpg")
    return driver


def get_values(driver, field):
    return [getattr(driver.get_state(name).photo.metadata, field) for name in NAMES]


def grab_cell(driver, name):
    grid = driver.page.grid_pane.grid
    return grid.viewport().grab(grid.get_photo_rect(driver.get_state(name).id)).toImage()


def test_culling_by_keys_reaches_the_sidecars(driver, photo_directory):
    originals = [(photo_directory / name).read_bytes() for name in NAMES]
    driver.press_keys("Shift+3", "E", "Shift+X", "Z", "5", "Shift+8", "C", "Down", "6", "G")
    driver.save_edits()
    tags = [read_exiftool_tags(photo_directory / f"{name}.xmp") for name in NAMES]
    assert [each.get("Rating") for each in tags] == [3, -1, 5, None]
    assert [each.get("Label") for each in tags] == [None, None, "Green", "Red"]
    assert [(photo_directory / name).read_bytes() for name in NAMES] == originals


def test_grid_rates_the_selection_and_advances_past_it(driver):
    driver.press_keys("Shift+Right", "Shift+4")
    assert (get_values(driver, "rating"), driver.selected_names) == ([4, 4, 0, 0], ["c.jpg"])


def test_caps_lock_advances(driver):
    event = QKeyEvent(QEvent.Type.ShortcutOverride, Qt.Key.Key_2, Qt.KeyboardModifier.NoModifier, 0, 0, CAPS_LOCK_MASK)
    QApplication.sendEvent(driver.page.grid_pane.grid, event)
    driver.page.page_actions.set_ratings[2].trigger()
    driver.wait_until_idle()
    assert (get_values(driver, "rating"), driver.selected_names) == ([2, 0, 0, 0], ["b.jpg"])


def test_preview_rates_only_the_current_photo(driver):
    driver.press_keys("Ctrl+A", "E", "Right", "2")
    assert get_values(driver, "rating") == [0, 2, 0, 0]


def test_unreject_keeps_the_stars_of_other_photos(driver):
    driver.press_keys("Shift+X", "4", "Ctrl+A", "U")
    assert get_values(driver, "rating") == [0, 4, 0, 0]


def test_label_key_removes_the_label_only_if_all_photos_have_it(driver):
    driver.press_keys("7", "Shift+Right", "7")
    assert get_values(driver, "label") == ["Yellow", "Yellow", None, None]
    driver.press_keys("7")
    assert not any(get_values(driver, "label"))


def test_next_photo_is_selected_when_the_filter_hides_a_reject(driver):
    driver.session.filter_model.update_query(min_rating=0)
    driver.wait_until_idle()
    driver.press_keys("Right", "X")
    assert driver.selected_names == ["c.jpg"]


def test_typed_digits_in_a_text_field_set_no_rating(driver):
    driver.click_widget(driver.page.details_panel.caption_field.line_edit)
    driver.press_keys("3", "Shift+X")
    assert get_values(driver, "rating") == [0, 0, 0, 0]


def test_rejected_cell_is_dimmed_toward_the_background(driver):
    background = driver.page.grid_pane.grid.palette().base().color().lightness()
    before = grab_cell(driver, "a.jpg").pixelColor(45, 45).lightness()
    driver.press_keys("X")
    after = grab_cell(driver, "a.jpg").pixelColor(45, 45).lightness()
    assert abs(after - background) < abs(before - background) / 2


def test_sorting_by_stars_follows_a_new_rating(driver):
    driver.session.filter_model.set_sort_key(SortKey.RATING)
    driver.wait_until_idle()
    driver.press_keys("End", "5")
    assert driver.session.filter_model.listing.get_index(driver.get_state("d.jpg").id) == 0
    assert driver.selected_names == ["d.jpg"]


def test_no_key_has_two_actions(driver):
    actions = {action for menu in driver.window.menuBar().findChildren(QMenu) for action in menu.actions()}
    keys = [key for action in actions for key in action.shortcuts()]
    keys += [shortcut.key() for shortcut in driver.window.findChildren(QShortcut)]
    assert QKeySequence("Shift+X") in keys
    assert len(keys) == len({key.toString() for key in keys})


@pytest.mark.parametrize(("command", "expected"), [("Reject Guess", "R"), ("Switch to the other photo", "Down")])
def test_shortcuts_dialog_lists_the_key(driver, command, expected):
    driver.press_keys("F1")
    (item,) = driver.dialog.findChild(QTreeWidget).findItems(command, Qt.MatchFlag.MatchRecursive)
    assert item.text(1) == expected
