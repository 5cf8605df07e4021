"""A photo's editable metadata, merged from its file and its sidecars.

The `name` and the default of each field are part of the stored formats, and never change.
"""

from collections.abc import Iterable

from msgspec import Struct, field

from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.location import Location, Place

TagPath = tuple[str, ...]
"""A keyword with its parents, root first: ("Places", "Italy", "Venice")."""

EMPTY_PLACE = Place()
REJECTED, MAX_RATING = -1, 5
MIN_ALTITUDE_M, MAX_ALTITUDE_M = -11_000, 500_000
COLOR_LABELS = ("Red", "Yellow", "Green", "Blue", "Purple")


def normalize_label(text: str | None) -> str | None:
    """Return `text` with a color's name in its standard case. Some programs write "None" for no label."""
    if not text or text.title() == "None":
        return None
    return text.title() if text.title() in COLOR_LABELS else text


def split_creators(text: str | None) -> list[str]:
    """Return the names in `text`, which are separated by semicolons as in EXIF's `Artist`."""
    return [name for part in (text or "").split(";") if (name := part.strip())]


def join_creators(texts: Iterable[str]) -> str | None:
    """Return the names in `texts` as a value of `Metadata.creator`."""
    return "; ".join([name for text in texts for name in split_creators(text)]) or None


class Provenance(Struct, frozen=True, gc=False, omit_defaults=True):
    """Which values were written automatically. A value that another program has changed is no longer listed."""

    place_tags: tuple[TagPath, ...] = field(name="place_tags", default=())
    """Automatic keywords derived from the position; they are removed with it."""
    content_tags: tuple[TagPath, ...] = field(name="content_tags", default=())
    """All other automatic keywords."""
    removed_tags: tuple[TagPath, ...] = field(name="removed_tags", default=())
    """Keywords that the user removed or rejected."""
    place: Place = field(name="place", default=EMPTY_PLACE)
    """The automatic place fields."""
    location_cleared: bool = field(name="location_cleared", default=False)


EMPTY_PROVENANCE = Provenance()


class Metadata(Struct, frozen=True, gc=False, omit_defaults=True):
    location: Location | None = field(name="location", default=None)
    capture_time: CaptureTime | None = field(name="taken", default=None)
    keywords: tuple[TagPath, ...] = field(name="keywords", default=())
    caption: str | None = field(name="caption", default=None)
    title: str | None = field(name="title", default=None)
    place: Place = field(name="place", default=EMPTY_PLACE)
    provenance: Provenance = field(name="provenance", default=EMPTY_PROVENANCE)
    rating: int = field(name="rating", default=0)
    """0 to `MAX_RATING` stars, or `REJECTED`."""
    label: str | None = field(name="label", default=None)
    """The colour label. Other programs may use names outside `COLOR_LABELS`."""
    creator: str | None = field(name="creator", default=None)
    """Several names are separated by "; "."""
    copyright: str | None = field(name="copyright", default=None)
    altitude_m: float | None = field(name="altitude_m", default=None)
    """Above sea level, rounded to 0.1 m."""

    @property
    def flat_keywords(self) -> tuple[str, ...]:
        """The distinct leaf names of `keywords`."""
        return tuple(dict.fromkeys(path[-1] for path in self.keywords))

    @property
    def user_keywords(self) -> tuple[TagPath, ...]:
        """The keywords that are not automatic. Only these are evidence."""
        automatic_paths = {*self.provenance.place_tags, *self.provenance.content_tags}
        return tuple(path for path in self.keywords if path not in automatic_paths)
