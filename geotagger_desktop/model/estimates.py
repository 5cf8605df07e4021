"""Position estimates, and the result of locating a set of photos."""

from collections.abc import Mapping
from copy import replace
from dataclasses import dataclass, field
from enum import StrEnum

from msgspec import Struct

from geotagger_desktop.model.clock import ClockCorrection
from geotagger_desktop.model.explanations import Explanation
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.photo import PhotoId


class EvidenceKind(StrEnum):
    """A source of evidence that locating may use."""

    TRACK = "track"
    TIME = "time"
    TEXT = "text"
    PIXELS = "pixels"


class LocationCandidate(Struct, frozen=True, gc=False):
    """An alternative to an estimate, with the probability that the photo was taken there."""

    location: Location
    probability: float


class LocationEstimate(Struct, frozen=True, gc=False):
    """The estimated position of a photo that has none. It is not written to a file unless it is accepted."""

    location: Location
    radius_95_km: float
    """The distance from `location` that holds 95% of the probability."""
    alternatives: tuple[LocationCandidate, ...] = ()

    @property
    def accepted_location(self) -> Location:
        return replace(self.location, origin=LocationOrigin.ACCEPTED)


@dataclass(frozen=True, slots=True)
class GeolocationResult:
    estimates: Mapping[PhotoId, LocationEstimate] = field(default_factory=dict)
    clock_corrections: tuple[ClockCorrection, ...] = ()
    """The corrections that were applied: the user's, then the estimated ones."""
    notes: tuple[Explanation, ...] = ()
    """Assumptions and warnings, such as the time zone in which a track was matched."""
