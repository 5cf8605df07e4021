"""The list of stops. It follows the selection, and its rows can be dragged onto the map."""

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, QStringListModel, Qt
from PySide6.QtGui import QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QListView

from geotagger_desktop.gui.panels.grid.drag import start_selection_drag
from geotagger_desktop.gui.panels.review.stop_delegate import StopDelegate, format_stop
from geotagger_desktop.gui.panels.review.stop_selection import find_selected_stops, select_stops
from geotagger_desktop.gui.view_models.session import DirectorySession


class StopList(QListView):
    def __init__(self, session: DirectorySession) -> None:
        super().__init__(uniformItemSizes=True)
        self._session = session
        self._is_synchronizing = self._is_selecting = False
        # Qt would call a Python model for every row. This one has only the row count and the current row's text for
        # screen readers; the delegate reads the listing.
        self._item_model = QStringListModel(self)
        self._delegate = StopDelegate(session, self)
        self.setAccessibleName("Stops")
        self.setProperty("role", "flat")
        self.setModel(self._item_model)
        self.setItemDelegate(self._delegate)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setMouseTracking(True)
        self.setDragEnabled(True)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().currentChanged.connect(self._update_accessible_text)
        self.selectionModel().selectionChanged.connect(self._on_row_selected)
        self.clicked.connect(lambda: self._select_rows(reveal=True))
        self.pressed.connect(lambda: self._select_rows(reveal=False))
        session.filter_model.listing_changed.connect(self._update_rows)
        session.model.changed.connect(self.viewport().update)
        session.selection.changed.connect(self._synchronize_selection)

    def keyboardSearch(self, search: str) -> None:
        """Do nothing, because letters are shortcuts."""

    def startDrag(self, actions: Qt.DropAction) -> None:
        if current := self._session.current_photo:
            start_selection_drag(self._session, current.id, self)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.selectionModel().hasSelection():
            self.scrollTo(self.currentIndex())

    def _on_row_selected(self) -> None:
        if not self._is_synchronizing:
            self._select_rows(reveal=not QGuiApplication.mouseButtons())

    def _select_rows(self, *, reveal: bool) -> None:
        """Select the selected rows' photos. `reveal` moves the map, which a press that may start a drag must not."""
        selection = self.selectionModel().selection()
        ranges = (selection.at(index) for index in range(selection.count()))
        stop_indexes = sorted({row for rows in ranges for row in range(rows.top(), rows.bottom() + 1)})
        self._is_selecting = True  # Synchronizing now would reset the anchor of a range selection.
        select_stops(self._session, stop_indexes, self.currentIndex().row(), reveal=reveal and len(stop_indexes) == 1)
        self._is_selecting = False

    def _update_accessible_text(self, index: QModelIndex) -> None:
        if stop := self._delegate.get_stop(index):
            self._item_model.setData(index, format_stop(self._session.model, stop, ". "))

    def _update_rows(self) -> None:
        filter_model, row_count = self._session.filter_model, self._item_model.rowCount()
        stop_count = 0 if filter_model.is_flat else len(filter_model.listing.stops)
        self._is_synchronizing = True
        if stop_count > row_count:
            self._item_model.insertRows(row_count, stop_count - row_count)
        elif stop_count < row_count:
            self._item_model.removeRows(stop_count, row_count - stop_count)
        self._synchronize_selection()
        self._update_accessible_text(self.currentIndex())
        self.viewport().update()

    def _synchronize_selection(self) -> None:
        """Select the row of each stop that has a selected photo."""
        if self._is_selecting or self._session.filter_model.is_flat:
            return
        selection, rows = self._session.selection, QItemSelection()
        indexes = find_selected_stops(self._session.filter_model.listing, selection.ids)
        firsts, lasts = indexes[np.diff(indexes, prepend=-2) > 1], indexes[np.diff(indexes, append=-1) != 1]
        for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
            rows.select(self._item_model.index(first), self._item_model.index(last))
        self._is_synchronizing = True
        if selection.ids and (stop_index := selection.current_stop_index) is not None:
            flag = QItemSelectionModel.SelectionFlag.NoUpdate
            self.selectionModel().setCurrentIndex(self._item_model.index(stop_index), flag)
        self.selectionModel().select(rows, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._is_synchronizing = False
