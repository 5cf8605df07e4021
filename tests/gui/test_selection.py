from geotagger_desktop.model.edits import SetCaption
from geotagger_desktop.model.location import Point
from tests.gui.driver import MARKER_OFFSET, VENICE


def test_clicking_a_marker_selects_its_stop_in_the_list(driver):
    driver.click_widget(driver.map_view, driver.map_view.point_to_pixel(Point(*VENICE)) + MARKER_OFFSET)
    assert driver.selected_names == ["a1.jpg", "a2.jpg", "a3.jpg", "a4.jpg"]
    expected_title = driver.session.filter_model.listing.get_stop(0).title
    assert driver.page.review_panel.stop_list.currentIndex().data().startswith(expected_title)


def test_shift_and_arrow_extend_the_selection_across_stops(driver):
    driver.click_photo("a3.jpg")
    driver.press_keys("Right", "Shift+Right")
    assert driver.selected_names == ["a4.jpg", "b1.jpg"]


def test_preview_cycles_through_a_multiple_selection(driver):
    driver.click_photo("a4.jpg")
    driver.press_keys("Shift+Right", "Space", "Right")
    assert (driver.page.preview.counter_label.text(), len(driver.selected_names)) == ("1 of 2 selected", 2)
    driver.wait_until(driver.page.preview.photo_view.get_image)


def test_escape_closes_the_preview_and_focuses_the_grid(driver):
    driver.click_photo("a4.jpg")
    driver.press_keys("Space", "Escape", "End")
    assert driver.map_view.isVisible()
    assert driver.selected_names == ["scan.jpg"]


def test_stop_navigation_wraps_around(driver):
    driver.press_keys("N", "Shift+N")
    assert driver.selected_names == ["scan.jpg"]
    driver.press_keys("N")
    assert "a2.jpg" in driver.selected_names


def test_common_caption_is_found_across_pages(driver, monkeypatch):
    monkeypatch.setattr("geotagger_desktop.gui.panels.details.summary.SUMMARY_PAGE_SIZE", 2)
    line_edit = driver.page.details_panel.caption_field.line_edit
    driver.press_keys("Ctrl+A")
    driver.fill_field(line_edit, "Italy")
    assert line_edit.text() == "Italy"
    driver.session.model.submit_edit("Set caption", [max(driver.get_states())], SetCaption("Other"))
    driver.wait_until_idle()
    assert (line_edit.text(), line_edit.placeholderText()) == ("", "Various")
