"""Interpolation between the fixes of several devices, which need not have been in one place."""

from dataclasses import dataclass

import numpy as np

from geotagger_desktop.geolocation.devices import DeviceAssignment
from geotagger_desktop.geolocation.interpolation import (
    MAX_INTERPOLATION_GAP,
    FixSequence,
    PositionPrior,
    find_adjacent_indices,
    interpolate_fixes,
)
from geotagger_desktop.geolocation.motion_model import DAY, FLIGHT_KM_PER_SECOND, HOUR, MINUTE, compute_max_travel_km
from geotagger_desktop.geolocation.timeline import Timeline
from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray
from geotagger_desktop.model.distance import compute_distance_km

UNKNOWN_POSITION_KM = 20_000.0
SAME_GROUP_KM, MIN_OWN_JUMP_KM = 0.5, 2.0
WALKING_SPEED, DRIVING_SPEED = 6 / HOUR, 100 / HOUR
"""In km per second."""
SEPARATION_WINDOW, OWN_FIX_WINDOW = HOUR, 12 * HOUR
MEDIANS_PER_95_RADIUS = 4
DISTANT_KM = 100.0


@dataclass(frozen=True, slots=True, eq=False)
class _Links:
    """The links between consecutive fixes. Link `i` joins fixes `i` and `i + 1`; the last element is 0 or False."""

    km: FloatArray
    is_apart: BoolArray
    """Whether it joins two devices and is longer than their own speeds explain."""
    is_unexplained: BoolArray
    """Whether walking does not explain it either."""
    is_separation: BoolArray
    """Whether it shows that the two fixes belong to people who were not together."""


class DeviceInterpolator:
    """Interpolates between `fixes`, preferring a photo's own device where devices disagree."""

    def __init__(self, fixes: FixSequence, timeline: Timeline, devices: DeviceAssignment) -> None:
        self._fixes, self._timeline, self._devices = fixes, timeline, devices
        is_photo, rows = fixes.source_ids >= 0, fixes.source_ids.clip(min=0)
        self._device_ids = np.where(is_photo, devices.ids[rows], fixes.source_ids)
        is_measured = is_photo & np.isfinite(timeline.gps_positions[rows, 0])
        self._is_untrusted = is_measured & (devices.is_received | devices.is_isolated)[rows]
        self._by_device = np.argsort(self._device_ids, kind="stable")
        self._sorted_ids = self._device_ids[self._by_device]
        self._links = self._classify_links()

    def interpolate(self, rows: IntArray, min_gaps: FloatArray) -> PositionPrior:
        """Return the position prior of the photos in `rows`. `min_gaps` is the uncertainty of each time, in seconds."""
        result = self._compute_prior(self._fixes, rows, min_gaps)
        if self._is_untrusted.any():
            self._discount_untrusted_fixes(result, rows, min_gaps)
        if self._links.is_apart.any() or self._links.is_separation.any():
            self._resolve_other_devices(result, rows, min_gaps)
            self._prefer_own_device(result, rows, min_gaps)
        return result

    def _compute_prior(self, fixes: FixSequence, rows: IntArray, min_gaps: FloatArray) -> PositionPrior:
        timeline = self._timeline
        return interpolate_fixes(
            fixes, timeline.timestamps[rows], timeline.camera_ids[rows], timeline.time_uncertainties[rows], min_gaps
        )

    def _compute_device_prior(self, device_ids: IntArray, rows: IntArray, min_gaps: FloatArray) -> PositionPrior:
        """Return each photo's position prior from the fixes of one device, given per photo in `device_ids`."""
        result = PositionPrior.create_empty(len(rows))
        for device_id in np.unique(device_ids):
            indices = np.flatnonzero(device_ids == device_id)
            start, stop = np.searchsorted(self._sorted_ids, [device_id, device_id + 1])
            fixes = self._fixes.take(self._by_device[start:stop])
            result.assign(indices, self._compute_prior(fixes, rows[indices], min_gaps[indices]))
        return result

    def _classify_links(self) -> _Links:
        fixes, count = self._fixes, len(self._fixes)
        same_device = np.diff(self._sorted_ids) == 0
        earlier, later = self._by_device[:-1][same_device], self._by_device[1:][same_device]
        own_speeds, successors = np.zeros(count), np.arange(count)
        own_speeds[earlier] = speeds = fixes.compute_speed(earlier, later).clip(max=FLIGHT_KM_PER_SECOND)
        own_speeds[later] = np.maximum(own_speeds[later], speeds)
        successors[earlier] = later

        starts = np.arange(count)
        ends = (starts + 1).clip(max=count - 1)
        km, durations = fixes.compute_distance_km(starts, ends), fixes.timestamps[ends] - fixes.timestamps
        excess_km = km - SAME_GROUP_KM - fixes.radii_km - fixes.radii_km[ends]
        excess_km -= 1.5 * np.maximum(own_speeds, own_speeds[ends]) * (durations + MINUTE)
        is_handover = self._device_ids != self._device_ids[ends]
        is_unexplained = is_handover & (excess_km > WALKING_SPEED * durations)
        round_trip_seconds = fixes.timestamps[successors] - fixes.timestamps
        stays_behind = (successors != starts) & (2 * fixes.compute_distance_km(starts, successors) < km)
        stays_behind &= (round_trip_seconds <= MAX_INTERPOLATION_GAP) | (2 * km > DRIVING_SPEED * round_trip_seconds)
        max_travel_km = compute_max_travel_km(durations)
        is_separation = is_unexplained & (stays_behind | (excess_km > max_travel_km))

        # Two phones of one model in one directory share an id, and show as a jump away and a jump back.
        jumps = np.flatnonzero(~is_handover & (fixes.source_ids >= 0) & (km > max_travel_km + MIN_OWN_JUMP_KM))
        away, back = jumps[:-1], jumps[1:]
        is_round_trip = 4 * fixes.compute_distance_km(away, back + 1) < km[away]
        is_round_trip &= fixes.timestamps[back] - fixes.timestamps[away] <= MAX_INTERPOLATION_GAP
        is_separation[away[is_round_trip]] = is_separation[back[is_round_trip]] = True
        return _Links(km, is_handover & (excess_km > 0), is_unexplained, is_separation)

    def _discount_untrusted_fixes(self, result: PositionPrior, rows: IntArray, min_gaps: FloatArray) -> None:
        """Where a photo is placed by another device's received or isolated photo, allow for that being unrelated."""
        sides = find_adjacent_indices(self._fixes.timestamps, self._timeline.timestamps[rows])
        is_own = self._device_ids[sides] == self._devices.ids[rows, None]
        is_own |= ~result.uses_other_clock & ~self._devices.is_received[self._fixes.source_ids[sides].clip(min=0)]
        indices = np.flatnonzero((self._is_untrusted[sides] & ~is_own).any(axis=1) & ~is_own.all(axis=1))
        trusted_fixes = self._fixes.take(np.flatnonzero(~self._is_untrusted))
        trusted = self._compute_prior(trusted_fixes, rows[indices], min_gaps[indices])
        km = _compute_offset_km(result.take(indices), trusted)
        medians_km = trusted.medians_km.min(axis=1)
        _record_alternative(result, indices, np.minimum(km + medians_km, UNKNOWN_POSITION_KM))
        is_overruled = (km > DISTANT_KM) & (medians_km < DISTANT_KM / 2)
        is_overruled |= trusted.is_interpolated[:, 0] & (km > SAME_GROUP_KM + MEDIANS_PER_95_RADIUS * medians_km)
        result.assign(indices[is_overruled], trusted.take(np.flatnonzero(is_overruled)))
        gaps = np.abs(trusted.delays).min(axis=1)
        is_reachable = is_overruled & (km < compute_max_travel_km(gaps))
        _record_alternative(result, indices[is_reachable], km[is_reachable])

    def _resolve_other_devices(self, result: PositionPrior, rows: IntArray, min_gaps: FloatArray) -> None:
        """Near a separation, follow the device that more likely went with the photo, and cover the other."""
        starts = np.flatnonzero(self._links.is_separation)
        starts = starts[~(self._is_untrusted[starts] | self._is_untrusted[starts + 1]) | ~self._is_handover(starts)]
        if not len(starts):
            return
        times, seconds = self._fixes.timestamps, self._timeline.timestamps[rows, None]
        candidates = starts[find_adjacent_indices(times[starts], seconds[:, 0])]
        gaps = np.maximum(times[candidates] - seconds, seconds - times[candidates + 1])
        indices = np.flatnonzero(gaps.min(axis=1) <= SEPARATION_WINDOW)
        links = candidates[indices, gaps[indices].argmin(axis=1)]
        ends = links[:, None] + np.arange(2)
        preferred = ends[np.arange(len(ends)), self._rank_fixes(ends, rows[indices]).argmax(axis=1)]
        device_prior = self._compute_device_prior(self._device_ids[preferred], rows[indices], min_gaps[indices])
        offset_km = _compute_offset_km(result.take(indices), device_prior)
        is_recent = np.abs(device_prior.delays).min(axis=1) <= MAX_INTERPOLATION_GAP
        result.assign(indices[is_recent], device_prior.take(np.flatnonzero(is_recent)))
        _record_alternative(result, indices, np.maximum(self._links.km[links], offset_km))

    def _is_handover(self, links: IntArray) -> BoolArray:
        differs: BoolArray = self._device_ids[links] != self._device_ids[links + 1]
        return differs

    def _rank_fixes(self, fix_indices: IntArray, rows: IntArray) -> FloatArray:
        """Score fixes, shape (photos, 2), by same camera, being a track, same directory and the device's fix count."""
        sources, device_ids = self._fixes.source_ids[fix_indices], self._device_ids[fix_indices]
        counts = np.searchsorted(self._sorted_ids, device_ids + 1) - np.searchsorted(self._sorted_ids, device_ids)
        same_camera = self._fixes.camera_ids[fix_indices] == self._timeline.camera_ids[rows, None]
        same_directory = self._devices.directory_ids[sources.clip(min=0)] == self._devices.directory_ids[rows, None]
        scores: FloatArray = (
            4 * same_camera + np.where(sources < 0, 2, same_directory) + counts / (len(self._fixes) + 1)
        )
        return scores

    def _prefer_own_device(self, result: PositionPrior, rows: IntArray, min_gaps: FloatArray) -> None:
        """Use only the photo's own device after a separation from it; after an unexplained link, cover its fixes."""
        count, seconds, own_ids = len(self._fixes), self._timeline.timestamps[rows], self._devices.ids[rows]
        keys = self._sorted_ids * (count + 1) + self._by_device
        sides = self._by_device[
            find_adjacent_indices(keys, own_ids * (count + 1) + np.searchsorted(self._fixes.timestamps, seconds))
        ]
        delays = seconds[:, None] - self._fixes.timestamps[sides]
        gaps = np.where(self._device_ids[sides] == own_ids[:, None], np.abs(delays), DAY)
        links = sides - (delays <= 0)
        is_separated = (self._links.is_separation[links] & self._links.is_unexplained[links]) & (gaps <= OWN_FIX_WINDOW)
        is_unexplained = self._links.is_unexplained[links] & (gaps <= MAX_INTERPOLATION_GAP)
        has_alternative = (result.alternative_km[:, :1] > 0) & (gaps <= SEPARATION_WINDOW)
        is_bracketed = (delays[:, 0] * delays[:, 1] < 0) & (gaps.sum(axis=1) <= MAX_INTERPOLATION_GAP)
        is_bracketed &= self._links.is_apart[links].any(axis=1)
        indices = np.flatnonzero((is_separated | is_unexplained | has_alternative).any(axis=1) | is_bracketed)

        own_prior = self._compute_device_prior(own_ids[indices], rows[indices], min_gaps[indices])
        km = _compute_offset_km(self._compute_prior(self._fixes, rows[indices], min_gaps[indices]), own_prior)
        is_replaced = (is_separated | has_alternative).any(axis=1)[indices]
        is_replaced |= is_bracketed[indices] & (km > MEDIANS_PER_95_RADIUS * own_prior.medians_km.min(axis=1))
        # The alternative is kept if the device's own fixes contradict each other.
        is_consistent = ~np.isin(own_ids[indices], self._find_inconsistent_devices())
        previous_km = result.alternative_km[indices, 0] * ~is_consistent
        result.assign(indices[is_replaced], own_prior.take(np.flatnonzero(is_replaced)))
        is_reachable = ~is_replaced | (km < compute_max_travel_km(gaps[indices].min(axis=1)))
        _record_alternative(result, indices, np.maximum(km * is_reachable, previous_km))

    def _find_inconsistent_devices(self) -> IntArray:
        return self._device_ids[self._links.is_separation & ~self._links.is_unexplained]


def _compute_offset_km(first: PositionPrior, second: PositionPrior) -> FloatArray:
    """Return the distance between the more probable points of two priors, per photo."""
    indices = np.arange(len(first.lats))
    first_side, second_side = ((indices, prior.weights.argmax(axis=1)) for prior in (first, second))
    return compute_distance_km(
        first.lats[first_side], first.lons[first_side], second.lats[second_side], second.lons[second_side]
    )


def _record_alternative(result: PositionPrior, indices: IntArray, km: FloatArray) -> None:
    """Record that the photos may instead be `km` away, unless their 95% radius already covers that."""
    is_beyond = km > np.maximum(MEDIANS_PER_95_RADIUS * result.medians_km[indices].min(axis=1), SAME_GROUP_KM)
    result.alternative_km[indices] = np.maximum(result.alternative_km[indices], (km * is_beyond)[:, None])
