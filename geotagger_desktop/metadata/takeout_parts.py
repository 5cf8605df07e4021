"""Finding the other parts of a Takeout export that Google split into several archives."""

import os
import re
from contextlib import suppress
from pathlib import Path

_PART_NUMBER = re.compile(r"(?:[ _-]*\(?(?<!\d)\d{1,3}\)?){1,3}$")


def find_album_parts(album_directory: Path) -> list[Path]:
    """Return the directories at the same relative path as `album_directory` in the export's other parts.

    Parts are sibling directories whose names differ only in a trailing number, and that are named Takeout or hold a
    directory of that name: `takeout-20240301T101500Z-002`, `Takeout 2`, `part2/Takeout`.
    """
    if "takeout" not in str(album_directory).lower():
        return []
    album_parts: list[Path] = []
    components = album_directory.absolute().parts
    for index, name in enumerate(components[1:], 1):
        if name.lower().startswith("takeout") or components[index + 1 : index + 2] == ("Takeout",):
            parent, export_name = Path(*components[:index]), _strip_part_number(name)
            with suppress(OSError):
                album_parts += [
                    parent.joinpath(sibling, *components[index + 1 :])
                    for sibling in sorted(os.listdir(parent))
                    if sibling != name and _strip_part_number(sibling) == export_name
                ]
    return list(filter(os.path.isdir, album_parts))


def _strip_part_number(name: str) -> str:
    return _PART_NUMBER.sub("", name).lower()
