"""A layer of tiles that are rendered on worker threads and cached, so that a frame only copies images."""

import math
from collections import OrderedDict
from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

from PySide6.QtCore import QObject, QRect, QRectF, Signal
from PySide6.QtGui import QImage, QPainter

from geotagger_desktop.geo.polylines import BoundingBox
from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.gui.map.viewport import Viewport
from geotagger_desktop.model.errors import GeotaggerError

CACHED_SCREEN_COUNT = 5
MIN_CACHE_CAPACITY = 16
MAX_FALLBACK_LEVELS = 6
"""The maximum number of levels between a missing tile and the ancestor that is upscaled in its place."""


class TileKey(NamedTuple):
    level: int
    x: int
    y: int

    @property
    def box(self) -> BoundingBox:
        return BoundingBox(*(edge / 2**self.level for edge in (self.x, self.y, self.x + 1, self.y + 1)))


type TileRenderer = Callable[[TileKey, int, float], QImage]
"""Renders (tile, size in device pixels, device pixel ratio). A null image is an empty tile."""


class _RenderRequest(NamedTuple):
    renderer: TileRenderer
    size_pixels: int
    pixel_ratio: float


class _CachedTile(NamedTuple):
    request: _RenderRequest
    image: QImage


class TileLayer(QObject):
    """Renders the visible tiles on demand. A cached tile of another size or level is the fallback meanwhile."""

    changed = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject, get_level: Callable[[float], int], thread_count: int = 1) -> None:
        super().__init__(parent)
        self.renderer: TileRenderer | None = None
        self._get_level = get_level
        self._cache: OrderedDict[TileKey, _CachedTile] = OrderedDict()
        self._pending_requests: list[tuple[TileKey, _RenderRequest]] = []
        self._in_progress: set[TileKey] = set()
        self._failed_tiles: set[TileKey] = set()
        self._cache_capacity = MIN_CACHE_CAPACITY
        self._job_queues = [SerialJobQueue(self, self.failed.emit) for _ in range(thread_count)]

    def reset(self, renderer: TileRenderer | None) -> None:
        """Set `renderer` and clear the cache, so that old tiles are not used as fallbacks."""
        self.renderer, self._pending_requests = renderer, []
        self._cache.clear()
        self.retry_failed_tiles()

    def retry_failed_tiles(self) -> None:
        self._failed_tiles.clear()
        self.changed.emit()

    def request_tiles(self, viewport: Viewport, pixel_ratio: float) -> None:
        """Replace the pending requests by the missing tiles of `viewport`, from the center outwards."""
        if not self.renderer:
            return
        visible_tiles = list(self._iterate_visible_tiles(viewport, pixel_ratio))
        center = QRect(0, 0, round(viewport.width * pixel_ratio), round(viewport.height * pixel_ratio)).center()
        visible_tiles.sort(key=lambda item: -(item[1].center() - center).manhattanLength())
        request = _RenderRequest(self.renderer, visible_tiles[0][1].width(), pixel_ratio)
        self._cache_capacity = max(CACHED_SCREEN_COUNT * len(visible_tiles), MIN_CACHE_CAPACITY)
        self._pending_requests = [
            (tile, request)
            for tile in dict(visible_tiles)
            if tile not in self._failed_tiles and (tile not in self._cache or self._cache[tile].request != request)
        ]
        for job_queue in self._job_queues:
            if not job_queue.is_busy:
                self._render_next(job_queue)

    def is_complete(self, viewport: Viewport, pixel_ratio: float) -> bool:
        return all(tile in self._cache for tile, _ in self._iterate_visible_tiles(viewport, pixel_ratio))

    def get_coverage(self, viewport: Viewport, pixel_ratio: float) -> list[bool | None]:
        """Return for each visible tile whether it has content, or None if it is not rendered yet."""
        cached_tiles = (self._cache.get(tile) for tile, _ in self._iterate_visible_tiles(viewport, pixel_ratio))
        return [not cached.image.isNull() if cached else None for cached in cached_tiles]

    def paint(self, painter: QPainter, viewport: Viewport, pixel_ratio: float) -> None:
        if not self._cache:
            return
        painter.save()
        painter.scale(1 / pixel_ratio, 1 / pixel_ratio)
        for tile, rect in self._iterate_visible_tiles(viewport, pixel_ratio):
            if cached := self._cache.get(tile):
                self._cache.move_to_end(tile)
                painter.drawImage(rect, cached.image)
            else:
                self._paint_fallback(painter, tile, QRectF(rect))
        painter.restore()

    def _iterate_visible_tiles(self, viewport: Viewport, pixel_ratio: float) -> Iterator[tuple[TileKey, QRect]]:
        """Yield each visible tile and its rectangle in device pixels. All have one size and overlap by at most 1."""
        level = self._get_level(viewport.zoom)
        tiles_per_side, tile_size = 2**level, viewport.scale * pixel_ratio / 2**level
        width, height = viewport.width * pixel_ratio, viewport.height * pixel_ratio
        left, top = (
            round(viewport.x * tiles_per_side * tile_size - width / 2),
            round(viewport.y * tiles_per_side * tile_size - height / 2),
        )
        size_pixels = math.ceil(tile_size - 1e-6)
        rows = range(max(math.floor(top / tile_size), 0), min(math.ceil((top + height) / tile_size), tiles_per_side))
        for y, x in product(rows, range(math.floor(left / tile_size), math.ceil((left + width) / tile_size))):
            yield (
                TileKey(level, x % tiles_per_side, y),
                QRect(round(x * tile_size) - left, round(y * tile_size) - top, size_pixels, size_pixels),
            )

    def _paint_fallback(self, painter: QPainter, tile: TileKey, rect: QRectF) -> None:
        half_size = rect.width() / 2
        children = [
            (QRectF(rect.x() + dx * half_size, rect.y() + dy * half_size, half_size, half_size), cached.image)
            for dx, dy in product((0, 1), repeat=2)
            if (cached := self._cache.get(TileKey(tile.level + 1, 2 * tile.x + dx, 2 * tile.y + dy)))
        ]
        for level_offset in range(1, MAX_FALLBACK_LEVELS + 1) if len(children) < 4 else ():
            if cached := self._cache.get(
                TileKey(tile.level - level_offset, tile.x >> level_offset, tile.y >> level_offset)
            ):
                source_size = cached.image.width() / 2**level_offset
                painter.drawImage(
                    rect,
                    cached.image,
                    QRectF(
                        tile.x % 2**level_offset * source_size,
                        tile.y % 2**level_offset * source_size,
                        source_size,
                        source_size,
                    ),
                )
                break
        for child_rect, image in children:
            painter.drawImage(child_rect, image)

    def _render_next(self, job_queue: SerialJobQueue) -> None:
        while self._pending_requests:
            tile, request = self._pending_requests.pop()
            if tile not in self._in_progress:
                self._in_progress.add(tile)
                self._start_render(job_queue, tile, request)
                return

    def _start_render(self, job_queue: SerialJobQueue, tile: TileKey, request: _RenderRequest) -> None:
        def render_tile(_: object) -> QImage | GeotaggerError:
            try:
                return request.renderer(tile, request.size_pixels, request.pixel_ratio)
            except GeotaggerError as error:
                return error

        def on_rendered(result: QImage | GeotaggerError) -> None:
            self._in_progress.discard(tile)
            if request.renderer == self.renderer:
                self._store_result(tile, request, result)
            self._render_next(job_queue)
            self.changed.emit()

        job_queue.enqueue(render_tile, on_rendered)

    def _store_result(self, tile: TileKey, request: _RenderRequest, result: QImage | GeotaggerError) -> None:
        if isinstance(result, GeotaggerError):
            self._failed_tiles.add(tile)
            self.failed.emit(str(result))
            return
        self._cache[tile] = _CachedTile(request, result)
        self._cache.move_to_end(tile)
        while len(self._cache) > self._cache_capacity:
            self._cache.popitem(last=False)
