"""Runs the slow calls of a `Workspace` in jobs, and signals their results."""

import time
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from geotagger_desktop import Workspace
from geotagger_desktop.gui.jobs import BackgroundJob, JobFunction, ResultCallback, SerialJobQueue
from geotagger_desktop.model.change_set import ChangeSet
from geotagger_desktop.model.edits import Edit
from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.estimates import GeolocationResult
from geotagger_desktop.model.listing import PhotoListing
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.model.photo_state import PhotoState
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.model.text import format_count
from geotagger_desktop.model.track import Track

MAX_CACHED_PHOTOS = 2_000
PROGRESS_DELAY_SECONDS = 0.5
"""Geolocation shows its progress only after this time, so that the bar does not flash at every edit."""
GEOLOCATION_BATCH_SECONDS = 2.0
MIN_INTERIM_GEOLOCATION_SECONDS = 4.0
MIN_POLL_INTERVAL_SECONDS = 2.0
MAX_POLL_INTERVAL_SECONDS = 300.0
DRIVE_POLL_INTERVAL_MS = 3_000
SCAN_SECONDS_PER_PHOTO = 40e-6
"""The expected duration of a scan that finds no change, until one has been measured."""
POLL_IDLE_RATIO = 40
INTERIM_GEOLOCATION_IDLE_RATIO = 8
"""Periodic work pauses for this multiple of its duration, which bounds its share of the CPU."""


class _ScanResult(NamedTuple):
    changes: ChangeSet
    """What any process has changed since the previous scan."""
    revision: int
    tracks: tuple[Track, ...]
    failures: list[FileFailure]
    duration_seconds: float


class WorkspaceModel(QObject):
    """Holds the latest results of a `Workspace` for the GUI thread, and schedules scans, analysis and geolocation."""

    changed = Signal()
    """Photo states, the undo stack or a public attribute may have changed."""
    listing_changed = Signal()
    analysis_changed = Signal()
    """An analysis has started, so `has_final_estimates` is False."""
    analysis_job_started = Signal(BackgroundJob)
    pause_toggled = Signal(bool)
    """`is_analysis_paused` has changed."""
    drive_connected = Signal()
    """A directory has left `offline_directories`."""
    failed = Signal(str)
    job_started = Signal(BackgroundJob)
    """A job has started whose progress should be shown."""
    status_reported = Signal(str)
    """An edit has finished, with a message for the status bar."""

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.listing = PhotoListing()
        self.tracks: tuple[Track, ...] = ()
        self.offline_directories: frozenset[Path] = frozenset()
        """The library's roots, and the volumes under them, whose drive is not connected."""
        self.is_analysis_paused = False
        self._failures: list[FileFailure] = []
        self.geolocation_result = GeolocationResult()
        self.is_scan_finished = False
        self.is_partial = True
        """Whether `listing` has only the first photos of the directory."""
        self.scan_error = ""
        """The error message of the last scan, if it failed."""
        self.has_final_estimates = False
        """Whether the estimates were computed after every photo had been scanned and analysed."""
        self._is_indexed = False
        self._needs_analysis = True
        self._scanned_revision: int | None = None
        self._started_generation, self._analyzed_generation = 0, -1
        self._earliest_poll_time = 0.0
        self._photo_cache: dict[PhotoId, PhotoState] = {}
        self._scan_queue = SerialJobQueue(self, self._set_scan_error)
        self._listing_queue, self._edit_queue, self._geolocation_queue, self._analysis_queue, self._priority_queue = (
            SerialJobQueue(self, self.failed.emit) for _ in range(5)
        )
        for queue in (self._scan_queue, self._edit_queue, self._geolocation_queue, self._analysis_queue):
            queue.job_started.connect(self.job_started)
        self._scan_queue.job_started.connect(lambda job: job.finished.connect(self._on_scan_job_finished))
        self._analysis_queue.job_started.connect(lambda job: job.finished.connect(self.start_geolocation))
        self._analysis_queue.job_started.connect(self.analysis_job_started)
        self._drive_queue = SerialJobQueue(self, self.failed.emit)
        self._drive_timer = QTimer(self, interval=DRIVE_POLL_INTERVAL_MS)
        self._drive_timer.timeout.connect(self.poll_drives)
        self._poll_timer = QTimer(self, singleShot=True, interval=int(MIN_POLL_INTERVAL_SECONDS * 1000))
        self._poll_timer.timeout.connect(self.poll_directory)
        self._interim_timer = QTimer(self, singleShot=True, interval=int(MIN_POLL_INTERVAL_SECONDS * 1000))
        self._interim_timer.timeout.connect(self._start_interim_geolocation)

    @property
    def failures(self) -> list[FileFailure]:
        """The files that could not be read, apart from those on a drive that is not connected."""
        if not self.offline_directories:
            return self._failures
        return [failure for failure in self._failures if not self._is_path_offline(failure.path)]

    @property
    def is_editing(self) -> bool:
        return self._edit_queue.is_busy

    @property
    def is_loading_listing(self) -> bool:
        return self._listing_queue.is_busy

    @property
    def is_scan_cancelled(self) -> bool:
        """Whether the user cancelled the first scan of the directory."""
        return self.is_scan_finished and not self._is_indexed and not self.scan_error

    @property
    def is_analysis_interrupted(self) -> bool:
        """Whether the last analysis was cancelled, has failed or is paused."""
        is_incomplete = 0 < self._started_generation != self._analyzed_generation
        return is_incomplete and not self._analysis_queue.is_busy

    # Reading

    def get_photo(self, photo_id: PhotoId) -> PhotoState | None:
        return self._photo_cache.get(photo_id) or self.get_photos([photo_id]).get(photo_id)

    def get_photos(self, photo_ids: Collection[PhotoId]) -> dict[PhotoId, PhotoState]:
        """Return the states of those of `photo_ids` that exist. It is for the GUI thread; a repaint runs no query."""
        if len(self._photo_cache) > MAX_CACHED_PHOTOS:
            self._photo_cache.clear()
        if missing_ids := [photo_id for photo_id in photo_ids if photo_id not in self._photo_cache]:
            self._photo_cache.update(self.workspace.get_photos(missing_ids))
        return {photo_id: state for photo_id in photo_ids if (state := self._photo_cache.get(photo_id))}

    def _refresh(self) -> None:
        """Emit `changed`, and reload the listing in a job."""
        self._photo_cache.clear()
        self._listing_queue.replace_pending(
            lambda _: self.workspace.get_listing(), partial(self._set_listing, is_partial=not self._is_indexed)
        )
        self.changed.emit()

    def _set_listing(self, listing: PhotoListing, *, is_partial: bool) -> None:
        was_partial, self.is_partial = self.is_partial, is_partial
        if not _are_listings_equal(listing, self.listing):
            self.listing = listing
            self._photo_cache.clear()
            self.listing_changed.emit()
        if is_partial != was_partial:
            self.changed.emit()

    # Drives

    def is_offline(self, photo: Photo) -> bool:
        """Return whether the photo's drive was disconnected at the last poll. It accesses no file."""
        return self._is_path_offline(photo.path)

    def poll_drives(self) -> None:
        """Update `offline_directories` in a job. It is much cheaper than a scan, and so can run more often."""
        if not self.workspace.directory and not self._drive_queue.is_busy:
            self._drive_queue.enqueue(
                lambda _: self.workspace.find_offline_directories(), self._set_offline_directories
            )

    def _is_path_offline(self, path: Path) -> bool:
        return any(map(path.is_relative_to, self.offline_directories))

    def _set_offline_directories(self, directories: Collection[Path]) -> None:
        previous, self.offline_directories = self.offline_directories, frozenset(directories)
        if reconnected := previous - self.offline_directories:
            self._failures = [each for each in self._failures if not any(map(each.path.is_relative_to, reconnected))]
            self.drive_connected.emit()
            self.rescan_directory()
        if previous != self.offline_directories:
            self.changed.emit()

    # Scanning

    def open_directory(self) -> None:
        """Show the photos that the catalog has, or else the first files, and then scan the directory."""

        def load_first_listing(_: ProgressCallback) -> tuple[PhotoListing, bool]:
            if listing := self.workspace.get_listing():
                return listing, True
            self.workspace.scan_first_files()
            return self.workspace.get_listing(), False

        def show_first_listing(result: tuple[PhotoListing, bool]) -> None:
            listing, self._is_indexed = result
            self._set_listing(listing, is_partial=not self._is_indexed)
            self._refresh()

        self._scan_queue.enqueue(load_first_listing, show_first_listing)
        self._scan_queue.enqueue(self._scan_directory, self._apply_scan_result)
        if not self.workspace.directory:
            self.poll_drives()
            self._drive_timer.start()

    def reload_roots(self) -> None:
        """Follow a change of the library's roots: show the first files of a new one, and then scan all of them."""
        self._scan_queue.cancel()
        self.stop_analysis()
        self._scan_queue.enqueue(lambda _: self.workspace.scan_first_files(), lambda _: self._refresh())
        self.rescan_directory()
        self.poll_drives()

    def rescan_directory(self) -> None:
        """Scan with visible progress, and then analyse, even if nothing has changed."""
        self._needs_analysis, self.is_scan_finished = True, False
        self._scan_queue.enqueue(self._scan_directory, self._apply_scan_result)

    def poll_directory(self) -> None:
        """Scan without visible progress, if a scan is due. Unlike change notifications, it works on network drives."""

        def scan_silently(progress: ProgressCallback) -> _ScanResult:
            return self._scan_directory(lambda *_: progress("", 0, 0))

        if self.is_scan_cancelled:
            return
        if not self._scan_queue.is_busy and not self.is_editing and time.monotonic() >= self._earliest_poll_time:
            self._scan_queue.enqueue(scan_silently, self._apply_scan_result)
        elif self.is_scan_finished and not self._poll_timer.isActive():
            self._poll_timer.start()

    def _scan_directory(self, progress: ProgressCallback) -> _ScanResult:
        workspace, start_time = self.workspace, time.monotonic()
        workspace.scan(progress)
        duration_seconds, revision = time.monotonic() - start_time, workspace.get_revision()
        changes = ChangeSet() if self._scanned_revision is None else workspace.get_changes(self._scanned_revision)
        if changes or self._scanned_revision is None:  # The duration includes reading files or starting the process.
            duration_seconds = SCAN_SECONDS_PER_PHOTO * workspace.count()
        return _ScanResult(changes, revision, tuple(workspace.get_tracks()), workspace.get_failures(), duration_seconds)

    def _apply_scan_result(self, result: _ScanResult) -> None:
        has_changed = bool(result.changes or self.scan_error) or not self.is_scan_finished
        has_changed |= (result.tracks, result.failures) != (self.tracks, self._failures)
        self.is_scan_finished, self._is_indexed, self.scan_error = True, True, ""
        self._scanned_revision, self.tracks, self._failures = result.revision, result.tracks, result.failures
        idle_seconds = min(POLL_IDLE_RATIO * result.duration_seconds, MAX_POLL_INTERVAL_SECONDS)
        self._poll_timer.setInterval(int(1000 * max(MIN_POLL_INTERVAL_SECONDS, idle_seconds)))
        self._earliest_poll_time = time.monotonic() + idle_seconds / 4  # Activating the window polls earlier.
        if has_changed:
            self._refresh()
            self.start_geolocation()
        if self._needs_analysis or result.changes.added:
            self.start_analysis()
        elif result.changes.updated:
            self.update_analysis()

    def _set_scan_error(self, message: str) -> None:
        if message != self.scan_error:
            self.scan_error = message
            self.changed.emit()

    def _on_scan_job_finished(self) -> None:
        if not self.is_scan_finished and not self._scan_queue.is_busy:
            self.is_scan_finished = True  # The scan failed or was cancelled.
            self._refresh()
            self.start_geolocation()
        if self.is_scan_finished:
            self._poll_timer.start()

    # Analysis

    def start_analysis(self) -> None:
        """Restart the extraction of image features. Estimates are preliminary until it has finished."""
        self.stop_analysis()
        self._started_generation += 1
        self._needs_analysis = self.has_final_estimates = False
        self._enqueue_analysis()
        self._interim_timer.start()
        self.analysis_changed.emit()

    def update_analysis(self) -> None:
        """Analyse the photos that have changed since a finished analysis. The estimates remain final."""
        if self._analyzed_generation == self._started_generation:
            self._enqueue_analysis()

    def pause_analysis(self) -> None:
        """Stop the analysis, and start none until `resume_analysis`. The finished vectors stay stored."""
        self.is_analysis_paused = True
        self.stop_analysis()
        self.pause_toggled.emit(True)

    def resume_analysis(self) -> None:
        self.is_analysis_paused = False
        self.start_analysis()
        self.pause_toggled.emit(False)

    def stop_analysis(self) -> None:
        self._analysis_queue.cancel()

    def prioritize_analysis(self, photo_ids: Sequence[PhotoId]) -> None:
        """Have a running analysis process `photo_ids` next."""
        if self._analysis_queue.is_busy:
            self._priority_queue.replace_pending(lambda _: self.workspace.prioritize(photo_ids), lambda _: None)

    def _enqueue_analysis(self) -> None:
        generation = self._started_generation

        def mark_analyzed(_: None) -> None:
            self._analyzed_generation = generation

        if not self.is_analysis_paused:
            self._analysis_queue.replace_pending(self.workspace.analyze, mark_analyzed)

    # Geolocation

    def start_geolocation(self) -> None:
        """Locate the trips that have changed. The most recently edited trip is shown before the others are located."""
        self._enqueue_geolocation(time.monotonic(), max_seconds=0)

    def _start_interim_geolocation(self) -> None:
        if self._analysis_queue.is_busy:
            self.start_geolocation()

    def _enqueue_geolocation(self, start_time: float, max_seconds: float) -> None:
        """Locate trips for `max_seconds`, show their estimates, and repeat until no trip is left."""
        workspace, analyzed_generation = self.workspace, self._analyzed_generation

        def locate_trips(progress: ProgressCallback) -> tuple[bool, GeolocationResult, list[FileFailure]]:
            def report_progress(stage: str, completed: int, total: int) -> None:
                progress(stage if time.monotonic() - start_time > PROGRESS_DELAY_SECONDS else "", completed, total)

            workspace.locate(report_progress, max_seconds=max_seconds)
            return workspace.is_located, workspace.get_geolocation_result(), workspace.get_failures()

        def show_estimates(result: tuple[bool, GeolocationResult, list[FileFailure]]) -> None:
            is_located, self.geolocation_result, self._failures = result
            if is_located:
                self.has_final_estimates = analyzed_generation == self._started_generation and self._is_indexed
                idle_seconds = INTERIM_GEOLOCATION_IDLE_RATIO * (time.monotonic() - start_time)
                self._interim_timer.start(int(1000 * max(MIN_INTERIM_GEOLOCATION_SECONDS, idle_seconds)))
            elif not self._geolocation_queue.has_pending_jobs:
                self._enqueue_geolocation(start_time, GEOLOCATION_BATCH_SECONDS)
            self._refresh()

        self._geolocation_queue.replace_pending(locate_trips, show_estimates)

    # Editing. These jobs run in the order in which they were submitted.

    def submit_edit(self, label: str, photo_ids: Collection[PhotoId], *edits: Edit) -> None:
        self.submit_change(lambda workspace: workspace.edit(photo_ids, *edits, label=label))

    def submit_change(self, command: Callable[[Workspace], ChangeSet], stage: str = "") -> None:
        """Run `command`, which adds at most one step to the undo stack, and report it in the status bar."""

        def run_command(progress: ProgressCallback) -> str:
            progress(stage, 0, 0)
            if not command(self.workspace):
                return "Nothing to change"
            step = self.workspace.undo_stack.last_command
            return f"{step.label}: {format_count(step.photo_count, 'photo')}" if step.photo_count else step.label

        self.submit_write(run_command, self.status_reported.emit)

    def submit_write[T](self, function: JobFunction[T], on_result: ResultCallback[T]) -> None:
        """Run a job that changes photos, and then refresh the listing and the estimates."""

        def refresh_and_notify(result: T) -> None:
            self.start_geolocation()
            self._refresh()
            on_result(result)

        self._edit_queue.enqueue(function, refresh_and_notify)

    def submit_read[T](self, function: JobFunction[T], on_result: ResultCallback[T]) -> None:
        """Run a job that changes nothing, after all edits submitted so far."""
        self._edit_queue.enqueue(function, on_result)

    def call_after_edits(self, callback: Callable[[], object]) -> None:
        self._edit_queue.enqueue(lambda _: None, lambda _: QTimer.singleShot(0, self, callback))


def _are_listings_equal(first: PhotoListing, second: PhotoListing) -> bool:
    """Compare two listings by value. The arrays are compared as bytes, so that NaN equals NaN."""
    return (
        first.is_provisional == second.is_provisional
        and first.stops.tobytes() == second.stops.tobytes()
        and first.photos.tobytes() == second.photos.tobytes()
        and np.array_equal(first.titles, second.titles)
    )
