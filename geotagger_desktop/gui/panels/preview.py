"""The large preview, which replaces the map and the grid: one photo or two side by side, above a filmstrip."""

from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QHideEvent, QKeyEvent, QMouseEvent, QShowEvent
from PySide6.QtWidgets import QPushButton, QWidget

from geotagger_desktop.gui.controllers.actions import PageActions
from geotagger_desktop.gui.panels.grid.stack_bar import StackBar
from geotagger_desktop.gui.panels.loupe.canvas import PhotoCanvas
from geotagger_desktop.gui.panels.loupe.filmstrip import Filmstrip
from geotagger_desktop.gui.panels.loupe.full_screen import FullScreenMode
from geotagger_desktop.gui.panels.loupe.stage import PhotoStage
from geotagger_desktop.gui.view_models.culling_settings import CullingSettings, update_culling_settings
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import (
    create_action_button,
    create_column,
    create_icon_button,
    create_label,
    create_row,
    wrap_layout,
)
from geotagger_desktop.model.photo import MediaKind

PAN_STEP = 120
ARROW_DIRECTIONS: dict[int, QPointF] = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}


class PreviewPanel(QWidget):
    closed = Signal()

    def __init__(self, session: DirectorySession, actions: PageActions) -> None:
        super().__init__()
        self._session, self._selection, self._actions = session, session.selection, actions
        self._last_index = 0
        self.stage, self.filmstrip = PhotoStage(session), Filmstrip(session)
        self._full_screen = FullScreenMode(self)
        self.counter_label = create_label(role="muted")
        self._open_button = create_action_button(actions.open_externally, "Play video", "link")
        self._header, self._stack_bar = self._create_header(), wrap_layout(create_column(StackBar(session)))
        layout = create_column(self._header, self.stage, self._stack_bar, self.filmstrip, spacing=0)
        layout.setStretchFactor(self.stage, 1)
        self.setLayout(layout)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Large preview")
        actions.toggle_filmstrip.setChecked(session.library.settings.load(CullingSettings).is_filmstrip_visible)
        self._update_visibility()
        self._connect_signals()

    @property
    def photo_view(self) -> PhotoCanvas:
        """The canvas of the current photo."""
        return self.stage.current_canvas

    def _create_header(self) -> QWidget:
        actions = self._actions
        previous_button = create_icon_button("back", "Previous photo (Left)", lambda: self._selection.move_current(-1))
        next_button = create_icon_button("forward", "Next photo (Right)", lambda: self._selection.move_current(1))
        for button in (previous_button, next_button):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        items = (
            *(create_action_button(actions.show_grid, "Back", "link"), None, self._open_button),
            _create_toggle_button(actions.toggle_zoom, "100%"),
            _create_toggle_button(actions.toggle_comparison, "Compare"),
            _create_toggle_button(actions.toggle_full_screen, "Full screen"),
            *(None, previous_button, self.counter_label, next_button),
        )
        return wrap_layout(create_row(*items, spacing=4, margin=6))

    def _connect_signals(self) -> None:
        actions, zoom, library = self._actions, self.stage.zoom, self._session.library
        actions.show_grid.triggered.connect(self.closed)
        actions.show_preview.triggered.connect(self._show_single_photo)
        actions.toggle_zoom.toggled.connect(self._set_zoomed)
        zoom.changed.connect(lambda: actions.toggle_zoom.setChecked(zoom.is_zoomed))
        actions.toggle_comparison.toggled.connect(self._set_comparing)
        actions.toggle_full_screen.toggled.connect(self._set_full_screen)
        actions.toggle_filmstrip.toggled.connect(self._update_visibility)
        actions.toggle_filmstrip.toggled.connect(
            lambda is_visible: update_culling_settings(library, is_filmstrip_visible=is_visible)
        )
        for signal in (
            *(self._full_screen.interrupted, actions.add_tag.triggered),
            *(actions.toggle_sidebar.toggled, actions.toggle_details.toggled),
        ):
            signal.connect(self._leave_full_screen)
        self.filmstrip.photo_clicked.connect(self._selection.set_current)
        self._selection.changed.connect(self._update_header)
        self._session.filter_model.listing_changed.connect(self._on_listing_changed)

    def _open_preview(self) -> None:
        self._actions.toggle_preview.setChecked(True)
        self.setFocus()

    def _show_single_photo(self) -> None:
        self._actions.toggle_comparison.setChecked(False)
        self._open_preview()

    def _set_zoomed(self, is_zoomed: bool) -> None:
        if is_zoomed:
            self._open_preview()
        self.stage.zoom.set_zoomed(is_zoomed)

    def _set_comparing(self, is_comparing: bool) -> None:
        if not is_comparing:
            self._selection.end_comparison()
            return
        self._open_preview()
        self._selection.start_comparison()
        if self._selection.pinned_id is None:
            self._actions.toggle_comparison.setChecked(False)
            self._session.model.status_reported.emit("A comparison needs 2 photos, and only 1 is shown")

    def _set_full_screen(self, is_full_screen: bool) -> None:
        if is_full_screen:
            self._open_preview()
            self._full_screen.enter_full_screen()
        else:
            self._full_screen.leave_full_screen()
        self._update_visibility()

    def _leave_full_screen(self) -> None:
        self._actions.toggle_full_screen.setChecked(False)

    def _update_visibility(self) -> None:
        is_full_screen = self._actions.toggle_full_screen.isChecked()
        self._header.setHidden(is_full_screen)
        self._stack_bar.setHidden(is_full_screen)
        self.filmstrip.setHidden(is_full_screen or not self._actions.toggle_filmstrip.isChecked())
        for canvas in self.stage.canvases:
            canvas.is_full_screen = is_full_screen
            canvas.update()

    def _on_listing_changed(self) -> None:
        """Select the next photo if the current one was deleted or no longer matches the filter."""
        if self.isVisible() and not self._selection.ids:
            self._selection.select_index(self._last_index)
        self._update_header()

    def _close_if_empty(self) -> None:
        if self.isVisible() and not self._selection.ids:
            self.closed.emit()

    def _update_header(self) -> None:
        if not self.isVisible():
            return
        listing, current = self._session.filter_model.listing, self._session.current_photo
        if not current:
            QTimer.singleShot(0, self, self._close_if_empty)
            return
        if self._selection.pinned_id is None:
            self._actions.toggle_comparison.setChecked(False)
        self._last_index = listing.get_index(current.id) or 0
        if (selected_count := len(self._selection.ids)) > 1:
            rank = listing.get_mask(self._selection.ids)[: self._last_index + 1].sum()
            self.counter_label.setText(f"{rank:,} of {selected_count:,} selected")
        else:
            self.counter_label.setText(f"{self._last_index + 1:,} of {len(listing):,}")
        self._open_button.setVisible(current.photo.kind is MediaKind.VIDEO)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._actions.toggle_comparison.isChecked():
            self._update_header()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._leave_full_screen()
            self._actions.toggle_comparison.setChecked(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, selection = event.key(), self._selection
        direction = ARROW_DIRECTIONS.get(key)
        if direction is not None and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.photo_view.pan_by(direction * -PAN_STEP)
        elif key == Qt.Key.Key_Up and selection.pinned_id is not None:
            selection.pin_current()
        elif key == Qt.Key.Key_Down and selection.pinned_id is not None:
            selection.set_current(selection.pinned_id)
        elif direction is not None:
            selection.move_current(round(direction.x() + direction.y()))
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_End):
            selection.select_index(0 if key == Qt.Key.Key_Home else len(self._session.filter_model.listing))
        elif key == Qt.Key.Key_Escape and self._actions.toggle_full_screen.isChecked():
            self._leave_full_screen()
        elif key == Qt.Key.Key_Escape:
            self.closed.emit()
        else:
            event.ignore()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.stage.geometry().contains(event.position().toPoint()):
            self.closed.emit()


def _create_toggle_button(action: QAction, text: str) -> QPushButton:
    button = create_action_button(action, text, "segment")
    button.setCheckable(True)
    action.toggled.connect(lambda: button.setChecked(action.isChecked()))
    return button
