"""A pool of worker processes in which a task that crashes or hangs fails only its own item."""

__lazy_modules__ = ["geotagger_desktop.util.logging_setup", "multiprocessing", "multiprocessing.connection", "signal"]

import importlib
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, Self

from geotagger_desktop.model.errors import GeotaggerError, format_error
from geotagger_desktop.util.logging_setup import format_traceback

TIMEOUT_SECONDS = 60.0
_STARTUP_TIMEOUT_SECONDS = 120.0

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class TaskFailure:
    """The result of a task that raised an exception, crashed or timed out."""

    cause: str
    traceback: str = field(default="", compare=False, repr=False)


@dataclass(eq=False)
class TaskError(GeotaggerError):
    """A task of `ProcessPool.call` failed."""

    template = "{cause}"
    cause: str


class WorkerStartError(GeotaggerError):
    template = "a worker process could not be started"


def get_core_count() -> int:
    """Return the number of logical CPUs that this process may use."""
    return os.process_cpu_count() or 1


class ProcessPool:
    """A thread-safe pool whose processes start on demand and run until `close`.

    Functions, items and results are pickled, so a function must be defined at the top level of its module.
    """

    def __init__(self, count: int | None = None, timeout: float = TIMEOUT_SECONDS) -> None:
        self._worker_count = count or get_core_count()
        self._timeout = timeout
        self._idle_workers: list[_Worker] = []
        self._is_closed = False
        self._lock = threading.Lock()

    def call[T, R](self, function: Callable[[T], R], item: T) -> R:
        """Return `function(item)` from a worker, or raise `TaskError`. It does not queue behind a running `map`."""
        ((_, result),) = self.map(function, [item])
        if isinstance(result, TaskFailure):
            raise TaskError(result.cause)
        return result

    def prepare(self, module: str) -> None:
        """Start a worker and import `module` in it, in the background, to reduce the latency of the first call."""
        threading.Thread(target=lambda: list(self.map(_import_module, [module])), daemon=True).start()

    def map[T, R](
        self, function: Callable[[T], R], items: Iterable[T], batch: int = 1
    ) -> Generator[tuple[T, R | TaskFailure]]:
        """Yield each item with its result, in completion order. `items` is consumed lazily, `batch` per task."""
        item_iterator, retry_items = iter(items), deque[T]()
        busy_workers: dict[Connection, tuple[_Worker, list[T]]] = {}
        results: list[tuple[T, R | TaskFailure]] = []
        try:
            while True:
                while len(busy_workers) < self._worker_count and (
                    batch_items := [retry_items.pop()] if retry_items else [*islice(item_iterator, batch)]
                ):
                    worker = self._acquire_worker()
                    busy_workers[worker.connection] = worker, batch_items
                    worker.submit(function, batch_items, self._timeout)
                for item, result in results:
                    _log_failure(function, item, result)
                    yield item, result
                if not busy_workers:
                    return
                results = []
                ready = wait(
                    busy_workers, max(0, min(worker.deadline for worker, _ in busy_workers.values()) - time.monotonic())
                )
                for worker, batch_items in list(busy_workers.values()):
                    if (outcome := worker.poll_result(is_ready=worker.connection in ready)) is None:
                        continue
                    del busy_workers[worker.connection]
                    if not isinstance(outcome, TaskFailure):
                        self._release_worker(worker)
                        results += zip(batch_items, outcome, strict=True)
                    elif len(batch_items) == 1:
                        results.append((batch_items[0], outcome))
                    else:
                        retry_items += batch_items  # Retry them one by one to find the cause.
        finally:
            for worker, _ in busy_workers.values():
                worker.stop()

    def close(self) -> None:
        with self._lock:
            idle_workers, self._idle_workers, self._is_closed = self._idle_workers, [], True
        for worker in idle_workers:
            worker.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _acquire_worker(self) -> _Worker:
        with self._lock:
            while self._idle_workers:
                if (worker := self._idle_workers.pop()).is_alive():
                    return worker
                worker.stop()
        return _Worker()

    def _release_worker(self, worker: _Worker) -> None:
        with self._lock:
            if not self._is_closed:
                self._idle_workers.append(worker)
                return
        worker.stop()


class _Worker:
    def __init__(self) -> None:
        # Forking avoids the start-up cost, but is safe only if no other thread can hold a lock.
        is_single_threaded = os.path.isdir("/proc/self/task") and len(os.listdir("/proc/self/task")) == 1
        context = multiprocessing.get_context("fork") if is_single_threaded else multiprocessing.get_context("spawn")
        self.connection, child_connection = context.Pipe()
        self._process = context.Process(target=_serve_tasks, args=(child_connection,), daemon=True)
        with _block_interrupts(is_spawning=not is_single_threaded):
            self._process.start()
        child_connection.close()
        self._is_started = False
        self._timeout = self.deadline = 0.0

    def is_alive(self) -> bool:
        return self._process.is_alive()

    def submit(self, function: Callable[[Any], Any], items: list[Any], timeout: float) -> None:
        self._timeout = timeout
        self.deadline = time.monotonic() + (timeout if self._is_started else _STARTUP_TIMEOUT_SECONDS)
        self.connection.send((function, items))

    def poll_result(self, *, is_ready: bool) -> list[Any] | TaskFailure | None:
        """Return the results of the submitted batch or its failure, or None while it is running."""
        if not is_ready and time.monotonic() < self.deadline:
            return None
        try:
            if not is_ready:
                cause = f"reading it took more than {self._timeout:g} seconds"
            elif self._is_started:
                results: list[Any] = self.connection.recv()
                return results
            else:
                self.connection.recv()
                self._is_started, self.deadline = True, time.monotonic() + self._timeout
                return None
        except EOFError, OSError:
            cause = "the decoder crashed on it"
        self.stop()
        if not self._is_started:
            raise WorkerStartError
        return TaskFailure(cause)

    def stop(self) -> None:
        self._process.kill()
        self._process.join(1)  # A process that is blocked on a disconnected drive cannot be killed.
        self.connection.close()


@contextmanager
def _block_interrupts(*, is_spawning: bool) -> Iterator[None]:
    """Block SIGINT. A child process inherits the mask, so Ctrl-C cannot interrupt its imports."""
    if sys.platform == "win32":
        yield
        return
    if is_spawning:
        resource_tracker.ensure_running()  # Starting it unblocks the signal.
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


def _import_module(module: str) -> None:
    importlib.import_module(module)


def initialize_child_process() -> None:
    """Leave Ctrl-C to the parent process, and exit when the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _serve_tasks(connection: Connection) -> None:
    initialize_child_process()
    try:
        function, items = connection.recv()
        connection.send(None)  # Start-up is complete, and the timeout starts.
        # LibRaw and libtiff write warnings to stderr, which would corrupt a progress bar.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        while True:
            connection.send([_capture_failure(function, item) for item in items])
            function, items = connection.recv()
    except EOFError, OSError:
        return


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def run_task[T, R](function: Callable[[T], R], item: T) -> R | TaskFailure:
    """Run a task in this process, and return and log an exception as `ProcessPool.map` does."""
    result = _capture_failure(function, item)
    _log_failure(function, item, result)
    return result


def _capture_failure[T, R](function: Callable[[T], R], item: T) -> R | TaskFailure:
    try:
        return function(item)
    except MemoryError:
        return TaskFailure("there is not enough memory to read it")
    except Exception as error:  # Decoders raise errors of every type for a corrupt file.
        return TaskFailure(format_error(error), format_traceback(error))


def _log_failure(function: object, item: object, result: object) -> None:
    """Log `result` if it is a failure. Of `item`, only a path is logged."""
    if isinstance(result, TaskFailure):
        path = item if isinstance(item, Path) else getattr(item, "path", "an item")
        logger.info(
            "%s failed for %s: %s", getattr(function, "__name__", "A task"), path, result.traceback or result.cause
        )
