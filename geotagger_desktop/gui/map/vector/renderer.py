"""The window's side of drawing vector tiles."""

__lazy_modules__ = ["geotagger_desktop.gui.map.vector.drawing"]

from collections.abc import Sequence

from PySide6.QtGui import QGuiApplication, QImage

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.gui.map.tile_layer import TileKey
from geotagger_desktop.gui.map.vector import drawing
from geotagger_desktop.model.street_map import InstalledMap


class VectorTileRenderer:
    """A `TileRenderer` that waits for a worker process, so that drawing does not hold the window's GIL."""

    def __init__(self, library: PhotoLibrary, maps: Sequence[InstalledMap], is_dark: bool) -> None:
        self._run_in_worker, self._maps = library.maps.run_in_worker, tuple(maps)
        self._appearance = is_dark, QGuiApplication.font().family(), QGuiApplication.platformName()

    def __call__(self, tile: TileKey, size_pixels: int, pixel_ratio: float) -> QImage:
        request = drawing.DrawRequest(self._maps, (*tile,), size_pixels, pixel_ratio, *self._appearance)
        pixels = self._run_in_worker(drawing.draw_tile, request)
        return QImage(pixels, size_pixels, size_pixels, drawing.IMAGE_FORMAT).copy() if pixels else QImage()
