"""Builds the world pack's base map."""

import numpy as np

from geotagger_desktop.geo.base_map import RELIEF_LEVELS
from geotagger_desktop.geo.mercator import project_to_mercator
from geotagger_desktop.packs.columns import RaggedArray
from geotagger_desktop.packs.format import PackMetadata, write_pack
from scripts.world.layers import read_layers
from scripts.world.relief import encode_relief_tiles, render_land
from scripts.world.sources import (
    BLUE_MARBLE_CREDIT,
    GSHHG_CREDIT,
    NATURAL_EARTH_CREDIT,
    OPENSTREETMAP_CREDIT,
    RESOURCES,
    Sources,
)
from scripts.world.vector_tiles import build_vector_tiles


def build_part(sources: Sources) -> None:
    levels, land = (
        build_vector_tiles(read_layers(sources), project_to_mercator(*sources.read_photo_positions())),
        render_land(sources),
    )
    tiles_by_column = {f"outlines{level_index}": level for level_index, level in enumerate(levels)}
    tiles_by_column |= {
        f"relief{level_index}": list(encode_relief_tiles(*land, level))
        for level_index, level in enumerate(RELIEF_LEVELS)
    }
    columns = {
        name: RaggedArray.from_lengths(np.frombuffer(b"".join(tiles), np.uint8), list(map(len, tiles)))
        for name, tiles in tiles_by_column.items()
    }
    metadata = PackMetadata(
        kind="world",
        name="base_map",
        licence="ODbL-1.0 AND LGPL-3.0-or-later",
        credits=(OPENSTREETMAP_CREDIT, GSHHG_CREDIT, NATURAL_EARTH_CREDIT, BLUE_MARBLE_CREDIT),
    )
    write_pack(RESOURCES / "world" / "base_map", metadata, columns)
