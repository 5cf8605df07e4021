"""Computes what the selected photos have in common. These functions run in jobs."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import batched
from operator import attrgetter
from typing import Any

import numpy as np

from geotagger_desktop import PhotoLibrary, Workspace
from geotagger_desktop.model.listing import ORIGINS, PhotoListing
from geotagger_desktop.model.location import LocationOrigin, Point
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.photo_state import PhotoState

SUMMARY_PAGE_SIZE = 2000
"""Places are named only for selections up to this size."""
MAX_SUMMARY_PAGES = 10
COMMON_FIELDS = (
    "caption",
    "title",
    "creator",
    "copyright",
    "rating",
    "label",
    "capture_time",
    "place.city",
    "place.sublocation",
)
"""Attribute paths within `Metadata`."""
MAX_SUGGESTION_PHOTOS = 300
MAX_SUGGESTED_TAGS = 10


@dataclass(frozen=True, slots=True)
class SelectionSummary:
    photo_ids: frozenset[PhotoId]
    current_photo: PhotoState
    place_text: str
    origin_counts: Counter[LocationOrigin | None]
    point: Point | None
    """None if the photos have no common position."""
    common_values: Mapping[str, Any]
    """The values of those `COMMON_FIELDS` that are the same for all photos."""
    keyword_counts: Counter[TagPath]

    def get_text(self, field: str) -> str | None:
        """Return the common text of `field`, which may be empty, or None if the photos differ."""
        return (self.common_values[field] or "") if field in self.common_values else None


def summarize_selection(
    library: PhotoLibrary,
    workspace: Workspace,
    listing: PhotoListing,
    photo_ids: frozenset[PhotoId],
    current_photo: PhotoState,
) -> SelectionSummary:
    rows = listing.photos.compress(listing.get_mask(photo_ids))
    code_counts = np.bincount(rows["origin"], minlength=len(ORIGINS)).tolist()
    origin_counts = +Counter(dict(zip(ORIGINS, code_counts, strict=True)))
    location = current_photo.photo.metadata.location
    has_common_point = LocationOrigin.ESTIMATED not in origin_counts and all(
        (rows[column] == rows[column][:1]).all() for column in ("lat", "lon")
    )
    return SelectionSummary(
        photo_ids,
        current_photo,
        _format_common_place(library, workspace, photo_ids),
        origin_counts,
        location.point if location and has_common_point else None,
        _find_common_values(workspace, photo_ids),
        workspace.count_keywords(photo_ids),
    )


def get_suggested_tags(workspace: Workspace, photo_ids: Collection[PhotoId]) -> dict[TagPath, list[PhotoId]]:
    """Return the best suggestions, each with the ids of the photos for which it is suggested and that lack it."""
    if len(photo_ids) > MAX_SUGGESTION_PHOTOS:
        return {}
    suggestions = workspace.suggest_tags(photo_ids)
    scores: dict[TagPath, float] = {}
    target_ids: dict[TagPath, list[PhotoId]] = {}
    for photo_id, state in workspace.get_photos(suggestions).items():
        stored_keywords = state.photo.metadata.flat_keywords
        for suggestion in suggestions[photo_id]:
            if suggestion.tag not in stored_keywords:
                scores[suggestion.path] = scores.get(suggestion.path, 0) + suggestion.score
                target_ids.setdefault(suggestion.path, []).append(photo_id)
    return {path: target_ids[path] for path in sorted(scores, key=lambda path: -scores[path])[:MAX_SUGGESTED_TAGS]}


def _format_common_place(library: PhotoLibrary, workspace: Workspace, photo_ids: Collection[PhotoId]) -> str:
    """Format the place names that all photos with a place have."""
    if len(photo_ids) > SUMMARY_PAGE_SIZE:
        return "Too many photos to name their places"
    states = workspace.get_photos(photo_ids).values()
    if not (places := [place.names for place in {state.place for state in states} if place.names]):
        location = next((state.location for state in states if state.location), None)
        return library.places.format_title(location) if location else "No position"
    return ", ".join(name for name in places[0] if all(name in names for names in places)) or "Several countries"


def _find_common_values(workspace: Workspace, photo_ids: Collection[PhotoId]) -> dict[str, Any]:
    """Return the value of each of `COMMON_FIELDS` that is the same for all photos.

    The result is empty if that would take more than `MAX_SUMMARY_PAGES`, or another page only to verify empty values.
    """
    values: dict[str, Any] = {}
    for page_index, page in enumerate(batched(photo_ids, SUMMARY_PAGE_SIZE, strict=False)):
        if page_index and (page_index >= MAX_SUMMARY_PAGES or not any(values.values())):
            return {}
        versions = [state.photo.metadata for state in workspace.get_photos(page).values()]
        if not page_index and versions:
            values = {field: attrgetter(field)(versions[0]) for field in COMMON_FIELDS}
        values = {field: value for field, value in values.items() if set(map(attrgetter(field), versions)) <= {value}}
    return values
