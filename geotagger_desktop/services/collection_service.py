"""`CollectionService`: creating, editing and listing collections."""

__lazy_modules__ = ["geotagger_desktop.services.export.selector"]

import os
from collections.abc import Iterable
from pathlib import Path

from geotagger_desktop.model.collection import (
    CollectionContents,
    EmptyQueryError,
    PhotoCollection,
    drop_transient_fields,
)
from geotagger_desktop.model.errors import FileFailure, InvalidValueError
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.model.query import Query
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.export.selector import PhotoSelector
from geotagger_desktop.userdata import collections
from geotagger_desktop.userdata.file_identities import get_last_known_paths


class CollectionService:
    """Named sets of photos from any directory: either picked photos or a saved query.

    Names are case-insensitive. A method that takes an unknown `name` raises `NotFoundError`.
    """

    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._store = context.store

    def list_collections(self) -> list[PhotoCollection]:
        """Return all collections, ordered by name."""
        with self._store.transaction() as connection:
            return [collections.load_collection(connection, name) for name in collections.list_names(connection)]

    def get_collection(self, name: str) -> PhotoCollection:
        with self._store.transaction() as connection:
            return collections.load_collection(connection, name)

    def load_contents(
        self, name: str, progress: ProgressCallback = null_progress, *, include_pending: bool = False
    ) -> CollectionContents:
        """Return the collection's photos, after reading the files that have changed and following moved directories."""
        selector = PhotoSelector(self._context, progress, include_pending=include_pending)
        selection = selector.select_photos(collection=self.get_collection(name))
        return CollectionContents(selection.photos, selection.failures, selection.notes)

    def create_collection(self, name: str, query: Query | None = None) -> None:
        """Create a saved `query` or, without one, an empty collection. Raise `AlreadyExistsError` for a used `name`."""
        with self._store.transaction() as connection:
            collections.insert_collection(connection, name)
            if query is not None:
                self.set_query(name, query)

    def set_query(self, name: str, query: Query) -> None:
        """Replace the query of a collection without picked photos. Its `directory` and `status` are not saved."""
        if not (query := drop_transient_fields(query)):
            raise EmptyQueryError
        with self._store.transaction() as connection:
            collections.update_query(connection, name, query)

    def add_photos(self, name: str, photo_ids: Iterable[PhotoId]) -> None:
        """Add photos to a collection that is not a saved query."""
        with self._store.transaction() as connection:
            collections.insert_photos(connection, name, photo_ids)

    def remove_photos(self, name: str, photo_ids: Iterable[PhotoId]) -> None:
        """Remove photos from a collection that is not a saved query. No file changes."""
        with self._store.transaction() as connection:
            collections.delete_photos(connection, name, photo_ids)

    def add_paths(
        self,
        name: str,
        paths: Iterable[str | os.PathLike[str]],
        query: Query | None = None,
        progress: ProgressCallback = null_progress,
    ) -> list[FileFailure]:
        """Add the photos of these files and directory trees that match `query`. Return the unreadable files."""
        photo_ids, failures = PhotoSelector(self._context, progress).find_ids_by_path(list(map(Path, paths)), query)
        self.add_photos(name, photo_ids)
        return failures

    def remove_paths(self, name: str, paths: Iterable[str | os.PathLike[str]]) -> list[FileFailure]:
        """Remove the photos of these files and directory trees. Return the unreadable files.

        A path that no longer exists selects the photos that were last seen there; if there are none,
        `InvalidValueError` is raised and nothing is removed.
        """
        requested_paths = list(map(Path, paths))
        ids_by_path: dict[Path, list[PhotoId]] = {}
        for photo_id, file_paths in get_last_known_paths(self._store, self.get_collection(name).photo_ids).items():
            for path in {ancestor for file_path in file_paths for ancestor in (file_path, *file_path.parents)}:
                ids_by_path.setdefault(path, []).append(photo_id)
        existing_paths, removed_ids = [], []
        for path in requested_paths:
            last_seen_ids = ids_by_path.get(Path(os.path.realpath(path)), [])
            if os.path.exists(path):
                existing_paths.append(path)
            elif not last_seen_ids:
                raise InvalidValueError("path", path, "it does not exist, and no photo of the collection was there")
            removed_ids += last_seen_ids
        photo_ids, failures = PhotoSelector(self._context).find_ids_by_path(existing_paths)
        self.remove_photos(name, [*removed_ids, *photo_ids])
        return failures

    def rename_collection(self, name: str, new_name: str) -> None:
        with self._store.transaction() as connection:
            collections.update_name(connection, name, new_name)

    def delete_collection(self, name: str) -> None:
        """Delete a collection. No file changes."""
        with self._store.transaction() as connection:
            collections.delete_collection(connection, name)
