"""Embeddings in 4 bits per dimension, for approximate dot products over a whole library."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from geotagger_desktop.model.arrays import FloatArray

MAX_LEVEL = 15
SCANNED_DIMENSION_COUNT = 384
"""Only the dimensions that vary the product most are read. The half of them has over 90% of its variance."""
_CHUNK_SIZE = 64
"""The dimensions that are converted to float32 at a time, so that they stay in the CPU's cache."""


@dataclass(frozen=True, slots=True, eq=False)
class QuantizedEmbeddings:
    """Each dimension's range is divided into equal steps."""

    levels: NDArray[np.uint8]
    """Shape (dimension, ceil(row_count / 2)). The low halves of the bytes hold the first rows, the high the others."""
    steps: FloatArray
    means: FloatArray
    mean_levels: FloatArray
    """These three have shape (dimension,)."""

    @classmethod
    def from_vectors(cls, vectors: FloatArray) -> Self:
        """Quantize `vectors`, shape (row_count, dimension). There must be at least one row."""
        vectors = vectors.astype(np.float32)
        minima = vectors.min(axis=0)
        steps = np.maximum(vectors.max(axis=0) - minima, 1e-9) / MAX_LEVEL
        levels = np.rint((vectors - minima) / steps).astype(np.uint8)
        first_half, second_half = np.split(np.pad(levels, ((0, len(levels) % 2), (0, 0))), 2)
        packed = np.ascontiguousarray((first_half | second_half << 4).T)
        return cls(packed, steps, vectors.mean(axis=0), levels.mean(axis=0, dtype=np.float32))

    def estimate_products(self, direction: FloatArray) -> FloatArray:
        """Return the approximate dot product of each row with `direction`. An odd row count gives one extra value."""
        weights = direction * self.steps
        dimensions = np.argsort(np.abs(weights))[-SCANNED_DIMENSION_COUNT:]
        low_sums, byte_sums = np.zeros((2, self.levels.shape[1]), np.float32)
        for start in range(0, len(dimensions), _CHUNK_SIZE):
            chunk = dimensions[start : start + _CHUNK_SIZE]
            packed, chunk_weights = self.levels.take(chunk, axis=0), weights[chunk]
            byte_sums += chunk_weights @ packed.astype(np.float32)
            low_sums += chunk_weights @ (packed & MAX_LEVEL).astype(np.float32)
        offset = direction @ self.means - weights[dimensions] @ self.mean_levels[dimensions]
        products: FloatArray = np.concatenate([low_sums, (byte_sums - low_sums) / 16]) + offset
        return products
