"""A sparse approximation of the posterior over sites, small enough to cache and to reweight after each edit."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from geotagger_desktop.geolocation.state_space import StateSpace, compute_chord_km
from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray
from geotagger_desktop.model.distance import EARTH_RADIUS_KM

SITE_COMPONENT_COUNT, AREA_COMPONENT_COUNT = 16, 24
AREA_CELL_LEVEL = 2
MEDIAN_TO_RMS_RATIO = 0.8
OUT_OF_SET_KM = 350.0
MEDIAN_TO_RADIUS_RATIO, VIEWING_DISTANCE_KM = 0.5, 0.4
"""A site's median error combines `MEDIAN_TO_RADIUS_RATIO` times its radius with this distance to the camera."""
UTILITY_BY_THRESHOLD_KM = {1.0: 1.0, 25.0: 0.7, 200.0: 1.2, 750.0: 1.2, 2500.0: 1.5}
"""The utility that an estimate gains for each distance threshold within which it lies."""


@dataclass(frozen=True, slots=True, eq=False)
class SparsePosterior:
    """A mixture per time step. Arrays have shape (steps, components); `vectors` is (steps, components, 3).

    The components are the most probable sites, followed by the areas that hold most of the remaining probability.
    """

    vectors: FloatArray
    medians_km: FloatArray
    probabilities: FloatArray
    expected_utilities: FloatArray
    """The expected utility of choosing each component's center as the estimate."""
    fix_masses: FloatArray
    """The probability of being around the fix before and after, which is in no component; shape (steps, 2)."""
    is_visual: BoolArray
    """Whether each step rests on embeddings and not on a text, shape (steps,)."""

    @classmethod
    def from_dense(
        cls,
        states: StateSpace,
        posteriors: FloatArray,
        out_of_set_mass: FloatArray,
        fix_masses: FloatArray,
        is_visual: bool,
    ) -> tuple[Self, IntArray]:
        """Return the approximation of `posteriors`, shape (steps, sites), and each step's best site index.

        `out_of_set_mass` is the part of each probability that belongs to unlisted places around the site.
        """
        steps = np.arange(len(posteriors))[:, None]
        top_sites = np.argpartition(posteriors, -SITE_COMPONENT_COUNT, axis=1)[:, -SITE_COMPONENT_COUNT:]
        remainder = posteriors.copy()
        remainder[steps, top_sites] = out_of_set_mass[steps, top_sites]
        central_sites, extents, masses = _summarize_areas(states, remainder, out_of_set_mass)
        site_indices = np.concatenate([top_sites, central_sites], axis=1)
        vectors = states.vectors[site_indices].astype(np.float32)
        medians = np.concatenate(
            [np.hypot(MEDIAN_TO_RADIUS_RATIO * states.radii_km[top_sites], VIEWING_DISTANCE_KM), extents],
            axis=1,
            dtype=np.float32,
        )
        probabilities = np.concatenate(
            [posteriors[steps, top_sites] - out_of_set_mass[steps, top_sites], masses], axis=1, dtype=np.float32
        )
        distances_km = compute_chord_km(vectors[:, :, None], vectors[:, None])
        utilities = (compute_utility(distances_km, medians[:, None]) * probabilities[:, None]).sum(axis=-1)
        utilities *= probabilities > 0
        best = (steps[:, 0], utilities.argmax(axis=1))
        return cls(
            vectors, medians, probabilities, utilities, fix_masses, np.full(len(steps), is_visual)
        ), site_indices[best]

    @classmethod
    def create_empty(cls) -> Self:
        """Return one time step for photos without observations, whose probability is all around their fixes."""
        zeros = np.zeros((1, SITE_COMPONENT_COUNT + AREA_COMPONENT_COUNT), np.float32)
        return cls(
            np.zeros((*zeros.shape, 3), np.float32),
            zeros + 1,
            zeros,
            zeros,
            np.array([[1, 0]], np.float32),
            np.zeros(1, bool),
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def take(self, rows: IntArray) -> Self:
        """Return the time steps with the indices `rows`."""
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


def compute_utility(distances_km: FloatArray, medians_km: FloatArray) -> FloatArray:
    """Return the expected utility of an estimate `distances_km` from a component with median error `medians_km`."""
    squares = distances_km * distances_km + medians_km * medians_km
    squares *= squares
    total: FloatArray = (
        sum(value * km**4 / (km**4 + squares) for km, value in UTILITY_BY_THRESHOLD_KM.items()) + 0 * squares
    )
    return total


def _summarize_areas(
    states: StateSpace, remainder: FloatArray, out_of_set_mass: FloatArray
) -> tuple[IntArray, FloatArray, FloatArray]:
    """Return the central site index, extent in km and probability of the cells with the most `remainder`."""
    order, starts = states.group_by_cell(AREA_CELL_LEVEL)
    remainder, vectors = remainder[:, order], states.vectors[order].astype(np.float32)
    masses = np.add.reduceat(remainder, starts, axis=1) + 1e-30
    centroids = [np.add.reduceat(remainder * axis, starts, axis=1) / masses for axis in vectors.T]
    sizes = np.diff(starts, append=len(order))
    cosines = sum(
        np.repeat(centroid, sizes, axis=1) * axis for centroid, axis in zip(centroids, vectors.T, strict=True)
    )
    cosines *= remainder > 0
    max_cosines = np.maximum.reduceat(cosines, starts, axis=1)
    is_central = cosines == np.repeat(max_cosines, sizes, axis=1)
    central_sites = np.maximum.reduceat(is_central * order.astype(np.int32), starts, axis=1)
    extents = 5 + MEDIAN_TO_RMS_RATIO * EARTH_RADIUS_KM * np.sqrt(2 - 2 * max_cosines.clip(0, 1))
    out_of_set_ratios = np.add.reduceat(out_of_set_mass[:, order], starts, axis=1) / masses
    top_cells = np.argpartition(masses, -AREA_COMPONENT_COUNT, axis=1)[:, -AREA_COMPONENT_COUNT:]
    top = np.arange(len(masses))[:, None], top_cells
    return central_sites[top], np.hypot(extents, OUT_OF_SET_KM * out_of_set_ratios)[top], masses[top] - 1e-30
