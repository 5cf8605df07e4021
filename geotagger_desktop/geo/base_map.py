"""The offline base map: vector layers and shaded relief, stored as square tiles at several levels of detail.

All coordinates are in the unit square of `mercator`. A bounding box may extend across the date line.
"""

import io
import math
import zlib
from collections.abc import Iterator, Mapping
from enum import IntEnum
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, WebPImagePlugin

from geotagger_desktop.geo.polylines import BoundingBox, Polylines
from geotagger_desktop.model.arrays import FloatArray, IntArray


class MapLayer(IntEnum):
    """A vector layer. Rings use the even-odd rule and are clipped at tile edges, so they cannot be stroked."""

    LAND = 0
    LAKES = 1
    INLETS = 2
    """Harbours and lagoons that the LAND polygons cover."""
    WIDE_RIVERS = 3
    URBAN_AREAS = 4
    RIVERS = 5
    ROADS = 6
    MAIN_ROADS = 7
    REGION_BORDERS = 8
    BORDERS = 9

    @property
    def is_filled(self) -> bool:
        return self <= MapLayer.URBAN_AREAS


class DetailLevel(NamedTuple):
    tiles_per_side: int
    """The number of tiles along each axis of the world."""
    tile_resolution: int
    """The number of coordinate steps, or of relief pixels, along each axis of a tile."""
    max_world_pixels: float
    """The largest world width, in pixels, at which this level is used."""


VECTOR_LEVELS = (
    DetailLevel(1, 2**13, 2**12),
    DetailLevel(8, 2**12, 2**14),
    DetailLevel(32, 2**12, 2**16),
    DetailLevel(128, 2**14, math.inf),
)
RELIEF_LEVELS = (DetailLevel(2, 1536, 2**12), DetailLevel(16, 704, math.inf))
RELIEF_GUTTER = 4
"""The overlap of adjacent relief tiles in pixels, which prevents seams after upscaling."""


def encode_vector_tile(layers: Mapping[MapLayer, tuple[IntArray, IntArray]]) -> bytes:
    """Encode each layer's (n, 2) integer points and polyline lengths as one tile.

    Points are delta- and zigzag-encoded, and the bytes are transposed before zlib compression.
    """
    empty = np.empty((0, 2), np.int32), np.empty(0, np.int32)
    points, lengths = zip(*(layers.get(layer, empty) for layer in MapLayer), strict=True)
    deltas = np.diff(np.concatenate(points), axis=0, prepend=0).ravel()
    values = np.concatenate([list(map(len, lengths)), *lengths, (deltas << 1) ^ (deltas >> 31)]).astype("<u4")
    return zlib.compress(values.view(np.uint8).reshape(-1, 4).T.tobytes(), 9)


def _decode_vector_tile(data: bytes) -> list[tuple[IntArray, IntArray]]:
    values = np.frombuffer(zlib.decompress(data), np.uint8).reshape(4, -1).T.copy().view("<i4").ravel()
    counts = values[: len(MapLayer)]
    *lengths, deltas = np.split(values[len(MapLayer) :], np.cumsum(counts))
    points = np.cumsum(((deltas >> 1) ^ -(deltas & 1)).reshape(-1, 2), axis=0)
    return list(
        zip(np.split(points, np.cumsum([layer_lengths.sum() for layer_lengths in lengths])[:-1]), lengths, strict=True)
    )


class BaseMap:
    """Reads and caches the tiles of the base map. It is thread-safe."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._arrays = arrays
        self._get_vector_tile = lru_cache(48)(self._read_vector_tile)
        self._get_relief_tile = lru_cache(12)(self._read_relief_tile)

    def get_polylines(self, layer: MapLayer, box: BoundingBox, tolerance: float) -> Polylines:
        """Return `layer` clipped to `box`, at the level of detail for a pixel size of `tolerance`."""
        level_index, level = _select_level(VECTOR_LEVELS, tolerance)
        min_size = 1.5 * tolerance if layer.is_filled else 0
        polylines = Polylines.concatenate(
            [
                self._get_vector_tile(level_index, column % level.tiles_per_side, row)[layer]
                .translate_x(column // level.tiles_per_side)
                .select_intersecting(box, min_size)
                for column, row in _iterate_tiles(box, level)
            ]
        )
        return polylines.clip_rings(box) if layer.is_filled else polylines.clip_lines(box)

    def get_shapes(self, layer: MapLayer, box: tuple[float, float, float, float], tolerance: float) -> list[FloatArray]:
        """Return the result of `get_polylines`, simplified to `tolerance`, as one (n, 2) array per polyline."""
        return list(self.get_polylines(layer, BoundingBox(*box), tolerance).simplify(tolerance))

    def render_relief(self, box: BoundingBox, size_pixels: int) -> Image.Image:
        """Render the land relief of a square `box` inside the unit square. Sea pixels are undefined."""
        scale = size_pixels / (box.right - box.left)
        level_index, level = _select_level(RELIEF_LEVELS, 1 / scale)
        image = Image.new("RGB", (size_pixels, size_pixels), (226, 230, 214))
        for column, row in _iterate_tiles(box, level):
            corner, origin = np.array([column, row] * 2) / level.tiles_per_side, np.array(box[:2] * 2)
            overlap = np.clip(box, corner, corner + 1 / level.tiles_per_side)
            left, top, right, bottom = np.round((overlap - origin) * scale).astype(int).tolist()
            if (
                right > left
                and bottom > top
                and (tile_image := self._get_relief_tile(level_index, column % level.tiles_per_side, row))
            ):
                source_box = tuple(
                    ((overlap - corner) * level.tiles_per_side * level.tile_resolution + RELIEF_GUTTER).tolist()
                )
                image.paste(
                    tile_image.resize((right - left, bottom - top), Image.Resampling.BICUBIC, source_box), (left, top)
                )
        return image

    def _read_blob(self, name: str, index: int) -> bytes:
        start, end = self._arrays[f"{name}.starts"][index : index + 2]
        return self._arrays[f"{name}.values"][start:end].tobytes()

    def _read_vector_tile(self, level_index: int, column: int, row: int) -> list[Polylines]:
        level = VECTOR_LEVELS[level_index]
        layers = _decode_vector_tile(self._read_blob(f"outlines{level_index}", row * level.tiles_per_side + column))
        return [
            Polylines.from_lengths(
                (points / level.tile_resolution + (column, row)) / level.tiles_per_side, layer_lengths
            )
            for points, layer_lengths in layers
        ]

    def _read_relief_tile(self, level_index: int, column: int, row: int) -> Image.Image | None:
        data = self._read_blob(f"relief{level_index}", row * RELIEF_LEVELS[level_index].tiles_per_side + column)
        return WebPImagePlugin.WebPImageFile(io.BytesIO(data)).convert("RGB") if data else None


def _select_level(levels: tuple[DetailLevel, ...], tolerance: float) -> tuple[int, DetailLevel]:
    return next(
        (level_index, level) for level_index, level in enumerate(levels) if tolerance * level.max_world_pixels > 1
    )


def _iterate_tiles(box: BoundingBox, level: DetailLevel) -> Iterator[tuple[int, int]]:
    left, top, right, bottom = (edge * level.tiles_per_side for edge in box)
    rows = range(max(math.floor(top), 0), min(math.ceil(bottom), level.tiles_per_side))
    return product(range(math.floor(left), math.ceil(right)), rows)
