"""Simplifies the base map's layers for each level of detail, and splits them into tiles."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import cv2
import numpy as np
import shapely

from geotagger_desktop.geo.base_map import VECTOR_LEVELS, DetailLevel, MapLayer, encode_vector_tile
from geotagger_desktop.geo.mercator import EQUATOR_KM
from geotagger_desktop.geo.polylines import BoundingBox, Polylines
from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray

TOLERANCE_PIXELS = 0.9
MIN_TOLERANCES_KM = {MapLayer.LAND: (0.02, 0.25), MapLayer.INLETS: (0.04, 0.04), MapLayer.LAKES: (0.05, 0.3)}
"""The minimum tolerance in kilometres: near sample photos, and elsewhere."""
DEFAULT_MIN_TOLERANCES_KM = (0.15, 0.3)
MIN_RING_SIDES = {MapLayer.LAND: 2.2, MapLayer.LAKES: 7, MapLayer.WIDE_RIVERS: 16}
"""A ring is kept if its area is at least that of a square with a side of this many tolerances."""
DEFAULT_MIN_RING_SIDE = 4
MIN_LAKE_KM = 0.9
"""The source represents smaller lakes only as triangles."""
PHOTO_GRID_SIZE = 2048
MAX_SEGMENT_POINTS = 500


def build_vector_tiles(
    layers: Iterable[tuple[MapLayer, int, Polylines]], photo_points: FloatArray
) -> list[list[bytes]]:
    """Return the encoded tiles of each level. Each level is simplified from the next finer one."""
    photo_mask = np.zeros((PHOTO_GRID_SIZE, PHOTO_GRID_SIZE), np.uint8)
    photo_mask[_compute_grid_cells(photo_points)] = 1
    photo_mask = cv2.dilate(photo_mask, np.ones((3, 3))).astype(bool)
    simplified: dict[tuple[int, MapLayer], list[Polylines]] = defaultdict(list)
    for layer, first_level, polylines in layers:
        for level_index in reversed(range(first_level, len(VECTOR_LEVELS))):
            polylines = _simplify_layer(polylines, layer, VECTOR_LEVELS[level_index], photo_mask)
            needs_smoothing = layer is MapLayer.LAKES and level_index == len(VECTOR_LEVELS) - 1
            simplified[level_index, layer].append(
                _smooth_rings(polylines, photo_mask) if needs_smoothing else polylines
            )
    tiles = [[{} for _ in range(level.tiles_per_side**2)] for level in VECTOR_LEVELS]
    for (level_index, layer), parts in simplified.items():
        level = VECTOR_LEVELS[level_index]
        for index, part in _split_into_tiles(Polylines.concatenate(parts), layer, level, 0, 0, level.tiles_per_side):
            tiles[level_index][index][layer] = part
    return [list(map(encode_vector_tile, values)) for values in tiles]


def _compute_grid_cells(points: FloatArray) -> tuple[IntArray, ...]:
    return tuple((points * PHOTO_GRID_SIZE).astype(int).clip(0, PHOTO_GRID_SIZE - 1).T)


def _simplify_layer(polylines: Polylines, layer: MapLayer, level: DetailLevel, photo_mask: BoolArray) -> Polylines:
    points, starts = polylines.points, np.flatnonzero(polylines.is_start)
    is_near_photos, units_per_km = (
        photo_mask[_compute_grid_cells(points)],
        np.cosh((points[:, 1] - 0.5) * 2 * np.pi) / EQUATOR_KM,
    )
    min_tolerances = np.where(is_near_photos, *MIN_TOLERANCES_KM.get(layer, DEFAULT_MIN_TOLERANCES_KM)) * units_per_km
    tolerances = np.maximum(min_tolerances, TOLERANCE_PIXELS / level.max_world_pixels)
    mask = np.ones(len(points), bool)
    if layer.is_filled:
        (x, y), (next_x, next_y) = points.T, points[polylines.next_indices].T
        areas = np.abs(np.add.reduceat((next_x - x) * (next_y + y), starts)) / 2
        sides = MIN_RING_SIDES.get(layer, DEFAULT_MIN_RING_SIDE) * np.minimum.reduceat(tolerances, starts)
        min_sides = np.maximum(sides, MIN_LAKE_KM * units_per_km[starts] * (layer is MapLayer.LAKES))
        mask = np.repeat(areas >= min_sides**2, np.diff(starts, append=len(points)))
    # Simplify in segments with fixed end points, each with its own tolerance.
    breaks = (
        polylines.is_start | np.diff(is_near_photos, prepend=False) | (np.arange(len(points)) % MAX_SEGMENT_POINTS == 0)
    )
    points, is_start, breaks, tolerances = (values[mask] for values in (points, polylines.is_start, breaks, tolerances))
    point_indices = np.repeat(np.arange(len(points)), 1 + np.roll(breaks, -1))
    segments = shapely.linestrings(points[point_indices], indices=(np.cumsum(breaks) - 1)[point_indices])
    simplified = shapely.simplify(segments, tolerances[breaks], preserve_topology=False)
    points, segment_indices = shapely.get_coordinates(simplified, return_index=True)
    return Polylines(points, (np.diff(segment_indices, prepend=-1) > 0) & is_start[breaks][segment_indices])


def _smooth_rings(rings: Polylines, photo_mask: BoolArray) -> Polylines:
    """Apply Chaikin's corner cutting to the points of `rings` that lie in `photo_mask`."""
    previous = np.argsort(rings.next_indices)
    is_near_photos = photo_mask[_compute_grid_cells(rings.points)]
    neighbor_offsets = (
        np.stack([rings.points[previous], rings.points[rings.next_indices]], axis=1) - rings.points[:, None]
    )
    points = rings.points[:, None] + neighbor_offsets * (0.25 * is_near_photos[:, None, None])
    doubled = Polylines(points.reshape(-1, 2), np.c_[rings.is_start, np.zeros_like(is_near_photos)].ravel())
    return doubled.select_points(np.c_[np.ones_like(is_near_photos), is_near_photos].ravel())


def _split_into_tiles(
    polylines: Polylines, layer: MapLayer, level: DetailLevel, column: int, row: int, span: int
) -> Iterator[tuple[int, tuple[IntArray, IntArray]]]:
    """Yield (tile index, (points, lengths)) for each non-empty tile, by recursive subdivision into quadrants."""
    box = BoundingBox(*np.array([column, row, column + span, row + span]) / level.tiles_per_side)
    intersecting = polylines.select_intersecting(box)
    clipped = intersecting.clip_rings(box) if layer.is_filled else intersecting.clip_lines(box)
    if not len(clipped):
        return
    if span == 1:
        rounded = (
            ((clipped.points * level.tiles_per_side - (column, row)) * level.tile_resolution).round().astype(np.int32)
        )
        mask = clipped.is_start | np.diff(rounded, axis=0, prepend=-1).any(axis=1)
        yield (
            row * level.tiles_per_side + column,
            (rounded[mask], np.diff(np.flatnonzero(clipped.is_start[mask]), append=mask.sum())),
        )
        return
    for dx, dy in np.ndindex(2, 2):
        yield from _split_into_tiles(clipped, layer, level, column + dx * span // 2, row + dy * span // 2, span // 2)
