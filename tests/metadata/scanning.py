"""Scanning through the public API."""

from geotagger_desktop import open_library


def scan_directory(directory):
    """Return the `MediaFile` of each file under `directory`, using the catalog of earlier calls."""
    with open_library() as library:
        return [file for file, _ in library.read_directory(directory).files]
