"""Zero-shot classification of image embeddings into vocabulary labels, with one logistic calibration for all labels."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.suggestion import TagKind
from geotagger_desktop.tagging.candidates import SELECTION_THRESHOLD, SUGGESTION_THRESHOLD, TagCandidate
from geotagger_desktop.tagging.vocabulary import GENERIC_LABELS, Vocabulary

LOGIT_SCALE = 112.67
"""SigLIP 2's factor from cosine to log odds."""
MIN_LOGIT = -50
SOFTMAX_FREQUENCY_WEIGHT = 0.7
TOP_LABEL_COUNT = 24
MAX_SUGGESTED_COUNT = 14
MAX_SELECTED_COUNT = 8
TOP_LABEL_THRESHOLD = 0.7
"""If no label reaches `SELECTION_THRESHOLD`, the top label is selected from this probability."""
DOCUMENT_THRESHOLD = 0.6
"""An image with this probability of "screenshot" or "document" gets only document labels."""
OTHER_DOCUMENT_THRESHOLD = 0.9
"""The same for the other document labels. It is higher, because a map or a comic may be part of a scene."""
RANK_WEIGHTS = (0.0, 0.12, 0.24, 0.24, 0.22, 0.06)
"""By frequency class. Users seldom type the most frequent labels, such as "building"."""
CONFIDENCE_RANK_EXPONENT = 3
"""Users type a label of probability above 0.95 about twice as often as one between 0.8 and 0.95."""
PHRASE_RANK_FACTOR = 0.4
"""Users type "temple" more often than "Buddhist temple"."""


class LogitTerms(NamedTuple):
    """The features of the logistic calibration, or their weights."""

    contrast_cosine: FloatArray | float
    log_softmax: FloatArray | float
    softmax: FloatArray | float
    """The softmax probability over all labels, of a label and its children together."""
    frequency_class: FloatArray | float
    ambiguity: FloatArray | float
    intercept: FloatArray | float


LOGIT_WEIGHTS = LogitTerms(
    contrast_cosine=27.58, log_softmax=0.41, softmax=1.75, frequency_class=0.68, ambiguity=-1.37, intercept=-4.54
)
"""Fitted by benchmarks/tag_calibration.py."""


class LabelScores(NamedTuple):
    """The `TOP_LABEL_COUNT` best labels of one image, regardless of its position."""

    label_rows: list[int]
    logits: list[float]
    max_cosine: float
    """The image's highest cosine with any label."""
    is_document: bool


def compute_logit_terms(vocabulary: Vocabulary, embeddings: FloatArray) -> tuple[LogitTerms, FloatArray]:
    """Return the terms, broadcastable to (images, labels), and each image's highest cosine with any label."""
    cosines = embeddings @ vocabulary.embeddings.T
    max_cosines = cosines.max(axis=1)
    frequency_logits = np.float32(SOFTMAX_FREQUENCY_WEIGHT) * vocabulary.frequency_classes
    softmax = np.exp(LOGIT_SCALE * (cosines - max_cosines[:, None]) + frequency_logits)
    softmax /= softmax.sum(axis=1, keepdims=True)
    for parent_row, child_rows in vocabulary.child_rows.items():
        softmax[:, parent_row] += softmax[:, child_rows].sum(axis=1)
    terms = LogitTerms(
        embeddings @ vocabulary.contrast_vectors.T,
        np.log(softmax + 1e-30),
        softmax,
        vocabulary.frequency_classes.astype(np.float32),
        vocabulary.is_ambiguous.astype(np.float32),
        1.0,
    )
    return terms, max_cosines


def classify_embeddings(vocabulary: Vocabulary, embeddings: FloatArray) -> list[LabelScores]:
    """Return the best labels for each of the unit `embeddings` (images, dimension)."""
    terms, max_cosines = compute_logit_terms(vocabulary, embeddings)
    logits = vocabulary.logit_offsets + sum(weight * term for weight, term in zip(LOGIT_WEIGHTS, terms, strict=True))
    generic_document_rows = [vocabulary.row_by_name["screenshot"], vocabulary.row_by_name["document"]]
    is_document = compute_sigmoid(logits[:, generic_document_rows].max(axis=1)) >= DOCUMENT_THRESHOLD
    is_document |= compute_sigmoid(logits[:, vocabulary.is_document].max(axis=1)) >= OTHER_DOCUMENT_THRESHOLD
    logits[np.ix_(is_document, ~vocabulary.is_document)] = MIN_LOGIT
    top_rows = np.argpartition(logits, -TOP_LABEL_COUNT, axis=1)[:, -TOP_LABEL_COUNT:]
    columns = (top_rows, np.take_along_axis(logits, top_rows, axis=1), max_cosines, is_document)
    return list(map(LabelScores, *(column.tolist() for column in columns), strict=True))


def build_content_candidates(
    vocabulary: Vocabulary,
    label_scores: Sequence[LabelScores],
    logit_shifts: Sequence[Mapping[int, float]],
    has_estimated_location: Sequence[bool],
) -> list[list[TagCandidate]]:
    """Return each image's content candidates.

    `logit_shifts` has what each image's position adds to the logits, by label row. The shifts from an estimated
    position change the probabilities, but not the selection.
    """
    logits = np.array([scores.logits for scores in label_scores])
    shifted_logits = logits + [
        [shifts.get(row, 0.0) for row in scores.label_rows]
        for scores, shifts in zip(label_scores, logit_shifts, strict=True)
    ]
    selection_logits = np.where(np.array(has_estimated_location)[:, None], logits, shifted_logits)
    probabilities, selection_probabilities = compute_sigmoid(shifted_logits), compute_sigmoid(selection_logits)
    rows = zip(label_scores, probabilities.tolist(), selection_probabilities.tolist(), strict=True)
    return [_select_labels(vocabulary, scores.label_rows, *values) for scores, *values in rows]


def compute_sigmoid(logits: FloatArray) -> FloatArray:
    probabilities: FloatArray = 1 / (1 + np.exp(-logits))
    return probabilities


def _select_labels(
    vocabulary: Vocabulary, label_rows: list[int], probabilities: list[float], selection_probabilities: list[float]
) -> list[TagCandidate]:
    """Return one image's candidates. Of labels that are redundant with each other, only one can be selected."""
    ranking = sorted(zip(selection_probabilities, probabilities, label_rows, strict=True), reverse=True)
    del ranking[MAX_SUGGESTED_COUNT:]
    eligible = {row: probability for probability, _, row in ranking if probability >= SELECTION_THRESHOLD}
    top_probability, _, top_row = ranking[0]
    if not eligible and top_probability >= TOP_LABEL_THRESHOLD:
        eligible = {top_row: SELECTION_THRESHOLD}

    def get_sort_key(row: int) -> tuple[bool, float]:
        return vocabulary.concepts[row].name in GENERIC_LABELS, -_compute_rank_weight(vocabulary, row, eligible[row])

    selected: dict[int, float] = {}
    for row in sorted(eligible, key=get_sort_key):
        if len(selected) < MAX_SELECTED_COUNT and not any(vocabulary.are_redundant(row, other) for other in selected):
            selected[row] = eligible[row]
    return [
        TagCandidate(
            vocabulary.concepts[row],
            TagKind.CONTENT,
            probability,
            _compute_rank_weight(vocabulary, row, probability) * probability**CONFIDENCE_RANK_EXPONENT,
            selected.get(row, 0),
        )
        for _, probability, row in ranking
        if probability >= SUGGESTION_THRESHOLD or row in selected
    ]


def _compute_rank_weight(vocabulary: Vocabulary, row: int, probability: float) -> float:
    """Return a label's rank weight. It grows with `probability`, since a salient object is more often the subject."""
    weight: float = RANK_WEIGHTS[vocabulary.frequency_classes[row]] * probability**2
    return PHRASE_RANK_FACTOR * weight if " " in vocabulary.concepts[row].name else weight
