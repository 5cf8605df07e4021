"""Draws one tile from the installed archives. This module runs in a worker process."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QImage, QPainter

from geotagger_desktop.geo.polylines import Polylines
from geotagger_desktop.geo.tile_archive import TileArchive
from geotagger_desktop.geo.vector_tile import TileFeature, decode_vector_tile
from geotagger_desktop.gui.map.painting import create_path, create_round_pen, stroke_polylines
from geotagger_desktop.gui.map.vector import style
from geotagger_desktop.gui.map.vector.labels import TileLabeler
from geotagger_desktop.gui.map.viewport import TILE_SIZE
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.street_map import InstalledMap

IMAGE_FORMAT = QImage.Format.Format_RGB32
MARGIN_PIXELS = 40
"""A feature this far outside the tile may reach into it with its stroke."""
MAX_OVERZOOM_LEVELS = 5
MIN_OUTLINE_ZOOM, MIN_CASING_WIDTH = 16, 1.5


class DrawRequest(NamedTuple):
    maps: tuple[InstalledMap, ...]
    tile: tuple[int, int, int]
    size_pixels: int
    pixel_ratio: float
    is_dark: bool
    font_family: str
    platform_name: str


def draw_tile(request: DrawRequest) -> bytes:
    """Return the pixels in `IMAGE_FORMAT`, or no bytes if no archive has the tile."""
    _start_application(request.platform_name)
    size = request.size_pixels / request.pixel_ratio
    if (features := _load_features(request.maps, request.tile, size)) is None:
        return b""
    zoom = request.tile[0] + math.log2(size / TILE_SIZE)
    image = QImage(request.size_pixels, request.size_pixels, IMAGE_FORMAT)
    image.fill(QColor(style.WATER.get(request.is_dark)))
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(request.pixel_ratio, request.pixel_ratio)
        painter.setFont(QFont(request.font_family))
        _draw_shapes(painter, features, zoom, request.is_dark)
        TileLabeler(painter, size, zoom, request.is_dark).draw_labels(features)
    return bytes(image.constBits())


@cache
def _start_application(platform_name: str) -> object:
    """Fonts need an application object, and the window's platform has the window's fonts."""
    return QGuiApplication.instance() or QGuiApplication(["", "-platform", platform_name])


@cache
def _open_archive(installed_map: InstalledMap) -> TileArchive:
    return TileArchive.from_file(installed_map.path)


@lru_cache(12)
def _decode_tile(archive: TileArchive, zoom: int, x: int, y: int) -> tuple[list[TileFeature], FloatArray] | None:
    """Return a tile's features and their bounding boxes, of shape (n, 2, 2), or None if `archive` lacks the tile."""
    if (content := archive.read_tile(zoom, x, y)) is None:
        return None
    features = decode_vector_tile(content)
    points = (np.concatenate(feature.parts) for feature in features)
    return features, np.array([(each.min(axis=0), each.max(axis=0)) for each in points]).reshape(-1, 2, 2)


def _load_features(maps: Sequence[InstalledMap], tile: tuple[int, int, int], size: float) -> list[TileFeature] | None:
    """Return the features near `tile` in logical pixels, from the most detailed archive that has it."""
    level, x, y = tile
    for archive in sorted(map(_open_archive, maps), key=lambda each: -each.max_zoom):
        shift = max(level - archive.max_zoom, 0)
        if shift <= MAX_OVERZOOM_LEVELS and (decoded := _decode_tile(archive, level - shift, x >> shift, y >> shift)):
            scale, origin = size * 2**shift, np.array([x % 2**shift, y % 2**shift]) * size
            features, boxes = decoded[0], decoded[1] * scale - origin
            is_near = ((boxes[:, 1] > -MARGIN_PIXELS) & (boxes[:, 0] < size + MARGIN_PIXELS)).all(axis=1)
            return [
                features[index]._replace(parts=[part * scale - origin for part in features[index].parts])
                for index in np.flatnonzero(is_near)
            ]
    return None


def _draw_shapes(painter: QPainter, features: Sequence[TileFeature], zoom: float, is_dark: bool) -> None:
    parts_by_style: dict[style.AreaStyle | style.LineStyle, list[FloatArray]] = defaultdict(list)
    for feature in features:
        if shape_style := style.get_shape_style(feature):
            parts_by_style[shape_style] += feature.parts
    shapes = {each: _concatenate(parts_by_style[each]) for each in sorted(parts_by_style, key=lambda each: each.order)}
    casings = {each: lines for each, lines in shapes.items() if isinstance(each, style.LineStyle) and each.casing}
    for shape_style, polylines in shapes.items():
        if isinstance(shape_style, style.AreaStyle):
            _fill_areas(painter, polylines, shape_style, zoom, is_dark)
            continue
        if shape_style in casings:  # All casings go below all roads, so that junctions are open.
            for road_style, lines in casings.items():
                if road_style.casing and (width := road_style.get_width(zoom)) >= MIN_CASING_WIDTH:
                    stroke_polylines(painter, lines, create_round_pen(road_style.casing.get(is_dark), width + 1.6))
            casings = {}
        if (width := shape_style.get_width(zoom)) >= style.MIN_LINE_WIDTH:
            pen = create_round_pen(shape_style.color.get(is_dark), width)
            if shape_style.dashes:
                pen.setDashPattern(shape_style.dashes)
                pen.setCapStyle(Qt.PenCapStyle.FlatCap)
            stroke_polylines(painter, polylines, pen)


def _fill_areas(painter: QPainter, rings: Polylines, area_style: style.AreaStyle, zoom: float, is_dark: bool) -> None:
    if zoom >= area_style.min_zoom:
        path = create_path(rings)
        path.setFillRule(Qt.FillRule.WindingFill)
        painter.fillPath(path, QColor(area_style.color.get(is_dark)))
        if area_style.outline and zoom >= MIN_OUTLINE_ZOOM:
            stroke_polylines(painter, rings, create_round_pen(area_style.outline.get(is_dark), 0.8))


def _concatenate(parts: Sequence[FloatArray]) -> Polylines:
    points = np.concatenate(parts)
    is_start = np.zeros(len(points), bool)
    is_start[np.cumsum([0, *map(len, parts[:-1])])] = True
    return Polylines(points, is_start)
