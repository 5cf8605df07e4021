"""Locating the stale trips of a scope, and storing their estimates."""

__lazy_modules__ = [
    "geotagger_desktop.geolocation.directory_context",
    "geotagger_desktop.geolocation.evidence_provider",
    "geotagger_desktop.geolocation.locator",
    "geotagger_desktop.packs.reference_pack",
    "geotagger_desktop.services.locator_factory",
]

import threading
import time
import zlib
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import replace
from functools import cached_property
from typing import NamedTuple

import msgspec
import numpy as np

from geotagger_desktop.catalog import estimates, trips
from geotagger_desktop.catalog.trips import TimelineRow, TripRow
from geotagger_desktop.geolocation.directory_context import DirectoryContext, DirectoryContextBuilder, PhotoTimes
from geotagger_desktop.geolocation.evidence_provider import WorldModels
from geotagger_desktop.geolocation.locator import Locator
from geotagger_desktop.geolocation.result_merging import merge_trip_results
from geotagger_desktop.model.clock import ClockCorrection
from geotagger_desktop.model.estimates import GeolocationResult
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.model.version import VERSION
from geotagger_desktop.packs.reference_pack import ReferencePack
from geotagger_desktop.services.analysis import AnalysisService
from geotagger_desktop.services.locator_factory import create_world_models, list_reference_packs
from geotagger_desktop.services.scope import Scope
from geotagger_desktop.services.tracks import TrackCache
from geotagger_desktop.userdata.clock_corrections import load_clock_corrections
from geotagger_desktop.userdata.country_restrictions import load_country_restrictions
from geotagger_desktop.userdata.rejections import load_rejections

MAX_CACHED_LOCATORS = 2
"""A cached locator recomputes only what an edit affects."""


class _TripInputs(NamedTuple):
    """Everything that a trip's estimates depend on, apart from its own photos."""

    checksum: int
    corrections: Sequence[ClockCorrection]
    packs: Sequence[ReferencePack]
    directory_context: DirectoryContext


class GeolocationService:
    """Locates a scope trip by trip. The trips share the world pack's models and one `DirectoryContext`."""

    def __init__(self, scope: Scope, tracks: TrackCache, analysis: AnalysisService) -> None:
        self._scope, self._context = scope, scope.context
        self._analysis = analysis
        self._directory_contexts = _DirectoryContextCache(scope, tracks)
        self._locators: OrderedDict[tuple[int, int], Locator] = OrderedDict()
        self._lock = threading.Lock()

    def locate(self, progress: ProgressCallback = null_progress, max_seconds: float | None = None) -> bool:
        """Locate stale trips, the most recently edited first. Return True if none is left.

        No further trip is started once `max_seconds` have passed.
        """
        start_time, located_count = time.monotonic(), 0
        with self._lock:
            while True:
                inputs = self._load_inputs()
                with self._scope.write() as (connection, row):
                    checksums = {trip_id: trip_inputs.checksum for trip_id, trip_inputs in inputs.items()}
                    stale_trips = trips.find_stale_trips(connection, row.id, checksums)
                is_overdue = max_seconds is not None and time.monotonic() - start_time >= max_seconds
                if not stale_trips or (located_count and is_overdue):
                    return not stale_trips
                if (trip := stale_trips[0]).id not in inputs:  # The trip was created after `inputs` were loaded.
                    continue
                trip_count = located_count + len(stale_trips)
                trip_progress = progress if trip_count == 1 else _report_constant(progress, located_count, trip_count)
                self._locate_trip(row.id, trip, inputs[trip.id], trip_progress)
                located_count += 1

    def load_result(self) -> GeolocationResult:
        """Return the clock corrections and notes of all located trips."""
        with self._scope.read() as (connection, view):
            if not view.scope_id:
                return GeolocationResult()
            results = trips.load_results(connection, view.scope_id)
            trip_count = len(trips.load_trip_revisions(connection, view.scope_id))
        return merge_trip_results(list(results.values()), trip_count)

    @cached_property
    def _world_models(self) -> WorldModels:
        return create_world_models(self._context)

    def _load_inputs(self) -> dict[int, _TripInputs]:
        """Return the current inputs by trip id."""
        corrections = load_clock_corrections(self._context.store)
        packs = list_reference_packs(self._context, self._scope.options.evidence)
        directory_context, context_checksums = self._directory_contexts.load(corrections)
        pack_paths = [bytes(pack.directory.path) for pack in packs]
        checksum = _compute_checksum((VERSION, corrections, pack_paths, sorted(self._analysis.get_feature_names())))
        return {
            trip_id: _TripInputs(_compute_checksum((checksum, context_checksum)), corrections, packs, directory_context)
            for trip_id, context_checksum in context_checksums.items()
        }

    def _locate_trip(self, scope_id: int, trip: TripRow, inputs: _TripInputs, progress: ProgressCallback) -> None:
        options = self._scope.options
        with self._scope.read() as (connection, _):
            photo_ids = trips.load_trip_photo_ids(connection, trip.id)
            anchor_ids = trips.find_adjacent_anchors(connection, scope_id, trip, options.includes_pending)
            states = self._scope.load_states([*photo_ids, *anchor_ids])
        photos = sorted((state.photo for state in states.values()), key=lambda photo: bytes(photo.path))
        result = self._get_locator(trip.id, inputs).locate(
            photos,
            self._analysis.load_features(photos),
            inputs.corrections,
            load_rejections(self._context.store),
            progress,
            directory_context=inputs.directory_context,
            anchor_ids=frozenset(anchor_ids),
            allowed_country_codes=load_country_restrictions(self._context.store, photo_ids),
        )

        with self._scope.write() as (connection, row):
            if row.id != scope_id:  # The catalog was rebuilt meanwhile.
                return
            estimates.put_estimates(
                connection,
                scope_id,
                trips.load_trip_photo_ids(connection, trip.id),
                result.estimates,
                lambda changed_ids: self._context.geocode_cache.resolve_places(
                    {id_: (states[id_].photo.metadata, result.estimates[id_].location) for id_ in changed_ids}
                ),
            )
            trips.put_result(connection, scope_id, trip, inputs.checksum, replace(result, estimates={}))
            if options.includes_pending:  # Only a window shows stops; for others they are built on demand.
                self._scope.rebuild_stale_outings(connection, scope_id)

    def _get_locator(self, trip_id: int, inputs: _TripInputs) -> Locator:
        key, options = (trip_id, inputs.checksum), self._scope.options
        locator = self._locators.pop(key, None)
        if not locator:
            directory, library_roots = (
                self._scope.get_common_root(),
                () if options.directory else self._scope.get_roots(),
            )
            locator = Locator(self._world_models, inputs.packs, directory, (), options.evidence, library_roots)
        self._locators[key] = locator
        if len(self._locators) > MAX_CACHED_LOCATORS:
            self._locators.popitem(last=False)
        return locator


class _DirectoryContextCache:
    """The `DirectoryContext` of a scope, rebuilt only if a track, a correction or a photo's time or path changes."""

    def __init__(self, scope: Scope, tracks: TrackCache) -> None:
        self._scope, self._tracks = scope, tracks
        self._builder: tuple[int, DirectoryContextBuilder] | None = None
        """With the checksum of its tracks' paths and modification times."""
        self._timeline_checksums: dict[int, tuple[int, int]] = {}
        """By trip id: a revision, and the checksum of the trip's timeline at that revision."""
        self._cached: tuple[object, DirectoryContext, dict[int, int]] | None = None

    def load(self, corrections: Sequence[ClockCorrection]) -> tuple[DirectoryContext, dict[int, int]]:
        """Return the context, and by trip id a checksum of the part of it that concerns the trip."""
        scope_id, track_set = self._scope.synchronize().id, self._tracks.load()
        track_checksum = _compute_checksum([(bytes(path), ns) for path, ns in track_set.modification_times.items()])
        with self._scope.read() as (connection, _):
            previous, self._timeline_checksums = self._timeline_checksums, {}
            for trip_id, revision in trips.load_trip_revisions(connection, scope_id).items():
                if (entry := previous.get(trip_id)) is None or entry[0] != revision:
                    entry = revision, _compute_checksum(trips.load_trip_timeline(connection, trip_id))
                self._timeline_checksums[trip_id] = entry
            checksums = {trip_id: checksum for trip_id, (_, checksum) in self._timeline_checksums.items()}
            key = scope_id, track_checksum, list(corrections), checksums
            if self._cached and self._cached[0] == key:
                return self._cached[1:]
            rows = trips.load_timeline(connection, scope_id)

        if not self._builder or self._builder[0] != track_checksum:
            self._builder = track_checksum, DirectoryContextBuilder(self._scope.get_common_root(), track_set.tracks)
        context = self._builder[1].build(_convert_timeline(rows), corrections)
        depths = _group_by_trip(rows, context.name_root_depths)
        shared_checksum = _compute_checksum((track_checksum, context.tracks.rollover_shifts))
        trip_checksums = {trip_id: _compute_checksum((shared_checksum, depths[trip_id])) for trip_id in checksums}
        self._cached = key, context, trip_checksums
        return context, trip_checksums


def _convert_timeline(rows: Sequence[TimelineRow]) -> PhotoTimes:
    wall_seconds = np.array([row.wall_seconds for row in rows], float)
    directories, cameras = [row.directory for row in rows], [row.camera for row in rows]
    return PhotoTimes([row.photo_id for row in rows], wall_seconds, directories, cameras)


def _group_by_trip(
    rows: Iterable[TimelineRow], values: Mapping[PhotoId, int]
) -> dict[int | None, set[tuple[PhotoId, int]]]:
    """Return the items of `values` by the trip id of their photo."""
    groups: dict[int | None, set[tuple[PhotoId, int]]] = defaultdict(set)
    for row in rows:
        if row.photo_id in values:
            groups[row.trip_id].add((row.photo_id, values[row.photo_id]))
    return groups


def _compute_checksum(value: object) -> int:
    return zlib.crc32(msgspec.msgpack.encode(value, order="deterministic"))


def _report_constant(progress: ProgressCallback, done: int, total: int) -> ProgressCallback:
    return lambda *_: progress("Locating", done, total)
