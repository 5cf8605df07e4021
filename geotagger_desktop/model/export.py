"""The formats, options, report and errors of an export."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from geotagger_desktop.model.clock import ClockCorrection
from geotagger_desktop.model.errors import FileFailure, GeotaggerError

MAX_SIZE_RANGE = (64, 65_000)
"""The inclusive range of `ExportOptions.max_size`, in pixels. The upper limit is that of JPEG."""


class ExportFormat(NamedTuple):
    suffix: str
    """Empty if the output is a directory."""
    summary: str
    contains_copies: bool = False
    is_map: bool = False
    has_title: bool = False
    omits_rejected: bool = False


EXPORT_FORMATS = {
    "folder": ExportFormat("", "Folder of copies, with position and tags embedded", contains_copies=True),
    "zip": ExportFormat(".zip", "Zip of copies, with position and tags embedded", contains_copies=True),
    "html": ExportFormat("", "Web gallery with a map, which works offline", has_title=True, omits_rejected=True),
    "geojson": ExportFormat(".geojson", "GeoJSON points", is_map=True),
    "kmz": ExportFormat(".kmz", "KMZ with thumbnails, for Google Earth", is_map=True, has_title=True),
    "gpx": ExportFormat(".gpx", "GPX waypoints", is_map=True, has_title=True),
    "csv": ExportFormat(".csv", "CSV for a spreadsheet"),
}
_UNSUPPORTED_SUFFIXES = {
    *(".html", ".htm", ".kml", ".json", ".xlsx", ".tsv", ".txt"),
    *(".pdf", ".tar", ".gz", ".7z", ".jpg"),
}


class SubdirectoryLayout(StrEnum):
    NONE = "none"
    DATE = "date"
    PLACE = "place"


@dataclass(frozen=True, slots=True)
class ExportOptions:
    """How the selected photos are written."""

    format: str | None = None
    """A key of `EXPORT_FORMATS`. None infers it from the suffix of the destination."""
    strip_location: bool = False
    """Treat the position of every photo as private."""
    max_size: int | None = None
    """The maximum length of an image's longer side, in pixels."""
    subdirectories: SubdirectoryLayout = SubdirectoryLayout.NONE
    ignore_private_zones: bool = False
    include_rejected: bool = False
    """Put rejected photos into a gallery too. The other formats always have them."""


@dataclass(slots=True)
class ExportReport:
    """The result of an export that wrote at least one photo."""

    exported_count: int = 0
    notes: list[str] = field(default_factory=list)
    failures: list[FileFailure] = field(default_factory=list)
    corrected_paths: Sequence[Path] = ()
    """The photos whose exported time differs from their stored time because of a clock correction."""
    clock_corrections: Sequence[ClockCorrection] = ()


@dataclass(eq=False)
class DestinationExistsError(GeotaggerError):
    template = "destination {path} exists already, and an export never overwrites; choose a new name"
    path: Path


@dataclass(eq=False)
class DestinationLockedError(GeotaggerError):
    template = "another export to {path} is running"
    path: Path


@dataclass(eq=False)
class DestinationInsideSourceError(GeotaggerError):
    template = (
        "destination {path} is inside the source directory {directory}, where the copies would be indexed as new "
        "photos; choose a destination outside it"
    )
    path: Path
    directory: Path


@dataclass(eq=False)
class DestinationWriteError(GeotaggerError):
    template = "cannot write {path}: {cause}"
    path: Path
    cause: str


@dataclass(eq=False)
class UnreadableTrackError(GeotaggerError):
    template = "cannot read the track {path}: {cause}"
    path: Path
    cause: str


@dataclass(eq=False)
class EmptyExportError(GeotaggerError):
    """No photo matched, or every matching photo was omitted."""

    report: ExportReport

    def __str__(self) -> str:
        return " ".join(["There is nothing to export.", *self.report.notes, *map(str, self.report.failures[:5])])


def infer_export_format(destination: Path) -> str | None:
    """Return the key of `EXPORT_FORMATS` for the suffix of `destination`, or None for an unsupported file type.

    An unknown suffix is part of a directory name, as in "trip.2024".
    """
    suffix = destination.suffix.lower()
    if suffix in _UNSUPPORTED_SUFFIXES:
        return None
    return next((name for name, export_format in EXPORT_FORMATS.items() if export_format.suffix == suffix), "folder")
