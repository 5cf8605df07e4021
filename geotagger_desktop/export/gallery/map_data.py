"""The gallery's vector map: a world overview, detailed regions around the photos, and place labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from geotagger_desktop.export.gallery.street_data import build_street_tiles
from geotagger_desktop.export.gallery.svg_paths import format_svg_path
from geotagger_desktop.geo.base_map import MapLayer
from geotagger_desktop.geo.mercator import find_narrowest_span, project_to_mercator
from geotagger_desktop.geo.place_table import PlaceKind
from geotagger_desktop.geo.polylines import BoundingBox
from geotagger_desktop.geo.tile_archive import TileArchive
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.location import Point
from geotagger_desktop.packs.world import WorldPack

WORLD_SIZE = 2**24
"""The side of the Mercator square, in the integer units of the path data."""
REGION_PIXELS = 2000
MIN_REGION_WIDTH, MAX_DETAILED_WIDTH = 0.002, 0.04
MAX_LABELS_PER_REGION = 250
MAX_DETAIL_REGION_COUNT = 40
_OVERVIEW_LAYERS = (MapLayer.LAND, MapLayer.LAKES, MapLayer.BORDERS)
_DETAIL_LAYERS = (*_OVERVIEW_LAYERS, MapLayer.INLETS, MapLayer.WIDE_RIVERS, MapLayer.RIVERS, MapLayer.MAIN_ROADS)


def build_map_data(
    world: WorldPack, archives: Sequence[TileArchive], points: Sequence[Point | None]
) -> dict[str, Any] | None:
    """Return the JSON data for map.js, or None if `points` has no position.

    The world is centered on the photos, so that the antimeridian never separates them.
    """
    if not (located_points := [point for point in points if point]):
        return None
    positions = project_to_mercator(*zip(*located_points, strict=True))
    west_edge = sum(find_narrowest_span(positions[:, 0])) / 2 - 0.5
    positions = _wrap_positions(west_edge, positions)
    boxes = [BoundingBox(west_edge, 0.0, west_edge + 1, 1.0), *_compute_regions(positions)]
    scaled_positions = iter((positions * WORLD_SIZE).round(2).tolist())
    return {
        "worldSize": WORLD_SIZE,
        "points": [next(scaled_positions) if point else None for point in points],
        "regions": [_build_region(world, box) for box in boxes],
        "streets": list(build_street_tiles(archives, positions)),
        "labels": _build_labels(world, west_edge, boxes),
    }


def _compute_regions(positions: FloatArray) -> list[BoundingBox]:
    """Return boxes around all `positions` (N, 2; unit Mercator), then small ones around the densest cells."""
    low, high = positions.min(axis=0), positions.max(axis=0)
    width = max(4 * float((high - low).max()), MIN_REGION_WIDTH)
    cells, counts = np.unique(np.floor(positions / MIN_REGION_WIDTH), axis=0, return_counts=True)
    densest_centers = (cells[np.argsort(-counts)[:MAX_DETAIL_REGION_COUNT]] + 0.5) * MIN_REGION_WIDTH
    overview_boxes = [_build_square((low + high) / 2, value) for value in (4 * width, width) if value < 1]
    return overview_boxes + [
        _build_square(center, 2 * MIN_REGION_WIDTH) for center in densest_centers if width > 10 * MIN_REGION_WIDTH
    ]


def _build_square(center: FloatArray, width: float) -> BoundingBox:
    x, y = center.tolist()
    return BoundingBox(x - width / 2, max(y - width / 2, 0), x + width / 2, min(y + width / 2, 1))


def _build_region(world: WorldPack, box: BoundingBox) -> dict[str, Any]:
    left, top, right, bottom = box
    layers = _DETAIL_LAYERS if right - left < MAX_DETAILED_WIDTH else _OVERVIEW_LAYERS
    shapes = {layer: world.base_map.get_shapes(layer, box, (right - left) / REGION_PIXELS) for layer in layers}
    return {
        "box": [round(value * WORLD_SIZE) for value in (left, top, right - left, bottom - top)],
        "layers": {
            layer.name.lower(): "".join(format_svg_path(shape * WORLD_SIZE) for shape in layer_shapes)
            for layer, layer_shapes in shapes.items()
        },
    }


def _build_labels(world: WorldPack, west_edge: float, boxes: Sequence[BoundingBox]) -> list[tuple[str, int, int]]:
    """Return (name, x, y) by descending importance, since the page drops a label that overlaps an earlier one."""
    gazetteer = world.gazetteer
    rows = np.flatnonzero(np.isin(gazetteer.kinds, (PlaceKind.TOWN, PlaceKind.DISTRICT, PlaceKind.LANDMARK)))
    rows = rows[np.argsort(-gazetteer.importance[rows])]
    positions = _wrap_positions(west_edge, project_to_mercator(gazetteer.lats[rows], gazetteer.lons[rows]))
    masks = (((positions >= box[:2]) & (positions <= box[2:])).all(axis=1) for box in boxes)
    selected_indexes = np.unique(np.concatenate([np.flatnonzero(mask)[:MAX_LABELS_PER_REGION] for mask in masks]))
    return [
        (
            gazetteer.names[int(rows[index])],
            round(positions[index, 0] * WORLD_SIZE),
            round(positions[index, 1] * WORLD_SIZE),
        )
        for index in selected_indexes
    ]


def _wrap_positions(west_edge: float, positions: FloatArray) -> FloatArray:
    """Return `positions` (N, 2) with x wrapped into [`west_edge`, `west_edge` + 1)."""
    return np.column_stack(((positions[:, 0] - west_edge) % 1 + west_edge, positions[:, 1]))
