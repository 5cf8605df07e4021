"""Editing the photos of a scope, with undo and redo, and saving the pending edits."""

__lazy_modules__ = ["geotagger_desktop.services.keywords", "geotagger_desktop.services.saving"]

import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial

from geotagger_desktop.catalog import photos, scopes, search
from geotagger_desktop.model.change_set import ChangeSet
from geotagger_desktop.model.clock import ClockCorrection
from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.model.query import PhotoStatus, Query
from geotagger_desktop.model.save_plan import PlannedChange, SavePlan
from geotagger_desktop.model.write_reports import SaveReport
from geotagger_desktop.services.keywords import record_feedback
from geotagger_desktop.services.saving import save_edits
from geotagger_desktop.services.scope import Scope
from geotagger_desktop.services.undo_stack import UndoCommand, UndoStack
from geotagger_desktop.userdata.clock_corrections import load_clock_corrections, save_clock_corrections
from geotagger_desktop.userdata.pending_edits import EditGroup, PendingAction
from geotagger_desktop.userdata.rejections import add_rejections, remove_rejections


class EditService:
    """Each change is one command on `undo_stack`. Any thread may use it."""

    def __init__(self, scope: Scope) -> None:
        self._scope, self._context = scope, scope.context
        self._working_copy = scope.context.working_copy
        self.undo_stack = UndoStack()
        self._actions: dict[int, PendingAction] = {}
        """The pending actions that `undo_stack` reflects, restricted to the scope's photos."""
        self._lock = threading.RLock()

    def apply(self, label: str, groups: Sequence[EditGroup]) -> ChangeSet:
        """Add a pending action. Photos that it would not change, or that no longer exist, are left out of it."""
        if not self._scope.options.includes_pending:
            raise ValueError("a workspace opened with include_pending=False has no pending edits; use write()")
        with self._lock:
            self.synchronize()
            if not (action := self._push_action(label, groups)):
                return ChangeSet()
            self.undo_stack.push(self._create_command(action))
        return ChangeSet(updated=frozenset(action.photo_ids))

    def reject_estimates(self, photo_ids: Collection[PhotoId]) -> ChangeSet:
        """Record that the current estimates of these photos are wrong, so that they are not proposed again."""
        states = self._scope.load_states(photo_ids).values()
        locations = {state.id: state.estimate.location for state in states if state.estimate}
        if locations:
            redo, undo = (
                partial(change, self._context.store, locations) for change in (add_rejections, remove_rejections)
            )
            self._run_command("Reject guesses", redo, undo, locations.keys())
        return ChangeSet(updated=frozenset(locations))

    def set_clock_correction(self, correction: ClockCorrection, *, remove: bool = False) -> ChangeSet:
        """Store or remove `correction`. The user's other corrections for that camera and those days are removed."""
        store = self._context.store
        previous = load_clock_corrections(store)
        updated = [each for each in previous if not each.overlaps(correction)] + ([] if remove else [correction])
        if updated == previous:
            return ChangeSet()
        query = Query(camera=correction.camera, first_day=correction.first_day, last_day=correction.last_day)
        with self._scope.read() as (connection, view):
            photo_ids = search.find_photo_ids(connection, view, query)
        redo, undo = (partial(save_clock_corrections, store, corrections) for corrections in (updated, previous))
        self._run_command("Remove clock correction" if remove else "Correct clock", redo, undo, photo_ids)
        return ChangeSet(updated=frozenset(photo_ids))

    def undo(self) -> str | None:
        """Undo the last command and return its label, or None if there is none."""
        with self._lock:
            self.synchronize()
            return self.undo_stack.undo()

    def redo(self) -> str | None:
        """Redo the last undone command and return its label, or None if there is none."""
        with self._lock:
            self.synchronize()
            return self.undo_stack.redo()

    def discard(self) -> None:
        """Drop every pending edit of the scope's photos."""
        with self._lock:
            self.synchronize()
            self._working_copy.remove_photos(self._actions, self._get_edited_ids())
            self._reset_undo_stack(self._load_actions())

    def plan_save(self) -> SavePlan:
        with self._lock:
            self.synchronize()
            with self._scope.read() as (connection, view):
                photo_ids = search.find_page(connection, view, Query(status=PhotoStatus.UNSAVED), 0, None)
                saved = photos.load_saved_photos(connection, photo_ids)
                pending = photos.load_pending_metadata(connection, photo_ids)
            edits = self._working_copy.get_edits(photo_ids)
        return SavePlan(tuple(PlannedChange(saved[id_], edits[id_], pending[id_]) for id_ in photo_ids if id_ in edits))

    def save(self, progress: ProgressCallback = null_progress) -> SaveReport:
        """Write the pending edits as one journal entry. The edits of photos that fail stay pending."""
        with self._lock:
            changes, actions = self.plan_save().changes, dict(self._actions)
            label = ", ".join(dict.fromkeys(action.label for action in actions.values()))
            offline_failures = self._find_offline_failures(changes)
            writable = [(each.photo, each.edits) for each in changes if each.photo.id not in offline_failures]
            try:
                report = save_edits(self._context, label, writable, progress)
            finally:
                self._context.indexing.index_files([file.path for photo, _ in writable for file in photo.files])
            report.failures += offline_failures.values()
            failed_paths = {failure.path for failure in report.failures}
            failed_ids = {
                each.photo.id for each in changes if any(file.path in failed_paths for file in each.photo.files)
            }
            self._working_copy.remove_photos(actions, self._get_edited_ids() - failed_ids)
            self._reset_undo_stack(self._load_actions())
        if self._scope.options.is_reference:
            with self._context.catalog.read() as connection:
                saved = photos.load_saved_photos(connection, (change.photo.id for change in changes))
            record_feedback(self._context, saved.values())
        return report

    def synchronize(self) -> None:
        """Rebuild the undo stack if the pending actions of the scope's photos were changed elsewhere."""
        with self._lock:
            if (actions := self._load_actions()) != self._actions:
                self._reset_undo_stack(actions)

    def _find_offline_failures(self, changes: Iterable[PlannedChange]) -> dict[PhotoId, FileFailure]:
        """Return a failure for each changed photo whose drive is not connected."""
        cause = "the drive of {} is not connected; connect it and save again"
        directories = self._context.indexing.find_offline_directories(self._scope.get_roots())
        return {
            change.photo.id: FileFailure(change.photo.path, cause.format(directory))
            for change in changes
            for directory in filter(change.photo.path.is_relative_to, directories)
        }

    def _load_actions(self) -> dict[int, PendingAction]:
        scope_id = self._scope.synchronize().id
        if not self._scope.options.includes_pending or not (actions := self._working_copy.load_actions()):
            return {}
        edited_ids = set().union(*(action.photo_ids for action in actions.values()))
        with self._context.catalog.read() as connection:
            member_ids = scopes.filter_members(connection, scope_id, edited_ids)
        if len(member_ids) == len(edited_ids):
            return dict(actions)
        restricted = {action_id: action.restrict(member_ids, inside=True) for action_id, action in actions.items()}
        return {action_id: action for action_id, action in restricted.items() if action.groups}

    def _get_edited_ids(self) -> set[PhotoId]:
        return set().union(*(action.photo_ids for action in self._actions.values()))

    def _reset_undo_stack(self, actions: Mapping[int, PendingAction]) -> None:
        self._actions = dict(actions)
        self.undo_stack.reset([self._create_command(action) for action in actions.values()])

    def _create_command(self, action: PendingAction) -> UndoCommand:
        def redo() -> None:
            self._push_action(action.label, action.groups)

        def undo() -> None:
            # A redo that changed nothing has pushed no action.
            if self._actions and next(reversed(self._actions.values())).label == action.label:
                action_id, last_action = self._actions.popitem()
                self._working_copy.remove_photos([action_id], last_action.photo_ids)

        return UndoCommand(action.label, redo, undo, len(action.photo_ids))

    def _push_action(self, label: str, groups: Sequence[EditGroup]) -> PendingAction | None:
        if not (added := self._working_copy.add_action(label, groups)):
            return None
        action_id, action = added
        self._actions[action_id] = action
        return action

    def _run_command(
        self, label: str, redo: Callable[[], None], undo: Callable[[], None], photo_ids: Iterable[PhotoId]
    ) -> None:
        """Run a command that changes the evidence about `photo_ids` in the user store, and not their metadata."""
        affected_ids = list(photo_ids)

        def run(change: Callable[[], None]) -> None:
            with self._context.catalog.write() as connection:
                change()
                photos.log_changes(connection, affected_ids)

        with self._lock:
            run(redo)
            self.undo_stack.push(UndoCommand(label, partial(run, redo), partial(run, undo)))
