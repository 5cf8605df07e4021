import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QMessageBox, QPushButton, QWidget

from geotagger_desktop import ClearLocation, PhotoStatus, Query
from geotagger_desktop.gui.dialogs.base import TextPromptDialog
from geotagger_desktop.gui.dialogs.export.collections_dialog import CollectionsDialog
from geotagger_desktop.gui.dialogs.export.export_dialog import APPLY_CLOCKS_TEXT, CLOCKS_APPLIED_TEXT, ExportDialog
from geotagger_desktop.gui.dialogs.export.private_zones_dialog import NewZoneDialog, PrivateZonesDialog
from geotagger_desktop.gui.jobs import stop_jobs
from geotagger_desktop.model.location import Point
from tests.export.factories import VENICE, create_trip, create_walk_with_slow_clock, find_place_tags
from tests.support import read_exiftool_tags

LEFT_BUTTON = Qt.MouseButton.LeftButton
TIMEOUT_MS = 60_000


@pytest.fixture
def photo_library(photo_library):
    yield photo_library
    stop_jobs()


@pytest.fixture
def workspace(photo_library, photo_directory):
    return open_workspace(photo_library, create_trip(photo_directory))


@pytest.fixture
def output_directory(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def parent(qtbot):
    widget = QWidget()
    qtbot.addWidget(widget)
    widget.show()
    return widget


@pytest.fixture
def open_collections_dialog(photo_library, workspace, parent):
    def open_dialog():
        dialog = CollectionsDialog(photo_library, workspace, workspace.find_ids(), Query(tag="harbour"), parent)
        dialog.open()
        return dialog

    return open_dialog


def open_workspace(library, directory):
    workspace = library.open_directory(directory, evidence=())
    workspace.scan()
    return workspace


def get_photo_id(workspace, name):
    return next(state.id for state in workspace.search() if state.photo.path == workspace.directory / name)


def get_summaries(library):
    return {collection.name: collection.summary for collection in library.collections.list_collections()}


def find_visible_child(parent, widget_type):
    return next(child for child in parent.findChildren(widget_type) if child.isVisible())


def submit_prompt(qtbot, dialog, text):
    prompt = find_visible_child(dialog, TextPromptDialog)
    qtbot.keyClicks(prompt.field, text)
    qtbot.keyClick(prompt.field, Qt.Key.Key_Return)


def run_export(qtbot, dialog, directory):
    dialog.open()
    dialog.form.directory_field.setText(str(directory))
    with qtbot.waitSignal(dialog.accepted, timeout=TIMEOUT_MS):
        qtbot.mouseClick(dialog.ok_button, LEFT_BUTTON)


def test_export_applies_pending_cleared_position(qtbot, photo_library, workspace, parent, output_directory):
    selection = [get_photo_id(workspace, name) for name in ("a.jpg", "b.jpg")]
    workspace.edit(selection[:1], ClearLocation())
    run_export(qtbot, ExportDialog(photo_library, workspace, selection, parent), output_directory)
    assert sorted(path.name for path in (output_directory / "photos").iterdir()) == ["a.jpg", "b.jpg"]
    assert find_place_tags(output_directory) == []
    assert find_visible_child(parent, QDialog).windowTitle() == "Exported 2 photos"


def test_existing_destination_shows_error_and_keeps_dialog_open(qtbot, photo_library, workspace, parent):
    dialog = ExportDialog(photo_library, workspace, [], parent)
    dialog.open()
    dialog.form.directory_field.setText(str(workspace.directory.parent))
    qtbot.mouseClick(dialog.ok_button, LEFT_BUTTON)
    qtbot.waitUntil(lambda: dialog.error_label.isVisible() and dialog.ok_button.isEnabled(), timeout=TIMEOUT_MS)
    assert "exists already" in dialog.error_label.text()


def test_for_myself_ignores_zones(qtbot, photo_library, workspace, parent, output_directory):
    photo_library.private_zones.add_zone("Home", Point(*VENICE))
    dialog = ExportDialog(photo_library, workspace, [], parent)
    dialog.form.for_myself_checkbox.click()
    run_export(qtbot, dialog, output_directory)
    assert read_exiftool_tags(output_directory / "photos" / "a.jpg")["GPSLatitude"] == pytest.approx(VENICE[0])


def test_clock_button_adds_pending_edits(qtbot, photo_library, photo_directory, parent, output_directory):
    workspace = open_workspace(photo_library, create_walk_with_slow_clock(photo_directory))
    run_export(qtbot, ExportDialog(photo_library, workspace, [], parent), output_directory)
    button = next(child for child in parent.findChildren(QPushButton) if child.text() == APPLY_CLOCKS_TEXT)
    button.click()
    qtbot.waitUntil(lambda: button.text() == CLOCKS_APPLIED_TEXT, timeout=TIMEOUT_MS)
    edited_states = workspace.search(Query(status=PhotoStatus.UNSAVED))
    assert [state.photo.metadata.capture_time.iso_text for state in edited_states] == ["2024-05-03T10:30:00"]


def test_collection_is_created_from_selection(qtbot, photo_library, open_collections_dialog):
    dialog = open_collections_dialog()
    qtbot.mouseClick(dialog.from_selection_button, LEFT_BUTTON)
    submit_prompt(qtbot, dialog, "Best")
    assert get_summaries(photo_library) == {"Best": "3 picked photos"}


def test_collection_is_created_from_filter(qtbot, photo_library, open_collections_dialog):
    dialog = open_collections_dialog()
    qtbot.mouseClick(dialog.from_filter_button, LEFT_BUTTON)
    submit_prompt(qtbot, dialog, "Harbours")
    assert get_summaries(photo_library) == {"Harbours": "all photos tagged harbour"}


def test_listed_photo_is_removed_from_collection(qtbot, photo_library, workspace, open_collections_dialog):
    photo_library.collections.create_collection("Best")
    photo_library.collections.add_photos("Best", workspace.find_ids())
    dialog = open_collections_dialog()
    qtbot.waitUntil(lambda: dialog.photo_table.topLevelItemCount() == 3, timeout=TIMEOUT_MS)
    dialog.photo_table.setCurrentItem(dialog.photo_table.topLevelItem(0))
    qtbot.mouseClick(dialog.remove_button, LEFT_BUTTON)
    assert get_summaries(photo_library) == {"Best": "2 picked photos"}


def test_collection_is_renamed(qtbot, photo_library, open_collections_dialog):
    photo_library.collections.create_collection("Best")
    dialog = open_collections_dialog()
    qtbot.mouseClick(dialog.rename_button, LEFT_BUTTON)
    submit_prompt(qtbot, dialog, "Prints")
    assert list(get_summaries(photo_library)) == ["Prints"]


def test_collection_is_exported(qtbot, photo_library, open_collections_dialog, output_directory):
    photo_library.collections.create_collection("Harbours", Query(tag="harbour"))
    dialog = open_collections_dialog()
    qtbot.mouseClick(dialog.export_button, LEFT_BUTTON)
    export_dialog = find_visible_child(dialog, ExportDialog)
    export_dialog.form.format_box.setCurrentIndex(export_dialog.form.format_box.findData("geojson"))
    run_export(qtbot, export_dialog, output_directory)
    (feature,) = json.loads((output_directory / "Harbours.geojson").read_text())["features"]
    assert feature["properties"]["city"] == "Sydney"


def test_collection_is_deleted_after_confirmation(qtbot, photo_library, open_collections_dialog):
    for name in ("Best", "Prints"):
        photo_library.collections.create_collection(name)
    dialog = open_collections_dialog()
    qtbot.mouseClick(dialog.delete_button, LEFT_BUTTON)
    buttons = find_visible_child(dialog, QMessageBox).buttons()
    qtbot.mouseClick(next(button for button in buttons if button.text() == "Delete"), LEFT_BUTTON)
    assert list(get_summaries(photo_library)) == ["Prints"]


def test_new_zone_is_centered_on_selected_photo(qtbot, photo_library, workspace, parent):
    dialog = PrivateZonesDialog(photo_library, workspace, [get_photo_id(workspace, "a.jpg")], parent)
    dialog.open()
    qtbot.mouseClick(dialog.add_button, LEFT_BUTTON)
    qtbot.mouseClick(find_visible_child(dialog, NewZoneDialog).ok_button, LEFT_BUTTON)
    (zone,) = photo_library.private_zones.list_zones()
    assert (zone.name, zone.lat, zone.lon, zone.radius_km) == ("Home", *VENICE, 1)
    assert dialog.zone_table.topLevelItemCount() == 1


def test_selected_zone_is_removed(qtbot, photo_library, workspace, parent):
    photo_library.private_zones.add_zone("Home", Point(*VENICE))
    dialog = PrivateZonesDialog(photo_library, workspace, [], parent)
    dialog.open()
    dialog.zone_table.setCurrentItem(dialog.zone_table.topLevelItem(0))
    qtbot.mouseClick(dialog.remove_button, LEFT_BUTTON)
    assert photo_library.private_zones.list_zones() == ()
