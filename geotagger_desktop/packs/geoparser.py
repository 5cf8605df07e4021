"""Finds the place names in a text, for geolocation and for redaction.

The odds of a name are the place's share of all photos divided by the word's frequency in the language of the text.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import accumulate, zip_longest
from typing import NamedTuple

import numpy as np

from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.geo.photo_shares import estimate_photo_shares
from geotagger_desktop.geo.phrases import (
    AMBIGUOUS_PREPOSITIONS,
    COMPANION_PREPOSITIONS,
    CONTAINMENT_PREPOSITIONS,
    PREPOSITIONS,
    TRAVEL_WORDS,
    NameContext,
    TokenizedText,
    generate_nominatives,
    split_name,
)
from geotagger_desktop.geo.place_table import PlaceKind
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.packs.senses import WordSense
from geotagger_desktop.packs.word_usage import WordUsage

NAMING_RATE = 0.5
MAX_ODDS, SUBSTRING_MAX_ODDS, MIN_ODDS = 40.0, 0.7, 3e-3
MIN_PROSE_ODDS = 0.1
"""Threshold for a name in a sentence, since many words are also small towns."""
FUNCTION_WORD_FREQUENCY = 1e-3
MAX_CANDIDATES = 24
MAX_NAME_WORDS = 6
MIN_PROMINENT_SHARE = 3e-5
"""Share of all photos from which a place is also recognized in a differently spaced spelling."""
MIN_INFLECTED_SHARE = 1e-6
MIN_WORD_FREQUENCY, MAX_WORD_ODDS, MAX_LOWERCASE_WORD_ODDS = 2e-6, 0.15, 3.0
"""A name is an ordinary word of a language if it is this frequent there and its odds are at most this."""
FREQUENCY_PER_INHABITANT = 2e-10
"""Up to this frequency per inhabitant, a town's size explains how often its own language uses its name."""
KEYWORD_WORD_ODDS = 0.25
"""Maximum odds of a keyword that is also a word of a language other than English."""
NATIVE_NAME_DISCOUNT = 0.3
"""A language mentions its own places more often than their share of the world's photos predicts."""

# Factors on the odds.
ALTERNATE_SPELLING_FACTOR, CODE_FACTOR = 0.3, 0.1
COMMON_WORD_FACTOR, COUNTRY_WORD_FACTOR, LOWERCASE_FACTOR = 0.015, 0.2, 0.05
PROSE_WORD_FACTOR, PROSE_PERSON_FACTOR = 0.005, 0.25
PREPOSITION_FACTOR, YEAR_FACTOR, QUALIFIED_FACTOR = 4.0, 4.0, 30.0
NON_PERSON_FACTOR, UNQUALIFIED_FACTOR, MIN_CODED_ODDS = 8.0, 0.03, 10.0
PLACE_KIND_FACTORS = np.array([1.0, 0.5, 1.0, 0.5, 1.0, 0.1, 0.1])


class TextKind(Enum):
    PLACE_FIELD = auto()
    KEYWORD = auto()
    CAPTION = auto()
    DIRECTORY = auto()
    FILE = auto()


KIND_WEIGHTS = {
    TextKind.PLACE_FIELD: 300,
    TextKind.KEYWORD: 1,
    TextKind.CAPTION: 0.5,
    TextKind.DIRECTORY: 1,
    TextKind.FILE: 0.5,
}


@dataclass(frozen=True, slots=True, eq=False)
class Toponym:
    """The gazetteer rows that one name can refer to, in descending order of their odds against no place."""

    rows: IntArray
    odds: FloatArray


class _Mention(NamedTuple):
    kind: TextKind
    name: tuple[str, ...]
    frequency: float
    is_word: bool = False
    context_factor: float = 1.0
    min_odds: float = MIN_ODDS
    is_substring: bool = False
    code: str = ""
    next_key: str = ""
    """`code` and `next_key` can name the enclosing area: "Paris TX", "Paris, Texas"."""


class Geoparser:
    def __init__(self, gazetteer: Gazetteer, usage: WordUsage) -> None:
        self._gazetteer, self._usage = gazetteer, usage
        self._has_prefix = lru_cache(maxsize=65536)(gazetteer.has_prefix)
        self._get_candidates = lru_cache(maxsize=65536)(self._find_candidates)
        self._toponyms: dict[_Mention, Toponym | None] = {}

    def find_toponyms(self, kind: TextKind, text: str) -> list[Toponym]:
        """Return one toponym per place name in `text`. Equal mentions return the same object."""
        mentions = list(self._find_mentions(kind, TokenizedText.from_text(text)))
        toponyms = []
        for mention, next_mention in zip_longest(mentions, mentions[1:]):
            qualified = mention._replace(next_key="".join(next_mention.name)) if next_mention else mention
            if qualified not in self._toponyms:
                self._toponyms[qualified] = self._resolve_mention(qualified)
            if toponym := self._toponyms[qualified]:
                toponyms.append(toponym)
        return toponyms

    def _find_mentions(self, kind: TextKind, text: TokenizedText) -> Iterator[_Mention]:
        for phrase, next_phrase in zip_longest(text.phrases, text.phrases[1:], fillvalue=list[str]()):
            contexts = list(self._match_names(phrase, text))
            for context in contexts:
                if kind is TextKind.PLACE_FIELD or not self._is_excluded(context, text):
                    code = "".join(text.uppercase_codes.intersection((context.following_words or next_phrase)[:1]))
                    yield self._create_mention(kind, context, text)._replace(code=code)
            if len(phrase) == 1 and not contexts and WordSense.IDIOM not in self._usage.get_usage(phrase[0]).senses:
                yield from self._find_substring_mentions(kind, phrase[0])

    def _match_names(self, phrase: list[str], text: TokenizedText) -> Iterator[NameContext]:
        """Yield the longest non-overlapping matches from left to right."""
        start = 0
        while start < len(phrase):
            name = self._match_longest_name(phrase, start)
            # In "la tour Eiffel", the village of La Tour overlaps a more prominent name.
            overlapping = self._match_longest_name(phrase, start + len(name) - 1) if len(name) > 1 else []
            if len(overlapping) > 1 and self._sum_shares(tuple(overlapping)) > self._sum_shares(tuple(name)):
                name = []
            if start and len(name) <= 1 and phrase[start] in text.capitalized_words:
                name = self._match_inflection(phrase[start - 1], phrase[start]) or name
            if name:
                yield NameContext(phrase[:start], name, phrase[start + len(name) :])
            start += len(name) or 1

    def _match_longest_name(self, phrase: list[str], start: int) -> list[str]:
        name = []
        for end in range(start + 1, min(len(phrase), start + MAX_NAME_WORDS) + 1):
            if not self._has_prefix("".join(phrase[start:end])):
                break
            if len(self._get_candidates(tuple(phrase[start:end]))[0]):
                name = phrase[start:end]
        return name

    def _match_inflection(self, preposition: str, word: str) -> list[str]:
        """Return the most prominent name that `word` is a grammatical case of, or an empty list."""
        shares = {key: self._sum_shares((key,)) for key in generate_nominatives(preposition, word)}
        best = max(shares, key=shares.__getitem__, default=None)
        return [best] if best and shares[best] > max(MIN_INFLECTED_SHARE, self._sum_shares((word,))) else []

    def _find_substring_mentions(self, kind: TextKind, word: str) -> Iterator[_Mention]:
        """Yield a long name at either end of a compound such as "londonzoo"."""
        lengths = range(min(len(word) - 3, 24), 5, -1)
        min_odds = MIN_PROSE_ODDS if kind is TextKind.CAPTION else MIN_ODDS
        for keys in ((word[:length] for length in lengths), (word[-length:] for length in lengths)):
            if key := next((key for key in keys if self._gazetteer.match_name(key)[1].any()), None):
                usage = self._usage.get_usage(key)
                # Outside keywords, a compound that contains a frequent word is usually an ordinary noun.
                is_noun = kind is not TextKind.KEYWORD and self._is_frequent_word(
                    (key,), float(usage.language_frequencies.max())
                )
                if WordSense.WORD not in usage.senses and not is_noun:
                    yield _Mention(kind, (key,), usage.frequency, min_odds=min_odds, is_substring=True)

    def _find_candidates(self, name: tuple[str, ...]) -> tuple[IntArray, FloatArray]:
        """Return the gazetteer rows called `name`, and for each the share of photos that name it so."""
        key = "".join(name)
        rows, is_main = self._gazetteer.match_name(key)
        if not len(rows):
            return rows, np.zeros(0)
        kinds, shares = self._gazetteer.kinds[rows], estimate_photo_shares(self._gazetteer, rows)
        alternate_factor = ALTERNATE_SPELLING_FACTOR * (CODE_FACTOR if len(key) <= 3 and key.isascii() else 1)
        weighted = NAMING_RATE * shares * PLACE_KIND_FACTORS[kinds]
        weighted *= np.where(is_main | (kinds == PlaceKind.COUNTRY), 1, alternate_factor)
        matches = [self._has_word_boundaries(name, row, share) for row, share in zip(rows, shares, strict=True)]
        return rows[matches], weighted[matches]

    def _has_word_boundaries(self, name: tuple[str, ...], row: int, share: float) -> bool:
        """Return False if the text separates what is one word in the name of `row`, as "mit Oma" does "Mitoma"."""
        if len(name) == 1:
            return True
        main_name = [fold_name(word) for word in split_name(self._gazetteer.names[row])]
        if set(accumulate(name)) <= set(accumulate(main_name)):
            return True
        # Alternate spellings are stored without spaces, so their boundaries are inferred: "Nueva York", "Ha Noi".
        if "".join(name) != "".join(main_name) and any(len(word) > 3 and word in main_name for word in name):
            return True
        is_area_or_landmark = self._gazetteer.kinds[row] not in (PlaceKind.TOWN, PlaceKind.DISTRICT)
        if len(main_name) > 1:
            return bool(share >= MIN_PROMINENT_SHARE or is_area_or_landmark)
        return bool(share >= MIN_PROMINENT_SHARE and self._usage.estimate_phrase_frequencies(name).max() < share / 10)

    def _sum_shares(self, name: tuple[str, ...]) -> float:
        return float(self._get_candidates(name)[1].sum())

    def _is_frequent_word(self, name: tuple[str, ...], frequency: float, is_lowercase: bool = False) -> bool:
        """Return True if the places called `name` do not explain its `frequency` in a language."""
        if frequency < MIN_WORD_FREQUENCY:
            return False
        rows, shares = self._get_candidates(name)
        if is_lowercase:
            # A district in a city centre has many photos, but few of them are captioned with its name.
            share = shares[self._gazetteer.kinds[rows] != PlaceKind.DISTRICT].sum()
            return bool(share <= MAX_LOWERCASE_WORD_ODDS * frequency)
        population = self._gazetteer.populations[rows].max(initial=0)
        return bool(shares.sum() <= MAX_WORD_ODDS * frequency and frequency > FREQUENCY_PER_INHABITANT * population)

    def _is_excluded(self, context: NameContext, text: TokenizedText) -> bool:
        if context.key in TRAVEL_WORDS or context.key in text.possessive_words or context.is_non_place:
            return True
        if self._usage.get_usage(context.key).frequency >= FUNCTION_WORD_FREQUENCY and context.following_words:
            return context.key not in text.uppercase_codes
        is_personal = (
            text.is_personal and not context.follows_preposition(CONTAINMENT_PREPOSITIONS)
        ) or context.follows_preposition(COMPANION_PREPOSITIONS)
        if is_personal and WordSense.PERSON in self._usage.get_usage(context.key).senses:
            return True
        return any(WordSense.IDIOM in self._usage.get_usage(key).senses for key in context.generate_extended_keys())

    def _create_mention(self, kind: TextKind, context: NameContext, text: TokenizedText) -> _Mention:
        name, (frequency, senses, _) = tuple(context.name_words), self._usage.get_usage(context.key)
        is_alone, is_dated = context.is_standalone(text.uppercase_codes), kind is TextKind.DIRECTORY and text.has_year
        is_prose = kind is not TextKind.PLACE_FIELD and not is_alone
        is_capitalized, is_lowercase = name[-1] in text.capitalized_words, is_prose and name[-1] in text.lowercase_words
        native_frequency = 0.0 if kind is TextKind.PLACE_FIELD else self._estimate_native_frequency(context, text)
        is_native_word = self._is_frequent_word(name, native_frequency, is_lowercase)
        if is_native_word and is_alone and kind is TextKind.KEYWORD:
            frequency = max(frequency, self._sum_shares(name) / KEYWORD_WORD_ODDS)
        elif is_native_word:
            frequency, senses = max(frequency, native_frequency), senses | WordSense.WORD
        elif is_prose and not is_capitalized:
            frequency = max(frequency, NATIVE_NAME_DISCOUNT * native_frequency)
        has_preposition = context.follows_preposition(
            PREPOSITIONS if is_alone or WordSense.PERSON not in senses else CONTAINMENT_PREPOSITIONS
        ) or (is_capitalized and WordSense.PERSON not in senses and context.follows_preposition(AMBIGUOUS_PREPOSITIONS))
        is_destination = WordSense.PLACE in senses and (
            (is_alone and (is_dated or context.has_journey_word)) or (is_capitalized and has_preposition)
        )
        is_destination |= (
            is_capitalized and context.follows_preposition(CONTAINMENT_PREPOSITIONS) and not is_native_word
        )
        factor = YEAR_FACTOR if is_dated else 1.0
        if WordSense.PERSON in senses and (
            context.follows_preposition(CONTAINMENT_PREPOSITIONS) or (is_alone and context.has_journey_word)
        ):
            factor *= NON_PERSON_FACTOR
        if has_preposition:
            factor *= PREPOSITION_FACTOR
        elif not is_alone:
            factor *= (
                PROSE_WORD_FACTOR
                if WordSense.WORD in senses
                else PROSE_PERSON_FACTOR
                if WordSense.PERSON in senses
                else 1
            )
        if is_lowercase:
            factor *= LOWERCASE_FACTOR
        min_odds = MIN_PROSE_ODDS if is_prose or kind is TextKind.CAPTION else MIN_ODDS
        return _Mention(kind, name, frequency, WordSense.WORD in senses and not is_destination, factor, min_odds)

    def _estimate_native_frequency(self, context: NameContext, text: TokenizedText) -> float:
        """Return the frequency of the name in the probable languages of `text`, to one decimal digit of its log."""
        languages = self._usage.estimate_languages(word for phrase in text.phrases for word in phrase)
        # English words have dictionary senses, which are more exact; English is column 0.
        frequencies = (languages * self._usage.estimate_phrase_frequencies(context.name_words))[
            len(context.name_words) == 1 :
        ]
        return float(10 ** np.log10(max(frequencies.max(), 1e-12)).round(1))

    def _resolve_mention(self, mention: _Mention) -> Toponym | None:
        gazetteer, weight = self._gazetteer, KIND_WEIGHTS[mention.kind]
        rows, shares = self._get_candidates(mention.name)
        odds = shares / mention.frequency
        if mention.is_word:
            odds *= np.where(gazetteer.kinds[rows] == PlaceKind.COUNTRY, COUNTRY_WORD_FACTOR, COMMON_WORD_FACTOR)
        areas = gazetteer.find_rows_by_name(mention.next_key) if mention.next_key else rows[:0]
        is_qualified = np.isin(gazetteer.region_rows[rows], areas) | np.isin(gazetteer.country_rows[rows], areas)
        is_qualified &= ~np.isin(rows, areas)
        has_code = np.array([bool(mention.code) and mention.code.upper() in self._get_codes(row) for row in rows], bool)
        is_qualified |= has_code
        unqualified_factor = UNQUALIFIED_FACTOR if is_qualified.any() else 1
        odds *= weight * mention.context_factor * np.where(is_qualified, QUALIFIED_FACTOR, unqualified_factor)
        # An area's name is a mention of its own, but its code is not.
        odds[has_code] = np.maximum(odds[has_code], MIN_CODED_ODDS)
        if odds.sum() < (MIN_ODDS if is_qualified.any() else mention.min_odds):
            return None
        # The odds saturate, because texts also name places other than the photo's.
        odds /= 1 + odds.sum() / (SUBSTRING_MAX_ODDS if mention.is_substring else MAX_ODDS * weight**0.3)
        best = np.argsort(-odds)[:MAX_CANDIDATES]
        return Toponym(rows[best], odds[best])

    def _get_codes(self, row: int) -> list[str]:
        gazetteer = self._gazetteer
        return [
            gazetteer.get_area_code(area)
            for area in gazetteer.get_parent_rows(row)
            if gazetteer.kinds[area] <= PlaceKind.REGION
        ]
