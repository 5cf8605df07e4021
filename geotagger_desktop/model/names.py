"""Normalizes names for comparison that ignores case, accents and punctuation."""

import re
import unicodedata

# Letters without a Unicode decomposition, apostrophes and combining marks.
_ASCII_TRANSLATION = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i", "ħ": "h", "ə": "a"}
    | dict.fromkeys("'’‘ʻʼʾʿ`´")
    | dict.fromkeys(map(chr, range(0x300, 0x370)))
)
# The scripts of India and South-East Asia write vowels as marks, which \w leaves out.
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0966-\u109f\u1780-\u17d3\u3099\u309a])+")


def split_words(text: str) -> list[str]:
    """Return the lowercase words of `text` without accents or punctuation: "Côte d'Azur" gives cote, dazur."""
    return _WORD.findall(
        unicodedata.normalize("NFKD", text.translate(_ASCII_TRANSLATION)).casefold().translate(_ASCII_TRANSLATION)
    )


def split_cased_words(text: str) -> list[str]:
    """Split `text` like `split_words`, but preserve the letter case."""
    return _WORD.findall(
        unicodedata.normalize("NFKD", text.translate(_ASCII_TRANSLATION)).translate(_ASCII_TRANSLATION)
    )


def fold_name(text: str) -> str:
    """Return the comparison key of a name. It has no spaces, so "São Paulo" and "saopaulo" have the same key."""
    return "".join(split_words(text))
