"""The tracks of a scope, read again only when their files change."""

__lazy_modules__ = ["geotagger_desktop.media.tracks.builder", "geotagger_desktop.media.tracks.reading"]

import os
import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from geotagger_desktop.catalog import scopes
from geotagger_desktop.media.tracks.builder import UntimedTrackError
from geotagger_desktop.media.tracks.reading import read_track
from geotagger_desktop.model.errors import FileFailure, GeotaggerError, InvalidValueError, format_error
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.export import UnreadableTrackError
from geotagger_desktop.model.track import Track
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.scope import Scope
from geotagger_desktop.services.track_snapshots import TrackSnapshots
from geotagger_desktop.userdata.added_tracks import add_track_path, load_added_track_paths, remove_track_path

_MISSING = -1
"""The modification time of an added track that has neither a file nor a snapshot."""


class TrackSet(NamedTuple):
    modification_times: dict[Path, int]
    tracks: Sequence[Track]
    failures: Sequence[FileFailure]


class TrackCache:
    """An added track, and any track of the library's roots, is read from its snapshot while its file is missing."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._snapshots = TrackSnapshots(scope.context.directories)
        self._track_set = TrackSet({}, (), ())
        self._lock = threading.Lock()

    def list_added_paths(self) -> list[Path]:
        return load_added_track_paths(self._scope.context.store, self._scope.get_roots())

    def add_track(self, path: Path) -> Track:
        """Read the track at `path` and store its path for the scope's roots."""
        if not (roots := self._scope.get_roots()):
            raise InvalidValueError("track", path.name, "the library has no root directory to add it to")
        track = read_given_track(path)
        self._snapshots.save_track(track, track.path.stat().st_mtime_ns)
        add_track_path(self._scope.context.store, roots, track.path)
        return track

    def remove_track(self, path: Path) -> None:
        store = self._scope.context.store
        remove_track_path(store, self._scope.get_roots(), path)
        if path not in (*load_added_track_paths(store, None), *self._get_found_paths()):
            self._snapshots.remove_track(path)

    def set_found_paths(self, paths: Sequence[Path], offline_directories: Collection[Path]) -> None:
        """Store the track `paths` that a scan found. The former paths under `offline_directories` are kept."""
        former_paths = self._get_found_paths()
        offline_paths = [path for path in former_paths if any(map(path.is_relative_to, offline_directories))]
        paths = list(dict.fromkeys((*paths, *offline_paths)))
        if set(paths) == set(former_paths):
            return
        with self._scope.write() as (connection, row):
            scopes.update_scope(connection, row.id, track_paths=msgspec.msgpack.encode(list(map(bytes, paths))))
        for path in set(former_paths).difference(paths, load_added_track_paths(self._scope.context.store, None)):
            self._snapshots.remove_track(path)

    def stat_files(self) -> dict[Path, int]:
        """Return the modification time in nanoseconds of each track that was given, added or found by the last scan."""
        options = self._scope.options
        if EvidenceKind.TRACK not in options.evidence:
            return {}
        added_paths, modification_times = self.list_added_paths(), {}
        for path in map(Path.resolve, (*options.track_paths, *self._get_found_paths(), *added_paths)):
            try:
                modification_times[path] = path.stat().st_mtime_ns
            except OSError:
                if path in added_paths or not options.directory:
                    snapshot_time = self._snapshots.get_modification_time(path)
                    if snapshot_time is not None or path in added_paths:
                        modification_times[path] = _MISSING if snapshot_time is None else snapshot_time
        return modification_times

    def load(self) -> TrackSet:
        modification_times, options = self.stat_files(), self._scope.options
        with self._lock:
            if modification_times != self._track_set.modification_times:
                tracks, failures, added_paths = [], [], self.list_added_paths()
                for path, modification_time in modification_times.items():
                    try:
                        tracks.append(_read_file_or_snapshot(path, self._snapshots))
                        if path in added_paths or not options.directory:
                            self._snapshots.save_track(tracks[-1], modification_time)
                    except UntimedTrackError as error:
                        if path in (*options.track_paths, *added_paths):  # A route beside the photos is no failure.
                            failures.append(FileFailure(path, format_error(error)))
                    except (GeotaggerError, OSError) as error:
                        failures.append(FileFailure(path, format_error(error)))
                self._track_set = TrackSet(modification_times, tracks, failures)
            return self._track_set

    def _get_found_paths(self) -> list[Path]:
        return [Path(os.fsdecode(path)) for path in self._scope.synchronize().track_paths]


def read_given_track(path: Path) -> Track:
    """Return the track at `path`, or raise `UnreadableTrackError`, which names the file and the cause."""
    try:
        return read_track(path.resolve())
    except (GeotaggerError, OSError) as error:
        raise UnreadableTrackError(path, format_error(error)) from error


def load_added_tracks(context: ServiceContext, root: Path | None, excluded_paths: Collection[Path]) -> list[Track]:
    """Return the readable tracks that were added to `root`, or to any directory if it is None."""
    tracks, snapshots = [], TrackSnapshots(context.directories)
    for path in load_added_track_paths(context.store, [root] if root else None):
        if path not in excluded_paths:
            with suppress(GeotaggerError, OSError):
                tracks.append(_read_file_or_snapshot(path, snapshots))
    return tracks


def _read_file_or_snapshot(path: Path, snapshots: TrackSnapshots) -> Track:
    is_cached_only = not os.path.exists(path) and snapshots.get_modification_time(path) is not None
    return snapshots.load_track(path) if is_cached_only else read_track(path)
