"""Parses the JSON records that Google Takeout exports with each photo."""

from copy import replace
from datetime import datetime, timedelta

import msgspec

from geotagger_desktop.metadata.local_time import convert_to_local_time
from geotagger_desktop.metadata.values import create_measured_location
from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.errors import FileFormatError
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.metadata import Metadata

# Google assumes an arbitrary zone for a time without an offset. A larger difference is a user's edit.
_MAX_ZONE_DIFFERENCE = timedelta(hours=26)
_ROUNDING_DEGREES = 1e-4


class _Position(msgspec.Struct, frozen=True):
    latitude: float | None = None
    longitude: float | None = None


class _Time(msgspec.Struct):
    timestamp: int | None = None


class _Person(msgspec.Struct):
    name: str = ""


class _Record(msgspec.Struct, rename="camel"):
    description: str | None = None
    photo_taken_time: _Time | None = None
    creation_time: _Time | None = None
    geo_data: _Position | None = None
    geo_data_exif: _Position | None = None
    people: list[_Person] = []


def read_takeout(content: bytes, base: Metadata) -> Metadata:
    """Return `base` with the values of the record `content` applied. JSON of another schema leaves it unchanged."""
    if b'"photoTakenTime"' not in content and b'"geoData"' not in content:
        return base
    try:
        record = msgspec.json.decode(content.decode("utf-8-sig"), type=_Record, strict=False)
        location = _select_location(record, base.location)
        capture_time = _select_capture_time(record, base.capture_time, location)
    except (ValueError, OverflowError, RecursionError) as error:
        raise FileFormatError("Takeout record", str(error)) from error
    people = [("People", name) for person in record.people if (name := person.name.strip())]
    return replace(
        base,
        location=location,
        altitude_m=base.altitude_m if location == base.location else None,
        capture_time=capture_time,
        caption=(record.description or "").strip() or base.caption,
        keywords=(*base.keywords, *(path for path in dict.fromkeys(people) if path[-1] not in base.flat_keywords)),
    )


def _select_location(record: _Record, base: Location | None) -> Location | None:
    """Select the position. `geoData` is the one that Google Photos displays; `geoDataExif` is the one in the file."""
    displayed, original = _convert_position(record.geo_data), _convert_position(record.geo_data_exif)
    if not displayed or displayed == original:
        return base or original
    if base and max(abs(base.lat - displayed.lat), abs(base.lon - displayed.lon)) < _ROUNDING_DEGREES:
        return base
    return replace(displayed, origin=LocationOrigin.USER)


def _convert_position(position: _Position | None) -> Location | None:
    if not position or position.latitude is None or position.longitude is None:
        return None
    return create_measured_location(position.latitude, position.longitude)


def _select_capture_time(record: _Record, base: CaptureTime | None, location: Location | None) -> CaptureTime | None:
    """Select the capture time. For an undated photo Google uses the upload time, `creationTime`, which is ignored."""
    record_time = record.photo_taken_time
    if not record_time or not record_time.timestamp or record_time == record.creation_time:
        return base
    utc_time = datetime(1970, 1, 1) + timedelta(seconds=record_time.timestamp)
    return (
        base
        if base and abs(base.wall_time - utc_time) <= _MAX_ZONE_DIFFERENCE
        else convert_to_local_time(utc_time, location)
    )
