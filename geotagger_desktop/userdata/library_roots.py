"""The stored root directories of the library."""

import os
from collections.abc import Iterable
from pathlib import Path

from geotagger_desktop.model.library_roots import LibraryRootSettings
from geotagger_desktop.userdata.database import UserStore
from geotagger_desktop.userdata.settings import load_settings, save_settings


def load_library_roots(store: UserStore) -> tuple[Path, ...]:
    return tuple(Path(os.fsdecode(path)) for path in load_settings(store, LibraryRootSettings).paths)


def save_library_roots(store: UserStore, roots: Iterable[Path]) -> None:
    save_settings(store, LibraryRootSettings(tuple(sorted(map(bytes, roots)))))
