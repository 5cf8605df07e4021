"""The prior probability that a photo is taken at a place."""

import numpy as np

from geotagger_desktop.geo.place_table import PlaceKind, PlaceTable
from geotagger_desktop.model.arrays import FloatArray, IntArray

SAMPLE_SIZE = 100_000
MIN_PHOTOS = 0.02


def estimate_photo_shares(places: PlaceTable, rows: IntArray) -> FloatArray:
    """Return the fraction of all photos taken at each of `rows`, from the sample count and population or importance."""
    equivalent_populations = np.where(
        places.kinds[rows] >= PlaceKind.LANDMARK, 10 ** places.importance[rows] * 5, places.populations[rows]
    )
    expected = np.sqrt(equivalent_populations / 2e4) / 3 + MIN_PHOTOS
    shares: FloatArray = (places.photo_counts[rows] + expected) / SAMPLE_SIZE
    return shares
