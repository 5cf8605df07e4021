"""K-means clustering of vectors, and the selection of tags that depend on appearance (Kleban et al., section 5.4)."""

__lazy_modules__ = ["scipy.cluster.vq"]

import warnings

import numpy as np
from scipy.cluster.vq import kmeans2, vq

from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.packs.columns import RaggedArray
from geotagger_desktop.packs.vector_index import iterate_chunks, sample_vectors

PAPER_PHOTO_COUNT = 1_200_000
PAPER_CLUSTER_COUNT = 950
PAPER_VISUAL_TAG_COUNT = 1250
SAMPLES_PER_CLUSTER = 30
ITERATION_COUNT = 8


def scale_paper_count(paper_count: int, photo_count: int) -> int:
    """Scale one of the paper's counts to a pack of `photo_count` photos, by the square root of the size ratio."""
    return max(1, round(paper_count * min(1, photo_count / PAPER_PHOTO_COUNT) ** 0.5))


def run_k_means(vectors: FloatArray, count: int) -> tuple[FloatArray, IntArray]:
    """Return `count` centroids, and the cluster index of each vector."""
    training = sample_vectors(vectors, count * SAMPLES_PER_CLUSTER)
    with warnings.catch_warnings(action="ignore"):  # An empty cluster is harmless.
        centroids, _ = kmeans2(training, training[:count], ITERATION_COUNT, minit="matrix")
    return centroids, np.concatenate([vq(chunk.astype(np.float32), centroids)[0] for chunk in iterate_chunks(vectors)])


def compute_mutual_information(tags: RaggedArray, clusters: IntArray, tag_count: int) -> FloatArray:
    """Return equation 7 for each tag, shape (tag_count,), given each photo's tags and cluster index."""
    photo_count, cluster_sizes = len(clusters), np.bincount(clusters)
    pairs, joint_counts = np.unique(
        tags.values.astype(np.int64) * len(cluster_sizes) + np.repeat(clusters, tags.lengths), return_counts=True
    )
    pair_tags, pair_clusters = np.divmod(pairs, len(cluster_sizes))
    p_tag = np.bincount(tags.values, minlength=tag_count) / photo_count
    p_cluster, p_joint = cluster_sizes[pair_clusters] / photo_count, joint_counts / photo_count
    pair_terms = _compute_information_term(p_joint, p_tag[pair_tags] * p_cluster) + _compute_information_term(
        p_cluster - p_joint, (1 - p_tag[pair_tags]) * p_cluster
    )
    # The clusters that lack a tag add up to one term, so no table of all tags by all clusters is needed.
    p_other_clusters = 1.0 - np.bincount(pair_tags, p_cluster, tag_count)
    total: FloatArray = np.bincount(pair_tags, pair_terms, tag_count) + _compute_information_term(
        p_other_clusters, (1 - p_tag) * p_other_clusters
    )
    return total / len(cluster_sizes)


def _compute_information_term(joint: FloatArray, independent: FloatArray) -> FloatArray:
    ratio = np.divide(joint, independent, out=np.ones_like(joint), where=(joint > 0) & (independent > 0))
    return joint * np.log(ratio)


def select_visual_tags(tags: RaggedArray, vectors: FloatArray, tag_owner_counts: IntArray) -> IntArray:
    """Return the sorted ids of the tags with the highest mutual information. Tags of a single owner are excluded."""
    _, clusters = run_k_means(vectors, scale_paper_count(PAPER_CLUSTER_COUNT, len(vectors)))
    information = compute_mutual_information(tags, clusters, len(tag_owner_counts)) * (tag_owner_counts > 1)
    top_tags = np.argsort(-information, kind="stable")[: scale_paper_count(PAPER_VISUAL_TAG_COUNT, len(vectors))]
    return np.sort(top_tags[information[top_tags] > 0])
