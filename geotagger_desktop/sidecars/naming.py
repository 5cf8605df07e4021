"""Sidecar file names, and the limitations of the program that reads them."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from geotagger_desktop.metadata.extensions import get_media_kind
from geotagger_desktop.metadata.file_keys import get_stem_key
from geotagger_desktop.metadata.listed_file import ListedFile
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.photo import MediaFile, MediaKind
from geotagger_desktop.model.settings import SidecarProgram

_SHORT_NAME_PROGRAMS = (SidecarProgram.LIGHTROOM, SidecarProgram.CAPTUREONE)


class SidecarNamer:
    """Names the new sidecars of one save. The naming style of each directory is determined once."""

    def __init__(self, program: SidecarProgram) -> None:
        self._program = program
        self._has_mostly_short_names = cache(_has_mostly_short_names)

    def get_missing_sidecar(self, file: ListedFile, existing_sidecars: Sequence[Path]) -> Path | None:
        """Return the sidecar to create, IMG.xmp or IMG.JPG.xmp, or None if the program reads an existing one."""
        is_automatic, path = self._program is SidecarProgram.AUTO, file.path
        if is_automatic and existing_sidecars:
            return None
        uses_short_name = (
            self._has_mostly_short_names(path.parent) if is_automatic else self._program in _SHORT_NAME_PROGRAMS
        )
        # IMG.xmp may belong to another file, such as the RAW beside a JPEG.
        name = path.stem if uses_short_name and file.owns_stem and not get_media_kind(path.stem) else path.name
        return (
            None
            if any(get_stem_key(sidecar.name) == get_stem_key(f"{name}.xmp") for sidecar in existing_sidecars)
            else path.with_name(f"{name}.xmp")
        )


def _has_mostly_short_names(directory: Path) -> bool:
    stems = [name[:-4] for name in os.listdir(directory) if name.lower().endswith(".xmp") and not name.startswith(".")]
    return sum(not get_media_kind(stem) for stem in stems) > len(stems) / 2


def format_truncated_keyword_note(program: SidecarProgram, added_keywords: Iterable[TagPath]) -> str | None:
    """Return a note if `program` will truncate one of `added_keywords`."""
    if program is SidecarProgram.DARKTABLE and (
        name := next((name for path in added_keywords for name in path if "," in name), None)
    ):
        return f'darktable cuts a keyword at its first comma, as in "{name}". Rename it to keep it whole.'
    return None


def format_ignored_files_note(program: SidecarProgram, files: Sequence[MediaFile]) -> str | None:
    """Return a note if `program` ignores the sidecars of some of `files`."""
    if program is SidecarProgram.LIGHTROOM:
        kinds_by_extension = {file.path.suffix[1:].upper(): file.info.kind for file in files}
        if ignored_extensions := sorted(
            name for name, kind in kinds_by_extension.items() if kind is not MediaKind.RAW or name == "DNG"
        ):
            return (
                f"Lightroom reads sidecars only for camera RAW, so it will not see the changes to "
                f"{', '.join(ignored_extensions)} files. Export copies that have them embedded."
            )
    return None
