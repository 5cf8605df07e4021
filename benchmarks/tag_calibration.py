"""Fit the content classifier's calibration to tag_labels.csv, and cross-validate it by owner.

The verdicts are model-labelled from contact sheets. The printed weights belong in tagging/content_classifier.py. The
offsets are written to the list from which the vocabulary is built.
"""

import zlib
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from measuring_data import load_embeddings, parse_arguments, read_rows
from scipy.optimize import minimize
from scipy.sparse import csr_array, eye_array, hstack

from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.packs.world import open_world_pack
from geotagger_desktop.tagging.candidates import SELECTION_THRESHOLD, SUGGESTION_THRESHOLD
from geotagger_desktop.tagging.content_classifier import LogitTerms, compute_logit_terms, compute_sigmoid
from geotagger_desktop.tagging.vocabulary import Vocabulary

OFFSETS_PATH = Path(__file__).parents[1] / "scripts/world/lists/word_offsets.csv"
FOLD_COUNT = 5
# A label's offset is the sum of its own, its heading's and a semantic component, so that a label without verdicts
# borrows from similar ones. These are the components' prior standard deviations.
LABEL_DEVIATION, HEADING_DEVIATION, SEMANTIC_DEVIATION = 0.6, 0.4, 2.0
SEMANTIC_DIMENSION = 128
MAX_OFFSETS = np.array([0, 2, 2, 2, 0.7, 0.7])
"""By frequency class. The most frequent labels are often correct without being the photo's subject."""


class VerdictDataset(NamedTuple):
    """Parallel arrays with one row per verdict."""

    features: FloatArray
    label_rows: IntArray
    is_correct: BoolArray

    def select_rows(self, mask: BoolArray) -> VerdictDataset:
        return VerdictDataset(*(column[mask] for column in self))


def clip_offsets(offsets: FloatArray, vocabulary: Vocabulary) -> FloatArray:
    return offsets.clip(-MAX_OFFSETS.max(), MAX_OFFSETS[vocabulary.frequency_classes])


def build_offset_basis(vocabulary: Vocabulary) -> csr_array:
    """Return the (labels, components) matrix that maps standard normal coefficients to offsets."""
    headings = np.array([path[0] for path in vocabulary.paths])
    centered = vocabulary.embeddings - vocabulary.embeddings.mean(axis=0)
    principal_components = centered @ np.linalg.eigh(centered.T @ centered).eigenvectors[:, -SEMANTIC_DIMENSION:]
    heading_indicators = headings[:, None] == np.unique(headings)
    shared_columns = np.c_[HEADING_DEVIATION * heading_indicators, SEMANTIC_DEVIATION * principal_components]
    return csr_array(hstack([LABEL_DEVIATION * eye_array(len(vocabulary)), csr_array(shared_columns)]))


def fit_calibration(dataset: VerdictDataset, basis: csr_array) -> tuple[FloatArray, FloatArray]:
    """Return the weights and each label's offset, by logistic regression with a normal prior on the coefficients."""
    scales = np.sqrt((dataset.features**2).mean(axis=0))
    features, weight_count = dataset.features / scales, len(scales)

    def compute_loss_and_gradient(parameters: FloatArray) -> tuple[float, FloatArray]:
        weights, coefficients = parameters[:weight_count], parameters[weight_count:]
        logits = features @ weights + (basis @ coefficients)[dataset.label_rows]
        residuals = compute_sigmoid(logits) - dataset.is_correct
        label_residuals = np.bincount(dataset.label_rows, residuals, basis.shape[0])
        loss = np.logaddexp(0, np.where(dataset.is_correct, -logits, logits)).sum() + coefficients @ coefficients / 2
        return loss, np.r_[residuals @ features, label_residuals @ basis + coefficients]

    optimum = minimize(
        compute_loss_and_gradient, np.zeros(weight_count + basis.shape[1]), jac=True, method="L-BFGS-B"
    ).x
    return optimum[:weight_count] / scales, basis @ optimum[weight_count:]


def print_reliability(probabilities: FloatArray, is_correct: BoolArray) -> None:
    print(f"Held-out log loss {-np.log(np.where(is_correct, probabilities, 1 - probabilities)).mean():.4f}")
    for low, high in pairwise((0, SUGGESTION_THRESHOLD, 0.5, 0.7, SELECTION_THRESHOLD, 0.95, 1)):
        is_in_bin = (low <= probabilities) & (probabilities < high)
        mean_probability, accuracy = probabilities[is_in_bin].mean(), is_correct[is_in_bin].mean()
        print(f"{low:.2f}-{high:.2f}: {is_in_bin.sum()} labels at {mean_probability:.2f}, {accuracy:.0%} correct")
    is_selected = probabilities >= SELECTION_THRESHOLD
    print(f"Selected: {is_selected.sum()} labels, {is_correct[is_selected].mean():.1%} correct")


def main() -> None:
    options, vocabulary = parse_arguments(__doc__), Vocabulary(open_world_pack().get_part("vocabulary"))
    vectors, rows = (
        load_embeddings(options.data, options.embeddings),
        read_rows(Path(__file__).with_name("tag_labels.csv")),
    )
    owners = {f"flickr/{row['file']}": row["owner"] for row in read_rows(options.data / "flickr/manifest.csv")}
    verdicts = [
        (photo_index, vocabulary.row_by_name[fold_name(label)], verdict == "right")
        for photo_index, row in enumerate(rows)
        for verdict in ("right", "wrong")
        for label in filter(None, row[verdict].split("|"))
    ]
    photo_indexes, label_rows, is_correct = map(np.array, zip(*verdicts, strict=True))
    terms, _ = compute_logit_terms(vocabulary, np.array([vectors[row["file"]] for row in rows]))
    features = np.stack([term[photo_indexes, label_rows] for term in np.broadcast_arrays(*terms)], axis=1)
    dataset, basis = VerdictDataset(features, label_rows, is_correct), build_offset_basis(vocabulary)

    photo_folds = np.array([zlib.crc32(owners.get(row["file"], row["file"]).encode()) % FOLD_COUNT for row in rows])
    probabilities = np.zeros(len(is_correct))
    for fold_index in range(FOLD_COUNT):
        is_held_out = photo_folds[photo_indexes] == fold_index
        weights, offsets = fit_calibration(dataset.select_rows(~is_held_out), basis)
        logits = features[is_held_out] @ weights + clip_offsets(offsets, vocabulary)[label_rows[is_held_out]]
        probabilities[is_held_out] = compute_sigmoid(logits)
    print(f"{len(is_correct):,} verdicts on {len(rows)} photos")
    print_reliability(probabilities, is_correct)

    weights, offsets = fit_calibration(dataset, basis)
    print(LogitTerms(*weights.round(2).tolist()))
    pairs = zip(vocabulary.concepts, clip_offsets(offsets, vocabulary), strict=True)
    lines = (f"{concept.name},{offset:z.1f}\n" for concept, offset in pairs)
    comment = "# Added to each word's log odds. Fitted to model-labelled photos by benchmarks/tag_calibration.py.\n"
    OFFSETS_PATH.write_text(f"{comment}word,offset\n{''.join(lines)}", encoding="utf-8")


if __name__ == "__main__":
    main()
