"""Lowering the rank of content labels that apply to much of a trip, and therefore distinguish none of its photos."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from geotagger_desktop.tagging.candidates import Concept, TagCandidate

SAMPLE_SIZE = 64
"""The number of a trip's photos from which label frequencies are estimated."""
SMOOTHING_PHOTO_COUNT = 10
"""A pseudo-count of photos without any label, so that a few photos cannot make a label frequent."""
HALVING_FREQUENCY = 0.25
"""The frequency at which a label's rank weight is halved."""


def compute_rank_factors(labels_by_photo: Sequence[Collection[Concept]]) -> dict[Concept, float]:
    """Return a factor in (0, 1] for each label of a trip's sample. It falls as the label's frequency rises."""
    counts = Counter(label for labels in labels_by_photo for label in labels)
    photo_count = len(labels_by_photo) + SMOOTHING_PHOTO_COUNT
    return {label: 1 / (1 + ((count - 1) / photo_count / HALVING_FREQUENCY) ** 4) for label, count in counts.items()}


def apply_rank_factors(candidates: Sequence[TagCandidate], factors: Mapping[Concept, float]) -> list[TagCandidate]:
    """Return `candidates` with scaled rank weights. Probabilities and the selection do not change."""
    return [
        candidate._replace(rank_weight=candidate.rank_weight * factors[candidate.concept])
        if candidate.concept in factors
        else candidate
        for candidate in candidates
    ]
