"""Pooling the embeddings of similar frames taken seconds apart, so that a burst's frames get the same tags."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import batched

import numpy as np

from geotagger_desktop.model.arrays import EMBEDDING, Descriptors, FloatArray
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.tagging.vocabulary import normalize_vectors

MAX_GAP_MICROSECONDS = 15_000_000
MAX_SEQUENCE_LENGTH = 200
"""A longer sequence, such as a time-lapse, is split, which bounds the cost of tagging one frame."""
MIN_BURST_COSINE = 0.9

type FrameFinder = Callable[[str, int, int], Iterable[tuple[PhotoId, int]]]
"""Returns the id and time of each frame of a camera in a closed interval. Times are in microseconds."""


def find_frame_sequences(
    frames: Iterable[tuple[PhotoId, str, int]], find_frames: FrameFinder
) -> list[tuple[PhotoId, ...]]:
    """Return the sequences that contain any of `frames` (id, camera, time).

    A sequence is one camera's consecutive frames with no gap above `MAX_GAP_MICROSECONDS`. It does not depend on which
    frames are passed.
    """
    sequence_by_id: dict[PhotoId, tuple[PhotoId, ...]] = {}
    sequence_by_first_id = {}
    for photo_id, camera, timestamp in frames:
        if photo_id not in sequence_by_id:
            connected_ids = _find_connected_frames(photo_id, camera, timestamp, find_frames)
            for sequence in batched(connected_ids, MAX_SEQUENCE_LENGTH, strict=False):
                sequence_by_id.update(dict.fromkeys(sequence, sequence))
        sequence_by_first_id[sequence_by_id[photo_id][0]] = sequence_by_id[photo_id]
    return list(sequence_by_first_id.values())


def pool_embeddings(
    sequences: Iterable[Sequence[PhotoId]], descriptors: Mapping[PhotoId, Descriptors]
) -> dict[PhotoId, FloatArray]:
    """Return the mean embedding of its burst for each frame of `sequences` that has an embedding."""
    embeddings: dict[PhotoId, FloatArray] = {}
    for sequence in sequences:
        photo_ids = [photo_id for photo_id in sequence if EMBEDDING in descriptors.get(photo_id, ())]
        vectors = [descriptors[photo_id][EMBEDDING] for photo_id in photo_ids]
        pooled_vectors = _pool_similar_vectors(np.array(vectors, np.float32)) if len(vectors) > 1 else vectors
        embeddings.update(zip(photo_ids, pooled_vectors, strict=True))
    return embeddings


def _find_connected_frames(photo_id: PhotoId, camera: str, timestamp: int, find_frames: FrameFinder) -> list[PhotoId]:
    """Return the frames connected to one by short gaps, in time order. The search window grows until it holds them."""
    radius = MAX_GAP_MICROSECONDS
    while True:
        frames = sorted((time, id_) for id_, time in find_frames(camera, timestamp - radius, timestamp + radius))
        first = last = bisect_left(frames, (timestamp, photo_id))
        while first and frames[first][0] - frames[first - 1][0] <= MAX_GAP_MICROSECONDS:
            first -= 1
        while last + 1 < len(frames) and frames[last + 1][0] - frames[last][0] <= MAX_GAP_MICROSECONDS:
            last += 1
        if max(timestamp - frames[first][0], frames[last][0] - timestamp) + MAX_GAP_MICROSECONDS <= radius:
            return [frame_id for _, frame_id in frames[first : last + 1]]
        radius *= 4


def _pool_similar_vectors(vectors: FloatArray) -> FloatArray:
    """Cluster unit `vectors` (frames, dimension) greedily in order, and return each one's normalized cluster mean."""
    pooled_vectors, is_similar = np.empty_like(vectors), vectors @ vectors.T >= MIN_BURST_COSINE
    is_unassigned = np.ones(len(vectors), bool)
    for index in range(len(vectors)):
        if is_unassigned[index]:
            is_member = is_unassigned & is_similar[index]
            is_member[index] = True
            pooled_vectors[is_member] = normalize_vectors(vectors[is_member].sum(axis=0))
            is_unassigned &= ~is_member
    return pooled_vectors
