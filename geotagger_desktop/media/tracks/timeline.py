"""Parses Google Timeline: Takeout's Records.json and monthly files, and the on-device exports of Android and iOS."""

import re
from collections.abc import Iterator

import msgspec
from msgspec import Raw, field

from geotagger_desktop.media.tracks.builder import TrackBuilder, check_point_count, parse_timestamp
from geotagger_desktop.model.errors import FileFormatError

MAX_ACCURACY_METERS = 500
"""Fixes with a larger error radius, such as those from cell towers, are skipped."""
_COORDINATE_PATTERN = re.compile(r"(?:geo:)?\s*(-?\d+(?:\.\d+)?)°?\s*,\s*(-?\d+(?:\.\d+)?)")


class _Record(msgspec.Struct, rename="camel", gc=False):
    """Base class of the JSON records. Undeclared fields are skipped, which keeps decoding fast."""


class _Position(_Record):
    """A position with an optional time, under each field name that Google has used."""

    latitude_e7: int | None = None
    longitude_e7: int | None = None
    lat_e7: int | None = None
    lng_e7: int | None = None
    point: str | None = None
    lat_lng: str | None = None
    raw_lat_lng: str | None = field(default=None, name="LatLng")
    time: str | None = None
    timestamp: str | None = None
    timestamp_ms: float | None = None
    duration_minutes_offset_from_start_time: float | None = None
    accuracy: float | None = None
    accuracy_meters: float | None = None


class _Duration(_Record):
    start_timestamp: str | None = None
    end_timestamp: str | None = None
    start_timestamp_ms: float | None = None
    end_timestamp_ms: float | None = None


class _PointList(_Record):
    points: list[_Position] = []
    waypoints: list[_Position] = []


class _LegacySegment(_Record):
    duration: _Duration = field(default_factory=_Duration)
    location: _Position | None = None
    start_location: _Position | None = None
    end_location: _Position | None = None
    simplified_raw_path: _PointList = field(default_factory=_PointList)
    waypoint_path: _PointList = field(default_factory=_PointList)


class _LegacyObject(_Record):
    place_visit: _LegacySegment | None = None
    activity_segment: _LegacySegment | None = None


class _Candidate(_Record):
    place_location: _Position | str | None = None


class _Visit(_Record):
    top_candidate: _Candidate = field(default_factory=_Candidate)


class _Activity(_Record):
    start: _Position | str | None = None
    end: _Position | str | None = None


class _SemanticSegment(_Record):
    start_time: str | None = None
    end_time: str | None = None
    visit: _Visit | None = None
    activity: _Activity | None = None
    timeline_path: list[_Position] = []


class _Signal(_Record):
    position: _Position | None = None


class _Timeline(_Record):
    """The top-level object. Records are decoded individually, so that an invalid one does not affect the others."""

    locations: list[Raw] = []
    timeline_objects: list[Raw] = []
    semantic_segments: list[Raw] = []
    raw_signals: list[Raw] = []


def read_timeline(content: bytes, builder: TrackBuilder) -> None:
    """Add the points in `content` to `builder` as one segment, because a phone records continuously."""
    try:
        decoded: _Timeline | list[Raw] = msgspec.json.decode(content, type=_Timeline | list[Raw])
    except (ValueError, RecursionError) as error:
        raise FileFormatError("Google Timeline", str(error)) from error
    timeline = decoded if isinstance(decoded, _Timeline) else _Timeline(semantic_segments=decoded)
    for fix in _decode_records(timeline.locations, _Position):
        _add_timed_position(builder, fix)
    for signal in _decode_records(timeline.raw_signals, _Signal):
        _add_timed_position(builder, signal.position)
    for legacy_object in _decode_records(timeline.timeline_objects, _LegacyObject):
        if legacy_segment := legacy_object.place_visit or legacy_object.activity_segment:
            _add_legacy_segment(builder, legacy_segment)
    for segment in _decode_records(timeline.semantic_segments, _SemanticSegment):
        _add_semantic_segment(builder, segment)


def _decode_records[R: _Record](records: list[Raw], record_type: type[R]) -> Iterator[R]:
    """Decode each of `records` as `record_type`, skipping invalid ones."""
    check_point_count(len(records))
    decoder = msgspec.json.Decoder(record_type, strict=False)
    for record in records:
        try:
            yield decoder.decode(record)
        except ValueError, RecursionError:
            continue


def _add_legacy_segment(builder: TrackBuilder, segment: _LegacySegment) -> None:
    """Add a legacy segment. The first point of a timestamp wins, so waypoints only replace missing endpoints."""
    duration, waypoints = segment.duration, segment.waypoint_path.waypoints
    for position in (segment.location, segment.start_location, *waypoints[:1]):
        _add_position(builder, _parse_time_fields(duration.start_timestamp, duration.start_timestamp_ms), position)
    for position in (segment.location, segment.end_location, *waypoints[-1:]):
        _add_position(builder, _parse_time_fields(duration.end_timestamp, duration.end_timestamp_ms), position)
    for fix in segment.simplified_raw_path.points:
        _add_timed_position(builder, fix)


def _add_semantic_segment(builder: TrackBuilder, segment: _SemanticSegment) -> None:
    start, end = parse_timestamp(segment.start_time), parse_timestamp(segment.end_time)
    for fix in segment.timeline_path:
        if start is not None and (minutes := fix.duration_minutes_offset_from_start_time) is not None:
            _add_position(builder, start + 60 * minutes, fix)
        else:
            _add_timed_position(builder, fix)
    if segment.activity:
        _add_position(builder, start, segment.activity.start)
        _add_position(builder, end, segment.activity.end)
    if segment.visit:
        _add_position(builder, start, segment.visit.top_candidate.place_location)
        _add_position(builder, end, segment.visit.top_candidate.place_location)


def _add_timed_position(builder: TrackBuilder, fix: _Position | None) -> None:
    if fix and (fix.accuracy or fix.accuracy_meters or 0) <= MAX_ACCURACY_METERS:
        _add_position(builder, _parse_time_fields(fix.time or fix.timestamp, fix.timestamp_ms), fix)


def _add_position(builder: TrackBuilder, timestamp: float | None, position: _Position | str | None) -> None:
    if isinstance(position, _Position):
        lat, lon = (
            (position.lat_e7, position.lng_e7)
            if position.latitude_e7 is None
            else (position.latitude_e7, position.longitude_e7)
        )
        if lat is not None and lon is not None:
            builder.add_point(timestamp, _convert_e7_to_degrees(lat), _convert_e7_to_degrees(lon))
            return
        position = position.point or position.lat_lng or position.raw_lat_lng
    if match := _COORDINATE_PATTERN.match(position or ""):
        builder.add_point(timestamp, match[1], match[2])


def _convert_e7_to_degrees(value: int) -> float | None:
    """Convert from 1e-7 degrees. Some exports store negative values as unsigned 32-bit integers."""
    return (value - 2**32 if value >= 2**31 else value) / 1e7 if abs(value) < 2**32 else None


def _parse_time_fields(text: str | None, milliseconds: float | None) -> float | None:
    return parse_timestamp(text) if milliseconds is None else milliseconds / 1000
