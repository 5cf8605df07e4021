"""The photos and tracks that are evidence for an export's times and positions, whether or not they are exported."""

__lazy_modules__ = ["geotagger_desktop.media.tracks.reading"]

import logging
import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

from geotagger_desktop.catalog import files
from geotagger_desktop.media.tracks.reading import read_track
from geotagger_desktop.metadata.extensions import get_media_kind
from geotagger_desktop.metadata.listing import list_files
from geotagger_desktop.metadata.pairing import group_files, merge_file_metadata
from geotagger_desktop.metadata.reading import read_file_info
from geotagger_desktop.metadata.track_detection import is_track_file
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.photo import MediaFile, Photo, PhotoId
from geotagger_desktop.model.track import Track
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.export.selection import PhotoSelection
from geotagger_desktop.userdata.photo_history import find_files_by_day

logger = logging.getLogger(__name__)

MAX_DAYS_APART = 2
TRACK_ANCESTOR_COUNT = 2
"""How many directories above a photo's own are searched for tracks, as in trip/day1/camera."""


@dataclass(frozen=True, slots=True)
class LocatorContext:
    root: Path
    photos: Sequence[Photo]
    tracks: Sequence[Track]


class ContextLoader:
    """Builds the locator contexts of one selection. Each track and neighboring file is read once."""

    def __init__(self, context: ServiceContext, selection: PhotoSelection) -> None:
        self._context = context
        self._selection = selection
        self._photos = list({photo.id: photo for photo in (*selection.neighbors, *selection.photos)}.values())
        self._directories = {photo.path.parent for photo in selection.photos}
        self._root = selection.directory or min(self._directories, key=lambda path: len(path.parts), default=Path())
        self._tracks: dict[Path, Track | None] = {track.path: track for track in selection.tracks}
        self._files: dict[Path, MediaFile] = {}

    def load_clock_context(self) -> LocatorContext:
        """Return the directory's photos and tracks or, without a directory, the evidence around the selected photos."""
        if self._selection.directory:
            return self._build_context((), ())
        track_paths = self._find_track_paths()
        cameras = {*self._contemporary_cameras.values(), *(photo.camera or "" for photo in self._photos)}
        if not track_paths and len(cameras) < 2:
            return self._build_context((), ())
        return self._build_context([*self._find_sibling_paths(), *self._contemporary_cameras], track_paths)

    def load_privacy_contexts(self) -> list[LocatorContext]:
        """Return the photos' own directories and, if that adds evidence, these with the library's photos of those days.

        Both are needed: photos from elsewhere may reveal a private position, but may also be another person's.
        """
        sibling_paths = [] if self._selection.directory else self._find_sibling_paths()
        narrow = self._build_context(sibling_paths, ())
        wide = self._build_context([*sibling_paths, *self._contemporary_cameras], self._find_track_paths())
        is_same = (len(wide.photos), len(wide.tracks)) == (len(narrow.photos), len(narrow.tracks))
        return [narrow] if is_same else [narrow, wide]

    @cached_property
    def _contemporary_cameras(self) -> dict[Path, str]:
        """The camera name of each library file captured within `MAX_DAYS_APART` of a selected photo."""
        capture_times = filter(None, (photo.metadata.capture_time for photo in self._selection.photos))
        ordinals = {capture_time.wall_time.toordinal() for capture_time in capture_times}
        nearby = {ordinal + days for ordinal in ordinals for days in range(-MAX_DAYS_APART, MAX_DAYS_APART + 1)}
        iso_days = {date.fromordinal(ordinal).isoformat() for ordinal in nearby if 1 <= ordinal <= date.max.toordinal()}
        return find_files_by_day(self._context.store, iso_days)

    def _build_context(self, photo_paths: Collection[Path], track_paths: Iterable[Path]) -> LocatorContext:
        included_paths = {file.path for photo in self._photos for file in photo.files} if photo_paths else set()
        extra_files = self._load_files([path for path in set(photo_paths) - included_paths if os.path.exists(path)])
        # Negative ids are never stored.
        extra_photos = [
            Photo(PhotoId(-index), members, merge_file_metadata(members))
            for index, members in enumerate(group_files(extra_files), 1)
        ]
        paths = [*(track.path for track in self._selection.tracks), *self._selection.track_paths, *track_paths]
        tracks = [track for path in dict.fromkeys(paths) if (track := self._load_track(path))]
        return LocatorContext(self._root, [*self._photos, *extra_photos], tracks)

    def _load_files(self, paths: Collection[Path]) -> list[MediaFile]:
        """Return the files ordered by path, from the catalog where it is current.

        The catalog is not updated, since that would add a neighbor to the library and so to the saved queries.
        """
        if listed_files := list_files(path for path in paths if path not in self._files):
            with self._context.catalog.read() as connection:
                signatures = files.load_stem_signatures(connection, map(bytes, listed_files))
                current_paths = [
                    bytes(path)
                    for path, file in listed_files.items()
                    if file.stat_signature and file.stat_signature == signatures.get(bytes(path))
                ]
                self._files |= {file.path: file for file in files.load_files(connection, current_paths)}
            for path in listed_files.keys() - self._files.keys():
                self._files[path] = MediaFile(path, read_file_info(listed_files[path]))
        return [self._files[path] for path in sorted(paths, key=bytes)]

    def _load_track(self, path: Path) -> Track | None:
        if path not in self._tracks:
            try:
                self._tracks[path] = read_track(path)
            except (GeotaggerError, OSError) as error:  # `tag` reports it to the user.
                logger.debug("Ignoring the unreadable track %s: %s", path, error)
                self._tracks[path] = None
        return self._tracks[path]

    def _find_sibling_paths(self) -> list[Path]:
        return [Path(entry) for entry in _list_file_entries(self._directories) if get_media_kind(entry.name)]

    def _find_track_paths(self) -> list[Path]:
        ancestors = {parent for path in self._directories for parent in path.parents[:TRACK_ANCESTOR_COUNT]}
        return [Path(entry) for entry in _list_file_entries(self._directories | ancestors) if is_track_file(entry)]


def _list_file_entries(directories: Collection[Path]) -> list[os.DirEntry[str]]:
    file_entries: list[os.DirEntry[str]] = []
    for directory in sorted(directories):
        with suppress(OSError), os.scandir(directory) as entries:
            file_entries += (entry for entry in entries if not entry.name.startswith(".") and not entry.is_dir())
    return file_entries
