"""The feature extraction pipeline, for directories and pack builds alike.

A worker process decodes each file once, writes its thumbnail and computes its classical descriptors, so a decoder that
crashes or hangs fails only that file. The calling process computes the embeddings.
"""

__lazy_modules__ = ["geotagger_desktop.features.encoder"]

import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from geotagger_desktop.features.descriptors import MAX_DECODE_SIZE, MIN_DECODE_SIZE, compute_classical_features
from geotagger_desktop.features.encoder import ImageEncoder
from geotagger_desktop.features.thumbnails import write_missing_thumbnail
from geotagger_desktop.features.vector_store import STORED_DTYPE, FeatureRow
from geotagger_desktop.media.decoding import decode_image
from geotagger_desktop.model.arrays import Descriptors, FloatArray
from geotagger_desktop.model.encoder_spec import ENCODERS
from geotagger_desktop.model.errors import FileFailure, GeotaggerError, format_error
from geotagger_desktop.util.process_pool import ProcessPool, get_core_count

POLL_INTERVAL_SECONDS = 0.2


class ExtractionTask(NamedTuple):
    path: Path
    descriptor_names: frozenset[str]
    min_decode_size: int = MIN_DECODE_SIZE
    thumbnail_path: Path | None = None


class ExtractionPipeline:
    """Extracts features from files. An encoder is loaded on first use, and is freed with the pipeline."""

    def __init__(self, decoder_pool: ProcessPool, models_directory: Path) -> None:
        self._decoder_pool = decoder_pool
        self._models_directory = models_directory
        self._decoder_slots = threading.Semaphore(get_core_count())
        self._encoders: dict[str, ImageEncoder] = {}
        self._encoder_lock = threading.Lock()

    def run_tasks[K](
        self, tasks: Iterable[tuple[K, ExtractionTask]], on_progress: Callable[[int], None] = lambda _: None
    ) -> Generator[tuple[K, Descriptors | FileFailure]]:
        """Yield each task's key and result in order of completion.

        Vectors are rounded to float16, so they equal the stored ones. `tasks` is consumed as threads become free.
        `on_progress` receives the number of completed tasks several times a second, and may raise to cancel.
        """
        queue, completed_count = iter(tasks), 0
        running: dict[Future[Descriptors | FileFailure], K] = {}
        thread_count = get_core_count() + 2  # The extra threads overlap decoding with inference.
        executor = ThreadPoolExecutor(thread_count, "extraction")
        try:
            while True:
                on_progress(completed_count)
                for key, task in islice(queue, thread_count - len(running)):
                    running[executor.submit(self._run_task, task)] = key
                if not running:
                    return
                for future in wait(running, POLL_INTERVAL_SECONDS, FIRST_COMPLETED).done:
                    completed_count += 1
                    yield running.pop(future), future.result()
        finally:
            executor.shutdown(wait=False, cancel_futures=True)

    def _run_task(self, task: ExtractionTask) -> Descriptors | FileFailure:
        try:
            with self._decoder_slots:
                image, vectors = self._decoder_pool.call(_decode_and_extract, task)
        except (GeotaggerError, OSError) as error:
            return FileFailure(task.path, format_error(error))
        if image is not None:
            for name in task.descriptor_names.intersection(ENCODERS):
                (vectors[name],) = self._get_encoder(name).embed_images([image])
        return FeatureRow({name: vector.astype(STORED_DTYPE)[None] for name, vector in vectors.items()}, 0)

    def _get_encoder(self, name: str) -> ImageEncoder:
        with self._encoder_lock:
            if name not in self._encoders:
                self._encoders[name] = ImageEncoder(self._models_directory, spec=ENCODERS[name])
            return self._encoders[name]


def _decode_and_extract(task: ExtractionTask) -> tuple[Image.Image | None, dict[str, FloatArray]]:
    """Return the decoded image, if an encoder needs it, and the classical descriptors. Runs in a worker process."""
    image = decode_image(task.path, MAX_DECODE_SIZE, task.min_decode_size)
    if task.thumbnail_path:
        write_missing_thumbnail(image, task.thumbnail_path)
    vectors = compute_classical_features(image, task.descriptor_names)
    return None if task.descriptor_names.isdisjoint(ENCODERS) else image, vectors
