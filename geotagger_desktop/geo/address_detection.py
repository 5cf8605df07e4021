"""Detects street addresses in the common European languages. The lists of street types are model-written."""

import re

from geotagger_desktop.model.names import fold_name, split_cased_words


def _join_alternatives(names: str) -> str:
    return f"(?:{'|'.join(map(fold_name, names.split()))})"


# The patterns match space-separated folded words; a capitalized word has the prefix "^".
_PREFIX_TYPES = _join_alternatives(
    """rue avenue boulevard bd impasse allée quai chemin viale piazza piazzale corso vicolo calle avenida avda paseo
    plaza carrer carretera camino passeig rua travessa praça alameda ul ulica aleja ulice náměstí strada bulevardul
    calea ул улица улице проспект переулок вул вулиця οδός λεωφόρος"""
)
_NUMBERED_PREFIX_TYPES = _join_alternatives("via place route cours largo campo av ave al pl os str estrada ronda пр")
_SUFFIX_TYPES = _join_alternatives(
    """street avenue road boulevard straße strasse str gasse allee straat utca út caddesi sokak sokağı bulvarı
    náměstí třída улица проспект переулок вулиця"""
)
_NUMBERED_SUFFIX_TYPES = _join_alternatives("weg platz ring damm ufer markt tér körút cad cd sok sk gate gata vei vej")
_ENGLISH_TYPES = _join_alternatives(
    """street st road rd avenue ave lane ln drive dr boulevard blvd court ct close crescent terrace way place pl square
    sq gardens grove row mews cottages parkway highway hwy circle hill walk"""
)
_COMPOUND_TYPES = _join_alternatives("straße gasse straat gracht laan gatan vägen gade veien vegen katu")
_NUMBERED_COMPOUND_TYPES = _join_alternatives(
    "str weg platz allee damm ufer steig pfad markt plein kade dijk singel dreef steeg gata gränd vej ntie kuja"
)
_AMBIGUOUS_COMPOUND_TYPES = _join_alternatives("ring wall graben hof chaussee promenade zeile stieg kamp torget väg")
"""These also end ordinary words, so they need a capital, and a house number that is not followed by a plural."""
_NUMBER = r"(?:\^?(?:n|no|nr|д|дом) )?(?!(?:19|20)\d\d )\d{1,4}[a-z]? "
_WORD, _NAME = r"\^?[^\W\d]+ ", r"\^[^\W\d]{2,} "
_PARTICLES = r"(?:(?:d[aeiou]s?|del|dell[aeo]|dei|degli|l[ae]s?|los|sw|im) ){0,2}"
_ADDRESS = re.compile(
    "|".join(
        (
            rf" \^?{_PREFIX_TYPES} (?:{_PARTICLES}{_NAME}|(?:{_WORD}){{1,5}}{_NUMBER})",
            rf" {_NUMBER}(?:bis |ter )?\^?(?:{_PREFIX_TYPES}|place|route|cours) {_WORD}",
            rf" \^?{_NUMBERED_PREFIX_TYPES} {_PARTICLES}(?:{_NAME}){{1,3}}{_NUMBER}",
            rf" \^via {_PARTICLES}{_NAME}| \^?via {_PARTICLES}{_WORD}{_NUMBER}| \^c {_PARTICLES}{_NAME}{_NUMBER}",
            rf" {_NAME}\^{_SUFFIX_TYPES} (?!\^?trip)| {_WORD}\^?{_SUFFIX_TYPES} {_NUMBER}",
            rf" {_NAME}\^?{_NUMBERED_SUFFIX_TYPES} {_NUMBER}",
            rf" (?:{_NUMBER}|\d{{5}} )(?:{_NAME}|\^[nsew] |\d+(?:st|nd|rd|th) ){{1,4}}\^?{_ENGLISH_TYPES} ",
            rf" {_NUMBER}(?:{_WORD}){{1,2}}(?<! the )(?<! a )(?:street|st|road|rd|avenue|ave|lane) ",
            rf" \^?[^\W\d]{{3,}}{_COMPOUND_TYPES} (?<!milchstrasse )(?<!brigade )",
            rf" \^?[^\W\d]{{3,}}{_NUMBERED_COMPOUND_TYPES} {_NUMBER}",
            rf" \^[^\W\d]{{3,}}{_AMBIGUOUS_COMPOUND_TYPES} {_NUMBER}(?![^\W\d]+s )",
            rf" \^(?:an|auf|unter|hinter) de[mnr] {_NAME}{_NUMBER}",
            rf" \^(?:am|im|zum|zur) (?:{_NAME}){{1,2}}{_NUMBER}\d{{4,5}} ",
            rf" {_NAME}{_NUMBER}(?:\d{{4,5}}|\d{{2,3}} \d{{2,3}}) (?<!19\d\d )(?<!20\d\d ){_NAME}",
        )
    )
)
_POSTCODE = re.compile(r"\b[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b")
_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d]{3})(?=\d)|(?<=\d)(?=[A-Z][a-z])")
_ELISION = re.compile(r"\b[dl]['’]")


def contains_address(text: str) -> bool:
    """Return True if `text` contains a street with a house number, a capitalized street name or a UK postcode."""
    cased_words = split_cased_words(_WORD_BOUNDARY.sub(" ", _ELISION.sub("", text)))
    marked = "".join(f"{'^' * word[0].isupper()}{fold_name(word)} " for word in cased_words)
    return bool(_ADDRESS.search(f" {marked}") or _POSTCODE.search(text))
