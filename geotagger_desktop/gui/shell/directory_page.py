"""The page of an open directory or of the library: it creates the panels and controllers, and connects them."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QMenu, QSplitter, QStackedWidget, QWidget

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.gui.controllers.actions import PageActions
from geotagger_desktop.gui.controllers.dialog_launcher import DialogLauncher
from geotagger_desktop.gui.controllers.edit_controller import EditController
from geotagger_desktop.gui.controllers.encoder_controller import EncoderController
from geotagger_desktop.gui.controllers.notification_controller import NotificationController
from geotagger_desktop.gui.controllers.rating_controller import RatingController
from geotagger_desktop.gui.controllers.save_controller import SaveController
from geotagger_desktop.gui.controllers.search_controller import SearchController
from geotagger_desktop.gui.map.pane import MapPane
from geotagger_desktop.gui.panels.details.panel import DetailsPanel
from geotagger_desktop.gui.panels.grid.pane import GridPane
from geotagger_desktop.gui.panels.preview import PreviewPanel
from geotagger_desktop.gui.panels.review.panel import ReviewPanel
from geotagger_desktop.gui.panels.sidebar.sidebar import Sidebar
from geotagger_desktop.gui.panels.sidebar.timeline import Timeline
from geotagger_desktop.gui.settings import load_window_settings, update_window_settings
from geotagger_desktop.gui.shell.bars import StatusBar, TopBar
from geotagger_desktop.gui.shell.library_actions import LibraryActions, create_pause_action
from geotagger_desktop.gui.shell.menus import build_context_menu, populate_menu
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import create_column, wrap_layout
from geotagger_desktop.gui.widgets.notification_bar import ERROR_TOPIC, NotificationBar

MIN_DIRECTORY_TIMELINE_MONTHS = 6
"""A directory with photos from fewer months, such as one trip, has no timeline."""


class DirectoryPage(QWidget):
    def __init__(
        self, library: PhotoLibrary, directory: Path | None, open_action: QAction, library_actions: LibraryActions
    ) -> None:
        """Show `directory`, or all roots of the library if it is None."""
        super().__init__()
        self.session = session = DirectorySession(library, directory, self)
        session.model.open_directory()  # Its first job runs while the panels are created.
        self.page_actions = actions = PageActions(session, self)
        self.pause_action = create_pause_action(session.model)
        settings = load_window_settings(library)
        self.top_bar, self.notification_bar = TopBar(session, actions), NotificationBar()
        self.review_panel = ReviewPanel(session, actions)
        self.map_pane = MapPane(session, actions)
        get_map_bounds = self.map_pane.map_view.get_visible_bounds
        self.grid_pane = GridPane(session, actions, settings.thumbnail_size, get_map_bounds, open_action)
        self.preview, self.details_panel = PreviewPanel(session, actions), DetailsPanel(session, actions)
        self.status_bar = StatusBar(session)
        self.sidebar = Sidebar(session, self.review_panel, library_actions.add_root)
        self.sidebar.root_removal_requested.connect(library_actions.confirm_removal)
        min_month_count = MIN_DIRECTORY_TIMELINE_MONTHS if directory else 2
        self.timeline = Timeline(session.filter_model, self.grid_pane.grid, min_month_count, self)
        rows = {self.map_pane: 1, wrap_layout(create_column(self.grid_pane, self.timeline, spacing=0)): 1}
        self._row_splitter = _create_splitter(Qt.Orientation.Vertical, settings.row_heights, rows)
        self._normal_row_heights: list[int] = []
        self._center_stack = QStackedWidget()
        self._center_stack.addWidget(self._row_splitter)
        self._center_stack.addWidget(self.preview)
        columns = {self.sidebar: 0, self._center_stack: 1, self.details_panel: 0}
        self._column_splitter = _create_splitter(Qt.Orientation.Horizontal, settings.column_widths, columns)
        layout = create_column(self.top_bar, self.notification_bar, self._column_splitter, self.status_bar, spacing=0)
        layout.setStretchFactor(self._column_splitter, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.review_panel.stop_list if directory else self.sidebar.tree)
        EditController(session, actions, self)
        RatingController(session, actions, self)
        self.save_controller = SaveController(session, actions, self.notification_bar, self)
        DialogLauncher(session, actions, get_map_bounds, self)
        EncoderController(session, actions.download_encoder, self.notification_bar)
        NotificationController(session, actions, self.notification_bar)
        SearchController(session, self.grid_pane.filter_bar, self.map_pane.map_view, self.notification_bar, self)
        self._connect_signals()
        actions.toggle_sidebar.setChecked(settings.is_sidebar_visible)
        actions.toggle_details.setChecked(settings.is_details_visible)

    def save_layout(self) -> None:
        """Store the sizes and visibility of the panels. A hidden panel keeps its stored width."""
        stored_widths = load_window_settings(self.session.library).column_widths
        widths = zip(self._column_splitter.sizes(), stored_widths, strict=True)
        update_window_settings(
            self.session.library,
            column_widths=tuple(width or stored_width for width, stored_width in widths),
            row_heights=tuple(self._normal_row_heights or self._row_splitter.sizes()),
            is_sidebar_visible=self.page_actions.toggle_sidebar.isChecked(),
            is_details_visible=self.page_actions.toggle_details.isChecked(),
            thumbnail_size=self.grid_pane.grid.thumbnail_size,
        )

    def _connect_signals(self) -> None:
        actions, model, grid = self.page_actions, self.session.model, self.grid_pane.grid
        model.failed.connect(self.notification_bar.show_error)
        model.status_reported.connect(lambda: self.notification_bar.dismiss_notification(ERROR_TOPIC))
        for action, panel in ((actions.toggle_sidebar, self.sidebar), (actions.toggle_details, self.details_panel)):
            action.setChecked(True)
            action.toggled.connect(panel.setVisible)
        actions.toggle_preview.toggled.connect(self._set_preview_visible)
        actions.add_tag.triggered.connect(self._focus_tag_field)
        actions.next_panel.triggered.connect(self._focus_next_panel)
        actions.reload.triggered.connect(model.rescan_directory)
        actions.reload.triggered.connect(self.session.thumbnails.clear_failures)
        for action in (actions.move, actions.show_on_map, actions.find_place, actions.find_photos):
            action.triggered.connect(self._close_preview)
        actions.move.triggered.connect(self.map_pane.begin_move)
        actions.find_place.triggered.connect(self.map_pane.search_box.focus_input)
        actions.find_photos.triggered.connect(lambda: self.grid_pane.filter_bar.search_field.setFocus())
        for action in (actions.next_stop, actions.previous_stop):
            action.triggered.connect(lambda: self.sidebar.setCurrentWidget(self.review_panel))
        self.sidebar.world_map_requested.connect(self._show_world_map)
        self.session.navigation.selection_changed.connect(self._restore_row_heights)
        self._row_splitter.splitterMoved.connect(lambda: self._normal_row_heights.clear())
        self.preview.closed.connect(self._close_preview)
        self.map_pane.view_settled.connect(self.grid_pane.filter_bar.update_map_bounds)
        self.map_pane.focus_released.connect(self._focus_photo_view)
        grid.photo_activated.connect(lambda: actions.toggle_preview.setChecked(True))
        for view in (grid, self.review_panel.stop_list, self.preview):
            view.addAction(actions.toggle_preview)
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            view.customContextMenuRequested.connect(partial(self._show_context_menu, view))

    def _show_world_map(self) -> None:
        """Remove every filter, enlarge the map until the next node is selected, and fit it to all photos."""
        self._close_preview()
        self.session.selection.select_photos(())
        self.grid_pane.filter_bar.clear_filters()
        self._normal_row_heights = self._normal_row_heights or self._row_splitter.sizes()
        self._row_splitter.setSizes([self._row_splitter.height(), 1])
        self.page_actions.show_on_map.trigger()

    def _restore_row_heights(self) -> None:
        if self._normal_row_heights:
            self._row_splitter.setSizes(self._normal_row_heights)
            self._normal_row_heights = []

    def _show_context_menu(self, view: QWidget, position: QPoint) -> None:
        menu = populate_menu(QMenu(self), build_context_menu(self.page_actions))
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(view.mapToGlobal(position))

    def _set_preview_visible(self, is_visible: bool) -> None:
        if is_visible and not self.session.current_photo:
            self.session.selection.move_current(0)
        self._center_stack.setCurrentWidget(self.preview if is_visible else self._row_splitter)
        self.grid_pane.grid.scroll_to_current()
        (self.preview if is_visible else self.grid_pane.grid).setFocus()

    def _close_preview(self) -> None:
        self.page_actions.toggle_preview.setChecked(False)

    def _focus_tag_field(self) -> None:
        self.page_actions.toggle_details.setChecked(True)
        self.details_panel.focus_tag_field()

    def _focus_photo_view(self) -> None:
        views = (self.preview, self.review_panel.stop_list, self.grid_pane.grid, self.map_pane.map_view)
        next((view for view in views if view.isVisible()), self).setFocus()

    def _focus_next_panel(self) -> None:
        panels = (
            *(self.review_panel.stop_list, self.sidebar.tree, self.sidebar.trips_panel),
            *(self.map_pane.map_view, self.grid_pane.grid, self.timeline, self.preview),
            self.details_panel.position_section.field.line_edit,
        )
        visible_panels = [panel for panel in panels if panel and panel.isVisible()]
        focused_index = next((index for index, panel in enumerate(visible_panels) if panel.hasFocus()), -1)
        visible_panels[(focused_index + 1) % len(visible_panels)].setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Move the focus out of a text field on Escape, so that the single-letter shortcuts work again."""
        if event.key() == Qt.Key.Key_Escape:
            self.map_pane.end_move()
            self._focus_photo_view()
        else:
            event.ignore()


def _create_splitter(
    orientation: Qt.Orientation, sizes: tuple[int, ...], stretch_factors: Mapping[QWidget, int]
) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for index, (widget, stretch_factor) in enumerate(stretch_factors.items()):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, stretch_factor)
    splitter.setSizes(list(sizes))
    return splitter
