"""The feature vectors of the user's photos: loaded from the vector store, or extracted and stored there."""

__lazy_modules__ = ["geotagger_desktop.features.extraction", "geotagger_desktop.features.thumbnails"]

import time
from collections import OrderedDict
from collections.abc import Collection, Generator, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from geotagger_desktop.features.checkpoint import has_weights
from geotagger_desktop.features.descriptors import get_min_decode_size
from geotagger_desktop.features.extraction import ExtractionPipeline, ExtractionTask
from geotagger_desktop.features.thumbnails import get_thumbnail_path
from geotagger_desktop.features.vector_store import FeatureTable, VectorStore
from geotagger_desktop.geolocation.nearest_neighbors import get_descriptor_groups
from geotagger_desktop.model.arrays import EMBEDDING, GIST, LARGE_EMBEDDING, Descriptors
from geotagger_desktop.model.encoder_spec import ENCODERS
from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.services.context import ServiceContext

PROGRESS_STAGE = "Analysing"
FLUSH_INTERVAL_SECONDS = 3.0


class PhotoFile(NamedTuple):
    """The fields of a `Photo` that extraction needs, in a fraction of its memory."""

    id: PhotoId
    path: Path
    fingerprint: str


class FeatureExtractor:
    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._store = VectorStore(context.directories.cache / "descriptors")
        self._priority_ids: list[PhotoId] = []
        self._unsaved_vectors: dict[str, Descriptors] = {}

    @property
    def descriptor_names(self) -> frozenset[str]:
        """The descriptors by which packs are searched, plus the embedding or, without the encoder, GIST."""
        packs = [*self._context.pack_registry.list_packs(), *self._context.user_references.get_packs()]
        names = frozenset(name for pack in packs for group in get_descriptor_groups(pack) for name in group)
        return names | {EMBEDDING} if has_weights(self._context.directories.models) else (names | {GIST}) - {EMBEDDING}

    @property
    def optional_names(self) -> frozenset[str]:
        """The descriptors that only some photos have: the large embedding, if both encoders are installed."""
        is_installed = all(has_weights(self._context.directories.models, spec) for spec in ENCODERS.values())
        return frozenset([LARGE_EMBEDDING] if is_installed else [])

    def load_cached(self, photos: Iterable[Photo]) -> FeatureTable[PhotoId]:
        """Return the stored vectors of those `photos` that have all of `descriptor_names`, with any optional ones."""
        fingerprints = {photo.id: photo.fingerprint for photo in photos}
        return self._store.load_vectors(fingerprints, self.descriptor_names, self.optional_names)

    def find_incomplete(self, fingerprints: Collection[str], names: Collection[str] = ()) -> set[str]:
        """Return those of `fingerprints` that lack any of `names`, which default to `descriptor_names`."""
        return set().union(*(self._store.find_missing(fingerprints, name) for name in names or self.descriptor_names))

    def extract_features[P: (Photo, PhotoFile)](
        self, photos: Collection[P], progress: ProgressCallback = null_progress, names: frozenset[str] = frozenset()
    ) -> Generator[tuple[P, Descriptors | FileFailure]]:
        """Extract and store the missing vectors, and yield each photo with all of its vectors in order of completion.

        `names` defaults to `descriptor_names`. Completed vectors are stored even if `progress` cancels the call.
        """
        if not photos:
            return
        names, fingerprints = names or self.descriptor_names, [photo.fingerprint for photo in photos]
        missing = {name: self._store.find_missing(fingerprints, name) for name in names}

        def get_missing_names(photo: P) -> frozenset[str]:
            return frozenset(name for name in names if photo.fingerprint in missing[name])

        queue = OrderedDict((photo.id, photo) for photo in photos if get_missing_names(photo))
        complete = [photo for photo in photos if photo.id not in queue]
        stored = self._store.load_vectors({photo.id: photo.fingerprint for photo in complete}, names)
        yield from ((photo, stored[photo.id]) for photo in complete if photo.id in stored)

        total, flush_time = len(queue), time.monotonic() + FLUSH_INTERVAL_SECONDS
        tasks = ((photo, self._create_task(photo, get_missing_names(photo))) for photo in self._drain_queue(queue))
        pipeline = ExtractionPipeline(self._context.decoder_pool, self._context.directories.models)
        try:
            for photo, result in pipeline.run_tasks(tasks, lambda count: progress(PROGRESS_STAGE, count, total)):
                if isinstance(result, FileFailure):
                    yield photo, result
                    continue
                self._unsaved_vectors[photo.fingerprint] = result
                if time.monotonic() > flush_time:
                    self.flush_vectors()
                    flush_time = time.monotonic() + FLUSH_INTERVAL_SECONDS
                stored = self._store.load_vectors({photo.id: photo.fingerprint}, names.difference(result))
                yield photo, {**stored.get(photo.id, {}), **result}
        finally:
            self.flush_vectors()

    def flush_vectors(self) -> None:
        """Store the vectors that `extract_features` has yielded so far."""
        unsaved_vectors, self._unsaved_vectors = self._unsaved_vectors, {}
        self._store.save_vectors(unsaved_vectors)

    def prioritize_photos(self, photo_ids: Iterable[PhotoId]) -> None:
        """Have a running `extract_features` process `photo_ids` next. It replaces the previous priority list."""
        self._priority_ids = list(photo_ids)[::-1]

    def _drain_queue[P](self, queue: OrderedDict[PhotoId, P]) -> Iterator[P]:
        """Remove and yield each entry of `queue`, prioritized photos first."""
        while queue:
            if not (priority_ids := self._priority_ids):
                yield queue.popitem(last=False)[1]
            elif (photo_id := priority_ids.pop()) in queue:
                yield queue.pop(photo_id)

    def _create_task(self, photo: Photo | PhotoFile, names: frozenset[str]) -> ExtractionTask:
        thumbnail_path = get_thumbnail_path(self._context.directories.cache, photo.fingerprint)
        return ExtractionTask(photo.path, names, get_min_decode_size(photo.path), thumbnail_path)
