"""An inverted index from search terms to rows, which matches whole terms, prefixes and single typing errors."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from string import ascii_lowercase
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geotagger_desktop.geo.band_index import concatenate_ranges
from geotagger_desktop.geo.name_terms import GENERIC_TERMS, TRANSLATIONS, translate_word
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.names import split_words

TERM_BYTES = 12
"""Terms are truncated to this length, so that they form one array for vectorized binary search."""
TERM_DTYPE = f"S{TERM_BYTES}"
MIN_TYPO_LENGTH = 4

# Costs are in tenths of a log10 unit.
PREFIX_COST = 5
MISSING_GENERIC_COST = 22
TYPO_COST = 20
MAX_COST = 40
EXTRA_TERM_COST = 5
MAX_EXTRA_TERMS = 3


def build_term_columns(names: Iterable[str]) -> dict[str, NDArray[Any]]:
    """Return the arrays of a `TermIndex` whose rows are `names`."""
    postings: defaultdict[bytes, list[int]] = defaultdict(list)
    term_counts = []
    for row, name in enumerate(names):
        terms_by_word = {word: translate_word(word) for word in split_words(name)}
        terms = set(chain.from_iterable(terms_by_word.values()))
        term_counts.append(min(len(terms - GENERIC_TERMS), 255))
        # A compound is also indexed whole, so that it matches while it is being typed.
        terms.update(word for word, parts in terms_by_word.items() if len(parts) > 1)
        for term in terms:
            postings[term.encode()[:TERM_BYTES]].append(row)
    keys = sorted(postings)
    return {
        "terms": np.array(keys, TERM_DTYPE),
        "posting_starts": np.cumsum([0, *(len(postings[key]) for key in keys)], dtype=np.int32),
        "postings": np.fromiter(chain.from_iterable(map(postings.__getitem__, keys)), np.int32),
        "specific_term_counts": np.array(term_counts, np.uint8),
    }


class TermIndex:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._terms, self._starts, self._postings = arrays["terms"], arrays["posting_starts"], arrays["postings"]
        self._specific_term_counts = arrays["specific_term_counts"]

    def match_terms(self, terms: Sequence[str]) -> tuple[IntArray, FloatArray]:
        """Return the rows that match `terms` in any order, and the log10 penalty of each.

        The last term may be a prefix. Two terms may have a typing error, or one be a generic term that the name lacks.
        """
        specific_count = len(set(terms) - GENERIC_TERMS)
        total_costs = np.zeros(len(self._specific_term_counts) if terms else 0, np.int16)
        for index, term in enumerate(terms):
            is_optional = term in GENERIC_TERMS and specific_count > 0
            costs = np.full(len(total_costs), MISSING_GENERIC_COST if is_optional else MAX_COST + 1, np.int8)
            if not is_optional and MIN_TYPO_LENGTH <= len(term) <= 2 * TERM_BYTES and term.isalpha():
                costs[self._find_rows(_generate_edits(term))] = TYPO_COST
            if index == len(terms) - 1:
                costs[self._find_prefix_rows(term)] = PREFIX_COST
            costs[self._find_rows([term])] = 0
            total_costs += costs
        rows = np.flatnonzero(total_costs <= MAX_COST)
        extra_counts = (self._specific_term_counts[rows].astype(np.int16) - specific_count).clip(0, MAX_EXTRA_TERMS)
        return rows, (total_costs[rows] + EXTRA_TERM_COST * extra_counts) / 10

    def _find_rows(self, terms: Iterable[str]) -> IntArray:
        keys = np.array([term.encode() for term in terms], TERM_DTYPE)
        starts, ends = (self._starts[self._terms.searchsorted(keys, side)] for side in ("left", "right"))
        return np.asarray(self._postings[concatenate_ranges(starts, ends - starts)])

    def _find_prefix_rows(self, prefix: str) -> IntArray:
        keys = np.array([prefix.encode(), prefix.encode() + b"\xff"], TERM_DTYPE)
        start, end = self._starts[self._terms.searchsorted(keys)]
        translations = {term for word, term in TRANSLATIONS.items() if word.startswith(prefix)}
        return np.concatenate([self._postings[start:end], self._find_rows(translations)])


def _generate_edits(term: str) -> Iterable[str]:
    """Yield the strings that differ from `term` by one deletion, transposition, substitution or insertion."""
    for index in range(min(len(term), TERM_BYTES) + 1):
        head, tail = term[:index], term[index:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_lowercase:
            yield head + letter + tail[1:]
            yield head + letter + tail
