"""Estimation of a clock's error from when its camera and a GPS device were in use, and from daylight.

That a shift makes two devices' hours overlap is no evidence of a wrong clock: a partner may keep other hours. The
overlap only locates the shift. Evidence is what another schedule would not produce: photos taken within minutes of each
other, days that match their own day better than the trip's other days, and daylight at night.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geotagger_desktop.geo.time_zones import get_utc_offset
from geotagger_desktop.geolocation.clock_evidence import (
    DECISIVE_MARGIN,
    MIN_SAMPLE_COUNT,
    ClockOffsetEstimate,
    subsample_rows,
)
from geotagger_desktop.geolocation.daylight import TWILIGHT_ELEVATION_DEGREES, compute_sun_elevation
from geotagger_desktop.geolocation.motion_model import DAY, HOUR, MINUTE
from geotagger_desktop.geolocation.timeline import Timeline
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.explanations import Explanation, ExplanationKind
from geotagger_desktop.model.location import Point

SHIFT_STEP = 2 * MINUTE
SHIFTS = np.arange(-DAY, DAY + 1, SHIFT_STEP)
ZERO_INDEX = len(SHIFTS) // 2
MIN_ERROR = 20 * MINUTE
"""Smaller errors are within the resolution of this evidence, and count as none."""
WHOLE_HOUR_PROBABILITY, MIN_WHOLE_HOUR_POSTERIOR = 0.5, 0.5
EVENT_SECONDS, SESSION_GAP = 4 * MINUTE, 7 * HOUR
"""A device's photos within `EVENT_SECONDS` are one event. A session is about one day's events."""
MAX_EVENT_COUNT = 1_000
COINCIDENCE_SECONDS, ACTIVITY_SECONDS = 3 * MINUTE, 30 * MINUTE
"""The standard deviations of the two kernels that are centered on each reference event."""
COINCIDENCE_PROBABILITY = 0.4
SAME_HOURS_PROBABILITY, SUBSET_PROBABILITY, UNRELATED_PROBABILITY = 0.6, 0.3, 0.1
"""A session starts and ends with the reference's, lies within it, or has nothing to do with it."""
MIN_EDGE_SCALE, MAX_EDGE_SCALE = 10 * MINUTE, 2 * HOUR
DARKNESS_PENALTY = 2.0
"""The log-likelihood lost for each hour of the camera's clock that has a daylight exposure in the dark."""
MAX_DAYLIGHT_HOURS = 100
MIN_SUSPECT_MARGIN = 2.0
MIN_CONCENTRATION = 0.9
TOLERANCE, DAYLIGHT_TOLERANCE = 30 * MINUTE, 60 * MINUTE
"""A shift is applied only if `MIN_CONCENTRATION` of the posterior is this near. A clock that daylight proves to be
hours off is improved by a less precise shift."""


class _Session(NamedTuple):
    """The first and last event of about one day, in UTC seconds."""

    start: float
    end: float
    edge_scale: float
    """The typical seconds between an end of the outing and the nearest event."""


def estimate_from_activity(timeline: Timeline, rows: IntArray, references: IntArray) -> ClockOffsetEstimate | None:
    """Estimate the clock error of `rows` against the `references` that have GPS, or return None if none is evident.

    `rows` are in order of time and state no UTC offset. The estimate is decisive only if it is also precise.
    """
    times, trusted_times = timeline.uncorrected_timestamps, timeline.timestamps
    events = _select_events(rows, times)[:MAX_EVENT_COUNT]
    first, last = times[events[[0, -1]]]
    is_concurrent = (trusted_times[references] > first - 1.5 * DAY) & (trusted_times[references] < last + 1.5 * DAY)
    references = references[is_concurrent & np.isfinite(timeline.gps_positions[references, 0])]
    references = _select_events(references[np.argsort(trusted_times[references])], trusted_times)
    if min(len(events), len(references)) < MIN_SAMPLE_COUNT:
        return None
    sessions, reference_sessions = _split_sessions(times[events]), _split_sessions(trusted_times[references])
    overlaps = np.array([_score_overlap(session, reference_sessions, SHIFTS) for session in sessions])
    coincidences = _score_coincidences(times[events], trusted_times[references])
    is_error, fit = np.abs(SHIFTS) >= MIN_ERROR, overlaps.sum(axis=0) + coincidences
    if fit[is_error].max() - fit[~is_error].max() < MIN_SUSPECT_MARGIN:
        return None

    darkness = _score_darkness(timeline, rows[timeline.requires_daylight[rows]], references)
    is_refuted = darkness.max() - darkness[~is_error].max() >= DECISIVE_MARGIN
    tolerance = DAYLIGHT_TOLERANCE if is_refuted else TOLERANCE
    log_posterior = np.where(is_error, fit + darkness + _compute_log_priors(), -np.inf)
    error, uncertainty, concentration = _summarize_posterior(log_posterior, tolerance)
    log_mass = np.logaddexp.reduce(log_posterior[np.abs(SHIFTS - error) <= tolerance])
    # The log Bayes factors of this error against a right clock with the same hours, and with an unrelated schedule.
    margin = log_mass - (fit + darkness)[~is_error].max()
    if not is_refuted:
        day_score = sum(_score_own_day(session, reference_sessions, error) for session in sessions)
        margin = min(margin, log_mass - np.logaddexp.reduce(log_posterior - coincidences) + day_score)
        if margin < MIN_SUSPECT_MARGIN:
            return None
    # Sessions at either end that fit unshifted show that the clock was set during the trip.
    losses = overlaps[:, ZERO_INDEX] - overlaps[:, np.abs(SHIFTS - error).argmin()]
    is_constant = max(np.cumsum(losses).max(), np.cumsum(losses[::-1]).max()) < MIN_SUSPECT_MARGIN
    if margin < DECISIVE_MARGIN or concentration < MIN_CONCENTRATION or not is_constant:
        return ClockOffsetEstimate(error, MIN_SUSPECT_MARGIN, None, alternatives=(error,))
    kind = ExplanationKind.DAYLIGHT_EXPOSURES if is_refuted else ExplanationKind.SAME_ACTIVITY
    return ClockOffsetEstimate(error, float(margin), Explanation(kind), uncertainty)


def _select_events(rows: IntArray, times: FloatArray) -> IntArray:
    """Return the first of `rows`, which are in order of time, and each that is `EVENT_SECONDS` after the last taken."""
    selected, next_time = [], -np.inf
    for row, time in zip(rows.tolist(), times[rows].tolist(), strict=True):
        if time >= next_time:
            selected.append(row)
            next_time = time + EVENT_SECONDS
    return np.array(selected, int)


def _split_sessions(times: FloatArray) -> list[_Session]:
    parts = np.split(times, np.flatnonzero(np.diff(times) > SESSION_GAP) + 1)
    scales = (np.ptp(part) / (len(part) - 1) if len(part) > 1 else MAX_EDGE_SCALE for part in parts)
    return [
        _Session(part[0], part[-1], float(np.clip(scale, MIN_EDGE_SCALE, MAX_EDGE_SCALE)))
        for part, scale in zip(parts, scales, strict=True)
    ]


def _score_coincidences(times: FloatArray, reference_times: FloatArray) -> FloatArray:
    """Return for each of `SHIFTS` the log-likelihood ratio that events fall within minutes of the sorted references.

    It is relative to the references' smooth density, and allows for devices that are never used at the same moment.
    """
    start = min(times[0], reference_times[0]) - 2 * DAY
    indices, reference_indices = (np.rint((each - start) / SHIFT_STEP).astype(int) for each in (times, reference_times))
    histogram = np.bincount(reference_indices, minlength=max(indices[-1], reference_indices[-1]) + len(SHIFTS))
    narrow, wide = (_smooth_histogram(histogram, seconds) for seconds in (COINCIDENCE_SECONDS, ACTIVITY_SECONDS))
    log_ratios = np.log1p(COINCIDENCE_PROBABILITY * (narrow - wide) / (wide + SHIFT_STEP / DAY))
    scores = sum(log_ratios[index - ZERO_INDEX : index + ZERO_INDEX + 1] for index in indices.tolist())
    mixture: FloatArray = np.logaddexp(scores, np.zeros(len(SHIFTS))) - np.log(2)
    return mixture


def _smooth_histogram(histogram: FloatArray | IntArray, sigma_seconds: float) -> FloatArray:
    half_width = round(4 * sigma_seconds / SHIFT_STEP)
    kernel = np.exp(-0.5 * (np.arange(-half_width, half_width + 1) * SHIFT_STEP / sigma_seconds) ** 2)
    return np.convolve(histogram, kernel / kernel.sum(), "same")


def _score_overlap(session: _Session, references: Sequence[_Session], shifts: FloatArray) -> FloatArray:
    """Return the log density of the start and end of `session` under each of the sorted `shifts`."""
    starts, ends = session.start + shifts, session.end + shifts
    densities = np.full(len(shifts), UNRELATED_PROBABILITY / (DAY * DAY / 2))
    for other in references:
        if other.end < starts[0] or other.start > ends[-1]:
            continue
        scale = (session.edge_scale + other.edge_scale) / 2
        distances = np.abs(starts - other.start) + np.abs(ends - other.end)
        overhangs = (other.start - starts).clip(min=0) + (ends - other.end).clip(min=0)
        densities += SAME_HOURS_PROBABILITY * np.exp(-distances / scale) / (2 * scale) ** 2
        densities += SUBSET_PROBABILITY * np.exp(-overhangs / scale) * 2 / (other.end - other.start + 2 * scale) ** 2
    return np.log(densities)


def _score_own_day(session: _Session, references: Sequence[_Session], error: float) -> float:
    """Return the log ratio of a session's density on its own day to its mean over the reference's days.

    The ratio has an expectation of 1 for any daily routine that is independent of the reference's days.
    """
    lags = np.array([other.start + other.end - session.start - session.end for other in references]) / 2 - error
    days = np.unique(np.append(np.rint(lags / DAY), 0))
    scores = _score_overlap(session, references, error + days * DAY)
    return float(scores[days == 0][0] - np.logaddexp.reduce(scores) + np.log(len(scores)))


def _score_darkness(timeline: Timeline, daylight_rows: IntArray, references: IntArray) -> FloatArray:
    """Return the log-likelihood of `daylight_rows` for each of `SHIFTS`, at the nearest reference's position."""
    scores = np.zeros(len(SHIFTS))
    hourly_rows = daylight_rows[np.unique(timeline.readings[daylight_rows] // HOUR, return_index=True)[1]]
    for row in subsample_rows(hourly_rows, MAX_DAYLIGHT_HOURS).tolist():
        nearest = references[np.abs(timeline.timestamps[references] - timeline.uncorrected_timestamps[row]).argmin()]
        point, reading = Point(*timeline.gps_positions[nearest]), timeline.readings[row]
        utc_seconds = reading - get_utc_offset(point, reading - point.lon / 15 * HOUR)
        scores -= DARKNESS_PENALTY * (compute_sun_elevation(point, utc_seconds + SHIFTS) < TWILIGHT_ELEVATION_DEGREES)
    return scores


def _compute_log_priors() -> FloatArray:
    """Return the log prior of each of `SHIFTS`, given that the clock is wrong. Whole hours come from a wrong zone."""
    is_whole_hour = SHIFTS % HOUR == 0
    priors = WHOLE_HOUR_PROBABILITY * is_whole_hour / is_whole_hour.sum() + (1 - WHOLE_HOUR_PROBABILITY) / len(SHIFTS)
    log_priors: FloatArray = np.log(priors)
    return log_priors


def _summarize_posterior(log_posterior: FloatArray, tolerance: float) -> tuple[float, float, float]:
    """Return the error and its standard deviation in seconds, and the probability within `tolerance` of it."""
    posterior = np.exp(log_posterior - np.logaddexp.reduce(log_posterior))
    center = SHIFTS[_smooth_histogram(posterior, tolerance / 2).argmax()]
    weights = posterior * (np.abs(SHIFTS - center) <= tolerance)
    mean = MINUTE * round(np.average(SHIFTS, weights=weights) / MINUTE)
    error = float(SHIFTS[weights.argmax()] if weights.max() > MIN_WHOLE_HOUR_POSTERIOR else mean)
    return error, float(np.sqrt(np.average((SHIFTS - error) ** 2, weights=weights))), float(weights.sum())
