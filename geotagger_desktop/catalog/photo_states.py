"""Loading `PhotoState`s, through a cache that follows the change log."""

import threading
from collections import OrderedDict
from collections.abc import Collection
from sqlite3 import Connection

from geotagger_desktop.catalog.estimates import load_estimates
from geotagger_desktop.catalog.photos import load_pending_metadata, load_saved_photos
from geotagger_desktop.catalog.places import load_places
from geotagger_desktop.catalog.scopes import find_changed_ids
from geotagger_desktop.catalog.search import CatalogView
from geotagger_desktop.catalog.sql import IN_LIST, encode_list, load_state
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.model.photo_state import PhotoState

CACHE_CAPACITY = 20_000


def load_photo_states(connection: Connection, view: CatalogView, ids: Collection[PhotoId]) -> dict[PhotoId, PhotoState]:
    """Return the states of those of `ids` that exist, as `view` sees them."""
    photos = load_saved_photos(connection, ids)
    pending = load_pending_metadata(connection, photos) if view.includes_pending else {}
    version_ids = encode_list(-id_ if id_ in pending else id_ for id_ in photos)
    statement = f"SELECT abs(id), place_id, needs_estimate FROM photos WHERE id {IN_LIST}"
    rows = connection.execute(statement, (version_ids,)).fetchall()
    estimates = load_estimates(connection, view.scope_id, (id_ for id_, _, needs_estimate in rows if needs_estimate))
    places = load_places(connection, [*(row[1] for row in rows), *(place_id for _, place_id in estimates.values())])
    states = {}
    for id_, stored_place_id, _ in rows:
        photo = Photo(id_, photos[id_].files, pending[id_]) if id_ in pending else photos[id_]
        estimate, place_id = estimates.get(id_, (None, stored_place_id))
        states[id_] = PhotoState(photo, estimate, id_ in pending, places[place_id])
    return states


class PhotoStateCache:
    """A thread-safe LRU cache for one view. It never returns a state older than the caller's transaction."""

    def __init__(self) -> None:
        self._states: OrderedDict[PhotoId, PhotoState] = OrderedDict()
        self._identity, self._revision = 0, 0
        self._lock = threading.Lock()

    def load(self, connection: Connection, view: CatalogView, ids: Collection[PhotoId]) -> dict[PhotoId, PhotoState]:
        """Return the states of those of `ids` that exist, in the order of `ids`."""
        identity, revision, *_ = load_state(connection)
        with self._lock:
            self._evict_changed(connection, view, identity, revision)
            states = {id_: state for id_ in ids if (state := self._states.get(id_))}
            for id_ in states:
                self._states.move_to_end(id_)
        if len(states) < len(ids):
            loaded = load_photo_states(connection, view, [id_ for id_ in ids if id_ not in states])
            with self._lock:
                if (identity, revision) == (self._identity, self._revision):
                    self._states.update(loaded)
                    while len(self._states) > CACHE_CAPACITY:
                        self._states.popitem(last=False)
            states = {id_: state for id_ in ids if (state := states.get(id_) or loaded.get(id_))}
        return states

    def _evict_changed(self, connection: Connection, view: CatalogView, identity: int, revision: int) -> None:
        if identity == self._identity and revision <= self._revision:
            return
        changed_ids = (
            find_changed_ids(connection, view.scope_id, self._revision, CACHE_CAPACITY) if self._states else []
        )
        if identity != self._identity or len(changed_ids) == CACHE_CAPACITY:
            self._states.clear()
        for photo_id in changed_ids:
            self._states.pop(photo_id, None)
        self._identity, self._revision = identity, revision
