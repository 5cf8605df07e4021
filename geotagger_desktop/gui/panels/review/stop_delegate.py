"""Formats and paints the rows of the stop list."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QHelpEvent, QPainter
from PySide6.QtWidgets import QAbstractItemView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from geotagger_desktop.gui.view_models.formatting import (
    ACCEPTED_REGION_TEXT,
    format_origin,
    format_radius_95,
    format_timestamp,
)
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.view_models.workspace_model import WorkspaceModel
from geotagger_desktop.gui.widgets.badges import draw_glyph, draw_tile, get_origin_glyph
from geotagger_desktop.gui.widgets.factories import format_tooltip
from geotagger_desktop.gui.widgets.theme import get_theme_colors, scale_font
from geotagger_desktop.model.explanations import format_explanation
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.stop import Stop
from geotagger_desktop.model.text import format_count

ROW_PADDING = 7
ORIGIN_GLYPH_SIZE = 13
MIN_CONTEXT_WIDTH = 44

type ModelIndex = QModelIndex | QPersistentModelIndex


def get_stop_location(model: WorkspaceModel, stop: Stop) -> Location | None:
    """Return the location of `stop` with its explanation, which a listing omits."""
    state = model.get_photo(stop.representative_id) if stop.is_estimated else None
    return state.estimate.location if state and state.estimate else stop.location


def format_stop_time(stop: Stop) -> str:
    return f"{format_timestamp(stop.start_time, stop.precision)} · {format_count(len(stop.photo_ids), 'photo')}"


def format_stop_status(model: WorkspaceModel, stop: Stop) -> str:
    """Format the origin of the stop's position, or the radius and explanation of its estimate."""
    if not (location := get_stop_location(model, stop)):
        return ACCEPTED_REGION_TEXT if stop.is_settled else "Needs a place"
    if stop.is_estimated:
        return f"± {format_radius_95(stop.radius_95_km)} · {format_explanation(location.reason or '')}"
    return format_origin(location)


def format_stop(model: WorkspaceModel, stop: Stop, separator: str) -> str:
    return separator.join(
        (stop.title + "?" * stop.is_estimated, format_stop_time(stop), format_stop_status(model, stop))
    )


class StopDelegate(QStyledItemDelegate):
    def __init__(self, session: DirectorySession, view: QAbstractItemView) -> None:
        super().__init__(view)
        self._session, self._viewport = session, view.viewport()

    def get_stop(self, index: ModelIndex) -> Stop | None:
        listing = self._session.filter_model.listing
        return listing.get_stop(index.row()) if 0 <= index.row() < len(listing.stops) else None

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return QSize(160, 3 * (option.fontMetrics.height() + 1) + 2 * ROW_PADDING + 2)

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: ModelIndex
    ) -> bool:
        text = format_stop(self._session.model, stop, "\n") if (stop := self.get_stop(index)) else ""
        QToolTip.showText(event.globalPos(), format_tooltip(text), view)
        return True

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        if not (stop := self.get_stop(index)):
            return
        model, colors, row_rect = self._session.model, get_theme_colors(), option.rect.adjusted(6, 1, -4, -1)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        is_selected = option.state & QStyle.StateFlag.State_Selected
        if is_selected or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colors.accent_soft if is_selected else colors.raised))
            painter.drawRoundedRect(row_rect, 8, 8)
        content_rect = row_rect.adjusted(ROW_PADDING, ROW_PADDING, -ROW_PADDING, -ROW_PADDING)
        if cover := model.get_photo(stop.photo_ids[len(stop.photo_ids) // 2]):
            tile_rect = QRect(content_rect.topLeft(), QSize(content_rect.height(), content_rect.height()))
            draw_tile(painter, self._session.thumbnails, cover, tile_rect, self._viewport)
        line_rect = content_rect.adjusted(content_rect.height() + 10, 0, 0, 0)
        line_rect.setHeight(content_rect.height() // 3)
        small_font = scale_font(option.font, 0.9)
        name, _, context = stop.title.partition(", ")
        _draw_elided_text(painter, line_rect, name, scale_font(option.font, 1, QFont.Weight.DemiBold), colors.text)
        context_rect = line_rect.adjusted(painter.fontMetrics().horizontalAdvance(name) + 6, 1, 0, 0)
        if context_rect.width() >= MIN_CONTEXT_WIDTH:
            _draw_elided_text(painter, context_rect, context, small_font, colors.muted)
        line_rect.translate(0, line_rect.height())
        _draw_elided_text(painter, line_rect, format_stop_time(stop), small_font, colors.muted)
        line_rect.translate(0, line_rect.height())
        glyph_name, color = get_origin_glyph(stop.location)
        if stop.is_settled and not stop.location:
            glyph_name = LocationOrigin.ACCEPTED.value
        glyph_top = line_rect.center().y() - ORIGIN_GLYPH_SIZE // 2
        draw_glyph(
            painter, glyph_name, color, QRect(line_rect.x() - 1, glyph_top, ORIGIN_GLYPH_SIZE, ORIGIN_GLYPH_SIZE)
        )
        status_rect = line_rect.adjusted(ORIGIN_GLYPH_SIZE + 3, 0, 0, 0)
        _draw_elided_text(painter, status_rect, format_stop_status(model, stop), small_font, color)
        painter.restore()


def _draw_elided_text(painter: QPainter, rect: QRect, text: str, font: QFont, color: str) -> None:
    painter.setFont(font)
    painter.setPen(QColor(color))
    elided_text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
    painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, elided_text)
