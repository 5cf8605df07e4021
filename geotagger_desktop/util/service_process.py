"""An object that lives in a child process, so that its methods never hold this process's interpreter lock."""

import logging
import multiprocessing
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from geotagger_desktop.model.errors import CancelledError, GeotaggerError
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.util.logging_setup import PACKAGE_LOGGER, RedactingFormatter
from geotagger_desktop.util.process_pool import initialize_child_process

POLL_INTERVAL_SECONDS = 0.05
_CANCEL = "cancel"
_HEARTBEAT: tuple[str, Any] = ("progress", ("", 0, 0))
"""Gives the progress callback a chance to cancel a method that reports no progress."""

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class ServiceProcessError(GeotaggerError):
    template = "the background process ended during {method_name}"
    method_name: str


class ServiceProcess:
    """Calls methods of `factory()` in a child process, which starts at the first call and again after a crash.

    Each method takes a progress callback as its first parameter. Calls of one method run one at a time; calls of
    different methods run concurrently. Log records of the child are handled by the loggers of this process.
    """

    def __init__(self, factory: Callable[[], object], method_names: Sequence[str]) -> None:
        self._factory = factory
        self._method_locks = {name: threading.Lock() for name in method_names}
        self._connections: dict[str, Connection] = {}
        self._process: BaseProcess | None = None
        self._is_closed = False
        self._lock = threading.Lock()

    def call(self, method_name: str, progress: ProgressCallback, *args: object) -> Any:
        """Return the method's result or raise its exception. If `progress` raises, the method is cancelled first."""
        with self._method_locks[method_name]:
            connection = self._connect(method_name)
            try:
                connection.send(args)
                return _wait_for_result(connection, progress)
            except _ConnectionLostError as error:
                if self._is_closed:
                    raise CancelledError from error
                raise ServiceProcessError(method_name) from error

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._process:
                self._process.kill()
                self._process.join(1)

    def _connect(self, method_name: str) -> Connection:
        with self._lock:
            if self._is_closed:
                raise CancelledError
            if not self._process or not self._process.is_alive():
                context = multiprocessing.get_context("spawn")
                pipes = {name: context.Pipe() for name in self._method_locks}
                child_ends = {name: child_end for name, (_, child_end) in pipes.items()}
                log_receiver, log_sender = context.Pipe(duplex=False)
                args = (self._factory, child_ends, log_sender, PACKAGE_LOGGER.getEffectiveLevel())
                self._process = context.Process(target=_serve_object, args=args, daemon=True)
                self._process.start()
                for child_end in (*child_ends.values(), log_sender):
                    child_end.close()
                threading.Thread(target=_relay_log_records, args=(log_receiver,), daemon=True).start()
                self._connections = {name: parent_end for name, (parent_end, _) in pipes.items()}
            return self._connections[method_name]


class _ConnectionLostError(Exception):
    pass


def _wait_for_result(connection: Connection, progress: ProgressCallback) -> Any:
    callback_error: BaseException | None = None
    while True:
        try:
            kind, value = connection.recv() if connection.poll(POLL_INTERVAL_SECONDS) else _HEARTBEAT
        except (EOFError, OSError) as cause:
            raise _ConnectionLostError from cause
        if kind == "result":
            return value
        if kind == "error":
            error: BaseException = callback_error or value
            raise error
        if not callback_error:
            try:
                progress(*value)
            except BaseException as raised:
                callback_error = raised
                with suppress(OSError):
                    connection.send(_CANCEL)


class _PipeHandler(logging.Handler):
    """Sends each record to the parent process, with its message and traceback already formatted."""

    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection
        self.setFormatter(RedactingFormatter())

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        traceback_text = self.format(record).removeprefix(message).lstrip("\n")
        with suppress(OSError):
            self._connection.send(
                vars(record) | {"msg": message, "args": None, "exc_info": None, "exc_text": traceback_text}
            )


def _relay_log_records(connection: Connection) -> None:
    with connection, suppress(EOFError, OSError):
        while True:
            record = logging.makeLogRecord(connection.recv())
            logging.getLogger(record.name).handle(record)


def _serve_object(
    factory: Callable[[], object], connections: dict[str, Connection], log_connection: Connection, log_level: int
) -> None:
    initialize_child_process()
    PACKAGE_LOGGER.setLevel(log_level)
    PACKAGE_LOGGER.addHandler(_PipeHandler(log_connection))
    multiprocessing.current_process().daemon = False  # A daemonic process may not start workers.
    try:
        target = factory()
    except Exception:
        logger.exception("The background process could not start")
        return
    threads = [
        threading.Thread(target=_serve_method, args=(getattr(target, name), connection), name=name)
        for name, connection in connections.items()
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def _serve_method(method: Callable[..., object], connection: Connection) -> None:
    last_stage, next_report_time = "", 0.0

    def report_progress(stage: str, done: int, total: int) -> None:
        nonlocal last_stage, next_report_time
        if stage != last_stage or time.monotonic() >= next_report_time:
            last_stage, next_report_time = stage, time.monotonic() + POLL_INTERVAL_SECONDS
            if connection.poll():
                raise CancelledError
            connection.send(("progress", (stage, done, total)))

    with suppress(EOFError, OSError):
        while True:
            if (args := connection.recv()) == _CANCEL:
                continue
            try:
                reply = "result", method(report_progress, *args)
            except (CancelledError, GeotaggerError, OSError) as error:
                reply = "error", error
            except Exception as error:
                logger.exception("%s failed in the background process", threading.current_thread().name)
                reply = "error", RuntimeError(f"{type(error).__name__}: {error}")
            connection.send(reply)
