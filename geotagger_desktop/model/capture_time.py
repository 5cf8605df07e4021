"""Capture times with a precision and an optional UTC offset."""

from datetime import datetime, timedelta
from enum import IntEnum

from msgspec import Struct, field


class TimePrecision(IntEnum):
    """The precision of a capture time. Each value is the length of its ISO 8601 text."""

    YEAR = 4
    MONTH = 7
    DAY = 10
    SECOND = 19


class CaptureTime(Struct, frozen=True, gc=False, omit_defaults=True):
    """A local time as a camera recorded it.

    `wall_time` is naive and keeps fractions of a second. Its fields below `precision` have their minimum values.
    """

    wall_time: datetime = field(name="wall")
    utc_offset: timedelta | None = field(name="offset", default=None)
    precision: TimePrecision = field(name="precision", default=TimePrecision.SECOND)
    is_utc_only: bool = field(name="utc_only", default=False)
    """Whether the source, a file name or a Takeout record, gives only the UTC instant and not the local time."""

    @property
    def iso_text(self) -> str:
        """The ISO 8601 text of `wall_time`, truncated to `precision`."""
        return self.wall_time.isoformat()[: self.precision]

    @property
    def utc_offset_text(self) -> str | None:
        return None if self.utc_offset is None else format_utc_offset(self.utc_offset)


def format_utc_offset(offset: timedelta) -> str:
    """Return `offset` as ±HH:MM."""
    hours, minutes = divmod(round(abs(offset).total_seconds() / 60), 60)
    return f"{'-' if offset < timedelta(0) else '+'}{hours:02}:{minutes:02}"
