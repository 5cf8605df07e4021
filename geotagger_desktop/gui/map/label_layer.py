"""Draws place labels on the offline map. They are laid out on a worker thread, for an area larger than the view."""

import math
from collections.abc import Callable
from copy import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QPointF, Signal
from PySide6.QtGui import QPainter

from geotagger_desktop.geo.place_table import PlaceTable
from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.gui.map.label_layout import LabelLayout, compute_label_layout
from geotagger_desktop.gui.map.style import MapStyle
from geotagger_desktop.gui.map.viewport import Viewport
from geotagger_desktop.model.arrays import FloatArray

GRID_PIXELS = 256
"""The layout is recomputed each time the view moves by this many pixels."""


class _LayoutRequest(NamedTuple):
    viewport: Viewport
    style: MapStyle
    pixel_ratio: float


class LabelLayer(QObject):
    changed = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject, get_places: Callable[[], PlaceTable]) -> None:
        super().__init__(parent)
        self._get_places = get_places
        self._job_queue = SerialJobQueue(self, self.failed.emit)
        self._request: _LayoutRequest | None = None
        self._labels, self._zoom = LabelLayout(np.empty((0, 2)), np.empty((0, 4)), []), 0.0

    def request_labels(self, viewport: Viewport, style: MapStyle, pixel_ratio: float) -> None:
        quantized = replace(viewport, zoom=math.floor(viewport.zoom * 4) / 4)
        x, y = (
            round(value * quantized.scale / GRID_PIXELS) * GRID_PIXELS / quantized.scale
            for value in (viewport.x, viewport.y)
        )
        width, height = ((value // GRID_PIXELS + 3) * GRID_PIXELS for value in (viewport.width, viewport.height))
        if (
            request := _LayoutRequest(Viewport(x, y, quantized.zoom, width, height), style, pixel_ratio)
        ) != self._request:
            self._request = request
            self._job_queue.replace_pending(
                lambda _: compute_label_layout(self._get_places(), *request),
                lambda labels: self._set_layout(labels, quantized.zoom),
            )

    def paint(self, painter: QPainter, viewport: Viewport, occupied_boxes: FloatArray) -> None:
        """Paint the visible labels, except those that overlap one of the (n, 4) `occupied_boxes`."""
        if viewport.zoom < self._zoom - 0.6:
            return
        boxes = self._labels.boxes + np.tile(viewport.to_screen(self._labels.points).round(), 2)
        visible_indices = np.flatnonzero(
            ((boxes[:, 2:] > 0) & (boxes[:, :2] < (viewport.width, viewport.height))).all(axis=1)
        )
        left, top, right, bottom = boxes[visible_indices].T[..., None]
        overlaps = (
            (left < occupied_boxes[:, 2])
            & (right > occupied_boxes[:, 0])
            & (top < occupied_boxes[:, 3])
            & (bottom > occupied_boxes[:, 1])
        )
        visible_indices = visible_indices[~overlaps.any(axis=1)]
        for index, corner in zip(visible_indices.tolist(), boxes[visible_indices, :2].tolist(), strict=True):
            painter.drawImage(QPointF(*corner), self._labels.images[index])

    def _set_layout(self, labels: LabelLayout, zoom: float) -> None:
        self._labels, self._zoom = labels, zoom
        self.changed.emit()
