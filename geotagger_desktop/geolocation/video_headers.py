"""Detection of video headers that hold the camera's local time, although the format specifies UTC."""

import re
from collections.abc import Iterator
from copy import replace

import numpy as np

from geotagger_desktop.geolocation.clock_evidence import DECISIVE_MARGIN
from geotagger_desktop.geolocation.interpolation import find_adjacent_indices
from geotagger_desktop.geolocation.motion_model import DAY, MINUTE
from geotagger_desktop.geolocation.timeline import (
    DEFAULT_ERROR_PROBABILITY,
    MAX_CAMERA_IDLE_SECONDS,
    Timeline,
    split_at_gaps,
)
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.clock import ClockCorrection
from geotagger_desktop.model.explanations import Explanation, ExplanationKind

# Scores are log-odds of local time against UTC. The values are hand-set.
DEFAULT_PRIOR, CAMERA_PRIOR = -3.0, -0.5
MIN_PLAUSIBLE_SCORE = -2.5
ORDER_SCORE = 5.0
PROXIMITY_SCORE, PROXIMITY_SECONDS = 4.0, 10 * MINUTE
MAX_COUNTER_GAP = 20
_PHONE_STEM = re.compile(r"((VID|PXL|video)[-_]?)?\d{8}[-_]?\d{6}.*", re.IGNORECASE)
_CAMERA_STEM = re.compile(r"(G[HXP]\d\d|GOPR|DJI_|DSC[FN_]|MVI_|MOV_?|P[\dA-C]{3})\d{4}", re.IGNORECASE)
_COUNTER = re.compile(r"\d{4}$", re.ASCII)


def resolve_video_headers(
    timeline: Timeline,
) -> tuple[Timeline, list[ClockCorrection], list[tuple[IntArray, FloatArray]]]:
    """Choose between UTC and local time for the uncorrected video headers.

    Return the corrected timeline, its new corrections, and (rows, UTC times) of rejected readings that stay plausible.
    """
    corrections, alternatives, error_probabilities = [], [], timeline.error_probabilities.copy()
    all_stills = np.flatnonzero(~timeline.has_utc_header & ~timeline.is_date_only & np.isfinite(timeline.timestamps))
    all_stills = all_stills[np.argsort(timeline.readings[all_stills])]
    still_readings = timeline.readings[all_stills]
    for videos in _group_videos(timeline):
        readings = timeline.readings[videos]
        start, stop = still_readings.searchsorted([readings[0] - DAY, readings[-1] + DAY])
        stills = all_stills[start:stop]
        if timeline.camera_names[camera := timeline.camera_ids[videos[0]]]:
            stills = stills[timeline.camera_ids[stills] == camera]
        shifts = _get_still_shifts(timeline, stills, readings)
        local_times = readings + shifts - timeline.local_offsets[videos]
        if (local_times == readings).all():
            continue
        score = _score_local_time(timeline, videos, stills)
        if score > 0:
            reason = Explanation(ExplanationKind.LOCAL_VIDEO_HEADERS)
            corrections += [
                timeline.build_correction(videos[shifts == shift], shift, reason) for shift in np.unique(shifts)
            ]
            error_probabilities[videos] = DEFAULT_ERROR_PROBABILITY
        if MIN_PLAUSIBLE_SCORE < score < DECISIVE_MARGIN:
            alternatives.append((videos, readings if score > 0 else local_times))
    return (
        replace(timeline.apply_corrections(corrections), error_probabilities=error_probabilities),
        corrections,
        alternatives,
    )


def _group_videos(timeline: Timeline) -> Iterator[IntArray]:
    """Yield the rows of each device's trips, except for phones, which write UTC.

    Videos often name no camera, so the file name pattern identifies the device too.
    """
    is_uncorrected = (
        timeline.has_utc_header & np.isnan(timeline.shifts) & (timeline.date_shifts == 0) & ~timeline.is_date_only
    )
    devices: dict[tuple[int, str], list[int]] = {}
    for row in np.flatnonzero(is_uncorrected).tolist():
        if not _PHONE_STEM.fullmatch(stem := timeline.file_stems[row]):
            devices.setdefault((timeline.camera_ids[row], re.sub(r"\d", "0", stem)), []).append(row)
    for rows in devices.values():
        yield from split_at_gaps(np.array(rows), timeline.readings, MAX_CAMERA_IDLE_SECONDS)


def _get_still_shifts(timeline: Timeline, stills: IntArray, readings: FloatArray) -> FloatArray:
    """Return the clock correction, in seconds, of the still that is nearest to each of `readings`."""
    if not len(stills):
        return np.zeros(len(readings))
    wall_times = timeline.readings[stills]
    return np.nan_to_num(timeline.shifts[stills[np.searchsorted((wall_times[1:] + wall_times[:-1]) / 2, readings)]])


def _score_local_time(timeline: Timeline, videos: IntArray, stills: IntArray) -> float:
    """Return the log-odds that the headers of `videos` hold local time and not UTC."""
    stem, readings = timeline.file_stems[videos[0]], timeline.readings[videos]
    # A device that states its UTC offset can write UTC, so only the others suggest local time.
    naive_stills = stills[np.isnan(timeline.stated_offsets[stills])]
    proximity = _score_proximity(readings, timeline.readings[naive_stills])
    proximity -= _score_proximity(readings, np.sort(timeline.timestamps[stills]))
    order = _score_order(timeline, videos, stills)
    prior = CAMERA_PRIOR if _CAMERA_STEM.fullmatch(stem) else DEFAULT_PRIOR
    # The videos of one trip are not independent evidence.
    return float(prior + (proximity + order).sum() / np.sqrt(len(videos)))


def _score_proximity(times: FloatArray, still_times: FloatArray) -> FloatArray:
    """Score each of `times` by its gap to the nearest of the sorted `still_times`."""
    if not len(still_times):
        return np.zeros(len(times))
    gaps = np.abs(still_times[find_adjacent_indices(still_times, times)] - times[:, None]).min(axis=1)
    scores: FloatArray = np.logaddexp(0, PROXIMITY_SCORE - gaps / PROXIMITY_SECONDS)
    return scores


def _score_order(timeline: Timeline, videos: IntArray, stills: IntArray) -> FloatArray:
    """Score each video by which reading agrees with the order of the counters in its and the stills' file names."""
    still_counters = _parse_counters(timeline, stills)
    scores = np.zeros(len(videos))
    for index, counter in enumerate(_parse_counters(timeline, videos)):
        steps = still_counters - counter
        is_near = (np.abs(steps) <= MAX_COUNTER_GAP) & (steps != 0)
        fits_local, fits_utc = (
            bool(((times[stills[is_near]] - timeline.readings[videos[index]]) * steps[is_near] >= 0).all())
            for times in (timeline.readings, timeline.timestamps)
        )
        scores[index] = ORDER_SCORE * (fits_local - fits_utc)
    return scores


def _parse_counters(timeline: Timeline, rows: IntArray) -> FloatArray:
    """Return the last four digits of each row's file stem, or NaN."""
    matches = (_COUNTER.search(timeline.file_stems[row]) for row in rows.tolist())
    return np.array([float(match[0]) if match else np.nan for match in matches])
