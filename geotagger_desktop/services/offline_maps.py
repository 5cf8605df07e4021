"""The installed street maps, which are PMTiles archives in the data directory."""

__lazy_modules__ = ["geotagger_desktop.geo.tile_archive", "geotagger_desktop.services.map_download"]

import os
import re
import shutil
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from geotagger_desktop.geo.tile_archive import TileArchive
from geotagger_desktop.model.errors import NotFoundError
from geotagger_desktop.model.location import Bounds
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.model.street_map import InstalledMap, MapDownloadSettings
from geotagger_desktop.services import map_download
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.userdata.settings import load_settings, save_settings

SUFFIX = ".pmtiles"
MAX_NAME_LENGTH = 50


class OfflineMapService:
    """Only `plan_download` and `download` use the network."""

    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._directory = context.directories.data / "maps"

    def list_maps(self) -> list[InstalledMap]:
        """Return the installed maps, in order of name."""
        return [_describe_map(path) for path in sorted(self._directory.glob(f"*{SUFFIX}"))]

    def add(self, path: str | os.PathLike[str]) -> InstalledMap:
        """Install a copy of the archive at `path`. Raise `FileFormatError` unless it has Protomaps vector tiles."""
        TileArchive.from_file(source_path := Path(path))
        self._directory.mkdir(parents=True, exist_ok=True)
        temp_path = self._directory / f"{os.getpid()}.partial"
        return self._install(shutil.copyfile(source_path, temp_path), source_path.stem)

    def remove(self, name: str) -> None:
        """Delete the installed map with this name, or else the only one whose name differs only in case or accents."""
        maps = self.list_maps()
        matches = [each for each in maps if each.name == name]
        matches = matches or [each for each in maps if fold_name(each.name) == fold_name(name)]
        if len(matches) != 1:
            raise NotFoundError("map", name)
        matches[0].path.unlink()

    def plan_download(
        self, areas: Sequence[Bounds], source_url: str = "", progress: ProgressCallback = null_progress
    ) -> map_download.MapDownload:
        """Ask the planet archive at `source_url`, or else Protomaps' daily build, for the size of `areas`."""
        unfinished_url = load_settings(self._context.store, MapDownloadSettings).unfinished_url
        urls = sorted(map_download.list_daily_build_urls(), key=unfinished_url.__ne__)
        return map_download.plan_download([source_url] if source_url else urls, areas, progress)

    def download(
        self, download: map_download.MapDownload, name: str, progress: ProgressCallback = null_progress
    ) -> InstalledMap:
        """Fetch and install a planned download. After an interruption, the same areas continue where they stopped."""
        self._directory.mkdir(parents=True, exist_ok=True)
        save_settings(self._context.store, MapDownloadSettings(download.url))
        installed_map = self._install(map_download.fetch_extract(download, self._directory, progress), name)
        save_settings(self._context.store, MapDownloadSettings())
        return installed_map

    def _install(self, temp_path: Path, name: str) -> InstalledMap:
        """Rename `temp_path` after `name`, with a number if that is taken, and delete abandoned downloads."""
        stem = " ".join(re.sub(r"[^\w,()–-]", " ", name)[:MAX_NAME_LENGTH].split()) or "Map"
        paths = (self._directory / f"{stem}{f' ({number})' if number > 1 else ''}{SUFFIX}" for number in count(1))
        path = temp_path.rename(next(path for path in paths if not path.exists()))
        for partial_path in self._directory.glob("*.partial"):
            if path.stat().st_mtime - partial_path.stat().st_mtime > map_download.DAILY_BUILD_RETENTION_DAYS * 86_400:
                partial_path.unlink()
        return _describe_map(path)


def _describe_map(path: Path) -> InstalledMap:
    return InstalledMap(path.stem, path, path.stat().st_size)
