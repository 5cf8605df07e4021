"""Map data: the offline base map, the gazetteer for labels, and street tiles."""

__lazy_modules__ = [
    "geotagger_desktop.geo.base_map",
    "geotagger_desktop.geo.gazetteer",
    "geotagger_desktop.net.tiles",
]

from collections.abc import Callable
from pathlib import Path

from geotagger_desktop.geo.base_map import BaseMap
from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.model.street_map import StreetSettings
from geotagger_desktop.net.tiles import TileClient, trim_cache
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.userdata.settings import load_settings, save_settings
from geotagger_desktop.util.process_pool import ProcessPool


class MapService:
    """Supplies the data for drawing a map. The base map and the gazetteer are opened on first use."""

    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._worker_pool = ProcessPool(1)

    @property
    def base_map(self) -> BaseMap:
        """The offline vector layers and relief."""
        return self._context.world.base_map

    @property
    def gazetteer(self) -> Gazetteer:
        """The named places, for labels."""
        return self._context.world.gazetteer

    def load_street_settings(self) -> StreetSettings:
        """Return the stored street map settings, or the defaults, which disable it."""
        return load_settings(self._context.store, StreetSettings)

    def save_street_settings(self, settings: StreetSettings) -> None:
        """Store `settings` in the user store."""
        save_settings(self._context.store, settings)

    def create_tile_loader(self, url_template: str, *, high_dpi: bool = False) -> Callable[[int, int, int], bytes]:
        """Return a thread-safe function from (zoom, x, y) to the encoded street tile, downloaded or cached.

        With `high_dpi`, {r} in `url_template` is replaced by "@2x".
        """
        return TileClient(url_template, self._tile_cache_directory, high_dpi=high_dpi).get_tile

    def trim_tile_cache(self) -> None:
        """Delete the oldest street tiles until the cache is within its size limit."""
        trim_cache(self._tile_cache_directory)

    def run_in_worker[T, R](self, function: Callable[[T], R], request: T) -> R:
        """Return `function(request)` from the process that draws tiles. `function` must be at a module's top level."""
        return self._worker_pool.call(function, request)

    def close(self) -> None:
        self._worker_pool.close()

    @property
    def _tile_cache_directory(self) -> Path:
        return self._context.directories.cache / "tiles"
