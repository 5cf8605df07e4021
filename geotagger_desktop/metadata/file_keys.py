"""Normalized file names, by which the files and sidecars of one photo are matched."""

import re
import unicodedata

_PIXEL_RAW_PAIR = re.compile(r"(pxl_\d{8}_\d{9})(?:\.[a-z_]+)*\.raw-\d\d(?:\.[a-z_]+)*")


def get_stem_key(name: str) -> str:
    """Return the stem of the file name `name`, normalized for case and Unicode composition."""
    return normalize_file_name(name.rpartition(".")[0])


def get_photo_key(name: str) -> str:
    """Return the key that the files of one photo share: the stem, without a Pixel's RAW-01 and RAW-02 suffixes."""
    stem = get_stem_key(name)
    return match[1] if (match := _PIXEL_RAW_PAIR.fullmatch(stem)) else stem


def normalize_file_name(name: str) -> str:
    """Normalize the case and Unicode composition of `name`, which most file systems ignore."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()
