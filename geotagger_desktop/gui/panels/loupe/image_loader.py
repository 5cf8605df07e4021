"""Decodes the images that the preview shows, and prefetches those of the neighbouring photos."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QSize, Signal
from PySide6.QtGui import QImage

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.images import FULL_RESOLUTION, PixelBuffer
from geotagger_desktop.model.photo import Photo

MAX_PREFETCH_BYTES = 400_000_000
"""A prefetch starts only if the cache would stay within this size after another image like its largest."""

type _CacheKey = tuple[str, int]


class ImageRequest(NamedTuple):
    photo: Photo
    max_size: int
    """The longer side in pixels, or `FULL_RESOLUTION`."""

    @property
    def key(self) -> _CacheKey:
        return self.photo.fingerprint, self.max_size


class LoadedImage(NamedTuple):
    image: QImage
    pixels: PixelBuffer
    """Owns the memory of `image`."""
    max_size: int

    @property
    def source_size(self) -> QSize:
        return QSize(*self.pixels.source_size)


class ImageLoader(QObject):
    """Caches only the images of the photos that were last requested."""

    loaded = Signal()

    def __init__(self, library: PhotoLibrary, parent: QObject) -> None:
        super().__init__(parent)
        self._library = library
        self._images: dict[_CacheKey, LoadedImage] = {}
        self._failed_keys: set[_CacheKey] = set()
        self._loading_keys: dict[SerialJobQueue, _CacheKey] = {}
        self._visible_requests: Sequence[ImageRequest] = ()
        self._prefetch_requests: Sequence[ImageRequest] = ()
        # With a queue of its own, a visible photo never waits for a prefetch.
        self._visible_queue, self._prefetch_queue = (SerialJobQueue(self, lambda _: None) for _ in range(2))

    def request_images(self, visible: Sequence[ImageRequest], prefetched: Sequence[ImageRequest]) -> None:
        """Replace all requests. Each sequence is in order of priority."""
        self._visible_requests, self._prefetch_requests = visible, prefetched
        self._dispatch_requests()

    def get_image(self, photo: Photo, max_size: int) -> LoadedImage | None:
        """Return the image that was decoded for `max_size`, or else the largest one of `photo`."""
        images = (image for (fingerprint, _), image in self._images.items() if fingerprint == photo.fingerprint)
        largest = max(images, key=lambda image: image.max_size, default=None)
        return self._images.get((photo.fingerprint, max_size), largest)

    def has_failed(self, photo: Photo, max_size: int) -> bool:
        return (photo.fingerprint, max_size) in self._failed_keys

    def _evict_images(self) -> None:
        """Drop what is not requested. An image of another size stays until a requested one of its photo has loaded."""
        keys = {request.key for request in (*self._visible_requests, *self._prefetch_requests)}
        missing = {key[0] for key in keys} - {key[0] for key in keys & self._images.keys()}
        self._images = {key: image for key, image in self._images.items() if key in keys or key[0] in missing}
        self._failed_keys &= keys

    def _dispatch_requests(self) -> None:
        self._evict_images()
        self._start_request(self._visible_queue, self._visible_requests)
        if all(request.key in self._images or request.key in self._failed_keys for request in self._visible_requests):
            byte_counts = [len(image.pixels.data) for image in self._images.values()]
            has_capacity = sum(byte_counts) + max(byte_counts, default=0) <= MAX_PREFETCH_BYTES
            requests = [each for each in self._prefetch_requests if has_capacity or each.max_size != FULL_RESOLUTION]
            self._start_request(self._prefetch_queue, requests)

    def _start_request(self, queue: SerialJobQueue, requests: Sequence[ImageRequest]) -> None:
        known_keys = {*self._images, *self._failed_keys, *self._loading_keys.values()}
        request = next((request for request in requests if request.key not in known_keys), None)
        if request and queue not in self._loading_keys:
            self._loading_keys[queue] = request.key
            queue.enqueue(lambda _: self._load_pixels(request), partial(self._store_pixels, queue))

    def _load_pixels(self, request: ImageRequest) -> PixelBuffer | None:
        try:
            return self._library.images.load_pixels(*request)
        except GeotaggerError, OSError, MemoryError:
            return None

    def _store_pixels(self, queue: SerialJobQueue, pixels: PixelBuffer | None) -> None:
        key = self._loading_keys.pop(queue)
        if pixels:
            image = QImage(pixels.data, *pixels.size, 3 * pixels.size[0], QImage.Format.Format_RGB888)
            self._images[key] = LoadedImage(image, pixels, max_size=key[1])
        else:
            self._failed_keys.add(key)
        self._dispatch_requests()
        self.loaded.emit()
