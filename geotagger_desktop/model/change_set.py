"""What an operation changed."""

from dataclasses import dataclass

from geotagger_desktop.model.photo import PhotoId


@dataclass(frozen=True, slots=True)
class ChangeSet:
    """Disjoint sets of photo ids. It is false if nothing changed."""

    added: frozenset[PhotoId] = frozenset()
    updated: frozenset[PhotoId] = frozenset()
    """Photos whose files, metadata, pending edits or estimate changed."""
    removed: frozenset[PhotoId] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.added or self.updated or self.removed)
