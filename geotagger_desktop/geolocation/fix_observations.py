"""Known positions as observations of the hidden Markov model.

By the Markov property, the photos between two fixes depend on no other fix. They form one sequence, and each fix
contributes the probability of traveling from it to the sequence's first or last time step. `position_priors` has
already chosen the two fixes of each photo, so devices that travel apart get separate sequences.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from geotagger_desktop.geolocation.device_conflicts import DISTANT_KM
from geotagger_desktop.geolocation.hmm import SAME_SITE_KM, compute_level_probabilities
from geotagger_desktop.geolocation.interpolation import PositionPrior
from geotagger_desktop.geolocation.motion_model import (
    DAY,
    HOUR,
    compute_max_travel_km,
    compute_median_travel_seconds,
)
from geotagger_desktop.geolocation.position_priors import DATE_ONLY_GAP, SAME_DIRECTORY_GAP
from geotagger_desktop.geolocation.state_space import CELL_RADII_KM, StateSpace
from geotagger_desktop.geolocation.timeline import Timeline
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.distance import EARTH_RADIUS_KM, compute_distance_km, to_unit_vectors

TYPICAL_CLOCK_ERROR = 3 * HOUR
UNRELATED_PROBABILITY = 0.2
"""The probability that a fix from another person's device says nothing about the photos."""
MIN_EXCURSION_SECONDS = 4 * DAY
MIN_UNREACHABLE_KM = 2 * CELL_RADII_KM[0]


class FixObservation(NamedTuple):
    lat: float
    lon: float
    step: int | None
    """0 if it precedes the sequence, -1 if it follows it, and None if they only share a directory."""
    gap_seconds: float
    clock_error_probability: float
    unrelated_probability: float


def group_by_fixes(rows: IntArray, priors: PositionPrior) -> Iterator[IntArray]:
    """Yield the parts of `rows` that have the same two fixes, each in the order of `rows`."""
    if len(rows) <= 1:
        yield from [rows] * len(rows)
        return
    keys = np.column_stack(
        [
            priors.fix_lats[rows],
            priors.fix_lons[rows],
            priors.source_ids[rows],
            (priors.delays[rows] > 0) + 2 * np.isnan(priors.delays[rows]),
            priors.alternative_km[rows, 0] > DISTANT_KM,
        ]
    )
    groups = np.unique(keys, axis=0, return_inverse=True)[1]
    order = np.argsort(groups, kind="stable")
    yield from np.split(rows[order], np.flatnonzero(np.diff(groups[order])) + 1)


def build_fix_observations(rows: IntArray, priors: PositionPrior, timeline: Timeline) -> tuple[FixObservation, ...]:
    """Return the fixes that the photos in `rows`, which are in time order, share: none, one, or one on each side."""
    first_row, fixes = rows[0], []
    if not priors.weights[first_row].any():
        return ()
    for side in range(2):
        delay, source_id = priors.delays[first_row, side], priors.source_ids[first_row, side]
        step = None if np.isnan(delay) else 0 if delay > 0 else -1
        row, index = rows[step or 0], (rows[step or 0], side)
        is_date_only = timeline.is_date_only[row] or (source_id >= 0 and timeline.is_date_only[source_id])
        gap = SAME_DIRECTORY_GAP if step is None else max(abs(priors.delays[index]), DATE_ONLY_GAP * is_date_only)
        fixes.append(
            FixObservation(
                float(priors.fix_lats[index]),
                float(priors.fix_lons[index]),
                step,
                float(gap + compute_median_travel_seconds(priors.fix_radii_km[index] / 2)),
                float(timeline.error_probabilities[row] * priors.uses_other_clock[index]),
                UNRELATED_PROBABILITY * float(priors.alternative_km[index] > DISTANT_KM),
            )
        )
    earlier, later = fixes
    # People return home, which a Markov chain takes for proof that they never left. The two then count as one.
    if (
        earlier.step != later.step
        and max(earlier.gap_seconds, later.gap_seconds) > MIN_EXCURSION_SECONDS
        and compute_distance_km(*earlier[:2], *later[:2]) < CELL_RADII_KM[2]
    ):
        side = int(later.gap_seconds > earlier.gap_seconds)
        fixes[side] = fixes[side]._replace(unrelated_probability=1.0)
    return tuple(dict.fromkeys(fixes))


def compute_fix_log_likelihood(fix: FixObservation, states: StateSpace) -> FloatArray:
    """Return per site the log ratio of its probability given `fix` to its prior."""
    levels = np.searchsorted([SAME_SITE_KM, *CELL_RADII_KM], _compute_distances_km(fix, states))
    level_priors = np.bincount(levels, states.priors, len(CELL_RADII_KM) + 2).cumsum()
    level_probabilities = np.array([1 - fix.clock_error_probability, fix.clock_error_probability]) @ (
        compute_level_probabilities(fix.gap_seconds + np.array([0, TYPICAL_CLOCK_ERROR]))
    )
    ratios = (level_probabilities / level_priors)[::-1].cumsum()[::-1]
    log_ratios = np.log((1 - fix.unrelated_probability) * ratios + fix.unrelated_probability, dtype=np.float32)
    log_likelihoods: FloatArray = log_ratios[levels]
    return log_likelihoods


def limit_unreachable_scores(
    fixes: Sequence[FixObservation], states: StateSpace, timestamps: FloatArray, visual_scores: FloatArray
) -> None:
    """Lower in place the `visual_scores`, shape (steps, states), of sites that are out of reach to that of the fix.

    A resemblance to such a site comes from a replica or a picture. The last states must be those of `fixes`.
    """
    for state, fix in enumerate(fixes, -len(fixes)):
        if fix.step is not None and not fix.unrelated_probability:
            gaps = fix.gap_seconds + np.abs(timestamps - timestamps[fix.step])
            max_km = MIN_UNREACHABLE_KM + compute_max_travel_km(
                gaps + TYPICAL_CLOCK_ERROR * (fix.clock_error_probability > 0)
            )
            distances_km = _compute_distances_km(fix, states)
            steps = np.flatnonzero(max_km < distances_km.max())
            scores, is_reachable = visual_scores[steps], distances_km <= max_km[steps, None]
            visual_scores[steps] = np.where(is_reachable, scores, np.minimum(scores, scores[:, state, None]))


def extract_fix_masses(fixes: Sequence[FixObservation], states: StateSpace, posteriors: FloatArray) -> FloatArray:
    """Remove from `posteriors` the probability of being around each fix, and return it with shape (steps, 2).

    Sites are too coarse to represent that part, so the interpolated position does. A nearby site keeps the probability
    by which the evidence favors it over the other nearby sites. The last states must be those of `fixes`.
    """
    masses = np.zeros((len(posteriors), 2), np.float32)
    for side, fix in enumerate(fixes):
        distances_km, cells = _compute_distances_km(fix, states), states.cell_ids[0]
        is_same_site = distances_km <= SAME_SITE_KM
        is_near = (distances_km <= CELL_RADII_KM[0]) | (cells == cells[side - len(fixes)])
        sites = np.flatnonzero(is_near & ~is_same_site)
        nearby, priors = posteriors[:, sites], states.priors[sites]
        unspecific = np.minimum(nearby, nearby.sum(axis=1, keepdims=True) * (priors / priors.sum()))
        masses[:, side] = unspecific.sum(axis=1) + posteriors[:, is_same_site].sum(axis=1)
        posteriors[:, sites] -= unspecific
        posteriors[:, is_same_site] = 0
    return masses


def _compute_distances_km(fix: FixObservation, states: StateSpace) -> FloatArray:
    cosines = states.vectors @ to_unit_vectors(fix.lat, fix.lon)
    km: FloatArray = EARTH_RADIUS_KM * np.sqrt((2 - 2 * cosines).clip(min=0))
    return km
