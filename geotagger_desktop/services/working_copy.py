"""The working copy: the user store's pending edits, and the catalog's photo versions that result from them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import replace
from itertools import batched
from sqlite3 import Connection
from typing import TYPE_CHECKING

from geotagger_desktop.catalog import applied_actions, photos
from geotagger_desktop.model.edits import Edit, SetCaptureTime, ShiftTime
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.model.reducers.apply import apply_edits
from geotagger_desktop.userdata import pending_edits
from geotagger_desktop.userdata.pending_edits import EditGroup, PendingAction

if TYPE_CHECKING:
    from geotagger_desktop.services.context import ServiceContext

_PHOTOS_PER_BATCH = 2_000


class WorkingCopy:
    """The user store is the truth about pending edits, and all windows share them.

    Methods that take a `connection` must be called inside a write transaction of the catalog, which serialises them.
    """

    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._cached_actions: tuple[dict[int, int], dict[int, PendingAction]] = ({}, {})

    def load_actions(self) -> Mapping[int, PendingAction]:
        """Return the pending actions by id, oldest first. They are decoded again only after a change."""
        with self._context.store.transaction():
            sizes = pending_edits.get_action_sizes(self._context.store)
            if sizes != self._cached_actions[0]:
                self._cached_actions = sizes, pending_edits.load_actions(self._context.store)
            return self._cached_actions[1]

    def get_edits(self, photo_ids: Collection[PhotoId]) -> dict[PhotoId, tuple[Edit, ...]]:
        """Return the pending edits, in order, of those of `photo_ids` that have any."""
        edits: dict[PhotoId, tuple[Edit, ...]] = {}
        selected_ids = set(photo_ids)
        for action in self.load_actions().values():
            for group in action.groups:
                for photo_id in selected_ids.intersection(group.photo_ids):
                    edits[photo_id] = edits.get(photo_id, ()) + group.edits
        return edits

    def synchronize(self) -> None:
        """Update the catalog if it does not reflect the user store, as after a crash or a rebuild."""
        catalog, store = self._context.catalog, self._context.store
        with catalog.read() as connection:
            is_current = applied_actions.load_action_sizes(connection) == pending_edits.get_action_sizes(store)
        if not is_current:
            with catalog.write() as connection:
                self.reapply_edits(connection, self._record_applied_actions(connection))

    def add_action(self, label: str, groups: Sequence[EditGroup]) -> tuple[int, PendingAction] | None:
        """Store the part of an action that changes any photo, and return it with its id; None if there is no such part.

        Raises:
            GeotaggerError: An edit is invalid. Nothing is stored.
        """
        self.synchronize()
        with self._context.catalog.write() as connection:
            edits: dict[PhotoId, tuple[Edit, ...]] = {}
            for group in groups:
                edits.update(dict.fromkeys(group.photo_ids, group.edits))
            edited: dict[PhotoId, Metadata] = {}
            for photo_ids in batched(edits, _PHOTOS_PER_BATCH, strict=False):
                saved = photos.load_saved_photos(connection, photo_ids)
                pending = photos.load_pending_metadata(connection, photo_ids)
                current = {
                    id_: replace(saved[id_], metadata=pending[id_]) if id_ in pending else saved[id_] for id_ in saved
                }
                results = self.preview_edits(current.values(), edits)
                changed = {id_: metadata for id_, metadata in results.items() if metadata != current[id_].metadata}
                self._put_versions(connection, saved, changed)
                edited.update(changed)
            if not edited:
                return None
            action = PendingAction(label, tuple(_restrict_groups(groups, edited)))
            action_id = pending_edits.add_action(self._context.store, action)
            self._record_applied_actions(connection)
        return action_id, action

    def remove_photos(self, action_ids: Iterable[int], photo_ids: Collection[PhotoId]) -> None:
        """Remove `photo_ids` from these actions. An action that has other photos stays pending for them."""
        with self._context.catalog.write() as connection:
            with self._context.store.transaction():
                for action_id in action_ids:
                    pending_edits.remove_photos_from_action(self._context.store, action_id, photo_ids)
            self.reapply_edits(connection, self._record_applied_actions(connection))

    def preview_edits(
        self, current: Collection[Photo], edits: Mapping[PhotoId, Sequence[Edit]]
    ) -> dict[PhotoId, Metadata]:
        """Return the metadata that each photo would have after its `edits`, without storing anything."""
        geocoder = self._context.geocode_cache
        geocoder.prefetch((photo.metadata, edits[photo.id]) for photo in current)
        return {photo.id: apply_edits(photo.metadata, edits[photo.id], geocoder, photo.kind) for photo in current}

    def reapply_edits(self, connection: Connection, photo_ids: Collection[PhotoId]) -> None:
        """Recompute the pending versions of `photo_ids` from their saved versions."""
        edits = self.get_edits(photo_ids)
        photos.delete_pending_versions(connection, (photo_id for photo_id in photo_ids if photo_id not in edits))
        for batch in batched(edits, _PHOTOS_PER_BATCH, strict=False):
            saved = photos.load_saved_photos(connection, batch)
            self._put_versions(connection, saved, self.preview_edits(saved.values(), edits))

    def _put_versions(
        self, connection: Connection, saved: Mapping[PhotoId, Photo], edited: Mapping[PhotoId, Metadata]
    ) -> None:
        """Store `edited` as pending versions. Metadata that equals the saved version needs none."""
        differing = {id_: metadata for id_, metadata in edited.items() if metadata != saved[id_].metadata}
        photos.delete_pending_versions(connection, edited.keys() - differing.keys())
        changes = [(saved[photo_id], metadata) for photo_id, metadata in differing.items()]
        photos.put_pending_versions(connection, changes, self._context.geocode_cache.resolve_places)

    def _record_applied_actions(self, connection: Connection) -> set[PhotoId]:
        """Make `applied_actions` equal the user store, and return the ids of the photos whose actions differed."""
        actions, applied_sizes = self.load_actions(), applied_actions.load_action_sizes(connection)
        sizes = self._cached_actions[0]
        changed_action_ids = {action_id for action_id, _ in sizes.items() ^ applied_sizes.items()}
        former_ids = applied_actions.pop_actions(connection, changed_action_ids)
        affected_ids: set[PhotoId] = set()
        for action_id in changed_action_ids:
            photo_ids = actions[action_id].photo_ids if action_id in actions else set()
            affected_ids |= photo_ids ^ former_ids.get(action_id, set())
            if action_id in actions:
                applied_actions.put_action(connection, action_id, sizes[action_id], photo_ids)
        return affected_ids


def _restrict_groups(groups: Iterable[EditGroup], changed: Mapping[PhotoId, Metadata]) -> Iterable[EditGroup]:
    """Yield `groups` with only the `changed` photos, and with each time shift replaced by its result.

    A crash during a save leaves edits pending that are already written, and a shift is not idempotent.
    """
    for photo_ids, edits in groups:
        changed_ids = tuple(filter(changed.__contains__, photo_ids))
        if any(isinstance(edit, ShiftTime) for edit in edits):
            for photo_id in changed_ids:
                time = changed[photo_id].capture_time
                idempotent = (SetCaptureTime(time) if isinstance(edit, ShiftTime) and time else edit for edit in edits)
                yield EditGroup((photo_id,), tuple(idempotent))
        elif changed_ids:
            yield EditGroup(changed_ids, edits)
