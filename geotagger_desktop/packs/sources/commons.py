"""Imports a sample of the Wikimedia Commons photos in an area, with their categories as tags."""

import math
import random
import re
from collections import deque
from collections.abc import Iterator

import lxml.html

from geotagger_desktop.model.location import Bounds
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.net import commons
from geotagger_desktop.net.response_cache import ResponseCache
from geotagger_desktop.packs.errors import AreaTooLargeError
from geotagger_desktop.packs.references import ReferencePhoto, SourceResult, format_credit, summarize_licenses
from geotagger_desktop.packs.sources.areas import compute_size_km, split_at_antimeridian, split_into_tiles

MAX_AREA_KM = 250
MIN_BOX_KM = 0.05
RESULTS_PER_PHOTO = 10
"""Boxes whose search is truncated are split until there are this many results per requested photo."""

_MAINTENANCE_CATEGORY = re.compile(
    r"\b(photographs|photos|images|files|pictures|media|uploads?|uploaded|taken|licen[cs]ed?)\b", re.I
)
_VIEW_QUALIFIER = re.compile(
    r"^(interior|exterior|details?|(remote |aerial )?views?|panoramics?) (of|from) (the )?|\s*\(.*?\)", re.I
)


def _check_area(area: Bounds) -> None:
    if (size_km := max(compute_size_km(area))) > MAX_AREA_KM:
        raise AreaTooLargeError(size_km, MAX_AREA_KM)


def import_commons(api: ResponseCache, area: Bounds, limit: int, progress: ProgressCallback) -> SourceResult:
    _check_area(area)
    hits = _search_area(api, area, limit * RESULTS_PER_PHOTO, progress)
    page_ids = sorted(hits)
    random.Random(0).shuffle(page_ids)
    references: list[ReferencePhoto] = []
    license_names = []
    for start in range(0, len(page_ids), commons.FILE_BATCH_SIZE):
        if len(references) == limit:
            break
        progress("Reading credits", len(references), min(limit, len(hits)))
        for file in commons.fetch_file_details(api, page_ids[start : start + commons.FILE_BATCH_SIZE]):
            image = file.imageinfo[0] if file.imageinfo else commons.ImageInfo()
            license_name = _strip_html(image.get_metadata_html("LicenseShortName"))
            # Maps, drawings and audio files also have positions, and are rarely JPEGs.
            if image.mime == "image/jpeg" and image.thumburl and license_name and len(references) < limit:
                author, hit = _strip_html(image.get_metadata_html("Artist")) or image.user, hits[file.pageid]
                tags = tuple(tag for category in file.categories for tag in parse_category_tags(category.title))
                credit = format_credit(author, license_name, image.descriptionurl)
                references.append(ReferencePhoto(author, hit.lat, hit.lon, tags, url=image.thumburl, credit=credit))
                license_names.append(license_name)
    return SourceResult(references, summarize_licenses(license_names), ("The contributors to Wikimedia Commons",))


def parse_category_tags(title: str) -> Iterator[str]:
    """Yield the tags in a category title: Bridges and Venice for "Category:Bridges in Venice".

    Qualifiers are dropped, so "Category:Interior of Duomo (Pisa)" yields Duomo.
    """
    name = title.partition(":")[2]
    if not _MAINTENANCE_CATEGORY.search(name):
        yield from re.split(r" in (?:the )?|, | - ", _VIEW_QUALIFIER.sub("", name))


def _search_area(
    api: ResponseCache, area: Bounds, target_count: int, progress: ProgressCallback
) -> dict[int, commons.GeosearchResult]:
    """Return search results by page id. Every tile is searched once, and subdivided up to `target_count` results."""
    queue = deque(
        tile
        for side in split_at_antimeridian(area)
        for tile in split_into_tiles(
            side, *(math.ceil(size_km / commons.MAX_BOX_SIDE_KM) for size_km in compute_size_km(side))
        )
    )
    initial_tile_count, searched_count = len(queue), 0
    hits: dict[int, commons.GeosearchResult] = {}
    while queue and (searched_count < initial_tile_count or len(hits) < target_count):
        progress("Searching Wikimedia Commons", searched_count, searched_count + len(queue))
        box = queue.popleft()
        results = commons.search_files(api, box)
        hits.update((hit.pageid, hit) for hit in results)
        searched_count += 1
        if len(results) >= commons.MAX_SEARCH_RESULTS and min(compute_size_km(box)) > MIN_BOX_KM:
            queue += split_into_tiles(box, 2, 2)
    return hits


def _strip_html(html: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in html)
    return " ".join(lxml.html.fromstring(f"<div>{printable}</div>").text_content().split())
