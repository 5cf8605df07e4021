"""The write-ahead journal of sidecar writes, from which they are undone."""

import hashlib
import os
import zlib
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.write_reports import MetadataSnapshot
from geotagger_desktop.userdata.database import UserStore
from geotagger_desktop.userdata.file_identities import get_last_known_paths


class JournalChange(NamedTuple):
    """The write of one sidecar."""

    photo_id: PhotoId
    file: Path
    sidecar: Path
    old_content: bytes | None
    """None if the write created the sidecar."""
    new_hash: bytes
    snapshot: MetadataSnapshot


class SidecarLocation(NamedTuple):
    """The paths of a change's media file and sidecar."""

    photo_id: PhotoId
    file: Path
    sidecar: Path


class JournalEntry(NamedTuple):
    """One command or one Save."""

    id: int
    label: str
    written_at: datetime


# A change is under a directory if its sidecar was written there, or if its photo was last seen there.
_IS_UNDOABLE_IN_RANGE = """id NOT IN deferred_changes AND (:first IS NULL OR sidecar BETWEEN :first AND :last OR EXISTS
    (SELECT 1 FROM files WHERE files.photo = journal_changes.photo AND +path BETWEEN :first AND :last))"""
_HAS_LISTED_ID = "id IN (SELECT value FROM json_each(?))"


def hash_content(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


def open_entry(store: UserStore, label: str) -> int:
    """Create an entry and return its id. It counts as interrupted until `close_entry` is called."""
    with store.journal_transaction() as connection:
        values = (label.encode(errors="replace").decode(), datetime.now().astimezone().isoformat())
        return connection.execute("INSERT INTO journal_entries VALUES (NULL, ?, ?, TRUE)", values).lastrowid or 0


def reopen_entry(store: UserStore, entry_id: int) -> None:
    with store.journal_transaction() as connection:
        connection.execute("UPDATE journal_entries SET is_open = TRUE WHERE id = ?", (entry_id,))


def close_entry(store: UserStore, entry_id: int) -> None:
    """Mark an entry as complete, or delete it if it has no changes."""
    with store.journal_transaction() as connection:
        connection.execute("UPDATE journal_entries SET is_open = FALSE WHERE id = ?", (entry_id,))
        connection.execute(
            "DELETE FROM journal_entries WHERE id = ? AND NOT EXISTS (SELECT 1 FROM journal_changes WHERE entry = ?)",
            (entry_id, entry_id),
        )


def get_interrupted_entries(store: UserStore) -> tuple[list[int], list[int]]:
    """Return the ids of the entries that were never closed, and the ids of their changes."""
    entry_query = "SELECT id FROM journal_entries WHERE is_open"
    change_query = f"SELECT id FROM journal_changes WHERE entry IN ({entry_query})"
    with store.journal_transaction() as connection:
        entry_ids = [entry_id for (entry_id,) in connection.execute(entry_query)]
        return entry_ids, [change_id for (change_id,) in connection.execute(change_query)]


def add_changes(store: UserStore, entry_id: int, changes: Sequence[JournalChange]) -> range:
    """Append `changes` to an entry, and return their ids in the same order."""
    with store.journal_transaction() as connection:
        (first_id,) = connection.execute("SELECT ifnull(max(id), 0) + 1 FROM journal_changes").fetchone()
        rows = (
            (
                change_id,
                entry_id,
                change.photo_id,
                bytes(change.file),
                bytes(change.sidecar),
                None if change.old_content is None else zlib.compress(change.old_content, 1),
                change.new_hash,
                msgspec.json.encode(change.snapshot),
            )
            for change_id, change in enumerate(changes, first_id)
        )
        connection.executemany("INSERT INTO journal_changes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
    return range(first_id, first_id + len(changes))


def delete_changes(store: UserStore, change_ids: Iterable[int]) -> None:
    with store.journal_transaction() as connection:
        connection.executemany("DELETE FROM journal_changes WHERE id = ?", [(change_id,) for change_id in change_ids])


def get_last_entry(store: UserStore, directory: Path | None) -> tuple[JournalEntry, list[int]] | None:
    """Return the newest entry that has changes under `directory`, and the ids of those changes.

    None as `directory` matches every change. Deferred changes are skipped while their sidecars are missing.
    """
    _resume_deferred_changes(store)
    prefix = os.path.join(bytes(directory), b"") if directory else None
    bounds = {"first": prefix, "last": prefix and prefix + b"\xff\xff"}
    with store.journal_transaction() as connection:
        query = f"SELECT entry FROM journal_changes WHERE {_IS_UNDOABLE_IN_RANGE} ORDER BY id DESC LIMIT 1"
        if not (row := connection.execute(query, bounds).fetchone()):
            return None
        entry_id, label, written_at, _ = connection.execute(
            "SELECT * FROM journal_entries WHERE id = ?", row
        ).fetchone()
        query = f"SELECT id FROM journal_changes WHERE entry = :entry AND {_IS_UNDOABLE_IN_RANGE} ORDER BY id"
        change_ids = [change_id for (change_id,) in connection.execute(query, bounds | {"entry": entry_id})]
    return JournalEntry(entry_id, label, datetime.fromisoformat(written_at)), change_ids


def load_changes(store: UserStore, change_ids: Sequence[int]) -> dict[int, JournalChange]:
    """Return the changes by id, oldest first."""
    query = f"SELECT * FROM journal_changes WHERE {_HAS_LISTED_ID} ORDER BY id"
    decode_snapshot = msgspec.json.Decoder(MetadataSnapshot).decode
    with store.journal_transaction() as connection:
        rows = connection.execute(query, (str(list(change_ids)),)).fetchall()
    return {
        change_id: JournalChange(
            photo_id,
            _decode_path(file),
            _decode_path(sidecar),
            compressed_content and zlib.decompress(compressed_content),
            new_hash,
            decode_snapshot(snapshot),
        )
        for change_id, _, photo_id, file, sidecar, compressed_content, new_hash, snapshot in rows
    }


def get_sidecar_locations(store: UserStore, change_ids: Sequence[int]) -> dict[int, SidecarLocation]:
    query = f"SELECT id, photo, file, sidecar FROM journal_changes WHERE {_HAS_LISTED_ID}"
    with store.journal_transaction() as connection:
        return {
            change_id: SidecarLocation(photo_id, _decode_path(file), _decode_path(sidecar))
            for change_id, photo_id, file, sidecar in connection.execute(query, (str(list(change_ids)),))
        }


def update_sidecar_locations(store: UserStore, locations: Mapping[int, SidecarLocation]) -> None:
    rows = [(bytes(location.file), bytes(location.sidecar), change_id) for change_id, location in locations.items()]
    with store.journal_transaction() as connection:
        connection.executemany("UPDATE journal_changes SET file = ?, sidecar = ? WHERE id = ?", rows)


def find_moved_sidecar(location: SidecarLocation, photo_paths: Sequence[Path]) -> SidecarLocation | None:
    """Return the new location among `photo_paths`, or None if the photo has not moved or moved without its sidecar."""
    if location.file in photo_paths:
        return None
    for path in photo_paths:
        name = path.stem if location.sidecar.stem == location.file.stem else path.name
        sidecar = path.with_name(name + location.sidecar.suffix)
        if path.suffix.lower() == location.file.suffix.lower() and (
            os.path.lexists(sidecar) or not os.path.lexists(location.sidecar)
        ):
            return SidecarLocation(location.photo_id, path, sidecar)
    return None


def defer_changes(store: UserStore, change_ids: Iterable[int]) -> None:
    """Keep changes whose sidecars are missing, without letting them block the undo of earlier writes."""
    with store.journal_transaction() as connection:
        connection.executemany("REPLACE INTO deferred_changes VALUES (?)", [(change_id,) for change_id in change_ids])


def get_deferred_ids(store: UserStore) -> list[int]:
    with store.journal_transaction() as connection:
        return [change_id for (change_id,) in connection.execute("SELECT change FROM deferred_changes")]


def _resume_deferred_changes(store: UserStore) -> None:
    """Clear the deferral of each change whose sidecar exists where its photo was last seen."""
    locations = get_sidecar_locations(store, get_deferred_ids(store))
    paths_by_photo = get_last_known_paths(store, {location.photo_id for location in locations.values()})
    rows = []
    for change_id, location in locations.items():
        paths = paths_by_photo.get(location.photo_id, ())
        current_location = find_moved_sidecar(location, paths) or location
        if current_location.file in paths and os.path.lexists(current_location.sidecar):
            rows.append((change_id,))
    with store.journal_transaction() as connection:
        connection.executemany("DELETE FROM deferred_changes WHERE change = ?", rows)


def _decode_path(encoded_path: bytes) -> Path:
    return Path(os.fsdecode(encoded_path))
