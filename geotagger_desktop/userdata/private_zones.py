"""The settings section of private zones: circles whose photos are exported without a position."""

__lazy_modules__ = ["numpy", "numpy.typing", "geotagger_desktop.model.arrays", "geotagger_desktop.model.distance"]

from typing import ClassVar

import numpy as np
from msgspec import Struct, field
from numpy.typing import ArrayLike

from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.location import NamedPlace
from geotagger_desktop.model.metadata import Metadata


class PrivateZones(Struct, frozen=True):
    SECTION: ClassVar[str] = "private zones"
    zones: tuple[NamedPlace, ...] = field(name="zones", default=())

    def is_private(self, metadata: Metadata) -> bool:
        """Return True if the position in `metadata` is inside a zone, or was cleared."""
        location = metadata.location
        if not location:
            return metadata.provenance.location_cleared
        return bool(self.zones and self.compute_distance_km(*location.point) <= 0)

    def compute_distance_km(self, lats: ArrayLike, lons: ArrayLike) -> FloatArray:
        """Return each point's distance to the nearest zone boundary, negative inside a zone. Requires a zone."""
        distances: FloatArray = np.min(
            [compute_distance_km(lats, lons, zone.lat, zone.lon) - zone.radius_km for zone in self.zones], axis=0
        )
        return distances
