"""Indexing: from files on disk to photos in the catalog."""

__lazy_modules__ = [
    "geotagger_desktop.catalog",
    "geotagger_desktop.userdata.file_identities",
    "geotagger_desktop.metadata.pairing",
    "geotagger_desktop.services.identity",
]

import errno
import os
import zlib
from collections.abc import Collection, Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING, NamedTuple

from geotagger_desktop.catalog import files, photos, scanner, volumes
from geotagger_desktop.catalog.database import retry_after_reset
from geotagger_desktop.catalog.scanner import DirectoryScan
from geotagger_desktop.catalog.sql import load_state
from geotagger_desktop.metadata.extensions import get_media_kind
from geotagger_desktop.metadata.pairing import group_files
from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.location import Place
from geotagger_desktop.model.metadata import EMPTY_PLACE
from geotagger_desktop.model.photo import MediaFile, Photo, PhotoId
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.services.identity import identify_photos
from geotagger_desktop.userdata.file_identities import get_last_photo_id

if TYPE_CHECKING:
    from geotagger_desktop.services.context import ServiceContext

STEMS_PER_TRANSACTION = 1_000


class FileScan(NamedTuple):
    """What the files of a directory tree and their sidecars store."""

    files: list[tuple[MediaFile, Place]]
    """Each file, with the gazetteer's names for its position."""
    failures: list[FileFailure]


class IndexingService:
    """Scans files, groups them into photos, and keeps the catalog's rows for both up to date."""

    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._catalog = context.catalog

    @retry_after_reset
    def read_directory(self, root: Path, progress: ProgressCallback = null_progress) -> FileScan:
        """Scan `root` and return its files, without assigning photo ids."""
        failures = scanner.scan_directory(self._catalog, root, progress).failures
        self._validate_catalog(check_ids=False)
        with self._catalog.read() as connection:
            scanned = files.load_subtree_files(connection, root)
            failures += files.load_read_failures(connection, root)
        unnamed = {
            bytes(file.path): at for file, place in scanned if place is None and (at := file.info.metadata.location)
        }
        if not unnamed:
            return FileScan([(file, place or EMPTY_PLACE) for file, place in scanned], failures)
        found = dict(zip(unnamed, self._context.world.gazetteer.reverse_geocode(list(unnamed.values())), strict=True))
        with self._catalog.write() as connection:
            files.put_file_places(connection, found)
        return FileScan(
            [(file, place or found.get(bytes(file.path), EMPTY_PLACE)) for file, place in scanned], failures
        )

    @retry_after_reset
    def index_directory(self, root: Path, progress: ProgressCallback = null_progress) -> DirectoryScan:
        """Scan `root`, and update the photos whose files have changed."""
        scan = scanner.scan_directory(self._catalog, root, progress)
        self._mark_returned_files(root)
        self.index_stale_files(root, progress)
        return scan

    @retry_after_reset
    def index_first_files(self, root: Path, limit: int) -> None:
        """Index the first `limit` files under `root`, to have something to show while the rest are read."""
        scanner.scan_first_files(self._catalog, root, limit)
        self._validate_catalog(check_ids=True)
        with self._catalog.write() as connection:
            self._index_batch(connection, root, limit)

    @retry_after_reset
    def index_files(self, paths: Collection[Path]) -> None:
        """Scan these files, and update the photos that they belong to."""
        scanner.scan_files(self._catalog, paths)
        for directory in {path.parent for path in paths}:
            self._mark_returned_files(directory)
            self.index_stale_files(directory)

    @retry_after_reset
    def index_outdated_files(self) -> None:
        """Index the files that a write has invalidated."""
        with self._catalog.read() as connection:
            paths = files.find_outdated_paths(connection)
        if paths:
            self.index_files(paths)

    def invalidate_files(self, paths: Collection[Path]) -> None:
        """Have the next scan read these files again, even if their sidecars' sizes and times appear unchanged."""
        with self._catalog.write() as connection:
            files.clear_signatures(connection, map(bytes, paths))

    @retry_after_reset
    def identify_files(self, paths: Iterable[Path]) -> tuple[list[Photo], list[FileFailure]]:
        """Return the saved photos that these files belong to, and a failure for each file that is unreadable."""
        requested = dict.fromkeys(path.parent.resolve() / path.name for path in paths)
        existing = scanner.scan_files(self._catalog, [path for path in requested if get_media_kind(path.name)])
        with self._catalog.read() as connection:
            scanned = files.load_files(connection, existing)
        members = [
            file for each in group_files(scanned) if any(file.path in requested for file in each) for file in each
        ]
        failures = [FileFailure(path, _explain_missing(path)) for path in requested if bytes(path) not in existing]
        failures += [FileFailure(file.path, file.info.error) for file in members if file.info.error]
        self._validate_catalog(check_ids=True)
        return identify_photos(self._context.store, members), failures

    def find_offline_directories(self, roots: Collection[Path]) -> set[Path]:
        """Return those of `roots`, and the volumes under them, whose drive is not connected.

        An unplugged drive may leave its mount point behind, so an empty root that had files counts as offline.
        """
        with self._catalog.read() as connection:
            unmounted = volumes.find_unmounted_volumes(connection)
            offline_roots = {
                root
                for root in roots
                if not _has_entries(root) and (not root.is_dir() or volumes.has_files(connection, root))
            }
        return offline_roots | {
            path for path in unmounted if any(map(path.is_relative_to, roots)) and not _has_entries(path)
        }

    def index_stale_files(self, root: Path | None, progress: ProgressCallback = null_progress) -> None:
        """Group the changed files under `root` into photos. None stands for the whole catalog."""
        self._validate_catalog(check_ids=True)
        indexed_count = 0
        while True:
            with self._catalog.read() as connection:
                if not files.has_stale_stems(connection, root):
                    return
            progress("Indexing", indexed_count, 0)
            with self._catalog.write() as connection:
                indexed_count += self._index_batch(connection, root, STEMS_PER_TRANSACTION)

    def _mark_returned_files(self, root: Path) -> None:
        """Mark the files as stale that lost their photo id while they were absent, and that exist again unchanged."""
        with self._catalog.read() as connection:
            paths = list(filter(os.path.lexists, files.find_detached_paths(connection, root)))
        if paths:
            with self._catalog.write() as connection:
                files.mark_stale(connection, paths)

    def _index_batch(self, connection: Connection, root: Path | None, limit: int) -> int:
        """Index up to `limit` stale stems, and return the number of their photos."""
        stale_files, former_ids = files.pop_stale_stems(connection, root, limit)
        indexed = identify_photos(self._context.store, stale_files)
        indexed_ids = {photo.id for photo in indexed}
        photos.delete_photos(connection, [PhotoId(photo_id) for photo_id in former_ids - indexed_ids])
        places = self._context.geocode_cache.resolve_places({photo.id: (photo.metadata, None) for photo in indexed})
        photos.put_saved_photos(connection, indexed, places)
        connection.execute(
            "UPDATE catalog_state SET last_photo_id = max(last_photo_id, ?)", (max(indexed_ids, default=0),)
        )
        self._context.working_copy.reapply_edits(connection, indexed_ids)
        return len(indexed)

    def _validate_catalog(self, *, check_ids: bool) -> None:
        """Mark every file as stale if the world pack has changed, or if the user store has lost photo ids."""
        with self._catalog.read() as connection:
            state = load_state(connection)
        world_edition = _compute_world_edition()
        has_lost_ids = check_ids and state.last_photo_id > get_last_photo_id(self._context.store)
        if has_lost_ids or state.world_edition != world_edition:
            with self._catalog.write() as connection:
                files.mark_all_stale(connection)
                if has_lost_ids:
                    photo_ids = [photo_id for (photo_id,) in connection.execute("SELECT id FROM photos WHERE id > 0")]
                    photos.delete_photos(connection, photo_ids)
                    connection.execute("UPDATE catalog_state SET last_photo_id = 0")
                connection.execute("UPDATE catalog_state SET world_edition = ?", (world_edition,))


def _has_entries(directory: Path) -> bool:
    try:
        with os.scandir(directory) as entries:
            return any(entries)
    except OSError:
        return False


def _explain_missing(path: Path) -> str:
    if os.path.isdir(path):
        return f"this is a folder; name the photos in it, as in {Path(path.name, '*')}"
    if path.suffix.lower() == ".xmp":
        return "this is a sidecar; name its photo"
    return os.strerror(errno.ENOENT) if get_media_kind(path.name) else "not a photo or video that can be read"


@cache
def _compute_world_edition() -> str:
    """Return a checksum of the world pack's manifests, without opening the pack."""
    resources = find_spec("geotagger_resources")
    assert resources
    assert resources.submodule_search_locations
    manifests = sorted(Path(resources.submodule_search_locations[0], "world").glob("*/manifest.json"))
    return f"{zlib.crc32(b''.join(path.read_bytes() for path in manifests)):08x}"
