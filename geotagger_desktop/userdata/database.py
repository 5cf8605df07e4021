"""The user store's connection: transactions, the attached journal, backups and recovery from corruption."""

__lazy_modules__ = ["filelock", "geotagger_desktop.userdata.errors"]

import logging
import os
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.userdata.backup import DatabaseBackup
from geotagger_desktop.userdata.errors import StoreAccessError, StoreCorruptError, StoreRestoredError
from geotagger_desktop.userdata.migrations import migrate
from geotagger_desktop.userdata.sqlite_files import (
    ACCESS_ERROR_CAUSES,
    BUSY_TIMEOUT_SECONDS,
    CORRUPTION_CODES,
    check_file_integrity,
    check_integrity,
    get_error_code,
    get_file_size,
    get_inode,
    get_rollback_journal_path,
)
from geotagger_desktop.userdata.zone_replica import ZoneReplica
from geotagger_desktop.util.atomic_files import fsync_path, remove_temp_file

# The journal can be newer than a restored store. Its photo ids must not be assigned to other photos.
_RESERVE_PHOTO_IDS = """INSERT INTO photos SELECT id FROM (SELECT max(photo) AS id FROM journal_changes)
    WHERE id > (SELECT ifnull(max(id), 0) FROM photos)"""

logger = logging.getLogger(__name__)


class UserStore:
    """One connection, shared by all threads under a lock. A corrupt file is quarantined and restored from backup."""

    def __init__(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self.path = directory / "user.sqlite"
        self.journal_path = directory / "journal.sqlite"
        self.zone_replica = ZoneReplica(directory)
        self.recovery_notice: str | None = None
        """A message for the user, if the store or the journal had to be restored."""
        self._store_backup = DatabaseBackup(self.path, "main", self._lock_store)
        self._journal_backup = DatabaseBackup(self.journal_path, "journal", self._lock_store)
        self.backup_path = self._store_backup.path
        self._outdated_backups: set[DatabaseBackup] = set()
        self._journal_change_count = 0
        self._thread_lock = threading.RLock()
        with self._translate_errors():
            if not get_file_size(self.path) and (get_file_size(self.backup_path) or self.zone_replica.path.exists()):
                self._restore_store(None)
            if not self._open():
                self._recover()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Open a transaction under the store's write lock. A nested transaction is part of the outer one.

        Raises:
            StoreRestoredError: The store was corrupt and has been restored.
            StoreAccessError: The file is locked or read-only, or its disk is full.
        """
        with self._thread_lock:
            if self._connection.in_transaction:
                yield self._connection
                return
            with self._translate_errors():
                try:
                    change_count = self._count_store_changes()
                    with self._lock_store() as connection:
                        yield connection
                        has_changes = self._count_store_changes() != change_count
                        have_zones_changed = has_changes and self.zone_replica.update(connection)
                    if has_changes:
                        self._outdated_backups.add(self._store_backup)
                    if have_zones_changed:
                        self.back_up()
                except sqlite3.DatabaseError as error:
                    if not self._needs_recovery(error):
                        raise
                    self._recover()
                    raise StoreRestoredError(self.recovery_notice) from error

    @contextmanager
    def journal_transaction(self) -> Iterator[sqlite3.Connection]:
        """Open a transaction that writes only to the journal, and so does not outdate the store's backup."""
        with self.transaction() as connection:
            initial_count = connection.total_changes
            yield connection
            if change_count := connection.total_changes - initial_count:
                self._journal_change_count += change_count
                self._outdated_backups.add(self._journal_backup)

    def back_up(self) -> None:
        """Update the store's backup if the store has changed. If that fails, the previous backup is kept."""
        self._update_backup(self._store_backup, allow_verification=False)

    def close(self) -> None:
        """Update both backups and disconnect. A large file is also copied and checked whole, once a day."""
        with self._thread_lock:
            for backup in (self._store_backup, self._journal_backup):
                self._update_backup(backup, allow_verification=True)
            self._connection.close()

    def _update_backup(self, backup: DatabaseBackup, *, allow_verification: bool) -> None:
        with self._thread_lock:
            try:
                is_due = allow_verification and backup.is_verification_due(self._connection)
                if (is_due or backup in self._outdated_backups) and backup.update(full=is_due):
                    self._outdated_backups.discard(backup)
            except (sqlite3.Error, OSError) as error:
                logger.info("Could not update %s: %s", backup.path, error)

    def _count_store_changes(self) -> int:
        return self._connection.total_changes - self._journal_change_count

    @contextmanager
    def _lock_store(self) -> Iterator[sqlite3.Connection]:
        """Run a transaction under the store's write lock, which also guards the journal and the backups.

        BEGIN IMMEDIATE would lock both files, and SQLite would then create a super-journal even for a read.
        """
        self._connection.execute("BEGIN")
        with self._connection:
            self._connection.execute("DELETE FROM main.settings WHERE FALSE")
            yield self._connection

    def _get_inodes(self) -> tuple[int | None, int | None]:
        return get_inode(self.path), get_inode(self.journal_path)

    def _needs_recovery(self, error: sqlite3.DatabaseError) -> bool:
        if not self.path.exists():
            return False
        # SQLite also reports a file as read-only when another process has quarantined it.
        if get_error_code(error) == sqlite3.SQLITE_READONLY:
            return self._get_inodes() != self._opened_inodes
        return get_error_code(error) in CORRUPTION_CODES

    def _open(self) -> bool:
        """Connect and migrate. Return False if the store or the journal is corrupt."""
        self._connection = connection = sqlite3.connect(
            self.path, timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._opened_inodes = self._get_inodes()
        try:
            # Without recursive triggers, the backup log would miss the rows that REPLACE deletes.
            connection.executescript("PRAGMA foreign_keys = ON; PRAGMA recursive_triggers = ON")
            needs_check = not self._store_backup.is_incremental or self._store_backup.is_verification_due(connection)
            if needs_check and not check_integrity(connection):
                return False
            connection.execute("ATTACH ? AS journal", (os.fsencode(self.journal_path),))
            self._opened_inodes = self._get_inodes()
            is_migrated = migrate(connection, self.path)
            with self._lock_store(), suppress(GeotaggerError):  # A full disk must not prevent reading.
                connection.execute(_RESERVE_PHOTO_IDS)
                self.zone_replica.reconcile(connection)
            if is_migrated or connection.total_changes:
                self._outdated_backups.add(self._store_backup)
            if is_migrated:
                self._outdated_backups.add(self._journal_backup)
                self.back_up()
        except sqlite3.DatabaseError as error:
            if get_error_code(error) not in CORRUPTION_CODES:
                raise
            return False
        return True

    def _recover(self) -> None:
        """Restore whichever of the two files is corrupt, and reconnect."""
        self._connection.close()
        is_journal_restored = self._restore_journal()
        if not is_journal_restored or not check_file_integrity(self.path):
            self._restore_store(self._opened_inodes[0])
        if not self._open():
            raise StoreCorruptError(self.path)

    def _restore_journal(self) -> bool:
        """Replace a corrupt journal with its backup. Return True if this or another process has replaced it."""
        with FileLock(self.path.with_name("restoring.lock")):
            if get_file_size(self.journal_path) and not check_file_integrity(self.journal_path):
                self.journal_path.replace(_get_quarantine_path(self.journal_path))
                remove_temp_file(get_rollback_journal_path(self.journal_path))
                if check_file_integrity(self._journal_backup.path):
                    temp_path = Path(shutil.copy(self._journal_backup.path, self.journal_path.with_suffix(".tmp")))
                    fsync_path(temp_path)
                    temp_path.replace(self.journal_path)
            elif self._opened_inodes[1] in (None, get_inode(self.journal_path)):
                return False
        self._report_recovery(f"{self.journal_path} was corrupt. Only the writes in its last backup can be undone.")
        return True

    def _restore_store(self, corrupt_inode: int | None) -> None:
        """Quarantine the file with `corrupt_inode`, if given, and restore the backup, unless another process has."""
        with FileLock(self.path.with_name("restoring.lock")):
            if get_file_size(self.path) and get_inode(self.path) != corrupt_inode:
                self.recovery_notice = f"{self.path} was corrupt, and another Geotagger process has restored it."
                return
            cause = f"{self.path} was missing."
            if corrupt_inode is not None:
                quarantine_path = _get_quarantine_path(self.path)
                self.path.replace(quarantine_path)
                cause = f"{self.path} was corrupt, and is kept as {quarantine_path.name}."
            remove_temp_file(get_rollback_journal_path(self.path))
            self._report_recovery(f"{cause} {self._copy_backup()} Photos and sidecars are not affected.")

    def _copy_backup(self) -> str:
        """Replace the store with its backup, or an empty store, plus the current private zones. Return a notice."""
        temp_path = self.path.with_suffix(".tmp")
        remove_temp_file(temp_path)
        remove_temp_file(get_rollback_journal_path(temp_path))
        notice = "It has no valid backup, so collections and settings are reset."
        has_backup = check_file_integrity(self.backup_path)
        if has_backup:
            shutil.copy(self.backup_path, temp_path)
            backup_time = time.strftime("%Y-%m-%d %H:%M", time.localtime(self.backup_path.stat().st_mtime))
            notice = f"Its backup of {backup_time} is restored."
        with closing(sqlite3.connect(temp_path, isolation_level=None)) as connection:
            if not has_backup:
                connection.execute("ATTACH ':memory:' AS journal")
                migrate(connection, self.path)
            self.zone_replica.restore(connection)
        fsync_path(temp_path)
        temp_path.replace(self.path)
        return notice

    def _report_recovery(self, notice: str) -> None:
        self.recovery_notice = notice
        logger.warning("%s", notice)

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if not (cause := ACCESS_ERROR_CAUSES.get(get_error_code(error))):
                raise
            raise StoreAccessError(self.path, cause) from error


def _get_quarantine_path(path: Path) -> Path:
    return path.with_stem(f"{path.stem}.damaged-{time.strftime('%Y%m%d-%H%M%S')}")
