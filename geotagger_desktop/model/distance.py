"""Great-circle geometry on a spherical Earth, accurate to 0.5%. Angles are in degrees, and arguments broadcast."""

import numpy as np
from numpy.typing import ArrayLike

from geotagger_desktop.model.arrays import FloatArray

EARTH_RADIUS_KM = 6371.0088
KM_PER_DEGREE = EARTH_RADIUS_KM * np.pi / 180


def compute_distance_km(lat1: ArrayLike, lon1: ArrayLike, lat2: ArrayLike, lon2: ArrayLike) -> FloatArray:
    """Return the haversine distance in kilometres between (`lat1`, `lon1`) and (`lat2`, `lon2`)."""
    phi1, lambda1, phi2, lambda2 = (np.radians(degrees, dtype=np.float64) for degrees in (lat1, lon1, lat2, lon2))
    haversine = np.sin((phi2 - phi1) / 2) ** 2 + np.cos(phi1) * np.cos(phi2) * np.sin((lambda2 - lambda1) / 2) ** 2
    distance_km: FloatArray = 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.clip(haversine, 0, 1)))
    return distance_km


def to_unit_vectors(lats: ArrayLike, lons: ArrayLike) -> FloatArray:
    """Convert positions to points on the unit sphere, with shape (..., 3)."""
    phi, lambda_ = np.broadcast_arrays(np.radians(lats, dtype=np.float64), np.radians(lons, dtype=np.float64))
    return np.stack([np.cos(phi) * np.cos(lambda_), np.cos(phi) * np.sin(lambda_), np.sin(phi)], axis=-1)


def from_unit_vectors(vectors: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Convert `vectors` of shape (..., 3) to latitudes and longitudes.

    They need not be normalized, so a sum of unit vectors gives their centroid.
    """
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


def interpolate_great_circle(
    lat1: ArrayLike, lon1: ArrayLike, lat2: ArrayLike, lon2: ArrayLike, fraction: ArrayLike
) -> tuple[FloatArray, FloatArray]:
    """Return the latitudes and longitudes at `fraction` (0 to 1) of the great-circle arc between two points."""
    angle = compute_distance_km(lat1, lon1, lat2, lon2) / EARTH_RADIUS_KM
    fractions = np.asarray(fraction, dtype=np.float64)
    # sin(weight * angle) / angle, written with sinc so that it is defined for angle = 0.
    start_weight, end_weight = (weight * np.sinc(weight * angle / np.pi) for weight in (1 - fractions, fractions))
    return from_unit_vectors(
        start_weight[..., None] * to_unit_vectors(lat1, lon1) + end_weight[..., None] * to_unit_vectors(lat2, lon2)
    )


def compute_destination(
    lat: ArrayLike, lon: ArrayLike, bearing: ArrayLike, distance_km: ArrayLike
) -> tuple[FloatArray, FloatArray]:
    """Return the latitude and longitude at `distance_km` along the initial `bearing`, clockwise from north."""
    phi, theta, angle = np.radians(lat), np.radians(bearing), np.divide(distance_km, EARTH_RADIUS_KM)
    sin_latitude = np.clip(np.sin(phi) * np.cos(angle) + np.cos(phi) * np.sin(angle) * np.cos(theta), -1, 1)
    longitude_delta = np.arctan2(
        np.sin(theta) * np.sin(angle) * np.cos(phi), np.cos(angle) - np.sin(phi) * sin_latitude
    )
    return np.degrees(np.arcsin(sin_latitude)), wrap_longitude(np.add(lon, np.degrees(longitude_delta)))


def wrap_longitude(lon: ArrayLike) -> FloatArray:
    """Return `lon` wrapped into [-180, 180)."""
    wrapped: FloatArray = np.mod(np.add(lon, 180.0), 360) - 180
    return wrapped
