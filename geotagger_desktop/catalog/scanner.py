"""Updating the `files` table from the file system. An unchanged file costs one `stat`, and loads no reader."""

__lazy_modules__ = ["geotagger_desktop.metadata.reading", "geotagger_desktop.util.process_pool"]

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from geotagger_desktop.catalog import files
from geotagger_desktop.catalog.database import CatalogDatabase
from geotagger_desktop.catalog.files import FileRecord
from geotagger_desktop.catalog.volumes import find_offline_directories
from geotagger_desktop.metadata.listed_file import ListedFile
from geotagger_desktop.metadata.listing import list_directory, list_files
from geotagger_desktop.metadata.reading import create_error_file_info, read_encoded_file_info
from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.util.process_pool import ProcessPool, TaskFailure, run_task

MAX_IN_PROCESS_FILES = 200
"""Reading this many files takes less time than starting a worker."""
_FILES_PER_TASK = 64
_FILES_PER_TRANSACTION = 2_000


class DirectoryScan(NamedTuple):
    track_paths: list[Path]
    failures: list[FileFailure]
    """Directories that could not be listed."""


def scan_directory(catalog: CatalogDatabase, root: Path, progress: ProgressCallback = null_progress) -> DirectoryScan:
    """Read the new and changed files under `root`, and delete the rows of missing ones.

    Rows on an unmounted volume are kept.
    """
    with catalog.read() as connection:
        signatures = files.load_subtree_signatures(connection, root)
        offline_directories = find_offline_directories(connection, root)
    listing = list_directory(root, progress)
    _read_changed_files(catalog, listing.files, signatures, progress)
    missing_paths = signatures.keys() - {bytes(file.path) for file in listing.files}
    _delete_files(catalog, [path for path in missing_paths if files.get_file_key(path)[0] not in offline_directories])
    return DirectoryScan(listing.tracks, listing.failures)


def scan_first_files(catalog: CatalogDatabase, root: Path, limit: int) -> None:
    """Read the first `limit` files under `root`."""
    listed_files = list_directory(root, max_file_count=limit).files
    with catalog.read() as connection:
        signatures = files.load_stem_signatures(connection, (bytes(file.path) for file in listed_files))
    _read_changed_files(catalog, listed_files, signatures, null_progress)


def scan_files(catalog: CatalogDatabase, paths: Collection[Path]) -> set[bytes]:
    """Read those of `paths`, and of the other files with their stems, that have changed. Return the existing ones."""
    with catalog.read() as connection:
        signatures = files.load_stem_signatures(connection, map(bytes, paths))
    listed_files = [
        file
        for file in list_files(paths, include_same_stem=True).values()
        if file.stat_signature or os.path.lexists(file.path)
    ]
    _read_changed_files(catalog, listed_files, signatures, null_progress)
    existing_paths = {bytes(file.path) for file in listed_files}
    # Rows in a directory that is gone are kept: it may be on an unplugged drive.
    missing_paths = signatures.keys() - existing_paths
    _delete_files(catalog, [path for path in missing_paths if os.path.isdir(os.path.dirname(path))])
    return existing_paths


def _delete_files(catalog: CatalogDatabase, paths: Sequence[bytes]) -> None:
    if paths:
        with catalog.write() as connection:
            files.delete_files(connection, paths)


def _read_changed_files(
    catalog: CatalogDatabase,
    listed_files: Iterable[ListedFile],
    signatures: Mapping[bytes, str | None],
    progress: ProgressCallback,
) -> None:
    changed_files = [
        file
        for file in listed_files
        if not file.stat_signature or signatures.get(bytes(file.path)) != file.stat_signature
    ]

    records: list[FileRecord] = []

    def flush_records() -> None:
        if records:
            with catalog.write() as connection:
                files.put_files(connection, records)
            records.clear()

    try:
        for read_count, (file, encoded_info) in enumerate(_read_files(changed_files) if changed_files else (), 1):
            path, error = bytes(file.path), files.decode_info(encoded_info).error
            # The cause of an error may be the drive, so such a file is read again by the next scan.
            signature = None if error else file.stat_signature
            records.append(FileRecord(path, signature, encoded_info, error, signatures.get(path)))
            if len(records) == _FILES_PER_TRANSACTION:
                flush_records()
            progress("Reading", read_count, len(changed_files))
    finally:
        flush_records()


def _read_files(listed_files: Sequence[ListedFile]) -> Iterator[tuple[ListedFile, bytes]]:
    """Yield each file with its encoded `FileInfo`, in any order."""
    with ProcessPool() as pool:
        results: Iterable[tuple[ListedFile, bytes | TaskFailure]]
        if len(listed_files) <= MAX_IN_PROCESS_FILES:
            results = ((file, run_task(read_encoded_file_info, file)) for file in listed_files)
        else:
            results = pool.map(read_encoded_file_info, listed_files, _FILES_PER_TASK)
        for file, result in results:
            if isinstance(result, TaskFailure):
                result = msgspec.msgpack.encode(create_error_file_info(file, result.cause))
            yield file, result
