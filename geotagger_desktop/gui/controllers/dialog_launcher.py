"""Carries out the actions that open a manager dialog or another program."""

__lazy_modules__ = [
    "geotagger_desktop.gui.dialogs.duplicates",
    "geotagger_desktop.gui.dialogs.export.collections_dialog",
    "geotagger_desktop.gui.dialogs.export.export_dialog",
    "geotagger_desktop.gui.dialogs.export.private_zones_dialog",
    "geotagger_desktop.gui.dialogs.packs.manager",
    "geotagger_desktop.gui.dialogs.tags.manager_dialog",
]

from collections.abc import Callable

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QWidget

from geotagger_desktop.gui.controllers.actions import PageActions
from geotagger_desktop.gui.dialogs.duplicates import DuplicatesDialog
from geotagger_desktop.gui.dialogs.export.collections_dialog import CollectionsDialog
from geotagger_desktop.gui.dialogs.export.export_dialog import ExportDialog
from geotagger_desktop.gui.dialogs.export.private_zones_dialog import PrivateZonesDialog
from geotagger_desktop.gui.dialogs.packs.manager import PackManagerDialog
from geotagger_desktop.gui.dialogs.tags.manager_dialog import TagManagerDialog
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.model.location import Bounds


class DialogLauncher(QObject):
    def __init__(
        self, session: DirectorySession, actions: PageActions, get_map_bounds: Callable[[], Bounds], page: QWidget
    ) -> None:
        super().__init__(page)
        self._session, self._get_map_bounds, self._page = session, get_map_bounds, page
        actions.manage_packs.triggered.connect(self._open_pack_manager)
        actions.manage_tags.triggered.connect(self._open_tag_manager)
        actions.export.triggered.connect(self._open_export_dialog)
        actions.manage_collections.triggered.connect(self._open_collections_dialog)
        actions.manage_private_zones.triggered.connect(self._open_private_zones_dialog)
        actions.find_duplicates.triggered.connect(lambda: _open_dialog(DuplicatesDialog(session, page)))
        actions.open_externally.triggered.connect(lambda: self._open_externally(open_directory=False))
        actions.show_directory.triggered.connect(lambda: self._open_externally(open_directory=True))

    def _open_pack_manager(self) -> None:
        dialog = PackManagerDialog(self._session.library, self._get_map_bounds(), self._page)
        _open_dialog(dialog, self._session.model.start_analysis)

    def _open_tag_manager(self) -> None:
        session = self._session
        dialog = TagManagerDialog(session.library, session.workspace, session.thumbnails, self._page)
        _open_dialog(dialog, session.model.start_geolocation)

    def _open_export_dialog(self) -> None:
        session = self._session
        _open_dialog(ExportDialog(session.library, session.workspace, session.selection.ordered_ids, self._page))

    def _open_collections_dialog(self) -> None:
        session = self._session
        photo_ids = session.selection.ordered_ids
        query = session.library.search.build_saved_query(session.filter_model.query, session.filter_model.result)
        _open_dialog(CollectionsDialog(session.library, session.workspace, photo_ids, query, self._page))

    def _open_private_zones_dialog(self) -> None:
        session = self._session
        dialog = PrivateZonesDialog(session.library, session.workspace, session.selection.ordered_ids, self._page)
        _open_dialog(dialog, session.private_zones.reload_zones)

    def _open_externally(self, *, open_directory: bool) -> None:
        if current := self._session.current_photo:
            path = current.photo.path.parent if open_directory else current.photo.path
            if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
                self._session.model.failed.emit(f"No program on this computer opens {path.name}.")


def _open_dialog(dialog: QDialog, on_finished: Callable[[], None] | None = None) -> None:
    if on_finished:
        dialog.finished.connect(lambda _: on_finished())
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
