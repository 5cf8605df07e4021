"""Feature vectors in SQLite, keyed by file fingerprint. A corrupt vector counts as missing, and is extracted again."""

import json
import logging
import sqlite3
import threading
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from geotagger_desktop.features.descriptors import DESCRIPTORS, check_dimension
from geotagger_desktop.model.arrays import Descriptors, FloatArray

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
STORED_DTYPE = np.dtype("<f2")
_SCHEMA = """
PRAGMA page_size = 16384;
CREATE TABLE IF NOT EXISTS vectors (fingerprint TEXT PRIMARY KEY, vector BLOB NOT NULL, checksum INTEGER NOT NULL);
"""
_SELECT = """SELECT requested.key, vector, checksum
    FROM json_each(?) AS requested CROSS JOIN vectors ON fingerprint = requested.value"""


class FeatureRow(Mapping[str, FloatArray]):
    """One row of float16 matrices, by descriptor name. A vector is converted to float32 when it is read."""

    __slots__ = ("_matrices", "_row")

    def __init__(self, matrices: Mapping[str, FloatArray], row: int) -> None:
        self._matrices, self._row = matrices, row

    def __getitem__(self, name: str) -> FloatArray:
        vector: FloatArray = self._matrices[name][self._row].astype(np.float32)
        return vector

    def __contains__(self, name: object) -> bool:
        return name in self._matrices

    def __iter__(self) -> Iterator[str]:
        return iter(self._matrices)

    def __len__(self) -> int:
        return len(self._matrices)


class FeatureTable[K](Mapping[K, Descriptors]):
    """The vectors of many images, as one float16 matrix of shape (row_count, dimension) per descriptor."""

    def __init__(
        self,
        rows: Mapping[K, int],
        matrices: Mapping[str, FloatArray],
        optional_vectors: Mapping[int, Mapping[str, FloatArray]] | None = None,
    ) -> None:
        """`optional_vectors` has, by row, the float16 vectors of descriptors that only some rows have."""
        self._rows, self._matrices, self._optional_vectors = rows, matrices, optional_vectors or {}

    def get_matrix(self, name: str) -> FloatArray:
        """Return the float16 vectors of the descriptor `name`, in the order of the keys."""
        return self._matrices[name][list(self._rows.values())]

    def __getitem__(self, key: K) -> Descriptors:
        if (row := self._rows[key]) not in self._optional_vectors:
            return FeatureRow(self._matrices, row)
        vectors = {name: matrix[row] for name, matrix in self._matrices.items()} | dict(self._optional_vectors[row])
        return FeatureRow({name: vector[None] for name, vector in vectors.items()}, 0)

    def __contains__(self, key: object) -> bool:
        return key in self._rows

    def __iter__(self) -> Iterator[K]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __or__(self, other: Mapping[K, Descriptors]) -> dict[K, Descriptors]:
        return {**self, **other}


class VectorStore:
    """One database per descriptor and version. It is a cache, so a failure to read or write is only logged."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._lock = threading.Lock()

    def load_vectors[K](
        self, fingerprints: Mapping[K, str], names: Collection[str], optional_names: Collection[str] = ()
    ) -> FeatureTable[K]:
        """Return the vectors of those keys whose fingerprint has all of `names`, with one query per descriptor.

        A key also gets those of `optional_names` that are stored for it.
        """
        request = json.dumps(list(fingerprints.values()))
        matrices, counts = {}, [0] * len(fingerprints)
        for name in names:
            size = DESCRIPTORS[name].dimension * STORED_DTYPE.itemsize
            matrices[name] = matrix = np.zeros((len(fingerprints), DESCRIPTORS[name].dimension), STORED_DTYPE)
            buffer = matrix.reshape(-1).view(np.uint8).data
            for row, blob in self._select_valid(name, request):
                buffer[row * size : (row + 1) * size] = blob
                counts[row] += 1
        optional_vectors: dict[int, dict[str, FloatArray]] = {}
        for name in optional_names:
            for row, blob in self._select_valid(name, request):
                optional_vectors.setdefault(row, {})[name] = np.frombuffer(blob, STORED_DTYPE)
        rows = {key: row for row, key in enumerate(fingerprints) if counts[row] == len(names)}
        return FeatureTable(rows, matrices, optional_vectors)

    def find_missing(self, fingerprints: Collection[str], name: str) -> set[str]:
        """Return those of `fingerprints` that have no valid vector of the descriptor `name`."""
        requested = list(fingerprints)
        return set(requested).difference(requested[row] for row, _ in self._select_valid(name, json.dumps(requested)))

    def save_vectors(self, vectors_by_fingerprint: Mapping[str, Descriptors]) -> None:
        """Store the vectors as float16. Raises `DescriptorMismatchError` for a vector of the wrong dimension."""
        rows_by_name: dict[str, list[tuple[str, bytes, int]]] = {}
        for fingerprint, vectors in vectors_by_fingerprint.items():
            for name, vector in vectors.items():
                check_dimension(name, vector)
                blob = vector.astype(STORED_DTYPE).tobytes()
                rows_by_name.setdefault(name, []).append((fingerprint, blob, zlib.crc32(blob)))
        for name, rows in rows_by_name.items():
            try:
                with self._lock, closing(self._connect(name)) as connection, connection:
                    connection.executescript(_SCHEMA)
                    connection.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)
            except (OSError, sqlite3.DatabaseError) as error:
                self._handle_error(name, error)

    def _select_valid(self, name: str, request: str) -> Iterator[tuple[int, bytes]]:
        """Yield the index in the JSON list `request`, and the vector, of each row with the right size and checksum."""
        size = DESCRIPTORS[name].dimension * STORED_DTYPE.itemsize
        try:
            with self._lock, closing(self._connect(name)) as connection:
                connection.executescript(_SCHEMA)
                for row, blob, checksum in connection.execute(_SELECT, (request,)):
                    if isinstance(blob, bytes) and len(blob) == size and zlib.crc32(blob) == checksum:
                        yield row, blob
        except (OSError, sqlite3.DatabaseError) as error:
            self._handle_error(name, error)

    def _connect(self, name: str) -> sqlite3.Connection:
        self._directory.mkdir(parents=True, exist_ok=True)
        return sqlite3.connect(self._directory / _get_file_name(name), timeout=30)

    def _handle_error(self, name: str, error: Exception) -> None:
        """Log `error`, and delete the database if it is corrupt."""
        logger.info("The %s vector store in %s cannot be used: %s", name, self._directory, error)
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            with self._lock, suppress(OSError):
                for path in self._directory.glob(f"{_get_file_name(name)}*"):
                    path.unlink()


def _get_file_name(name: str) -> str:
    return f"{name}-{DESCRIPTORS[name].version}.{FORMAT_VERSION}.sqlite"
