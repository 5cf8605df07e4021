"""The motion model: the distribution of the distance that a photographer covers in a given time.

The distance is log-logistic. Most people stay near, and the heavy tail allows for a car, a flight or another trip.
"""

import numpy as np
from numpy.typing import ArrayLike

from geotagger_desktop.model.arrays import FloatArray

MINUTE, HOUR, DAY = 60.0, 3600.0, 86400.0
MEDIAN_KM_AFTER_ONE_HOUR = 1.4
DISTANCE_EXPONENT = 0.88
MAX_MEDIAN_KM = 1500.0
SHORT_TERM_LOG_SCALE, LONG_TERM_LOG_SCALE = 0.75, 1.4
FLIGHT_KM_PER_SECOND = 950 / HOUR
JUMP_PROBABILITY, MIN_JUMP_PROBABILITY = 0.02, 1e-5
MAX_LAND_SPEED = 330 / HOUR
URBAN_SPEED = 40 / HOUR
ACCELERATION_SECONDS, TAXIING_SECONDS = 10 * MINUTE, 30 * MINUTE


def compute_max_travel_km(seconds: FloatArray) -> FloatArray:
    """Return the greatest distance that one can cover in `seconds` from rest to rest, by road, rail or air."""
    land_speed = np.maximum(URBAN_SPEED, MAX_LAND_SPEED * seconds / (seconds + ACCELERATION_SECONDS))
    km: FloatArray = np.maximum(land_speed * seconds, FLIGHT_KM_PER_SECOND * (seconds - TAXIING_SECONDS))
    return km


def compute_median_travel_km(seconds: ArrayLike) -> FloatArray:
    """Return the median distance in km between two photos taken `seconds` apart."""
    km: FloatArray = np.minimum(
        MEDIAN_KM_AFTER_ONE_HOUR * (np.maximum(seconds, 1.0) / HOUR) ** DISTANCE_EXPONENT, MAX_MEDIAN_KM
    )
    return km


def compute_median_travel_seconds(km: float) -> float:
    """Return the time after which the median distance is `km`."""
    return float(HOUR * (km / MEDIAN_KM_AFTER_ONE_HOUR) ** (1 / DISTANCE_EXPONENT))


def compute_log_scale(seconds: ArrayLike) -> FloatArray:
    """Return the scale parameter of the log distance between two photos taken `seconds` apart."""
    scale: FloatArray = LONG_TERM_LOG_SCALE - (LONG_TERM_LOG_SCALE - SHORT_TERM_LOG_SCALE) / (
        1 + np.divide(seconds, DAY)
    )
    return scale


def compute_log_logistic_cdf(km: ArrayLike, median_km: ArrayLike, scale: ArrayLike) -> FloatArray:
    """Return the probability that a log-logistic distance with `median_km` and `scale` is at most `km`."""
    probability: FloatArray = 1 / (1 + np.divide(median_km, km) ** np.reciprocal(scale))
    return probability


def compute_jump_probability(seconds: ArrayLike) -> FloatArray:
    """Return the probability of a jump to anywhere within `seconds`. It stays positive to allow for wrong times."""
    probability: FloatArray = MIN_JUMP_PROBABILITY + JUMP_PROBABILITY * compute_log_logistic_cdf(
        np.maximum(seconds, 1.0), 6 * HOUR, 0.4
    )
    return probability
