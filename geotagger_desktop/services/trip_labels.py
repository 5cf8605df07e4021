"""The frequencies of content labels in the trips of a scope, estimated from a sample of each trip."""

from collections import OrderedDict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from geotagger_desktop.catalog.trip_samples import find_trips_of_photos, sample_trip_photos
from geotagger_desktop.model.arrays import EMBEDDING
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.services.analysis import AnalysisService
from geotagger_desktop.services.scope import Scope
from geotagger_desktop.tagging.candidates import Concept
from geotagger_desktop.tagging.scorer import TagScorer
from geotagger_desktop.tagging.trip_frequency import SAMPLE_SIZE, SMOOTHING_PHOTO_COUNT, compute_rank_factors

MAX_CACHED_TRIPS = 64


class _TripSample(NamedTuple):
    revision: int
    labels_by_photo: Mapping[PhotoId, Collection[Concept]]
    rank_factors: Mapping[Concept, float]


class TripLabelCache:
    """Classifies a sampled photo only once while its trip is cached. It is not thread-safe."""

    def __init__(self, scope: Scope, analysis: AnalysisService, scorer: TagScorer) -> None:
        self._scope, self._analysis, self._scorer = scope, analysis, scorer
        self._samples: OrderedDict[int, _TripSample] = OrderedDict()

    def get_rank_factors(self, photo_ids: Collection[PhotoId]) -> dict[PhotoId, Mapping[Concept, float]]:
        """Return the rank factors of the trip of each of `photo_ids` that is in one."""
        with self._scope.read() as (connection, view):
            trips = find_trips_of_photos(connection, view.scope_id, photo_ids)
        factors = {trip: self._get_sample(*trip).rank_factors for trip in set(trips.values())}
        return {photo_id: factors[trip] for photo_id, trip in trips.items()}

    def _get_sample(self, trip_id: int, revision: int) -> _TripSample:
        sample = self._samples.pop(trip_id, None)
        if sample is None or sample.revision != revision:
            labels_by_photo = self._classify_sample(trip_id, sample.labels_by_photo if sample else {})
            sample = _TripSample(revision, labels_by_photo, compute_rank_factors(list(labels_by_photo.values())))
        self._samples[trip_id] = sample
        if len(self._samples) > MAX_CACHED_TRIPS:
            self._samples.popitem(last=False)
        return sample

    def _classify_sample(
        self, trip_id: int, cached_labels: Mapping[PhotoId, Collection[Concept]]
    ) -> dict[PhotoId, Collection[Concept]]:
        """Return the labels of the sampled photos that have an embedding, or nothing for a very small trip."""
        with self._scope.read() as (connection, _):
            photo_ids = sample_trip_photos(connection, trip_id, SAMPLE_SIZE)
        if len(photo_ids) < SMOOTHING_PHOTO_COUNT:
            return {}
        states = self._scope.load_states([photo_id for photo_id in photo_ids if photo_id not in cached_labels])
        descriptors = self._analysis.load_features([state.photo for state in states.values()])
        embeddings = {id_: vectors[EMBEDDING] for id_, vectors in descriptors.items() if EMBEDDING in vectors}
        labels = {
            **cached_labels,
            **dict(zip(embeddings, self._scorer.find_labels(list(embeddings.values())), strict=True)),
        }
        return {photo_id: labels[photo_id] for photo_id in photo_ids if photo_id in labels}
