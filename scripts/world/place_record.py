"""The mutable record of a place while the gazetteer is built."""

import zlib
from dataclasses import dataclass, field

from geotagger_desktop.geo.place_table import PlaceKind


@dataclass(eq=False, slots=True)
class PlaceRecord:
    id: int
    kind: PlaceKind
    name: str
    lat: float = 0
    lon: float = 0
    radius_km: float = 0
    population: int = 0
    other_names: list[str] = field(default_factory=list)
    primary_aliases: list[str] = field(default_factory=list)
    """Alternate names that rank like the primary name."""
    town: PlaceRecord | None = None
    region: PlaceRecord | None = None
    country: PlaceRecord | None = None
    code: str = ""
    photo_count: float = 0
    equivalent_population: float = 0
    """The population of an equally well-known town, used for places without inhabitants."""
    core_km: float = -1
    """For a landmark, the distance within which reverse geocoding returns it."""

    def rename(self, name: str, primary_aliases: list[str]) -> None:
        self.primary_aliases += [self.name, *primary_aliases]
        self.name = name or self.name


def compute_place_id(key: str) -> int:
    """Return a stable id for a place without a GeoNames id. Bit 31 is set, so the two cannot collide."""
    return 2**31 | zlib.crc32(key.encode())
