"""Undoing the last journaled write, including that of photos that have been moved or renamed since."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from geotagger_desktop.metadata.listing import list_files
from geotagger_desktop.model.errors import FileFailure, GeotaggerError, format_error
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.model.text import format_count
from geotagger_desktop.model.write_reports import UndoReport, WriteSummary
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.identity import identify_photos
from geotagger_desktop.services.write_lock import acquire_write_lock
from geotagger_desktop.sidecars.atomic_replace import (
    BATCH_SIZE,
    FileReplacement,
    preserve_mtime_order,
    read_sidecar,
    replace_files,
)
from geotagger_desktop.sidecars.rollback import plan_rollback
from geotagger_desktop.userdata import journal
from geotagger_desktop.userdata.file_identities import get_last_known_paths
from geotagger_desktop.userdata.journal import JournalChange, SidecarLocation
from geotagger_desktop.userdata.place_corrections import remove_place_corrections

logger = logging.getLogger(__name__)


def find_last_write(context: ServiceContext, directory: Path | None = None) -> WriteSummary | None:
    """Return the write that `undo_last_write` would revert, without scanning, or None if there is none."""
    if not (last_write := journal.get_last_entry(context.store, directory and directory.resolve())):
        return None
    entry, change_ids = last_write
    return WriteSummary(entry.label, entry.written_at, len(change_ids))


def undo_last_write(
    context: ServiceContext, directory: Path | None = None, progress: ProgressCallback = null_progress
) -> UndoReport | None:
    """Revert the last write, or the last one under `directory` and only its part there. Return None if none."""
    store = context.store
    if directory:  # The photos may have been moved here after the write.
        directory = directory.resolve()
        _update_known_paths(context, [directory], progress)
    with acquire_write_lock(store, progress) as lock:
        if not (last_write := journal.get_last_entry(store, directory)):
            return None
        entry, change_ids = last_write
        report = UndoReport(entry.label, entry.written_at)
        locations = _relink_sidecars(context, change_ids, progress)
        missing_directories = _count_by_missing_directory(locations.values())
        report.failures += [_create_directory_failure(path, count) for path, count in missing_directories.items()]
        deferred_ids = {id_ for id_ in change_ids if locations[id_].sidecar.parent in missing_directories}
        remaining_ids = [change_id for change_id in change_ids if change_id not in deferred_ids]
        journal.reopen_entry(store, entry.id)
        listing = list_files(locations[change_id].file for change_id in remaining_ids)
        reverted_ids: list[int] = []
        while remaining_ids:
            progress("Undoing", len(reverted_ids), len(reverted_ids) + len(remaining_ids))
            reverted_ids += _undo_batch(context, lock.writer_id, remaining_ids, deferred_ids, report)
        for file in listing.values():
            preserve_mtime_order(file.sidecars)
        remove_place_corrections(store, entry.id)
        # The changes are deleted last, so that the next undo finishes an interrupted one and not an older write.
        with store.transaction():
            journal.delete_changes(store, reverted_ids)
            journal.defer_changes(store, deferred_ids)
            journal.close_entry(store, entry.id)
    store.back_up()
    logger.info("Journal entry %d: %d changes undone, %d deferred", entry.id, len(reverted_ids), len(deferred_ids))
    return report


def _undo_batch(
    context: ServiceContext, writer_id: str, remaining_ids: list[int], deferred_ids: set[int], report: UndoReport
) -> list[int]:
    """Pop a batch from `remaining_ids` and return the ids reverted. Ids with a missing sidecar join `deferred_ids`."""
    reverted_ids, planned = [], {}
    for change_id, change in reversed(journal.load_changes(context.store, remaining_ids[-BATCH_SIZE:]).items()):
        try:
            if change.sidecar in planned:  # Written twice in one entry: the earlier change is left for the next batch.
                break
            if replacement := _plan_change_rollback(change):
                planned[change.sidecar] = (change_id, change, replacement)
            elif change.sidecar.exists() or (change.old_content is None and change.file.exists()):
                reverted_ids.append(change_id)
            else:
                deferred_ids.add(change_id)
                report.missing.append(change.sidecar)
        except (GeotaggerError, OSError) as error:
            report.failures.append(FileFailure(change.sidecar, format_error(error)))
        remaining_ids.pop()
    errors = replace_files([[replacement] for _, _, replacement in planned.values()], writer_id)
    context.indexing.invalidate_files([change.file for _, change, _ in planned.values()])
    for index, (change_id, change, replacement) in enumerate(planned.values()):
        if index in errors:
            report.failures.append(FileFailure(change.sidecar, format_error(errors[index])))
            continue
        reverted_ids.append(change_id)
        exact_paths = report.removed if change.old_content is None else report.restored
        (exact_paths if replacement.new_content == change.old_content else report.merged).append(change.sidecar)
    return reverted_ids


def _plan_change_rollback(change: JournalChange) -> FileReplacement | None:
    """Return None if the write never happened or is already reverted, or if the sidecar has been deleted."""
    if (content := read_sidecar(change.sidecar)) is None:
        return None
    is_unmodified = journal.hash_content(content) == change.new_hash
    return plan_rollback(change.sidecar, content, change.old_content, change.snapshot, is_unmodified=is_unmodified)


def _relink_sidecars(
    context: ServiceContext, change_ids: Sequence[int], progress: ProgressCallback
) -> dict[int, SidecarLocation]:
    """Return the current location of each change, and store it in the journal.

    Only the changes' own directory trees are searched: a copy elsewhere may be the backup of a disconnected drive.
    """
    locations = journal.get_sidecar_locations(context.store, change_ids)
    former_directories = {location.file.parent for location in locations.values() if not os.path.lexists(location.file)}
    directories = set(filter(_has_entries, former_directories))
    _update_known_paths(context, [path for path in directories if directories.isdisjoint(path.parents)], progress)
    paths_by_photo = get_last_known_paths(context.store, {location.photo_id for location in locations.values()})
    moved_locations = {
        change_id: new_location
        for change_id, location in locations.items()
        if (new_location := journal.find_moved_sidecar(location, paths_by_photo.get(location.photo_id, ())))
    }
    journal.update_sidecar_locations(context.store, moved_locations)
    return locations | moved_locations


def _update_known_paths(context: ServiceContext, roots: Iterable[Path], progress: ProgressCallback) -> None:
    """Scan `roots`, and record in the user store which photo each of their files belongs to."""
    files = [file for root in roots for file, _ in context.indexing.read_directory(root, progress).files]
    identify_photos(context.store, sorted(files, key=lambda file: str(file.path)))


def _count_by_missing_directory(locations: Iterable[SidecarLocation]) -> dict[Path, int]:
    """Return the number of sidecars in each directory that is missing, or empty as an unused mount point is."""
    counts = Counter(location.sidecar.parent for location in locations)
    return {directory: count for directory, count in counts.items() if not _has_entries(directory)}


def _has_entries(directory: Path) -> bool:
    try:
        with os.scandir(directory) as entries:
            return any(entries)
    except OSError:
        return False


def _create_directory_failure(directory: Path, sidecar_count: int) -> FileFailure:
    return FileFailure(
        directory,
        f"this folder, with {format_count(sidecar_count, 'sidecar')} to revert, is missing. Connect its drive, or "
        "give its new path: `geotagger undo FOLDER`. Until then, undo skips it and reverts earlier writes",
    )
