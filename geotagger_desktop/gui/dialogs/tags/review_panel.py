"""The panel for keeping or removing one tag on each of its photos."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt, Signal, SignalInstance
from PySide6.QtGui import QColor, QIcon, QKeySequence, QPixmap, QShortcut
from PySide6.QtWidgets import QListView, QWidget

from geotagger_desktop.gui.view_models.thumbnail_loader import ThumbnailLoader
from geotagger_desktop.gui.widgets.factories import (
    create_button,
    create_column,
    create_label,
    create_row,
    format_tooltip,
)
from geotagger_desktop.model.keywords import TagReviewItem
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.text import format_count

TILE_SIZE = 124
ROOT_INDEX = QModelIndex()

type ModelIndex = QModelIndex | QPersistentModelIndex


class _ReviewListModel(QAbstractListModel):
    def __init__(self, thumbnails: ThumbnailLoader, view: QListView) -> None:
        super().__init__(view)
        self.items: Sequence[TagReviewItem] = ()
        self._thumbnails = thumbnails
        self._view = view
        self._placeholder = QPixmap(TILE_SIZE, TILE_SIZE)
        self._placeholder.fill(QColor(128, 128, 128, 40))

    def set_items(self, items: Sequence[TagReviewItem]) -> None:
        self.beginResetModel()
        self.items = items
        self.endResetModel()

    def rowCount(self, parent: ModelIndex = ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self.items)

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        photo, paths, score = self.items[index.row()]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return _format_score(score)
            case Qt.ItemDataRole.DecorationRole:
                tile = (
                    self._thumbnails.get_tile(photo.id, TILE_SIZE, self._view.devicePixelRatioF()) or self._placeholder
                )
                icon = QIcon(tile)
                icon.addPixmap(tile, QIcon.Mode.Selected)  # Qt would otherwise tint the selected thumbnail.
                return icon
            case Qt.ItemDataRole.ToolTipRole:
                return format_tooltip("\n".join([photo.path.name, *map(" > ".join, paths)]))
            case Qt.ItemDataRole.AccessibleTextRole:
                return f"{photo.path.name}, {_format_score(score)}"
            case Qt.ItemDataRole.SizeHintRole:
                return QSize(TILE_SIZE + 12, TILE_SIZE + 16 + self._view.fontMetrics().height())
        return None


class TagReviewPanel(QWidget):
    """Shows a tag's photos by ascending score. Both signals carry the selected `TagReviewItem`s."""

    keep_requested = Signal(object)
    removal_requested = Signal(object)

    def __init__(self, thumbnails: ThumbnailLoader) -> None:
        super().__init__()
        self._path: TagPath = ()
        self._last_reviewed_row: int | None = None
        self.title_label = create_label(role="title")
        self.hint_label = create_label(role="muted", wrap=True)
        self.list_view = QListView(uniformItemSizes=True, spacing=2)
        self.list_view.setIconSize(QSize(TILE_SIZE, TILE_SIZE))
        self.list_view.setViewMode(QListView.ViewMode.IconMode)
        self.list_view.setMovement(QListView.Movement.Static)
        self.list_view.setResizeMode(QListView.ResizeMode.Adjust)
        self.list_view.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.list_view.setAccessibleName("Photos with this tag")
        self._model = _ReviewListModel(thumbnails, self.list_view)
        self.list_view.setModel(self._model)
        self.keep_button = create_button("Keep", lambda: self._emit_selection(self.keep_requested))
        self.remove_button = create_button("Take off", lambda: self._emit_selection(self.removal_requested))
        for keys, button in (("K", self.keep_button), ("Del; Backspace", self.remove_button)):
            shortcut = QShortcut(self.list_view)
            shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
            shortcut.setKeys(QKeySequence.listFromString(keys))
            shortcut.activated.connect(button.click)
        self.keep_button.setToolTip(format_tooltip("Make the tag your own on the selected photos (K)"))
        self.remove_button.setToolTip(format_tooltip("Remove the tag from the selected photos (Delete)"))
        self.list_view.selectionModel().selectionChanged.connect(self._update_buttons)
        thumbnails.loaded.connect(self._repaint_tiles)
        button_row = create_row(None, self.keep_button, self.remove_button)
        self.setLayout(create_column(self.title_label, self.hint_label, self.list_view, button_row))
        self.show_placeholder("")

    @property
    def items(self) -> Sequence[TagReviewItem]:
        return self._model.items

    def show_placeholder(self, message: str) -> None:
        self._set_content((), (), message)

    def show_loading(self, path: TagPath) -> None:
        """Clear the panel, unless it shows the tag `path` already."""
        if path != self._path:
            self._last_reviewed_row = None
            self._set_content(path, (), "Looking…")

    def show_items(self, path: TagPath, items: Sequence[TagReviewItem]) -> None:
        """Show the photos of the tag `path`, and select the one that took the row of the last reviewed photo."""
        hint = f"{format_count(len(items), 'photo')}, the least sure first. K keeps, Delete takes off."
        self._set_content(path, items, hint)
        if self._last_reviewed_row is not None and items:
            self.list_view.setCurrentIndex(self._model.index(min(self._last_reviewed_row, len(items) - 1)))

    def _set_content(self, path: TagPath, items: Sequence[TagReviewItem], hint: str) -> None:
        self._path = path
        self.title_label.setText(path[-1][:60] if path else "Review")
        self.hint_label.setText(hint)
        self._model.set_items(items)
        self._update_buttons()

    def _emit_selection(self, signal: SignalInstance) -> None:
        rows = sorted(index.row() for index in self.list_view.selectionModel().selectedIndexes())
        self._last_reviewed_row = rows[0]
        signal.emit([self.items[row] for row in rows])

    def _update_buttons(self) -> None:
        for button in (self.keep_button, self.remove_button):
            button.setEnabled(self.list_view.selectionModel().hasSelection())

    def _repaint_tiles(self) -> None:
        self.list_view.viewport().update()


def _format_score(score: float | None) -> str:
    if score is None:
        return "Yours"
    return f"{min(score, 0.99):.0%} sure" if score else "Not suggested"
