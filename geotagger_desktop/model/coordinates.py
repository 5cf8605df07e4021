"""Parses and formats positions: decimal or sexagesimal degrees, geo: URIs and map links."""

import re
import unicodedata
from urllib.parse import unquote_plus

from geotagger_desktop.model.errors import InvalidValueError, LimitExceededError
from geotagger_desktop.model.location import Point

MAX_POSITION_LENGTH = 4000

_DECIMAL = r"[-+]?\d+(?:\.\d+)?"
_LAT, _LON = rf"(?P<lat>{_DECIMAL})", rf"(?P<lon>{_DECIMAL})"
_PAIR = rf"{_LAT}\s*,\s*{_LON}"

# A link may contain both a marker and the viewport center, so marker patterns come first.
_LINK_PATTERNS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf".*!3d{_LAT}!4d{_LON}",
        rf"(?=.*[?&]mlat={_LAT})(?=.*[?&]mlon={_LON})",
        rf".*yandex\..*[?&]pt={_LON},{_LAT}",
        rf".*yandex\..*[?&]ll={_LON},{_LAT}",
        rf".*mapy\.c(?=.*[?&]y={_LAT})(?=.*[?&]x={_LON})",
        rf".*[?&](?:q|query|coordinate|daddr|destination)=(?:loc:)?\s*{_PAIR}",
        rf".*/(?:place|search)/{_PAIR}",
        rf".*[?&](?:ll|center|viewpoint|map)=\s*{_PAIR}",
        rf".*[?&]cp={_LAT}~{_LON}",
        rf"(?=.*[?&#]lat(?:itude)?={_LAT})(?=.*[?&#](?:lon|lng|longitude)={_LON})",
        rf".*[#&](?:map=)?[\d.]+/{_LAT}/{_LON}",
        rf".*/@{_PAIR}",
        rf"geo:{_PAIR}",
    )
)
_GEOHACK = re.compile(r"[?&]params=([\d._]+[NS]_[\d._]+[EW])")
_LINK = re.compile(r"(?<![\w.-])(?:geo:|\w+://|[\w.-]+\.[a-z]{2,}/)[^<>]*", re.IGNORECASE)
_LETTER_UNITS = re.compile(r"(\d)\s?d\s*([\d.,]+)\s?m(?![a-z])(?:\s*([\d.,]*\d)\s?s(?=\s*[nsew]))?")
_HEMISPHERE_LETTERS = {"north": "n", "south": "s", "east": "e", "west": "w"}
_LABEL = re.compile(r"\b(lat(?:itude)?|lon(?:g|gitude)?|lng)(?![a-z])\.?")
_UNIT = re.compile(r"(?<![a-z])(?:deg(?:rees?)?|min(?:utes?)?|sec(?:onds?)?|gps|position)(?![a-z])")
_TOKEN = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)|[a-z]+|[,;/|]")
_PUNCTUATION = str.maketrans(dict.fromkeys("°º˚'′’‘´`\"″”“:=()[]{}", " ") | dict.fromkeys("−–—", "-"))


def parse_position(text: str) -> Point:
    """Parse `text` as coordinates or a map link.

    Raises `InvalidValueError` if it is neither, is out of range or is (0, 0), and `LimitExceededError` if it is longer
    than `MAX_POSITION_LENGTH`.
    """
    if len(text) > MAX_POSITION_LENGTH:
        raise LimitExceededError("the position text", MAX_POSITION_LENGTH, "characters")
    # Pasted text may contain invisible bidirectional marks, and a place name before the link.
    text = "".join(character for character in text if unicodedata.category(character) != "Cf").strip().removesuffix(".")
    link = _LINK.search(text)
    lat, lon = _parse_link(link[0]) if link else _parse_degrees(text)
    if abs(lat) > 90:
        raise InvalidValueError("latitude", f"{lat:g}", "it must be between -90 and 90, and precede the longitude")
    if abs(lon) > 180:
        raise InvalidValueError("longitude", f"{lon:g}", "it must be between -180 and 180")
    if lat == lon == 0:
        raise InvalidValueError("position", text, "cameras write 0, 0 when they have no position")
    return Point(lat, lon)


def format_position(point: Point) -> str:
    """Format `point` as "lat, lon" with five decimals (about 1 m), which map sites and `parse_position` accept."""
    return f"{point.lat:z.5f}, {point.lon:z.5f}"


def _parse_link(link: str) -> tuple[float, float]:
    normalized = unquote_plus(link)
    for pattern in _LINK_PATTERNS:
        if match := pattern.match(normalized):
            return float(match["lat"]), float(match["lon"])
    if match := _GEOHACK.search(normalized):
        return _parse_degrees(match[1].replace("_", " "))
    raise InvalidValueError(
        "map link", link, "it has no coordinates; if it is a short link, open it and copy the full URL"
    )


def _parse_degrees(text: str) -> tuple[float, float]:
    normalized = unicodedata.normalize("NFKC", text.translate(_PUNCTUATION)).lower()
    normalized = _LETTER_UNITS.sub(r"\1 \2 \3", normalized)
    labels = _LABEL.findall(normalized)
    normalized = _UNIT.sub(" ", _LABEL.sub(";", normalized)).strip(" ;,")
    tokens = [_HEMISPHERE_LETTERS.get(token, token) for token in _TOKEN.findall(_normalize_decimal_commas(normalized))]
    if "o" in tokens and {"n", "s"} & {*tokens}:
        raise InvalidValueError("position", text, "O is east in German and west in French or Spanish, so write E or W")
    try:
        if re.search(r"[^\s\da-z.,;/|+-]|\.\d*\.", normalized):
            raise ValueError(text)
        (first, first_axis), (second, second_axis) = map(_parse_angle, _split_angles(tokens))
        if first_axis and first_axis == second_axis:
            raise ValueError(text)
    except ValueError:
        requirement = "write latitude and longitude, as in 45.434, 12.339 or 45°26'02\"N 12°20'20\"E"
        raise InvalidValueError("position", text, requirement) from None
    is_swapped = first_axis == "ew" or second_axis == "ns" or (bool(labels) and not labels[0].startswith("lat"))
    return (second, first) if is_swapped else (first, second)


def _normalize_decimal_commas(text: str) -> str:
    """Replace decimal commas by points if another separator divides the two angles, as in "45,43; 12,33"."""
    if "." in text:
        return text
    if match := re.fullmatch(r"([-+]?\d+),(\d+),([-+]?\d+),(\d+)", text):
        return "{}.{};{}.{}".format(*match.groups())
    return re.sub(r"(?<=\d),(?=\d)", ".", text) if re.search(r"[\s;/|a-z]", text) else text


def _split_angles(tokens: list[str]) -> tuple[list[str], list[str]]:
    """Split `tokens` into two angles: at the hemisphere letters, else at a separator, else in the middle."""
    parts = [token for token in tokens if token not in ",;/|"]
    letters = [index for index, token in enumerate(parts) if token.isalpha()]
    if len(letters) == 2:
        split_index = letters[1] if letters[0] == 0 else letters[0] + 1
    elif len(parts) < len(tokens):
        split_index = next(index for index, token in enumerate(tokens) if token in ",;/|")
        if any(token in ",;/|" for token in "".join(tokens[split_index:]).strip(",;/|")):
            raise ValueError(tokens)
    elif len(parts) % 2 == 0:
        split_index = len(parts) // 2
    else:
        raise ValueError(tokens)
    return parts[:split_index], parts[split_index:]


def _parse_angle(tokens: list[str]) -> tuple[float, str | None]:
    """Return the signed degrees of one angle, and its axis ("ns" or "ew") if `tokens` name a hemisphere."""
    letters = [token for token in tokens if token.isalpha()]
    numbers = [token for token in tokens if not token.isalpha()]
    if not 1 <= len(numbers) <= 3 or letters not in ([], ["n"], ["s"], ["e"], ["w"]):
        raise ValueError(tokens)
    is_negative = numbers[0].startswith("-")
    if is_negative and letters in (["n"], ["e"]):
        raise ValueError(tokens)
    if any("." in number for number in numbers[:-1]) or any(
        number[0] in "+-" or float(number) > 60 for number in numbers[1:]
    ):
        raise ValueError(tokens)
    degrees = sum(abs(float(number)) / 60**exponent for exponent, number in enumerate(numbers))
    axis = ("ns" if letters[0] in "ns" else "ew") if letters else None
    return -degrees if is_negative or letters in (["s"], ["w"]) else degrees, axis
