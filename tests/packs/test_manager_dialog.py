import pytest
from PySide6.QtWidgets import QMessageBox

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.gui.dialogs.packs.manager import PackManagerDialog
from geotagger_desktop.gui.jobs import get_running_jobs
from geotagger_desktop.model.location import Bounds
from tests.packs.factories import VENICE, zip_test_pack
from tests.packs.mock_server import MockPhoto

VENICE_BOUNDS = Bounds(45.42, 12.32, 45.45, 12.36)


@pytest.fixture
def wait_until_idle(qtbot):
    return lambda: qtbot.waitUntil(lambda: not get_running_jobs(), timeout=60_000)


@pytest.fixture
def manager(qtbot, service_context, mock_server, wait_until_idle):
    qtbot.addWidget(dialog := PackManagerDialog(PhotoLibrary(service_context), VENICE_BOUNDS))
    dialog.show()
    wait_until_idle()
    return dialog


def list_pack_names(manager):
    return [manager.table.topLevelItem(row).text(0) for row in range(manager.table.topLevelItemCount())]


def test_area_pack_is_built_and_installed(manager, mock_server, service_context, wait_until_idle):
    mock_server.photos = [MockPhoto(number, *VENICE, ("Gondolas in Venice",)) for number in (1, 2)]
    assert mock_server.requests == []
    manager.area_form.submit_button.click()
    assert not manager.area_form.submit_button.isEnabled()
    wait_until_idle()
    assert (list_pack_names(manager), manager.status_label.text()) == (["Venice"], "Installed Venice, with 2 photos.")
    assert service_context.pack_registry.list_packs()[0].descriptor_names == ("gist",)


def test_cancelling_installs_nothing(manager, mock_server, wait_until_idle, qtbot):
    mock_server.override_response = lambda request: (429, b"", {"Retry-After": 600})
    manager.area_form.submit_button.click()
    qtbot.waitUntil(manager.progress_bar.cancel_button.isVisible)
    manager.progress_bar.cancel_button.click()
    wait_until_idle()
    assert (list_pack_names(manager), manager.area_form.submit_button.isEnabled()) == ([], True)
    assert manager.status_label.text().startswith("Stopped")


def test_pack_installed_from_url_can_be_removed(manager, mock_server, towns_pack, wait_until_idle, qtbot):
    mock_server.files["/towns.zip"] = zip_test_pack(towns_pack).read_bytes()
    qtbot.keyClicks(manager.url_edit, f"{mock_server.url}/towns.zip\r")
    wait_until_idle()
    assert (list_pack_names(manager), manager.remove_button.isEnabled()) == (["Two towns"], False)
    manager.table.setCurrentItem(manager.table.topLevelItem(0))
    manager.remove_button.click()
    next(button for button in manager.findChild(QMessageBox).buttons() if button.text() == "Remove").click()
    wait_until_idle()
    assert list_pack_names(manager) == []


def test_rejected_archive_shows_error(manager, tmp_path, wait_until_idle):
    (tmp_path / "notes.zip").write_text("no zip")
    manager.install_pack(str(tmp_path / "notes.zip"))
    wait_until_idle()
    assert manager.error_label.isVisible()
    assert "notes.zip is refused" in manager.error_label.text()


def test_area_build_requires_contact(manager):
    manager.area_form.contact_edit.clear()
    assert not manager.area_form.submit_button.isEnabled()


def test_area_build_is_disabled_for_oversized_area(qtbot, service_context, mock_server):
    qtbot.addWidget(dialog := PackManagerDialog(PhotoLibrary(service_context), Bounds(35, -10, 60, 30)))
    dialog.area_form.name_edit.setText("Europe")
    assert not dialog.area_form.submit_button.isEnabled()
    assert "zoom the map in" in dialog.area_form.description_label.text()
