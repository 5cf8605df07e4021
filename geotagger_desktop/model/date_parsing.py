"""Parses and formats dates, both as files store them and as users type them."""

import re
import unicodedata
from calendar import monthrange
from datetime import date, datetime, timedelta
from functools import lru_cache

from geotagger_desktop.model.capture_time import CaptureTime, TimePrecision
from geotagger_desktop.model.errors import GeotaggerError, InvalidValueError, LimitExceededError

MIN_YEAR, MAX_YEAR = 1800, 2200
_MAX_LENGTH = 100
_UTC_OFFSET_PATTERN = r"(?:Z|UTC|GMT|(?:UTC|GMT)? ?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d)(?::00)?)?)"
_STORED_DATE_PATTERN = re.compile(
    r"(?P<year>\d{4})(?:[-:/.]? ?(?P<month>\d\d?)(?:[-:/.]? ?(?P<day>\d\d?)"
    r"(?:[T :_-]+(?P<hour>\d\d?)[:.-]? ?(?P<minute>\d\d?)(?:[:.-]? ?(?P<second>\d\d?)(?:[.,](?P<fraction>\d+))?)?)?)?)?"
    rf" ?(?P<offset>{_UTC_OFFSET_PATTERN})?[ :]*",
    re.ASCII | re.IGNORECASE,
)
_TIME_OF_DAY_PATTERN = re.compile(
    r"(?:,? at |[ ,T]+)(?P<hour>\d\d?)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?|(?= ?[ap]\.?m))"
    rf" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<offset>{_UTC_OFFSET_PATTERN})?(?= \d{{4}}$|$)",
    re.ASCII | re.IGNORECASE,
)
_MONTH_NAMES = "january february march april may june july august september october november december".split()  # noqa: SIM905
_IGNORED_WORDS = (
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
    "st",
    "nd",
    "rd",
    "of",
    "the",
)
_FORMAT_HINT = "write it as 1974, 1974-06, 1974-06-21 or 1974-06-21 14:30"


@lru_cache(maxsize=8)  # One photo stores the same date in several properties.
def parse_date(text: str | None) -> CaptureTime | None:
    """Parse a stored XMP, EXIF, IPTC or vendor date. Return None if it is blank, zeroed or invalid."""
    text = (text or "").partition("\0")[0].strip()
    try:
        if match := _STORED_DATE_PATTERN.fullmatch(text):
            return _build_capture_time([int(match[group_name] or 0) for group_name in ("year", "month", "day")], match)
        return parse_typed_date(text) if text else None
    except ValueError, GeotaggerError:
        return None


def parse_typed_date(text: str) -> CaptureTime:
    """Parse user input such as 1974, June 1974, 21.6.1974 or 1974-06-21 14:30 +02:00.

    Raise GeotaggerError if invalid.
    """
    normalized = normalize_typed_text(text)
    if len(normalized) > _MAX_LENGTH:
        raise LimitExceededError("the date", _MAX_LENGTH, "characters")
    # The colons in 1974:06:21 must not match as a time of day.
    normalized = re.sub(r"^(\d{4}):(\d\d?):(\d\d?)", r"\1-\2-\3", normalized)
    time_match = _TIME_OF_DAY_PATTERN.search(normalized)
    try:
        numbers = _parse_date_fields(
            normalized[: time_match.start()] + normalized[time_match.end() :] if time_match else normalized
        )
        if 0 in numbers:
            raise ValueError("days and months start at 1")
        if time_match and len(numbers) < 3:
            raise ValueError("a time of day requires a full date")
        return _build_capture_time([*numbers, 0, 0][:3], time_match)
    except (ValueError, OverflowError) as error:
        raise InvalidValueError("date", text, str(error)) from error


def parse_day_range(text: str) -> tuple[date, date]:
    """Return the first and the last day of the year, month or day in `text`."""
    parsed = parse_typed_date(text)
    first_day = parsed.wall_time.date()
    if parsed.precision >= TimePrecision.DAY:
        return first_day, first_day
    month = 12 if parsed.precision is TimePrecision.YEAR else first_day.month
    return first_day, date(first_day.year, month, monthrange(first_day.year, month)[1])


def parse_utc_offset(text: str | None) -> timedelta | None:
    """Parse an offset such as +02:00, +0200, -5, UTC+2 or Z. Return None if `text` is not one."""
    match = re.fullmatch(
        _UTC_OFFSET_PATTERN, normalize_typed_text((text or "").partition("\0")[0]), re.ASCII | re.IGNORECASE
    )
    return _convert_offset_match(match) if match else None


def format_date(capture_time: CaptureTime) -> str:
    """Format `capture_time` as an XMP date. The UTC offset is included only with a time of day."""
    if capture_time.precision is not TimePrecision.SECOND:
        return capture_time.iso_text
    fraction = f".{capture_time.wall_time.microsecond:06}".rstrip("0").rstrip(".")
    return capture_time.iso_text + fraction + (capture_time.utc_offset_text or "")


def normalize_typed_text(text: str) -> str:
    """Replace typographic dashes, spaces and full-width digits with ASCII, and collapse whitespace."""
    return " ".join(re.sub("[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", text)).split())


def _parse_date_fields(text: str) -> list[int]:
    """Return [year], [year, month] or [year, month, day]. Raise ValueError if `text` is invalid or ambiguous."""
    if re.fullmatch(r"\d{8}", text):
        return [int(text[:4]), int(text[4:6]), int(text[6:])]
    digits = re.findall(r"\d+", text)
    words = [
        word
        for word in re.findall(r"[^\W\d]+", text.lower())
        if not any(ignored.startswith(word) for ignored in _IGNORED_WORDS)
    ]
    months = [
        number for word in words for number, name in enumerate(_MONTH_NAMES, 1) if name.startswith(word) and word[2:]
    ]
    years = [group for group in digits if len(group) == 4]
    if len(months) != len(words) or len(months) > 1 or not 0 < len(digits) + len(months) <= 3:
        raise ValueError(_FORMAT_HINT)
    if len(years) != 1:
        raise ValueError("give the year with four digits")
    year, other_fields = int(years[0]), [int(group) for group in digits if len(group) != 4]
    if months or len(other_fields) < 2 or digits[0] == years[0]:
        return [year, *months, *other_fields]
    first, second = other_fields
    # Dot separators imply day-first order.
    if first > 12 or first == second or ("." in text and second <= 12):
        return [year, second, first]
    if second > 12:
        return [year, first, second]
    raise ValueError(f"it may be {year}-{second:02}-{first:02} or {year}-{first:02}-{second:02}; write one of those")


def _build_capture_time(date_fields: list[int], time_match: re.Match[str] | None) -> CaptureTime:
    """Build a capture time from [year, month, day], in which 0 means unknown, and a time-of-day match."""
    year, month, day = date_fields
    if not MIN_YEAR <= year <= MAX_YEAR:
        raise ValueError(f"the year must be from {MIN_YEAR} to {MAX_YEAR}")
    if not month or not day:
        return CaptureTime(datetime(year, month or 1, 1), None, TimePrecision.MONTH if month else TimePrecision.YEAR)
    if not time_match or not time_match["hour"]:
        return CaptureTime(datetime(year, month, day), None, TimePrecision.DAY)
    hour, minute, second = (int(time_match[group_name] or 0) for group_name in ("hour", "minute", "second"))
    if meridiem := time_match.groupdict().get("half"):
        if not 1 <= hour <= 12:
            raise ValueError("with am or pm the hour must be from 1 to 12")
        hour = hour % 12 + 12 * (meridiem.lower() == "p")
    microsecond = int((time_match["fraction"] or "").ljust(6, "0")[:6])
    # Some phones write hour 0 as 24, and a leap second is 60.
    wall_time = datetime(
        year, month, day, 0 if hour == 24 else hour, minute, 59 if second == 60 else second, microsecond
    )
    return CaptureTime(wall_time, _convert_offset_match(time_match) if time_match["offset"] else None)


def _convert_offset_match(match: re.Match[str]) -> timedelta | None:
    offset = timedelta(hours=int(match["hours"] or 0), minutes=int(match["minutes"] or 0))
    return None if offset > timedelta(hours=14) else -offset if match["sign"] == "-" else offset
