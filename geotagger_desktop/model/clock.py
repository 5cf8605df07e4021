"""Corrections of camera clocks: which photos they cover, and their text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from geotagger_desktop.model.capture_time import TimePrecision
from geotagger_desktop.model.date_parsing import parse_typed_date
from geotagger_desktop.model.errors import InvalidValueError
from geotagger_desktop.model.explanations import Explanation, ExplanationKind, create_explanation, format_explanation
from geotagger_desktop.model.photo import Photo

type CorrectedReading = tuple[datetime, int]
"""A wall-clock time in whole seconds, and the `Photo.date_shift` of a photo that was corrected to it."""


@dataclass(frozen=True, slots=True)
class ClockCorrection:
    """Adding `shift` to what `camera` read from `first_day` to `last_day` (by its own clock) gives the local time."""

    camera: str
    first_day: date
    last_day: date
    shift: timedelta
    reason: Explanation | str
    is_user_defined: bool = False
    base_shift: int | None = 0
    """The required `Photo.date_shift`. A written correction thus stops applying, and applies again after undo.

    It is None for a correction that release 0.1.0 stored, which applies to edited dates too.
    """
    utc_offsets: Mapping[datetime, timedelta | None] = field(default_factory=dict, compare=False, repr=False)
    """The local UTC offset, if known, by reading in whole seconds. An estimated correction covers only these."""
    corrected_readings: frozenset[CorrectedReading] = field(default=frozenset(), compare=False, repr=False)
    """If `base_shift` is None, the results of writing a correction, to which this one does not apply."""

    def overlaps(self, other: ClockCorrection) -> bool:
        """Return True if both are for the same camera and base shift, and share a day."""
        is_same_clock = (self.camera, self.base_shift or 0) == (other.camera, other.base_shift or 0)
        return is_same_clock and self.first_day <= other.last_day and other.first_day <= self.last_day

    def covers(self, reading: datetime, date_shift: int) -> bool:
        """Return True if this applies to a photo of its camera with this wall-clock time and `Photo.date_shift`."""
        reading = reading.replace(microsecond=0)
        if self.base_shift not in (None, date_shift) or (reading, date_shift) in self.corrected_readings:
            return False
        if self.utc_offsets and not self.is_user_defined:
            return reading in self.utc_offsets
        return self.first_day <= reading.date() <= self.last_day


def find_clock_correction(photo: Photo, corrections: Sequence[ClockCorrection]) -> ClockCorrection | None:
    """Return the first of `corrections` that applies to `photo`, or None."""
    capture_time = photo.metadata.capture_time
    if not corrections or not capture_time or capture_time.precision is not TimePrecision.SECOND:
        return None
    camera, date_shift = photo.camera or "", photo.date_shift
    for correction in corrections:
        if correction.camera == camera and correction.covers(capture_time.wall_time, date_shift):
            return correction
    return None


def get_local_time(photo: Photo, corrections: Sequence[ClockCorrection]) -> datetime | None:
    """Return the naive wall-clock time of `photo` after its correction, or None if it has no capture time."""
    if not (capture_time := photo.metadata.capture_time):
        return None
    correction = find_clock_correction(photo, corrections)
    return capture_time.wall_time + correction.shift if correction else capture_time.wall_time


def parse_local_time(text: str) -> datetime:
    """Return the naive date and time in `text`. Raise `InvalidValueError` if it has no time of day."""
    capture_time = parse_typed_date(text)
    if capture_time.precision is not TimePrecision.SECOND:
        raise InvalidValueError("time", text, 'it has no time of day; write it as "2024-05-03 14:21"')
    return capture_time.wall_time


def format_shift(shift: timedelta) -> str:
    """Return `shift` as ±H:MM:SS."""
    minutes, seconds = divmod(round(abs(shift).total_seconds()), 60)
    return f"{'-' if shift < timedelta(0) else '+'}{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def explain_clock_correction(correction: ClockCorrection) -> Explanation:
    """Return the shift, camera, days and reason of `correction` as one explanation."""
    is_single_day = correction.first_day == correction.last_day
    return create_explanation(
        ExplanationKind.SINGLE_DAY_CORRECTION if is_single_day else ExplanationKind.MULTI_DAY_CORRECTION,
        shift=format_shift(correction.shift),
        camera=correction.camera,
        first_day=correction.first_day.isoformat(),
        last_day=correction.last_day.isoformat(),
        reason=correction.reason,
    )


def format_clock_correction(correction: ClockCorrection) -> str:
    return format_explanation(explain_clock_correction(correction))
