"""The trips that a library's photos fall into, and the user's corrections of them."""

from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar

from msgspec import Struct, field

from geotagger_desktop.model.arrays import IntArray
from geotagger_desktop.model.location import Point


@dataclass(frozen=True, slots=True, eq=False)
class Trip:
    name: str
    start_time: datetime
    end_time: datetime
    """Local times, after clock corrections."""
    photo_ids: IntArray
    """In chronological order. Photos that were taken at home meanwhile are not among them."""
    unreviewed_count: int
    """The photos whose position is missing or only estimated."""
    countries: tuple[str, ...]
    """In the order in which they were first visited."""
    center: Point | None
    """The position of its largest stop."""


class TripSettings(Struct, frozen=True):
    """Corrections refer to times, so they hold when photos are added, moved or removed."""

    SECTION: ClassVar[str] = "trips"

    split_times: tuple[datetime, ...] = field(name="split_times", default=())
    """A trip begins with the first stop at or after each of these."""
    merged_intervals: tuple[tuple[datetime, datetime], ...] = field(name="merged_intervals", default=())
    """Each is one trip, apart from `split_times` inside it."""
    names: tuple[tuple[datetime, str], ...] = field(name="names", default=())
    """Each names the trip that contains the time."""
