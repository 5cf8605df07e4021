"""Predicting the user's keywords by a weighted vote of the nearest training examples, by embedding and by position."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from heapq import nlargest
from typing import NamedTuple

import numpy as np

from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.distance import EARTH_RADIUS_KM, to_unit_vectors
from geotagger_desktop.model.location import Location
from geotagger_desktop.model.suggestion import TagKind
from geotagger_desktop.packs.reference_pack import ReferencePack
from geotagger_desktop.tagging.candidates import Concept, TagCandidate, TaggingInput

NEIGHBOR_COUNT = 10
UNIT_VOTE_COSINE = 0.8
"""The cosine at which a visual neighbor's vote is 1, which is also the weight of the prior vote for no tag."""
COSINE_TEMPERATURE = 0.06
SHORT_RANGE_WEIGHT, SHORT_RANGE_KM = 1.0, 0.3
LONG_RANGE_WEIGHT, LONG_RANGE_KM = 0.2, 40.0
MIN_VOTE = 0.02
MIN_PROBABILITY = 0.15
MAX_CANDIDATE_COUNT = 8
MIN_SELECTION_NEIGHBORS = 3
SELECTION_PRIOR_VOTE = 1.5
"""The prior vote for no tag in the selection probability."""
RANK_WEIGHT = 0.7

type NeighborVotes = list[tuple[int, float]]
"""Pairs of a training example's index and its vote."""


class TrainingExample(NamedTuple):
    concepts: tuple[Concept, ...]
    is_tagged: bool
    """Whether the user applied any keyword. Such an example votes against the concepts that it lacks."""
    removed_names: tuple[str, ...]
    """The folded names of the tags that the user removed."""
    location: Location | None
    embedding: FloatArray | None
    duplicate_ids: frozenset[str | int]
    """The photo's duplicate keys, or its row in the user's reference pack."""


class KnnPrediction(NamedTuple):
    candidates: list[TagCandidate]
    removal_votes: Mapping[str, float]
    """The total vote of the visual neighbors from which the user removed a tag, by its folded name."""


class KnnTagClassifier:
    """An example has no vote for its own photo or a duplicate of it. `user_pack` finds duplicates among its rows."""

    def __init__(self, examples: Sequence[TrainingExample] = (), user_pack: ReferencePack | None = None) -> None:
        self._examples = examples
        self._user_pack = user_pack
        self._embeddings = _stack_embeddings([example.embedding for example in examples])
        self._positions = _stack_positions([example.location for example in examples])
        self._indexes_by_duplicate_id: dict[str | int, list[int]] = defaultdict(list)
        for index, example in enumerate(examples):
            for duplicate_id in example.duplicate_ids:
                self._indexes_by_duplicate_id[duplicate_id].append(index)

    def predict_tags(self, inputs: Sequence[TaggingInput]) -> list[KnnPrediction]:
        if not self._examples:
            return [KnnPrediction([], {})] * len(inputs)
        embeddings = _stack_embeddings([tagging_input.embedding for tagging_input in inputs])
        if embeddings.size and self._embeddings.size:
            cosines = embeddings @ self._embeddings.T
        else:
            cosines = np.zeros((len(inputs), len(self._examples)))
        positions = _stack_positions([tagging_input.location for tagging_input in inputs])
        proximities = _compute_proximities(positions, self._positions)
        for input_index, tagging_input in enumerate(inputs):
            if duplicate_indexes := self._find_duplicates(tagging_input.photo.duplicate_keys):
                cosines[input_index, duplicate_indexes] = proximities[input_index, duplicate_indexes] = -np.inf
        visual_votes = _find_neighbor_votes(cosines, _compute_visual_votes)
        spatial_votes = _find_neighbor_votes(proximities, _compute_spatial_votes)
        return list(map(self._combine_votes, visual_votes, spatial_votes, strict=True))

    def _find_duplicates(self, duplicate_keys: frozenset[str]) -> list[int]:
        pack_rows = self._user_pack.find_duplicate_rows(duplicate_keys).tolist() if self._user_pack else []
        return [index for key in (*duplicate_keys, *pack_rows) for index in self._indexes_by_duplicate_id.get(key, ())]

    def _combine_votes(self, visual_votes: NeighborVotes, spatial_votes: NeighborVotes) -> KnnPrediction:
        """Return one photo's prediction. Only visual votes can select a tag, since the position may be an estimate."""
        visual_sums, visual_total = self._sum_votes(visual_votes)
        spatial_sums, spatial_total = self._sum_votes(spatial_votes)
        neighbor_counts = Counter(concept for index, _ in visual_votes for concept in self._examples[index].concepts)
        candidates = []
        for concept in {**visual_sums, **spatial_sums}:
            probability = (visual_sums[concept] + spatial_sums[concept]) / (visual_total + spatial_total + 1)
            if probability >= MIN_PROBABILITY:
                selection_probability = 0.0
                if neighbor_counts[concept] >= MIN_SELECTION_NEIGHBORS:
                    selection_probability = min(
                        probability, visual_sums[concept] / (visual_total + SELECTION_PRIOR_VOTE)
                    )
                candidates.append(
                    TagCandidate(concept, TagKind.PERSONAL, probability, RANK_WEIGHT, selection_probability)
                )
        removal_votes: dict[str, float] = defaultdict(float)
        for index, vote in visual_votes:
            for name in self._examples[index].removed_names:
                removal_votes[name] += vote
        top_candidates = nlargest(MAX_CANDIDATE_COUNT, candidates, key=lambda candidate: candidate.probability)
        return KnnPrediction(top_candidates, removal_votes)

    def _sum_votes(self, votes: NeighborVotes) -> tuple[dict[Concept, float], float]:
        """Return the sum of the votes for each concept, and of the votes of all tagged examples."""
        vote_sums: dict[Concept, float] = defaultdict(float)
        total_vote = 0.0
        for index, vote in votes:
            if (example := self._examples[index]).is_tagged:
                total_vote += vote
                for concept in example.concepts:
                    vote_sums[concept] += vote
        return vote_sums, total_vote


def _stack_embeddings(embeddings: Sequence[FloatArray | None]) -> FloatArray:
    """Return a (photos, dimension) matrix with zeros for None. If all are None, the dimension is 0."""
    dimension = next((len(embedding) for embedding in embeddings if embedding is not None), 0)
    zeros = np.zeros(dimension, np.float32)
    return np.array([zeros if embedding is None else embedding for embedding in embeddings], np.float32)


def _stack_positions(locations: Sequence[Location | None]) -> FloatArray:
    """Return rows of a unit vector and the radius in km. None becomes the zero vector, far from any position."""
    circles = [(location.lat, location.lon, location.radius_km) if location else (0, 0, 0) for location in locations]
    lats, lons, radii_km = np.array(circles).reshape(-1, 3).T
    has_location = np.array([bool(location) for location in locations])
    return np.column_stack([to_unit_vectors(lats, lons) * has_location[:, None], radii_km])


def _compute_proximities(queries: FloatArray, references: FloatArray) -> FloatArray:
    """Return minus the sum of the squared chord distance and both squared radii, in km², as (queries, references)."""
    scale = 2 * EARTH_RADIUS_KM**2
    left = np.c_[scale * queries[:, :3], -scale - queries[:, 3] ** 2, np.ones(len(queries))]
    proximities: FloatArray = left @ np.c_[references[:, :3], np.ones(len(references)), -(references[:, 3] ** 2)].T
    return proximities


def _compute_visual_votes(cosines: FloatArray) -> FloatArray:
    return np.exp((cosines - UNIT_VOTE_COSINE) / COSINE_TEMPERATURE)


def _compute_spatial_votes(proximities: FloatArray) -> FloatArray:
    """Return the sum of a short-range and a long-range Cauchy kernel."""
    short_range_votes = SHORT_RANGE_WEIGHT / (1 - proximities / SHORT_RANGE_KM**2)
    return short_range_votes + LONG_RANGE_WEIGHT / (1 - proximities / LONG_RANGE_KM**2)


def _find_neighbor_votes(
    similarities: FloatArray, compute_votes: Callable[[FloatArray], FloatArray]
) -> list[NeighborVotes]:
    """Return the votes of the most similar examples for each row of `similarities` (photos, examples)."""
    neighbor_count = min(NEIGHBOR_COUNT, similarities.shape[1])
    neighbor_indexes = np.argpartition(similarities, -neighbor_count, axis=1)[:, -neighbor_count:]
    votes = compute_votes(np.take_along_axis(similarities, neighbor_indexes, axis=1))
    rows = zip(neighbor_indexes.tolist(), votes.tolist(), strict=True)
    return [[(index, vote) for index, vote in zip(*row, strict=True) if vote >= MIN_VOTE] for row in rows]
