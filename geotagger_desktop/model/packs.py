"""The values that front ends exchange with the pack service."""

from collections.abc import Sequence
from dataclasses import dataclass

from geotagger_desktop.model.encoder_spec import BASE_ENCODER
from geotagger_desktop.model.errors import FileFailure

DESCRIPTOR_NAMES = (BASE_ENCODER.name, "gist", "ehd", "htd", "cld", "sift")
"""The descriptors that a reference pack may have."""
SERVICE_NAMES = ("commons", "flickr")
DEFAULT_SERVICE_LIMIT = 1000
"""The default number of photos that a build takes from one area of an online service."""
SUMMARY_COLUMNS = ("Name", "Photos", "Owners", "Tags", "Size", "Descriptors", "Licence")


@dataclass(frozen=True, slots=True)
class PackInfo:
    """A summary of an installed pack."""

    name: str
    photo_count: int
    owner_count: int
    tag_count: int
    size_bytes: int
    descriptor_names: tuple[str, ...]
    ignored_descriptor_names: tuple[str, ...]
    """The descriptors that the pack has in a version that this program does not compute."""
    license_name: str
    credits: tuple[str, ...]

    def format_cells(self) -> list[str]:
        """Return one text per entry of `SUMMARY_COLUMNS`."""
        counts = (f"{count:,}" for count in (self.photo_count, self.owner_count, self.tag_count))
        descriptors = ", ".join(self.descriptor_names) or "tags only"
        return [self.name, *counts, f"{self.size_bytes / 1e6:,.1f} MB", descriptors, self.license_name]


@dataclass(frozen=True, slots=True)
class BuildConfig:
    """The inputs of a pack build."""

    sources: Sequence[str]
    """Directories, CSV files, YFCC100M files, `commons:AREA` or `flickr:AREA`."""
    name: str
    area: str | None = None
    """Restricts files and directories to a place name or to `SOUTH,WEST,NORTH,EAST`."""
    limit: int | None = None
    """The maximum number of photos per source."""
    descriptor_names: Sequence[str] | None = None
    """None selects GIST, plus the embedding if the encoder is installed."""
    license_name: str = ""
    """If it is empty, the licences of the photos are listed."""
    credits: Sequence[str] = ()
    flickr_key: str = ""
    cluster_address: str = ""
    """The address of a Dask scheduler. If it is empty, features are extracted locally."""


@dataclass(frozen=True, slots=True)
class BuildResult:
    photo_count: int
    descriptor_names: tuple[str, ...]
    license_name: str
    failures: Sequence[FileFailure]
    """The rows that were skipped, and the images that contribute only their position and tags."""


@dataclass(frozen=True, slots=True)
class AreaInfo:
    """The size of an area, and the limits of building a pack for it from Wikimedia Commons."""

    height_km: float
    width_km: float
    max_side_km: float
    request_interval_seconds: float

    @property
    def is_supported(self) -> bool:
        return max(self.height_km, self.width_km) <= self.max_side_km


def parse_service_name(source: str) -> str | None:
    """Return the service of a source of the form `SERVICE:AREA`, or None for a path."""
    name, colon, _ = source.lower().partition(":")
    return name if colon and name in SERVICE_NAMES else None
