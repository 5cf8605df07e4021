"""The root directories of the library."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from msgspec import Struct, field


class LibraryRootSettings(Struct, frozen=True):
    SECTION: ClassVar[str] = "library roots"

    paths: tuple[bytes, ...] = field(name="paths", default=())
    """Absolute paths, none of which contains another. They are bytes because a path need not be valid Unicode."""


@dataclass(frozen=True, slots=True)
class LibraryRoot:
    path: Path
    photo_count: int
    is_offline: bool
    """Whether its drive is not connected. Its photos stay in the catalog."""
