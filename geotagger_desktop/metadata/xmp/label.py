"""Reads and writes the color label.

Every program reads `xmp:Label`, but darktable writes only its own list, and digiKam prefers its own number. A mark
records the value that was written to all of them, so the property that differs from it has the newer value.
"""

from collections.abc import Mapping
from typing import NamedTuple

from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.model.metadata import COLOR_LABELS, normalize_label

_DARKTABLE_LABELS, _DARKTABLE_VERSION = names.DARKTABLE + "colorlabels", names.DARKTABLE + "xmp_version"
_DIGIKAM_LABEL = names.DIGIKAM + "ColorLabel"
_ADOBE_COLOR = names.PHOTOSHOP + "LabelColor"
LABEL_PROPERTIES = (names.LABEL, names.LABEL_MARK, _DARKTABLE_LABELS, _DIGIKAM_LABEL, _ADOBE_COLOR)

_DARKTABLE_CODES = {label: str(code) for code, label in enumerate(COLOR_LABELS)}
_DIGIKAM_CODES = {
    label: str(code)
    for code, label in enumerate(("Red", "Orange", "Yellow", "Green", "Blue", "Purple", "Gray", "Black", "White"), 1)
}


class _Candidate(NamedTuple):
    label: str | None
    written_label: str | None
    """What the property held after the last write, which is None for a label that it cannot express."""


def read_label(document: XmpDocument, base_label: str | None, *, embedded: bool) -> str | None:
    """Return the label in `document`, or `base_label` if it has none. An empty label in a sidecar hides that."""
    if document.property_names.isdisjoint(LABEL_PROPERTIES):
        return base_label
    has_mark, marked_label = names.LABEL_MARK in document, document.get_text(names.LABEL_MARK)
    text = _read_label_text(document, marked_label)
    candidates = [
        _Candidate(
            _decode_label(document.get_items(name), codes, text), marked_label if marked_label in codes else None
        )
        for name, codes in ((_DARKTABLE_LABELS, _DARKTABLE_CODES), (_DIGIKAM_LABEL, _DIGIKAM_CODES))
        # darktable omits an empty list.
        if name in document or (name == _DARKTABLE_LABELS and has_mark and _DARKTABLE_VERSION in document)
    ]
    # darktable and digiKam serialize with Exiv2. After any other program, `xmp:Label` is the most recent.
    candidates.insert(len(candidates) if "Exiv2" in document.toolkit else 0, _Candidate(text, marked_label))
    label = next((label for label, written_label in candidates if label != written_label), marked_label)
    return label or (base_label if embedded else None)


def write_label(document: XmpDocument, label: str | None, base_label: str | None) -> None:
    """Write `label` to `xmp:Label`, and to the property of each program that has written `document`."""
    document.set_text(names.LABEL, label or ("" if base_label else None))
    document.set_text(names.LABEL_MARK, label or "")
    is_read_by_darktable = _DARKTABLE_LABELS in document or _DARKTABLE_VERSION in document
    document.remove_properties(_DARKTABLE_LABELS, _ADOBE_COLOR)
    if is_read_by_darktable and label in _DARKTABLE_CODES:
        document.add_items(_DARKTABLE_LABELS, "Seq", [_DARKTABLE_CODES[label]])
    if _DIGIKAM_LABEL in document:
        document.set_text(_DIGIKAM_LABEL, _DIGIKAM_CODES.get(label or "", "0"))


def _read_label_text(document: XmpDocument, marked_label: str | None) -> str | None:
    """Return `xmp:Label`, or the color that Adobe's programs store beside a translated or custom name."""
    label = normalize_label(document.get_text(names.LABEL))
    color = normalize_label(document.get_text(_ADOBE_COLOR))
    return color if label not in (None, marked_label, *COLOR_LABELS) and color in COLOR_LABELS else label


def _decode_label(stored_codes: list[str], codes: Mapping[str, str], known_label: str | None) -> str | None:
    """Return the label for `stored_codes`. Of several labels, `known_label` is preferred."""
    labels = [label for label, code in codes.items() if code in stored_codes]
    return known_label if known_label in labels else next(iter(labels), None)
