"""Applies the changes that other programs made after the last write to the metadata that a sidecar stores."""

from collections.abc import Collection
from copy import replace

from geotagger_desktop.metadata.xmp.baseline import (
    KEYWORD_KEY,
    LISTED_KEY,
    PLACE_FIELDS,
    POSITION_KEY,
    SIMPLE_FIELDS,
    Baseline,
    format_keyword,
    format_position,
)
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.metadata.xmp.keywords import HIERARCHY, TAGS_LIST, find_tags_list_only_keywords
from geotagger_desktop.model.coordinate_precision import is_same_point
from geotagger_desktop.model.location import LocationOrigin, Place
from geotagger_desktop.model.metadata import EMPTY_PLACE, Metadata, TagPath


def reconcile_metadata(document: XmpDocument, stored: Metadata, base: Metadata) -> Metadata:
    """Return `stored` with each copied or estimated value replaced by a newer one from `base`, the photo's metadata.

    A value that the user set in the sidecar is kept. So is a copy whose field is now empty in the photo, because a
    program that strips metadata must not erase it from the sidecar too.
    """
    baseline = Baseline(document)
    metadata = _apply_position_change(baseline, stored, base)
    metadata = remove_keywords(metadata, find_delisted_keywords(document, stored, baseline), is_rejection=True)
    if baseline:
        metadata = _apply_keyword_changes(baseline, metadata, base)
        metadata = _apply_place_changes(baseline, _apply_simple_changes(baseline, metadata, base), base)
    return metadata


def find_delisted_keywords(document: XmpDocument, stored: Metadata, baseline: Baseline) -> list[TagPath]:
    """Return the keywords that another program has removed from some of the lists since the last write.

    Immich updates only `digiKam:TagsList`, and Lightroom only the other lists.
    """
    if baseline:
        written_paths = [path for path in stored.keywords if baseline.has_value(LISTED_KEY, format_keyword(path))]
    else:  # Without a baseline, only the automatic tags are known to have been written to every list.
        automatic = {*stored.provenance.place_tags, *stored.provenance.content_tags}
        written_paths = [path for path in HIERARCHY.read_paths(document) if path in automatic] if automatic else []
    if not written_paths:
        return []
    listed_paths = set(map(format_keyword, TAGS_LIST.read_paths(document)))
    delisted_paths = [path for path in written_paths if format_keyword(path) not in listed_paths]
    return delisted_paths + find_tags_list_only_keywords(document, written_paths)


def remove_keywords(metadata: Metadata, paths: Collection[TagPath], *, is_rejection: bool = False) -> Metadata:
    """Remove `paths` and their marks. With `is_rejection`, automatic tagging does not add them again."""
    if not paths:
        return metadata
    marks = metadata.provenance
    marks = replace(
        marks,
        place_tags=tuple(path for path in marks.place_tags if path not in paths),
        content_tags=tuple(path for path in marks.content_tags if path not in paths),
        removed_tags=tuple(dict.fromkeys((*marks.removed_tags, *paths))) if is_rejection else marks.removed_tags,
    )
    return replace(metadata, keywords=tuple(path for path in metadata.keywords if path not in paths), provenance=marks)


def _apply_position_change(baseline: Baseline, metadata: Metadata, base: Metadata) -> Metadata:
    """Use a position that was written into the photo, and drop the names derived from the previous one."""
    if not metadata.location or not base.location:
        return metadata
    if metadata.location == base.location:
        is_outdated = baseline.has_key(POSITION_KEY) and baseline.is_new_value(
            POSITION_KEY, format_position(base.location)
        )
    else:  # An estimate is accepted only for a photo without a position, so the photo's position is newer.
        is_estimate = metadata.location.origin is LocationOrigin.ACCEPTED
        is_outdated = is_estimate and not is_same_point(metadata.location.point, base.location.point)
    if not is_outdated:
        return metadata
    metadata = remove_keywords(metadata, metadata.provenance.place_tags)
    return replace(
        metadata,
        location=base.location,
        altitude_m=base.altitude_m,
        place=metadata.place.remove_matching(metadata.provenance.place).merge_missing(base.place),
        provenance=replace(metadata.provenance, place=EMPTY_PLACE),
    )


def _apply_keyword_changes(baseline: Baseline, metadata: Metadata, base: Metadata) -> Metadata:
    if not base.keywords:
        return metadata
    current = set(map(format_keyword, base.keywords))
    copies = (path for path in metadata.keywords if baseline.has_value(KEYWORD_KEY, format_keyword(path)))
    metadata = remove_keywords(metadata, [path for path in copies if format_keyword(path) not in current])
    present = {*metadata.keywords, *(path[-1:] for path in metadata.keywords)}
    added = [
        path
        for path in base.keywords
        if path not in present and baseline.is_new_value(KEYWORD_KEY, format_keyword(path))
    ]
    if not added:
        return metadata
    removed_tags = tuple(path for path in metadata.provenance.removed_tags if path not in added)
    marks = replace(metadata.provenance, removed_tags=removed_tags)
    return replace(metadata, keywords=(*metadata.keywords, *added), provenance=marks)


def _apply_simple_changes(baseline: Baseline, metadata: Metadata, base: Metadata) -> Metadata:
    for field in SIMPLE_FIELDS:
        stored, embedded = getattr(metadata, field), getattr(base, field)
        if not embedded or embedded == stored or not baseline.is_new_value(field, str(embedded)):
            continue
        # Cameras write 0 stars, and digiKam writes "no color". The baseline omits such empty values.
        is_empty_copy = not stored and field in ("rating", "label") and not baseline.has_key(field)
        if is_empty_copy or baseline.has_value(field, str(stored or "")):
            metadata = replace(metadata, **{field: embedded})
    return metadata


def _apply_place_changes(baseline: Baseline, metadata: Metadata, base: Metadata) -> Metadata:
    def select_value(key: str, stored: str | None, embedded: str | None, *, is_automatic: bool) -> str | None:
        if not embedded or embedded == stored or not baseline.is_new_value(key, embedded):
            return stored
        return embedded if is_automatic or baseline.has_value(key, stored or "") else stored

    if not base.place:
        return metadata
    user_place = metadata.place.remove_matching(metadata.provenance.place)
    values = ((key, getattr(metadata.place, key), getattr(base.place, key)) for key in PLACE_FIELDS)
    place = Place(*(select_value(key, *pair, is_automatic=not getattr(user_place, key)) for key, *pair in values))
    automatic = metadata.provenance.place.remove_matching(metadata.place.remove_matching(place)) or EMPTY_PLACE
    return replace(metadata, place=place, provenance=replace(metadata.provenance, place=automatic))
