"""Estimation of each camera's clock error."""

from collections.abc import Iterator
from copy import replace

import numpy as np

from geotagger_desktop.geolocation.clock_activity import estimate_from_activity
from geotagger_desktop.geolocation.clock_ambiguity import widen_time_uncertainties
from geotagger_desktop.geolocation.clock_evidence import (
    ClockOffsetEstimate,
    SimilarityFunction,
    estimate_from_gps_stamps,
    estimate_from_similar_photos,
    estimate_from_track,
)
from geotagger_desktop.geolocation.clock_numbering import split_by_clock_setting
from geotagger_desktop.geolocation.interpolation import FixSequence
from geotagger_desktop.geolocation.motion_model import DAY
from geotagger_desktop.geolocation.timeline import (
    CONFIRMED_ERROR_PROBABILITY,
    SUSPECT_ERROR_PROBABILITY,
    UNCHECKED_ERROR_PROBABILITY,
    Timeline,
    split_at_gaps,
)
from geotagger_desktop.geolocation.video_headers import resolve_video_headers
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.clock import ClockCorrection


def estimate_clock_corrections(
    timeline: Timeline, tracks: FixSequence, compute_similarity: SimilarityFunction
) -> tuple[Timeline, list[ClockCorrection]]:
    """Return `timeline` with the estimated corrections applied, and those corrections.

    Cameras are processed from most to least reliable, each against `tracks` and the cameras before it.
    """
    corrections: list[ClockCorrection] = []
    is_checked = np.zeros(len(timeline.camera_ids), bool)
    has_gps = np.isfinite(timeline.gps_positions[:, 0])
    criteria = (~timeline.is_reset, np.isfinite(timeline.stated_offsets), has_gps)
    alternatives: list[tuple[IntArray, FloatArray]] = []
    for camera in np.lexsort([np.bincount(timeline.camera_ids, criterion) for criterion in criteria])[::-1]:
        references = np.flatnonzero(is_checked & np.isfinite(timeline.timestamps) & ~timeline.is_date_only)
        new_corrections, error_probabilities, uncertainties = (
            [],
            timeline.error_probabilities.copy(),
            timeline.time_uncertainties.copy(),
        )
        for segments in _iter_uncorrected_segments(timeline, camera):
            clock_offset = None
            for rows in segments:
                usable_references = references[:0] if has_gps[rows].mean() > 0.5 else references
                if len(usable_references) and not len(tracks):
                    error_probabilities[rows[np.isnan(timeline.stated_offsets[rows])]] = UNCHECKED_ERROR_PROBABILITY
                local_offset = timeline.local_offsets[rows[0]]
                carried_error = 0.0 if clock_offset is None else local_offset - clock_offset
                for part, estimate in _estimate_offsets(
                    timeline, rows, tracks, usable_references, compute_similarity, carried_error
                ):
                    errors = (
                        estimate.alternatives
                        if estimate
                        else _list_plausible_errors(timeline, part, usable_references, carried_error)
                    )
                    alternatives += [(part, timeline.uncorrected_timestamps[part] + error) for error in errors]
                    if estimate and estimate.error and estimate.is_decisive:
                        new_corrections += _build_corrections(timeline, part, estimate)
                        uncertainties[part] += estimate.time_uncertainty
                        error_probabilities[part] = timeline.error_probabilities[part]
                        clock_offset = local_offset - estimate.error
                    elif estimate and estimate.error and estimate.score_margin > 0:
                        error_probabilities[part] = SUSPECT_ERROR_PROBABILITY
                    elif estimate and estimate.is_confirmation:
                        error_probabilities[part] = CONFIRMED_ERROR_PROBABILITY
                        clock_offset = local_offset
                clock_offset = local_offset if clock_offset is None else clock_offset
        timeline = replace(
            timeline.apply_corrections(new_corrections),
            error_probabilities=error_probabilities,
            time_uncertainties=uncertainties,
        )
        corrections += new_corrections
        is_checked |= timeline.camera_ids == camera
    timeline, new_corrections, header_alternatives = resolve_video_headers(timeline)
    return widen_time_uncertainties(timeline, tracks, alternatives + header_alternatives), corrections + new_corrections


def _iter_uncorrected_segments(timeline: Timeline, camera: int) -> Iterator[list[IntArray]]:
    """Yield the parts of the camera's trips that have neither a user correction nor an edited date.

    Each part is a list of consecutive segments. Readings without an offset are split where the local offset changes.
    """
    for trip in timeline.iter_camera_trips(camera):
        for part in np.split(trip, np.flatnonzero(np.diff(np.isnan(timeline.shifts[trip]))) + 1):
            rows = part[np.isnan(timeline.shifts[part]) & (timeline.date_shifts[part] == 0)]
            has_offset, has_header = np.isfinite(timeline.stated_offsets[rows]), timeline.has_utc_header[rows]
            yield from ([rows[mask]] for mask in (has_header, has_offset & ~has_header) if mask.any())
            if len(rows := rows[~has_offset]):
                segments = np.split(rows, np.flatnonzero(np.diff(timeline.local_offsets[rows])) + 1)
                # Offsets that alternate all day come from devices in two zones, not from travel.
                yield segments if len(segments) <= np.ptp(timeline.readings[rows]) / DAY + 3 else [rows]


def _list_plausible_errors(
    timeline: Timeline, rows: IntArray, references: IntArray, carried_error: float
) -> set[float]:
    """Return the plausible errors of a clock that could not be checked.

    It may have been left at the trip's previous offset, or be set like a reference camera with a GPS-corrected clock.
    """
    if np.isfinite(timeline.stated_offsets[rows]).any():
        return set()
    stamped = references[np.isfinite(timeline.gps_timestamps[references])]
    readings = timeline.readings[stamped]
    concurrent = (readings > timeline.readings[rows[0]] - DAY) & (readings < timeline.readings[rows[-1]] + DAY)
    shifts = np.nan_to_num(timeline.shifts[stamped]) + timeline.date_shifts[stamped]
    return {carried_error, *shifts[concurrent].tolist()} - {0.0}


def _build_corrections(timeline: Timeline, rows: IntArray, estimate: ClockOffsetEstimate) -> list[ClockCorrection]:
    """Return one correction for each distinct difference between the local and the stated offsets of `rows`."""
    assert estimate.reason
    shifts = estimate.error + np.nan_to_num(timeline.local_offsets[rows] - timeline.stated_offsets[rows])
    return [timeline.build_correction(rows[shifts == shift], shift, estimate.reason) for shift in np.unique(shifts)]


def _estimate_offsets(
    timeline: Timeline,
    rows: IntArray,
    tracks: FixSequence,
    references: IntArray,
    compute_similarity: SimilarityFunction,
    carried_error: float,
) -> list[tuple[IntArray, ClockOffsetEstimate | None]]:
    """Return consecutive parts of `rows`, each with its clock offset estimate or None.

    One estimate covers all rows, except for days that decisively differ from it: clocks drift, and trips cross zones.
    """
    times, trusted_times = timeline.uncorrected_timestamps, timeline.timestamps
    # Only a reset clock may be wrong by more than a day, because people also revisit places years later.
    nearby_rows = references[
        np.abs(trusted_times[references] - times[rows].mean()) < np.ptp(times[rows]) / 2 + 1.5 * DAY
    ]
    trip_estimate = estimate_from_gps_stamps(timeline, rows, tracks) or estimate_from_similar_photos(
        rows,
        times,
        references if timeline.is_reset[rows].any() else nearby_rows,
        trusted_times,
        compute_similarity,
        0.0,
    )
    if not trip_estimate or (trip_estimate.error and not trip_estimate.is_decisive):
        candidates = (trip_estimate, estimate_from_track(timeline, rows, tracks, carried_error))
        trip_estimate = max(filter(None, candidates), key=lambda candidate: candidate.score_margin, default=None)
    expected_error = trip_estimate.error if trip_estimate and trip_estimate.is_decisive else 0.0
    activity_estimates = []
    is_settled = trip_estimate and (trip_estimate.is_decisive or trip_estimate.is_confirmation)
    if not is_settled and len(references) and np.isnan(timeline.stated_offsets[rows]).all():
        activity_estimates = [
            (part, found)
            for part in split_by_clock_setting(rows, timeline.readings, timeline.file_numbers)
            if (found := estimate_from_activity(timeline, part, references))
        ]
    days = list(split_at_gaps(rows, timeline.readings // DAY, 0))
    parts: list[tuple[IntArray, ClockOffsetEstimate | None]] = []
    for day_rows in days:
        nearby_rows = references[
            np.abs(trusted_times[references] - times[day_rows].mean() - expected_error) < 0.75 * DAY
        ]
        day_estimate = None
        if len(days) > 1:
            day_estimate = estimate_from_gps_stamps(timeline, day_rows, tracks) or estimate_from_similar_photos(
                day_rows, times, nearby_rows, trusted_times, compute_similarity, expected_error
            )
        # A correction covers whole days, so the day on which the clock was set gets none from activity.
        fallbacks = (estimate for part, estimate in activity_estimates if np.isin(day_rows, part).all())
        estimate = day_estimate if day_estimate and day_estimate.is_decisive else next(fallbacks, trip_estimate)
        if parts and parts[-1][1] == estimate:
            day_rows = np.concatenate([parts.pop()[0], day_rows])
        parts.append((day_rows, estimate))
    return parts
