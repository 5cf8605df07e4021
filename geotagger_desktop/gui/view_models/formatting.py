"""Formats dates, origins and radii for display."""

from datetime import datetime
from decimal import ROUND_CEILING, Context

from geotagger_desktop.model.capture_time import TimePrecision
from geotagger_desktop.model.location import Location, LocationOrigin, format_distance
from geotagger_desktop.model.metadata import REJECTED
from geotagger_desktop.model.text import format_count

ORIGIN_LABELS = {
    LocationOrigin.MEASURED: "From GPS",
    LocationOrigin.USER: "Placed",
    LocationOrigin.ACCEPTED: "Accepted guess",
    LocationOrigin.ESTIMATED: "Guess",
}
ACCEPTED_REGION_TEXT = "Accepted without coordinates"


def format_day(timestamp: datetime | None, precision: TimePrecision = TimePrecision.DAY) -> str:
    """Format a date in full, as in "Friday 3 May 2024", or only its month or year if `precision` is lower."""
    if not timestamp:
        return "No date"
    if precision < TimePrecision.DAY:
        return f"{timestamp:%Y}" if precision is TimePrecision.YEAR else f"{timestamp:%B %Y}"
    return f"{timestamp:%A} {timestamp.day} {timestamp:%B %Y}"


def format_timestamp(timestamp: datetime | None, precision: TimePrecision) -> str:
    """Format a time briefly, as in "3 May 2024, 14:15", without the parts that `precision` excludes."""
    if not timestamp or precision < TimePrecision.DAY:
        return format_day(timestamp, precision)
    return f"{timestamp.day} {timestamp:%b %Y}" + (f", {timestamp:%H:%M}" if precision is TimePrecision.SECOND else "")


def format_origin(location: Location) -> str:
    """Format the origin of `location`, with its radius if it has one."""
    radius_text = f" · within {format_distance(location.radius_km)}" if location.radius_km else ""
    return ORIGIN_LABELS[location.origin] + radius_text


def format_radius_95(radius_km: float) -> str:
    """Format a 95% radius, rounded up to two significant digits so that "Accept within" that distance includes it."""
    rounded = Context(prec=2, rounding=ROUND_CEILING).create_decimal(repr(float(radius_km)))
    return format_distance(float(rounded))


def format_rating(rating: int) -> str:
    return "Rejected" if rating == REJECTED else format_count(rating, "star") if rating else "No stars"


def capitalize_first(text: str) -> str:
    """Return `text` with its first character in upper case and the rest unchanged."""
    return text[:1].upper() + text[1:]
