"""A copy of the private zones outside the user store, written before each commit that changes them."""

__lazy_modules__ = ["geotagger_desktop.userdata.errors"]

import sqlite3
from pathlib import Path

import msgspec

from geotagger_desktop.model.errors import format_error
from geotagger_desktop.model.location import NamedPlace
from geotagger_desktop.userdata.errors import PrivateZonesLostError, StoreAccessError
from geotagger_desktop.util.atomic_files import write_atomically

SECTION = "private zones"


class _StoredZones(msgspec.Struct):
    zones: list[NamedPlace] = msgspec.field(name="zones", default_factory=list)


class ZoneReplica:
    def __init__(self, directory: Path) -> None:
        self.path = directory / "private-zones.json"
        self._loss_marker = directory / "private-zones.lost"

    def update(self, connection: sqlite3.Connection) -> bool:
        """Write the store's zones to the replica. Return True if they differed."""
        content = _load_setting(connection)
        if content == self._read_content():
            return False
        try:
            write_atomically(self.path, content)
        except OSError as error:
            raise StoreAccessError(self.path, format_error(error)) from error
        return True

    def restore(self, connection: sqlite3.Connection) -> None:
        """Copy the zones into a restored store, or record that they may be lost if the replica is unreadable."""
        if content := self._read_content():
            connection.execute("REPLACE INTO settings VALUES (?, ?)", (SECTION, content))
        else:
            write_atomically(self._loss_marker, b"")

    def reconcile(self, connection: sqlite3.Connection) -> None:
        """Give the store and the replica the union of their zones, in case a person has replaced either file."""
        stored_zones = _decode_zones(_load_setting(connection))
        missing_zones = [zone for zone in _decode_zones(self._read_content() or b"{}") if zone not in stored_zones]
        if missing_zones:
            content = msgspec.json.encode({"zones": stored_zones + missing_zones})
            connection.execute("REPLACE INTO settings VALUES (?, ?)", (SECTION, content))
        self.update(connection)

    def check_not_lost(self) -> None:
        """Raise `PrivateZonesLostError` until the user acknowledges that a restore may have lost zones."""
        if self._loss_marker.exists():
            raise PrivateZonesLostError(self._loss_marker)

    def _read_content(self) -> bytes | None:
        try:
            content = self.path.read_bytes()
            _decode_zones(content)
        except OSError, ValueError:
            return None
        return content


def _load_setting(connection: sqlite3.Connection) -> bytes:
    row = connection.execute("SELECT value FROM settings WHERE section = ?", (SECTION,)).fetchone()
    return bytes(row[0]) if row else b"{}"


def _decode_zones(content: bytes) -> list[NamedPlace]:
    return msgspec.json.decode(content, type=_StoredZones).zones
