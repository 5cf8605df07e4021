"""Building the EXIF block of a copy, or the IFDs of a TIFF or DNG, which have the same structure."""

import struct
from collections.abc import Mapping

from PIL.ExifTags import GPS, Base

from geotagger_desktop.export.metadata_writers.blocks import EMPTY_CREDIT, Credit
from geotagger_desktop.metadata.containers import tiff
from geotagger_desktop.metadata.containers.tiff import ExifIfds, Ifd, TiffField
from geotagger_desktop.metadata.user_comment import read_user_comment
from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.location import Location
from geotagger_desktop.model.metadata import Metadata

type FieldChanges = Mapping[int, TiffField | None]

_ALLOWED_IMAGE_TAGS = (Base.Make, Base.Model, Base.Orientation, Base.XResolution, Base.YResolution, Base.ResolutionUnit)
_ALLOWED_PHOTO_TAGS = (
    *(Base.ExifVersion, Base.ExposureTime, Base.FNumber, Base.ExposureProgram, Base.ISOSpeedRatings, Base.Flash),
    *(Base.ExposureBiasValue, Base.MeteringMode, Base.WhiteBalance, Base.ColorSpace, Base.Gamma),
    *(Base.FocalLength, Base.FocalLengthIn35mmFilm, Base.LensSpecification, Base.LensMake, Base.LensModel),
)
_PIXEL_ENCODING_TAGS = (Base.Orientation, Base.ColorSpace, Base.Gamma)
_WINDOWS_TEXT_TAGS = (Base.XPTitle, Base.XPKeywords)  # They would restore removed text.
_DIGITIZED_TAGS = (Base.DateTimeDigitized, Base.SubsecTimeDigitized, Base.OffsetTimeDigitized)
_INTEROP_POINTER, _INTEROP_INDEX = 0xA005, 1
_MAX_OFFSET = 2**32 - 2**24


def has_gps_position(exif: ExifIfds | None) -> bool:
    """Return True if `exif` has a non-zero latitude, even in a fix that is marked as void."""
    latitude = exif.gps.read_bytes(GPS.GPSLatitude) if exif else b""
    return any(latitude[:4] + latitude[8:12])


def can_amend(exif: ExifIfds) -> bool:
    """Return True if IFDs appended to `exif` are addressable by 32-bit offsets."""
    return not exif.image.is_bigtiff and len(exif.image.data) < _MAX_OFFSET


def amend_exif(
    exif: ExifIfds, embedded: Metadata, metadata: Metadata, extra_fields: FieldChanges | None = None
) -> bytes:
    """Return `exif` updated from its own `embedded` metadata to `metadata`, with `extra_fields` in IFD0.

    New IFDs are appended and existing bytes keep their offsets, because maker notes point into them.
    """
    byte_order, block = exif.image.byte_order, bytearray(exif.image.data[0 : len(exif.image.data)])
    image_fields: dict[int, TiffField | None] = dict(extra_fields or {})
    photo_fields: dict[int, TiffField | None] = {}
    # Immich prefers ImageDescription to the XMP caption, even if it is a camera's default text.
    if metadata.caption != embedded.caption or (metadata.caption and Base.ImageDescription in exif.image.entries):
        image_fields[Base.ImageDescription] = _build_text_field(metadata.caption)
    comment = read_user_comment(exif)
    if comment and comment == embedded.caption != metadata.caption:
        photo_fields[Base.UserComment] = None
    if (metadata.keywords, metadata.title) != (embedded.keywords, embedded.title):
        image_fields |= dict.fromkeys(_WINDOWS_TEXT_TAGS)
    image_fields |= _build_attribute_changes(embedded, metadata)
    if metadata.location and not has_gps_position(exif):
        gps_fields = _build_gps_fields(byte_order, metadata.location, metadata.altitude_m)
        image_fields[tiff.GPS_POINTER] = _append_ifd(block, byte_order, gps_fields)
    elif metadata.altitude_m != embedded.altitude_m and exif.gps.entries:
        gps_fields = _merge_fields(block, exif.gps, _build_altitude_fields(byte_order, metadata.altitude_m))
        image_fields[tiff.GPS_POINTER] = _append_ifd(block, byte_order, gps_fields)
    if metadata.capture_time != embedded.capture_time:
        photo_fields |= {
            **_build_time_fields(metadata.capture_time),
            **_build_digitized_changes(exif, metadata.capture_time),
        }
    if photo_fields:
        image_fields[tiff.EXIF_POINTER] = _append_ifd(block, byte_order, _merge_fields(block, exif.photo, photo_fields))
    block[4:8] = _append_ifd(
        block, byte_order, _merge_fields(block, exif.image, image_fields), exif.image.next_ifd_offset
    ).value
    return bytes(block)


def build_exif(
    exif: ExifIfds | None, metadata: Metadata, credit: Credit = EMPTY_CREDIT, *, converted: bool = False
) -> bytes:
    """Return a new block with `metadata`, `credit` and only the camera and exposure tags of `exif`.

    With `converted`, the orientation and color space are omitted, since the pixels are upright and in sRGB.
    """
    byte_order = exif.image.byte_order if exif else "<"
    block = bytearray(tiff.pack_header(byte_order))
    image_fields: dict[int, TiffField | None] = {Base.ImageDescription: _build_text_field(metadata.caption)}
    image_fields |= {
        Base.Artist: _build_text_field("; ".join(credit.creators)),
        Base.Copyright: _build_text_field(credit.rights),
    }
    photo_fields = dict(_build_time_fields(metadata.capture_time))
    if exif:
        excluded_tags = _PIXEL_ENCODING_TAGS if converted else ()
        image_fields |= {tag: exif.image.read_field(tag) for tag in _ALLOWED_IMAGE_TAGS if tag not in excluded_tags}
        photo_fields |= {
            tag: exif.photo.read_field(tag)
            for tag in _ALLOWED_PHOTO_TAGS
            if tag not in excluded_tags and exif.photo.byte_order == byte_order
        }
        # The interoperability index marks Adobe RGB pixels.
        if not converted and (interop_index := exif.photo.read_sub_ifd(_INTEROP_POINTER).read_field(_INTEROP_INDEX)):
            photo_fields[_INTEROP_POINTER] = _append_ifd(block, byte_order, {_INTEROP_INDEX: interop_index})
    if any(photo_fields.values()):
        image_fields[tiff.EXIF_POINTER] = _append_ifd(block, byte_order, photo_fields)
    if metadata.location:
        image_fields[tiff.GPS_POINTER] = _append_ifd(
            block, byte_order, _build_gps_fields(byte_order, metadata.location, metadata.altitude_m)
        )
    image_fields[Base.YCbCrPositioning] = TiffField(
        tiff.SHORT, 1, struct.pack(byte_order + "H", 1)
    )  # Required, so never empty.
    block[4:8] = _append_ifd(block, byte_order, image_fields).value
    return bytes(block)


def _merge_fields(block: bytearray, ifd: Ifd, changes: FieldChanges) -> FieldChanges:
    """Return the entries of `ifd` with `changes` applied, and zero the replaced values in `block`."""
    for tag in changes.keys() & ifd.entries.keys():
        start, end = ifd.get_value_range(tag)
        if end <= len(ifd.data):
            block[start:end] = bytes(end - start)
    existing_fields = {
        tag: TiffField(field_type, length, struct.pack(ifd.byte_order + "I", offset))
        for tag, field_type, length, offset in ifd.entries.values()
    }
    return {**existing_fields, **changes}


def _append_ifd(block: bytearray, byte_order: str, fields: FieldChanges, next_ifd_offset: int = 0) -> TiffField:
    """Append an IFD with `fields` to `block`, and return the field that points to it."""
    block += bytes(len(block) % 2)
    offset = len(block)
    block += tiff.pack_ifd(byte_order, {tag: field for tag, field in fields.items() if field}, offset, next_ifd_offset)
    return TiffField(tiff.LONG, 1, struct.pack(byte_order + "I", offset))


def _build_attribute_changes(embedded: Metadata, metadata: Metadata) -> dict[int, TiffField | None]:
    """Return the changed credits, and remove an outdated rating, since EXIF cannot express a rejection."""
    changes: dict[int, TiffField | None] = {}
    if metadata.creator != embedded.creator:
        changes |= {Base.Artist: _build_text_field(metadata.creator), Base.XPAuthor: None}
    if metadata.copyright != embedded.copyright:
        changes[Base.Copyright] = _build_text_field(metadata.copyright)
    if metadata.rating != embedded.rating:
        changes |= {Base.Rating: None, Base.RatingPercent: None}
    return changes


def _build_altitude_fields(byte_order: str, altitude_m: float | None) -> FieldChanges:
    if altitude_m is None:
        return {GPS.GPSAltitudeRef: None, GPS.GPSAltitude: None}
    return {
        GPS.GPSAltitudeRef: TiffField(tiff.BYTE, 1, bytes([altitude_m < 0])),
        GPS.GPSAltitude: TiffField(tiff.RATIONAL, 1, struct.pack(byte_order + "2I", round(abs(altitude_m) * 10), 10)),
    }


def _build_gps_fields(byte_order: str, location: Location, altitude_m: float | None) -> FieldChanges:
    def build_angle_field(degrees: float) -> TiffField:
        minutes, second_fractions = divmod(round(abs(degrees) * 3600 * 10_000), 60 * 10_000)
        return TiffField(
            tiff.RATIONAL,
            3,
            struct.pack(byte_order + "6I", minutes // 60, 1, minutes % 60, 1, second_fractions, 10_000),
        )

    error_meters = round(location.radius_km * 1000)
    return {
        GPS.GPSVersionID: TiffField(tiff.BYTE, 4, bytes((2, 3, 0, 0))),
        GPS.GPSLatitudeRef: _build_text_field("NS"[location.lat < 0]),
        GPS.GPSLatitude: build_angle_field(location.lat),
        GPS.GPSLongitudeRef: _build_text_field("EW"[location.lon < 0]),
        GPS.GPSLongitude: build_angle_field(location.lon),
        **_build_altitude_fields(byte_order, altitude_m),
        GPS.GPSHPositioningError: TiffField(tiff.RATIONAL, 1, struct.pack(byte_order + "2I", error_meters, 1))
        if error_meters
        else None,
    }


def _build_time_fields(capture_time: CaptureTime | None) -> FieldChanges:
    """Return the fields for the capture time. A partial date is written as its start; XMP keeps its precision."""
    if not capture_time:
        return dict.fromkeys((Base.DateTimeOriginal, Base.SubsecTimeOriginal, Base.OffsetTimeOriginal))
    return {
        Base.DateTimeOriginal: _build_text_field(capture_time.wall_time.isoformat(" ", "seconds").replace("-", ":")),
        Base.SubsecTimeOriginal: _build_text_field(f"{capture_time.wall_time:%f}".rstrip("0")),
        Base.OffsetTimeOriginal: _build_text_field(capture_time.utc_offset_text),
    }


def _build_digitized_changes(exif: ExifIfds, capture_time: CaptureTime | None) -> FieldChanges:
    """Return the changes that stop the digitization time from overriding the corrected capture time.

    A camera writes the same time twice, so both are corrected. A scan keeps its digitization time, but loses the
    sub-seconds and offset for which Immich would prefer it.
    """
    digitized = exif.photo.read_bytes(Base.DateTimeDigitized)
    if digitized and digitized == exif.photo.read_bytes(Base.DateTimeOriginal):
        return dict(zip(_DIGITIZED_TAGS, _build_time_fields(capture_time).values(), strict=True))
    return dict.fromkeys(_DIGITIZED_TAGS[1:])


def _build_text_field(text: str | None) -> TiffField | None:
    value = (text or "").encode() + b"\0"
    return TiffField(tiff.ASCII, len(value), value) if text else None
