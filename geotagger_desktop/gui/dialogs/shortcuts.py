"""The list of keyboard shortcuts, generated from the menu bar, and the keys that have no menu item."""

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QTreeWidgetItem

from geotagger_desktop.gui.dialogs.base import BaseDialog
from geotagger_desktop.gui.widgets.factories import create_table

PANEL_KEYS = {
    "Culling": {
        "Rate, reject or label, then go to the next photo": "With Shift or Caps Lock",
        "Pan at 100%": "Shift+arrows",
        "Leave full screen, then the preview": "Esc",
    },
    "Comparison": {
        "Replace the outlined photo": "Left, Right",
        "Keep it and compare it with the next": "Up",
        "Switch to the other photo": "Down",
    },
}


class ShortcutsDialog(BaseDialog):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window, "Keyboard shortcuts")
        table = create_table("Commands and their keys", "Command", "Key")
        table.setItemsExpandable(False)
        table.setColumnWidth(0, 340)
        for menu_action in window.menuBar().actions():
            group, menu = QTreeWidgetItem(table, [menu_action.iconText()]), menu_action.menu()
            for action in menu.actions() if isinstance(menu, QMenu) else ():
                if shortcut_text := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
                    QTreeWidgetItem(group, [action.iconText(), shortcut_text])
        for title, keys in PANEL_KEYS.items():
            QTreeWidgetItem(table, [title]).addChildren([QTreeWidgetItem(list(row)) for row in keys.items()])
        table.expandAll()
        self.add_items(table)
        self.resize(580, 560)
