"""Progress reporting and cancellation."""

from collections.abc import Callable

ProgressCallback = Callable[[str, int, int], None]
"""Takes a stage name, the completed count and the total (0 if unknown), and may raise `CancelledError`.

A call with an empty stage name only offers the chance to cancel.
"""


def null_progress(stage: str, done: int, total: int) -> None:
    """Ignore a progress report."""
