"""Renders markers: framed thumbnails with a pointer whose tip is the anchor position."""

from collections import OrderedDict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFont,
    QFontMetricsF,
    QPainter,
    QPainterPath,
    QPen,
    QPixmap,
    QTransform,
)

from geotagger_desktop.gui.widgets.badges import render_badge
from geotagger_desktop.gui.widgets.icons import render_glyph
from geotagger_desktop.gui.widgets.theme import ThemeColors
from geotagger_desktop.model.location import LocationOrigin

MARKER_FRAME = QRectF(-22, -51, 44, 44)
"""The frame in pixels, relative to the anchor like the two rectangles below."""
THUMBNAIL_RECT = MARKER_FRAME.adjusted(2.5, 2.5, -2.5, -2.5)
PIXMAP_RECT = QRectF(-32, -60, 68, 66)
MAX_RENDERS_PER_FRAME = 20
CACHE_CAPACITY = 1000
ESTIMATE_DASH_COLOR = "#e08d1a"


class MarkerState(NamedTuple):
    photo_count: int
    selected_count: int
    has_estimates: bool
    """True if any of the marker's photos has an estimated position."""


class MarkerPainter:
    """Paints markers from an LRU cache of pixmaps.

    Beyond `MAX_RENDERS_PER_FRAME` cache misses, markers are painted as empty frames.
    """

    def __init__(self) -> None:
        self._cache: OrderedDict[tuple[int, MarkerState, bool, float], QPixmap] = OrderedDict()

    def paint(
        self, painter: QPainter, markers: Iterable[tuple[QPointF, QPixmap | None, MarkerState]], theme: ThemeColors
    ) -> bool:
        """Paint `markers`, and return True if none was deferred to a later frame."""
        pixel_ratio, corner, render_budget = (
            painter.device().devicePixelRatioF(),
            PIXMAP_RECT.topLeft(),
            MAX_RENDERS_PER_FRAME,
        )
        for anchor, thumbnail, state in markers:
            key = thumbnail.cacheKey() if thumbnail else 0, state, theme.is_dark, pixel_ratio
            if key in self._cache:
                self._cache.move_to_end(key)
            elif (render_budget := render_budget - 1) >= 0:
                self._cache[key] = _render_marker(thumbnail, state, theme, pixel_ratio)
            painter.drawPixmap(
                anchor + corner,
                self._cache.get(key)
                or _render_frame(state.selected_count > 0, state.has_estimates, theme, pixel_ratio),
            )
        while len(self._cache) > CACHE_CAPACITY:
            self._cache.popitem(last=False)
        return render_budget >= 0


def _render_marker(thumbnail: QPixmap | None, state: MarkerState, theme: ThemeColors, pixel_ratio: float) -> QPixmap:
    pixmap = _render_frame(state.selected_count > 0, state.has_estimates, theme, pixel_ratio).copy()
    with QPainter(pixmap) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.translate(-PIXMAP_RECT.topLeft())
        painter.setPen(Qt.PenStyle.NoPen)
        if thumbnail:
            painter.setBrush(_create_thumbnail_brush(thumbnail, pixel_ratio))
            painter.drawRoundedRect(THUMBNAIL_RECT, 6, 6)
        if state.has_estimates:
            painter.drawPixmap(
                MARKER_FRAME.topLeft() - QPointF(7, 7), render_badge(LocationOrigin.ESTIMATED, pixel_ratio)
            )
        if state.photo_count > 1:
            _draw_count(painter, state, theme)
    return pixmap


@lru_cache(maxsize=16)
def _render_frame(is_selected: bool, is_estimated: bool, theme: ThemeColors, pixel_ratio: float) -> QPixmap:
    pixmap = QPixmap((PIXMAP_RECT.size() * pixel_ratio).toSize())
    pixmap.setDevicePixelRatio(pixel_ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    outline, tail = QPainterPath(), QPainterPath()
    margin = 1.5 if is_selected else 0
    outline.addRoundedRect(MARKER_FRAME.adjusted(-margin, -margin, margin, margin), 8 + margin, 8 + margin)
    tail.addPolygon([QPointF(-7, -8), QPointF(0, 0), QPointF(7, -8)])
    outline = outline.united(tail)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(-PIXMAP_RECT.topLeft())
        for width in (7, 5, 3, 1.5):
            shadow_pen = QPen(QColor(0, 0, 0, 16), width, j=Qt.PenJoinStyle.RoundJoin)
            painter.strokePath(outline.translated(0, width / 5), shadow_pen)
        painter.fillPath(outline, QColor(theme.accent if is_selected else "#ffffff"))
        if is_estimated:
            dash_pen = QPen(QColor("#ffffff" if is_selected else ESTIMATE_DASH_COLOR), 2.2, c=Qt.PenCapStyle.FlatCap)
            dash_pen.setDashPattern([2.4, 1.6])
            painter.setPen(dash_pen)
            painter.drawRoundedRect(MARKER_FRAME.adjusted(1.2, 1.2, -1.2, -1.2), 7, 7)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.raised))
        painter.drawRoundedRect(THUMBNAIL_RECT, 6, 6)
        icon_rect = THUMBNAIL_RECT.adjusted(10, 10, -10, -10)
        painter.drawPixmap(
            icon_rect.toRect(), render_glyph("photo", theme.muted, round(icon_rect.width() * pixel_ratio))
        )
    return pixmap


def _create_thumbnail_brush(thumbnail: QPixmap, pixel_ratio: float) -> QBrush:
    side = round(THUMBNAIL_RECT.width() * pixel_ratio) + 1
    aspect_mode = Qt.AspectRatioMode.KeepAspectRatioByExpanding
    scaled = thumbnail.scaled(side, side, aspect_mode, Qt.TransformationMode.SmoothTransformation)
    brush = QBrush(scaled)
    corner = THUMBNAIL_RECT.center() - QPointF(scaled.width(), scaled.height()) / (2 * pixel_ratio)
    brush.setTransform(QTransform.fromTranslate(corner.x(), corner.y()).scale(1 / pixel_ratio, 1 / pixel_ratio))
    return brush


def _draw_count(painter: QPainter, state: MarkerState, theme: ThemeColors) -> None:
    text = (
        f"{_abbreviate_count(state.selected_count)}/{_abbreviate_count(state.photo_count)}"
        if 0 < state.selected_count < state.photo_count
        else _abbreviate_count(state.photo_count)
    )
    font = QFont()
    font.setPixelSize(11)
    font.setWeight(QFont.Weight.DemiBold)
    badge_rect = QRectF(0, MARKER_FRAME.top() - 7, max(18, QFontMetricsF(font).horizontalAdvance(text) + 10), 18)
    badge_rect.moveRight(MARKER_FRAME.right() + 8)
    painter.setPen(QPen(QColor("#ffffff"), 1.2))
    painter.setBrush(QColor(theme.accent if state.selected_count else "#2b303a"))
    painter.drawRoundedRect(badge_rect, 9, 9)
    painter.setFont(font)
    painter.drawText(badge_rect, Qt.AlignmentFlag.AlignCenter, text)


def _abbreviate_count(count: int) -> str:
    return str(count) if count < 1000 else f"{count / 1000:.1f}k" if count < 9950 else f"{count / 1000:.0f}k"
