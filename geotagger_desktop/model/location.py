"""Positions, their uncertainty and their place names."""

from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import astuple

from geotagger_desktop.model.explanations import Explanation

MAX_ESTIMATE_RADIUS_KM = 100
"""The largest `radius_km` at which an accepted estimate is stored as coordinates."""


class Point(NamedTuple):
    """WGS 84 coordinates in degrees."""

    lat: float
    lon: float


class Bounds(NamedTuple):
    """A bounding box in degrees. It crosses the antimeridian if `west` is greater than `east`."""

    south: float
    west: float
    north: float
    east: float

    def contains(self, point: Point) -> bool:
        if not self.south <= point.lat <= self.north:
            return False
        if self.west <= self.east:
            return self.west <= point.lon <= self.east
        return point.lon >= self.west or point.lon <= self.east


class LocationOrigin(StrEnum):
    MEASURED = "measured"
    USER = "user"
    ACCEPTED = "accepted"
    ESTIMATED = "guess"


class Location(Struct, frozen=True, gc=False, omit_defaults=True):
    """A position in degrees, with its origin and uncertainty.

    `radius_km` contains the true position with probability 0.8. It is 0 for a GPS fix or a position set on the map.
    """

    lat: float = field(name="lat")
    lon: float = field(name="lon")
    origin: LocationOrigin = field(name="origin")
    radius_km: float = field(name="radius_km", default=0.0)
    reason: Explanation | str | None = field(name="reason", default=None)

    @property
    def point(self) -> Point:
        return Point(self.lat, self.lon)

    @property
    def is_evidence(self) -> bool:
        """Whether the position may be used to estimate others. An estimate may not, even once it is accepted."""
        return self.origin in (LocationOrigin.MEASURED, LocationOrigin.USER)

    @property
    def is_wide_estimate(self) -> bool:
        """Whether this is an estimate too uncertain to store as coordinates. Other programs ignore the radius."""
        return not self.is_evidence and self.radius_km > MAX_ESTIMATE_RADIUS_KM


class Place(Struct, frozen=True, gc=False, omit_defaults=True):
    """Place names from finest to coarsest. Those finer than a position's radius allows are None."""

    sublocation: str | None = field(name="sublocation", default=None)
    city: str | None = field(name="city", default=None)
    region: str | None = field(name="region", default=None)
    country: str | None = field(name="country", default=None)
    country_code: str | None = field(name="country_code", default=None)

    @property
    def names(self) -> tuple[str, ...]:
        """The distinct names, finest first."""
        return tuple(dict.fromkeys(filter(None, (self.sublocation, self.city, self.region, self.country))))

    def merge_missing(self, other: Place) -> Place:
        """Return this place with its empty fields filled from `other`."""
        if not self:
            return other
        return Place(
            self.sublocation or other.sublocation,
            self.city or other.city,
            self.region or other.region,
            self.country or other.country,
            self.country_code or other.country_code,
        )

    def remove_matching(self, other: Place) -> Place:
        """Return this place without the fields that equal those of `other`."""
        pairs = zip(astuple(self), astuple(other), strict=True)
        return Place(*(None if name == other_name else name for name, other_name in pairs))

    def __bool__(self) -> bool:
        return bool(self.names or self.country_code)

    def __str__(self) -> str:
        return ", ".join(self.names)


class NamedPlace(Struct, frozen=True, gc=False):
    """A search result or a saved place. `radius_km` is its extent."""

    name: str = field(name="name")
    lat: float = field(name="lat")
    lon: float = field(name="lon")
    radius_km: float = field(name="radius_km", default=0.0)
    context: str = field(name="context", default="")

    @property
    def location(self) -> Location:
        return Location(self.lat, self.lon, LocationOrigin.USER, self.radius_km, f"placed at {self.name}")


def format_distance(km: float) -> str:
    """Return a distance in metres or kilometres, rounded to two significant digits."""
    rounded = float(f"{km:.2g}")
    return f"{rounded * 1000:.0f} m" if rounded < 1 else f"{rounded:,g} km"
