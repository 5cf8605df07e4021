"""Background jobs: the only way in which work leaves the GUI thread."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QCoreApplication, QObject, Qt, Signal
from shiboken6 import isValid

from geotagger_desktop.model.errors import CancelledError, GeotaggerError, format_error
from geotagger_desktop.model.progress import ProgressCallback

type JobFunction[T] = Callable[[ProgressCallback], T]
type ResultCallback[T] = Callable[[T], object]
type ErrorCallback = Callable[[str], object]

PROGRESS_INTERVAL_SECONDS = 0.05

logger = logging.getLogger(__name__)


class BackgroundJob(QObject):
    """Runs a function on its own thread. Callbacks and signals arrive on the GUI thread, while the owner exists."""

    progress_reported = Signal(str, object, object)
    """The stage name, the completed step count and the total step count."""
    finished = Signal()
    """Emitted after `on_result` or `on_error`, or alone if the job was cancelled."""
    _callback_posted = Signal(object)

    def __init__(
        self, owner: QObject, function: JobFunction[Any], on_result: ResultCallback[Any], on_error: ErrorCallback
    ) -> None:
        # The application is the parent, so that the job outlives its thread even if the owner is deleted.
        super().__init__(QCoreApplication.instance())
        self.is_running = True
        self._owner = owner
        self._is_cancelled = False
        self._stage, self._next_report_time = "", 0.0
        self._callback_posted.connect(self._invoke_callback, Qt.ConnectionType.QueuedConnection)
        self._thread = threading.Thread(target=self._run_function, args=(function, on_result, on_error), daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        """Stop the function at its next progress report. If it returns before that, its result is delivered."""
        self._is_cancelled = True

    def join(self, timeout_seconds: float | None = None) -> bool:
        """Wait for the thread, and return True if it has ended."""
        self._thread.join(timeout_seconds)
        return not self._thread.is_alive()

    def _run_function(
        self, function: JobFunction[Any], on_result: ResultCallback[Any], on_error: ErrorCallback
    ) -> None:
        try:
            self._callback_posted.emit(partial(on_result, function(self._report_progress)))
        except CancelledError:
            pass
        except Exception as error:
            if not isinstance(error, GeotaggerError | OSError):
                logger.exception("A background job failed")
            self._callback_posted.emit(partial(on_error, format_error(error)))
        self._callback_posted.emit(None)

    def _report_progress(self, stage: str, completed: int, total: int) -> None:
        """Raise `CancelledError` if the job was cancelled, else post the progress. An empty `stage` is not posted."""
        if self._is_cancelled or not isValid(self._owner):
            raise CancelledError
        if stage and (stage != self._stage or time.monotonic() >= self._next_report_time):
            self._stage, self._next_report_time = stage, time.monotonic() + PROGRESS_INTERVAL_SECONDS
            self._callback_posted.emit(partial(self.progress_reported.emit, stage, completed, total))

    def _invoke_callback(self, callback: Callable[[], object] | None) -> None:
        """Call `callback` on the GUI thread. None marks the end of the job."""
        if callback is None:
            self.is_running = False
            self.deleteLater()
        if isValid(self._owner):
            (callback or self.finished.emit)()


def start_job[T](
    owner: QObject, function: JobFunction[T], on_result: ResultCallback[T], on_error: ErrorCallback
) -> BackgroundJob:
    """Run `function(progress)` on a new thread. It must not use any widget. `on_error` receives the error message."""
    return BackgroundJob(owner, function, on_result, on_error)


class SerialJobQueue(QObject):
    """Runs jobs one at a time, in the order in which they were enqueued."""

    job_started = Signal(BackgroundJob)

    def __init__(self, owner: QObject, on_error: ErrorCallback) -> None:
        super().__init__(owner)
        self._on_error = on_error
        self._current_job: BackgroundJob | None = None
        self._pending: deque[tuple[JobFunction[Any], ResultCallback[Any]]] = deque()

    @property
    def is_busy(self) -> bool:
        return self._current_job is not None

    @property
    def has_pending_jobs(self) -> bool:
        return bool(self._pending)

    def enqueue[T](self, function: JobFunction[T], on_result: ResultCallback[T]) -> None:
        self._pending.append((function, on_result))
        if not self._current_job:
            self._start_next_job()

    def replace_pending[T](self, function: JobFunction[T], on_result: ResultCallback[T]) -> None:
        """Enqueue a job in place of all jobs that have not started."""
        self._pending.clear()
        self.enqueue(function, on_result)

    def cancel(self) -> None:
        """Drop the pending jobs and cancel the running one."""
        self._pending.clear()
        if self._current_job:
            self._current_job.cancel()

    def _start_next_job(self) -> None:
        self._current_job = start_job(self, *self._pending.popleft(), self._on_error) if self._pending else None
        if self._current_job:
            self._current_job.finished.connect(self._start_next_job)
            self.job_started.emit(self._current_job)


def get_running_jobs() -> list[BackgroundJob]:
    application = QCoreApplication.instance()
    return [job for job in application.findChildren(BackgroundJob) if job.is_running] if application else []


def stop_jobs(timeout_seconds: float | None = None) -> bool:
    """Cancel all jobs, and return True if each ended within `timeout_seconds`. Call it before closing the library."""
    jobs = get_running_jobs()
    for job in jobs:
        job.cancel()
    return all(job.join(timeout_seconds) for job in jobs)
