"""The main window: the menu bar, and the welcome page or the page of a directory or of the library."""

__lazy_modules__ = ["geotagger_desktop.gui.dialogs.preferences", "geotagger_desktop.gui.dialogs.shortcuts"]

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMenu

from geotagger_desktop import PhotoLibrary, __version__
from geotagger_desktop.gui.controllers.actions import StandardKey, create_action
from geotagger_desktop.gui.dialogs.preferences import PreferencesDialog
from geotagger_desktop.gui.dialogs.shortcuts import ShortcutsDialog
from geotagger_desktop.gui.jobs import start_job
from geotagger_desktop.gui.settings import (
    add_recent_directory,
    get_recent_directories,
    load_window_settings,
    update_window_settings,
)
from geotagger_desktop.gui.shell.appearance import apply_appearance
from geotagger_desktop.gui.shell.directory_page import DirectoryPage
from geotagger_desktop.gui.shell.library_actions import LibraryActions
from geotagger_desktop.gui.shell.menus import build_page_menus, populate_menu
from geotagger_desktop.gui.shell.welcome_page import WelcomePage
from geotagger_desktop.gui.view_models.navigation_nodes import ALL_PHOTOS_KEY
from geotagger_desktop.gui.widgets.factories import choose_directory, escape_mnemonics, show_message

ABOUT_TEXT = (
    "Works out where photos were taken, suggests tags, and keeps both in XMP sidecars.\n\n"
    "Place names: GeoNames (CC BY 4.0) and Unicode CLDR. Coasts and lakes: © OpenStreetMap contributors (ODbL 1.0). "
    "Harbour shores: GSHHG (LGPL 3.0). Borders, roads and relief: Natural Earth and NASA's Blue Marble. Photo density: "
    "GeoCLIP (MIT). Words: wordfreq (CC BY-SA 4.0) and WordNet 3.0. Image model: SigLIP 2 (Apache 2.0).\n\n"
    "The manual's page docs/credits.md has the details."
)
MAX_INITIAL_SIZE = QSize(1500, 940)
MAX_SCREEN_FRACTION = 0.9


def compute_initial_size(available_size: QSize) -> QSize:
    """Return the first window's client size. It leaves space for the frame, which is unknown until it is shown."""
    return (available_size * MAX_SCREEN_FRACTION).boundedTo(MAX_INITIAL_SIZE)


class MainWindow(QMainWindow):
    def __init__(self, library: PhotoLibrary, directory: Path | None = None) -> None:
        super().__init__()
        self._library = library
        self.page: DirectoryPage | None = None
        self._is_quit_confirmed = False
        self._open_action = self._create_action("&Open Folder…", self._choose_directory, StandardKey.Open)
        self._sample_action = self._create_action("Open Sa&mple Album", self._open_sample)
        self._close_action = self._create_action("C&lose Folder", lambda: self.open_directory(None), StandardKey.Close)
        self._preferences_action = self._create_action("Prefere&nces…", self._open_preferences, ["Ctrl+,"])
        self._quit_action = self._create_action("&Quit", self.close, ["Ctrl+Q"])
        self._shortcuts_action = self._create_action(
            "&Keyboard Shortcuts", lambda: ShortcutsDialog(self).open(), ["F1", "?"]
        )
        self._about_action = self._create_action(
            "&About Geotagger", lambda: show_message(self, f"Geotagger Desktop {__version__}", ABOUT_TEXT)
        )
        self._library_actions = LibraryActions(library, self)
        self._library_actions.open_all.triggered.connect(self.open_all_photos)
        self._library_actions.root_added.connect(self._show_added_root)
        self._library_actions.root_removed.connect(self._hide_removed_root)
        self._preferences_action.setMenuRole(QAction.MenuRole.PreferencesRole)
        self._quit_action.setMenuRole(QAction.MenuRole.QuitRole)
        self._about_action.setMenuRole(QAction.MenuRole.AboutRole)
        self.setAcceptDrops(True)
        settings = load_window_settings(library)
        if not self.restoreGeometry(settings.geometry):
            self.resize(compute_initial_size(self.screen().availableSize()))
        if not directory and settings.is_library_open and library.roots.get_paths():
            self.open_all_photos()
        else:
            self.open_directory(directory)

    @property
    def is_library_open(self) -> bool:
        return self.page is not None and self.page.session.workspace.directory is None

    def update_appearance(self) -> None:
        apply_appearance(self._library)

    def open_directory(self, directory: Path | None) -> None:
        """Show `directory`, or the welcome page if it is None. Pending edits of the previous directory stay stored."""
        if directory and not directory.is_dir():
            text = f"{directory}\n\nIf it is on another drive, connect that first."
            show_message(self, "That folder is not there", text)
            return
        self._replace_page(directory, is_library=False)

    def open_all_photos(self) -> None:
        """Show the photos of all roots, or ask for a root if there is none."""
        if not self._library.roots.get_paths():
            self._library_actions.choose_root()
        elif self.page and self.is_library_open:
            self.page.session.navigation.select_node(ALL_PHOTOS_KEY)
        else:
            self._replace_page(None, is_library=True)

    def _show_added_root(self) -> None:
        if self.page and self.is_library_open:
            self.page.session.model.reload_roots()
            self._populate_menu_bar()
        else:
            self.open_all_photos()

    def _hide_removed_root(self) -> None:
        if not self.page or (self.is_library_open and not self._library.roots.get_paths()):
            self.open_directory(None)
            return
        if self.is_library_open:
            self.page.session.model.reload_roots()
        self._populate_menu_bar()

    def _replace_page(self, directory: Path | None, *, is_library: bool) -> None:
        if self.page and self.page.session.model.is_editing:
            self.page.session.model.call_after_edits(lambda: self._replace_page(directory, is_library=is_library))
            return
        if self.page and self.page.save_controller.is_showing_failures:
            return  # The awaited save has failed, and its report would be deleted with the page.
        if self.page:
            self.page.save_layout()
            self.page.session.close()
        if directory:
            add_recent_directory(self._library, directory.resolve())
        if is_library != load_window_settings(self._library).is_library_open:
            update_window_settings(self._library, is_library_open=is_library)
        library, library_actions = self._library, self._library_actions
        has_photos = directory or is_library
        self.page = DirectoryPage(library, directory, self._open_action, library_actions) if has_photos else None
        page = self.page or WelcomePage(
            library, self._open_action, self._sample_action, library_actions, self.open_directory
        )
        self.setCentralWidget(page)
        self.setWindowTitle(f"{self.page.session.workspace.name} – Geotagger" if self.page else "Geotagger")
        self._populate_menu_bar()
        page.setFocus()

    def _create_action(
        self, text: str, handler: Callable[[], object], keys: Sequence[str] | StandardKey = ()
    ) -> QAction:
        action = create_action(self, text, keys)
        action.triggered.connect(lambda: handler())
        return action

    def _populate_menu_bar(self) -> None:
        menu_bar = self.menuBar()
        menu_bar.clear()
        for menu in menu_bar.findChildren(QMenu):
            menu.deleteLater()
        menus = {"&File": [], "&Edit": [], **(build_page_menus(self.page.page_actions) if self.page else {})}
        self._close_action.setText("C&lose All Photos" if self.is_library_open else "C&lose Folder")
        self._close_action.setEnabled(self.page is not None)
        recent_menu = QMenu("Open &Recent", menu_bar)
        for directory in get_recent_directories(self._library):
            recent_menu.addAction(escape_mnemonics(str(directory)), partial(self.open_directory, directory))
        recent_menu.setEnabled(not recent_menu.isEmpty())
        directory_actions = [self._open_action, recent_menu.menuAction(), self._sample_action, self._close_action]
        removal_menu = self._library_actions.create_removal_menu(menu_bar)
        library_actions = [self._library_actions.open_all, self._library_actions.add_root, removal_menu.menuAction()]
        if self.page and self.is_library_open:
            library_actions.append(self.page.pause_action)
        menus["&File"] = [*library_actions, None, *directory_actions, *menus["&File"], None, self._quit_action]
        menus["&Edit"] = [*menus["&Edit"], None, self._preferences_action]
        menus["&Help"] = [self._shortcuts_action, self._about_action]
        for title, items in menus.items():
            menu_bar.addMenu(populate_menu(QMenu(title, menu_bar), items))

    def _choose_directory(self) -> None:
        initial_path = next((directory.parent for directory in get_recent_directories(self._library)), Path.home())
        choose_directory(
            self, "Open a folder of photos", str(initial_path), lambda path: self.open_directory(Path(path))
        )

    def _open_sample(self) -> None:
        show_error = partial(show_message, self, "The sample album could not be copied")
        start_job(self, lambda _: self._library.install_sample_album(), self.open_directory, show_error)

    def _open_preferences(self) -> None:
        dialog = PreferencesDialog(self._library, self)
        dialog.accepted.connect(self.update_appearance)
        dialog.open()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _get_dropped_directory(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # After a MoveAction, a file manager would delete the source.
        event.accept()
        self.open_directory(_get_dropped_directory(event.mimeData()))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.ActivationChange and self.isActiveWindow() and self.page:
            self.page.session.model.poll_directory()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        """Store the layout and offer to save. Pending edits would survive, but other programs cannot see them."""
        update_window_settings(self._library, geometry=bytes(self.saveGeometry().data()))
        if not (page := self.page):
            return
        page.save_layout()
        if focused_widget := page.focusWidget():
            focused_widget.clearFocus()
        if not self._is_quit_confirmed and (page.session.model.is_editing or page.page_actions.save.isEnabled()):
            event.ignore()
            page.save_controller.request_save(self._confirm_quit)

    def _confirm_quit(self) -> None:
        self._is_quit_confirmed = True
        self.close()


def _get_dropped_directory(mime_data: QMimeData) -> Path | None:
    """Return the first local path in `mime_data`, or its parent if it is a file."""
    path = next((Path(url.toLocalFile()) for url in mime_data.urls() if url.isLocalFile()), None)
    return path.parent if path and path.is_file() else path
