"""The form with an export's format, options and destination."""

from collections.abc import Mapping
from copy import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from geotagger_desktop.gui.widgets.factories import choose_directory, create_button, create_label, create_row
from geotagger_desktop.model.errors import InvalidValueError
from geotagger_desktop.model.export import EXPORT_FORMATS, ExportOptions, SubdirectoryLayout
from geotagger_desktop.model.file_names import sanitize_file_name

_SIZE_CHOICES = {"Original, not recompressed": None} | {f"At most {side:,} pixels": side for side in (4096, 2048, 1024)}
_LAYOUT_CHOICES = {
    "None": SubdirectoryLayout.NONE,
    "By date": SubdirectoryLayout.DATE,
    "By place": SubdirectoryLayout.PLACE,
}


class ExportForm(QWidget):
    def __init__(self, source_box: QComboBox, source_directory: Path) -> None:
        super().__init__()
        self.format_box = _create_combo_box(
            {export_format.summary: name for name, export_format in EXPORT_FORMATS.items()}
        )
        self.size_box, self.layout_box = _create_combo_box(_SIZE_CHOICES), _create_combo_box(_LAYOUT_CHOICES)
        self.strip_checkbox = QCheckBox("&Leave out every position and place name")
        self.for_myself_checkbox = QCheckBox("For &myself: ignore private zones")
        self.rejected_checkbox = QCheckBox("Include &rejected photos")
        self.strip_checkbox.toggled.connect(self.for_myself_checkbox.setDisabled)
        self.for_myself_checkbox.toggled.connect(self.strip_checkbox.setDisabled)
        self.name_field = QLineEdit()
        self.name_field.setAccessibleName("Name")
        self._suffix_label = create_label(role="muted")
        self.directory_field = QLineEdit(str(_get_default_directory(source_directory)))
        self.directory_field.setAccessibleName("Save in")
        self._form_layout = QFormLayout(self)
        self._form_layout.setContentsMargins(0, 0, 0, 0)
        self._form_layout.addRow("&Photos", source_box)
        self._form_layout.addRow("&Format", self.format_box)
        self._form_layout.addRow("&Size", self.size_box)
        self._form_layout.addRow("S&ub-folders", self.layout_box)
        self._form_layout.addRow("", self.strip_checkbox)
        self._form_layout.addRow("", self.for_myself_checkbox)
        self._form_layout.addRow("", self.rejected_checkbox)
        self._form_layout.addRow("Name", create_row(self.name_field, self._suffix_label))
        self._form_layout.addRow(
            "Save in", create_row(self.directory_field, create_button("Choose…", self._choose_directory))
        )
        self.format_box.currentIndexChanged.connect(self._update_for_format)
        self._update_for_format()

    def suggest_name(self, name: str) -> None:
        """Set the name field, unless the user has edited it."""
        if not self.name_field.isModified():
            self.name_field.setText(name)

    def get_options(self) -> ExportOptions:
        name = self.format_box.currentData()
        options = ExportOptions(
            name,
            self.strip_checkbox.isChecked(),
            ignore_private_zones=self.for_myself_checkbox.isChecked(),
            include_rejected=self.rejected_checkbox.isChecked(),
        )
        if not EXPORT_FORMATS[name].contains_copies:
            return options
        return replace(
            options,
            max_size=self.size_box.currentData(),
            subdirectories=SubdirectoryLayout(self.layout_box.currentData()),
        )

    def get_destination(self) -> Path:
        """Return the output path, or raise `InvalidValueError` if a field is incomplete."""
        name, suffix = self.name_field.text().strip(), self._suffix_label.text()
        directory = Path(self.directory_field.text().strip()).expanduser()
        if not name:
            raise InvalidValueError("export name", name, "it must not be empty")
        if not directory.is_absolute():
            raise InvalidValueError("folder", self.directory_field.text(), "choose the folder to save the export in")
        return directory / (sanitize_file_name(name.removesuffix(suffix)) + suffix)

    def _update_for_format(self) -> None:
        export_format = EXPORT_FORMATS[self.format_box.currentData()]
        self._suffix_label.setText(export_format.suffix)
        self._suffix_label.setVisible(bool(export_format.suffix))
        self._form_layout.setRowVisible(self.size_box, export_format.contains_copies)
        self._form_layout.setRowVisible(self.layout_box, export_format.contains_copies)
        self._form_layout.setRowVisible(self.rejected_checkbox, export_format.omits_rejected)

    def _choose_directory(self) -> None:
        choose_directory(self, "Save in", self.directory_field.text(), self.directory_field.setText)


def _create_combo_box(values: Mapping[str, Any]) -> QComboBox:
    box = QComboBox()
    for text, value in values.items():
        box.addItem(text, value)
    return box


def _get_default_directory(source_directory: Path) -> Path:
    """Return the desktop or home directory, unless copies there would be inside `source_directory`."""
    desktop = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DesktopLocation))
    default_directory = desktop if desktop.is_dir() else Path.home()
    return source_directory.parent if default_directory.is_relative_to(source_directory) else default_directory
