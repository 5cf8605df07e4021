"""A spatial index for batched radius queries, stored as one sorted array of keys."""

from dataclasses import dataclass

import numpy as np

from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.distance import KM_PER_DEGREE

BANDS_PER_DEGREE = 16
COLUMN_COUNT = 2**16


def compute_band_keys(lats: FloatArray, lons: FloatArray) -> IntArray:
    """Return int32 keys that sort points by latitude band, and from west to east within a band."""
    return (_compute_bands(lats) * COLUMN_COUNT + _compute_columns(lons) % COLUMN_COUNT).astype(np.int32)


def _compute_bands(lats: FloatArray) -> IntArray:
    return np.asarray(np.floor(np.add(lats, 90, dtype=np.float64) * BANDS_PER_DEGREE), np.int32)


def _compute_columns(lons: FloatArray) -> IntArray:
    return np.floor(np.add(lons, 180, dtype=np.float64) * (COLUMN_COUNT / 360)).astype(np.int32)


def concatenate_ranges(first_indices: IntArray, counts: IntArray) -> IntArray:
    """Return the concatenation of `range(first, first + count)` for each first index and count."""
    indices: IntArray = np.repeat(first_indices - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
    return indices


@dataclass(frozen=True, eq=False)
class BandIndex:
    keys: IntArray
    """Band keys in ascending order, parallel to `rows`."""
    rows: IntArray

    @classmethod
    def from_rows(cls, rows: IntArray, lats: FloatArray, lons: FloatArray) -> BandIndex:
        """Index `rows` of `lats` and `lons`. It is fastest if they are already sorted by band key."""
        keys = compute_band_keys(lats[rows], lons[rows])
        order = np.argsort(keys, kind="stable")
        return cls(keys[order], rows[order])

    def query_radius(self, lats: FloatArray, lons: FloatArray, radius_km: float) -> tuple[IntArray, IntArray]:
        """Return parallel arrays of query indices and rows, sorted by query index.

        They include all pairs within `radius_km` and some that are farther apart.
        """
        radius_degrees = radius_km / KM_PER_DEGREE
        first_bands = _compute_bands(lats - radius_degrees)
        band_counts = _compute_bands(lats + radius_degrees) - first_bands + 1
        query_indices = np.repeat(np.arange(len(lats)), band_counts)
        bands = concatenate_ranges(first_bands, band_counts) * COLUMN_COUNT
        half_widths = np.minimum(
            radius_degrees / np.cos(np.radians(np.minimum(np.abs(lats) + radius_degrees, 89.99))), 179.9
        )
        west, east = (
            _compute_columns(lons - half_widths)[query_indices] % COLUMN_COUNT,
            _compute_columns(lons + half_widths)[query_indices] % COLUMN_COUNT,
        )

        # A range that crosses the date line is split into the end and the start of its band.
        crossing = np.flatnonzero(west > east)
        query_indices = np.insert(query_indices, crossing, query_indices[crossing])
        starts = np.insert(bands + west, crossing, bands[crossing])
        ends = np.insert(bands + np.where(west > east, COLUMN_COUNT - 1, east), crossing, (bands + east)[crossing])
        first_indices = np.searchsorted(self.keys, starts.astype(np.int32))
        counts = np.searchsorted(self.keys, ends.astype(np.int32), side="right") - first_indices
        return np.repeat(query_indices, counts), self.rows[concatenate_ranges(first_indices, counts)]
