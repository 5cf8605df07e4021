"""The read-only map widget: all layers in painting order, and the controls."""

import math
from collections.abc import Callable, Sequence
from copy import replace
from itertools import islice

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QWidget

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.geo.mercator import compute_world_width_km, project_to_mercator
from geotagger_desktop.gui.map.basemap_layer import BasemapLayer
from geotagger_desktop.gui.map.canvas import MapCanvas
from geotagger_desktop.gui.map.controls import MapControls, get_scale_bar_box, paint_scale_and_attribution
from geotagger_desktop.gui.map.direction_layer import paint_directions
from geotagger_desktop.gui.map.markers import MARKER_FRAME
from geotagger_desktop.gui.map.offline_maps_dialog import OfflineMapsDialog
from geotagger_desktop.gui.map.photo_layer import PhotoLayer, PhotoLoader
from geotagger_desktop.gui.map.streets import TileServerDialog
from geotagger_desktop.gui.map.style import get_map_style
from geotagger_desktop.gui.map.tile_layer import TileLayer
from geotagger_desktop.gui.map.track_tiles import TrackTileRenderer
from geotagger_desktop.gui.map.uncertainty_layer import MAX_SAMPLED_PHOTOS, UncertaintyLayer, project_circle
from geotagger_desktop.gui.map.zone_layer import ZoneLayer
from geotagger_desktop.gui.widgets.theme import get_theme_colors
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.listing import PhotoListing
from geotagger_desktop.model.location import Location, Point
from geotagger_desktop.model.map_areas import find_stop_areas
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.street_map import StreetSettings
from geotagger_desktop.model.track import Track

POINT_ZOOMS = {False: 11.0, True: 16.0}
"""The zoom for a single point, keyed by whether streets are enabled. The offline map has less detail."""
MAX_FIT_ZOOM = 16.0
NEIGHBOR_RADIUS_KM = 2


class MapScene(MapCanvas):
    alternative_selected = Signal(object)
    failed = Signal(str)

    def __init__(self, library: PhotoLibrary, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.basemap_layer, self.photo_layer = BasemapLayer(self, library), PhotoLayer(self)
        self.controls = MapControls(
            self, self.zoom_by, self.fit_all_photos, self._open_server_dialog, self.open_offline_maps
        )
        self._library = library
        self._listing: PhotoListing | None = None
        self.uncertainty_layer = UncertaintyLayer(self, library.places.format_title, self._select_alternative)
        self.zone_layer = ZoneLayer()
        self.is_previewing = False
        self._track_layer = TileLayer(self, math.floor)
        self._route: Sequence[Point] = ()
        self._tracks: Sequence[Track] = ()
        self._pending_fit_points: FloatArray | None = None
        for layer in (self.basemap_layer, self.photo_layer, self._track_layer):
            layer.changed.connect(self.update)
            layer.failed.connect(self.failed)
        self.basemap_layer.streets_failed.connect(self.controls.show_error)
        self.basemap_layer.streets_missing.connect(
            self.controls.offer_card.setVisible, Qt.ConnectionType.QueuedConnection
        )
        self._update_layer_buttons()
        self.controls.satellite_button.clicked.connect(self._set_satellite_enabled)
        self.controls.streets_button.clicked.connect(self._set_streets_enabled)
        self.view_changed.connect(self._on_view_changed)
        self.photo_layer.changed.connect(self._lay_out_alternatives)

    def set_thumbnails(self, get_thumbnail: Callable[[PhotoId], QPixmap | None]) -> None:
        self.photo_layer.get_thumbnail = get_thumbnail

    def set_listing(self, listing: PhotoListing, get_photos: PhotoLoader) -> None:
        self._listing = listing
        if not self.is_previewing:
            self.photo_layer.set_listing(listing, get_photos)
        self._update_uncertainty()

    def set_preview(self, preview: PhotoListing | None) -> None:
        """Show the markers of `preview` in place of those of the listing, until this is called with None."""
        was_previewing, self.is_previewing = self.is_previewing, preview is not None
        if was_previewing or self.is_previewing:
            self.photo_layer.set_listing(preview or self._listing or PhotoListing(), self.photo_layer.get_photos)
            self._update_uncertainty()

    def set_selection(self, ids: frozenset[PhotoId]) -> None:
        self.photo_layer.set_selection(ids)
        self._update_uncertainty()

    def set_route(self, route: Sequence[Point]) -> None:
        if route != self._route:
            self._route = route
            self._update_tracks()

    def set_tracks(self, tracks: Sequence[Track]) -> None:
        if tracks != self._tracks:
            self._tracks = tracks
            self._update_tracks()

    def fit_points(self, points: Sequence[Point]) -> None:
        projected = project_to_mercator(*np.transpose(points))
        self._pending_fit_points = None if self.isVisible() else projected
        self.set_viewport(self.target_viewport.fit_points(projected, self._get_max_fit_zoom(projected)))

    def fit_all_photos(self) -> None:
        if len(points := self.photo_layer.pins.points):
            self.animate_to(self.target_viewport.fit_points(points, self._get_max_fit_zoom(points)))

    def show_location(self, location: Location) -> None:
        """Center `location` and fit its circle. For an exact position, a higher current zoom is kept."""
        point = project_to_mercator(*location.point)
        zoom = max(
            self.target_viewport.zoom,
            POINT_ZOOMS[self.basemap_layer.is_online],
            self._compute_neighbor_zoom(location),
        )
        if location.radius_km:
            zoom = min(zoom, self.target_viewport.fit_points(project_circle(location), math.inf).zoom + 0.3)
        self.animate_to(self.target_viewport.replace_clamped(x=float(point[0]), y=float(point[1]), zoom=zoom))

    def open_offline_maps(self) -> None:
        choices = {
            "Around the photos shown": find_stop_areas(self._listing) if self._listing else [],
            "The area in view": [self.target_viewport.bounds],
        }
        dialog = OfflineMapsDialog(self, self._library, choices)
        dialog.maps_changed.connect(self.basemap_layer.reload_installed_maps)
        dialog.open()

    def point_to_pixel(self, point: Point) -> QPoint:
        return QPointF(*self.viewport.point_to_pixel(point)).toPoint()

    def paint_overlay(self, painter: QPainter) -> None:
        """Paint on top of all layers. Subclasses draw drag feedback here."""

    def paintEvent(self, event: QPaintEvent) -> None:
        viewport, theme, pixel_ratio = self.viewport, get_theme_colors(), self.devicePixelRatioF()
        markers = self.photo_layer.get_markers(viewport)
        occupied_boxes = (
            np.array([marker.anchor.toTuple() * 2 for marker in markers]).reshape(-1, 4) + MARKER_FRAME.getCoords()
        )
        widget_boxes = [
            widget.geometry().getCoords() for widget in (*self.controls.cards, *self.uncertainty_layer.buttons)
        ]
        occupied_boxes = np.vstack([occupied_boxes, np.array([*widget_boxes, get_scale_bar_box(viewport)])])
        with QPainter(self) as painter:
            self.basemap_layer.paint(painter, viewport, self.target_viewport, theme, occupied_boxes)
            self._track_layer.request_tiles(self.target_viewport, pixel_ratio)
            self._track_layer.paint(painter, viewport, pixel_ratio)
            self.zone_layer.paint(painter, viewport, theme)
            self.uncertainty_layer.paint(painter, viewport, theme)
            paint_directions(painter, markers, self.photo_layer.get_photos, viewport.zoom, theme)
            self.photo_layer.paint(painter, markers, theme)
            paint_scale_and_attribution(painter, viewport, self.basemap_layer.attribution, get_map_style(theme))
            self.paint_overlay(painter)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Home:
            self.fit_all_photos()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.controls.update_layout()
        if (points := self._pending_fit_points) is not None:
            self._pending_fit_points = None
            self.set_viewport(self.target_viewport.fit_points(points, self._get_max_fit_zoom(points)))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange) and self.isVisible():
            self._update_tracks()
            self._on_view_changed()
            self.controls.update_layout()

    def _compute_neighbor_zoom(self, location: Location) -> float:
        """Return a zoom that separates the photos within `NEIGHBOR_RADIUS_KM` of `location`, or 0 if there are none."""
        point, points = project_to_mercator(*location.point), self.photo_layer.pins.points
        distances_km = np.hypot(*(points - point).T) * compute_world_width_km(location.lat)
        nearby = points[distances_km < NEIGHBOR_RADIUS_KM]
        if not (distances_km[distances_km < NEIGHBOR_RADIUS_KM] > 0.1).any():
            return 0
        return self.target_viewport.fit_points(nearby, MAX_FIT_ZOOM - 1).zoom + 1

    def _get_max_fit_zoom(self, points: FloatArray) -> float:
        return MAX_FIT_ZOOM if np.ptp(points, axis=0).any() else POINT_ZOOMS[self.basemap_layer.is_online]

    def _on_view_changed(self) -> None:
        self.photo_layer.set_zoom(self.target_viewport.zoom)
        self._lay_out_alternatives()

    def _update_uncertainty(self) -> None:
        selection = () if self.is_previewing else self.photo_layer.selection
        states = self.photo_layer.get_photos(list(islice(selection, MAX_SAMPLED_PHOTOS)))
        self.uncertainty_layer.set_photos(states.values())
        self._lay_out_alternatives()

    def _lay_out_alternatives(self) -> None:
        if self.uncertainty_layer.buttons:
            markers = self.photo_layer.get_markers(self.viewport)
            self.uncertainty_layer.update_layout(self.viewport, get_theme_colors(), markers)

    def _select_alternative(self, location: Location) -> None:
        self.alternative_selected.emit(location)
        self.show_location(location)

    def _update_tracks(self) -> None:
        if len(self._route) > 1 or self._tracks:
            self._track_layer.renderer = TrackTileRenderer(self._route, self._tracks, get_theme_colors())
        else:
            self._track_layer.reset(None)
        self.update()

    def _set_streets_enabled(self, is_enabled: bool) -> None:
        self._apply_settings(replace(self.basemap_layer.settings, is_enabled=is_enabled, is_satellite=False))

    def _set_satellite_enabled(self, is_enabled: bool) -> None:
        self._apply_settings(replace(self.basemap_layer.settings, is_enabled=False, is_satellite=is_enabled))

    def _apply_settings(self, settings: StreetSettings) -> None:
        self.basemap_layer.apply_settings(settings)
        self._update_layer_buttons()

    def _update_layer_buttons(self) -> None:
        self.controls.streets_button.setChecked(self.basemap_layer.settings.is_enabled)
        self.controls.satellite_button.setChecked(self.basemap_layer.settings.is_satellite)

    def _open_server_dialog(self) -> None:
        dialog = TileServerDialog(self, self.basemap_layer.settings)
        dialog.accepted.connect(lambda: self._apply_settings(dialog.settings))
        dialog.open()
