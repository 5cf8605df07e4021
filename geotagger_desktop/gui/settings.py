"""The window's persistent settings."""

import os
from copy import replace
from enum import StrEnum
from pathlib import Path
from typing import Any, ClassVar

from msgspec import Struct, field

from geotagger_desktop import PhotoLibrary

MAX_RECENT_DIRECTORIES = 10


class Appearance(StrEnum):
    SYSTEM = "system"
    LIGHT = "light"
    DARK = "dark"


class WindowSettings(Struct, frozen=True):
    SECTION: ClassVar[str] = "window"
    appearance: Appearance = field(name="appearance", default=Appearance.SYSTEM)
    recent_directories: tuple[bytes, ...] = field(name="recent", default=())
    """Newest first. They are bytes because a path need not be valid UTF-8."""
    geometry: bytes = field(name="geometry", default=b"")
    column_widths: tuple[int, ...] = field(name="columns", default=(280, 700, 300))
    row_heights: tuple[int, ...] = field(name="rows", default=(330, 300))
    is_sidebar_visible: bool = field(name="sidebar", default=True)
    is_details_visible: bool = field(name="details", default=True)
    thumbnail_size: int = field(name="thumbnail_size", default=104)
    is_encoder_declined: bool = field(name="encoder_declined", default=False)
    geocoder_url: str = field(name="geocoder", default="")
    """The URL of a Nominatim server. It is empty until the user chooses one."""
    is_library_open: bool = field(name="library_open", default=False)
    is_analysis_paused: bool = field(name="analysis_paused", default=False)
    """It applies to the library. A directory that is opened by itself is always analysed."""


def load_window_settings(library: PhotoLibrary) -> WindowSettings:
    return library.settings.load(WindowSettings)


def update_window_settings(library: PhotoLibrary, **changes: Any) -> None:
    """Store new values for the named fields of `WindowSettings`."""
    library.settings.save(replace(load_window_settings(library), **changes))


def get_recent_directories(library: PhotoLibrary) -> list[Path]:
    return [Path(os.fsdecode(path)) for path in load_window_settings(library).recent_directories]


def add_recent_directory(library: PhotoLibrary, directory: Path) -> None:
    paths = dict.fromkeys([os.fsencode(directory), *load_window_settings(library).recent_directories])
    update_window_settings(library, recent_directories=tuple(paths)[:MAX_RECENT_DIRECTORIES])
