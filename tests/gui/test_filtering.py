import pytest
from PySide6.QtCore import QPoint

from geotagger_desktop.model.location import Point
from geotagger_desktop.model.query import PhotoStatus
from tests.gui.driver import VENICE


@pytest.fixture
def filter_bar(driver):
    driver.press_keys("Ctrl+Shift+F")
    return driver.page.grid_pane.filter_bar


def test_status_filter_restricts_the_photos_and_the_selection(driver, filter_bar):
    driver.press_keys("Ctrl+A")
    driver.click_widget(filter_bar.status_buttons[PhotoStatus.ESTIMATED])
    assert driver.visible_names == driver.selected_names == ["a2.jpg", "a3.jpg", "b2.jpg", "b3.jpg"]


def test_text_filter_combines_with_the_status_filter(driver):
    driver.click_button("Guessed")
    driver.press_keys("Ctrl+F")
    driver.type_text("VENICE")
    assert driver.visible_names == ["a2.jpg", "a3.jpg"]


def test_placeholder_for_no_matches_clears_the_filters(driver):
    driver.press_keys("Ctrl+F")
    driver.type_text("venicex")
    assert "No photos match" in driver.get_visible_text()
    driver.click_button("Clear filters")
    assert len(driver.visible_names) == 9


@pytest.mark.parametrize(
    ("field_name", "text", "expected"),
    [
        ("place_field", "florence, italy", ["b1.jpg", "b2.jpg", "b3.jpg", "b4.jpg"]),
        ("last_day_field", "4 May 2024", ["a1.jpg", "a2.jpg", "a3.jpg", "a4.jpg"]),
        ("tag_field", "nobody", []),
    ],
)
def test_field_filters_until_it_is_cleared(driver, filter_bar, field_name, text, expected):
    driver.fill_field(getattr(filter_bar, field_name), text)
    assert driver.visible_names == expected
    driver.click_widget(filter_bar.clear_button)
    assert len(driver.visible_names) == 9


def test_map_area_filter_combines_with_the_camera_filter(driver, filter_bar):
    filter_bar.camera_combo.setFocus()
    driver.press_keys("End")
    assert driver.visible_names == ["a1.jpg", "a4.jpg", "b1.jpg", "b4.jpg"]
    driver.map_view.fit_points([Point(*VENICE)])
    driver.click_widget(filter_bar.map_area_checkbox, QPoint(8, filter_bar.map_area_checkbox.height() // 2))
    assert driver.visible_names == ["a1.jpg", "a4.jpg"]


def test_directory_tree_filters_by_subdirectory(driver):
    tab_bar, tree = driver.page.sidebar.tabBar(), driver.page.sidebar.tree
    driver.click_widget(tab_bar, tab_bar.tabRect(1).center())
    driver.click_widget(tree.viewport(), tree.visualItemRect(tree.topLevelItem(1).child(0)).center())
    assert driver.visible_names == ["scan.jpg"]


def test_filter_is_reapplied_after_an_edit_that_moves_no_photo(driver):
    driver.click_photo("a1.jpg")
    driver.fill_field(driver.page.details_panel.tags_section.field, "Anna")
    driver.click_button("Unsaved")
    assert driver.visible_names == ["a1.jpg"]
    driver.click_menu_item("Edit", "Undo")
    assert driver.visible_names == []
