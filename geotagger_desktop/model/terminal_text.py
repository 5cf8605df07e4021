"""Making untrusted text safe to print."""

_CONTROL_CHARACTERS = dict.fromkeys(
    [*range(0x20), *range(0x7F, 0xA0), *range(0xD800, 0xE000)], "\N{REPLACEMENT CHARACTER}"
)


def escape_control_characters(text: str) -> str:
    """Replace control characters and surrogates, so that `text` is one line without terminal escape sequences."""
    return text.translate(_CONTROL_CHARACTERS)
