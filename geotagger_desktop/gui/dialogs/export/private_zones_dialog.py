"""The dialogs that list, add and remove private zones."""

from collections.abc import Sequence

from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QLineEdit, QTreeWidgetItem, QWidget

from geotagger_desktop import PhotoLibrary, Workspace
from geotagger_desktop.gui.dialogs.base import BaseDialog
from geotagger_desktop.gui.widgets.factories import create_button, create_label, create_row, create_table
from geotagger_desktop.model.coordinates import format_position
from geotagger_desktop.model.location import Point, format_distance
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.private_zone import DEFAULT_RADIUS_KM, compute_default_radius_km

MIN_RADIUS_KM, MAX_RADIUS_KM = 0.05, 2000
DESCRIPTION = (
    "A photo inside a private zone, such as your home, is exported with no position and no place name, "
    "and stays out of the packs that you build. Its own sidecar keeps everything."
)


class PrivateZonesDialog(BaseDialog):
    def __init__(
        self, library: PhotoLibrary, workspace: Workspace, selection: Sequence[PhotoId], parent: QWidget
    ) -> None:
        super().__init__(parent, "Private zones")
        self._library = library
        states = filter(None, map(workspace.get_photo, selection))
        self._default_center = next((state.location.point for state in states if state.location), None)
        self.zone_table = create_table("Private zones", "Name", "Radius", "Centre")
        self.add_button, self.remove_button = (
            create_button("Add…", self._open_new_zone_dialog),
            create_button("Remove", self._remove_selected_zones),
        )
        self.add_items(
            create_label(DESCRIPTION, "muted", wrap=True),
            self.zone_table,
            create_row(self.add_button, self.remove_button, None),
        )
        self.resize(560, 400)
        self.zone_table.itemSelectionChanged.connect(
            lambda: self.remove_button.setEnabled(bool(self.zone_table.selectedItems()))
        )
        self._reload_zones()

    def _reload_zones(self) -> None:
        self.zone_table.clear()
        self.remove_button.setEnabled(False)
        for zone in self._library.private_zones.list_zones():
            center = format_position(Point(zone.lat, zone.lon))
            QTreeWidgetItem(self.zone_table, [zone.name, format_distance(zone.radius_km), center])

    def _open_new_zone_dialog(self) -> None:
        dialog = NewZoneDialog(self._library, self._default_center, self)
        if self._default_center:
            dialog.add_items(create_label("The centre is that of the selected photo.", "muted"))
        dialog.accepted.connect(self._reload_zones)
        dialog.open()

    def _remove_selected_zones(self) -> None:
        for item in self.zone_table.selectedItems():
            self._library.private_zones.remove_zone(item.text(0))
        self._reload_zones()


class NewZoneDialog(BaseDialog):
    def __init__(
        self, library: PhotoLibrary, center: Point | None, parent: QWidget, radius_km: float | None = None
    ) -> None:
        super().__init__(parent, "New private zone", "Add")
        self._library = library
        self.name_field = QLineEdit(placeholderText="Home")
        self._is_radius_drawn = radius_km is not None
        self.center_field = QLineEdit(format_position(center) if center else "")
        self.center_field.setPlaceholderText("Coordinates, a map link, a town or a saved place")
        self.radius_field = QDoubleSpinBox(minimum=MIN_RADIUS_KM, maximum=MAX_RADIUS_KM, suffix=" km")
        self.radius_field.setValue(radius_km or DEFAULT_RADIUS_KM)
        form = QFormLayout()
        form.addRow("&Name", self.name_field)
        form.addRow("&Centre", self.center_field)
        form.addRow("&Radius", self.radius_field)
        self.add_items(form)
        self.name_field.setFocus()

    def submit(self) -> None:
        center, radius_km = self._library.places.parse_location(self.center_field.text()), self.radius_field.value()
        if radius_km == DEFAULT_RADIUS_KM and not self._is_radius_drawn:
            radius_km = compute_default_radius_km(center.radius_km)
        name = self.name_field.text().strip() or self.name_field.placeholderText()
        self._library.private_zones.add_zone(name, center.point, radius_km)
