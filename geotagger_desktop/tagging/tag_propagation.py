"""Propagating tags from reference photos that are nearby, similar or both (Kleban et al., section 5).

Kernels over hundreds of dimensions underflow, so probabilities are kept as logarithms. `region_rows` are the pack's
rows in the geographic neighborhood of the query.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from geotagger_desktop.model.arrays import EMBEDDING, GIST, Descriptors, FloatArray, IntArray
from geotagger_desktop.model.location import Point
from geotagger_desktop.packs.columns import RaggedArray
from geotagger_desktop.packs.neighborhood import find_neighborhood_rows
from geotagger_desktop.packs.reference_pack import ReferencePack
from geotagger_desktop.packs.tags import count_owners

BANDWIDTHS = {"ehd": 4.5, "htd": 6.0, "cld": 2.35, GIST: 12.0, "sift": 18.2, EMBEDDING: 100.0}
"""The kernel bandwidth of each descriptor. All but the embedding's are from the paper."""
NEIGHBOR_COUNT = 120
MAX_COMPARED_COUNT = 2000
BLEND_VISUAL_WEIGHT = 0.5


@dataclass(frozen=True, slots=True)
class TagScores:
    """A pack's tags with their scores, in descending order."""

    tag_ids: IntArray
    log_scores: FloatArray

    @classmethod
    def from_unsorted(cls, tag_ids: IntArray, log_scores: FloatArray) -> Self:
        order = np.argsort(-log_scores, kind="stable")
        return cls(tag_ids[order], log_scores[order])

    @property
    def scores(self) -> FloatArray:
        return np.exp(self.log_scores)

    def get_log_scores(self, tag_ids: IntArray) -> FloatArray:
        """Return the log score of each of the unique `tag_ids`, or minus infinity if it has none."""
        log_scores = np.full(len(tag_ids), -np.inf)
        _, targets, sources = np.intersect1d(tag_ids, self.tag_ids, assume_unique=True, return_indices=True)
        log_scores[targets] = self.log_scores[sources]
        return log_scores


EMPTY_SCORES = TagScores(np.zeros(0, np.int32), np.zeros(0))


def compute_log_kernels(query: FloatArray, vectors: FloatArray, deviations: FloatArray, bandwidth: float) -> FloatArray:
    """Return the log Gaussian kernel (equation 4) between `query` and each of `vectors` (photos, dimension).

    Dimensions are divided by their standard `deviations`. The constant factor is omitted, because it cancels.
    """
    standardized = vectors - query
    standardized /= np.where(deviations > 0, deviations, np.inf)
    squared_distances: FloatArray = np.einsum("nd,nd->n", standardized, standardized).astype(np.float64)
    return squared_distances / (-2 * bandwidth)


def compute_log_posterior(photo_tags: RaggedArray, log_weights: FloatArray) -> tuple[IntArray, FloatArray]:
    """Return the sorted tag ids, and the log of the fraction of the photos' weight that has each (equation 4)."""
    order = np.argsort(photo_tags.values, kind="stable")
    tag_ids, start_indexes = np.unique(photo_tags.values[order], return_index=True)
    log_sums = np.logaddexp.reduceat(np.repeat(log_weights, photo_tags.lengths)[order], start_indexes)
    return tag_ids, log_sums - np.logaddexp.reduce(log_weights)


def score_geographic(pack: ReferencePack, region_rows: IntArray) -> TagScores:
    """Score each tag by the fraction of the region's owners who used it (equation 6)."""
    owner_ids = pack.owners[region_rows]
    tag_ids, owner_counts = count_owners(pack.tags.take_rows(region_rows), owner_ids)
    return TagScores.from_unsorted(tag_ids, np.log(owner_counts / len(np.unique(owner_ids))))


def score_dual(pack: ReferencePack, region_rows: IntArray, descriptors: Descriptors) -> TagScores:
    """Score each tag by the geometric mean of the descriptors' posteriors in the region.

    That ranks like the paper's product, and has the scale of `score_geographic`.
    """
    names = [
        name for name in _get_compared_names(pack, descriptors) if pack.indexes[name].has_vectors(region_rows).any()
    ]
    for name in names:
        region_rows = region_rows[pack.indexes[name].has_vectors(region_rows)]
    if not names or not len(region_rows):
        return EMPTY_SCORES
    rows = region_rows[:: len(region_rows) // MAX_COMPARED_COUNT + 1]
    _, owner_indexes, photo_counts = np.unique(pack.owners[rows], return_inverse=True, return_counts=True)
    photo_tags, log_posteriors = pack.tags.take_rows(rows), []
    for name in names:
        deviations = pack.indexes[name].largest_segment.deviations
        log_kernels = compute_log_kernels(descriptors[name], pack.get_vectors(name, rows), deviations, BANDWIDTHS[name])
        tag_ids, log_posterior = compute_log_posterior(photo_tags, log_kernels - np.log(photo_counts[owner_indexes]))
        log_posteriors.append(log_posterior)
    return TagScores.from_unsorted(tag_ids, np.mean(log_posteriors, axis=0))


def score_visual(pack: ReferencePack, descriptors: Descriptors) -> TagScores:
    """Score tags like `score_dual`, over the nearest neighbors by each descriptor at any position (equation 5)."""
    names = _get_compared_names(pack, descriptors)
    neighbor_rows = [pack.find_nearest(name, descriptors[name], NEIGHBOR_COUNT)[0] for name in names]
    return score_dual(pack, np.unique(np.concatenate(neighbor_rows)), descriptors) if names else EMPTY_SCORES


def score_smart(pack: ReferencePack, region_rows: IntArray, descriptors: Descriptors) -> TagScores:
    """Use the dual score for tags with high mutual information, and the geographic one for others (section 5.4)."""
    prior, dual = score_geographic(pack, region_rows), score_dual(pack, region_rows, descriptors)
    if not len(dual.tag_ids):
        return prior
    is_visual = np.isin(prior.tag_ids, pack.visual_tags)
    log_scores = np.where(is_visual, dual.get_log_scores(prior.tag_ids), prior.log_scores)
    return TagScores.from_unsorted(prior.tag_ids, log_scores)


def score_blend(pack: ReferencePack, region_rows: IntArray, descriptors: Descriptors) -> TagScores:
    """Average the geographic score and the embedding's dual score. This method is not from the paper."""
    embedding_only = {EMBEDDING: descriptors[EMBEDDING]} if EMBEDDING in descriptors else {}
    prior, dual = score_geographic(pack, region_rows), score_dual(pack, region_rows, embedding_only)
    if not len(dual.tag_ids):
        return prior
    log_scores = np.logaddexp(
        prior.log_scores + np.log(1 - BLEND_VISUAL_WEIGHT),
        dual.get_log_scores(prior.tag_ids) + np.log(BLEND_VISUAL_WEIGHT),
    )
    return TagScores.from_unsorted(prior.tag_ids, log_scores)


def suggest_tags(
    pack: ReferencePack,
    point: Point,
    descriptors: Descriptors,
    duplicate_keys: Collection[str] = (),
    radius_km: float = 0.0,
) -> TagScores:
    """Return `score_blend` in the neighborhood of `point`, excluding the photos with any of `duplicate_keys`."""
    rows = np.setdiff1d(find_neighborhood_rows(pack, point, radius_km), pack.find_duplicate_rows(duplicate_keys))
    return score_blend(pack, rows, descriptors)


def _get_compared_names(pack: ReferencePack, descriptors: Descriptors) -> list[str]:
    """Return the descriptors that both the pack and the query have, and for which a kernel bandwidth exists."""
    return [name for name in pack.descriptor_names if name in descriptors and name in BANDWIDTHS]
