"""A quadtree over latitude and longitude, stored in flat arrays so that it can be memory-mapped.

Each point has a Morton key, which interleaves the bits of its latitude and longitude. A node is a range of keys, so
finding a leaf is one binary search, and the points of a node are contiguous in `order`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray

KEY_DEPTH = 26
"""A cell at this depth is under a metre wide."""
ROOT_NODE = 0
NO_NODE = -1

_INTERLEAVE_MASKS = (
    (16, 0x0000FFFF0000FFFF),
    (8, 0x00FF00FF00FF00FF),
    (4, 0x0F0F0F0F0F0F0F0F),
    (2, 0x3333333333333333),
    (1, 0x5555555555555555),
)


def compute_morton_keys(lats: ArrayLike, lons: ArrayLike) -> IntArray:
    """Return the int64 Morton key of each position, with `KEY_DEPTH` bits per axis."""

    def spread_bits(fractions: FloatArray) -> IntArray:
        bits: IntArray = np.clip(fractions * 2**KEY_DEPTH, 0, 2**KEY_DEPTH - 1).astype(np.int64)
        for shift, mask in _INTERLEAVE_MASKS:
            bits = (bits | bits << shift) & mask
        return bits

    north, east = np.asarray(lats, dtype=np.float64) + 90, np.asarray(lons, dtype=np.float64) + 180
    return spread_bits(north / 180) << 1 | spread_bits(east / 360)


@dataclass(frozen=True, eq=False)
class Quadtree:
    """A quadtree whose nodes are numbered breadth-first and whose leaves tile the world.

    The field names are pack column names.
    """

    parents: IntArray
    """The parent of each node, or `NO_NODE` for the root."""
    first_children: IntArray
    """The first of four consecutive children (south-west, south-east, north-west, north-east), or `NO_NODE`."""
    depths: IntArray
    cells: IntArray
    """Each node's row and column in the grid of its depth."""
    starts: IntArray
    counts: IntArray
    """A node contains the points `order[start : start + count]`."""
    order: IntArray
    leaves: IntArray
    leaf_keys: IntArray
    """The first key of each of `leaves`, ascending."""

    @classmethod
    def build(
        cls,
        lats: ArrayLike,
        lons: ArrayLike,
        max_leaf_size: int,
        max_depth: int = 18,
        count_mask: BoolArray | None = None,
    ) -> Self:
        """Build a tree by splitting each node that has more than `max_leaf_size` points, down to `max_depth`.

        If `count_mask` is given, only the points that it selects count. Points with a NaN position are in no node.
        """
        finite_indices = np.flatnonzero(np.isfinite(lats) & np.isfinite(lons))
        keys = compute_morton_keys(np.asarray(lats)[finite_indices], np.asarray(lons)[finite_indices])
        key_order = np.argsort(keys, kind="stable")
        keys, order = keys[key_order], finite_indices[key_order]
        cumulative_counts = np.arange(len(keys) + 1) if count_mask is None else np.r_[0, np.cumsum(count_mask[order])]

        levels: list[tuple[IntArray, ...]] = []
        first_keys, parents, cells = np.zeros(1, np.int64), np.full(1, NO_NODE), np.zeros((1, 2), np.int64)
        node_count = 0
        while len(first_keys):
            depth = len(levels)
            key_span = 4 ** (KEY_DEPTH - depth)
            starts = np.searchsorted(keys, first_keys)
            counts = np.searchsorted(keys, first_keys + key_span) - starts
            masked_counts = cumulative_counts[starts + counts] - cumulative_counts[starts]
            split_indices = np.flatnonzero((masked_counts > max_leaf_size) & (depth < min(max_depth, KEY_DEPTH)))
            first_children = np.full(len(starts), NO_NODE)
            first_children[split_indices] = node_count + len(starts) + 4 * np.arange(len(split_indices))
            levels.append((first_keys, parents, first_children, np.full(len(starts), depth), cells, starts, counts))
            parents = np.repeat(node_count + split_indices, 4)
            first_keys = (first_keys[split_indices, None] + key_span // 4 * np.arange(4)).ravel()
            cells = (2 * cells[split_indices, None] + np.array([(0, 0), (0, 1), (1, 0), (1, 1)])).reshape(-1, 2)
            node_count += len(starts)

        first_keys, *columns = map(np.concatenate, zip(*levels, strict=True))
        leaves = np.flatnonzero(columns[1] == NO_NODE)
        leaves = leaves[np.argsort(first_keys[leaves])]
        int32_columns = [column.astype(np.int32) for column in (*columns, order, leaves)]
        return cls(*int32_columns, leaf_keys=first_keys[leaves])  # type: ignore[misc]

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], prefix: str = "quadtree_") -> Self:
        return cls(**{field.name: arrays[prefix + field.name] for field in fields(cls)})

    def to_arrays(self, prefix: str = "quadtree_") -> dict[str, NDArray[Any]]:
        return {prefix + field.name: getattr(self, field.name) for field in fields(self)}

    def __len__(self) -> int:
        return len(self.parents)

    def find_leaves(self, lats: ArrayLike, lons: ArrayLike) -> IntArray:
        nodes: IntArray = self.leaves[
            np.searchsorted(self.leaf_keys, compute_morton_keys(lats, lons), side="right") - 1
        ]
        return nodes

    def get_parents(self, nodes: ArrayLike) -> IntArray:
        return np.asarray(self.parents[np.asarray(nodes)])

    def get_path_to_root(self, node: int) -> list[int]:
        """Return `node` and its ancestors, ending with the root."""
        nodes = [int(node)]
        while nodes[-1] != ROOT_NODE:
            nodes.append(int(self.parents[nodes[-1]]))
        return nodes

    def find_enclosing_nodes(self, lats: ArrayLike, lons: ArrayLike, min_count: int) -> IntArray:
        """Return for each position the smallest enclosing node with at least `min_count` points, or the root."""
        nodes = self.find_leaves(lats, lons)
        while (is_too_small := (self.counts[nodes] < min_count) & (nodes != ROOT_NODE)).any():
            nodes = np.where(is_too_small, self.parents[nodes], nodes)
        return nodes

    def get_point_indices(self, node: int) -> IntArray:
        """Return the points of `node`, as indices into the arrays passed to `build`."""
        return self.order[self.starts[node] : self.starts[node] + self.counts[node]]

    def get_bounds(self, nodes: ArrayLike) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
        """Return the south, west, north and east edges of `nodes` in degrees."""
        nodes = np.asarray(nodes)
        height = 180 / 2.0 ** self.depths[nodes]
        south, west = self.cells[nodes, 0] * height - 90, self.cells[nodes, 1] * 2 * height - 180
        return south, west, south + height, west + 2 * height
