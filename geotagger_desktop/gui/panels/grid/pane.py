"""The filter bar above either the grid or a placeholder that explains why it is empty."""

from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QWidget

from geotagger_desktop.gui.controllers.actions import PageActions
from geotagger_desktop.gui.panels.filter_bar import FilterBar
from geotagger_desktop.gui.panels.grid.stack_bar import StackBar
from geotagger_desktop.gui.panels.grid.view import PhotoGrid
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.empty_state import EmptyState
from geotagger_desktop.gui.widgets.factories import create_action_button, create_button, create_column
from geotagger_desktop.model.location import Bounds

THUMBNAIL_SCALE_STEP = 1.25


class GridPane(QWidget):
    def __init__(
        self,
        session: DirectorySession,
        actions: PageActions,
        thumbnail_size: int,
        get_map_bounds: Callable[[], Bounds],
        open_action: QAction,
    ) -> None:
        super().__init__()
        self._filter_model, self._model = session.filter_model, session.model
        self.filter_bar = FilterBar(session.filter_model, actions, get_map_bounds)
        self.grid = PhotoGrid(session, thumbnail_size)
        self._loading_page = EmptyState("folder", "Reading the folder…", "Photos appear here in a moment.")
        self._no_photos_page = EmptyState(
            "folder",
            "No photos here",
            "This folder and those inside it hold no photos or videos that Geotagger can read.",
            create_action_button(open_action, "Open another folder…"),
        )
        self._error_page = EmptyState("folder", "This folder cannot be read", "Its photos appear here once it can.")
        clear_button = create_button("Clear filters", self.filter_bar.clear_filters)
        self._no_matches_page = EmptyState("filter", "No photos match", "Nothing passes all the filters.", clear_button)
        self._stack = QStackedWidget()
        for page in (self._loading_page, self.grid, self._no_photos_page, self._error_page, self._no_matches_page):
            self._stack.addWidget(page)
        layout = create_column(self.filter_bar, spacing=0)
        layout.addWidget(self._stack, 1)
        layout.addWidget(StackBar(session))
        self.setLayout(layout)
        actions.enlarge_thumbnails.triggered.connect(lambda: self.grid.scale_thumbnails(THUMBNAIL_SCALE_STEP))
        actions.shrink_thumbnails.triggered.connect(lambda: self.grid.scale_thumbnails(1 / THUMBNAIL_SCALE_STEP))
        self._filter_model.listing_changed.connect(self._select_page)
        self._model.changed.connect(self._select_page)

    def _select_page(self) -> None:
        if self._model.listing:
            self._stack.setCurrentWidget(self.grid if self._filter_model.listing else self._no_matches_page)
        elif self._model.scan_error:
            self._stack.setCurrentWidget(self._error_page)
        else:
            self._stack.setCurrentWidget(self._no_photos_page if self._model.is_scan_finished else self._loading_page)
