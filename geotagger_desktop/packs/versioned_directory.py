"""Named directories that are replaced atomically.

A directory cannot be renamed over another, so each version is `NAME.N` and the highest N is current. Readers ignore
the leftovers of a killed process, and the next writer deletes them.
"""

import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock

_VERSION_PATTERN = re.compile(r"([^.]+)\.(\d+)")


class VersionedDirectory:
    def __init__(self, root: Path) -> None:
        self.root = root

    def get_latest_paths(self) -> dict[str, Path]:
        """Return the current version of each name."""
        return {name: path for name, _, path in self._list_versions()}

    @contextmanager
    def acquire_lock(self) -> Iterator[None]:
        """Hold the inter-process write lock, which staging, publishing and removing require."""
        self.root.mkdir(parents=True, exist_ok=True)
        with FileLock(self.root / ".lock"):
            self._delete_leftovers()
            try:
                yield
            finally:
                self._delete_leftovers()

    def create_staging_directory(self) -> Path:
        """Return a new empty directory that readers ignore."""
        staged = next(path for number in count() if not (path := self.root / f".staged-{number}").exists())
        staged.mkdir()
        return staged

    def publish_version(self, staged: Path, name: str) -> Path:
        """Make `staged` the current version of `name`. Numbers are never reused, since a path identifies a version."""
        next_number = max([time.time_ns(), *(number + 1 for _, number, _ in self._list_versions())])
        return staged.rename(self.root / f"{name}.{next_number}")

    def remove_versions(self, name: str) -> None:
        """Remove every version of `name`, oldest first, so that an interruption cannot restore an earlier one."""
        for version_name, _, path in self._list_versions():
            if version_name == name:
                path.rename(self.root / f".removed-{path.name}")

    def _list_versions(self) -> list[tuple[str, int, Path]]:
        matches = ((_VERSION_PATTERN.fullmatch(path.name), path) for path in self.root.glob("*.*"))
        return sorted((match[1], int(match[2]), path) for match, path in matches if match)

    def _delete_leftovers(self) -> None:
        outdated = {path for _, _, path in self._list_versions()} - set(self.get_latest_paths().values())
        for path in (*outdated, *self.root.glob(".staged*"), *self.root.glob(".removed-*")):
            shutil.rmtree(path, ignore_errors=True)  # Windows cannot delete files that are still mapped.
