"""The hierarchical forward-backward algorithm against a reference with dense transition matrices."""

import numpy as np
import pytest

from geotagger_desktop.geolocation.hmm import SAME_SITE_KM, run_forward_backward
from geotagger_desktop.geolocation.motion_model import (
    compute_jump_probability,
    compute_log_logistic_cdf,
    compute_log_scale,
    compute_median_travel_km,
)
from geotagger_desktop.geolocation.state_space import CELL_RADII_KM, StateSpace

STATE_COUNT = 48


def make_state_space(generator):
    """Make states with random priors in random nested cells. The algorithm reads no other field."""
    cells, cell_indices = [], np.arange(STATE_COUNT)
    for cell_count in np.geomspace(20, 2, len(CELL_RADII_KM)).round().astype(int):
        cell_indices = generator.permutation(np.arange(cell_indices.max() + 1) % cell_count)[cell_indices]
        cells.append(cell_indices)
    priors, zeros = generator.lognormal(0, 2, STATE_COUNT), np.zeros(STATE_COUNT, int)
    return StateSpace(np.zeros((STATE_COUNT, 3)), zeros, priors, zeros, zeros, np.array(cells), zeros, zeros)


def build_transition_matrix(states, gap):
    """Build P(column | row): a mixture over levels of the prior restricted to the row's cell at that level."""
    gaps, edges_km = np.array([gap]), np.array([SAME_SITE_KM, *CELL_RADII_KM])
    cumulative = compute_log_logistic_cdf(edges_km, compute_median_travel_km(gaps), compute_log_scale(gaps)) * (
        1 - compute_jump_probability(gaps)
    )
    levels = [np.arange(STATE_COUNT), *states.cell_ids, np.zeros(STATE_COUNT)]
    matrix = np.zeros((STATE_COUNT, STATE_COUNT))
    for weight, cell_indices in zip(np.diff([0, *cumulative, 1]), levels, strict=True):
        matrix += weight * normalize_rows((cell_indices[:, None] == cell_indices) * states.priors)
    return matrix


def normalize_rows(weights):
    return weights / weights.sum(axis=-1, keepdims=True)


def compute_dense_posteriors(states, likelihoods, gaps):
    matrices = [build_transition_matrix(states, gap) for gap in gaps]
    forward, backward = [normalize_rows(states.priors * likelihoods[0])], [np.ones(STATE_COUNT)]
    for matrix, likelihood in zip(matrices, likelihoods[1:], strict=True):
        forward.append(normalize_rows(forward[-1] @ matrix * likelihood))
    for matrix, likelihood in zip(matrices[::-1], likelihoods[:0:-1], strict=True):
        backward.append(normalize_rows(matrix @ (likelihood * backward[-1])))
    return normalize_rows(np.array(forward) * backward[::-1])


@pytest.mark.parametrize("step_count", [1, 2, 7, 300])
@pytest.mark.parametrize("seed", range(5))
def test_posteriors_equal_dense_reference(seed, step_count):
    generator = np.random.default_rng(seed)
    states = make_state_space(generator)
    log_likelihoods = generator.uniform(-10, 10, (step_count, STATE_COUNT)).astype(np.float32)
    log_likelihoods[generator.random(step_count) < 0.3] = 0
    gaps = 10 ** generator.uniform(0, 7, step_count - 1)
    likelihoods = np.exp(log_likelihoods, dtype=float)

    log_messages = run_forward_backward(states, log_likelihoods, gaps)

    posteriors = normalize_rows(states.priors * likelihoods * np.exp(log_messages, dtype=float))
    np.testing.assert_allclose(posteriors, compute_dense_posteriors(states, likelihoods, gaps), rtol=1e-3)
