"""Imports the openly licensed Flickr photos in an area, with the user's API key."""

import math
from collections import deque
from collections.abc import Iterator

from geotagger_desktop.model.location import Bounds, Point
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.net import flickr
from geotagger_desktop.net.response_cache import ResponseCache
from geotagger_desktop.packs.references import (
    ReferencePhoto,
    SourceResult,
    format_credit,
    is_valid_position,
    summarize_licenses,
)
from geotagger_desktop.packs.sources.areas import split_at_antimeridian

MIN_PERIOD_SECONDS = 60
ATTRIBUTION_NOTICE = "This product uses the Flickr API but is not endorsed or certified by SmugMug, Inc."
"""Required by the API's terms of use."""


def import_flickr(
    api: ResponseCache, api_key: str, area: Bounds, limit: int, progress: ProgressCallback
) -> SourceResult:
    photos: dict[str, flickr.FlickrPhoto] = {}
    for page in _iterate_pages(api, api_key, area):
        for photo in page.photo:
            is_located = is_valid_position(Point(photo.latitude, photo.longitude))
            if is_located and photo.license in flickr.LICENSES and len(photos) < limit:
                photos[str(photo.id)] = photo
        progress("Searching Flickr", len(photos), limit)
        if len(photos) == limit:
            break
    references = [
        ReferencePhoto(
            photo.owner,
            photo.latitude,
            photo.longitude,
            tuple(photo.tags.split()),
            url=photo.url_m,
            credit=format_credit(photo.ownername or photo.owner, flickr.LICENSES[photo.license], photo.page_url),
        )
        for photo in photos.values()
    ]
    license_name = summarize_licenses(flickr.LICENSES[photo.license] for photo in photos.values())
    return SourceResult(references, license_name, ("The photographers of Flickr", ATTRIBUTION_NOTICE))


def _iterate_pages(api: ResponseCache, api_key: str, area: Bounds) -> Iterator[flickr.SearchPage]:
    """Yield result pages, bisecting the upload period until each part fits in one query.

    The parts are visited round-robin, so that a limited import still spans many years.
    """
    queue = deque((side, flickr.UPLOAD_TIMES, 1) for side in split_at_antimeridian(area))
    while queue:
        box, period, page_number = queue.popleft()
        page = flickr.search_photos(api, api_key, box, period, page_number)
        if page_number == 1 and (page.total or 0) > flickr.MAX_SEARCH_RESULTS and len(period) > MIN_PERIOD_SECONDS:
            queue += [(box, period[: len(period) // 2], 1), (box, period[len(period) // 2 :], 1)]
            continue
        yield page
        if page_number < min(page.pages, math.ceil(flickr.MAX_SEARCH_RESULTS / flickr.PAGE_SIZE)):
            queue.append((box, period, page_number + 1))
