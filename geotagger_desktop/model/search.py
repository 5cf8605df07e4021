"""How a search text was parsed, and what it found."""

from collections.abc import Iterable
from copy import replace
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.query import Query

MAX_TEXT_LENGTH = 300


class TermKind(StrEnum):
    DESCRIPTION = "description"
    WORDS = "words"
    """Text that must occur in the metadata."""
    PLACE = "place"
    DATE = "date"
    RATING = "rating"
    LABEL = "label"


@dataclass(frozen=True, slots=True)
class SearchTerm:
    """One part of a search text."""

    kind: TermKind
    value: str
    spans: tuple[tuple[int, int], ...]
    """The half-open character ranges of the text that it was parsed from."""
    query: Query = Query()  # noqa: RUF009
    """Its criterion. A description has none."""
    fallbacks: tuple[Query, ...] = ()
    """Other ways to match, such as a place's name in the directory of a photo without a position."""

    def remove_from(self, text: str) -> str:
        """Return the search text without this term."""
        for start, end in sorted(self.spans, reverse=True):
            text = text[:start] + text[end:]
        return " ".join(text.split())


@dataclass(frozen=True, slots=True, eq=False)
class SearchResult:
    photo_ids: IntArray
    """Shape (photo count,)."""
    scores: FloatArray | None = None
    """The relevance of each photo, or None if the search is not ranked. Only one search's scores are comparable."""
    terms: tuple[SearchTerm, ...] = ()
    needs_model: bool = False
    """Whether a description was matched only as words, because the text encoder is not installed."""
    unanalyzed_count: int = 0
    """The photos that pass the filters of a ranked search, but have no embedding."""

    def __len__(self) -> int:
        return len(self.photo_ids)

    def select(self, photo_ids: Iterable[int]) -> SearchResult:
        """Return the result with only `photo_ids`, all of which it must contain, in their order."""
        selected_ids = np.fromiter(photo_ids, np.int64)
        if self.scores is None:
            return replace(self, photo_ids=selected_ids)
        order = np.argsort(self.photo_ids)
        indexes = order[np.searchsorted(self.photo_ids, selected_ids, sorter=order)]
        return replace(self, photo_ids=selected_ids, scores=self.scores[indexes])


def describe_term(term: SearchTerm) -> str:
    """Return a phrase such as "Place: Sydney"."""
    return f"{term.kind.capitalize()}: {term.value}"
