"""Selecting the pairs of images that are worth comparing, by sorting. No step is quadratic in the image count."""

import numpy as np

from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.similarity.hashing import HASH_COUNT, HashArray

TABLE_COUNT = 8
MAX_HASH_DISTANCE = 9
MIN_VOTES = 2
"""The matching keypoints that make a pair a candidate. A match of the whole images' hashes suffices alone."""
MAX_CANDIDATES_PER_IMAGE = 6
_BUCKET_WINDOW = 4
"""A hash is compared with this many successors in its bucket, which bounds the work for a large bucket."""
_BURST_WINDOW = 2
_CHUNK_SIZE = 1 << 20
_INDEX_MASK = np.uint64(0xFFFF_FFFF)
_MULTIPLIER = np.uint64(0x9E37_79B9_7F4A_7C15)


def find_copy_candidates(
    signatures: HashArray, is_new: BoolArray, progress: ProgressCallback = null_progress
) -> IntArray:
    """Return row index pairs, shape (count, 2), whose signatures match and of which at least one `is_new`.

    `signatures` has shape (image_count, HASH_COUNT). This is locality-sensitive hashing by bit sampling: each table
    has about one bucket per hash, and prefers the low frequencies, which are the most stable.
    """
    hashes, generator = signatures.ravel(), np.random.default_rng(0)
    bit_count, weights = max(8, len(hashes).bit_length() - 1), 0.95 ** np.arange(64)
    matches = []
    for table_index in range(TABLE_COUNT):
        progress("Searching for copies", table_index, TABLE_COUNT)
        bits = generator.choice(64, bit_count, replace=False, p=weights / weights.sum())
        entries = _sort_into_buckets(signatures, is_new, np.uint64(sum(1 << bit for bit in bits.tolist())))
        for start in range(0, len(entries), _CHUNK_SIZE):
            matches += _match_neighbors(hashes, entries[start : start + _CHUNK_SIZE + _BUCKET_WINDOW])
    first, second = np.divmod(np.unique(np.concatenate([np.zeros(0, np.int64), *matches])), 1 << 32)
    first_rows, second_rows = first // HASH_COUNT, second // HASH_COUNT
    is_global = (first % HASH_COUNT == 0) & (second % HASH_COUNT == 0)
    is_valid = (first_rows != second_rows) & (is_new[first_rows] | is_new[second_rows])
    keys, inverse = np.unique((first_rows << 32 | second_rows)[is_valid], return_inverse=True)
    votes = np.bincount(inverse, np.where(is_global, MIN_VOTES, 1)[is_valid], len(keys))
    keys, votes = keys[votes >= MIN_VOTES], votes[votes >= MIN_VOTES]
    keys = keys[np.lexsort((-votes, keys & 0xFFFF_FFFF))]
    pairs = np.column_stack(np.divmod(keys, 1 << 32))
    ranks = np.arange(len(pairs)) - np.searchsorted(pairs[:, 1], pairs[:, 1])
    return pairs.compress(ranks < MAX_CANDIDATES_PER_IMAGE, axis=0)


def find_burst_candidates(
    camera_ids: IntArray, seconds: FloatArray, is_new: BoolArray, max_gap_seconds: float
) -> IntArray:
    """Return index pairs, shape (count, 2), of nearby frames of one camera. `seconds` is NaN where it is unknown."""
    order = np.lexsort((seconds, camera_ids))
    pairs = np.concatenate([np.column_stack((order[:-step], order[step:])) for step in range(1, _BURST_WINDOW + 1)])
    first, second = pairs.T
    is_close = (camera_ids[first] == camera_ids[second]) & (seconds[second] - seconds[first] <= max_gap_seconds)
    return np.sort(np.asarray(pairs[is_close & (is_new[first] | is_new[second])], np.int64), axis=1)


def _sort_into_buckets(signatures: HashArray, is_new: BoolArray, bit_mask: np.uint64) -> HashArray:
    """Return sorted entries: a bucket in the high 32 bits and a flat index into `signatures` in the low 32 bits.

    Padding is omitted, and so are most buckets without a new image.
    """
    has_new_hash = np.zeros(1 << 24, bool)
    has_new_hash[(signatures[is_new] & bit_mask) * _MULTIPLIER >> 40 if not is_new.all() else slice(None)] = True
    hashes, entries, count = signatures.ravel(), np.empty(signatures.size, np.uint64), 0
    for start in range(0, len(hashes), _CHUNK_SIZE):
        chunk = hashes[start : start + _CHUNK_SIZE]
        buckets = (chunk & bit_mask) * _MULTIPLIER
        indexes = np.flatnonzero(has_new_hash[(buckets >> 40).view(np.int64)] & (chunk != 0))
        entries[count : count + len(indexes)] = buckets[indexes] & ~_INDEX_MASK | (indexes + start).view(np.uint64)
        count += len(indexes)
    entries[:count].sort()
    return entries[:count]


def _match_neighbors(hashes: HashArray, entries: HashArray) -> list[IntArray]:
    """Return the pairs of similar hashes in one bucket, each as the smaller index << 32 | the larger index."""
    buckets, indexes = entries >> 32, (entries & _INDEX_MASK).view(np.int64)
    values, matches = hashes[indexes], list[IntArray]()
    for step in range(1, _BUCKET_WINDOW + 1):
        is_similar = np.bitwise_count(values[:-step] ^ values[step:]) <= MAX_HASH_DISTANCE
        positions = np.flatnonzero(is_similar & (buckets[:-step] == buckets[step:]))
        matches.append(indexes[positions] << 32 | indexes[positions + step])
    return matches
