"""FIT activity files, as sports watches and bicycle computers record them."""

from collections.abc import Iterator
from typing import Any

import fitdecode

from geotagger_desktop.media.tracks.builder import TrackBuilder
from geotagger_desktop.metadata.errors import check_byte_count
from geotagger_desktop.model.errors import FileFormatError

MAX_FIT_BYTES = 20_000_000
_FIT_EPOCH_SECONDS = 631_065_600
_MIN_ABSOLUTE_TIMESTAMP = 0x10000000
"""A smaller timestamp counts seconds since the device was switched on."""
_DEGREES_PER_SEMICIRCLE = 180 / 2**31
_COURSE_FILE_TYPE = 6


def read_fit(content: bytes, builder: TrackBuilder) -> None:
    """Add the records in `content`. Courses are skipped, because their times are computed from a pace."""
    check_byte_count("the FIT file", len(content), MAX_FIT_BYTES)
    is_course = False
    for message in _decode_messages(content):
        if message.name == "file_id":
            is_course = _get_integer(message, "type") == _COURSE_FILE_TYPE
            builder.begin_segment()
        elif message.name == "record" and not is_course:
            timestamp, latitude, longitude = (
                _get_integer(message, name) for name in ("timestamp", "position_lat", "position_long")
            )
            if latitude is not None and longitude is not None and timestamp and timestamp >= _MIN_ABSOLUTE_TIMESTAMP:
                builder.add_point(
                    timestamp + _FIT_EPOCH_SECONDS,
                    latitude * _DEGREES_PER_SEMICIRCLE,
                    longitude * _DEGREES_PER_SEMICIRCLE,
                    _get_altitude_m(message),
                )


def _decode_messages(content: bytes) -> Iterator[Any]:
    """Yield the data messages. A recording that an empty battery truncated yields those that are complete."""
    message_count = 0
    try:
        with fitdecode.FitReader(
            content, processor=None, check_crc=fitdecode.CrcCheck.RAISE, error_handling=fitdecode.ErrorHandling.IGNORE
        ) as reader:
            for frame in reader:
                if frame.frame_type == fitdecode.FIT_FRAME_DATA:
                    message_count += 1
                    yield frame
    except Exception as error:  # On malformed input fitdecode also raises built-in exceptions of many types.
        if not (message_count and isinstance(error, fitdecode.FitEOFError | fitdecode.FitHeaderError)):
            raise FileFormatError("FIT file", str(error)) from error


def _get_altitude_m(message: Any) -> float | None:
    """Return the altitude of a record. The decoder has applied the profile's scale and offset."""
    values = (message.get_value(name, fallback=None) for name in ("enhanced_altitude", "altitude"))
    return next((value for value in values if isinstance(value, int | float)), None)


def _get_integer(message: Any, field_name: str) -> int | None:
    value = message.get_value(field_name, fallback=None, raw_value=True)
    return value if isinstance(value, int) else None
