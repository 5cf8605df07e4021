"""Searches the place table by name: "par", "Paris, Texas", "paris tx", "Lisboa"."""

from collections.abc import Iterator

import numpy as np

from geotagger_desktop.geo.place_table import PlaceTable
from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray
from geotagger_desktop.model.names import fold_name, split_words

MAX_WORDS = 16
ABBREVIATIONS = {"st": "saint", "ste": "sainte", "mt": "mount"}
"""Abbreviations inside a name. The table already contains the spellings that start with one."""

# These are added to a place's importance, so they are in log10 units.
EXACT_MATCH_BONUS = 1.2
PRIMARY_NAME_BONUS = 0.7
ALTERNATE_PREFIX_PENALTY = -1.3
UNQUALIFIED_NAME_BONUS = 1.0


def search_names(table: PlaceTable, text: str, *, exact: bool) -> tuple[IntArray, FloatArray]:
    """Return the rows that match `text` and their scores, best first. Unless `exact` is set, prefixes match."""
    scored_rows: list[tuple[IntArray, FloatArray]] = [(np.empty(0, np.int32), np.empty(0))]
    for name, areas in _generate_parses(text):
        matches = [(*table.match_name(name), EXACT_MATCH_BONUS + PRIMARY_NAME_BONUS, EXACT_MATCH_BONUS)]
        if not exact:
            matches.append((*table.match_prefix(name), PRIMARY_NAME_BONUS, ALTERNATE_PREFIX_PENALTY))
        for rows, is_primary, primary_bonus, alternate_bonus in matches:
            for area in areas:
                is_inside = is_in_area(table, rows, area, exact=exact)
                rows, is_primary = rows[is_inside], is_primary[is_inside]
            scored_rows.append(
                (
                    rows,
                    table.importance[rows]
                    + np.where(is_primary, primary_bonus, alternate_bonus)
                    + UNQUALIFIED_NAME_BONUS * (not areas),
                )
            )
    rows, scores = map(np.concatenate, zip(*scored_rows, strict=True))
    order = np.argsort(-scores, kind="stable")
    best_indices = order[np.sort(np.unique(rows[order], return_index=True)[1])]
    return rows[best_indices], scores[best_indices]


def _generate_parses(text: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each parse of `text` as a folded name and its containing areas. Commas are optional."""
    words = split_words(text)
    if not 0 < len(words) <= MAX_WORDS:
        return
    yield "".join(words), []
    if not ABBREVIATIONS.keys().isdisjoint(words[1:]):
        yield "".join(ABBREVIATIONS.get(word, word) for word in words), []
    name, *areas = filter(None, map(fold_name, text.split(",")))
    if areas:
        yield name, areas
        return
    for first_split in range(1, len(words)):
        name = "".join(words[:first_split])
        yield name, ["".join(words[first_split:])]
        for second_split in range(first_split + 1, len(words)):
            yield name, ["".join(words[first_split:second_split]), "".join(words[second_split:])]


def is_in_area(table: PlaceTable, rows: IntArray, area: str, *, exact: bool, includes_self: bool = False) -> BoolArray:
    """Return a mask of the `rows` that lie in a town, region or country with the folded name or code `area`."""
    if not len(rows):
        return np.zeros(0, bool)
    area_rows = (table.match_name(area) if exact else table.match_prefix(area))[0]
    if len(area) <= 3:
        areas = np.unique(np.r_[table.region_rows[rows], table.country_rows[rows]])
        area_rows = np.r_[
            area_rows, [row for row in areas[areas >= 0] if table.get_area_code(row).lower() == area]
        ].astype(int)
    parents = np.stack([table.town_rows[rows], table.region_rows[rows], table.country_rows[rows]])
    is_inside: BoolArray = np.asarray((np.isin(parents, area_rows) & (includes_self | (parents != rows))).any(axis=0))
    return is_inside
