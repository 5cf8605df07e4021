"""Inference of the posterior over sites for a photo sequence, from all its observations in one pass."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.geo.place_table import NO_ROW, PlaceKind
from geotagger_desktop.geolocation.evidence import LocationEvidence
from geotagger_desktop.geolocation.evidence_aggregation import aggregate_visual_evidence, compute_correlation_weights
from geotagger_desktop.geolocation.explanations import (
    STRONG_LOG_LIKELIHOOD,
    explain_by_neighbor,
    explain_strongest_evidence,
)
from geotagger_desktop.geolocation.fix_observations import (
    FixObservation,
    compute_fix_log_likelihood,
    extract_fix_masses,
    limit_unreachable_scores,
)
from geotagger_desktop.geolocation.hmm import MAX_LOG_RATIO, compute_posterior, estimate_time_gap, run_forward_backward
from geotagger_desktop.geolocation.motion_model import (
    DAY,
    HOUR,
    MINUTE,
    compute_log_logistic_cdf,
    compute_log_scale,
    compute_median_travel_km,
)
from geotagger_desktop.geolocation.parameters import SequenceParameters
from geotagger_desktop.geolocation.posterior import SparsePosterior
from geotagger_desktop.geolocation.state_space import CELL_RADII_KM, StateSpace
from geotagger_desktop.geolocation.zone_observations import SiteZones
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.explanations import Explanation
from geotagger_desktop.model.photo import PhotoId

MAX_GAP_WITHIN_STEP, MAX_STEP_DURATION = 4 * MINUTE, 12 * MINUTE
MAX_SEQUENCE_LENGTH = 500
LONG_GAP = 10 * HOUR
"""Half of `SequenceParameters.long_gap_factor` applies at this gap."""
DIRECTORY_GAP_CANDIDATES = np.array([1, 3, 20, 150, 5000]) * DAY
"""The gaps in seconds tried for undated photos. Their directory may hold one trip or unrelated photos."""
OUT_OF_SET_PRIOR = 7e-5
"""The prior of unlisted, similar places around a site. It outweighs an obscure site unless a text agrees."""
MIN_TEXT_PROBABILITY = 0.1
"""The probability of referring to a place that text evidence needs to give an estimate on its own."""


class ObservationSequence(NamedTuple):
    """The observations of photos in order, one element per photo. It is the cache key of its `InferenceResult`."""

    timestamps: tuple[float, ...]
    """In seconds. If `is_timed` is False, they are evenly spaced values for a directory in file name order."""
    is_timed: bool
    min_gaps: tuple[float, ...]
    evidence: tuple[tuple[LocationEvidence, ...], ...]
    embedded_photo_ids: tuple[PhotoId | None, ...]
    """The id of each photo that has an embedding, and None for the others."""
    has_large_embedding: tuple[bool, ...]
    phone_offsets: tuple[float, ...]
    """See `DeviceAssignment.phone_offsets`."""
    country_codes: tuple[frozenset[str], ...]
    """The countries in one of which each photo was taken; empty if they are unknown."""
    fixes: tuple[FixObservation, ...]

    @property
    def has_evidence(self) -> bool:
        return any(self.evidence) or self.embedded_photo_ids.count(None) < len(self.embedded_photo_ids)


@dataclass(frozen=True, slots=True, eq=False)
class InferenceResult:
    time_steps: IntArray
    """The time step of each photo."""
    posterior: SparsePosterior
    reasons: Sequence[Explanation | None]
    """The explanation of each step's best site, or None if no evidence supports one."""


def split_sequence(rows: IntArray, timestamps: FloatArray) -> Iterator[IntArray]:
    """Yield `rows` in parts of at most `MAX_SEQUENCE_LENGTH`, split at the longest gaps in `timestamps`.

    This bounds the memory use and the cost of an edit.
    """
    stack = [rows]
    while stack:
        if len(part := stack.pop()) <= MAX_SEQUENCE_LENGTH:
            yield part
            continue
        margin = len(part) // 4
        cut = margin + 1 + int(np.diff(timestamps[part[margin:-margin]]).argmax())
        stack += [part[cut:], part[:cut]]


class DensePosterior(NamedTuple):
    states: StateSpace
    step_starts: IntArray
    """The index of each time step's first photo."""
    time_steps: IntArray
    probabilities: FloatArray
    """Shape (steps, states)."""
    support: FloatArray
    """Per state, the highest likelihood ratio that a text, a reference photo or a fix gives it, and at least 1."""
    evidence_scores: dict[LocationEvidence, FloatArray]


class SequenceModel:
    """The hidden Markov model over `world_states` and the places that a sequence's observations add to them."""

    def __init__(self, world_states: StateSpace, gazetteer: Gazetteer, parameters: SequenceParameters) -> None:
        self._world_states, self._gazetteer, self._parameters = world_states, gazetteer, parameters
        self._zones = SiteZones(world_states)

    def compute_dense_posterior(self, sequence: ObservationSequence, log_likelihoods: FloatArray) -> DensePosterior:
        """Run the forward-backward algorithm. `log_likelihoods` has shape (embedded photos, world states)."""
        timestamps, step_starts = np.array(sequence.timestamps), _find_step_starts(sequence)
        time_steps = np.searchsorted(step_starts, np.arange(len(timestamps)), side="right") - 1
        if not sequence.is_timed and len(log_likelihoods) > 1:
            gap = estimate_time_gap(self._world_states, log_likelihoods, DIRECTORY_GAP_CANDIDATES)
            timestamps = np.arange(len(timestamps)) * gap
        step_times = timestamps[step_starts]
        steps_by_evidence: dict[LocationEvidence, list[int]] = {}
        for step, start in enumerate(step_starts):
            for evidence in sequence.evidence[start]:
                steps_by_evidence.setdefault(evidence, []).append(step)
        states = self._build_states(sequence, list(steps_by_evidence))

        scores = {evidence: states.compute_log_likelihood(evidence, self._gazetteer) for evidence in steps_by_evidence}
        local, shared = _distribute_evidence(scores, steps_by_evidence, step_times, len(states), self._parameters)
        for fix in sequence.fixes:
            factor = float(self._compute_gap_factors(np.array(fix.gap_seconds))) if len(log_likelihoods) else 1
            fix_scores = compute_fix_log_likelihood(fix._replace(gap_seconds=factor * fix.gap_seconds), states)
            steps = slice(None) if fix.step is None else fix.step
            weight = 1 / len(sequence.fixes) if fix.step is None else 1
            local[steps] += weight * fix_scores
            shared[steps] += weight * fix_scores / (len(step_starts) if fix.step is None else 1)
        support = np.exp(local.max(axis=0).clip(0, MAX_LOG_RATIO))
        self._add_phone_offsets(sequence, step_starts, states, local, shared)
        if len(log_likelihoods):
            rows = np.flatnonzero([photo_id is not None for photo_id in sequence.embedded_photo_ids])
            has_large = np.array(sequence.has_large_embedding)[rows]
            visual_scores = aggregate_visual_evidence(
                log_likelihoods,
                timestamps[rows],
                has_large,
                time_steps[rows],
                len(step_starts),
                self._world_states,
                self._parameters,
                has_fixes=bool(sequence.fixes),
            )
            for total, visual in zip((local, shared), map(states.expand_columns, visual_scores), strict=True):
                limit_unreachable_scores(sequence.fixes, states, step_times, visual)
                total += visual
        exclusions = list(self._find_excluded_sites(sequence, step_starts, states))
        for index in exclusions:
            shared[index] = local[index] = -np.inf

        min_gaps = np.array(sequence.min_gaps)[step_starts]
        gaps = np.maximum.reduce([step_times[1:] - timestamps[step_starts[1:] - 1], min_gaps[1:], min_gaps[:-1]])
        gaps *= self._compute_gap_factors(gaps) if len(log_likelihoods) else 1
        local += run_forward_backward(states, shared, gaps)
        probabilities = compute_posterior(local, states.priors.astype(np.float32))
        for index in exclusions:
            probabilities[index] = 0
        return DensePosterior(states, step_starts, time_steps, probabilities, support, scores)

    def infer_posterior(self, sequence: ObservationSequence, log_likelihoods: FloatArray) -> InferenceResult:
        """Return the sparse posterior and the explanation of each time step of `sequence`."""
        dense = self.compute_dense_posterior(sequence, log_likelihoods)
        states, step_starts, time_steps, probabilities, support, evidence_scores = dense
        is_visual = bool(len(log_likelihoods))
        fix_masses = extract_fix_masses(sequence.fixes, states, probabilities)
        out_of_set_ratios = np.zeros(len(states), np.float32)
        if is_visual:
            cell_priors = np.bincount(states.cell_ids[0], states.priors)[states.cell_ids[0]]
            out_of_set_ratios += OUT_OF_SET_PRIOR / (OUT_OF_SET_PRIOR + cell_priors * support)
            probabilities *= 1 - states.confusion_rates / support
        max_odds = max((float(evidence.odds.sum()) for evidence in evidence_scores), default=0)
        posterior, best_sites = SparsePosterior.from_dense(
            states, probabilities, probabilities * out_of_set_ratios, fix_masses, is_visual and max_odds < 1
        )
        if not is_visual and max(posterior.probabilities.max(), max_odds) < MIN_TEXT_PROBABILITY:
            return InferenceResult(time_steps, posterior, [None] * len(step_starts))

        visual_scores = np.zeros((len(step_starts), len(step_starts)), np.float32)
        world_sites = states.visual_site_indices[best_sites]
        if is_visual:
            is_embedded = np.array([photo_id is not None for photo_id in sequence.embedded_photo_ids])
            embedded_steps, starts = np.unique(time_steps[is_embedded], return_index=True)
            visual_scores[embedded_steps] = np.maximum.reduceat(log_likelihoods[:, world_sites], starts)
        names = [self._gazetteer.names[row] for row in states.gazetteer_rows[world_sites]]
        best_site_scores = {evidence: scores[best_sites] for evidence, scores in evidence_scores.items()}
        reasons = list(_explain_time_steps(sequence, step_starts, best_site_scores, visual_scores, names))
        return InferenceResult(time_steps, posterior, reasons)

    def _compute_gap_factors(self, gaps: FloatArray) -> FloatArray:
        """Return the factor by which each of `gaps`, in seconds, is lengthened in a sequence with embeddings."""
        factors: FloatArray = 1 + (self._parameters.long_gap_factor - 1) * gaps**2 / (gaps**2 + LONG_GAP**2)
        return factors

    def _build_states(self, sequence: ObservationSequence, observations: Sequence[LocationEvidence]) -> StateSpace:
        """Return the world's sites, then the named places and the allowed countries without a site, then the fixes."""
        gazetteer = self._gazetteer
        states = self._world_states.add_evidence_sites(observations, gazetteer)
        if codes := frozenset().union(*sequence.country_codes):
            rows = np.setdiff1d(self._find_country_rows(codes), states.area_rows[1])
            lats, lons, radii = gazetteer.lats[rows], gazetteer.lons[rows], gazetteer.radii_km[rows]
            states = states.add_sites(lats, lons, radii, rows, gazetteer)
        lats, lons = np.array([fix[:2] for fix in sequence.fixes]).reshape(-1, 2).T
        return states.add_sites(lats, lons, 0 * lats, np.full(len(lats), NO_ROW), gazetteer)

    def _find_country_rows(self, codes: frozenset[str]) -> IntArray:
        gazetteer = self._gazetteer
        rows = [row for code in codes for row in gazetteer.areas_by_code.get(code.lower(), ())]
        return np.array([row for row in rows if gazetteer.kinds[row] == PlaceKind.COUNTRY], int)

    def _find_excluded_sites(
        self, sequence: ObservationSequence, step_starts: IntArray, states: StateSpace
    ) -> Iterator[tuple[IntArray, IntArray]]:
        """Yield the indices, by step and state, of the sites outside the allowed countries. Fixes are allowed."""
        step_codes = [sequence.country_codes[start] for start in step_starts]
        for codes in set(step_codes):
            if len(rows := self._find_country_rows(codes)):
                is_allowed = np.isin(states.area_rows[1], rows) | np.isin(states.gazetteer_rows, rows)
                sites = np.flatnonzero(~is_allowed[: len(states) - len(sequence.fixes)])
                yield np.flatnonzero([other == codes for other in step_codes])[:, None], sites

    def _add_phone_offsets(
        self,
        sequence: ObservationSequence,
        step_starts: IntArray,
        states: StateSpace,
        local: FloatArray,
        shared: FloatArray,
    ) -> None:
        """Add each distinct UTC offset as one observation, which its time steps share."""
        offsets = np.array(sequence.phone_offsets)[step_starts]
        for offset in set(offsets.tolist()) - {0} if sequence.is_timed else ():
            steps = np.flatnonzero(offsets == offset)
            timestamp = sequence.timestamps[step_starts[steps[len(steps) // 2]]]
            scores = states.expand_columns(self._zones.compute_log_likelihood(offset, timestamp))
            shared[steps] += scores / len(steps)
            weights = _compute_local_weights(np.array(sequence.timestamps)[step_starts[steps]], CELL_RADII_KM[-2])
            local[steps] += scores * weights[:, None]


def _distribute_evidence(
    evidence_scores: dict[LocationEvidence, FloatArray],
    steps_by_evidence: dict[LocationEvidence, list[int]],
    timestamps: FloatArray,
    site_count: int,
    parameters: SequenceParameters,
) -> tuple[FloatArray, FloatArray]:
    """Return the local and the shared log-likelihoods of the evidence, each of shape (steps, `site_count`)."""
    local, shared = np.zeros((2, len(timestamps), site_count), np.float32)
    visual_groups: dict[Explanation, list[LocationEvidence]] = {}
    for evidence, steps in steps_by_evidence.items():
        if evidence.is_visual:
            visual_groups.setdefault(evidence.reason, []).append(evidence)
            continue
        # A word on many photos is one observation, so each step propagates only its fraction of it.
        shared[steps] += evidence_scores[evidence] / len(steps)
        local[steps] += (
            evidence_scores[evidence] * _compute_local_weights(timestamps[steps], float(evidence.radii_km[0]))[:, None]
        )
    for group in visual_groups.values():
        steps = [steps_by_evidence[evidence][0] for evidence in group]
        weights = compute_correlation_weights(timestamps[steps], np.ones(len(steps)), parameters)
        for step, evidence, weight in zip(steps, group, weights, strict=True):
            local[step] += weight * evidence_scores[evidence]
            shared[step] += weight * evidence_scores[evidence]
    return local, shared


def _explain_time_steps(
    sequence: ObservationSequence,
    step_starts: IntArray,
    evidence_scores: dict[LocationEvidence, FloatArray],
    visual_scores: FloatArray,
    names: Sequence[str],
) -> Iterator[Explanation | None]:
    """Yield the explanation of each step's best site, which is called `names[step]`.

    `evidence_scores` has the log-likelihood of each observation for each step's best site. `visual_scores[i, j]` is
    that of the photos of step `i` for the best site of step `j`.
    """
    timestamps, total_scores = np.array(sequence.timestamps)[step_starts], visual_scores.copy()
    for step, start in enumerate(step_starts):
        total_scores[step] += sum(evidence_scores[evidence] for evidence in sequence.evidence[start])
    is_own_site_supported = total_scores.diagonal() >= STRONG_LOG_LIKELIHOOD
    for step in range(len(names)):
        delays = timestamps[step] - timestamps
        weights = total_scores[:, step] - np.log1p(np.abs(delays) / HOUR)
        source_step = (
            step if total_scores[step, step] >= min(STRONG_LOG_LIKELIHOOD, weights.max()) else int(weights.argmax())
        )
        site_step = step
        if source_step == step and not total_scores[step, step] and is_own_site_supported.any():
            # No photo supports the site itself, such as the town around a landmark, so the nearest one is cited.
            source_step = site_step = int(np.where(is_own_site_supported, np.abs(delays), np.inf).argmin())
        source_evidence = sequence.evidence[step_starts[source_step]]
        scores = {evidence: float(evidence_scores[evidence][site_step]) for evidence in source_evidence}
        explanation = explain_strongest_evidence(scores, float(visual_scores[source_step, site_step]), names[site_step])
        yield (
            explanation
            if source_step == step
            else explain_by_neighbor(explanation, float(delays[source_step]) if sequence.is_timed else None)
        )


def _compute_local_weights(timestamps: FloatArray, radius_km: float) -> FloatArray:
    """Return per step the fraction of an observation that its other steps are too distant in time to propagate."""
    gaps = np.abs(timestamps - timestamps[:, None]).astype(np.float32)
    transmission = compute_log_logistic_cdf(
        max(radius_km, CELL_RADII_KM[0]), compute_median_travel_km(gaps), compute_log_scale(gaps)
    )
    weights: FloatArray = 1 - (transmission.sum(axis=1) - 1) / len(timestamps)
    return weights


def _find_step_starts(sequence: ObservationSequence) -> IntArray:
    """Return the first photo index of each time step: a run of photos within minutes that have equal evidence."""
    step_starts = [0]
    for index, (previous_time, current_time) in enumerate(pairwise(sequence.timestamps), 1):
        has_gap = max(current_time - previous_time, *sequence.min_gaps[index - 1 : index + 1]) > MAX_GAP_WITHIN_STEP
        if (
            has_gap
            or current_time - sequence.timestamps[step_starts[-1]] > MAX_STEP_DURATION
            or sequence.evidence[index] != sequence.evidence[index - 1]
            or sequence.country_codes[index] != sequence.country_codes[index - 1]
        ):
            step_starts.append(index)
    return np.array(step_starts)
