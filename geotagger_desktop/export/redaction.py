"""Detecting and removing text that reveals a place. An ambiguous word is treated as a place name."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from copy import replace
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from geotagger_desktop.geo.address_detection import contains_address
from geotagger_desktop.geo.place_table import PlaceKind
from geotagger_desktop.geo.position_detection import contains_position
from geotagger_desktop.model.arrays import IntArray
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.keyword_headings import PEOPLE_HEADINGS, PLACE_HEADINGS
from geotagger_desktop.model.location import Location
from geotagger_desktop.model.metadata import EMPTY_PLACE, EMPTY_PROVENANCE, Metadata, TagPath
from geotagger_desktop.model.names import fold_name, split_words
from geotagger_desktop.packs.geoparser import Geoparser, TextKind
from geotagger_desktop.packs.senses import WordSense
from geotagger_desktop.packs.word_usage import WordUsage
from geotagger_desktop.packs.world import WorldPack

NEARBY_RADIUS_KM = 100
MIN_TOPONYM_ODDS = 0.03
"""A weaker toponym, such as the keyword "sunset", produces no estimate without a stronger one."""
MIN_WELL_KNOWN_POPULATION, MIN_WELL_KNOWN_PHOTO_COUNT = 200_000, 10
RARE_LOG_FREQUENCY, COMMON_LOG_FREQUENCY = -5.5, -3.3
"""Thresholds on log10 of a word's frequency. "London" is between them, and "from" is above both."""
_MAX_NAME_WORD_COUNT = 6
_CAMERA_PREFIXES = {"img", "dsc", "dscn", "dscf", "pxl", "dji", "mvi", "vid", "gopr", "sam", "pano", "cimg", "imgp"}
_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|[\d_]+")
_POSSESSIVE = re.compile(r"['’]s\b")


class _ToponymConfidence(IntEnum):
    NONE = 0
    POSSIBLE = 1
    WELL_KNOWN = 2


class _Phrase(NamedTuple):
    key: str
    is_emphasized: bool
    """Whether it is capitalized or in a text of at most two words. Otherwise "nice" is an adjective."""
    is_lowercase_sequence: bool
    """Whether it is several words that end in a lowercase one: "nest on" matches the town Neston by coincidence."""


@lru_cache(maxsize=65536)
def contains_precise_location(text: str) -> bool:
    """Return True if `text` contains coordinates, a map link or a street address."""
    return contains_position(text) or contains_address(text)


def remove_matching_text(
    metadata: Metadata, matches_text: Callable[[str], bool], matches_keyword: Callable[[TagPath], bool]
) -> Metadata:
    """Return `metadata` without the caption, title and keywords that match. A text is removed whole."""
    caption, title = (None if text and matches_text(text) else text for text in (metadata.caption, metadata.title))
    keywords = tuple(path for path in metadata.keywords if not matches_keyword(path))
    return replace(metadata, keywords=keywords, caption=caption, title=title)


class PlaceRedactor:
    """Detects place names that the geoparser finds, or that are near the photo, well known or unambiguous.

    `private_metadata` is always every current and former version of the metadata that locates the photo.
    """

    def __init__(
        self,
        world: WorldPack,
        content_words: Collection[str],
        is_pack_keyword: Callable[[str], bool] = lambda keyword: False,
    ) -> None:
        """Create a redactor with its own caches.

        Args:
            world: Provides the gazetteer and the word frequencies.
            content_words: Folded words for image content, such as "bath", which count only near a town of that name.
            is_pack_keyword: Returns True for a keyword from which a reference pack estimates a position.
        """
        self._gazetteer, self._content_words = world.gazetteer, content_words
        self._is_pack_keyword = lru_cache(maxsize=65536)(is_pack_keyword)
        self._usage = WordUsage(world.get_part("place_words"))
        self._find_toponyms = lru_cache(maxsize=65536)(Geoparser(world.gazetteer, self._usage).find_toponyms)
        self._match_text = lru_cache(maxsize=65536)(self._compute_text_match)

    def reveals_place(self, text: str, private_metadata: Sequence[Metadata], kind: TextKind = TextKind.FILE) -> bool:
        """Return True if `text`, read as a text of this `kind`, contains any place name or precise location."""
        return (
            self._match_text(text)[0] >= _ToponymConfidence.POSSIBLE
            or self.mentions_own_place(text, private_metadata)
            or any(toponym.odds.sum() >= MIN_TOPONYM_ODDS for toponym in self._find_toponyms(kind, text))
        )

    def is_revealing_credit(self, text: str, private_metadata: Sequence[Metadata]) -> bool:
        """Return True if `text` names a well-known or nearby place. Most surnames are also the name of a village."""
        return self._match_text(text)[0] is _ToponymConfidence.WELL_KNOWN or self.mentions_own_place(
            text, private_metadata
        )

    def mentions_own_place(self, text: str, private_metadata: Sequence[Metadata]) -> bool:
        """Return True if `text` contains a precise location, a place field of the photo or a nearby place."""
        _, phrases, rows = self._match_text(text)
        return (
            contains_precise_location(text)
            or any(fold_name(name) in phrases for version in private_metadata for name in version.place.names)
            or (
                len(rows) > 0
                and any(self._is_any_nearby(rows, version.location) for version in private_metadata if version.location)
            )
        )

    def redact_metadata(self, metadata: Metadata, private_metadata: Sequence[Metadata]) -> Metadata:
        """Return `metadata` without its position, altitude, place fields, provenance and revealing texts."""
        place_tags = metadata.provenance.place_tags
        unlocated = replace(metadata, location=None, altitude_m=None, place=EMPTY_PLACE, provenance=EMPTY_PROVENANCE)
        return remove_matching_text(
            unlocated,
            lambda text: self.reveals_place(text, private_metadata, TextKind.CAPTION),
            lambda path: path in place_tags or self._is_revealing_keyword(path, private_metadata),
        )

    def _is_revealing_keyword(self, path: TagPath, private_metadata: Sequence[Metadata]) -> bool:
        if self._is_pack_keyword(path[-1]):
            return True
        root = fold_name(path[0]) if len(path) > 1 else ""
        if root in PEOPLE_HEADINGS:
            return any(self._is_place_under_people(name, private_metadata) for name in path[1:])
        return root in PLACE_HEADINGS or any(
            self.reveals_place(name, private_metadata, TextKind.KEYWORD) for name in path
        )

    def _is_place_under_people(self, name: str, private_metadata: Sequence[Metadata]) -> bool:
        """Return False for "People|Florence", but True for "Family|Venice trip" and "Family|Hallstatt"."""
        if any(WordSense.PERSON in self._usage.get_usage(word).senses for word in split_words(name)):
            return self._match_text(name)[0] is _ToponymConfidence.WELL_KNOWN
        toponyms = self._find_toponyms(TextKind.KEYWORD, name)
        return self.is_revealing_credit(name, private_metadata) or any(toponym.odds.sum() >= 1 for toponym in toponyms)

    def _compute_text_match(self, text: str) -> tuple[_ToponymConfidence, frozenset[str], IntArray]:
        """Return the confidence that `text` names a place, its folded phrases and their gazetteer rows."""
        # With its possessive, "St John's" is a name, but "Sarah's" is only Sarah.
        phrases = {*_iter_phrases(text, min_word_count=2), *_iter_phrases(_POSSESSIVE.sub("", text))}
        confidence, candidate_rows = (
            _ToponymConfidence.WELL_KNOWN if contains_precise_location(text) else _ToponymConfidence.NONE,
            [],
        )
        for phrase in phrases:
            if phrase.key not in _CAMERA_PREFIXES and len(phrase.key) > (1 if phrase.is_emphasized else 3):
                rows = self._gazetteer.find_rows_by_name(phrase.key)
                confidence = max(confidence, self._compute_confidence(phrase, rows)) if len(rows) else confidence
                candidate_rows += rows.tolist()
        for toponym in self._find_toponyms(TextKind.CAPTION, text):
            candidate_rows += toponym.rows.tolist()
        return confidence, frozenset(phrase.key for phrase in phrases), np.array(candidate_rows, np.int32)

    def _compute_confidence(self, phrase: _Phrase, rows: IntArray) -> _ToponymConfidence:
        gazetteer, usage = self._gazetteer, self._usage.get_usage(phrase.key)
        log_frequency, senses = np.log10(usage.frequency), usage.senses
        # "Florence" is frequent only because it is a given name.
        is_proper_name = WordSense.PLACE in senses and WordSense.WORD not in senses
        is_ambiguous = bool(senses & ~WordSense.PLACE)
        if phrase.key in self._content_words or (
            not is_proper_name and (log_frequency > COMMON_LOG_FREQUENCY or (is_ambiguous and not phrase.is_emphasized))
        ):
            return _ToponymConfidence.NONE
        is_coincidental = phrase.is_lowercase_sequence and not any(
            len(name := split_words(gazetteer.names[row])) > 1 and "".join(name) == phrase.key for row in rows.tolist()
        )
        is_town = np.isin(gazetteer.kinds[rows], (PlaceKind.TOWN, PlaceKind.DISTRICT))
        is_well_known = (gazetteer.populations[rows] >= MIN_WELL_KNOWN_POPULATION) | (
            gazetteer.photo_counts[rows] >= MIN_WELL_KNOWN_PHOTO_COUNT
        )
        if is_well_known.any() or not (is_coincidental or is_town.all()):
            return _ToponymConfidence.POSSIBLE if WordSense.PERSON in senses else _ToponymConfidence.WELL_KNOWN
        is_unusual = len(phrase.key) > 4 and (phrase.is_emphasized or log_frequency < RARE_LOG_FREQUENCY)
        return (
            _ToponymConfidence.POSSIBLE
            if is_unusual and not is_ambiguous and not is_coincidental
            else _ToponymConfidence.NONE
        )

    def _is_any_nearby(self, rows: IntArray, location: Location) -> bool:
        gazetteer = self._gazetteer
        distances_km = compute_distance_km(location.lat, location.lon, gazetteer.lats[rows], gazetteer.lons[rows])
        return bool((distances_km <= NEARBY_RADIUS_KM + 3 * gazetteer.radii_km[rows]).any())


def _iter_phrases(text: str, min_word_count: int = 1) -> Iterator[_Phrase]:
    """Yield each sequence of `min_word_count` to `_MAX_NAME_WORD_COUNT` words, folded and concatenated."""
    tokens = _WORD_BOUNDARY.sub(" ", text).split()
    words = [(word, len(tokens) <= 2 or not token.islower()) for token in tokens for word in split_words(token)]
    for start, (_, is_emphasized) in enumerate(words):
        for end in range(start + min_word_count, min(start + _MAX_NAME_WORD_COUNT, len(words)) + 1):
            is_lowercase_sequence = end - start > 1 and not words[end - 1][1]
            yield _Phrase("".join(word for word, _ in words[start:end]), is_emphasized, is_lowercase_sequence)
