"""Where relevance ends. benchmarks/search_accuracy.py measures these parameters."""

from typing import NamedTuple

import numpy as np

from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.tagging.vocabulary import normalize_vectors

MEAN_TEXT_WEIGHT = 0.5
"""The share of the mean label that is subtracted from a text, because some images are close to every text."""
MIN_DESCRIPTION_SCORE = 0.07
MIN_MEANINGFUL_COSINE, NONSENSE_PENALTY = 0.5, 0.2
"""A text that is less similar than this to every label may be nonsense, and its threshold rises at this rate."""
KEYWORD_BONUS = 0.03
"""Added to the score of a photo whose keywords match every word."""
MIN_IMAGE_COSINE = 0.78


class Ranker(NamedTuple):
    """A photo's score is the product of its embedding with `direction`. It is relevant from `min_score` on."""

    direction: FloatArray
    min_score: float


class DescriptionCalibration:
    def __init__(self, label_embeddings: FloatArray) -> None:
        """`label_embeddings` are the unit text embeddings of the tag vocabulary, shape (label_count, dimension)."""
        self._mean = label_embeddings.mean(axis=0)
        self._centered_labels = normalize_vectors(label_embeddings - self._mean)

    def create_ranker(self, text_embedding: FloatArray) -> Ranker:
        label_cosine = float(np.max(self._centered_labels @ normalize_vectors(text_embedding - self._mean)))
        penalty = NONSENSE_PENALTY * max(0, MIN_MEANINGFUL_COSINE - label_cosine)
        return Ranker(text_embedding - MEAN_TEXT_WEIGHT * self._mean, MIN_DESCRIPTION_SCORE + penalty)
