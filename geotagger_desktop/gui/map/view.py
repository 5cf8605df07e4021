"""The interactive map widget: a scene with selection, marker dragging and drop handling."""

from collections.abc import Collection
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
)
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.gui.map.direction_layer import get_direction_degrees
from geotagger_desktop.gui.map.painting import create_round_pen, create_translucent_color
from geotagger_desktop.gui.map.photo_layer import Marker, PhotoLoader
from geotagger_desktop.gui.map.scene import MapScene
from geotagger_desktop.gui.map.viewport import MAX_ZOOM
from geotagger_desktop.gui.view_models.formatting import capitalize_first, format_origin
from geotagger_desktop.gui.widgets.factories import format_tooltip
from geotagger_desktop.gui.widgets.theme import get_theme_colors
from geotagger_desktop.model.explanations import format_explanation
from geotagger_desktop.model.listing import PhotoListing
from geotagger_desktop.model.location import Point
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.text import format_count

MAX_DRAGGABLE_SPREAD_KM = 0.5
"""A wider cluster is draggable only when selected, so that a pan starting on it cannot move a whole trip."""
EDGE_PAN_PIXELS = 24
"""Dragging a marker within this distance of an edge pans the map."""
DROP_PREVIEW_MS = 1500
SELECTION_MODIFIERS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


class _PhotosMimeData(QMimeData):
    def __init__(self, photo_ids: Collection[PhotoId]) -> None:
        super().__init__()
        self.photo_ids = frozenset(photo_ids)
        self.setData("application/x-geotagger-photos", b"")


def create_photos_mime_data(photo_ids: Collection[PhotoId]) -> QMimeData:
    """Return the MIME data for dragging `photo_ids` onto the map."""
    return _PhotosMimeData(photo_ids)


@dataclass(slots=True)
class _PressState:
    start: QPointF
    marker: Marker | None
    dragged_ids: frozenset[PhotoId]
    """The photos that this drag moves."""
    is_rubber_band: bool
    is_dragging: bool = False


class MapView(MapScene):
    selection_requested = Signal(object)
    photos_moved = Signal(object, float, float)
    """Emitted with the photo ids and their new latitude and longitude."""
    context_menu_requested = Signal(float, float, QPoint)

    def __init__(self, library: PhotoLibrary, parent: QWidget | None = None) -> None:
        super().__init__(library, parent)
        self._press: _PressState | None = None
        self._pointer_position = QPointF()
        self._is_drop_hovering = False
        self._drop_preview: tuple[Point, PhotoId, int] | None = None
        """The position, cover id and count of dropped photos, painted until the model reports their new position."""
        self._drop_preview_timer = QTimer(self, singleShot=True, interval=DROP_PREVIEW_MS)
        self._drop_preview_timer.timeout.connect(self._clear_drop_preview)
        self._edge_pan_timer = QTimer(self, interval=16)
        self._edge_pan_timer.timeout.connect(self._pan_at_edge)
        self.setAcceptDrops(True)
        self.setMouseTracking(True)
        self.setAccessibleName("Map")
        self.setAccessibleDescription("Arrow keys pan, plus and minus zoom, and Home shows all photos.")

    def set_listing(self, listing: PhotoListing, get_photos: PhotoLoader) -> None:
        super().set_listing(listing, get_photos)
        self._clear_drop_preview()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is not Qt.MouseButton.LeftButton:
            return
        marker = self.photo_layer.find_marker_at(self.viewport, event.position())
        is_rubber_band = bool(event.modifiers() & SELECTION_MODIFIERS)
        self._press = _PressState(
            event.position(), marker, frozenset() if is_rubber_band else self._get_dragged_ids(marker), is_rubber_band
        )
        if not self._press.dragged_ids and not is_rubber_band:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer_position = event.position()
        if not (press := self._press):
            hovered_marker = self.photo_layer.find_marker_at(self.viewport, self._pointer_position)
            self.setCursor(Qt.CursorShape.PointingHandCursor if hovered_marker else Qt.CursorShape.ArrowCursor)
            return
        press.is_dragging |= (
            self._pointer_position - press.start
        ).manhattanLength() >= QApplication.startDragDistance()
        if press.is_dragging and press.dragged_ids and not self._edge_pan_timer.isActive():
            self._edge_pan_timer.start()
        if press.is_dragging or not press.marker:
            super().mouseMoveEvent(event)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() is not Qt.MouseButton.LeftButton:
            return
        press, self._pointer_position = self._press, event.position()
        self._end_drag()
        super().mouseReleaseEvent(event)
        if not press:
            return
        if press.is_dragging and press.is_rubber_band:
            self._select_within(QRectF(press.start, self._pointer_position).normalized())
        elif press.marker and not press.is_dragging:
            self._select_photos(press.marker.photo_ids, toggle=press.is_rubber_band)
        elif press.marker and press.dragged_ids and QRectF(self.rect()).contains(self._pointer_position):
            self._drop_photos(
                press.dragged_ids, press.marker.cover_id, press.marker.anchor + self._pointer_position - press.start
            )

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Zoom to the photos of the cluster under the pointer, or else zoom in by one level."""
        marker = self.photo_layer.find_marker_at(self.viewport, event.position())
        if marker and marker.spread_km:
            self.animate_to(
                self.target_viewport.fit_points(marker.points, min(self.target_viewport.zoom + 5, MAX_ZOOM))
            )
        else:
            super().mouseDoubleClickEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._press and event.key() == Qt.Key.Key_Escape:
            self._end_drag()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.context_menu_requested.emit(*self.viewport.pixel_to_point(event.x(), event.y()), event.globalPos())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(isinstance(event.mimeData(), _PhotosMimeData))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        self._pointer_position, self._is_drop_hovering = event.position(), True
        self.update()

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._end_drag()

    def dropEvent(self, event: QDropEvent) -> None:
        self._end_drag()
        if isinstance(mime_data := event.mimeData(), _PhotosMimeData) and mime_data.photo_ids:
            event.acceptProposedAction()
            self._drop_photos(mime_data.photo_ids, min(mime_data.photo_ids), event.position())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() is QEvent.Type.ToolTip:
            marker = self.photo_layer.find_marker_at(self.viewport, QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), format_tooltip(self._format_tooltip(marker) if marker else ""), self)
            return True
        return super().event(event)

    def paint_overlay(self, painter: QPainter) -> None:
        theme, press = get_theme_colors(), self._press
        painter.setPen(create_round_pen(theme.accent, 1.5))
        painter.setBrush(create_translucent_color(theme.accent, 0.15))
        if self._drop_preview:
            point, cover_id, count = self._drop_preview
            self.photo_layer.paint_dragged_marker(painter, QPointF(self.point_to_pixel(point)), cover_id, count, theme)
        if self._is_drop_hovering:
            painter.drawEllipse(self._pointer_position, 9, 9)
        elif press and press.is_dragging and press.is_rubber_band:
            painter.drawRect(QRectF(press.start, self._pointer_position).normalized())
        elif press and press.is_dragging and press.marker and press.dragged_ids:
            anchor = press.marker.anchor + self._pointer_position - press.start
            painter.drawEllipse(anchor, 5, 5)
            self.photo_layer.paint_dragged_marker(painter, anchor, press.marker.cover_id, len(press.dragged_ids), theme)

    def _get_dragged_ids(self, marker: Marker | None) -> frozenset[PhotoId]:
        """Return the photos that dragging `marker` moves: the whole selection if the marker is selected."""
        if marker and marker.state.selected_count:
            return self.photo_layer.selection
        return frozenset(marker.photo_ids if marker and marker.spread_km <= MAX_DRAGGABLE_SPREAD_KM else ())

    def _select_photos(self, photo_ids: list[PhotoId], toggle: bool) -> None:
        selection = self.photo_layer.selection
        if toggle:
            photo_ids = (
                list(selection.difference(photo_ids))
                if selection.issuperset(photo_ids)
                else [*photo_ids, *selection.difference(photo_ids)]
            )
        self.selection_requested.emit(photo_ids)

    def _select_within(self, rect: QRectF) -> None:
        enclosed_ids = self.photo_layer.find_photo_ids_in(self.viewport, rect)
        self.selection_requested.emit([*enclosed_ids, *self.photo_layer.selection.difference(enclosed_ids)])

    def _drop_photos(self, photo_ids: frozenset[PhotoId], cover_id: PhotoId, anchor: QPointF) -> None:
        point = self.viewport.pixel_to_point(anchor.x(), anchor.y())
        self._drop_preview = point, cover_id, len(photo_ids)
        self._drop_preview_timer.start()
        self.photos_moved.emit(photo_ids, *point)

    def _end_drag(self) -> None:
        self._press, self._is_drop_hovering = None, False
        self._edge_pan_timer.stop()
        self.update()

    def _clear_drop_preview(self) -> None:
        self._drop_preview = None
        self.update()

    def _pan_at_edge(self) -> None:
        dx, dy = (
            max(
                min(coordinate - min(max(coordinate, EDGE_PAN_PIXELS), length - EDGE_PAN_PIXELS), EDGE_PAN_PIXELS),
                -EDGE_PAN_PIXELS,
            )
            / 2
            for coordinate, length in (
                (self._pointer_position.x(), self.width()),
                (self._pointer_position.y(), self.height()),
            )
        )
        if dx or dy:
            self.set_viewport(self.viewport.pan_by(dx, dy))

    def _format_tooltip(self, marker: Marker) -> str:
        state = self.photo_layer.get_photos([marker.cover_id]).get(marker.cover_id)
        if marker.state.photo_count == 1 and state and state.location:
            lines = [state.photo.path.name, format_origin(state.location)]
            lines.append(capitalize_first(format_explanation(state.location.reason)))
            if (degrees := get_direction_degrees(state.photo)) is not None:
                lines.append(f"Direction of view: {round(degrees) % 360}°")
            return "\n".join(filter(None, lines))
        estimate_count = marker.clusters.estimate_counts[marker.cluster_index]
        return format_count(marker.state.photo_count, "photo") + (
            f", {estimate_count:,} guessed" if estimate_count else ""
        )
