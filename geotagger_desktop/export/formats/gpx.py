"""The GPX 1.1 writer."""

from datetime import UTC, datetime, timezone
from pathlib import Path

from gpxpy.gpx import GPX, GPXWaypoint

from geotagger_desktop.export.formats.records import build_description_lines
from geotagger_desktop.export.job import ExportJob
from geotagger_desktop.geo.time_zones import get_time_zone
from geotagger_desktop.model.capture_time import CaptureTime, TimePrecision
from geotagger_desktop.model.location import Point
from geotagger_desktop.model.xml_text import strip_invalid_xml_characters


def write_gpx(job: ExportJob, output: Path) -> None:
    """Write a waypoint for each located item. Unlike a track, waypoints are not evidence for a later run."""
    gpx = GPX()
    gpx.name, gpx.creator = strip_invalid_xml_characters(job.title), "Geotagger Desktop"
    for item, location in job.select_located_items():
        gpx.waypoints.append(
            GPXWaypoint(
                round(location.lat, 7),
                _normalize_longitude(location.lon),
                time=_convert_to_utc(item.metadata.capture_time, location.point),
                name=strip_invalid_xml_characters(item.file_name),
                description=strip_invalid_xml_characters("\n".join(build_description_lines(item))) or None,
            )
        )
    output.write_text(gpx.to_xml("1.1"), encoding="utf-8")
    job.report.exported_count = len(gpx.waypoints)


def _normalize_longitude(longitude: float) -> float:
    """Round to 7 decimals within [-180, 180), the range of the GPX schema's `longitudeType`."""
    rounded = round(longitude, 7)
    return -180.0 if rounded == 180 else rounded


def _convert_to_utc(capture_time: CaptureTime | None, point: Point) -> datetime | None:
    """Return `capture_time` in UTC, or None if it is partial. Without an offset it is local time at `point`."""
    if not capture_time or capture_time.precision is not TimePrecision.SECOND:
        return None
    return capture_time.wall_time.replace(
        tzinfo=get_time_zone(point) if capture_time.utc_offset is None else timezone(capture_time.utc_offset)
    ).astimezone(UTC)
