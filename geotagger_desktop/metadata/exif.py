"""Reads the EXIF values that the application uses.

exifread decodes the GPS numbers that are not three plain rationals, from an IFD that holds only the required tag.
"""

import io
import logging
import re
import struct
from copy import replace
from datetime import timedelta
from typing import Any

from exifread.core.exif_header import ExifHeader

from geotagger_desktop.metadata.containers import tiff
from geotagger_desktop.metadata.values import (
    create_measured_location,
    decode_text,
    format_camera_name,
    normalize_altitude,
)
from geotagger_desktop.model.capture_time import CaptureTime, TimePrecision
from geotagger_desktop.model.date_parsing import parse_date, parse_utc_offset
from geotagger_desktop.model.location import Location

logging.getLogger("exifread").setLevel(logging.ERROR)  # It warns about every caption that is not UTF-8.

DESCRIPTION, MAKE, MODEL, ORIENTATION, ARTIST, RATING, COPYRIGHT = 0x10E, 0x10F, 0x110, 0x112, 0x13B, 0x4746, 0x8298
WINDOWS_TITLE, WINDOWS_KEYWORDS = 0x9C9B, 0x9C9E
ORIGINAL_TIME_TAGS = (0x9003, 0x9291, 0x9011)
DIGITIZED_TIME_TAGS = (0x9004, 0x9292, 0x9012)
"""The tags of a date and time, its sub-seconds and its UTC offset."""
LATITUDE_REF, LATITUDE, LONGITUDE_REF, LONGITUDE, _GPS_TIME, _GPS_STATUS, _GPS_DATE = 1, 2, 3, 4, 7, 9, 0x1D
_ALTITUDE_REF, _ALTITUDE, _IMAGE_DIRECTION = 5, 6, 0x11
_MODIFICATION_TIME, _MODIFICATION_OFFSET, _WIDTH_TAG, _HEIGHT_TAG = 0x132, 0x9010, 0xA002, 0xA003
_EMPTY_EXIF = tiff.ExifIfds(*[tiff.Ifd(b"", "<", 0)] * 3)
_MAX_VALUE_COUNT = 4
_TEXT_TYPES = (tiff.BYTE, tiff.ASCII, tiff.UNDEFINED, 129)
_DEFAULT_CAPTION_PATTERN = re.compile(
    r"[A-Z ]*DIGITAL CAMERA|KODAK Digital Still Camera|SONY DSC|SAMSUNG( CSC| CAMERA PICTURES)?|DCIM[\\/\d].*|DCF 1\.0"
    r"|<\w.*>|Exif[_ ]JPEG\w*|default|binary comment|Created with (The )?GIMP|LEAD Technologies.*|My beautiful picture",
    re.DOTALL,
)
_SHOOTING_MODE_PATTERN = re.compile(r"[a-z]{3,6}([A-Z]{2,4})?")
_MAKES_WITH_MODE_CAPTIONS = ("HUAWEI", "HONOR")


class ExifValues:
    """Lazily decoded values of the EXIF directories."""

    def __init__(self, exif: tiff.ExifIfds | None) -> None:
        self._image, self._photo, self._gps = exif or _EMPTY_EXIF

    @property
    def camera(self) -> str | None:
        return format_camera_name(self.read_text(MAKE), self.read_text(MODEL))

    @property
    def orientation(self) -> int:
        return next((item for item in self._image.read_integers(ORIENTATION)[:1] if 1 <= item <= 8), 1)

    @property
    def size(self) -> tuple[int, ...]:
        """The (width, height) in pixels before orientation is applied. Absent values are omitted."""
        return self._photo.read_integers(_WIDTH_TAG) + self._photo.read_integers(_HEIGHT_TAG)

    @property
    def rating(self) -> int | None:
        return next(iter(self._image.read_integers(RATING)), None)

    @property
    def caption(self) -> str | None:
        text = self.read_text(DESCRIPTION)
        return text if text and not self.is_default_caption(text) else None

    @property
    def title(self) -> str | None:
        return self._read_windows_text(WINDOWS_TITLE) or None

    @property
    def keywords(self) -> list[str]:
        return [keyword for part in self._read_windows_text(WINDOWS_KEYWORDS).split(";") if (keyword := part.strip())]

    @property
    def location(self) -> Location | None:
        if LATITUDE not in self._gps.entries or _read_text_field(self._gps, _GPS_STATUS).upper() == "V":
            return None
        lat = _parse_coordinate(_read_sexagesimal(self._gps, LATITUDE), _read_text_field(self._gps, LATITUDE_REF), "NS")
        lon = _parse_coordinate(
            _read_sexagesimal(self._gps, LONGITUDE), _read_text_field(self._gps, LONGITUDE_REF), "EW"
        )
        return None if lat is None or lon is None else create_measured_location(lat, lon)

    @property
    def altitude_m(self) -> float | None:
        if _ALTITUDE not in self._gps.entries:
            return None
        # EXIF 3.0 adds the references 2 and 3, for above and below the ellipsoid.
        is_below = self._gps.read_bytes(_ALTITUDE_REF)[:1] in (b"\1", b"\3", b"1")
        return normalize_altitude(self._gps.read_number(_ALTITUDE), is_below_sea_level=is_below)

    @property
    def direction_degrees(self) -> float | None:
        return self._gps.read_number(_IMAGE_DIRECTION)

    @property
    def gps_time(self) -> CaptureTime | None:
        """The GPS date and time stamp, in UTC."""
        day = parse_date(_read_text_field(self._gps, _GPS_DATE))
        hours = _read_sexagesimal(self._gps, _GPS_TIME) if day else None
        if (
            not day
            or day.precision is not TimePrecision.DAY
            or day.wall_time.year <= 1980
            or not hours
            or not 0 < hours < 24
        ):
            return None
        return CaptureTime(day.wall_time + timedelta(seconds=round(hours * 3600)), timedelta(0))

    def is_default_caption(self, caption: str) -> bool:
        """Return True if `caption` is the brand, path or shooting mode that the camera wrote to `ImageDescription`."""
        if caption != self.read_text(DESCRIPTION):
            return False
        has_mode_caption = self.read_text(MAKE).upper() in _MAKES_WITH_MODE_CAPTIONS
        return bool(
            _DEFAULT_CAPTION_PATTERN.fullmatch(caption)
            or (has_mode_caption and _SHOOTING_MODE_PATTERN.fullmatch(caption))
        )

    def read_time(self, tags: tuple[int, int, int]) -> CaptureTime | None:
        """Return the time stored in `tags`: the date and time, the sub-seconds and the UTC offset."""
        capture_time = parse_date(self.read_text(tags[0]))
        if not capture_time or capture_time.precision is not TimePrecision.SECOND:
            return capture_time
        fraction, offset = self.read_text(tags[1]), self.read_text(tags[2])
        # `OffsetTime` belongs to the modification time, so it applies only if that equals the capture time.
        if (
            not offset
            and _MODIFICATION_OFFSET in self._photo.entries
            and self.read_text(_MODIFICATION_TIME) == self.read_text(tags[0])
        ):
            offset = self.read_text(_MODIFICATION_OFFSET)
        if fraction.isascii() and fraction.isdigit():
            capture_time = CaptureTime(
                capture_time.wall_time.replace(microsecond=int(fraction.ljust(6, "0")[:6])), capture_time.utc_offset
            )
        return replace(capture_time, utc_offset=parse_utc_offset(offset)) if offset else capture_time

    def read_text(self, tag: int) -> str:
        """Return the text of `tag` from the EXIF IFD or IFD0, since writers confuse the two. Empty if it is absent."""
        return _read_text_field(self._photo if tag in self._photo.entries else self._image, tag)

    def read_number(self, tag: int, index: int = 0) -> float | None:
        """Return value `index` of the numeric `tag` from the EXIF IFD or IFD0, or None."""
        return (self._photo if tag in self._photo.entries else self._image).read_number(tag, index)

    def _read_windows_text(self, tag: int) -> str:
        return self._image.read_bytes(tag).decode("utf-16-le", "replace").partition("\0")[0].strip()


def _read_text_field(ifd: tiff.Ifd, tag: int) -> str:
    field = ifd.read_field(tag)
    return decode_text(field.value) if field and field.type in _TEXT_TYPES else ""


def _read_sexagesimal(ifd: tiff.Ifd, tag: int) -> float | None:
    """Return the degrees or hours in `tag`, or None if it is absent or malformed."""
    field = ifd.read_field(tag)
    if not field or (field.length > _MAX_VALUE_COUNT and field.type != tiff.ASCII):
        return None
    if field.type == tiff.RATIONAL and field.length == 3:  # exifread would take a sixth of the time of a scan.
        terms: tuple[int, ...] = struct.unpack(ifd.byte_order + "6I", field.value)
        if all(terms[1::2]):
            return terms[0] / terms[1] + terms[2] / terms[3] / 60 + terms[4] / terms[5] / 3600
    packed = io.BytesIO(tiff.pack_ifd(ifd.byte_order, {tag: field}, 0))
    reader = ExifHeader(packed, "I" if ifd.byte_order == "<" else "M", offset=0, fake_exif=0, strict=False)
    reader.dump_ifd(0, "GPS", tag_dict={})
    return _parse_sexagesimal(next((item.values for item in reader.tags.values()), None))


def _parse_coordinate(degrees: float | None, reference: str, hemispheres: str) -> float | None:
    """Return signed degrees, or None if the value is unsigned and `reference` names neither of `hemispheres`."""
    letter = reference[:1].upper()
    if degrees is None or degrees < 0:
        return degrees
    if letter in (hemispheres[0], "+"):
        return degrees
    return -degrees if letter in (hemispheres[1], "-") else None


def _parse_sexagesimal(values: Any) -> float | None:
    """Convert (degrees, minutes, seconds) to degrees. exifread gives ratios, integers, floats in tuples, or text."""
    if isinstance(values, str):
        numbers = [float(item) for item in re.findall(r"-?\d{1,12}(?:\.\d+)?", values, re.ASCII)]
    elif isinstance(values, list):
        numbers = []
        for value in values:
            if isinstance(value, tuple):
                numbers.append(value[0])
            elif value.denominator:
                numbers.append(value.numerator / value.denominator)
            elif value.numerator or not (len(numbers) == 2 or any(number % 1 for number in numbers)):
                return None  # 0/0 is valid only as the seconds, or after a part that has decimals.
    else:
        return None
    if not numbers:
        return None
    magnitude = sum(abs(number) / unit for number, unit in zip(numbers, (1, 60, 3600), strict=False))
    return float(-magnitude if min(numbers) < 0 else magnitude)
