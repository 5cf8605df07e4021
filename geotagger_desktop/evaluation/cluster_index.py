"""Approximate nearest neighbor search in only the nearest k-means cluster (Kleban et al., section 6.1)."""

import numpy as np

from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.packs.vector_index import VectorIndex, compute_distances
from geotagger_desktop.packs.visual_tags import run_k_means


class ClusterIndex:
    def __init__(self, index: VectorIndex, cluster_count: int) -> None:
        self._index = index
        centroids, assignments = run_k_means(index.largest_segment.vectors, min(cluster_count, len(index.rows)))
        nonempty_clusters, cluster_sizes = np.unique(assignments, return_counts=True)
        self._centroids = centroids[nonempty_clusters]
        self._cluster_items = np.split(np.argsort(assignments, kind="stable"), np.cumsum(cluster_sizes)[:-1])

    def find_nearest(self, query: FloatArray, neighbor_count: int) -> tuple[IntArray, FloatArray]:
        """Return the pack rows and the distances of up to `neighbor_count` neighbors, nearest first."""
        items = self._cluster_items[np.square(self._centroids - query).sum(axis=1).argmin()]
        distances = compute_distances(self._index.name, self._index.largest_segment.vectors[items], query)
        order = np.argsort(distances, kind="stable")[:neighbor_count]
        return self._index.rows[items[order]], distances[order]
