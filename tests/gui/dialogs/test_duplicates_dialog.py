import shutil

import pytest

from geotagger_desktop.gui.dialogs.duplicates import DuplicatesDialog
from tests.similarity.scenes import create_scene, save_image


@pytest.fixture
def driver(open_window, photo_directory):
    original = save_image(create_scene(1), photo_directory / "a.jpg", "10:00:00")
    shutil.copy(original, photo_directory / "a <b>copy.jpg")
    save_image(create_scene(1).resize((240, 180)), photo_directory / "small.jpg")
    save_image(create_scene(2), photo_directory / "other.jpg", "11:00:00")
    return open_window(photo_directory)


@pytest.fixture
def dialog(driver):
    dialog = DuplicatesDialog(driver.session, driver.page)
    dialog.open()
    driver.wait_until(lambda: not dialog.is_searching)
    return dialog


def get_rejected_names(driver):
    return sorted(
        state.photo.path.name for state in driver.session.workspace.search() if state.photo.metadata.rating < 0
    )


def test_rejecting_all_groups_keeps_the_original_and_is_one_pending_step(driver, dialog, photo_directory):
    dialog.tree.selectAll()
    dialog.reject_button.click()
    driver.wait_until_idle()
    assert get_rejected_names(driver) == ["a <b>copy.jpg", "small.jpg"]
    assert not dialog.reject_button.isEnabled()
    assert not list(photo_directory.glob("*.xmp"))
    driver.session.workspace.undo()
    assert get_rejected_names(driver) == []


def test_group_of_the_chosen_kind_is_shown_in_the_grid(driver, dialog):
    dialog.kind_box.setCurrentText("Versions")
    dialog.show_button.click()
    driver.wait_until_idle()
    assert sorted(driver.visible_names) == ["a <b>copy.jpg", "a.jpg", "small.jpg"]
