"""The actions that add and remove the library's root directories, and pause its analysis."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.gui.controllers.actions import create_action
from geotagger_desktop.gui.settings import get_recent_directories
from geotagger_desktop.gui.view_models.workspace_model import WorkspaceModel
from geotagger_desktop.gui.widgets.factories import ask_confirmation, choose_directory, escape_mnemonics, show_message
from geotagger_desktop.model.errors import GeotaggerError


def create_pause_action(model: WorkspaceModel) -> QAction:
    """Create a checkable action that follows and sets `model.is_analysis_paused`."""
    action = create_action(model, "Pause Anal&ysis")
    action.setCheckable(True)
    action.setChecked(model.is_analysis_paused)
    action.triggered.connect(lambda is_checked: model.pause_analysis() if is_checked else model.resume_analysis())
    model.pause_toggled.connect(action.setChecked)
    return action


class LibraryActions(QObject):
    root_added = Signal()
    root_removed = Signal()

    def __init__(self, library: PhotoLibrary, window: QWidget) -> None:
        super().__init__(window)
        self._library, self._window = library, window
        self.open_all = create_action(self, "All P&hotos", ["Ctrl+Shift+O"])
        self.add_root = create_action(self, "Add Folder to Li&brary…")
        self.add_root.triggered.connect(self.choose_root)

    def choose_root(self) -> None:
        initial_path = next(iter(get_recent_directories(self._library)), Path.home())
        choose_directory(self._window, "Add a folder or drive to the library", str(initial_path), self._add_root)

    def create_removal_menu(self, parent: QWidget) -> QMenu:
        menu = QMenu("Remo&ve Folder from Library", parent)
        for root in self._library.roots.get_paths():
            menu.addAction(escape_mnemonics(str(root)), partial(self.confirm_removal, root))
        menu.setEnabled(not menu.isEmpty())
        return menu

    def confirm_removal(self, root: Path) -> None:
        text = f"{root}\n\nNo file is changed or deleted. Its unsaved changes are kept until you open or add it again."
        remove_root = partial(self._remove_root, root)
        ask_confirmation(self._window, "Remove this folder from the library?", text, "Remove", remove_root)

    def _add_root(self, directory: str) -> None:
        previous_roots = self._library.roots.get_paths()
        try:
            root = self._library.roots.add(directory)
        except GeotaggerError as error:
            show_message(self._window, "The folder was not added", str(error))
            return
        self.root_added.emit()
        if root in previous_roots:
            show_message(self._window, "That folder is already in the library", f"The library has all of {root}.")

    def _remove_root(self, root: Path) -> None:
        try:
            self._library.roots.remove(root)
        except GeotaggerError as error:
            show_message(self._window, "The folder was not removed", str(error))
        self.root_removed.emit()
