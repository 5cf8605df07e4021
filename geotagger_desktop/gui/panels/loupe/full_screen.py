"""Gives one widget the whole screen. The widget keeps its parent, so that shortcuts and dialogs keep working."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QMenuBar, QSplitterHandle, QWidget

from geotagger_desktop.gui.widgets.notification_bar import NotificationBar


class FullScreenMode(QObject):
    interrupted = Signal()
    """The window is closing, or the window manager has ended its full-screen state."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        self._widget = widget
        self._hidden_widgets: list[QWidget] = []
        self._menu_bar_heights: dict[QMenuBar, int] = {}
        self._previous_state: Qt.WindowState | None = None

    def enter_full_screen(self) -> None:
        """Hide the siblings of the widget and of its ancestors, except for notifications, which report errors."""
        child, window = self._widget, self._widget.window()
        while parent := child.parentWidget():
            for sibling in parent.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
                if isinstance(sibling, QMenuBar):  # Hiding it would disable its shortcuts.
                    self._menu_bar_heights[sibling] = sibling.maximumHeight()
                    sibling.setMaximumHeight(0)
                elif sibling is not child and _should_hide(sibling):
                    self._hidden_widgets.append(sibling)
            child = parent
        for widget in self._hidden_widgets:
            widget.hide()
        self._previous_state = window.windowState()
        window.setWindowState(self._previous_state | Qt.WindowState.WindowFullScreen)
        window.installEventFilter(self)

    def leave_full_screen(self) -> None:
        if self._previous_state is None:
            return
        window = self._widget.window()
        window.removeEventFilter(self)
        window.setWindowState(self._previous_state)
        for widget in self._hidden_widgets:
            widget.show()
        for menu_bar, height in self._menu_bar_heights.items():
            menu_bar.setMaximumHeight(height)
        self._hidden_widgets, self._menu_bar_heights, self._previous_state = [], {}, None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Report a close event before the window handles it, so that the window stores its normal layout."""
        has_ended = event.type() is QEvent.Type.WindowStateChange and not self._widget.window().isFullScreen()
        if has_ended or event.type() is QEvent.Type.Close:
            self.interrupted.emit()
        return False


def _should_hide(widget: QWidget) -> bool:
    return widget.isVisible() and not widget.isWindow() and not isinstance(widget, QSplitterHandle | NotificationBar)
