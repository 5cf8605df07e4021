"""Shows the private zones on the map, and lets the user draw and remove them."""

__lazy_modules__ = ["geotagger_desktop.gui.dialogs.export.private_zones_dialog"]

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QMenu

from geotagger_desktop.gui.dialogs.export.private_zones_dialog import MAX_RADIUS_KM, MIN_RADIUS_KM, NewZoneDialog
from geotagger_desktop.gui.map.controls import create_card
from geotagger_desktop.gui.map.view import MapView
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import (
    ask_confirmation,
    create_icon_button,
    create_label,
    create_row,
    escape_mnemonics,
)
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.errors import GeotaggerError, format_error
from geotagger_desktop.model.location import Location, NamedPlace, Point, format_distance
from geotagger_desktop.model.zone_membership import find_zone

HINT_TEXT = "Drag from the centre of the private zone to its edge."
MIN_DRAG_PIXELS = 6


class ZoneTool(QObject):
    """While drawing, it filters the map's mouse events."""

    def __init__(self, session: DirectorySession, map_view: MapView) -> None:
        super().__init__(map_view)
        self._session, self._map_view = session, map_view
        self._center: Point | None = None
        cancel_button = create_icon_button("close", "Cancel (Esc)", self.cancel_drawing)
        self.hint_bar = create_card(map_view, create_row(4, create_label(HINT_TEXT), cancel_button, margin=6))
        self.hint_bar.hide()
        session.private_zones.changed.connect(self._show_zones)
        self._show_zones()

    def begin_drawing(self) -> None:
        self._map_view.installEventFilter(self)
        self._map_view.setCursor(Qt.CursorShape.CrossCursor)
        self._map_view.setFocus()
        self.hint_bar.show()

    def cancel_drawing(self) -> None:
        self._map_view.removeEventFilter(self)
        self._map_view.unsetCursor()
        self.hint_bar.hide()
        self._center = None
        self._show_zones()

    def add_removal_action(self, menu: QMenu, location: Location) -> None:
        """Add an action to `menu` that removes the zone at `location`, if there is one."""
        if zone := find_zone(self._session.private_zones.zones, location):
            title, text = (
                f"Remove the private zone “{zone.name}”?",
                "Exports will then include the positions inside it.",
            )
            menu.addAction(
                escape_mnemonics(f"Remove Private Zone “{zone.name}”…"),
                lambda: ask_confirmation(self._map_view, title, text, "Remove", lambda: self._remove_zone(zone)),
            )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape and event.type() is QEvent.Type.KeyPress:
            self.cancel_drawing()
            return True
        if not isinstance(event, QMouseEvent):
            return False
        point = self._map_view.viewport.pixel_to_point(event.position().x(), event.position().y())
        if event.type() is QEvent.Type.MouseButtonPress and event.button() is Qt.MouseButton.LeftButton:
            self._center = point
        elif center := self._center:
            radius_km = min(max(float(compute_distance_km(*center, *point)), MIN_RADIUS_KM), MAX_RADIUS_KM)
            self._show_zones(NamedPlace(format_distance(radius_km), *center, radius_km))
            if event.type() is QEvent.Type.MouseButtonRelease:
                drag = event.position().toPoint() - self._map_view.point_to_pixel(center)
                self._open_dialog(center, radius_km if drag.manhattanLength() >= MIN_DRAG_PIXELS else None)
        return True

    def _open_dialog(self, center: Point, radius_km: float | None) -> None:
        self.cancel_drawing()
        dialog = NewZoneDialog(self._session.library, center, self._map_view, radius_km)
        self._show_zones(NamedPlace("New zone", *center, dialog.radius_field.value()))
        dialog.accepted.connect(self._session.private_zones.reload_zones)
        dialog.finished.connect(lambda _: self._show_zones())
        dialog.open()

    def _remove_zone(self, zone: NamedPlace) -> None:
        try:
            self._session.library.private_zones.remove_zone(zone.name)
        except GeotaggerError as error:
            self._session.model.failed.emit(format_error(error))
        self._session.private_zones.reload_zones()

    def _show_zones(self, *unsaved_zones: NamedPlace) -> None:
        self._map_view.zone_layer.set_zones((*self._session.private_zones.zones, *unsaved_zones))
        self._map_view.update()
