"""Geolocation by tags (Subramanian et al.): the best grid cell, then the best photo in that cell."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.distance import from_unit_vectors, to_unit_vectors
from geotagger_desktop.model.location import Point
from geotagger_desktop.packs.columns import RaggedArray
from geotagger_desktop.packs.reference_pack import ReferencePack

MIN_OWNER_COUNT = 3
"""A tag with fewer distinct owners is no evidence of a place."""
MIN_RADIUS_KM = 0.2
MAX_RADIUS_KM = 100.0
MAX_BACKGROUND_RATIO = 0.25
BACKGROUND_SAMPLE_SIZE = 2000


@dataclass(frozen=True, slots=True)
class TagLocationEstimate:
    point: Point
    radius_km: float
    """The distance that contains 80% of the owners who used `tags[0]`."""
    tags: tuple[str, ...]
    """The tags that support the position, most localized first."""
    owner_count: int
    """The number of owners who used `tags[0]`."""


def find_tag_ids(pack: ReferencePack, words: Iterable[str]) -> IntArray:
    """Return the sorted ids of the tags of `pack` that are named by any of `words`."""
    return np.unique(np.array([tag for word in words for tag in pack.find_tags(word)], np.int64))


def find_best_cell(pack: ReferencePack, tags: IntArray, spreads: FloatArray) -> int | None:
    """Return the cell with the greatest sum of 1 / spread over `tags`, or None where the paper picks at random."""
    cells = pack.grid.cells.take_rows(tags).values
    weights = 1 / RaggedArray(spreads, pack.grid.cells.starts).take_rows(tags).values
    return int(np.bincount(cells, weights).argmax()) if len(cells) else None


def find_best_photo(pack: ReferencePack, tags: IntArray, cell: int) -> int:
    """Return the row in `cell` whose tags have the highest Jaccard index with `tags`; on a tie, the most central."""
    rows = pack.grid.tree.get_point_indices(cell)
    photo_tags = pack.tags.take_rows(rows)
    shared_counts = np.bincount(photo_tags.value_rows, np.isin(photo_tags.values, tags), len(rows))
    jaccard_indices = shared_counts / (photo_tags.lengths + len(tags) - shared_counts)
    rows = rows[jaccard_indices == jaccard_indices.max()]
    lat, lon = from_unit_vectors(to_unit_vectors(pack.lats[rows], pack.lons[rows]).sum(axis=0))
    return int(rows[pack.compute_distances_km(Point(float(lat), float(lon)), rows).argmin()])


def predict_position(pack: ReferencePack, tags: IntArray, spreads: FloatArray) -> Point | None:
    """Return the position by the paper's method, or None. `spreads` is either of the grid's spread measures."""
    cell = find_best_cell(pack, tags, spreads)
    return None if cell is None else pack.get_point(find_best_photo(pack, tags, cell))


def locate_by_tags(pack: ReferencePack, words: Iterable[str]) -> TagLocationEstimate | None:
    """Return the predicted position if at least one of `words` is a tag that is local to it, and otherwise None.

    A regional pack finds a cell for "sunset" too. A tag therefore counts only if several owners used it, much nearer to
    the position than the pack's photos lie in general.
    """
    tags = find_tag_ids(pack, words)
    tags = tags[pack.tag_owner_counts[tags] >= MIN_OWNER_COUNT]
    point = predict_position(pack, tags, pack.grid.distance_spreads)
    if point is None:
        return None
    located_rows = pack.quadtree.order
    background_km = _compute_owner_radius_km(
        pack, point, located_rows[:: len(located_rows) // BACKGROUND_SAMPLE_SIZE + 1]
    )
    limit_km = min(MAX_RADIUS_KM, MAX_BACKGROUND_RATIO * background_km)
    radii = {tag: _compute_owner_radius_km(pack, point, pack.tag_rows[tag]) for tag in tags.tolist()}
    local_tags = sorted((tag for tag, km in radii.items() if km <= limit_km), key=radii.__getitem__)
    if not local_tags:
        return None
    names = tuple(pack.get_tag_path(tag)[-1] for tag in local_tags)
    return TagLocationEstimate(
        point, max(radii[local_tags[0]], MIN_RADIUS_KM), names, int(pack.tag_owner_counts[local_tags[0]])
    )


def _compute_owner_radius_km(pack: ReferencePack, point: Point, rows: IntArray) -> float:
    """Return the distance from `point` that contains 80% of `rows`, with equal total weight per owner."""
    rows = rows[np.isfinite(pack.lats[rows])]
    _, owner_indices, photo_counts = np.unique(pack.owners[rows], return_inverse=True, return_counts=True)
    if len(photo_counts) < MIN_OWNER_COUNT:
        return np.inf
    return float(
        np.quantile(
            pack.compute_distances_km(point, rows), 0.8, weights=1 / photo_counts[owner_indices], method="inverted_cdf"
        )
    )
