"""The states of the hidden Markov model: sites, nested in a hierarchy of cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.geo.photo_shares import SAMPLE_SIZE, estimate_photo_shares
from geotagger_desktop.geo.place_table import NO_ROW, PlaceKind
from geotagger_desktop.geolocation.evidence import LocationEvidence
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.distance import EARTH_RADIUS_KM, to_unit_vectors

CELL_RADII_KM = (20.0, 120.0, 500.0, 2000.0)
"""The maximum distance from a site to the center of its cell, for each level."""
MIN_SITE_RADIUS_KM = 0.1
DAY_TRIP_KM = 40.0
TOWN_MARGIN_KM = 2.5
"""Widens a named town, because people name the nearest town for photos of its surroundings."""


def compute_chord_km(vectors: FloatArray, other_vectors: FloatArray) -> FloatArray:
    """Return the chord length in km between unit vectors. It is exact for short arcs and monotonic in the arc."""
    x, y, z = (vectors[..., axis] - other_vectors[..., axis] for axis in range(3))
    km: FloatArray = EARTH_RADIUS_KM * np.sqrt(x * x + y * y + z * z)
    return km


@dataclass(frozen=True, eq=False)
class StateSpace:
    """Candidate sites as parallel arrays. `vectors` has unit vectors, shape (sites, 3)."""

    vectors: FloatArray
    radii_km: FloatArray
    priors: FloatArray
    gazetteer_rows: IntArray
    """Each site's row in the gazetteer, or `NO_ROW`."""
    area_rows: IntArray
    """The gazetteer rows of each site's region and country, shape (2, sites)."""
    cell_ids: IntArray
    """The cell of each site at each level, shape (levels, sites)."""
    visual_site_indices: IntArray
    """The index of the world pack's site whose visual log-likelihood each site takes."""
    confusion_rates: FloatArray
    """The probability that a photo classified as the site shows another place of its kind, such as a museum."""

    def __len__(self) -> int:
        return len(self.priors)

    @cached_property
    def log_priors(self) -> FloatArray:
        return np.log(self.priors, dtype=np.float32)

    @cached_property
    def parent_indices(self) -> list[IntArray]:
        """For each level from the sites upwards, the index of each node's parent. The last level has one cell."""
        parents = []
        for inner, outer in zip((np.arange(len(self)), *self.cell_ids), (*self.cell_ids, 0), strict=True):
            parents.append(np.zeros(inner.max() + 1, np.intp))
            parents[-1][inner] = outer
        return parents

    def group_by_cell(self, level: int) -> tuple[IntArray, IntArray]:
        """Return the site indices sorted by their cell at `level`, and the start of each cell in that order."""
        order = np.argsort(self.cell_ids[level].astype(np.int16), kind="stable")
        return order, np.flatnonzero(np.diff(self.cell_ids[level, order], prepend=-1))

    def find_within_radius(self, vector: FloatArray, km: float) -> IntArray:
        """Return the indices of the sites within `km` of the unit `vector`."""
        return np.flatnonzero(self.vectors @ vector >= np.cos(min(km / EARTH_RADIUS_KM, np.pi)))

    def add_evidence_sites(self, observations: Sequence[LocationEvidence], gazetteer: Gazetteer) -> StateSpace:
        """Return these sites plus one for each place in `observations` that is not yet a site."""
        if not observations:
            return self
        lats, lons, radii, rows = (
            np.concatenate([getattr(evidence, column) for evidence in observations])
            for column in ("lats", "lons", "radii_km", "gazetteer_rows")
        )
        distinct = np.unique(np.column_stack([lats, lons, radii]).round(3), axis=0, return_index=True)[1]
        new_indices = distinct[(rows[distinct] == NO_ROW) | ~np.isin(rows[distinct], self.gazetteer_rows)]
        return self.add_sites(lats[new_indices], lons[new_indices], radii[new_indices], rows[new_indices], gazetteer)

    def add_sites(
        self, lats: FloatArray, lons: FloatArray, radii_km: FloatArray, rows: IntArray, gazetteer: Gazetteer
    ) -> StateSpace:
        """Return these sites followed by new ones. `rows` has their gazetteer rows, or `NO_ROW`."""
        if not len(rows):
            return self
        vectors, radii = to_unit_vectors(lats, lons), np.maximum(radii_km, MIN_SITE_RADIUS_KM)
        nearest = np.array([(self.vectors @ vector).argmax() for vector in vectors], np.intp)
        distances_km = compute_chord_km(vectors, self.vectors[nearest])
        cells = self.cell_ids[:, nearest]
        for level, km in enumerate(CELL_RADII_KM[:2]):
            is_isolated = distances_km > km
            cells[level, is_isolated] = self.cell_ids[level].max() + 1 + np.arange(is_isolated.sum())
        is_named = rows != NO_ROW
        areas = np.where(
            is_named, np.array([gazetteer.region_rows[rows], gazetteer.country_rows[rows]]), self.area_rows[:, nearest]
        )
        radii = np.where(is_named & (gazetteer.kinds[rows] == PlaceKind.TOWN), np.hypot(radii, TOWN_MARGIN_KM), radii)
        priors = np.where(
            is_named & (radii < DAY_TRIP_KM / 2), estimate_photo_shares(gazetteer, rows), 0.3 / SAMPLE_SIZE
        )
        return StateSpace(
            np.concatenate([self.vectors, vectors]),
            np.concatenate([self.radii_km, radii]),
            np.concatenate([self.priors, priors]),
            np.concatenate([self.gazetteer_rows, rows]),
            np.concatenate([self.area_rows, areas], axis=1),
            np.concatenate([self.cell_ids, cells], axis=1),
            np.concatenate([self.visual_site_indices, self.visual_site_indices[nearest]]),
            np.concatenate([self.confusion_rates, np.zeros(len(rows), np.float32)]),
        )

    def expand_columns(self, log_likelihoods: FloatArray) -> FloatArray:
        """Map the last axis of `log_likelihoods` from the world pack's sites to the sites of this state space."""
        if (count := log_likelihoods.shape[-1]) == len(self):
            return log_likelihoods
        return np.concatenate([log_likelihoods, log_likelihoods[..., self.visual_site_indices[count:]]], axis=-1)

    def compute_log_likelihood(self, evidence: LocationEvidence, gazetteer: Gazetteer) -> FloatArray:
        """Return per site the log-likelihood ratio of `evidence` against a site that is unrelated to it."""
        ratios = np.ones(len(self))
        places = zip(
            to_unit_vectors(evidence.lats, evidence.lons),
            evidence.radii_km,
            evidence.odds,
            evidence.gazetteer_rows,
            strict=True,
        )
        for vector, km, odds, row in places:
            km = max(km, MIN_SITE_RADIUS_KM)
            nearby_sites = self.find_within_radius(vector, 1.5 * km + DAY_TRIP_KM)
            contained_sites: IntArray
            if row != NO_ROW and gazetteer.kinds[row] <= PlaceKind.REGION:
                contained_sites = np.flatnonzero((self.area_rows[0] == row) | (self.area_rows[1] == row))
            else:
                distances_km = compute_chord_km(self.vectors[nearby_sites], vector)
                contained_sites = nearby_sites[
                    (distances_km <= 1.1 * km + MIN_SITE_RADIUS_KM) & (self.radii_km[nearby_sites] <= 3 * km)
                ]
                contained_sites = (
                    np.union1d(contained_sites, np.flatnonzero(self.gazetteer_rows == row))
                    if row != NO_ROW
                    else contained_sites
                )
            for sites, probability in (
                (contained_sites, 1 - evidence.nearby_probability),
                (nearby_sites, evidence.nearby_probability),
            ):
                if len(sites):
                    ratios[sites] += odds * probability / self.priors[sites].sum()
        return np.log(ratios, dtype=np.float32)
