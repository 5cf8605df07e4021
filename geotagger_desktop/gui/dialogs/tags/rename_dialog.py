"""The dialog that asks for a tag's new path."""

from collections.abc import Callable, Collection

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QCompleter, QDialog, QLineEdit, QWidget

from geotagger_desktop.gui.widgets.factories import create_button, create_column, create_label, create_row
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.reducers.keywords import parse_tag


class RenameTagDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        old_path: TagPath,
        existing_paths: Collection[TagPath],
        is_automatic: bool,
        on_confirm: Callable[[TagPath, bool], object],
    ) -> None:
        """`on_confirm` receives the new path, and whether future suggestions should use it too."""
        super().__init__(parent)
        self.setWindowTitle("Rename or Merge")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._old_path, self._existing_paths, self._on_confirm = old_path, existing_paths, on_confirm
        self.name_edit = QLineEdit(" > ".join(old_path))
        self.name_edit.setAccessibleName("New name")
        self.name_edit.setSelection(len(self.name_edit.text()) - len(old_path[-1]), len(old_path[-1]))
        completer = QCompleter([" > ".join(path) for path in existing_paths], self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.name_edit.setCompleter(completer)
        self.name_edit.textChanged.connect(self._validate_name)
        self.hint_label = create_label(role="muted", wrap=True)
        self.suggestions_checkbox = QCheckBox("Use the new name in future suggestions too")
        self.suggestions_checkbox.setChecked(is_automatic)
        self.confirm_button = create_button("Rename", self._confirm_rename, "primary")
        self.confirm_button.setDefault(True)
        self.setLayout(
            create_column(
                create_label(f"New name for “{old_path[-1]}”"),
                self.name_edit,
                self.hint_label,
                self.suggestions_checkbox,
                create_row(None, create_button("Cancel", self.reject), self.confirm_button),
                margin=16,
            )
        )
        self.suggestions_checkbox.setVisible(is_automatic)
        self.setMinimumWidth(460)
        self._validate_name()

    def _validate_name(self) -> None:
        """Update the hint and the confirm button for the typed name."""
        try:
            new_path, hint = parse_tag(self.name_edit.text()), "Put > between levels. The tags below it move along."
        except GeotaggerError as error:
            new_path, hint = self._old_path, str(error).capitalize() + "."
        is_merge = new_path != self._old_path and new_path in self._existing_paths
        self.hint_label.setText(f"“{new_path[-1]}” exists already, so the two become one." if is_merge else hint)
        self.confirm_button.setText("Merge" if is_merge else "Rename")
        self.confirm_button.setEnabled(new_path != self._old_path)

    def _confirm_rename(self) -> None:
        self._on_confirm(parse_tag(self.name_edit.text()), self.suggestions_checkbox.isChecked())
        self.accept()
