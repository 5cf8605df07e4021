"""Evidence of a clock's error: another camera's similar photos, a track, and GPS time stamps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from geotagger_desktop.geo.time_zones import get_utc_offset
from geotagger_desktop.geolocation.interpolation import NO_CAMERA, FixSequence, find_adjacent_indices, interpolate_fixes
from geotagger_desktop.geolocation.motion_model import DAY, HOUR, MINUTE
from geotagger_desktop.geolocation.timeline import Timeline
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.explanations import Explanation, ExplanationKind
from geotagger_desktop.model.location import Point

DECISIVE_MARGIN = 4.0
"""The log-likelihood by which a shift must exceed no shift, and every other shift, to be applied."""
BURST_SECONDS = 2 * MINUTE
MIN_SAMPLE_COUNT, MAX_SAMPLE_COUNT, MAX_REFERENCE_COUNT = 4, 400, 3000
SIMILARITY_SCALE = 1.6
SCENE_SECONDS = 15 * MINUTE
KERNEL_WIDTH_SECONDS = 10 * MINUTE
SIMILARITY_WEIGHT = 0.75
SHIFT_TOLERANCE = 20 * MINUTE
MIN_CLOCK_ERROR = 5 * MINUTE
ZONE_SHIFTS = np.arange(-28, 29) * HOUR / 2
IS_ZERO_SHIFT = ZONE_SHIFTS == 0
MIN_COVERAGE = 0.8
ON_TRACK_KM = 0.3
FULL_COVERAGE_BONUS = 3.5
"""The log-likelihood added to a probable shift that puts all photos within the track if the unshifted times do not."""
MAX_PLAUSIBLE_DEFICIT = 3.0
"""A shift whose score is less than this behind the chosen one has a probability of over 5%."""
RECENT_DST_CHANGE_SECONDS = 30 * DAY
"""For so long after a change to or from summer time, an unchanged clock is plausible without evidence."""
STAMP_TOLERANCE = 2 * MINUTE
MIN_STAMP_COUNT = 3
"""The agreeing GPS time stamps required for an error that is no multiple of `ZONE_STEP`."""
MAX_STAMP_ERROR = 23 * HOUR
"""Larger differences come from a wrong GPS date: a local date, or the week rollover."""
ZONE_STEP = 15 * MINUTE

type SimilarityFunction = Callable[[IntArray, IntArray], FloatArray | None]
"""Maps two arrays of rows to their similarity matrix, or to None if either has no feature vectors."""


@dataclass(frozen=True, slots=True)
class ClockOffsetEstimate:
    """An estimate of one clock's error."""

    error: float
    """The seconds to add to the time."""
    score_margin: float
    """The log-likelihood by which it exceeds the best competing error."""
    reason: Explanation | None
    time_uncertainty: float = 0.0
    alternatives: tuple[float, ...] = ()
    """Other errors that remain plausible, in seconds."""
    is_confirmation: bool = False
    """Whether the evidence positively supports the expected error."""

    @property
    def is_decisive(self) -> bool:
        return self.score_margin >= DECISIVE_MARGIN


def estimate_from_similar_photos(
    rows: IntArray,
    times: FloatArray,
    references: IntArray,
    trusted_times: FloatArray,
    compute_similarity: SimilarityFunction,
    expected_error: float,
) -> ClockOffsetEstimate | None:
    """Estimate the clock error of `rows` from their visual similarity to the `references` of other cameras.

    Under the right shift, a photo resembles those taken just before and after it. `times` and `trusted_times` have the
    UTC seconds of all photos. Return None without evidence, and a confirmation if it supports `expected_error`.
    """
    rows = subsample_rows(rows, MAX_SAMPLE_COUNT)
    references = subsample_rows(references[np.argsort(trusted_times[references])], MAX_REFERENCE_COUNT)
    if (
        min(len(rows), len(references)) < MIN_SAMPLE_COUNT
        or (similarities := compute_similarity(rows, references)) is None
    ):
        return None
    similarities = (similarities - similarities.mean(axis=1, keepdims=True)) / (
        similarities.std(axis=1, keepdims=True) + 1e-6
    )
    odds = np.exp(SIMILARITY_SCALE * similarities)
    odds /= odds.mean(axis=1, keepdims=True)
    own_times, reference_times = times[rows], trusted_times[references]

    shifts = np.append(reference_times[similarities.argmax(axis=1)] - own_times, expected_error)
    shifted_times = own_times + shifts[:, None]
    sides = find_adjacent_indices(reference_times, shifted_times)
    gaps = np.abs(reference_times[sides] - shifted_times[..., None]) + 1
    neighbor_weights = gaps[..., ::-1] / gaps.sum(axis=-1, keepdims=True) * np.exp(-gaps / SCENE_SECONDS)
    gains = (neighbor_weights * (odds[np.arange(len(rows))[:, None], sides] - 1)).sum(axis=-1)
    scores = np.log1p(SIMILARITY_WEIGHT * gains) @ _compute_burst_weights(own_times)

    confirmation = (
        ClockOffsetEstimate(expected_error, 0, None, is_confirmation=True) if scores[-1] >= DECISIVE_MARGIN else None
    )
    if scores.max() - max(scores[-1], 0) < DECISIVE_MARGIN:
        return confirmation
    error, uncertainty = _refine_lag(reference_times - own_times[:, None], similarities, shifts[scores.argmax()])
    if abs(error - expected_error) < max(3 * uncertainty, MIN_CLOCK_ERROR):
        return confirmation
    competing_score = scores[np.abs(shifts - error) > SHIFT_TOLERANCE].max(initial=max(scores[-1], 0))
    # An accurate clock in the wrong time zone is common, and its error is a whole number of hours.
    whole_hours = round(error / HOUR) * HOUR
    error = whole_hours if abs(error - whole_hours) < uncertainty else error
    margin = scores.max() - competing_score
    alternatives = (error,) if 0 < margin < DECISIVE_MARGIN else ()
    return ClockOffsetEstimate(
        error, margin, Explanation(ExplanationKind.MATCHES_OTHER_CAMERA), uncertainty, alternatives
    )


def _refine_lag(lags: FloatArray, similarities: FloatArray, initial_lag: float) -> tuple[float, float]:
    """Return the lag near `initial_lag` with the highest smoothed similarity, and its uncertainty, in seconds."""
    photos, references = np.nonzero(np.abs(lags - initial_lag) < 4 * SCENE_SECONDS)
    lags, similarities = lags[photos, references], similarities[photos, references]
    shifts = initial_lag + np.arange(-SCENE_SECONDS, SCENE_SECONDS + 1, 20)
    kernels = (np.exp(-np.abs(lags - shift) / KERNEL_WIDTH_SECONDS) for shift in shifts)
    scores = np.array(
        [(np.bincount(photos, kernel * similarities) / (np.bincount(photos, kernel) + 0.3)).sum() for kernel in kernels]
    )
    weights = np.exp((scores - scores.max()) / 1.5)
    best_lag = float(np.average(shifts, weights=weights))
    return best_lag, float(np.sqrt(np.average((shifts - best_lag) ** 2, weights=weights))) / 2


def estimate_from_gps_stamps(timeline: Timeline, rows: IntArray, tracks: FixSequence) -> ClockOffsetEstimate | None:
    """Return the clock error on which most GPS time stamps of `rows` agree, or None if there is none."""
    rows = rows[np.isfinite(timeline.gps_timestamps[rows])]
    if not len(rows):
        return None
    stamps = timeline.gps_timestamps[rows]
    errors = stamps - timeline.uncorrected_timestamps[rows]
    # A stale fix has an early stamp, so the upper median is the better one.
    error = float(np.sort(errors)[len(errors) // 2])
    agrees = np.abs(errors - error) <= STAMP_TOLERANCE
    if agrees.mean() <= 0.5 or abs(error) > MAX_STAMP_ERROR:
        return None
    if abs(error) < MIN_CLOCK_ERROR:
        return ClockOffsetEstimate(0, DECISIVE_MARGIN, None, is_confirmation=True)
    zone_error = round(error / ZONE_STEP) * ZONE_STEP
    if abs(error - zone_error) <= STAMP_TOLERANCE / 4:
        error = zone_error
    elif len(np.unique(stamps[agrees])) < MIN_STAMP_COUNT:
        return None
    # Some phones write local time into the stamp, which a stated offset or a track reveals.
    repeats_reading = np.abs(stamps - timeline.readings[rows]) <= STAMP_TOLERANCE
    if (repeats_reading & np.isfinite(timeline.stated_offsets[rows])).any():
        return None
    if _count_on_track(timeline, rows, tracks, 0) > _count_on_track(timeline, rows, tracks, error):
        return None
    return ClockOffsetEstimate(error, DECISIVE_MARGIN, Explanation(ExplanationKind.GPS_TIMESTAMPS))


def _count_on_track(timeline: Timeline, rows: IntArray, tracks: FixSequence, error: float) -> int:
    """Count the `rows` whose measured position matches the track when `error` seconds are added to their times."""
    priors = interpolate_fixes(
        tracks, timeline.uncorrected_timestamps[rows] + error, np.full(len(rows), NO_CAMERA), 0.0
    )
    distances_km = compute_distance_km(
        timeline.gps_positions[rows, 0], timeline.gps_positions[rows, 1], priors.lats[:, 0], priors.lons[:, 0]
    )
    return int((priors.is_interpolated[:, 0] & (distances_km <= ON_TRACK_KM)).sum())


def estimate_from_track(
    timeline: Timeline, rows: IntArray, tracks: FixSequence, carried_error: float = 0.0
) -> ClockOffsetEstimate | None:
    """Estimate a time zone error of `rows` from `tracks`, or return None if too few photos are near them.

    The right shift puts the photos within the track, at its pauses, and at their own GPS positions. `carried_error` is
    the error that the clock has if it was not changed since the trip's previous UTC offset.
    """
    if not len(tracks):
        return None
    times = timeline.uncorrected_timestamps
    track_gaps = np.abs(
        tracks.timestamps[find_adjacent_indices(tracks.timestamps, times[rows])] - times[rows, None]
    ).min(axis=1)
    rows = subsample_rows(rows[track_gaps < ZONE_SHIFTS[-1]], MAX_SAMPLE_COUNT)
    if len(rows) < MIN_SAMPLE_COUNT:
        return None
    shifted_times = (times[rows] + ZONE_SHIFTS[:, None]).ravel()
    priors, earlier, later = (
        interpolate_fixes(tracks, shifted_times + lag, np.full(len(shifted_times), NO_CAMERA), 0.0)
        for lag in (0, -30, 30)
    )
    is_covered = (priors.is_interpolated[:, 0] & (priors.medians_km[:, 0] < 1)).reshape(-1, len(rows))
    if not is_covered.any():
        return None
    moved_km = compute_distance_km(earlier.lats, earlier.lons, later.lats, later.lons)[:, 0].reshape(is_covered.shape)
    pause_weights = 1 / (moved_km + np.median(moved_km[is_covered]) + 0.01)
    distances_km = compute_distance_km(
        *timeline.gps_positions[rows].T,
        *(degrees[:, 0].reshape(is_covered.shape) for degrees in (priors.lats, priors.lons)),
    )
    evidence = (
        1
        + np.log(pause_weights / pause_weights[is_covered].mean())
        + 2 * (distances_km <= ON_TRACK_KM)
        - 2 * (distances_km > ON_TRACK_KM)
    )

    first = int(np.searchsorted(tracks.timestamps, times[rows[0]]).clip(max=len(tracks) - 1))
    point, start = Point(tracks.lats[first], tracks.lons[first]), tracks.timestamps[first]
    seasonal_offsets = [get_utc_offset(point, start + days * DAY) for days in (0, -120, 120, -240, 240)]
    is_missed_change = np.isin(ZONE_SHIFTS, seasonal_offsets[0] - np.array(seasonal_offsets)) & ~IS_ZERO_SHIFT
    is_carried = (np.abs(ZONE_SHIFTS - carried_error) <= ZONE_STEP) & ~IS_ZERO_SHIFT
    log_priors = np.select([IS_ZERO_SHIFT | is_carried, is_missed_change, ZONE_SHIFTS % HOUR == 0], [0, -1, -3], -6)
    weights = _compute_burst_weights(times[rows])
    likelihoods = (evidence * is_covered) @ weights
    completes_coverage = is_covered.all(axis=1) & ~is_covered[IS_ZERO_SHIFT].all()
    bonuses = FULL_COVERAGE_BONUS * completes_coverage * (is_missed_change | is_carried)
    scores = likelihoods + bonuses + log_priors
    second, best = np.argsort(scores)[-2:]
    is_eligible = is_covered @ weights >= MIN_COVERAGE * weights.sum()
    margin, gain = scores[best] - scores[second], scores[best] - scores[IS_ZERO_SHIFT][0]
    is_wrong = is_eligible[best] and gain >= DECISIVE_MARGIN

    if is_wrong and margin >= DECISIVE_MARGIN:
        # The bonus does not separate shifts that cover equally. A track that started late looks like a wrong clock.
        unbiased = scores - bonuses
        is_plausible = (
            is_eligible & (likelihoods >= likelihoods[best]) & (unbiased > unbiased[best] - MAX_PLAUSIBLE_DEFICIT)
        )
        is_plausible |= IS_ZERO_SHIFT & (gain < DECISIVE_MARGIN + 1)
    else:
        # Every shift is possible, so one is an alternative only if the evidence or the trip's history favors it.
        is_favored = is_carried | is_eligible & (likelihoods + bonuses > likelihoods[IS_ZERO_SHIFT] + 1)
        recent_change = seasonal_offsets[0] - get_utc_offset(point, start - RECENT_DST_CHANGE_SECONDS)
        is_favored |= is_missed_change & (recent_change == ZONE_SHIFTS) & np.isnan(timeline.stated_offsets[rows]).all()
        is_plausible = is_favored & (scores > scores[best] - MAX_PLAUSIBLE_DEFICIT)
    alternatives = tuple(ZONE_SHIFTS[is_plausible].tolist())
    if not is_wrong:
        return ClockOffsetEstimate(0, 0, None, alternatives=alternatives)
    kind = ExplanationKind.MISSED_DST_CHANGE if is_missed_change[best] else ExplanationKind.OTHER_TIME_ZONE
    return ClockOffsetEstimate(ZONE_SHIFTS[best], margin, Explanation(kind), alternatives=alternatives)


def subsample_rows(rows: IntArray, max_count: int) -> IntArray:
    """Return at most `max_count` evenly spaced elements of `rows`."""
    return rows[:: len(rows) // max_count + 1]


def _compute_burst_weights(times: FloatArray) -> FloatArray:
    """Return a weight per time in seconds, such that a burst of photos has a total weight of about 1."""
    weights: FloatArray = 1 / (np.abs(times - times[:, None]) <= BURST_SECONDS / 2).sum(axis=1)
    return weights


def build_similarity_function(vectors: Sequence[FloatArray | None]) -> SimilarityFunction:
    """Return the cosine similarity of mean-centered `vectors`, by row. A missing vector has similarity 0."""

    def compute_similarity(rows: IntArray, other_rows: IntArray) -> FloatArray | None:
        selected = [vectors[row] for row in (*rows, *other_rows)]
        is_present = np.array([vector is not None for vector in selected])
        if not (is_present[: len(rows)].any() and is_present[len(rows) :].any()):
            return None
        matrix = np.array([vector for vector in selected if vector is not None], np.float32)
        matrix -= matrix.mean(axis=0)
        centered = np.zeros((len(selected), matrix.shape[1]), np.float32)
        centered[is_present] = matrix / (np.linalg.norm(matrix, axis=1, keepdims=True) + 1e-9)
        return centered[: len(rows)] @ centered[len(rows) :].T

    return compute_similarity
