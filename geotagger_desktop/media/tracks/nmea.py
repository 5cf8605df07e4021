"""NMEA 0183 logs: RMC and GGA sentences from any satellite system, dated by RMC or ZDA."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import reduce
from operator import xor

from geotagger_desktop.media.tracks.builder import TrackBuilder, check_point_count
from geotagger_desktop.model.errors import FileFormatError

SENTENCE_PATTERN = re.compile(rb"\$((?!P)[A-Z]{2}(?:RMC|GGA|ZDA),[^$*\r\n]{0,200})(?:\*([0-9A-Fa-f]{2}))?")
MAX_UNDATED_GAP_SECONDS = 600
"""GGA has no date. After a longer gap it may belong to a later day, and is skipped."""
_SECONDS_PER_DAY = 86_400
_TIME_PATTERN = re.compile(r"([01]\d|2[0-3])([0-5]\d)([0-5]\d(?:\.\d+)?)")
_ANGLE_PATTERN = re.compile(r"(\d{1,3})([0-5]\d(?:\.\d+)?)")
_MEASURED_GGA_QUALITIES = ("1", "2", "3", "4", "5", "9")
_UNMEASURED_RMC_MODES = ("E", "M", "N", "S")


def read_nmea(content: bytes, builder: TrackBuilder) -> None:
    """Add the measured fixes in `content`. Sentences that are malformed or have a wrong checksum are skipped."""
    parser = _SentenceParser(builder)
    for sentence_count, match in enumerate(SENTENCE_PATTERN.finditer(content), 1):
        check_point_count(sentence_count)
        if not match[2] or reduce(xor, match[1]) == int(match[2], 16):
            with suppress(ValueError, IndexError, OverflowError):
                parser.parse_sentence(match[1].decode("ascii").split(","))
    if parser.last_timestamp is None:
        raise FileFormatError("NMEA log", "it has no valid RMC or ZDA sentence, so its date is unknown")


class _SentenceParser:
    def __init__(self, builder: TrackBuilder) -> None:
        self._builder = builder
        self.last_timestamp: float | None = None

    def parse_sentence(self, fields: list[str]) -> None:
        sentence_type, time_of_day = fields[0][2:], _parse_time(fields[1])
        if sentence_type == "ZDA":
            self._set_time(int(fields[4]), int(fields[3]), int(fields[2]), time_of_day)
        elif sentence_type == "RMC":
            if fields[2] == "A" and "".join(fields[12:13]) not in _UNMEASURED_RMC_MODES and len(fields[9]) == 6:
                day, month, year = (int(fields[9][index : index + 2]) for index in (0, 2, 4))
                self._set_time(year + (1900 if year >= 80 else 2000), month, day, time_of_day)
                self._add_fix(*fields[3:7])
        elif fields[6] in _MEASURED_GGA_QUALITIES and self.last_timestamp is not None:
            gap_seconds = round(time_of_day - self.last_timestamp, 3) % _SECONDS_PER_DAY
            if gap_seconds <= MAX_UNDATED_GAP_SECONDS:
                self.last_timestamp += gap_seconds
                self._add_fix(*fields[2:6], *fields[9:10])

    def _set_time(self, year: int, month: int, day: int, time_of_day: float) -> None:
        self.last_timestamp = datetime(year, month, day, tzinfo=UTC).timestamp() + time_of_day

    def _add_fix(self, latitude: str, north_south: str, longitude: str, east_west: str, altitude_m: str = "") -> None:
        self._builder.add_point(
            self.last_timestamp,
            _parse_angle(latitude) * (1, -1)[("N", "S").index(north_south)],
            _parse_angle(longitude) * (1, -1)[("E", "W").index(east_west)],
            altitude_m,
        )


def _parse_time(text: str) -> float:
    """Convert `hhmmss.sss` to seconds since midnight."""
    if not (match := _TIME_PATTERN.fullmatch(text)):
        raise ValueError(f"invalid NMEA time {text!r}")
    return int(match[1]) * 3600 + int(match[2]) * 60 + float(match[3])


def _parse_angle(text: str) -> float:
    """Convert `dddmm.mmmm` to degrees."""
    if not (match := _ANGLE_PATTERN.fullmatch(text)):
        raise ValueError(f"invalid NMEA angle {text!r}")
    return int(match[1]) + float(match[2]) / 60
