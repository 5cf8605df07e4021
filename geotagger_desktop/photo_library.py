"""`PhotoLibrary`: the entry point of the public API."""

__lazy_modules__ = [
    "geotagger_desktop.services.review",
    "geotagger_desktop.services.duplicates",
    "geotagger_desktop.services.search_service",
    "geotagger_desktop.services.trips",
    "geotagger_desktop.model.edits",
    "geotagger_desktop.model.write_reports",
    "geotagger_desktop.services.sample_album",
    "geotagger_desktop.services.saving",
    "geotagger_desktop.services.undo",
    "geotagger_desktop.services.clocks",
    "geotagger_desktop.services.collection_service",
    "geotagger_desktop.services.encoder_service",
    "geotagger_desktop.services.export_service",
    "geotagger_desktop.services.images",
    "geotagger_desktop.services.indexing",
    "geotagger_desktop.services.keywords",
    "geotagger_desktop.services.library_roots",
    "geotagger_desktop.services.maps",
    "geotagger_desktop.services.offline_maps",
    "geotagger_desktop.services.pack_service",
    "geotagger_desktop.services.places",
    "geotagger_desktop.services.private_zone_service",
    "geotagger_desktop.services.scope",
    "geotagger_desktop.services.settings",
    "geotagger_desktop.workspace",
]

import os
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self
from weakref import WeakSet

from geotagger_desktop.model.edits import Edit
from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.photo import Photo
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.model.write_reports import SaveReport, UndoReport, WriteSummary
from geotagger_desktop.services.clocks import ClockService
from geotagger_desktop.services.collection_service import CollectionService
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.duplicates import DuplicateService
from geotagger_desktop.services.encoder_service import EncoderService
from geotagger_desktop.services.export_service import ExportService
from geotagger_desktop.services.images import ImageService
from geotagger_desktop.services.indexing import FileScan
from geotagger_desktop.services.keywords import KeywordService
from geotagger_desktop.services.library_roots import LibraryRootService
from geotagger_desktop.services.maps import MapService
from geotagger_desktop.services.offline_maps import OfflineMapService
from geotagger_desktop.services.pack_service import PackService
from geotagger_desktop.services.places import PlaceService
from geotagger_desktop.services.private_zone_service import PrivateZoneService
from geotagger_desktop.services.review import ReviewService
from geotagger_desktop.services.sample_album import install_sample_album
from geotagger_desktop.services.saving import save_edits
from geotagger_desktop.services.scope import ScopeOptions
from geotagger_desktop.services.search_service import SearchService
from geotagger_desktop.services.settings import SettingsService
from geotagger_desktop.services.trips import TripService
from geotagger_desktop.services.undo import find_last_write, undo_last_write
from geotagger_desktop.workspace import Workspace

type PathLike = str | os.PathLike[str]


def open_library(*, offline: bool = False) -> PhotoLibrary:
    """Open the current user's library, in the directories that `GEOTAGGER_HOME` and `GEOTAGGER_MODELS` name.

    With `offline`, or if `HF_HUB_OFFLINE` is set, no model is downloaded.
    """
    return PhotoLibrary(ServiceContext.from_environment(offline=offline))


class PhotoLibrary:
    """One user's catalog, store and packs. Each part is loaded on first use. Close it, or use it in a `with` block."""

    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._workspaces: WeakSet[Workspace] = WeakSet()

    @property
    def is_offline(self) -> bool:
        """Whether model downloads are disabled."""
        return self._context.offline

    def open_directory(
        self,
        directory: PathLike,
        *,
        evidence: Collection[EvidenceKind] = tuple(EvidenceKind),
        track_paths: Iterable[PathLike] = (),
        include_pending: bool = True,
        is_reference: bool = True,
        background: bool = False,
    ) -> Workspace:
        """Return the workspace of a directory tree as the catalog last saw it. Call its `scan` to read the files.

        Args:
            directory: The root of the tree.
            evidence: What `locate` may use. Without `PIXELS`, no photo is decoded.
            track_paths: Tracks in addition to those under `directory`.
            include_pending: If False, the workspace shows only saved metadata and cannot be edited; use `write`.
            is_reference: If False, its photos do not become evidence for other directories.
            background: Run `scan`, `analyze` and `locate` in a child process, so that they stall no other thread.
        """
        paths = tuple(Path(path).resolve() for path in track_paths)
        options = ScopeOptions(Path(directory).resolve(), frozenset(evidence), paths, include_pending, is_reference)
        return self._open_workspace(options, background)

    def open_all(self, *, include_pending: bool = True, background: bool = False) -> Workspace:
        """Return the workspace of all root directories in `roots`. It follows later changes to them."""
        self._context.indexing.index_outdated_files()
        return self._open_workspace(ScopeOptions(None, includes_pending=include_pending), background)

    def _open_workspace(self, options: ScopeOptions, background: bool) -> Workspace:
        workspace = Workspace(self._context, options, background=background)
        self._workspaces.add(workspace)
        return workspace

    def read_directory(self, directory: PathLike, progress: ProgressCallback = null_progress) -> FileScan:
        """Return what each file under `directory` and its sidecars store. Nothing is decoded or estimated."""
        return self._context.indexing.read_directory(Path(directory).resolve(), progress)

    def identify_files(self, paths: Iterable[PathLike]) -> tuple[list[Photo], list[FileFailure]]:
        """Return the saved photos that these files belong to, and a failure for each file that cannot be read."""
        return self._context.indexing.identify_files([Path(path) for path in paths])

    def write(
        self,
        label: str,
        changes: Sequence[tuple[Photo, Sequence[Edit]]],
        progress: ProgressCallback = null_progress,
        *,
        resume: bool = False,
        reindex: bool = True,
    ) -> SaveReport:
        """Apply edits to sidecars at once, as one journal entry named `label`. Pending edits are not affected.

        With `resume`, a time shift that an interrupted write has already made is not made again. Without
        `reindex`, which is faster, workspaces show the result only after their next `scan`.
        """
        try:
            return save_edits(self._context, label, changes, progress, resume=resume)
        finally:
            if reindex:
                self._context.indexing.index_files([file.path for photo, _ in changes for file in photo.files])

    def undo_last_write(
        self, directory: PathLike | None = None, progress: ProgressCallback = null_progress
    ) -> UndoReport | None:
        """Revert the last write, or the last one under `directory` and only its part there. Return None if none."""
        return undo_last_write(self._context, None if directory is None else Path(directory), progress)

    def find_last_write(self, directory: PathLike | None = None) -> WriteSummary | None:
        """Return the write that `undo_last_write` would revert, or None if there is none."""
        return find_last_write(self._context, None if directory is None else Path(directory))

    def get_recovery_notice(self) -> str | None:
        """Open the user store, and return a message for the user if it had to be restored from its backup."""
        return self._context.store.recovery_notice

    def install_sample_album(self, directory: PathLike | None = None) -> Path:
        """Copy the sample album to `directory` or into the data directory, keeping existing files. Return its path."""
        return install_sample_album(self._context, None if directory is None else Path(directory))

    @cached_property
    def clocks(self) -> ClockService:
        return ClockService(self._context)

    @cached_property
    def collections(self) -> CollectionService:
        return CollectionService(self._context)

    @cached_property
    def encoder(self) -> EncoderService:
        return EncoderService(self._context)

    @cached_property
    def exports(self) -> ExportService:
        return ExportService(self._context)

    @cached_property
    def images(self) -> ImageService:
        return ImageService(self._context)

    @cached_property
    def keywords(self) -> KeywordService:
        return KeywordService(self._context)

    @cached_property
    def maps(self) -> MapService:
        return MapService(self._context)

    @cached_property
    def offline_maps(self) -> OfflineMapService:
        return OfflineMapService(self._context)

    @cached_property
    def packs(self) -> PackService:
        return PackService(self._context)

    @cached_property
    def places(self) -> PlaceService:
        return PlaceService(self._context)

    @cached_property
    def private_zones(self) -> PrivateZoneService:
        return PrivateZoneService(self._context)

    @cached_property
    def roots(self) -> LibraryRootService:
        return LibraryRootService(self._context)

    @cached_property
    def settings(self) -> SettingsService:
        return SettingsService(self._context)

    @cached_property
    def trips(self) -> TripService:
        return TripService(self._context)

    @cached_property
    def search(self) -> SearchService:
        return SearchService(self._context)

    @cached_property
    def duplicates(self) -> DuplicateService:
        return DuplicateService(self._context)

    @cached_property
    def review(self) -> ReviewService:
        return ReviewService(self._context)

    def close(self) -> None:
        """Stop the workspaces' background processes and the decoders, and back up the user store."""
        for workspace in list(self._workspaces):
            workspace.close()
        if "maps" in vars(self):
            self.maps.close()
        self._context.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
