"""Detects coordinates and map links anywhere in a text, with the parser that reads typed positions."""

import re
import unicodedata
from urllib.parse import unquote_plus

from geotagger_desktop.model.coordinates import parse_position
from geotagger_desktop.model.errors import GeotaggerError

MAX_POSITION_TOKENS = 20
MAX_PARSE_ATTEMPTS = 2000
"""A text with more candidate substrings than this is assumed to contain a position."""

_TOKEN = re.compile(r"[-+−–—]?\d+(?:[.,]\d+)?|[^\W\d_º]+")
_COORDINATE_WORD = re.compile(
    r"[nsewdm]|[sm][nsew]|north|south|east|west|lat(?:itude)?|lon(?:g|gitude)?|lng"
    r"|deg(?:rees?)?|min(?:utes?)?|sec(?:onds?)?"
)
# Two bare integers parse as a position, so a substring also needs one of these markers.
_NOTATION_MARKER = re.compile(
    r"\d[.,]\d{2,}\D+\d.*[.,]\d{2}|\d[°º˚].*\d[°º˚]|lat.*(?:lon|lng)|(?:lon|lng).*lat"
    r"|(?<![a-ln-rt-z])(?:[ns]|north|south)(?![a-z]).*(?<![a-ln-rt-z])(?:[ew]|east|west)(?![a-z])"
    r"|(?<![a-z])(?:[ew]|east|west)(?![a-z]).*(?<![a-z])(?:[ns]|north|south)(?![a-z])"
    r"|\d[.,]\d+[\s,;/|]+[-+]?\d+[.,]\d|^-?\d+\s\d+\s[\d.]+[\s,;/|]+-?\d+\s\d+\s[\d.]+$",
    re.DOTALL,
)
# Hemisphere names of other languages. Only the axis matters for detection.
_LATITUDE_WORD = re.compile(r"(?<![^\W\dº])(?:nord|norte|noord|süd|sud|sur|sul|zuid|nb|с\.\s?ш|ю\.\s?ш)(?![^\W\d])")
_LONGITUDE_WORD = re.compile(r"(?<![^\W\dº])(?:o|ol|oo?st|o?este|(?:ou|ov)?est|leste|[вз]\.\s?д)(?![^\W\d])")
_CONJUNCTION = re.compile(r"\b(?:and|und|et|by|x)\b|[&~]")
_UNPARSED_NOTATION = re.compile(
    r"\d[.,]\d{3,}\D{1,6}\d{1,3}[.,]\d{3}|\d ?(?:°|deg) ?\d|geo: ?(?:lat|lon|[-\d])"
    r"|\b(?:lat(?:itude)?|lon(?:gitude)?|lng|breite|länge)\W{0,3}\d{1,3}[.,]\d\d"  # One axis per keyword.
    r"|[-+]\d{2,6}(?:\.\d+)?[-+]\d{3,7}(?:\.\d+)?(?:[-+][\d.]+)?/"  # ISO 6709
    r"|\b\d{4,6}(?:\.\d+)?,? ?[ns]\W{0,2}\d{5,7}(?:\.\d+)?,? ?[ew]\b"  # NMEA and aviation
    r"|\b[2-9cfghjmpqrvwx]{4,8}\+[2-9cfghjmpqrvwx]{2,3}\b"  # Plus code
    r"|\b\d\d? ?[c-x] \d{6}(?: ?m? ?e)?,? \d{7}|\b\d\d?[c-x] ?[a-z]{2} ?\d{4,5} ?\d{4,5}\b"  # UTM, MGRS
    r"|(?<![:/\w])///\w+\.\w+\.\w+"  # what3words
)
_MAP_LINK = re.compile(
    r"\b(?:maps?|karten?|carte|kaart|mapa|mapy|waze|2gis|openstreetmap|what3words|mapquest|komoot|strava|wikimapia"
    r"|osmand|geohash|geohack|alltrails|wikiloc|mapcarta|mapillary|foursquare)\.[a-z.]{2,40}/"
    r"|\.[a-z]{2,6}/(?:maps?|karten?)\b"
    r"|\b(?:osm\.org|w3w\.co|plus\.codes|omaps\.app|ge0\.me|g\.page|g\.co|here\.com|her\.is|binged\.it|coord\.info"
    r"|earth\.google\.com|earth\.app\.goo\.gl|surl\.amap\.com|naver\.me)/"
)
_LINK_WITH_DIGITS = re.compile(r"(?<!\S)(?=\S*\d)\S*[/:]\S+")


def contains_position(text: str) -> bool:
    """Return True if `text` contains coordinates or a map link, including a short link without coordinates."""
    visible = "".join(character for character in text if unicodedata.category(character) != "Cf")
    # NFKC would turn the ordinal indicator, which is typed for a degree sign, into the letter o.
    normalized = unicodedata.normalize("NFKC", re.sub("[º˚]", "°", visible).replace("´", "'")).lower()
    if _MAP_LINK.search(normalized) or _UNPARSED_NOTATION.search(unquote_plus(normalized.replace("+", "%2B"))):
        return True
    if not any(map(str.isdigit, normalized)):
        return False
    return any(map(_is_position, (text, *_LINK_WITH_DIGITS.findall(normalized)))) or _contains_degrees(normalized)


def _contains_degrees(text: str) -> bool:
    """Parse each run of at most `MAX_POSITION_TOKENS` numbers, units and hemispheres that has a notation marker."""
    text = _LONGITUDE_WORD.sub("e", _LATITUDE_WORD.sub("n", _CONJUNCTION.sub(" ", text.replace("_", " "))))
    starts: list[int] = []
    attempt_count = 0
    for token in _TOKEN.finditer(text):
        if token[0].isalpha() and not _COORDINATE_WORD.fullmatch(token[0]):
            starts.clear()
            continue
        for start in starts[-MAX_POSITION_TOKENS:]:
            candidate = " ".join(text[start : token.end() + text.startswith("°", token.end())].split())
            attempt_count += 1
            if attempt_count > MAX_PARSE_ATTEMPTS:
                return True
            # Hyphens also separate degrees, minutes and seconds: "45-26-03N".
            if _NOTATION_MARKER.search(candidate[:200]) and (
                _is_position(candidate) or _is_position(candidate.replace("-", " "))
            ):
                return True
        starts.append(token.start())
    return False


def _is_position(text: str) -> bool:
    try:
        parse_position(text)
    except GeotaggerError:
        return False
    return True
