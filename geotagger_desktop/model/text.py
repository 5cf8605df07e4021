"""Text formatting that the front ends share."""


def format_count(number: int, noun: str, plural: str = "") -> str:
    """Return `number` followed by `noun` in the matching grammatical number. `plural` defaults to `noun` + "s"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
