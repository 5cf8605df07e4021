"""A scope: the photos under one directory, divided into trips and stops, as the catalog stores them."""

__lazy_modules__ = ["geotagger_desktop.geolocation.segmentation", "geotagger_desktop.geolocation.stops"]

import os
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection

import msgspec
import numpy as np

from geotagger_desktop.catalog import outings, scopes, trips
from geotagger_desktop.catalog.photo_states import PhotoStateCache
from geotagger_desktop.catalog.scopes import ScopeRow
from geotagger_desktop.catalog.search import CatalogView
from geotagger_desktop.geolocation import segmentation
from geotagger_desktop.geolocation.stops import find_outings, group_by_day
from geotagger_desktop.model.clock import ClockCorrection
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.listing import PhotoListing
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.photo_state import PhotoState, needs_estimate
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.userdata.clock_corrections import load_clock_corrections
from geotagger_desktop.userdata.library_roots import load_library_roots


@dataclass(frozen=True, slots=True)
class ScopeOptions:
    """Everything that identifies a scope. Equal options share their stored estimates."""

    directory: Path | None
    """An absolute path without symbolic links, or None for all root directories of the library."""
    evidence: frozenset[EvidenceKind] = frozenset(EvidenceKind)
    track_paths: tuple[Path, ...] = ()
    """Tracks in addition to those under `directory`."""
    includes_pending: bool = True
    """Whether photos are seen with their pending edits applied."""
    is_reference: bool = True
    """Whether its photos are the user's own, and therefore evidence for other directories."""

    def encode(self) -> bytes:
        paths = [bytes(path) for path in (self.directory or Path(), *self.track_paths)]
        return msgspec.msgpack.encode((paths, sorted(self.evidence), self.includes_pending, self.is_reference))


class Scope:
    """Keeps a scope's trips and stops consistent with the catalog's photos. Any thread may use it."""

    def __init__(self, context: ServiceContext, options: ScopeOptions) -> None:
        self.context = context
        self.options = options
        self._encoded_options = options.encode()
        self._states = PhotoStateCache()

    def get_roots(self) -> tuple[Path, ...]:
        return (self.options.directory,) if self.options.directory else load_library_roots(self.context.store)

    def get_common_root(self) -> Path:
        return Path(os.path.commonpath(self.get_roots() or [os.sep]))

    @contextmanager
    def read(self) -> Iterator[tuple[Connection, CatalogView]]:
        """Open a read transaction of the catalog, and yield it with this scope's view."""
        with self.context.catalog.read() as connection:
            row = scopes.find_scope(connection, self._encoded_options)
            yield connection, self._get_view(row)

    @contextmanager
    def write(self) -> Iterator[tuple[Connection, ScopeRow]]:
        """Open a write transaction of the catalog in which the scope exists and reflects every change."""
        with self.context.catalog.write() as connection:
            row = scopes.find_scope(connection, self._encoded_options)
            row = row or scopes.create_scope(connection, self._encoded_options)
            if row.roots != (roots := self.get_roots()):
                row = scopes.set_roots(connection, row, roots)
            corrections = load_clock_corrections(self.context.store)
            needs_partition = row.clock_hash != _hash_corrections(corrections)
            if scopes.has_unsynchronized_changes(connection, row):
                margin_seconds = segmentation.MIN_GAP_SECONDS
                needs_partition |= scopes.synchronize_members(connection, row, self._get_view(row), margin_seconds)
            if needs_partition:
                _partition_into_trips(connection, row.id, corrections)
                scopes.update_scope(connection, row.id, clock_hash=_hash_corrections(corrections))
            yield connection, row

    def synchronize(self) -> ScopeRow:
        """Apply the changes that any process has made to the catalog. It writes only if there are any."""
        if self.options.includes_pending:
            self.context.working_copy.synchronize()
        with self.context.catalog.read() as connection:
            row = scopes.find_scope(connection, self._encoded_options)
            if row and row.roots == self.get_roots() and not scopes.has_unsynchronized_changes(connection, row):
                return row
        with self.write() as (_, row):
            return row

    def load_states(self, photo_ids: Collection[PhotoId]) -> dict[PhotoId, PhotoState]:
        """Return the states of those of `photo_ids` that exist, in the same order."""
        with self.read() as (connection, view):
            return self._states.load(connection, view, photo_ids)

    def load_listing(self) -> PhotoListing:
        """Return all photos and stops, rebuilding the stops that are stale."""
        while True:
            scope_id = self.update_stops()
            with self.context.catalog.read() as connection:
                if not outings.has_stale_outings(connection, scope_id):
                    return outings.load_listing(connection, scope_id)

    def update_stops(self) -> int:
        """Rebuild the stale outings, one trip per transaction. Return the scope's id."""
        while True:
            scope_id = self.synchronize().id
            with self.context.catalog.read() as connection:
                if not outings.has_stale_outings(connection, scope_id):
                    return scope_id
            with self.write() as (connection, row):
                self.rebuild_stale_outings(connection, row.id)

    def rebuild_stale_outings(self, connection: Connection, scope_id: int) -> None:
        """Rebuild the stale outings of one trip, inside a transaction from `write`."""
        if not (stale := outings.find_stale_outings(connection, scope_id)):
            return
        result, gazetteer = trips.load_result(connection, stale.trip_id), self.context.world.gazetteer
        for outing_id, photo_ids in stale.photo_ids.items():
            states = self.load_states(photo_ids)
            if result or not any(needs_estimate(state.photo.metadata) for state in states.values()):
                stop_lists = find_outings(states.values(), result.clock_corrections if result else (), gazetteer)
            else:
                stop_lists = [group_by_day(states.values(), gazetteer)]
            locations = {photo_id: state.location for photo_id, state in states.items()}
            listings = [PhotoListing.from_stops(stops, locations) for stops in stop_lists]
            outings.replace_outing(connection, scope_id, stale.trip_id, outing_id, listings)

    def _get_view(self, row: ScopeRow | None) -> CatalogView:
        return CatalogView(
            row.roots if row else self.get_roots(), self.options.includes_pending, row.id if row else None
        )


def _partition_into_trips(connection: Connection, scope_id: int, corrections: list[ClockCorrection]) -> None:
    """Divide the scope into trips. A trip whose photos are the same as before is not touched."""
    rows = trips.load_timeline(connection, scope_id)
    wall_seconds = np.array([row.wall_seconds for row in rows], float)
    directories, cameras = [row.directory for row in rows], [row.camera for row in rows]
    sort_times = segmentation.compute_sort_times(wall_seconds, directories, cameras, corrections)
    former_sizes, kept_ids = Counter(row.trip_id for row in rows), set[int]()
    for indexes in segmentation.split_into_trips(sort_times):
        members = [rows[index] for index in indexes.tolist()]
        overlaps = Counter(row.trip_id for row in members if row.trip_id and row.trip_id not in kept_ids)
        trip_id = max(overlaps, key=overlaps.__getitem__, default=None)
        if trip_id is None or not len(members) == overlaps[trip_id] == former_sizes[trip_id]:
            span = float(sort_times[indexes[0]]), float(sort_times[indexes[-1]])
            trip_id = trips.put_trip(connection, scope_id, trip_id, [row.photo_id for row in members], span)
        kept_ids.add(trip_id)
    trips.delete_other_trips(connection, scope_id, kept_ids)


def _hash_corrections(corrections: list[ClockCorrection]) -> int:
    return zlib.crc32(msgspec.msgpack.encode(corrections, order="deterministic"))
