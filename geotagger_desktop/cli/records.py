"""The output of `scan`, `tag` and `search`: one record per file, as JSON lines or as a table."""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click
from msgspec.structs import asdict

from geotagger_desktop.model.explanations import format_explanation
from geotagger_desktop.model.location import Location, Place, format_distance
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.model.photo import MediaFile
from geotagger_desktop.model.suggestion import TagSuggestion
from geotagger_desktop.model.terminal_text import escape_control_characters

COLUMN_HEADERS = ("File", "Taken", "Position", "Origin", "Place", "Tags")

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON record a file.")


class FileRecord(NamedTuple):
    file: MediaFile
    metadata: Metadata
    location: Location | None
    place: Place
    error: str | None
    suggestions: Sequence[TagSuggestion] = ()
    extra_fields: dict[str, Any] | None = None


def print_records(
    directory: Path, records: Iterable[FileRecord], *, as_json: bool, label: str = "", keep_order: bool = False
) -> None:
    """Print `records`, by default ordered by path. Paths are relative to `directory`, whose name `label` replaces."""
    label = label or str(directory)
    prefix_length = len(os.path.join(directory.resolve(), ""))
    named_records = [(str(record.file.path)[prefix_length:].replace(os.sep, "/"), record) for record in records]
    if not keep_order:
        named_records.sort(key=lambda pair: pair[0])
    if as_json:
        sys.stdout.write(
            "".join([json.dumps(_record_to_json(label, name, record)) + "\n" for name, record in named_records])
        )
        sys.stdout.flush()
    elif named_records:
        click.secho(escape_control_characters(label), bold=True)
        print_table(COLUMN_HEADERS, [_format_row(name, record) for name, record in named_records])


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    cells = [list(headers), *([escape_control_characters(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    click.echo("\n".join("  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in cells))


def location_to_json(location: Location) -> dict[str, Any]:
    return {
        "lat": round(location.lat, 7),
        "lon": round(location.lon, 7),
        "radius_km": round(location.radius_km, 4),
        "origin": location.origin,
        "reason": format_explanation(location.reason) or None,
    }


def _record_to_json(label: str, name: str, record: FileRecord) -> dict[str, Any]:
    metadata, info, place = record.metadata, record.file.info, record.place
    capture_time, (width, height) = metadata.capture_time, info.pixel_size or (None, None)
    place_names = {
        "city": place.city,
        "region": place.region,
        "country": place.country,
        "country_code": place.country_code,
    }
    return {
        "folder": label,
        "file": name,
        "taken": capture_time and capture_time.iso_text,
        "utc_offset": capture_time and capture_time.utc_offset_text,
        "location": record.location and location_to_json(record.location),
        "place": place_names if any(place_names.values()) else None,
        "keywords": metadata.flat_keywords,
        "caption": metadata.caption,
        "title": metadata.title,
        "rating": metadata.rating,
        "label": metadata.label,
        "creator": metadata.creator,
        "copyright": metadata.copyright,
        "sublocation": place.sublocation,
        "altitude_m": metadata.altitude_m,
        "direction_degrees": info.direction_degrees,
        "camera": info.camera,
        "lens": info.lens,
        "exposure": info.exposure and asdict(info.exposure),
        "width": width,
        "height": height,
        "bytes": info.byte_count,
        "orientation": info.orientation,
        "suggestions": [
            {
                "tag": suggestion.tag,
                "path": suggestion.path,
                "score": round(suggestion.score, 3),
                "kind": suggestion.kind,
                "selected": suggestion.is_selected,
            }
            for suggestion in record.suggestions
        ],
        **(record.extra_fields or {}),
        "error": record.error,
    }


def _format_row(name: str, record: FileRecord) -> list[str]:
    capture_time, location, keywords = record.metadata.capture_time, record.location, record.metadata.flat_keywords
    new_tags = [
        f"+{suggestion.tag}"
        for suggestion in record.suggestions
        if suggestion.is_selected and suggestion.tag not in keywords
    ]
    radius = f" ±{format_distance(location.radius_km)}" if location and location.radius_km else ""
    return [
        name,
        capture_time.iso_text.replace("T", " ") if capture_time else "",
        f"{location.lat:.5f}, {location.lon:.5f}" if location else "",
        f"{location.origin}{radius}" if location else "failed" if record.error else "",
        str(record.place),
        ", ".join([*keywords, *new_tags]),
    ]
