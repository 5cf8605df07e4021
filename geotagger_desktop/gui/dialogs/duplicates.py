"""The dialog that lists identical files, copies and bursts."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractItemModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
)
from PySide6.QtGui import QFont, QPixmap
from PySide6.QtWidgets import QComboBox, QHeaderView, QSizePolicy, QTreeView, QWidget

from geotagger_desktop.gui.dialogs.base import BaseDialog, FailuresDialog
from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.view_models.thumbnail_loader import ThumbnailLoader
from geotagger_desktop.gui.widgets.factories import (
    JobProgressBar,
    create_button,
    create_label,
    create_row,
    format_tooltip,
)
from geotagger_desktop.model.duplicates import (
    DuplicateGroup,
    DuplicateReport,
    GroupKind,
    format_file_columns,
    format_group_title,
    format_report_summary,
    select_redundant_ids,
)
from geotagger_desktop.model.edits import SetRating
from geotagger_desktop.model.metadata import REJECTED
from geotagger_desktop.model.query import Query
from geotagger_desktop.model.text import format_count

type ModelIndex = QModelIndex | QPersistentModelIndex

THUMBNAIL_SIDE = 64
PAGE_SIZE = 200
"""The number of groups that are added each time the list is scrolled to its end."""
_ROOT = QModelIndex()
_COLUMN_WIDTHS = {"File": 0, "Size": 90, "Pixels": 115, "Notes": 170}
_KINDS = {
    "All kinds": None,
    "Identical files": GroupKind.EXACT,
    "Versions": GroupKind.COPIES,
    "Bursts": GroupKind.BURST,
}


class DuplicateTreeModel(QAbstractItemModel):
    """Groups with their files as children. A file's internal id is its group's row plus 1, and a group's is 0."""

    def __init__(self, thumbnails: ThumbnailLoader, view: QTreeView) -> None:
        super().__init__(view)
        self.groups: Sequence[DuplicateGroup] = ()
        self._thumbnails, self._view, self._row_count = thumbnails, view, 0
        self._placeholder = QPixmap(THUMBNAIL_SIDE, THUMBNAIL_SIDE)
        self._placeholder.fill(Qt.GlobalColor.transparent)

    def set_groups(self, groups: Sequence[DuplicateGroup]) -> None:
        self.beginResetModel()
        self.groups, self._row_count = groups, 0
        self.endResetModel()
        self.fetchMore(_ROOT)

    def get_group_row(self, index: ModelIndex) -> int:
        return index.internalId() - 1 if index.internalId() else index.row()

    def canFetchMore(self, parent: ModelIndex) -> bool:
        return not parent.isValid() and self._row_count < len(self.groups)

    def fetchMore(self, parent: ModelIndex) -> None:
        if self.canFetchMore(parent):
            row_count = min(self._row_count + PAGE_SIZE, len(self.groups))
            self.beginInsertRows(_ROOT, self._row_count, row_count - 1)
            self._row_count = row_count
            self.endInsertRows()

    def index(self, row: int, column: int, parent: ModelIndex = _ROOT) -> QModelIndex:
        return self.createIndex(row, column, parent.row() + 1) if self.hasIndex(row, column, parent) else _ROOT

    def parent(self, child: ModelIndex = _ROOT) -> QModelIndex:  # type: ignore[override]
        return self.createIndex(child.internalId() - 1, 0, 0) if child.internalId() else _ROOT

    def rowCount(self, parent: ModelIndex = _ROOT) -> int:
        if not parent.isValid():
            return self._row_count
        return 0 if parent.internalId() or parent.column() else len(self.groups[parent.row()].files)

    def columnCount(self, parent: ModelIndex = _ROOT) -> int:
        return len(_COLUMN_WIDTHS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return list(_COLUMN_WIDTHS)[section] if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        group, column = self.groups[self.get_group_row(index)], index.column()
        if not index.internalId():
            if role == Qt.ItemDataRole.FontRole:
                (font := QFont(self._view.font())).setBold(True)
                return font
            return format_group_title(group) if role == Qt.ItemDataRole.DisplayRole and column == 0 else None
        file = group.files[index.row()]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return (f"{file.path.name}\n{file.path.parent}", *format_file_columns(group, file))[column]
            case Qt.ItemDataRole.ToolTipRole:
                return format_tooltip(str(file.path))
            case Qt.ItemDataRole.DecorationRole if column == 0:
                ratio, viewport = self._view.devicePixelRatioF(), self._view.viewport()
                return self._thumbnails.get_tile(file.photo_id, THUMBNAIL_SIDE, ratio, viewport) or self._placeholder
            case Qt.ItemDataRole.SizeHintRole:  # Without it, the layout would request every thumbnail.
                return QSize(0, THUMBNAIL_SIDE + 8)
        return None


class DuplicatesDialog(BaseDialog):
    def __init__(self, session: DirectorySession, parent: QWidget) -> None:
        super().__init__(parent, "Find duplicates")
        self._session, self._report = session, DuplicateReport(())
        self._queue, progress_bar = SerialJobQueue(self, self.show_error), JobProgressBar()
        self._queue.job_started.connect(progress_bar.track_job)
        progress_bar.cancel_button.clicked.connect(self._cancel_search)
        self.summary_label = create_label(f"Searching {session.workspace.name}…", wrap=True)
        self.kind_box = QComboBox()
        self.kind_box.setAccessibleName("Kind of duplicates")
        self.kind_box.addItems(list(_KINDS))
        self.kind_box.currentIndexChanged.connect(self._show_groups)
        self.tree = QTreeView()
        self.tree_model = DuplicateTreeModel(session.thumbnails, self.tree)
        self._configure_tree()
        self.show_button = create_button("Show in Grid", self._show_in_grid)
        self.reject_button = create_button("", self._reject_redundant_photos)
        self._failures_button = create_button("", self._show_failures, "link")
        self._failures_button.hide()
        hint = "Rejecting deletes nothing. It can be undone, and is written to the sidecars when you save."
        self.add_items(
            create_row(self.summary_label, self.kind_box),
            progress_bar,
            self.tree,
            create_row(self.show_button, self.reject_button, None, self._failures_button),
            create_label(hint, "muted", wrap=True),
        )
        self.summary_label.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.resize(920, 660)
        self._update_buttons()
        service, workspace = session.library.duplicates, session.workspace
        # Identical files come first, because they are found without decoding.
        self._queue.enqueue(lambda progress: service.find_exact(workspace, progress), self._add_report)
        self._queue.enqueue(lambda progress: service.find_similar(workspace, progress), self._finish_search)
        self.finished.connect(self._queue.cancel)

    @property
    def is_searching(self) -> bool:
        return self._queue.is_busy

    def _configure_tree(self) -> None:
        tree = self.tree
        tree.setAccessibleName("Duplicates")
        tree.setModel(self.tree_model)
        tree.setSelectionMode(QTreeView.SelectionMode.ExtendedSelection)
        tree.setVerticalScrollMode(QTreeView.ScrollMode.ScrollPerPixel)
        tree.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        tree.setRootIsDecorated(False)
        tree.setItemsExpandable(False)
        tree.setIndentation(0)
        tree.header().setStretchLastSection(False)
        for column, width in enumerate(_COLUMN_WIDTHS.values()):
            tree.setColumnWidth(column, width)
        tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        tree.selectionModel().selectionChanged.connect(self._update_buttons)
        tree.doubleClicked.connect(self._show_in_grid)
        self.tree_model.rowsInserted.connect(tree.expandAll)

    def _add_report(self, report: DuplicateReport) -> None:
        self._set_report(DuplicateReport(self._report.groups + report.groups, self._report.failures + report.failures))

    def _set_report(self, report: DuplicateReport) -> None:
        """Show `report`, whose first groups are those shown now, and keep the selection and the scroll position."""
        model, scroll_bar = self.tree_model, self.tree.verticalScrollBar()
        rows, row_count, position = self._get_selected_rows(), model.rowCount(), scroll_bar.value()
        self._report = report
        self._show_groups()
        while model.rowCount() < row_count:
            model.fetchMore(_ROOT)
        if rows:
            selection = QItemSelection()
            for row in rows:
                selection.select(model.index(row, 0), model.index(row, model.columnCount() - 1))
            self.tree.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.tree.doItemsLayout()
        scroll_bar.setValue(position)
        self._failures_button.setText(f"{format_count(len(report.failures), 'file')} could not be compared")
        self._failures_button.setVisible(bool(report.failures))

    def _finish_search(self, report: DuplicateReport) -> None:
        self._add_report(report)
        self.summary_label.setText(format_report_summary(self._report))

    def _cancel_search(self) -> None:
        self._queue.cancel()
        self.summary_label.setText("The search was stopped, so the list is incomplete. The next search resumes it.")

    def _show_groups(self) -> None:
        kind = _KINDS[self.kind_box.currentText()]
        self.tree_model.set_groups([group for group in self._report.groups if kind in (None, group.kind)])
        self.tree.setCurrentIndex(self.tree_model.index(0, 0))
        self._update_buttons()

    def _get_selected_rows(self) -> list[int]:
        return sorted(set(map(self.tree_model.get_group_row, self.tree.selectionModel().selectedIndexes())))

    def _get_selected_groups(self) -> list[DuplicateGroup]:
        return [self.tree_model.groups[row] for row in self._get_selected_rows()]

    def _update_buttons(self) -> None:
        groups = self._get_selected_groups()
        count = len(select_redundant_ids(groups))
        self.show_button.setEnabled(bool(groups))
        self.reject_button.setEnabled(count > 0)
        self.reject_button.setText(f"Reject All but the Best ({count:,})" if count else "Reject All but the Best")

    def _show_in_grid(self) -> None:
        photo_ids = frozenset(file.photo_id for group in self._get_selected_groups() for file in group.files)
        self._session.filter_model.set_query(Query(photo_ids=photo_ids))
        self.accept()

    def _reject_redundant_photos(self) -> None:
        photo_ids = select_redundant_ids(self._get_selected_groups())
        self._session.model.submit_edit("Reject duplicates", photo_ids, SetRating(REJECTED))
        self._set_report(self._report.mark_rejected(photo_ids))

    def _show_failures(self) -> None:
        hint = "These files could not be read or decoded, so their duplicates may be missing."
        FailuresDialog(self, "Files that were not compared", hint, self._report.failures).open()
