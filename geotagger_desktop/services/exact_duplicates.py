"""Finding files with the same bytes. Equal fingerprints select the candidates, and a full hash confirms them."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from copy import replace
from itertools import batched
from pathlib import Path
from typing import NamedTuple

from geotagger_desktop.catalog import duplicates
from geotagger_desktop.model.duplicates import DuplicateFile, DuplicateGroup, DuplicateReport, GroupKind
from geotagger_desktop.model.errors import FileFailure, format_error
from geotagger_desktop.model.metadata import REJECTED
from geotagger_desktop.model.photo import MediaFile, MediaKind, Photo
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.services.scope import Scope

_READ_BYTES = 4 << 20
_BATCH_SIZE = 500


class GroupMember(NamedTuple):
    photo: Photo
    file: MediaFile
    status: os.stat_result | None
    """None if the file is offline."""

    @property
    def identity(self) -> Hashable:
        """A value that all paths to one file share. Some network file systems report no inode number."""
        return (self.status.st_dev, self.status.st_ino) if self.status and self.status.st_ino else self.file.path


def read_member(photo: Photo, file: MediaFile, offline_directories: Collection[Path]) -> GroupMember:
    """Return `file` with its status. Raise `OSError` if it is neither offline nor accessible."""
    is_offline = any(map(file.path.is_relative_to, offline_directories))
    return GroupMember(photo, file, None if is_offline else file.path.stat())


def build_group(kind: GroupKind, members: Sequence[GroupMember]) -> DuplicateGroup:
    """Return the group of `members`, the first of which is the best."""
    files, identities, best = [], set[Hashable](), members[0]
    for member in members:
        photo, file, status = member
        flags = photo.metadata.rating == REJECTED, status is None, member.identity in identities
        files.append(DuplicateFile(photo.id, file.path, file.info.byte_count, file.info.pixel_size, *flags))
        identities.add(member.identity)
    # Another path to the best file may share its sidecar. A copy with a RAW file or a video that the best photo
    # lacks is not redundant.
    redundant_ids = [
        member.photo.id
        for member in members
        if member.status
        and member.identity != best.identity
        and member.photo.id != best.photo.id
        and member.photo.metadata.rating != REJECTED
        and (kind is GroupKind.BURST or _count_kinds(member.photo) <= _count_kinds(best.photo))
    ]
    return DuplicateGroup(kind, tuple(files), tuple(dict.fromkeys(redundant_ids)))


class ExactDuplicateSearch:
    def __init__(self, scope: Scope, progress: ProgressCallback) -> None:
        self._scope, self._catalog, self._progress = scope, scope.context.catalog, progress
        self._offline_directories = scope.context.indexing.find_offline_directories(scope.get_roots())
        self._failures: list[FileFailure] = []

    def run(self) -> DuplicateReport:
        """Return the exact groups, with the most reclaimable bytes first."""
        with self._scope.read() as (connection, view):
            candidates = duplicates.find_repeated_files(connection, view)
        groups: list[DuplicateGroup] = []
        for batch_index, batch in enumerate(batched(candidates.values(), _BATCH_SIZE, strict=False)):
            states = self._scope.load_states({photo_id for keys in batch for photo_id, _ in keys})
            for index, keys in enumerate(batch, batch_index * _BATCH_SIZE):
                self._progress("Comparing files", index, len(candidates))
                photos = [(states[photo_id].photo, rank) for photo_id, rank in keys if photo_id in states]
                files = [(photo, file) for photo, rank in photos for file in photo.files[rank : rank + 1]]
                groups += map(_build_exact_group, self._split_by_content(files))
        groups.sort(key=lambda group: (-group.reclaimable_bytes, group.files[0].path))
        return DuplicateReport(tuple(groups), tuple(self._failures))

    def _split_by_content(self, files: list[tuple[Photo, MediaFile]]) -> Iterator[list[GroupMember]]:
        """Yield each set of at least 2 distinct files with equal bytes. Offline files join the largest set."""
        members_by_hash, offline_members = defaultdict[bytes, list[GroupMember]](list), []
        hashes: dict[Hashable, bytes] = {}
        for photo, file in files:
            try:
                member = read_member(photo, file, self._offline_directories)
                if not member.status:
                    offline_members.append(member)
                elif member.status.st_size:
                    hashes[member.identity] = hashes.get(member.identity) or self._get_hash(file.path, member.status)
                    members_by_hash[hashes[member.identity]].append(member)
            except FileNotFoundError:
                continue  # It was deleted after the last scan.
            except OSError as error:
                self._failures.append(FileFailure(file.path, format_error(error)))
        largest, *others = sorted(members_by_hash.values(), key=len, reverse=True) or [[]]
        for members in (largest + offline_members, *others):
            if len({member.identity for member in members}) > 1:
                yield members

    def _get_hash(self, path: Path, status: os.stat_result) -> bytes:
        """Return the SHA-256 of the whole file, from the catalog if the file's status is unchanged."""
        key = bytes(path), f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        with self._catalog.read() as connection:
            if cached_hash := duplicates.find_content_hash(connection, *key):
                return cached_hash
        digest = hashlib.sha256()
        with path.open("rb") as file:
            while block := file.read(_READ_BYTES):
                self._progress("", 0, 0)
                digest.update(block)
        with self._catalog.write() as connection:
            duplicates.put_content_hash(connection, *key, digest.digest())
        return digest.digest()


def _count_kinds(photo: Photo) -> Counter[MediaKind]:
    return Counter(file.info.kind for file in photo.files)


def _build_exact_group(members: list[GroupMember]) -> DuplicateGroup:
    members = sorted(members, key=get_preference_key)
    path_counts = Counter(member.identity for member in members)
    # Deleting a file's paths frees nothing if it has another hard link outside the library.
    sizes = {
        member.identity: member.status.st_size
        for member in members
        if member.status and member.status.st_nlink <= path_counts[member.identity]
    }
    online_identities = [member.identity for member in members if member.status]
    reclaimable_bytes = sum(size for identity, size in sizes.items() if identity != online_identities[0])
    group = replace(build_group(GroupKind.EXACT, members), reclaimable_bytes=reclaimable_bytes)
    best = members[0]
    return group if best.status and best.photo.metadata.rating != REJECTED else replace(group, redundant_ids=())


def get_preference_key(member: GroupMember) -> tuple[bool, bool, int, int, int, bool, int, int, Path]:
    """Return the sort key of identical files. The oldest file, and then the shortest name, is taken as the original."""
    photo, metadata = member.photo, member.photo.metadata
    return (
        metadata.rating == REJECTED,
        not member.status,
        -metadata.rating,
        -len(photo.files),
        -len(metadata.keywords),
        photo.path.is_symlink(),
        member.status.st_mtime_ns if member.status else 0,
        len(photo.path.name),
        photo.path,
    )
