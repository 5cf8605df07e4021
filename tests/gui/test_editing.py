from datetime import timedelta

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication

from geotagger_desktop.gui.map.view import create_photos_mime_data
from geotagger_desktop.model.explanations import format_explanation
from geotagger_desktop.model.location import LocationOrigin
from tests.gui.driver import VENICE
from tests.support import write_photo


def test_correction_updates_neighboring_estimates_and_place_tags(open_window, photo_directory):
    for name, time in (("a.jpg", "10:00"), ("b.jpg", "10:03")):
        write_photo(photo_directory / name, f"2024-05-03 {time}", camera="Camera")
    driver = open_window(photo_directory)
    for search_text, town in (("lisb", "Lisbon"), ("Kyot", "Kyoto")):
        driver.click_photo("a.jpg")
        driver.press_keys("M")
        driver.type_text(search_text)
        driver.press_keys("Return")
        assert driver.get_state("a.jpg").photo.metadata.place.city == town
        if town == "Lisbon":
            driver.press_keys("Shift+T")
        assert {"Lisbon", "Kyoto"} & set(driver.get_state("a.jpg").photo.metadata.flat_keywords) == {town}
        assert "a.jpg, which you placed" in format_explanation(driver.get_state("b.jpg").estimate.location.reason)
        driver.click_photo("b.jpg")
        assert town in [chip.path[-1] for chip in driver.page.details_panel.tags_section.suggested_chips.chips]


def test_keyboard_moves_photos_to_the_crosshair(driver):
    driver.press_keys("Shift+N", "M")
    driver.type_text("Lisbon")
    lisbon = driver.map_view.get_center()
    driver.press_keys("Right", "Return")
    result = driver.get_state("scan.jpg").location
    assert (result.point, result.radius_km) == (pytest.approx(driver.map_view.get_center(), abs=1e-5), 0)
    assert result.lon > lisbon.lon
    driver.press_keys("N")
    assert "a2.jpg" in driver.selected_names


def test_zero_key_accepts_the_central_town_of_a_wide_estimate(open_window, photo_directory):
    write_photo(photo_directory / "a.jpg", "2024-05-03 10:00", VENICE)
    write_photo(photo_directory / "b.jpg", "2024-05-04 16:00")
    driver = open_window(photo_directory)
    driver.press_keys("N")
    wide_location = driver.get_state("b.jpg").estimate.location
    assert "0   right at" in driver.get_visible_text()
    driver.press_keys("Alt+0")
    result = driver.get_state("b.jpg").photo.metadata
    assert (result.location.origin, result.place.city) == (LocationOrigin.USER, "Venice")
    assert result.location.radius_km < wide_location.radius_km / 4


def test_accept_within_lists_and_accepts_only_estimates(driver):
    driver.press_keys("Shift+A")
    lines = [driver.dialog.place_list.item(row).text() for row in range(driver.dialog.place_list.count())]
    assert [("Venice" in text, "Florence" in text) for text in lines] == [(True, False), (False, True)]
    assert not driver.get_state("a2.jpg").has_pending_edits
    driver.click_button("Accept 4 photos")
    assert {driver.get_state(name).location.origin for name in ("a2.jpg", "b3.jpg")} == {LocationOrigin.ACCEPTED}
    assert driver.get_state("a1.jpg").location.origin is LocationOrigin.MEASURED


def test_position_is_copied_and_pasted(driver):
    driver.click_photo("a1.jpg")
    driver.press_keys("Ctrl+C")
    driver.click_photo("scan.jpg")
    driver.press_keys("Ctrl+V")
    assert driver.get_state("scan.jpg").location.point == pytest.approx(VENICE)


def test_map_link_is_pasted(driver):
    driver.click_photo("scan.jpg")
    QGuiApplication.clipboard().setText("https://www.openstreetmap.org/#map=17/38.69160/-9.21600")
    driver.press_keys("Ctrl+V")
    assert driver.get_state("scan.jpg").location.point == pytest.approx((38.6916, -9.216))


def test_pasting_other_text_shows_an_error(driver):
    driver.click_photo("scan.jpg")
    QGuiApplication.clipboard().setText("eggs, milk")
    driver.press_keys("Ctrl+V")
    assert "no position" in driver.page.notification_bar.get_text("error")


def test_photos_dropped_on_the_map_are_moved(driver):
    driver.click_photo("scan.jpg")
    mime_data, drop_position = create_photos_mime_data(driver.session.selection.ids), QPoint(400, 150)
    expected_point = driver.map_view.viewport.pixel_to_point(*drop_position.toTuple())
    driver.drop_data(mime_data, driver.map_view, drop_position)
    assert driver.get_state("scan.jpg").location.point == pytest.approx(expected_point, abs=1e-5)


def test_delete_key_clears_the_position(driver):
    driver.click_photo("a1.jpg")
    driver.press_keys("Del")
    assert driver.get_state("a1.jpg").location is None


def test_saved_place_is_the_first_search_result(driver):
    driver.click_photo("a1.jpg")
    driver.click_menu_item("Place", "Save Position as a Place")
    driver.type_text("Paris hotel")
    driver.click_photo("scan.jpg")
    driver.press_keys("M")
    driver.type_text("paris")
    driver.press_keys("Return")
    assert driver.get_state("scan.jpg").location.point == pytest.approx(VENICE)


def test_invalid_field_text_shows_its_cause_and_changes_nothing(driver):
    driver.click_photo("scan.jpg")
    details = driver.page.details_panel
    for field, text, cause in (
        (details.position_section.field, "95.2, 12.1", "latitude"),
        (details.position_section.field, "Xqzzy", "No place"),
        (details.date_field, "the other day", "date"),
    ):
        driver.fill_field(field.line_edit, text)
        assert cause in field.error_label.text()
    assert not driver.get_state("scan.jpg").has_pending_edits


def test_clock_correction_is_set_from_one_photo_and_removed(driver):
    driver.click_photo("a2.jpg")
    driver.click_menu_item("Place", "Camera Clocks")
    driver.fill_field(driver.dialog.time_field, "2024-05-03 15:18:00")
    (clock,) = driver.session.model.geolocation_result.clock_corrections
    assert (clock.camera, clock.shift) == ("Camera", timedelta(hours=1))
    assert driver.dialog.correction_table.topLevelItem(0).text(2) == "+1:00:00"
    assert "after a4.jpg" in format_explanation(driver.get_state("a2.jpg").estimate.location.reason)
    assert not driver.get_state("a2.jpg").has_pending_edits
    driver.click_button("Remove")
    assert not driver.session.model.geolocation_result.clock_corrections


def find_chip(flow, name):
    return next((chip for chip in flow.chips if chip.path[-1] == name), None)


def test_clicking_a_partial_chip_adds_its_tag_to_the_whole_selection(driver):
    section = driver.page.details_panel.tags_section
    driver.click_photo("a1.jpg")
    driver.fill_field(section.field, "People > Anna")
    driver.click_photo("a4.jpg", Qt.KeyboardModifier.ControlModifier)
    assert find_chip(section.stored_chips, "Anna").count_text == "1/2"
    driver.click_widget(find_chip(section.stored_chips, "Anna"), QPoint(12, 10))
    assert find_chip(section.stored_chips, "Anna").count_text == ""
    assert driver.get_state("a4.jpg").photo.metadata.flat_keywords == ("Anna",)


def test_delete_key_on_a_chip_removes_only_its_tag(driver):
    section = driver.page.details_panel.tags_section
    driver.click_photo("a4.jpg")
    driver.click_widget(find_chip(section.suggested_chips, "Venice"), QPoint(12, 10))
    assert driver.get_state("a4.jpg").photo.metadata.flat_keywords == ("Venice",)
    find_chip(section.stored_chips, "Venice").setFocus()
    driver.press_keys("Del")
    assert driver.get_state("a4.jpg").photo.metadata.flat_keywords == ()
    assert driver.get_state("a4.jpg").location
    assert not find_chip(section.suggested_chips, "Venice")


def test_tag_field_completes_pending_keywords(driver):
    driver.click_photo("a1.jpg")
    driver.fill_field(driver.page.details_panel.tags_section.field, "People > Anna")
    driver.click_photo("b1.jpg")
    driver.press_keys("T")
    driver.type_text("ann", final_key="Down")
    driver.press_keys("Return")
    assert driver.get_state("b1.jpg").photo.metadata.keywords == (("People", "Anna"),)


def test_moving_a_stop_keeps_measured_positions(driver):
    driver.press_keys("N", "M")
    driver.type_text("Lisbon")
    driver.press_keys("Return")
    assert driver.get_state("a1.jpg").location.origin is LocationOrigin.MEASURED
    assert driver.get_state("a2.jpg").location.origin is LocationOrigin.USER


def test_rejecting_a_stop_selects_only_its_estimates(driver):
    driver.press_keys("N", "N", "R")
    assert driver.selected_names == ["b2.jpg", "b3.jpg"]
    assert driver.page.review_panel.review_card.isVisible()
