"""Planning the extract of some areas from a tile archive."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, product

import numpy as np
from pmtiles.tile import Entry, zxy_to_tileid
from pmtiles.writer import finalize_header

from geotagger_desktop.geo.mercator import project_to_mercator
from geotagger_desktop.geo.tile_archive import ByteRange, TileArchive
from geotagger_desktop.model.errors import GeotaggerError, LimitExceededError
from geotagger_desktop.model.location import Bounds
from geotagger_desktop.model.progress import ProgressCallback, null_progress

MAX_TILE_COUNT = 500_000
"""At zoom 15 and 45 degrees of latitude, this is about 500 km square."""


class EmptyExtractError(GeotaggerError):
    template = "the archive has no street-level tiles of this area"


@dataclass(frozen=True, slots=True)
class TileExtract:
    """A complete archive is `prefix` followed by the `source_ranges` of the source archive, in order."""

    prefix: bytes
    source_ranges: Sequence[ByteRange]

    @property
    def byte_count(self) -> int:
        return len(self.prefix) + sum(length for _, length in self.source_ranges)


def find_covering_tiles(areas: Sequence[Bounds], max_zoom: int) -> list[int]:
    """Return the sorted ids of the tiles of zoom 0 to `max_zoom` that intersect any of `areas`."""
    side, tiles = 1 << max_zoom, set[tuple[int, int]]()
    for south, west, north, east in areas:
        corners = project_to_mercator([north, south], [west, east if west <= east else east + 360]) * side
        (left, top), (right, bottom) = (map(math.floor, corner) for corner in corners)
        columns, rows = range(left, right + 1), range(max(top, 0), min(bottom + 1, side))
        if len(columns) * len(rows) <= MAX_TILE_COUNT:
            tiles.update((x % side, y) for x, y in product(columns, rows))
        if max(len(tiles), len(columns) * len(rows)) > MAX_TILE_COUNT:
            raise LimitExceededError("the area", MAX_TILE_COUNT, "street-level tiles")
    tile_ids = []
    for zoom in range(max_zoom, -1, -1):
        tile_ids += [zxy_to_tileid(zoom, x, y) for x, y in tiles]
        tiles = {(x >> 1, y >> 1) for x, y in tiles}
    return sorted(tile_ids)


def plan_extract(
    source: TileArchive, areas: Sequence[Bounds], progress: ProgressCallback = null_progress
) -> TileExtract:
    """Look up the tiles of `areas` in the directories of `source`. No tile is read."""
    tile_ids, tile_ranges = find_covering_tiles(areas, source.max_zoom), {}
    for index, tile_id in enumerate(tile_ids):
        progress("Measuring the map", index, len(tile_ids))
        if tile_range := source.find_tile(tile_id):
            tile_ranges[tile_id] = tile_range
    if max(tile_ranges, default=-1) < zxy_to_tileid(source.max_zoom, 0, 0):
        raise EmptyExtractError
    source_ranges = sorted(set(tile_ranges.values()))
    *offsets, data_length = accumulate((length for _, length in source_ranges), initial=0)
    new_offsets = dict(zip(source_ranges, offsets, strict=True))
    entries = [Entry(tile_id, new_offsets[each], each.length, 1) for tile_id, each in tile_ranges.items()]
    header = {key: value for key, value in source.header.items() if not key.startswith("center")}
    edges = np.array([area if area.west <= area.east else area._replace(west=-180, east=180) for area in areas]) * 1e7
    for index, key in enumerate(("min_lat_e7", "min_lon_e7", "max_lat_e7", "max_lon_e7")):
        header[key] = int(edges[:, index].min() if index < 2 else edges[:, index].max())
    sections = finalize_header(header, len(entries), entries, len(source_ranges), source.metadata, False, data_length)
    return TileExtract(b"".join(sections), source_ranges)
