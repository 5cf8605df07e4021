"""Replacing many sidecars so that each has either its old or its new content after a crash or a power failure.

All temporary files are written, then synced together, then renamed. Syncing them one by one takes twenty times as long.
"""

import errno
import hashlib
import os
import platform
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from geotagger_desktop.metadata.xml_parsing import MAX_XMP_BYTES
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.util.atomic_files import fsync_path, remove_temp_file, write_temp_file

BATCH_SIZE = 500
"""The number of photos between two syncs to disk, and between two cancellation points."""

_SYNC_THREAD_COUNT = 16
_MTIME_RESOLUTION_NS = 2_000_000_000  # FAT has the coarsest.


class ConcurrentModificationError(GeotaggerError):
    """The file was modified, or is to be modified by another group, between being read and being replaced."""


@dataclass(slots=True)
class FileReplacement:
    """A compare-and-swap of one file's content. None as content means that the file does not exist."""

    path: Path
    expected_content: bytes | None
    new_content: bytes | None
    is_done: bool = False


class _StagedFile(NamedTuple):
    replacement: FileReplacement
    target_path: Path
    temp_path: Path


def read_sidecar(path: Path) -> bytes | None:
    """Return the content of `path`, or None if it does not exist. At most `MAX_XMP_BYTES` + 1 bytes are read."""
    try:
        size = os.stat(path).st_size
        if not os.path.isfile(path):
            raise OSError(errno.EINVAL, "not a regular file")
        with open(path, "rb", buffering=0) as file:
            return file.read() if size <= MAX_XMP_BYTES else file.read(MAX_XMP_BYTES + 1)
    except FileNotFoundError:
        return None


def replace_files(
    groups: Sequence[Sequence[FileReplacement]], writer_id: str
) -> dict[int, OSError | ConcurrentModificationError]:
    """Apply the replacements, and return the error of each group that failed, by its index.

    A group is renamed only if all its temporary files were written. `writer_id` determines their names, and must
    differ between writers on one host that can run at the same time.
    """
    errors: dict[int, OSError | ConcurrentModificationError] = {}
    staged_groups: dict[int, list[_StagedFile]] = {}
    target_paths: set[Path] = set()
    for index, group in enumerate(groups):
        by_target = {_resolve_link(replacement.path): replacement for replacement in group}
        if target_paths.isdisjoint(by_target):
            target_paths.update(by_target)
            staged_groups[index] = [
                _StagedFile(replacement, target_path, _get_temp_path(target_path, writer_id))
                for target_path, replacement in by_target.items()
            ]
        else:
            errors[index] = ConcurrentModificationError("it is a link to another photo's sidecar")

    def run_step(step: Callable[[list[_StagedFile]], None], indexes: Iterable[int]) -> None:
        for index in indexes:
            try:
                if index not in errors:
                    step(staged_groups[index])
            except (OSError, ConcurrentModificationError) as error:
                errors[index] = error

    try:
        run_step(_write_temp_files, staged_groups)
        with ThreadPoolExecutor(_SYNC_THREAD_COUNT) as pool:
            partitions = (list(staged_groups)[start::_SYNC_THREAD_COUNT] for start in range(_SYNC_THREAD_COUNT))
            list(pool.map(partial(run_step, _sync_temp_files), filter(None, partitions)))
        run_step(_rename_temp_files, staged_groups)
    finally:
        for replacement, _, temp_path in chain.from_iterable(staged_groups.values()):
            if not replacement.is_done:
                remove_temp_file(temp_path)
    for directory in set(map(os.path.dirname, target_paths)):
        with suppress(OSError):  # Windows and some network shares cannot sync a directory.
            fsync_path(Path(directory))
    return errors


def remove_stale_temp_file(path: Path, writer_id: str) -> None:
    """Remove the temporary file that an interrupted `replace_files` may have left for `path`."""
    remove_temp_file(_get_temp_path(_resolve_link(path), writer_id))


def preserve_mtime_order(sidecars: Sequence[Path]) -> None:
    """Give one file's `sidecars` ascending modification times, since the newest takes precedence when read."""
    now_ns = time.time_ns()
    for rank, path in enumerate(reversed(sidecars) if len(sidecars) > 1 else ()):
        with suppress(OSError):
            os.utime(path, ns=(now_ns, now_ns - rank * _MTIME_RESOLUTION_NS))


def _write_temp_files(group: list[_StagedFile]) -> None:
    for replacement, target_path, temp_path in group:
        # A rename would bypass the file's write protection.
        if replacement.expected_content is not None and not os.access(target_path, os.W_OK) and target_path.exists():
            raise OSError(errno.EACCES, "it is read-only")
        if replacement.new_content is not None:
            try:
                write_temp_file(temp_path, target_path, replacement.new_content)
            except FileExistsError:  # Left on a drive that was disconnected during a write.
                temp_path.unlink()
                write_temp_file(temp_path, target_path, replacement.new_content)


def _sync_temp_files(group: list[_StagedFile]) -> None:
    for replacement, _, temp_path in group:
        if replacement.new_content is not None:
            fsync_path(temp_path)


def _rename_temp_files(group: list[_StagedFile]) -> None:
    if any(read_sidecar(target_path) != replacement.expected_content for replacement, target_path, _ in group):
        raise ConcurrentModificationError("another program keeps modifying it")
    for replacement, target_path, temp_path in group:
        if replacement.new_content is None:
            os.unlink(target_path)
        else:
            os.replace(temp_path, target_path)
        replacement.is_done = True


def _resolve_link(path: Path) -> Path:
    """Return the file to replace, so that a sidecar that is a symbolic link stays one."""
    return Path(os.path.realpath(path)) if os.path.islink(path) else path


def _get_temp_path(target_path: Path, writer_id: str) -> Path:
    """Return a path that is the same on every run, and differs between the writers of a shared drive."""
    digest = hashlib.sha256(os.fsencode(f"{platform.node()} {writer_id} {target_path.name}")).hexdigest()
    return target_path.with_name(f".geotagger-{digest[:16]}.tmp")
