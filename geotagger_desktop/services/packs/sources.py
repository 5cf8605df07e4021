"""Imports the reference photos of each kind of source."""

__lazy_modules__ = ["geotagger_desktop.services.packs.directory_source"]

from copy import replace
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from msgspec import Struct, field

from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.location import Bounds
from geotagger_desktop.model.packs import DEFAULT_SERVICE_LIMIT, parse_service_name
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.net import commons, flickr
from geotagger_desktop.net.client import HttpClient
from geotagger_desktop.net.response_cache import ResponseCache
from geotagger_desktop.packs.references import ImportFilter, SourceResult
from geotagger_desktop.packs.sources.areas import parse_area
from geotagger_desktop.packs.sources.commons import import_commons
from geotagger_desktop.packs.sources.csv_table import import_csv
from geotagger_desktop.packs.sources.flickr import import_flickr
from geotagger_desktop.packs.sources.yfcc import import_yfcc, is_yfcc
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.packs.directory_source import import_directory
from geotagger_desktop.userdata.settings import load_settings, save_settings


class PackSourceSettings(Struct, frozen=True):
    SECTION: ClassVar[str] = "pack services"

    contact: str = field(default="", name="contact")
    """An email address or a user page, which Wikimedia requires with every request."""
    commons_api: str = field(default=commons.API_URL, name="commons_api")
    flickr_api: str = field(default=flickr.API_URL, name="flickr_api")


@dataclass(eq=False)
class MissingContactError(GeotaggerError):
    template = "Wikimedia asks for a way to reach you: give an email address or a user page as --contact."


@dataclass(eq=False)
class MissingFlickrKeyError(GeotaggerError):
    template = "Flickr needs your own API key: set FLICKR_API_KEY, or give --flickr-key."


@dataclass(frozen=True, slots=True)
class SourceImporter:
    context: ServiceContext
    settings: PackSourceSettings
    flickr_key: str
    import_filter: ImportFilter
    commons_client: HttpClient
    work_directory: Path
    progress: ProgressCallback

    def import_source(self, source: str) -> SourceResult:
        """Import a directory, a CSV file, a YFCC100M file, or `SERVICE:AREA`."""
        if service_name := parse_service_name(source):
            area = parse_area(source.partition(":")[2], self.context.world.gazetteer)
            import_area = {"commons": self._import_commons, "flickr": self._import_flickr}[service_name]
            return import_area(area, self.import_filter.limit or DEFAULT_SERVICE_LIMIT)
        path = Path(source)
        if path.is_dir():
            return import_directory(self.context, path, self.import_filter, self.progress)
        return (import_yfcc if is_yfcc(path) else import_csv)(path, self.import_filter, self.progress)

    def _import_commons(self, area: Bounds, limit: int) -> SourceResult:
        if not self.settings.contact:
            raise MissingContactError
        api = ResponseCache(self.commons_client, self.settings.commons_api, self.work_directory)
        return import_commons(api, area, limit, self.progress)

    def _import_flickr(self, area: Bounds, limit: int) -> SourceResult:
        if not self.flickr_key:
            raise MissingFlickrKeyError
        with HttpClient(interval=flickr.INTERVAL_SECONDS, progress=self.progress) as client:
            api = ResponseCache(client, self.settings.flickr_api, self.work_directory)
            return import_flickr(api, self.flickr_key, area, limit, self.progress)


def save_contact(context: ServiceContext, contact: str) -> None:
    settings = load_settings(context.store, PackSourceSettings)
    save_settings(context.store, replace(settings, contact=" ".join(contact.split())))


def format_commons_source(area: Bounds) -> str:
    """Return the source `commons:SOUTH,WEST,NORTH,EAST`."""
    return "commons:" + ",".join(f"{degrees:.6f}" for degrees in area)
