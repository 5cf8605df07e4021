"""The sidebar's trees and trips, and the part of the query that the selected node sets."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.gui.view_models.filter_model import FilterModel
from geotagger_desktop.gui.view_models.navigation_nodes import (
    ALL_PHOTOS_KEY,
    Node,
    NodeKey,
    NodeKind,
    NodePath,
    build_directory_nodes,
    build_nodes,
    find_lineage,
)
from geotagger_desktop.gui.view_models.workspace_model import WorkspaceModel
from geotagger_desktop.model.arrays import IntArray
from geotagger_desktop.model.collection import PhotoCollection
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.listing import PhotoListing
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.model.query import Query
from geotagger_desktop.model.trip import Trip

SECTION_TITLES = {
    NodeKind.DIRECTORY: "Folders",
    NodeKind.PLACE: "Places",
    NodeKind.TAG: "Tags",
    NodeKind.COLLECTION: "Collections",
}
_NO_CRITERIA: Mapping[str, Any] = {"directory": "", "place_path": (), "tag_path": (), "photo_ids": None}
"""The fields of `Query` that a node may set, with their defaults."""


class _TreeSnapshot(NamedTuple):
    inputs: tuple[object, ...]
    """The values from which the snapshot was computed. It stays valid while they are equal."""
    nodes: tuple[Node, ...]
    collection_ids: Mapping[str, IntArray]


def get_trip_key(trip: Trip) -> NodeKey:
    return NodeKey(NodeKind.TRIP, (trip.start_time.isoformat(),))


class NavigationModel(QObject):
    """One node is selected at a time, and the filter bar narrows it. Nothing is loaded until a view needs it."""

    nodes_changed = Signal()
    trips_changed = Signal()
    selection_changed = Signal()

    def __init__(self, library: PhotoLibrary, model: WorkspaceModel, filter_model: FilterModel) -> None:
        super().__init__(model)
        self._library, self._model, self._filter_model = library, model, filter_model
        self.selected_key = ALL_PHOTOS_KEY
        self.trips: Sequence[Trip] = ()
        """Newest first."""
        self._snapshot = _TreeSnapshot((), (), {})
        self._criteria: Mapping[str, Any] = {}
        self._trip_listing: PhotoListing | None = None
        self._is_tree_visible = self._are_trips_visible = False
        self._tree_queue, self._trip_queue = (SerialJobQueue(self, model.failed.emit) for _ in range(2))
        for signal in (model.changed, model.status_reported, filter_model.facets_changed):
            signal.connect(self.reload_nodes)
        model.listing_changed.connect(self._reload_trips)
        filter_model.query_changed.connect(self._follow_query)
        filter_model.facets_changed.connect(self._clear_missing_directory)

    @property
    def nodes(self) -> tuple[Node, ...]:
        """The node of all photos, followed by the headings of the sections that are not empty."""
        return self._snapshot.nodes

    @property
    def selected_trip(self) -> Trip | None:
        return next((trip for trip in self.trips if get_trip_key(trip) == self.selected_key), None)

    @property
    def selected_label(self) -> str:
        """The name of the selected node or trip, or an empty string if all photos are selected."""
        if trip := self.selected_trip:
            return trip.name
        lineage = find_lineage(self.nodes, self.selected_key)
        return lineage[-1].label if len(lineage) > 1 else ""

    def select_node(self, key: NodeKey) -> None:
        """Restrict the query to the photos of `key`, in place of the previous node's. Other criteria remain."""
        self._apply_node(key, _NO_CRITERIA)

    def _reapply_node(self, key: NodeKey) -> None:
        """Follow a reload. Unlike `select_node`, it keeps a list of photo ids that another panel has set."""
        self._apply_node(key, {name: _NO_CRITERIA[name] for name in self._criteria})

    def _apply_node(self, key: NodeKey, cleared_criteria: Mapping[str, Any]) -> None:
        self.selected_key = key
        self._criteria = self._build_criteria(key)
        self._filter_model.update_query(**{**cleared_criteria, **self._criteria})
        self.selection_changed.emit()

    def _build_criteria(self, key: NodeKey) -> dict[str, Any]:
        match key.kind:
            case NodeKind.DIRECTORY:
                return {"directory": os.path.join(*key.path)}
            case NodeKind.PLACE:
                return {"place_path": key.path}
            case NodeKind.TAG:
                return {"tag_path": key.path}
            case NodeKind.COLLECTION:
                return {"photo_ids": frozenset(self._snapshot.collection_ids[key.path[0]].tolist())}
            case NodeKind.TRIP if trip := self.selected_trip:
                return {"photo_ids": frozenset(trip.photo_ids.tolist())}
        return {}

    def _follow_query(self) -> None:
        """Deselect the node if something else, such as the Clear button, has replaced its criterion."""
        query = self._filter_model.query
        if any(getattr(query, name) != value for name, value in self._criteria.items()):
            self.selected_key, self._criteria = ALL_PHOTOS_KEY, {}
            self.selection_changed.emit()

    def _clear_missing_directory(self) -> None:
        """Clear a `directory` criterion that no node has set, once no photo is left under it."""
        if (directory := self._filter_model.query.directory) and "directory" not in self._criteria:
            prefix = os.path.join(directory, "")
            if not any((each + os.sep).startswith(prefix) for each in self._filter_model.facets.directories):
                self._filter_model.update_query(directory="")

    # Trees

    def set_tree_visible(self, is_visible: bool) -> None:
        self._is_tree_visible = is_visible
        self.reload_nodes()

    def reload_nodes(self) -> None:
        """Rebuild the trees in a job if the photos, the roots or the collections have changed."""
        if self._is_tree_visible or self.selected_key.kind in SECTION_TITLES:
            self._tree_queue.replace_pending(self._load_snapshot, self._set_snapshot)

    def _load_snapshot(self, _: ProgressCallback) -> _TreeSnapshot:
        workspace, facets, offline = self._model.workspace, self._filter_model.facets, self._model.offline_directories
        roots, collections = workspace.get_roots(), self._library.collections.list_collections()
        inputs = workspace.get_revision(), facets, roots, offline, collections
        if inputs == self._snapshot.inputs:
            return self._snapshot
        directory_nodes = build_directory_nodes(roots, facets.directories, offline)
        tag_counts = {path: count.photo_count for path, count in workspace.count_keyword_tree().items()}
        collection_ids = {collection.name: self._find_collection_ids(collection) for collection in collections}
        collection_counts: dict[NodePath, int] = {
            (name,): len(ids) for name, ids in collection_ids.items() if len(ids) or not workspace.directory
        }
        sections = {
            NodeKind.DIRECTORY: directory_nodes[0].children if workspace.directory else directory_nodes,
            NodeKind.PLACE: build_nodes(NodeKind.PLACE, facets.place_paths),
            NodeKind.TAG: build_nodes(NodeKind.TAG, tag_counts),
            NodeKind.COLLECTION: build_nodes(NodeKind.COLLECTION, collection_counts),
        }
        headings = (Node(NodeKey(kind), SECTION_TITLES[kind], None, nodes) for kind, nodes in sections.items() if nodes)
        all_photos = Node(ALL_PHOTOS_KEY, workspace.name, facets.directories.total())
        return _TreeSnapshot(inputs, (all_photos, *headings), collection_ids)

    def _find_collection_ids(self, collection: PhotoCollection) -> IntArray:
        """Return the workspace's photos in `collection`; none if its query is invalid, as for a deleted trip."""
        with suppress(GeotaggerError):
            query = collection.query or Query(photo_ids=collection.photo_ids)
            return np.array(self._model.workspace.find_ids(query), np.int64)
        return np.empty(0, np.int64)

    def _set_snapshot(self, snapshot: _TreeSnapshot) -> None:
        if snapshot is not self._snapshot:
            self._snapshot = snapshot
            self.nodes_changed.emit()
            if (key := self.selected_key).kind in SECTION_TITLES:
                self._reapply_node(key if find_lineage(self.nodes, key) else ALL_PHOTOS_KEY)

    # Trips

    def set_trips_visible(self, is_visible: bool) -> None:
        self._are_trips_visible = is_visible
        self._reload_trips()

    def change_trips(self, change: Callable[[], object]) -> None:
        """Call `change`, which renames, merges or splits trips, and list the trips again."""
        change()
        self._trip_listing = None
        self._reload_trips()

    def _reload_trips(self) -> None:
        listing, is_needed = self._model.listing, self._are_trips_visible or self.selected_key.kind is NodeKind.TRIP
        if is_needed and listing is not self._trip_listing:
            self._trip_listing = listing
            self._trip_queue.replace_pending(lambda _: self._library.trips.list_trips(listing)[::-1], self._set_trips)

    def _set_trips(self, trips: Sequence[Trip]) -> None:
        """Move the selection to the earliest trip that has any photo of the selected trip."""
        previous_trip, self.trips = self.selected_trip, trips
        self.trips_changed.emit()
        if previous_trip:
            successors = (trip for trip in trips[::-1] if np.isin(trip.photo_ids, previous_trip.photo_ids).any())
            self._reapply_node(next(map(get_trip_key, successors), ALL_PHOTOS_KEY))
