"""Splitting a search text into terms. The word lists are model-written, and cover five languages."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from geotagger_desktop.catalog import search_lookups
from geotagger_desktop.geo.place_table import PlaceKind
from geotagger_desktop.model.date_parsing import normalize_typed_text, parse_day_range
from geotagger_desktop.model.errors import GeotaggerError, LimitExceededError
from geotagger_desktop.model.metadata import COLOR_LABELS
from geotagger_desktop.model.names import fold_name, split_words
from geotagger_desktop.model.query import PhotoStatus, Query
from geotagger_desktop.model.search import MAX_TEXT_LENGTH, SearchTerm, TermKind
from geotagger_desktop.packs.senses import WordSense
from geotagger_desktop.packs.word_usage import WordUsage
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.place_queries import get_catalog_places, match_place_name
from geotagger_desktop.services.search.word_matching import STOP_WORDS, WordMatcher
from geotagger_desktop.tagging.taxonomy import is_person_path

MAX_TERM_WORDS = 6
MIN_COMMON_FREQUENCY = 1e-4
"""A word that is this frequent is an ordinary word, whether or not the English dictionary has it."""
_TOKEN_PATTERN = re.compile(r"""["“„«]([^"“”«»]*[^"“”«»\s][^"“”«»]*)["”“»]|\S+""")
_RATING_PATTERN = re.compile(
    r"([1-5]|one|two|three|four|five)\+?[ -]?(?:stars?|sterne?n?|[ée]toiles?|estrellas?|stell[ae]|[★⭐*])\+?"
    r"|([★⭐]{1,5})"
)
_NUMBER_WORDS = ("one", "two", "three", "four", "five")
_LABEL_PATTERN = re.compile(r"label:? ?(\w+)|(\w+) label")
_YEAR_RANGE_PATTERN = re.compile(r"(\d{4}) ?(?:-|\.\.|to|bis) ?(\d{4})")
_NUMERIC_DATE_PATTERN = re.compile(r"\d{4}(?:[-/.:]\d\d?){0,2}|\d\d?[-/.]\d\d?[-/.]\d{4}")
_NAMED_DATE_PATTERN = re.compile(r"(?:(\d\d?)(?:\.|st|nd|rd|th)? )?([^\W\d]+)\.? (?:(\d\d?),? )?(\d{4})")
_MONTH_NAMES = """january jan januar janvier enero gennaio | february feb februar fevrier febrero febbraio
    | march mar marz mars marzo | april apr avril abril aprile | may mai mayo maggio | june jun juni juin junio giugno
    | july jul juli juillet julio luglio | august aug aout agosto | september sep sept septembre septiembre settembre
    | october oct oktober octobre octubre ottobre | november nov novembre noviembre
    | december dec dezember decembre diciembre dicembre"""
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES.split("|"), 1) for name in names.split()}
_PLACE_PREPOSITIONS = frozenset({"in", "at", "near", "around", "from", "bei", "aus", "en"})
_TRIMMED_CHARACTERS = " ,;"

type _Token = re.Match[str]


class SearchParser:
    def __init__(self, context: ServiceContext, words: WordMatcher) -> None:
        self._context, self._words = context, words

    def parse_text(self, text: str, has_photos: Callable[[Query], bool]) -> tuple[SearchTerm, ...]:
        """Return the terms of `text` in their order. The words that are no criterion form one description.

        A name is a place, a person or a file name only if `has_photos` is True for it.
        """
        if len(text) > MAX_TEXT_LENGTH:
            raise LimitExceededError("the search text", MAX_TEXT_LENGTH, "characters")
        # Surrogates and control characters become spaces, which keeps the spans valid.
        text = re.sub(r"[\0-\x1f\ud800-\udfff]", " ", text)
        tokens, index = list(_TOKEN_PATTERN.finditer(text)), 0
        terms: list[SearchTerm] = []
        description: list[_Token] = []
        while index < len(tokens):
            if not (term := next(self._generate_terms(tokens, index, has_photos), None)):
                description.append(tokens[index])
                index += 1
                continue
            start, end = term.spans[0]
            while description and description[-1] is tokens[index - 1] and _is_connective(description[-1]):
                start, index = description.pop().start(), index - 1
            terms.append(SearchTerm(term.kind, term.value, ((start, end),), term.query, term.fallbacks))
            index = sum(token.start() < end for token in tokens)
        value = " ".join(token[0] for token in description).strip(_TRIMMED_CHARACTERS)
        if value and not (terms and all(map(_is_connective, description))):
            terms.append(SearchTerm(TermKind.DESCRIPTION, value, tuple(token.span() for token in description)))
        return tuple(sorted(terms, key=lambda term: term.spans))

    def _generate_terms(
        self, tokens: Sequence[_Token], index: int, has_photos: Callable[[Query], bool]
    ) -> Iterator[SearchTerm]:
        """Yield the terms that can start at `tokens[index]`, longest first."""
        if quoted_text := tokens[index][1]:
            yield SearchTerm(TermKind.WORDS, quoted_text.strip(), (tokens[index].span(),), Query(phrase=quoted_text))
        follows_preposition = index > 0 and fold_name(tokens[index - 1][0]) in _PLACE_PREPOSITIONS
        for end_index in range(min(index + MAX_TERM_WORDS, len(tokens)), index, -1):
            if any(token[1] for token in tokens[index:end_index]):
                continue
            phrase = " ".join(token[0] for token in tokens[index:end_index]).strip(_TRIMMED_CHARACTERS)
            spans = ((tokens[index].start(), tokens[end_index - 1].end()),)
            normalized = normalize_typed_text(phrase).lower().replace("\ufe0f", "")
            if criterion := _parse_rating(normalized) or _parse_label(normalized) or _parse_date(normalized):
                kind, value, query, *fallbacks = criterion
                yield SearchTerm(kind, value, spans, query, tuple(fallbacks))
            if self._is_place_name(phrase, follows_preposition) and has_photos(Query(place=phrase)):
                fallbacks = [Query(tag=phrase), Query(text=phrase, status=PhotoStatus.NO_POSITION)]
                yield SearchTerm(TermKind.PLACE, phrase, spans, Query(place=phrase), tuple(fallbacks))
            if self._is_proper_name(phrase) and has_photos(Query(phrase=phrase)):
                yield SearchTerm(TermKind.WORDS, phrase, spans, Query(phrase=phrase))

    def _is_place_name(self, phrase: str, follows_preposition: bool) -> bool:
        """An ordinary word is a place only if it is a country, or is written like a name: "Bath", "in bath"."""
        key, words = fold_name(phrase), split_words(phrase)
        if not key or key.isdigit() or STOP_WORDS.issuperset(words) or (words[1:] and words[-1] in STOP_WORDS):
            return False
        is_stored_name = key in get_catalog_places(self._context).places_by_key
        usage = self._usage.get_usage(key)
        if self._words.is_known_label(phrase) or (
            not words[1:] and (WordSense.WORD in usage.senses or usage.frequency >= MIN_COMMON_FREQUENCY)
        ):
            gazetteer = self._context.world.gazetteer
            is_country = PlaceKind.COUNTRY in gazetteer.kinds[gazetteer.find_rows_by_name(key)]
            if not (is_country or follows_preposition or (is_stored_name and phrase[0].isupper())):
                return False
        return is_stored_name or bool(match_place_name(self._context, phrase))

    def _is_proper_name(self, phrase: str) -> bool:
        """Return True for a file name, a camera or a tagged person, which the text encoder cannot know."""
        if not (key := fold_name(phrase)) or key in STOP_WORDS or self._words.is_known_label(phrase):
            return False
        if " " not in phrase and len(key) > 2 and re.search(r"[\d_]|\w\.\w{3}", phrase):
            return True
        with self._context.catalog.read() as connection:
            cameras, paths = search_lookups.load_camera_names(connection), search_lookups.find_keywords(connection, key)
        senses = self._usage.get_usage(key).senses
        is_camera = any(key in (fold_name(name), *split_words(name)[:1]) for name in cameras)
        return (is_camera and WordSense.WORD not in senses) or any(
            fold_name(path[-1]) == key and (is_person_path(path) or (WordSense.PERSON in senses and path[-1].istitle()))
            for path in paths
        )

    @cached_property
    def _usage(self) -> WordUsage:
        return WordUsage(self._context.world.get_part("place_words"))


type _Criterion = tuple[TermKind, str, Query, *tuple[Query, ...]]
"""The kind, value, query and fallbacks of a term."""


def _is_connective(token: _Token) -> bool:
    return fold_name(token[0]) in STOP_WORDS


def _parse_rating(phrase: str) -> _Criterion | None:
    if phrase in ("rejected", "rejects"):
        return TermKind.RATING, "rejected", Query(max_rating=-1)
    if phrase == "unrated":
        return TermKind.RATING, "unrated", Query(min_rating=0, max_rating=0)
    if not (match := _RATING_PATTERN.fullmatch(phrase)):
        return None
    number, symbols = match.groups()
    star_count = len(symbols) if symbols else int(number) if number.isdigit() else _NUMBER_WORDS.index(number) + 1
    return TermKind.RATING, "★" * star_count + " or more" * (star_count < 5), Query(min_rating=star_count)


def _parse_label(phrase: str) -> _Criterion | None:
    if (match := _LABEL_PATTERN.fullmatch(phrase)) and (label := (match[1] or match[2]).title()) in COLOR_LABELS:
        return TermKind.LABEL, label, Query(label=label)
    return None


def _parse_date(phrase: str) -> _Criterion | None:
    with suppress(GeotaggerError):  # An invalid or ambiguous date is searched as text.
        if match := _YEAR_RANGE_PATTERN.fullmatch(phrase):
            first, last = sorted(match.groups())
            query = Query(first_day=parse_day_range(first)[0], last_day=parse_day_range(last)[1])
            return TermKind.DATE, f"{first} to {last}", query
        if (match := _NAMED_DATE_PATTERN.fullmatch(phrase)) and (month := _MONTHS.get(fold_name(match[2]))):
            phrase = "-".join(filter(None, (match[4], str(month), match[1] or match[3])))
        if _NUMERIC_DATE_PATTERN.fullmatch(phrase):
            first_day, last_day = parse_day_range(phrase)
            query = Query(first_day=first_day, last_day=last_day)
            if phrase.isdigit():
                return TermKind.DATE, phrase, query
            value = first_day.isoformat() if first_day == last_day else f"{first_day:%Y-%m}"
            return TermKind.DATE, value, query, Query(text=value)
    return None
