"""Fusing the candidates of all sources into each photo's suggestions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import batched, chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.keywords import PlaceDepth
from geotagger_desktop.model.metadata import Metadata, TagPath
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.model.suggestion import TagKind, TagSuggestion
from geotagger_desktop.packs.reference_pack import ReferencePack
from geotagger_desktop.packs.world import WorldPack
from geotagger_desktop.tagging.candidates import SELECTION_THRESHOLD, Concept, TagCandidate, TaggingInput
from geotagger_desktop.tagging.content_classifier import LabelScores, build_content_candidates, classify_embeddings
from geotagger_desktop.tagging.geo_prior import EMPTY_PRIOR, GeoTagPrior
from geotagger_desktop.tagging.knn_classifier import KnnTagClassifier
from geotagger_desktop.tagging.place_concepts import PlaceConcepts
from geotagger_desktop.tagging.place_tagger import PlaceTagger
from geotagger_desktop.tagging.taxonomy import TaxonomyMapper, is_person_path
from geotagger_desktop.tagging.trip_frequency import apply_rank_factors
from geotagger_desktop.tagging.vocabulary import Vocabulary

BATCH_SIZE = 256
MIN_SCORE = 0.02
_fold_name = lru_cache(65536)(fold_name)


class UserTagModel(NamedTuple):
    """Everything about one user that suggestions depend on."""

    classifier: KnnTagClassifier
    taxonomy: TaxonomyMapper
    acceptance_probabilities: Mapping[str, float]
    """By folded name. A name that is missing has probability 1."""
    place_depth: PlaceDepth


class _FusedTag(NamedTuple):
    path: TagPath
    kind: TagKind
    score: float
    rank_score: float
    selection_probability: float


class TagScorer:
    """Suggests tags from the world pack, community packs and a `UserTagModel`. It is not thread-safe."""

    def __init__(self, world: WorldPack) -> None:
        self.places = PlaceConcepts(world.gazetteer)
        self._world = world
        self._vocabulary = Vocabulary(world.get_part("vocabulary"))
        self._place_tagger = PlaceTagger(self.places, world.get_part("place_prompts"))
        self._geo_priors: dict[tuple[Path, ...], GeoTagPrior] = {}

    def suggest_tags(
        self, inputs: Iterable[TaggingInput], packs: Sequence[ReferencePack], user_model: UserTagModel
    ) -> list[tuple[TagSuggestion, ...]]:
        """Return the suggestions for each of `inputs`, in descending order of rank score."""
        geo_prior, batches = self._get_geo_prior(packs), batched(inputs, BATCH_SIZE, strict=False)
        return [suggestions for batch in batches for suggestions in self._score_batch(batch, geo_prior, user_model)]

    def find_labels(self, embeddings: Sequence[FloatArray]) -> list[list[Concept]]:
        """Return the content labels that are more probable than not for each embedding, regardless of position."""
        if not embeddings:
            return []
        return [
            [
                self._vocabulary.concepts[row]
                for row, logit in zip(scores.label_rows, scores.logits, strict=True)
                if logit > 0
            ]
            for scores in classify_embeddings(self._vocabulary, np.array(embeddings, np.float32))
        ]

    def _get_geo_prior(self, packs: Sequence[ReferencePack]) -> GeoTagPrior:
        """Return the prior for `packs`. The last one is cached by their paths, which change with their contents."""
        if (key := tuple(pack.directory.path for pack in packs)) not in self._geo_priors:
            self._geo_priors = {key: GeoTagPrior(self._vocabulary, self.places, self._world.quadtree, packs)}
        return self._geo_priors[key]

    def _score_batch(
        self, inputs: Sequence[TaggingInput], geo_prior: GeoTagPrior, user_model: UserTagModel
    ) -> Iterator[tuple[TagSuggestion, ...]]:
        label_scores = self._classify_images(inputs)
        is_document = [bool(scores and scores.is_document) for scores in label_scores]
        # An estimated position does not apply to a screenshot.
        inputs = [
            item._replace(location=None) if is_document[index] and item.has_estimated_location else item
            for index, item in enumerate(inputs)
        ]
        addresses = self.places.reverse_geocode([tagging_input.location for tagging_input in inputs])
        priors = [
            EMPTY_PRIOR if is_document[index] else prior
            for index, prior in enumerate(geo_prior.compute_priors(inputs, addresses))
        ]
        image_rows = [
            (scores, priors[index].logit_shifts, inputs[index].has_estimated_location)
            for index, scores in enumerate(label_scores)
            if scores
        ]
        content_lists = iter(
            build_content_candidates(self._vocabulary, *zip(*image_rows, strict=True)) if image_rows else ()
        )
        place_lists = self._place_tagger.build_candidates(inputs, addresses, label_scores, user_model.place_depth)
        predictions = user_model.classifier.predict_tags(inputs)
        for tagging_input, scores, prior, place_candidates, prediction in zip(
            inputs, label_scores, priors, place_lists, predictions, strict=True
        ):
            content_candidates = next(content_lists) if scores else prior.label_candidates
            content_candidates = apply_rank_factors(content_candidates, tagging_input.rank_factors)
            # A place keeps the gazetteer's spelling, not the community's.
            community_candidates = (
                candidate._replace(selection_probability=0.0) if tagging_input.has_estimated_location else candidate
                for candidate in prior.candidates
                if not any(self.places.has_name(place.concept, candidate.concept.name) for place in place_candidates)
            )
            personal_candidates = self._deselect_person_names(prediction.candidates, content_candidates)
            candidates = chain(place_candidates, content_candidates, personal_candidates, community_candidates)
            yield _fuse_candidates(tagging_input.photo.metadata, candidates, prediction.removal_votes, user_model)

    def _classify_images(self, inputs: Sequence[TaggingInput]) -> list[LabelScores | None]:
        embeddings = [tagging_input.embedding for tagging_input in inputs if tagging_input.embedding is not None]
        scores = iter(classify_embeddings(self._vocabulary, np.array(embeddings, np.float32)) if embeddings else ())
        return [None if tagging_input.embedding is None else next(scores) for tagging_input in inputs]

    def _deselect_person_names(
        self, candidates: list[TagCandidate], content_candidates: list[TagCandidate]
    ) -> Iterator[TagCandidate]:
        """Yield `candidates`, with any that may name a person unselectable: the encoder cannot tell people apart."""
        people = self._vocabulary.people_concept
        shows_people = bool(candidates) and any(
            people in (content.concept, content.concept.parent) for content in content_candidates
        )
        for candidate in candidates:
            may_be_name = shows_people or is_person_path(candidate.concept.user_path)
            yield candidate._replace(selection_probability=0.0) if may_be_name else candidate


def _fuse_candidates(
    metadata: Metadata, candidates: Iterable[TagCandidate], removal_votes: Mapping[str, float], user_model: UserTagModel
) -> tuple[TagSuggestion, ...]:
    """Merge candidates that map to one name, and drop those that the user has applied to or removed from the photo.

    A merged tag has the path and kind of its first candidate, and the highest scores of any.
    """
    decided_names = {_fold_name(path[-1]) for path in (*metadata.user_keywords, *metadata.provenance.removed_tags)}
    existing_names = {_fold_name(path[-1]) for path in metadata.keywords}
    tags: dict[str, _FusedTag] = {}
    for concept, kind, probability, rank_weight, selection_probability in candidates:
        if not (path := user_model.taxonomy.get_path(concept)):
            continue
        name, default_name = _fold_name(path[-1]) or path[-1], _fold_name(concept.name)
        is_written_under_default_name = default_name in existing_names and name not in existing_names
        if name in decided_names or default_name in decided_names or is_written_under_default_name:
            continue
        acceptance = user_model.acceptance_probabilities.get(name, 1.0)
        if kind is not TagKind.PLACE:
            acceptance /= 1 + removal_votes.get(name, 0.0)
        score = probability * acceptance
        tag = _FusedTag(path, kind, score, score * rank_weight, selection_probability * acceptance)
        if first_tag := tags.get(name):
            tag = _FusedTag(first_tag.path, first_tag.kind, *map(max, first_tag[2:], tag[2:], strict=True))
        tags[name] = tag
    return tuple(
        TagSuggestion(tag.path, tag.score, tag.kind, tag.selection_probability >= SELECTION_THRESHOLD)
        for tag in sorted(tags.values(), key=lambda tag: -tag.rank_score)
        if tag.score >= MIN_SCORE
    )
