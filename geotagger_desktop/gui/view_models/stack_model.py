"""Collapses each burst or set of near-duplicates in the listing to its best photo."""

from collections.abc import Collection
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.gui.view_models.culling_settings import CullingSettings, update_culling_settings
from geotagger_desktop.gui.view_models.filter_model import FilterModel
from geotagger_desktop.gui.view_models.selection_model import SelectionModel
from geotagger_desktop.gui.view_models.workspace_model import WorkspaceModel
from geotagger_desktop.model.arrays import IntArray
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.model.stacks import PhotoStacks
from geotagger_desktop.model.text import format_count

type _Version = tuple[int, int]
"""The number of finished index updates, and the catalog's revision."""


class StackModel(QObject):
    """A collapsed photo is not in `FilterModel.listing`, so it cannot be selected and no edit changes it."""

    changed = Signal()

    def __init__(
        self, library: PhotoLibrary, model: WorkspaceModel, filter_model: FilterModel, selection: SelectionModel
    ) -> None:
        super().__init__(model)
        self._library, self._model, self._filter_model, self._selection = library, model, filter_model, selection
        self.is_enabled = library.settings.load(CullingSettings).is_stacking_enabled
        self._stacks = PhotoStacks()
        self._expanded_ids: set[int] = set()
        """The members of the expanded stacks. Stack indexes change whenever the stacks are loaded."""
        self._pending_selection: list[PhotoId] = []
        self._indexed_state: tuple[int, int, bool] | None = None
        self._index_generation = 0
        self._loaded_version: _Version | None = None
        self._index_queue, self._load_queue = (SerialJobQueue(self, model.failed.emit) for _ in range(2))
        self._index_queue.job_started.connect(model.job_started)
        self._index_queue.job_started.connect(lambda job: job.finished.connect(self._reload_stacks))
        model.changed.connect(self._refresh_stacks)
        model.listing_changed.connect(self._refresh_stacks)
        filter_model.listing_changed.connect(self._select_pending_photos)
        filter_model.query_changed.connect(self._on_query_changed)
        selection.changed.connect(self._pending_selection.clear)
        selection.stop_selected.connect(self.select_hidden_members)  # A decision on a stop is for all its photos.
        selection.find_substitute = self._find_visible_member

    def set_enabled(self, is_enabled: bool) -> None:
        if is_enabled == self.is_enabled:
            return
        self.is_enabled, self._indexed_state, self._loaded_version = is_enabled, None, None
        update_culling_settings(self._library, is_stacking_enabled=is_enabled)
        self._index_queue.cancel()
        self._stacks, self._expanded_ids = PhotoStacks(), set()
        self._apply_visibility()
        self._refresh_stacks(should_report=True)

    def get_members(self, photo_id: PhotoId) -> list[PhotoId]:
        """Return the photos of the stack of `photo_id` that match the filter, best first, if there are at least 2."""
        if not self._stacks:
            return []
        listing = self._filter_model.matching_listing
        members = [member for member in self._stacks.get_members(photo_id).tolist() if member in listing]
        return members if len(members) > 1 and photo_id in members else []

    def is_collapsed(self, members: Collection[PhotoId]) -> bool:
        return any(member not in self._filter_model.listing for member in members)

    def find_hidden_ids(self, photo_ids: Collection[PhotoId]) -> IntArray:
        """Return the photos that match the filter but are collapsed under one of `photo_ids`."""
        matching, shown = self._filter_model.matching_listing, self._filter_model.listing
        if matching is shown:
            return np.empty(0, np.int64)
        member_ids = self._find_member_ids(photo_ids)
        return member_ids.compress(np.isin(member_ids, matching.photo_ids) & ~np.isin(member_ids, shown.photo_ids))

    def toggle_stacks(self, photo_ids: Collection[PhotoId]) -> None:
        """Expand the stacks of `photo_ids`, or collapse them if all are expanded."""
        member_ids = self._find_member_ids(photo_ids).tolist()
        if not member_ids:
            self._model.status_reported.emit("No selected photo is in a stack")
        elif self._expanded_ids.issuperset(member_ids):
            self._expanded_ids.difference_update(member_ids)
        else:
            self._expanded_ids.update(member_ids)
        self._apply_visibility()

    def collapse_all(self) -> None:
        self._expanded_ids.clear()
        self._apply_visibility()

    def select_hidden_members(self) -> None:
        """Expand the selected stacks, and add their photos to the selection once they are listed."""
        selection = self._selection
        if selection.current_id is not None and (hidden_ids := self.find_hidden_ids(selection.ids).tolist()):
            self._pending_selection[:] = [selection.current_id, *selection.ids, *hidden_ids]
            self._expanded_ids.update(self._find_member_ids(hidden_ids).tolist())
            self._apply_visibility()

    def _find_stack_indexes(self, photo_ids: Collection[int]) -> IntArray:
        indexes = self._stacks.find_stack_indexes(np.fromiter(photo_ids, np.int64, len(photo_ids)))
        return np.unique(indexes[indexes >= 0])

    def _find_member_ids(self, photo_ids: Collection[int]) -> IntArray:
        return self._stacks.photo_ids.compress(np.isin(self._stacks.stack_indexes, self._find_stack_indexes(photo_ids)))

    def _find_visible_member(self, photo_id: PhotoId) -> PhotoId | None:
        members: list[PhotoId] = self._stacks.get_members(photo_id).tolist()
        if self._expanded_ids.intersection(members):
            return None
        return next((member for member in members if member in self._filter_model.listing), None)

    def _select_pending_photos(self) -> None:
        if self._pending_selection and self._pending_selection[-1] in self._filter_model.listing:
            self._selection.select_photos(list(self._pending_selection))

    def _on_query_changed(self) -> None:
        if self._stacks:
            self._apply_visibility()

    def _apply_visibility(self) -> None:
        indexes = self._find_stack_indexes(self._expanded_ids).tolist()
        visibility_filter = partial(self._stacks.compute_visibility, expanded_indexes=indexes)
        is_explicit_set = self._filter_model.query.photo_ids is not None  # Such as one group of duplicates.
        self._filter_model.set_visibility_filter(visibility_filter if self._stacks and not is_explicit_set else None)
        self.changed.emit()

    def _refresh_stacks(self, *, should_report: bool = False) -> None:
        """Compare the photos if they may have changed, and load the stacks, whose order depends on the ratings."""
        model, listing = self._model, self._model.listing
        if not self.is_enabled or model.is_partial:
            return
        state = len(listing), int(listing.photo_ids.max(initial=0)), model.has_final_estimates
        if state != self._indexed_state:
            self._indexed_state = state
            self._index_queue.replace_pending(
                self._update_index, self._report_count if should_report else lambda _: None
            )
        self._load_stacks()

    def _update_index(self, progress: ProgressCallback) -> PhotoStacks:
        self._library.duplicates.update_stacks(self._model.workspace, progress)
        return self._library.duplicates.get_stacks(self._model.workspace)

    def _report_count(self, stacks: PhotoStacks) -> None:
        text = f"{format_count(len(stacks.photo_ids), 'photo')} in {format_count(len(stacks), 'stack')}"
        self._model.status_reported.emit(text if stacks else "No bursts or near-duplicates were found")

    def _reload_stacks(self) -> None:
        self._index_generation += 1
        self._load_stacks()

    def _load_stacks(self) -> None:
        workspace, generation = self._model.workspace, self._index_generation

        def load_if_changed(_: ProgressCallback) -> tuple[_Version, PhotoStacks | None]:
            version = generation, workspace.get_revision()
            return version, None if version == self._loaded_version else self._library.duplicates.get_stacks(workspace)

        if self.is_enabled:
            self._load_queue.replace_pending(load_if_changed, self._set_stacks)

    def _set_stacks(self, result: tuple[_Version, PhotoStacks | None]) -> None:
        version, stacks = result
        if not self.is_enabled or stacks is None:
            return
        self._loaded_version, previous = version, self._stacks
        if not (np.array_equal(stacks.photo_ids, previous.photo_ids) and np.array_equal(stacks.sizes, previous.sizes)):
            self._stacks = stacks
            self._expanded_ids = set(self._find_member_ids(self._expanded_ids).tolist())
            self._apply_visibility()
