"""The tabs of the left column."""

from pathlib import Path

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QTabWidget, QWidget

from geotagger_desktop.gui.panels.sidebar.navigation_tree import NavigationTree
from geotagger_desktop.gui.panels.sidebar.trips_panel import TripsPanel
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import create_action_button, create_column, create_row, wrap_layout


class Sidebar(QTabWidget):
    """A directory has the tabs Stops and Browse. The library has Library, Trips and Stops."""

    root_removal_requested = Signal(Path)
    world_map_requested = Signal()

    def __init__(self, session: DirectorySession, review_panel: QWidget, add_root_action: QAction) -> None:
        super().__init__()
        self._add_root_action = add_root_action
        self.tree = NavigationTree(session.navigation)
        self.trips_panel: TripsPanel | None = None
        self.setMinimumWidth(250)
        if session.workspace.directory:
            self.addTab(review_panel, "Stops")
            self.addTab(self.tree, "Browse")
            return
        self.trips_panel = TripsPanel(session)
        self.trips_panel.world_map_requested.connect(self.world_map_requested)
        footer = create_row(create_action_button(add_root_action, "Add a folder or drive…", "link"), None, margin=8)
        library_tab = wrap_layout(create_column(4, self.tree, footer, spacing=0))
        library_tab.setFocusProxy(self.tree)
        for widget, title in ((library_tab, "Library"), (self.trips_panel, "Trips"), (review_panel, "Stops")):
            self.addTab(widget, title)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.customContextMenuRequested.connect(self._show_context_menu)

    def _show_context_menu(self, position: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction(self._add_root_action)
        if root := self.tree.get_root_directory(self.tree.itemAt(position)):
            menu.addAction("Remove from Library…", lambda: self.root_removal_requested.emit(root))
        menu.popup(self.tree.viewport().mapToGlobal(position))
