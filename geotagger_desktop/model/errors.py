"""Expected failures. An error is a type with fields, and `format_error` turns it into text."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar


class GeotaggerError(Exception):
    """The base of every expected failure. A subclass is a dataclass whose `template` refers to its fields."""

    template: ClassVar[str] = ""

    def __str__(self) -> str:
        return self.template.format_map(vars(self)) if self.template else super().__str__()

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the fields, so that an error can leave a worker process."""
        return Exception.__new__, (type(self), *self.args), vars(self)


@dataclass(eq=False)
class InvalidValueError(GeotaggerError):
    """A value that the user typed or passed is not acceptable."""

    template = 'invalid {parameter} "{value}": {requirement}'
    parameter: str
    value: object
    requirement: str
    """What is expected, or how to correct the value."""


@dataclass(eq=False)
class LimitExceededError(GeotaggerError):
    """An input is larger or deeper than a documented limit."""

    template = "{subject} exceeds the limit of {limit:,} {unit}"
    subject: str
    limit: float
    unit: str


@dataclass(eq=False)
class NotFoundError(GeotaggerError):
    """No object of the given kind has this name."""

    template = '{kind} "{name}" does not exist'
    kind: str
    name: str


@dataclass(eq=False)
class AlreadyExistsError(GeotaggerError):
    """An object of the given kind has this name already."""

    template = '{kind} "{name}" already exists'
    kind: str
    name: str


@dataclass(eq=False)
class FileFormatError(GeotaggerError):
    """A file's content does not follow its format."""

    template = "invalid {format_name}: {problem}"
    format_name: str
    problem: str


class CancelledError(Exception):
    """Raised by a progress callback to stop the operation that called it."""


@dataclass(frozen=True, slots=True)
class FileFailure:
    """A file that a batch operation could not process."""

    path: Path
    cause: str

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


def format_error(error: BaseException) -> str:
    """Return the message of `error`. That of an `OSError` omits the error number and the file name."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error) or type(error).__name__
