"""The settings section of the cities and sublocations that the user has typed for positions."""

from collections.abc import Iterable
from typing import ClassVar

from msgspec import Struct, field

from geotagger_desktop.userdata.database import UserStore
from geotagger_desktop.userdata.settings import load_settings, save_settings

RADII_KM = {"city": 1.0, "sublocation": 0.1}
"""For each `Place` field, the distance within which a correction applies. It is also the largest position radius."""
GRID_DEGREES_PER_KM = 0.002
"""A save keeps one correction per grid cell. A cell is about a fifth of the correction's radius wide."""


class PlaceCorrection(Struct, frozen=True, gc=False):
    field_name: str = field(name="field_name")
    name: str | None = field(name="name")
    """None cancels the earlier corrections there."""
    lat: float = field(name="lat")
    lon: float = field(name="lon")
    journal_entry_id: int = field(name="journal_entry_id")


class PlaceCorrections(Struct, frozen=True):
    SECTION: ClassVar[str] = "place corrections"
    corrections: tuple[PlaceCorrection, ...] = field(name="corrections", default=())
    """Oldest first."""


def add_place_corrections(store: UserStore, corrections: Iterable[PlaceCorrection]) -> None:
    if corrections_by_cell := {_compute_cell(correction): correction for correction in corrections}:
        with store.transaction():
            existing = load_settings(store, PlaceCorrections).corrections
            save_settings(store, PlaceCorrections((*existing, *corrections_by_cell.values())))


def remove_place_corrections(store: UserStore, journal_entry_id: int) -> None:
    """Remove the corrections that one write made."""
    with store.transaction():
        existing = load_settings(store, PlaceCorrections).corrections
        if (remaining := tuple(each for each in existing if each.journal_entry_id != journal_entry_id)) != existing:
            save_settings(store, PlaceCorrections(remaining))


def _compute_cell(correction: PlaceCorrection) -> tuple[str, float, float]:
    size_degrees = GRID_DEGREES_PER_KM * RADII_KM[correction.field_name]
    return correction.field_name, correction.lat // size_degrees, correction.lon // size_degrees
