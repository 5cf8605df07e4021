"""Selects the light or the dark theme."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.gui.settings import Appearance, load_window_settings
from geotagger_desktop.gui.widgets.theme import DARK_THEME, LIGHT_THEME, apply_theme

COLOR_SCHEMES = {
    Appearance.SYSTEM: Qt.ColorScheme.Unknown,
    Appearance.LIGHT: Qt.ColorScheme.Light,
    Appearance.DARK: Qt.ColorScheme.Dark,
}


def apply_appearance(library: PhotoLibrary) -> None:
    """Apply the theme that the settings name, or else the system's."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    hints, preferred_scheme = application.styleHints(), COLOR_SCHEMES[load_window_settings(library).appearance]
    hints.setColorScheme(preferred_scheme)  # It applies to the title bar and native dialogs, where supported.
    scheme = hints.colorScheme() if preferred_scheme is Qt.ColorScheme.Unknown else preferred_scheme
    apply_theme(application, DARK_THEME if scheme is Qt.ColorScheme.Dark else LIGHT_THEME)
