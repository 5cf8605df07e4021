"""One row of thumbnails under the preview. It paints only the visible cells."""

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from geotagger_desktop.gui.panels.grid.cell import CellPainter, describe_photo, is_on_stack_badge
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import format_tooltip
from geotagger_desktop.gui.widgets.theme import get_theme_colors
from geotagger_desktop.model.photo import PhotoId

CELL_SIZE, MARGIN = 80, 7
PITCH = CELL_SIZE + MARGIN


class Filmstrip(QAbstractScrollArea):
    photo_clicked = Signal(object)

    def __init__(self, session: DirectorySession) -> None:
        super().__init__()
        self._session, self._selection = session, session.selection
        self._centered_index: int | None = None
        self.setAccessibleName("Filmstrip")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.horizontalScrollBar().setSingleStep(PITCH // 2)
        self.setFixedHeight(PITCH + 3 + self.horizontalScrollBar().sizeHint().height())
        session.filter_model.listing_changed.connect(self._update_scroll_position)
        session.selection.changed.connect(self._update_scroll_position)
        session.model.changed.connect(self.viewport().update)

    def get_cell_rect(self, index: int) -> QRect:
        """Return the cell of the photo at `index` of the listing, in viewport coordinates."""
        return QRect(MARGIN + index * PITCH - self.horizontalScrollBar().value(), MARGIN, CELL_SIZE, CELL_SIZE)

    def _get_index_at(self, position: QPoint) -> int | None:
        index = (position.x() + self.horizontalScrollBar().value() - MARGIN) // PITCH
        is_listed = 0 <= index < len(self._session.filter_model.listing)
        return index if is_listed and self.get_cell_rect(index).contains(position) else None

    def _get_photo_id(self, index: int) -> PhotoId:
        return PhotoId(int(self._session.filter_model.listing.photo_ids[index]))

    def _update_scroll_position(self) -> None:
        """Update the scroll range, and centre the current photo if its index has changed."""
        listing, scroll_bar, width = self._session.filter_model.listing, self.horizontalScrollBar(), self.width()
        scroll_bar.setRange(0, max(0, MARGIN + len(listing) * PITCH - width))
        scroll_bar.setPageStep(width)
        index = listing.get_index(self._selection.current_id)
        if index is not None and index != self._centered_index:
            scroll_bar.setValue(MARGIN + index * PITCH + (CELL_SIZE - width) // 2)
        self._centered_index = index
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._centered_index = None
        self._update_scroll_position()

    def paintEvent(self, event: QPaintEvent) -> None:
        selection, first_index = self._selection, self.horizontalScrollBar().value() // PITCH
        photo_ids = self._session.filter_model.listing.photo_ids[first_index:][: self.width() // PITCH + 2].tolist()
        states = self._session.model.get_photos(photo_ids)
        ringed_ids = selection.pinned_id, selection.current_id if len(selection.ids) > 1 else None
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(get_theme_colors().window))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            cell_painter = CellPainter(painter, self._session, self.viewport())
            for index, photo_id in enumerate(photo_ids, first_index):
                if state := states.get(photo_id):
                    cell_painter.draw_cell(state, self.get_cell_rect(index), has_focus_ring=photo_id in ringed_ids)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            index = self._get_index_at(event.pos())
            state = None if index is None else self._session.model.get_photo(self._get_photo_id(index))
            text = describe_photo(self._session, state) if state else ""
            QToolTip.showText(event.globalPos(), format_tooltip(text), self)
            return True
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = event.position().toPoint()
        if (index := self._get_index_at(position)) is None:
            return
        photo_id = self._get_photo_id(index)
        if is_on_stack_badge(self._session, photo_id, position - self.get_cell_rect(index).topLeft()):
            self._session.stacks.toggle_stacks([photo_id])
            return
        self._centered_index = index  # The clicked cell must stay under the pointer.
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            if self._selection.ids != {photo_id}:
                self._selection.toggle_photos([photo_id])
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._selection.extend_to_index(index)
        else:
            self.photo_clicked.emit(photo_id)

    def wheelEvent(self, event: QWheelEvent) -> None:
        delta = event.angleDelta() if event.pixelDelta().isNull() else event.pixelDelta()
        self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() - (delta.x() or delta.y()))
