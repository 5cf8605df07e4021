"""The dialog that lists what Save will write and asks for confirmation."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QHBoxLayout, QTreeWidgetItem, QWidget

from geotagger_desktop.gui.dialogs.base import BaseDialog
from geotagger_desktop.gui.view_models.formatting import capitalize_first
from geotagger_desktop.gui.widgets.factories import (
    create_button,
    create_column,
    create_label,
    create_row,
    create_table,
    format_tooltip,
)
from geotagger_desktop.model.save_plan import SavePlan
from geotagger_desktop.model.text import format_count

MAX_LISTED_CHANGES = 500
SUMMARY_HEADING_WIDTH = 230
MAX_SUMMARY_LENGTH = 140
MAX_VALUE_LENGTH = 60


class SaveDialog(BaseDialog):
    def __init__(
        self, parent: QWidget, directory: Path, plan: SavePlan, summary: dict[str, int], estimate_count: int
    ) -> None:
        super().__init__(parent, f"Save changes to {format_count(len(plan.changes), 'photo')}", "Save")
        summary_rows = [
            _create_summary_row(name, count, plan.groups[name].value_counts) for name, count in summary.items()
        ]
        table = create_table("Changes by photo", "Photo", "Change")
        table.setColumnWidth(0, 200)
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        for change in plan.changes[:MAX_LISTED_CHANGES]:
            path = change.photo.path
            display_path = path.relative_to(directory) if path.is_relative_to(directory) else path
            lines = [
                f"{name}: {', '.join(map(_shorten_value, values))}" if values else name
                for name, values in change.list_changed_values().items()
            ]
            item = QTreeWidgetItem(table, [str(display_path), " · ".join(lines)])
            item.setToolTip(1, format_tooltip("\n".join(lines)))
        if (unlisted_count := len(plan.changes) - MAX_LISTED_CHANGES) > 0:
            QTreeWidgetItem(table, [f"and {unlisted_count:,} more"])
        hint = "This writes XMP sidecars beside the photos. Your originals stay as they are, and it can be undone."
        if estimate_count:
            hint += f" Guesses that you have not accepted ({estimate_count:,}) are not written."
        self.clock_checkbox = QCheckBox(self)
        self.clock_checkbox.hide()
        self.add_items(
            create_column(*summary_rows, spacing=4), table, self.clock_checkbox, create_label(hint, "muted", wrap=True)
        )
        self.resize(760, 520)
        self.ok_button.setFocus()

    def show_clock_option(self, photo_count: int) -> None:
        """Show an unchecked option to write the clock corrections of `photo_count` photos as dates."""
        self.clock_checkbox.setText(f"Also write the corrected times of {format_count(photo_count, 'photo')} as dates")
        self.clock_checkbox.show()

    def add_quit_button(self, on_quit: Callable[[], object]) -> None:
        """Add a button that calls `on_quit` without saving."""
        button = create_button("Quit and keep them for later", on_quit)
        button.clicked.connect(self.reject)
        self.button_box.addButton(button, QDialogButtonBox.ButtonRole.ResetRole)


def _create_summary_row(description: str, photo_count: int, value_counts: Counter[str]) -> QHBoxLayout:
    """Return a row with one kind of change and its most frequent values, up to `MAX_SUMMARY_LENGTH` characters."""
    texts: list[str] = []
    for value, count in value_counts.most_common(MAX_SUMMARY_LENGTH):
        if sum(map(len, texts)) > MAX_SUMMARY_LENGTH:
            break
        texts.append(_shorten_value(value) + (f" ({count:,})" if 1 < count < photo_count else ""))
    if hidden_count := len(value_counts) - len(texts):
        texts.append(f"and {hidden_count:,} more")
    heading_label = create_label(f"{capitalize_first(description)}: {format_count(photo_count, 'photo')}")
    heading_label.setMinimumWidth(SUMMARY_HEADING_WIDTH)
    heading_label.setAlignment(Qt.AlignmentFlag.AlignTop)
    row = create_row(heading_label, create_label(" · ".join(texts), "muted", wrap=True))
    row.setStretch(1, 1)
    return row


def _shorten_value(value: str) -> str:
    line = " ".join(value.split())
    return line if len(line) <= MAX_VALUE_LENGTH else f"{line[: MAX_VALUE_LENGTH - 1]}…"
