"""Extracts the names of streets and points of interest from a tile archive."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pmtiles.tile import zxy_to_tileid

from geotagger_desktop.geo.mercator import unproject_from_mercator
from geotagger_desktop.geo.sight_table import Sight
from geotagger_desktop.geo.tile_archive import TileArchive
from geotagger_desktop.geo.vector_tile import GeometryType, decode_vector_tile
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.errors import FileFormatError, LimitExceededError

MAX_TILES = 50_000
MAX_NAME_LENGTH = 100
STREET_IMPORTANCE, POINT_IMPORTANCE = 3.0, 2.6
MIN_RADIUS_KM = 0.03
UNSEARCHED_ROAD_KINDS = ("rail", "ferry", "aerialway")
NO_SEGMENTS = np.empty((0, 2, 2), np.float32)

type TileAddress = tuple[int, int]


class NamedGeometry(NamedTuple):
    name: str
    tile: TileAddress
    coordinates: FloatArray
    """A point or a line, of shape (n, 2): latitude and longitude."""


def list_detailed_tiles(archive: TileArchive) -> list[TileAddress]:
    """Return (x, y) of the tiles at the archive's highest zoom. Raises `LimitExceededError` above `MAX_TILES`."""
    tiles = [(0, 0)]
    min_zoom = archive.header["min_zoom"]
    for zoom in range(1, archive.max_zoom + 1):
        children = ((2 * x + dx, 2 * y + dy) for (x, y), dx, dy in product(tiles, (0, 1), (0, 1)))
        tiles = [tile for tile in children if zoom < min_zoom or archive.find_tile(zxy_to_tileid(zoom, *tile))]
        if len(tiles) > MAX_TILES:
            raise LimitExceededError("a map whose names are searched", MAX_TILES, "tiles at one zoom level")
    return tiles


def read_named_geometries(request: tuple[Path, Iterable[TileAddress]]) -> list[NamedGeometry]:
    """Return the named streets and points in these tiles of an archive. A damaged tile is skipped."""
    path, tiles = request
    archive, geometries = TileArchive.from_file(path), list[NamedGeometry]()
    for tile in tiles:
        try:
            features = decode_vector_tile(archive.read_tile(archive.max_zoom, *tile) or b"")
        except FileFormatError:
            continue
        for layer, geometry_type, properties, parts in features:
            is_street = layer == "roads" and properties.get("kind") not in UNSEARCHED_ROAD_KINDS
            if not is_street and (layer not in ("pois", "places") or geometry_type is not GeometryType.POINT):
                continue
            for name in dict.fromkeys(map(properties.get, ("name", "name:en"))):
                if isinstance(name, str) and 0 < len(name) <= MAX_NAME_LENGTH:
                    lines = (unproject_from_mercator((part + tile) / 2**archive.max_zoom) for part in parts)
                    geometries += (NamedGeometry(name, tile, np.stack(line, 1).astype(np.float32)) for line in lines)
    return geometries


def merge_geometries(geometries: Iterable[NamedGeometry]) -> Iterator[tuple[Sight, FloatArray]]:
    """Yield each point, and each street with its segments of shape (n, 2, 2). A street continues in adjacent tiles."""
    streets: defaultdict[str, dict[TileAddress, list[FloatArray]]] = defaultdict(dict)
    points: dict[tuple[str, float, float], Sight] = {}
    for name, tile, coordinates in geometries:
        if len(coordinates) > 1:
            streets[name].setdefault(tile, []).append(np.stack([coordinates[:-1], coordinates[1:]], 1))
        else:
            lat, lon = coordinates[0].tolist()
            points[name, round(lat, 4), round(lon, 4)] = Sight(name, lat, lon, MIN_RADIUS_KM, POINT_IMPORTANCE)
    yield from ((sight, NO_SEGMENTS) for sight in points.values())
    for name, lines_by_tile in streets.items():
        while lines_by_tile:
            segments = np.concatenate(_pop_connected_lines(lines_by_tile))
            midpoints = segments.mean(axis=1, dtype=float)
            lat, lon = midpoints[np.abs(midpoints - midpoints.mean(axis=0)).sum(axis=1).argmin()].tolist()
            radius_km = float(compute_distance_km(lat, lon, segments[..., 0], segments[..., 1]).max())
            yield Sight(name, lat, lon, max(0.8 * radius_km, MIN_RADIUS_KM), STREET_IMPORTANCE), segments


def _pop_connected_lines(lines_by_tile: dict[TileAddress, list[FloatArray]]) -> list[FloatArray]:
    pending_tiles, lines = [next(iter(lines_by_tile))], list[FloatArray]()
    while pending_tiles:
        x, y = tile = pending_tiles.pop()
        if tile in lines_by_tile:
            lines += lines_by_tile.pop(tile)
            pending_tiles += product((x - 1, x, x + 1), (y - 1, y, y + 1))
    return lines
