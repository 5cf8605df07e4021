"""Keeping the catalog's perceptual hashes, similar pairs and sharpness values up to date for a scope."""

from collections.abc import Callable, Iterator, Sequence
from itertools import batched, chain
from sqlite3 import Connection

import numpy as np

from geotagger_desktop.catalog import duplicates, photos
from geotagger_desktop.catalog.search import CatalogView
from geotagger_desktop.features.thumbnails import get_thumbnail_path
from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.photo import MediaKind, Photo, PhotoId
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.services.scope import Scope
from geotagger_desktop.similarity.candidates import find_burst_candidates, find_copy_candidates
from geotagger_desktop.similarity.hashing import HASH_COUNT
from geotagger_desktop.similarity.parameters import PARAMETERS
from geotagger_desktop.similarity.tasks import (
    Frame,
    FramePair,
    ImageSource,
    classify_pair,
    hash_image,
    measure_sharpness,
)
from geotagger_desktop.util.process_pool import TaskFailure

_BATCH_SIZE = 64
"""The results of this many images or pairs are stored together, so a cancelled update loses fewer than that."""
_EMPTY_SIGNATURE = np.zeros(HASH_COUNT, np.uint64).tobytes()


class SimilarityIndexUpdate:
    """One update. Each stage finds its own missing results in the catalog, so the next update resumes it."""

    def __init__(self, scope: Scope, progress: ProgressCallback) -> None:
        self._scope, self._context, self._progress = scope, scope.context, progress
        self._offline_directories = scope.context.indexing.find_offline_directories(scope.get_roots())
        self._failures: list[FileFailure] = []

    def run(self) -> list[FileFailure]:
        """Run all stages, and return the files that could not be decoded."""
        self._hash_images()
        self._search_candidates()
        self._compare_pairs()
        self._measure_sharpness()
        return self._failures

    def _hash_images(self) -> None:
        for batch in self._load_batches("Hashing photos", duplicates.find_unhashed_ids):
            videos = [(photo, _EMPTY_SIGNATURE) for photo in batch if photo.kind is MediaKind.VIDEO]
            images = [
                photo
                for photo in batch
                if photo.kind is not MediaKind.VIDEO
                and (self._is_online(photo) or self._get_source(photo).thumbnail_path.exists())
            ]
            signatures = self._map_images(hash_image, images)
            with self._context.catalog.write() as connection:
                duplicates.put_images(connection, [*videos, *signatures])

    def _search_candidates(self) -> None:
        with self._context.catalog.read() as connection:
            images = duplicates.load_search_inputs(connection, len(_EMPTY_SIGNATURE))
        if images is None:
            return
        signatures = images["signature"].copy().view(np.uint64).reshape(-1, HASH_COUNT)
        image_ids, camera_ids, is_new = (images[name].copy() for name in ("id", "camera_id", "is_new"))
        seconds = np.where(signatures.any(axis=1), images["seconds"], np.nan)
        del images
        copies = find_copy_candidates(signatures, is_new, self._progress)
        bursts = find_burst_candidates(camera_ids, seconds, is_new, PARAMETERS.max_burst_gap_seconds)
        with self._context.catalog.write() as connection:
            duplicates.put_candidates(connection, image_ids[np.concatenate((copies, bursts))], int(image_ids[-1]))

    def _compare_pairs(self) -> None:
        with self._scope.read() as (connection, view):
            candidates = duplicates.find_candidates(connection, view)
        cache_directory = self._context.directories.cache
        for batch in self._iterate_batches("Comparing photos", candidates):
            with self._context.catalog.read() as connection:
                rows = duplicates.load_frames(connection, chain.from_iterable(batch))
            frames = {id_: Frame(get_thumbnail_path(cache_directory, key), *values) for id_, key, *values in rows}
            pairs = [FramePair(ids, frames[ids[0]], frames[ids[1]]) for ids in batch if frames.keys() >= set(ids)]
            # A pair fails if a thumbnail was deleted. It stays a candidate until the thumbnail is created again.
            kinds = {
                pair.image_ids: kind
                for pair, kind in self._context.decoder_pool.map(classify_pair, pairs, 4)
                if not isinstance(kind, TaskFailure)
            }
            with self._context.catalog.write() as connection:
                duplicates.set_pair_kinds(connection, kinds)

    def _measure_sharpness(self) -> None:
        for batch in self._load_batches("Measuring sharpness", duplicates.find_unmeasured_ids):
            values = self._map_images(measure_sharpness, list(filter(self._is_online, batch)))
            with self._context.catalog.write() as connection:
                duplicates.set_sharpness(connection, values)

    def _map_images[R](self, task: Callable[[ImageSource], R], batch: list[Photo]) -> list[tuple[Photo, R]]:
        """Run `task` in the decoder pool. Return the results in the order of `batch`, and record the failures."""
        sources, results = {self._get_source(photo): photo for photo in batch}, {}
        for source, result in self._context.decoder_pool.map(task, sources):
            self._progress("", 0, 0)
            if isinstance(result, TaskFailure):
                self._failures.append(FileFailure(source.path, result.cause))
            else:
                results[source] = result
        return [(photo, results[source]) for source, photo in sources.items() if source in results]

    def _load_batches(
        self, stage: str, find_ids: Callable[[Connection, CatalogView], list[PhotoId]]
    ) -> Iterator[list[Photo]]:
        with self._scope.read() as (connection, view):
            photo_ids = find_ids(connection, view)
        for batch_ids in self._iterate_batches(stage, photo_ids):
            with self._context.catalog.read() as connection:
                batch = list(photos.load_saved_photos(connection, batch_ids).values())
            yield batch

    def _iterate_batches[T](self, stage: str, items: Sequence[T]) -> Iterator[tuple[T, ...]]:
        for index, batch in enumerate(batched(items, _BATCH_SIZE, strict=False)):
            self._progress(stage, index * _BATCH_SIZE, len(items))
            yield batch

    def _get_source(self, photo: Photo) -> ImageSource:
        thumbnail_path = get_thumbnail_path(self._context.directories.cache, photo.fingerprint)
        return ImageSource(photo.fingerprint, photo.path, thumbnail_path)

    def _is_online(self, photo: Photo) -> bool:
        return not any(map(photo.path.is_relative_to, self._offline_directories))
