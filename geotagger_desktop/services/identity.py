"""Assigning photo ids that are stable across moves, renames and mount points, and that distinguish copies."""

__lazy_modules__ = ["geotagger_desktop.metadata.reading"]

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from geotagger_desktop.metadata.listed_file import ListedFile
from geotagger_desktop.metadata.pairing import group_files, merge_file_metadata
from geotagger_desktop.metadata.reading import read_file_info
from geotagger_desktop.model.photo import FileInfo, MediaFile, Photo, PhotoId
from geotagger_desktop.userdata import file_identities
from geotagger_desktop.userdata.database import UserStore
from geotagger_desktop.userdata.file_identities import FileIdentityRow


def identify_photos(store: UserStore, files: Sequence[MediaFile]) -> list[Photo]:
    """Group `files`, whose paths must be absolute, into photos, and record each file's photo id in `store`."""
    if not files:
        return []
    photos: dict[PhotoId, Photo] = {}
    changed_rows = []
    with store.transaction() as connection:
        rows_by_path = _match_rows(connection, {bytes(file.path): file.info for file in files})
        for members in group_files(files):
            rows = [rows_by_path.get(bytes(file.path)) for file in members]
            # When a pair is split, its first file keeps the id.
            unused_ids = [row.photo_id for row in rows if row and row.photo_id not in photos]
            photo_id = min(unused_ids) if unused_ids else file_identities.create_photo_id(connection)
            photos[photo_id] = Photo(photo_id, members, merge_file_metadata(members))
            for file, row in zip(members, rows, strict=True):
                row_id, duplicate_key = row.id if row else None, _get_duplicate_key(file.info)
                new_row = FileIdentityRow(row_id, photo_id, bytes(file.path), file.info.fingerprint, duplicate_key)
                if new_row != row:
                    changed_rows.append(new_row)
        file_identities.upsert_rows(connection, changed_rows)
    return list(photos.values())


def _match_rows(connection: sqlite3.Connection, infos: dict[bytes, FileInfo]) -> dict[bytes, FileIdentityRow]:
    """Return the stored row of each known file, by path.

    In order of precedence, a row matches by path and fingerprint, by fingerprint if its own file is gone, or by path
    and duplicate key.
    """
    stored_rows = {row.path: row for row in file_identities.find_rows_by_path(connection, infos)}
    matches = {
        path: row
        for path, info in infos.items()
        if (row := stored_rows.get(path)) and row.fingerprint == info.fingerprint
    }
    unmatched_paths: dict[str, list[bytes]] = defaultdict(list)
    for path, info in infos.items():
        if path not in matches:
            unmatched_paths[info.fingerprint].append(path)
    orphaned_rows: dict[str, list[FileIdentityRow]] = defaultdict(list)
    for row in file_identities.get_rows_by_fingerprint(connection, list(unmatched_paths)):
        if row.path not in matches and (row.path in infos or _is_orphaned(row)):
            orphaned_rows[row.fingerprint].append(row)
    for fingerprint, rows in orphaned_rows.items():
        matches.update(_match_copies(unmatched_paths[fingerprint], rows))
    matched_ids = {row.id for row in matches.values()}
    for path in infos.keys() - matches.keys():
        row = stored_rows.get(path)
        if row and row.id not in matched_ids and row.duplicate_key == _get_duplicate_key(infos[path]):
            matches[path] = row
    return matches


def _is_orphaned(row: FileIdentityRow) -> bool:
    """Return True if the row's file is gone, or if a different photo has its path, as on a reused memory card."""
    if row.path is None or not os.path.lexists(row.path):
        return True
    info = read_file_info(ListedFile(Path(os.fsdecode(row.path))))
    return not info.error and info.fingerprint != row.fingerprint and _get_duplicate_key(info) != row.duplicate_key


def _match_copies(paths: list[bytes], rows: list[FileIdentityRow]) -> Iterator[tuple[bytes, FileIdentityRow]]:
    """Pair identical files with rows by longest common path suffix, so that copies moved together keep their ids."""
    path_parts = {path: path.split(os.sep.encode())[::-1] for path in paths}
    row_parts = {row: (row.path or b"").split(os.sep.encode())[::-1] for row in rows}
    for depth in range(max(map(len, path_parts.values())), -1, -1):
        rows_by_suffix = defaultdict(list)
        for row, parts in reversed(row_parts.items()):
            rows_by_suffix[tuple(parts[:depth])].append(row)
        for path, parts in list(path_parts.items()):
            if candidates := rows_by_suffix[tuple(parts[:depth])]:
                row = candidates.pop()
                del path_parts[path], row_parts[row]
                yield path, row


def _get_duplicate_key(info: FileInfo) -> str:
    """Return the camera and capture time, which distinguish a re-saved file from a new photo under an old name."""
    capture_time = info.metadata.capture_time
    return f"{info.camera or ''} {capture_time.iso_text if capture_time else ''}"
