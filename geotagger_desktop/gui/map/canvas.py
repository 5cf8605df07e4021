"""The base map widget, which handles panning and zooming by pointer and keyboard."""

import math
import time
from collections import deque

from PySide6.QtCore import QEasingCurve, QEvent, QPointF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QInputDevice, QKeyEvent, QMouseEvent, QNativeGestureEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from geotagger_desktop.gui.map.viewport import Viewport
from geotagger_desktop.model.location import Bounds, Point

ANIMATION_MS = 220
INERTIA_MS = 500
VELOCITY_WINDOW_SECONDS = 0.08
MIN_FLICK_SPEED = 300
"""In pixels per second."""
KEY_STEP_PIXELS = 96
FINE_KEY_STEP_PIXELS = 8
PAN_KEYS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
ZOOM_KEYS = {Qt.Key.Key_Plus: 1, Qt.Key.Key_Equal: 1, Qt.Key.Key_Minus: -1, Qt.Key.Key_Underscore: -1}


class MapCanvas(QWidget):
    view_changed = Signal()

    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.viewport = self.target_viewport = self._start_viewport = Viewport().replace_clamped()
        """The painted viewport, the animation's target and its start."""
        self._animation = QVariantAnimation(self, startValue=0.0, endValue=1.0)
        self._animation.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._animation.valueChanged.connect(self._advance_animation)
        self._animation.finished.connect(self.update)
        self._drag_samples: deque[tuple[float, QPointF]] = deque(maxlen=16)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    @property
    def is_animating(self) -> bool:
        return self.viewport != self.target_viewport

    def get_center(self) -> Point:
        return self.target_viewport.center

    def get_visible_bounds(self) -> Bounds:
        return self.target_viewport.bounds

    def set_viewport(self, viewport: Viewport) -> None:
        self._animation.stop()
        self.target_viewport = viewport
        self._advance_animation(1)

    def animate_to(self, viewport: Viewport, duration_ms: int = ANIMATION_MS) -> None:
        """Animate the view to `viewport`, or set it immediately if it is far away or the widget is hidden."""
        distance = math.hypot((viewport.x - self.viewport.x + 0.5) % 1 - 0.5, viewport.y - self.viewport.y)
        is_near = distance * min(viewport.scale, self.viewport.scale) < 2 * max(self.width(), self.height())
        if not (is_near and abs(viewport.zoom - self.viewport.zoom) <= 5 and self.isVisible()):
            self.set_viewport(viewport)
            return
        self._animation.stop()
        self._start_viewport, self.target_viewport = self.viewport, viewport
        self._animation.setDuration(duration_ms)
        self._animation.start()

    def zoom_by(self, levels: float, anchor: QPointF | None = None) -> None:
        anchor = QPointF(self.width() / 2, self.height() / 2) if anchor is None else anchor
        base = self.viewport if self.target_viewport.zoom != self.viewport.zoom else self.target_viewport
        self.animate_to(base.zoom_at(self.target_viewport.zoom + levels, anchor.x(), anchor.y()))

    def _advance_animation(self, fraction: float) -> None:
        self.viewport = (
            self.target_viewport
            if fraction >= 1
            else self._start_viewport.interpolate_to(self.target_viewport, fraction)
        )
        self.update()
        self.view_changed.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton:
            self.set_viewport(self.viewport)
            self._drag_samples.append((time.monotonic(), event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag_samples:
            step = self._drag_samples[-1][1] - event.position()
            self._drag_samples.append((time.monotonic(), event.position()))
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.set_viewport(self.viewport.pan_by(step.x(), step.y()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """End a drag. A fast drag continues with inertia."""
        now = time.monotonic()
        recent_samples = [
            (timestamp, point) for timestamp, point in self._drag_samples if now - timestamp <= VELOCITY_WINDOW_SECONDS
        ]
        self._drag_samples.clear()
        self.unsetCursor()
        if len(recent_samples) >= 3 and now - recent_samples[0][0] >= VELOCITY_WINDOW_SECONDS / 3:
            velocity = (recent_samples[0][1] - event.position()) / (now - recent_samples[0][0])
            if velocity.manhattanLength() >= MIN_FLICK_SPEED:
                displacement = velocity * (INERTIA_MS / 1000 / 3)
                self.animate_to(self.viewport.pan_by(displacement.x(), displacement.y()), INERTIA_MS)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton:
            self.zoom_by(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1, event.position())

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zoom for a mouse wheel, and pan for a touchpad.

        With Control a touchpad zooms, because Windows reports a pinch that way.
        """
        is_touchpad = (
            event.deviceType() is QInputDevice.DeviceType.TouchPad or event.phase() is not Qt.ScrollPhase.NoScrollPhase
        )
        if is_touchpad and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            step = event.angleDelta() / 2 if event.pixelDelta().isNull() else event.pixelDelta()
            self.set_viewport(self.viewport.pan_by(-step.x(), -step.y()))
        else:
            self.zoom_by(event.angleDelta().y() / 120 * 0.5, event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in PAN_KEYS:
            step = FINE_KEY_STEP_PIXELS if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else KEY_STEP_PIXELS
            self.animate_to(self.target_viewport.pan_by(*(step * sign for sign in PAN_KEYS[key])))
        elif key in ZOOM_KEYS:
            self.zoom_by(ZOOM_KEYS[key])
        else:
            event.ignore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.set_viewport(self.target_viewport.replace_clamped(width=self.width(), height=self.height()))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() is Qt.NativeGestureType.ZoomNativeGesture:
            zoom = self.viewport.zoom + math.log2(max(1 + event.value(), 0.1))
            self.set_viewport(self.viewport.zoom_at(zoom, event.position().x(), event.position().y()))
            return True
        if isinstance(event, QKeyEvent) and event.type() is QEvent.Type.ShortcutOverride:
            plain = not event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
            event.setAccepted(plain and event.key() in (*PAN_KEYS, *ZOOM_KEYS))
            return True
        return super().event(event)
