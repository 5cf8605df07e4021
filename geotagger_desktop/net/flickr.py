"""The Flickr API: openly licensed photos in a bounding box."""

import msgspec

from geotagger_desktop.model.location import Bounds
from geotagger_desktop.net.response_cache import ResponseCache

API_URL = "https://api.flickr.com/services/rest/"
INTERVAL_SECONDS = 1.0
"""A key may make 3,600 queries an hour."""
MAX_SEARCH_RESULTS = 4000
"""Later pages of a query only repeat earlier ones."""
PAGE_SIZE = 250
UPLOAD_TIMES = range(1_072_915_200, 2**31 - 1)
"""From 2004, when Flickr opened. A search by place that names no dates covers only the last 12 hours."""
CITY_ACCURACY = 11
LICENSES = {
    1: "CC BY-NC-SA 2.0",
    2: "CC BY-NC 2.0",
    3: "CC BY-NC-ND 2.0",
    4: "CC BY 2.0",
    5: "CC BY-SA 2.0",
    6: "CC BY-ND 2.0",
    7: "No known copyright restrictions",
    8: "United States Government Work",
    9: "CC0 1.0",
    10: "Public Domain Mark 1.0",
    11: "CC BY 4.0",
    12: "CC BY-SA 4.0",
    13: "CC BY-ND 4.0",
    14: "CC BY-NC 4.0",
    15: "CC BY-NC-SA 4.0",
    16: "CC BY-NC-ND 4.0",
}


class FlickrPhoto(msgspec.Struct):
    id: str | int
    owner: str
    license: int = 0
    ownername: str = ""
    latitude: float = 0
    longitude: float = 0
    tags: str = ""
    url_m: str = ""
    """500 pixels on the longer side."""

    @property
    def page_url(self) -> str:
        return f"https://www.flickr.com/photos/{self.owner}/{self.id}"


class SearchPage(msgspec.Struct):
    pages: int = 0
    total: int | None = 0
    photo: list[FlickrPhoto] = []


class _Response(msgspec.Struct):
    stat: str
    message: str = ""
    photos: SearchPage = msgspec.field(default_factory=SearchPage)


def search_photos(cache: ResponseCache, api_key: str, bounds: Bounds, upload_times: range, page: int) -> SearchPage:
    """Return the 1-based `page` of photos inside `bounds` whose upload time (Unix seconds) is in `upload_times`."""

    def get_error_message(response: _Response) -> str | None:
        return None if response.stat == "ok" else f"Flickr refused: {response.message}"

    params: dict[str, str | int] = {
        "method": "flickr.photos.search",
        "api_key": api_key,
        "format": "json",
        "nojsoncallback": 1,
        "bbox": ",".join(f"{degrees:.6f}" for degrees in (bounds.west, bounds.south, bounds.east, bounds.north)),
        "min_upload_date": upload_times[0],
        "max_upload_date": upload_times[-1],
        "accuracy": CITY_ACCURACY,
        "license": ",".join(map(str, LICENSES)),
        "media": "photos",
        "sort": "date-posted-asc",
        "extras": "geo,tags,license,owner_name,url_m",
        "per_page": PAGE_SIZE,
        "page": page,
    }
    return cache.fetch_json(params, _Response, get_error_message).photos
