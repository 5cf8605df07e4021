"""The list of trips. Selecting one restricts the query to its photos."""

from datetime import datetime

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QFocusEvent, QFont, QHideEvent, QPainter, QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from geotagger_desktop.gui.view_models.navigation_model import get_trip_key
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.badges import draw_tile
from geotagger_desktop.gui.widgets.factories import format_tooltip
from geotagger_desktop.gui.widgets.list_rows import draw_elided_text
from geotagger_desktop.gui.widgets.theme import get_theme_colors, scale_font
from geotagger_desktop.model.text import format_count
from geotagger_desktop.model.trip import Trip

ROW_PADDING = 7

type ModelIndex = QModelIndex | QPersistentModelIndex


def format_date_range(start: datetime, end: datetime) -> str:
    """Format two days without repeating their month or year, as in "3 – 5 May 2024"."""
    end_text = f"{end.day} {end:%b %Y}"
    if start.date() == end.date():
        return end_text
    month_format = " %b %Y" if start.year != end.year else " %b" if start.month != end.month else ""
    return f"{start.day}{start.strftime(month_format)} – {end_text}"


def format_trip_lines(trip: Trip) -> tuple[str, str, str]:
    review_text = f"{trip.unreviewed_count:,} to review" if trip.unreviewed_count else "all placed"
    count_text = f"{format_count(len(trip.photo_ids), 'photo')} · {review_text}"
    return trip.name, format_date_range(trip.start_time, trip.end_time), count_text


class TripList(QListWidget):
    """Several trips can be highlighted for merging. The current one is the one that is shown."""

    def __init__(self, session: DirectorySession) -> None:
        super().__init__()
        self._navigation = session.navigation
        self.setAccessibleName("Trips")
        self.setProperty("role", "flat")
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_TripDelegate(session, self))
        self.currentRowChanged.connect(self._select_row)
        self._navigation.trips_changed.connect(self._show_trips)
        self._navigation.selection_changed.connect(self._show_selection)

    def get_spanned_trips(self) -> list[Trip]:
        """Return the highlighted trips and those between them, newest first."""
        rows = [index.row() for index in self.selectedIndexes()]
        return list(self._navigation.trips[min(rows) : max(rows) + 1]) if rows else []

    def _show_trips(self) -> None:
        """Update the rows in place, which keeps the scroll position. The highlight is kept unless the count changes."""
        trips = self._navigation.trips
        with QSignalBlocker(self):
            if self.count() != len(trips):
                self.selectionModel().clear()
            while self.count() > len(trips):
                self.takeItem(self.count() - 1)
            for row, trip in enumerate(trips):
                item = self.item(row) or QListWidgetItem(self)
                item.setText("\n".join(format_trip_lines(trip)))
                item.setToolTip(format_tooltip(item.text()))

    def _show_selection(self) -> None:
        trip = self._navigation.selected_trip
        row = self._navigation.trips.index(trip) if trip else -1
        if row != self.currentRow():
            with QSignalBlocker(self):
                self.clearSelection()
                self.setCurrentRow(row)

    def _select_row(self, row: int) -> None:
        if row >= 0:
            self._navigation.select_node(get_trip_key(self._navigation.trips[row]))

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Do not let Qt make the first row current, which would filter the photos."""
        self.viewport().update()

    def showEvent(self, event: QShowEvent) -> None:
        self._navigation.set_trips_visible(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._navigation.set_trips_visible(False)


class _TripDelegate(QStyledItemDelegate):
    def __init__(self, session: DirectorySession, view: QListWidget) -> None:
        super().__init__(view)
        self._session, self._viewport = session, view.viewport()

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return QSize(160, 3 * (option.fontMetrics.height() + 1) + 2 * ROW_PADDING + 2)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        trip, colors = self._session.navigation.trips[index.row()], get_theme_colors()
        row_rect = option.rect.adjusted(6, 1, -4, -1)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        is_selected = option.state & QStyle.StateFlag.State_Selected
        if is_selected or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colors.accent_soft if is_selected else colors.raised))
            painter.drawRoundedRect(row_rect, 8, 8)
        content_rect = row_rect.adjusted(ROW_PADDING, ROW_PADDING, -ROW_PADDING, -ROW_PADDING)
        side = content_rect.height()
        if cover := self._session.model.get_photo(trip.photo_ids[len(trip.photo_ids) // 2].item()):
            tile_rect = QRect(content_rect.topLeft(), QSize(side, side))
            draw_tile(painter, self._session.thumbnails, cover, tile_rect, self._viewport)
        line_rect = content_rect.adjusted(side + 10, 0, 0, side // 3 - side)
        small_font = scale_font(option.font, 0.9)
        fonts = scale_font(option.font, 1, QFont.Weight.DemiBold), small_font, small_font
        line_colors = colors.text, colors.muted, colors.estimate if trip.unreviewed_count else colors.muted
        for text, font, color in zip(format_trip_lines(trip), fonts, line_colors, strict=True):
            draw_elided_text(painter, line_rect, text, font, color)
            line_rect.translate(0, line_rect.height())
        painter.restore()
