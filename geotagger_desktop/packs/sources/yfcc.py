"""Imports YFCC100M files, which are tab-separated, have no header, and contain URL-encoded text."""

from contextlib import closing
from pathlib import Path
from urllib.parse import unquote_plus

from geotagger_desktop.model.location import Point
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.net.flickr import CITY_ACCURACY
from geotagger_desktop.packs.references import (
    ImportFilter,
    ReferencePhoto,
    SourceResult,
    format_credit,
    is_valid_position,
    summarize_licenses,
)
from geotagger_desktop.packs.sources.lines import LineErrors, read_lines

# Column indices from the end, where the layouts of 23 and 25 columns agree.
OWNER, NICKNAME, TAGS, LON, LAT, ACCURACY, PAGE, URL, LICENSE, IS_VIDEO = -22, -21, -15, -13, -12, -11, -10, -9, -8, -1
COLUMN_COUNTS = (23, 25)


def is_yfcc(path: Path) -> bool:
    """Return True if the first non-empty line of `path` has the YFCC100M layout."""
    with closing(read_lines(path)) as lines:
        cells = next((line for line in lines if line.strip()), "").rstrip("\r\n").split("\t")
    return len(cells) in COLUMN_COUNTS and cells[0].isdecimal() and "@N" in cells[OWNER]


def import_yfcc(path: Path, import_filter: ImportFilter, progress: ProgressCallback) -> SourceResult:
    references: list[ReferencePhoto] = []
    license_names, errors = set(), LineErrors(path)
    for line_number, line in enumerate(read_lines(path), 1):
        if line_number % 10_000 == 1:
            progress(f"Reading {path.name}", line_number, 0)
        if not line.strip():
            continue
        cells = line.rstrip("\r\n").split("\t")
        try:
            point = _parse_point(cells)
        except ValueError as error:
            errors.add(line_number, str(error))
            continue
        if point and import_filter.contains(point):
            tags = tuple(unquote_plus(tag) for tag in cells[TAGS].split(",") if tag)
            credit = format_credit(unquote_plus(cells[NICKNAME]), cells[LICENSE], cells[PAGE])
            references.append(ReferencePhoto(cells[OWNER], *point, tags, url=cells[URL], credit=credit))
            license_names.add(cells[LICENSE])
            if import_filter.is_limit_reached(len(references)):
                break
    return SourceResult(
        references, summarize_licenses(license_names), ("YFCC100M and its Flickr photographers",), errors.failures
    )


def _parse_point(cells: list[str]) -> Point | None:
    """Return the position of a row, or None for a video or a photo with less than city accuracy."""
    if len(cells) not in COLUMN_COUNTS:
        raise ValueError(f"it has {len(cells)} columns, not 23 or 25")
    if cells[IS_VIDEO] == "1" or not cells[LAT] or int(cells[ACCURACY] or 0) < CITY_ACCURACY:
        return None
    point = Point(float(cells[LAT]), float(cells[LON]))
    return point if is_valid_position(point) else None
