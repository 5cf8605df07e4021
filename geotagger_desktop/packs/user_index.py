"""The user's located and tagged photos, as a pack in the cache. It is never exported.

An Annoy index cannot grow, so the vectors are in two directories. The indexed segment is rewritten rarely. The vectors
that were added later are stored with the positions and tags, and are rewritten on every change.
"""

import logging
import math
import sys
import tempfile
import threading
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import msgspec
import numpy as np

from geotagger_desktop.features.descriptors import DESCRIPTORS, check_dimension, check_version, get_descriptor_versions
from geotagger_desktop.features.vector_store import STORED_DTYPE
from geotagger_desktop.model.arrays import EMBEDDING, GIST, Descriptors, FloatArray, IntArray
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.packs.builder import write_references
from geotagger_desktop.packs.columns import StringTable
from geotagger_desktop.packs.format import PackDirectory, PackMetadata, write_columns, write_manifest
from geotagger_desktop.packs.reference_pack import PERSONAL_KIND, ReferencePack
from geotagger_desktop.packs.references import MAX_REFERENCE_RADIUS_KM, ReferencePhoto, hash_duplicate_keys
from geotagger_desktop.packs.tags import PATH_SEPARATOR
from geotagger_desktop.packs.vector_writer import WRITE_CHUNK_SIZE, release_pages, write_vector_chunks
from geotagger_desktop.packs.versioned_directory import VersionedDirectory
from geotagger_desktop.util.atomic_files import fsync_path

logger = logging.getLogger(__name__)

PACK_NAME = "my photos"
CURRENT_DIRECTORY_NAME = "current"
MAX_UNINDEXED_COUNT = 1000
"""The number of vectors that may be added or removed before the indexed segment is rebuilt."""
MAX_VERIFIED_BYTES = 256 << 10
"""Files up to this size are checksummed on opening. Larger ones are synced to disk when they are written instead."""
_DESCRIPTOR_NAMES = (GIST, EMBEDDING)
_NO_ROWS: IntArray = np.zeros(0, np.int64)


class _Record(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A photo's row, stored as a JSON array. Equal JSON means that the row has not changed."""

    owner: str
    position: tuple[float, float] | None
    tags: tuple[str, ...]
    duplicate_hashes: tuple[int, ...]

    def to_reference(self) -> ReferencePhoto:
        position = self.position or (math.nan, math.nan)
        owner, tags = sys.intern(self.owner), tuple(map(sys.intern, self.tags))  # Many rows share these strings.
        return ReferencePhoto(owner, *position, tags, duplicate_hashes=self.duplicate_hashes)


class UserReferenceIndex:
    """Opens and updates the pack. Several threads and processes may use the same directory."""

    def __init__(self, directory: Path) -> None:
        self.versions = VersionedDirectory(directory)
        self._pack_path: Path | None = None
        self._pack: ReferencePack | None = None
        self._lock = threading.Lock()

    def get_packs(self) -> list[ReferencePack]:
        """Return a list with the pack, or an empty list if it has no photos."""
        pack = self.get_pack()
        return [pack] if pack else []

    def get_pack(self) -> ReferencePack | None:
        """Return the latest version. One that is corrupt or has outdated descriptors counts as absent."""
        with self._lock:
            paths = self.versions.get_latest_paths()
            if (path := paths.get(CURRENT_DIRECTORY_NAME)) != self._pack_path:
                self._pack_path, self._pack = path, None
                try:
                    current = _open_verified(paths[CURRENT_DIRECTORY_NAME])
                    indexed_name = current.metadata.details["indexed"]
                    self._pack = ReferencePack(current, _open_verified(paths[indexed_name]) if indexed_name else None)
                except (GeotaggerError, KeyError, OSError) as error:
                    logger.info("The user's reference index in %s is not used: %s", path, error)
            return self._pack

    def update_photos(self, photos: Sequence[Photo], descriptors: Mapping[PhotoId, Descriptors]) -> None:
        """Add, replace or remove the rows of `photos`, according to their metadata. Other rows are kept."""
        with self.begin_update() as update:
            update.add_photos(photos, descriptors)

    @contextmanager
    def begin_update(self) -> Iterator[IndexUpdate]:
        """Yield an update that takes photos in batches, and publish it at the end of the block."""
        with ExitStack() as resources:
            update = IndexUpdate(self, resources)
            yield update
            update.commit()


class _VectorSpool:
    """New vectors of one descriptor, in a temporary file so that they need no memory."""

    def __init__(self, name: str, file: IO[bytes]) -> None:
        self._name, self._file = name, file
        self.photo_ids: list[PhotoId] = []

    def append(self, photo_id: PhotoId, vector: FloatArray) -> None:
        check_dimension(self._name, vector)
        self._file.write(vector.astype(STORED_DTYPE).tobytes())
        self.photo_ids.append(photo_id)

    def read_chunks(self, positions: IntArray) -> Iterator[FloatArray]:
        """Yield the vectors at `positions` in the file, in arrays of shape (count, dimension)."""
        dimension = DESCRIPTORS[self._name].dimension
        for start in range(0, len(positions), WRITE_CHUNK_SIZE):
            chunk_positions = positions[start : start + WRITE_CHUNK_SIZE].tolist()
            blob = b"".join(
                self._read_vector(position, dimension * STORED_DTYPE.itemsize) for position in chunk_positions
            )
            yield np.frombuffer(blob, STORED_DTYPE).reshape(-1, dimension)

    def _read_vector(self, position: int, size: int) -> bytes:
        self._file.seek(position * size)
        return self._file.read(size)


class IndexUpdate:
    """Collects differences from the published pack. The write lock is taken at the first difference."""

    def __init__(self, index: UserReferenceIndex, resources: ExitStack) -> None:
        self._index, self._resources = index, resources
        self._changed_records: dict[PhotoId, str] = {}
        self._spools: dict[str, _VectorSpool] = {}
        """Empty until the write lock is held."""

    def add_photos(self, photos: Sequence[Photo], descriptors: Mapping[PhotoId, Descriptors]) -> None:
        """Record how `photos` and their vectors differ from the pack."""
        records = {photo.id: _encode_record(photo) for photo in photos}
        changed_records, new_vector_ids = _find_differences(self._index.get_pack(), records, descriptors)
        if not (changed_records or any(new_vector_ids.values())):
            return
        if not self._spools:
            self.force_commit()
            # Another process may have published a version before the lock was acquired.
            changed_records, new_vector_ids = _find_differences(self._index.get_pack(), records, descriptors)
        self._changed_records |= changed_records
        for name, photo_ids in new_vector_ids.items():
            for photo_id in photo_ids:
                self._spools[name].append(photo_id, descriptors[photo_id][name])

    def force_commit(self) -> None:
        """Take the write lock, and have `commit` publish a version even if nothing differs. Call it at most once."""
        self._resources.enter_context(self._index.versions.acquire_lock())
        for name in _DESCRIPTOR_NAMES:
            file = self._resources.enter_context(tempfile.TemporaryFile(dir=self._index.versions.root))  # noqa: SIM115
            self._spools[name] = _VectorSpool(name, file)

    def commit(self) -> None:
        """Publish a new version of the pack, if anything differs."""
        if not self._spools:
            return
        versions, old_pack = self._index.versions, self._index.get_pack()
        indexed_name = old_pack.directory.metadata.details["indexed"] if old_pack else ""
        staged = versions.create_staging_directory()
        photo_ids = self._write_rows(staged, old_pack)
        plans = [_VectorPlan(name, old_pack, photo_ids, spool) for name, spool in self._spools.items()]
        if any(plan.count_changes() > MAX_UNINDEXED_COUNT for plan in plans):
            indexed_name, segment_directory = f"indexed-{uuid.uuid4().hex}", versions.create_staging_directory()
            for plan in plans:
                plan.write_indexed_segment(segment_directory)
            self._publish_directory(segment_directory, indexed_name, {})
        for plan in plans:
            plan.write_unindexed_segment(staged)
        details = {"indexed": indexed_name} | {plan.name: plan.indexed_count for plan in plans}
        self._publish_directory(staged, CURRENT_DIRECTORY_NAME, details)
        for name in versions.get_latest_paths().keys() - {CURRENT_DIRECTORY_NAME, indexed_name}:
            versions.remove_versions(name)

    def _write_rows(self, directory: Path, old_pack: ReferencePack | None) -> IntArray:
        """Write every column except the vectors. Return the sorted photo ids, one per row."""
        records, self._changed_records = self._changed_records, {}
        if old_pack:
            old_ids, old_records = old_pack.directory["ids"].tolist(), old_pack.directory.get_strings("records")
            for photo_id, record in zip(old_ids, old_records, strict=True):
                records.setdefault(photo_id, record)
        sorted_ids = sorted(photo_id for photo_id, record in records.items() if record)
        photo_ids = np.array(sorted_ids, np.int64)
        write_columns(
            directory, {"ids": photo_ids, "records": StringTable.from_strings(map(records.__getitem__, sorted_ids))}
        )
        decode = msgspec.json.Decoder(_Record).decode
        write_references(directory, [decode(records.pop(photo_id)).to_reference() for photo_id in sorted_ids])
        return photo_ids

    def _publish_directory(self, staged: Path, name: str, details: dict[str, object]) -> None:
        for path in staged.iterdir():
            if path.stat().st_size > MAX_VERIFIED_BYTES:
                fsync_path(path)
        versions = get_descriptor_versions(_DESCRIPTOR_NAMES)
        metadata = PackMetadata(
            kind=PERSONAL_KIND, name=PACK_NAME, licence="private", descriptors=versions, details=details
        )
        write_manifest(staged, metadata)
        self._index.versions.publish_version(staged, name)


class _VectorPlan:
    """Assigns one descriptor's old and new vectors to the rows of the next version."""

    def __init__(self, name: str, old_pack: ReferencePack | None, photo_ids: IntArray, spool: _VectorSpool) -> None:
        self.name, self._spool = name, spool
        self._old_index = old_pack.indexes.get(name) if old_pack else None
        self._old_rows = self._new_rows = _NO_ROWS
        """The row in the old and in the next version of each old vector, or -1."""
        self.indexed_count = 0
        if old_pack and self._old_index:
            self._old_rows = self._old_index.rows
            # The appended entry maps -1, the row of a removed vector, to itself.
            self._new_rows = np.append(_find_positions(photo_ids, old_pack.directory["ids"]), -1)[self._old_rows]
            self.indexed_count = old_pack.directory.metadata.details[name]
        spool_rows = _find_positions(photo_ids, np.array(spool.photo_ids, np.int64))
        rows, positions = np.unique(spool_rows, return_index=True)
        self._spool_rows: IntArray = rows[rows >= 0]
        self._spool_positions: IntArray = positions[rows >= 0]

    def count_changes(self) -> int:
        """Return the number of vectors that were added or removed since the indexed segment was written."""
        indexed_rows, unindexed_rows = np.split(self._new_rows, [self.indexed_count])
        return int((indexed_rows < 0).sum() + (unindexed_rows >= 0).sum()) + len(self._spool_rows)

    def write_indexed_segment(self, directory: Path) -> None:
        """Write all vectors with an Annoy index, which leaves none for the unindexed segment."""
        self._new_rows = self._write_segment(directory, 0, build_index=True)
        self.indexed_count = len(self._new_rows)
        self._spool_rows = self._spool_positions = _NO_ROWS

    def write_unindexed_segment(self, directory: Path) -> None:
        """Write the vectors that the indexed segment lacks, and the rows of both segments."""
        unindexed_rows = self._write_segment(directory, self.indexed_count, build_index=False)
        rows = np.concatenate([self._new_rows[: self.indexed_count], unindexed_rows])
        write_columns(directory, {f"{self.name}.rows": rows.astype(np.int32)})

    def _write_segment(self, directory: Path, first_item: int, *, build_index: bool) -> IntArray:
        """Write the remaining old vectors from `first_item` on, and then the new ones. Return their rows."""
        items = first_item + np.flatnonzero(self._new_rows[first_item:] >= 0)
        rows = np.concatenate([self._new_rows[items], self._spool_rows])
        if len(rows):
            write_vector_chunks(directory, self.name, len(rows), self._read_chunks(items), build_index=build_index)
        return rows

    def _read_chunks(self, old_items: IntArray) -> Iterator[FloatArray]:
        if self._old_index:
            for start in range(0, len(old_items), WRITE_CHUNK_SIZE):
                yield self._old_index.get_vectors(self._old_rows[old_items[start : start + WRITE_CHUNK_SIZE]])
                release_pages(self._old_index.largest_segment.vectors)
        yield from self._spool.read_chunks(self._spool_positions)


def _encode_record(photo: Photo) -> str:
    """Return the JSON of the photo's row, or an empty string if the photo is not evidence.

    The photos of one day count as one owner's, because they are tagged together.
    """
    metadata, location = photo.metadata, photo.metadata.location
    is_precise = location and location.is_evidence and location.radius_km <= MAX_REFERENCE_RADIUS_KM
    position = location.point if location and is_precise else None
    tags = tuple(map(PATH_SEPARATOR.join, metadata.user_keywords))
    if not photo.is_readable or not (position or tags):
        return ""
    owner = metadata.capture_time.iso_text[:10] if metadata.capture_time else ascii(photo.path.parent.name)
    return msgspec.json.encode(_Record(owner, position, tags, hash_duplicate_keys(photo.duplicate_keys))).decode()


def _find_differences(
    pack: ReferencePack | None, records: dict[PhotoId, str], descriptors: Mapping[PhotoId, Descriptors]
) -> tuple[dict[PhotoId, str], dict[str, list[PhotoId]]]:
    """Return the `records` that differ from the pack's, and by descriptor the photos whose vector the pack lacks."""
    rows = _find_positions(pack.directory["ids"] if pack else _NO_ROWS, np.array(list(records), np.int64))
    stored_records = pack.directory.get_strings("records") if pack else StringTable.from_strings(())
    changed_records = {
        photo_id: record
        for (photo_id, record), row in zip(records.items(), rows.tolist(), strict=True)
        if record != (stored_records[row] if row >= 0 else "")
    }
    new_vector_ids = {}
    for name in _DESCRIPTOR_NAMES:
        is_stored = np.zeros(len(rows), bool)
        if pack and name in pack.indexes:
            is_stored[rows >= 0] = pack.indexes[name].has_vectors(rows[rows >= 0])
        new_vector_ids[name] = [
            photo_id
            for (photo_id, record), has_vector in zip(records.items(), is_stored.tolist(), strict=True)
            if record and not has_vector and name in descriptors.get(photo_id, ())
        ]
    return changed_records, new_vector_ids


def _find_positions(sorted_values: IntArray, values: IntArray) -> IntArray:
    """Return the index of each of `values` in `sorted_values`, or -1."""
    positions = np.searchsorted(sorted_values, values)
    return np.where(np.searchsorted(sorted_values, values, "right") > positions, positions, -1)


def _open_verified(path: Path) -> PackDirectory:
    directory = PackDirectory(path)
    for name in DESCRIPTORS.keys() & directory.metadata.descriptors.keys():
        check_version(name, directory.metadata.descriptors[name])
    directory.verify_checksums(MAX_VERIFIED_BYTES)
    return directory
