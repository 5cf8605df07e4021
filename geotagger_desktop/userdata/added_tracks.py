"""The settings section of the track files that the user has added to directories."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import ClassVar

from msgspec import Struct, field

from geotagger_desktop.userdata.database import UserStore
from geotagger_desktop.userdata.settings import load_settings, save_settings


class AddedTrack(Struct, frozen=True):
    """Both paths are absolute, and are stored as bytes because they need not be valid Unicode."""

    directory: bytes = field(name="directory")
    path: bytes = field(name="path")

    def applies_to(self, roots: Collection[Path]) -> bool:
        """Return True if `directory` is one of `roots`, or is above or below one."""
        directory = Path(os.fsdecode(self.directory))
        return any(directory.is_relative_to(root) or root.is_relative_to(directory) for root in roots)


class AddedTracks(Struct, frozen=True):
    SECTION: ClassVar[str] = "added tracks"
    tracks: tuple[AddedTrack, ...] = field(name="tracks", default=())


def load_added_track_paths(store: UserStore, roots: Collection[Path] | None) -> list[Path]:
    """Return the distinct paths of the tracks that apply to `roots`, or of all tracks if it is None."""
    tracks = load_settings(store, AddedTracks).tracks
    paths = (Path(os.fsdecode(track.path)) for track in tracks if roots is None or track.applies_to(roots))
    return list(dict.fromkeys(paths))


def add_track_path(store: UserStore, roots: Collection[Path], path: Path) -> None:
    with store.transaction():
        tracks = (*load_settings(store, AddedTracks).tracks, *(AddedTrack(bytes(root), bytes(path)) for root in roots))
        save_settings(store, AddedTracks(tuple(dict.fromkeys(tracks))))


def remove_track_path(store: UserStore, roots: Collection[Path], path: Path) -> None:
    with store.transaction():
        tracks = load_settings(store, AddedTracks).tracks
        kept = (track for track in tracks if track.path != bytes(path) or not track.applies_to(roots))
        save_settings(store, AddedTracks(tuple(kept)))
