"""Draws the uncertainty circles of the selected photos, and buttons for an estimate's alternatives."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen
from PySide6.QtWidgets import QPushButton, QWidget

from geotagger_desktop.geo.mercator import project_to_mercator
from geotagger_desktop.geo.polylines import BoundingBox, Polylines
from geotagger_desktop.gui.map.button_layout import find_free_rect
from geotagger_desktop.gui.map.painting import create_translucent_color, fill_rings, stroke_polylines
from geotagger_desktop.gui.map.photo_layer import HIT_RECT, Marker
from geotagger_desktop.gui.map.viewport import Viewport
from geotagger_desktop.gui.widgets.factories import create_button, escape_mnemonics, format_tooltip
from geotagger_desktop.gui.widgets.theme import ThemeColors
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.distance import KM_PER_DEGREE, compute_destination, compute_distance_km, wrap_longitude
from geotagger_desktop.model.estimates import LocationCandidate, LocationEstimate
from geotagger_desktop.model.location import Location, LocationOrigin, Point, format_distance
from geotagger_desktop.model.photo_state import PhotoState

MAX_SAMPLED_PHOTOS = 500
MAX_CIRCLES = 6
MAX_RADIUS_KM = 9000
BEARINGS = np.linspace(0, 360, 145)
CONTROL_MARGINS = (52, 54, -52, -24)
ARROWS = "→↘↓↙←↖↑↗"


def project_circle(location: Location) -> FloatArray:
    """Return the circle of `location` as a closed (n, 2) Mercator ring. Around a pole it follows the map edge."""
    radius_km = min(location.radius_km, MAX_RADIUS_KM)
    lats, lons = compute_destination(location.lat, location.lon, BEARINGS, radius_km)
    lons = wrap_longitude(lons - location.lon)
    if abs(location.lat) + radius_km / KM_PER_DEGREE >= 90:
        order, pole = np.argsort(lons), np.copysign(90, location.lat)
        lats, lons = lats[order], lons[order]
        lats, lons = np.r_[pole, lats[0], lats, lats[-1], pole], np.r_[-180, -180, lons, 180, 180]
    return project_to_mercator(lats, lons + location.lon)


def paint_circle(
    painter: QPainter, viewport: Viewport, center: Point, ring: FloatArray, pen: QPen, brush: QBrush | QColor
) -> None:
    """Paint `ring`, the result of `project_circle` for a circle around `center`, clipped to the view."""
    view = BoundingBox(0, 0, viewport.width, viewport.height).expand(4)
    pixels = (ring - project_to_mercator(*center)) * viewport.scale + viewport.point_to_pixel(center)
    outline = Polylines.from_lengths(pixels, np.array([len(pixels)]))
    rings = Polylines.concatenate(
        [outline.translate_x(world_offset * viewport.scale) for world_offset in (-1, 0, 1)]
    ).select_intersecting(view, 6)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    fill_rings(painter, rings.clip_rings(view), brush)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    stroke_polylines(painter, rings.clip_lines(view), pen)


class UncertaintyLayer:
    def __init__(
        self, parent: QWidget, format_title: Callable[[Location], str], on_selected: Callable[[Location], Any]
    ) -> None:
        self._parent, self._format_title, self._on_selected = parent, format_title, on_selected
        self._circles: list[tuple[Location, FloatArray]] = []
        self._alternatives: tuple[LocationCandidate, ...] = ()
        self._titles: list[str] = []
        self.buttons: list[QPushButton] = []
        self.get_reviewed_estimate: Callable[[], LocationEstimate | None] = lambda: None
        """Returns the estimate whose alternatives are offered if several estimates are selected."""

    def set_photos(self, selected: Iterable[PhotoState]) -> None:
        states = sorted(selected, key=lambda state: state.id)
        imprecise_locations = {location for state in states if (location := state.location) and location.radius_km}
        self._circles = [(location, project_circle(location)) for location in _select_distinct(imprecise_locations)]
        estimates = [state.estimate for state in states if state.estimate and not state.photo.metadata.location]
        # Accepting an alternative moves all selected estimates, so they must be at the same place.
        is_single_place = len(_select_distinct({estimate.location for estimate in estimates}, merge_ratio=1)) == 1
        alternatives = (self.get_reviewed_estimate() or estimates[0]).alternatives if is_single_place else ()
        if alternatives != self._alternatives:
            self._create_buttons(alternatives)

    def update_layout(self, viewport: Viewport, theme: ThemeColors, markers: Sequence[Marker]) -> None:
        """Position the buttons clear of the selected `markers` and, if there is room nearby, of the others.

        The button of an off-screen alternative is at the edge, with a direction arrow.
        """
        available_rect = self._parent.rect().adjusted(*CONTROL_MARGINS)
        boxes = np.array([HIT_RECT.translated(marker.anchor).getCoords() for marker in markers]).reshape(-1, 4)
        is_selected = np.array([marker.state.selected_count > 0 for marker in markers], bool)
        dots = np.array([viewport.point_to_pixel(each.location.point) * 2 for each in self._alternatives])
        hard_boxes = np.vstack([boxes[is_selected], dots.reshape(-1, 4) + np.array([-7, -7, 7, 7])])
        style_sheet = (
            f"QPushButton {{ background: {theme.surface}; color: {theme.text}; border: 1px dashed {theme.estimate};"
            f" border-radius: 10px; padding: 3px 9px; }} QPushButton:hover, QPushButton:focus"
            f" {{ border: 1px solid {theme.estimate}; background: {theme.raised}; }}"
        )
        for alternative, title, button in zip(self._alternatives, self._titles, self.buttons, strict=True):
            x, y = viewport.point_to_pixel(alternative.location.point)
            east, south = x - viewport.width / 2, y - viewport.height / 2
            edge_ratio = max(abs(east) / viewport.width, abs(south) / viewport.height) * 2
            arrow = ARROWS[round(np.arctan2(south, east) / (np.pi / 4)) % 8] + " " if edge_ratio > 1 else ""
            if button.styleSheet() != style_sheet:
                button.setStyleSheet(style_sheet)
            button.setText(arrow + title)
            rect = QRect(QPoint(), button.sizeHint())
            x, y = (
                (viewport.width / 2 + east / edge_ratio, viewport.height / 2 + south / edge_ratio) if arrow else (x, y)
            )
            rect.moveCenter(QPoint(round(x), round(y) + 9 + rect.height() // 2))
            rect = find_free_rect(rect, available_rect, hard_boxes, boxes[~is_selected])
            hard_boxes = np.vstack([hard_boxes, np.array(rect.adjusted(-2, -2, 3, 3).getCoords())])
            button.setGeometry(rect)
            button.show()

    def paint(self, painter: QPainter, viewport: Viewport, theme: ThemeColors) -> None:
        fill_opacity = (0.06 if theme.is_dark else 0.1) / max(len(self._circles), 1) ** 0.5
        for location, points in self._circles:
            is_estimated = location.origin is LocationOrigin.ESTIMATED
            color = theme.estimate if is_estimated else theme.accent
            pen = QPen(QColor(color), 1.5, Qt.PenStyle.DashLine if is_estimated else Qt.PenStyle.SolidLine)
            paint_circle(painter, viewport, location.point, points, pen, create_translucent_color(color, fill_opacity))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(theme.estimate), 2.2))
        painter.setBrush(QColor(theme.surface))
        for alternative, button in zip(self._alternatives, self.buttons, strict=True):
            dot = QPointF(*viewport.point_to_pixel(alternative.location.point))
            if self._parent.rect().toRectF().contains(dot):
                painter.drawLine(dot, QPointF(button.geometry().center()))
                painter.drawEllipse(dot, 5, 5)

    def _create_buttons(self, alternatives: tuple[LocationCandidate, ...]) -> None:
        for button in self.buttons:
            button.hide()
            button.deleteLater()
        self._alternatives, self._titles, self.buttons = alternatives, [], []
        for alternative in alternatives:
            location, probability_text = alternative.location, f"{max(alternative.probability, 0.01):.0%}"
            name = self._format_title(location).partition(", ")[0]
            self._titles.append(escape_mnemonics(f"{name}? {probability_text}"))
            button = create_button("", partial(self._on_selected, location))
            button.setParent(self._parent)
            button.setCursor(Qt.CursorShape.PointingHandCursor)
            button.setAccessibleName(f"Take the runner-up: {name}, {probability_text} likely")
            button.setToolTip(format_tooltip(f"Move the photos here, to within {format_distance(location.radius_km)}"))
            self.buttons.append(button)


def _select_distinct(locations: set[Location], merge_ratio: float = 0.3) -> list[Location]:
    """Return the `MAX_CIRCLES` widest locations, skipping those within `merge_ratio` radii of a wider one."""
    remaining = sorted(locations, key=lambda location: (-location.radius_km, location.point))
    distinct: list[Location] = []
    while remaining and len(distinct) < MAX_CIRCLES:
        distinct.append(remaining[0])
        distances_km = compute_distance_km(
            *remaining[0].point, *np.transpose([location.point for location in remaining])
        )
        remaining = [
            location
            for location, distance_km in zip(remaining, distances_km.tolist(), strict=True)
            if distance_km > merge_ratio * distinct[-1].radius_km
        ]
    return distinct
