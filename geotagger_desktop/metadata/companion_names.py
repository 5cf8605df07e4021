"""Names of the files in which a camera describes a clip: DJI's subtitles and Sony's XML."""

import os
from pathlib import Path

SRT_SUFFIXES = (".SRT", ".srt")
SONY_XML_SUFFIXES = ("M01.XML", "M01.xml", "m01.xml")


def find_companion_file(clip_path: Path, suffixes: tuple[str, ...]) -> Path | None:
    """Return the existing file named as the stem of `clip_path`, in its own, upper or lower case, plus a suffix."""
    stems = dict.fromkeys((clip_path.stem, clip_path.stem.upper(), clip_path.stem.lower()))
    candidates = (clip_path.parent / (stem + suffix) for stem in stems for suffix in suffixes)
    return next(filter(os.path.isfile, candidates), None)
