"""Nearest-neighbor search in a reference pack, by one descriptor or by several fused (Kleban et al., section 4)."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from geotagger_desktop.model.arrays import EMBEDDING, GIST, Descriptors, FloatArray, IntArray
from geotagger_desktop.packs.reference_pack import ReferencePack
from geotagger_desktop.packs.vector_index import compute_distances

BORDA_DEPTH = 120
NEAR_DUPLICATE_COSINE = 0.965
"""The minimum embedding cosine. Unrelated photos of bush or sea reach 0.96."""
NEAR_DUPLICATE_GIST_RATIO = 0.19
"""The maximum GIST distance over the query's L1 norm. Reframed views are near 0.10, unrelated ones over 0.20."""
FALLBACK_DESCRIPTORS = ("ehd", "htd", "cld")
"""Two or more of these replace GIST in a pack that lacks it. One alone gives false matches."""
NEAR_DUPLICATE_FALLBACK_RATIO = 0.3
"""The maximum distance as a fraction of the mean distance between random photos."""
NEAR_DUPLICATE_CANDIDATE_COUNT = 20
DISTINCT_PLACE_KM = 2.0
MAX_DISTANCE_RATIO = 0.7

type NeighborSearch = Callable[[str, FloatArray, int], tuple[IntArray, FloatArray]]
"""Maps a descriptor name, a query vector and a count to the nearest rows and their distances."""


@dataclass(frozen=True, slots=True)
class NearestNeighbors:
    """Rows of a pack with their scores, in descending order of score."""

    rows: IntArray
    scores: FloatArray

    @classmethod
    def select_top(cls, rows: IntArray, scores: FloatArray, count: int) -> NearestNeighbors:
        order = np.argsort(-scores, kind="stable")[:count]
        return cls(rows[order], scores[order])


def fuse_by_linear_sum(
    pack: ReferencePack, descriptors: Descriptors, count: int, search: NeighborSearch
) -> NearestNeighbors:
    """Return the `count` nearest rows by the mean over `descriptors` of the negated z-score of the distance."""
    depth = count if len(descriptors) == 1 else max(count, BORDA_DEPTH)
    rows = np.unique(np.concatenate([search(name, vector, depth)[0] for name, vector in descriptors.items()]))
    z_scores = []
    for name, vector in descriptors.items():
        mean, deviation = pack.get_distance_statistics(name)
        z_scores.append((mean - compute_distances(name, pack.get_vectors(name, rows), vector)) / deviation)
    return NearestNeighbors.select_top(rows, np.nanmean(z_scores, axis=0), count)


def fuse_by_borda_count(
    pack: ReferencePack, descriptors: Descriptors, count: int, search: NeighborSearch
) -> NearestNeighbors:
    """Return the top `count` rows. Each descriptor gives `BORDA_DEPTH` votes to its nearest row, then one fewer."""
    rankings = [search(name, vector, BORDA_DEPTH)[0] for name, vector in descriptors.items()]
    rows, row_indices = np.unique(np.concatenate(rankings), return_inverse=True)
    votes = np.concatenate([BORDA_DEPTH - np.arange(len(ranking)) for ranking in rankings])
    return NearestNeighbors.select_top(rows, np.bincount(row_indices, votes).astype(np.float64), count)


FUSION_METHODS: Mapping[str, Callable[[ReferencePack, Descriptors, int, NeighborSearch], NearestNeighbors]] = {
    "sum": fuse_by_linear_sum,
    "borda": fuse_by_borda_count,
}


def get_descriptor_groups(pack: ReferencePack) -> list[tuple[str, ...]]:
    """Return the groups of descriptor names by which `pack` is searched, most accurate first."""
    fallbacks = () if GIST in pack.indexes else tuple(name for name in FALLBACK_DESCRIPTORS if name in pack.indexes)
    return [(name,) for name in (EMBEDDING, GIST) if name in pack.indexes] + ([fallbacks] if fallbacks[1:] else [])


def find_near_duplicate(pack: ReferencePack, descriptors: Descriptors, exclude: Collection[str] = ()) -> int | None:
    """Return the row of a located reference photo that shows the same view, or None.

    Skies and plates look the same everywhere, so the match must also pass a ratio test against photos from elsewhere.
    """
    for names in get_descriptor_groups(pack):
        if not all(name in descriptors for name in names):
            continue
        rows, relative_distances = _rank_candidates(pack, {name: descriptors[name] for name in names}, exclude)
        has_position = np.isfinite(pack.lats[rows])
        rows, relative_distances = rows[has_position], relative_distances[has_position]
        if len(rows) and relative_distances[0] < 1:
            competing_distances = relative_distances[
                pack.compute_distances_km(pack.get_point(rows[0]), rows) > DISTINCT_PLACE_KM
            ]
            if relative_distances[0] < MAX_DISTANCE_RATIO * competing_distances.min(initial=np.inf):
                return int(rows[0])
    return None


def _rank_candidates(
    pack: ReferencePack, descriptors: Descriptors, exclude: Collection[str]
) -> tuple[IntArray, FloatArray]:
    """Return rows, nearest first, and their distances as a fraction of the near-duplicate threshold."""
    if len(descriptors) == 1:
        ((name, vector),) = descriptors.items()
        rows, relative_distances = pack.find_nearest(name, vector, NEAR_DUPLICATE_CANDIDATE_COUNT, exclude)
        return rows, relative_distances / (
            1 - NEAR_DUPLICATE_COSINE if name == EMBEDDING else NEAR_DUPLICATE_GIST_RATIO * np.abs(vector).sum() + 1e-9
        )
    rows = fuse_by_linear_sum(
        pack, descriptors, NEAR_DUPLICATE_CANDIDATE_COUNT, partial(pack.find_nearest, exclude=exclude)
    ).rows
    ratios = [
        compute_distances(name, pack.get_vectors(name, rows), query) / pack.get_distance_statistics(name)[0]
        for name, query in descriptors.items()
    ]
    nearest = NearestNeighbors.select_top(rows, -np.mean(ratios, axis=0), len(rows))
    return nearest.rows, -nearest.scores / NEAR_DUPLICATE_FALLBACK_RATIO
