"""Detection of spikes and stale fixes in a track.

A jump is a step that is much faster than the steps around it. An excursion is a run of fixes that is entered and left
by jumps, and without which the track would continue at its usual speed.
"""

from copy import replace

import numpy as np

from geotagger_desktop.geolocation.interpolation import FixSequence
from geotagger_desktop.geolocation.motion_model import HOUR, MAX_LAND_SPEED, MINUTE, compute_max_travel_km
from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray
from geotagger_desktop.model.track import Track

MIN_JUMP_KM = 0.05
JUMP_SPEED_RATIO = 2.5
MIN_CONTEXT_SPEED, WALKING_SPEED, VEHICLE_SPEED = 2 / HOUR, 4 / HOUR, 15 / HOUR
"""In km per second."""
CONTEXT_STEP_COUNT = 5
MAX_JUMPS_PER_EXCURSION = 6
MAX_EXCURSION_SECONDS = 2 * HOUR
MAX_SAMPLING_SECONDS = 20 * MINUTE
"""A longer step is a pause in the recording."""
MIN_FROZEN_FIX_COUNT = 3


def build_filtered_fixes(track: Track, track_index: int) -> FixSequence:
    """Return the track's fixes without those that cannot be real.

    A fix of an excursion that could be real is kept, with the length of the jump as its radius.
    """
    fixes = FixSequence.from_track(track, track_index)
    if len(fixes) < 3:
        return fixes
    steps = _TrackSteps(fixes)
    removed, radii_km = np.zeros(len(fixes), bool), np.zeros(len(fixes))
    runs = np.concatenate([steps.find_excursions(), steps.find_boundary_runs()])
    # The valid fixes between two outliers also form an excursion, so runs with the fewest positions are taken first.
    for first, last, jump_km, is_impossible in runs[steps.sort_runs(*runs[:, :2].T.astype(int))].tolist():
        with_neighbors = slice(max(int(first) - 1, 0), int(last) + 2)
        if not (removed[with_neighbors].any() or radii_km[with_neighbors].any()):
            run = slice(int(first), int(last) + 1)
            removed[run], radii_km[run] = is_impossible, jump_km
    for first, last in steps.find_frozen_runs().tolist():
        if not removed[last : last + 2].any():
            removed[first : last + 1] = True
    return replace(fixes, radii_km=radii_km).take(np.flatnonzero(~removed))


class _TrackSteps:
    """The steps of a track. Step `i` leads from fix `i` to fix `i + 1`."""

    def __init__(self, fixes: FixSequence) -> None:
        self._fixes = fixes
        indices = np.arange(len(fixes) - 1)
        self._km = fixes.compute_distance_km(indices, indices + 1)
        self._durations = np.maximum(np.diff(fixes.timestamps), 1)
        self._speeds = self._km / self._durations
        self._move_counts = np.concatenate([[0], np.cumsum(self._km > 0)])
        is_fast = (self._km > MIN_JUMP_KM) & (self._speeds > VEHICLE_SPEED)
        self._fast_step_counts = np.concatenate([[0], np.cumsum(is_fast)])
        self._pauses = np.flatnonzero(self._durations > MAX_SAMPLING_SECONDS)
        padded = np.pad(self._speeds, 1)
        slower_neighbor = np.minimum(padded[:-2], padded[2:]).clip(min=MIN_CONTEXT_SPEED)
        self._jumps = np.flatnonzero((self._km > MIN_JUMP_KM) & (self._speeds > JUMP_SPEED_RATIO * slower_neighbor))

    def sort_runs(self, firsts: IntArray, lasts: IntArray) -> IntArray:
        """Return the indices that order runs by their number of position changes, then by length."""
        return np.lexsort((lasts - firsts, self._move_counts[lasts] - self._move_counts[firsts]))

    def find_excursions(self) -> FloatArray:
        """Return one row per excursion: first fix, last fix, jump length in km, and 1 if it cannot be real."""
        offsets = range(1, MAX_JUMPS_PER_EXCURSION)
        entries = np.concatenate([self._jumps[:-offset] for offset in offsets])
        exits = np.concatenate([self._jumps[offset:] for offset in offsets])
        durations = self._fixes.timestamps[exits + 1] - self._fixes.timestamps[entries]
        entries, exits, durations = (
            column[durations <= MAX_EXCURSION_SECONDS] for column in (entries, exits, durations)
        )

        context = np.maximum(self._compute_context_speed(entries, -1), self._compute_context_speed(exits, 1))
        speed_limit = JUMP_SPEED_RATIO * context
        bypass_km = self._fixes.compute_distance_km(entries, exits + 1)
        is_abrupt = np.minimum(self._speeds[entries], self._speeds[exits]) > speed_limit
        is_detour = 2 * bypass_km < self._km[entries] + self._km[exits]
        is_constant = self._move_counts[exits] == self._move_counts[entries + 1]
        is_impossible = self._is_impossible(entries) | self._is_impossible(exits)
        # A real visit has varying coordinates or a pause, and the track does not advance during it.
        has_pause = np.searchsorted(self._pauses, exits) > np.searchsorted(self._pauses, entries + 1)
        is_suspect = ~has_pause & (is_constant | (bypass_km > durations * np.maximum(context / 2, MIN_CONTEXT_SPEED)))
        is_beyond_land_speed = np.minimum(self._speeds[entries], self._speeds[exits]) > MAX_LAND_SPEED
        # A real round trip consists of many fast steps.
        fast_step_count = self._fast_step_counts[exits] - self._fast_step_counts[entries + 1]
        is_compact = fast_step_count <= np.where(is_beyond_land_speed, MAX_JUMPS_PER_EXCURSION - 2, 1)
        is_outlier = is_detour & (is_suspect | self._is_impossible(entries) & self._is_impossible(exits))
        is_outlier |= is_constant & is_beyond_land_speed & is_impossible
        selected = is_outlier & is_abrupt & is_compact & (bypass_km < speed_limit * durations)
        jump_km = np.maximum(self._km[entries], self._km[exits])
        excursions: FloatArray = np.column_stack([entries + 1, exits, jump_km, is_impossible])[selected]
        return excursions

    def find_boundary_runs(self) -> FloatArray:
        """Return constant runs between an impossible jump and the start or end of a recording, as `find_excursions`."""
        jumps = self._jumps[self._is_impossible(self._jumps)]
        bounds = np.concatenate([[-1], self._pauses, [len(self._km)]])
        following = np.searchsorted(bounds, jumps)
        starts, ends = bounds[following - 1] + 1, bounds[following]
        runs = []
        for firsts, lasts, direction in ((starts, jumps, 1), (jumps + 1, ends, -1)):
            selected = (firsts <= lasts) & (self._move_counts[firsts] == self._move_counts[lasts])
            selected &= self._fixes.timestamps[lasts] - self._fixes.timestamps[firsts] <= MAX_SAMPLING_SECONDS
            selected &= 2 * (lasts - firsts + 1) <= ends - starts
            selected &= self._speeds[jumps] > JUMP_SPEED_RATIO**2 * self._compute_context_speed(jumps, direction)
            runs.append(np.column_stack([firsts, lasts, self._km[jumps], np.ones(len(jumps))])[selected])
        return np.concatenate(runs)

    def find_frozen_runs(self) -> IntArray:
        """Return the first and last fix of each run that repeats a position while the receiver must have moved on."""
        jumps = self._jumps[self._is_impossible(self._jumps)]
        origins = np.searchsorted(self._move_counts, self._move_counts[jumps])
        context = self._compute_context_speed(jumps, 1)
        departures = self._fixes.timestamps[jumps + 1] - self._km[jumps] / np.maximum(context, WALKING_SPEED)
        firsts = np.maximum(origins + 1, np.searchsorted(self._fixes.timestamps, departures))
        selected = (jumps - origins + 1 >= MIN_FROZEN_FIX_COUNT) & (self._speeds[jumps] > JUMP_SPEED_RATIO * context)
        return np.column_stack([firsts, jumps])[selected]

    def _is_impossible(self, steps: IntArray) -> BoolArray:
        return self._km[steps] > compute_max_travel_km(self._durations[steps])

    def _compute_context_speed(self, steps: IntArray, direction: int) -> FloatArray:
        """Return the usual speed before (`direction` -1) or after (1) each step; beyond the track it counts as 0.

        It is the second lowest of the adjacent speeds, so that other jumps nearby do not raise it.
        """
        indices = steps[:, None] + direction * np.arange(1, CONTEXT_STEP_COUNT + 1)
        clipped = indices.clip(0, len(self._speeds) - 1)
        speeds: FloatArray = np.sort(self._speeds[clipped] * (indices == clipped), axis=1)[:, 1].clip(
            min=MIN_CONTEXT_SPEED
        )
        return speeds
