"""Recognizing landmarks from a photo's embedding and its distance to each."""

from collections.abc import Iterator, Sequence

import numpy as np

from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.geo.place_table import NO_ROW, PlaceKind
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.packs.format import PackDirectory
from geotagger_desktop.tagging.candidates import SUGGESTION_THRESHOLD, TaggingInput
from geotagger_desktop.tagging.content_classifier import LOGIT_SCALE, MIN_LOGIT, LabelScores, compute_sigmoid
from geotagger_desktop.tagging.nearby_places import PlaceMatch, PlaceSpatialIndex
from geotagger_desktop.tagging.place_concepts import AddressRows
from geotagger_desktop.tagging.vocabulary import normalize_vectors

VIEWING_DISTANCE_KM = 0.5
TYPICAL_IMPORTANCE = 5.3
# The weights of a logistic model. A margin is the logit of a landmark's prompt minus that of the best content label,
# nearby town or nearby landmark. The town margin matters because any street in Siena resembles its square.
INTERCEPT = 0.71
LABEL_MARGIN_WEIGHT = 0.17
TOWN_MARGIN_WEIGHT = 0.29
LANDMARK_MARGIN_WEIGHT = 0.6
LOG_DISTANCE_WEIGHT = -2.59
IMPORTANCE_WEIGHT = 0.9
CONTAINMENT_WEIGHT = 3.37


class LandmarkRecognizer:
    def __init__(self, gazetteer: Gazetteer, place_prompts: PackDirectory) -> None:
        self._gazetteer = gazetteer
        self._prompt_embeddings = place_prompts["embeddings"]
        rows = gazetteer.find_rows_by_id(place_prompts["ids"])
        self._prompt_index_by_row = np.zeros(len(gazetteer), np.int32)
        self._prompt_index_by_row[rows[rows != NO_ROW]] = np.flatnonzero(rows != NO_ROW)
        is_indexed = (rows != NO_ROW) & np.isin(gazetteer.kinds[rows], (PlaceKind.TOWN, PlaceKind.LANDMARK))
        self._spatial_index = PlaceSpatialIndex(gazetteer, rows[is_indexed])

    def recognize_landmarks(
        self,
        inputs: Sequence[TaggingInput],
        addresses: Sequence[AddressRows],
        label_scores: Sequence[LabelScores | None],
    ) -> Iterator[PlaceMatch]:
        """Yield the landmarks that each input may show, scored by probability. Documents are skipped."""
        max_cosines = {
            index: scores.max_cosine for index, scores in enumerate(label_scores) if scores and not scores.is_document
        }
        images = [inputs[index] for index in max_cosines]
        image_indexes, rows, distances_km = self._spatial_index.query_radius(images)
        if not len(rows):
            return iter(())
        input_indexes = np.array(list(max_cosines))[image_indexes]
        cosines = self._compute_cosines(images, image_indexes, rows)
        margins = LOGIT_SCALE * (cosines - np.array(list(max_cosines.values()))[image_indexes])
        is_landmark = self._gazetteer.kinds[rows] == PlaceKind.LANDMARK
        town_margins = margins - _compute_group_maxima(image_indexes, np.where(is_landmark, -np.inf, margins))
        landmark_margins = margins - _compute_group_maxima(image_indexes, np.where(is_landmark, margins, -np.inf))
        logits = (
            INTERCEPT
            + LABEL_MARGIN_WEIGHT * margins
            + TOWN_MARGIN_WEIGHT * town_margins
            + LANDMARK_MARGIN_WEIGHT * landmark_margins
            + LOG_DISTANCE_WEIGHT * np.log1p(distances_km / (self._gazetteer.radii_km[rows] + VIEWING_DISTANCE_KM))
            + IMPORTANCE_WEIGHT * (self._gazetteer.importance[rows] - TYPICAL_IMPORTANCE)
            + CONTAINMENT_WEIGHT * (rows == np.array([address.landmark_row for address in addresses])[input_indexes])
        )
        probabilities = compute_sigmoid(logits.clip(min=MIN_LOGIT))
        is_match = is_landmark & (probabilities >= SUGGESTION_THRESHOLD)
        return map(
            PlaceMatch, *(column[is_match].tolist() for column in (input_indexes, rows, probabilities)), strict=True
        )

    def _compute_cosines(self, images: Sequence[TaggingInput], image_indexes: IntArray, rows: IntArray) -> FloatArray:
        """Return the cosine between the image and the place's prompt for each pair of `image_indexes` and `rows`."""
        unique_rows, columns = np.unique(rows, return_inverse=True)
        prompts = normalize_vectors(self._prompt_embeddings[self._prompt_index_by_row[unique_rows]].astype(np.float32))
        cosines: FloatArray = np.array([image.embedding for image in images], np.float32) @ prompts.T
        return cosines[image_indexes, columns]


def _compute_group_maxima(group_indexes: IntArray, values: FloatArray) -> FloatArray:
    """Return the maximum of each element's group, or 0 where that is minus infinity."""
    maxima = np.full(group_indexes.max() + 1, -np.inf)
    np.maximum.at(maxima, group_indexes, values)
    element_maxima: FloatArray = np.nan_to_num(maxima, neginf=0)[group_indexes]
    return element_maxima
