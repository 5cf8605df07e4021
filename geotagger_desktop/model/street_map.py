"""The settings and values of online and installed street maps."""

import re
from pathlib import Path
from typing import ClassVar, NamedTuple

from msgspec import Struct, field

from geotagger_desktop.model.errors import InvalidValueError

OPENSTREETMAP_URL_TEMPLATE = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
OPENSTREETMAP_ATTRIBUTION = "© OpenStreetMap contributors"
SATELLITE_URL_TEMPLATE = "https://tiles.maps.eox.at/wmts/1.0.0/s2cloudless_3857/default/g/{z}/{y}/{x}.jpg"
"""The mosaic of 2016, which is CC BY 4.0. Those of later years are for non-commercial use only."""
SATELLITE_ATTRIBUTION = (
    "Sentinel-2 cloudless, s2maps.eu, by EOX IT Services GmbH (contains modified Copernicus Sentinel data 2016)"
)


class InstalledMap(NamedTuple):
    name: str
    path: Path
    byte_count: int


class MapDownloadSettings(Struct, frozen=True):
    SECTION: ClassVar[str] = "map download"
    unfinished_url: str = field(name="unfinished_url", default="")
    """The source of an interrupted download. It is preferred to a newer daily build, so that the download continues."""


class StreetSettings(Struct, frozen=True):
    """Whether the street map is enabled, and its tile server."""

    SECTION: ClassVar[str] = "streets"
    is_enabled: bool = field(name="shown", default=False)
    url_template: str = field(name="address", default=OPENSTREETMAP_URL_TEMPLATE)
    attribution: str = field(name="credit", default=OPENSTREETMAP_ATTRIBUTION)
    is_satellite: bool = field(name="satellite", default=False)
    """Whether satellite images are shown. It is never set together with `is_enabled`."""


def format_map_size(byte_count: int) -> str:
    return f"{max(byte_count / 1e6, 0.1):,.1f} MB"


def validate_url_template(url_template: str) -> None:
    """Raise `InvalidValueError` unless `url_template` is an HTTP or HTTPS URL that contains {z}, {x} and {y}."""
    if not re.match(r"https?://[^/\s]+/\S*$", url_template, re.IGNORECASE):
        raise InvalidValueError("tile URL", url_template, "it must begin with https:// or http:// and have no spaces")
    if missing := [name for name in ("{z}", "{x}", "{y}") if name not in url_template.lower()]:
        requirement = f"it lacks {' and '.join(missing)}; an example is {OPENSTREETMAP_URL_TEMPLATE}"
        raise InvalidValueError("tile URL", url_template, requirement)
