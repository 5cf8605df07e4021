"""Restricts text to the characters that XML 1.0, and thus a sidecar, can store."""

import re

_INVALID_XML_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def strip_invalid_xml_characters(text: str) -> str:
    """Return `text` without control characters, lone surrogates and noncharacters."""
    return _INVALID_XML_CHARACTERS.sub("", text)
