"""Tests positions against private zones, for display. An export also infers which photos may be inside a zone."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from geotagger_desktop.model.arrays import BoolArray
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.location import Location, NamedPlace


def compute_zone_mask(zones: Sequence[NamedPlace], lats: ArrayLike, lons: ArrayLike) -> BoolArray:
    """Return a mask of the positions, in degrees, that are inside any of `zones`. NaN is outside."""
    mask = np.zeros(np.shape(lats), bool)
    for zone in zones:
        mask |= compute_distance_km(lats, lons, zone.lat, zone.lon) <= zone.radius_km
    return mask


def find_zone(zones: Sequence[NamedPlace], location: Location | None) -> NamedPlace | None:
    """Return the first of `zones` that contains `location`, or None. A wide estimate is in no zone."""
    if not location or location.is_wide_estimate:
        return None
    return next((zone for zone in zones if compute_zone_mask([zone], *location.point)), None)
