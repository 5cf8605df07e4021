"""Parsing the capture time that phones and messengers put into file names."""

import re
import unicodedata
from datetime import datetime

from geotagger_desktop.metadata.local_time import convert_to_local_time
from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.location import Location

_YEAR = r"(?P<year>199\d|20[0-4]\d)"
_PUNCTUATED_DATE = rf"(?<!\d){_YEAR}[-_.](?P<month>\d\d)[-_.](?P<day>\d\d)"
_COMPACT_TIME = r"(?P<hour>\d\d)[-_.]?(?P<minute>\d\d)[-_.]?(?P<second>\d\d)(?P<millisecond>\d{3})?(?!\d)"
_CAMERA_PREFIX = (
    r"(?:img|vid|pxl|mvimg|pano|burst|dji|wp|win|lrv|photo|video|image|pic|signal|screenshot|screen_recording|"
    r"\d+(?:img|portrait)_\d+_burst)"
)
_PATTERNS = (
    # "2024-05-03 at 3.48.44 PM", with "at" in any language.
    re.compile(
        rf"{_PUNCTUATED_DATE},?[-_ t]+(?:[^\W\d_]{{1,6}}\.?[ _]){{0,2}}"
        r"(?P<hour>\d\d?)[-_.:h](?P<minute>\d\d)[-_.:m](?P<second>\d\d)(?!\d)"
        r"(?:[ _]?(?P<meridiem>[ap])\.? ?m(?![a-z]))?"
    ),
    # Six digits may be a counter, so they count only at the start or after a known prefix.
    re.compile(rf"^(?:{_CAMERA_PREFIX}[-_ ]?)?{_PUNCTUATED_DATE}[-_ t]{_COMPACT_TIME}"),
    re.compile(rf"^(?:{_CAMERA_PREFIX}[-_ ]?|(?=\d{{8}}\D)){_YEAR}(?P<month>\d\d)(?P<day>\d\d)[-_ t]?{_COMPACT_TIME}"),
)
# Scans and frame grabs carry the time of their making; Facebook's names are identifiers.
_EXCLUDED_NAME = re.compile(r"(?<![a-z])(?:cam)?scan(?:s|ner|ned)?(?![a-z])|vlcsnap|_\d{6,}_[no]\b")
_UTC_NAME = re.compile(r"^pxl_|\d{9}_ios")  # Google's Pixel camera, and OneDrive's uploads from iOS.
_UNKNOWN_MERIDIEM = re.compile("[上下]午|午[前後]|오[전후]")


def parse_file_name_time(name: str, location: Location | None = None) -> CaptureTime | None:
    """Return the date and time of day in the file name `name`, or None. A date alone is ignored.

    A name that is in UTC is converted to the time zone of `location`.
    """
    name = unicodedata.normalize("NFKC", name).lower()
    match = next(filter(None, (pattern.search(name) for pattern in _PATTERNS)), None)
    if not match or _EXCLUDED_NAME.search(name) or _UNKNOWN_MERIDIEM.search(name):
        return None
    fields = match.groupdict()
    year, month, day, hour, minute, second, millisecond = (
        int(fields.get(key) or 0) for key in ("year", "month", "day", "hour", "minute", "second", "millisecond")
    )
    if meridiem := fields.get("meridiem"):
        hour = hour % 12 + 12 * (meridiem == "p")
    try:
        timestamp = datetime(year, month, day, hour, minute, second, millisecond * 1000)
    except ValueError:
        return None
    return convert_to_local_time(timestamp, location) if _UTC_NAME.search(name) else CaptureTime(timestamp)
