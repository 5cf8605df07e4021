"""The forward-backward algorithm for a hidden Markov model whose states are the sites of a `StateSpace`."""

from itertools import pairwise

import numpy as np

from geotagger_desktop.geolocation.motion_model import (
    compute_jump_probability,
    compute_log_logistic_cdf,
    compute_log_scale,
    compute_median_travel_km,
)
from geotagger_desktop.geolocation.state_space import CELL_RADII_KM, StateSpace
from geotagger_desktop.model.arrays import FloatArray

SAME_SITE_KM = 0.7
MAX_LOG_RATIO = 30.0


def compute_posterior(log_weights: FloatArray, priors: FloatArray) -> FloatArray:
    """Return `priors * exp(log_weights)`, normalized along the last axis.

    Log ratios are clipped at `MAX_LOG_RATIO`, so no probability is zero and other evidence can always overrule it.
    """
    weights = np.exp(np.maximum(log_weights - log_weights.max(axis=-1, keepdims=True), -MAX_LOG_RATIO)) * priors
    probabilities: FloatArray = weights / weights.sum(axis=-1, keepdims=True)
    return probabilities


def run_forward_backward(states: StateSpace, log_likelihoods: FloatArray, gaps: FloatArray) -> FloatArray:
    """Return the log-likelihood of all other steps' observations given each state, shape (steps, states).

    `log_likelihoods` has the same shape, and `gaps` has the seconds between consecutive steps. A transition stays in
    its state, or draws one by its prior from a cell whose size grows with the gap. A step therefore costs one pass up
    and one pass down the cell hierarchy, and no matrix product.
    """
    log_messages = np.zeros_like(log_likelihoods)
    if not len(gaps):
        return log_messages
    priors = states.priors.astype(np.float32)
    local_posteriors, level_probabilities = (
        compute_posterior(log_likelihoods, priors),
        compute_level_probabilities(gaps),
    )
    cell_priors = _sum_by_cell(states, priors / priors.sum())
    for order, transitions in (
        (range(len(local_posteriors)), level_probabilities),
        (range(len(local_posteriors) - 1, -1, -1), level_probabilities[::-1]),
    ):
        filtered = local_posteriors[order[0]]
        for step, transition in zip(order[1:], transitions, strict=True):
            masses = _sum_by_cell(states, filtered)
            ratios = transition[-1:] * masses[-1]
            for level in range(len(states.parent_indices) - 1, -1, -1):
                ratios = ratios[states.parent_indices[level]] + transition[level] * masses[level] / cell_priors[level]
            ratios = (ratios / masses[-1]).astype(np.float32)
            log_messages[step] += np.log(ratios)
            filtered = local_posteriors[step] * ratios
    return log_messages


def estimate_time_gap(states: StateSpace, log_likelihoods: FloatArray, gaps: FloatArray) -> float:
    """Return the one of `gaps`, in seconds, that maximizes the pairwise likelihood of consecutive observations."""
    priors = states.priors.astype(np.float32)
    cell_priors = _sum_by_cell(states, priors / priors.sum())
    masses = (_sum_by_cell(states, posterior) for posterior in compute_posterior(log_likelihoods, priors))
    pair_likelihoods = [
        [(previous * current / prior).sum() for previous, current, prior in zip(*pair, cell_priors, strict=True)]
        for pair in pairwise(masses)
    ]
    return float(gaps[np.log(pair_likelihoods @ compute_level_probabilities(gaps).T).sum(axis=0).argmax()])


def _sum_by_cell(states: StateSpace, masses: FloatArray) -> list[FloatArray]:
    """Return `masses` per state, followed by their sums per cell at each level of the hierarchy."""
    levels = [masses]
    for parents in states.parent_indices:
        levels.append(np.bincount(parents, levels[-1]) + 1e-30)
    return levels


def compute_level_probabilities(gaps: FloatArray) -> FloatArray:
    """Return the probability that a transition is confined to each level, shape (gaps, levels).

    The levels are the state itself, the cells of each size, and the world.
    """
    edges_km = np.array([SAME_SITE_KM, *CELL_RADII_KM])
    cumulative = (
        compute_log_logistic_cdf(edges_km, compute_median_travel_km(gaps)[:, None], compute_log_scale(gaps)[:, None])
        * (1 - compute_jump_probability(gaps))[:, None]
    )
    return np.diff(cumulative, prepend=0, append=1)
