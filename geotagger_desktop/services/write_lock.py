"""The lock that serializes one user's sidecar writes across threads and processes."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import filelock

from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.sidecars.atomic_replace import remove_stale_temp_file
from geotagger_desktop.userdata import journal
from geotagger_desktop.userdata.database import UserStore

_POLL_INTERVAL_SECONDS = 0.2

logger = logging.getLogger(__name__)


class WriteLock(NamedTuple):
    writer_id: str
    """The argument for `replace_files`."""
    interrupted_change_ids: list[int]
    """The journal changes of a previous write that did not finish."""


@contextmanager
def acquire_write_lock(store: UserStore, progress: ProgressCallback) -> Iterator[WriteLock]:
    """Wait for the lock, then remove the temporary files of interrupted writes and close their journal entries."""
    lock, writer_id = filelock.FileLock(store.path.with_name("writing.lock")), str(store.path)
    while not lock.is_locked:
        try:
            lock.acquire(timeout=_POLL_INTERVAL_SECONDS)
        except filelock.Timeout:
            progress("Waiting for another Geotagger to finish writing", 0, 0)
    try:
        entry_ids, change_ids = journal.get_interrupted_entries(store)
        for location in journal.get_sidecar_locations(store, change_ids).values():
            remove_stale_temp_file(location.sidecar, writer_id)
        for entry_id in entry_ids:
            logger.info("Closing the interrupted journal entry %d", entry_id)
            journal.close_entry(store, entry_id)
        yield WriteLock(writer_id, change_ids)
    finally:
        lock.release()
