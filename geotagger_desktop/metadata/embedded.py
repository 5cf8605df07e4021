"""Merges the EXIF, IPTC, XMP and container fields of one file."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import replace
from dataclasses import dataclass
from datetime import datetime, timedelta

from geotagger_desktop.metadata import exif as exif_tags
from geotagger_desktop.metadata import iptc as iptc_tags
from geotagger_desktop.metadata.containers.blocks import RawMetadata
from geotagger_desktop.metadata.exif import ExifValues
from geotagger_desktop.metadata.iptc import IptcValues
from geotagger_desktop.metadata.user_comment import read_user_comment
from geotagger_desktop.metadata.values import (
    create_measured_location,
    format_camera_name,
    normalize_altitude,
    parse_number,
)
from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.metadata.xmp.rating import normalize_rating
from geotagger_desktop.metadata.xmp.reading import read_metadata
from geotagger_desktop.metadata.xmp.seeding import collect_properties
from geotagger_desktop.metadata.xmp.synchronization import SidecarSource, index_properties
from geotagger_desktop.metadata.xmp.writing import EMPTY_METADATA
from geotagger_desktop.model.capture_time import CaptureTime, TimePrecision
from geotagger_desktop.model.date_parsing import parse_date, parse_utc_offset
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.location import Location
from geotagger_desktop.model.metadata import EMPTY_PLACE, Metadata, join_creators

_ISO_6709_PATTERN = re.compile(r"([+-])(\d{1,6})(\.\d+)?([+-])(\d{1,7})(\.\d+)?([+-][\d.]+)?", re.ASCII)
_PACKET_START_PATTERN = re.compile(rb"<(x:x[am]pmeta|rdf:RDF)\b")
_MAX_MERGED_PROPERTIES = 2000  # Lightroom writes a few hundred, and merging takes quadratic time.
_DJI_COORDINATES = tuple(
    (names.DJI + latitude, names.DJI + longitude)
    for latitude, longitude in (
        ("GpsLatitude", "GpsLongitude"),
        ("GpsLatitude", "GpsLongtitude"),
        ("Latitude", "Longitude"),
    )
)
_IPTC_PROPERTIES = {
    iptc_tags.HEADLINE: names.PHOTOSHOP + "Headline",
    iptc_tags.CREDIT: names.PHOTOSHOP + "Credit",
    iptc_tags.SOURCE: names.PHOTOSHOP + "Source",
    iptc_tags.INSTRUCTIONS: names.PHOTOSHOP + "Instructions",
}


@dataclass(frozen=True, slots=True)
class EmbeddedMetadata:
    """The metadata of a file without its XMP sidecars."""

    metadata: Metadata
    camera: str | None
    orientation: int
    packet: XmpDocument | None
    rating: int | None
    """EXIF `Rating`. A new sidecar repeats even 0 stars, since darktable gives a photo without a rating 1."""
    gps_time: datetime | None = None
    """The EXIF GPS date and time stamp, as naive UTC."""
    file_metadata: Metadata = EMPTY_METADATA
    """The file's own metadata, which stays the same when `metadata` is replaced to include a companion file."""
    local_time: CaptureTime | None = None
    """The wall-clock capture time; None if the file has only UTC."""
    image_description: str = ""
    iptc: IptcValues | None = None
    comment: str | None = None
    """EXIF `UserComment`, unless it is machine-generated."""

    def build_sidecar_source(self) -> SidecarSource:
        """Return the values from which a sidecar is created or refreshed."""
        texts = (
            {name: self.iptc.get_first_value(dataset) for dataset, name in _IPTC_PROPERTIES.items()}
            if self.iptc
            else {}
        )
        texts[names.RATING] = None if self.rating is None else str(self.rating)
        # darktable shows the comment as the description, which a sidecar's caption replaces. This is its notes field.
        texts[names.ACDSEE + "notes"] = None if self.comment == self.metadata.caption else self.comment
        properties = collect_properties(self.packet, {name: text for name, text in texts.items() if text})
        return SidecarSource(
            self.metadata,
            self.file_metadata,
            properties,
            index_properties(properties),
            self.local_time,
            self.image_description,
        )


def parse_raw_metadata(raw_metadata: RawMetadata) -> EmbeddedMetadata:
    """Parse the blocks of `raw_metadata` and merge their values in the order of precedence in docs/reading.md."""
    exif, iptc, texts = ExifValues(raw_metadata.exif), IptcValues(raw_metadata.iptc), raw_metadata.text_fields
    packet, exif_time = _merge_packets(raw_metadata.xmp), exif.read_time(exif_tags.ORIGINAL_TIME_TAGS)
    original_time = exif_time or (_select_video_time(texts, packet) if "created_utc" in texts else None)
    location, altitude_m = exif.location, exif.altitude_m
    if not location:  # A receiver without a fix writes an altitude of 0.
        location, altitude_m = _parse_iso_6709(texts.get("position", ""))
    rating = normalize_rating(exif.rating)
    metadata = Metadata(
        location,
        original_time,
        tuple([(keyword,) for keyword in dict.fromkeys(iptc.get_values(iptc_tags.KEYWORDS) + exif.keywords)]),
        iptc.get_first_value(iptc_tags.CAPTION) or exif.caption or texts.get("caption") or None,
        iptc.get_first_value(iptc_tags.TITLE) or exif.title,
        (iptc.place or EMPTY_PLACE) if iptc.datasets else EMPTY_PLACE,
        rating=rating or 0,
        creator=join_creators(iptc.get_values(iptc_tags.CREATOR) or [exif.read_text(exif_tags.ARTIST)]),
        copyright=iptc.get_first_value(iptc_tags.RIGHTS) or exif.read_text(exif_tags.COPYRIGHT) or None,
        altitude_m=altitude_m,
    )
    if packet:
        metadata = read_metadata(packet, metadata, embedded=True)
        if (
            not metadata.location
            and not metadata.provenance.location_cleared
            and (dji_location := _read_dji_position(packet))
        ):
            metadata = replace(metadata, location=dji_location)
    gps_time = exif.gps_time
    if not original_time:
        xmp_time = (
            metadata.capture_time if packet and any(parse_date(packet.get_text(name)) for name in names.DATES) else None
        )
        times = (
            xmp_time,
            iptc.capture_time,
            exif.read_time(exif_tags.DIGITIZED_TIME_TAGS),
            metadata.capture_time,
            _parse_container_time(texts),
        )
        metadata = replace(metadata, capture_time=_select_most_precise_time(times) or gps_time)
    if metadata.caption and exif.is_default_caption(metadata.caption):
        metadata = replace(metadata, caption=None)
    comment = read_user_comment(raw_metadata.exif)
    if comment and not metadata.caption:
        metadata = replace(metadata, caption=comment)
    has_local_time = exif_time or (metadata.capture_time and metadata.capture_time.utc_offset != timedelta(0))
    return EmbeddedMetadata(
        metadata,
        exif.camera or format_camera_name(texts.get("make", ""), texts.get("model", "")),
        exif.orientation,
        packet,
        rating,
        gps_time.wall_time if gps_time else None,
        metadata,
        metadata.capture_time if has_local_time else None,
        exif.read_text(exif_tags.DESCRIPTION),
        iptc,
        comment,
    )


def _merge_packets(packets: Sequence[bytes]) -> XmpDocument | None:
    """Merge `packets` into one document, in which the first value of a property wins. Malformed packets are skipped."""
    merged = None
    for packet in packets:
        # Writers leave padding, stale bytes and malformed wrappers around the packet.
        if (start := _PACKET_START_PATTERN.search(packet)) and (end := packet.find(b"</%b>" % start[1])) > 0:
            packet = packet[start.start() : end + len(start[1]) + 3]
        try:
            document = XmpDocument.parse(packet)
        except GeotaggerError:
            continue
        if merged is None:
            merged = document
        else:
            new_names = [name for name in document.property_names if name[0] == "{" and name not in merged]
            merged.copy_properties(document, new_names[: max(0, _MAX_MERGED_PROPERTIES - len(merged.property_names))])
    return merged


def _select_most_precise_time(times: Sequence[CaptureTime | None]) -> CaptureTime | None:
    """Return the first of `times`, refined by later ones that agree with it and add precision or a UTC offset."""
    selected = None
    for time in filter(None, times):
        if not selected:
            selected = time
        elif time.iso_text.startswith(selected.iso_text):
            offset = time.utc_offset if selected.utc_offset is None else selected.utc_offset
            selected = replace(time if time.precision > selected.precision else selected, utc_offset=offset)
    return selected


def _select_video_time(texts: Mapping[str, str], packet: XmpDocument | None) -> CaptureTime | None:
    """Prefer a stated capture time to the header's time, which an export or a trim overwrites."""
    container_time = _parse_container_time(texts)
    xmp_time = next(filter(None, (parse_date(packet.get_text(name)) for name in names.DATES)), None) if packet else None
    if not xmp_time or not container_time or parse_date(texts.get("created")):
        return container_time or xmp_time
    if xmp_time.precision is not TimePrecision.SECOND:
        return container_time if container_time.iso_text.startswith(xmp_time.iso_text) else xmp_time
    if xmp_time.utc_offset is None and container_time.utc_offset is not None:
        # A header that differs by a whole zone offset is the same instant in UTC.
        offset = xmp_time.wall_time.replace(microsecond=0) - container_time.wall_time + container_time.utc_offset
        if offset and abs(offset) <= timedelta(hours=14) and not offset % timedelta(minutes=15):
            return replace(xmp_time, utc_offset=offset)
    return xmp_time


def _read_dji_position(packet: XmpDocument) -> Location | None:
    """Read DJI's signed decimal degrees. The property names vary by model, and one is misspelled."""
    for latitude_name, longitude_name in _DJI_COORDINATES:
        if (latitude := packet.get_text(latitude_name)) and (longitude := packet.get_text(longitude_name)):
            with suppress(ValueError):
                return create_measured_location(float(latitude), float(longitude))
    return None


def _parse_container_time(texts: Mapping[str, str]) -> CaptureTime | None:
    """Return the capture time in a container's text fields, preferring local time to UTC."""
    if not texts:
        return None
    created, dated, utc = (parse_date(texts.get(name)) for name in ("created", "dated", "created_utc"))
    if created:
        return created
    if dated and dated.precision is TimePrecision.SECOND and (dated.utc_offset or not utc):
        return dated
    offset = parse_utc_offset(texts.get("offset")) or timedelta(0)
    return utc and CaptureTime(utc.wall_time + offset, offset)


def _parse_iso_6709(text: str) -> tuple[Location | None, float | None]:
    """Parse a position and altitude such as +48.8577+002.295+035.0/. Extra integer digits are minutes and seconds."""
    if not (match := _ISO_6709_PATTERN.match(text)):
        return None, None
    degrees = []
    for (sign, integer_digits, fraction), width in ((match.groups()[:3], 2), (match.groups()[3:6], 3)):
        parts = [integer_digits[:width], *re.findall("..?", integer_digits[width:])]
        parts[-1] += fraction or ""
        degrees.append(sum(float(part) / 60**index for index, part in enumerate(parts)) * (-1 if sign == "-" else 1))
    location = create_measured_location(*degrees)
    return location, normalize_altitude(parse_number(match[7])) if location else None
