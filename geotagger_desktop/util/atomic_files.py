"""Atomic file writes: after a crash or a full disk, a file has either its old or its new content."""

import os
import shutil
from contextlib import suppress
from pathlib import Path


def write_atomically(path: Path, content: bytes, *, durable: bool = True) -> None:
    """Replace `path` with `content`. With `durable`, sync it to disk first, so that it survives a power failure."""
    target_path = Path(os.path.realpath(path))
    temp_path = target_path.with_name(f".geotagger-{os.urandom(6).hex()}.tmp")
    try:
        write_temp_file(temp_path, target_path, content)
        if durable:
            fsync_path(temp_path)
        temp_path.replace(target_path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        remove_temp_file(temp_path)


def write_temp_file(temp_path: Path, target_path: Path, content: bytes) -> None:
    """Create `temp_path` with `content`, and with the owner, mode and extended attributes of `target_path`."""
    with open(temp_path, "xb") as file:
        # The target may not exist, and memory cards and network shares may not support owners and modes.
        with suppress(OSError):
            target_stat = os.stat(target_path)
            shutil.copystat(target_path, temp_path)
            if hasattr(os, "chown"):
                os.chown(temp_path, target_stat.st_uid if os.geteuid() == 0 else -1, target_stat.st_gid)
        file.write(content)


def fsync_path(path: Path) -> None:
    """Flush the file or directory at `path` to disk."""
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove_temp_file(temp_path: Path) -> None:
    """Delete `temp_path`, ignoring errors so that they do not mask the one that caused the cleanup."""
    with suppress(OSError):
        temp_path.unlink()
