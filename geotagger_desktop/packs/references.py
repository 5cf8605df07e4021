"""Reference photos, as the sources pass them to the builder."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec

from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.location import Bounds, Point
from geotagger_desktop.packs.errors import TooManyPhotosError

MAX_REFERENCE_COUNT = 10_000_000
MAX_REFERENCE_RADIUS_KM = 15.0
"""A position with a larger uncertainty, such as "Italy", is not used as a reference."""


class ReferencePhoto(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """One photo whose position or tags are known."""

    owner: str
    lat: float
    lon: float
    """NaN, like `lat`, for one of the user's own photos that has only tags."""
    tags: tuple[str, ...] = ()
    file: str = ""
    url: str = ""
    """`file` or `url` locates the image, if there is one. Only its vectors are stored."""
    credit: str = ""
    """The author, licence and page."""
    duplicate_hashes: tuple[int, ...] = ()
    """The result of `hash_duplicate_keys`."""


@dataclass(slots=True)
class SourceResult:
    """The references, licences, credits and failures of one source."""

    references: list[ReferencePhoto]
    license_name: str
    credits: tuple[str, ...] = ()
    failures: list[FileFailure] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class ImportFilter:
    """Restricts a source to the photos in `area`, and to the first `limit` of them."""

    area: Bounds | None = None
    limit: int | None = None

    def contains(self, point: Point) -> bool:
        return self.area is None or self.area.contains(point)

    def is_limit_reached(self, count: int) -> bool:
        """Return True if `count` equals `limit`. Raises `TooManyPhotosError` above `MAX_REFERENCE_COUNT`."""
        if count > MAX_REFERENCE_COUNT:
            raise TooManyPhotosError(MAX_REFERENCE_COUNT)
        return count == self.limit


def is_valid_position(point: Point) -> bool:
    """Return True if `point` is in range and is not the placeholder (0, 0)."""
    return abs(point.lat) <= 90 and abs(point.lon) <= 180 and point != (0, 0)


def format_credit(author: str, license_name: str, page: str) -> str:
    return "; ".join(filter(None, (author, license_name, page)))


def summarize_licenses(license_names: Iterable[str]) -> str:
    """Return up to 200 distinct licence names, sorted and joined. Each photo's own licence is in its credit."""
    return ", ".join(sorted(set(filter(None, license_names)))[:200])


def hash_duplicate_keys(duplicate_keys: Iterable[str]) -> tuple[int, ...]:
    """Return sorted 64-bit hashes that identify a photo's copies without storing its camera and time as text."""
    digests = (hashlib.blake2b(key.encode(errors="replace"), digest_size=8).digest() for key in duplicate_keys)
    return tuple(sorted(int.from_bytes(digest, signed=True) for digest in digests))
