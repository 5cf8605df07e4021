"""Joining verified pairs into stacks, and ordering each stack."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from geotagger_desktop.model.arrays import BoolArray, IntArray
from geotagger_desktop.model.metadata import REJECTED
from geotagger_desktop.model.stacks import PhotoStacks, RecordArray


def build_stacks(members: RecordArray, pairs: RecordArray) -> tuple[PhotoStacks, BoolArray]:
    """Return the stacks, and for each whether it has more than one exposure.

    Photos are ordered by rating, then by the sharpness of their exposure, then by resolution. A stack of only
    rejected photos is omitted.

    Args:
        members: Has the fields photo_id, image_id, rating, pixel_count, has_camera, byte_count and sharpness.
        pairs: Has the fields first_id and second_id, which are image ids, and is_copy.
    """
    image_count = max(ids.max(initial=0) for ids in (members["image_id"], pairs["first_id"], pairs["second_id"])) + 1
    components = _label_components(pairs, image_count)[members["image_id"]]
    exposures = _label_components(pairs[pairs["is_copy"]], image_count)[members["image_id"]]
    copy_keys = members["photo_id"], -members["byte_count"], ~members["has_camera"], -members["pixel_count"]
    # Downscaling and sharpening raise a copy's sharpness, so an exposure has that of its largest version.
    by_quality = np.lexsort((*copy_keys, exposures))
    sharpness = members["sharpness"][by_quality[np.searchsorted(exposures[by_quality], exposures)]]
    order = np.lexsort((*copy_keys, -sharpness, -members["rating"], components))
    _, starts, sizes = np.unique(components[order], return_index=True, return_counts=True)
    is_stack = (sizes > 1) & (members["rating"][order[starts]] != REJECTED)
    order, sizes = order[np.repeat(is_stack, sizes)], sizes[is_stack]
    stacks = PhotoStacks(members["photo_id"][order], np.repeat(np.arange(len(sizes)), sizes))
    is_other_exposure = exposures[order] != np.repeat(exposures[order[stacks.offsets[:-1]]], sizes)
    return stacks, np.bincount(stacks.stack_indexes, is_other_exposure) > 0


def _label_components(pairs: RecordArray, image_count: int) -> IntArray:
    edges = np.ones(len(pairs)), (pairs["first_id"], pairs["second_id"])
    return np.asarray(connected_components(coo_array(edges, shape=(image_count, image_count)), directed=False)[1])
