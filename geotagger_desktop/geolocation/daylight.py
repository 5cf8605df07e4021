"""The sun's elevation, and the exposures that only daylight allows."""

import math

import numpy as np

from geotagger_desktop.geolocation.motion_model import DAY
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.location import Point
from geotagger_desktop.model.photo import Exposure

MIN_DAYLIGHT_EXPOSURE_VALUE = 11.0
"""At ISO 100. Floodlit stadiums and stages stay below it."""
FLASH_SYNC_SECONDS = 1 / 250
"""An exposure at least this long may have been lit by a flash."""
MIN_MOON_FOCAL_LENGTH_MM = 100.0
"""The moon is sunlit, so a telephoto picture of it has a daylight exposure."""
TWILIGHT_ELEVATION_DEGREES = -6.0
_J2000_SECONDS = 946_728_000


def requires_daylight(exposure: Exposure | None) -> bool:
    """Return True if `exposure` is too short for any light but daylight. Missing values give False."""
    if not (exposure and exposure.seconds and exposure.f_number and exposure.iso):
        return False
    if exposure.seconds >= FLASH_SYNC_SECONDS or (exposure.focal_length_mm or 0) >= MIN_MOON_FOCAL_LENGTH_MM:
        return False
    return exposure.f_number**2 / exposure.seconds * 100 / exposure.iso >= 2**MIN_DAYLIGHT_EXPOSURE_VALUE


def compute_sun_elevation(point: Point, utc_seconds: FloatArray) -> FloatArray:
    """Return the sun's elevation in degrees at `point`, to about 1 degree, for times in seconds since 1970."""
    days = (utc_seconds - _J2000_SECONDS) / DAY
    anomaly, mean_longitude = np.radians(357.529 + 0.98560028 * days), np.radians(280.459 + 0.98564736 * days)
    longitude, obliquity = mean_longitude + math.radians(1.915) * np.sin(anomaly), math.radians(23.44)
    declination = np.arcsin(math.sin(obliquity) * np.sin(longitude))
    right_ascension = np.arctan2(math.cos(obliquity) * np.sin(longitude), np.cos(longitude))
    hour_angle = 2 * np.pi * days + mean_longitude + math.radians(point.lon) - right_ascension
    lat = math.radians(point.lat)
    sines = math.sin(lat) * np.sin(declination) + math.cos(lat) * np.cos(declination) * np.cos(hour_angle)
    elevations: FloatArray = np.degrees(np.arcsin(sines.clip(-1, 1)))
    return elevations
