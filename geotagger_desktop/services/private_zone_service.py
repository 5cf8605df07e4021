"""`PrivateZoneService`: listing, adding and removing private zones."""

from geotagger_desktop.model.errors import AlreadyExistsError, InvalidValueError, NotFoundError
from geotagger_desktop.model.location import NamedPlace, Point
from geotagger_desktop.model.private_zone import DEFAULT_RADIUS_KM
from geotagger_desktop.model.xml_text import strip_invalid_xml_characters
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.userdata.private_zones import PrivateZones
from geotagger_desktop.userdata.settings import load_settings, save_settings


class PrivateZoneService:
    """Circles, such as one around a home, whose photos are exported without a place and are excluded from packs."""

    def __init__(self, context: ServiceContext) -> None:
        self._store = context.store

    def list_zones(self) -> tuple[NamedPlace, ...]:
        """Return the zones in the order in which they were added."""
        return load_settings(self._store, PrivateZones).zones

    def add_zone(self, name: str, center: Point, radius_km: float = DEFAULT_RADIUS_KM) -> NamedPlace:
        """Store a zone and return it.

        Raises:
            InvalidValueError: `name` is blank, or `center` or `radius_km` is out of range.
            AlreadyExistsError: A zone has this name. Replacing it would leave its area unprotected.
        """
        lat, lon = center
        zone = NamedPlace(strip_invalid_xml_characters(name), lat, lon, radius_km)
        if not zone.name.strip():
            raise InvalidValueError("zone name", name, "it must not be empty")
        if not (abs(lat) <= 90 and abs(lon) <= 180):
            raise InvalidValueError("zone center", f"{lat}, {lon}", "the limits are ±90 and ±180 degrees")
        if not 0 < radius_km < float("inf"):
            raise InvalidValueError("zone radius", radius_km, "it must be a positive number of kilometres")
        with self._store.transaction():
            zones = self.list_zones()
            if any(existing.name == zone.name for existing in zones):
                raise AlreadyExistsError("private zone", zone.name)
            save_settings(self._store, PrivateZones((*zones, zone)))
        return zone

    def remove_zone(self, name: str) -> None:
        """Remove the zone `name`, or raise `NotFoundError`."""
        with self._store.transaction():
            zones = self.list_zones()
            if all(zone.name != name for zone in zones):
                raise NotFoundError("private zone", name)
            save_settings(self._store, PrivateZones(tuple(zone for zone in zones if zone.name != name)))
