"""The private zones, cached for painting."""

from PySide6.QtCore import QObject, Signal

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.gui.view_models.workspace_model import WorkspaceModel
from geotagger_desktop.model.location import NamedPlace
from geotagger_desktop.model.photo_state import PhotoState
from geotagger_desktop.model.zone_membership import find_zone


class PrivateZoneModel(QObject):
    changed = Signal()

    def __init__(self, library: PhotoLibrary, model: WorkspaceModel) -> None:
        super().__init__(model)
        self.zones: tuple[NamedPlace, ...] = ()
        self._library = library
        self._queue = SerialJobQueue(self, model.failed.emit)
        self.changed.connect(model.changed)  # Repaints the badges.
        self.reload_zones()

    def reload_zones(self) -> None:
        self._queue.replace_pending(lambda _: self._library.private_zones.list_zones(), self._set_zones)

    def find_zone(self, state: PhotoState) -> NamedPlace | None:
        """Return the zone that contains the stored or estimated position of `state`, or None."""
        return find_zone(self.zones, state.location)

    def _set_zones(self, zones: tuple[NamedPlace, ...]) -> None:
        if zones != self.zones:
            self.zones = zones
            self.changed.emit()
