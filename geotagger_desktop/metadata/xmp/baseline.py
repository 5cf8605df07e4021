"""Checksums of the values that a photo and its sidecar had at the last write.

They are the common ancestor of a three-way merge: they show which side another program has changed since.
"""

import zlib
from collections.abc import Iterable
from functools import lru_cache

from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.metadata.xmp.keywords import TAGS_LIST, find_tags_list_only_keywords
from geotagger_desktop.model.location import Location
from geotagger_desktop.model.metadata import Metadata, TagPath
from geotagger_desktop.model.xml_text import strip_invalid_xml_characters

KEYWORD_KEY, POSITION_KEY, LISTED_KEY, MIRROR_KEY, SEEDED_KEY = "keyword", "position", "listed", "mirror", "seeded"
IMPORTED_PREFIX = "imported-"
"""Prefix of the key for values that came from a companion file, such as a Takeout record, and not from the photo."""
PLACE_FIELDS = ("sublocation", "city", "region", "country", "country_code")
SIMPLE_FIELDS = ("caption", "title", "rating", "label", "creator", "copyright")
"""The fields of `Metadata` that are merged as one value each. Their names are also their baseline keys."""


class Baseline:
    """A mapping from a key to the checksums of its values, stored as space-separated `key:checksum` tokens."""

    def __init__(self, document: XmpDocument) -> None:
        self._checksums = dict(_parse_tokens(document.get_text(names.BASELINE_MARK) or ""))

    def __bool__(self) -> bool:
        return bool(self._checksums)

    def has_key(self, key: str) -> bool:
        return key in self._checksums

    def has_value(self, key: str, value: str) -> bool:
        return key in self._checksums and compute_checksum(value) in self._checksums[key]

    def is_new_value(self, key: str, value: str) -> bool:
        """Return True if neither the photo nor a companion file had `value` at the last write."""
        return not self.has_value(key, value) and not self.has_value(IMPORTED_PREFIX + key, value)

    def set_values(self, key: str, values: Iterable[str]) -> None:
        self._checksums[key] = frozenset(map(compute_checksum, values))

    def record_listed_keywords(self, document: XmpDocument) -> None:
        """Record the keywords that `digiKam:TagsList` and another list both have, to detect a removal from either."""
        paths = TAGS_LIST.read_paths(document)
        unpaired_paths = find_tags_list_only_keywords(document, paths)
        self.set_values(LISTED_KEY, (format_keyword(path) for path in paths if path not in unpaired_paths))

    def write_mark(self, document: XmpDocument) -> None:
        tokens = sorted(f"{key}:{checksum}" for key, checksums in self._checksums.items() for checksum in checksums)
        document.set_text(
            names.BASELINE_MARK, " ".join(["version:1", *(token for token in tokens if token != "version:1")])
        )


@lru_cache(maxsize=4)  # Each write parses the same mark several times.
def _parse_tokens(mark: str) -> dict[str, frozenset[str]]:
    checksums: dict[str, list[str]] = {}
    for token in mark.split():
        key, _, checksum = token.partition(":")
        checksums.setdefault(key, []).append(checksum)
    return {key: frozenset(values) for key, values in checksums.items()}


@lru_cache(maxsize=256)  # Keywords and property names recur in most photos.
def compute_checksum(value: str) -> str:
    """Return the CRC-32 of `value`, as a sidecar would store it, in 8 hexadecimal digits."""
    return f"{zlib.crc32(strip_invalid_xml_characters(value).strip().encode()):08x}"


def format_keyword(path: TagPath) -> str:
    return "/".join(path)


def format_position(location: Location) -> str:
    """Format to 3 decimals (about 100 m), since a smaller move does not change the place names."""
    return f"{location.lat:.3f},{location.lon:.3f}"


def list_field_values(metadata: Metadata) -> dict[str, list[str]]:
    """Return the values of each non-empty tracked field of `metadata` by baseline key."""
    values = {field: [str(value)] for field in SIMPLE_FIELDS if (value := getattr(metadata, field))}
    if metadata.place:
        values |= {field: [name] for field in PLACE_FIELDS if (name := getattr(metadata.place, field))}
    if metadata.location:
        values[POSITION_KEY] = [format_position(metadata.location)]
    if metadata.keywords:
        values[KEYWORD_KEY] = list(map(format_keyword, metadata.keywords))
    return values
