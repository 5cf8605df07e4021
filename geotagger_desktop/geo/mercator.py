"""Web Mercator projection onto the unit square: x runs east from the date line and y south from 85° north."""

import numpy as np
from numpy.typing import ArrayLike

from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.distance import EARTH_RADIUS_KM, wrap_longitude

MAX_LATITUDE = 85.0511287798
EQUATOR_KM = 2 * np.pi * EARTH_RADIUS_KM


def project_to_mercator(lats: ArrayLike, lons: ArrayLike) -> FloatArray:
    """Project degrees to (x, y), with shape (..., 2). Longitudes beyond ±180° give an x outside [0, 1]."""
    phi = np.radians(np.clip(lats, -MAX_LATITUDE, MAX_LATITUDE), dtype=np.float64)
    x, y = np.divide(lons, 360, dtype=np.float64) + 0.5, 0.5 - np.arcsinh(np.tan(phi)) / (2 * np.pi)
    return np.stack(np.broadcast_arrays(x, y), axis=-1)


def unproject_from_mercator(points: ArrayLike) -> tuple[FloatArray, FloatArray]:
    """Convert `points` of shape (..., 2) to latitudes and longitudes in degrees."""
    x, y = np.moveaxis(np.asarray(points, np.float64), -1, 0)
    return np.degrees(np.arctan(np.sinh((0.5 - y.clip(0, 1)) * 2 * np.pi))), wrap_longitude((x - 0.5) * 360)


def compute_world_width_km(lat: float) -> float:
    """Return the ground length in kilometres of the unit square's side, at the scale of latitude `lat`."""
    return float(EQUATOR_KM * np.cos(np.radians(min(abs(lat), MAX_LATITUDE))))


def find_narrowest_span(xs: FloatArray) -> tuple[float, float]:
    """Return the shortest interval (west, east) that contains all `xs`. Across the date line, east exceeds 1."""
    sorted_xs = np.sort(np.mod(xs, 1))
    gaps = np.diff(sorted_xs, append=sorted_xs[0] + 1)
    widest_gap_index = int(gaps.argmax())
    west = float(sorted_xs[(widest_gap_index + 1) % len(sorted_xs)])
    return west, west + max(1 - float(gaps[widest_gap_index]), 0)
