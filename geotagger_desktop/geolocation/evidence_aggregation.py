"""Aggregation of the visual log-likelihoods of many photos, whose errors are correlated.

A hundred photos of one forest are little more evidence than one, yet one landmark among them is decisive. A site
therefore gets about the mean log-likelihood of the photos, plus the landmark score of its single best photo.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from geotagger_desktop.geolocation.motion_model import DAY
from geotagger_desktop.geolocation.parameters import SequenceParameters
from geotagger_desktop.geolocation.state_space import StateSpace
from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray

SHORT_CORRELATION_SECONDS, LONG_CORRELATION_SECONDS = DAY, 100 * DAY
MAX_GAP_WITHIN_TRIP = 4 * DAY
BASE_RELIABILITY = 0.25
"""The weight of a photo with only the base embedding, relative to a correlated one with the large embedding."""
MIN_LOG_RATIO = -8.0
"""Bounds what one misleading photo can say against a site, so that other evidence can overrule it."""
MIN_DOUBT, MIN_MATCH_LOG_RATIO = 1e-3, 2.0


class StepLogLikelihoods(NamedTuple):
    """Log-likelihoods of shape (steps, sites)."""

    local: FloatArray
    """The part that applies to the step itself."""
    shared: FloatArray
    """The part that is propagated to the other steps."""


def compute_correlation_weights(
    timestamps: FloatArray, reliabilities: FloatArray, parameters: SequenceParameters
) -> FloatArray:
    """Return a weight per timestamp, in seconds, that discounts temporally correlated photos."""
    gaps, long_term = np.abs(timestamps - timestamps[:, None]).astype(np.float32), parameters.long_term_correlation
    correlations = (1 - long_term) * np.exp(-np.minimum(gaps / SHORT_CORRELATION_SECONDS, 30))
    correlations += long_term * np.exp(-gaps / LONG_CORRELATION_SECONDS)
    counts = correlations.sum(axis=1)
    weights: FloatArray = reliabilities / (correlations @ reliabilities) * counts ** (1 - parameters.discount_exponent)
    return weights.clip(max=1).astype(np.float32)


def aggregate_visual_evidence(
    log_likelihoods: FloatArray,
    timestamps: FloatArray,
    has_large_embedding: BoolArray,
    time_steps: IntArray,
    step_count: int,
    states: StateSpace,
    parameters: SequenceParameters,
    *,
    has_fixes: bool,
) -> StepLogLikelihoods:
    """Combine `log_likelihoods`, shape (photos, sites), into `step_count` time steps.

    `timestamps`, `has_large_embedding` and `time_steps` have one element per photo, in time order. With `has_fixes`, a
    landmark score counts in full, because a fix would otherwise pull a landmark to any similar place near it.
    """
    if len(log_likelihoods) == 1 and not has_fixes:
        local: FloatArray = np.zeros((step_count, len(states)), np.float32)
        local[time_steps] = log_likelihoods.clip(min=MIN_LOG_RATIO)
        return StepLogLikelihoods(local, local.copy())
    weights = compute_correlation_weights(timestamps, np.where(has_large_embedding, 1, BASE_RELIABILITY), parameters)
    shared: FloatArray = np.zeros((step_count, len(states)), np.float32)
    steps, starts = np.unique(time_steps, return_index=True)
    for step, (start, stop) in zip(steps, pairwise([*starts, len(weights)]), strict=True):
        shared[step] = weights[start:stop] @ log_likelihoods[start:stop].clip(min=MIN_LOG_RATIO)
    step_weights = np.bincount(time_steps, weights, step_count).clip(1e-9, 1)
    local = shared * (1 + parameters.own_weight * (1 / step_weights - 1)).astype(np.float32)[:, None]

    rows, sites, scores = _find_landmark_matches(log_likelihoods, states, parameters)
    scores *= 1 if has_fixes else 1 - weights[rows]
    trips = np.cumsum(np.diff(timestamps, prepend=timestamps[0]) > MAX_GAP_WITHIN_TRIP)
    order = np.argsort(-scores)
    best = order[np.unique((trips[rows] * len(states) + sites)[order], return_index=True)[1]]
    for total in (local, shared):
        total[time_steps[rows[best]], sites[best]] += scores[best]
    return StepLogLikelihoods(local, shared)


def _find_landmark_matches(
    log_likelihoods: FloatArray, states: StateSpace, parameters: SequenceParameters
) -> tuple[IntArray, IntArray, FloatArray]:
    """Return the photo index, site index and positive score of each case in which a photo may show the site itself.

    A likelihood ratio saturates when its site becomes certain, so the log of the remaining doubt is added.
    """
    rows, sites = np.divmod(np.flatnonzero(log_likelihoods > MIN_MATCH_LOG_RATIO), len(states))
    ratios, cells = log_likelihoods[rows, sites], states.cell_ids[0, sites]
    best_cells = states.cell_ids[0, (log_likelihoods + states.log_priors).argmax(axis=1)]
    is_in_best_cell = cells == best_cells[rows]
    certainties = np.bincount(rows, np.exp(ratios) * states.priors[sites] * is_in_best_cell, len(log_likelihoods))
    log_doubts = np.log(np.maximum(1 - certainties, MIN_DOUBT), dtype=np.float32)
    scores = parameters.excess_weight * (ratios - parameters.landmark_log_ratio)
    scores -= parameters.certainty_weight * log_doubts[rows] * is_in_best_cell
    is_match = scores > 0
    return rows[is_match], sites[is_match], scores[is_match]
