"""The view models of one open directory or of the library, and the operations that need several of them."""

from collections.abc import Callable
from copy import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject

from geotagger_desktop import PhotoLibrary, Workspace
from geotagger_desktop.gui.settings import load_window_settings, update_window_settings
from geotagger_desktop.gui.view_models.filter_model import FilterModel
from geotagger_desktop.gui.view_models.navigation_model import NavigationModel
from geotagger_desktop.gui.view_models.selection_model import SelectionModel
from geotagger_desktop.gui.view_models.stack_model import StackModel
from geotagger_desktop.gui.view_models.thumbnail_loader import ThumbnailLoader
from geotagger_desktop.gui.view_models.workspace_model import WorkspaceModel
from geotagger_desktop.gui.view_models.zone_model import PrivateZoneModel
from geotagger_desktop.model.arrays import IntArray
from geotagger_desktop.model.change_set import ChangeSet
from geotagger_desktop.model.edits import SetLocation
from geotagger_desktop.model.estimates import LocationEstimate
from geotagger_desktop.model.listing import ORIGINS
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.photo_state import PhotoState, get_max_radius_95_km
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.model.stop import Stop
from geotagger_desktop.model.text import format_count

MAX_EXACT_RADIUS_PHOTOS = 500
_ESTIMATED_CODE = ORIGINS.index(LocationOrigin.ESTIMATED)


class DirectorySession:
    def __init__(self, library: PhotoLibrary, directory: Path | None, owner: QObject) -> None:
        """Open `directory`, or all roots of the library if it is None."""
        self.library = library
        self.workspace = (
            library.open_directory(directory, background=True) if directory else library.open_all(background=True)
        )
        self.model = WorkspaceModel(self.workspace, owner)
        self.filter_model = FilterModel(self.model, library)
        self.selection = SelectionModel(self.filter_model)
        self.stacks = StackModel(library, self.model, self.filter_model, self.selection)
        self.thumbnails = ThumbnailLoader(library, self.model)
        self.navigation = NavigationModel(library, self.model, self.filter_model)
        self.private_zones = PrivateZoneModel(library, self.model)
        self.model.drive_connected.connect(self.thumbnails.clear_failures)
        if not directory:
            self.model.is_analysis_paused = load_window_settings(library).is_analysis_paused
            self.model.pause_toggled.connect(lambda paused: update_window_settings(library, is_analysis_paused=paused))

    def close(self) -> None:
        """Stop the background process, and free the pixmaps on the GUI thread."""
        self.workspace.close()
        self.thumbnails.clear_cache()

    @property
    def current_photo(self) -> PhotoState | None:
        photo_id = self.selection.current_id
        return self.model.get_photo(photo_id) if photo_id is not None and self.selection.ids else None

    @property
    def current_stop(self) -> Stop | None:
        stop_index = self.selection.current_stop_index
        return None if stop_index is None else self.filter_model.listing.get_stop(stop_index)

    @property
    def current_estimate(self) -> LocationEstimate | None:
        """The estimate under review: the stop's if exactly that stop is selected, and else the current photo's."""
        state, stop, selected_ids = self.current_photo, self.current_stop, self.selection.ids
        if stop and stop.is_estimated and stop.representative_id in selected_ids == frozenset(stop.photo_ids):
            state = self.model.get_photo(stop.representative_id)
        return state.estimate if state else None

    def get_selection_radius_95_km(self) -> float:
        """Return the largest 95% radius among the selected estimates, or 0 if there is none.

        For more than `MAX_EXACT_RADIUS_PHOTOS` estimates it is the largest radius of their stops, an upper bound.
        """
        listing, indexes = self.filter_model.listing, self._find_selected_estimate_indexes()
        if len(indexes) > MAX_EXACT_RADIUS_PHOTOS:
            stop_indexes = np.searchsorted(listing.stop_offsets, indexes, side="right") - 1
            return float(listing.stops["radius_95_km"][stop_indexes].max())
        return get_max_radius_95_km(self.model.get_photos(listing.photo_ids[indexes].tolist()).values())

    def get_current_stop_ids(self) -> tuple[list[PhotoId], list[PhotoId]]:
        """Return the ids of the current stop's photos, and the ids of those among them without a stored position."""
        listing, stop_index = self.filter_model.listing, self.selection.current_stop_index
        if stop_index is None:
            return [], []
        rows = listing.photos[listing.stop_offsets[stop_index] : listing.stop_offsets[stop_index + 1]]
        is_unlocated = np.isin(rows["origin"], (ORIGINS.index(None), _ESTIMATED_CODE))
        return rows["id"].tolist(), rows["id"][is_unlocated].tolist()

    def deselect_located_photos(self) -> None:
        """If only whole stops are selected, deselect their located photos, so that no GPS position is overwritten."""
        listing = self.filter_model.listing
        is_selected = listing.get_mask(self.selection.ids)
        counts = np.diff(np.concatenate([[0], np.cumsum(is_selected)])[listing.stop_offsets])
        if self.filter_model.is_flat or ((counts > 0) & (counts < listing.stops["photo_count"])).any():
            return
        is_unlocated = np.isin(listing.photos["origin"], (ORIGINS.index(None), _ESTIMATED_CODE))
        if 0 < len(photo_ids := listing.photo_ids[is_selected & is_unlocated]) < len(self.selection.ids):
            self.selection.select_photos(photo_ids.tolist())

    def set_location(self, location: Location, photo_ids: frozenset[PhotoId] | None = None) -> None:
        """Move `photo_ids`, by default the selection, to `location`."""
        self.model.submit_edit("Move", self.selection.ids if photo_ids is None else photo_ids, SetLocation(location))

    def accept_alternative(self, location: Location) -> None:
        """Move the selected estimates to `location`, as a position that the user set, with the same radius.

        A wide alternative is accepted like a wide estimate: as a region or country, without coordinates.
        """
        photo_ids = frozenset(self.filter_model.listing.photo_ids[self._find_selected_estimate_indexes()].tolist())
        if location.is_wide_estimate:
            edit = SetLocation(location)
            self.submit_acceptance(
                photo_ids, lambda workspace: workspace.edit(photo_ids, edit, label="Accept runner-up")
            )
        else:
            self.set_location(replace(location, origin=LocationOrigin.USER), photo_ids)

    def submit_acceptance(self, photo_ids: frozenset[PhotoId], command: Callable[[Workspace], ChangeSet]) -> None:
        """Run `command`, which accepts the estimates of `photo_ids`, and request a place for those that remain."""

        def find_remaining_ids(_: ProgressCallback) -> frozenset[PhotoId]:
            return frozenset(state.id for state in self.workspace.get_photos(photo_ids).values() if state.estimate)

        self.model.submit_change(command)
        self.model.submit_read(find_remaining_ids, self._request_place)

    def _find_selected_estimate_indexes(self) -> IntArray:
        listing = self.filter_model.listing
        indexes = np.flatnonzero(listing.get_mask(self.selection.ids))
        return indexes.compress(listing.photos["origin"][indexes] == _ESTIMATED_CODE)

    def _request_place(self, photo_ids: frozenset[PhotoId]) -> None:
        if photo_ids:
            count_text = format_count(len(photo_ids), "photo")
            self.model.status_reported.emit(f"Too wide to add a country, so a place is needed: {count_text}")
            self.selection.place_requested.emit(photo_ids)
