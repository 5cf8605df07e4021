"""Reads and writes the stars and the reject flag.

darktable and Bridge reject a photo with `xmp:Rating` -1; digiKam and Lightroom each have a flag. No program updates
another's property, so a mark records the value that was written to all of them.
"""

from geotagger_desktop.metadata.values import parse_number
from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.model.metadata import MAX_RATING, REJECTED

_REJECT_VALUES = {names.DIGIKAM + "PickLabel": "1", names.DYNAMIC_MEDIA + "pick": "-1"}
_LIGHTROOM_GOOD = names.DYNAMIC_MEDIA + "good"
_WINDOWS_PERCENTAGE = "{http://ns.microsoft.com/photo/1.0/}Rating"
RATING_PROPERTIES = (names.RATING, names.RATING_MARK, *_REJECT_VALUES, _LIGHTROOM_GOOD, _WINDOWS_PERCENTAGE)


def normalize_rating(number: float | None) -> int | None:
    """Return `number` as whole stars or `REJECTED`, or None if it is out of range."""
    if number is None or not REJECTED <= number <= MAX_RATING:
        return None
    return REJECTED if number < 0 else int(number + 0.5)


def read_rating(document: XmpDocument, base_rating: int) -> int:
    """Return the rating in `document`, or `base_rating` if it has none."""
    rating = normalize_rating(parse_number(document.get_text(names.RATING)))
    flags = [document.get_text(name) == value for name, value in _REJECT_VALUES.items() if name in document]
    if document.get_text(names.RATING_MARK) == str(REJECTED):
        # Lightroom has no rating -1, so 0 stars from it do not withdraw the rejection.
        is_rated = rating not in (None, REJECTED) and (rating or not document.toolkit.startswith("Adobe"))
        return max(rating or 0, 0) if is_rated or not all(flags) else REJECTED
    if any(flags):
        return REJECTED
    return base_rating if rating is None else rating


def write_rating(document: XmpDocument, rating: int) -> None:
    """Write `rating` in every program's convention. A pick flag stays unless the photo is rejected."""
    for name in (names.RATING, names.RATING_MARK):
        document.set_text(name, str(rating))
    document.remove_properties(_WINDOWS_PERCENTAGE)
    for name, value in _REJECT_VALUES.items():
        if rating == REJECTED:
            document.set_text(name, value)
        elif document.get_text(name) == value:
            document.set_text(name, "0")
    if rating == REJECTED:
        document.set_text(_LIGHTROOM_GOOD, "False")
    elif (document.get_text(_LIGHTROOM_GOOD) or "").lower() == "false":
        document.remove_properties(_LIGHTROOM_GOOD)
