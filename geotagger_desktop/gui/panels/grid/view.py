"""The grid widget. It creates no object per photo, and paints only the visible cells."""

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame, QToolTip

from geotagger_desktop.gui.panels.grid.cell import describe_photo, is_on_stack_badge
from geotagger_desktop.gui.panels.grid.drag import start_selection_drag
from geotagger_desktop.gui.panels.grid.layout import CELL_SPACING, GridLayout
from geotagger_desktop.gui.panels.grid.painter import GridPainter
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import format_tooltip
from geotagger_desktop.gui.widgets.theme import get_theme_colors
from geotagger_desktop.model.photo import PhotoId

MIN_THUMBNAIL_SIZE, MAX_THUMBNAIL_SIZE = 64, 240


class PhotoGrid(QAbstractScrollArea):
    photo_activated = Signal()

    def __init__(self, session: DirectorySession, thumbnail_size: int) -> None:
        super().__init__()
        self._session, self._selection = session, session.selection
        self.thumbnail_size = thumbnail_size
        self._press: tuple[QPoint, PhotoId] | None = None
        self.setAccessibleName("Photos")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumHeight(130)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(32)
        self._layout = self._create_layout()
        session.filter_model.listing_changed.connect(self._update_layout)
        session.filter_model.query_changed.connect(lambda: self.verticalScrollBar().setValue(0))
        session.model.changed.connect(self.viewport().update)
        session.selection.changed.connect(self._on_selection_changed)
        session.selection.current_moved.connect(self.scroll_to_current)
        session.selection.stop_selected.connect(self._scroll_to_stop)

    def scale_thumbnails(self, factor: float) -> None:
        self.thumbnail_size = max(MIN_THUMBNAIL_SIZE, min(round(self.thumbnail_size * factor), MAX_THUMBNAIL_SIZE))
        self._update_layout()

    def get_photo_rect(self, photo_id: PhotoId | None) -> QRect | None:
        """Return the cell of a photo in viewport coordinates, or None if the grid does not have it."""
        if (index := self._layout.listing.get_index(photo_id)) is None:
            return None
        return self._layout.get_cell_rect(self._layout.get_section(index), index).translated(0, -self._scroll_y)

    def scroll_to_current(self) -> None:
        if rect := self.get_photo_rect(self._selection.current_id):
            if rect.top() < 0:
                self._scroll_by(rect.top() - self._layout.caption_height - self._layout.heading_height)
            elif rect.bottom() > self.viewport().height():
                self._scroll_by(rect.bottom() + CELL_SPACING - self.viewport().height())

    @property
    def _scroll_y(self) -> int:
        return self.verticalScrollBar().value()

    def _scroll_by(self, offset: int) -> None:
        self.verticalScrollBar().setValue(self._scroll_y + offset)

    def _create_layout(self) -> GridLayout:
        listing = self._session.filter_model.listing
        return GridLayout(listing, self.viewport().width(), self.thumbnail_size, self.fontMetrics().height())

    def _update_layout(self) -> None:
        """Recompute the layout, keeping the first visible photo at the same position in the viewport."""
        layout, top, bottom = self._layout, self._scroll_y, self._scroll_y + self.viewport().height()
        sections = layout.get_sections_between(top, bottom) if top else ()
        visible_indexes = (index for section in sections for index in layout.get_indexes_between(section, top, bottom))
        anchor_id = next((layout.listing.photo_ids[index].item() for index in visible_indexes), None)
        previous_rect = self.get_photo_rect(anchor_id)
        self._layout = self._create_layout()
        self._update_scroll_range()
        if previous_rect and (rect := self.get_photo_rect(anchor_id)):
            self._scroll_by(rect.top() - previous_rect.top())
        self.viewport().update()

    def _update_scroll_range(self) -> None:
        self.verticalScrollBar().setRange(0, max(0, self._layout.height - self.viewport().height()))
        self.verticalScrollBar().setPageStep(self.viewport().height())

    def _scroll_to_stop(self, stop_index: int) -> None:
        section = self._layout.get_section(int(self._layout.listing.stop_offsets[stop_index]))
        self.verticalScrollBar().setValue(section.top)

    def _on_selection_changed(self) -> None:
        current = self._session.current_photo
        self.setAccessibleDescription(describe_photo(self._session, current) if current else "")
        self.viewport().update()

    def _get_index_at(self, position: QPoint) -> int | None:
        return self._layout.get_index_at(position + QPoint(0, self._scroll_y))

    def _get_photo_id(self, index: int) -> PhotoId:
        return PhotoId(int(self._layout.listing.photo_ids[index]))

    def _is_on_stack_badge(self, index: int, position: QPoint) -> bool:
        rect = self.get_photo_rect(photo_id := self._get_photo_id(index))
        return rect is not None and is_on_stack_badge(self._session, photo_id, position - rect.topLeft())

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._update_layout()
        self._update_scroll_range()

    def paintEvent(self, event: QPaintEvent) -> None:
        top, bottom = self._scroll_y, self._scroll_y + self.viewport().height()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(get_theme_colors().surface))
            painter.translate(0, -top)
            GridPainter(painter, self._session, self._layout, self).paint_range(
                top - CELL_SPACING, bottom + CELL_SPACING
            )

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            index = self._get_index_at(event.pos())
            state = None if index is None else self._session.model.get_photo(self._get_photo_id(index))
            QToolTip.showText(
                event.globalPos(), format_tooltip(describe_photo(self._session, state)) if state else "", self
            )
            return True
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position, selection = event.position().toPoint(), self._selection
        is_toggling = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        index, self._press = self._get_index_at(position), None
        if index is None:
            stop_index = self._layout.get_stop_index_at(position + QPoint(0, self._scroll_y))
            photo_ids = () if stop_index is None else self._layout.listing.get_stop(stop_index).photo_ids
            if not is_toggling:
                selection.select_photos(photo_ids)
            elif photo_ids:
                selection.toggle_photos(photo_ids)
        elif self._is_on_stack_badge(index, position):
            self._session.stacks.toggle_stacks([self._get_photo_id(index)])
        elif is_toggling:
            selection.toggle_photos([self._get_photo_id(index)])
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            selection.extend_to_index(index)
        else:
            # A press on a selected photo may start a drag of the selection, which therefore changes only on release.
            if self._get_photo_id(index) not in selection.ids:
                selection.select_index(index)
            if event.button() is Qt.MouseButton.LeftButton:
                self._press = position, self._get_photo_id(index)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._press:
            return
        press_position, photo_id = self._press
        if (event.position().toPoint() - press_position).manhattanLength() >= QApplication.startDragDistance():
            self._press = None
            start_selection_drag(self._session, photo_id, self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._press:
            self._selection.select_photos([self._press[1]])
        self._press = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        index = self._get_index_at(position := event.position().toPoint())
        if index is not None and not self._is_on_stack_badge(index, position):
            self._selection.select_index(index)
            self.photo_activated.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        current_index = self._layout.listing.get_index(self._selection.current_id)
        index = self._get_index_after_key(event.key(), current_index or 0)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.photo_activated.emit()
        if index is None:
            event.ignore()
            return
        if current_index is None and event.key() != Qt.Key.Key_End:
            index = 0
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._selection.extend_to_index(index)
        else:
            self._selection.select_index(index)
        self.scroll_to_current()

    def _get_index_after_key(self, key: int, index: int) -> int | None:
        """Return the index to which a navigation key moves from `index`, or None for any other key."""
        layout, last_index = self._layout, len(self._layout.listing) - 1
        if last_index < 0:
            return None
        if key in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            row_count = 1 if key in (Qt.Key.Key_Up, Qt.Key.Key_Down) else self.viewport().height() // layout.pitch + 1
            get_next = layout.get_index_above if key in (Qt.Key.Key_Up, Qt.Key.Key_PageUp) else layout.get_index_below
            for _ in range(row_count):
                index = get_next(index)
            return index
        indexes_by_key: dict[int, int] = {
            Qt.Key.Key_Left: max(index - 1, 0),
            Qt.Key.Key_Right: min(index + 1, last_index),
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_End: last_index,
        }
        return indexes_by_key.get(key)
