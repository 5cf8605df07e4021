"""Merging of the clock corrections and notes of separately located trips."""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import replace

from geotagger_desktop.model.clock import ClockCorrection
from geotagger_desktop.model.estimates import GeolocationResult
from geotagger_desktop.model.explanations import Explanation, ExplanationKind, create_explanation

_KIND_ORDER = {kind: index for index, kind in enumerate(ExplanationKind)}


def merge_trip_results(results: Sequence[GeolocationResult], trip_count: int) -> GeolocationResult:
    """Return the distinct corrections and notes of `results`, without estimates.

    `trip_count` includes the trips that have no result yet. A track is reported as unused only if it is so in all.
    """
    corrections = _merge_corrections(correction for result in results for correction in result.clock_corrections)
    note_counts = Counter(note for result in results for note in dict.fromkeys(result.notes))
    notes, reset_count = [], 0
    for note, count in note_counts.items():
        if note.kind is ExplanationKind.CLOCK_RESET:
            reset_count += count * note.get_parameter("photo_count")
        elif note.kind is not ExplanationKind.TRACK_UNUSED or count == trip_count:
            notes.append(note)
    if reset_count:
        notes.append(create_explanation(ExplanationKind.CLOCK_RESET, photo_count=reset_count))
    return GeolocationResult({}, corrections, tuple(sorted(notes, key=_get_note_rank)))


def _merge_corrections(corrections: Iterable[ClockCorrection]) -> tuple[ClockCorrection, ...]:
    """Join equal corrections with all their UTC offsets. They are ordered by precedence, the user's first."""
    merged: dict[ClockCorrection, ClockCorrection] = {}
    for correction in corrections:
        if previous := merged.get(correction):
            correction = replace(previous, utc_offsets={**previous.utc_offsets, **correction.utc_offsets})
        merged[correction] = correction
    return tuple(sorted(merged.values(), key=lambda item: (not item.is_user_defined, item.base_shift is None)))


def _get_note_rank(note: Explanation) -> int:
    return _KIND_ORDER[note.kind]
