"""Converting a UTC timestamp to the wall-clock time at a position."""

__lazy_modules__ = ["geotagger_desktop.geo.time_zones", "geotagger_desktop.model.time_zones"]

from datetime import datetime, timedelta

from geotagger_desktop.geo.time_zones import get_time_zone
from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.location import Location
from geotagger_desktop.model.time_zones import convert_utc_to_zone


def convert_to_local_time(utc_time: datetime, location: Location | None) -> CaptureTime:
    """Return the naive `utc_time` in the time zone of `location`, or with the offset +00:00 if that is None."""
    if not location:
        return CaptureTime(utc_time, timedelta(0), is_utc_only=True)

    return convert_utc_to_zone(get_time_zone(location.point).key, utc_time)
