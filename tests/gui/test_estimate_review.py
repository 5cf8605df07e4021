"""What the window shows about estimates, and what accepting them does."""

import re
import threading

import pytest
from PySide6.QtWidgets import QLabel

from geotagger_desktop.gui.panels.review.analysis_warning import INTERRUPTED_TEXT, RUNNING_TEXT
from geotagger_desktop.gui.panels.review.stop_delegate import format_stop_status
from geotagger_desktop.gui.view_models.formatting import capitalize_first, format_radius_95
from geotagger_desktop.model.errors import CancelledError
from geotagger_desktop.model.explanations import format_explanation
from geotagger_desktop.model.location import Location, LocationOrigin
from tests.gui.driver import VENICE
from tests.support import read_exiftool_tags, write_photo


@pytest.fixture
def country_driver(open_window, photo_directory):
    write_photo(photo_directory / "Brazil/a.jpg")
    driver = open_window(photo_directory)
    driver.press_keys("N")
    return driver


@pytest.fixture
def wide_estimate_driver(open_window, photo_directory):
    write_photo(photo_directory / "a.jpg", "2024-05-03 10:00", VENICE)
    write_photo(photo_directory / "b.jpg", "2024-05-07 16:00")
    driver = open_window(photo_directory)
    driver.press_keys("N")
    return driver


def test_card_states_what_accepting_a_wide_estimate_writes(country_driver):
    assert "Accepting writes “Brazil” and no coordinates." in country_driver.get_visible_text()


def test_accepted_country_is_saved_without_gps_and_leaves_the_review(country_driver, open_window, photo_directory):
    country_driver.press_keys("A")
    country_driver.save_edits()
    tags = read_exiftool_tags(photo_directory / "Brazil/a.jpg.xmp")
    assert (tags["Country"], "GPSLatitude" in tags) == ("Brazil", False)
    assert "1 stop, none to review" in open_window(photo_directory).get_visible_text()


def test_accepting_a_estimate_without_a_country_opens_the_place_search(wide_estimate_driver):
    wide_estimate_driver.press_keys("A")
    assert not wide_estimate_driver.get_state("b.jpg").has_pending_edits
    wide_estimate_driver.type_text("Lisbon")
    wide_estimate_driver.press_keys("Return")
    assert wide_estimate_driver.get_state("b.jpg").photo.metadata.place.city == "Lisbon"


def test_wide_alternative_stores_no_coordinates(wide_estimate_driver):
    wide_estimate_driver.map_view.alternative_selected.emit(Location(47.0, 2.4, LocationOrigin.ESTIMATED, 200))
    wide_estimate_driver.wait_until_idle()
    state = wide_estimate_driver.get_state("b.jpg")
    assert (state.location, state.photo.metadata.place.country) == (None, "France")


def test_coordinates_of_a_wide_estimate_cannot_be_copied(wide_estimate_driver):
    assert not wide_estimate_driver.page.page_actions.copy.isEnabled()


def test_accepted_country_does_not_hide_a_neighbour_without_position(open_window, photo_directory):
    write_photo(photo_directory / "Brazil.jpg")
    write_photo(photo_directory / "b.jpg")
    driver = open_window(photo_directory)
    driver.click_photo("b.jpg")
    driver.press_keys("Del")
    driver.click_photo("Brazil.jpg")
    driver.press_keys("A")
    stops = driver.session.filter_model.listing.iterate_stops()
    assert [driver.get_names(stop.photo_ids) for stop in stops if not stop.is_settled] == [["b.jpg"]]


def test_no_position_filter_includes_estimated_photos(driver):
    driver.click_button("No position  5")
    assert driver.visible_names == ["a2.jpg", "a3.jpg", "b2.jpg", "b3.jpg", "scan.jpg"]


def test_list_card_and_accept_dialog_show_the_same_radius(driver):
    driver.press_keys("N")
    expected = format_radius_95(max(driver.get_state(name).estimate.radius_95_km for name in ("a2.jpg", "a3.jpg")))
    assert f"± {expected} " in format_stop_status(driver.session.model, driver.session.current_stop)
    assert f"95% sure within {expected}." in driver.get_visible_text()
    driver.press_keys("Shift+A")
    assert re.search("± (.*) ·", driver.dialog.place_list.item(0).text())[1] == expected


@pytest.mark.parametrize(("radius_km", "expected"), [(5.0, "5 km"), (5.04, "5.1 km"), (0.1, "100 m")])
def test_displayed_radius_is_rounded_up(radius_km, expected):
    assert format_radius_95(radius_km) == expected


def test_digit_keys_set_a_position_only_with_alt(wide_estimate_driver):
    wide_estimate_driver.press_keys("0", "1", "2", "3")
    assert not wide_estimate_driver.get_state("b.jpg").photo.metadata.location
    wide_estimate_driver.press_keys("Alt+0")
    assert wide_estimate_driver.get_state("b.jpg").photo.metadata.location


def test_warning_is_shown_while_analysis_runs(driver, monkeypatch):
    assert RUNNING_TEXT not in driver.get_visible_text()
    release_event = threading.Event()
    monkeypatch.setattr(driver.session.workspace, "analyze", lambda _: release_event.wait(60))
    driver.session.model.start_analysis()
    text_during_analysis = driver.get_visible_text()
    release_event.set()
    driver.wait_until_idle()
    assert RUNNING_TEXT in text_during_analysis
    assert RUNNING_TEXT not in driver.get_visible_text()


def test_warning_remains_after_cancelled_analysis_until_it_is_resumed(driver, monkeypatch):
    def cancel_analysis(progress):
        raise CancelledError

    with monkeypatch.context() as patch:
        patch.setattr(driver.session.workspace, "analyze", cancel_analysis)
        driver.session.model.start_analysis()
        driver.wait_until_idle()
    driver.press_keys("Shift+A")
    assert INTERRUPTED_TEXT in driver.get_visible_text()
    driver.click_button("Analyse the rest")
    assert INTERRUPTED_TEXT not in driver.get_visible_text()


def test_list_card_and_details_show_the_explanation_as_text(driver):
    driver.press_keys("N")
    expected = format_explanation(driver.session.current_estimate.location.reason)
    assert format_stop_status(driver.session.model, driver.session.current_stop).endswith(expected)
    assert capitalize_first(expected) in driver.get_visible_text()
    driver.session.selection.select_photos([driver.session.current_stop.representative_id])
    driver.wait_until_idle()
    assert any(capitalize_first(expected) in label.text() for label in driver.page.details_panel.findChildren(QLabel))
