"""Errors from resolving a place name."""

from dataclasses import dataclass

from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.location import NamedPlace


@dataclass(eq=False)
class UnknownPlaceError(GeotaggerError):
    """No place has the complete name `name`. `completions` are places with a longer or similar name."""

    name: str
    completions: tuple[NamedPlace, ...]

    def __str__(self) -> str:
        hint = f" Similar names: {_format_places(self.completions)}." if self.completions else ""
        return f'No place is known as "{self.name}".{hint}'


@dataclass(eq=False)
class AmbiguousPlaceError(GeotaggerError):
    """Several places called `name` are about equally likely."""

    name: str
    candidates: tuple[NamedPlace, ...]

    def __str__(self) -> str:
        return f'"{self.name}" matches several places, so add its region or country: {_format_places(self.candidates)}.'


def _format_places(places: tuple[NamedPlace, ...]) -> str:
    return "; ".join(", ".join(filter(None, (place.name, place.context))) for place in places)
