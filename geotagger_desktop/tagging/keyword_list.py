"""Parsing and formatting Lightroom keyword lists.

The text format has one keyword per line and one tab per level, with {synonyms} below a keyword and [brackets] around
one that is not exported. The CSV format has four Y/N options before that text. Spreadsheets turn the levels into
columns, and editors turn the tabs into spaces.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from copy import replace
from typing import NamedTuple

from geotagger_desktop.model.errors import FileFormatError, LimitExceededError
from geotagger_desktop.model.keywords import KeywordEntry
from geotagger_desktop.model.metadata import TagPath

MAX_DEPTH = 64
MAX_NAME_LENGTH = 1000
_FORMAT_NAME = "keyword list"
_OPTIONS_PATTERN = re.compile(r'\s*"?[YN]"?\s*([,;\t])(?:\s*"?[YN]"?\s*\1){3}', re.IGNORECASE)
_OPTION_NAMES = ("include on export", "export containing keywords", "export synonyms", "person type keyword")
_CONTROL_CHARACTER_PATTERN = re.compile(r"[\x00-\x08\x0e-\x1f]")
_SEPARATOR_PATTERN = re.compile(r"\s*[,;|\t\r\n]+\s*")


class _TableLayout(NamedTuple):
    first_line_index: int
    delimiter: str
    option_columns: tuple[int, ...] = ()
    """The column index of each of `_OPTION_NAMES`."""
    keyword_columns: slice = slice(None)


class _KeywordCell(NamedTuple):
    line_number: int
    indentation: tuple[int, int]
    """The column index and the number of leading spaces."""
    text: str
    options: list[str]
    """The upper-case value of each of `_OPTION_NAMES`, or empty strings."""


def parse_keyword_list(text: str) -> list[KeywordEntry]:
    """Return the keywords of a list, parents before their children. Duplicates are merged."""
    if _CONTROL_CHARACTER_PATTERN.search(text):
        raise FileFormatError(_FORMAT_NAME, "it is not UTF-8 text")
    entries: dict[TagPath, KeywordEntry] = {}
    ancestor_stack: list[tuple[tuple[int, int], TagPath]] = []
    last_path: TagPath = ()
    for line_number, indentation, cell_text, options in _iterate_cells(text.splitlines()):
        while ancestor_stack and ancestor_stack[-1][0] >= indentation:
            ancestor_stack.pop()
        path = ancestor_stack[-1][1] if ancestor_stack else ()
        delimiters = cell_text[0] + cell_text[-1]
        if delimiters == "{}":
            if not last_path:
                raise FileFormatError(_FORMAT_NAME, f"line {line_number}: synonym {cell_text} has no keyword above it")
            entry = entries[path or last_path]
            synonyms = dict.fromkeys(filter(None, (*entry.synonyms, cell_text[1:-1].strip())))
            entries[entry.path] = replace(entry, synonyms=tuple(synonyms))
            continue
        is_bracketed = delimiters == "[]"
        is_exported, is_person = not is_bracketed and options[0] != "N", options[3] == "Y"
        for name in filter(None, map(str.strip, (cell_text[1:-1] if is_bracketed else cell_text).split("|"))):
            last_path = path = (*path, name)
            if len(path) > MAX_DEPTH:
                raise LimitExceededError(f"line {line_number}: the keyword", MAX_DEPTH, "levels")
            if len(name) > MAX_NAME_LENGTH:
                raise LimitExceededError(f"line {line_number}: the keyword", MAX_NAME_LENGTH, "characters")
            entries.setdefault(path, KeywordEntry(path, is_exported=is_exported, is_person=is_person))
        ancestor_stack.append((indentation, path))
    return list(entries.values())


def format_keyword_list(entries: Iterable[KeywordEntry]) -> str:
    """Return `entries` and their ancestors in the text format, sorted alphabetically."""
    entry_by_path = {tuple(map(_sanitize_name, entry.path)): entry for entry in entries}
    paths = {path[:length] for path in entry_by_path for length in range(1, len(path) + 1)}
    lines = []
    for path in sorted(paths, key=lambda path: [(name.casefold(), name) for name in path]):
        entry, indentation = entry_by_path.get(path, KeywordEntry(path)), "\t" * (len(path) - 1)
        lines.append(f"{indentation}{path[-1]}\n" if entry.is_exported else f"{indentation}[{path[-1]}]\n")
        lines += [f"{indentation}\t{{{_sanitize_name(synonym)}}}\n" for synonym in entry.synonyms]
    return "".join(lines)


def _sanitize_name(name: str) -> str:
    """Replace separators, which Lightroom rejects, and enclosing brackets, which it would parse as syntax."""
    name = _SEPARATOR_PATTERN.sub(" ", name).strip() or "_"
    return f"({name[1:-1]})" if name[0] + name[-1] in ("[]", "{}") else name


def _iterate_cells(lines: list[str]) -> Iterator[_KeywordCell]:
    layout = _detect_layout(lines)
    for line_number, line in enumerate(lines[layout.first_line_index :], layout.first_line_index + 1):
        cells = _split_line(line, layout.delimiter)
        options = ["".join(cells[index : index + 1]).strip().upper() for index in layout.option_columns] or [""] * 4
        for column_index, cell in enumerate("\t".join(cells[layout.keyword_columns]).split("\t")):
            if text := " ".join(cell.split()):
                yield _KeywordCell(line_number, (column_index, len(cell) - len(cell.lstrip())), text, options)


def _split_line(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, strict=True))
    except csv.Error:  # The quotation marks are part of the keyword.
        return line.split(delimiter)


def _detect_layout(lines: list[str]) -> _TableLayout:
    for line_index, line in enumerate(lines):
        if _OPTION_NAMES[0] in line.casefold():
            return _parse_header(line_index, line)
        if match := _OPTIONS_PATTERN.match(line):
            return _TableLayout(line_index, match[1], (0, 1, 2, 3), slice(4, None))
    nonblank_lines = [line for line in lines if line.strip()]
    for delimiter in ";,":
        if any(line.removeprefix('""').startswith(delimiter) for line in nonblank_lines) or (
            len(nonblank_lines) > 1 and all(delimiter in line for line in nonblank_lines)
        ):
            return _TableLayout(0, delimiter)
    return _TableLayout(0, "\t")


def _parse_header(line_index: int, header: str) -> _TableLayout:
    """Return the layout below `header`. Keywords span from the first non-option column to the next named column."""
    delimiter = max(",;\t", key=header.count)
    names = [name.strip(' "').casefold() for name in _split_line(header, delimiter)]
    if missing_names := [name for name in _OPTION_NAMES if name not in names]:
        problem = f'line {line_index + 1}: the header has no column "{missing_names[0].title()}"'
        raise FileFormatError(_FORMAT_NAME, problem)
    start = next(index for index, name in enumerate([*names, ""]) if name not in _OPTION_NAMES)
    stop = next((index for index, name in enumerate(names) if name and index > start), None)
    return _TableLayout(line_index + 1, delimiter, tuple(map(names.index, _OPTION_NAMES)), slice(start, stop))
