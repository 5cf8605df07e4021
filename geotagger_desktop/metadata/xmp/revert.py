"""Undoes a write in a sidecar that another program has changed since."""

from copy import replace

from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.baseline import Baseline
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.metadata.xmp.position import ALTITUDE_PROPERTIES, list_position_properties
from geotagger_desktop.metadata.xmp.reading import get_place_fields, has_date_copy, read_metadata, read_stored_metadata
from geotagger_desktop.metadata.xmp.writing import PROPERTIES_BY_FIELD, write_metadata
from geotagger_desktop.model.location import Place
from geotagger_desktop.model.metadata import Metadata, Provenance, TagPath


def revert_sidecar(
    document: XmpDocument, old_document: XmpDocument, base: Metadata, before: Metadata, after: Metadata
) -> None:
    """Restore from `old_document` each field that changed from `before` to `after` and still equals `after`.

    `base` is the photo's embedded metadata. `document` is modified in place.
    """
    current = read_metadata(document, base)

    def is_revertible(old_value: object, written_value: object, current_value: object) -> bool:
        return old_value != written_value and current_value == written_value

    states = (before, after, current)
    if is_revertible(*((state.location, state.provenance.location_cleared) for state in states)):
        document.copy_properties(
            old_document, sorted({*list_position_properties(document), *list_position_properties(old_document)})
        )
        document.copy_properties(old_document, (names.DATE_OFFSET,))
        if has_date_copy(document) and names.DATE_COPY_MARK not in old_document:
            document.copy_properties(old_document, (names.DATES[0], names.DATE_COPY_MARK))
    if is_revertible(*(state.capture_time for state in states)):
        document.copy_properties(old_document, (*names.DATES, names.DATE_MARK, names.DATE_COPY_MARK, names.DATE_OFFSET))
        fallback = document.get_text(names.DIGITIZED_DATES[0])
        if not fallback or (after.capture_time and fallback == after.capture_time.wall_time.isoformat()):
            document.copy_properties(old_document, names.DIGITIZED_DATES[:1])
    if current.location == before.location and is_revertible(*(state.altitude_m for state in states)):
        document.copy_properties(old_document, ALTITUDE_PROPERTIES)
    restored_values = {
        field: getattr(before, field)
        for field in PROPERTIES_BY_FIELD
        if is_revertible(*(getattr(state, field) for state in states))
    }
    if "caption" in restored_values and document.get_text(names.CAPTION_COPY) == current.caption:
        document.copy_properties(old_document, (names.CAPTION_COPY,))
    for field in restored_values:
        document.copy_properties(old_document, PROPERTIES_BY_FIELD[field])
    marks = [state.provenance for state in states]
    marked_fields = list(get_place_fields(current.provenance.place))
    for index, (name, *values) in enumerate(
        zip(names.PLACE, *(get_place_fields(state.place) for state in states), strict=True)
    ):
        if is_revertible(*values):
            document.copy_properties(old_document, (name,))
            marked_fields[index] = get_place_fields(before.provenance.place)[index]
    stored, current = read_stored_metadata(document, base), read_metadata(document, base)
    provenance = Provenance(
        _revert_paths(*(mark.place_tags for mark in marks)),
        _revert_paths(*(mark.content_tags for mark in marks)),
        _revert_paths(*(mark.removed_tags for mark in marks)),
        Place(*marked_fields),
        current.provenance.location_cleared,
    )
    keywords = _revert_paths(*(state.keywords for state in states))
    # A value in `old_document` may be a copy that the photo had already superseded.
    reverted = replace(current, keywords=keywords, provenance=provenance, **restored_values)
    write_metadata(document, stored, reverted, base, is_refresh=True)
    if baseline := Baseline(document):
        baseline.record_listed_keywords(document)
        baseline.write_mark(document)


def _revert_paths(
    before: tuple[TagPath, ...], after: tuple[TagPath, ...], current: tuple[TagPath, ...]
) -> tuple[TagPath, ...]:
    """Return `current` without the paths added from `before` to `after`, and with the removed ones restored."""
    added = set(after).difference(before)
    return tuple(
        dict.fromkeys(
            [*(path for path in current if path not in added), *(path for path in before if path not in after)]
        )
    )
