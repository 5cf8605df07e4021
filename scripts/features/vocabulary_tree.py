"""Train the SIFT vocabulary tree: vocabulary_tree.py DIRECTORY (see open_photos.py).

A new tree needs a new version of the descriptor, since packs hold signatures made with the old one.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from open_photos import RESOURCES_DIRECTORY, open_photos

from geotagger_desktop.features.sift import BRANCHING_FACTOR, TREE_DEPTH, TREE_FILE, compute_local_descriptors
from geotagger_desktop.model.arrays import PixelArray


def train_tree(descriptors: PixelArray) -> PixelArray:
    """Return the centroids of a hierarchical k-means tree over `descriptors`, breadth first."""
    cv2.setRNGSeed(0)
    termination_criteria = (cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, 15, 1.0)
    groups, nodes = [descriptors.astype(np.float32)], []
    for _ in range(TREE_DEPTH):
        children = []
        for group in groups:
            # A node with too few points repeats them; only the first of equal children is ever selected.
            points = np.resize(group, (max(len(group), BRANCHING_FACTOR), group.shape[1]))
            _, labels, centroids = cv2.kmeans(
                points, BRANCHING_FACTOR, None, termination_criteria, 1, cv2.KMEANS_PP_CENTERS
            )
            nodes.append(centroids)
            children += [points[labels.ravel() == branch] for branch in range(BRANCHING_FACTOR)]
        groups = children
    return np.concatenate(nodes).round().astype(np.uint8)


if __name__ == "__main__":
    all_descriptors = np.concatenate([compute_local_descriptors(photo) for photo in open_photos(Path(sys.argv[1]))])
    np.save(RESOURCES_DIRECTORY / TREE_FILE, train_tree(all_descriptors))
    print(f"Trained on {len(all_descriptors):,} descriptors")
