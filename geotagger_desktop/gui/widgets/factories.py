"""Constructors for the controls, layouts and message boxes of all panels. None of them interprets text as markup."""

import html
from collections.abc import Callable, Iterable

from PySide6.QtCore import QEvent, QStringListModel, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QBoxLayout,
    QFileDialog,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMessageBox,
    QProgressBar,
    QPushButton,
    QToolButton,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from geotagger_desktop.gui.jobs import BackgroundJob
from geotagger_desktop.gui.widgets.icons import get_icon

type LayoutItem = QWidget | QLayout | int | None
"""In a row or a column, an integer is a spacing in pixels and None is a stretch."""
type ClickHandler = Callable[[], object]


def create_label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Create a plain-text label. `role` selects a style in theme.qss, such as muted, error, section or title."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setProperty("role", role)
    return label


def create_button(text: str, on_click: ClickHandler, role: str = "") -> QPushButton:
    """Create a push button. `role` selects a style in theme.qss, such as primary or link."""
    button = QPushButton(escape_mnemonics(text), autoDefault=False)
    button.setProperty("role", role)
    button.clicked.connect(lambda: on_click())
    return button


def create_icon_button(icon_name: str, description: str, on_click: ClickHandler) -> QToolButton:
    button = QToolButton()
    button.setIcon(get_icon(icon_name))
    button.setToolTip(format_tooltip(description))
    button.setAccessibleName(description)
    button.clicked.connect(lambda: on_click())
    return button


def create_action_button(action: QAction, text: str, role: str = "") -> QPushButton:
    """Create a button that triggers `action` and is enabled whenever it is."""
    button = create_button(text, action.trigger, role)
    shortcut_text = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    button.setToolTip(format_tooltip(f"{action.iconText()} ({shortcut_text})" if shortcut_text else action.iconText()))
    button.setEnabled(action.isEnabled())
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click must not take the focus from the photos.
    action.enabledChanged.connect(button.setEnabled)
    return button


def create_table(accessible_name: str, *column_titles: str) -> QTreeWidget:
    table = QTreeWidget()
    table.setAccessibleName(accessible_name)
    table.setHeaderLabels(column_titles)
    table.setRootIsDecorated(False)
    table.setUniformRowHeights(True)
    return table


def set_role(widget: QWidget, role: str) -> None:
    """Change the style sheet role of a widget that may already be visible."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().polish(widget)


def set_strings(model: QStringListModel, strings: Iterable[str]) -> None:
    """Fill `model` with the distinct `strings`. An unchanged model is not reset, which would disturb its completer."""
    if (distinct_strings := list(dict.fromkeys(strings))) != model.stringList():
        model.setStringList(distinct_strings)


def escape_mnemonics(text: str) -> str:
    """Double each ampersand, which in a button, tab or menu item would mark a mnemonic."""
    return text.replace("&", "&&")


def format_tooltip(text: str) -> str:
    """Return `text` as escaped HTML. Qt would otherwise use a heuristic to decide whether it is markup."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def create_row(*items: LayoutItem, spacing: int = 8, margin: int = 0) -> QHBoxLayout:
    return _populate_layout(QHBoxLayout(), items, spacing, margin)


def create_column(*items: LayoutItem, spacing: int = 8, margin: int = 0) -> QVBoxLayout:
    return _populate_layout(QVBoxLayout(), items, spacing, margin)


def wrap_layout(layout: QLayout) -> QWidget:
    """Return a new widget that has `layout`."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def _populate_layout[L: QBoxLayout](layout: L, items: Iterable[LayoutItem], spacing: int, margin: int) -> L:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def show_message(parent: QWidget, title: str, text: str) -> None:
    """Open a message box and return at once. A nested event loop would run job callbacks inside the caller."""
    _create_message_box(parent, title, text, QMessageBox.StandardButton.Ok).open()


def ask_confirmation(parent: QWidget, title: str, text: str, confirm_text: str, on_confirm: ClickHandler) -> None:
    """Ask before an irreversible operation. The default button is Cancel."""
    box = _create_message_box(parent, title, text, QMessageBox.StandardButton.Cancel)
    confirm_button = box.addButton(escape_mnemonics(confirm_text), QMessageBox.ButtonRole.AcceptRole)
    confirm_button.clicked.connect(lambda: on_confirm())
    box.open()


def choose_directory(parent: QWidget, title: str, initial_path: str, on_selected: Callable[[str], object]) -> None:
    dialog = QFileDialog(parent, title, initial_path)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(on_selected)
    dialog.open()


def _create_message_box(parent: QWidget, title: str, text: str, default: QMessageBox.StandardButton) -> QMessageBox:
    """Create a plain-text message box. Its buttons must not change once it is open, or Escape uses a deleted one."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, f"{title}\n\n{text}", default, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(default)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


class LineEdit(QLineEdit):
    """A text field that passes Undo and Redo to the window unless it has typed text."""

    def __init__(self, accessible_name: str, placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder)
        self.setAccessibleName(accessible_name)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and not (self.isModified() and self.text()):
            keys = QKeySequence.StandardKey
            if event.matches(keys.Undo) or event.matches(keys.Redo):
                event.ignore()
                return True
        return super().event(event)


class JobProgressBar(QWidget):
    """Shows the stage, the progress and a Cancel button of the newest tracked job that is running."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._jobs: list[BackgroundJob] = []
        self._pause_handlers: dict[BackgroundJob, ClickHandler] = {}
        self._stage_label = create_label(role="muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self._bar.setMinimumWidth(120)
        self.cancel_button = create_button("Cancel", self._cancel_job, "link")
        self.cancel_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(create_row(self._stage_label, self._bar, self.cancel_button))
        self.hide()

    def track_job(self, job: BackgroundJob) -> None:
        """Show `job` from its first progress report, so that a job without reports does not replace another."""
        job.progress_reported.connect(lambda stage, completed, total: self._show_progress(job, stage, completed, total))
        job.finished.connect(lambda: self._remove_job(job))

    def set_pause_handler(self, job: BackgroundJob, on_pause: ClickHandler) -> None:
        """Offer Pause in place of Cancel for a tracked job. `on_pause` must stop the job."""
        self._pause_handlers[job] = on_pause

    def _show_progress(self, job: BackgroundJob, stage: str, completed: int, total: int) -> None:
        if job not in self._jobs:
            self._jobs.append(job)
        if job == self._jobs[-1]:
            self._stage_label.setText(f"{stage} · {completed:,} of {total:,}" if total else stage)
            self.cancel_button.setText("Pause" if job in self._pause_handlers else "Cancel")
            self._bar.setRange(0, 1000 if total else 0)
            self._bar.setValue(1000 * completed // max(total, 1))
            self.show()

    def _remove_job(self, job: BackgroundJob) -> None:
        self._pause_handlers.pop(job, None)
        if job in self._jobs:
            self._jobs.remove(job)
        if not self._jobs:
            self.hide()

    def _cancel_job(self) -> None:
        if self._jobs:
            self._pause_handlers.get(self._jobs[-1], self._jobs[-1].cancel)()
