"""The UTC offset that a phone recorded, as an observation of the time zone."""

from datetime import UTC, datetime, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

import numpy as np

from geotagger_desktop.geo.time_zones import get_time_zone_names
from geotagger_desktop.geolocation.state_space import StateSpace
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.distance import from_unit_vectors

LOCAL_OFFSET_PROBABILITY = 0.9
"""A phone takes its zone from the network, but keeps the previous one without reception."""


class SiteZones:
    """The time zones of `states`, which are looked up on first use."""

    def __init__(self, states: StateSpace) -> None:
        self._states = states

    def compute_log_likelihood(self, offset_seconds: float, timestamp: float) -> FloatArray:
        """Return per site the log-likelihood ratio of a phone that has `offset_seconds` at the UTC `timestamp`."""
        zones, zone_indices = self._zones
        instant = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=timestamp)
        offset = timedelta(seconds=offset_seconds)
        is_match = np.array([instant.astimezone(zone).utcoffset() == offset for zone in zones])[zone_indices]
        matching_prior = self._states.priors[is_match].sum() or 1.0
        ratios = 1 - LOCAL_OFFSET_PROBABILITY + LOCAL_OFFSET_PROBABILITY * is_match / matching_prior
        log_ratios: FloatArray = np.log(ratios, dtype=np.float32)
        return log_ratios

    @cached_property
    def _zones(self) -> tuple[list[ZoneInfo], IntArray]:
        names, indices = np.unique(get_time_zone_names(*from_unit_vectors(self._states.vectors)), return_inverse=True)
        return [ZoneInfo(name or "UTC") for name in names.tolist()], indices
