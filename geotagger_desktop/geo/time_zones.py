"""Looks up time zones by position. Their boundaries follow borders more closely than the region raster does."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import tzfpy

from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.location import Point


def get_time_zone(point: Point) -> ZoneInfo:
    """Return the time zone at `point`. At sea it is the nautical zone."""
    return ZoneInfo(tzfpy.get_tz(point.lon, point.lat) or "UTC")


def get_utc_offset(point: Point, utc_seconds: float) -> float:
    """Return the UTC offset in seconds at `point`, at the POSIX time `utc_seconds`."""
    instant = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=utc_seconds)
    return (instant.astimezone(get_time_zone(point)).utcoffset() or timedelta()).total_seconds()


def get_time_zone_names(lats: FloatArray, lons: FloatArray) -> list[str]:
    return list(map(tzfpy.get_tz, lons.tolist(), lats.tolist(), strict=False))
