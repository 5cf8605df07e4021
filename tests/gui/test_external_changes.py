"""Files and directories that change or disappear, a second window, and text that looks like markup."""

import shutil

import pytest

from geotagger_desktop.model.edits import AddTags
from geotagger_desktop.model.query import PhotoStatus
from tests.support import run_cli, write_photo


def test_missing_directory_disables_save_until_it_returns(driver, trip):
    driver.press_keys("N", "A")
    moved_directory = trip.rename(trip.with_name("away"))
    driver.press_keys("F5")
    assert "connect that" in driver.get_visible_text()
    assert not driver.page.page_actions.save.isEnabled()
    moved_directory.rename(trip)
    driver.wait_until(lambda: "connect that" not in driver.get_visible_text())
    driver.save_edits()
    assert (trip / "camera/a2.jpg.xmp").exists()


@pytest.fixture
def preview_driver(driver, trip):
    driver.session.filter_model.update_query(directory=str(trip / "camera"), status=PhotoStatus.ESTIMATED)
    driver.wait_until_idle()
    driver.click_photo("a3.jpg")
    driver.press_keys("Space")
    return driver


def test_preview_shows_the_next_photo_when_the_current_one_is_deleted(preview_driver, driver, trip):
    (trip / "camera/a3.jpg").unlink()
    driver.press_keys("F5")
    assert (driver.selected_names, driver.page.preview.counter_label.text()) == (["b2.jpg"], "2 of 3")


def test_deleting_the_filtered_directory_closes_the_preview_and_clears_the_filter(preview_driver, driver, trip):
    shutil.rmtree(trip / "camera")
    driver.press_keys("F5")
    assert driver.map_view.isVisible()
    assert not driver.session.filter_model.query.directory


def test_opening_another_directory_does_not_hide_a_failed_save(driver, trip, tmp_path):
    write_photo(tmp_path / "next/one.jpg")
    driver.press_keys("N", "A", "Ctrl+S")
    (trip / "camera/a2.jpg.xmp").write_text("<x:xmpmeta")
    driver.dialog.accept()
    driver.window.open_directory(tmp_path / "next")
    driver.wait_until_idle()
    assert "a2.jpg" in driver.dialog.text.toPlainText()


def test_undo_last_save_without_a_write_shows_a_notification(driver, trip):
    driver.click_menu_item("File", "Undo Last Save")
    assert not driver.dialog
    assert "no save to undo" in driver.get_visible_text()


def test_undo_last_save_names_the_write_and_is_cancelled_by_default(driver, trip):
    run_cli("set", trip / "phone/a1.jpg", trip / "phone/a4.jpg", "--add-tag", "theirs")
    for key in ("Return", "Escape"):
        driver.click_menu_item("File", "Undo Last Save")
        assert "2 sidecars" in driver.get_visible_text()
        driver.press_keys(key)
        assert not driver.dialog
    assert (trip / "phone/a1.jpg.xmp").exists()


def test_tag_name_in_the_undo_action_is_escaped(driver, library):
    driver.press_keys("Ctrl+A", "T")
    driver.type_text("<b>B&W")
    driver.session.model.submit_change(lambda workspace: library.keywords.rename_tag(workspace, ("<b>B&W",), ("Mono",)))
    driver.wait_until_idle()
    assert driver.page.page_actions.undo.text() == "&Undo Rename tag <b>B&&W"
    assert "&lt;b&gt;B&amp;W" in driver.page.page_actions.undo.toolTip()


def test_pending_edits_are_visible_to_another_workspace(driver, trip, library):
    other_workspace = library.open_directory(trip)
    driver.press_keys("Ctrl+A", "T")
    driver.type_text("mine")
    assert len(other_workspace.plan_save().changes) == 9
    driver.press_keys("Ctrl+Z")
    assert not other_workspace.save().written


def test_pending_edits_of_another_workspace_are_shown(driver, trip, library):
    library.open_directory(trip).edit([driver.get_state("a2.jpg").id], AddTags((("theirs",),)))
    driver.wait_until(lambda: driver.get_state("a2.jpg").photo.metadata.flat_keywords == ("theirs",))
    assert driver.page.top_bar.save_button.text() == "Save 1 photo"


def test_pending_edit_is_reapplied_to_an_externally_changed_sidecar(driver, trip):
    driver.click_photo("a1.jpg")
    driver.fill_field(driver.page.details_panel.tags_section.field, "mine")
    run_cli("set", trip / "phone/a1.jpg", "--add-tag", "theirs")
    driver.wait_until(lambda: driver.get_state("a1.jpg").photo.metadata.flat_keywords == ("theirs", "mine"))


def test_added_and_deleted_files_are_detected(driver, trip):
    (trip / "box/scan.jpg").unlink()
    write_photo(trip / "new.jpg")
    driver.wait_until(lambda: "new.jpg" in driver.visible_names)
    assert "scan.jpg" not in driver.visible_names


def test_unreadable_new_file_is_listed(driver, trip):
    (trip / "broken.jpg").write_text("no picture")
    driver.wait_until(lambda: "broken.jpg" in driver.visible_names)
    driver.click_button("1 file could not be read")
    assert "broken.jpg" in driver.dialog.text.toPlainText()
