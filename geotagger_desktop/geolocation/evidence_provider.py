"""Cached extraction of each photo's observations from the world pack and the reference packs."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from geotagger_desktop.geolocation.evidence import LocationEvidence
from geotagger_desktop.geolocation.inference import (
    MAX_SEQUENCE_LENGTH,
    InferenceResult,
    ObservationSequence,
    SequenceModel,
)
from geotagger_desktop.geolocation.parameters import PARAMETERS, LocatingParameters
from geotagger_desktop.geolocation.reference_evidence import find_tag_evidence, find_visual_evidence
from geotagger_desktop.geolocation.text_evidence import TextEvidenceExtractor
from geotagger_desktop.geolocation.text_sources import TextSource, iter_texts, list_place_names
from geotagger_desktop.geolocation.zero_shot import ZeroShotGeoClassifier
from geotagger_desktop.model.arrays import EMBEDDING, LARGE_EMBEDDING, Descriptors, IntArray
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.packs.reference_pack import ReferencePack
from geotagger_desktop.packs.world import WorldPack

MIN_LOCAL_TAG_LENGTH = 5
MAX_LOCAL_RADIUS_KM = 1
"""A larger place is located by the gazetteer, because a pack that covers only its edge would bias it."""
LOG_LIKELIHOOD_UNIT, MAX_STORED_LOG_LIKELIHOOD = 1 / 1024, 30.0

type Observations = tuple[LocationEvidence, ...]
type VisualCache = dict[tuple[PhotoId, bool], IntArray]
"""Log-likelihoods per site as 16-bit multiples of `LOG_LIKELIHOOD_UNIT`, by photo and use of the large embedding."""


class WorldModels:
    """The classifier and the geoparser of the world pack. They are loaded on first use, and shared by locators."""

    def __init__(
        self,
        world: WorldPack,
        load_subject_names: Callable[[], Container[str]],
        parameters: LocatingParameters = PARAMETERS,
    ) -> None:
        """`load_subject_names` returns the folded words for photo subjects, which never count as local tags."""
        self._world, self.parameters = world, parameters
        self._load_subject_names = load_subject_names

    @cached_property
    def classifier(self) -> ZeroShotGeoClassifier:
        return ZeroShotGeoClassifier(self._world)

    @cached_property
    def sequence_model(self) -> SequenceModel:
        return SequenceModel(self.classifier.states, self._world.gazetteer, self.parameters.sequence)

    @cached_property
    def text_extractor(self) -> TextEvidenceExtractor:
        return TextEvidenceExtractor(self._world.gazetteer, self._world.get_part("place_words"))

    @cached_property
    def subject_names(self) -> Container[str]:
        return self._load_subject_names()

    def infer_posteriors(
        self, sequences: Iterable[ObservationSequence], descriptors: Mapping[PhotoId, Descriptors], cache: VisualCache
    ) -> Iterator[InferenceResult]:
        """Yield the result of each of `sequences`. Short ones share one matrix product, which is much faster."""
        for batch in _batch_sequences(sequences):
            keys = [
                [
                    (id_, is_large)
                    for id_, is_large in zip(sequence.embedded_photo_ids, sequence.has_large_embedding, strict=True)
                    if id_ is not None
                ]
                for sequence in batch
            ]
            self._classify_photos([key for part in keys for key in part if key not in cache], descriptors, cache)
            for sequence, sequence_keys in zip(batch, keys, strict=True):
                log_likelihoods = np.array([cache[key] for key in sequence_keys], np.float32)
                log_likelihoods *= LOG_LIKELIHOOD_UNIT
                yield self.sequence_model.infer_posterior(sequence, log_likelihoods)

    def _classify_photos(
        self, keys: Sequence[tuple[PhotoId, bool]], descriptors: Mapping[PhotoId, Descriptors], cache: VisualCache
    ) -> None:
        for is_large, names, weights in (
            (False, [EMBEDDING], self.parameters.base_weights),
            (True, [EMBEDDING, LARGE_EMBEDDING], self.parameters.large_weights),
        ):
            if selected := [key for key in keys if key[1] == is_large]:
                embeddings = {
                    name: np.array([descriptors[id_][name] for id_, _ in selected], np.float32) for name in names
                }
                scores = self.classifier.compute_log_likelihoods(embeddings, weights)
                scores = scores.clip(min=-MAX_STORED_LOG_LIKELIHOOD, out=scores) / LOG_LIKELIHOOD_UNIT
                cache.update(zip(selected, scores.astype(np.int16), strict=True))


class EvidenceProvider:
    """Extracts observations with one fixed list of reference packs, and caches them per photo."""

    def __init__(self, models: WorldModels, packs: Sequence[ReferencePack]) -> None:
        self.packs = packs
        self._models = models
        self._text_cache: dict[PhotoId, tuple[tuple[Path, Metadata, int], Observations]] = {}
        self._tag_cache: dict[tuple[str, ...], Observations] = {}
        self._visual_cache: dict[tuple[PhotoId, str], Observations] = {}

    def find_text_evidence(self, photo: Photo, root_depth: int) -> Observations:
        """Return the evidence in the photo's texts. Directory names count from the `root_depth`-th path part on."""
        key, cached = (photo.path, photo.metadata, root_depth), self._text_cache.get(photo.id)
        if cached and cached[0] == key:
            return cached[1]
        extractor = self._models.text_extractor
        mentions = (
            evidence for text in iter_texts(photo, root_depth) for evidence in extractor.extract_evidence(*text)
        )
        # A place that several texts name counts once, with the highest odds.
        by_row = {int(item.gazetteer_rows[0]): item for item in sorted(mentions, key=lambda item: item.odds[0])}
        observations = (*(by_row[row] for row in sorted(by_row)), *self._find_tag_evidence(photo))
        self._text_cache[photo.id] = key, observations
        return observations

    def find_place_field_evidence(self, photo: Photo) -> Observations:
        """Return the evidence in the place fields and place keywords. A sublocation is too often no place name."""
        metadata = photo.metadata
        if not (metadata.place.names or metadata.keywords):
            return ()
        return tuple(
            dict.fromkeys(
                evidence
                for name in list_place_names(metadata)
                if name != metadata.place.sublocation
                for evidence in self._models.text_extractor.extract_evidence(TextSource.PLACE_FIELD, name)
            )
        )

    def find_visual_evidence(self, photo: Photo, descriptors: Descriptors) -> Observations:
        """Return the evidence from similar reference photos, at most one observation per pack."""
        if (key := (photo.id, photo.fingerprint)) not in self._visual_cache:
            packs = (pack for pack in self.packs if pack.descriptor_names)
            results = (find_visual_evidence(pack, descriptors, photo.duplicate_keys) for pack in packs)
            self._visual_cache[key] = tuple(filter(None, results))
        return self._visual_cache[key]

    def _find_tag_evidence(self, photo: Photo) -> Observations:
        keywords = tuple(path[-1] for path in photo.metadata.user_keywords) if self.packs else ()
        if keywords and keywords not in self._tag_cache:
            candidates = list(filter(self._may_be_local, keywords))
            results = (find_tag_evidence(pack, candidates) for pack in self.packs)
            self._tag_cache[keywords] = tuple(filter(None, results))
        return self._tag_cache.get(keywords, ())

    def _may_be_local(self, keyword: str) -> bool:
        """Return False for common words and large places, such as "bamboo" and "Germany".

        A regional pack cannot show that those are also used elsewhere.
        """
        key, models = fold_name(keyword), self._models
        if len(key) < MIN_LOCAL_TAG_LENGTH or key in models.subject_names or models.text_extractor.is_common_word(key):
            return False
        observations = models.text_extractor.extract_evidence(TextSource.KEYWORD, keyword)
        return all(evidence.radii_km[0] <= MAX_LOCAL_RADIUS_KM for evidence in observations)


def _batch_sequences(sequences: Iterable[ObservationSequence]) -> Iterator[list[ObservationSequence]]:
    batch: list[ObservationSequence] = []
    photo_count = 0
    for sequence in sequences:
        batch.append(sequence)
        photo_count += len(sequence.embedded_photo_ids)
        if photo_count >= MAX_SEQUENCE_LENGTH // 2:
            yield batch
            batch, photo_count = [], 0
    yield batch
