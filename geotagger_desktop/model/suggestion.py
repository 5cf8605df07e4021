"""Suggested keywords."""

from dataclasses import dataclass
from enum import StrEnum

from geotagger_desktop.model.metadata import TagPath


class TagKind(StrEnum):
    PLACE = "place"
    CONTENT = "content"
    COMMUNITY = "community"
    PERSONAL = "personal"


@dataclass(frozen=True, slots=True)
class TagSuggestion:
    path: TagPath
    score: float
    """The probability that the keyword is correct."""
    kind: TagKind
    is_selected: bool
    """Whether an automatic write adds it. An estimate that was not accepted never selects a keyword."""

    @property
    def tag(self) -> str:
        return self.path[-1]
