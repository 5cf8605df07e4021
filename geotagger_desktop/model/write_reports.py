"""The results of writing sidecars and of undoing a write."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.metadata import Metadata


class MetadataSnapshot(NamedTuple):
    """A file's metadata around one sidecar write. The journal stores it as a JSON array, in this order."""

    embedded: Metadata
    """The file's metadata without its sidecars."""
    before: Metadata
    after: Metadata


class WriteSummary(NamedTuple):
    """A journaled write that can be undone."""

    label: str
    written_at: datetime
    sidecar_count: int


@dataclass(slots=True)
class SaveReport:
    written: list[Path] = field(default_factory=list)
    """The sidecars that were created or replaced."""
    unchanged_count: int = 0
    """The number of photos whose sidecars already had the requested values."""
    failures: list[FileFailure] = field(default_factory=list)
    """One for each photo that was not written, under the photo's path."""
    notes: list[str] = field(default_factory=list)
    needs_export: bool = False
    """Whether the selected program ignores some of these sidecars. The last note explains it."""


@dataclass(slots=True)
class UndoReport:
    label: str
    written_at: datetime
    restored: list[Path] = field(default_factory=list)
    """Sidecars that were restored byte for byte."""
    removed: list[Path] = field(default_factory=list)
    """Sidecars that the write had created."""
    merged: list[Path] = field(default_factory=list)
    """Sidecars that another program has modified since. Only the write's own changes were reverted."""
    missing: list[Path] = field(default_factory=list)
    """Sidecars that were not found. Their changes stay in the journal and are undone once they are found."""
    failures: list[FileFailure] = field(default_factory=list)
    """Sidecars that could not be written, and missing directories. Their changes stay in the journal."""

    def __str__(self) -> str:
        paths_by_outcome = {
            "restored": self.restored,
            "removed": self.removed,
            "changed since and merged": self.merged,
            "deleted or moved away, and kept for `geotagger undo FOLDER`": self.missing,
        }
        counts = ", ".join(f"{len(paths):,} {outcome}" for outcome, paths in paths_by_outcome.items() if paths)
        write = f'"{self.label}" of {self.written_at:%Y-%m-%d %H:%M}'
        if self.failures and not counts:
            return f"Could not undo {write}."
        return f"Undid {'part of ' if self.failures else ''}{write}. Sidecars: {counts or 'none to change'}."
