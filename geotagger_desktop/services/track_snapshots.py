"""Cached copies of parsed tracks, which replace the files while their drive is disconnected."""

import hashlib
import io
import logging
import os
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from geotagger_desktop.model.errors import FileFormatError
from geotagger_desktop.model.track import Track
from geotagger_desktop.util.app_directories import AppDirectories
from geotagger_desktop.util.atomic_files import write_atomically

logger = logging.getLogger(__name__)


class TrackSnapshots:
    """One file per track path. It has the modification time of the track file that it was read from."""

    def __init__(self, directories: AppDirectories) -> None:
        self._directory = directories.cache / "tracks"

    def get_modification_time(self, path: Path) -> int | None:
        """Return the time in nanoseconds, or None if `path` has no snapshot."""
        with suppress(OSError):
            return self._get_snapshot_path(path).stat().st_mtime_ns
        return None

    def save_track(self, track: Track, modification_time_ns: int) -> None:
        """Store `track` unless it is stored already. A failure is only logged."""
        if self.get_modification_time(track.path) == modification_time_ns:
            return
        altitudes = () if track.altitudes_m is None else (track.altitudes_m,)
        content, snapshot_path = io.BytesIO(), self._get_snapshot_path(track.path)
        np.savez(content, track.timestamps, track.lats, track.lons, track.segment_ids, *altitudes)
        try:
            self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(snapshot_path, content.getvalue(), durable=False)
            os.utime(snapshot_path, ns=(modification_time_ns, modification_time_ns))
        except OSError as error:
            logger.warning("Cannot cache the track %s: %s", track.path, error)

    def load_track(self, path: Path) -> Track:
        """Return the snapshot of `path`. Raise `OSError` or `FileFormatError` if it is missing or corrupt."""
        try:
            with self._get_snapshot_path(path).open("rb") as file, np.load(file) as arrays:
                return Track(path, *arrays.values())
        except (zipfile.BadZipFile, ValueError, EOFError) as error:
            raise FileFormatError("cached track", str(error)) from error

    def remove_track(self, path: Path) -> None:
        self._get_snapshot_path(path).unlink(missing_ok=True)

    def _get_snapshot_path(self, path: Path) -> Path:
        return self._directory / f"{hashlib.sha256(bytes(path)).hexdigest()[:32]}.npz"
