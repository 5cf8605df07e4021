"""Grouping of unreviewed stops into questions, and their ranking by the photos that an answer would settle."""

import numpy as np
from numpy.typing import NDArray

from geotagger_desktop.geolocation.motion_model import (
    DAY,
    HOUR,
    compute_log_logistic_cdf,
    compute_log_scale,
    compute_median_travel_km,
)
from geotagger_desktop.geolocation.stops import STOP_RADIUS_KM
from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray
from geotagger_desktop.model.capture_time import TimePrecision
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.listing import ORIGINS, PhotoListing
from geotagger_desktop.model.location import LocationOrigin
from geotagger_desktop.model.review import ReviewQuestions

TOLERANCE_KM = 25.0
"""An estimate that is further than this from the true position counts as wrong."""
ERROR_LOG_SCALE = 1.5
"""The scale of the log-logistic distribution that is assumed for an estimate's error."""
ODDS_80 = 4.0
CONFIRMATION_WEIGHT = 0.3
"""The value of confirming a right estimate, relative to correcting a wrong one."""
UNDATED_WEIGHT = 0.5
"""Undated photos share only a directory, so one answer is expected to hold for this fraction of a stop."""
MAX_WIDE_GAP, MAX_NARROW_GAP = 3 * HOUR, DAY
"""The longest pause inside a question, for estimates whose radius is above and within `TOLERANCE_KM`."""
DATE_ONLY_GAP = 6 * HOUR
NEIGHBOR_COUNT = 12
"""An answer is propagated to this many questions on either side."""
MAX_CANDIDATE_COUNT = 2_000
"""Only this many questions, those with the most misplaced photos, get the score of their neighbors added."""


def rank_questions(listing: PhotoListing) -> ReviewQuestions:
    """Return the questions for the unreviewed stops of `listing`. Those with equal scores are in listing order."""
    stops = listing.stops
    if not len(indexes := np.flatnonzero(~stops["is_settled"])):
        return ReviewQuestions(indexes, indexes, np.empty(0))
    is_unlocated = np.isin(listing.photos["origin"], (ORIGINS.index(None), ORIGINS.index(LocationOrigin.ESTIMATED)))
    counts = np.add.reduceat(is_unlocated, listing.stop_offsets[:-1], dtype=int)[indexes]
    unreviewed = stops[indexes]
    is_continued = (np.diff(indexes) == 1) & _compare_consecutive_stops(unreviewed, listing.titles[indexes])
    firsts = np.flatnonzero(np.append(True, ~is_continued))
    lasts = np.append(firsts[1:], len(indexes)) - 1

    weights = counts * np.where(np.isfinite(unreviewed["start_seconds"]), 1, UNDATED_WEIGHT)
    photo_counts = np.add.reduceat(weights, firsts)
    wrong_counts = np.add.reduceat(weights * _compute_error_probabilities(unreviewed), firsts)
    scores = wrong_counts + CONFIRMATION_WEIGHT * (photo_counts - wrong_counts)
    candidates = np.argsort(-wrong_counts, kind="stable")[:MAX_CANDIDATE_COUNT]
    scores[candidates] += _count_corrected_neighbors(
        candidates, unreviewed[firsts], unreviewed[lasts], photo_counts, wrong_counts
    )
    order = np.argsort(-scores.round(1), kind="stable")
    return ReviewQuestions(indexes[firsts[order]], indexes[lasts[order]] + 1, scores[order])


def _compare_consecutive_stops(stops: NDArray[np.void], titles: NDArray[np.object_]) -> BoolArray:
    """Return whether each stop has the same answer as the next one, shape (stops - 1,)."""
    earlier, later = stops[:-1], stops[1:]
    is_estimated = stops["origin"] == ORIGINS.index(LocationOrigin.ESTIMATED)
    distances_km = compute_distance_km(earlier["lat"], earlier["lon"], later["lat"], later["lon"])
    is_near = distances_km <= np.maximum(STOP_RADIUS_KM, np.minimum(earlier["radius_km"], later["radius_km"]) / 2)
    # Two wide estimates are equal because little is known, which does not mean that they share a position.
    is_narrow = np.maximum(earlier["radius_km"], later["radius_km"]) <= TOLERANCE_KM
    is_soon = _compute_gaps(earlier, later) <= np.where(is_narrow, MAX_NARROW_GAP, MAX_WIDE_GAP)
    is_same: BoolArray = is_estimated[:-1] & is_estimated[1:] & is_near & is_soon & (titles[:-1] == titles[1:])
    return is_same


def _compute_gaps(first: NDArray[np.void], second: NDArray[np.void]) -> FloatArray:
    """Return the seconds between the stops `first` and `second`, in either order, or NaN if one is undated."""
    with np.errstate(invalid="ignore"):
        gaps = np.maximum(
            second["start_seconds"] - first["end_seconds"], first["start_seconds"] - second["end_seconds"]
        )
    is_date_only = np.minimum(first["precision"], second["precision"]) < TimePrecision.SECOND
    return np.where(np.isfinite(gaps), np.maximum(gaps, DATE_ONLY_GAP * is_date_only), np.nan)


def _compute_error_probabilities(stops: NDArray[np.void]) -> FloatArray:
    """Return the probability that each stop's estimate is off by more than `TOLERANCE_KM`; 1 without an estimate."""
    medians_km = stops["radius_km"] / ODDS_80**ERROR_LOG_SCALE
    return np.nan_to_num(1 - compute_log_logistic_cdf(TOLERANCE_KM, medians_km, ERROR_LOG_SCALE), nan=1)


def _count_corrected_neighbors(
    candidates: IntArray,
    first_stops: NDArray[np.void],
    last_stops: NDArray[np.void],
    photo_counts: FloatArray,
    wrong_counts: FloatArray,
) -> FloatArray:
    """Return how many photos of other questions an answer to each of `candidates` is expected to correct.

    A neighbor is corrected if both estimates are wrong and the photographer stayed within `TOLERANCE_KM`. Their errors
    are taken as fully correlated. The other arguments have one element per question, in listing order.
    """
    probabilities = wrong_counts / np.maximum(photo_counts, UNDATED_WEIGHT)
    offsets = np.concatenate([np.arange(-NEIGHBOR_COUNT, 0), np.arange(1, NEIGHBOR_COUNT + 1)])
    own, unclipped = candidates[:, None], candidates[:, None] + offsets
    others = unclipped.clip(0, len(photo_counts) - 1)
    gaps = _compute_gaps(last_stops[np.minimum(own, others)], first_stops[np.maximum(own, others)])
    stay_probabilities = compute_log_logistic_cdf(TOLERANCE_KM, compute_median_travel_km(gaps), compute_log_scale(gaps))
    gains = stay_probabilities * np.minimum(probabilities[own], probabilities[others]) * photo_counts[others]
    counts: FloatArray = np.nansum(gains * (others == unclipped), axis=1)
    return counts
