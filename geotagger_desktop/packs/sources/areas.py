"""Parsing, measuring and tiling of bounding boxes."""

import math
import re
from itertools import pairwise

import numpy as np

from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.model.distance import KM_PER_DEGREE, wrap_longitude
from geotagger_desktop.model.errors import InvalidValueError
from geotagger_desktop.model.location import Bounds, Point

MIN_RADIUS_KM = 1.0


def parse_area(text: str, gazetteer: Gazetteer) -> Bounds:
    """Return the bounds of a place name or of `south,west,north,east` in degrees."""
    if re.search(r"[^\W\d]", text):
        place = gazetteer.resolve_name(text)
        return create_bounding_box(Point(place.lat, place.lon), max(place.radius_km, MIN_RADIUS_KM))
    try:
        box = Bounds(*map(float, re.split(r"[\s,;]+", text.strip())))
        if -90 <= box.south < box.north <= 90 and max(abs(box.west), abs(box.east)) <= 180 and box.west != box.east:
            return box
    except TypeError, ValueError:
        pass
    raise InvalidValueError("area", text, "give a place, or south,west,north,east as in 45.42,12.30,45.45,12.37")


def create_bounding_box(point: Point, radius_km: float) -> Bounds:
    lat_radius = radius_km / KM_PER_DEGREE
    south, north = max(point.lat - lat_radius, -90), min(point.lat + lat_radius, 90)
    lon_radius = min(lat_radius / math.cos(math.radians(point.lat)), 179.9)
    return Bounds(
        south, float(wrap_longitude(point.lon - lon_radius)), north, float(wrap_longitude(point.lon + lon_radius))
    )


def split_at_antimeridian(box: Bounds) -> list[Bounds]:
    """Return `box` as one or two boxes that do not cross the antimeridian."""
    sides = [box] if box.west <= box.east else [box._replace(east=180), box._replace(west=-180)]
    return [side for side in sides if side.west < side.east]


def get_center(box: Bounds) -> Point:
    return Point((box.south + box.north) / 2, float(wrap_longitude(box.west + _compute_width_degrees(box) / 2)))


def _compute_width_degrees(box: Bounds) -> float:
    return box.east - box.west + (360 if box.west > box.east else 0)


def compute_size_km(box: Bounds) -> tuple[float, float]:
    """Return the height and the maximum width of `box`."""
    widest_lat = min(max(0, box.south), box.north)
    return (box.north - box.south) * KM_PER_DEGREE, _compute_width_degrees(box) * KM_PER_DEGREE * math.cos(
        math.radians(widest_lat)
    )


def split_into_tiles(box: Bounds, row_count: int, column_count: int) -> list[Bounds]:
    lats, lons = np.linspace(box.south, box.north, row_count + 1), np.linspace(box.west, box.east, column_count + 1)
    return [
        Bounds(south, west, north, east)
        for south, north in pairwise(lats.tolist())
        for west, east in pairwise(lons.tolist())
    ]
