"""The named places of the world pack, as parallel arrays."""

from collections.abc import Mapping
from enum import IntEnum
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geotagger_desktop.geo.display_names import simplify_place_name
from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray
from geotagger_desktop.model.location import NamedPlace

NO_ROW = -1


class PlaceKind(IntEnum):
    """The type of a place. Rows are sorted by kind, except that districts are interleaved with towns."""

    COUNTRY = 0
    REGION = 1
    TOWN = 2
    DISTRICT = 3
    LANDMARK = 4
    NATURE = 5
    WATER = 6


class StringColumn(Protocol):
    def __getitem__(self, row: int) -> str: ...
    def __len__(self) -> int: ...
    def find_row(self, text: str) -> int | None: ...
    def find_prefix_rows(self, prefix: str) -> range: ...


class _DisplayNames:
    """A view of a name column without administrative numbers and suffixes."""

    def __init__(self, names: StringColumn) -> None:
        self._names = names

    def __getitem__(self, row: int) -> str:
        return simplify_place_name(self._names[row])


class PlaceTable:
    """Columns with one row per place.

    `town_rows`, `region_rows` and `country_rows` give the row of the containing place, or `NO_ROW`. At its own level a
    place refers to itself.
    """

    def __init__(self, arrays: Mapping[str, NDArray[Any]], string_columns: Mapping[str, StringColumn]) -> None:
        self.arrays = arrays
        self.string_columns = string_columns
        self.names = _DisplayNames(string_columns["names"])
        self.ids: IntArray = arrays["ids"]
        self.kinds: IntArray = arrays["kinds"]
        self.lats: FloatArray = arrays["lats"]
        self.lons: FloatArray = arrays["lons"]
        self.populations: IntArray = arrays["populations"]
        self.town_rows: IntArray = arrays["towns"]
        self.region_rows: IntArray = arrays["regions"]
        self.country_rows: IntArray = arrays["countries"]

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def radii_km(self) -> FloatArray:
        """The radius of each place. A landmark's includes the uncertainty of its position."""
        return self.arrays["radii_km"].astype(np.float32)

    @cached_property
    def photo_counts(self) -> FloatArray:
        """The number of photos taken at each place, in a sample of 100,000 geotagged photos."""
        return self.arrays["photos"].astype(np.float32)

    @cached_property
    def importance(self) -> FloatArray:
        """The log10 prior that a photographer means each place. It is comparable across kinds."""
        return self.arrays["fame"].astype(np.float32)

    def find_rows_by_id(self, ids: ArrayLike) -> IntArray:
        """Return the row of each of `ids`, or `NO_ROW` for an unknown id."""
        rows = self._id_order[np.searchsorted(self.ids, ids, sorter=self._id_order).clip(max=len(self) - 1)]
        return np.where(self.ids[rows] == ids, rows, NO_ROW)

    @cached_property
    def _id_order(self) -> IntArray:
        return np.argsort(self.ids)

    def get_area_code(self, area_row: int) -> str:
        """Return a country's ISO code, or a region's postal abbreviation, which may be empty."""
        return self.string_columns["codes"][area_row]

    @cached_property
    def areas_by_code(self) -> dict[str, list[int]]:
        """Country and region rows, keyed by lowercase code."""
        areas: dict[str, list[int]] = {}
        for row in range(len(self.string_columns["codes"])):
            if code := self.get_area_code(row):
                areas.setdefault(code.lower(), []).append(row)
        return areas

    def get_country_code(self, row: int) -> str | None:
        return self.get_area_code(self.country_rows[row]) if self.country_rows[row] != NO_ROW else None

    def get_parent_rows(self, row: int) -> list[int]:
        """Return the rows of the town, region and country that contain `row`, smallest first."""
        return [
            int(parent_rows[row])
            for parent_rows in (self.town_rows, self.region_rows, self.country_rows)
            if parent_rows[row] not in (NO_ROW, row)
        ]

    def get_named_place(self, row: int) -> NamedPlace:
        context = ", ".join(dict.fromkeys(self.names[parent] for parent in self.get_parent_rows(row)))
        lat, lon = round(float(self.lats[row]), 5), round(float(self.lons[row]), 5)
        return NamedPlace(self.names[row], lat, lon, float(f"{self.radii_km[row]:.3g}"), context)

    def find_rows_by_name(self, key: str) -> IntArray:
        """Return the rows that have the folded name `key` in any spelling, by descending importance."""
        return self.match_name(key)[0]

    def match_name(self, key: str) -> tuple[IntArray, BoolArray]:
        """Return the rows that have the folded name `key`, and a mask of those whose primary name it is."""
        spellings = self.string_columns["spellings"]
        first = last = spellings.find_row(key)
        if first is None or last is None:
            return self._decode_entries(range(0))
        while last < len(spellings) and spellings[last] == key:
            last += 1
        return self._decode_entries(range(first, last))

    def match_prefix(self, prefix: str) -> tuple[IntArray, BoolArray]:
        """Return a row and a primary-name flag for each folded name that starts with `prefix`. Rows may repeat."""
        return self._decode_entries(self.string_columns["spellings"].find_prefix_rows(prefix))

    def has_prefix(self, key: str) -> bool:
        return bool(self.string_columns["spellings"].find_prefix_rows(key))

    def _decode_entries(self, entry_range: range) -> tuple[IntArray, BoolArray]:
        entries = self.arrays["spelling_entries"][entry_range.start : entry_range.stop]
        return entries >> 1, (entries & 1).astype(bool)
