"""Parsing Sony's NonRealTimeMeta XML, which lies beside a clip as C0001M01.XML or inside its `meta` box."""

import re
from typing import NamedTuple

from geotagger_desktop.metadata.values import create_measured_location, format_camera_name
from geotagger_desktop.metadata.xml_parsing import parse_xml
from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.date_parsing import parse_date
from geotagger_desktop.model.location import Location

MAX_CLIP_XML_BYTES = 4_000_000
_SEXAGESIMAL = re.compile(r"(\d{1,3}(?:\.\d+)?)(?:[:;]([0-5]?\d(?:\.\d+)?))?(?:[:;]([0-5]?\d(?:\.\d+)?))?", re.ASCII)
_VOID_STATUS = "V"


class ClipMetadata(NamedTuple):
    capture_time: CaptureTime | None = None
    location: Location | None = None
    camera: str | None = None


def parse_sony_xml(content: bytes) -> ClipMetadata:
    """Return the clip's values, which are all None for XML of another schema. Raise GeotaggerError if malformed."""
    root = parse_xml(content, MAX_CLIP_XML_BYTES)
    if not str(root.tag).endswith("NonRealTimeMeta"):
        return ClipMetadata()
    items = root.iterfind("{*}AcquisitionRecord/{*}Group[@name='ExifGPS']/{*}Item")
    gps_values = {item.get("name", ""): item.get("value", "").strip() for item in items}
    latitude, longitude = _parse_degrees(gps_values, "Latitude", "NS"), _parse_degrees(gps_values, "Longitude", "EW")
    location = None
    if latitude is not None and longitude is not None and gps_values.get("Status") != _VOID_STATUS:
        location = create_measured_location(latitude, longitude)
    date, device = root.find("{*}CreationDate"), root.find("{*}Device")
    return ClipMetadata(
        None if date is None else parse_date(date.get("value")),
        location,
        None if device is None else format_camera_name(device.get("manufacturer", ""), device.get("modelName", "")),
    )


def _parse_degrees(gps_values: dict[str, str], name: str, hemispheres: str) -> float | None:
    """Return the signed degrees of item `name`. `hemispheres` holds the positive letter, then the negative one."""
    match = _SEXAGESIMAL.fullmatch(gps_values.get(name, ""))
    sign = dict(zip(hemispheres, (1, -1), strict=True)).get(gps_values.get(f"{name}Ref", ""))
    if not match or not sign:
        return None
    degrees, minutes, seconds = map(float, match.groups("0"))
    return sign * (degrees + minutes / 60 + seconds / 3600)
