"""The tree of directories, places, tags and collections. Selecting a node restricts the query to it."""

import os
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QFocusEvent, QFont, QHelpEvent, QHideEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QToolTip, QTreeWidget, QTreeWidgetItem

from geotagger_desktop.gui.view_models.navigation_model import NavigationModel
from geotagger_desktop.gui.view_models.navigation_nodes import ALL_PHOTOS_KEY, Node, NodeKey, NodeKind, find_lineage
from geotagger_desktop.gui.widgets.factories import format_tooltip
from geotagger_desktop.gui.widgets.icons import DEFAULT_ICON_COLOR, get_icon
from geotagger_desktop.gui.widgets.theme import scale_font

_ICON_NAMES = {
    NodeKind.ALL: "photo",
    NodeKind.DIRECTORY: "folder",
    NodeKind.PLACE: "user",
    NodeKind.TAG: "tag",
    NodeKind.COLLECTION: "star",
}
_COUNT_ALIGNMENT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MUTED_COLOR = QColor(DEFAULT_ICON_COLOR)


class NodeItem(QTreeWidgetItem):
    def __init__(self, node: Node) -> None:
        super().__init__([node.label])
        self.setTextAlignment(1, _COUNT_ALIGNMENT)
        self.setForeground(1, _MUTED_COLOR)
        self.child_items: dict[NodeKey, NodeItem] = {}
        """Empty until the item is first expanded."""
        self.set_node(node)

    def set_node(self, node: Node) -> None:
        self.node = node
        policies = QTreeWidgetItem.ChildIndicatorPolicy
        self.setChildIndicatorPolicy(policies.ShowIndicator if node.children else policies.DontShowIndicator)
        if node.photo_count is not None:
            self.setText(0, f"{node.label} (offline)" if node.is_offline and len(node.key.path) == 1 else node.label)
            self.setText(1, f"{node.photo_count:,}")
            self.setIcon(0, get_icon("offline" if node.is_offline else _ICON_NAMES[node.key.kind]))
            self.setData(0, Qt.ItemDataRole.ForegroundRole, _MUTED_COLOR if node.is_offline else None)


class NavigationTree(QTreeWidget):
    """Items are created when their parent is expanded, and a reload updates only those whose node has changed."""

    def __init__(self, navigation: NavigationModel) -> None:
        super().__init__(columnCount=2)
        self._navigation = navigation
        self._top_items: dict[NodeKey, NodeItem] = {}
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self.setAccessibleName("Folders, places, tags and collections")
        self.setProperty("role", "flat")
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.currentItemChanged.connect(self._select_item)
        self.itemExpanded.connect(self._populate_item)
        self.itemClicked.connect(self._toggle_heading)
        navigation.nodes_changed.connect(self._show_nodes)
        navigation.selection_changed.connect(self._show_selection)

    def reveal_item(self, key: NodeKey) -> NodeItem | None:
        """Expand the ancestors of the node with `key`, and return its item if it exists."""
        item = None
        for node in find_lineage(self._navigation.nodes, key):
            if item:
                self._populate_item(item)
                item.setExpanded(True)
            item = (item.child_items if item else self._top_items)[node.key]
        return item

    def get_root_directory(self, item: QTreeWidgetItem | None) -> Path | None:
        """Return the root directory that `item` stands for, or None for any other item."""
        if isinstance(item, NodeItem) and item.node.key.kind is NodeKind.DIRECTORY and len(item.node.key.path) == 1:
            return Path(item.node.key.path[0])
        return None

    def _show_nodes(self) -> None:
        nodes, known_keys = self._navigation.nodes, set(self._top_items)
        with QSignalBlocker(self):  # Removing the current item must not select its neighbour.
            _update_children(self.invisibleRootItem(), self._top_items, nodes)
        for key, item in self._top_items.items():
            if key not in known_keys and key != ALL_PHOTOS_KEY:
                item.setFont(0, scale_font(self.font(), 1, QFont.Weight.DemiBold))
                item.setFlags(Qt.ItemFlag.ItemIsEnabled)
                item.setExpanded(True)
        self.setColumnWidth(1, self.fontMetrics().horizontalAdvance(f"{nodes[0].photo_count:,}") + 24)
        self._show_selection()

    def _populate_item(self, item: QTreeWidgetItem) -> None:
        if isinstance(item, NodeItem) and not item.child_items:
            _update_children(item, item.child_items, item.node.children)

    def _show_selection(self) -> None:
        key, selected_items = self._navigation.selected_key, self.selectedItems()
        if not any(isinstance(item, NodeItem) and item.node.key == key for item in selected_items):
            with QSignalBlocker(self):
                self.clearSelection()
                self.setCurrentItem(self.reveal_item(key))  # type: ignore[arg-type]

    def _select_item(self, item: QTreeWidgetItem | None) -> None:
        if isinstance(item, NodeItem) and item.node.photo_count is not None:
            self._navigation.select_node(item.node.key)

    def _toggle_heading(self, item: QTreeWidgetItem) -> None:
        if isinstance(item, NodeItem) and item.node.photo_count is None:
            item.setExpanded(not item.isExpanded())

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Do not let Qt make the first item current, which would deselect a trip."""
        self.viewport().update()

    def showEvent(self, event: QShowEvent) -> None:
        self._navigation.set_tree_visible(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._navigation.set_tree_visible(False)

    def event(self, event: QEvent) -> bool:
        if event.type() is QEvent.Type.WindowActivate:  # A dialog or a command may have changed the collections.
            self._navigation.reload_nodes()
        return super().event(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and isinstance(item := self.itemAt(event.pos()), NodeItem):
            QToolTip.showText(event.globalPos(), format_tooltip(_describe_node(item.node)), self)
            return True
        return super().viewportEvent(event)


def _update_children(parent: QTreeWidgetItem, items: dict[NodeKey, NodeItem], nodes: Sequence[Node]) -> None:
    """Make the children of `parent`, which `items` indexes, match `nodes`. Remaining nodes keep their order."""
    for key in items.keys() - {node.key for node in nodes}:
        parent.removeChild(items.pop(key))
    new_items: list[QTreeWidgetItem] = []
    for index, node in enumerate(nodes):
        if (item := items.get(node.key)) is None:
            items[node.key] = NodeItem(node)
            new_items.append(items[node.key])
            continue
        if new_items:
            parent.insertChildren(index - len(new_items), new_items)
            new_items = []
        if item.node != node:
            item.set_node(node)
            if item.child_items or item.isExpanded():
                _update_children(item, item.child_items, node.children)
    parent.addChildren(new_items)


def _describe_node(node: Node) -> str:
    kind, path = node.key
    text = os.path.join(*path) if path and kind is NodeKind.DIRECTORY else " > ".join(filter(None, path))
    return text + "\nIts drive is not connected." * node.is_offline
