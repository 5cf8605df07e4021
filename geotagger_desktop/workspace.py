"""`Workspace`: the public interface to the photos under one directory."""

__lazy_modules__ = [
    "geotagger_desktop.model.arrays",
    "geotagger_desktop.services.undo",
    "geotagger_desktop.services.pipeline",
    "geotagger_desktop.services.tagging",
    "geotagger_desktop.services.track_alignment",
    "geotagger_desktop.util.service_process",
]

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from geotagger_desktop.catalog import estimates, facets, files, scopes, search
from geotagger_desktop.catalog.database import retry_after_reset
from geotagger_desktop.catalog.sql import load_state
from geotagger_desktop.model.arrays import IntArray
from geotagger_desktop.model.change_set import ChangeSet
from geotagger_desktop.model.clock import ClockCorrection
from geotagger_desktop.model.edits import Edit, SetLocation
from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.estimates import GeolocationResult
from geotagger_desktop.model.facets import FacetCounts, KeywordCount
from geotagger_desktop.model.listing import PhotoListing
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.model.photo_state import PhotoState
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.model.query import Query, SortKey
from geotagger_desktop.model.save_plan import SavePlan
from geotagger_desktop.model.suggestion import TagSuggestion
from geotagger_desktop.model.tagging_plan import TaggingPlan
from geotagger_desktop.model.track import Track
from geotagger_desktop.model.track_alignment import TrackAlignment
from geotagger_desktop.services.clocks import ClockService
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.editing import EditService
from geotagger_desktop.services.pipeline import Pipeline, PipelineFactory
from geotagger_desktop.services.query_resolution import resolve_query
from geotagger_desktop.services.scope import Scope, ScopeOptions
from geotagger_desktop.services.tagging import TaggingService
from geotagger_desktop.services.track_alignment import build_track_alignment, find_track_altitudes
from geotagger_desktop.services.undo import undo_last_write
from geotagger_desktop.services.undo_stack import UndoStack
from geotagger_desktop.userdata.pending_edits import EditGroup
from geotagger_desktop.util.service_process import ServiceProcess

if TYPE_CHECKING:
    from geotagger_desktop.model.write_reports import SaveReport, UndoReport

ALL_PHOTOS = Query()
FIRST_FILE_COUNT = 120
_PAGE_SIZE = 1_000
_MAX_ALIGNMENT_SPAN = timedelta(days=90)


class Workspace:
    """The photos under one directory, which are evidence for each other. Get one from `PhotoLibrary.open_directory`.

    It holds no photos: every method reads the catalog, so it sees what other workspaces and processes have done. Any
    thread may call it. A slow method takes a `progress` callback, which may raise `CancelledError` to stop it.
    """

    def __init__(self, context: ServiceContext, options: ScopeOptions, *, background: bool = False) -> None:
        self._context = context
        self._scope = Scope(context, options)
        self._editing = EditService(self._scope)
        self._failures: dict[str, Sequence[FileFailure]] = {}
        self._process: ServiceProcess | None = None
        if background:
            factory = PipelineFactory(context.directories, context.offline, options)
            self._process = ServiceProcess(factory, ("scan", "analyze", "locate", "refine", "prioritize"))

    @property
    def directory(self) -> Path | None:
        """The directory that was opened, or None if this is the whole library."""
        return self._scope.options.directory

    @property
    def scope(self) -> Scope:
        """The handle by which the library's services reach this workspace's photos. It is not for other callers."""
        return self._scope

    @property
    def name(self) -> str:
        return self.directory.name if self.directory else "All Photos"

    def get_roots(self) -> tuple[Path, ...]:
        """Return `directory` alone, or the library's root directories."""
        return self._scope.get_roots()

    def find_offline_directories(self) -> set[Path]:
        """Return the roots, and the volumes under them, whose drive is not connected."""
        return self._context.indexing.find_offline_directories(self.get_roots())

    # Indexing and locating

    def scan(self, progress: ProgressCallback = null_progress) -> ChangeSet:
        """Read the files that are new or have changed, and remove those that are gone."""
        revision = self.get_revision()
        self._failures["scan"] = self._run_stage("scan", progress)
        self._editing.synchronize()
        return self.get_changes(revision)

    def scan_first_files(self) -> ChangeSet:
        """Read only the first few files, to have something to show while `scan` runs."""
        revision = self.get_revision()
        for root in set(self.get_roots()) - (set() if self.directory else self.find_offline_directories()):
            self._context.indexing.index_first_files(root, FIRST_FILE_COUNT)
        return self.get_changes(revision)

    def analyze(self, progress: ProgressCallback = null_progress) -> None:
        """Extract the image features that are missing. It resumes where an earlier call stopped."""
        self._failures["analyze"] = self._run_stage("analyze", progress)

    def prioritize(self, photo_ids: Collection[PhotoId]) -> None:
        """Have a running `analyze` process these photos next."""
        self._run_stage("prioritize", null_progress, list(photo_ids))

    def locate(self, progress: ProgressCallback = null_progress, *, max_seconds: float | None = None) -> ChangeSet:
        """Estimate the missing positions in each trip that has changed since it was last located.

        With `max_seconds`, no further trip is started after that time, and `is_located` tells whether any is left.
        """
        revision = self.get_revision()
        self.is_located = self._run_stage("locate", progress, max_seconds)
        return self.get_changes(revision)

    is_located = False
    """Whether the last call of `locate` finished every trip."""

    def refine(self, progress: ProgressCallback = null_progress) -> int:
        """Run the large encoder, if it is installed, on the located photos that it can place better.

        Return the number of photos that it embedded. Their estimates follow at the next `locate`.
        """
        return int(self._run_stage("refine", progress))

    # Reading

    def search(
        self,
        query: Query = ALL_PHOTOS,
        *,
        sort_key: SortKey = SortKey.OLDEST,
        offset: int = 0,
        limit: int | None = None,
    ) -> Iterator[PhotoState]:
        """Yield the matching photos from `offset` on. They are loaded one page at a time."""
        photo_ids = self.find_sorted_ids(query, sort_key, offset=offset, limit=limit)
        for page in batched(photo_ids, _PAGE_SIZE, strict=False):
            yield from self.get_photos(page).values()

    @retry_after_reset
    def find_sorted_ids(
        self, query: Query, sort_key: SortKey, *, offset: int = 0, limit: int | None = None
    ) -> list[PhotoId]:
        query = resolve_query(self._context, query)
        with self._scope.read() as (connection, view):
            return search.find_page(connection, view, query, offset, limit, sort_key)

    def find_ids(self, query: Query = ALL_PHOTOS) -> list[PhotoId]:
        """Return the ids of the matching photos, in no particular order."""
        photo_ids: list[PhotoId] = self.find_id_array(query).tolist()
        return photo_ids

    @retry_after_reset
    def find_id_array(self, query: Query = ALL_PHOTOS) -> IntArray:
        """Return the result of `find_ids` as an array, which is faster for many photos."""
        query = resolve_query(self._context, query)
        with self._scope.read() as (connection, view):
            return search.find_photo_id_array(connection, view, query)

    @retry_after_reset
    def count(self, query: Query = ALL_PHOTOS) -> int:
        query = resolve_query(self._context, query)
        with self._scope.read() as (connection, view):
            return search.count_photos(connection, view, query)

    def get_photo(self, photo_id: PhotoId) -> PhotoState | None:
        return self.get_photos([photo_id]).get(photo_id)

    @retry_after_reset
    def get_photos(self, photo_ids: Collection[PhotoId]) -> dict[PhotoId, PhotoState]:
        """Return those of `photo_ids` that exist, in the same order."""
        return self._scope.load_states(photo_ids)

    @retry_after_reset
    def get_listing(self) -> PhotoListing:
        """Return all photos in chronological order, grouped into stops."""
        return self._scope.load_listing()

    @retry_after_reset
    def get_facets(self) -> FacetCounts:
        with self._scope.read() as (connection, view):
            return facets.load_facets(connection, view)

    def count_keywords(self, photo_ids: Collection[PhotoId] | None = None) -> Counter[TagPath]:
        """Return how many of these photos, or of all, have each keyword."""
        with self._scope.read() as (connection, view):
            return facets.count_keywords(connection, view, photo_ids)

    def count_keyword_tree(self) -> dict[TagPath, KeywordCount]:
        """Return the counts of every keyword and every ancestor of one, in depth-first order."""
        with self._scope.read() as (connection, view):
            return facets.count_keyword_tree(connection, view)

    def get_tracks(self) -> Sequence[Track]:
        return self._pipeline.tracks.load().tracks

    def add_track(self, path: str | Path) -> Track:
        """Use the track file at `path` for this directory from now on. Estimates follow at the next `locate`.

        Raises a `GeotaggerError` that names the cause if the file has no readable track.
        """
        return self._pipeline.tracks.add_track(Path(path))

    def list_added_tracks(self) -> list[Path]:
        return self._pipeline.tracks.list_added_paths()

    def remove_added_track(self, path: str | Path) -> None:
        """Stop using a track from `add_track`. Its file is not touched."""
        self._pipeline.tracks.remove_track(Path(path).resolve())

    def align_with_tracks(self, photo: Photo) -> TrackAlignment:
        """Return the data for previewing corrections of the clock of `photo`, or raise a `GeotaggerError`."""
        photos = []
        if capture_time := photo.metadata.capture_time:
            day = capture_time.wall_time.date()
            first_day, last_day = day - _MAX_ALIGNMENT_SPAN, day + _MAX_ALIGNMENT_SPAN
            query = Query(camera=photo.camera or "", first_day=first_day, last_day=last_day)
            photos = [state.photo for state in self.search(query) if state.photo.camera == photo.camera]
        return build_track_alignment(photo, photos, self.get_tracks(), self._get_clock_corrections())

    def get_geolocation_result(self) -> GeolocationResult:
        """Return the clock corrections and the notes of the last `locate`. The estimates are in the photos' states."""
        return self._pipeline.geolocation.load_result()

    def get_failures(self) -> list[FileFailure]:
        """Return the files and directories that could not be read or decoded, with one cause each, ordered by path."""
        with self._scope.read() as (connection, view):
            read_failures = [
                failure for root in view.roots or () for failure in files.load_read_failures(connection, root)
            ]
        failures = [*self._failures.get("analyze", ()), *self._failures.get("scan", ()), *read_failures]
        return sorted({failure.path: failure for failure in failures}.values(), key=lambda failure: failure.path)

    @retry_after_reset
    def get_revision(self) -> int:
        """Return a number that increases with every change, for `get_changes`."""
        self._scope.synchronize()
        with self._scope.read() as (connection, _):
            return load_state(connection).revision

    @retry_after_reset
    def get_changes(self, since_revision: int) -> ChangeSet:
        """Return what any process has changed after `since_revision`."""
        scope_id = self._scope.synchronize().id
        with self._scope.read() as (connection, _):
            return scopes.load_change_set(connection, scope_id, since_revision)

    def find_acceptable(self, max_radius_km: float) -> list[PhotoId]:
        """Return the readable photos whose estimate has 95% of its probability within `max_radius_km`."""
        with self._scope.read() as (connection, view):
            states = self.get_photos(estimates.find_within_radius(connection, view.scope_id, max_radius_km))
        return [state.id for state in states.values() if state.estimate and state.photo.is_readable]

    # Tagging

    def suggest_tags(self, photo_ids: Collection[PhotoId]) -> dict[PhotoId, tuple[TagSuggestion, ...]]:
        """Return the suggestions for each photo, best first."""
        return self._tagging.suggest(self.get_photos(photo_ids).values())

    def plan_tagging(self, accept_within_km: float | None = None) -> TaggingPlan:
        """Return what accepting the sure estimates and the selected suggestions would do, without changing anything."""
        accepted_ids = () if accept_within_km is None else self.find_acceptable(accept_within_km)
        return self._tagging.plan(self.get_photos(self.find_ids()), self._build_accept_edits(accepted_ids))

    # Editing. Each call is one step for `undo`, and is pending until `save`. Estimates follow at the next `locate`.

    def edit(self, photo_ids: Iterable[PhotoId], *edits: Edit, label: str = "Edit") -> ChangeSet:
        """Apply the same `edits` to each photo. `label` names the step in the undo history and the journal."""
        return self._editing.apply(label, [EditGroup(tuple(dict.fromkeys(photo_ids)), edits)])

    def edit_each(self, edits: Mapping[PhotoId, Sequence[Edit]], *, label: str = "Edit") -> ChangeSet:
        """Apply its own edits to each photo."""
        return self._editing.apply(label, [EditGroup((photo_id,), tuple(each)) for photo_id, each in edits.items()])

    def accept_estimates(self, photo_ids: Collection[PhotoId]) -> ChangeSet:
        """Store the estimates as positions. A wide estimate stores only the region or country that it supports."""
        return self.edit_each(self._build_accept_edits(photo_ids), label="Accept guesses")

    def reject_estimates(self, photo_ids: Collection[PhotoId]) -> ChangeSet:
        return self._editing.reject_estimates(photo_ids)

    def apply_suggestions(self, photo_ids: Collection[PhotoId]) -> ChangeSet:
        """Add the selected suggestions as automatic tags."""
        return self.edit_each(self._tagging.plan(self.get_photos(photo_ids), {}).edits, label="Add suggested tags")

    def set_clock_correction(self, correction: ClockCorrection) -> ChangeSet:
        return self._editing.set_clock_correction(correction)

    def remove_clock_correction(self, correction: ClockCorrection) -> ChangeSet:
        return self._editing.set_clock_correction(correction, remove=True)

    def build_clock_edits(self) -> dict[PhotoId, tuple[Edit, ...]]:
        """Return the edits that write the clock corrections as dates."""
        corrections = self.get_geolocation_result().clock_corrections
        queries = (Query(first_day=correction.first_day, last_day=correction.last_day) for correction in corrections)
        states = self.get_photos(sorted({photo_id for query in queries for photo_id in self.find_ids(query)}))
        return ClockService(self._context).build_edits((state.photo for state in states.values()), corrections)

    @property
    def undo_stack(self) -> UndoStack:
        """For the labels of the steps. Use `undo` and `redo` to run them."""
        return self._editing.undo_stack

    def undo(self) -> str | None:
        """Undo the last step since the last save. Return its label, or None if there is none."""
        return self._editing.undo()

    def redo(self) -> str | None:
        return self._editing.redo()

    def discard(self) -> None:
        """Drop every pending edit."""
        self._editing.discard()

    # Saving

    def plan_save(self) -> SavePlan:
        return self._editing.plan_save()

    def save(self, progress: ProgressCallback = null_progress) -> SaveReport:
        """Write the pending edits to sidecars, as one journal entry. The edits of photos that fail stay pending."""
        return self._editing.save(progress)

    def undo_last_write(self, progress: ProgressCallback = null_progress) -> UndoReport | None:
        """Revert the part of the last write that lies under `directory`. Return None if there is none."""
        report = undo_last_write(self._context, self.directory, progress)
        self.scan(progress)
        return report

    def close(self) -> None:
        """Stop the background process, if there is one. Pending edits stay stored."""
        if self._process:
            self._process.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @cached_property
    def _pipeline(self) -> Pipeline:
        return Pipeline(self._scope)

    @cached_property
    def _tagging(self) -> TaggingService:
        return TaggingService(self._scope, self._pipeline.analysis)

    def _run_stage(self, name: str, progress: ProgressCallback, *args: object) -> Any:
        if self._process:
            return self._process.call(name, progress, *args)
        return getattr(self._pipeline, name)(progress, *args)

    def _build_accept_edits(self, photo_ids: Collection[PhotoId]) -> dict[PhotoId, tuple[Edit, ...]]:
        states = list(self.get_photos(photo_ids).values())
        tracks = self.get_tracks() if states else ()
        altitudes_m = find_track_altitudes(states, tracks, self._get_clock_corrections()) if tracks else {}
        return {
            state.id: (SetLocation(state.estimate.accepted_location, altitudes_m.get(state.id)),)
            for state in states
            if state.estimate
        }

    def _get_clock_corrections(self) -> list[ClockCorrection]:
        """Return the user's current corrections, followed by those that the last `locate` estimated."""
        estimated = [each for each in self.get_geolocation_result().clock_corrections if not each.is_user_defined]
        return [*ClockService(self._context).list_corrections(), *estimated]
