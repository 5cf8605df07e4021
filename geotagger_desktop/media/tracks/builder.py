"""Validates and collects the timed points of a track."""

from array import array
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from geotagger_desktop.metadata.values import is_valid_position
from geotagger_desktop.model.capture_time import TimePrecision
from geotagger_desktop.model.date_parsing import parse_date
from geotagger_desktop.model.errors import GeotaggerError, LimitExceededError
from geotagger_desktop.model.metadata import MAX_ALTITUDE_M, MIN_ALTITUDE_M
from geotagger_desktop.model.track import Track

MAX_POINTS = 5_000_000
_MIN_TIMESTAMP = datetime(1980, 1, 7, tzinfo=UTC).timestamp()
_MAX_TIMESTAMP = datetime(2200, 1, 1, tzinfo=UTC).timestamp()


@dataclass(eq=False)
class EmptyTrackError(GeotaggerError):
    """None of the `point_count` points in a file has a valid time and position."""

    point_count: int

    def __str__(self) -> str:
        problem = (
            "none of its points has both a time and a position" if self.point_count else "it has no recorded track"
        )
        return f"{problem}, so it cannot locate photos"


class UntimedTrackError(EmptyTrackError):
    """The file is valid but has no timed points, like a planned route or a list of waypoints."""


class TrackBuilder:
    """Accumulates points. Points without a valid time or position, which loggers write before a fix, are skipped."""

    def __init__(self) -> None:
        self._rows = array("d")
        self._segment_id = 0
        self._input_count = 0
        self.has_times = False
        """True if any point has a time, valid or not."""

    def begin_segment(self) -> None:
        self._segment_id += 1

    def add_point(
        self,
        timestamp: float | None,
        lat: str | float | None,
        lon: str | float | None,
        altitude_m: str | float | None = None,
    ) -> None:
        """Add a point, given in seconds since 1970 (UTC), degrees and meters above sea level.

        Raise LimitExceededError past `MAX_POINTS`.
        """
        self._input_count += 1
        check_point_count(self._input_count)
        self.has_times |= timestamp is not None
        latitude, longitude = _parse_number(lat), _parse_number(lon)
        if (
            timestamp is not None
            and _MIN_TIMESTAMP < timestamp < _MAX_TIMESTAMP
            and is_valid_position(latitude, longitude)
        ):
            self._rows.extend((timestamp, latitude, longitude, self._segment_id, _parse_number(altitude_m)))

    def build_track(self, path: Path) -> Track:
        """Return the points sorted by time, keeping the first of equal times.

        Raise EmptyTrackError if there are none.
        """
        if not self._rows:
            raise (EmptyTrackError if self.has_times else UntimedTrackError)(self._input_count)
        rows = np.frombuffer(self._rows).reshape(-1, 5)
        _, sorted_indices, fix_indices = np.unique(rows[:, 0], return_index=True, return_inverse=True)
        timestamps, lats, lons, segment_ids = rows[sorted_indices, :4].T.copy()
        # Of the NMEA sentences for one fix, only one has the altitude.
        is_valid = (rows[:, 4] >= MIN_ALTITUDE_M) & (rows[:, 4] <= MAX_ALTITUDE_M)
        altitudes_m = np.full(len(timestamps), np.nan)
        altitudes_m[fix_indices[is_valid]] = rows[is_valid, 4]
        has_altitudes = rows[is_valid, 4].any()  # Programs without altitudes write 0 for every point.
        return Track(path, timestamps, lats, lons, segment_ids.astype(np.int32), altitudes_m if has_altitudes else None)


def check_point_count(point_count: int) -> None:
    if point_count > MAX_POINTS:
        raise LimitExceededError("the track", MAX_POINTS, "points")


def parse_timestamp(text: str | None) -> float | None:
    """Return seconds since 1970, or None if `text` has no time of day. The default zone is UTC, as in GPX and TCX."""
    text = (text or "").strip()
    try:
        parsed = datetime.fromisoformat(text if ":" in text else "")
    except ValueError:
        capture_time = parse_date(text)
        if not capture_time or capture_time.precision is not TimePrecision.SECOND:
            return None
        return capture_time.wall_time.replace(tzinfo=UTC).timestamp() - (
            capture_time.utc_offset.total_seconds() if capture_time.utc_offset else 0
        )
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()


def _parse_number(value: str | float | None) -> float:
    """Return `value` as a float, or NaN if it is invalid. A decimal comma is accepted."""
    try:
        return float(value.replace(",", ".") if isinstance(value, str) else np.nan if value is None else value)
    except ValueError, OverflowError:
        return np.nan
