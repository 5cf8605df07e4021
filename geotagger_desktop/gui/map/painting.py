"""Draws `Polylines` with QPainter.

QPainter holds the GIL during a call, so a long call on any thread would delay a frame. Polylines are therefore drawn in
small batches.
"""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QByteArray, QDataStream, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPainterPath, QPen

from geotagger_desktop.geo.polylines import BoundingBox, Polylines

STROKE_BATCH_SIZE = 150
FILL_BATCH_SIZE = 2500
_PATH_ELEMENT_DTYPE = np.dtype([("is_line", ">i4"), ("point", ">f8", 2)])


def to_tile_pixels(polylines: Polylines, box: BoundingBox, size_pixels: int) -> Polylines:
    """Convert `polylines` to the pixel coordinates of a square image of `box`, and simplify them."""
    return Polylines(
        (polylines.points - box[:2]) * (size_pixels / (box.right - box.left)), polylines.is_start
    ).simplify(0.7)


def stroke_polylines(painter: QPainter, lines: Polylines, pen: QPen, batch_size: int = STROKE_BATCH_SIZE) -> None:
    for start in range(0, len(lines.points) - 1, batch_size):
        batch = slice(start, start + batch_size + 1)
        painter.strokePath(create_path(Polylines(lines.points[batch], lines.is_start[batch])), pen)


def fill_rings(painter: QPainter, rings: Polylines, brush: QBrush | QColor) -> None:
    """Fill `rings` by the even-odd rule. Large inputs are filled in pixel-aligned horizontal strips."""
    if len(rings.points) <= FILL_BATCH_SIZE:
        painter.fillPath(create_path(rings), brush)
        return
    edges = np.linspace(0, painter.device().height(), len(rings.points) // FILL_BATCH_SIZE + 2).round()
    for top, bottom in pairwise(edges.tolist()):
        painter.fillPath(
            create_path(rings.clip_rings(BoundingBox(-1, top, painter.device().width() + 1, bottom))), brush
        )


def create_path(polylines: Polylines) -> QPainterPath:
    """Build a QPainterPath by deserializing it, which takes one call instead of one per point."""
    path = QPainterPath()
    if len(polylines.points):
        elements = np.empty(len(polylines.points), _PATH_ELEMENT_DTYPE)
        elements["is_line"], elements["point"] = ~polylines.is_start, polylines.points
        elements["is_line"][0] = False
        last_start_and_fill_rule = bytes(8)
        data = QByteArray(len(elements).to_bytes(4) + elements.tobytes() + last_start_and_fill_rule)
        QDataStream(data) >> path
    return path


def create_round_pen(color: str, width: float, opacity: float = 1) -> QPen:
    join = Qt.PenJoinStyle.RoundJoin if width > 2.5 else Qt.PenJoinStyle.BevelJoin
    return QPen(create_translucent_color(color, opacity), width, c=Qt.PenCapStyle.RoundCap, j=join)


def create_translucent_color(color: str, opacity: float) -> QColor:
    translucent = QColor(color)
    translucent.setAlphaF(opacity)
    return translucent


def create_transparent_image(width: int, height: int) -> QImage:
    image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    return image
