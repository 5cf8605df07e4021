"""Drives the window with simulated mouse and keyboard events."""

import time

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLabel

from geotagger_desktop.gui.app import show_window
from geotagger_desktop.gui.jobs import get_running_jobs, stop_jobs

VENICE, FLORENCE = (45.4341, 12.3388), (43.7731, 11.2560)
LEFT_BUTTON, NO_MODIFIER = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
MARKER_OFFSET = QPoint(0, -25)
TIMEOUT_SECONDS = 120


class WindowDriver:
    """Every input method waits until the window is idle again."""

    def __init__(self, library, directory=None, size=(1280, 720)):
        self.window = show_window(QApplication.instance(), library, directory)
        self.window.resize(*size)
        self.wait_until_idle()

    @property
    def page(self):
        return self.window.page

    @property
    def session(self):
        return self.page.session

    @property
    def map_view(self):
        return self.page.map_pane.map_view

    @property
    def dialog(self):
        return next((dialog for dialog in self.window.findChildren(QDialog)[::-1] if dialog.isVisible()), None)

    @property
    def selected_names(self):
        return self.get_names(self.session.selection.ids)

    @property
    def visible_names(self):
        return self.get_names(self.session.filter_model.listing.photo_ids.tolist())

    def get_states(self):
        """Return the states of all photos as the panels see them."""
        return self.session.model.get_photos(self.session.model.listing.photo_ids.tolist())

    def get_state(self, file_name):
        return next(state for state in self.get_states().values() if state.photo.path.name == file_name)

    def get_names(self, photo_ids):
        return sorted(state.photo.path.name for state in self.session.model.get_photos(photo_ids).values())

    def get_visible_text(self):
        """Return the text of all visible labels and buttons of the front dialog, or else of the window."""
        root = self.dialog or self.window
        widgets = [*root.findChildren(QLabel), *root.findChildren(QAbstractButton)]
        return "\n".join(widget.text() for widget in widgets if widget.isVisible())

    def wait_until_idle(self):
        deadline, idle_count = time.monotonic() + TIMEOUT_SECONDS, 0
        while idle_count < 3:
            assert time.monotonic() < deadline
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            is_busy = get_running_jobs() or (self.page and self.map_view.is_animating)
            idle_count = 0 if is_busy else idle_count + 1
            time.sleep(0.005 if is_busy else 0)
        # The offscreen platform has no window manager that would activate it.
        if (front_window := self.dialog or self.window).isVisible() and not front_window.isActiveWindow():
            front_window.activateWindow()
            QTest.qWaitForWindowActive(front_window)
            self.wait_until_idle()

    def wait_until(self, condition):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)
            self.wait_until_idle()

    def press_keys(self, *shortcuts):
        for shortcut in shortcuts:
            combination = QKeySequence(shortcut)[0]
            QTest.keyClick(self._get_focus_widget(), combination.key(), combination.keyboardModifiers())
            self.wait_until_idle()

    def type_text(self, text, final_key="Return"):
        QTest.keyClicks(self._get_focus_widget(), text)
        self.wait_until_idle()
        self.press_keys(*filter(None, [final_key]))

    def fill_field(self, field, text, final_key="Return"):
        self.click_widget(field)
        self.press_keys("Ctrl+A")
        self.type_text(text, final_key)

    def click_widget(self, widget, position=None, modifiers=NO_MODIFIER):
        assert widget.isVisible()
        QTest.mouseClick(widget, LEFT_BUTTON, modifiers, position or widget.rect().center())
        self.wait_until_idle()

    def click_button(self, text_prefix):
        buttons = filter(QAbstractButton.isVisible, (self.dialog or self.window).findChildren(QAbstractButton))
        self.click_widget(next(button for button in buttons if button.text().replace("&", "").startswith(text_prefix)))

    def click_menu_item(self, menu_title, text_prefix):
        menu = next(action.menu() for action in self.window.menuBar().actions() if action.iconText() == menu_title)
        item = next(action for action in menu.actions() if action.iconText().startswith(text_prefix))
        menu.popup(QPoint(0, 0))
        self.click_widget(menu, menu.actionGeometry(item).center())

    def click_photo(self, file_name, modifiers=NO_MODIFIER):
        grid, photo_id = self.page.grid_pane.grid, self.get_state(file_name).id
        grid.verticalScrollBar().setValue(grid.verticalScrollBar().value() + grid.get_photo_rect(photo_id).top() - 40)
        self.click_widget(grid.viewport(), grid.get_photo_rect(photo_id).center(), modifiers)

    def drag_marker(self, point, offset):
        """Drag the marker at `point` by `offset` pixels, and return the point at which it is dropped."""
        anchor = self.map_view.point_to_pixel(point)
        QTest.mousePress(self.map_view, LEFT_BUTTON, NO_MODIFIER, anchor + MARKER_OFFSET)
        for fraction in (0.3, 0.6, 1):
            QTest.mouseMove(self.map_view, anchor + MARKER_OFFSET + offset * fraction)
        target = self.map_view.viewport.pixel_to_point(*(anchor + offset).toTuple())
        QTest.mouseRelease(self.map_view, LEFT_BUTTON, NO_MODIFIER, anchor + MARKER_OFFSET + offset)
        self.wait_until_idle()
        return target

    def drop_data(self, mime_data, widget, position):
        arguments = (QPointF(position), Qt.DropAction.CopyAction, mime_data, LEFT_BUTTON, NO_MODIFIER)
        for event in (QDragEnterEvent(*arguments), QDropEvent(*arguments)):
            QApplication.sendEvent(widget, event)
        self.wait_until_idle()

    def save_edits(self):
        self.press_keys("Ctrl+S", "Return")

    def close(self):
        self.window.close()
        if self.page:
            self.session.close()
        stop_jobs()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _get_focus_widget(self):
        return QApplication.activePopupWidget() or QApplication.focusWidget() or self.window
