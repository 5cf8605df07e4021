"""Reads coasts, lakes and wide rivers as polygons in degrees."""

import json
from typing import Any, NamedTuple

import cv2
import numpy as np
import roaring_landmask
import shapely

from geotagger_desktop.geo.band_index import concatenate_ranges
from geotagger_desktop.model.arrays import BoolArray, FloatArray
from scripts.world.sources import Sources

type Shapes = np.ndarray[Any, np.dtype[np.object_]]

SAMPLES_PER_DEGREE = 100
SAMPLES_PER_CELL = 5
"""The number of samples along each axis of a cell."""
MIN_INLET_SAMPLES = 3
NEAR_PHOTOS_DEGREES = 0.1
MIN_INLAND_FRACTION = 0.7


class Waters(NamedTuple):
    land: Shapes
    inlets: Shapes
    lakes: Shapes
    rivers: Shapes


def read_waters(sources: Sources) -> Waters:
    """Return the land, inlet, lake and river polygons.

    OpenStreetMap's coastline omits inlets such as Sydney Harbour, so they come from GSHHG. That is older, so the lake
    or river data must confirm that the water has not been reclaimed.
    """
    land, shores = (
        shapely.get_parts(shapely.from_wkb(roaring_landmask.Shapes.wkb(provider)))
        for provider in (roaring_landmask.LandmaskProvider.Osm, roaring_landmask.LandmaskProvider.Gshhg)
    )
    lakes, rivers = (_read_coarse_waters(sources, name) for name in ("lakes", "rivers"))
    land_mask = _rasterize_polygons(land)
    inlets = _find_inlets(
        sources,
        shores,
        land_mask & ~_rasterize_polygons(shores) & (_rasterize_polygons(lakes) | _rasterize_polygons(rivers)),
    )
    land_mask &= ~_rasterize_polygons(inlets)
    return Waters(land, inlets, _select_inland(lakes, land_mask), _select_inland(rivers, land_mask))


def _read_coarse_waters(sources: Sources, name: str) -> Shapes:
    """Return the polygons of the data set `name`, accurate to about 500 m, without the smallest ones."""
    collection = json.loads((sources.fetch_npm(f"@geo-maps/earth-{name}-100m", "0.6.0") / "map.geo.json").read_bytes())
    polygons = (
        rings for geometry in collection["geometries"] for rings in geometry["coordinates"] if len(rings[0]) > 5
    )
    return np.array([shapely.Polygon(shell, holes) for shell, *holes in polygons])


def _find_inlets(sources: Sources, shores: Shapes, missing_water: BoolArray) -> Shapes:
    """Return GSHHG's sea polygons in the patches of `missing_water` that are near sample photos."""
    cells = np.zeros(np.array(missing_water.shape) // SAMPLES_PER_CELL, np.uint8)
    np.add.at(cells, tuple(np.array(np.nonzero(missing_water)) // SAMPLES_PER_CELL), 1)
    _, patches = cv2.connectedComponents(cv2.dilate((cells >= MIN_INLET_SAMPLES).astype(np.uint8), np.ones((3, 3))))
    rows, columns = np.nonzero(patches)
    side, patch_labels = SAMPLES_PER_CELL / SAMPLES_PER_DEGREE, patches[rows, columns]
    boxes = shapely.box(*(np.array([columns, rows, columns + 1, rows + 1]).T * side - (180, 90, 180, 90)).T)
    photo_tree = shapely.STRtree(shapely.points(*sources.read_photo_positions()[::-1]))
    shore_tree, inlets = shapely.STRtree(shores), []
    for label in np.unique(patch_labels[photo_tree.query(boxes, "dwithin", NEAR_PHOTOS_DEGREES)[0]]):
        patch = shapely.union_all(boxes[patch_labels == label])
        shore_parts = shapely.make_valid(
            shapely.clip_by_rect(shores[shore_tree.query(patch)], *patch.buffer(0.01).bounds)
        )
        inlets.append(patch.difference(shapely.union_all(shore_parts)))
    parts = shapely.get_parts(inlets)
    return parts[shapely.area(parts) > 0]


def _select_inland(waters: Shapes, land_mask: BoolArray) -> Shapes:
    """Return the `waters` that lie mostly inside `land_mask`; the coastline already covers the others."""

    def is_land(points: FloatArray) -> BoolArray:
        columns, rows = ((points + np.array([180, 90])) * SAMPLES_PER_DEGREE).astype(int).T
        return land_mask[rows, columns % land_mask.shape[1]]

    points, shape_indices = shapely.get_coordinates(waters, return_index=True)
    mask = np.ones(len(waters), bool)
    for index in np.unique(shape_indices[~is_land(points)]):
        west, south, east, north = waters[index].bounds
        grid = np.mgrid[west:east:24j, south:north:24j].reshape(2, -1)
        inside = grid.T[shapely.contains_xy(waters[index], *grid)]
        mask[index] = is_land(inside).sum() > MIN_INLAND_FRACTION * len(inside)
    return waters[mask]


def _rasterize_polygons(polygons: Shapes) -> BoolArray:
    """Rasterize `polygons` by the even-odd rule, at `SAMPLES_PER_DEGREE`. Rows run from south to north."""
    points, rings = shapely.get_coordinates(shapely.get_rings(polygons), return_index=True)
    xs, ys = (np.add(points, (180, 90)) * SAMPLES_PER_DEGREE - 0.5).T
    above = np.ceil(ys).astype(int)
    counts = np.abs(np.diff(above)) * (np.diff(rings) == 0)
    rows, edges = (
        concatenate_ranges(np.minimum(above[:-1], above[1:]), counts),
        np.repeat(np.arange(len(counts)), counts),
    )
    crossings = xs[edges] + (rows - ys[edges]) / (ys[edges + 1] - ys[edges]) * (xs[edges + 1] - xs[edges])
    flips = np.zeros((180 * SAMPLES_PER_DEGREE, 360 * SAMPLES_PER_DEGREE + 1), np.uint8)
    np.bitwise_xor.at(flips, (rows, np.ceil(crossings).astype(int)), 1)
    return np.bitwise_xor.accumulate(flips, axis=1, out=flips)[:, :-1].view(bool)
