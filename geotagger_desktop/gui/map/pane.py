"""Connects the map and its search box to a session: what the map shows, and what moving photos on it does."""

from collections.abc import Collection
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QWidget

from geotagger_desktop.gui.controllers.actions import PageActions
from geotagger_desktop.gui.controllers.edit_controller import prompt_save_place
from geotagger_desktop.gui.map.clock_bar import ClockBar
from geotagger_desktop.gui.map.controls import OVERLAY_MARGIN, create_card
from geotagger_desktop.gui.map.move_bar import Crosshair, MoveBar
from geotagger_desktop.gui.map.search_box import PlaceSearchBox
from geotagger_desktop.gui.map.track_loader import TrackLoader
from geotagger_desktop.gui.map.view import MapView
from geotagger_desktop.gui.map.zone_tool import ZoneTool
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import create_column, create_icon_button
from geotagger_desktop.model.capture_time import TimePrecision
from geotagger_desktop.model.coordinates import format_position
from geotagger_desktop.model.listing import ORIGINS, PhotoListing
from geotagger_desktop.model.location import MAX_ESTIMATE_RADIUS_KM, Location, LocationOrigin, NamedPlace, Point
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.text import format_count

VIEW_DEBOUNCE_MS = 150
ROUTE_DELAY_MS = 300
"""The route is drawn after this delay, so that it does not compete with the geolocation that follows an edit."""
MAX_FITTED_POINTS = 5000
MAX_CLOCK_BAR_PIXELS = 560
MAX_LIBRARY_ROUTE_GAP_SECONDS = 14 * 86_400


class MapPane(QWidget):
    view_settled = Signal()
    """The viewport has stopped changing."""
    focus_released = Signal()
    """The keyboard focus should return to the photos."""

    def __init__(self, session: DirectorySession, actions: PageActions) -> None:
        super().__init__()
        self._session, self._selection = session, session.selection
        self._search_result: NamedPlace | None = None
        self._result_center: Point | None = None
        self._fitted_center: Point | None = None
        self.map_view = MapView(session.library, self)
        self.map_view.set_thumbnails(partial(session.thumbnails.get_pixmap, widget=self.map_view))
        self.map_view.uncertainty_layer.get_reviewed_estimate = lambda: session.current_estimate
        self.setLayout(create_column(self.map_view))
        self.setMinimumHeight(180)
        self._crosshair, self.move_bar = Crosshair(self), MoveBar(self, self._finish_move, self._cancel_move)
        self.search_box = PlaceSearchBox(session.library, self, self.map_view.get_center)
        self.search_box.move(OVERLAY_MARGIN, OVERLAY_MARGIN)
        self.track_loader, self.zone_tool = TrackLoader(session.model, self.map_view), ZoneTool(session, self.map_view)
        self.clock_bar = ClockBar(session, self.map_view, self)
        self.track_button = create_icon_button("track", "Load a track", self.track_loader.open_file_dialog)
        self.clock_button = create_icon_button("clock", "Slide a camera's clock along the track", self.open_clock_bar)
        self.zone_button = create_icon_button("lock", "Draw a private zone", self.begin_zone)
        tools = create_column(self.track_button, self.clock_button, self.zone_button, spacing=0, margin=2)
        self._tool_card = create_card(self, tools)
        self._tool_card.stackUnder(self.search_box)  # Its result list opens over the card.
        self._view_timer = QTimer(self, singleShot=True, interval=VIEW_DEBOUNCE_MS)
        self._view_timer.timeout.connect(self.view_settled)
        self._route_timer = QTimer(self, singleShot=True, interval=ROUTE_DELAY_MS)
        self._route_timer.timeout.connect(self._show_route)
        self.map_view.view_changed.connect(self._view_timer.start)
        self.map_view.view_changed.connect(self._update_default_button)
        self.map_view.selection_requested.connect(self._selection.select_photos)
        self.map_view.photos_moved.connect(self._move_photos)
        self.map_view.alternative_selected.connect(session.accept_alternative)
        self.map_view.context_menu_requested.connect(self._show_context_menu)
        self.search_box.place_selected.connect(self._show_search_result)
        self.search_box.cancelled.connect(self._cancel_move)
        self.map_view.failed.connect(session.model.failed)
        self.search_box.failed.connect(session.model.failed)
        actions.load_track.triggered.connect(self.track_loader.open_file_dialog)
        for action, open_tool in (
            (actions.slide_clock, self.open_clock_bar),
            (actions.draw_private_zone, self.begin_zone),
        ):
            action.triggered.connect(lambda: actions.toggle_preview.setChecked(False))
            action.triggered.connect(open_tool)
        actions.show_on_map.triggered.connect(self._show_selection)
        session.filter_model.listing_changed.connect(self._show_listing)
        session.model.changed.connect(lambda: self.map_view.set_tracks(session.model.tracks))
        session.model.changed.connect(lambda: self.map_view.set_selection(self._selection.ids))
        self._selection.changed.connect(self._on_selection_changed)
        self._selection.stop_selected.connect(self._show_stop)

    def begin_move(self) -> None:
        """Show the crosshair and the move bar for the selection, and focus the search box."""
        self._close_tools()
        self._session.deselect_located_photos()
        self._search_result = None
        self._update_move_bar()
        self.search_box.focus_input()

    def end_move(self) -> None:
        self._search_result = None
        self._crosshair.hide()
        self.move_bar.hide()

    def open_clock_bar(self) -> None:
        self._close_tools()
        self.clock_bar.open_bar()
        self._lay_out_overlays()

    def begin_zone(self) -> None:
        self._close_tools()
        self.zone_tool.begin_drawing()
        self._lay_out_overlays()

    def _close_tools(self) -> None:
        self.end_move()
        self.clock_bar.close_bar()
        self.zone_tool.cancel_drawing()

    def _show_listing(self) -> None:
        """Update the markers. Until the user moves the map, the viewport is fitted to all stops."""
        filter_model = self._session.filter_model
        self.map_view.set_listing(filter_model.listing, self._session.model.get_photos)
        self._route_timer.start()
        is_automatic = self._fitted_center in (None, self.map_view.get_center()) and not self._selection.ids
        if is_automatic and not filter_model.query and len(stops := _get_overview_stops(filter_model.listing)):
            self._fit_rows(stops)
            self._fitted_center = self.map_view.get_center()

    def _show_route(self) -> None:
        """Draw the route, unless the library shows several trips: the lines between them were never travelled."""
        listing = self._session.filter_model.listing
        starts = listing.stops["start_seconds"]
        has_gap = (np.diff(starts[np.isfinite(starts)]) > MAX_LIBRARY_ROUTE_GAP_SECONDS).any()
        self.map_view.set_route([] if has_gap and not self._session.workspace.directory else get_route(listing))

    def _fit_rows(self, rows: NDArray[np.void]) -> None:
        """Fit the viewport to photo or stop rows of a listing."""
        self.map_view.fit_points(_get_points(rows[:: len(rows) // MAX_FITTED_POINTS + 1]))

    def _show_selection(self) -> None:
        listing = self._session.filter_model.listing
        rows = listing.photos.compress(listing.get_mask(self._selection.ids) & (listing.photos["origin"] > 0))
        if not len(rows) and not len(rows := _get_overview_stops(listing)):
            return
        if np.ptp(rows["lat"]) or np.ptp(rows["lon"]):
            self._fit_rows(rows)
        else:
            lat, lon, radius_km, origin_code = rows[["lat", "lon", "radius_km", "origin"]][0].item()
            self.map_view.show_location(Location(lat, lon, ORIGINS[origin_code], radius_km))

    def _show_stop(self, stop_index: int) -> None:
        location = self._session.filter_model.listing.get_stop(stop_index).location
        if location and self._search_result:
            self.end_move()
        if location and not self._session.filter_model.query.bounds:
            self.map_view.show_location(location)

    def _on_selection_changed(self) -> None:
        self.map_view.set_selection(self._selection.ids)
        if self.move_bar.isVisible() or self._search_result:
            self._update_move_bar()

    def _move_photos(self, photo_ids: Collection[PhotoId], lat: float, lon: float) -> None:
        self._session.set_location(Location(lat, lon, LocationOrigin.USER), frozenset(photo_ids))

    def _show_search_result(self, place: NamedPlace) -> None:
        self._search_result = place
        self.map_view.show_location(place.location)
        self._result_center = self.map_view.get_center()
        self._update_move_bar()
        self.map_view.setFocus()

    def _is_centered_on_result(self) -> bool:
        return self._search_result is not None and self.map_view.get_center() == self._result_center

    def _update_default_button(self) -> None:
        self.move_bar.set_default_button(use_result=self._is_centered_on_result())

    def _update_move_bar(self) -> None:
        if not self._selection.ids:
            self._crosshair.hide()
            self.move_bar.hide()
            return
        place_name = self._search_result.name if self._search_result else None
        self.move_bar.show_prompt(format_count(len(self._selection.ids), "photo"), place_name)
        self._update_default_button()
        self.clock_bar.close_bar()
        self._crosshair.show()
        self._lay_out_overlays()

    def _finish_move(self, use_crosshair: bool) -> None:
        place, center = None if use_crosshair else self._search_result, self.map_view.get_center()
        self._session.set_location(place.location if place else Location(center.lat, center.lon, LocationOrigin.USER))
        self.search_box.line_edit.clear()
        self._cancel_move()

    def _cancel_move(self) -> None:
        self.end_move()
        self.focus_released.emit()

    def _show_context_menu(self, lat: float, lon: float, global_position: QPoint) -> None:
        location, photo_count = Location(lat, lon, LocationOrigin.USER), len(self._selection.ids)
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        move_text = f"Put {format_count(photo_count, 'Photo')} Here"
        menu.addAction(move_text, lambda: self._session.set_location(location)).setEnabled(photo_count > 0)
        menu.addAction(
            "Copy This Position", lambda: QGuiApplication.clipboard().setText(format_position(location.point))
        )
        menu.addAction("Save as a Place…", lambda: prompt_save_place(self._session, location, self))
        menu.addSeparator()
        menu.addAction("Load Track…", self.track_loader.open_file_dialog)
        self.track_loader.add_removal_menu(menu)
        menu.addAction("Draw Private Zone", self.begin_zone)
        self.zone_tool.add_removal_action(menu, location)
        menu.popup(global_position)

    def _lay_out_overlays(self) -> None:
        self._crosshair.move(self.rect().center() - self._crosshair.rect().center())
        self._tool_card.adjustSize()
        self._tool_card.move(OVERLAY_MARGIN, self.map_view.controls.cards[-1].y())
        for bar in (self.move_bar, self.zone_tool.hint_bar):
            bar.resize(bar.sizeHint().boundedTo(self.size()))
        width = min(self.width() - 2 * OVERLAY_MARGIN, MAX_CLOCK_BAR_PIXELS)
        self.clock_bar.resize(
            width, max(self.clock_bar.heightForWidth(width), self.clock_bar.minimumSizeHint().height())
        )
        for bar in (self.move_bar, self.zone_tool.hint_bar, self.clock_bar):
            bar.move((self.width() - bar.width()) // 2, self.height() - bar.height() - 2 * OVERLAY_MARGIN)

    def event(self, event: QEvent) -> bool:
        if event.type() is QEvent.Type.LayoutRequest:  # The content of an overlay has changed.
            QTimer.singleShot(0, self, self._lay_out_overlays)
        return super().event(event)

    def showEvent(self, event: QShowEvent) -> None:
        """Take the drops of track files anywhere in the window, which would otherwise open their directory."""
        self.window().installEventFilter(self.track_loader)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Finish a move on Enter: at the search result or, if the map has been panned since, at the crosshair."""
        if self.move_bar.isVisible() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._finish_move(use_crosshair=not self._is_centered_on_result())
        else:
            event.ignore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out_overlays()


def get_route(listing: PhotoListing) -> list[Point]:
    """Return the positions of the stops that have a time of day and are not wide, in chronological order."""
    stops = listing.stops
    return _get_points(
        stops[(stops["precision"] == TimePrecision.SECOND) & (stops["radius_km"] <= MAX_ESTIMATE_RADIUS_KM)]
    )


def _get_overview_stops(listing: PhotoListing) -> NDArray[np.void]:
    """Return the rows of the stops that have a position. Wide ones are included only if there are no others."""
    is_narrow = listing.stops["radius_km"] <= MAX_ESTIMATE_RADIUS_KM
    return listing.stops.compress(is_narrow if is_narrow.any() else listing.stops["origin"] > 0)


def _get_points(rows: NDArray[np.void]) -> list[Point]:
    return list(map(Point, rows["lat"].tolist(), rows["lon"].tolist(), strict=True))
