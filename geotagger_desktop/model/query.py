"""The criteria that select photos. `catalog.search` compiles them to SQL."""

from datetime import date
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct, field

from geotagger_desktop.model.location import Bounds
from geotagger_desktop.model.photo import PhotoId


class PhotoStatus(StrEnum):
    NO_POSITION = "no position"
    """Every photo without stored coordinates, whether or not it has an estimate."""
    ESTIMATED = "guessed"
    LOCATED = "located"
    UNSAVED = "unsaved"


class PositionFilter(StrEnum):
    MEASURED = "measured"
    USER = "user"
    ACCEPTED = "accepted"
    ESTIMATED = "guess"
    MISSING = "missing"
    """Every photo without stored coordinates, whether or not it has an estimate."""


class SortKey(StrEnum):
    """Ties are in order of capture time."""

    OLDEST = "date"
    NEWEST = "newest"
    NAME = "name"
    RATING = "rating"
    """The most stars first."""
    LABEL = "label"


class Circle(NamedTuple):
    lat: float
    lon: float
    radius_km: float


class Query(Struct, frozen=True, gc=False):
    """A photo matches if it meets every criterion that is set. Case and accents are ignored."""

    text: str = field(name="text", default="")
    """Each word must occur in the file name, directory name, caption, title, keywords, place, camera or date."""
    tag: str = field(name="tag", default="")
    """The name of a keyword or of one of its ancestors."""
    place: str = field(name="place", default="")
    """Comma-separated names, each of which must be one of the photo's place names."""
    first_day: date | None = field(name="first_day", default=None)
    last_day: date | None = field(name="last_day", default=None)
    camera: str = field(name="camera", default="")
    """A camera's exact name, or else a part of one."""
    bounds: Bounds | None = field(name="area", default=None)
    status: PhotoStatus | None = field(name="state", default=None)
    directory: str = field(name="folder", default="")
    """An absolute path. Subdirectories are included."""
    min_rating: int | None = field(name="min_rating", default=None)
    """0 excludes only the rejected photos."""
    max_rating: int | None = field(name="max_rating", default=None)
    """-1 selects only the rejected photos."""
    label: str = field(name="label", default="")
    position: PositionFilter | None = field(name="position", default=None)
    near: Circle | None = field(name="near", default=None)
    trip: str = field(name="trip", default="")
    """The name of one of the library's trips, or a part of it that no other trip has."""
    place_path: tuple[str, ...] = field(name="place_path", default=())
    """A prefix of a place's exact country, region, city and sublocation. A missing name is an empty string."""
    tag_path: tuple[str, ...] = field(name="tag_path", default=())
    """The exact path of a keyword or of one of its ancestors."""
    photo_ids: frozenset[PhotoId] | None = field(name="photo_ids", default=None)
    """If set, only these photos can match."""
    phrase: str = field(name="phrase", default="")
    """Like `text`, but the words must occur in sequence."""
    place_ids: frozenset[int] | None = field(name="place_ids", default=None)
    """Rows of the catalog's `places` table. It is set only when `place` is resolved, and is never stored."""
    any_of: tuple[Query, ...] = field(name="any_of", default=())
    """If not empty, a photo must also match one of these. Their `place` and `trip` are not resolved."""

    def __bool__(self) -> bool:
        return self != Query()
