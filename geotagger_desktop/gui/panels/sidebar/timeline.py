"""A histogram of the shown photos by month. Clicking or dragging on it scrolls the grid."""

from bisect import bisect_left
from datetime import date
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from geotagger_desktop.gui.panels.grid.view import PhotoGrid
from geotagger_desktop.gui.view_models.filter_model import FilterModel
from geotagger_desktop.gui.widgets.theme import get_theme_colors, scale_font
from geotagger_desktop.model.arrays import IntArray
from geotagger_desktop.model.listing import PhotoListing
from geotagger_desktop.model.text import format_count

MARGIN = 14
MAX_BAR_HEIGHT, MAX_BAR_WIDTH = 24, 14


class MonthHistogram(NamedTuple):
    """Each year that has photos gets 12 columns, so that one misdated photo does not compress the others."""

    years: IntArray
    columns: IntArray
    """The column of each month that has photos, in ascending order. The other arrays have the same shape."""
    photo_counts: IntArray
    first_stop_indexes: IntArray

    def get_month(self, index: int) -> date:
        year_index, month_index = divmod(int(self.columns[index]), 12)
        return date(int(self.years[year_index]), month_index + 1, 1)


def compute_month_histogram(listing: PhotoListing) -> MonthHistogram:
    """Count the photos by the month in which their stop starts. Undated stops are left out."""
    stop_indexes = np.flatnonzero(np.isfinite(listing.stops["start_seconds"]))
    seconds = listing.stops["start_seconds"][stop_indexes].astype(np.int64)
    stop_months = seconds.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)
    months, first_indexes, inverse = np.unique(stop_months, return_index=True, return_inverse=True)
    years, year_indexes = np.unique(months // 12 + 1970, return_inverse=True)
    photo_counts = np.bincount(inverse, listing.stops["photo_count"][stop_indexes]).astype(np.int64)
    return MonthHistogram(years, 12 * year_indexes + months % 12, photo_counts, stop_indexes[first_indexes])


class Timeline(QWidget):
    """It is hidden unless the photos are from at least `min_month_count` different months."""

    def __init__(self, filter_model: FilterModel, grid: PhotoGrid, min_month_count: int, parent: QWidget) -> None:
        super().__init__(parent)
        self._filter_model, self._grid, self._min_month_count = filter_model, grid, min_month_count
        self._hovered_index: int | None = None
        self._scrubbed: tuple[int, int] | None = None
        """The month that was last scrolled to, and the resulting scroll position."""
        self.setAccessibleName("Timeline")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedHeight(MAX_BAR_HEIGHT + self.fontMetrics().height() + 9)
        filter_model.listing_changed.connect(self._show_listing)
        grid.verticalScrollBar().valueChanged.connect(lambda: self.update())
        self._show_listing()

    def get_current_index(self) -> int:
        """Return the index in `histogram` of the month at the top of the grid."""
        if self._scrubbed and self._scrubbed[1] == self._grid.verticalScrollBar().value():
            return self._scrubbed[0]  # The last months cannot be scrolled to the top.
        indexes = range(len(self.histogram.columns))
        return max(0, bisect_left(indexes, True, key=lambda index: self._get_scroll_offset(index) > 0) - 1)

    def get_month_x(self, index: int) -> float:
        """Return the centre of a month's bar, in logical pixels."""
        return MARGIN + (int(self.histogram.columns[index]) + 0.5) * self._column_width

    @property
    def _column_width(self) -> float:
        return (self.width() - 2 * MARGIN) / (12 * len(self.histogram.years))

    def _show_listing(self) -> None:
        self._listing = self._filter_model.listing
        self.histogram = compute_month_histogram(self._listing)
        self._hovered_index = self._scrubbed = None
        self.setVisible(len(self.histogram.columns) >= self._min_month_count)
        self.update()

    def _get_scroll_offset(self, index: int) -> int:
        """Return the distance by which the grid must scroll to show a month's first photo under its headings."""
        photo_index = self._listing.stop_offsets[self.histogram.first_stop_indexes[index]]
        rect = self._grid.get_photo_rect(self._listing.photo_ids[photo_index].item())
        return rect.top() - 2 * self._grid.fontMetrics().height() - 22 if rect else 0

    def _scroll_to_month(self, index: int) -> None:
        index, scroll_bar = max(0, min(index, len(self.histogram.columns) - 1)), self._grid.verticalScrollBar()
        scroll_bar.setValue(scroll_bar.value() + self._get_scroll_offset(index))
        self._scrubbed = index, scroll_bar.value()
        self.setAccessibleDescription(self._describe_month(index))
        self.update()

    def _describe_month(self, index: int) -> str:
        count_text = format_count(int(self.histogram.photo_counts[index]), "photo")
        return f"{self.histogram.get_month(index):%B %Y} · {count_text}"

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        column = (event.position().x() - MARGIN) / self._column_width - 0.5
        self._hovered_index = int(np.abs(self.histogram.columns - column).argmin())
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._scroll_to_month(self._hovered_index)
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered_index = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.get_current_index()
        indexes_by_key: dict[int, int] = {
            Qt.Key.Key_Left: index - 1,
            Qt.Key.Key_Right: index + 1,
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_End: len(self.histogram.columns),
        }
        if event.key() in indexes_by_key:
            self._scroll_to_month(indexes_by_key[event.key()])
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, current_index, baseline = get_theme_colors(), self.get_current_index(), MAX_BAR_HEIGHT + 6
        heights = 2 + (MAX_BAR_HEIGHT - 2) * np.sqrt(self.histogram.photo_counts / self.histogram.photo_counts.max())
        bar_width = min(max(self._column_width - 1, 2), MAX_BAR_WIDTH)
        described_index = current_index if self._hovered_index is None and self.hasFocus() else self._hovered_index
        with QPainter(self) as painter:
            painter.setFont(scale_font(self.font(), 0.85))
            painter.fillRect(0, 0, self.width(), 1, QColor(colors.accent if self.hasFocus() else colors.border))
            painter.fillRect(MARGIN, baseline, self.width() - 2 * MARGIN, 1, QColor(colors.border))
            highlights = {described_index: colors.text, current_index: colors.accent}
            for index in sorted(range(len(heights)), key=highlights.__contains__):
                rect = QRectF(self.get_month_x(index) - bar_width / 2, baseline, bar_width, -heights[index])
                painter.fillRect(rect.normalized(), QColor(highlights.get(index, colors.muted)))
            label_rect = QRectF(0, baseline + 1, self.width(), self.height() - baseline - 2)
            self._paint_years(painter, label_rect)
            if described_index is not None:
                self._paint_description(painter, label_rect, described_index)

    def _paint_years(self, painter: QPainter, label_rect: QRectF) -> None:
        """Paint a tick at the start of each year, and as many labels as fit."""
        colors, free_x, label_width = get_theme_colors(), 0.0, painter.fontMetrics().horizontalAdvance("0000") + 10
        painter.setPen(QColor(colors.muted))
        for index, year in enumerate(self.histogram.years.tolist()):
            x = MARGIN + 12 * index * self._column_width
            has_label = free_x <= x <= self.width() - label_width + 6
            painter.fillRect(QRectF(x, label_rect.top(), 1, 10 if has_label else 3), QColor(colors.border))
            if has_label:
                painter.drawText(label_rect.adjusted(x + 4, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, str(year))
                free_x = x + label_width

    def _paint_description(self, painter: QPainter, label_rect: QRectF, index: int) -> None:
        colors, text = get_theme_colors(), self._describe_month(index)
        width = painter.fontMetrics().horizontalAdvance(text) + 24
        left = max(0.0, min(self.get_month_x(index) - width / 2, self.width() - width))
        rect = QRectF(left, label_rect.top(), width, label_rect.height())
        painter.fillRect(rect, QColor(colors.window))
        painter.setPen(QColor(colors.text))
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)
