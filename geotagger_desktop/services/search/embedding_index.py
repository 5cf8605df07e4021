"""The dot products of a direction with the embeddings of many photos.

The index is a cache of the vector store in 4 bits, as one file per block of consecutive photo ids. A block follows the
catalog's revisions on its own, so processes need no lock.
"""

import io
import logging
import threading
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from copy import replace
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from geotagger_desktop.catalog import search_lookups
from geotagger_desktop.catalog.sql import CatalogState, load_state
from geotagger_desktop.features.descriptors import DESCRIPTORS
from geotagger_desktop.features.embedding_block import QuantizedEmbeddings
from geotagger_desktop.features.vector_store import VectorStore
from geotagger_desktop.model.arrays import EMBEDDING, FloatArray, IntArray
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.util.atomic_files import write_atomically

logger = logging.getLogger(__name__)

BLOCK_SIZE = 4_096
EXACT_COUNT = 1_500
"""The number of best approximate products that are computed again from the vector store."""
FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True, eq=False)
class _Block:
    revision: int
    photo_ids: IntArray
    fingerprint_hashes: IntArray
    embeddings: QuantizedEmbeddings


class EmbeddingIndex:
    """Any thread may use it."""

    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._store = VectorStore(context.directories.cache / "descriptors")
        version = f"{EMBEDDING}-{DESCRIPTORS[EMBEDDING].version}.{FORMAT_VERSION}"
        self._directory = context.directories.cache / "search-index" / version
        self._lock = threading.Lock()
        self._blocks: dict[int, _Block] = {}
        self._state: CatalogState | None = None

    def load_embeddings(self, photo_ids: IntArray) -> tuple[IntArray, FloatArray]:
        """Return those of `photo_ids` that have an embedding, and the embeddings, shape (count, dimension)."""
        with self._context.catalog.read() as connection:
            fingerprints = search_lookups.load_fingerprints(connection, photo_ids.tolist())
        return self._load_vectors(fingerprints)

    def compute_products(
        self, photo_ids: IntArray, direction: FloatArray, progress: ProgressCallback = null_progress
    ) -> FloatArray:
        """Return each photo's product with `direction`, or NaN without an embedding. The highest ones are exact."""
        products = np.full(photo_ids.max(initial=0) // BLOCK_SIZE * BLOCK_SIZE + BLOCK_SIZE, np.nan, np.float32)
        best_ids = photo_ids
        if len(photo_ids) > EXACT_COUNT:
            blocks = self._synchronize_blocks(progress)
            for block_index in np.flatnonzero(np.bincount(photo_ids // BLOCK_SIZE)).tolist():
                if block := blocks.get(block_index):
                    products[block.photo_ids] = block.embeddings.estimate_products(direction)[: len(block.photo_ids)]
            best_ids = photo_ids[np.argpartition(-products[photo_ids], EXACT_COUNT)[:EXACT_COUNT]]
        found_ids, embeddings = self.load_embeddings(best_ids)
        products[found_ids] = embeddings @ direction
        return products[photo_ids]

    def _load_vectors(self, fingerprints: Mapping[PhotoId, str]) -> tuple[IntArray, FloatArray]:
        table = self._store.load_vectors(fingerprints, [EMBEDDING])
        return np.fromiter(table, np.int64), table.get_matrix(EMBEDDING).astype(np.float32)

    def _synchronize_blocks(self, progress: ProgressCallback) -> dict[int, _Block]:
        with self._lock:
            with self._context.catalog.read() as connection:
                state = load_state(connection)
                if not self._state or self._state.identity != state.identity:
                    self._blocks, self._state = {}, state._replace(revision=-1)
                block_indexes = search_lookups.find_changed_blocks(connection, BLOCK_SIZE, self._state.revision)
            for done_count, block_index in enumerate(block_indexes):
                progress("Indexing for search", done_count, len(block_indexes))
                if block := self._update_block(block_index, state):
                    self._blocks[block_index] = block
            self._state = state
            return dict(self._blocks)

    def _update_block(self, block_index: int, state: CatalogState) -> _Block | None:
        """Return the block as of `state`. It is quantized again only if it lacks an embedding that is now stored."""
        path = self._directory / f"{block_index}.npz"
        block = self._blocks.get(block_index) or _read_block(path, state)
        id_range = range(block_index * BLOCK_SIZE, (block_index + 1) * BLOCK_SIZE)
        if block:
            with self._context.catalog.read() as connection:
                changed = search_lookups.load_changed_fingerprints(connection, id_range, block.revision)
            if not changed:
                return block
            hashes = dict(zip(block.photo_ids.tolist(), block.fingerprint_hashes.tolist(), strict=True))
            absent = {id_: value for id_, value in changed.items() if hashes.get(id_) != _hash_fingerprint(value)}
            if absent.keys().isdisjoint(hashes) and not len(self._load_vectors(absent)[0]):
                return _write_block(path, replace(block, revision=state.revision), state)
        with self._context.catalog.read() as connection:
            fingerprints = search_lookups.load_fingerprints(connection, id_range)
        photo_ids, vectors = self._load_vectors(fingerprints)
        if not len(photo_ids):
            self._blocks.pop(block_index, None)
            return None
        new_hashes = np.array([_hash_fingerprint(fingerprints[id_]) for id_ in photo_ids.tolist()], np.uint32)
        block = _Block(state.revision, photo_ids, new_hashes, QuantizedEmbeddings.from_vectors(vectors))
        return _write_block(path, block, state)


def _hash_fingerprint(fingerprint: str) -> int:
    return zlib.crc32(fingerprint.encode())


def _read_block(path: Path, state: CatalogState) -> _Block | None:
    """Return None if the file is missing, corrupt or from another catalog."""
    with suppress(OSError, ValueError, KeyError, zipfile.BadZipFile), open(path, "rb") as file:
        arrays = dict(np.lib.npyio.NpzFile(file))
        identity, revision = arrays.pop("state").tolist()
        if identity == state.identity:
            return _Block(revision, arrays.pop("photo_ids"), arrays.pop("hashes"), QuantizedEmbeddings(**arrays))
    return None


def _write_block(path: Path, block: _Block, state: CatalogState) -> _Block:
    """Store `block` if the cache is writable, and return it."""
    buffer = io.BytesIO()
    arrays = {field.name: getattr(block.embeddings, field.name) for field in fields(QuantizedEmbeddings)}
    stored_state = np.array([state.identity, block.revision], np.int64)
    np.savez(buffer, state=stored_state, photo_ids=block.photo_ids, hashes=block.fingerprint_hashes, **arrays)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, buffer.getvalue(), durable=False)
    except OSError as error:
        logger.info("The search index block %s cannot be written: %s", path, error)
    return block
