"""A tree widget of tags with their photo counts."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from geotagger_desktop.model.facets import KeywordCount
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.names import fold_name

COUNT_COLUMNS = (1, 2)
COUNT_ALIGNMENT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class TagTreeWidget(QTreeWidget):
    current_path_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._item_by_path: dict[TagPath, QTreeWidgetItem] = {}
        self._path_by_item: dict[QTreeWidgetItem, TagPath] = {}
        self._filter_text = ""
        self.setAccessibleName("Tags in this folder")
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self.setHeaderLabels(["Tag", "Photos", "Automatic"])
        for column in COUNT_COLUMNS:
            self.headerItem().setTextAlignment(column, COUNT_ALIGNMENT)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.currentItemChanged.connect(self.current_path_changed)

    @property
    def current_path(self) -> TagPath | None:
        return self._path_by_item[item] if (item := self.currentItem()) else None

    def set_counts(self, counts: Mapping[TagPath, KeywordCount], current_path: TagPath | None) -> None:
        """Rebuild the tree from `counts`, which are in depth-first order. Collapsed branches stay collapsed."""
        collapsed_paths = {
            path for path, item in self._item_by_path.items() if item.childCount() and not item.isExpanded()
        }
        self.blockSignals(True)
        self.clear()
        self._item_by_path = {}
        for path, (photo_count, automatic_count) in counts.items():
            parent = self._item_by_path.get(path[:-1]) or self.invisibleRootItem()
            texts = [path[-1], f"{photo_count:,}", f"{automatic_count:,}" if automatic_count else ""]
            self._item_by_path[path] = item = QTreeWidgetItem(parent, texts)
            for column in COUNT_COLUMNS:
                item.setTextAlignment(column, COUNT_ALIGNMENT)
            item.setExpanded(path not in collapsed_paths)
        self._path_by_item = {item: path for path, item in self._item_by_path.items()}
        self.set_filter(self._filter_text)
        self._select_path(current_path)
        self.blockSignals(False)
        self.current_path_changed.emit()

    def set_filter(self, text: str) -> None:
        """Show only the branches that contain `text` in any name."""
        self._filter_text, key = text, fold_name(text)
        matches = [path for path in self._item_by_path if not key or any(key in fold_name(name) for name in path)]
        visible_paths = {path[:length] for path in matches for length in range(1, len(path) + 1)}
        for path, item in self._item_by_path.items():
            item.setHidden(path not in visible_paths)

    def _select_path(self, path: TagPath | None) -> None:
        """Make `path` current, or else its nearest ancestor that exists."""
        while path and path not in self._item_by_path:
            path = path[:-1]
        if path:
            self.setCurrentItem(self._item_by_path[path])
