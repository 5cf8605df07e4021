"""Selecting the photos of a directory, a collection or a query from the catalog."""

__lazy_modules__ = [
    "geotagger_desktop.geolocation.corrected_times",
    "geotagger_desktop.services.export.capture_times",
    "geotagger_desktop.services.export.locator_context",
]

from collections.abc import Collection, Iterable, Sequence
from copy import replace
from datetime import date, timedelta
from pathlib import Path

from geotagger_desktop.catalog import files, photos, search
from geotagger_desktop.catalog.search import CatalogView
from geotagger_desktop.geolocation.corrected_times import apply_clock_corrections
from geotagger_desktop.model.collection import PhotoCollection
from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.model.query import PhotoStatus, Query
from geotagger_desktop.model.text import format_count
from geotagger_desktop.model.track import Track
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.export.capture_times import find_clock_corrections
from geotagger_desktop.services.export.locator_context import ContextLoader
from geotagger_desktop.services.export.moved_files import find_moved_files, find_stale_copies
from geotagger_desktop.services.export.selection import PhotoSelection
from geotagger_desktop.services.query_resolution import resolve_query
from geotagger_desktop.userdata.file_identities import get_last_known_paths

OFFLINE_CAUSE = "offline or gone. Connect its drive, or open the folder that it has moved to"
STALE_COPY_CAUSE = "this copy lacks the edits last saved for the photo, so it may be a backup. Add the original instead"
MAX_CLOCK_ERROR = timedelta(days=2)
"""Without a directory, clock errors are searched for only among photos this close to a query's date range."""


class PhotoSelector:
    """Updates the catalog from the files concerned and then queries it. Estimates never count as positions."""

    def __init__(
        self,
        context: ServiceContext,
        progress: ProgressCallback = null_progress,
        *,
        include_pending: bool = False,
        tracks: Sequence[Track] = (),
    ) -> None:
        self._context = context
        self._progress = progress
        self._include_pending = include_pending
        self._tracks = tracks

    def select_photos(
        self,
        directory: Path | None = None,
        collection: PhotoCollection | None = None,
        query: Query | None = None,
        photo_ids: Iterable[PhotoId] | None = None,
    ) -> PhotoSelection:
        """Return the photos that match every argument that is not None, ordered by path. `directory` is a real path."""
        required_ids = None if photo_ids is None else frozenset(photo_ids)
        if collection and not collection.query:
            required_ids = collection.photo_ids if required_ids is None else required_ids & collection.photo_ids
        queries = list(filter(None, (collection.query if collection else None, query)))
        if self._include_pending:
            self._context.working_copy.synchronize()
        if directory:
            selection = self._select_in_directory(directory, required_ids, queries)
        else:
            selection = self._select_in_library(required_ids, queries)
        for dated_query in queries:
            if dated_query.first_day or dated_query.last_day:
                selection = replace(selection, photos=self._filter_by_corrected_date(selection, dated_query))
        if not directory:
            selection = self._exclude_stale_copies(selection)
        read_failures = [
            FileFailure(file.path, file.info.error)
            for photo in selection.photos
            for file in photo.files
            if file.info.error
        ]
        return replace(selection, failures=[*selection.failures, *read_failures])

    def find_ids_by_path(
        self, paths: Sequence[Path], query: Query | None = None
    ) -> tuple[set[PhotoId], list[FileFailure]]:
        """Return the ids of the photos of these files and directory trees that match `query`, and the read failures."""
        indexing = self._context.indexing
        file_photos, failures = indexing.identify_files(path for path in paths if not path.is_dir())
        photo_ids = {photo.id for photo in file_photos}
        if query and file_photos:
            indexing.index_files([photo.path for photo in file_photos])
            photo_ids &= self._find_ids(None, query)
        for directory in (path.resolve() for path in paths if path.is_dir()):
            failures += indexing.index_directory(directory, self._progress).failures
            photo_ids |= self._find_ids(directory, query or Query())
            with self._context.catalog.read() as connection:
                failures += files.load_read_failures(connection, directory)
        return photo_ids, failures

    def _select_in_directory(
        self, directory: Path, required_ids: Collection[PhotoId] | None, queries: Sequence[Query]
    ) -> PhotoSelection:
        scan = self._context.indexing.index_directory(directory, self._progress)
        directory_ids = self._find_ids(directory, Query())
        neighbors = self._load_photos(directory_ids)
        candidate_ids = directory_ids if required_ids is None else directory_ids.intersection(required_ids)
        matching_ids = self._filter_ids(candidate_ids, directory, queries)
        return PhotoSelection(
            [photo for photo in neighbors if photo.id in matching_ids],
            scan.failures if required_ids is None and not queries else (),
            directory=directory,
            neighbors=neighbors,
            track_paths=scan.track_paths,
            tracks=self._tracks,
        )

    def _select_in_library(self, required_ids: Collection[PhotoId] | None, queries: Sequence[Query]) -> PhotoSelection:
        available_ids, offline_paths = self._index_known_photos(required_ids)
        failures, notes = [], []
        if required_ids is not None:
            failures = [FileFailure(path, OFFLINE_CAUSE) for path in offline_paths]
        elif offline_paths:
            notes = [f"Not searched: {format_count(len(offline_paths), 'photo')} seen earlier and now offline or gone."]
        # Other neighbors are read from disk, which would miss their pending edits.
        edited_ids = self._find_ids(None, Query(status=PhotoStatus.UNSAVED)) if self._include_pending else ()
        matching_photos = self._load_photos(self._filter_ids(available_ids, None, queries))
        return PhotoSelection(
            matching_photos, failures, notes, neighbors=self._load_photos(edited_ids), tracks=self._tracks
        )

    def _index_known_photos(self, photo_ids: Collection[PhotoId] | None) -> tuple[set[PhotoId], list[Path]]:
        """Index the files of `photo_ids`, or of all known photos.

        Return the ids of the available photos, and the last known path of each other photo.
        """
        store, indexing = self._context.store, self._context.indexing
        known_paths = {path for paths in get_last_known_paths(store, photo_ids).values() for path in paths}
        existing_paths = {path for path in known_paths if path.exists()}
        if moved_paths := find_moved_files(self._context, known_paths - existing_paths):
            existing_paths.update(moved_paths.values())
        indexing.index_files(existing_paths)
        paths_by_id = get_last_known_paths(store, photo_ids)
        available_ids = {
            photo_id
            for photo_id, paths in paths_by_id.items()
            if any(path in existing_paths or path.exists() for path in paths)
        }
        return available_ids, [paths[0] for photo_id, paths in paths_by_id.items() if photo_id not in available_ids]

    def _filter_ids(self, photo_ids: set[PhotoId], directory: Path | None, queries: Iterable[Query]) -> set[PhotoId]:
        """Return those of `photo_ids` that match all `queries`, apart from their dates."""
        undated_queries = filter(None, (replace(query, first_day=None, last_day=None) for query in queries))
        return photo_ids.intersection(*(self._find_ids(directory, query) for query in undated_queries))

    def _filter_by_corrected_date(self, selection: PhotoSelection, query: Query) -> list[Photo]:
        """Return the unmodified photos of `selection` whose clock-corrected date is in the range of `query`."""
        searched_photos = [
            photo for photo in selection.photos if selection.directory or _is_in_range(photo, query, MAX_CLOCK_ERROR)
        ]
        evidence = ContextLoader(self._context, replace(selection, photos=searched_photos)).load_clock_context()
        corrections = find_clock_corrections(self._context, evidence, searched_photos, self._progress)
        dated_ids = self._find_ids(selection.directory, Query(first_day=query.first_day, last_day=query.last_day))
        corrected_photos = apply_clock_corrections(selection.photos, corrections)
        return [
            photo
            for photo, corrected in zip(selection.photos, corrected_photos, strict=True)
            if (
                photo.id in dated_ids
                if corrected.metadata.capture_time == photo.metadata.capture_time
                else _is_in_range(corrected, query)
            )
        ]

    def _exclude_stale_copies(self, selection: PhotoSelection) -> PhotoSelection:
        stale_ids = find_stale_copies(self._context, selection.photos)
        failures = [FileFailure(photo.path, STALE_COPY_CAUSE) for photo in selection.photos if photo.id in stale_ids]
        current_photos = [photo for photo in selection.photos if photo.id not in stale_ids]
        return replace(selection, photos=current_photos, failures=[*selection.failures, *failures])

    def _find_ids(self, directory: Path | None, query: Query) -> set[PhotoId]:
        query = resolve_query(self._context, query)
        view = CatalogView((directory,) if directory else None, self._include_pending)
        with self._context.catalog.read() as connection:
            return set(search.find_photo_ids(connection, view, query))

    def _load_photos(self, photo_ids: Collection[PhotoId]) -> list[Photo]:
        with self._context.catalog.read() as connection:
            photos_by_id = photos.load_saved_photos(connection, photo_ids)
            pending = photos.load_pending_metadata(connection, photos_by_id) if self._include_pending else {}
        for photo_id, metadata in pending.items():
            photos_by_id[photo_id] = replace(photos_by_id[photo_id], metadata=metadata)
        return sorted(photos_by_id.values(), key=lambda photo: bytes(photo.path))


def _is_in_range(photo: Photo, query: Query, margin: timedelta = timedelta(0)) -> bool:
    """Return True if the capture date of `photo` is at most `margin` outside the date range of `query`."""
    if not photo.metadata.capture_time:
        return False
    day = photo.metadata.capture_time.wall_time.date()
    return max((query.first_day or date.min) - day, day - (query.last_day or date.max)) <= margin
