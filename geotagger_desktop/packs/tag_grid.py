"""The grid of Subramanian et al.: each cell's most frequent tags, and the spread of each tag beyond that cell."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from geotagger_desktop.geo.quadtree import Quadtree
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.distance import wrap_longitude
from geotagger_desktop.packs.columns import RaggedArray
from geotagger_desktop.packs.format import Column, PackDirectory
from geotagger_desktop.packs.tags import find_unique_pairs

PAPER_CAPACITY = 10_000
PAPER_PHOTO_COUNT = 8_500_000
MIN_CAPACITY = 50
TOP_TAG_COUNT = 20
ALPHA = 10.0
"""The penalty per degree between two cells. The paper gives no value; this one was best on held-out owners."""
MAX_BATCH_COMPARISONS = 100_000
"""Bounds the memory of computing the distances between the cells that share a tag."""


@dataclass(frozen=True, slots=True)
class TagGrid:
    """Tag spreads per cell.

    `cells.values` and both spread arrays are parallel, with one entry per top tag of a cell.
    """

    tree: Quadtree
    cells: RaggedArray
    """For each tag, the leaves that have it among their top 20."""
    plain_spreads: FloatArray
    """Equation 1."""
    distance_spreads: FloatArray
    """Equation 2."""

    @classmethod
    def build(
        cls, lats: FloatArray, lons: FloatArray, owners: IntArray, tags: RaggedArray, tag_count: int, capacity: int
    ) -> Self:
        tree = Quadtree.build(lats, lons, capacity)
        ordered_tags = tags.take_rows(tree.order)
        row_cells = tree.find_leaves(lats[tree.order], lons[tree.order])
        pairs, occurrence_pairs = np.unique(
            ordered_tags.values.astype(np.int64) * len(tree) + np.repeat(row_cells, ordered_tags.lengths),
            return_inverse=True,
        )
        pair_tags, pair_cells = np.divmod(pairs, len(tree))
        # An occurrence is one owner's use of a tag in a cell, however many photos carry it.
        n11 = np.bincount(find_unique_pairs(occurrence_pairs, np.repeat(owners[tree.order], ordered_tags.lengths))[0])
        top_pairs = _select_top_pairs(pair_cells, n11, np.bincount(occurrence_pairs))
        n11_n01 = np.bincount(pair_cells, n11)[pair_cells[top_pairs]]
        n10 = np.bincount(pair_tags, n11)[pair_tags[top_pairs]] - n11[top_pairs]

        south, west, north, east = tree.get_bounds(pair_cells)
        pair_lats, pair_lons = (south + north) / 2, (west + east) / 2
        pairs_by_tag = RaggedArray.from_lengths(np.arange(len(pairs)), np.bincount(pair_tags, minlength=tag_count))
        weighted_n10 = np.zeros(len(top_pairs))
        batch_numbers = np.cumsum(pairs_by_tag.lengths[pair_tags[top_pairs]]) // MAX_BATCH_COMPARISONS
        batch_starts = np.flatnonzero(np.diff(batch_numbers, prepend=-1)).tolist()
        for start, end in pairwise([*batch_starts, len(top_pairs)]):
            batch = top_pairs[start:end]
            same_tag_pairs = pairs_by_tag.take_rows(pair_tags[batch])
            source_pairs, target_pairs = np.repeat(batch, same_tag_pairs.lengths), same_tag_pairs.values
            degrees = np.hypot(
                pair_lats[source_pairs] - pair_lats[target_pairs],
                wrap_longitude(pair_lons[source_pairs] - pair_lons[target_pairs]),
            )
            weighted_n10[start:end] = np.bincount(same_tag_pairs.value_rows, n11[target_pairs] * ALPHA * degrees)

        cells = RaggedArray.from_lengths(
            pair_cells[top_pairs].astype(np.int32), np.bincount(pair_tags[top_pairs], minlength=tag_count)
        )
        return cls(tree, cells, (n11_n01 + n10) / n11[top_pairs], (n11_n01 + weighted_n10) / n11[top_pairs])

    @classmethod
    def from_directory(cls, directory: PackDirectory) -> Self:
        tree = Quadtree.from_arrays(directory, "grid.")
        return cls(tree, directory.get_ragged("grid_tags"), directory["plain_spreads"], directory["distance_spreads"])

    def to_columns(self) -> dict[str, Column]:
        spreads = {"plain_spreads": self.plain_spreads, "distance_spreads": self.distance_spreads}
        return {**self.tree.to_arrays("grid."), "grid_tags": self.cells, **spreads}


def compute_cell_capacity(photo_count: int) -> int:
    """Return the paper's cell capacity, scaled so that a pack of `photo_count` photos has about as many cells."""
    return min(max(PAPER_CAPACITY * photo_count // PAPER_PHOTO_COUNT, MIN_CAPACITY), PAPER_CAPACITY)


def _select_top_pairs(cells: IntArray, owner_counts: IntArray, photo_counts: IntArray) -> IntArray:
    """Return the sorted indices of each cell's top (tag, cell) pairs by owner count, and then by photo count."""
    order = np.lexsort((-photo_counts, -owner_counts, cells))
    ranks = np.arange(len(order)) - np.searchsorted(cells[order], cells[order])
    return np.sort(order[ranks < TOP_TAG_COUNT])
