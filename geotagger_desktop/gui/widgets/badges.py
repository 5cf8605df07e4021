"""Draws thumbnails and their badges. Each origin has its own glyph, and an estimate also has a dotted border."""

from functools import lru_cache

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from geotagger_desktop.gui.view_models.thumbnail_loader import CORNER_RADIUS, ThumbnailLoader
from geotagger_desktop.gui.widgets.icons import render_glyph
from geotagger_desktop.gui.widgets.theme import DARK_THEME, get_theme_colors
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.photo_state import PhotoState

BADGE_SIZE = 20
BADGE_INSET = 5
BADGE_BACKGROUND = QColor(16, 18, 22, 200)
_TEXT_PADDING, _GLYPH_SIZE = 5, 13


@lru_cache(maxsize=64)
def render_badge(name: str, pixel_ratio: float) -> QPixmap:
    """Return the round badge with the glyph `name`. It is drawn over a photo, and so is the same in both themes."""
    pixmap = QPixmap(round(BADGE_SIZE * pixel_ratio), round(BADGE_SIZE * pixel_ratio))
    pixmap.setDevicePixelRatio(pixel_ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    is_estimate = name == LocationOrigin.ESTIMATED
    color = DARK_THEME.estimate if is_estimate else "#ffffff"
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(color), 1.4, Qt.PenStyle.DotLine if is_estimate else Qt.PenStyle.NoPen))
        painter.setBrush(QColor(DARK_THEME.accent) if name == "unsaved" else BADGE_BACKGROUND)
        painter.drawEllipse(QRectF(0.7, 0.7, BADGE_SIZE - 1.4, BADGE_SIZE - 1.4))
        draw_glyph(painter, name, color, QRect(3, 3, BADGE_SIZE - 6, BADGE_SIZE - 6))
    return pixmap


@lru_cache(maxsize=128)
def render_text_badge(text: str, pixel_ratio: float, glyph_name: str = "") -> QPixmap:
    """Return a badge as wide as `text` and the glyph `glyph_name` before it."""
    font = QFont()
    font.setPixelSize(11)
    text_left = _TEXT_PADDING + (_GLYPH_SIZE + 3) * bool(glyph_name)
    rect = QRect(0, 0, text_left + QFontMetrics(font).horizontalAdvance(text) + _TEXT_PADDING, BADGE_SIZE)
    pixmap = QPixmap(rect.size() * pixel_ratio)
    pixmap.setDevicePixelRatio(pixel_ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(BADGE_BACKGROUND)
        painter.drawRoundedRect(QRectF(rect).adjusted(0, 0.7, 0, -0.7), BADGE_SIZE / 2, BADGE_SIZE / 2)
        if glyph_name:
            draw_glyph(painter, glyph_name, "#ffffff", QRect(_TEXT_PADDING, 3, _GLYPH_SIZE, _GLYPH_SIZE))
        painter.setFont(font)
        painter.setPen(Qt.GlobalColor.white)
        painter.drawText(rect.adjusted(text_left, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)
    return pixmap


def draw_glyph(painter: QPainter, name: str, color: str, rect: QRect) -> None:
    device_size = round(rect.width() * painter.device().devicePixelRatioF())
    painter.drawPixmap(rect, render_glyph(name, color, device_size, 2.3))


def get_origin_glyph(location: Location | None) -> tuple[str, str]:
    """Return the glyph name and the colour that show the origin of `location` beside text."""
    colors = get_theme_colors()
    if not location:
        return "nowhere", colors.muted
    return location.origin.value, colors.estimate if location.origin is LocationOrigin.ESTIMATED else colors.muted


def draw_tile(painter: QPainter, thumbnails: ThumbnailLoader, state: PhotoState, rect: QRect, widget: QWidget) -> None:
    """Draw a photo's thumbnail in the square `rect`, or a placeholder. `widget` is repainted once it has loaded."""
    if tile := thumbnails.get_tile(state.id, rect.width(), widget.devicePixelRatioF(), widget):
        painter.drawPixmap(rect.topLeft(), tile)
        return
    colors = get_theme_colors()
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colors.raised))
    painter.drawRoundedRect(rect, CORNER_RADIUS, CORNER_RADIUS)
    if thumbnails.has_failed(state.photo):
        draw_glyph(painter, "photo", colors.muted, QRect(rect.center() - QPoint(11, 11), QSize(24, 24)))
