"""Validation and decoding that all metadata formats share."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.metadata import MAX_ALTITUDE_M, MIN_ALTITUDE_M


def is_valid_position(lat: float, lon: float) -> bool:
    """Return True if the degrees are in range and not (0, 0), which a receiver without a fix writes."""
    return abs(lat) <= 90 and abs(lon) <= 180 and (lat != 0 or lon != 0)


def create_measured_location(lat: float, lon: float) -> Location | None:
    """Return a measured location, or None if the position is invalid."""
    return Location(lat, lon, LocationOrigin.MEASURED) if is_valid_position(lat, lon) else None


def normalize_altitude(altitude_m: float | None, *, is_below_sea_level: bool = False) -> float | None:
    """Return the signed altitude rounded to 0.1 m, or None if it is out of range."""
    if altitude_m is None:
        return None
    altitude_m = -abs(altitude_m) if is_below_sea_level else altitude_m
    return round(altitude_m, 1) if MIN_ALTITUDE_M <= altitude_m <= MAX_ALTITUDE_M else None


def parse_number(text: str | None) -> float | None:
    """Return the value of a decimal or of a rational such as 28/10, or None if `text` is no finite number."""
    if not text:
        return None
    numerator, _, denominator = text.partition("/")
    try:
        number = float(numerator) / float(denominator or 1)
    except ValueError, ZeroDivisionError:
        return None
    return number if math.isfinite(number) else None


def decode_text(value: bytes) -> str:
    """Decode NUL-terminated EXIF or IPTC text as UTF-8 if valid, else Windows-1252, per the Metadata Working Group."""
    value = value.partition(b"\0")[0]
    try:
        return value.decode().strip()
    except UnicodeDecodeError:
        return value.decode("cp1252", "replace").strip()


def format_camera_name(make: str, model: str) -> str | None:
    """Join `make` and `model` without repeating the brand: NIKON CORPORATION and NIKON D70 give NIKON D70."""
    brands = make.split()
    model_has_brand = model.lower().startswith(tuple(brand.lower() for brand in brands[:2]))
    return (model if model_has_brand else " ".join([*brands[:1], model])).strip() or None


class TelemetryFix(NamedTuple):
    """A position in a video's telemetry, in degrees and not yet validated."""

    lat: float
    lon: float
    is_current: bool = True
    """False for a home point, and for the last known position that a receiver repeats while it has no lock."""


def find_first_location(fixes: Iterable[TelemetryFix]) -> Location | None:
    """Return the first current and valid fix as a measured location."""
    return next(filter(None, (create_measured_location(fix.lat, fix.lon) for fix in fixes if fix.is_current)), None)
