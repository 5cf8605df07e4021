"""Paints one frame of the grid."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QAbstractScrollArea

from geotagger_desktop.gui.panels.grid.cell import CellPainter
from geotagger_desktop.gui.panels.grid.layout import GridLayout, GridSection
from geotagger_desktop.gui.view_models.formatting import format_day, format_timestamp
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.theme import get_theme_colors, scale_font
from geotagger_desktop.model.capture_time import TimePrecision
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.stop import Stop
from geotagger_desktop.model.text import format_count

TEXT_FLAGS = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


class GridPainter:
    def __init__(
        self, painter: QPainter, session: DirectorySession, layout: GridLayout, grid: QAbstractScrollArea
    ) -> None:
        self._painter, self._session, self._layout = painter, session, layout
        self._cell_painter = CellPainter(painter, session, grid.viewport())
        self._focused_id = session.selection.current_id if grid.hasFocus() and len(session.selection.ids) != 1 else None
        self._colors = get_theme_colors()
        self._heading_font = scale_font(painter.font(), 1.04, QFont.Weight.DemiBold)
        self._caption_font = scale_font(painter.font(), 0.92)

    def paint_range(self, top: int, bottom: int) -> None:
        """Paint the part of the layout between two y coordinates."""
        layout, listing = self._layout, self._layout.listing
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        cell_rects: dict[PhotoId, QRect] = {}
        for section in layout.get_sections_between(top, bottom):
            if section.cells_top >= top and self._session.filter_model.is_flat:
                self._draw_flat_header(section)
            elif section.cells_top >= top:
                for stop_index, rect in layout.iter_headings(section):
                    self._draw_heading(listing.get_stop(stop_index), rect)
                for stop_index, rect in layout.iter_captions(section):
                    self._draw_caption(listing.get_stop(stop_index), rect)
            for index in layout.get_indexes_between(section, top, bottom):
                cell_rects[listing.photo_ids[index].item()] = layout.get_cell_rect(section, index)
        for photo_id, state in self._session.model.get_photos(cell_rects).items():
            self._cell_painter.draw_cell(state, cell_rects[photo_id], has_focus_ring=photo_id == self._focused_id)

    def _draw_flat_header(self, section: GridSection) -> None:
        """Draw the name of the order and the photo count. `get_stop` would create an object per photo."""
        layout = self._layout
        for rects, font, color, text in (
            (layout.iter_headings(section), self._heading_font, self._colors.text, layout.listing.titles[0]),
            (
                layout.iter_captions(section),
                self._caption_font,
                self._colors.muted,
                format_count(len(layout.listing), "photo"),
            ),
        ):
            self._painter.setFont(font)
            self._painter.setPen(QColor(color))
            for _, rect in rects:
                self._draw_fitting_text(rect, [text])

    def _draw_heading(self, stop: Stop, rect: QRect) -> None:
        start_time, precision = stop.start_time, min(stop.precision, TimePrecision.DAY)
        self._painter.setFont(self._heading_font)
        self._painter.setPen(QColor(self._colors.text))
        variants = [format_day(start_time, precision), format_timestamp(start_time, precision)]
        if start_time and precision is TimePrecision.DAY:
            variants.append(f"{start_time.day} {start_time:%b ’%y}")
        self._draw_fitting_text(rect, variants)

    def _draw_caption(self, stop: Stop, rect: QRect) -> None:
        name = stop.title.partition(", ")[0]
        prefix = f"{stop.start_time:%H:%M}  " if stop.start_time and stop.precision is TimePrecision.SECOND else ""
        self._painter.setFont(self._caption_font)
        self._painter.setPen(QColor(self._colors.estimate if stop.is_estimated else self._colors.muted))
        self._draw_fitting_text(rect, (prefix + stop.title, prefix + name, name), "?" * stop.is_estimated)

    def _draw_fitting_text(self, rect: QRect, variants: Sequence[str], suffix: str = "") -> None:
        """Draw the first of `variants` that fits, or else the last one elided. `suffix` is never elided."""
        metrics = self._painter.fontMetrics()
        max_width = rect.width() - metrics.horizontalAdvance(suffix)
        text = next((variant for variant in variants if metrics.horizontalAdvance(variant) <= max_width), None)
        text = text or metrics.elidedText(variants[-1], Qt.TextElideMode.ElideRight, max_width)
        self._painter.drawText(rect, TEXT_FLAGS, text + suffix)
