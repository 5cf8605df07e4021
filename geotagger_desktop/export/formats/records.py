"""Flat representations of an item, for the table and map formats."""

from typing import Any

from geotagger_desktop.export.items import ExportItem
from geotagger_desktop.model.xml_text import strip_invalid_xml_characters


def build_record(item: ExportItem) -> dict[str, Any]:
    """Return the item's values by CSV column name, in column order."""
    metadata = item.metadata
    capture_time, location, place = metadata.capture_time, metadata.location, metadata.place
    return {
        "file": strip_invalid_xml_characters(item.file_name),
        "taken": capture_time and capture_time.iso_text,
        "utc_offset": capture_time and capture_time.utc_offset_text,
        "lat": location and round(location.lat, 7),
        "lon": location and round(location.lon, 7),
        "radius_km": location and location.radius_km,
        "origin": location and location.origin.value,
        "city": place.city,
        "region": place.region,
        "country": place.country,
        "country_code": place.country_code,
        "title": metadata.title,
        "caption": metadata.caption,
        "keywords": list(metadata.flat_keywords),
        "camera": item.photo.camera,
    }


def build_description_lines(item: ExportItem) -> list[str]:
    """Return the caption, the place and the keywords as one line each, omitting empty ones."""
    metadata = item.metadata
    return list(filter(None, (metadata.caption, str(metadata.place), ", ".join(metadata.flat_keywords))))
