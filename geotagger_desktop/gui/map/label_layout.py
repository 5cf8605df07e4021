"""Selects non-overlapping place labels for a viewport and renders them."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPainterPath

from geotagger_desktop.geo.mercator import EQUATOR_KM, project_to_mercator
from geotagger_desktop.geo.place_table import PlaceKind, PlaceTable
from geotagger_desktop.gui.map.painting import create_round_pen, create_transparent_image
from geotagger_desktop.gui.map.style import MapStyle
from geotagger_desktop.gui.map.viewport import Viewport
from geotagger_desktop.model.arrays import FloatArray, IntArray

CELL_PIXELS = 56
"""Only the highest-ranked place in each grid cell of this width is a candidate."""
LABEL_MARGINS = (14, 11)
MAX_LINE_LENGTH = 18
"""Longer names are wrapped."""
DOT_Y = 5


@dataclass(frozen=True, eq=False)
class LabelLayout:
    points: FloatArray
    boxes: FloatArray
    """Shape (n, 4): left, top, right and bottom, in pixels relative to each point."""
    images: list[QImage]


def compute_label_layout(table: PlaceTable, viewport: Viewport, style: MapStyle, pixel_ratio: float) -> LabelLayout:
    """Place labels greedily by rank. The result depends mostly on the zoom, so it is stable during panning."""
    rows, points = _select_candidates(table, viewport)
    pixels, placed_boxes = viewport.to_screen(points), np.empty((len(rows), 4))
    labels: list[tuple[int, _TextLayout]] = []
    for index, row in enumerate(rows.tolist()):
        text_layout = _TextLayout.from_name(
            table.names[row], PlaceKind(table.kinds[row]), _compute_prominence(table.importance[row], viewport)
        )
        (x, y), (left, top, right, bottom), other_boxes = pixels[index], text_layout.box, placed_boxes[: len(labels)]
        margin_x, margin_y = LABEL_MARGINS
        overlaps_x = (other_boxes[:, 0] < x + right + margin_x) & (other_boxes[:, 2] > x + left - margin_x)
        if not (
            overlaps_x & (other_boxes[:, 1] < y + bottom + margin_y) & (other_boxes[:, 3] > y + top - margin_y)
        ).any():
            placed_boxes[len(labels)] = x + left, y + top, x + right, y + bottom
            labels.append((index, text_layout))
    return LabelLayout(
        points[[index for index, _ in labels]],
        np.array([text_layout.box for _, text_layout in labels]).reshape(-1, 4),
        [_render_label(text_layout, style, pixel_ratio) for _, text_layout in labels],
    )


def _compute_min_importance(zoom: float) -> float:
    return float(np.interp(zoom, (2, 4, 6, 8, 10, 11.5), (7.3, 6.2, 5.1, 4.2, 3.3, 2)))


def _compute_prominence(importance: float, viewport: Viewport) -> int:
    min_importance = _compute_min_importance(viewport.zoom)
    return int(importance > max(min_importance + 0.9, 4.9)) + int(importance > max(min_importance + 1.6, 5.7))


def _select_candidates(table: PlaceTable, viewport: Viewport) -> tuple[IntArray, FloatArray]:
    """Return candidate rows and their (n, 2) Mercator points by descending rank.

    Towns qualify by importance, and areas by their size on screen.
    """
    (south, west, north, east), zoom = viewport.bounds, viewport.zoom
    rows = np.flatnonzero((table.lats >= south) & (table.lats <= north))
    rows = rows[(table.lons[rows] - west) % 360 <= ((east - west) % 360 or 360)]
    rows = rows[(table.kinds[rows] != PlaceKind.TOWN) | (table.importance[rows] >= _compute_min_importance(zoom))]
    kinds, importance = table.kinds[rows], table.importance[rows]
    radii_pixels = (
        table.radii_km[rows] * viewport.scale / EQUATOR_KM / np.cos(np.radians(table.lats[rows].clip(-80, 80)))
    )
    # Archipelagos have a large radius, but should not be labeled at low zoom.
    is_large = (radii_pixels > 13) & ((table.populations[rows] > 1e6) | (zoom >= 3)) | (zoom >= 5)
    ranks = np.choose(
        kinds,
        [
            np.where(is_large & (radii_pixels < 420) & (zoom < 9), importance + np.where(zoom < 5, 9, 0.5), 0),
            np.where(
                (radii_pixels > 50) & (radii_pixels < 220) & (4 <= zoom < 8), _compute_min_importance(zoom) + 0.3, 0
            ),
            importance,
            np.where(zoom >= 11, np.minimum(importance, 4) - 0.5, 0),
            np.where(
                (zoom >= 12) | ((radii_pixels > 14) & (zoom >= 7)) | ((zoom >= 9) & (table.town_rows[rows] < 0)),
                importance,
                0,
            ),
            np.where((radii_pixels > 45) & (radii_pixels < 300) & (zoom >= 4), _compute_min_importance(zoom) + 0.1, 0),
            np.where((radii_pixels > 40) & (radii_pixels < 500), _compute_min_importance(zoom) + 0.4, 0),
        ],
    )
    order = np.argsort(-ranks, kind="stable")[: np.count_nonzero(ranks)]
    points = project_to_mercator(table.lats[rows[order]], table.lons[rows[order]])
    best_indices = np.sort(
        np.unique((points * viewport.scale // (CELL_PIXELS, CELL_PIXELS / 2)) @ (1, 2**24), return_index=True)[1]
    )
    return rows[order[best_indices]], points[best_indices]


@dataclass(frozen=True, eq=False)
class _TextLayout:
    kind: PlaceKind
    font: QFont
    lines: list[tuple[QPointF, str]]
    box: tuple[int, int, int, int]

    @property
    def has_dot(self) -> bool:
        return self.kind in (PlaceKind.TOWN, PlaceKind.LANDMARK)

    @staticmethod
    @lru_cache(maxsize=4096)
    def from_name(name: str, kind: PlaceKind, prominence: int) -> _TextLayout:
        """Lay out `name`. It goes below its dot, because markers are drawn above their position."""
        font = _create_font(kind, prominence)
        metrics = QFontMetricsF(font)
        texts = _wrap_name(name.upper() if kind <= PlaceKind.REGION else name)
        widths, leading = [metrics.horizontalAdvance(text) for text in texts], font.pixelSize() + 2
        has_dot = kind in (PlaceKind.TOWN, PlaceKind.LANDMARK)
        top = 3 if has_dot else -leading * len(texts) // 2
        lines = [
            (QPointF(-width / 2, top + leading * (index + 1) - 3), text)
            for index, (text, width) in enumerate(zip(texts, widths, strict=True))
        ]
        half_width = math.ceil(max(widths) / 2) + 3
        return _TextLayout(
            kind, font, lines, (-half_width, -DOT_Y if has_dot else top - 2, half_width, top + leading * len(texts) + 3)
        )


def _create_font(kind: PlaceKind, prominence: int) -> QFont:
    font = QFont()
    font.setPixelSize({PlaceKind.TOWN: (11, 12, 14)[prominence], PlaceKind.REGION: 10}.get(kind, 11))
    if kind is PlaceKind.COUNTRY or (kind is PlaceKind.TOWN and prominence):
        font.setWeight(QFont.Weight.DemiBold)
    if kind <= PlaceKind.REGION:
        font.setLetterSpacing(QFont.SpacingType.AbsoluteSpacing, 0.8)
    font.setItalic(kind >= PlaceKind.NATURE)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def _wrap_name(name: str) -> list[str]:
    spaces = [index for index, character in enumerate(name) if character == " "]
    if len(name) <= MAX_LINE_LENGTH * (0.7 if name.isupper() else 1) or not spaces:
        return [name]
    split_index = min(spaces, key=lambda index: abs(index - len(name) / 2))
    return [name[:split_index], name[split_index + 1 :]]


@lru_cache(maxsize=1024)
def _render_label(text_layout: _TextLayout, style: MapStyle, pixel_ratio: float) -> QImage:
    colours = {PlaceKind.TOWN: style.town_label, PlaceKind.WATER: style.water_label}
    color = colours.get(
        text_layout.kind, style.landmark_label if text_layout.kind >= PlaceKind.LANDMARK else style.area_label
    )
    left, top, right, bottom = text_layout.box
    image = create_transparent_image(math.ceil((right - left) * pixel_ratio), math.ceil((bottom - top) * pixel_ratio))
    image.setDevicePixelRatio(pixel_ratio)
    path = QPainterPath()
    for start, text in text_layout.lines:
        path.addText(start, text_layout.font, text)
    if text_layout.has_dot:
        path.addEllipse(QPointF(), 2.1, 2.1)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(-left, -top)
        if text_layout.kind is not PlaceKind.WATER:
            painter.strokePath(path, create_round_pen(style.halo, 2.8, 0.8))
        path.setFillRule(Qt.FillRule.WindingFill)
        painter.fillPath(path, QColor(color))
    return image
