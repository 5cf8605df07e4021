"""A media file with the paths of its sidecars, as a directory listing finds them."""

from pathlib import Path
from typing import NamedTuple


class StemConflict(NamedTuple):
    """Several media files share the stem of IMG.xmp. `sidecar_ownership` resolves this by reading them."""

    media_paths: tuple[Path, ...]
    """In order of default priority: RAW, still, video."""
    shared_sidecars: tuple[Path, ...]
    all_sidecars: tuple[Path, ...]
    """The listed file's sidecars if it is the owner, oldest first."""


class ListedFile(NamedTuple):
    """A media file and the files that describe it."""

    path: Path
    sidecars: tuple[Path, ...] = ()
    """The XMP sidecars, oldest first."""
    takeout_path: Path | None = None
    owns_stem: bool = True
    """True if IMG.xmp belongs, or would belong, to this file. The default priority is RAW, still, video."""
    stat_signature: str | None = None
    """A text that changes whenever the file or a dependency does. None if a change could go undetected."""
    stem_conflict: StemConflict | None = None
    """If set, `sidecars` and `owns_stem` are defaults. `read_file_info` and `list_files` resolve it."""
