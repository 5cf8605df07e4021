"""Reads lists/vocabulary.txt, whose first lines describe its format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from scripts.world.sources import LISTS_DIRECTORY

VOCABULARY_PATH = LISTS_DIRECTORY / "vocabulary.txt"
ENTRY_PATTERN = re.compile(
    r"(?P<name>.+?) (?P<rate>[1-5])(?P<doubtful>\?)?"
    r"(?: \((?P<synonyms>.+?)\))?(?: \[(?P<looks>.+?)\])?(?: @(?P<homes>\S+))?"
)


@dataclass(frozen=True)
class Word:
    name: str
    parents: tuple[str, ...]
    rate: int
    doubtful: bool
    synonyms: tuple[str, ...]
    looks: tuple[str, ...]
    homes: tuple[str, ...]


def read_words(path: Path = VOCABULARY_PATH) -> list[Word]:
    """Parse the vocabulary file at `path`. Words are in file order, so a parent precedes its children."""
    groups: dict[str, list[str]] = {}
    parents: list[str] = []
    words = []

    def expand_groups(names: Sequence[str]) -> list[str]:
        return [place for name in names for place in (groups[name] if name.startswith("$") else [name])]

    for line in path.read_text(encoding="utf-8").splitlines():
        text = line.strip()
        if text.startswith("$"):
            group, _, *members = text.split()
            groups[group] = expand_groups(members)
        elif text and not text.startswith("#"):
            del parents[(len(line) - len(text)) // 2 :]
            if text.endswith(":"):
                parents.append(text[:-1])
                continue
            for entry in text.split("; "):
                if not (match := ENTRY_PATTERN.fullmatch(entry)):
                    raise ValueError(f"{path.name}: cannot read {entry!r}")
                words.append(
                    Word(
                        name=match["name"],
                        parents=tuple(parents),
                        rate=int(match["rate"]),
                        doubtful=bool(match["doubtful"]),
                        synonyms=_split_field(match["synonyms"], ", "),
                        looks=_split_field(match["looks"] or match["name"], " | "),
                        homes=tuple(expand_groups(_split_field(match["homes"], ","))),
                    )
                )
            parents.append(words[-1].name)
    return words


def _split_field(text: str | None, separator: str) -> tuple[str, ...]:
    return tuple(text.split(separator)) if text else ()
