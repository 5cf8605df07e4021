"""Collections: a named set of photo ids, or a named saved query."""

from collections.abc import Sequence
from copy import replace
from dataclasses import dataclass

from geotagger_desktop.model.errors import FileFailure, GeotaggerError, NotFoundError
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.model.query import Query
from geotagger_desktop.model.text import format_count


@dataclass(frozen=True, slots=True)
class PhotoCollection:
    """A saved `query` or, if that is None, a set of `photo_ids`. Ids stay valid when files move."""

    name: str
    query: Query | None
    photo_ids: frozenset[PhotoId]

    @property
    def summary(self) -> str:
        return describe_query(self.query) if self.query else format_count(len(self.photo_ids), "picked photo")


@dataclass(frozen=True, slots=True)
class CollectionContents:
    """The available photos of a collection, ordered by path."""

    photos: Sequence[Photo]
    failures: Sequence[FileFailure]
    """Files that are offline, unreadable or stale copies."""
    notes: Sequence[str]


@dataclass(eq=False)
class CollectionNotFoundError(NotFoundError):
    """No collection has this name."""

    existing_names: Sequence[str]

    def __str__(self) -> str:
        return super().__str__() + (f"; there are: {', '.join(self.existing_names)}" if self.existing_names else "")


@dataclass(eq=False)
class QueryCollectionError(GeotaggerError):
    """Photos were added to or removed from a collection that is a saved query."""

    template = 'collection "{name}" is a saved filter, so photos cannot be added or removed'
    name: str


@dataclass(eq=False)
class PickedCollectionError(GeotaggerError):
    """A query was set on a collection that has photo ids."""

    template = 'collection "{name}" contains picked photos, so it cannot have a filter'
    name: str


class EmptyQueryError(GeotaggerError):
    """A query without any persistent condition was saved as a collection."""

    template = "a saved filter requires a tag, a place, dates, a map area, a camera or search text"


def drop_transient_fields(query: Query) -> Query:
    """Return `query` without `directory` and `status`, which are not saved in a collection."""
    return replace(query, directory="", status=None)


def describe_query(query: Query) -> str:
    """Return a phrase such as "all photos tagged boat, in Italy"."""
    conditions = {
        f'with the words "{query.text}"': query.text,
        f'with the phrase "{query.phrase}"': query.phrase,
        f"tagged {query.tag}": query.tag,
        f"in {query.place}": query.place,
        f"tagged {' > '.join(query.tag_path)} or below": query.tag_path,
        f"within {', '.join(filter(None, reversed(query.place_path)))}": query.place_path,
        f"from {query.first_day}": query.first_day,
        f"until {query.last_day}": query.last_day,
        f"taken with {query.camera}": query.camera,
        "inside a map area": query.bounds,
        f"rated {query.min_rating} or more": query.min_rating is not None,
        f"rated {query.max_rating} or less": query.max_rating is not None,
        f"labelled {query.label}": query.label,
        f"with the position {query.position}": query.position,
        "near a point": query.near,
        f"of the trip {query.trip}": query.trip,
        "from a fixed list": query.photo_ids is not None,
    }
    return "all photos " + ", ".join(phrase for phrase, value in conditions.items() if value)
