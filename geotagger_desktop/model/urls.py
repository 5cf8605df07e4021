"""URLs that are given in place of files."""

from pathlib import Path

from geotagger_desktop.model.errors import FileFailure


def is_url(text: str) -> bool:
    """Return True if `text` has the scheme HTTP or HTTPS."""
    return text.lower().startswith(("http://", "https://"))


def create_url_failure(url: str, cause: str) -> FileFailure:
    """Return a failure whose path is the last segment of `url`. A `Path` of the whole URL would lose a slash."""
    return FileFailure(Path(url.partition("?")[0].rstrip("/").rpartition("/")[2]), f"{cause} ({url})")
