"""The world pack, which ships with the program. Each part is a pack directory that is opened on first use."""

from functools import cached_property
from importlib.resources import files
from pathlib import Path

from geotagger_desktop.features.descriptors import check_dimension, check_version
from geotagger_desktop.features.errors import DescriptorMismatchError
from geotagger_desktop.geo.base_map import BaseMap
from geotagger_desktop.geo.density import PhotoDensity
from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.geo.sight_table import SightTable
from geotagger_desktop.model.arrays import EMBEDDING
from geotagger_desktop.packs.errors import PackError, WorldPackError
from geotagger_desktop.packs.format import PackDirectory

GAZETTEER_STRING_COLUMNS = ("names", "codes", "spellings", "zones")


class WorldPack:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._parts: dict[str, PackDirectory] = {}

    def get_part(self, name: str) -> PackDirectory:
        """Return the part `name`. Raises `WorldPackError` if it is corrupt or has another encoder's embeddings."""
        if name not in self._parts:
            try:
                part = PackDirectory(self.path / name)
                if "embeddings" in part:
                    check_version(EMBEDDING, part.metadata.descriptors.get(EMBEDDING))
                    check_dimension(EMBEDDING, part["embeddings"])
            except (PackError, DescriptorMismatchError) as error:
                raise WorldPackError(name, error) from error
            self._parts[name] = part
        return self._parts[name]

    @cached_property
    def gazetteer(self) -> Gazetteer:
        part = self.get_part("gazetteer")
        return Gazetteer(part, {name: part.get_strings(name) for name in GAZETTEER_STRING_COLUMNS}, lambda: self.sights)

    @cached_property
    def sights(self) -> SightTable:
        part = self.get_part("sights")
        return SightTable(part, part.get_strings("names"))

    @cached_property
    def quadtree(self) -> PhotoDensity:
        part = self.get_part("quadtree")
        return PhotoDensity(part, part.get_strings("tag_names"))

    @cached_property
    def base_map(self) -> BaseMap:
        return BaseMap(self.get_part("base_map"))


def open_world_pack() -> WorldPack:
    return WorldPack(Path(str(files("geotagger_resources") / "world")))
