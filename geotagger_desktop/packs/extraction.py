"""Extracts the features of a pack's reference photos in shards. Completed shards are stored, so a build can resume."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import suppress
from copy import replace
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

import msgspec
import numpy as np

from geotagger_desktop.features.descriptors import DESCRIPTORS
from geotagger_desktop.features.extraction import POLL_INTERVAL_SECONDS
from geotagger_desktop.features.vector_store import STORED_DTYPE, FeatureTable, VectorStore
from geotagger_desktop.model.errors import FileFailure, GeotaggerError
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.model.urls import create_url_failure
from geotagger_desktop.net.client import HttpClient, NetworkError
from geotagger_desktop.packs.builder import DescriptorMatrix
from geotagger_desktop.packs.errors import BuildInterruptedError
from geotagger_desktop.packs.references import ReferencePhoto
from geotagger_desktop.packs.shards import ImageFeatures, ShardExtractor, ShardResult
from geotagger_desktop.util.atomic_files import write_atomically

SHARD_SIZE = 32
MAX_CONSECUTIVE_FAILURES = 10
"""After this many requests without a response, the network is at fault and the build stops."""
HTTP_TOO_MANY_REQUESTS = 429
"""The client has exhausted its retries by then, and requesting the next image would ignore the rate limit."""
PROGRESS_STAGE = "Describing photos"

type _RowResults = dict[int, tuple[int, ...] | str]
"""By reference row, the image's duplicate hashes or the cause of its failure."""


@dataclass(eq=False)
class VectorStorageError(GeotaggerError):
    template = "the vectors cannot be stored in {directory}; check that the disk has free space"
    directory: Path


@dataclass(slots=True)
class _Shard:
    rows: Sequence[int]
    result_path: Path
    results: _RowResults


class ReferenceExtractor:
    """Keeps downloads, vectors and shard results in `work_directory`. Call `run_shards`, then `collect_matrices`."""

    def __init__(
        self,
        references: Sequence[ReferencePhoto],
        shard_extractor: ShardExtractor,
        work_directory: Path,
        progress: ProgressCallback,
    ) -> None:
        self.references = list(references)
        """`collect_matrices` adds their duplicate hashes."""
        self.failures: list[FileFailure] = []
        self._shard_extractor = shard_extractor
        self._work_directory = work_directory
        self._progress = progress
        self._store = VectorStore(work_directory / "vectors")
        self._image_keys = {
            row: _compute_image_key(reference)
            for row, reference in enumerate(references)
            if reference.file or reference.url
        }
        self._shards = [self._open_shard(rows) for rows in batched(self._image_keys, SHARD_SIZE, strict=False)]
        self._completed_count = sum(len(shard.results) for shard in self._shards)
        self._consecutive_failure_count = 0

    def run_shards(self, client: HttpClient, executor: Executor, max_running: int) -> None:
        """Run the incomplete shards on `executor`. Images are downloaded here, serially, to respect rate limits."""
        running: dict[Future[ShardResult], _Shard] = {}
        try:
            for shard in self._shards:
                if not shard.results:
                    paths = list(self._fetch_files(shard, client))
                    self._wait_for_shards(running, max_running - 1)
                    running[executor.submit(self._shard_extractor, paths)] = shard
            self._wait_for_shards(running, 0)
        finally:
            for future in running:
                future.cancel()

    def collect_matrices(self) -> dict[str, DescriptorMatrix]:
        """Return each descriptor's vectors, memory-mapped. A photo whose image failed keeps its position and tags."""
        rows: list[int] = []
        matrices = {
            name: np.memmap(
                self._work_directory / name,
                STORED_DTYPE,
                "w+",
                shape=(len(self._image_keys), DESCRIPTORS[name].dimension),
            )
            for name in self._shard_extractor.descriptor_names
        }
        for shard in self._shards:
            if (table := self._load_vectors(shard.results)) is None:
                raise VectorStorageError(self._work_directory)
            for name, matrix in matrices.items():
                matrix[len(rows) : len(rows) + len(table)] = table.get_matrix(name)
            rows += table
            for row, result in shard.results.items():
                reference = self.references[row]
                if not isinstance(result, str):
                    self.references[row] = replace(reference, duplicate_hashes=(*reference.duplicate_hashes, *result))
                elif reference.url:
                    self.failures.append(create_url_failure(reference.url, result))
                else:
                    self.failures.append(FileFailure(Path(reference.file), result))
        if not rows:
            return {}
        return {name: DescriptorMatrix(np.array(rows), matrix[: len(rows)]) for name, matrix in matrices.items()}

    def _open_shard(self, rows: Sequence[int]) -> _Shard:
        """Return the shard of `rows`, with its results if an earlier run completed it."""
        key = repr((self._shard_extractor.descriptor_names, [(row, self._image_keys[row]) for row in rows]))
        shard = _Shard(rows, self._work_directory / f"{_hash_text(key)}.shard", {})
        with suppress(OSError, msgspec.DecodeError):
            results = msgspec.msgpack.decode(shard.result_path.read_bytes(), type=dict[int, tuple[int, ...] | str])
            if self._load_vectors(results) is not None:
                shard.results = results
        return shard

    def _load_vectors(self, results: _RowResults) -> FeatureTable[int] | None:
        """Return the vectors of the successful rows of `results`, or None if any is missing from the store."""
        image_keys = {row: self._image_keys[row] for row, result in results.items() if not isinstance(result, str)}
        table = self._store.load_vectors(image_keys, self._shard_extractor.descriptor_names)
        return table if len(table) == len(image_keys) else None

    def _get_download_path(self, row: int) -> Path:
        return self._work_directory / f"{row}-{self._image_keys[row]}.jpg"

    def _fetch_files(self, shard: _Shard, client: HttpClient) -> Iterator[str]:
        """Yield the local path of each image of `shard`. A failed download is recorded in `shard.results`."""
        for row in shard.rows:
            self._report_progress()
            if not self.references[row].url:
                yield self.references[row].file
            elif cause := self._download_image(row, client):
                shard.results[row] = cause
            else:
                yield str(self._get_download_path(row))

    def _download_image(self, row: int, client: HttpClient) -> str | None:
        """Download the image of `row` unless its file exists. Return the cause of a failure."""
        if (path := self._get_download_path(row)).exists():
            return None
        try:
            write_atomically(path, client.get_bytes(self.references[row].url), durable=False)
        except NetworkError as error:
            self._consecutive_failure_count += error.status is None
            if error.status == HTTP_TOO_MANY_REQUESTS or self._consecutive_failure_count >= MAX_CONSECUTIVE_FAILURES:
                raise BuildInterruptedError(error) from error
            return str(error)
        self._consecutive_failure_count = 0
        return None

    def _wait_for_shards(self, running: dict[Future[ShardResult], _Shard], max_running: int) -> None:
        """Store the completed shards, and wait until at most `max_running` remain in `running`."""
        while True:
            timeout = POLL_INTERVAL_SECONDS if len(running) > max_running else 0
            for future in wait(running, timeout, FIRST_COMPLETED).done:
                self._store_shard(running.pop(future), future.result())
            self._report_progress()
            if len(running) <= max_running:
                return

    def _store_shard(self, shard: _Shard, shard_result: ShardResult) -> None:
        has_failed_download = bool(shard.results)
        vectors_by_key = {}
        for row, result in zip([row for row in shard.rows if row not in shard.results], shard_result, strict=True):
            if isinstance(result, ImageFeatures):
                vectors_by_key[self._image_keys[row]], shard.results[row] = result
            else:
                shard.results[row] = result.cause
        self._store.save_vectors(vectors_by_key)
        if not has_failed_download:  # Otherwise a resumed build repeats the shard, to retry the download.
            write_atomically(shard.result_path, msgspec.msgpack.encode(shard.results), durable=False)
        self._completed_count += len(shard.rows)
        for row in shard.rows:
            self._get_download_path(row).unlink(missing_ok=True)

    def _report_progress(self) -> None:
        self._progress(PROGRESS_STAGE, self._completed_count, len(self._image_keys))


def _compute_image_key(reference: ReferencePhoto) -> str:
    """Return a hash of the image's URL, or of its path, size and modification time."""
    if reference.url:
        return _hash_text(reference.url)
    with suppress(OSError, ValueError):
        status = os.stat(reference.file)
        return _hash_text(repr((reference.file, status.st_size, status.st_mtime_ns)))
    return _hash_text(repr(reference.file))


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
