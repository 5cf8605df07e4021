"""Loads thumbnails on demand. The newest requests are served first, and the oldest are dropped."""

import os
from collections import OrderedDict
from collections.abc import Mapping
from functools import partial
from itertools import chain, islice

from PySide6.QtCore import QObject, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QBrush, QImage, QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.gui.view_models.workspace_model import WorkspaceModel
from geotagger_desktop.gui.widgets.images import decode_qimage
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.photo import Photo, PhotoId

MAX_CACHED_PIXMAPS = 320
"""About 200 KB each. The map needs one per visible marker; the grid needs one only until its tile is rendered."""
MAX_CACHED_TILES = 800
MAX_TILE_CACHE_BYTES = 96_000_000
MAX_PENDING_REQUESTS = 400
MAX_CONCURRENT_JOBS = 4
BATCH_SIZE = 3
UNBATCHED_COUNT = 24
"""This many thumbnails are first loaded one per job, so that each appears as early as possible."""
CORNER_RADIUS = 5


class ThumbnailLoader(QObject):
    """Its caches are keyed by fingerprint, so a file whose pixels change gets a new thumbnail."""

    loaded = Signal()

    def __init__(self, library: PhotoLibrary, model: WorkspaceModel) -> None:
        super().__init__(model)
        self._library, self._model = library, model
        self._pixmaps: OrderedDict[str, QPixmap] = OrderedDict()
        self._tiles: OrderedDict[tuple[str, int], QPixmap] = OrderedDict()
        self._failed_fingerprints: set[str] = set()
        self._loading_fingerprints: set[str] = set()
        self._new_requests: dict[str, Photo] = {}
        self._pending_requests: list[Photo] = []
        self._waiting_widgets: set[QWidget] = set()
        queue_count = min(os.process_cpu_count() or 1, MAX_CONCURRENT_JOBS)
        self._queues = [SerialJobQueue(self, model.failed.emit) for _ in range(queue_count)]
        self._dispatch_timer = QTimer(self, singleShot=True, interval=0)
        self._dispatch_timer.timeout.connect(self._dispatch_requests)
        model.listing_changed.connect(self._prefetch_first_thumbnails)

    def get_pixmap(self, photo_id: PhotoId, widget: QWidget | None = None) -> QPixmap | None:
        """Return the cached thumbnail, or request it and return None. `widget` is repainted once it has loaded."""
        if not (state := self._model.get_photo(photo_id)):
            return None
        fingerprint = state.photo.fingerprint
        if fingerprint in self._pixmaps:
            self._pixmaps.move_to_end(fingerprint)
        elif fingerprint not in self._failed_fingerprints:
            self._new_requests[fingerprint] = state.photo
            self._dispatch_timer.start()
            if widget:
                self._waiting_widgets.add(widget)
        return self._pixmaps.get(fingerprint)

    def get_tile(
        self, photo_id: PhotoId, size: int, pixel_ratio: float, widget: QWidget | None = None
    ) -> QPixmap | None:
        """Return the thumbnail as a rounded square of `size` logical pixels, or None like `get_pixmap`."""
        if not (state := self._model.get_photo(photo_id)):
            return None
        key = state.photo.fingerprint, round(size * pixel_ratio)
        if key in self._tiles:
            self._tiles.move_to_end(key)
        elif pixmap := self.get_pixmap(photo_id, widget):
            _add_to_cache(self._tiles, key, _render_tile(pixmap, key[1], pixel_ratio), MAX_CACHED_TILES)
            while sum(4 * side**2 for _, side in self._tiles) > MAX_TILE_CACHE_BYTES:
                self._tiles.popitem(last=False)
        return self._tiles.get(key)

    def has_failed(self, photo: Photo) -> bool:
        return photo.fingerprint in self._failed_fingerprints

    def clear_failures(self) -> None:
        self._failed_fingerprints.clear()

    def clear_cache(self) -> None:
        self._pixmaps.clear()
        self._tiles.clear()

    def _prefetch_first_thumbnails(self) -> None:
        """Start decoding before the grid first paints."""
        if not self._pixmaps:
            for photo_id in self._model.listing.photo_ids[: len(self._queues)].tolist():
                self.get_pixmap(photo_id)
            self._dispatch_requests()

    def _dispatch_requests(self) -> None:
        new_requests, self._new_requests = self._new_requests, {}
        if new_requests:
            self._model.prioritize_analysis([photo.id for photo in new_requests.values()])
        older_requests = (photo for photo in self._pending_requests if photo.fingerprint not in new_requests)
        requests = filter(self._needs_loading, chain(new_requests.values(), older_requests))
        self._pending_requests = list(islice(requests, MAX_PENDING_REQUESTS))
        for queue in self._queues:
            if self._pending_requests and not queue.is_busy:
                self._enqueue_batch(queue)

    def _needs_loading(self, photo: Photo) -> bool:
        known = self._loading_fingerprints, self._pixmaps, self._failed_fingerprints
        return all(photo.fingerprint not in fingerprints for fingerprints in known)

    def _enqueue_batch(self, queue: SerialJobQueue) -> None:
        batch_size = BATCH_SIZE if len(self._pixmaps) >= UNBATCHED_COUNT else 1
        batch, self._pending_requests = self._pending_requests[:batch_size], self._pending_requests[batch_size:]
        self._loading_fingerprints.update(photo.fingerprint for photo in batch)
        queue.enqueue(
            lambda _: {photo.fingerprint: self._load_image(photo) for photo in batch}, partial(self._store_batch, queue)
        )

    def _load_image(self, photo: Photo) -> QImage:
        try:
            return decode_qimage(self._library.images.get_thumbnail_path(photo).read_bytes())
        except GeotaggerError, OSError:
            return QImage()

    def _store_batch(self, queue: SerialJobQueue, images: Mapping[str, QImage]) -> None:
        for fingerprint, image in images.items():
            self._loading_fingerprints.discard(fingerprint)
            if image.isNull():
                self._failed_fingerprints.add(fingerprint)
            else:
                _add_to_cache(self._pixmaps, fingerprint, QPixmap.fromImage(image), MAX_CACHED_PIXMAPS)
        if self._pending_requests:
            self._enqueue_batch(queue)
        while self._waiting_widgets:
            self._waiting_widgets.pop().update()
        self.loaded.emit()


def _add_to_cache[K](cache: OrderedDict[K, QPixmap], key: K, pixmap: QPixmap, capacity: int) -> None:
    cache[key] = pixmap
    if len(cache) > capacity:
        cache.popitem(last=False)


def _render_tile(pixmap: QPixmap, device_size: int, pixel_ratio: float) -> QPixmap:
    """Return the central square of `pixmap`, scaled to `device_size` device pixels, with rounded corners."""
    side = min(pixmap.width(), pixmap.height())
    cropped = pixmap.copy((pixmap.width() - side) // 2, (pixmap.height() - side) // 2, side, side)
    scaled = cropped.scaledToWidth(device_size, Qt.TransformationMode.SmoothTransformation)
    tile, radius = QPixmap(device_size, device_size), CORNER_RADIUS * pixel_ratio
    tile.fill(Qt.GlobalColor.transparent)
    with QPainter(tile) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QBrush(scaled))
        painter.drawRoundedRect(QRectF(0, 0, device_size, device_size), radius, radius)
    tile.setDevicePixelRatio(pixel_ratio)
    return tile
