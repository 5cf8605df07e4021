"""Selecting photos with tag feedback as training examples, and building the examples."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from geotagger_desktop.model.arrays import EMBEDDING, Descriptors, FloatArray
from geotagger_desktop.model.keywords import EMPTY_FEEDBACK, TagFeedback
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.packs.reference_pack import ReferencePack
from geotagger_desktop.packs.tags import PATH_SEPARATOR, is_noise
from geotagger_desktop.tagging.candidates import Concept
from geotagger_desktop.tagging.knn_classifier import TrainingExample
from geotagger_desktop.tagging.place_concepts import PlaceConcepts

MAX_EXAMPLE_COUNT = 3000


class ExampleFeatures(NamedTuple):
    """The part of a `TrainingExample` that does not depend on the feedback."""

    location: Location | None
    embedding: FloatArray | None
    duplicate_ids: frozenset[str | int]


class ExampleSelector:
    """An inverted index from keyword to photos, so that selecting examples does not visit every photo."""

    def __init__(self, feedback_by_photo: Mapping[PhotoId, TagFeedback]) -> None:
        self._feedback_by_photo = dict(feedback_by_photo)
        self._photo_ids_by_path: dict[TagPath, list[PhotoId]] = defaultdict(list)
        for photo_id in sorted(feedback_by_photo):
            for path in chain(*feedback_by_photo[photo_id]):
                self._photo_ids_by_path[path].append(photo_id)

    def update_photo(self, photo_id: PhotoId, feedback: TagFeedback) -> bool:
        """Replace a photo's feedback, and return True if it changed. Empty feedback removes the photo."""
        if feedback == self._feedback_by_photo.get(photo_id, EMPTY_FEEDBACK):
            return False
        for path in chain(*self._feedback_by_photo.pop(photo_id, EMPTY_FEEDBACK)):
            photo_ids = self._photo_ids_by_path[path]
            del photo_ids[bisect_left(photo_ids, photo_id)]
        for path in chain(*feedback):
            insort(self._photo_ids_by_path[path], photo_id)
            self._feedback_by_photo[photo_id] = feedback
        return True

    def select_photo_ids(self) -> list[PhotoId]:
        """Return up to `MAX_EXAMPLE_COUNT` photos, round-robin over the keywords and with the highest ids first."""
        paths = sorted((path for path, ids in self._photo_ids_by_path.items() if ids), key=self._get_sort_key)
        id_lists = [self._photo_ids_by_path[path] for path in paths]
        selected_ids: dict[PhotoId, None] = {}
        for round_number in count(1):
            if not (id_lists := [photo_ids for photo_ids in id_lists if len(photo_ids) >= round_number]):
                break
            for photo_ids in id_lists:
                selected_ids[photo_ids[-round_number]] = None
                if len(selected_ids) == MAX_EXAMPLE_COUNT:
                    return list(selected_ids)
        return list(selected_ids)

    def _get_sort_key(self, path: TagPath) -> tuple[int, int]:
        """Order keywords by their newest photo, and then as that photo lists them."""
        newest_id = self._photo_ids_by_path[path][-1]
        applied_paths, removed_paths = self._feedback_by_photo[newest_id]
        return -newest_id, (applied_paths + removed_paths).index(path)


class ExampleBuilder:
    """Builds training examples that share one concept per keyword."""

    def __init__(self, places: PlaceConcepts) -> None:
        self._places = places
        self._get_concept = cache(_create_concept)

    def build_examples(
        self, features: Mapping[PhotoId, ExampleFeatures], feedback_by_photo: Mapping[PhotoId, TagFeedback]
    ) -> dict[PhotoId, TrainingExample]:
        """Return an example for each of `features`. Noise and the names in a photo's own address are not learned."""
        addresses = self._places.reverse_geocode([photo_features.location for photo_features in features.values()])
        examples = {}
        for (photo_id, photo_features), address in zip(features.items(), addresses, strict=True):
            applied_paths, removed_paths = feedback_by_photo[photo_id]
            concepts = tuple(
                concept
                for concept in map(self._get_concept, applied_paths)
                if concept and self._places.find_rows(concept.name).isdisjoint(address)
            )
            removed_names = tuple(fold_name(path[-1]) for path in removed_paths)
            examples[photo_id] = TrainingExample(concepts, bool(applied_paths), removed_names, *photo_features)
        return examples


def get_photo_features(photo: Photo, descriptors: Descriptors) -> ExampleFeatures:
    """Return the features of `photo`. A position that is not evidence, such as an accepted estimate, is omitted."""
    location = photo.metadata.location
    evidence = location if location and location.is_evidence else None
    return ExampleFeatures(evidence, descriptors.get(EMBEDDING), photo.duplicate_keys)


def load_pack_features(pack: ReferencePack, rows: Sequence[int]) -> list[ExampleFeatures]:
    """Return the features of `rows` of the user's reference pack, which stores NaN for missing values."""
    has_embeddings = EMBEDDING in pack.descriptor_names
    embeddings = pack.get_vectors(EMBEDDING, np.array(rows)) if has_embeddings else [None] * len(rows)
    return [
        ExampleFeatures(
            None if np.isnan(pack.lats[row]) else Location(*pack.get_point(row), LocationOrigin.MEASURED),
            None if embedding is None or np.isnan(embedding[0]) else embedding,
            frozenset([row]),
        )
        for row, embedding in zip(rows, embeddings, strict=True)
    ]


def _create_concept(path: TagPath) -> Concept | None:
    return None if is_noise(PATH_SEPARATOR.join(path)) else Concept(path[-1], user_path=path)
