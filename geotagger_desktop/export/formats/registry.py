"""The writer of each format in `EXPORT_FORMATS`."""

__lazy_modules__ = [
    "geotagger_desktop.export.formats.files",
    "geotagger_desktop.export.formats.geojson",
    "geotagger_desktop.export.formats.gpx",
    "geotagger_desktop.export.formats.kmz",
    "geotagger_desktop.export.formats.spreadsheet",
    "geotagger_desktop.export.gallery.page",
]

from collections.abc import Callable
from pathlib import Path

from geotagger_desktop.export.formats.files import write_directory, write_zip
from geotagger_desktop.export.formats.geojson import write_geojson
from geotagger_desktop.export.formats.gpx import write_gpx
from geotagger_desktop.export.formats.kmz import write_kmz
from geotagger_desktop.export.formats.spreadsheet import write_csv
from geotagger_desktop.export.gallery.page import write_gallery
from geotagger_desktop.export.job import ExportJob

type FormatWriter = Callable[[ExportJob, Path], None]

_WRITER_LOADERS: dict[str, Callable[[], FormatWriter]] = {
    "folder": lambda: write_directory,
    "zip": lambda: write_zip,
    "html": lambda: write_gallery,
    "geojson": lambda: write_geojson,
    "kmz": lambda: write_kmz,
    "gpx": lambda: write_gpx,
    "csv": lambda: write_csv,
}


def get_format_writer(format_name: str) -> FormatWriter:
    """Return the function that writes a job to a path in this format. Only its own module is imported."""
    return _WRITER_LOADERS[format_name]()
