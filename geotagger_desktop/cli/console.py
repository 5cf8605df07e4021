"""Messages, progress and failure reports on standard error."""

__lazy_modules__ = ["rich.console", "rich.progress"]

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.model.terminal_text import escape_control_characters

PROGRESS_DELAY_SECONDS = 0.5
PROGRESS_LOG_INTERVAL_SECONDS = 5.0


def print_message(message: str) -> None:
    click.echo(escape_control_characters(message), err=True)


def exit_on_failures(failures: Iterable[FileFailure]) -> None:
    """Print each distinct failure, and exit with status 1 if there is any."""
    unique_failures = dict.fromkeys(failures)
    for failure in unique_failures:
        print_message(f"Failed: {failure}")
    if unique_failures:
        raise click.exceptions.Exit(1)


@contextmanager
def show_progress() -> Iterator[ProgressCallback]:
    """Yield a callback that draws a bar on a terminal, or else prints periodic lines, after an initial delay."""
    with ExitStack() as stack:
        yield _ProgressBar(stack) if sys.stderr.isatty() else _ProgressLog()


class _ProgressLog:
    def __init__(self) -> None:
        self._next_output_time = time.monotonic() + PROGRESS_DELAY_SECONDS

    def __call__(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() >= self._next_output_time:
            self._next_output_time = time.monotonic() + PROGRESS_LOG_INTERVAL_SECONDS
            print_message(f"{stage}: {done:,} of {total:,}" if total else f"{stage}: {done:,}" if done else stage)


class _ProgressBar:
    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._next_output_time = time.monotonic() + PROGRESS_DELAY_SECONDS
        self._bar: Progress | None = None
        self._stage = ""

    def __call__(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() < self._next_output_time:
            return
        self._bar = bar = self._bar or self._start_bar()
        (task_id,) = bar.task_ids
        if stage != self._stage:
            self._stage = stage
            bar.reset(task_id, description=escape_control_characters(stage))
        bar.update(task_id, completed=done, total=total or None)

    def _start_bar(self) -> Progress:
        bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        bar.add_task("")
        return self._stack.enter_context(bar)
