"""The reference photos near a point, and their tags (Kleban et al., section 5.2)."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from geotagger_desktop.model.arrays import IntArray
from geotagger_desktop.model.distance import KM_PER_DEGREE
from geotagger_desktop.model.location import Point
from geotagger_desktop.packs.reference_pack import ReferencePack
from geotagger_desktop.packs.tags import count_owners

MIN_OWNER_COUNT = 40
"""A quadtree node with fewer owners is sparse."""
PAPER_RADIUS_KM = 7.0
MAX_NEIGHBORHOOD_KM = 25.0
"""The maximum distance of a local photo. Without it, a pack of one city would tag the whole world."""


@dataclass(frozen=True, slots=True)
class LocalTags:
    tags: IntArray
    """Tag ids in descending order of their owner count."""
    owner_counts: IntArray
    total_owner_count: int
    rows: IntArray
    max_distance_km: float
    """The distance to the farthest photo in `rows`."""


def find_quadtree_rows(pack: ReferencePack, point: Point) -> IntArray:
    """Return the rows in the quadtree leaf of `point`, or in its first ancestor that is not sparse."""
    for node in pack.quadtree.get_path_to_root(int(pack.quadtree.find_leaves(*point))):
        rows = pack.quadtree.get_point_indices(node)
        if not _is_sparse(pack, rows):
            break
    return rows


def find_fixed_radius_rows(pack: ReferencePack, point: Point) -> IntArray:
    """Return the rows within the paper's fixed radius of `point`."""
    return pack.find_rows_within(point, PAPER_RADIUS_KM)


def find_neighborhood_rows(pack: ReferencePack, point: Point, radius_km: float = 0.0) -> IntArray:
    """Return the rows of the smallest neighbourhood of `point` that is not sparse.

    It covers at least `radius_km`, the uncertainty of `point`, and at most `MAX_NEIGHBORHOOD_KM`.
    """
    if radius_km > MAX_NEIGHBORHOOD_KM:
        return np.zeros(0, np.int32)
    tree = pack.quadtree
    for node in tree.get_path_to_root(int(tree.find_leaves(*point))):
        height_km = 180 * KM_PER_DEGREE / 2 ** int(tree.depths[node])
        if height_km > MAX_NEIGHBORHOOD_KM / 2:
            break
        if height_km >= 2 * radius_km and not _is_sparse(pack, tree.get_point_indices(node)):
            return tree.get_point_indices(node)
    # The point may lie at the edge of a cell this large, so a circle replaces the cell.
    rows = pack.find_rows_within(point, MAX_NEIGHBORHOOD_KM)
    distances_km = pack.compute_distances_km(point, rows)
    order = np.argsort(distances_km, kind="stable")
    _, first_owner_indices = np.unique(pack.owners[rows[order]], return_index=True)
    if len(first_owner_indices) <= MIN_OWNER_COUNT:
        return rows
    return rows[distances_km <= max(radius_km, distances_km[order[np.sort(first_owner_indices)[MIN_OWNER_COUNT - 1]]])]


def count_local_tags(
    pack: ReferencePack, point: Point, radius_km: float = 0.0, exclude: Collection[str] = ()
) -> LocalTags:
    """Count each tag's owners near `point`, ignoring duplicates of the photo with the duplicate keys `exclude`."""
    rows = np.setdiff1d(find_neighborhood_rows(pack, point, radius_km), pack.find_duplicate_rows(exclude))
    tags, owner_counts = count_owners(pack.tags.take_rows(rows), pack.owners[rows])
    order = np.argsort(-owner_counts, kind="stable")
    max_distance_km = float(pack.compute_distances_km(point, rows).max(initial=0))
    return LocalTags(tags[order], owner_counts[order], len(np.unique(pack.owners[rows])), rows, max_distance_km)


def _is_sparse(pack: ReferencePack, rows: IntArray) -> bool:
    return len(np.unique(pack.owners[rows])) < MIN_OWNER_COUNT
