"""The installed community packs."""

__lazy_modules__ = ["geotagger_desktop.packs.archive", "geotagger_desktop.packs.validation"]

import re
import threading
from pathlib import Path

from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.packs.archive import unzip_pack
from geotagger_desktop.packs.errors import (
    InstalledPackError,
    PackError,
    PackKindError,
    PackNotFoundError,
    PackRejectedError,
)
from geotagger_desktop.packs.format import PackDirectory
from geotagger_desktop.packs.reference_pack import COMMUNITY_KIND, ReferencePack
from geotagger_desktop.packs.validation import validate_pack
from geotagger_desktop.packs.versioned_directory import VersionedDirectory


class PackRegistry:
    """Lists, installs and removes packs. It sees other processes' changes, and opens each version only once."""

    def __init__(self, directory: Path) -> None:
        self._versions = VersionedDirectory(directory)
        self._packs_by_path: dict[Path, ReferencePack | PackError] = {}
        self._lock = threading.Lock()

    def list_packs(self) -> list[ReferencePack]:
        return [pack for pack in self._load_packs().values() if isinstance(pack, ReferencePack)]

    def list_corrupt_packs(self) -> dict[str, str]:
        """Return the error message of each pack that cannot be opened, by directory name."""
        return {name: str(error) for name, error in self._load_packs().items() if isinstance(error, PackError)}

    def has_pack(self, name: str) -> bool:
        return to_directory_name(name) in self._versions.get_latest_paths()

    def get_pack(self, name: str) -> ReferencePack:
        """Return the pack `name`. Raises `PackNotFoundError` or `InstalledPackError`."""
        pack = self._load_packs()[self._resolve_name(name)]
        if isinstance(pack, PackError):
            raise InstalledPackError(name, pack)
        return pack

    def install_archive(
        self, archive: Path, progress: ProgressCallback = null_progress, *, display_name: str = ""
    ) -> ReferencePack:
        """Install `archive`, replacing any pack of the same name. A rejected archive changes nothing."""
        with self._versions.acquire_lock():
            staged = self._versions.create_staging_directory()
            name = open_archive(archive, staged, progress, display_name=display_name).name
            self._versions.publish_version(staged, to_directory_name(name))
        return self.get_pack(name)

    def remove_pack(self, name: str) -> None:
        with self._versions.acquire_lock():
            directory_name = self._resolve_name(name)
            self._packs_by_path = {}
            self._versions.remove_versions(directory_name)

    def _resolve_name(self, name: str) -> str:
        installed_names = tuple(self._versions.get_latest_paths())
        if to_directory_name(name) not in installed_names:
            raise PackNotFoundError(name, installed_names)
        return to_directory_name(name)

    def _load_packs(self) -> dict[str, ReferencePack | PackError]:
        with self._lock:
            paths, cached = self._versions.get_latest_paths(), self._packs_by_path
            packs = {path: cached[path] if path in cached else _open_pack(path) for path in paths.values()}
            self._packs_by_path = packs
            return {name: packs[path] for name, path in paths.items()}


def open_archive(
    archive: Path, output_directory: Path, progress: ProgressCallback, *, display_name: str = ""
) -> ReferencePack:
    """Unzip `archive` into the empty `output_directory`, and validate it.

    Raises `PackRejectedError`, which names `display_name` or else `archive`.
    """
    try:
        directory = unzip_pack(archive, output_directory, progress)
        if directory.metadata.kind != COMMUNITY_KIND:
            raise PackKindError(directory.metadata.kind)
        pack = ReferencePack(directory)
        validate_pack(pack)
    except PackError as error:
        raise PackRejectedError(display_name or str(archive), error) from error
    return pack


def to_directory_name(name: str) -> str:
    """Return the words of a pack's `name` in lower case, joined by hyphens."""
    return "-".join(re.findall(r"\w+", name.casefold()))[:50].strip("-") or "pack"


def _open_pack(path: Path) -> ReferencePack | PackError:
    try:
        return ReferencePack(PackDirectory(path))
    except PackError as error:
        return error
