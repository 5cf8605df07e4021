"""The `volumes` and `directories` tables."""

import os
from pathlib import Path
from sqlite3 import Connection

from geotagger_desktop.catalog.sql import IN_SUBTREE, build_search_text, get_subtree_range, intern_row


def intern_directory(connection: Connection, encoded_path: bytes) -> int:
    """Return the id of a directory, inserting it and its volume if they are new."""
    if row := connection.execute("SELECT id FROM directories WHERE path = ?", (encoded_path,)).fetchone():
        return int(row[0])
    path = Path(os.fsdecode(encoded_path))
    mount_path = next(filter(os.path.ismount, (path, *path.parents)), Path(path.anchor))
    volume_id = intern_row(connection, "volumes", {"mount_path": bytes(mount_path)})
    search_text = build_search_text([path.name])
    return intern_row(connection, "directories", {"path": encoded_path}, volume_id=volume_id, search_text=search_text)


def find_offline_directories(connection: Connection, root: Path | None) -> set[bytes]:
    """Return the encoded paths of the directories under `root` whose volume is not mounted."""
    volumes = connection.execute("SELECT id, mount_path FROM volumes").fetchall()
    statement = f"SELECT path FROM directories WHERE volume_id = ? AND id {IN_SUBTREE}"
    return {
        path
        for volume_id, mount_path in volumes
        if not os.path.ismount(mount_path)
        for (path,) in connection.execute(statement, (volume_id, *get_subtree_range(root)))
    }


def has_files(connection: Connection, root: Path) -> bool:
    statement = f"SELECT 1 FROM files WHERE directory_id {IN_SUBTREE} LIMIT 1"
    return bool(connection.execute(statement, get_subtree_range(root)).fetchone())


def find_unmounted_volumes(connection: Connection) -> list[Path]:
    """Return the mount points of the known volumes that are not mounted."""
    rows = connection.execute("SELECT mount_path FROM volumes").fetchall()
    return [Path(os.fsdecode(path)) for (path,) in rows if not os.path.ismount(path)]
