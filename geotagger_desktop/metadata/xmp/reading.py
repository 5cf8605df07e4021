"""Merges the values of XMP documents with a photo's embedded metadata."""

from collections.abc import Iterable, Sequence
from copy import replace

from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.baseline import SIMPLE_FIELDS, Baseline
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.metadata.xmp.keywords import (
    SUBJECT,
    KeywordListProperty,
    list_ancestors,
    merge_legacy_keywords,
    read_explicit_keywords,
    read_keywords,
    unite_paths,
)
from geotagger_desktop.metadata.xmp.label import read_label
from geotagger_desktop.metadata.xmp.position import read_altitude, read_position
from geotagger_desktop.metadata.xmp.rating import read_rating
from geotagger_desktop.metadata.xmp.reconciliation import find_delisted_keywords, reconcile_metadata, remove_keywords
from geotagger_desktop.model.capture_time import CaptureTime, TimePrecision
from geotagger_desktop.model.date_parsing import parse_date
from geotagger_desktop.model.location import Location, Place
from geotagger_desktop.model.metadata import EMPTY_PLACE, EMPTY_PROVENANCE, Metadata, Provenance, TagPath, join_creators


def read_metadata(document: XmpDocument, base: Metadata, *, embedded: bool = False) -> Metadata:
    """Return the metadata of `document` over `base`, the photo's own, with other programs' later changes merged."""
    stored = read_stored_metadata(document, base, embedded=embedded)
    return stored if embedded or not _has_marks(document) else reconcile_metadata(document, stored, base)


def read_stored_metadata(document: XmpDocument, base: Metadata, *, embedded: bool = False) -> Metadata:
    """Return the metadata as `document` stores it. A sidecar wins wherever it has a property, even an empty one.

    A packet inside a photo yields to the camera's own position and time, and its empty properties hide nothing.
    """
    if (metadata := document.metadata_cache.get((base, embedded))) is None:
        metadata = document.metadata_cache[base, embedded] = _read_fields(document, base, embedded=embedded)
    return metadata


def _read_fields(document: XmpDocument, base: Metadata, *, embedded: bool) -> Metadata:
    def read_text(name: str, base_value: str | None) -> str | None:
        return document.get_text(name) or (base_value if embedded else None) if name in document else base_value

    location, cleared = read_position(document, base.location, embedded=embedded)
    removed_tags = KeywordListProperty(names.REMOVED_TAGS_MARK).read_paths(document)
    keywords = read_keywords(document)
    if keywords is None or (embedded and not keywords):
        keywords = tuple(path for path in base.keywords if path not in removed_tags)
    elif embedded and not document.get_items(SUBJECT):
        keywords = merge_legacy_keywords(keywords, (path for path in base.keywords if path not in removed_tags))
    base_place = base.place or read_structured_place(document)
    place = Place(*map(read_text, names.PLACE, get_place_fields(base_place), strict=True)) or EMPTY_PLACE
    provenance = EMPTY_PROVENANCE
    if base.provenance != EMPTY_PROVENANCE or _has_marks(document):
        provenance = _read_marks(document, base.provenance, keywords, place, removed_tags)
        cleared = cleared or (base.provenance.location_cleared and not location)
    creator = base.creator
    if names.CREATOR in document:
        creator = join_creators(document.get_items(names.CREATOR)) or (creator if embedded else None)
    return Metadata(
        location,
        _keep_utc_only(_read_date(document, base.capture_time, embedded=embedded), base.capture_time),
        keywords,
        read_text(names.CAPTION, base.caption),
        read_text(names.TITLE, base.title),
        place,
        replace(provenance, location_cleared=True) if cleared else provenance,
        read_rating(document, base.rating),
        read_label(document, base.label, embedded=embedded),
        creator,
        read_text(names.RIGHTS, base.copyright),
        read_altitude(document, location, base, embedded=embedded),
    )


def read_sidecars(documents: Sequence[XmpDocument], base: Metadata) -> Metadata:
    """Merge the sidecars of one file, given oldest first, over `base`.

    Keywords are united. For each other field, the newest sidecar that differs from `base` wins.
    """
    views = [read_metadata(document, base) for document in reversed(documents)]
    if len(views) <= 1:
        return views[0] if views else base

    def select_newest[T](values: Iterable[T], base_value: T) -> T:
        return next((value for value in values if value != base_value), base_value)

    location, cleared = select_newest(map(_get_position_state, views), _get_position_state(base))
    keywords = unite_paths(view.keywords for view in views if view.keywords != base.keywords)
    if all(view.keywords == base.keywords for view in views):
        keywords = base.keywords
    fields = zip(*(get_place_fields(view.place) for view in views), strict=True)
    place = Place(*map(select_newest, fields, get_place_fields(base.place), strict=False))
    marks = [view.provenance for view in views]
    marked_fields = zip(get_place_fields(place), *(get_place_fields(mark.place) for mark in marks), strict=True)
    provenance = Provenance(
        unite_paths(mark.place_tags for mark in marks),
        unite_paths(mark.content_tags for mark in marks),
        tuple(path for path in unite_paths(mark.removed_tags for mark in marks) if path not in keywords),
        Place(*(value if value in marked_values else None for value, *marked_values in marked_fields)),
        cleared,
    )
    capture_time = select_newest((view.capture_time for view in views), base.capture_time)
    values = {
        field: select_newest((getattr(view, field) for view in views), getattr(base, field)) for field in SIMPLE_FIELDS
    }
    altitude_m = select_newest((view.altitude_m for view in views if view.location == location), base.altitude_m)
    metadata = Metadata(
        location, capture_time, keywords, place=place, provenance=provenance, altitude_m=altitude_m, **values
    )
    return remove_keywords(metadata, list_delisted_keywords(documents, base), is_rejection=True)


def list_delisted_keywords(documents: Sequence[XmpDocument], base: Metadata) -> list[TagPath]:
    """Return the keywords that another program has removed from any of one file's sidecars since the last write."""
    return [
        path
        for document in documents
        for path in find_delisted_keywords(document, read_stored_metadata(document, base), Baseline(document))
    ]


def list_overridden_fields(documents: Sequence[XmpDocument], metadata: Metadata) -> tuple[str, ...]:
    """Return which of "rating" and "label" in `metadata` another program has changed since they were last written."""
    values = (("rating", names.RATING_MARK, str(metadata.rating)), ("label", names.LABEL_MARK, metadata.label))
    return tuple(
        field
        for field, mark, value in values
        if any(mark in document and document.get_text(mark) != value for document in documents)
    )


def read_structured_place(document: XmpDocument) -> Place:
    """Return the place in IPTC Extension's location structures, unless a plain place field contradicts it."""
    for name in names.PLACE_STRUCTURES:
        if name in document and (place := Place(*map(document.get_structure(name).get, names.PLACE_STRUCTURE_FIELDS))):
            pairs = zip(map(document.get_text, names.PLACE), get_place_fields(place), strict=True)
            return (
                EMPTY_PLACE
                if any(plain_value and value and plain_value != value for plain_value, value in pairs)
                else place
            )
    return EMPTY_PLACE


def has_date_copy(document: XmpDocument) -> bool:
    """Return True if `exif:DateTimeOriginal` still equals the `DateCopy` mark. darktable drops its offset."""
    if names.DATE_COPY_MARK not in document:
        return False
    copied, current = (parse_date(document.get_text(name)) for name in (names.DATE_COPY_MARK, names.DATES[0]))
    return bool(
        copied and current and current.iso_text == copied.iso_text and current.utc_offset in (None, copied.utc_offset)
    )


def _has_marks(document: XmpDocument) -> bool:
    return names.GEOTAGGER in "".join(document.property_names)


def get_place_fields(place: Place) -> tuple[str | None, ...]:
    return place.sublocation, place.city, place.region, place.country, place.country_code


def _get_position_state(metadata: Metadata) -> tuple[Location | None, bool]:
    return metadata.location, metadata.provenance.location_cleared


def _read_marks(
    document: XmpDocument, base: Provenance, keywords: tuple[TagPath, ...], place: Place, removed_tags: list[TagPath]
) -> Provenance:
    """Return the provenance marks whose value is still present, falling back on `base`."""
    present_paths = set(keywords)

    def read_marked_tags(name: str, inherited: tuple[TagPath, ...]) -> list[TagPath]:
        return [
            path
            for path in (KeywordListProperty(name).read_paths(document) if name in document else inherited)
            if path in present_paths
        ]

    place_tags = read_marked_tags(names.PLACE_TAGS_MARK, base.place_tags)
    content_tags = read_marked_tags(names.CONTENT_TAGS_MARK, base.content_tags)
    # A missing tag was deleted by the user only if others remain; otherwise a program may have overwritten all.
    if place_tags or content_tags:
        removed_tags = [
            *(removed_tags or base.removed_tags),
            *KeywordListProperty(names.CONTENT_TAGS_MARK).read_paths(document),
        ]
    # An ancestor that another program derived from an automatic tag is automatic too.
    implicit_paths = present_paths.difference(place_tags, content_tags, read_explicit_keywords(document))
    implicit_paths.difference_update(list_ancestors(present_paths.difference(place_tags, content_tags, implicit_paths)))
    for tags in (place_tags, content_tags):
        tags += [parent for parent in dict.fromkeys(list_ancestors(tags)) if parent in implicit_paths]
    marks = zip(names.PLACE_MARKS, get_place_fields(base.place), get_place_fields(place), strict=True)
    return Provenance(
        tuple(place_tags),
        tuple(content_tags),
        tuple(path for path in dict.fromkeys(removed_tags or base.removed_tags) if path not in present_paths),
        Place(
            *(value if value == (document.get_text(name) or inherited) else None for name, inherited, value in marks)
        ),
    )


def _read_date(document: XmpDocument, base_time: CaptureTime | None, *, embedded: bool) -> CaptureTime | None:
    dates = [date for name in names.DATES if name in document and (date := parse_date(document.get_text(name)))]
    if has_date_copy(document) and (base_time or len(dates) > 1):
        del dates[0]
    if not dates and not base_time:
        dates = [date for name in names.DIGITIZED_DATES if (date := parse_date(document.get_text(name)))]
    if not dates:
        return base_time
    marked_date = parse_date(document.get_text(names.DATE_MARK))
    is_same_start = marked_date and dates[0].wall_time.replace(microsecond=0) == marked_date.wall_time.replace(
        microsecond=0
    )
    if marked_date and is_same_start and dates[0].utc_offset in (None, marked_date.utc_offset):
        return marked_date
    # Other programs' copies of a date may lack its UTC offset, sub-seconds or time of day.
    date, *others = [base_time, *dates] if embedded and base_time else [*dates, base_time]
    assert date
    for other in others:
        if other and other.iso_text.startswith(date.iso_text):
            wall_time = (
                other.wall_time
                if other.precision > date.precision or not date.wall_time.microsecond
                else date.wall_time
            )
            offset = other.utc_offset if date.utc_offset is None else date.utc_offset
            date = CaptureTime(wall_time, offset if other.precision is TimePrecision.SECOND else None, other.precision)
    return date


def _keep_utc_only(capture_time: CaptureTime | None, base: CaptureTime | None) -> CaptureTime | None:
    """Return `capture_time` marked as UTC-only if `base` is, and XMP has given it no other offset."""
    if capture_time and base and base.is_utc_only and capture_time.utc_offset == base.utc_offset:
        return replace(capture_time, is_utc_only=True)
    return capture_time
