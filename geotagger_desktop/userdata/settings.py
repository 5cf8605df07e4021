"""The `settings` table: one JSON value for each section."""

import msgspec

from geotagger_desktop.model.settings import SettingsSection
from geotagger_desktop.userdata import zone_replica
from geotagger_desktop.userdata.database import UserStore


def load_settings[S: SettingsSection](store: UserStore, section: type[S]) -> S:
    """Return the stored value of `section`, or its defaults if none is stored."""
    with store.transaction() as connection:
        row = connection.execute("SELECT value FROM settings WHERE section = ?", (section.SECTION,)).fetchone()
    if section.SECTION == zone_replica.SECTION:
        store.zone_replica.check_not_lost()
    return msgspec.json.decode(row[0], type=section) if row else section()


def save_settings(store: UserStore, settings: SettingsSection) -> None:
    with store.transaction() as connection:
        connection.execute("REPLACE INTO settings VALUES (?, ?)", (settings.SECTION, msgspec.json.encode(settings)))
