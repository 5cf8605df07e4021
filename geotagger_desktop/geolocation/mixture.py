"""The posterior of each photo as a continuous mixture, and the selection of point estimates and radii from it.

All operations are vectorized over photos and mixture components, so that they can run again after each edit.
"""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import astuple

from geotagger_desktop.geolocation.fix_observations import TYPICAL_CLOCK_ERROR
from geotagger_desktop.geolocation.interpolation import PositionPrior
from geotagger_desktop.geolocation.motion_model import DAY, compute_median_travel_km
from geotagger_desktop.geolocation.parameters import RadiusQuantiles
from geotagger_desktop.geolocation.position_priors import SAME_DIRECTORY_GAP
from geotagger_desktop.geolocation.posterior import (
    AREA_COMPONENT_COUNT,
    SITE_COMPONENT_COUNT,
    SparsePosterior,
    compute_utility,
)
from geotagger_desktop.geolocation.state_space import CELL_RADII_KM, compute_chord_km
from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray
from geotagger_desktop.model.distance import EARTH_RADIUS_KM, to_unit_vectors

FIRST_FIX_COMPONENT = SITE_COMPONENT_COUNT + AREA_COMPONENT_COUNT
"""A mixture has the posterior's components, then one for each of two fixes, and a wide fallback component."""
SITE_LOG_SCALE = 0.55
OUTLIER_PROBABILITY = 0.02
"""The probability that visual and text evidence point to the wrong part of the world, however strong it is."""
BACKGROUND_MEDIAN_KM = 7000.0
MAX_FIX_AGE = 90 * DAY
"""An older fix gives no estimate on its own."""
TIE_BREAK_WEIGHTS = np.array([0.1, 0.1, 0.6, 0.6], np.float32)
"""Added to the utility of two sites and two fixes, per probability. People often stay at the very spot of a fix."""
ALTERNATIVE_PROBABILITY = 0.2
"""The probability of another plausible reading of the fixes. It is well above 5%, so the 95% radius covers it."""
FIX_QUANTILES, TEXT_QUANTILES = RadiusQuantiles(0.72, 0.95), RadiusQuantiles(0.72, 0.968)
"""The modeled tails are heavier than the data's, except that people name places more loosely than modeled."""
MAX_NEARBY_MEDIAN_KM = CELL_RADII_KM[0] / 2
"""The median distance from a fix that travel alone causes, given that the posterior puts the photo around the fix."""
MAX_ALTERNATIVE_COUNT, MIN_ALTERNATIVE_PROBABILITY = 3, 0.04
REJECTION_RADIUS_RANGE_KM = (0.05, 200.0)


@dataclass(frozen=True, slots=True, eq=False)
class LocationMixture:
    """A mixture per photo, shape (photos, components). Weight that is missing from 1 is spread over the world."""

    vectors: FloatArray
    medians_km: FloatArray
    log_scales: FloatArray
    weights: FloatArray
    prior_utilities: FloatArray
    """The expected utility of each posterior component, without the probability around the fixes."""
    is_visual: BoolArray
    """See `SparsePosterior.is_visual`."""

    def reject_location(self, index: int, lat: float, lon: float, radius_km: float) -> None:
        """Remove the components of photo `index` near a rejected location, and renormalize 80% of their weight."""
        km = np.clip(radius_km, *REJECTION_RADIUS_RANGE_KM)
        is_near = compute_chord_km(self.vectors[index], to_unit_vectors(lat, lon)) <= km
        self.weights[index] *= ~is_near / max(1 - 0.8 * self.weights[index, is_near].sum(), 1e-6)
        self.prior_utilities[index] *= ~is_near[:FIRST_FIX_COMPONENT]


@dataclass(frozen=True, slots=True, eq=False)
class PointEstimates:
    """The selected estimates, as arrays with one element per photo."""

    component_indices: IntArray
    """The mixture component whose center is the estimate."""
    vectors: FloatArray
    radii_km: FloatArray
    radii_95_km: FloatArray
    has_estimate: BoolArray
    alternatives: FloatArray
    """Shape (photos, alternatives, 5): a unit vector, a radius in km and a probability, which is 0 if unused."""


def build_mixture(
    posterior: SparsePosterior, priors: PositionPrior, error_probabilities: FloatArray
) -> LocationMixture:
    """Return `posterior` with its `fix_masses` at the positions that `priors` interpolated.

    No probability moves between sites and fixes, except `OUTLIER_PROBABILITY`. `error_probabilities` is the probability
    of a wrong clock.
    """
    points = to_unit_vectors(priors.lats, priors.lons).astype(np.float32)
    is_inferred = posterior.probabilities.any(axis=1)
    has_fix = priors.weights.any(axis=1) & (is_inferred | ~(np.abs(priors.delays).min(axis=1) > MAX_FIX_AGE))
    nearer_side = (np.arange(len(points)), priors.weights.argmax(axis=1))
    fallback_weights = error_probabilities * priors.uses_other_clock[nearer_side]
    centers = np.concatenate([points, points[nearer_side][:, None]], axis=1)
    fallback_km = np.hypot(priors.medians_km[nearer_side], compute_median_travel_km(TYPICAL_CLOCK_ERROR))
    alternative_km = priors.alternative_km[:, 0]
    fallback_km = np.where(
        alternative_km > 0,
        np.maximum(alternative_km, fallback_km * (fallback_weights > ALTERNATIVE_PROBABILITY)),
        fallback_km,
    )
    fallback_weights = np.maximum(fallback_weights, ALTERNATIVE_PROBABILITY * (alternative_km > 0))

    site_weights = (1 - OUTLIER_PROBABILITY) * posterior.probabilities
    fix_mass = has_fix * (posterior.fix_masses.sum(axis=1) + OUTLIER_PROBABILITY * posterior.probabilities.sum(axis=1))
    # The states tell only distant fixes apart.
    uses_posterior = is_inferred & (compute_chord_km(points[:, 0], points[:, 1]) > 2 * CELL_RADII_KM[0])
    side_weights = np.where(uses_posterior[:, None], posterior.fix_masses + 0.01 * priors.weights, priors.weights)
    side_weights /= side_weights.sum(axis=1, keepdims=True).clip(min=1e-9)
    fix_weights = (
        np.column_stack([side_weights * (1 - fallback_weights[:, None]), fallback_weights]) * fix_mass[:, None]
    )

    travel_km = np.minimum(
        compute_median_travel_km(np.nan_to_num(np.abs(priors.delays), nan=SAME_DIRECTORY_GAP)), priors.medians_km
    )
    excess_squares = (travel_km**2 - MAX_NEARBY_MEDIAN_KM**2).clip(min=0) * is_inferred[:, None]
    medians = np.column_stack([np.sqrt(priors.medians_km**2 - excess_squares), fallback_km])
    log_scales = np.column_stack(
        [np.where(excess_squares > 0, SITE_LOG_SCALE, priors.log_scales), np.ones(len(points))]
    )
    return LocationMixture(
        np.concatenate([posterior.vectors, centers], axis=1),
        np.concatenate([posterior.medians_km, medians.clip(max=BACKGROUND_MEDIAN_KM)], axis=1, dtype=np.float32),
        np.concatenate([np.full_like(site_weights, SITE_LOG_SCALE), log_scales], axis=1, dtype=np.float32),
        np.concatenate([site_weights, fix_weights], axis=1, dtype=np.float32),
        posterior.expected_utilities.copy(),
        posterior.is_visual,
    )


def select_estimates(mixture: LocationMixture, visual_quantiles: RadiusQuantiles) -> PointEstimates:
    """Return the component with the highest expected utility per photo, with its radii and alternatives."""
    rows = np.arange(len(mixture.weights))
    posterior_best = mixture.prior_utilities.argmax(axis=1)
    most_probable = mixture.weights[:, :SITE_COMPONENT_COUNT].argmax(axis=1)
    most_probable = np.where(mixture.weights[:, FIRST_FIX_COMPONENT:].any(axis=1), most_probable, posterior_best)
    candidates = np.column_stack(
        [posterior_best, most_probable, rows * 0 + FIRST_FIX_COMPONENT, rows * 0 + FIRST_FIX_COMPONENT + 1]
    )
    distances_km = compute_chord_km(mixture.vectors[rows[:, None], candidates][:, :, None], mixture.vectors[:, None])
    utilities = (compute_utility(distances_km, mixture.medians_km[:, None]) * mixture.weights[:, None]).sum(axis=-1)
    utilities = (utilities + TIE_BREAK_WEIGHTS * mixture.weights[rows[:, None], candidates]) * (
        mixture.weights[rows[:, None], candidates] > 0
    )
    choice = utilities.argmax(axis=1)
    components, distances_km = candidates[rows, choice], distances_km[rows, choice]
    fix_masses = mixture.weights[:, FIRST_FIX_COMPONENT:].sum(axis=1)
    quantiles = [
        fix_masses * fix + (1 - fix_masses) * np.where(mixture.is_visual, visual, text)
        for fix, visual, text in zip(*map(astuple, (FIX_QUANTILES, visual_quantiles, TEXT_QUANTILES)), strict=True)
    ]
    radii, radii_95 = _compute_distance_quantiles(mixture, distances_km, quantiles)
    alternatives = _find_alternatives(mixture, distances_km, np.clip(radii / 4, 1, 150))
    return PointEstimates(
        components, mixture.vectors[rows, components], radii, radii_95, utilities.max(axis=1) > 0, alternatives
    )


def _compute_distance_quantiles(
    mixture: LocationMixture, distances_km: FloatArray, quantiles: list[FloatArray]
) -> list[FloatArray]:
    """Return the error distance in km per photo for each of `quantiles`, by bisection on its logarithm.

    `distances_km` leads from the estimate to each component. A distant component is a narrow range of distances.
    """
    km = np.hypot(
        2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(distances_km / (2 * EARTH_RADIUS_KM), 1)), mixture.medians_km
    )
    background_mass = np.maximum(1 - mixture.weights.sum(axis=1, keepdims=True), 0)
    weights = np.concatenate([mixture.weights, background_mass], axis=1)
    steepness = 0.5 / np.maximum(mixture.log_scales * mixture.medians_km / km, 0.05)
    steepness = np.concatenate([steepness, 0 * background_mass + 2], axis=1)
    log_medians = np.log(np.concatenate([km, 0 * background_mass + BACKGROUND_MEDIAN_KM], axis=1))
    results = []
    for quantile in quantiles:
        low, high = np.log(0.004), np.log(np.pi * EARTH_RADIUS_KM)
        log_km = np.full(len(km), (low + high) / 2, np.float32)
        for step in (high - low) / 2.0 ** np.arange(2, 11):
            centered_cdf = np.einsum("ij,ij->i", np.tanh((log_km[:, None] - log_medians) * steepness), weights)
            log_km += np.where(centered_cdf < 2 * quantile - 1, step, -step)
        results.append(np.exp(log_km))
    return results


def _find_alternatives(mixture: LocationMixture, distances_km: FloatArray, separations: FloatArray) -> FloatArray:
    """Return `PointEstimates.alternatives`: probable components over `separations` km from those already taken."""
    alternatives = np.zeros((len(distances_km), MAX_ALTERNATIVE_COUNT, 5))
    remaining = mixture.weights * (distances_km > separations[:, None])
    rows = np.arange(len(distances_km))
    for rank in range(MAX_ALTERNATIVE_COUNT):
        rows = rows[remaining[rows].sum(axis=1) >= MIN_ALTERNATIVE_PROBABILITY]
        candidates = remaining[rows]
        candidates[:, SITE_COMPONENT_COUNT:FIRST_FIX_COMPONENT] = candidates[:, -1] = 0
        best = candidates.argmax(axis=1)
        vectors = mixture.vectors[rows, best]
        is_near = compute_chord_km(mixture.vectors[rows], vectors[:, None]) <= separations[rows, None]
        probabilities = (remaining[rows] * is_near).sum(axis=1) * candidates.any(axis=1)
        probabilities *= probabilities >= MIN_ALTERNATIVE_PROBABILITY
        alternatives[rows, rank] = np.column_stack([vectors, 2 * mixture.medians_km[rows, best], probabilities])
        remaining[rows] *= ~is_near
    return alternatives
