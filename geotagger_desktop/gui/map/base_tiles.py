"""Renders tiles of the offline base map."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QBrush, QColor, QImage, QPainter

from geotagger_desktop.geo.base_map import BaseMap, MapLayer
from geotagger_desktop.geo.polylines import Polylines
from geotagger_desktop.gui.map.painting import (
    create_round_pen,
    create_translucent_color,
    fill_rings,
    stroke_polylines,
    to_tile_pixels,
)
from geotagger_desktop.gui.map.style import MapStyle
from geotagger_desktop.gui.map.tile_layer import TileKey
from geotagger_desktop.gui.map.viewport import TILE_SIZE

SEA_RING = np.array([(-1.0, -1), (2, -1), (2, 2), (-1, 2)])
"""A ring around a tile, in tile units. With the land rings as holes, it fills the sea."""
MEAN_RELIEF_COLOR = (232, 235, 220)
# Keyed by zoom. Natural Earth's lines are accurate to about 1 km, so they fade out at high zoom.
RELIEF_CONTRAST = {6.5: 1, 9: 0.55, 11.5: 0}
LAYER_OPACITIES: dict[MapLayer, dict[float, float]] = {
    MapLayer.URBAN_AREAS: {4.5: 0, 6.5: 0.9, 11: 0.9, 13: 0},
    MapLayer.RIVERS: {2: 0.7, 5: 1, 10: 1, 12: 0},
    MapLayer.ROADS: {6: 0, 7.5: 0.85, 10.5: 0.85, 12: 0},
    MapLayer.MAIN_ROADS: {5.5: 0, 7: 0.9, 10.5: 0.9, 12: 0},
    MapLayer.REGION_BORDERS: {3.5: 0, 5: 0.3, 10: 0.35, 12: 0},
    MapLayer.BORDERS: {1: 0.5, 5: 0.8, 11: 0.8, 14: 0},
}
LINE_WIDTHS: dict[MapLayer, dict[float, float]] = {
    MapLayer.RIVERS: {3: 0.6, 11: 2},
    MapLayer.ROADS: {6: 0.6, 11: 1.8},
    MapLayer.MAIN_ROADS: {6: 0.7, 11: 2.4},
    MapLayer.REGION_BORDERS: {4: 0.7, 9: 1},
    MapLayer.BORDERS: {2: 0.6, 8: 1.4},
}


@dataclass(frozen=True, slots=True)
class BaseTileRenderer:
    base_map: BaseMap
    style: MapStyle

    def __call__(self, tile: TileKey, size_pixels: int, pixel_ratio: float) -> QImage:
        style, zoom = self.style, tile.level + math.log2(size_pixels / pixel_ratio / TILE_SIZE)
        pixel_size = (tile.box.right - tile.box.left) / size_pixels * pixel_ratio

        def get_layer_polylines(layer: MapLayer) -> Polylines:
            box = tile.box if layer.is_filled else tile.box.expand(2 * pixel_size)
            return to_tile_pixels(self.base_map.get_polylines(layer, box, pixel_size), tile.box, size_pixels)

        image = QImage(size_pixels, size_pixels, QImage.Format.Format_RGB32)
        image.fill(QColor(style.water))
        if not (land := get_layer_polylines(MapLayer.LAND)):
            return image
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(image.rect(), self._create_land_brush(tile, size_pixels, pixel_ratio, zoom))
            if opacity := _interpolate_stops(LAYER_OPACITIES[MapLayer.URBAN_AREAS], zoom):
                fill_rings(
                    painter,
                    get_layer_polylines(MapLayer.URBAN_AREAS),
                    create_translucent_color(style.urban_area, opacity),
                )
            sea = Polylines.concatenate([land, Polylines.from_lengths(SEA_RING * size_pixels, np.array([4]))])
            for water in (sea, *map(get_layer_polylines, (MapLayer.LAKES, MapLayer.INLETS, MapLayer.WIDE_RIVERS))):
                fill_rings(painter, water, QColor(style.water))
            colors = style.water, style.road, style.main_road, style.border, style.border
            for layer, color in zip(LINE_WIDTHS, colors, strict=True):
                if opacity := _interpolate_stops(LAYER_OPACITIES[layer], zoom):
                    stroke_polylines(
                        painter,
                        get_layer_polylines(layer),
                        create_round_pen(color, _interpolate_stops(LINE_WIDTHS[layer], zoom) * pixel_ratio, opacity),
                    )
        return image

    def _create_land_brush(self, tile: TileKey, size_pixels: int, pixel_ratio: float, zoom: float) -> QBrush:
        land = QColor(self.style.land)
        if not (contrast := self.style.relief_contrast * _interpolate_stops(RELIEF_CONTRAST, zoom)):
            return QBrush(land)
        offsets = np.array([land.red(), land.green(), land.blue()]) - contrast * np.array(MEAN_RELIEF_COLOR)
        matrix = tuple(np.c_[contrast * np.eye(3), offsets].ravel().tolist())
        logical_size = round(size_pixels / pixel_ratio)
        colors = self.base_map.render_relief(tile.box, logical_size).convert("RGB", matrix).tobytes()
        image = QImage(colors, logical_size, logical_size, 3 * logical_size, QImage.Format.Format_RGB888)
        return QBrush(image.convertToFormat(QImage.Format.Format_RGB32).scaled(size_pixels, size_pixels))


def _interpolate_stops(stops: dict[float, float], zoom: float) -> float:
    return float(np.interp(zoom, list(stops), list(stops.values())))
