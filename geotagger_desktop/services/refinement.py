"""Computing large-encoder embeddings for the photos whose estimates they can improve."""

import time
from collections.abc import Collection, Sequence

from geotagger_desktop.catalog import photos, trips
from geotagger_desktop.catalog.wide_estimates import find_trips_with_wide_estimates
from geotagger_desktop.geolocation.large_encoder_selection import MAX_SETTLED_RADIUS_95_KM, select_for_large_encoder
from geotagger_desktop.model.arrays import LARGE_EMBEDDING
from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.model.photo_state import needs_estimate
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.services.analysis import FLUSH_INTERVAL_SECONDS, AnalysisService, create_online_filter
from geotagger_desktop.services.feature_extraction import FeatureExtractor, PhotoFile
from geotagger_desktop.services.scope import Scope

PROGRESS_STAGE = "Refining guesses"


def has_refinable_photos(scope: Scope) -> bool:
    """Return True if the large encoder would run on any photo of the located `scope`."""
    return any(_select_photos(scope, trip_id) for trip_id, *_ in _find_candidate_trips(scope))


def _find_candidate_trips(scope: Scope) -> list[tuple[int, int, int]]:
    """Return the id and version of the trips that have an unsettled estimate, without loading any photo."""
    with scope.read() as (connection, view):
        return find_trips_with_wide_estimates(connection, view.scope_id, MAX_SETTLED_RADIUS_95_KM)


def _select_photos(scope: Scope, trip_id: int) -> list[Photo]:
    """Return the trip's photos whose large embedding can change an estimate."""
    with scope.read() as (connection, _):
        states = scope.load_states(trips.load_trip_photo_ids(connection, trip_id))
    candidates = [state.photo for state in states.values() if needs_estimate(state.photo.metadata)]
    estimates = {photo_id: state.estimate for photo_id, state in states.items() if state.estimate}
    return [states[photo_id].photo for photo_id in select_for_large_encoder(candidates, estimates)]


class RefinementService:
    """Runs the large encoder after a scope has been located. Calls must not overlap."""

    def __init__(self, scope: Scope, analysis: AnalysisService) -> None:
        self._scope, self._analysis = scope, analysis
        self._extractor = FeatureExtractor(scope.context)
        self._finished_trips: set[tuple[int, int, int]] = set()
        self._failed_fingerprints: set[str] = set()

    def refine(self, progress: ProgressCallback = null_progress) -> int:
        """Store the missing large embeddings of the selected photos, and mark their trips as stale. Return their count.

        It does nothing without both encoders. Finished embeddings stay stored if `progress` cancels the call.
        """
        if LARGE_EMBEDDING not in self._analysis.get_feature_names():
            return 0
        candidate_trips = _find_candidate_trips(self._scope)
        selected: list[PhotoFile] = []
        for trip in candidate_trips:
            if trip not in self._finished_trips:
                progress("", 0, 0)
                selected += self._find_missing(_select_photos(self._scope, trip_id=trip[0]))
        is_online = create_online_filter(self._scope)
        readable = [photo for photo in selected if is_online(photo.path)]
        embedded_count = self._embed_photos(readable, progress) if readable else 0
        if len(readable) == len(selected):
            self._finished_trips = set(candidate_trips)
        return embedded_count

    def _find_missing(self, selected: Sequence[Photo]) -> list[PhotoFile]:
        """Return those of `selected` that have no large embedding and have not failed to decode."""
        missing = self._extractor.find_incomplete([photo.fingerprint for photo in selected], [LARGE_EMBEDDING])
        missing -= self._failed_fingerprints
        return [
            PhotoFile(photo.id, photo.path, photo.fingerprint) for photo in selected if photo.fingerprint in missing
        ]

    def _embed_photos(self, selected: Sequence[PhotoFile], progress: ProgressCallback) -> int:
        embedded_ids: list[PhotoId] = []
        published_count, flush_time = 0, time.monotonic() + FLUSH_INTERVAL_SECONDS
        results = self._extractor.extract_features(
            selected, lambda _, done, total: progress(PROGRESS_STAGE, done, total), frozenset([LARGE_EMBEDDING])
        )
        try:
            for photo, result in results:
                if isinstance(result, FileFailure):  # The analysis reports it; the base estimate remains.
                    self._failed_fingerprints.add(photo.fingerprint)
                else:
                    embedded_ids.append(photo.id)
                if time.monotonic() >= flush_time:
                    self._publish_embeddings(embedded_ids[published_count:])
                    published_count, flush_time = len(embedded_ids), time.monotonic() + FLUSH_INTERVAL_SECONDS
        finally:
            self._publish_embeddings(embedded_ids[published_count:])
        return len(embedded_ids)

    def _publish_embeddings(self, photo_ids: Collection[PhotoId]) -> None:
        """Store the new vectors and log `photo_ids` as changed, so that every scope locates their trips again."""
        self._extractor.flush_vectors()
        with self._scope.context.catalog.write() as connection:
            photos.log_changes(connection, photo_ids)
