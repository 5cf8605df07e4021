"""A searchable table of named points: the world pack's sights, or the streets and shops of one installed map."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geotagger_desktop.geo.band_index import BandIndex
from geotagger_desktop.geo.place_table import NO_ROW, StringColumn
from geotagger_desktop.geo.reverse_geocoding import PlaceRows
from geotagger_desktop.geo.term_index import TermIndex, build_term_columns
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.distance import compute_distance_km

MAX_SUBLOCATION_RADIUS_KM = 0.5
MIN_SUBLOCATION_MARGIN = 0.4
"""The log10 importance by which a sight must lead the others that contain a position."""
CENTER_KM = 0.002
"""A position this close to a sight's center was chosen by its name."""


class SightRole(IntEnum):
    SEARCH_ONLY = 0
    SUBLOCATION = 1
    """A position within the sight's radius is named after it."""
    ALIAS = 2
    """A name of the gazetteer place in `parent_rows`."""


class Sight(NamedTuple):
    name: str
    lat: float
    lon: float
    radius_km: float
    importance: float
    """On the scale of `PlaceTable.importance`."""
    role: SightRole = SightRole.SEARCH_ONLY


def build_sight_columns(sights: Sequence[Sight], parent_rows: IntArray) -> dict[str, NDArray[Any]]:
    """Return all arrays of a `SightTable` but its names."""
    lats, lons, radii_km, importance, roles = np.array([sight[1:] for sight in sights], float).reshape(-1, 5).T
    return build_term_columns(sight.name for sight in sights) | {
        "lats": lats.astype(np.float32),
        "lons": lons.astype(np.float32),
        "radii_km": radii_km.astype(np.float16),
        "importance": importance.astype(np.float16),
        "roles": roles.astype(np.uint8),
        "parent_rows": parent_rows.astype(np.int32),
    }


def select_parent_rows(rows: PlaceRows) -> IntArray:
    """Return the town of each position, or else its region, or else its country."""
    return np.where(rows.towns != NO_ROW, rows.towns, np.where(rows.regions != NO_ROW, rows.regions, rows.countries))


class SightTable:
    """Columns with one row per name. `parent_rows` are rows of the gazetteer, or `NO_ROW`."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], names: StringColumn) -> None:
        self.arrays, self.names = arrays, names
        self.lats: FloatArray = arrays["lats"]
        self.lons: FloatArray = arrays["lons"]
        self.radii_km: FloatArray = arrays["radii_km"]
        self.importance: FloatArray = arrays["importance"]
        self.roles: IntArray = arrays["roles"]
        self.parent_rows: IntArray = arrays["parent_rows"]

    @cached_property
    def term_index(self) -> TermIndex:
        return TermIndex(self.arrays)

    def find_sublocation_rows(self, lats: FloatArray, lons: FloatArray, radii_km: FloatArray) -> IntArray:
        """Return the sight that contains each position, or `NO_ROW`. All arguments have shape (n,).

        There is none if the position's radius exceeds the sight's, or if sights of similar importance overlap there.
        """
        indices, rows = self._sublocation_index.query_radius(lats, lons, MAX_SUBLOCATION_RADIUS_KM)
        distances_km = compute_distance_km(lats[indices], lons[indices], self.lats[rows], self.lons[rows])
        sight_radii_km = self.radii_km[rows].astype(float)
        is_inside = (distances_km <= sight_radii_km) & (radii_km[indices] <= 1.05 * sight_radii_km)
        scores = (self.importance[rows].astype(float) + 10 * (distances_km <= CENTER_KM))[is_inside]
        indices, rows = indices[is_inside], rows[is_inside]
        best_scores = np.zeros(len(lats))
        np.maximum.at(best_scores, indices, scores)
        is_candidate = scores > best_scores[indices] - MIN_SUBLOCATION_MARGIN
        result_rows = np.full(len(lats), NO_ROW)
        result_rows[indices[is_candidate]] = rows[is_candidate]
        return np.where(np.bincount(indices[is_candidate], minlength=len(lats)) == 1, result_rows, NO_ROW)

    @cached_property
    def _sublocation_index(self) -> BandIndex:
        return BandIndex.from_rows(np.flatnonzero(self.roles == SightRole.SUBLOCATION), self.lats, self.lons)
