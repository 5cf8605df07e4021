"""The errors that reading a media file, a sidecar or a directory can raise."""

from dataclasses import dataclass
from pathlib import Path

from geotagger_desktop.model.errors import GeotaggerError, LimitExceededError, format_error


class EmptyFileError(GeotaggerError):
    template = "the file is empty"


class EmptySidecarError(EmptyFileError):
    template = "the file is empty; restore it from a backup or delete it"


class TruncatedFileError(GeotaggerError):
    template = "the file is truncated"


@dataclass(eq=False)
class UnsupportedFormatError(GeotaggerError):
    """The content of a file matches none of the supported formats."""

    template = "not {expected}"
    expected: str


@dataclass(eq=False)
class MalformedXmlError(GeotaggerError):
    template = "not well-formed XML: {problem}"
    problem: str


@dataclass(eq=False)
class SidecarReadError(GeotaggerError):
    """A sidecar or companion file is unreadable."""

    file_name: str
    cause: GeotaggerError | OSError

    def __str__(self) -> str:
        return f"its sidecar {self.file_name} cannot be read: {format_error(self.cause)}"


@dataclass(eq=False)
class DirectoryReadError(GeotaggerError):
    """The root of a listing is unreadable."""

    path: Path
    cause: OSError

    def __str__(self) -> str:
        return f"{self.path}: {format_error(self.cause)}"


def check_byte_count(subject: str, byte_count: int, max_bytes: int) -> None:
    """Raise LimitExceededError, stating the limit in MB, if `byte_count` exceeds `max_bytes`."""
    if byte_count > max_bytes:
        raise LimitExceededError(subject, max_bytes // 1_000_000, "MB")
