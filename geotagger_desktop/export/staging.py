"""Creating an export's output atomically, without overwriting anything."""

import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from geotagger_desktop.model.export import DestinationExistsError, DestinationLockedError
from geotagger_desktop.util.atomic_files import fsync_path

_LOCK_FILE_NAME = "lock"
_FSYNC_THREAD_COUNT = 16


@contextmanager
def stage_output(destination: Path, *, is_directory: bool) -> Iterator[Path]:
    """Yield a temporary path beside `destination`, and rename it to `destination` if the block succeeds.

    The parent of the path is free for temporary files. Files that a killed export left there are deleted.
    """
    staging_directory = destination.parent / f".{destination.name}.geotagger-export"
    new_parents = [parent for parent in destination.parents if not parent.exists()]
    staging_directory.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(staging_directory / _LOCK_FILE_NAME).acquire(blocking=False)
    except Timeout:
        raise DestinationLockedError(destination) from None
    try:
        with lock:
            _check_available(destination, is_directory)
            temp_directory = staging_directory / "work"
            shutil.rmtree(temp_directory, ignore_errors=True)
            temp_directory.mkdir()
            output = temp_directory / "result"
            yield output
            _fsync_tree(output)
            _check_available(destination, is_directory)
            if destination.is_dir():
                with suppress(OSError):  # Its permissions may be restrictive on purpose.
                    shutil.copymode(destination, output)
                destination.rmdir()
            output.rename(destination)
    finally:
        shutil.rmtree(staging_directory, ignore_errors=True)
        with suppress(OSError):  # They are empty only if the export has failed.
            for parent in new_parents:
                parent.rmdir()


def _fsync_tree(output: Path) -> None:
    """Flush `output` or the files under it concurrently, so that the disk can batch the writes."""
    paths = [Path(directory, name) for directory, _, names in os.walk(output) for name in names]
    with ThreadPoolExecutor(_FSYNC_THREAD_COUNT) as executor:
        list(executor.map(fsync_path, paths if output.is_dir() else [output]))


def _check_available(destination: Path, is_directory: bool) -> None:
    is_empty_directory = destination.is_dir() and not os.path.ismount(destination) and not any(destination.iterdir())
    if os.path.lexists(destination) and not (is_directory and is_empty_directory):
        raise DestinationExistsError(destination)
