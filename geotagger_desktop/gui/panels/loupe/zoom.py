"""The zoom state that the canvases share, and the geometry that follows from it, in device pixels."""

from PySide6.QtCore import QObject, QPoint, QPointF, QRect, QSize, Qt, Signal


class ZoomModel(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.is_zoomed = False
        """Whether one image pixel covers one device pixel. Otherwise the image fits the canvas."""
        self.center = QPointF(0.5, 0.5)
        """The image point at the centre of a zoomed canvas, as fractions of the image's width and height."""

    def set_zoomed(self, is_zoomed: bool) -> None:
        if is_zoomed != self.is_zoomed:
            self.is_zoomed = is_zoomed
            self.changed.emit()

    def zoom_at(self, point: QPointF, image_size: QSize, canvas_size: QSize) -> None:
        """Zoom in, keeping the image point under the canvas point `point` fixed."""
        fitted = compute_fitted_rect(image_size, canvas_size)
        self.center = QPointF(
            (point.x() - fitted.x()) / fitted.width() + (canvas_size.width() / 2 - point.x()) / image_size.width(),
            (point.y() - fitted.y()) / fitted.height() + (canvas_size.height() / 2 - point.y()) / image_size.height(),
        )
        self.set_zoomed(True)

    def pan_by(self, offset: QPointF, image_size: QSize, canvas_size: QSize) -> None:
        """Move the image by `offset`, as far as its edges allow."""
        self.center = QPointF(
            _pan_axis(self.center.x(), offset.x(), image_size.width(), canvas_size.width()),
            _pan_axis(self.center.y(), offset.y(), image_size.height(), canvas_size.height()),
        )
        self.changed.emit()

    def compute_image_rect(self, image_size: QSize, canvas_size: QSize) -> QRect:
        """Return the rectangle that the whole image covers, in the canvas's coordinates."""
        if not self.is_zoomed:
            return compute_fitted_rect(image_size, canvas_size)
        left = _compute_origin(self.center.x(), image_size.width(), canvas_size.width())
        top = _compute_origin(self.center.y(), image_size.height(), canvas_size.height())
        return QRect(QPoint(left, top), image_size)


def compute_fitted_rect(image_size: QSize, canvas_size: QSize) -> QRect:
    size = image_size.scaled(canvas_size, Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))
    return QRect(QPoint((canvas_size.width() - size.width()) // 2, (canvas_size.height() - size.height()) // 2), size)


def _clamp_center(center: float, image_length: int, canvas_length: int) -> float:
    margin = min(canvas_length / image_length / 2, 0.5)
    return max(margin, min(center, 1 - margin))


def _pan_axis(center: float, offset: float, image_length: int, canvas_length: int) -> float:
    center = _clamp_center(center, image_length, canvas_length) - offset / image_length
    return _clamp_center(center, image_length, canvas_length)


def _compute_origin(center: float, image_length: int, canvas_length: int) -> int:
    return round(canvas_length / 2 - _clamp_center(center, image_length, canvas_length) * image_length)
