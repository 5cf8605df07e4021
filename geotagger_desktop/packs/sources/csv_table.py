"""Imports a CSV file with the columns owner, lat, lon and tags, and optionally file, author, licence and page."""

import csv
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from geotagger_desktop.model.coordinates import parse_position
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.location import Point
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.model.urls import is_url
from geotagger_desktop.net.flickr import LICENSES
from geotagger_desktop.packs.errors import SourceFileError
from geotagger_desktop.packs.references import (
    ImportFilter,
    ReferencePhoto,
    SourceResult,
    format_credit,
    is_valid_position,
    summarize_licenses,
)
from geotagger_desktop.packs.sources.lines import LineErrors, read_lines

COLUMN_ALIASES = {
    "owner": ("owner", "ownerid", "userid", "user", "username", "nsid", "photographer", "ownername", "author"),
    "lat": ("lat", "latitude", "gpslatitude", "decimallatitude", "latdeg", "latitudedeg"),
    "lon": ("lon", "lng", "long", "longitude", "gpslongitude", "decimallongitude", "londeg", "longitudedeg"),
    "tags": ("tags", "usertags", "keywords", "tag", "subject"),
    "file": ("file", "filename", "filepath", "path", "sourcefile", "imageurl", "image"),
    "author": ("author", "credit", "photographer", "ownername"),
    "licence": ("licence", "license", "flickrlicense"),
    "page": ("page", "pageurl", "link", "sourceid"),
}
"""The folded aliases of each column, in order of precedence."""
REQUIRED_COLUMNS = ("owner", "lat", "lon")
MAX_HEADER_LINE = 50
SAMPLE_ROW_COUNT = 5000

_NULL_VALUES = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "\\n"})
_ACCOUNTING_NEGATIVE = re.compile(r"^(?:\(([\d.,]+)\)|([\d.,]+)-)$")
_FLICKR_LICENSES = {"0": "All rights reserved"} | {str(code): name for code, name in LICENSES.items()}


@dataclass(frozen=True, slots=True)
class _CsvLayout:
    line: int
    delimiter: str
    header: list[str]
    columns: Mapping[str, int]


def import_csv(path: Path, import_filter: ImportFilter, progress: ProgressCallback) -> SourceResult:
    """Return the references in the CSV file `path`. An invalid row is reported as a failure and skipped."""
    lines, errors = read_lines(path), LineErrors(path)
    layout = _find_header(path, lines)
    rows = _iterate_rows(path, lines, layout, errors)
    first_rows = list(islice(rows, SAMPLE_ROW_COUNT))
    separator = _detect_tag_separator([row.get("tags", "") for _, row in first_rows])
    references: list[ReferencePhoto] = []
    license_names = set()
    for count, (line_number, row) in enumerate(chain(first_rows, rows)):
        if count % 10_000 == 0:
            progress(f"Reading {path.name}", count, 0)
        if not (row.get("tags") or row.get("file")):  # The row has no content, and may be a total.
            continue
        try:
            point = _parse_point(row["lat"], row["lon"])
        except GeotaggerError as error:
            errors.add(line_number, str(error))
            continue
        if point and import_filter.contains(point):
            license_name = _FLICKR_LICENSES.get(row.get("licence", ""), row.get("licence", ""))
            references.append(_create_reference(row, point, separator, license_name, path.parent))
            license_names.add(license_name)
            if import_filter.is_limit_reached(len(references)):
                break
    return SourceResult(references, summarize_licenses(license_names), failures=errors.failures)


def _find_header(path: Path, lines: Iterator[str]) -> _CsvLayout:
    """Consume `lines` up to the header, which may follow a title, and return the delimiter and column indices."""
    best_columns: Mapping[str, int] = {}
    for line_number, line in enumerate(islice(lines, MAX_HEADER_LINE), 1):
        for delimiter in ",;\t|":
            header = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True))
            folded = [fold_name(re.sub(r"[(\[].*", "", cell)) for cell in header]
            columns = {
                column: folded.index(name)
                for column, names in COLUMN_ALIASES.items()
                if (name := next((name for name in names if name in folded), None))
            }
            if all(column in columns for column in REQUIRED_COLUMNS) and {"tags", "file"} & columns.keys():
                return _CsvLayout(line_number, delimiter, header, columns)
            best_columns = max(best_columns, columns, key=len)
    missing = ", ".join(column for column in REQUIRED_COLUMNS if column not in best_columns) or "tags or file"
    raise SourceFileError(
        path, f"it has no column for {missing}. Its header must name owner, lat, lon, and tags or file."
    )


def _iterate_rows(
    path: Path, lines: Iterator[str], layout: _CsvLayout, errors: LineErrors
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line number and the cells, by column name, of each data row."""
    reader = csv.reader(lines, delimiter=layout.delimiter, skipinitialspace=True)
    column_count, last_line = len(layout.header), layout.line
    try:
        for cells in reader:
            has_unclosed_quote = layout.line + reader.line_num > last_line + 1 and any(
                line.count(layout.delimiter) >= column_count - 1 for cell in cells for line in cell.splitlines()[1:]
            )
            if has_unclosed_quote:
                raise csv.Error("a quotation mark is not closed")
            line_number, last_line = last_line + 1, layout.line + reader.line_num
            if cells == layout.header or (cells and cells[0].startswith("# ")):
                continue
            if any(map(str.strip, cells[column_count:])):
                errors.add(
                    line_number, f'it has more cells than the header; put quotes around text with "{layout.delimiter}"'
                )
                continue
            cells += [""] * (column_count - len(cells))
            yield line_number, {column: cells[index].strip() for column, index in layout.columns.items()}
    except csv.Error as error:
        raise SourceFileError(path, f"line {last_line + 1}: {error}") from error


def _detect_tag_separator(cells: list[str]) -> re.Pattern[str]:
    """Return a pattern for the separator that most `cells` contain.

    Whitespace separates tags only in Flickr-style lists, which are entirely lower case.
    """
    counts = {separator: sum(separator in cell for cell in cells) for separator in "|;,\n"}
    separator = max(counts, key=counts.__getitem__)
    cells_with_spaces = [cell for cell in cells if " " in cell]
    is_flickr_style = len(cells_with_spaces) > 2 * counts[separator] and all(
        cell == cell.lower() for cell in cells_with_spaces
    )
    if is_flickr_style and any(cell.count(" ") >= 3 for cell in cells_with_spaces):
        return re.compile(r"\s+")
    return re.compile(f"[|{separator}]")


def _parse_point(lat: str, lon: str) -> Point | None:
    """Return the position in two cells, or None if they are empty or (0, 0). Raises `GeotaggerError`."""
    try:
        point = Point(float(lat), float(lon))
        if is_valid_position(point):
            return point
        if point == (0, 0):
            return None
    except ValueError:
        pass
    if {lat.lower(), lon.lower()} <= _NULL_VALUES:
        return None
    return parse_position("; ".join(_ACCOUNTING_NEGATIVE.sub(r"-\1\2", cell) for cell in (lat, lon)))


def _create_reference(
    row: dict[str, str], point: Point, separator: re.Pattern[str], license_name: str, base_directory: Path
) -> ReferencePhoto:
    tag_text, image = (
        text if text.lower() not in _NULL_VALUES else "" for text in (row.get("tags", ""), row.get("file", ""))
    )
    if tag_text.startswith("[") and tag_text.endswith("]"):  # A list as Python or JSON writes it.
        tags = [tag.strip("'\" ") for tag in tag_text[1:-1].split(",")]
    else:
        tags = [tag.strip() for tag in separator.split(tag_text)]
    url = image if is_url(image) else ""
    file = str(base_directory.absolute() / image.replace("\\", "/")) if image and not url else ""
    author = row.get("author") or (row["owner"] if license_name else "")
    credit = format_credit(author, license_name, row.get("page", ""))
    return ReferencePhoto(row["owner"], *point, tuple(filter(None, tags)), file=file, url=url, credit=credit)
