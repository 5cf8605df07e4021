"""The edits of a photo. An edit states an intent, so it also applies to a sidecar that has changed since."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Self

from msgspec import Struct, field

from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.location import Location
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.suggestion import TagKind, TagSuggestion

_POSITION_TAG_KINDS = (TagKind.PLACE, TagKind.COMMUNITY)


class SetLocation(Struct, frozen=True, gc=False):
    """Set the position.

    A location of origin `ACCEPTED` only fills a missing position. A wide estimate stores the region and country that it
    supports, and no coordinates.
    """

    location: Location = field(name="location")
    altitude_m: float | None = field(name="altitude_m", default=None)
    """A track's altitude at `location`. It is stored only if the photo had neither a position nor an altitude."""


class ClearLocation(Struct, frozen=True, gc=False):
    """Remove the position, and stop it from being estimated."""


class AddTags(Struct, frozen=True, gc=False):
    """Add keywords. An automatic keyword that is added again becomes a user keyword."""

    paths: tuple[TagPath, ...] = field(name="paths")


class RemoveTags(Struct, frozen=True, gc=False):
    """Remove keywords, and stop them from being suggested. A path of one name matches that keyword under any parent."""

    paths: tuple[TagPath, ...] = field(name="paths")


class RenameTag(Struct, frozen=True, gc=False):
    """Rename a keyword and its descendants, merging them into `new_path` where that exists."""

    old_path: TagPath = field(name="old")
    new_path: TagPath = field(name="new")


class ApplySuggestions(Struct, frozen=True, gc=False):
    """Add automatic keywords, and fill the place fields that are empty or automatic."""

    place_tags: tuple[TagPath, ...] = field(name="place_tags", default=())
    content_tags: tuple[TagPath, ...] = field(name="content_tags", default=())
    location: Location | None = field(name="location", default=None)
    """The position that `place_tags` were chosen for. If it is None, they are added at any position."""

    @classmethod
    def from_suggestions(cls, suggestions: Sequence[TagSuggestion], location: Location | None = None) -> Self:
        selected = [suggestion for suggestion in suggestions if suggestion.is_selected]
        place_tags = tuple(suggestion.path for suggestion in selected if suggestion.kind in _POSITION_TAG_KINDS)
        content_tags = tuple(suggestion.path for suggestion in selected if suggestion.kind not in _POSITION_TAG_KINDS)
        return cls(place_tags, content_tags, location if place_tags else None)


class RemoveAutomaticMetadata(Struct, frozen=True, gc=False):
    """Remove the automatic keywords and place fields."""


class SetCaption(Struct, frozen=True, gc=False):
    """Set the caption. Empty text removes it."""

    text: str = field(name="text")


class SetCaptureTime(Struct, frozen=True, gc=False):
    """Replace the capture time. The stored UTC offset is kept if `capture_time` has none."""

    capture_time: CaptureTime = field(name="taken")


class ShiftTime(Struct, frozen=True, gc=False):
    """Add `shift` to a capture time that has a time of day."""

    shift: timedelta = field(name="shift")


class SetTimeZone(Struct, frozen=True, gc=False):
    """Set the UTC offset from an IANA name or an offset such as +02:00.

    The wall-clock time stays. If the file records only UTC, the instant stays instead.
    """

    time_zone: str = field(name="zone")


class SetRating(Struct, frozen=True, gc=False):
    """Set 0 to 5 stars, or -1 to reject the photo."""

    rating: int = field(name="rating")


class SetLabel(Struct, frozen=True, gc=False):
    """Set the colour label. Empty text removes it."""

    label: str = field(name="label")


class SetTitle(Struct, frozen=True, gc=False):
    """Set the title. Empty text removes it."""

    text: str = field(name="text")


class SetCreator(Struct, frozen=True, gc=False):
    """Set the creator. Empty text removes it."""

    text: str = field(name="text")


class SetCopyright(Struct, frozen=True, gc=False):
    """Set the copyright notice. Empty text removes it."""

    text: str = field(name="text")


class SetCity(Struct, frozen=True, gc=False):
    """Replace the city. Empty text restores the automatic name."""

    name: str = field(name="name")


class SetSublocation(Struct, frozen=True, gc=False):
    """Replace the sublocation. Empty text restores the automatic name."""

    name: str = field(name="name")


class SetAltitude(Struct, frozen=True, gc=False):
    """Set the altitude above sea level. None removes it."""

    altitude_m: float | None = field(name="altitude_m")


Edit = (
    SetLocation
    | ClearLocation
    | AddTags
    | RemoveTags
    | RenameTag
    | ApplySuggestions
    | RemoveAutomaticMetadata
    | SetCaption
    | SetCaptureTime
    | ShiftTime
    | SetTimeZone
    | SetRating
    | SetLabel
    | SetTitle
    | SetCreator
    | SetCopyright
    | SetCity
    | SetSublocation
    | SetAltitude
)
