"""Zero-shot classification of image embeddings over the sites of the world pack.

A site's score is a weighted sum of named terms. All but `PROMPT_MATCH` are linear in an embedding, so they are added up
once into one matrix per encoder.
"""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from geotagger_desktop.geo.place_table import NO_ROW, PlaceKind
from geotagger_desktop.geolocation.state_space import StateSpace
from geotagger_desktop.model.arrays import EMBEDDING, LARGE_EMBEDDING, FloatArray
from geotagger_desktop.model.distance import to_unit_vectors
from geotagger_desktop.packs.world import WorldPack

NON_PHOTO_MIN_SCORE, NON_PHOTO_MAX_SCORE = 0.055, 0.065
"""Between these scores for screenshots and documents, an image's log-likelihoods are scaled down to zero."""
PROMPT_MATCH = "prompt_match"
CANDIDATE_COUNT, MIN_MATCH_COSINE = 8, 0.12
"""`PROMPT_MATCH` is the excess over `MIN_MATCH_COSINE` of the cosine with the prompts of the top candidates."""
COSINE_SCALE = 100.0

type Embeddings = Mapping[str, FloatArray]
"""A matrix of shape (photos, dimension) per encoder name."""


class SiteVectors(NamedTuple):
    """One vector per site in the embedding space of `encoder`. `load` returns them before scaling."""

    encoder: str
    load: Callable[[], FloatArray]


class Term(NamedTuple):
    """The product of `factors`, one per site, and the dot product of an embedding with `vectors`, if there are any."""

    factors: FloatArray
    vectors: SiteVectors | None = None


class ZeroShotGeoClassifier:
    """A classifier whose weights the world pack derives from text prompts. `states` holds its classes."""

    def __init__(self, world: WorldPack) -> None:
        self._world, gazetteer = world, world.gazetteer
        self._part = part = world.get_part("place_prompts")
        rows = gazetteer.find_rows_by_id(part["ids"])
        self._site_indices = np.flatnonzero(rows != NO_ROW)
        rows = rows[self._site_indices]
        self._is_landmark = (gazetteer.kinds[rows] == PlaceKind.LANDMARK).astype(np.float32)
        self._linear_models: dict[tuple[tuple[str, float], ...], tuple[Embeddings, FloatArray]] = {}
        self.states = StateSpace(
            to_unit_vectors(gazetteer.lats[rows], gazetteer.lons[rows]),
            part["radii_km"][self._site_indices].astype(np.float32),
            part["priors"][self._site_indices].astype(np.float64),
            rows,
            np.array([gazetteer.region_rows[rows], gazetteer.country_rows[rows]]),
            part["cells"][:, self._site_indices].astype(np.intp),
            np.arange(len(rows)),
            part["doubts"][self._site_indices].astype(np.float32),
        )

    def compute_log_likelihoods(self, embeddings: Embeddings, weights: Mapping[str, float]) -> FloatArray:
        """Return the log-likelihood ratio of each site against the prior, shape (photos, sites)."""
        scores = self._compute_linear_scores(embeddings, weights)
        if PROMPT_MATCH in weights:
            self._add_prompt_matches(scores, scores, embeddings[EMBEDDING], weights[PROMPT_MATCH])
        scores -= scores.max(axis=1, keepdims=True)
        scores -= np.log(np.exp(scores) @ self.states.priors.astype(np.float32))[:, None]
        non_photo_scores = (embeddings[EMBEDDING] @ self._part["placeless"].T).max(axis=1, keepdims=True)
        scores *= ((NON_PHOTO_MAX_SCORE - non_photo_scores) / (NON_PHOTO_MAX_SCORE - NON_PHOTO_MIN_SCORE)).clip(0, 1)
        return scores

    def compute_term(self, name: str, embeddings: Embeddings, weights: Mapping[str, float]) -> FloatArray:
        """Return the unweighted term `name`, shape (photos, sites). `weights` select the top candidates."""
        scores = np.zeros((len(embeddings[EMBEDDING]), len(self.states)), np.float32)
        if name == PROMPT_MATCH:
            self._add_prompt_matches(scores, self._compute_linear_scores(embeddings, weights), embeddings[EMBEDDING], 1)
            return scores
        factors, vectors = self._get_term(name)
        scores += factors * (embeddings[vectors.encoder] @ vectors.load().T if vectors else 1)
        return scores

    def _compute_linear_scores(self, embeddings: Embeddings, weights: Mapping[str, float]) -> FloatArray:
        if (key := tuple(weights.items())) not in self._linear_models:
            self._linear_models[key] = self._sum_terms(weights)
        matrices, biases = self._linear_models[key]
        scores: FloatArray = sum((embeddings[name] @ matrix.T for name, matrix in matrices.items()), biases)
        return scores

    def _sum_terms(self, weights: Mapping[str, float]) -> tuple[Embeddings, FloatArray]:
        """Return a matrix of shape (sites, dimension) per encoder, and a bias per site."""
        factors_by_vectors: dict[SiteVectors | None, FloatArray] = {None: np.zeros(len(self.states), np.float32)}
        for name, weight in weights.items():
            if name != PROMPT_MATCH:
                factors, vectors = self._get_term(name)
                factors_by_vectors[vectors] = factors_by_vectors.get(vectors, 0) + weight * factors
        matrices: dict[str, FloatArray] = {}
        for vectors, factors in factors_by_vectors.items():
            if vectors:
                matrix = vectors.load() * factors[:, None]
                if vectors.encoder in matrices:
                    matrix += matrices[vectors.encoder]
                matrices[vectors.encoder] = matrix
        return matrices, factors_by_vectors[None]

    def _add_prompt_matches(
        self, output: FloatArray, scores: FloatArray, embeddings: FloatArray, weight: float
    ) -> None:
        """Add `weight` times `PROMPT_MATCH` to `output`, for the sites with the highest `scores`."""
        top_sites = np.argpartition(scores + self.states.log_priors, -CANDIDATE_COUNT, axis=1)[:, -CANDIDATE_COUNT:]
        prompts = self._part["embeddings"][self._site_indices[top_sites]].astype(np.float32)
        cosines = (prompts @ embeddings[:, :, None])[..., 0] / np.linalg.norm(prompts, axis=-1)
        output[np.arange(len(top_sites))[:, None], top_sites] += (
            weight * COSINE_SCALE * np.maximum(cosines - MIN_MATCH_COSINE, 0)
        )

    def _get_term(self, name: str) -> Term:
        return self._base_terms[name] if name in self._base_terms else self._large_terms[name]

    @cached_property
    def _base_terms(self) -> dict[str, Term]:
        part, indices, is_landmark = self._part, self._site_indices, self._is_landmark
        directions = SiteVectors(EMBEDDING, lambda: part["directions"][indices])
        scales = part["scales"][indices, 0]
        return {
            "directions": Term(scales, directions),
            "landmark_directions": Term(scales * is_landmark, directions),
            "offsets": Term(part["offsets"][indices]),
            "landmark": Term(is_landmark),
            "landmark_log_prior": Term(self.states.log_priors * is_landmark),
        }

    @cached_property
    def _large_terms(self) -> dict[str, Term]:
        """The terms from the large encoder's prompts. An unlisted site has no prompt of its own among them."""
        part, is_landmark = self._world.get_part("place_prompts_large"), self._is_landmark

        def build_term(column: str) -> Term:
            rows = part[column][self._site_indices]
            return Term(
                COSINE_SCALE * part["scales"][rows, 0], SiteVectors(LARGE_EMBEDDING, lambda: part["vectors"][rows])
            )

        def scale_term(term: Term, factors: FloatArray) -> Term:
            return Term(term.factors * factors, term.vectors)

        own, territory = build_term("site_rows"), build_term("territory_rows")
        is_listed = (part["site_rows"][self._site_indices] > 0).astype(np.float32)
        return {
            "large_town": scale_term(own, 1 - is_landmark),
            "large_landmark": scale_term(own, is_landmark),
            "large_territory": territory,
            "large_unlisted_territory": scale_term(territory, 1 - is_listed),
            "large_nearby": build_term("nearby_rows"),
            "large_kind": build_term("kind_rows"),
            "large_listed": Term(is_listed),
            "large_typicality": Term(part["typicalities"][self._site_indices]),
            "unlisted_directions": scale_term(self._base_terms["directions"], 1 - is_listed),
        }
