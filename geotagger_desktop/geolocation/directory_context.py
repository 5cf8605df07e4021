"""The inputs of locating that depend on all photos under a directory, and not on how they are divided into trips."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from geotagger_desktop.geolocation.directory_scope import find_name_root_depths
from geotagger_desktop.geolocation.interpolation import FixSequence
from geotagger_desktop.geolocation.motion_model import DAY
from geotagger_desktop.geolocation.segmentation import correct_wall_times
from geotagger_desktop.geolocation.timeline import convert_to_seconds, detect_reset_clocks
from geotagger_desktop.geolocation.track_outliers import build_filtered_fixes
from geotagger_desktop.geolocation.week_rollover import RolloverShifts, apply_rollover_shifts, find_rollover_shifts
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.clock import ClockCorrection
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.model.track import Track

_PLAUSIBLE_SECONDS = np.array(["1801", "2200"], "datetime64[s]").astype(float)


class PhotoTimes(NamedTuple):
    """Parallel sequences with one element per photo."""

    photo_ids: Sequence[PhotoId]
    wall_seconds: FloatArray
    """The uncorrected wall-clock time in seconds since 1970, or NaN."""
    directories: Sequence[bytes]
    cameras: Sequence[str]

    @classmethod
    def from_photos(cls, photos: Sequence[Photo]) -> Self:
        capture_times = (photo.metadata.capture_time for photo in photos)
        return cls(
            [photo.id for photo in photos],
            np.array([convert_to_seconds(time.wall_time) if time else np.nan for time in capture_times], float),
            [os.path.dirname(bytes(photo.path)) for photo in photos],
            [photo.camera or "" for photo in photos],
        )


class PreparedTracks:
    """Tracks after the week rollover correction. Their outliers are removed on first use."""

    def __init__(self, recorded_tracks: Sequence[Track], rollover_shifts: Sequence[RolloverShifts]) -> None:
        self.rollover_shifts = rollover_shifts
        self.tracks = list(map(apply_rollover_shifts, recorded_tracks, rollover_shifts, strict=True))

    @cached_property
    def fixes_by_track(self) -> list[FixSequence]:
        return [build_filtered_fixes(track, index) for index, track in enumerate(self.tracks)]

    @cached_property
    def merged_fixes(self) -> FixSequence:
        return FixSequence.merge(self.fixes_by_track)


class DirectoryContext(NamedTuple):
    tracks: PreparedTracks
    name_root_depths: Mapping[PhotoId, int]
    """The result of `find_name_root_depths`, for the photos to which not all directory names apply."""


class DirectoryContextBuilder:
    """Builds the contexts of one directory and its tracks. The tracks are prepared again only if their dates change."""

    def __init__(self, directory: Path, tracks: Sequence[Track]) -> None:
        self._directory, self._recorded_tracks = directory, tracks
        self._prepared: PreparedTracks | None = None

    def build(self, times: PhotoTimes, user_corrections: Sequence[ClockCorrection]) -> DirectoryContext:
        readings = _drop_imprecise_dates(times.wall_seconds)
        sorted_readings = np.sort(readings[np.isfinite(readings)])
        shifts = [find_rollover_shifts(track, sorted_readings) for track in self._recorded_tracks]
        if not self._prepared or self._prepared.rollover_shifts != shifts:
            self._prepared = PreparedTracks(self._recorded_tracks, shifts)

        camera_ids: dict[str, int] = {}
        cameras = np.array([camera_ids.setdefault(camera, len(camera_ids)) for camera in times.cameras], int)
        is_reset = detect_reset_clocks(readings, cameras, readings % DAY != 0)
        local_times = correct_wall_times(readings, is_reset, times.cameras, user_corrections)
        depths = find_name_root_depths(times.directories, local_times, self._directory)
        rows = np.flatnonzero(depths).tolist()
        return DirectoryContext(self._prepared, {times.photo_ids[row]: int(depths[row]) for row in rows})


def _drop_imprecise_dates(wall_seconds: FloatArray) -> FloatArray:
    """Return `wall_seconds` with NaN for implausible years, and for the start of a month, which may lack a day."""
    is_plausible = (wall_seconds >= _PLAUSIBLE_SECONDS[0]) & (wall_seconds < _PLAUSIBLE_SECONDS[1])
    times = np.where(is_plausible, wall_seconds, 0).astype("datetime64[s]")
    return np.where(is_plausible & (times != times.astype("datetime64[M]")), wall_seconds, np.nan)
