"""Read-only queries about known photos that must work when the catalog has been deleted."""

import os
from collections.abc import Collection, Iterable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.userdata.database import UserStore

_LAST_WRITES_QUERY = """
SELECT photo, file, new_hash, written_at FROM journal_changes JOIN journal_entries ON entry = journal_entries.id
WHERE journal_changes.id IN (
    SELECT max(id) FROM journal_changes WHERE photo IN (SELECT value FROM json_each(?)) GROUP BY photo)"""


class LastWrite(NamedTuple):
    media_path: bytes
    sidecar_hash: bytes
    timestamp: float


def load_last_writes(store: UserStore, photo_ids: Iterable[PhotoId]) -> dict[PhotoId, LastWrite]:
    """Return the most recent journaled write of each of `photo_ids` that has one."""
    with store.transaction() as connection:
        rows = connection.execute(_LAST_WRITES_QUERY, (msgspec.json.encode(list(photo_ids)).decode(),)).fetchall()
    return {
        photo_id: LastWrite(media_path, sidecar_hash, datetime.fromisoformat(written_at).timestamp())
        for photo_id, media_path, sidecar_hash, written_at in rows
    }


def find_files_by_day(store: UserStore, iso_days: Collection[str]) -> dict[Path, str]:
    """Return the camera name of each known file that was captured on one of `iso_days`, by its last known path."""
    with store.transaction() as connection:
        rows = connection.execute("SELECT path, shot FROM files WHERE path NOT NULL").fetchall()
    records = ((path, *duplicate_key.rpartition(" ")) for path, duplicate_key in rows)
    return {Path(os.fsdecode(path)): camera for path, camera, _, iso_time in records if iso_time[:10] in iso_days}
