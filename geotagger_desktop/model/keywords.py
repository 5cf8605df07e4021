"""The user's keywords: list entries, feedback on tags, and the rules for naming suggestions.

`KeywordEntry`, `TagFeedback` and `KeywordSettings` are stored as JSON in the user store.
"""

from enum import StrEnum
from typing import ClassVar, NamedTuple, Self

from msgspec import Struct, field

from geotagger_desktop.model.metadata import Metadata, TagPath
from geotagger_desktop.model.photo import Photo

DEFAULT_PLACE_ROOT = ("Places",)
UNKNOWN_WORD_TEMPLATE = (
    '"{word}" is not one of our words or places. The rule will hold if a pack or your own photos offer it.'
)


class KeywordEntry(Struct, frozen=True, gc=False):
    """A keyword with the attributes that a Lightroom keyword list gives it."""

    path: TagPath = field(name="path")
    synonyms: tuple[str, ...] = field(name="synonyms", default=())
    is_exported: bool = field(name="exported", default=True)
    is_person: bool = field(name="person", default=False)


class TagFeedback(NamedTuple):
    """The keywords that the user applied to one photo and removed from it. It is stored as an array, in this order."""

    applied_paths: tuple[TagPath, ...] = ()
    removed_paths: tuple[TagPath, ...] = ()

    @classmethod
    def from_metadata(cls, metadata: Metadata) -> Self:
        """Return the feedback in `metadata`. Automatic tags are not feedback."""
        return cls(metadata.user_keywords if metadata.keywords else (), metadata.provenance.removed_tags)


EMPTY_FEEDBACK = TagFeedback()


class PlaceDepth(StrEnum):
    """The finest administrative level that becomes a place tag, from coarse to fine."""

    NONE = "none"
    COUNTRY = "country"
    REGION = "region"
    CITY = "city"
    LANDMARK = "landmark"

    def includes_level(self, level: PlaceDepth) -> bool:
        """Return True if places of `level` are tagged at this depth."""
        levels = list(PlaceDepth)
        return levels.index(self) >= levels.index(level)


class KeywordSettings(Struct, frozen=True, gc=False):
    """Rules for naming suggestions. A word matches the vocabulary label, heading or place with any such spelling."""

    SECTION: ClassVar[str] = "keywords"

    mappings: tuple[tuple[str, TagPath], ...] = field(name="mapped", default=())
    """Pairs of a word and the keyword that is suggested instead."""
    blocked_words: tuple[str, ...] = field(name="blocked", default=())
    place_root: TagPath | None = field(name="place_root", default=None)
    """The parent of country tags. If None, it is inferred from the user's keywords."""
    place_depth: PlaceDepth = field(name="place_depth", default=PlaceDepth.LANDMARK)

    @property
    def rules(self) -> list[tuple[str, TagPath]]:
        """The mappings and the blocked words, sorted by word. A blocked word has an empty path."""
        rules = [*self.mappings, *((word, ()) for word in self.blocked_words)]
        return sorted(rules, key=lambda rule: rule[0].casefold())


class TagReviewItem(NamedTuple):
    """A photo that has the tag under review."""

    photo: Photo
    paths: tuple[TagPath, ...]
    """The photo's keywords that equal the tag or descend from it."""
    score: float | None
    """The tag's current probability: None if the user applied it, and 0 if it would no longer be suggested."""
