"""Places and draws the labels of one tile. A label lies wholly inside its tile, so none is cut at an edge."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QTransform

from geotagger_desktop.geo.polylines import Polylines
from geotagger_desktop.geo.vector_tile import GeometryType, TileFeature
from geotagger_desktop.gui.map.painting import create_path, create_round_pen
from geotagger_desktop.gui.map.vector import style
from geotagger_desktop.model.arrays import FloatArray

CELL_PIXELS = 4
MAX_NAME_LENGTH, MAX_LINE_LENGTH = 60, 16
MAX_TOTAL_TURN, MAX_LOCAL_TURN = math.radians(70), math.radians(11)
"""The limits on a line's change of direction under a label: overall, and in `CELL_PIXELS`."""
MIN_REPEAT_PIXELS = 320
MAX_NEIGHBORHOOD_ZOOM, MIN_MINOR_STREET_ZOOM = 16.5, 15
OUTLINE_SCALE = 4
"""Glyphs are flattened to polygons at this magnification."""


class TileLabeler:
    """Coordinates are logical pixels. Labels are placed greedily, in order of importance."""

    def __init__(self, painter: QPainter, size: float, zoom: float, is_dark: bool) -> None:
        self._painter, self._size, self._zoom, self._is_dark = painter, size, zoom, is_dark
        self._is_occupied = np.zeros((math.ceil(size / CELL_PIXELS),) * 2, bool)

    def draw_labels(self, features: Sequence[TileFeature]) -> None:
        points = sorted(
            (each for each in features if each.geometry_type is GeometryType.POINT and _get_name(each)), key=_get_rank
        )
        for feature in points:
            is_town = feature.properties.get("kind") == "locality"
            if feature.layer == "places" and self._zoom < MAX_NEIGHBORHOOD_ZOOM and _get_rank(feature) <= self._zoom:
                font = self._create_font(15 if is_town else 12, QFont.Weight.DemiBold)
                self._draw_point_label(feature, font, style.PLACE_TEXT, has_dot=False)
        sights = [each for each in points if each.layer == "pois" and style.get_point_style(each).min_zoom < 15]
        self._draw_points_of_interest(sights)
        self._draw_street_names(features)
        self._draw_points_of_interest(
            [each for each in points if each.layer == "pois" and style.get_point_style(each).min_zoom >= 15]
        )
        for feature in points:
            if feature.layer == "water" and _get_rank(feature) <= self._zoom:
                self._draw_point_label(feature, self._create_font(11), style.WATER_TEXT, has_dot=False)

    def _draw_points_of_interest(self, features: Sequence[TileFeature]) -> None:
        for feature in features:
            point_style = style.get_point_style(feature)
            if max(point_style.min_zoom, _get_rank(feature)) <= self._zoom:
                self._draw_point_label(feature, self._create_font(11), point_style.color, has_dot=True)

    def _draw_point_label(self, feature: TileFeature, font: QFont, color: style.Color, *, has_dot: bool) -> None:
        x, y = feature.parts[0][0].tolist()
        metrics, lines = QFontMetricsF(font), textwrap.wrap(_get_name(feature), MAX_LINE_LENGTH, break_long_words=False)
        line_widths, line_height = [metrics.horizontalAdvance(line) for line in lines], font.pixelSize() + 1
        width, height = max(line_widths), line_height * len(lines)
        offsets = [(-width / 2, 5), (7, -height / 2), (-width - 7, -height / 2), (-width / 2, -height - 6)]
        for dx, dy in offsets if has_dot else [(-width / 2, -height / 2), *offsets]:
            if self._reserve([QRectF(x + dx, y + dy, width, height).united(QRectF(x - 3, y - 3, 6, 6))], margin=5):
                path = QPainterPath()
                for index, (line, line_width) in enumerate(zip(lines, line_widths, strict=True), 1):
                    path.addText(x + dx + (width - line_width) / 2, y + dy + index * line_height - 2, font, line)
                if has_dot:
                    path.addEllipse(QPointF(x, y), 3, 3)
                self._fill_text(path, color)
                return

    def _draw_street_names(self, features: Sequence[TileFeature]) -> None:
        parts_by_street: dict[tuple[int, str, style.Color], list[FloatArray]] = defaultdict(list)
        for feature in features:
            line_style = style.get_shape_style(feature)
            is_visible = feature.properties.get("kind") in ("highway", "major_road", "river")
            is_visible |= self._zoom >= MIN_MINOR_STREET_ZOOM
            is_visible &= feature.properties.get("kind") != "rail" and not feature.properties.get("is_tunnel")
            if isinstance(line_style, style.LineStyle) and is_visible and (name := _get_name(feature)):
                color = style.WATER_TEXT if feature.layer == "water" else style.STREET_TEXT
                parts_by_street[-line_style.order, name, color] += feature.parts
        font = self._create_font(11 if self._zoom < 17.5 else 12)
        for (_, name, color), parts in sorted(parts_by_street.items(), key=lambda item: item[0]):
            width, centers = QFontMetricsF(font).horizontalAdvance(name), list[FloatArray]()
            for line in _join_lines(parts):
                for baseline in _find_baselines(line, width, self._size):
                    center = baseline[len(baseline) // 2]
                    boxes = (QRectF(x - 4, y - 4, 8, 8) for x, y in baseline[::2].tolist())
                    is_repeat = any(math.dist(center, other) < MIN_REPEAT_PIXELS for other in centers)
                    if not is_repeat and self._reserve(list(boxes), margin=2):
                        centers.append(center)
                        self._fill_text(_bend_text(name, font, baseline), color)

    def _reserve(self, boxes: Sequence[QRectF], margin: float) -> bool:
        """Mark `boxes` and their margins as occupied and return True, if they are all free and inside the tile."""
        tile = QRectF(2, 2, self._size - 4, self._size - 4)
        if not all(tile.contains(box) and not self._is_occupied[_get_cells(box, 0)].any() for box in boxes):
            return False
        for box in boxes:
            self._is_occupied[_get_cells(box, margin)] = True
        return True

    def _create_font(self, pixel_size: int, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
        font = QFont(self._painter.font())
        font.setPixelSize(pixel_size)
        font.setWeight(weight)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        return font

    def _fill_text(self, path: QPainterPath, color: style.Color) -> None:
        path.setFillRule(Qt.FillRule.WindingFill)
        self._painter.strokePath(path, create_round_pen(style.HALO.get(self._is_dark), 2.6, 0.9))
        self._painter.fillPath(path, QColor(color.get(self._is_dark)))


def _get_name(feature: TileFeature) -> str:
    """Return the local name, or the English one if the local one is not in Latin script."""
    properties = feature.properties
    name = ("script" in properties and properties.get("name:en")) or properties.get("name", "")
    return " ".join(str(name).split())[:MAX_NAME_LENGTH]


def _get_rank(feature: TileFeature) -> float:
    return float(feature.properties.get("min_zoom", 0))


def _get_cells(box: QRectF, margin: float) -> tuple[slice, slice]:
    left, top, right, bottom = (
        max(int(edge / CELL_PIXELS), 0)
        for edge in (box.left() - margin, box.top() - margin, box.right() + margin, box.bottom() + margin)
    )
    return slice(top, bottom + 1), slice(left, right + 1)


def _join_lines(parts: Sequence[FloatArray]) -> Iterator[FloatArray]:
    """Yield `parts`, with those that share an end point concatenated."""
    remaining = [(tuple(part[0].tolist()), tuple(part[-1].tolist()), part) for part in parts]
    while remaining:
        line = remaining.pop()[2]
        for _ in range(2):
            end = tuple(line[-1].tolist())
            while (index := next((i for i, each in enumerate(remaining) if end in each[:2]), None)) is not None:
                first, last, part = remaining.pop(index)
                line, end = np.vstack([line, part if first == end else part[::-1]]), last if first == end else first
            line = line[::-1]
        yield line


def _find_baselines(line: FloatArray, width: float, tile_size: float) -> Iterator[FloatArray]:
    """Yield smooth left-to-right sections of `line` for a text of `width`, straightest first, a point per cell."""
    distances = np.concatenate([[0], np.hypot(*np.diff(line, axis=0).T).cumsum()])
    samples, count = np.arange(0, distances[-1], CELL_PIXELS), math.ceil(width / CELL_PIXELS) + 2
    if len(samples) < count + 4:
        return
    points = np.column_stack([np.convolve(np.interp(samples, distances, axis), [0.2] * 5, "valid") for axis in line.T])
    steps = np.diff(points, axis=0)
    turns = np.abs(np.diff(np.unwrap(np.arctan2(steps[:, 1], steps[:, 0]))))
    turns[((points[1:-1] < 0) | (points[1:-1] > tile_size)).any(axis=1)] = np.inf
    windows = np.lib.stride_tricks.sliding_window_view(turns, max(count - 2, 1))[::4]
    total_turns = np.where(windows.max(axis=1) < MAX_LOCAL_TURN, windows.sum(axis=1), np.inf)
    for index in np.argsort(total_turns, kind="stable")[: np.count_nonzero(total_turns < MAX_TOTAL_TURN)]:
        baseline = points[4 * index : 4 * index + count]
        yield baseline if baseline[0, 0] <= baseline[-1, 0] else baseline[::-1]


def _bend_text(text: str, font: QFont, baseline: FloatArray) -> QPainterPath:
    """Return the outline of `text` along `baseline`. Bending the outline keeps the shaping of joined scripts."""
    path = QPainterPath()
    path.addText(CELL_PIXELS / 2, 0.35 * font.pixelSize(), font, text)
    polygons = path.toSubpathPolygons(QTransform.fromScale(OUTLINE_SCALE, OUTLINE_SCALE))
    if not (
        rows := [(point.x(), point.y(), not index) for each in polygons for index, point in enumerate(each.toList())]
    ):
        return path
    along, across, is_start = np.transpose(rows)
    indexes, tangents = along / OUTLINE_SCALE / CELL_PIXELS, np.gradient(baseline, axis=0) / CELL_PIXELS
    x, y, dx, dy = (np.interp(indexes, np.arange(len(baseline)), axis) for axis in (*baseline.T, *tangents.T))
    offsets = across / OUTLINE_SCALE
    return create_path(Polylines(np.column_stack([x - dy * offsets, y + dx * offsets]), is_start.astype(bool)))
