"""The input and the output of every source of tags."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

from geotagger_desktop.model.arrays import Descriptors, FloatArray
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.photo import Photo
from geotagger_desktop.model.suggestion import TagKind

SELECTION_THRESHOLD = 0.8
"""The minimum probability of a selected tag."""
SUGGESTION_THRESHOLD = 0.3
"""The minimum probability of a suggested content label or landmark."""


class TaggingInput(NamedTuple):
    """A photo with the position and the features to tag it by."""

    photo: Photo
    location: Location | None
    descriptors: Descriptors
    embedding: FloatArray | None
    """The unit image embedding; for a burst frame, the pooled embedding of the burst."""
    rank_factors: Mapping[Concept, float] = MappingProxyType({})
    """What the rank weights of content labels are multiplied by; see `trip_frequency`."""

    @property
    def has_estimated_location(self) -> bool:
        return self.location is not None and self.location.origin is LocationOrigin.ESTIMATED


@dataclass(frozen=True, slots=True, eq=False)
class Concept:
    """A label, heading, place or user keyword, before it is mapped into the user's tree. Instances are interned."""

    name: str
    parent: Concept | None = None
    synonyms: tuple[str, ...] = ()
    gazetteer_row: int | None = None
    """Set only for a place."""
    user_path: TagPath = ()
    """Set only for one of the user's keywords."""

    @property
    def ancestors(self) -> tuple[Concept, ...]:
        """The ancestors from the parent to the root."""
        return (self.parent, *self.parent.ancestors) if self.parent else ()


class TagCandidate(NamedTuple):
    """One source's proposal of a concept for a photo."""

    concept: Concept
    kind: TagKind
    probability: float
    rank_weight: float
    """How often users type such a tag where it is correct. It affects only the order of the suggestions."""
    selection_probability: float
    """The probability without an estimated position's contribution; 0 for a tag that must never be selected."""
