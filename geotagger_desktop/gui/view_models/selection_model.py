"""The selection that all panels share and that actions apply to."""

from collections.abc import Callable, Collection, Sequence

import numpy as np
from PySide6.QtCore import QObject, Signal

from geotagger_desktop.gui.view_models.filter_model import FilterModel
from geotagger_desktop.model.listing import PhotoListing
from geotagger_desktop.model.photo import PhotoId


class SelectionModel(QObject):
    """Holds only photos that match the filter, so that no action changes a hidden photo."""

    changed = Signal()
    current_moved = Signal()
    """An action has moved the current photo, which the grid should bring into view."""
    stop_selected = Signal(int)
    """The user navigated to the stop with this index, which every panel should bring into view."""
    place_requested = Signal(object)
    """The estimates of these photo ids were too wide to accept, so the user must choose a place."""

    def __init__(self, filter_model: FilterModel) -> None:
        super().__init__(filter_model)
        self._filter_model = filter_model
        self.ids: frozenset[PhotoId] = frozenset()
        self.current_id: PhotoId | None = None
        self.pinned_id: PhotoId | None = None
        """The photo that the current one is compared with. If it becomes current, the two exchange roles."""
        self.find_substitute: Callable[[PhotoId], PhotoId | None] = lambda _: None
        """Returns the listed photo that represents a hidden one, such as the top of its stack."""
        self._anchor_id: PhotoId | None = None
        self._fallback_index: int | None = None
        filter_model.listing_changed.connect(self._deselect_hidden_photos)
        filter_model.query_changed.connect(self._clear_fallback_index)

    @property
    def ordered_ids(self) -> list[PhotoId]:
        """The selected ids in display order."""
        photo_ids: list[PhotoId] = self._listing.photo_ids[self._listing.get_mask(self.ids)].tolist()
        return photo_ids

    @property
    def current_stop_index(self) -> int | None:
        index = self._listing.get_index(self.current_id)
        return None if index is None else self._listing.get_stop_index(index)

    @property
    def _listing(self) -> PhotoListing:
        return self._filter_model.listing

    def select_photos(self, photo_ids: Collection[PhotoId]) -> None:
        """Select those of `photo_ids` that match the filter. The first of them becomes the current photo."""
        self._anchor_id = next((photo_id for photo_id in photo_ids if photo_id in self._listing), None)
        self._set_selection(self._listing.photo_ids[self._listing.get_mask(photo_ids)].tolist(), self._anchor_id)

    def select_index(self, index: int) -> None:
        """Select the photo at `index` of the listing, clamped to its range."""
        if self._listing:
            self.select_photos([PhotoId(int(self._listing.photo_ids.take(index, mode="clip")))])

    def select_all(self) -> None:
        self._set_selection(self._listing.photo_ids.tolist(), self.current_id)

    def toggle_photos(self, photo_ids: Sequence[PhotoId]) -> None:
        """Deselect `photo_ids` if all of them are selected, and else add them to the selection."""
        self._anchor_id = photo_ids[0]
        toggled_ids = self.ids.difference(photo_ids) if self.ids.issuperset(photo_ids) else self.ids.union(photo_ids)
        self._set_selection(toggled_ids, photo_ids[0])

    def extend_to_index(self, index: int) -> None:
        """Select the range from the anchor photo to the photo at `index` of the listing."""
        photo_ids, anchor_index = self._listing.photo_ids, self._listing.get_index(self._anchor_id)
        if anchor_index is None:
            self._anchor_id, anchor_index = photo_ids[index].item(), index
        first_index, last_index = sorted((anchor_index, index))
        self._set_selection(photo_ids[first_index : last_index + 1].tolist(), photo_ids[index].item())

    def get_neighbor_id(self, offset: int) -> PhotoId | None:
        """Return the photo `offset` steps from the current one, skipping the pinned one, or None past the ends.

        In a multiple selection the steps cycle through the selected photos.
        """
        listing = self._listing
        if (index := listing.get_index(self.current_id)) is None:
            return None
        if len(self.ids) > 1:
            indexes = np.flatnonzero(listing.get_mask(self.ids - {self.pinned_id} if len(self.ids) > 2 else self.ids))
            index = int(indexes[(np.searchsorted(indexes, index) + offset) % len(indexes)])
        else:
            pinned_index = listing.get_index(self.pinned_id)
            is_crossing = pinned_index is not None and 0 < (pinned_index - index) * np.sign(offset) <= abs(offset)
            index += offset + int(np.sign(offset)) * bool(is_crossing)
        return PhotoId(int(listing.photo_ids[index])) if 0 <= index < len(listing) else None

    def move_current(self, offset: int) -> None:
        """Make the result of `get_neighbor_id` current. Without a current photo, select the first photo."""
        if self.current_id not in self._listing:
            self.select_index(0)
        elif (photo_id := self.get_neighbor_id(offset)) is not None:
            self.set_current(photo_id)

    def set_current(self, photo_id: PhotoId) -> None:
        """Make `photo_id` the current photo. The selection is kept only if it contains the photo."""
        if photo_id in self.ids:
            self._set_selection(self.ids, photo_id)
        else:
            self.select_photos([photo_id])

    def start_comparison(self) -> None:
        """Pin the current photo or the first selected one, and make a neighbour current, if there is one."""
        if len(self.ids) > 1:
            self.current_id = self.ordered_ids[0]
        neighbor_ids = (self.get_neighbor_id(offset) for offset in (1, -1))
        if (photo_id := next((each for each in neighbor_ids if each is not None), None)) is not None:
            self.pinned_id = self.current_id
            self.set_current(photo_id)

    def pin_current(self) -> None:
        """Pin the current photo in place of the pinned one, and make the next photo current."""
        photo_id = self.get_neighbor_id(1)
        if (photo_id := self.pinned_id if photo_id is None else photo_id) is not None:
            self.pinned_id = self.current_id
            self.set_current(photo_id)

    def end_comparison(self) -> None:
        if self.pinned_id is not None:
            self.pinned_id = None
            self.changed.emit()

    def select_next_photo(self) -> None:
        """Select the photo after the last selected one, or else the last photo."""
        self.select_index(int(np.flatnonzero(self._listing.get_mask(self.ids)).max(initial=-1)) + 1)

    def keep_index_if_hidden(self) -> None:
        """If an edit hides the whole selection before it next changes, select the photo that then has its index."""
        self._fallback_index = int(self._listing.get_mask(self.ids).argmax()) if self.ids else None

    def _clear_fallback_index(self) -> None:
        self._fallback_index = None

    def _deselect_hidden_photos(self) -> None:
        listing, current_id = self._listing, self.current_id
        if self.pinned_id not in listing:
            self.end_comparison()
        is_current_hidden = current_id is not None and current_id not in listing
        shown_count = listing.get_mask(self.ids).sum() if self.ids else 0
        if self.ids and not shown_count and current_id is not None and listing:
            if (substitute_id := self.find_substitute(current_id)) is not None:
                self.select_photos([substitute_id])
                return
            if self._fallback_index is not None:
                self.select_index(self._fallback_index)
                return
        if is_current_hidden or shown_count < len(self.ids):
            self._set_selection(self.ordered_ids, None if is_current_hidden else current_id)

    def _set_selection(self, photo_ids: Collection[PhotoId], current_id: PhotoId | None) -> None:
        previous_id = self.current_id
        self.ids, self._fallback_index = frozenset(photo_ids), None
        self.current_id = current_id if current_id in self.ids or not self.ids else next(iter(photo_ids))
        if self.pinned_id is not None and self.pinned_id == self.current_id:
            self.pinned_id = previous_id if previous_id != self.current_id and previous_id in self._listing else None
        self.changed.emit()
