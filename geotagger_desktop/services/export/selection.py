"""The selected photos of an export, with the evidence around them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.photo import Photo
from geotagger_desktop.model.track import Track


@dataclass(frozen=True, slots=True)
class PhotoSelection:
    photos: Sequence[Photo]
    failures: Sequence[FileFailure] = ()
    notes: Sequence[str] = ()
    directory: Path | None = None
    """The real path of the directory that was searched, or None for the whole library."""
    neighbors: Sequence[Photo] = ()
    """Photos that are evidence for times and positions, such as those that a query excluded. May include `photos`."""
    track_paths: Sequence[Path] = ()
    tracks: Sequence[Track] = ()
    """Tracks that are already read."""
