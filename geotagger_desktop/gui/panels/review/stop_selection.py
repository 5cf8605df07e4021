"""Conversion between selected photos and selected stops."""

from collections.abc import Collection, Sequence

import numpy as np

from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.model.arrays import IntArray
from geotagger_desktop.model.listing import ORIGINS, PhotoListing
from geotagger_desktop.model.location import LocationOrigin
from geotagger_desktop.model.photo import PhotoId


def find_selected_stops(listing: PhotoListing, photo_ids: Collection[PhotoId]) -> IntArray:
    """Return the indexes of the stops that have any of `photo_ids`, in ascending order."""
    indexes = np.flatnonzero(listing.get_mask(photo_ids))
    return np.unique(np.searchsorted(listing.stop_offsets, indexes, side="right") - 1)


def is_whole_selection(session: DirectorySession) -> bool:
    """Return True if the selection is whole stops, or exactly their photos without a stored position."""
    listing, selected_ids = session.filter_model.listing, session.selection.ids
    photos = listing.take_stop_photos(find_selected_stops(listing, selected_ids))
    is_unlocated = np.isin(photos["origin"], (ORIGINS.index(None), ORIGINS.index(LocationOrigin.ESTIMATED)))
    return bool(selected_ids) and (
        len(photos) == len(selected_ids) or set(photos["id"][is_unlocated].tolist()) == selected_ids
    )


def select_stops(
    session: DirectorySession, stop_indexes: Sequence[int], current_index: int = -1, *, reveal: bool = True
) -> None:
    """Select the photos of these stops. With `reveal`, every panel brings the current stop into view.

    The current stop is `current_index` if it is among `stop_indexes`, and else the first of them.
    """
    listing, selection = session.filter_model.listing, session.selection
    photo_ids = listing.take_stop_photos(np.array(stop_indexes, int))["id"].tolist()
    if not photo_ids:
        selection.select_photos(())
        return
    current_index = current_index if current_index in stop_indexes else stop_indexes[0]
    # The first id becomes the current photo, whose estimate stands for a selection of several stops.
    representative_id = listing.get_stop(current_index).representative_id
    first_id = listing.get_stop(current_index).photo_ids[0]
    is_represented = len(stop_indexes) > 1 and representative_id in listing
    selection.select_photos([representative_id if is_represented else first_id, *photo_ids])
    if reveal:
        selection.stop_selected.emit(current_index)
