"""Detecting track files during a directory listing, from the name and, if that is ambiguous, the first bytes."""

import gzip
import os
import re
import zlib

from geotagger_desktop.metadata.extensions import TRACK_EXTENSIONS

_HEADER_BYTES = 16_384
_NMEA_EXTENSIONS = ("nmea", "nma")
_FITS_IMAGE_SIGNATURE = b"SIMPLE  ="
# A receiver may log sentences without a time for minutes before its first fix.
_NMEA_LOG_PATTERN = re.compile(rb"\$[A-Z]{2}(?:RMC|GGA),\d{6}|\$G[A-Z](?:RMC|GGA|GSV|GSA),[^\r\n]{0,100}\*[0-9A-F]{2}")
_TIMELINE_PATTERN = re.compile(
    rb'"(semanticSegments|timelineObjects|rawSignals|timelinePath|latitudeE7)"\s*:|"geo:-?\d'
)
_CONTENT_PATTERNS = {"log": _NMEA_LOG_PATTERN, "txt": _NMEA_LOG_PATTERN, "json": _TIMELINE_PATTERN}


def is_track_file(entry: os.DirEntry[str]) -> bool:
    """Return True if `entry` is a track file, plain or gzip-compressed.

    Only `.log`, `.txt`, `.json` and `.fit` files are opened, because other formats share these extensions.
    """
    name = entry.name.lower()
    is_compressed = name.endswith(".gz")
    extension = os.path.splitext(name.removesuffix(".gz"))[1][1:]
    if extension == "fit":
        return not _read_header(entry, is_compressed).startswith(_FITS_IMAGE_SIGNATURE)
    if pattern := _CONTENT_PATTERNS.get(extension):
        # Without its zero bytes, UTF-16 text matches too.
        return bool(pattern.search(_read_header(entry, is_compressed).replace(b"\0", b"")))
    return extension in TRACK_EXTENSIONS or extension in _NMEA_EXTENSIONS


def _read_header(entry: os.DirEntry[str], is_compressed: bool) -> bytes:
    """Return the first uncompressed bytes, or no bytes if `entry` is not a readable regular file."""
    try:
        if not entry.is_file():
            return b""
        with gzip.open(entry.path) if is_compressed else open(entry, "rb") as file:
            return file.read(_HEADER_BYTES)
    except OSError, EOFError, zlib.error:
        return b""
