"""Word frequencies and senses from the world pack's `place_words` part."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.packs.columns import RaggedArray
from geotagger_desktop.packs.format import PackDirectory
from geotagger_desktop.packs.senses import WordSense

LANGUAGE_PRIORS = (
    {"en": 1.0}
    | dict.fromkeys(("de", "es", "fr", "it", "pt"), 0.1)
    | dict.fromkeys(("nl", "sv", "pl", "ru"), 0.03)
    | dict.fromkeys(("uk", "ro", "tr", "cs", "hu", "el", "da", "nb", "fi", "ca"), 0.01)
)
"""Share of each language among photographers, relative to English, in the index order of `language_frequencies`."""
MIN_FREQUENCY = 1e-7
"""Frequency assumed for a word that is in no corpus."""
PHRASE_LIFT = 30
"""Factor by which the words of a name are adjacent more often than independent words would be."""
_STEPS_PER_DECADE = 10
_SMOOTHING_FREQUENCY = 2e-6
_LOG_PRIORS = np.log(list(LANGUAGE_PRIORS.values()))


class Usage(NamedTuple):
    frequency: float
    """Frequency in a text of unknown language."""
    senses: WordSense
    language_frequencies: FloatArray
    """Shape (language_count,)."""


_UNKNOWN_USAGE = Usage(MIN_FREQUENCY, WordSense(0), np.full(len(LANGUAGE_PRIORS), MIN_FREQUENCY))


def encode_frequencies(frequencies: FloatArray) -> RaggedArray:
    """Encode shape (word_count, language_count) sparsely, as byte pairs of language index and log frequency."""
    steps = (_STEPS_PER_DECADE * np.log10(np.maximum(frequencies / MIN_FREQUENCY, 1))).round()
    pairs = ([value for index in np.flatnonzero(row) for value in (index, row[index])] for row in steps)
    return RaggedArray.from_rows(pairs, np.uint8)


class WordUsage:
    """Covers words that are also place names, and the most frequent words of each language."""

    def __init__(self, part: PackDirectory) -> None:
        self._part, self._keys = part, part.get_strings("keys")
        self._language_frequencies = part.get_ragged("language_frequencies")
        self.get_usage = lru_cache(maxsize=65536)(self._read_usage)

    def estimate_languages(self, keys: Iterable[str]) -> FloatArray:
        """Return the likelihood of each language for the folded words `keys`, scaled to a maximum of 1."""
        scores = _LOG_PRIORS + sum(
            np.log(self.get_usage(key).language_frequencies + _SMOOTHING_FREQUENCY) for key in keys
        )
        weights: FloatArray = np.exp(scores - scores.max())
        return weights

    def estimate_phrase_frequencies(self, keys: Iterable[str]) -> FloatArray:
        """Return the frequency of the word sequence `keys` in each language."""
        factors = np.array([self.get_usage(key).language_frequencies for key in keys])
        frequencies: FloatArray = np.minimum((PHRASE_LIFT * factors).prod(axis=0) / PHRASE_LIFT, factors.min(axis=0))
        return frequencies

    def _read_usage(self, key: str) -> Usage:
        if (row := self._keys.find_row(key)) is None:
            return _UNKNOWN_USAGE
        languages, steps = self._language_frequencies[row].reshape(-1, 2).T
        frequencies = _UNKNOWN_USAGE.language_frequencies.copy()
        frequencies[languages] *= 10 ** (steps / _STEPS_PER_DECADE)
        return Usage(
            10 ** float(self._part["frequencies"][row]), WordSense(int(self._part["senses"][row])), frequencies
        )
