"""The base class of the window's dialogs, and two general-purpose dialogs."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QPlainTextEdit, QWidget

from geotagger_desktop.gui.widgets.factories import LayoutItem, create_column, create_label
from geotagger_desktop.model.errors import FileFailure, GeotaggerError


class BaseDialog(QDialog):
    """A title, a body and buttons. Without `ok_text` its only button is Close."""

    def __init__(self, parent: QWidget, title: str, ok_text: str | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(460)
        self.error_label = create_label(role="error", wrap=True)
        self.error_label.hide()
        self.button_box = QDialogButtonBox(self)
        self.ok_button = self.button_box.addButton(ok_text or "Close", QDialogButtonBox.ButtonRole.AcceptRole)
        self.ok_button.setDefault(True)
        if ok_text:
            self.button_box.addButton(QDialogButtonBox.StandardButton.Cancel).setAutoDefault(False)
        self.button_box.accepted.connect(self._submit_and_accept)
        self.button_box.rejected.connect(self.reject)
        self._body_layout = create_column(spacing=10)
        items = create_label(title, "title", wrap=True), self._body_layout, self.error_label, self.button_box
        self.setLayout(create_column(*items, spacing=14, margin=20))

    def add_items(self, *items: LayoutItem) -> None:
        self._body_layout.addLayout(create_column(*items, spacing=10))

    def show_error(self, message: str) -> None:
        self.error_label.setText(message)
        self.error_label.show()

    def submit(self) -> None:
        """Apply the dialog's input. If an override raises `GeotaggerError`, the dialog stays open and shows it."""

    def _submit_and_accept(self) -> None:
        try:
            self.submit()
        except GeotaggerError as error:
            self.show_error(str(error))
        else:
            self.accept()


class TextPromptDialog(BaseDialog):
    """Asks for one line of text, and passes it to `on_submit` without surrounding whitespace."""

    def __init__(
        self, parent: QWidget, title: str, hint: str, ok_text: str, on_submit: Callable[[str], object]
    ) -> None:
        super().__init__(parent, title, ok_text)
        self._on_submit = on_submit
        self.field = QLineEdit()
        self.field.setAccessibleName(title)
        self.add_items(create_label(hint, "muted", wrap=True), self.field)
        self.field.setFocus()

    def submit(self) -> None:
        self._on_submit(self.field.text().strip())


class FailuresDialog(BaseDialog):
    """Lists files with the cause of each one's failure."""

    def __init__(self, parent: QWidget, title: str, hint: str, failures: Sequence[FileFailure]) -> None:
        super().__init__(parent, title)
        text = "\n\n".join(f"{failure.path}\n{failure.cause}" for failure in failures)
        self.text = QPlainTextEdit(text, readOnly=True)
        self.text.setAccessibleName("Files and causes")
        self.text.setTabChangesFocus(True)
        self.add_items(create_label(hint, "muted", wrap=True), self.text)
        self.resize(620, 380)
