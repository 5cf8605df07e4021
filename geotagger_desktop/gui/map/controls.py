"""The map's overlay buttons, error card, scale bar and attribution."""

import math
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QFrame, QLayout, QToolButton, QWidget

from geotagger_desktop.geo.mercator import compute_world_width_km
from geotagger_desktop.gui.map.painting import create_round_pen, create_translucent_color
from geotagger_desktop.gui.map.style import MapStyle
from geotagger_desktop.gui.map.viewport import Viewport
from geotagger_desktop.gui.widgets.factories import (
    create_button,
    create_column,
    create_icon_button,
    create_label,
    create_row,
    format_tooltip,
)
from geotagger_desktop.gui.widgets.icons import get_icon
from geotagger_desktop.model.location import format_distance

OVERLAY_MARGIN = 10
MAX_SCALE_BAR_PIXELS = 90


class MapControls:
    def __init__(
        self,
        parent: QWidget,
        zoom_by: Callable[[int], Any],
        on_show_all_clicked: Callable[[], Any],
        on_server_clicked: Callable[[], Any],
        on_offline_maps_clicked: Callable[[], Any],
    ) -> None:
        self._parent = parent
        self.streets_button = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.streets_button.setText("Streets")
        self.streets_button.setIcon(get_icon("layers"))
        self.streets_button.setCheckable(True)
        self.streets_button.setAccessibleName("Street map")
        self.streets_button.setToolTip(
            format_tooltip("Show a street map from the internet. Its server learns where you look.")
        )
        self.satellite_button = QToolButton()
        self.satellite_button.setText("Satellite")
        self.satellite_button.setCheckable(True)
        self.satellite_button.setAccessibleName("Satellite images")
        self.satellite_button.setToolTip(
            format_tooltip("Show satellite images from the internet. Their server learns where you look.")
        )
        self.offline_maps_button = create_icon_button("download", "Offline street maps", on_offline_maps_clicked)
        self.server_button = create_icon_button("globe", "Choose the street map's server", on_server_clicked)
        self.zoom_in_button = create_icon_button("plus", "Zoom in (+)", lambda: zoom_by(1))
        self.zoom_out_button = create_icon_button("minus", "Zoom out (−)", lambda: zoom_by(-1))
        self.show_all_button = create_icon_button("fit", "Show all photos (Home)", on_show_all_clicked)
        self.error_label = create_label(role="error", wrap=True)
        layer_buttons = self.streets_button, self.satellite_button, self.offline_maps_button, self.server_button
        layers = create_card(parent, create_row(*layer_buttons, spacing=0, margin=2))
        zoom = create_card(
            parent, create_column(self.zoom_in_button, self.zoom_out_button, self.show_all_button, spacing=0, margin=2)
        )
        self.cards = layers, zoom
        self._error_card = create_card(parent, create_row(self.error_label, margin=8))
        self._error_card.hide()
        self.get_map_button = create_button("Get the Map…", on_offline_maps_clicked, "link")
        offers = self.get_map_button, create_button("Use Online Streets", self.streets_button.click, "link")
        self.offer_card = create_card(parent, create_row(create_label("No streets here.", "muted"), *offers, margin=5))
        self.offer_card.hide()

    def show_error(self, text: str) -> None:
        self.error_label.setText(text)
        self._error_card.setVisible(bool(text))
        self.update_layout()

    def update_layout(self) -> None:
        top, right = OVERLAY_MARGIN, self._parent.width() - OVERLAY_MARGIN
        for card in self.cards:
            card.adjustSize()
            card.move(right - card.width(), top)
            top += card.height() + 6
        self.offer_card.adjustSize()
        self.offer_card.move(right - self.offer_card.width(), self._parent.height() - self.offer_card.height() - 20)
        width = min(self._parent.width() - 140, 340)
        self._error_card.resize(width, self._error_card.heightForWidth(width))
        self._error_card.move(self.cards[-1].x() - 6 - width, self.cards[-1].y())


def get_scale_bar_box(viewport: Viewport) -> tuple[int, int, int, int]:
    return 0, viewport.height - 24, OVERLAY_MARGIN + MAX_SCALE_BAR_PIXELS, viewport.height


def paint_scale_and_attribution(painter: QPainter, viewport: Viewport, attribution: str, style: MapStyle) -> None:
    """Paint the scale bar at the bottom left and `attribution` at the bottom right."""
    font = QFont(painter.font())
    font.setPixelSize(10)
    painter.setFont(font)
    text = painter.fontMetrics().elidedText(attribution, Qt.TextElideMode.ElideRight, viewport.width - 8)
    width = painter.fontMetrics().horizontalAdvance(text) + 8
    painter.fillRect(
        viewport.width - width, viewport.height - 15, width, 15, create_translucent_color(style.halo, 0.75)
    )
    km_per_pixel = compute_world_width_km(viewport.center.lat) / viewport.scale
    power = 10.0 ** math.floor(math.log10(MAX_SCALE_BAR_PIXELS * km_per_pixel))
    length_km = next(step * power for step in (5, 2, 1) if step * power <= MAX_SCALE_BAR_PIXELS * km_per_pixel * 1.001)
    left, right, y = OVERLAY_MARGIN + 0.5, OVERLAY_MARGIN + 0.5 + round(length_km / km_per_pixel), viewport.height - 8.5
    painter.setPen(create_round_pen(style.town_label, 1, 0.8))
    painter.drawLines([QLineF(left, y - 4, left, y), QLineF(left, y, right, y), QLineF(right, y, right, y - 4)])
    painter.setPen(QColor(style.town_label))
    painter.drawText(QPointF(left + 4, y - 4), format_distance(length_km))
    painter.drawText(viewport.width - width + 4, viewport.height - 4, text)


def create_card(parent: QWidget, layout: QLayout) -> QFrame:
    card = QFrame(parent)
    card.setProperty("role", "card")
    card.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
    card.setCursor(Qt.CursorShape.ArrowCursor)
    card.setLayout(layout)
    return card
