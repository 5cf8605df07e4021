"""Finds where two streets meet."""

import numpy as np

from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.distance import KM_PER_DEGREE, wrap_longitude
from geotagger_desktop.model.location import Point

MAX_GAP_KM = 0.02
"""Streets that come this close meet. A roundabout or a short unnamed link may lie between them."""
MIN_CORNER_SPACING_KM = 0.08
MAX_CORNERS = 3
MAX_SEGMENTS = 600
"""The limit on each street's segments within the other's bounding box."""


def find_corners(first: FloatArray, second: FloatArray) -> list[Point]:
    """Return the distinct points where two streets meet. Each has shape (n, 2, 2): segment, end, (lat, lon)."""
    origin = first[0, 0].astype(float)
    scale = KM_PER_DEGREE * np.array([1, np.cos(np.radians(origin[0]))])
    first, second = (((segments - origin + 180) % 360 - 180) * scale for segments in (first, second))
    first, second = _select_near(first, second), _select_near(second, first)
    if not len(first) or not len(second):
        return []
    starts, directions = first[:, None, 0], (first[:, 1] - first[:, 0])[:, None]
    other_starts, other_directions = second[None, :, 0], (second[:, 1] - second[:, 0])[None]
    # Clamping the lines' intersection, and projecting there and back, gives the closest points of two segments.
    determinants = _compute_cross_products(directions, other_directions)
    fractions = _compute_cross_products(other_starts - starts, other_directions) / np.where(
        determinants, determinants, 1
    )
    other_points = _project_points(
        starts + fractions.clip(0, 1)[..., None] * directions, other_starts, other_directions
    )
    points = _project_points(other_points, starts, directions)
    gaps_km = np.linalg.norm(points - other_points, axis=-1)
    is_near = gaps_km <= MAX_GAP_KM
    points = ((points + other_points) / 2)[is_near][np.argsort(gaps_km[is_near], kind="stable")]
    corners: list[Point] = []
    while len(points) and len(corners) < MAX_CORNERS:
        lat, lon = origin + points[0] / scale
        corners.append(Point(round(float(lat), 5), round(float(wrap_longitude(lon)), 5)))
        points = points[np.linalg.norm(points - points[0], axis=1) > MIN_CORNER_SPACING_KM]
    return corners


def _select_near(segments: FloatArray, others: FloatArray) -> FloatArray:
    """Return the `segments` that overlap the bounding box of `others`."""
    lower, upper = others.min(axis=(0, 1)) - MAX_GAP_KM, others.max(axis=(0, 1)) + MAX_GAP_KM
    is_near = ((segments.max(axis=1) >= lower) & (segments.min(axis=1) <= upper)).all(axis=1)
    return np.asarray(segments[is_near][:MAX_SEGMENTS])


def _compute_cross_products(first: FloatArray, second: FloatArray) -> FloatArray:
    return np.asarray(first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0])


def _project_points(points: FloatArray, starts: FloatArray, directions: FloatArray) -> FloatArray:
    fractions = np.vecdot(points - starts, directions) / np.maximum(np.vecdot(directions, directions), 1e-12)
    return np.asarray(starts + fractions.clip(0, 1)[..., None] * directions)
