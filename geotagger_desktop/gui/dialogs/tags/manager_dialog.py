"""The tag manager's dialog."""

from PySide6.QtWidgets import QDialog, QTabWidget, QWidget

from geotagger_desktop import PhotoLibrary, Workspace
from geotagger_desktop.gui.dialogs.tags.rules_page import KeywordRulesPage
from geotagger_desktop.gui.dialogs.tags.tag_tree_page import TagTreePage
from geotagger_desktop.gui.view_models.thumbnail_loader import ThumbnailLoader
from geotagger_desktop.gui.widgets.factories import create_button, create_column, create_row


class TagManagerDialog(QDialog):
    def __init__(
        self, library: PhotoLibrary, workspace: Workspace, thumbnails: ThumbnailLoader, parent: QWidget | None = None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Manage Tags")
        self.tree_page = TagTreePage(library, workspace, thumbnails)
        self.rules_page = KeywordRulesPage(library)
        self.tab_widget = QTabWidget()
        self.tab_widget.addTab(self.tree_page, "This folder")
        self.tab_widget.addTab(self.rules_page, "Your words")
        self.tab_widget.currentChanged.connect(self._on_tab_changed)
        button_row = create_row(self.tree_page.footer, None, create_button("Close", self.accept), 12)
        button_row.setStretchFactor(self.tree_page.footer, 1000)
        self.setLayout(create_column(self.tab_widget, button_row, margin=12))
        self.resize(1020, 680)

    def _on_tab_changed(self) -> None:
        self.rules_page.load_settings()
        self.tree_page.footer.setVisible(self.tab_widget.currentWidget() is self.tree_page)
