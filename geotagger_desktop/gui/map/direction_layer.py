"""Draws the direction of view of markers as sectors."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPainterPath, QRadialGradient

from geotagger_desktop.gui.map.painting import create_translucent_color
from geotagger_desktop.gui.map.photo_layer import Marker, PhotoLoader
from geotagger_desktop.gui.widgets.theme import ThemeColors
from geotagger_desktop.model.photo import Photo

SECTOR_RADIUS_PIXELS = 96
"""It exceeds the height of a marker, which would otherwise hide a view to the north."""
SECTOR_DEGREES = 50
MIN_UNSELECTED_ZOOM = 14
MAX_SECTOR_COUNT = 60


def get_direction_degrees(photo: Photo) -> float | None:
    """Return the first direction of view among the files of `photo`, clockwise from north."""
    return next((file.info.direction_degrees for file in photo.files if file.info.direction_degrees is not None), None)


def paint_directions(
    painter: QPainter, markers: Sequence[Marker], get_photos: PhotoLoader, zoom: float, theme: ThemeColors
) -> None:
    """Paint a sector for each marker with one selected photo and, at street scale, for each single photo."""
    markers = [
        marker
        for marker in markers
        if marker.state.selected_count == 1 or (marker.state.photo_count == 1 and zoom >= MIN_UNSELECTED_ZOOM)
    ][-MAX_SECTOR_COUNT:]
    states, radius = get_photos([marker.cover_id for marker in markers]), SECTOR_RADIUS_PIXELS
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for marker in markers:
        if not (state := states.get(marker.cover_id)) or (degrees := get_direction_degrees(state.photo)) is None:
            continue
        sector = QPainterPath(marker.anchor)
        # Qt measures angles counterclockwise from east.
        bounds = QRectF(-radius, -radius, 2 * radius, 2 * radius).translated(marker.anchor)
        sector.arcTo(bounds, 90 - degrees - SECTOR_DEGREES / 2, SECTOR_DEGREES)
        gradient, opacity = QRadialGradient(marker.anchor, radius), 0.8 if marker.state.selected_count else 0.45
        gradient.setColorAt(0, create_translucent_color(theme.accent, opacity))
        gradient.setColorAt(1, create_translucent_color(theme.accent, opacity / 6))
        painter.fillPath(sector, gradient)
