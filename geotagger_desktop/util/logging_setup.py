"""The log file and the console output of the `geotagger_desktop` logger."""

__lazy_modules__ = ["logging.handlers"]

import logging
import sys
import traceback
from contextlib import closing, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import override

from geotagger_desktop.model.terminal_text import escape_control_characters
from geotagger_desktop.util.app_directories import AppDirectories

MAX_LOG_FILE_BYTES = 1_000_000
ROTATED_FILE_COUNT = 2
PACKAGE_LOGGER = logging.getLogger("geotagger_desktop")
_DETAILED_FORMAT = "%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s"


def configure_logging(*, verbose: bool = False) -> None:
    """Send log records to a rotating file in the cache directory, and warnings to standard error.

    With `verbose`, both receive every record, including debug records and tracebacks. A program that configures
    `logging` itself does not need to call this.
    """
    for handler in list(PACKAGE_LOGGER.handlers):
        if isinstance(handler, _LogFileHandler | _ConsoleHandler):
            PACKAGE_LOGGER.removeHandler(handler)
    PACKAGE_LOGGER.setLevel(logging.DEBUG if verbose else logging.INFO)
    PACKAGE_LOGGER.addHandler(_LogFileHandler(AppDirectories.from_environment().log_file))
    PACKAGE_LOGGER.addHandler(_ConsoleHandler(verbose=verbose))


def format_traceback(error: BaseException) -> str:
    """Return the frames and types of `error` and its causes. Messages are omitted: they can quote photo metadata."""
    sections: list[str] = []
    summary: traceback.TracebackException | None = traceback.TracebackException.from_exception(error, compact=True)
    while summary:
        sections.append(f"Traceback (most recent call last):\n{''.join(summary.stack.format())}{summary.exc_type_str}")
        summary = summary.__cause__ or summary.__context__
    return "\nRaised while handling:\n".join(sections)


class RedactingFormatter(logging.Formatter):
    """Formats the exception of a record with `format_traceback`."""

    @override
    def format(self, record: logging.LogRecord) -> str:
        # Another formatter may have cached the complete exception text in the record.
        error = record.exc_info[1] if record.exc_info else None
        overrides = {"exc_info": None, "exc_text": format_traceback(error)} if error else {}
        return super().format(logging.makeLogRecord(vars(record) | overrides))


class _LogFileHandler(logging.Handler):
    """Opens the file only while it writes a record, so that any process can rotate it. An `OSError` is ignored."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path

    @override
    def emit(self, record: logging.LogRecord) -> None:
        text = RedactingFormatter(_DETAILED_FORMAT).format(record)
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="utf-8", errors="backslashreplace") as file:
                file.write(f"{text}\n")
                is_full = file.tell() >= MAX_LOG_FILE_BYTES
            if is_full:
                with closing(RotatingFileHandler(self._path, backupCount=ROTATED_FILE_COUNT, delay=True)) as handler:
                    handler.doRollover()


class _ConsoleHandler(logging.Handler):
    """Writes to the current `sys.stderr`, which a progress bar may have replaced."""

    def __init__(self, *, verbose: bool) -> None:
        super().__init__(logging.DEBUG if verbose else logging.WARNING)
        self._verbose = verbose
        self.setFormatter(logging.Formatter(_DETAILED_FORMAT))

    @override
    def emit(self, record: logging.LogRecord) -> None:
        lines = self.format(record).split("\n") if self._verbose else [record.getMessage()]
        if sys.stderr:  # A windowed executable has none.
            with suppress(OSError):
                sys.stderr.write("".join(f"{escape_control_characters(line)}\n" for line in lines))
