"""A photo as a workspace presents it."""

from collections.abc import Iterable

from msgspec import Struct

from geotagger_desktop.model.estimates import LocationEstimate
from geotagger_desktop.model.location import Location, Place
from geotagger_desktop.model.metadata import EMPTY_PLACE, Metadata
from geotagger_desktop.model.photo import Photo, PhotoId


def get_accepted_region(metadata: Metadata) -> Place | None:
    """Return the place fields written by accepting a wide estimate, or None.

    They are recognised as automatic place fields, no finer than a region, on a photo without coordinates.
    """
    if metadata.location:
        return None
    place = metadata.provenance.place
    return None if place.city or place.sublocation else place or None


def needs_estimate(metadata: Metadata) -> bool:
    """Return True unless the photo has a position or an accepted region, or the user has cleared its position."""
    return not (metadata.location or metadata.provenance.location_cleared or get_accepted_region(metadata))


class PhotoState(Struct, frozen=True, gc=False):
    """A photo with its estimate and its place names."""

    photo: Photo
    """Its metadata includes the pending edits."""
    estimate: LocationEstimate | None = None
    has_pending_edits: bool = False
    place: Place = EMPTY_PLACE
    """The names that the user typed, completed from the position or the estimate."""

    @property
    def id(self) -> PhotoId:
        return self.photo.id

    @property
    def location(self) -> Location | None:
        """The stored position, or else the estimated one."""
        return self.photo.metadata.location or (self.estimate.location if self.estimate else None)


def get_max_radius_95_km(states: Iterable[PhotoState]) -> float:
    """Return the largest 95% radius among the estimates of `states`, or 0 if there is none."""
    return max((state.estimate.radius_95_km for state in states if state.estimate), default=0.0)
