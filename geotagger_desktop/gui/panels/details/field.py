"""A text field that shows and edits one value of the selected photos."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from geotagger_desktop.gui.view_models.formatting import capitalize_first
from geotagger_desktop.gui.widgets.factories import LineEdit, create_column, create_label
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.photo import PhotoId


class MetadataField(QWidget):
    """Submits typed text for the photos that were selected while it was typed, even if the selection has changed."""

    def __init__(self, name: str, placeholder: str, on_submit: Callable[[frozenset[PhotoId], str], None]) -> None:
        super().__init__()
        self._placeholder, self._on_submit = placeholder, on_submit
        self._photo_ids: frozenset[PhotoId] = frozenset()
        self._value = ""
        self.line_edit = LineEdit(name)
        self.error_label = create_label(role="error", wrap=True)
        self.error_label.hide()
        self.setLayout(create_column(self.line_edit, self.error_label, spacing=3))
        self.line_edit.editingFinished.connect(self._submit_text)

    def show_value(self, photo_ids: frozenset[PhotoId], value: str | None) -> None:
        """Show the common value of `photo_ids`. None means that they differ."""
        if self.line_edit.isModified():
            if photo_ids == self._photo_ids:
                return
            self._submit_text()
        self._photo_ids, self._value = photo_ids, value or ""
        self.error_label.hide()
        self.line_edit.setPlaceholderText("Various" if value is None else self._placeholder)
        if self.line_edit.text() != self._value or self.line_edit.isModified():
            self.line_edit.setText(self._value)
            self.line_edit.setCursorPosition(0)

    def _submit_text(self) -> None:
        text = self.line_edit.text().strip()
        try:
            if self.line_edit.isModified() and text != self._value:
                self._on_submit(self._photo_ids, text)
        except GeotaggerError as error:
            self.error_label.setText(capitalize_first(str(error)))
            self.error_label.show()
        else:
            self.line_edit.setModified(False)
            self.error_label.hide()
