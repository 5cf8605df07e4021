"""The changes that saving the pending edits would write."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from geotagger_desktop.model.coordinates import format_position
from geotagger_desktop.model.edits import Edit
from geotagger_desktop.model.metadata import REJECTED, Metadata
from geotagger_desktop.model.photo import Photo
from geotagger_desktop.model.text import format_count

_EMPTY_VALUE_TEXT = "none"
_SIMPLE_CHANGES: dict[str, tuple[str, Callable[[Any], str]]] = {
    "caption": ("caption changed", str),
    "title": ("title changed", str),
    "rating": ("rating changed", lambda rating: "rejected" if rating == REJECTED else format_count(rating, "star")),
    "label": ("label changed", str),
    "creator": ("creator changed", str),
    "copyright": ("copyright changed", str),
    "altitude_m": ("altitude changed", "{:g} m".format),
    "capture_time": ("date changed", lambda capture_time: capture_time.iso_text.replace("T", " ")),
}
"""The description of a change to each field of `Metadata`, and the function that formats its value."""


@dataclass(frozen=True, slots=True)
class PlannedChange:
    photo: Photo
    """The saved version."""
    edits: tuple[Edit, ...]
    new_metadata: Metadata

    @property
    def changed_fields(self) -> list[str]:
        """A short description of each difference."""
        return list(self.list_changed_values())

    def list_changed_values(self) -> dict[str, list[str]]:
        """Return the tags, places and other values that are written or removed, by the items of `changed_fields`."""
        before, after = self.photo.metadata, self.new_metadata
        changes: dict[str, list[str]] = {}
        if after.location and after.location != before.location:
            changes["position set"] = [str(after.place) or format_position(after.location.point)]
        elif before.location and not after.location:
            changes["position cleared"] = []
        for description, source, other in (("tags added", after, before), ("tags removed", before, after)):
            if paths := [path for path in source.keywords if path not in other.keywords]:
                changes[description] = list(dict.fromkeys(path[-1] for path in paths))
        if after.place != before.place and "position set" not in changes:
            changes["place names changed"] = [str(after.place) or _EMPTY_VALUE_TEXT]
        for field, (description, format_value) in _SIMPLE_CHANGES.items():
            if (value := getattr(after, field)) != getattr(before, field):
                changes[description] = [_EMPTY_VALUE_TEXT if value is None else format_value(value)]
        return changes or {"choices remembered": []}


@dataclass(slots=True)
class ChangeGroup:
    """The photos that have one kind of change."""

    photo_count: int
    value_counts: Counter[str]


@dataclass(frozen=True)
class SavePlan:
    changes: tuple[PlannedChange, ...]

    @property
    def file_count(self) -> int:
        return sum(len(change.photo.files) for change in self.changes)

    @cached_property
    def groups(self) -> dict[str, ChangeGroup]:
        """The photo count and the values of each kind of change."""
        groups: dict[str, ChangeGroup] = defaultdict(lambda: ChangeGroup(0, Counter()))
        for change in self.changes:
            for description, values in change.list_changed_values().items():
                groups[description].photo_count += 1
                groups[description].value_counts.update(values)
        return dict(groups)

    @property
    def summary(self) -> dict[str, int]:
        """The number of photos with each kind of change."""
        return {description: group.photo_count for description, group in self.groups.items()}
