"""The undo and redo history of a workspace."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class UndoCommand:
    label: str
    redo: Callable[[], None]
    undo: Callable[[], None]
    photo_count: int = 0


class UndoStack:
    def __init__(self) -> None:
        self._undo_commands: list[UndoCommand] = []
        self._redo_commands: list[UndoCommand] = []

    @property
    def undo_label(self) -> str | None:
        return self._undo_commands[-1].label if self._undo_commands else None

    @property
    def last_command(self) -> UndoCommand:
        return self._undo_commands[-1]

    @property
    def redo_label(self) -> str | None:
        return self._redo_commands[-1].label if self._redo_commands else None

    def push(self, command: UndoCommand) -> None:
        """Record a command that has just been run, and clear the redo history."""
        self._undo_commands.append(command)
        self._redo_commands.clear()

    def undo(self) -> str | None:
        """Undo the last command and return its label, or None if there is none."""
        if label := self.undo_label:
            self._undo_commands[-1].undo()
            self._redo_commands.append(self._undo_commands.pop())
        return label

    def redo(self) -> str | None:
        """Redo the last undone command and return its label, or None if there is none."""
        if label := self.redo_label:
            self._redo_commands[-1].redo()
            self._undo_commands.append(self._redo_commands.pop())
        return label

    def reset(self, commands: list[UndoCommand]) -> None:
        """Replace the history by `commands`, which have been run."""
        self._undo_commands, self._redo_commands = commands, []
