"""Paints and describes one photo's cell, for the grid and the filmstrip."""

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from geotagger_desktop.gui.panels.details.rating import LABEL_COLORS
from geotagger_desktop.gui.view_models.formatting import format_origin, format_rating
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.view_models.thumbnail_loader import CORNER_RADIUS
from geotagger_desktop.gui.widgets.badges import BADGE_INSET, BADGE_SIZE, draw_tile, render_badge, render_text_badge
from geotagger_desktop.gui.widgets.theme import get_theme_colors
from geotagger_desktop.model.metadata import REJECTED
from geotagger_desktop.model.photo import MediaKind, PhotoId
from geotagger_desktop.model.photo_state import PhotoState

OFFLINE_TEXT = "Its drive is not connected"
REJECTED_OPACITY = 0.3
LABEL_BAR_HEIGHT = 7
MIN_SIZE_FOR_STAR_ROW = 92
"""A smaller cell shows the number of stars, since five would not fit beside a badge."""
_BADGE_PITCH = BADGE_SIZE + 2


class CellPainter:
    def __init__(self, painter: QPainter, session: DirectorySession, widget: QWidget) -> None:
        """`widget` is repainted when a thumbnail has loaded."""
        self._painter, self._session, self._widget = painter, session, widget
        self._colors, self._pixel_ratio = get_theme_colors(), widget.devicePixelRatioF()

    def draw_cell(self, state: PhotoState, rect: QRect, *, has_focus_ring: bool) -> None:
        painter, metadata = self._painter, state.photo.metadata
        painter.setOpacity(REJECTED_OPACITY if metadata.rating == REJECTED else 1)
        draw_tile(painter, self._session.thumbnails, state, rect, self._widget)
        painter.setOpacity(1)
        if metadata.label:
            self._draw_label_bar(rect, get_label_color(metadata.label))
        if state.id in self._session.selection.ids:
            self._draw_outline(rect, self._colors.surface, 2, inset=2)
            self._draw_outline(rect, self._colors.accent, 3, inset=-0.5)
        if has_focus_ring:
            self._draw_outline(rect, self._colors.text, 1.5, inset=-1.5)
        self._draw_top_badges(state, rect)
        self._draw_bottom_badges(state, rect)

    def _draw_top_badges(self, state: PhotoState, rect: QRect) -> None:
        names = ["unsaved"] * state.has_pending_edits + ["warning"] * (not state.photo.is_readable)
        names += ["play"] * (state.photo.kind is MediaKind.VIDEO)
        names += ["offline"] * self._session.model.is_offline(state.photo)
        names += ["lock"] * bool(self._session.private_zones.find_zone(state))
        for index, name in enumerate(names):
            offset = QPoint(rect.width() - BADGE_INSET - BADGE_SIZE - index * _BADGE_PITCH, BADGE_INSET)
            self._painter.drawPixmap(rect.topLeft() + offset, render_badge(name, self._pixel_ratio))
        if badge := _render_stack_badge(self._session, state.id, self._pixel_ratio):
            self._painter.drawPixmap(rect.topLeft() + QPoint(BADGE_INSET, BADGE_INSET), badge)

    def _draw_bottom_badges(self, state: PhotoState, rect: QRect) -> None:
        metadata, pixel_ratio = state.photo.metadata, self._pixel_ratio
        top = rect.y() + rect.height() - BADGE_SIZE - BADGE_INSET - (LABEL_BAR_HEIGHT - 2) * bool(metadata.label)
        if state.location:
            badge = render_badge(state.location.origin.value, pixel_ratio)
            self._painter.drawPixmap(rect.x() + BADGE_INSET, top, badge)
        if rating := metadata.rating:
            text = "★" * rating if rect.width() >= MIN_SIZE_FOR_STAR_ROW else f"{rating}★"
            badge = render_badge("close", pixel_ratio) if rating == REJECTED else render_text_badge(text, pixel_ratio)
            left = rect.x() + rect.width() - BADGE_INSET - round(badge.deviceIndependentSize().width())
            self._painter.drawPixmap(left, top, badge)

    def _draw_label_bar(self, rect: QRect, color: QColor) -> None:
        painter = self._painter
        painter.save()
        painter.setClipRect(rect.adjusted(0, rect.height() - LABEL_BAR_HEIGHT, 0, 0))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(color)
        painter.drawRoundedRect(rect, CORNER_RADIUS, CORNER_RADIUS)
        painter.restore()

    def _draw_outline(self, rect: QRect, color: str, width: float, inset: float) -> None:
        self._painter.setBrush(Qt.BrushStyle.NoBrush)
        self._painter.setPen(QPen(QColor(color), width))
        outline = QRectF(rect).adjusted(inset, inset, -inset, -inset)
        self._painter.drawRoundedRect(outline, CORNER_RADIUS - inset, CORNER_RADIUS - inset)


def _render_stack_badge(session: DirectorySession, photo_id: PhotoId, pixel_ratio: float) -> QPixmap | None:
    """Return the photo count of a collapsed stack, the photo's rank in an expanded one, or None outside a stack."""
    if not (members := session.stacks.get_members(photo_id)):
        return None
    if session.stacks.is_collapsed(members):
        return render_text_badge(str(len(members)), pixel_ratio, "layers")
    return render_text_badge(f"{members.index(photo_id) + 1}/{len(members)}", pixel_ratio)


def is_on_stack_badge(session: DirectorySession, photo_id: PhotoId, offset: QPoint) -> bool:
    """Return whether the point at `offset` from the top left corner of the photo's cell is on its stack badge."""
    badge = _render_stack_badge(session, photo_id, pixel_ratio=1)
    return badge is not None and badge.rect().adjusted(0, 0, BADGE_INSET, BADGE_INSET).contains(offset)


def get_label_color(label: str) -> QColor:
    """Return the colour of `label`, or grey for a name that only another program defines."""
    return QColor(LABEL_COLORS.get(label, get_theme_colors().muted))


def describe_photo(session: DirectorySession, state: PhotoState) -> str:
    """Return the file names and the meaning of each badge, one per line."""
    photo, metadata = state.photo, state.photo.metadata
    lines = [" + ".join(file.path.name for file in photo.files)]
    lines += [format_rating(metadata.rating)] * bool(metadata.rating)
    lines += [f"Label: {metadata.label}"] * bool(metadata.label)
    lines.append(format_origin(state.location) if state.location else "No position")
    lines += ["Not saved yet"] * state.has_pending_edits + [OFFLINE_TEXT] * session.model.is_offline(photo)
    if zone := session.private_zones.find_zone(state):
        lines.append(f"In the private zone {zone.name}")
    if members := session.stacks.get_members(state.id):
        if session.stacks.is_collapsed(members):
            lines.append(f"Top of a stack of {len(members)}. Edits change only this photo.")
        else:
            lines.append(f"Number {members.index(state.id) + 1} in a stack of {len(members)}")
    return "\n".join([*lines, *(file.info.error for file in photo.files if file.info.error)])
