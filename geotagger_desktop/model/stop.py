"""A stop: the unit in which the user reviews positions."""

from dataclasses import dataclass
from datetime import datetime

from geotagger_desktop.model.capture_time import TimePrecision
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.photo import PhotoId


@dataclass(frozen=True, slots=True)
class Stop:
    """Photos captured at one spot in one interval, in chronological order."""

    photo_ids: tuple[PhotoId, ...]
    representative_id: PhotoId
    """The photo that has `location`."""
    location: Location | None
    """The location of median radius: among the estimates if there is any, else among the stored positions."""
    start_time: datetime | None
    end_time: datetime | None
    """Local times, after clock corrections."""
    precision: TimePrecision = TimePrecision.SECOND
    radius_95_km: float = 0.0
    """The largest 95% radius among its estimates."""
    is_settled: bool = True
    """Whether none of its photos awaits a decision about its position."""
    title: str = ""

    @property
    def is_estimated(self) -> bool:
        return self.location is not None and self.location.origin is LocationOrigin.ESTIMATED
