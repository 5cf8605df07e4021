"""The cached name index of each installed map."""

__lazy_modules__ = ["geotagger_desktop.geo.map_names", "geotagger_desktop.geo.tile_archive"]

import hashlib
import logging
import shutil
import tempfile
import threading
from itertools import batched
from pathlib import Path

import numpy as np

from geotagger_desktop.geo.map_names import (
    NO_SEGMENTS,
    NamedGeometry,
    list_detailed_tiles,
    merge_geometries,
    read_named_geometries,
)
from geotagger_desktop.geo.sight_table import SightTable, build_sight_columns, select_parent_rows
from geotagger_desktop.geo.tile_archive import TileArchive
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.packs.columns import StringTable
from geotagger_desktop.packs.errors import PackError
from geotagger_desktop.packs.format import PackDirectory, PackMetadata, write_pack
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.offline_maps import OfflineMapService
from geotagger_desktop.util.process_pool import ProcessPool

INDEX_VERSION = 1
TILES_PER_TASK = 16

logger = logging.getLogger(__name__)


class MapNameIndex:
    """Each archive is indexed once. Tiles are decoded in a worker process. Any thread may use it."""

    def __init__(self, context: ServiceContext) -> None:
        self._context, self._maps = context, OfflineMapService(context)
        self._directory = context.directories.cache / "map-names"
        self._tables: dict[str, SightTable | None] = {}
        """By cache key. The value is None for an archive that cannot be indexed."""
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    @property
    def is_indexing(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def load_tables(self, *, wait: bool) -> list[SightTable]:
        """Return the installed maps' tables. Without `wait`, missing ones are left out and built in the background."""
        paths = {self._compute_key(each.path): each.path for each in self._maps.list_maps()}
        if not all(key in self._tables or self._open_table(key) for key in paths):
            if wait:
                self._build_tables(paths)
            elif not self.is_indexing:
                self._thread = threading.Thread(target=self._build_tables, args=(paths,), daemon=True)
                self._thread.start()
        return [table for key in paths if (table := self._tables.get(key))]

    def _compute_key(self, path: Path) -> str:
        """Return a digest of the archive's identity and of the sights, whose terms and gazetteer rows it shares."""
        stat, sights_files = path.stat(), self._context.world.get_part("sights").manifest.files
        identity = INDEX_VERSION, path.name, stat.st_size, stat.st_mtime_ns, sights_files
        return hashlib.sha256(repr(identity).encode()).hexdigest()[:24]

    def _open_table(self, key: str) -> bool:
        """Open the cached table, and return False if it is missing or damaged."""
        try:
            pack = PackDirectory(self._directory / key)
            self._tables[key] = SightTable(pack, pack.get_strings("names"))
        except PackError:
            return False
        return True

    def _build_tables(self, paths: dict[str, Path]) -> None:
        with self._lock:
            for directory in self._directory.glob("*"):
                if directory.name.partition(".")[0] not in paths:
                    shutil.rmtree(directory, ignore_errors=True)
            for key, path in paths.items():
                if key not in self._tables:
                    try:
                        self._write_table(key, _read_geometries(path))
                    except (GeotaggerError, OSError) as error:
                        logger.warning("Cannot index the names of %s: %s", path.name, error)
                    if not self._open_table(key):
                        self._tables[key] = None

    def _write_table(self, key: str, geometries: list[NamedGeometry]) -> None:
        records = list(merge_geometries(geometries))
        sights, segments = [sight for sight, _ in records], [segments for _, segments in records]
        lats, lons = np.array([(sight.lat, sight.lon) for sight in sights]).reshape(-1, 2).T
        parent_rows = select_parent_rows(self._context.world.gazetteer.reverse_geocode_rows(lats, lons))
        columns = build_sight_columns(sights, parent_rows) | {
            "segments": np.concatenate([NO_SEGMENTS, *segments]),
            "segment_starts": np.cumsum([0, *map(len, segments)]),
        }
        names = StringTable.from_strings(sight.name for sight in sights)
        self._directory.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f"{key}.", dir=self._directory) as temp_directory:
            pack_path = Path(temp_directory, "pack")
            write_pack(
                pack_path, PackMetadata(kind="map-names", name=key, licence="ODbL-1.0"), {**columns, "names": names}
            )
            shutil.rmtree(self._directory / key, ignore_errors=True)
            pack_path.rename(self._directory / key)


def _read_geometries(path: Path) -> list[NamedGeometry]:
    batches, pool = (
        batched(list_detailed_tiles(TileArchive.from_file(path)), TILES_PER_TASK, strict=False),
        ProcessPool(1),
    )
    try:
        return [geometry for tiles in batches for geometry in pool.call(read_named_geometries, (path, tiles))]
    finally:
        pool.close()
