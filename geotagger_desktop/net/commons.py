"""The Wikimedia Commons API: the files in a bounding box, and their details."""

from collections.abc import Sequence
from typing import Any

import msgspec

from geotagger_desktop.model.location import Bounds
from geotagger_desktop.net.client import QueryParams
from geotagger_desktop.net.response_cache import ResponseCache

API_URL = "https://commons.wikimedia.org/w/api.php"
INTERVAL_SECONDS = 0.31
"""Wikimedia allows one request at a time, and at most 200 a minute."""
MAX_SEARCH_RESULTS = 500
"""Geosearch is not paginated, so a box with this many results must be split."""
MAX_BOX_SIDE_KM = 14.0
"""A square of this side fits inside the maximum search radius of 10 km."""
FILE_BATCH_SIZE = 50
THUMBNAIL_WIDTH = 500
"""One of the widths for which Wikimedia pre-renders thumbnails."""
MAX_CONTINUATIONS = 100


class GeosearchResult(msgspec.Struct, frozen=True):
    pageid: int
    lat: float
    lon: float


class _MetadataValue(msgspec.Struct):
    value: Any = ""


class ImageInfo(msgspec.Struct):
    user: str = ""
    mime: str = ""
    thumburl: str = ""
    descriptionurl: str = ""
    extmetadata: dict[str, _MetadataValue] | list[None] = []
    """PHP writes an empty mapping as a list."""

    def get_metadata_html(self, field: str) -> str:
        """Return the HTML of the extmetadata `field`, or an empty string."""
        entry = self.extmetadata.get(field) if isinstance(self.extmetadata, dict) else None
        return entry.value if entry and isinstance(entry.value, str) else ""


class Category(msgspec.Struct):
    title: str


class CommonsFile(msgspec.Struct):
    pageid: int = 0
    imageinfo: list[ImageInfo] = []
    categories: list[Category] = []


class _QueryResult(msgspec.Struct):
    geosearch: list[GeosearchResult] = []
    pages: list[CommonsFile] = []


class _ApiError(msgspec.Struct):
    code: str
    info: str = ""


class _Response(msgspec.Struct):
    query: _QueryResult = msgspec.field(default_factory=_QueryResult)
    error: _ApiError | None = None
    continuation: dict[str, str] = msgspec.field(default_factory=dict, name="continue")


def search_files(cache: ResponseCache, bounds: Bounds) -> list[GeosearchResult]:
    """Return at most `MAX_SEARCH_RESULTS` files whose coordinates are inside `bounds`."""
    corners = "|".join(f"{degrees:.6f}" for degrees in (bounds.north, bounds.west, bounds.south, bounds.east))
    return _send_query(
        cache, {"list": "geosearch", "gsbbox": corners, "gsnamespace": 6, "gslimit": MAX_SEARCH_RESULTS}
    ).query.geosearch


def fetch_file_details(cache: ResponseCache, page_ids: Sequence[int]) -> list[CommonsFile]:
    """Return the image info and visible categories of at most `FILE_BATCH_SIZE` files.

    A file that has been deleted has no image info.
    """
    params: QueryParams = {
        "pageids": "|".join(map(str, page_ids)),
        "prop": "imageinfo|categories",
        "iiprop": "user|url|mime|extmetadata",
        "iiextmetadatafilter": "Artist|LicenseShortName",
        "iiurlwidth": THUMBNAIL_WIDTH,
        "clshow": "!hidden",
        "cllimit": "max",
    }
    files_by_id = {page_id: CommonsFile(page_id) for page_id in page_ids}
    continuation: dict[str, str] = {}
    for _ in range(MAX_CONTINUATIONS):
        response = _send_query(cache, {**params, **continuation})
        for page in response.query.pages:
            if file := files_by_id.get(page.pageid):
                file.imageinfo += page.imageinfo
                file.categories += page.categories
        if not (continuation := response.continuation):
            break
    return list(files_by_id.values())


def _send_query(cache: ResponseCache, params: QueryParams) -> _Response:
    def get_error_message(response: _Response) -> str | None:
        return (
            f"Wikimedia Commons refused the request: {response.error.info or response.error.code}"
            if response.error
            else None
        )

    return cache.fetch_json(
        {"action": "query", "format": "json", "formatversion": 2, **params}, _Response, get_error_message
    )
