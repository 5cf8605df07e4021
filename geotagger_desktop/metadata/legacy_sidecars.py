"""Infers the baseline of a sidecar from version 0.1.0, which recorded none."""

from collections.abc import Sequence
from contextlib import suppress

from geotagger_desktop.metadata.listed_file import ListedFile
from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.baseline import (
    KEYWORD_KEY,
    PLACE_FIELDS,
    SEEDED_KEY,
    SIMPLE_FIELDS,
    Baseline,
    format_keyword,
)
from geotagger_desktop.metadata.xmp.document import TOOLKIT_NAME, XmpDocument
from geotagger_desktop.metadata.xmp.reading import get_place_fields, read_stored_metadata
from geotagger_desktop.metadata.xmp.synchronization import index_properties
from geotagger_desktop.model.metadata import Metadata


def infer_missing_baseline(listed_file: ListedFile, documents: Sequence[XmpDocument], base: Metadata) -> None:
    """Add a baseline to the file's only sidecar if only version 0.1.0 wrote it and the photo was modified later.

    `documents` are the parsed sidecars, which are changed in memory, and `base` is the photo's metadata.
    """
    if len(documents) != 1 or documents[0].toolkit != TOOLKIT_NAME or names.BASELINE_MARK in documents[0]:
        return
    with suppress(OSError):  # Without both timestamps there is no evidence of a later edit.
        if all(listed_file.path.stat().st_mtime_ns > path.stat().st_mtime_ns for path in listed_file.sidecars):
            _record_copied_values(documents[0], base)


def _record_copied_values(document: XmpDocument, base: Metadata) -> None:
    """Record as copies the values that version 0.1.0 could not edit. A caption may be the user's, so it is excluded."""
    stored, baseline = read_stored_metadata(document, base), Baseline(document)
    baseline.set_values(SEEDED_KEY, [""])
    for field in SIMPLE_FIELDS:
        if field != "caption" and (value := getattr(stored, field)):
            baseline.set_values(field, [str(value)])
    for key, (_, value) in index_properties(document).items():
        baseline.set_values(key, [value])
    # After the user moved or cleared the position, the photo's place names are outdated and must stay hidden.
    is_moved = stored.location != base.location
    copied_place = base.place if is_moved else stored.place.remove_matching(stored.provenance.place)
    for key, name in zip(PLACE_FIELDS, get_place_fields(copied_place), strict=True):
        baseline.set_values(key, filter(None, [name]))
    known_words = {path[-1].casefold() for path in (*stored.keywords, *stored.provenance.removed_tags)}
    baseline.set_values(
        KEYWORD_KEY, (format_keyword(path) for path in base.keywords if path[-1].casefold() in known_words)
    )
    baseline.record_listed_keywords(document)
    baseline.write_mark(document)
