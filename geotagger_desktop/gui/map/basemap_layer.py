"""The bottom layer of the map: the offline base map, installed streets, or online tiles."""

import math
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QColor, QPainter

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.gui.jobs import start_job
from geotagger_desktop.gui.map.base_tiles import BaseTileRenderer
from geotagger_desktop.gui.map.label_layer import LabelLayer
from geotagger_desktop.gui.map.streets import StreetTileRenderer
from geotagger_desktop.gui.map.style import MapStyle, get_map_style
from geotagger_desktop.gui.map.tile_layer import TileLayer
from geotagger_desktop.gui.map.vector.renderer import VectorTileRenderer
from geotagger_desktop.gui.map.viewport import Viewport
from geotagger_desktop.gui.widgets.theme import ThemeColors
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.street_map import (
    OPENSTREETMAP_ATTRIBUTION,
    SATELLITE_ATTRIBUTION,
    SATELLITE_URL_TEMPLATE,
    StreetSettings,
)

OFFLINE_ATTRIBUTION = f"{OPENSTREETMAP_ATTRIBUTION} · Natural Earth · GeoNames"
STREET_CONNECTIONS = 2
RETRY_MS = 31_000
MIN_VECTOR_ZOOM = 11.6
MAX_SATELLITE_LEVEL = 17


class BasemapLayer(QObject):
    changed = Signal()
    failed = Signal(str)
    streets_failed = Signal(str)
    """Emitted with an error message, and with an empty string when the tiles are retried."""
    streets_missing = Signal(bool)
    """Whether the view is at street scale and has no streets. It is emitted with each frame."""

    def __init__(self, parent: QObject, library: PhotoLibrary) -> None:
        super().__init__(parent)
        self._library, self._maps = library, library.maps
        self._installed_maps = library.offline_maps.list_maps()
        self.settings = self._maps.load_street_settings()
        self._base_layer = TileLayer(self, math.floor)
        self._label_layer = LabelLayer(self, lambda: library.maps.gazetteer)
        self._street_layer = TileLayer(self, self._get_online_level, STREET_CONNECTIONS)
        self._vector_layer = TileLayer(self, lambda zoom: math.floor(zoom - 0.6))  # Large tiles fit more labels.
        self._tile_loader: Callable[[int, int, int], bytes] | None = None
        self._theme: ThemeColors | None = None
        self._retry_timer = QTimer(self, singleShot=True, interval=RETRY_MS)
        self._retry_timer.timeout.connect(self._retry_streets)
        for layer in (self._base_layer, self._label_layer, self._street_layer, self._vector_layer):
            layer.changed.connect(self.changed)
        self._base_layer.failed.connect(self.failed)
        self._vector_layer.failed.connect(lambda cause: self.streets_failed.emit(f"A map cannot be drawn: {cause}."))
        self._label_layer.failed.connect(self.failed)
        self._street_layer.failed.connect(self._on_street_failure)

    @property
    def is_online(self) -> bool:
        return self.settings.is_enabled or self.settings.is_satellite

    @property
    def attribution(self) -> str:
        if not self.is_online:
            return OFFLINE_ATTRIBUTION
        fallback_attributions = OFFLINE_ATTRIBUTION.split(" · ") if self._retry_timer.isActive() else []
        attribution = SATELLITE_ATTRIBUTION if self.settings.is_satellite else self.settings.attribution
        return " · ".join(dict.fromkeys([attribution, *fallback_attributions]))

    def apply_settings(self, settings: StreetSettings) -> None:
        self._maps.save_street_settings(settings)
        self.settings, self._tile_loader = settings, None
        self._street_layer.reset(None)
        self._retry_streets()

    def reload_installed_maps(self) -> None:
        self._installed_maps = self._library.offline_maps.list_maps()
        self._vector_layer.reset(None)
        self.streets_failed.emit("")

    def paint(
        self, painter: QPainter, viewport: Viewport, target: Viewport, theme: ThemeColors, occupied_boxes: FloatArray
    ) -> None:
        """Paint `viewport` and request the tiles of `target`. The offline map fills in for missing street tiles."""
        pixel_ratio, style = painter.device().devicePixelRatioF(), get_map_style(theme)
        if theme != self._theme:
            self._theme = theme
            self._base_layer.reset(BaseTileRenderer(self._maps.base_map, style))
            self._street_layer.reset(None)
            self._vector_layer.reset(None)
        if self.is_online and not self._street_layer.renderer:
            is_tinted = theme.is_dark and not self.settings.is_satellite
            self._street_layer.renderer = StreetTileRenderer(self._get_tile_loader(pixel_ratio), is_tinted)
        if self._installed_maps and not self._vector_layer.renderer:
            self._vector_layer.renderer = VectorTileRenderer(self._library, self._installed_maps, theme.is_dark)
        self._street_layer.request_tiles(target, pixel_ratio)
        is_street_scale = min(viewport.zoom, target.zoom) >= MIN_VECTOR_ZOOM
        coverage = self._vector_layer.get_coverage(viewport, pixel_ratio) if is_street_scale else [False]
        is_blank = not self._installed_maps or set(coverage) == {False}
        self.streets_missing.emit(
            target.zoom >= MIN_VECTOR_ZOOM + 1 and is_street_scale and is_blank and not self.is_online
        )
        if not self._street_layer.is_complete(viewport, pixel_ratio):
            if not all(coverage):
                self._paint_base_map(painter, viewport, target, style, occupied_boxes)
            if is_street_scale:
                self._vector_layer.request_tiles(target, pixel_ratio)
                self._vector_layer.paint(painter, viewport, pixel_ratio)
        self._street_layer.paint(painter, viewport, pixel_ratio)

    def _paint_base_map(
        self, painter: QPainter, viewport: Viewport, target: Viewport, style: MapStyle, occupied_boxes: FloatArray
    ) -> None:
        pixel_ratio = painter.device().devicePixelRatioF()
        self._base_layer.request_tiles(target, pixel_ratio)
        if viewport.zoom == target.zoom:
            self._label_layer.request_labels(target, style, pixel_ratio)
        if not self._base_layer.is_complete(viewport, pixel_ratio):
            painter.fillRect(0, 0, viewport.width, viewport.height, QColor(style.land))
        self._base_layer.paint(painter, viewport, pixel_ratio)
        self._label_layer.paint(painter, viewport, occupied_boxes)

    def _get_online_level(self, zoom: float) -> int:
        return math.floor(min(zoom + 0.4, MAX_SATELLITE_LEVEL if self.settings.is_satellite else math.inf))

    def _get_tile_loader(self, pixel_ratio: float) -> Callable[[int, int, int], bytes]:
        if not self._tile_loader:
            url_template = SATELLITE_URL_TEMPLATE if self.settings.is_satellite else self.settings.url_template
            self._tile_loader = self._maps.create_tile_loader(url_template, high_dpi=pixel_ratio > 1)
            start_job(self, lambda _: self._maps.trim_tile_cache(), lambda _: None, self.failed.emit)
        return self._tile_loader

    def _on_street_failure(self, message: str) -> None:
        if not self._retry_timer.isActive():
            self._retry_timer.start()
            self.streets_failed.emit(f"The offline map is shown because online tiles failed to load: {message}.")

    def _retry_streets(self) -> None:
        self._retry_timer.stop()
        self.streets_failed.emit("")
        self._street_layer.retry_failed_tiles()
