"""Save and `tag` offer to write clock corrections as dates."""

import shlex

import pytest

from tests.support import run_cli, run_cli_json


@pytest.fixture
def save_dialog_window(driver):
    driver.click_photo("a2.jpg")
    driver.click_menu_item("Place", "Camera Clocks")
    driver.fill_field(driver.dialog.time_field, "2024-05-03 15:18:00")
    driver.click_button("Close")
    driver.fill_field(driver.page.details_panel.tags_section.field, "Anna")
    driver.press_keys("Ctrl+S")
    return driver


def get_capture_time(directory):
    return run_cli_json("scan", directory)["camera/a3.jpg"]["taken"]


def test_save_leaves_dates_unchanged_by_default(save_dialog_window, trip):
    save_dialog_window.click_button("Save")
    assert get_capture_time(trip) == "2024-05-03T14:21:00"


def test_save_writes_corrected_dates_when_checked(save_dialog_window, trip):
    save_dialog_window.dialog.clock_checkbox.click()
    save_dialog_window.click_button("Save")
    assert get_capture_time(trip) == "2024-05-03T15:21:00"


def test_save_offers_corrected_dates_when_nothing_else_is_unsaved(save_dialog_window, trip):
    save_dialog_window.click_button("Save")
    save_dialog_window.press_keys("Ctrl+S")
    save_dialog_window.click_button("Write Dates")
    assert get_capture_time(trip) == "2024-05-03T15:21:00"


def test_tag_prints_a_command_that_writes_corrected_dates(save_dialog_window, trip):
    output = run_cli("tag", trip, "--use", "time").stderr
    command = output.partition("as dates, run: geotagger ")[2].splitlines()[0]
    run_cli(*shlex.split(command))
    assert get_capture_time(trip) == "2024-05-03T15:21:00"


def test_written_correction_is_not_offered_again(save_dialog_window):
    save_dialog_window.dialog.clock_checkbox.click()
    save_dialog_window.click_button("Save")
    save_dialog_window.fill_field(save_dialog_window.page.details_panel.tags_section.field, "Ben")
    save_dialog_window.press_keys("Ctrl+S")
    assert not save_dialog_window.dialog.clock_checkbox.isVisible()
