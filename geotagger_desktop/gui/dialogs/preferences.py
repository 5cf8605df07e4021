"""The Preferences dialog."""

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.gui.dialogs.base import BaseDialog
from geotagger_desktop.gui.settings import Appearance, load_window_settings, update_window_settings
from geotagger_desktop.gui.widgets.factories import create_label
from geotagger_desktop.model.settings import SidecarProgram, SidecarSettings

APPEARANCE_LABELS = {Appearance.SYSTEM: "Follow the system", Appearance.LIGHT: "Light", Appearance.DARK: "Dark"}


class PreferencesDialog(BaseDialog):
    def __init__(self, library: PhotoLibrary, parent: QWidget) -> None:
        super().__init__(parent, "Preferences", "Apply")
        self._library = library
        settings = load_window_settings(library)
        self._appearance_combo, self.program_combo = QComboBox(), QComboBox()
        self._appearance_combo.addItems(list(APPEARANCE_LABELS.values()))
        self._appearance_combo.setCurrentText(APPEARANCE_LABELS[settings.appearance])
        self.program_combo.addItems([program.label for program in SidecarProgram])
        self.program_combo.setCurrentText(library.settings.load(SidecarSettings).program.label)
        self._geocoder_field = QLineEdit(settings.geocoder_url, placeholderText="None")
        form = QFormLayout(verticalSpacing=8, horizontalSpacing=14)
        form.addRow("&Appearance", self._appearance_combo)
        form.addRow("&Works with", self.program_combo)
        form.addRow("", create_label("Sidecars get the names that this program looks for.", "muted"))
        form.addRow("&Online search", self._geocoder_field)
        form.addRow("", create_label("A Nominatim server. It is asked only when you say so.", "muted"))
        self.add_items(form)
        self._appearance_combo.setFocus()

    def submit(self) -> None:
        appearance = list(APPEARANCE_LABELS)[self._appearance_combo.currentIndex()]
        update_window_settings(self._library, appearance=appearance, geocoder_url=self._geocoder_field.text().strip())
        self._library.settings.save(SidecarSettings(list(SidecarProgram)[self.program_combo.currentIndex()]))
