"""Parses GPX, TCX and KML tracks of any version and namespace."""

from lxml import etree

from geotagger_desktop.media.tracks.builder import TrackBuilder, parse_timestamp
from geotagger_desktop.metadata.errors import UnsupportedFormatError
from geotagger_desktop.model.errors import FileFormatError

type Element = etree._Element


def read_xml_track(root: Element, builder: TrackBuilder) -> None:
    """Add the points under `root` to `builder`. Raise GeotaggerError if the root element is not supported."""
    name = str(root.tag).rpartition("}")[2]
    if name.lower() not in _READERS:
        raise UnsupportedFormatError(f"GPX, KML or TCX: the root element is <{name}>")
    _READERS[name.lower()](root, builder)


def _read_gpx(root: Element, builder: TrackBuilder) -> None:
    """Add the track points. Waypoints and routes are skipped, because their timestamps are planning times."""
    segment = None
    for point in root.iter("{*}trkpt"):
        if (parent := point.getparent()) is not segment:
            segment = parent
            builder.begin_segment()
        if (fix_type := _find_text(point, "fix")) != "none":
            time_text = _find_text(point, "time")
            builder.has_times |= bool(time_text)
            altitude = None if fix_type == "2d" else _find_text(point, "ele")
            builder.add_point(parse_timestamp(time_text), point.get("lat"), point.get("lon"), altitude)


def _read_tcx(root: Element, builder: TrackBuilder) -> None:
    """Add the activities' points. Courses are skipped, because their timestamps are computed from a pace."""
    for activity in root.iter("{*}Activity"):
        builder.begin_segment()
        for point in activity.iter("{*}Trackpoint"):
            builder.add_point(
                parse_timestamp(_find_text(point, "Time")),
                _find_text(point, "LatitudeDegrees"),
                _find_text(point, "LongitudeDegrees"),
                _find_text(point, "AltitudeMeters"),
            )


def _read_kml(root: Element, builder: TrackBuilder) -> None:
    for track in root.iter("{*}Track"):
        builder.begin_segment()
        times, coordinates = list(track.iterchildren("{*}when")), list(track.iterchildren("{*}coord"))
        if times and len(times) != len(coordinates):
            raise FileFormatError("KML track", f"{len(times):,} timestamps for {len(coordinates):,} positions")
        # In the other modes, the third coordinate is ignored or is a height above the ground.
        modes = (*track.iterchildren("{*}altitudeMode"), *track.itersiblings("{*}altitudeMode", preceding=True))
        is_absolute = bool(modes) and (modes[0].text or "").strip() == "absolute"
        for when, coordinate in zip(times, coordinates, strict=False):
            _add_kml_point(builder, when.text, (coordinate.text or "").split(), has_altitude=is_absolute)
    builder.begin_segment()
    for placemark in root.iter("{*}Placemark"):
        coordinate_tuples = ",".join(map(str.strip, (_find_text(placemark, "coordinates") or "").split(","))).split()
        if not coordinate_tuples or next(placemark.iter("{*}Polygon"), None) is not None:
            continue
        # Only the endpoints of a line have times. Times inside a LookAt element describe the view, not the mark.
        for time in placemark.iterchildren("{*}TimeStamp", "{*}TimeSpan"):
            _add_kml_point(
                builder, _find_text(time, "when") or _find_text(time, "begin"), coordinate_tuples[0].split(",")
            )
            _add_kml_point(builder, _find_text(time, "end"), coordinate_tuples[-1].split(","))


def _add_kml_point(
    builder: TrackBuilder, time: str | None, components: list[str], *, has_altitude: bool = False
) -> None:
    lon, lat, altitude = [*(components if len(components) > 1 else "".join(components).split(",")), "", ""][:3]
    builder.add_point(parse_timestamp(time), lat, lon, altitude if has_altitude else None)


def _find_text(element: Element, name: str) -> str | None:
    for descendant in element.iter("{*}" + name):
        return descendant.text
    return None


_READERS = {"gpx": _read_gpx, "trainingcenterdatabase": _read_tcx, "kml": _read_kml, "document": _read_kml}
