"""The areas for which a street map is downloaded."""

import math

from geotagger_desktop.model.distance import EARTH_RADIUS_KM, wrap_longitude
from geotagger_desktop.model.listing import PhotoListing
from geotagger_desktop.model.location import Bounds

MIN_STOP_RADIUS_KM, MAX_STOP_RADIUS_KM = 2.0, 25.0


def compute_circle_bounds(lat: float, lon: float, radius_km: float) -> Bounds:
    lat_margin = math.degrees(radius_km / EARTH_RADIUS_KM)
    lon_margin = lat_margin / max(math.cos(math.radians(lat)), 1e-9)
    west, east = (-180, 180) if lon_margin >= 180 else (wrap_longitude(lon + sign * lon_margin) for sign in (-1, 1))
    return Bounds(max(lat - lat_margin, -90), float(west), min(lat + lat_margin, 90), float(east))


def find_stop_areas(listing: PhotoListing) -> list[Bounds]:
    """Return an area around each stop whose radius is at most `MAX_STOP_RADIUS_KM`."""
    stops = listing.stops[listing.stops["radius_km"] <= MAX_STOP_RADIUS_KM]
    circles = {
        (round(lat, 2), round(lon, 2), max(math.ceil(radius_km), MIN_STOP_RADIUS_KM))
        for lat, lon, radius_km in stops[["lat", "lon", "radius_km"]].tolist()
    }
    return [compute_circle_bounds(*circle) for circle in sorted(circles)]
