"""Counts the photos of a planned export that are inside a private zone."""

from collections.abc import Sequence

import numpy as np

from geotagger_desktop import PhotoLibrary, Workspace
from geotagger_desktop.model.listing import ORIGINS
from geotagger_desktop.model.location import MAX_ESTIMATE_RADIUS_KM, LocationOrigin
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.text import format_count
from geotagger_desktop.model.zone_membership import compute_zone_mask, find_zone


def count_private_photos(
    library: PhotoLibrary, workspace: Workspace, photo_ids: Sequence[PhotoId] | None, collection: str | None
) -> int | None:
    """Return the count for `collection`, for `photo_ids` or else for all of `workspace`, or None without zones."""
    if not (zones := library.private_zones.list_zones()):
        return None
    outside_count, listing = 0, workspace.get_listing()
    if collection:
        photos = library.collections.load_contents(collection, include_pending=True).photos
        photo_ids = [photo.id for photo in photos]
        outside_count = sum(bool(find_zone(zones, each.metadata.location)) for each in photos if each.id not in listing)
    rows = listing.photos if photo_ids is None else listing.photos[listing.get_mask(photo_ids)]
    is_wide = (rows["origin"] == ORIGINS.index(LocationOrigin.ESTIMATED)) & (rows["radius_km"] > MAX_ESTIMATE_RADIUS_KM)
    return outside_count + int(np.count_nonzero(compute_zone_mask(zones, rows["lat"], rows["lon"]) & ~is_wide))


def format_private_count(count: int, *, are_zones_ignored: bool) -> str:
    if not count:
        return "None of these photos is shown inside a private zone."
    outcome = "like any other" if are_zones_ignored else "without a place"
    return f"{format_count(count, 'photo')} inside a private zone will be exported {outcome}."
