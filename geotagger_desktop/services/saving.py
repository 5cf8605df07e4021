"""Writing edits to sidecars as one journal entry. The window, the commands and the API all save through this."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from geotagger_desktop.metadata.listed_file import ListedFile
from geotagger_desktop.metadata.listing import list_files
from geotagger_desktop.model.capture_time import TimePrecision
from geotagger_desktop.model.edits import Edit, SetCaptureTime, SetCity, SetSublocation, SetTimeZone, ShiftTime
from geotagger_desktop.model.errors import FileFailure, GeotaggerError, format_error
from geotagger_desktop.model.metadata import Metadata, TagPath
from geotagger_desktop.model.photo import MediaFile, Photo
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.model.settings import SidecarSettings
from geotagger_desktop.model.write_reports import MetadataSnapshot, SaveReport
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.write_lock import acquire_write_lock
from geotagger_desktop.sidecars.atomic_replace import (
    BATCH_SIZE,
    ConcurrentModificationError,
    FileReplacement,
    preserve_mtime_order,
    replace_files,
)
from geotagger_desktop.sidecars.merge import SidecarRewrite, merge_edits
from geotagger_desktop.sidecars.naming import SidecarNamer, format_ignored_files_note, format_truncated_keyword_note
from geotagger_desktop.userdata import journal
from geotagger_desktop.userdata.place_corrections import RADII_KM, PlaceCorrection, add_place_corrections
from geotagger_desktop.userdata.settings import load_settings

type PhotoEdits = tuple[Photo, Sequence[Edit]]

_MAX_ATTEMPTS = 3

logger = logging.getLogger(__name__)


def save_edits(
    context: ServiceContext,
    label: str,
    changes: Sequence[PhotoEdits],
    progress: ProgressCallback = null_progress,
    *,
    resume: bool = False,
) -> SaveReport:
    """Apply each photo's edits to the current content of its sidecars, and invalidate its files in the catalog.

    If `progress` cancels the call, the part that was written can be undone. With `resume`, a time shift that an
    interrupted write has already applied is not applied again.
    """
    store = context.store
    with acquire_write_lock(store, progress) as lock:
        if resume and lock.interrupted_change_ids:
            interrupted_changes = journal.load_changes(store, lock.interrupted_change_ids).values()
            changes = _drop_applied_time_shifts(changes, interrupted_changes)
        entry_id = journal.open_entry(store, label)
        writer = _SidecarWriter(context, entry_id, lock.writer_id, changes)
        # A cleared name is filled from the position, so its earlier correction is cancelled before the write.
        corrections = (_find_place_corrections(photo.metadata, edits, entry_id) for photo, edits in changes)
        add_place_corrections(store, (each for each in chain.from_iterable(corrections) if not each.name))
        for start in range(0, len(changes), BATCH_SIZE):
            progress("Writing sidecars", start, len(changes))
            writer.write_batch(changes[start : start + BATCH_SIZE])
        add_place_corrections(store, (each for each in writer.place_corrections if each.name))
        journal.close_entry(store, entry_id)
    store.back_up()
    report = writer.report
    logger.info("Journal entry %d: %d sidecars written, %d failed", entry_id, len(report.written), len(report.failures))
    ignored_files_note = format_ignored_files_note(writer.program, writer.changed_files)
    keyword_note = format_truncated_keyword_note(writer.program, writer.added_keywords)
    report.notes += filter(None, (_format_missing_time_note(changes), keyword_note, ignored_files_note))
    report.needs_export = bool(ignored_files_note)
    return report


class _SidecarWriter:
    """Writes the batches of one journal entry, and accumulates their results."""

    def __init__(self, context: ServiceContext, entry_id: int, writer_id: str, changes: Sequence[PhotoEdits]) -> None:
        self._context, self._entry_id, self._writer_id = context, entry_id, writer_id
        self.program = load_settings(context.store, SidecarSettings).program
        self._namer = SidecarNamer(self.program)
        self._listing: dict[Path, ListedFile] = {}
        self._update_listing(changes)
        self.report = SaveReport()
        self.changed_files: list[MediaFile] = []
        self.added_keywords: set[TagPath] = set()
        self.place_corrections: list[PlaceCorrection] = []

    def write_batch(self, changes: Sequence[PhotoEdits], attempt: int = 1) -> None:
        """Journal and write `changes`. A photo whose sidecar was modified concurrently is merged again."""
        store, planned = self._context.store, self._plan_rewrites(changes)
        journal_changes = [
            journal.JournalChange(photo.id, file, sidecar, old_content, journal.hash_content(new_content), snapshot)
            for (photo, _), rewrites in planned
            for file, sidecar, old_content, new_content, snapshot in rewrites
        ]
        change_ids = journal.add_changes(store, self._entry_id, journal_changes)
        groups = [
            [FileReplacement(rewrite.sidecar, rewrite.old_content, rewrite.new_content) for rewrite in rewrites]
            for _, rewrites in planned
        ]
        errors = replace_files(groups, self._writer_id)
        replacements = dict(zip(change_ids, chain.from_iterable(groups), strict=True))
        journal.delete_changes(store, (change_id for change_id in change_ids if not replacements[change_id].is_done))
        self.report.written += [replacement.path for replacement in replacements.values() if replacement.is_done]
        conflicting_changes = []
        for index, ((photo, edits), rewrites) in enumerate(planned):
            if index not in errors:
                self._record_success(photo, rewrites[0].snapshot)
                self.place_corrections += _find_place_corrections(rewrites[0].snapshot.after, edits, self._entry_id)
            elif isinstance(errors[index], ConcurrentModificationError) and attempt < _MAX_ATTEMPTS:
                conflicting_changes.append((photo, edits))
            else:
                cause = f"cannot write {rewrites[0].sidecar.name}: {format_error(errors[index])}"
                self.report.failures.append(FileFailure(photo.path, cause))
        self._context.indexing.invalidate_files([change.file for change in journal_changes])
        if conflicting_changes:
            self._update_listing(conflicting_changes)
            self.write_batch(conflicting_changes, attempt + 1)

    def _update_listing(self, changes: Sequence[PhotoEdits]) -> None:
        self._listing |= list_files(file.path for photo, _ in changes for file in photo.files)

    def _plan_rewrites(self, changes: Sequence[PhotoEdits]) -> list[tuple[PhotoEdits, list[SidecarRewrite]]]:
        """Return the changes that modify any sidecar, each with its rewrites. The others go into the report."""
        self._context.geocode_cache.prefetch((photo.metadata, edits) for photo, edits in changes)
        planned = []
        for photo, edits in changes:
            try:
                rewrites = merge_edits(photo, edits, self._listing, self._namer, self._context.geocode_cache)
            except (GeotaggerError, OSError) as error:
                self.report.failures.append(FileFailure(photo.path, format_error(error)))
                continue
            if rewrites:
                planned.append(((photo, edits), rewrites))
            else:
                self.report.unchanged_count += 1
        return planned

    def _record_success(self, photo: Photo, snapshot: MetadataSnapshot) -> None:
        self.added_keywords |= set(snapshot.after.keywords).difference(snapshot.before.keywords)
        self.changed_files += photo.files
        for file in photo.files:
            preserve_mtime_order(self._listing[file.path].sidecars)


def _find_place_corrections(metadata: Metadata, edits: Sequence[Edit], entry_id: int) -> Iterator[PlaceCorrection]:
    """Yield the names in `metadata` that `edits` set, and None for those they clear, if the position is precise."""
    if not (location := metadata.location):
        return
    for edit in edits:
        if isinstance(edit, SetCity | SetSublocation):
            field_name = "city" if isinstance(edit, SetCity) else "sublocation"
            name = getattr(metadata.place, field_name) if edit.name and edit.name.strip() else None
            if location.radius_km <= RADII_KM[field_name]:
                yield PlaceCorrection(field_name, name, location.lat, location.lon, entry_id)


def _drop_applied_time_shifts(
    changes: Sequence[PhotoEdits], journal_changes: Iterable[journal.JournalChange]
) -> list[PhotoEdits]:
    """Remove the `ShiftTime` edits that `journal_changes` have applied. All other edits are idempotent."""
    applied_shifts = {
        (change.file, new_time, new_time.wall_time - old_time.wall_time)
        for change in journal_changes
        if (old_time := change.snapshot.before.capture_time) and (new_time := change.snapshot.after.capture_time)
    }

    def is_applied(photo: Photo, edit: Edit) -> bool:
        return isinstance(edit, ShiftTime) and (photo.path, photo.metadata.capture_time, edit.shift) in applied_shifts

    return [(photo, [edit for edit in edits if not is_applied(photo, edit)]) for photo, edits in changes]


def _format_missing_time_note(changes: Sequence[PhotoEdits]) -> str | None:
    """Return a note if time shifts or zones were requested for photos that have no time of day."""
    photo_count = sum(
        not (photo.metadata.capture_time and photo.metadata.capture_time.precision is TimePrecision.SECOND)
        for photo, edits in changes
        if any(isinstance(edit, ShiftTime | SetTimeZone) for edit in edits)
        and not any(isinstance(edit, SetCaptureTime) for edit in edits)
    )
    return f"Photos with no time of day to shift or give a zone: {photo_count:,}." if photo_count else None
