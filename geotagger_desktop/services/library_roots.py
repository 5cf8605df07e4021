"""Adding, removing and listing the library's root directories."""

import os
from dataclasses import dataclass
from pathlib import Path

from geotagger_desktop.catalog.search import CatalogView, count_photos
from geotagger_desktop.model.errors import GeotaggerError, InvalidValueError, NotFoundError
from geotagger_desktop.model.library_roots import LibraryRoot
from geotagger_desktop.model.query import Query
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.userdata.library_roots import load_library_roots, save_library_roots


@dataclass(eq=False)
class InsideRootError(GeotaggerError):
    template = "{directory} is part of the library folder {root}; only a whole library folder can be removed"
    directory: Path
    root: Path


class LibraryRootService:
    """The directories whose photos `PhotoLibrary.open_all` shows. No method changes a file."""

    def __init__(self, context: ServiceContext) -> None:
        self._context = context

    def add(self, directory: str | os.PathLike[str]) -> Path:
        """Add a directory tree, and return the root that now contains it. Roots inside it are merged into it."""
        path = Path(directory).resolve()
        if not path.is_dir():
            raise InvalidValueError("library folder", directory, "it is not a folder")
        with self._context.store.transaction():
            roots = load_library_roots(self._context.store)
            if containing_root := next(filter(path.is_relative_to, roots), None):
                return containing_root
            save_library_roots(self._context.store, [path, *(root for root in roots if not root.is_relative_to(path))])
        return path

    def remove(self, directory: str | os.PathLike[str]) -> None:
        """Remove a root, which may be offline."""
        path = Path(directory).resolve()
        with self._context.store.transaction():
            roots = load_library_roots(self._context.store)
            if path not in roots:
                containing_root = next(filter(path.is_relative_to, roots), None)
                raise (
                    InsideRootError(path, containing_root)
                    if containing_root
                    else NotFoundError("library folder", str(path))
                )
            save_library_roots(self._context.store, (root for root in roots if root != path))

    def get_paths(self) -> tuple[Path, ...]:
        return load_library_roots(self._context.store)

    def list_roots(self) -> list[LibraryRoot]:
        """Return the roots with their state, in order of path."""
        paths = self.get_paths()
        offline_paths = self._context.indexing.find_offline_directories(paths)
        with self._context.catalog.read() as connection:
            counts = [count_photos(connection, CatalogView((path,)), Query()) for path in paths]
        return [LibraryRoot(path, count, path in offline_paths) for path, count in zip(paths, counts, strict=True)]
