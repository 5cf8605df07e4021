"""Tokenizes text and classifies the context of a place name in it. The word lists are model-written."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from geotagger_desktop.model.names import fold_name, split_cased_words, split_words

MAX_TEXT_LENGTH = 1000
CONTAINMENT_PREPOSITIONS = frozenset(split_words("in near around w we v ve в у во"))
PREPOSITIONS = CONTAINMENT_PREPOSITIONS | frozenset(
    split_words("at to from nach bei en em naar bij vers till til din στην στη στο στον из до")
)
AMBIGUOUS_PREPOSITIONS = frozenset(
    split_words(
        "a po по ad à au aux de d di da do du na no i på z ze la sur su sul auf aus von über uit op van до на над під"
    )
)
"""Prepositions that introduce a place only if it is capitalized: "a Roma", but "a bath"."""
COMPANION_PREPOSITIONS = frozenset(split_words("with mit avec chez con com met med hos cu amb με"))
JOURNEY_WORDS = frozenset(
    split_words(
        """trip trips tour travel travels holiday holidays vacation visit weekend honeymoon urlaub reise ferien
        vacances voyage viaje vacaciones viaggio vacanze vacanza viagem ferias vakantie ausflug
        wochenende sejour escapada gita reis wakacje wycieczka urlop semester resa ferie vacanta dovolena vylet
        nyaralas tatil loma отпуск поездка відпустка подорож διακοπές"""
    )
)
STOP_WORDS = frozenset(
    split_words(
        """the and of a my our road day days week photos photo pics pictures images img dsc dscn dscf pxl raw jpg
        export part city old downtown north south east west spring summer autumn fall winter easter christmas xmas
        january february march april may june july august september october november december jan feb mar apr jun jul
        aug sep sept oct nov dec foto fotos bilder sommer ostern pana"""
    )
)
TRAVEL_WORDS = PREPOSITIONS | JOURNEY_WORDS | STOP_WORDS
"""Words that are not place names and do not make an adjacent name less likely to be one."""
NON_PLACE_SUFFIXES = frozenset(
    split_words(
        """terrier terriers retriever spaniel shepherd coon lop puppy puppies kitten kittens cat goose geese cheese
        cheesecake cake pudding pie sauce salad peppers wings cocktail recipe hat shorts boots costume musical poster
        bottle style themed vs versus"""
    )
)
"""Words that turn a preceding place name into a breed, a dish or the like: "Maine coon"."""
NON_PLACE_PREFIXES = (
    *(tuple(split_words(phrase)) for phrase in ("not", "made in", "dreaming of", "ideas for", "vs", "versus")),
    *(
        (manufacturer,)
        for manufacturer in split_words("chevrolet chevy chrysler dodge ferrari ford hyundai kia opel seat toyota")
    ),
)
LIFE_EVENT_WORDS = frozenset(
    split_words(
        """birthday bday newborn born baby months weeks steps recital graduation baptism christening communion prom
        portrait portraits headshots maternity geburtstag taufe anniversaire cumpleanos compleanno aniversario"""
    )
)
"""Words that mark an adjacent given name as a person's: "Sydney first steps"."""

_YEAR = re.compile(r"(?<!\d)(19|20)\d\d")
_POSSESSIVE = re.compile(r"\w+['’]s\b")
_CODE = re.compile(r"\b[A-Z]{2,3}\b")
_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=\d)(?=\D)|(?<=\D)(?=\d)")
_ELISION = re.compile(r"\b(d|l|(?:de|a|da|ne|su)ll)['’](?=\w)", re.IGNORECASE)
_TURKISH_SUFFIX = re.compile(r"['’](?:n?[dt][ae]n?|y?[ae])\b")
_SENTENCE_START = re.compile(r"(?<=\w{4})\.\s")
_LOCATIVE_PREPOSITIONS = frozenset(split_words("w we v ve в у во na на do до z ze из з pod nad po по"))
_CASE_ENDINGS = {
    "ie": ("", "a"), "iu": ("",), "u": ("", "o"), "a": ("", "o"), "y": ("a",), "i": ("", "a", "e"), "em": ("", "e"),
    "e": ("", "o", "a"), "ze": ("ha",), "dze": ("ga",), "ach": ("e", "y"), "ich": ("e",), "ia": ("",), "cie": ("t",),
    "е": ("", "а", "ь"), "и": ("ь", "а", "я"), "ы": ("а",), "у": ("", "а"), "а": ("",), "і": ("", "а"), "ові": ("ів",),
    "єві": ("ів",),
}  # fmt: skip
"""Folded Slavic case endings, each with the nominative endings that it can replace."""
_PHRASE_END = re.compile(r"[,;:/|()\[\]!?\n、，]|\d+(?: [年月日년월일])?| - |の?旅[行游遊]|여행")


def split_name(text: str) -> list[str]:
    """Split `text` into words, also at camel case and elisions, preserving the letter case."""
    return split_cased_words(_ELISION.sub(r"\1 ", _WORD_BOUNDARY.sub(" ", text)))


def generate_nominatives(preposition: str, key: str) -> Iterator[str]:
    """Yield candidate nominatives of the folded word `key` after a Slavic `preposition`: "w Krakowie" has "krakow"."""
    if preposition in _LOCATIVE_PREPOSITIONS:
        for ending, replacements in _CASE_ENDINGS.items():
            if key.endswith(ending) and len(key) >= len(ending) + 2:
                yield from (key.removesuffix(ending) + replacement for replacement in replacements)


class TokenizedText(NamedTuple):
    """A text as phrases of folded words, with the capitalization features that geoparsing uses."""

    phrases: list[list[str]]
    lowercase_words: set[str]
    """Words that are never capitalized, in a text that has capitals."""
    capitalized_words: set[str]
    """Words that are capitalized inside a phrase, in a text that also has lowercase words."""
    has_year: bool
    is_personal: bool
    possessive_words: set[str]
    uppercase_codes: set[str]
    """Words in capitals, which may stand for a state or a country: "Portland OR"."""

    @classmethod
    def from_text(cls, text: str) -> TokenizedText:
        """Tokenize the first `MAX_TEXT_LENGTH` characters of `text`."""
        text = text[:MAX_TEXT_LENGTH]
        parts = _PHRASE_END.split(_WORD_BOUNDARY.sub(" ", _TURKISH_SUFFIX.sub("", _SENTENCE_START.sub(",", text))))
        cased_phrases = [split_name(part) for part in parts]
        phrases = [[fold_name(word) for word in phrase] for phrase in cased_phrases]
        lowercase = {fold_name(word) for phrase in cased_phrases for word in phrase if word.islower()}
        others = {fold_name(word) for phrase in cased_phrases for word in phrase if not word.islower()}
        capitalized = {fold_name(word) for phrase in cased_phrases for word in phrase[1:] if word.istitle()}
        return cls(
            phrases,
            lowercase - others if any(map(str.isupper, text)) else set(),
            capitalized if lowercase else set(),
            bool(_YEAR.search(text)),
            any(not LIFE_EVENT_WORDS.isdisjoint(phrase) for phrase in phrases),
            set(split_words(" ".join(_POSSESSIVE.findall(text)))),
            set() if text.isupper() else {code.lower() for code in _CODE.findall(text)},
        )


class NameContext(NamedTuple):
    """A candidate place name and the other words of its phrase, all folded."""

    preceding_words: list[str]
    name_words: list[str]
    following_words: list[str]

    @property
    def key(self) -> str:
        return "".join(self.name_words)

    @property
    def is_non_place(self) -> bool:
        has_non_place_suffix = not NON_PLACE_SUFFIXES.isdisjoint(self.following_words[:2])
        return has_non_place_suffix or any(
            tuple(self.preceding_words[-len(prefix) :]) == prefix for prefix in NON_PLACE_PREFIXES
        )

    @property
    def has_journey_word(self) -> bool:
        return not JOURNEY_WORDS.isdisjoint(self.preceding_words + self.following_words)

    def follows_preposition(self, prepositions: frozenset[str]) -> bool:
        return not prepositions.isdisjoint(self.preceding_words[-1:])

    def is_standalone(self, codes: set[str]) -> bool:
        """Return True if the phrase otherwise has only `TRAVEL_WORDS`, single letters and one following area code."""
        others = self.preceding_words + self.following_words[not codes.isdisjoint(self.following_words[:1]) :]
        return all(word in TRAVEL_WORDS or len(word) == 1 for word in others)

    def generate_extended_keys(self) -> Iterator[str]:
        """Yield the keys of the name extended by one or two words on either side."""
        for count in (1, 2):
            if count <= len(self.preceding_words):
                yield "".join(self.preceding_words[-count:]) + self.key
            if count <= len(self.following_words):
                yield self.key + "".join(self.following_words[:count])
