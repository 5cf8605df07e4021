"""The capture times of all cameras on one UTC time axis."""

from collections.abc import Iterator, Sequence
from copy import replace
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property

import numpy as np

from geotagger_desktop.geolocation.clock_numbering import parse_file_number
from geotagger_desktop.geolocation.daylight import requires_daylight
from geotagger_desktop.geolocation.local_offsets import find_local_offsets
from geotagger_desktop.geolocation.motion_model import DAY, MINUTE
from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray
from geotagger_desktop.model.capture_time import TimePrecision
from geotagger_desktop.model.clock import ClockCorrection
from geotagger_desktop.model.explanations import Explanation
from geotagger_desktop.model.location import LocationOrigin
from geotagger_desktop.model.photo import Photo, is_utc_only
from geotagger_desktop.model.track import Track

EPOCH = datetime(1970, 1, 1)
FACTORY_YEARS = (1970, 1980, 2000)
"""A clock that has lost power restarts in January of one of these years, or on 1 January of any year."""
MAX_PHOTOS_PER_READING = 40
"""More photos with one reading come from a stopped clock, or from a program that set all their dates."""
MAX_CAMERA_IDLE_SECONDS = 3 * DAY
CONFIRMED_ERROR_PROBABILITY, DEFAULT_ERROR_PROBABILITY, UNCHECKED_ERROR_PROBABILITY, SUSPECT_ERROR_PROBABILITY = (
    0.005,
    0.03,
    0.08,
    0.4,
)
"""An unchecked clock states no zone and has no reference. A suspect one is fitted better by another offset."""
DEFAULT_TIME_UNCERTAINTY = 20.0


@dataclass(frozen=True, eq=False)
class Timeline:
    """Arrays with one element per photo. Times are seconds since 1970, and offsets are seconds."""

    readings: FloatArray
    """The camera's wall-clock time: noon if only the date is known, and NaN without a date."""
    stated_offsets: FloatArray
    local_offsets: FloatArray
    """The UTC offset of the time zone that the trip was in at the time."""
    shifts: FloatArray
    """The seconds that a correction adds to the reading, or NaN."""
    is_date_only: BoolArray
    is_reset: BoolArray
    error_probabilities: FloatArray
    """The probability that the time is wrong by an hour or more."""
    time_uncertainties: FloatArray
    """The typical difference from another clock, in seconds."""
    camera_ids: IntArray
    camera_names: Sequence[str]
    gps_positions: FloatArray
    """The latitude and longitude from the photo's own GPS, or NaN; shape (photos, 2)."""
    gps_timestamps: FloatArray
    """The UTC time of the photo's own GPS fix, or NaN."""
    file_stems: Sequence[str]
    """Empty unless a row has a UTC header."""
    has_utc_header: BoolArray
    """Whether the reading comes from a video header, which is nominally UTC."""
    date_shifts: FloatArray
    """`Photo.date_shift`: non-zero if the reading is an edited date."""
    has_known_zone: BoolArray
    """Whether `local_offsets` has evidence from the same trip."""
    repeat_offsets: FloatArray
    """The second valid UTC offset of a reading that occurs twice along a track, or NaN."""
    requires_daylight: BoolArray
    """Whether the exposure values are possible only in daylight."""
    file_numbers: FloatArray
    """The camera's counter in the file name, or NaN."""

    @cached_property
    def uncorrected_timestamps(self) -> FloatArray:
        """The UTC times under the assumption that each clock is right."""
        return self.readings - np.where(np.isnan(self.stated_offsets), self.local_offsets, self.stated_offsets)

    @cached_property
    def timestamps(self) -> FloatArray:
        """The corrected UTC times, or NaN where the time is missing or comes from a reset clock."""
        as_read = np.where(self.is_reset, np.nan, self.uncorrected_timestamps)
        return np.where(np.isnan(self.shifts), as_read, self.readings + self.shifts - self.local_offsets)

    def apply_corrections(self, corrections: Sequence[ClockCorrection]) -> Timeline:
        """Return a copy with `shifts` set from `corrections`. Where two cover a row, the first one applies."""
        shifts = self.shifts.copy()
        for correction in reversed(corrections):
            shifts[self.find_covered_rows(correction)] = correction.shift.total_seconds()
        return replace(self, shifts=shifts)

    def find_covered_rows(self, correction: ClockCorrection) -> IntArray:
        """Return the rows to which `correction` applies."""
        if correction.camera not in self.camera_names:
            return np.zeros(0, int)
        first, last = (
            convert_to_seconds(datetime.combine(day, time())) for day in (correction.first_day, correction.last_day)
        )
        is_in_range = (self.readings >= first) & (self.readings < last + DAY) & ~self.is_date_only
        is_same_camera = self.camera_ids == self.camera_names.index(correction.camera)
        rows = np.flatnonzero(is_in_range & is_same_camera)
        return rows[[correction.covers(self._get_reading(row), int(self.date_shifts[row])) for row in rows.tolist()]]

    def select_corrections(self, corrections: Sequence[ClockCorrection]) -> list[ClockCorrection]:
        """Return the `corrections` that apply to any row, with their `utc_offsets` filled in."""
        matches = ((correction, self.find_covered_rows(correction)) for correction in corrections)
        return [
            replace(correction, utc_offsets=self._map_utc_offsets(rows)) for correction, rows in matches if len(rows)
        ]

    def iter_camera_trips(self, camera: int) -> Iterator[IntArray]:
        """Yield the camera's rows that have a time of day, in order, split at gaps over `MAX_CAMERA_IDLE_SECONDS`."""
        rows = np.flatnonzero((self.camera_ids == camera) & np.isfinite(self.readings) & ~self.is_date_only)
        return split_at_gaps(rows, self.readings, MAX_CAMERA_IDLE_SECONDS)

    def build_correction(self, rows: IntArray, shift: float, reason: Explanation) -> ClockCorrection:
        """Return a correction of `shift` seconds for `rows`, which belong to one camera."""
        first, last = (convert_to_date(float(end)) for end in (self.readings[rows].min(), self.readings[rows].max()))
        camera = self.camera_names[self.camera_ids[rows[0]]]
        return ClockCorrection(
            camera,
            first,
            last,
            timedelta(seconds=round(shift)),
            reason,
            base_shift=int(self.date_shifts[rows[0]]),
            utc_offsets=self._map_utc_offsets(rows),
        )

    def _get_reading(self, row: int) -> datetime:
        return EPOCH + timedelta(seconds=self.readings[row] // 1)

    def _map_utc_offsets(self, rows: IntArray) -> dict[datetime, timedelta | None]:
        is_known = self.has_known_zone | np.isfinite(self.stated_offsets)
        return {
            self._get_reading(row): timedelta(minutes=round(self.local_offsets[row] / MINUTE))
            if is_known[row]
            else None
            for row in rows.tolist()
        }


def convert_to_seconds(wall_time: datetime) -> float:
    """Return the naive `wall_time` as seconds since 1970."""
    return (wall_time - EPOCH).total_seconds()


def convert_to_date(seconds: float) -> date:
    return (EPOCH + timedelta(seconds=seconds)).date()


def split_at_gaps(rows: IntArray, seconds: FloatArray, max_gap: float) -> Iterator[IntArray]:
    """Yield `rows` in order of `seconds`, split at gaps longer than `max_gap`."""
    rows = rows[np.argsort(seconds[rows], kind="stable")]
    return iter(np.split(rows, np.flatnonzero(np.diff(seconds[rows]) > max_gap) + 1) if len(rows) else ())


def build_timeline(photos: Sequence[Photo], tracks: Sequence[Track]) -> Timeline:
    """Return the uncorrected timeline of `photos`. `tracks` help to determine the local UTC offsets."""
    table = np.array([_extract_row(photo) for photo in photos], np.float64).reshape(-1, 7)
    readings, stated_offsets, gps_positions, has_utc_header = table[:, 0], table[:, 1], table[:, 2:4], table[:, 4] > 0
    gps_timestamps, date_shifts = table[:, 5], table[:, 6]
    camera_indices: dict[str, int] = {}
    camera_ids = np.array([camera_indices.setdefault(photo.camera or "", len(camera_indices)) for photo in photos], int)
    is_date_only = readings % DAY == 0
    is_reset = detect_reset_clocks(
        readings, camera_ids, ~is_date_only & np.isnan(gps_positions[:, 0]) & np.isnan(stated_offsets)
    )
    readings = np.where(is_date_only, readings + DAY / 2, readings)
    # Wall-clock times need no zone unless something else gives an absolute time.
    needs_zones = bool(tracks or np.isfinite(stated_offsets).any() or np.isfinite(gps_timestamps).any())
    local = find_local_offsets(
        readings, np.where(has_utc_header, np.nan, stated_offsets), gps_positions, tracks, use_positions=needs_zones
    )
    stems = [photo.path.stem for photo in photos] if has_utc_header.any() else []
    shifts, error_probabilities, uncertainties = (
        np.full(len(photos), value) for value in (np.nan, DEFAULT_ERROR_PROBABILITY, DEFAULT_TIME_UNCERTAINTY)
    )
    return Timeline(
        readings,
        stated_offsets,
        local.offsets,
        shifts,
        is_date_only,
        is_reset,
        error_probabilities,
        uncertainties,
        camera_ids,
        list(camera_indices),
        gps_positions,
        gps_timestamps,
        stems,
        has_utc_header,
        date_shifts,
        local.evidence_gaps <= MAX_CAMERA_IDLE_SECONDS,
        local.repeat_offsets,
        np.array([requires_daylight(photo.files[0].info.exposure) for photo in photos], bool),
        np.array([parse_file_number(photo.path.name) for photo in photos], float),
    )


def _extract_row(photo: Photo) -> tuple[float, ...]:
    """Return reading, stated offset, latitude, longitude, UTC header flag, GPS time and date shift."""
    capture_time, location = photo.metadata.capture_time, photo.files[0].info.metadata.location
    point = location.point if location and location.origin is LocationOrigin.MEASURED else (np.nan, np.nan)
    if not capture_time or capture_time.precision < TimePrecision.DAY or not 1800 < capture_time.wall_time.year < 2200:
        return np.nan, np.nan, *point, False, np.nan, 0
    offset = np.nan if capture_time.utc_offset is None else capture_time.utc_offset.total_seconds()
    gps_time = photo.files[0].info.gps_time
    gps_seconds = convert_to_seconds(gps_time.replace(tzinfo=None)) if gps_time else np.nan
    return (
        convert_to_seconds(capture_time.wall_time),
        offset,
        *point,
        is_utc_only(photo.kind, capture_time),
        gps_seconds,
        photo.date_shift,
    )


def detect_reset_clocks(readings: FloatArray, camera_ids: IntArray, is_unverified: BoolArray) -> BoolArray:
    """Return a mask of the `readings` from a reset or stopped clock, among those in the mask `is_unverified`."""
    is_reset = np.zeros(len(readings), bool)
    timed_rows = np.flatnonzero(np.isfinite(readings))
    for camera in np.unique(camera_ids[timed_rows]):
        for rows in split_at_gaps(timed_rows[camera_ids[timed_rows] == camera], readings, MAX_CAMERA_IDLE_SECONDS):
            first_time = EPOCH + timedelta(seconds=readings[rows[0]])
            is_restart = first_time.day == 1 and readings[rows[0]] % (DAY / 2) < 5 * MINUTE and is_unverified[rows[0]]
            is_reset[rows] = first_time.month == 1 and (is_restart or first_time.year in FACTORY_YEARS)
    _, reading_indices, counts = np.unique(readings, return_inverse=True, return_counts=True)
    return is_unverified & (is_reset | (counts[reading_indices] > MAX_PHOTOS_PER_READING))
