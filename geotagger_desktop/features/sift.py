"""The SIFT signature: descriptors at random keypoints, counted in a vocabulary tree (Nistér and Stewénius 2006)."""

from functools import cache
from importlib.resources import files

import cv2
import numpy as np
from PIL import Image

from geotagger_desktop.model.arrays import FloatArray, IntArray, PixelArray

BRANCHING_FACTOR = 10
TREE_DEPTH = 4
TREE_FILE = "vision/vocabulary_tree.npy"
"""The centroid of every node except the root, breadth first. Row r has children from `BRANCHING_FACTOR * (r + 1)`."""
KEYPOINT_COUNTS = {320: 3000, 160: 1500, 80: 500}
"""Keyed by the image size in pixels. Large patches are cheaper to compute in a small image."""


def compute_sift_signature(image: Image.Image) -> FloatArray:
    """Return the normalized histogram of the image's SIFT descriptors over all nodes of the vocabulary tree."""
    tree = _load_tree()
    visit_counts = np.bincount(
        quantize_descriptors(tree, compute_local_descriptors(image)).ravel(), minlength=len(tree)
    )
    frequencies: FloatArray = visit_counts / visit_counts.sum()
    return frequencies.astype(np.float32)


def compute_local_descriptors(image: Image.Image) -> PixelArray:
    """Return upright SIFT descriptors at fixed pseudo-random keypoints, shape (keypoint_count, 128)."""
    gray, sift = image.convert("L"), cv2.SIFT.create()
    scaled = {
        image_size: np.asarray(gray.resize((image_size, image_size), Image.Resampling.BILINEAR))
        for image_size in KEYPOINT_COUNTS
    }
    return np.concatenate(
        [sift.compute(scaled[image_size], _generate_keypoints(image_size))[1] for image_size in KEYPOINT_COUNTS]
    ).astype(np.uint8)


def quantize_descriptors(tree: FloatArray, descriptors: PixelArray) -> IntArray:
    """Return the tree node of each descriptor at each level, shape (TREE_DEPTH, descriptor_count)."""
    sibling_groups = tree.reshape(-1, BRANCHING_FACTOR, tree.shape[1])
    half_squared_norms = np.einsum("fbd,fbd->fb", sibling_groups, sibling_groups) / 2
    points = descriptors.astype(np.float32)
    path = [np.full(len(points), -1)]
    for _ in range(TREE_DEPTH):
        group_indices = path[-1] + 1
        scores = np.einsum("nbd,nd->nb", sibling_groups[group_indices], points) - half_squared_norms[group_indices]
        path.append(group_indices * BRANCHING_FACTOR + scores.argmax(axis=1))
    return np.array(path[1:])


@cache
def _generate_keypoints(image_size: int) -> list[cv2.KeyPoint]:
    # Unlike Generator, RandomState guarantees the same sequence in every version of numpy.
    samples = np.random.RandomState(image_size).random_sample((KEYPOINT_COUNTS[image_size], 3))
    return [
        cv2.KeyPoint(x * (image_size - 1), y * (image_size - 1), 2.5 * 2**octave, 0)
        for x, y, octave in samples.tolist()
    ]


@cache
def _load_tree() -> FloatArray:
    with (files("geotagger_resources") / TREE_FILE).open("rb") as file:
        return np.asarray(np.load(file), np.float32)
