import gc
import weakref

from PySide6.QtCore import QMimeData, QObject, QPoint, QSize, QUrl
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox, QHeaderView, QLineEdit, QWidget
from shiboken6 import Shiboken, isValid

from geotagger_desktop import Workspace
from geotagger_desktop.gui.shell.main_window import compute_initial_size
from geotagger_desktop.gui.widgets.theme import get_theme_colors
from geotagger_desktop.model.errors import CancelledError


def drop_directory(driver, directory):
    mime_data = QMimeData()
    mime_data.setUrls([QUrl.fromLocalFile(directory)])
    driver.drop_data(mime_data, driver.window, QPoint(9, 9))


def test_dropped_directory_is_opened(driver, tmp_path):
    (empty_directory := tmp_path / "empty").mkdir()
    drop_directory(driver, empty_directory)
    assert "No photos here" in driver.get_visible_text()


def test_closed_workspace_is_freed(driver):
    driver.press_keys("N", "A")
    workspace_reference = weakref.ref(driver.session.workspace)
    driver.click_menu_item("File", "Close Folder")
    gc.collect()
    assert workspace_reference() is None


def test_garbage_collector_never_owns_a_qt_object(open_window, trip):
    """A collection may run on a job thread, where deleting a QObject is undefined behaviour."""
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        driver = open_window(trip)
        driver.press_keys("N", "A", "M", "Escape", "Space", "Escape", "Ctrl+S", "Escape", "Shift+A", "Escape")
        driver.press_keys("Ctrl+E", "Escape", "Ctrl+B", "Escape", "Ctrl+,", "Escape", "F1", "Escape")
        for menu_title, item_text in (("Tags", "Manage Tags"), ("File", "Packs"), ("Place", "Camera Clocks")):
            driver.click_menu_item(menu_title, item_text)
            driver.press_keys("Escape")
        driver.click_menu_item("File", "Close Folder")
        gc.collect()
        objects = [item for item in gc.garbage if isinstance(item, QObject) and isValid(item)]
        assert [item for item in objects if Shiboken.ownedByPython(item)] == []
    finally:
        gc.set_debug(0)
        gc.garbage.clear()


def test_known_directory_is_shown_with_its_estimates_before_it_is_scanned(open_window, trip, monkeypatch):
    def cancel_stage(*args, **kwargs):
        raise CancelledError

    open_window(trip)
    for stage in ("scan", "scan_first_files", "locate"):
        monkeypatch.setattr(Workspace, stage, cancel_stage)
    driver = open_window(trip)
    assert len(driver.visible_names) == 9
    assert "3 of 3 stops to review" in driver.get_visible_text()


def test_cancelled_first_scan_can_be_resumed(open_window, trip, monkeypatch):
    def cancel_scan(*args):
        raise CancelledError

    with monkeypatch.context() as patch:
        patch.setattr(Workspace, "scan", cancel_scan)
        driver = open_window(trip)
    assert not driver.page.page_actions.export.isEnabled()
    driver.click_button("Read the rest")
    assert driver.page.page_actions.export.isEnabled()


def test_layout_and_theme_are_restored(driver, open_window, trip):
    driver.press_keys("Ctrl+2", "Ctrl+=", "Ctrl+,", "End", "Return")
    expected_size = driver.page.grid_pane.grid.thumbnail_size
    page = open_window(trip).page
    assert (page.details_panel.isVisible(), page.grid_pane.grid.thumbnail_size) == (False, expected_size)
    assert get_theme_colors().is_dark


def test_window_with_all_panels_fits_small_screens(driver):
    driver.press_keys("N", "Ctrl+Shift+F")
    assert driver.window.size().toTuple() == (1280, 720)
    for available_size in (QSize(1440, 875), QSize(1366, 728), QSize(1280, 720)):
        size = compute_initial_size(available_size).expandedTo(driver.window.minimumSizeHint())
        assert size.width() + 16 <= available_size.width()
        assert size.height() + 40 <= available_size.height()


def test_every_control_has_an_accessible_name(driver):
    driver.press_keys("N", "Ctrl+Shift+F")
    for widget_type in (QAbstractButton, QLineEdit, QComboBox, QAbstractItemView):
        for widget in filter(QWidget.isVisible, driver.window.findChildren(widget_type)):
            if not isinstance(widget, QHeaderView) and not isinstance(widget.parent(), QLineEdit):
                assert widget.accessibleName() or (widget_type is QAbstractButton and widget.text()), widget
