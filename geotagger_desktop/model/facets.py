"""Aggregates over a set of photos."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from geotagger_desktop.model.location import LocationOrigin
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.query import PhotoStatus


@dataclass(frozen=True, slots=True)
class FacetCounts:
    """The values that a set of photos can be filtered by."""

    statuses: Counter[PhotoStatus] = field(default_factory=Counter)
    """The number of photos that a query for each status matches."""
    origins: Counter[LocationOrigin | None] = field(default_factory=Counter)
    directories: Counter[str] = field(default_factory=Counter)
    """The number of photos directly in each directory, by absolute path."""
    cameras: tuple[str, ...] = ()
    keywords: tuple[TagPath, ...] = ()
    place_names: tuple[str, ...] = ()
    place_paths: Counter[tuple[str, ...]] = field(default_factory=Counter)
    """The number of photos that each `Query.place_path` matches. No path ends with an empty name."""


class KeywordCount(NamedTuple):
    photo_count: int
    """The photos that have the keyword or a descendant of it."""
    automatic_count: int
    """Those of them on which no user applied it."""
