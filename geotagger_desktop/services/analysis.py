"""Extracting the feature vectors of a scope's photos, and adding its photos to the user's references."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import batched
from pathlib import Path

from geotagger_desktop.catalog import photos, scopes
from geotagger_desktop.model.arrays import Descriptors
from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.services.feature_extraction import FeatureExtractor, PhotoFile
from geotagger_desktop.services.keywords import record_feedback
from geotagger_desktop.services.scope import Scope

FLUSH_INTERVAL_SECONDS = 3.5
_BATCH_SIZE = 2_000


def create_online_filter(scope: Scope) -> Callable[[Path], bool]:
    """Return a predicate that is False for the paths on a drive that is not connected now."""
    offline_directories = scope.context.indexing.find_offline_directories(scope.get_roots())
    return lambda path: not any(map(path.is_relative_to, offline_directories))


class AnalysisService:
    def __init__(self, scope: Scope) -> None:
        self._scope, self._context = scope, scope.context
        self._uses_pixels = EvidenceKind.PIXELS in scope.options.evidence
        self.extractor = FeatureExtractor(scope.context)

    def get_feature_names(self) -> frozenset[str]:
        """Return the descriptors that `load_features` may return, including the optional ones."""
        return self.extractor.descriptor_names | self.extractor.optional_names if self._uses_pixels else frozenset()

    def load_features(self, selected_photos: Collection[Photo]) -> Mapping[PhotoId, Descriptors]:
        """Return the stored vectors of those photos that have every required feature."""
        return self.extractor.load_cached(selected_photos) if self._uses_pixels else {}

    def prioritize(self, photo_ids: Iterable[PhotoId]) -> None:
        """Have a running `analyze` extract these photos next."""
        self.extractor.prioritize_photos(photo_ids)

    def analyze(self, progress: ProgressCallback = null_progress) -> list[FileFailure]:
        """Extract the missing vectors, then update the user's references. Return the photos that cannot be decoded.

        Vectors that are finished stay stored if `progress` cancels the call.
        """
        failures = self._extract_missing(progress) if self._uses_pixels else []
        self.update_references()
        return failures

    def update_references(self) -> None:
        """Make the saved keywords and positions of the scope's changed photos evidence for other directories."""
        if not self._scope.options.is_reference:
            return
        is_index_missing = self._uses_pixels and self._context.user_references.get_pack() is None
        if is_index_missing:  # It is new, corrupt or outdated, so every scope must add its photos again.
            with self._context.catalog.write() as connection:
                scopes.reset_learned_revisions(connection)
        row = self._scope.synchronize()
        with self._context.catalog.read() as connection:
            photo_ids, revision = scopes.find_unlearned_ids(connection, row)
        if not photo_ids:
            return
        with self._context.user_references.begin_update() as update:
            if is_index_missing:
                update.force_commit()
            for batch in self._load_in_batches(photo_ids):
                record_feedback(self._context, batch)
                if self._uses_pixels:
                    update.add_photos(batch, self.load_features(batch))
        with self._context.catalog.write() as connection:
            scopes.update_scope(connection, row.id, learned_revision=revision)

    def _load_in_batches(self, photo_ids: Iterable[PhotoId]) -> Iterator[list[Photo]]:
        for batch_ids in batched(photo_ids, _BATCH_SIZE, strict=False):
            with self._context.catalog.read() as connection:
                batch = list(photos.load_saved_photos(connection, batch_ids).values())
            yield batch

    def _extract_missing(self, progress: ProgressCallback) -> list[FileFailure]:
        scope_id = self._scope.synchronize().id
        with self._context.catalog.read() as connection:
            fingerprints = scopes.load_fingerprints(connection, scope_id)
        missing_ids: list[PhotoId] = []
        for batch_ids in batched(fingerprints, _BATCH_SIZE, strict=False):
            incomplete = self.extractor.find_incomplete([fingerprints[photo_id] for photo_id in batch_ids])
            missing_ids += [photo_id for photo_id in batch_ids if fingerprints[photo_id] in incomplete]
        self._set_has_features(fingerprints.keys() - missing_ids, True)
        self._set_has_features(missing_ids, False)
        is_online = create_online_filter(self._scope)
        offline_directories = self._context.indexing.find_offline_directories(self._scope.get_roots())
        missing = [
            PhotoFile(photo.id, photo.path, photo.fingerprint)
            for batch in self._load_in_batches(missing_ids)
            for photo in batch
            if not any(map(photo.path.is_relative_to, offline_directories))
            if is_online(photo.path)
        ]
        missing.sort(key=lambda photo: photo.path)

        failures, extracted_ids, flush_time = [], [], time.monotonic() + FLUSH_INTERVAL_SECONDS
        results = self.extractor.extract_features(missing, progress)
        try:
            for photo, result in results:
                if isinstance(result, FileFailure):
                    failures.append(result)
                else:
                    extracted_ids.append(photo.id)
                if time.monotonic() >= flush_time:
                    self.extractor.flush_vectors()
                    self._set_has_features(extracted_ids, True)
                    extracted_ids, flush_time = [], time.monotonic() + FLUSH_INTERVAL_SECONDS
        finally:
            self.extractor.flush_vectors()
            self._set_has_features(extracted_ids, True)
        return failures

    def _set_has_features(self, photo_ids: Collection[PhotoId], has_features: bool) -> None:
        if photo_ids:
            with self._scope.write() as (connection, row):
                scopes.set_has_features(connection, row.id, photo_ids, has_features)
