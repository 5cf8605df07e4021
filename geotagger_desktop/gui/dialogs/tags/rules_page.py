"""The tag manager's page for keyword lists, mapped and blocked words, and place tag settings."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QCompleter, QFileDialog, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.gui.jobs import start_job
from geotagger_desktop.gui.widgets.factories import create_button, create_column, create_label, create_row
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.keywords import UNKNOWN_WORD_TEMPLATE, PlaceDepth
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.reducers.keywords import parse_tag

DEPTH_LABELS = {
    PlaceDepth.LANDMARK: "Down to landmarks",
    PlaceDepth.CITY: "Down to towns",
    PlaceDepth.REGION: "Down to regions",
    PlaceDepth.COUNTRY: "Countries only",
    PlaceDepth.NONE: "No place tags",
}
INFERRED_ROOT_LABEL = "As in my own keywords"
NO_ROOT_LABEL = "Nothing"
FILE_FILTER = "Keyword lists (*.txt *.csv);;All files (*)"


class KeywordRulesPage(QWidget):
    """Edits the keyword settings. Every change is stored at once, and applies to all directories."""

    def __init__(self, library: PhotoLibrary) -> None:
        super().__init__()
        self._keywords = library.keywords
        self.root_combo = QComboBox(
            editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert, minimumContentsLength=22
        )
        self.root_combo.addItems([INFERRED_ROOT_LABEL, "Places", NO_ROOT_LABEL])
        self.depth_combo = QComboBox()
        self.depth_combo.addItems(list(DEPTH_LABELS.values()))
        self.word_edit = QLineEdit(placeholderText="Our word, heading or place")
        completer = QCompleter(self._keywords.get_vocabulary_words(), self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.word_edit.setCompleter(completer)
        self.keyword_edit = QLineEdit(placeholderText="Your keyword, such as Natur > Meer")
        self.rule_table = QTreeWidget()
        self.rule_table.setRootIsDecorated(False)
        self.rule_table.setHeaderLabels(["Word", "Becomes"])
        self.rule_table.setColumnWidth(0, 280)
        self.map_button = create_button("Map", self._map_word)
        self.block_button = create_button("Block", lambda: self._add_rule(self._keywords.block_word))
        self.remove_rule_button = create_button("Remove rule", self._remove_current_rule)
        self.import_button = create_button(
            "Import…", lambda: self._open_file_dialog(QFileDialog.AcceptMode.AcceptOpen, self._import_list)
        )
        self.export_button = create_button(
            "Export…", lambda: self._open_file_dialog(QFileDialog.AcceptMode.AcceptSave, self._export_list)
        )
        self.message_label = create_label(role="muted", wrap=True)
        self._build_layout()
        self.load_settings()
        self.root_combo.activated.connect(self._save_place_settings)
        if root_edit := self.root_combo.lineEdit():
            root_edit.editingFinished.connect(self._save_place_settings)
        self.depth_combo.activated.connect(self._save_place_settings)
        self.keyword_edit.returnPressed.connect(self._map_word)
        self.rule_table.currentItemChanged.connect(lambda item: self.remove_rule_button.setEnabled(item is not None))

    def load_settings(self) -> None:
        """Show the stored settings in the widgets."""
        settings = self._keywords.get_settings()
        root = settings.place_root
        self.root_combo.setCurrentText(INFERRED_ROOT_LABEL if root is None else " > ".join(root) or NO_ROOT_LABEL)
        self.depth_combo.setCurrentText(DEPTH_LABELS[settings.place_depth])
        self.rule_table.clear()
        for word, path in settings.rules:
            QTreeWidgetItem(self.rule_table, [word, " > ".join(path) if path else "Never suggested"])
        self.remove_rule_button.setEnabled(False)

    def _build_layout(self) -> None:
        for widget, accessible_name in (
            (self.root_combo, "Keyword above countries"),
            (self.depth_combo, "Depth of place tags"),
            (self.word_edit, "Our word"),
            (self.keyword_edit, "Your keyword"),
            (self.rule_table, "Mapped and blocked words"),
        ):
            widget.setAccessibleName(accessible_name)
        list_hint = create_label("Suggestions reuse the keywords on your photos and those of a Lightroom keyword list.")
        root_label, depth_label = create_label("Above countries"), create_label("Depth")
        self.setLayout(
            create_column(
                create_label("Your keyword list", "section"),
                create_row(list_hint, None, self.import_button, self.export_button),
                12,
                create_label("Place tags", "section"),
                create_row(root_label, self.root_combo, 16, depth_label, self.depth_combo, None),
                12,
                create_label("Mapped and blocked words", "section"),
                create_row(
                    self.word_edit, self.keyword_edit, self.map_button, self.block_button, self.remove_rule_button
                ),
                self.rule_table,
                self.message_label,
                margin=12,
            )
        )

    def _try_update(self, update_settings: Callable[[], object]) -> bool:
        """Call `update_settings`, and show the new settings or the error. Return True on success."""
        try:
            update_settings()
        except GeotaggerError as error:
            self.message_label.setText(f"Not changed: {error}.")
            return False
        self.message_label.clear()
        self.load_settings()
        return True

    def _save_place_settings(self) -> None:
        root_text, depth = self.root_combo.currentText().strip(), list(DEPTH_LABELS)[self.depth_combo.currentIndex()]
        self._try_update(lambda: self._keywords.configure_place_tags(_parse_root(root_text), depth))

    def _map_word(self) -> None:
        self._add_rule(lambda word: self._keywords.map_word(word, parse_tag(self.keyword_edit.text())))

    def _add_rule(self, store_rule: Callable[[str], None]) -> None:
        word = self.word_edit.text()
        if self._try_update(lambda: store_rule(word)):
            if not self._keywords.is_known_word(word):
                self.message_label.setText(UNKNOWN_WORD_TEMPLATE.format(word=word))
            self.word_edit.clear()
            self.keyword_edit.clear()

    def _remove_current_rule(self) -> None:
        if item := self.rule_table.currentItem():
            self._try_update(lambda: self._keywords.remove_rule(item.text(0)))

    def _open_file_dialog(self, mode: QFileDialog.AcceptMode, process_file: Callable[[Path], str]) -> None:
        """Ask for a file, run `process_file` on it in the background, and show the message that it returns."""
        dialog = QFileDialog(self, "Lightroom Keyword List", filter=FILE_FILTER)
        dialog.setAcceptMode(mode)
        dialog.setDefaultSuffix("txt")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        set_message = self.message_label.setText
        dialog.fileSelected.connect(
            lambda file_name: start_job(self, lambda _: process_file(Path(file_name)), set_message, set_message)
        )
        dialog.open()

    def _import_list(self, path: Path) -> str:
        return f"Keywords imported from {path.name}: {self._keywords.import_list(path):,}"

    def _export_list(self, path: Path) -> str:
        return f"Keywords exported to {path.name}: {self._keywords.export_list(path):,}"


def _parse_root(text: str) -> TagPath | None:
    """Return the place root for the editable combo box's `text`, which is one of its labels or a keyword."""
    special_roots: dict[str, TagPath | None] = {INFERRED_ROOT_LABEL: None, NO_ROOT_LABEL: (), "": ()}
    return special_roots[text] if text in special_roots else parse_tag(text)
