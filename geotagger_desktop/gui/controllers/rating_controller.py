"""Carries out the actions that set stars, the reject mark and the colour label."""

import sys
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from geotagger_desktop import Workspace
from geotagger_desktop.gui.controllers.actions import PageActions
from geotagger_desktop.gui.view_models.formatting import format_rating
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.model.change_set import ChangeSet
from geotagger_desktop.model.edits import SetLabel, SetRating
from geotagger_desktop.model.metadata import REJECTED
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.query import Query

CAPS_LOCK_MASK = {"win32": 0x100, "darwin": 0x10000}.get(sys.platform, 0x2)
"""The Caps Lock bit of `QKeyEvent.nativeModifiers`. Qt has no portable way to read it."""

type RatingCommand = Callable[[Workspace, frozenset[PhotoId]], ChangeSet]


class RatingController(QObject):
    """Edits the selection in the grid, and only the current photo in the preview. Shift or Caps Lock then advances."""

    def __init__(self, session: DirectorySession, actions: PageActions, page: QWidget) -> None:
        super().__init__(page)
        self._model, self._selection, self._preview_action = session.model, session.selection, actions.toggle_preview
        self._is_caps_lock_on = False
        commands: dict[QAction, RatingCommand] = {
            **{action: partial(_set_rating, rating) for rating, action in actions.set_ratings.items()},
            **{action: partial(_toggle_label, label) for label, action in actions.toggle_labels.items()},
            actions.clear_reject: _clear_reject,
            actions.clear_label: _clear_label,
        }
        for action, command in commands.items():
            action.triggered.connect(lambda _=False, command=command: self._submit_command(command))
            if key_text := action.shortcut().toString():
                shortcut = QShortcut(QKeySequence(f"Shift+{key_text}"), page, autoRepeat=False)
                shortcut.activated.connect(partial(self._submit_command, command, should_advance=True))
        page.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Record the state of Caps Lock from the key event that precedes each shortcut."""
        if isinstance(event, QKeyEvent) and event.type() is QEvent.Type.ShortcutOverride:
            self._is_caps_lock_on = bool(event.nativeModifiers() & CAPS_LOCK_MASK)
        return False

    def _submit_command(self, command: RatingCommand, *, should_advance: bool = False) -> None:
        selection, is_previewing = self._selection, self._preview_action.isChecked()
        should_advance, self._is_caps_lock_on = should_advance or self._is_caps_lock_on, False
        if not selection.ids or selection.current_id is None:
            return
        photo_ids = frozenset([selection.current_id]) if is_previewing else selection.ids
        self._model.submit_change(lambda workspace: command(workspace, photo_ids))
        if should_advance:
            if is_previewing:
                selection.move_current(1)
            else:
                selection.select_next_photo()
            selection.current_moved.emit()
        selection.keep_index_if_hidden()


def _set_rating(rating: int, workspace: Workspace, photo_ids: frozenset[PhotoId]) -> ChangeSet:
    return workspace.edit(photo_ids, SetRating(rating), label=format_rating(rating))


def _clear_reject(workspace: Workspace, photo_ids: frozenset[PhotoId]) -> ChangeSet:
    """Set the rejected photos among `photo_ids` to 0 stars. The others keep their stars."""
    rejected_ids = workspace.find_ids(Query(max_rating=REJECTED, photo_ids=photo_ids))
    return workspace.edit(rejected_ids, SetRating(0), label="Unreject")


def _toggle_label(label: str, workspace: Workspace, photo_ids: frozenset[PhotoId]) -> ChangeSet:
    """Set `label`, or remove it if all of `photo_ids` have it."""
    if workspace.count(Query(label=label, photo_ids=photo_ids)) == len(photo_ids):
        return _clear_label(workspace, photo_ids)
    return workspace.edit(photo_ids, SetLabel(label), label=f"{label} label")


def _clear_label(workspace: Workspace, photo_ids: frozenset[PhotoId]) -> ChangeSet:
    return workspace.edit(photo_ids, SetLabel(""), label="Remove label")
