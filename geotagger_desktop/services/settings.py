"""Stored settings."""

from geotagger_desktop.model.settings import SettingsSection
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.userdata.settings import load_settings, save_settings


class SettingsService:
    """Loads and saves settings sections, such as `SidecarSettings`."""

    def __init__(self, context: ServiceContext) -> None:
        self._context = context

    def load[S: SettingsSection](self, section: type[S]) -> S:
        """Return the stored value of `section`, or its defaults if none is stored."""
        return load_settings(self._context.store, section)

    def save(self, settings: SettingsSection) -> None:
        """Replace the stored value of the section that `settings` is an instance of."""
        save_settings(self._context.store, settings)
