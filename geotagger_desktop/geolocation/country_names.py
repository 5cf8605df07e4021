"""Parsing of a typed list of countries."""

import re

from geotagger_desktop.geo.place_table import PlaceKind, PlaceTable
from geotagger_desktop.model.errors import InvalidValueError, LimitExceededError
from geotagger_desktop.model.names import fold_name

MAX_TEXT_LENGTH = 2_000
MAX_PARTS_PER_NAME = 3
_SEPARATOR = re.compile(r"([,;&+/\n，、]|\band\b)", re.IGNORECASE)


def parse_country_codes(places: PlaceTable, text: str) -> frozenset[str]:
    """Return the ISO codes of the countries in `text`, such as "Thailand, Laos and VN". Blank text has none.

    A separator may be part of a name, as in "Trinidad and Tobago". Raises `InvalidValueError` for any other name.
    """
    if len(text) > MAX_TEXT_LENGTH:
        raise LimitExceededError("the list of countries", MAX_TEXT_LENGTH, "characters")
    tokens, codes, start = _SEPARATOR.split(text), set(), 0  # Names have even indexes, and separators odd ones.
    while start < len(tokens):
        end = start + 1
        if name := tokens[start].strip():
            for end in range(min(start + 2 * MAX_PARTS_PER_NAME - 1, len(tokens)), start, -2):
                if code := _find_country_code(places, "".join(tokens[start:end]).replace("&", " and ")):
                    codes.add(code)
                    break
            else:
                raise InvalidValueError("country", name, _format_requirement(places, name))
        start = end + 1
    if text.strip() and not codes:
        raise InvalidValueError("country", text, _format_requirement(places, text))
    return frozenset(codes)


def get_country_name(places: PlaceTable, code: str) -> str | None:
    """Return the name of the country with the ISO `code`, in any case, or None if there is none."""
    rows = places.areas_by_code.get(code.lower(), ())
    return next((places.names[row] for row in rows if places.kinds[row] == PlaceKind.COUNTRY), None)


def _find_country_code(places: PlaceTable, name: str) -> str | None:
    if get_country_name(places, name.strip()):
        return name.strip().upper()
    key = fold_name(re.sub(r"(?i)^\s*the\s+", "", name))
    rows = [*places.find_rows_by_name(fold_name(name)), *places.find_rows_by_name(key)]
    return next((places.get_area_code(row) for row in rows if places.kinds[row] == PlaceKind.COUNTRY), None)


def _format_requirement(places: PlaceTable, name: str) -> str:
    for row in places.find_rows_by_name(fold_name(name))[:1].tolist():
        if code := places.get_country_code(row):
            return f"it is not a country, but a place in {get_country_name(places, code)}"
    return "expected the names or two-letter codes of countries, separated by commas"
