"""Grid-based clustering of photo positions into non-overlapping markers."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from geotagger_desktop.geo.mercator import project_to_mercator
from geotagger_desktop.gui.map.viewport import TILE_SIZE
from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray
from geotagger_desktop.model.listing import ORIGINS, PhotoListing
from geotagger_desktop.model.location import LocationOrigin
from geotagger_desktop.model.photo import PhotoId

MARKER_SPACING = 50
"""The minimum Chebyshev distance between two markers, in pixels."""


@dataclass(frozen=True, eq=False)
class Pins:
    """Located photos as parallel arrays. `points` has shape (n, 2), in Mercator coordinates."""

    photo_ids: IntArray
    points: FloatArray
    is_estimated: BoolArray

    @classmethod
    def from_listing(cls, listing: PhotoListing) -> Self:
        rows = listing.photos.compress(listing.photos["origin"] > 0)
        is_estimated = rows["origin"] == ORIGINS.index(LocationOrigin.ESTIMATED)
        return cls(np.ascontiguousarray(rows["id"]), project_to_mercator(rows["lat"], rows["lon"]), is_estimated)

    def get_selection_mask(self, ids: Collection[PhotoId]) -> BoolArray:
        return np.isin(self.photo_ids, np.fromiter(ids, np.int64, len(ids)))


@dataclass(frozen=True, eq=False)
class Clusters:
    """The clusters of `pins` at one zoom, sorted from north to south, which is the painting order."""

    pins: Pins
    zoom: float
    cluster_indices: IntArray
    cover_indices: IntArray
    """The pin that supplies each cluster's thumbnail and position, so that a marker is always at a real photo."""
    points: FloatArray
    counts: IntArray
    estimate_counts: IntArray

    @classmethod
    def from_pins(cls, pins: Pins, zoom: float) -> Self:
        column_count = max(int(TILE_SIZE * 2**zoom / MARKER_SPACING), 3)
        cells = (pins.points * column_count).astype(np.int64)
        keys = cells[:, 1] * column_count + cells[:, 0] % column_count
        order = np.argsort(keys, kind="stable")
        cell_keys, first_indices, sizes = np.unique(keys[order], return_index=True, return_counts=True)
        median_pins = order[first_indices + sizes // 2]
        parents = _merge_cells(sizes, *_find_overlapping_cells(cell_keys, pins.points[median_pins], column_count))
        root_cells = np.flatnonzero(parents == np.arange(len(parents)))
        root_cells = root_cells[np.argsort(pins.points[median_pins[root_cells], 1], kind="stable")]
        root_indices, cluster_indices = np.empty(len(parents), np.int64), np.empty(len(keys), np.int64)
        root_indices[root_cells] = np.arange(len(root_cells))
        cluster_indices[order] = np.repeat(root_indices[parents], sizes)
        counts, estimate_counts = (
            np.bincount(indices, minlength=len(root_cells))
            for indices in (cluster_indices, cluster_indices[pins.is_estimated])
        )
        return cls(
            pins,
            zoom,
            cluster_indices,
            median_pins[root_cells],
            pins.points[median_pins[root_cells]],
            counts,
            estimate_counts,
        )

    def get_pin_indices(self, cluster_index: int) -> IntArray:
        return np.flatnonzero(self.cluster_indices == cluster_index)

    def get_photo_ids(self, cluster_index: int) -> list[PhotoId]:
        photo_ids: list[PhotoId] = self.pins.photo_ids[self.get_pin_indices(cluster_index)].tolist()
        return photo_ids

    def apply_selection(self, selected: BoolArray) -> tuple[IntArray, IntArray]:
        """Return each cluster's number of `selected` pins, and cover indices that prefer a selected pin."""
        selected_indices = np.flatnonzero(selected)[::-1]
        cover_indices = self.cover_indices.copy()
        cover_indices[self.cluster_indices[selected_indices]] = selected_indices
        counts = np.bincount(self.cluster_indices[selected_indices], minlength=len(cover_indices))
        return counts, np.where(selected[self.cover_indices], self.cover_indices, cover_indices)


def _find_overlapping_cells(keys: IntArray, points: FloatArray, column_count: int) -> tuple[IntArray, IntArray]:
    """Return the index pairs of adjacent cells whose markers would overlap, in both orders."""
    rows, cell_columns = np.divmod(keys, column_count)
    pairs = []
    for row_offset, column_offset in [(0, 1), *product([1], (-1, 0, 1))]:
        neighbor_keys = (rows + row_offset) * column_count + (cell_columns + column_offset) % column_count
        neighbors = np.searchsorted(keys, neighbor_keys).clip(max=len(keys) - 1)
        cells = np.flatnonzero(keys[neighbors] == neighbor_keys)
        offsets = points[cells] - points[neighbors[cells]]
        cells = cells[(np.abs(offsets - np.round(offsets)) < 1 / column_count).all(axis=1)]
        pairs += [(cells, neighbors[cells]), (neighbors[cells], cells)]
    first, second = map(np.concatenate, zip(*pairs, strict=True))
    return first, second


def _merge_cells(sizes: IntArray, cells: IntArray, neighbors: IntArray) -> IntArray:
    """Return each cell's parent. In each round, locally largest cells absorb their unmerged neighbors."""
    # Ties are broken randomly; index order would need O(n) rounds for a line of equal cells.
    weights = sizes + np.random.default_rng(0).random(len(sizes))
    parents = np.arange(len(sizes))
    while len(cells):
        is_dominated = np.zeros(len(sizes), bool)
        is_dominated[cells[weights[cells] < weights[neighbors]]] = True
        is_merging = ~is_dominated[cells]
        parents[neighbors[is_merging]] = cells[is_merging]
        is_root = parents == np.arange(len(sizes))
        is_unresolved = is_root[cells] & is_root[neighbors]
        cells, neighbors = cells[is_unresolved], neighbors[is_unresolved]
    return parents
