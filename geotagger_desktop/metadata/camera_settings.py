"""Reads the lens, the exposure, the direction of view and the pixel size, which cannot be edited."""

import re

from geotagger_desktop.metadata.containers.blocks import RawMetadata
from geotagger_desktop.metadata.exif import ExifValues
from geotagger_desktop.metadata.values import parse_number
from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.model.photo import Exposure

_EXPOSURE_TIME, _F_NUMBER, _ISO, _EXPOSURE_INDEX, _FOCAL_LENGTH = 0x829A, 0x829D, 0x8827, 0x8832, 0x920A
_LENS_SPECIFICATION, _LENS_MODEL = 0xA432, 0xA434
_SATURATED_ISO = 65535
_LENS_PROPERTIES = ("{http://cipa.jp/exif/1.0/}LensModel", "{http://ns.adobe.com/exif/1.0/aux/}Lens")
_DIRECTION_PROPERTIES = (names.EXIF + "GPSImgDirection", names.DJI + "GimbalYawDegree")
_UNKNOWN_LENS_PATTERN = re.compile(r"-*|0(\.0)? ?mm.*")
_FIRST_TRANSPOSED_ORIENTATION = 5


def read_exposure(exif: ExifValues) -> Exposure | None:
    """Return the exposure, or None if `exif` has none of its values. Cameras write 0 for an unknown value."""
    seconds, f_number, iso, focal_length_mm = (
        _read_positive_number(exif, tag) for tag in (_EXPOSURE_TIME, _F_NUMBER, _ISO, _FOCAL_LENGTH)
    )
    iso = iso or _read_positive_number(exif, _ISO, 1)  # Early Nikons write the pair (0, ISO).
    if iso == _SATURATED_ISO:
        iso = _read_positive_number(exif, _EXPOSURE_INDEX) or iso
    if not (seconds or f_number or iso or focal_length_mm):
        return None
    return Exposure(seconds, f_number, round(iso) if iso else None, focal_length_mm)


def read_lens(exif: ExifValues, packet: XmpDocument | None) -> str | None:
    """Return the name of the lens, or else its range of focal lengths."""
    for name in (exif.read_text(_LENS_MODEL), *(map(packet.get_text, _LENS_PROPERTIES) if packet else ())):
        if name and not _UNKNOWN_LENS_PATTERN.fullmatch(name):
            return name
    if not (shortest_mm := _read_positive_number(exif, _LENS_SPECIFICATION)):
        return None
    longest_mm = exif.read_number(_LENS_SPECIFICATION, 1) or 0
    return f"{shortest_mm:.4g}-{longest_mm:.4g} mm" if longest_mm > shortest_mm else f"{shortest_mm:.4g} mm"


def read_direction(exif: ExifValues, packet: XmpDocument | None) -> float | None:
    """Return the direction of view in degrees clockwise from north, in [0, 360)."""
    xmp_values = (parse_number(packet.get_text(name)) for name in _DIRECTION_PROPERTIES) if packet else ()
    for degrees in (exif.direction_degrees, *xmp_values):
        if degrees is not None and abs(degrees) <= 360:
            return round(degrees, 1) % 360
    return None


def get_upright_size(raw_metadata: RawMetadata, orientation: int) -> tuple[int, int] | None:
    """Return the (width, height) in pixels as the image is displayed. `orientation` is the EXIF value."""
    size, is_rotated = raw_metadata.pixel_size, raw_metadata.is_rotated
    if not size or min(size) <= 0:
        return None
    if is_rotated is None:
        is_rotated = orientation >= _FIRST_TRANSPOSED_ORIENTATION
    return (size[1], size[0]) if is_rotated else size


def _read_positive_number(exif: ExifValues, tag: int, index: int = 0) -> float | None:
    number = exif.read_number(tag, index)
    return float(number) if number and 0 < number < 2**32 else None
