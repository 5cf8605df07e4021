"""The steps before and after an edit that keep a sidecar consistent with its photo for other programs."""

from copy import replace
from itertools import chain
from typing import NamedTuple

from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.baseline import (
    IMPORTED_PREFIX,
    MIRROR_KEY,
    SEEDED_KEY,
    Baseline,
    compute_checksum,
    list_field_values,
)
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.metadata.xmp.keywords import KEYWORD_PROPERTIES
from geotagger_desktop.metadata.xmp.reading import get_place_fields, has_date_copy, read_stored_metadata
from geotagger_desktop.metadata.xmp.reconciliation import reconcile_metadata
from geotagger_desktop.metadata.xmp.seeding import list_copied_names
from geotagger_desktop.metadata.xmp.writing import EMPTY_METADATA, PROPERTIES_BY_FIELD, write_metadata
from geotagger_desktop.model.capture_time import CaptureTime, TimePrecision
from geotagger_desktop.model.date_parsing import format_date, parse_date
from geotagger_desktop.model.metadata import Metadata

# The properties behind the fields of Metadata, which `reconcile_metadata` merges by value.
_MODELED_PROPERTIES = {*chain(*PROPERTIES_BY_FIELD.values()), *names.PLACE, *KEYWORD_PROPERTIES}


class SidecarSource(NamedTuple):
    """The values of a photo without its XMP sidecars, from which a sidecar is created or refreshed."""

    metadata: Metadata
    """Including companion files such as a Takeout record."""
    file_metadata: Metadata
    """From the media file alone."""
    properties: XmpDocument
    """The properties from which a new sidecar copies. Read-only."""
    property_values: dict[str, tuple[str, str]]
    """The result of `index_properties(properties)`."""
    local_time: CaptureTime | None
    """The file's wall-clock capture time; None if it has only UTC."""
    image_description: str
    """EXIF `ImageDescription`, even if it is a camera's default text."""


def refresh_sidecar(document: XmpDocument, source: SidecarSource) -> bool:
    """Write other programs' later changes into `document`. Return True if any value changed."""
    stored = read_stored_metadata(document, source.metadata)
    current = reconcile_metadata(document, stored, source.metadata)
    write_metadata(document, stored, current, source.metadata, is_refresh=True)
    has_changed = refresh_properties(document, source) or current != stored
    if Baseline(document).has_key(SEEDED_KEY):
        has_changed |= _copy_missing_fields(document, current)
    if has_date_copy(document) and source.local_time and names.DATES[1] not in document:
        has_changed |= document.get_text(names.DATE_COPY_MARK) != format_date(source.local_time)
    return has_changed


def refresh_properties(document: XmpDocument, source: SidecarSource) -> bool:
    """Update the copies of the headline, faces and the like. Return True if any was outdated or missing."""
    baseline = Baseline(document)
    outdated = []
    for key, (name, value) in source.property_values.items() if baseline else ():
        if baseline.has_value(key, value):
            continue
        if (
            baseline.has_value(key, document.get_canonical_value(name))
            if name in document
            else baseline.has_key(SEEDED_KEY)
        ):
            outdated.append(name)
    document.copy_properties(source.properties, outdated)
    return bool(outdated)


def record_baseline(document: XmpDocument, source: SidecarSource, *, is_new: bool = False) -> None:
    """Store the checksums of the photo's current values. A field that is now empty keeps its previous checksums."""
    baseline = Baseline(document)
    file_values = list_field_values(source.file_metadata)
    for key, values in file_values.items():
        baseline.set_values(key, values)
    if source.metadata != source.file_metadata:
        for key, values in list_field_values(source.metadata).items():
            if imported := set(values).difference(file_values.get(key, ())):
                baseline.set_values(IMPORTED_PREFIX + key, imported)
    for key, (_, value) in source.property_values.items():
        baseline.set_values(key, [value])
    baseline.record_listed_keywords(document)
    mirror = document.get_text(names.CAPTION_COPY)
    baseline.set_values(MIRROR_KEY, [mirror] if mirror and mirror == document.get_text(names.CAPTION) else [])
    if is_new:
        baseline.set_values(SEEDED_KEY, [""])
    baseline.write_mark(document)


def write_immich_properties(document: XmpDocument, metadata: Metadata, source: SidecarSource) -> None:
    """Add the properties without which Immich shows a wrong time or caption for `metadata`."""
    _write_date_copy(document, metadata, source)
    # Immich converts the time to the zone of the position, unless this property states the offset.
    xmp_time = parse_date(document.get_text(names.DATES[0])) if names.POSITION_MARK in document else None
    if xmp_time and xmp_time.utc_offset is not None and (xmp_time.utc_offset or source.local_time):
        document.set_text(names.DATE_OFFSET, xmp_time.utc_offset_text)
    # Immich prefers ImageDescription, from the sidecar or else from the photo, to dc:description.
    if names.CAPTION_COPY in document:
        is_required = Baseline(document).has_value(MIRROR_KEY, document.get_text(names.CAPTION_COPY) or "")
    else:
        is_required = source.image_description not in ("", metadata.caption)
    if is_required and names.CAPTION in document:
        document.set_default_language(names.CAPTION_COPY, metadata.caption or "")


def _write_date_copy(document: XmpDocument, metadata: Metadata, source: SidecarSource) -> None:
    """Immich takes the zone from a sidecar's position, and reads the photo's time as UTC unless the sidecar has one."""
    original, created = names.DATES
    is_copy = has_date_copy(document)
    if not is_copy and (document.get_text(original) or names.POSITION_MARK not in document):
        return
    capture_time = metadata.capture_time if document.get_text(created) else source.local_time
    if capture_time and capture_time.precision is TimePrecision.SECOND:
        document.remove_properties(names.DATE_OFFSET)
        for name in (original, names.DATE_COPY_MARK):
            document.set_text(name, format_date(capture_time))


def _copy_missing_fields(document: XmpDocument, metadata: Metadata) -> bool:
    """Copy the values that the photo gained, which darktable would hide. Return True if there were any."""
    property_count = len(document.property_names)
    for field, properties in PROPERTIES_BY_FIELD.items():
        if getattr(metadata, field) and document.property_names.isdisjoint(properties):
            write_metadata(document, replace(metadata, **{field: getattr(EMPTY_METADATA, field)}), metadata)
    for name, value in zip(names.PLACE, get_place_fields(metadata.place), strict=True):
        if value and name not in document:
            document.set_text(name, value)
    return len(document.property_names) > property_count


def index_properties(document: XmpDocument) -> dict[str, tuple[str, str]]:
    """Return the name and canonical value of each property that is merged as an opaque value, by baseline key."""
    opaque = (
        name
        for name in list_copied_names(document)
        if name not in _MODELED_PROPERTIES and not name.startswith(names.GEOTAGGER)
    )
    return {compute_checksum(name): (name, document.get_canonical_value(name)) for name in opaque}
