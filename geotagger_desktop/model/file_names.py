"""File names that are valid on every file system."""

import re
import unicodedata

_FORBIDDEN_CHARACTERS = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\ud800-\udfff]')
_WINDOWS_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_MAX_NAME_BYTES = 200


def sanitize_file_name(text: str) -> str:
    """Return `text` as one non-empty path component of at most 200 bytes, with "_" for each forbidden character."""
    name = unicodedata.normalize("NFC", _FORBIDDEN_CHARACTERS.sub("_", text))
    name = name.encode()[:_MAX_NAME_BYTES].decode(errors="ignore").strip(". ") or "_"
    return f"_{name}" if _WINDOWS_DEVICE_NAME.fullmatch(name) else name
