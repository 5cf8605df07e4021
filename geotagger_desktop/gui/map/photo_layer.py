"""The marker layer: clusters the photos for the current zoom, paints them and performs hit tests."""

import math
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, QTimer, Signal
from PySide6.QtGui import QPainter, QPixmap

from geotagger_desktop.geo.mercator import compute_world_width_km, find_narrowest_span, unproject_from_mercator
from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.gui.map.clustering import MARKER_SPACING, Clusters, Pins
from geotagger_desktop.gui.map.markers import MARKER_FRAME, MarkerPainter, MarkerState
from geotagger_desktop.gui.map.viewport import Viewport
from geotagger_desktop.gui.widgets.theme import ThemeColors
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.listing import PhotoListing
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.photo_state import PhotoState

MAX_SYNCHRONOUS_PHOTOS = 3000
"""More photos than this are clustered on a worker thread."""
MAX_MARKERS = 600
HIT_RECT = MARKER_FRAME.adjusted(-2, -4, 4, 8)

type PhotoLoader = Callable[[Collection[PhotoId]], Mapping[PhotoId, PhotoState]]


class Marker(NamedTuple):
    clusters: Clusters
    cluster_index: int
    anchor: QPointF
    cover_id: PhotoId
    state: MarkerState

    @property
    def photo_ids(self) -> list[PhotoId]:
        return self.clusters.get_photo_ids(self.cluster_index)

    @property
    def points(self) -> FloatArray:
        return self.clusters.pins.points[self.clusters.get_pin_indices(self.cluster_index)]

    @property
    def spread_km(self) -> float:
        xs, ys = (points := self.points).T
        west, east = find_narrowest_span(xs)
        return max(east - west, float(np.ptp(ys))) * compute_world_width_km(
            float(unproject_from_mercator(points[0])[0])
        )


class PhotoLayer(QObject):
    changed = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.get_photos: PhotoLoader = lambda _: {}
        self.selection: frozenset[PhotoId] = frozenset()
        self.get_thumbnail: Callable[[PhotoId], QPixmap | None] = lambda _: None
        self.pins = Pins.from_listing(PhotoListing())
        self._zoom = 0.0
        self._listing_version = self._pins_version = 0
        """Counters that identify the results of superseded jobs."""
        self._painter = MarkerPainter()
        self._get_selection_mask = lru_cache(1)(Pins.get_selection_mask)
        self._pin_queue, self._cluster_queue = (
            SerialJobQueue(self, self.failed.emit),
            SerialJobQueue(self, self.failed.emit),
        )
        self._set_clusters(Clusters.from_pins(self.pins, self._zoom))

    def set_listing(self, listing: PhotoListing, get_photos: PhotoLoader) -> None:
        self.get_photos = get_photos
        self._listing_version += 1
        if len(listing) <= MAX_SYNCHRONOUS_PHOTOS:
            self._set_pins(self._listing_version, Pins.from_listing(listing))
        else:
            set_pins = partial(self._set_pins, self._listing_version)
            self._pin_queue.replace_pending(lambda _: Pins.from_listing(listing), set_pins)

    def set_selection(self, ids: frozenset[PhotoId]) -> None:
        self.selection = ids
        self._set_clusters(self._clusters)

    def set_zoom(self, zoom: float) -> None:
        """Recluster if `zoom` has entered another quarter of a zoom level."""
        if (quantized_zoom := math.floor(zoom * 4) / 4) != self._zoom:
            self._zoom = quantized_zoom
            self._update_clusters()

    def get_markers(self, viewport: Viewport) -> list[Marker]:
        """Return the visible markers in painting order, with the selected ones last."""
        clusters = self._clusters
        indices = viewport.find_visible_indices(clusters.points, 2 * MARKER_SPACING)
        if len(indices) > MAX_MARKERS:
            # This happens only while the clusters of a higher zoom are still in use.
            indices = np.sort(indices[np.argsort(-clusters.counts[indices], kind="stable")[:MAX_MARKERS]])
        indices = indices[np.argsort(self._selected_counts[indices] > 0, kind="stable")]
        cover_indices = self._cover_indices[indices]
        anchors = viewport.to_screen(clusters.pins.points[cover_indices]).round()
        columns = (
            indices,
            anchors,
            clusters.pins.photo_ids[cover_indices],
            clusters.counts[indices],
            self._selected_counts[indices],
            clusters.estimate_counts[indices],
        )
        return [
            Marker(
                clusters,
                index,
                QPointF(*anchor),
                cover_id,
                MarkerState(count, selected_count, estimate_count > 0),
            )
            for index, anchor, cover_id, count, selected_count, estimate_count in zip(
                *(column.tolist() for column in columns), strict=True
            )
        ]

    def find_marker_at(self, viewport: Viewport, pixel: QPointF) -> Marker | None:
        return next(
            (marker for marker in reversed(self.get_markers(viewport)) if HIT_RECT.contains(pixel - marker.anchor)),
            None,
        )

    def find_photo_ids_in(self, viewport: Viewport, rect: QRectF) -> list[PhotoId]:
        """Return the photo ids of the markers whose anchor or thumbnail center is in `rect`."""
        clusters = self._clusters
        indices = [
            marker.cluster_index
            for marker in self.get_markers(viewport)
            if rect.contains(marker.anchor) or rect.contains(marker.anchor + MARKER_FRAME.center())
        ]
        photo_ids: list[PhotoId] = clusters.pins.photo_ids[np.isin(clusters.cluster_indices, indices)].tolist()
        return photo_ids

    def paint(self, painter: QPainter, markers: list[Marker], theme: ThemeColors) -> None:
        self.get_photos([marker.cover_id for marker in markers])  # One query caches the states for all thumbnails.
        if not self._painter.paint(
            painter, ((marker.anchor, self.get_thumbnail(marker.cover_id), marker.state) for marker in markers), theme
        ):
            QTimer.singleShot(0, self, self.changed.emit)

    def paint_dragged_marker(
        self, painter: QPainter, anchor: QPointF, cover_id: PhotoId, count: int, theme: ThemeColors
    ) -> None:
        self._painter.paint(
            painter, [(anchor, self.get_thumbnail(cover_id), MarkerState(count, count, has_estimates=False))], theme
        )

    def _set_pins(self, version: int, pins: Pins) -> None:
        if version == self._listing_version:
            self.pins, self._pins_version = pins, version
            self._update_clusters()

    def _update_clusters(self) -> None:
        pins, zoom = self.pins, self._zoom
        if len(pins.photo_ids) <= MAX_SYNCHRONOUS_PHOTOS:
            self._set_clusters(Clusters.from_pins(pins, zoom))
        else:
            self._cluster_queue.replace_pending(
                lambda _: Clusters.from_pins(pins, zoom), partial(self._set_clusters_if_current, self._pins_version)
            )

    def _set_clusters_if_current(self, version: int, clusters: Clusters) -> None:
        if version == self._pins_version:
            self._set_clusters(clusters)

    def _set_clusters(self, clusters: Clusters) -> None:
        self._clusters = clusters
        self._selected_counts, self._cover_indices = clusters.apply_selection(
            self._get_selection_mask(clusters.pins, self.selection)
        )
        self.changed.emit()
