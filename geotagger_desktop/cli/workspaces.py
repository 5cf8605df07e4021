"""Opening a directory's saved photos for a command, with a progress bar."""

from collections.abc import Sequence
from pathlib import Path

from geotagger_desktop import PhotoLibrary, Workspace
from geotagger_desktop.cli.console import show_progress


def scan_directory(library: PhotoLibrary, directory: Path, track_paths: Sequence[Path] = ()) -> Workspace:
    workspace = library.open_directory(directory, track_paths=track_paths, include_pending=False)
    with show_progress() as progress:
        workspace.scan(progress)
    return workspace


def locate_directory(library: PhotoLibrary, directory: Path, track_paths: Sequence[Path] = ()) -> Workspace:
    workspace = scan_directory(library, directory, track_paths)
    with show_progress() as progress:
        workspace.analyze(progress)
        workspace.locate(progress)
    return workspace
