"""Draws the private zones as hatched circles with their names."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from geotagger_desktop.gui.map.painting import create_translucent_color
from geotagger_desktop.gui.map.uncertainty_layer import paint_circle, project_circle
from geotagger_desktop.gui.map.viewport import Viewport
from geotagger_desktop.gui.widgets.badges import BADGE_SIZE, render_text_badge
from geotagger_desktop.gui.widgets.theme import ThemeColors
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.location import Location, LocationOrigin, NamedPlace

MIN_LABELED_RADIUS_PIXELS = 14
MAX_LABEL_LENGTH = 30


class ZoneLayer:
    def __init__(self) -> None:
        self._circles: list[tuple[str, Location, FloatArray]] = []

    def set_zones(self, zones: Sequence[NamedPlace]) -> None:
        locations = [(zone.name, Location(zone.lat, zone.lon, LocationOrigin.USER, zone.radius_km)) for zone in zones]
        self._circles = [(name, location, project_circle(location)) for name, location in locations]

    def paint(self, painter: QPainter, viewport: Viewport, theme: ThemeColors) -> None:
        color = "#c4a3ff" if theme.is_dark else "#7048c8"
        brush = QBrush(create_translucent_color(color, 0.35), Qt.BrushStyle.BDiagPattern)
        for name, location, ring in self._circles:
            paint_circle(painter, viewport, location.point, ring, QPen(QColor(color), 2), brush)
            x, y = viewport.point_to_pixel(location.point)
            bottom = float(viewport.to_screen(ring)[:, 1].max())
            if bottom - y >= MIN_LABELED_RADIUS_PIXELS:
                badge = render_text_badge(name[:MAX_LABEL_LENGTH], painter.device().devicePixelRatioF(), "lock")
                corner = QPointF(round(x - badge.deviceIndependentSize().width() / 2), round(bottom - BADGE_SIZE / 2))
                painter.drawPixmap(corner, badge)
