"""A scope in a real catalog, whose photos have synthetic metadata and embeddings instead of image data."""

from copy import replace
from datetime import datetime
from functools import cache
from itertools import count

import msgspec
import numpy as np

from geotagger_desktop.catalog import files
from geotagger_desktop.model.arrays import EMBEDDING
from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.estimates import LocationEstimate
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.model.photo import FileInfo, MediaKind
from geotagger_desktop.services.scope import Scope, ScopeOptions
from geotagger_desktop.services.tagging import TaggingService
from geotagger_desktop.tagging.vocabulary import normalize_vectors
from geotagger_desktop.workspace import Workspace

_file_numbers = count()


@cache
def _compute_noise_basis(vocabulary):
    """Return the 120 directions to which the labels are least sensitive, as columns."""
    return np.linalg.eigh(vocabulary.contrast_vectors.T @ vocabulary.contrast_vectors).eigenvectors[:, :120]


class EmbeddingFactory:
    """Builds unit embeddings that, like a real photo's, lie mostly in directions that no label has."""

    def __init__(self, vocabulary):
        self._vocabulary, self._noise_basis = vocabulary, _compute_noise_basis(vocabulary)
        self._random = np.random.default_rng(0)

    def embed_labels(self, *labels, strength=0.2):
        rows = [self._vocabulary.row_by_name[fold_name(label)] for label in labels]
        return normalize_vectors(strength * self._vocabulary.contrast_vectors[rows].sum(axis=0) + self._sample_noise())

    def perturb(self, embedding, cosine=0.93):
        """Return a random embedding at about `cosine` to `embedding`."""
        return normalize_vectors(embedding + np.tan(np.arccos(cosine)) * self._sample_noise())

    def _sample_noise(self):
        noise = self._noise_basis @ self._random.normal(size=self._noise_basis.shape[1])
        return normalize_vectors(noise).astype(np.float32)


class FeatureSource:
    """Serves descriptors from memory in place of `AnalysisService`, and records which photos were requested."""

    def __init__(self):
        self.descriptors, self.requested_ids = {}, set()

    def get_feature_names(self):
        return frozenset([EMBEDDING])

    def load_features(self, photos):
        self.requested_ids.update(photo.id for photo in photos)
        return {photo.id: self.descriptors[photo.id] for photo in photos if photo.id in self.descriptors}


class TaggerHarness:
    def __init__(self, context, directory, embeddings, **scope_options):
        directory.mkdir(exist_ok=True)
        options = ScopeOptions(directory, **scope_options)
        self.context, self.workspace, self.features = context, Workspace(context, options), FeatureSource()
        self._embeddings, self._estimates = embeddings, {}
        self._service = TaggingService(Scope(context, options), self.features)

    def add_photo(
        self,
        embedding=None,
        point=None,
        origin=LocationOrigin.MEASURED,
        radius_km=0.0,
        *,
        tags=(),
        capture_time=None,
        camera="camera",
        duplicate_of=None,
    ):
        """Index a photo and return its id. `embedding` is a vector, or a label to embed."""
        path = self.workspace.directory / f"{next(_file_numbers)}.jpg"
        path.touch()
        location, is_estimated = point and Location(*point, origin, radius_km), origin is LocationOrigin.ESTIMATED
        metadata = Metadata(
            location=None if is_estimated else location,
            capture_time=capture_time and CaptureTime(datetime.fromisoformat(capture_time)),
            keywords=tuple(tuple(tag.split("|")) for tag in tags),
        )
        fingerprint = self.get_photo(duplicate_of).fingerprint if duplicate_of else path.stem
        encoded_info = msgspec.msgpack.encode(FileInfo(fingerprint, MediaKind.IMAGE, metadata, camera))
        with self.context.catalog.write() as connection:
            files.put_files(connection, [files.FileRecord(bytes(path), None, encoded_info, None, None)])
        self.context.indexing.index_stale_files(path.parent)
        photo_id = max(self.workspace.find_ids())
        if is_estimated:
            self._estimates[photo_id] = LocationEstimate(location, 2 * radius_km)
        if embedding is not None:
            vector = self._embeddings.embed_labels(embedding) if isinstance(embedding, str) else embedding
            self.features.descriptors[photo_id] = {EMBEDDING: vector}
        return photo_id

    def delete_photo(self, photo_id):
        path = self.get_photo(photo_id).path
        path.unlink()
        self.context.indexing.index_files([path])

    def get_photo(self, photo_id):
        return self.workspace.get_photo(photo_id).photo

    def edit_photo(self, photo_id, *edits):
        self.workspace.edit([photo_id], *edits)

    def suggest_tags(self, photo_id):
        state = replace(self.workspace.get_photo(photo_id), estimate=self._estimates.get(photo_id))
        return self._service.suggest([state])[photo_id]

    def suggest_by_name(self, photo_id):
        return {suggestion.tag: suggestion for suggestion in self.suggest_tags(photo_id)}

    def get_selected_paths(self, photo_id):
        return {"|".join(suggestion.path) for suggestion in self.suggest_tags(photo_id) if suggestion.is_selected}
