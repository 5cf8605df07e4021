"""Reads and writes the XMP position and altitude, and the mark that records its origin."""

import math
import re
from contextlib import suppress

from geotagger_desktop.metadata.values import normalize_altitude, parse_number
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.metadata.xmp.names import EXIF, GEOTAGGER, POSITION_MARK
from geotagger_desktop.model.coordinate_precision import COORDINATE_DECIMALS, is_same_point
from geotagger_desktop.model.explanations import format_explanation
from geotagger_desktop.model.location import Location, LocationOrigin, Point
from geotagger_desktop.model.metadata import Metadata

_LATITUDE_PROPERTY, _LONGITUDE_PROPERTY = EXIF + "GPSLatitude", EXIF + "GPSLongitude"
_COORDINATES_MARK, _ORIGIN_MARK, _RADIUS_MARK, _REASON_MARK = (
    POSITION_MARK + part for part in ("", "Origin", "RadiusKm", "Reason")
)
_ALTITUDE_PROPERTY, _ALTITUDE_SIGN_PROPERTY = ALTITUDE_PROPERTIES = (EXIF + "GPSAltitude", EXIF + "GPSAltitudeRef")
_CLEARED_MARK = GEOTAGGER + "PositionCleared"
# A move invalidates every GPS property except the timestamp and the image direction.
_PRESERVED_PROPERTIES = {EXIF + f"GPS{name}" for name in ("TimeStamp", "DateStamp", "ImgDirection", "ImgDirectionRef")}

_CONFIRMATION_TOLERANCE_DEGREES = 0.1
_NUMBER_PATTERN = r"\d{1,12}(?:\.\d*)?(?:/\d{1,12})?"
_COORDINATE_PATTERN = re.compile(
    rf"([NSEW]?) ?([+-]?)({_NUMBER_PATTERN})"
    rf"(?:(?:,|°| deg| ) ?({_NUMBER_PATTERN})(?:[,' ] ?({_NUMBER_PATTERN}))?)?['\"]? ?([NSEW]?)",
    re.ASCII | re.IGNORECASE,
)


def read_position(document: XmpDocument, base: Location | None, *, embedded: bool) -> tuple[Location | None, bool]:
    """Return the effective position, given the photo's `base` position, and whether the user cleared it."""
    point = read_point(document)
    if point and base:
        point = _resolve_hemispheres(document, point, base.point)
    equals_base = bool(point and base and is_same_point(point, base.point))
    # A copy of the camera's fix that another program wrote does not override a cleared position.
    if _CLEARED_MARK in document and (not (point or base) if embedded else not point or equals_base):
        return None, True
    if embedded and base:
        point = base.point
    if point and (marked_location := _read_marked_location(document, point)):
        return marked_location, False
    if not point or equals_base or (embedded and base):
        return base, False
    return Location(*point, LocationOrigin.MEASURED if embedded else LocationOrigin.USER), False


def read_point(document: XmpDocument) -> Point | None:
    if _LATITUDE_PROPERTY not in document:
        return None
    lat, lon = (
        _read_degrees(document, _LATITUDE_PROPERTY, "NS", 90),
        _read_degrees(document, _LONGITUDE_PROPERTY, "EW", 180),
    )
    return None if lat is None or lon is None or lat == lon == 0 else Point(lat, lon)


def write_position(document: XmpDocument, location: Location | None, *, cleared: bool) -> None:
    """Replace the position and its mark. Without `location`, `cleared` records that the user removed it."""
    document.remove_properties(
        *(name for name in list_position_properties(document) if name not in _PRESERVED_PROPERTIES)
    )
    if location:
        document.set_text(EXIF + "GPSVersionID", "2.2.0.0")
        document.set_text(_LATITUDE_PROPERTY, _format_degrees(location.lat, "NS"))
        document.set_text(_LONGITUDE_PROPERTY, _format_degrees(location.lon, "EW"))
        document.set_text(
            _COORDINATES_MARK, f"{location.lat:.{COORDINATE_DECIMALS}f},{location.lon:.{COORDINATE_DECIMALS}f}"
        )
        document.set_text(_ORIGIN_MARK, location.origin.value)
        document.set_text(_RADIUS_MARK, repr(float(location.radius_km)) if location.radius_km else None)
        document.set_text(_REASON_MARK, format_explanation(location.reason) or None)
    elif cleared:
        document.set_text(_CLEARED_MARK, "True")


def read_altitude(document: XmpDocument, location: Location | None, base: Metadata, *, embedded: bool) -> float | None:
    """Return the altitude in meters. That of `base`, the photo's metadata, applies only at the photo's own position."""
    base_altitude_m = _get_inherited_altitude(location, base)
    if _ALTITUDE_PROPERTY not in document or (embedded and base_altitude_m is not None):
        return base_altitude_m
    is_below_sea_level = document.get_text(_ALTITUDE_SIGN_PROPERTY) == "1"
    return normalize_altitude(
        parse_number(document.get_text(_ALTITUDE_PROPERTY)), is_below_sea_level=is_below_sea_level
    )


def write_altitude(document: XmpDocument, metadata: Metadata, base: Metadata) -> None:
    """Write the altitude of `metadata`, or an empty property if that of `base` must be hidden."""
    document.remove_properties(*ALTITUDE_PROPERTIES)
    if metadata.altitude_m is not None:
        document.set_text(_ALTITUDE_PROPERTY, f"{round(abs(metadata.altitude_m) * 10)}/10")
        document.set_text(_ALTITUDE_SIGN_PROPERTY, str(int(metadata.altitude_m < 0)))
    elif _get_inherited_altitude(metadata.location, base) is not None:
        document.set_text(_ALTITUDE_PROPERTY, "")


def _get_inherited_altitude(location: Location | None, base: Metadata) -> float | None:
    if base.altitude_m is None or location == base.location:
        return base.altitude_m
    return (
        base.altitude_m if location and base.location and is_same_point(location.point, base.location.point) else None
    )


def list_position_properties(document: XmpDocument) -> list[str]:
    return [name for name in document.property_names if name.startswith((EXIF + "GPS", _COORDINATES_MARK))]


def _resolve_hemispheres(document: XmpDocument, point: Point, base: Point) -> Point:
    """Follow `Ref` properties that contradict the coordinates' letters if the photo's `base` position confirms them."""
    signs = {"N": 1, "E": 1, "S": -1, "W": -1}
    references = (
        (document.get_text(name + "Ref") or "")[:1].upper() for name in (_LATITUDE_PROPERTY, _LONGITUDE_PROPERTY)
    )
    referenced = Point(
        *(
            math.copysign(degrees, signs.get(reference, degrees))
            for degrees, reference in zip(point, references, strict=True)
        )
    )
    return (
        referenced
        if math.dist(referenced, base) < min(math.dist(point, base), _CONFIRMATION_TOLERANCE_DEGREES)
        else point
    )


def _read_marked_location(document: XmpDocument, point: Point) -> Location | None:
    """Return the location in the position mark if the mark is valid and still matches `point`."""
    if mark := document.get_text(_COORDINATES_MARK):
        with suppress(ValueError):
            lat, lon = map(float, mark.split(","))
            origin, radius_km = (
                LocationOrigin(document.get_text(_ORIGIN_MARK) or ""),
                float(document.get_text(_RADIUS_MARK) or 0),
            )
            if (
                is_same_point(point, Point(lat, lon))
                and origin is not LocationOrigin.ESTIMATED
                and 0 <= radius_km < math.inf
            ):
                return Location(lat, lon, origin, radius_km, document.get_text(_REASON_MARK))
    return None


def _read_degrees(document: XmpDocument, name: str, hemispheres: str, max_degrees: int) -> float | None:
    """Parse the standard 33,2.832S or 33,2,49.9S, a signed decimal, or a decimal with a `Ref` property."""
    match = _COORDINATE_PATTERN.fullmatch(document.get_text(name) or "")
    if not match:
        return None
    prefix, sign, *numbers, suffix = match.groups()
    letter = (prefix or suffix or (document.get_text(name + "Ref") or "")[:1]).upper()
    try:
        whole_degrees, minutes, seconds = (_parse_rational(number or "0") for number in numbers)
    except ZeroDivisionError:
        return None
    degrees = round(whole_degrees + minutes / 60 + seconds / 3600, COORDINATE_DECIMALS)
    if degrees > max_degrees or max(minutes, seconds) > 60 or letter not in hemispheres:
        return None
    return -degrees if sign == "-" or letter == hemispheres[1] else degrees


def _parse_rational(text: str) -> float:
    numerator, _, denominator = text.partition("/")
    return float(numerator) / float(denominator or 1)


def _format_degrees(degrees: float, hemispheres: str) -> str:
    """Format as degrees and decimal minutes, the only notation that darktable reads."""
    whole_degrees, millionths = divmod(round(abs(degrees) * 60_000_000), 60_000_000)
    return f"{whole_degrees},{millionths / 1_000_000:.6f}{hemispheres[degrees < 0]}"
