"""Feature extraction for one batch of a pack's image files. It can run on any machine that can read the files."""

import multiprocessing
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from geotagger_desktop.features.extraction import ExtractionPipeline, ExtractionTask
from geotagger_desktop.metadata.listed_file import ListedFile
from geotagger_desktop.metadata.reading import read_file_info
from geotagger_desktop.model.arrays import Descriptors
from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.photo import MediaFile, Photo, PhotoId
from geotagger_desktop.packs.references import hash_duplicate_keys
from geotagger_desktop.util.process_pool import ProcessPool, TaskFailure


class ImageFeatures(NamedTuple):
    vectors: Descriptors
    duplicate_hashes: tuple[int, ...]


type ShardResult = list[ImageFeatures | FileFailure]


@dataclass(frozen=True, slots=True)
class ShardExtractor:
    """A picklable function from file paths to one result per path."""

    descriptor_names: tuple[str, ...]
    models_directory: Path

    def __call__(self, paths: Sequence[str]) -> ShardResult:
        tasks = ((path, ExtractionTask(Path(path), frozenset(self.descriptor_names))) for path in paths)
        vectors_by_path = dict(_get_pipeline(self.models_directory).run_tasks(tasks))
        hashes_by_path = dict(_get_decoder_pool().map(_read_duplicate_hashes, paths))
        results: ShardResult = []
        for path in paths:
            if isinstance(vectors := vectors_by_path[path], FileFailure):
                results.append(vectors)
            elif isinstance(hashes := hashes_by_path[path], TaskFailure):
                results.append(FileFailure(Path(path), hashes.cause))
            else:
                results.append(ImageFeatures(vectors, hashes))
        return results


def _read_duplicate_hashes(path: str) -> tuple[int, ...]:
    file = MediaFile(Path(path), read_file_info(ListedFile(Path(path))))
    return hash_duplicate_keys(Photo(PhotoId(0), (file,), file.info.metadata).duplicate_keys)


@cache
def _get_decoder_pool() -> ProcessPool:
    # A Dask worker is a daemon process, which Python forbids to start children. The pool's exit with their parent.
    multiprocessing.current_process().daemon = False
    return ProcessPool()


@cache
def _get_pipeline(models_directory: Path) -> ExtractionPipeline:
    """Return this process's pipeline, so that the encoder is loaded once for all shards."""
    return ExtractionPipeline(_get_decoder_pool(), models_directory)
