"""Selecting several stops, the order of the review, and the countries dialog."""

import pytest
from PySide6.QtCore import Qt

from geotagger_desktop.model.location import LocationOrigin
from geotagger_desktop.model.query import SortKey
from tests.gui.driver import NO_MODIFIER, VENICE
from tests.support import write_photo

CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
ESTIMATED_NAMES = ["a2.jpg", "a3.jpg", "b2.jpg", "b3.jpg"]


def click_stop(driver, row, modifiers=NO_MODIFIER):
    view = driver.page.review_panel.stop_list
    driver.click_widget(view.viewport(), view.visualRect(view.model().index(row)).center(), modifiers)


def get_selected_rows(driver):
    return sorted(index.row() for index in driver.page.review_panel.stop_list.selectedIndexes())


@pytest.fixture
def two_stop_driver(driver):
    click_stop(driver, 0)
    click_stop(driver, 1, CONTROL)
    return driver


@pytest.fixture
def city_driver(open_window, photo_directory):
    """Three stops, months apart, with 1, 3 and 2 photos."""
    for month, city, photo_count in ((1, "Lisbon", 1), (5, "Madrid", 3), (9, "Vienna", 2)):
        for index in range(photo_count):
            write_photo(photo_directory / f"{city}/{city}{index}.jpg", f"2024-0{month}-03 10:0{index}")
    return open_window(photo_directory)


def test_control_click_toggles_a_stop(two_stop_driver):
    assert "2 stops, 8 photos" in two_stop_driver.get_visible_text()
    click_stop(two_stop_driver, 0, CONTROL)
    assert two_stop_driver.selected_names == ["b1.jpg", "b2.jpg", "b3.jpg", "b4.jpg"]


def test_shift_extends_from_the_anchor(driver):
    click_stop(driver, 0)
    click_stop(driver, 2, SHIFT)
    assert len(driver.selected_names) == 9
    driver.press_keys("Shift+Up")
    assert (get_selected_rows(driver), len(driver.selected_names)) == ([0, 1], 8)


def test_plain_click_collapses_the_selection(two_stop_driver):
    click_stop(two_stop_driver, 1)
    assert (get_selected_rows(two_stop_driver), len(two_stop_driver.selected_names)) == ([1], 4)


def test_list_follows_a_grid_selection(driver):
    driver.click_photo("a2.jpg")
    driver.click_photo("scan.jpg", CONTROL)
    assert get_selected_rows(driver) == [0, 2]


def test_accept_applies_to_all_selected_stops_and_advances(two_stop_driver):
    two_stop_driver.click_button("Accept  ")
    assert {two_stop_driver.get_state(name).location.origin for name in ESTIMATED_NAMES} == {LocationOrigin.ACCEPTED}
    assert two_stop_driver.selected_names == ["scan.jpg"]


def test_move_applies_to_all_selected_stops_and_keeps_gps(two_stop_driver):
    two_stop_driver.press_keys("M")
    two_stop_driver.type_text("Lisbon")
    two_stop_driver.press_keys("Return")
    assert {two_stop_driver.get_state(name).place.city for name in ESTIMATED_NAMES} == {"Lisbon"}
    assert {two_stop_driver.get_state(name).location.origin for name in ("a1.jpg", "b4.jpg")} == {
        LocationOrigin.MEASURED
    }


def test_reject_applies_to_all_selected_stops(two_stop_driver):
    previous = {name: two_stop_driver.get_state(name).estimate for name in ESTIMATED_NAMES}
    two_stop_driver.click_button("Reject  ")
    assert all(two_stop_driver.get_state(name).estimate != estimate for name, estimate in previous.items())


def test_tag_applies_to_all_selected_stops(two_stop_driver):
    two_stop_driver.press_keys("T")
    two_stop_driver.type_text("Anna")
    states = two_stop_driver.get_states().values()
    assert [state.photo.path.name for state in states if ("Anna",) not in state.photo.metadata.keywords] == ["scan.jpg"]


def test_next_visits_questions_by_rank_and_wraps_around(city_driver):
    rows = []
    for key in ("N", "N", "N", "Shift+N", "N", "N"):
        city_driver.press_keys(key)
        rows += get_selected_rows(city_driver)
    assert rows == [1, 2, 0, 2, 0, 1]


def test_skipped_question_is_not_repeated_after_an_answer(city_driver):
    city_driver.press_keys("N", "N", "A")
    assert city_driver.selected_names == ["Lisbon0.jpg"]


def test_next_selects_consecutive_stops_with_one_answer(open_window, photo_directory):
    for hour in (10, 12, 14):
        write_photo(photo_directory / f"Lisbon/{hour}.jpg", f"2024-05-03 {hour}:00")
    write_photo(photo_directory / "gps.jpg", "2020-05-03 10:00", VENICE)
    driver = open_window(photo_directory)
    driver.press_keys("N")
    assert get_selected_rows(driver) == [1, 2, 3]
    driver.press_keys("A")
    assert "none to review" in driver.get_visible_text()


def test_countries_dialog_shows_an_invalid_name(city_driver):
    city_driver.click_button("Countries")
    city_driver.type_text("Bangkok")
    assert "a place in Thailand" in city_driver.dialog.error_label.text()


def test_countries_dialog_shows_and_removes_the_restriction(city_driver):
    city_driver.click_button("Countries")
    city_driver.type_text("Thailand and Vietnam")
    city_driver.click_button("Countries")
    assert "6 photos: Thailand, Vietnam" in city_driver.get_visible_text()
    city_driver.click_button("Remove the limit")
    assert not city_driver.session.library.review.list_restrictions(city_driver.get_states())


def test_sorted_listing_shows_no_stops(city_driver):
    city_driver.session.filter_model.set_sort_key(SortKey.NEWEST)
    city_driver.wait_until_idle()
    city_driver.click_photo("Lisbon0.jpg")
    assert city_driver.page.review_panel.stop_list.model().rowCount() == 0
    assert "Sort by Oldest first to review" in city_driver.get_visible_text()
