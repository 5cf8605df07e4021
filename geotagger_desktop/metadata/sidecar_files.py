"""Reads sidecar and companion files, with errors that name the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from geotagger_desktop.metadata.containers.byte_source import read_file_bytes
from geotagger_desktop.metadata.errors import EmptySidecarError, SidecarReadError
from geotagger_desktop.metadata.xml_parsing import MAX_XMP_BYTES
from geotagger_desktop.model.errors import GeotaggerError


def read_sidecar_bytes(path: Path, max_bytes: int = MAX_XMP_BYTES) -> bytes:
    """Return the content of `path`. Raise EmptySidecarError if it holds only padding, as after a crash."""
    content = read_file_bytes(path, max_bytes)
    if not content.strip(b"\0 \t\r\n"):
        raise EmptySidecarError
    return content


@contextmanager
def collect_sidecar_error(path: Path, errors: list[GeotaggerError]) -> Iterator[None]:
    """Catch a read or parse error of the sidecar at `path`, and append an error that names it to `errors`."""
    try:
        yield
    except (GeotaggerError, OSError) as cause:
        errors.append(SidecarReadError(path.name, cause))
