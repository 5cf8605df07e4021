"""Lists the media files of a directory with their sidecars, and its track files.

Only files whose extension is ambiguous are opened.
"""

__lazy_modules__ = ["geotagger_desktop.metadata.reading", "geotagger_desktop.metadata.sidecar_ownership"]

import os
import stat
import sys
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from geotagger_desktop.metadata.companion_names import SONY_XML_SUFFIXES, SRT_SUFFIXES
from geotagger_desktop.metadata.errors import DirectoryReadError
from geotagger_desktop.metadata.extensions import KINDS_BY_EXTENSION, get_media_kind
from geotagger_desktop.metadata.file_keys import get_photo_key, get_stem_key, normalize_file_name
from geotagger_desktop.metadata.listed_file import ListedFile, StemConflict
from geotagger_desktop.metadata.reading import read_file_info
from geotagger_desktop.metadata.sidecar_ownership import resolve_sidecar_owner
from geotagger_desktop.metadata.takeout_names import TakeoutNameIndex
from geotagger_desktop.metadata.takeout_parts import find_album_parts
from geotagger_desktop.metadata.track_detection import is_track_file
from geotagger_desktop.model.errors import FileFailure, format_error
from geotagger_desktop.model.photo import MediaKind
from geotagger_desktop.model.progress import ProgressCallback, null_progress

# Names that start with a dot, such as .Trashes and .thumbnails, are ignored too.
_IGNORED_DIRECTORY_NAMES = frozenset(
    ("@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot", "@__thumb", "__macosx", "$recycle.bin")
) | {"recycler", "system volume information", "lost+found", "thmbnl"}
# Other programs' managed libraries and preview caches, which must not receive sidecars.
_IGNORED_DIRECTORY_SUFFIXES = (".lrdata", ".lrcat-data", ".photoslibrary", ".aplibrary")
_STEM_PRIORITIES = {MediaKind.RAW: 0, MediaKind.IMAGE: 1, MediaKind.VIDEO: 2}
_COMPANION_SUFFIXES = tuple({suffix.lower(): None for suffix in (*SRT_SUFFIXES, *SONY_XML_SUFFIXES)})
_NANOSECONDS_PER_SECOND = 1_000_000_000


@dataclass(slots=True)
class DirectoryListing:
    files: list[ListedFile] = field(default_factory=list)
    tracks: list[Path] = field(default_factory=list)
    failures: list[FileFailure] = field(default_factory=list)


def list_directory(
    root: Path, progress: ProgressCallback = null_progress, max_file_count: int = sys.maxsize
) -> DirectoryListing:
    """List `root` recursively. Raise GeotaggerError if `root` itself cannot be listed.

    Symbolic links are followed, and each directory is listed once, preferably under its real path. A listing that stops
    at `max_file_count` files may lack tracks too.
    """
    listing = DirectoryListing()
    visited_paths = set()
    pending_directories, pending_links = [root], list[Path]()
    while pending_directories or pending_links:
        path = pending_directories.pop() if pending_directories else pending_links.pop(0)
        progress("Listing", len(listing.files), 0)
        try:
            if (real_path := os.path.realpath(path)) in visited_paths:
                continue
            visited_paths.add(real_path)
            directory = _DirectoryIndex(path)
        except OSError as error:
            if path is root:
                raise DirectoryReadError(root, error) from error
            listing.failures.append(FileFailure(path, format_error(error)))
            continue
        files = [directory.describe_file(entry) for entry in directory.media[: max_file_count - len(listing.files)]]
        listing.files += files
        if len(listing.files) == max_file_count:
            break
        listing.tracks += directory.list_tracks(files)
        for entry in reversed(directory.subdirectories):
            if not entry.is_symlink():
                pending_directories.append(path / entry.name)
            elif not Path(real_path).is_relative_to(os.path.realpath(entry)):
                pending_links.append(path / entry.name)
    return listing


def list_files(paths: Iterable[Path], *, include_same_stem: bool = False) -> dict[Path, ListedFile]:
    """Return the listing of each of `paths` and, with `include_same_stem`, of the files that share its photo key.

    Each directory is read once.
    """
    paths_by_directory = defaultdict(list)
    for path in paths:
        paths_by_directory[path.parent].append(path)
    listed_files = {}
    for directory_path, requested_paths in paths_by_directory.items():
        listed_files.update({path: ListedFile(path) for path in requested_paths})  # Reading reports a missing file.
        try:
            directory = _DirectoryIndex(directory_path)
        except OSError:
            continue
        get_key = get_photo_key if include_same_stem else str
        keys = {get_key(path.name) for path in requested_paths}
        files = (directory.describe_file(entry) for entry in directory.media if get_key(entry.name) in keys)
        listed_files.update({file.path: _resolve_stem_conflict(file) for file in files})
    return listed_files


def _resolve_stem_conflict(file: ListedFile) -> ListedFile:
    return resolve_sidecar_owner(file, read_file_info) if file.stem_conflict else file


def list_file(path: Path) -> ListedFile:
    """Return the listing of one file. This reads its whole directory, so use `list_files` for several."""
    return list_files([path])[path]


class _DirectoryIndex:
    """The entries of one directory, indexed by type and name."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.subdirectories: list[os.DirEntry[str]] = []
        self.media: list[os.DirEntry[str]] = []
        self._other_files: list[os.DirEntry[str]] = []
        self._json_files: dict[str, os.DirEntry[str]] = {}
        self._xmp_files: dict[str, list[os.DirEntry[str]]] = {}
        self._companions: dict[str, os.DirEntry[str]] = {}
        self._media_by_stem: dict[str, list[os.DirEntry[str]]] = {}
        with os.scandir(path) as entries:
            for entry in sorted(entries, key=lambda entry: entry.name):
                if not entry.name.startswith("."):
                    self._classify_entry(entry)
        self._names = {entry.name for entry in self.media}
        self._records = (self._list_records_in_other_parts() if self.media else {}) | self._json_files
        self._takeout = TakeoutNameIndex(dict.fromkeys([*self._json_files, *self._records]))

    def _list_records_in_other_parts(self) -> dict[str, os.DirEntry[str]]:
        """Return this album's JSON files in other parts of a Takeout export, by name.

        A record that lies beside a photo with the name of one here describes that photo, and is left out.
        """
        records: dict[str, os.DirEntry[str]] = {}
        for directory in find_album_parts(self._path):
            with suppress(OSError), os.scandir(directory) as iterator:
                entries = {entry.name: entry for entry in iterator if not entry.name.startswith(".")}
                json_names = sorted(name for name in entries if name.lower().endswith(".json"))
                claimed_names = set(map(TakeoutNameIndex(json_names).find_json_name, self._names & entries.keys()))
                records = {name: entries[name] for name in json_names if name not in claimed_names} | records
        return records

    def _classify_entry(self, entry: os.DirEntry[str]) -> None:
        stem, _, extension = entry.name.rpartition(".")
        extension = extension.lower() if stem else ""
        if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
            if entry.name.lower() not in _IGNORED_DIRECTORY_NAMES and not entry.name.endswith(
                _IGNORED_DIRECTORY_SUFFIXES
            ):
                self.subdirectories.append(entry)
        elif extension in KINDS_BY_EXTENSION:
            self.media.append(entry)
            same_stem = self._media_by_stem.setdefault(normalize_file_name(stem), [])
            same_stem.append(entry)
            if len(same_stem) > 1:
                same_stem.sort(key=lambda item: _STEM_PRIORITIES[get_media_kind(item.name) or MediaKind.IMAGE])
        elif extension == "xmp":
            self._xmp_files.setdefault(normalize_file_name(stem), []).append(entry)
        elif extension == "json":
            self._json_files[entry.name] = entry
        elif entry.name.lower().endswith(_COMPANION_SUFFIXES):
            self._companions[normalize_file_name(entry.name)] = entry
        else:
            self._other_files.append(entry)

    def describe_file(self, entry: os.DirEntry[str]) -> ListedFile:
        name, stem = entry.name, get_stem_key(entry.name)
        same_stem = self._media_by_stem[stem]
        owns_stem = same_stem[0] is entry
        if not self._xmp_files and not self._records and not self._companions:
            return ListedFile(self._path / name, (), None, owns_stem, _compute_stat_signature(entry))
        # If IMG.JPG and img.jpg both exist, each gets only the sidecar that matches its name exactly.
        sidecars = [
            item
            for item in self._xmp_files.get(normalize_file_name(name), ())
            if item.name[:-4] == name or item.name[:-4] not in self._names
        ]
        shared_sidecars = [item for item in self._xmp_files.get(stem, ()) if item.name[:-4] not in self._names]
        sidecars += shared_sidecars
        if len(sidecars) > 1:
            sidecars.sort(
                key=lambda item: (
                    stat_result.st_mtime_ns if (stat_result := _stat_regular_file(item)) else 0,
                    len(item.name),
                )
            )
        dependencies, conflict = [*sidecars], None
        if shared_sidecars and len(same_stem) > 1:
            conflict = StemConflict(*map(self._get_paths, (same_stem, shared_sidecars, sidecars)))
            dependencies += same_stem
        if takeout_name := self._takeout.find_json_name(name):
            dependencies.append(self._records[takeout_name])
        if self._companions:
            dependencies += filter(None, (self._companions.get(stem + suffix) for suffix in _COMPANION_SUFFIXES))
        signatures = [
            _compute_stat_signature(entry),
            *((signature := _compute_stat_signature(item)) and f"{item.name!a} {signature}" for item in dependencies),
        ]
        return ListedFile(
            self._path / name,
            self._get_paths(item for item in sidecars if owns_stem or item not in shared_sidecars),
            Path(self._records[takeout_name]) if takeout_name else None,
            owns_stem,
            " ".join(filter(None, signatures)) if all(signatures) else None,
            conflict,
        )

    def _get_paths(self, entries: Iterable[os.DirEntry[str]]) -> tuple[Path, ...]:
        return tuple([self._path / entry.name for entry in entries])

    def list_tracks(self, files: Iterable[ListedFile]) -> list[Path]:
        # Timeline.json may be next to Timeline.png, so only a name with a media extension excludes a track.
        record_names = {file.takeout_path.name for file in files if file.takeout_path and "." in file.takeout_path.stem}
        candidates = [
            *self._other_files,
            *(entry for name, entry in self._json_files.items() if name not in record_names),
        ]
        return list(self._get_paths(filter(is_track_file, candidates)))


def _stat_regular_file(entry: os.DirEntry[str]) -> os.stat_result | None:
    try:
        stat_result = entry.stat()
    except OSError:
        return None
    return stat_result if stat.S_ISREG(stat_result.st_mode) else None


def _compute_stat_signature(entry: os.DirEntry[str]) -> str | None:
    if not (stat_result := _stat_regular_file(entry)):
        return None
    # FAT timestamps have a 2 s resolution, so a recently written file can change without a new timestamp.
    if (
        stat_result.st_mtime_ns % _NANOSECONDS_PER_SECOND == 0
        and abs(time.time_ns() - stat_result.st_mtime_ns) < 3 * _NANOSECONDS_PER_SECOND
    ):
        return None
    return f"{stat_result.st_size} {stat_result.st_mtime_ns} {stat_result.st_ctime_ns}"
