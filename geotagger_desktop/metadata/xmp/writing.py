"""Writes a metadata change into an XMP document. Properties of unchanged fields are not touched."""

from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.metadata.xmp.keywords import KeywordListProperty, write_keywords
from geotagger_desktop.metadata.xmp.label import LABEL_PROPERTIES, write_label
from geotagger_desktop.metadata.xmp.position import write_altitude, write_position
from geotagger_desktop.metadata.xmp.rating import RATING_PROPERTIES, write_rating
from geotagger_desktop.metadata.xmp.reading import get_place_fields, read_structured_place
from geotagger_desktop.model.capture_time import CaptureTime, TimePrecision
from geotagger_desktop.model.date_parsing import format_date, parse_date
from geotagger_desktop.model.metadata import Metadata, Provenance, split_creators

EMPTY_METADATA = Metadata()
PROPERTIES_BY_FIELD = {
    "caption": (names.CAPTION,),
    "title": (names.TITLE,),
    "rating": RATING_PROPERTIES,
    "label": LABEL_PROPERTIES,
    "creator": (names.CREATOR,),
    "copyright": (names.RIGHTS,),
}
"""The properties that store each of `SIMPLE_FIELDS`."""


def write_metadata(
    document: XmpDocument,
    before: Metadata,
    after: Metadata,
    base: Metadata = EMPTY_METADATA,
    *,
    is_refresh: bool = False,
) -> None:
    """Write the fields that differ between `before` and `after`.

    `base` is the photo's metadata: an empty property is written where its value must be hidden. With `is_refresh`, a
    changed position is the photo's own, so the sidecar's is removed.
    """
    cleared = after.provenance.location_cleared
    if (after.location, cleared) != (before.location, before.provenance.location_cleared):
        write_position(document, None if is_refresh else after.location, cleared=cleared)
        if not is_refresh:
            write_altitude(document, after, base)
    elif after.altitude_m != before.altitude_m:
        write_altitude(document, after, base)
    if after.capture_time != before.capture_time:
        _write_date(document, after.capture_time)
    if after.keywords != before.keywords:
        write_keywords(document, before.keywords, after.keywords)
    _write_simple_fields(document, before, after, base)
    if after.place != before.place:
        places = (before.place, after.place, base.place or read_structured_place(document))
        for name, old_value, new_value, base_value in zip(names.PLACE, *map(get_place_fields, places), strict=True):
            if new_value != old_value:
                document.set_text(name, new_value or ("" if base_value else None))
    if after != before:
        _write_marks(document, after.provenance, base.provenance)


def _write_simple_fields(document: XmpDocument, before: Metadata, after: Metadata, base: Metadata) -> None:
    if after.caption != before.caption:
        if names.CAPTION_COPY in document:  # Immich prefers it to the caption.
            _write_language_alternative(document, names.CAPTION_COPY, after.caption, base.caption)
        _write_language_alternative(document, names.CAPTION, after.caption, base.caption)
    if after.title != before.title:
        _write_language_alternative(document, names.TITLE, after.title, base.title)
    if after.rating != before.rating:
        write_rating(document, after.rating)
    if after.label != before.label:
        write_label(document, after.label, base.label)
    if after.creator != before.creator:
        document.remove_properties(names.CREATOR)
        if after.creator or base.creator:
            document.add_items(names.CREATOR, "Seq", split_creators(after.creator))
    if after.copyright != before.copyright:
        _write_language_alternative(document, names.RIGHTS, after.copyright, base.copyright)


def _write_date(document: XmpDocument, capture_time: CaptureTime | None) -> None:
    """Write the capture time.

    Immich ignores a date without a time, so its start also goes into an unset `xmp:CreateDate`.
    """
    previous, fallback = parse_date(document.get_text(names.DATE_MARK)), names.DIGITIZED_DATES[0]
    if (
        previous
        and previous.precision is not TimePrecision.SECOND
        and document.get_text(fallback) == previous.wall_time.isoformat()
    ):
        document.remove_properties(fallback)
    for name in (*names.DATES, names.DATE_MARK):
        document.set_text(name, format_date(capture_time) if capture_time else None)
    document.remove_properties(names.DATE_COPY_MARK, names.DATE_OFFSET)
    if capture_time and capture_time.precision is not TimePrecision.SECOND and fallback not in document:
        document.set_text(fallback, capture_time.wall_time.isoformat())


def _write_language_alternative(document: XmpDocument, name: str, text: str | None, base_value: str | None) -> None:
    if not text:
        document.remove_properties(name)
    if text or base_value:
        document.set_default_language(name, text or "")


def _write_marks(document: XmpDocument, provenance: Provenance, base: Provenance) -> None:
    """Rewrite all provenance marks, so that one which another program invalidated cannot become valid again."""
    for name, paths, inherited in (
        (names.PLACE_TAGS_MARK, provenance.place_tags, base.place_tags),
        (names.CONTENT_TAGS_MARK, provenance.content_tags, base.content_tags),
        (names.REMOVED_TAGS_MARK, provenance.removed_tags, ()),
    ):
        document.remove_properties(name)
        if paths or inherited:
            document.add_items(name, "Bag", map(KeywordListProperty(name).format_path, paths))
    for name, value in zip(names.PLACE_MARKS, get_place_fields(provenance.place), strict=True):
        document.set_text(name, value)
