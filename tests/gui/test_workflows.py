"""End-to-end workflows, from opening a directory to sidecars that ExifTool reads."""

import subprocess
import sys
from itertools import pairwise

import pytest
from PySide6.QtCore import QPoint

from geotagger_desktop.model.location import LocationOrigin
from tests.gui.driver import VENICE
from tests.support import read_exiftool_tags


def test_review_correct_tag_save_and_undo_workflow(open_window, trip):
    originals = {path: path.read_bytes() for path in trip.rglob("*.jpg")}
    driver = open_window(trip)
    assert "4 of 9 photos located" in driver.get_visible_text()

    driver.click_button("Review 3 stops")
    assert driver.selected_names == ["a1.jpg", "a2.jpg", "a3.jpg", "a4.jpg"]
    assert "Venice" in driver.page.review_panel.review_card.title_label.text()
    driver.press_keys("A")
    assert driver.get_state("a2.jpg").location.origin is LocationOrigin.ACCEPTED
    assert driver.selected_names == ["b1.jpg", "b2.jpg", "b3.jpg", "b4.jpg"]

    drop_point = driver.drag_marker(driver.get_state("b2.jpg").location.point, QPoint(120, 40))
    moved = driver.get_state("b2.jpg").location
    assert (moved.origin, moved.point) == (LocationOrigin.USER, pytest.approx(drop_point, abs=2e-3))

    driver.click_photo("a2.jpg")
    driver.press_keys("T")
    driver.type_text("Mistake")
    driver.press_keys("Ctrl+Z")
    driver.type_text("People > Anna")
    assert not list(trip.rglob("*.xmp"))
    driver.press_keys("Ctrl+S")
    assert "Tags added: 1 photo" in driver.get_visible_text()
    driver.press_keys("Return")

    accepted, dragged = read_exiftool_tags(trip / "camera/a2.jpg.xmp"), read_exiftool_tags(trip / "camera/b2.jpg.xmp")
    assert (accepted["GPSLatitude"], accepted["GPSLongitude"]) == pytest.approx(VENICE, abs=1e-3)
    assert (accepted["City"], accepted["HierarchicalSubject"]) == ("Venice", "People|Anna")
    assert (dragged["GPSLatitude"], dragged["GPSLongitude"]) == pytest.approx(moved.point, abs=1e-6)
    assert not (trip / "phone/a1.jpg.xmp").exists()

    driver = open_window()
    driver.click_button(f" {trip.name}")
    assert driver.get_state("b2.jpg").location.point == pytest.approx(moved.point, abs=1e-6)
    assert not driver.page.page_actions.save.isEnabled()
    driver.click_menu_item("File", "Undo Last Save")
    driver.click_button("Undo Save")
    assert driver.get_state("b2.jpg").location.origin is LocationOrigin.ESTIMATED
    assert {path: path.read_bytes() for path in trip.rglob("*.*")} == originals


def test_every_kind_of_edit_is_undone_and_redone(driver):
    def get_snapshot():
        return {id_: (state.photo, bool(state.estimate)) for id_, state in driver.get_states().items()}

    def edit_fields():
        yield driver.press_keys("N", "R")
        yield driver.fill_field(driver.page.details_panel.position_section.field.line_edit, "Lisbon")
        yield driver.fill_field(driver.page.details_panel.caption_field.line_edit, "Tram 28")
        yield driver.fill_field(driver.page.details_panel.date_field.line_edit, "June 1974")
        yield driver.fill_field(driver.page.details_panel.tags_section.field, "tram")
        yield driver.press_keys("Escape", "Del")

    states = [get_snapshot(), *(get_snapshot() for _ in edit_fields())]
    for before in states[-2::-1]:
        driver.press_keys("Ctrl+Z")
        assert get_snapshot() == before
    assert not driver.page.page_actions.undo.isEnabled()
    for after in states[1:]:
        driver.press_keys("Ctrl+Shift+Z")
        assert get_snapshot() == after
    assert all(before != after for before, after in pairwise(states[1:]))


CRASH_SCRIPT = """
import os, sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from geotagger_desktop import open_library
from tests.gui.driver import WindowDriver
application = QApplication([])
driver = WindowDriver(open_library(), Path(sys.argv[1]))
driver.press_keys("N", "A", "T")
driver.type_text("Anna")
os._exit(9)
"""


def test_edits_survive_a_crash(open_window, trip, pytestconfig):
    assert subprocess.run([sys.executable, "-c", CRASH_SCRIPT, trip], cwd=pytestconfig.rootpath).returncode == 9
    driver = open_window(trip)
    assert "unsaved changes to 6 photos" in driver.page.notification_bar.get_text("restored")
    driver.press_keys("Ctrl+Z", "Ctrl+Shift+Z")
    driver.save_edits()
    assert read_exiftool_tags(trip / "camera/b2.jpg.xmp")["Subject"] == "Anna"
    assert read_exiftool_tags(trip / "camera/a2.jpg.xmp")["GPSLatitude"] == pytest.approx(VENICE[0], abs=1e-3)


def test_save_names_a_failure_and_keeps_its_edit(driver, trip):
    driver.press_keys("Ctrl+A", "T")
    driver.type_text("Italy 2024")
    invalid_sidecar = trip / "camera/a2.jpg.xmp"
    invalid_sidecar.write_text("<x:xmpmeta")
    driver.save_edits()
    assert "a2.jpg" in driver.dialog.text.toPlainText()
    assert invalid_sidecar.read_text() == "<x:xmpmeta"
    driver.press_keys("Escape")
    assert driver.page.top_bar.save_button.text() == "Save 1 photo"
    invalid_sidecar.unlink()
    driver.save_edits()
    assert read_exiftool_tags(invalid_sidecar)["Subject"] == "Italy 2024"


def test_save_includes_a_caption_that_is_still_being_typed(driver, trip):
    driver.click_photo("scan.jpg")
    driver.fill_field(driver.page.details_panel.date_field.line_edit, "June 1974")
    driver.fill_field(driver.page.details_panel.position_section.field.line_edit, "Portugal")
    driver.fill_field(driver.page.details_panel.caption_field.line_edit, "Gran <at> the sea & sand", final_key=None)
    driver.save_edits()
    written = read_exiftool_tags(trip / "box/scan.jpg.xmp")
    assert (written["Description"], written["DateCreated"]) == ("Gran <at> the sea & sand", "1974:06")
    assert (written["Country"], written.get("City")) == ("Portugal", None)


def test_discard_restores_the_saved_caption(driver):
    driver.click_photo("scan.jpg")
    driver.fill_field(driver.page.details_panel.caption_field.line_edit, "Gran <at> the sea & sand")
    driver.save_edits()
    driver.fill_field(driver.page.details_panel.caption_field.line_edit, "Mistake")
    driver.click_menu_item("File", "Discard")
    driver.click_button("Discard")
    assert driver.page.details_panel.caption_field.line_edit.text() == "Gran <at> the sea & sand"


def test_quit_can_be_cancelled_and_can_keep_edits_for_the_next_run(open_window, trip):
    driver = open_window(trip)
    driver.press_keys("N", "A", "Ctrl+Q", "Escape")
    assert driver.window.isVisible()
    driver.press_keys("Ctrl+Q")
    driver.click_button("Quit and keep")
    assert not driver.window.isVisible()
    assert not list(trip.rglob("*.xmp"))

    driver = open_window(trip)
    driver.press_keys("Ctrl+Q", "Return")
    assert not driver.window.isVisible()
    assert read_exiftool_tags(trip / "camera/a2.jpg.xmp")["City"] == "Venice"


def test_lightroom_users_are_offered_copies(driver, trip):
    driver.press_keys("Ctrl+,")
    driver.dialog.program_combo.setCurrentText("Lightroom Classic")
    driver.press_keys("Return", "N", "A")
    driver.save_edits()
    assert (trip / "camera/a2.xmp").exists()
    assert "Lightroom" in driver.page.notification_bar.get_text("saved")
    assert "--format" not in driver.page.notification_bar.get_text("saved")
    driver.click_button("Export copies")
    assert driver.dialog.windowTitle() == "Export"
