"""Restricts the workspace's listing to the photos that match a search, and orders them."""

from collections.abc import Callable
from copy import replace
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.gui.view_models.workspace_model import WorkspaceModel
from geotagger_desktop.model.arrays import BoolArray, IntArray
from geotagger_desktop.model.facets import FacetCounts
from geotagger_desktop.model.listing import PhotoListing
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.model.query import Query, SortKey
from geotagger_desktop.model.search import SearchResult

type VisibilityFilter = Callable[[IntArray], BoolArray]
"""Maps the matching photo ids, in display order, to whether each is shown. It is called on a job thread."""

SORT_TITLES = {
    None: "Best match",
    SortKey.OLDEST: "Oldest first",
    SortKey.NEWEST: "Newest first",
    SortKey.NAME: "File name",
    SortKey.RATING: "Most stars",
    SortKey.LABEL: "Colour label",
}


class _Request(NamedTuple):
    query: Query
    similar_id: PhotoId | None
    sort_key: SortKey | None
    visibility_filter: VisibilityFilter | None


class _Response(NamedTuple):
    result: SearchResult | None
    matching_listing: PhotoListing
    listing: PhotoListing
    is_flat: bool


class FilterModel(QObject):
    listing_changed = Signal()
    facets_changed = Signal()
    query_changed = Signal()
    """`query`, `similar_id` or `sort_key` has changed. The listing follows."""
    filter_applied = Signal()
    """The listing shows a new `query` or `similar_id` for the first time."""

    def __init__(self, model: WorkspaceModel, library: PhotoLibrary) -> None:
        super().__init__(model)
        self._model, self._library = model, library
        self.query = Query()
        self.similar_id: PhotoId | None = None
        self.sort_key: SortKey | None = None
        """None orders a ranked search by relevance, and anything else by stop."""
        self.result: SearchResult | None = None
        """None unless the query has text or `similar_id` is set."""
        self.matching_listing = PhotoListing()
        """The photos that match, in display order."""
        self.listing = PhotoListing()
        """Those of them that the visibility filter shows."""
        self.is_flat = False
        """Whether the listings are ranked or sorted, and so consist of one stop whose title names the order."""
        self.unreviewed_stop_indexes: IntArray = np.empty(0, np.int64)
        """The indexes of the stops of `listing` that await a decision, in ascending order."""
        self.facets = FacetCounts()
        """The counts over all photos, regardless of `query`."""
        self._visibility_filter: VisibilityFilter | None = None
        self._applied_filter: tuple[Query, PhotoId | None] = Query(), None
        self._facets_revision: int | None = None
        self._query_queue, self._facet_queue = (SerialJobQueue(self, model.failed.emit) for _ in range(2))
        self._query_queue.job_started.connect(model.job_started)
        model.listing_changed.connect(self.refresh_listing)
        model.changed.connect(self._reload)

    @property
    def full_listing(self) -> PhotoListing:
        return self._model.listing

    @property
    def is_filtered(self) -> bool:
        return bool(self.query) or self.similar_id is not None

    def update_query(self, **changes: Any) -> None:
        """Replace the named fields of `query`."""
        self.set_query(replace(self.query, **changes))

    def set_query(self, query: Query) -> None:
        self._set_criteria(query, self.similar_id, self.sort_key)

    def set_similar_photo(self, photo_id: PhotoId | None) -> None:
        """Rank by similarity to a photo, in place of the search text and the sort order. None ends that."""
        if photo_id is None:
            self._set_criteria(self.query, None, self.sort_key)
        else:
            self._set_criteria(replace(self.query, text=""), photo_id, None)

    def set_sort_key(self, sort_key: SortKey | None) -> None:
        self._set_criteria(self.query, self.similar_id, sort_key)

    def clear_filters(self) -> None:
        self._set_criteria(Query(), None, self.sort_key)

    def set_visibility_filter(self, visibility_filter: VisibilityFilter | None) -> None:
        """Hide some of the matching photos, such as those in a stack. Call it again when its result changes."""
        self._visibility_filter = visibility_filter
        self.refresh_listing()

    def refresh_listing(self) -> None:
        """Run the search again."""
        full_listing, request = self.full_listing, self._get_request()

        def show_response(response: _Response) -> None:
            if request == self._get_request():
                self._set_response(response)

        if self._needs_catalog or self._visibility_filter:
            self._query_queue.replace_pending(
                lambda progress: self._run_request(request, full_listing, progress), show_response
            )
        else:
            self._set_response(_Response(None, full_listing, full_listing, is_flat=False))

    @property
    def _needs_catalog(self) -> bool:
        return self.is_filtered or self.sort_key not in (None, SortKey.OLDEST)

    def _get_request(self) -> _Request:
        return _Request(self.query, self.similar_id, self.sort_key, self._visibility_filter)

    def _set_criteria(self, query: Query, similar_id: PhotoId | None, sort_key: SortKey | None) -> None:
        if (query, similar_id, sort_key) != (self.query, self.similar_id, self.sort_key):
            self.query, self.similar_id, self.sort_key = query, similar_id, sort_key
            self.query_changed.emit()
            self.refresh_listing()

    def _reload(self) -> None:
        if self._needs_catalog:
            self.refresh_listing()
        self._facet_queue.replace_pending(self._load_facets, self._set_facets)

    def _load_facets(self, _: ProgressCallback) -> tuple[int, FacetCounts]:
        """Return the catalog's revision and its facets, which are counted again only if the revision has changed."""
        revision = self._model.workspace.get_revision()
        return revision, self.facets if revision == self._facets_revision else self._model.workspace.get_facets()

    def _run_request(self, request: _Request, listing: PhotoListing, progress: ProgressCallback) -> _Response:
        workspace, result = self._model.workspace, None
        query, similar_id, sort_key, visibility_filter = request
        if query.text or similar_id is not None:
            result = self._library.search.find_matches(workspace, query, similar_to=similar_id, progress=progress)
        is_flat = True
        if sort_key not in (None, SortKey.OLDEST):
            matches = query if result is None else Query(photo_ids=frozenset(result.photo_ids.tolist()))
            listing = listing.flatten(workspace.find_sorted_ids(matches, sort_key), SORT_TITLES[sort_key])
        elif result is not None and result.scores is not None and not sort_key:
            listing = listing.flatten(result.photo_ids.tolist(), "Best matches")
        else:
            is_flat = False
            if query or result is not None:
                listing = listing.select(workspace.find_id_array(query) if result is None else result.photo_ids)
        if not visibility_filter or (is_visible := visibility_filter(listing.photo_ids)).all():
            return _Response(result, listing, listing, is_flat)
        return _Response(result, listing, listing.select(listing.photo_ids[is_visible]), is_flat)

    def _set_response(self, response: _Response) -> None:
        self.result, self.matching_listing, self.listing, self.is_flat = response
        self.unreviewed_stop_indexes = np.flatnonzero(~self.listing.stops["is_settled"])
        self.listing_changed.emit()
        if self._applied_filter != (self.query, self.similar_id):
            self._applied_filter = self.query, self.similar_id
            self.filter_applied.emit()

    def _set_facets(self, result: tuple[int, FacetCounts]) -> None:
        self._facets_revision, facets = result
        if facets != self.facets:
            self.facets = facets
            self.facets_changed.emit()
