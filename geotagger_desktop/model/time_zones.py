"""Parses time zones and time shifts from user input, and converts between UTC and local time."""

import re
import zoneinfo
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache

from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.date_parsing import normalize_typed_text, parse_utc_offset
from geotagger_desktop.model.errors import InvalidValueError

_COLON_SHIFT_PATTERN = re.compile(r"([+-]?)(?:(\d{1,6})d(?:ays?)?,?)?(\d{1,7}):([0-5]?\d)(?::([0-5]?\d))?", re.ASCII)
_UNIT_SHIFT_PATTERN = re.compile(
    r"([+-]?)(?=\d)(?:(\d{1,6})d(?:ays?)?)?(?:(\d{1,7})h(?:ours?)?)?(?:(\d{1,7})m(?:in(?:ute)?s?)?)?"
    r"(?:(\d{1,7})s(?:ec(?:ond)?s?)?)?",
    re.ASCII,
)


def parse_time_shift(text: str) -> timedelta:
    """Parse a duration such as +1:30:00, -0:45 (hours and minutes), +2d 3:00:00 or -1h30m."""
    compact = normalize_typed_text(text).lower().replace(" ", "")
    match = _COLON_SHIFT_PATTERN.fullmatch(compact) or _UNIT_SHIFT_PATTERN.fullmatch(compact)
    if not match:
        raise InvalidValueError("time shift", text, "write it as +1:30:00 or -1h30m")
    sign, *parts = match.groups()
    days, hours, minutes, seconds = (int(part or 0) for part in parts)
    shift = timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
    return -shift if sign == "-" else shift


@lru_cache(maxsize=16)
def parse_time_zone(text: str) -> tzinfo:
    """Parse a UTC offset, a case-insensitive IANA name or its last component. Raise GeotaggerError if unknown."""
    if (offset := parse_utc_offset(text)) is not None:
        return timezone(offset)
    suffix = "/" + normalize_typed_text(text).lower().replace(" ", "_")
    names = sorted(name for name in zoneinfo.available_timezones() if f"/{name.lower()}".endswith(suffix))
    names = [name for name in names if len(name) + 1 == len(suffix)] or names
    if len(names) != 1:
        hint = f"it may be {' or '.join(names)}" if names else "write it as Europe/Rome or +02:00"
        raise InvalidValueError("time zone", text, hint)
    return zoneinfo.ZoneInfo(names[0])


def get_utc_offset(zone: str, wall_time: datetime) -> timedelta:
    """Return the UTC offset of `zone` at `wall_time`, rounded to whole minutes as files store it."""
    offset = parse_time_zone(zone).utcoffset(wall_time) or timedelta(0)
    return timedelta(minutes=round(offset.total_seconds() / 60))


def convert_utc_to_zone(zone: str, utc_time: datetime) -> CaptureTime:
    """Return the local time in `zone` at the naive `utc_time`."""
    offset = get_utc_offset(zone, utc_time.replace(tzinfo=UTC).astimezone(parse_time_zone(zone)))
    return CaptureTime(utc_time + offset, offset)
