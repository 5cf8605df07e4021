"""Reads the lines of an optionally compressed text file, and collects per-line errors."""

import bz2
import gzip
import zlib
from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path
from typing import IO, Any

from geotagger_desktop.model.errors import FileFailure, format_error
from geotagger_desktop.packs.errors import SourceFileError

MAX_LINE_LENGTH = 1 << 20
MAX_REPORTED_ERRORS = 20

_OPENERS: dict[str, Callable[..., IO[Any]]] = {".gz": gzip.open, ".bz2": bz2.open}


def read_lines(path: Path) -> Generator[str]:
    """Yield the lines of a UTF-8 file, which is decompressed if its suffix is `.gz` or `.bz2`."""
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rt", encoding="utf-8-sig", newline="") as file:
            for line in iter(partial(file.readline, MAX_LINE_LENGTH), ""):
                if len(line) == MAX_LINE_LENGTH:
                    raise SourceFileError(path, f"it has a line of more than {MAX_LINE_LENGTH:,} characters")
                yield line
    except UnicodeDecodeError as error:
        raise SourceFileError(path, 'it is not UTF-8 text. Save it as "CSV UTF-8".') from error
    except (OSError, EOFError, zlib.error) as error:
        raise SourceFileError(path, f"it cannot be read: {format_error(error)}") from error


class LineErrors:
    """Keeps the first `MAX_REPORTED_ERRORS` errors of a file, and counts the rest."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._reported_errors: list[tuple[int, str]] = []
        self._count = 0

    def add(self, line_number: int, cause: str) -> None:
        self._count += 1
        if self._count <= MAX_REPORTED_ERRORS:
            self._reported_errors.append((line_number, cause))

    @property
    def failures(self) -> list[FileFailure]:
        causes = [f"line {line_number}: {cause}" for line_number, cause in sorted(self._reported_errors)]
        if unreported_count := self._count - len(causes):
            causes.append(f"{unreported_count:,} more lines were left out")
        return [FileFailure(self._path, cause) for cause in causes]
