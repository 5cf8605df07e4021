"""Errors of the user store."""

from dataclasses import dataclass
from pathlib import Path

from geotagger_desktop.model.errors import GeotaggerError


@dataclass(eq=False)
class StoreAccessError(GeotaggerError):
    """A file of the user store cannot be read or written."""

    template = "cannot use {path}: {cause}"
    path: Path
    cause: str


@dataclass(eq=False)
class StoreRestoredError(GeotaggerError):
    """The store was corrupt and has been restored. The interrupted transaction was rolled back."""

    template = "{notice} Please try again."
    notice: str | None


@dataclass(eq=False)
class StoreCorruptError(GeotaggerError):
    template = "{path} is corrupt and cannot be restored; move it away to start with an empty store"
    path: Path


@dataclass(eq=False)
class StoreVersionError(GeotaggerError):
    template = "{path} was written by a newer Geotagger; upgrade to open it"
    path: Path


@dataclass(eq=False)
class PrivateZonesLostError(GeotaggerError):
    template = (
        "private zones may have been lost when the user store was restored; delete {marker_path}, "
        "then check them with `geotagger private list` before you export"
    )
    marker_path: Path
