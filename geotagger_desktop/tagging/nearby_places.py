"""Finding places that are not in a photo's address but that users tag: districts, adjacent cities and large areas."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from geotagger_desktop.geo.band_index import BandIndex
from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.geo.place_table import NO_ROW, PlaceKind
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.tagging.candidates import TaggingInput
from geotagger_desktop.tagging.place_concepts import AddressRows

SEARCH_RADIUS_KM = 30.0
MAX_UNCERTAINTY_KM = 2.0
"""A position with a larger radius has no nearby places."""
MIN_AREA_RADIUS_KM = 2.0
"""A smaller landmark must be recognized in the image."""
MAX_AREA_RADIUS_KM = 100.0
"""A circle approximates the outline of a larger landmark too poorly."""
AREA_CENTER_PROBABILITY = 0.75
MIN_SETTLEMENT_IMPORTANCE = 5.0
MAX_DISTRICT_RADII = 1.3
MAX_SUBURB_DISTANCE_KM = 2.0
MAX_CITY_RADII = 5.0
MIN_CITY_IMPORTANCE_MARGIN = 0.5
"""By how much a city's importance must exceed that of the photo's own town for the city to be suggested."""


class PlaceMatch(NamedTuple):
    """A place that applies to one photo of a batch."""

    input_index: int
    gazetteer_row: int
    score: float


class PlaceDistances(NamedTuple):
    """Parallel arrays with one element per pair of a photo and a place."""

    input_indexes: IntArray
    gazetteer_rows: IntArray
    distances_km: FloatArray


class PlaceSpatialIndex:
    """A spatial index over a subset of the gazetteer's rows."""

    def __init__(self, gazetteer: Gazetteer, rows: IntArray) -> None:
        self._gazetteer = gazetteer
        self._index = BandIndex.from_rows(rows, gazetteer.lats, gazetteer.lons)

    def query_radius(self, inputs: Sequence[TaggingInput], radius_km: float = SEARCH_RADIUS_KM) -> PlaceDistances:
        """Return the places within `radius_km` of each input that is located to within `MAX_UNCERTAINTY_KM`."""
        points = [
            (index, *location.point)
            for index, tagging_input in enumerate(inputs)
            if (location := tagging_input.location) and location.radius_km <= MAX_UNCERTAINTY_KM
        ]
        input_indexes, lats, lons = np.array(points).reshape(-1, 3).T
        point_indexes, rows = self._index.query_radius(lats, lons, radius_km)
        distances_km = compute_distance_km(
            lats[point_indexes], lons[point_indexes], self._gazetteer.lats[rows], self._gazetteer.lons[rows]
        )
        is_within = distances_km <= radius_km
        return PlaceDistances(
            input_indexes[point_indexes[is_within]].astype(np.intp), rows[is_within], distances_km[is_within]
        )


class NearbyPlaceFinder:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer = gazetteer
        important_rows = np.flatnonzero(gazetteer.importance >= MIN_SETTLEMENT_IMPORTANCE)
        is_settlement = np.isin(gazetteer.kinds[important_rows], (PlaceKind.TOWN, PlaceKind.DISTRICT))
        # Numbered names, such as "Paris 15 Vaugirard", are not used as tags.
        settlement_rows = [
            row
            for row in important_rows[is_settlement].tolist()
            if not any(map(str.isdigit, gazetteer.string_columns["names"][row]))
        ]
        self._settlement_index = PlaceSpatialIndex(gazetteer, np.array(settlement_rows))
        is_suburb = (gazetteer.kinds == PlaceKind.DISTRICT) & (gazetteer.importance < MIN_SETTLEMENT_IMPORTANCE)
        self._suburb_index = PlaceSpatialIndex(gazetteer, np.flatnonzero(is_suburb))
        self._area_index = PlaceSpatialIndex(gazetteer, find_area_rows(gazetteer))

    def find_settlements(
        self, inputs: Sequence[TaggingInput], addresses: Sequence[AddressRows]
    ) -> Iterator[PlaceMatch]:
        """Yield each input's best district (Brooklyn) and the best city whose suburb it is in, scored by importance."""
        gazetteer = self._gazetteer
        input_indexes, rows, distances_km = self._settlement_index.query_radius(inputs)
        address_rows = np.array([(address.town_row, address.country_row) for address in addresses])
        town_rows, country_rows = address_rows[input_indexes].T
        radii, importance = distances_km / gazetteer.radii_km[rows], gazetteer.importance[rows]
        is_district = gazetteer.kinds[rows] == PlaceKind.DISTRICT
        district_mask = is_district & (gazetteer.town_rows[rows] == town_rows) & (radii <= MAX_DISTRICT_RADII)
        min_importance = gazetteer.importance[town_rows] + MIN_CITY_IMPORTANCE_MARGIN
        city_mask = ~is_district & ((town_rows == NO_ROW) | (importance >= min_importance))
        city_mask &= (gazetteer.country_rows[rows] == country_rows) & (radii <= MAX_CITY_RADII)
        for mask in (district_mask, city_mask):
            ascending_order = np.flatnonzero(mask)[np.argsort((importance - radii)[mask], kind="stable")]
            columns = (column[ascending_order].tolist() for column in (input_indexes, rows, importance))
            yield from {match.input_index: match for match in map(PlaceMatch, *columns, strict=True)}.values()

    def find_suburbs(self, inputs: Sequence[TaggingInput], addresses: Sequence[AddressRows]) -> Iterator[PlaceMatch]:
        """Yield the nearest minor district of each input's town that contains it, scored by importance."""
        gazetteer = self._gazetteer
        input_indexes, rows, distances_km = self._suburb_index.query_radius(inputs, MAX_SUBURB_DISTANCE_KM)
        town_rows = np.array([address.town_row for address in addresses], int)[input_indexes]
        mask = (gazetteer.town_rows[rows] == town_rows) & (distances_km <= gazetteer.radii_km[rows])
        descending_order = np.flatnonzero(mask)[np.argsort(-distances_km[mask], kind="stable")]
        nearest_rows = dict(zip(input_indexes[descending_order].tolist(), rows[descending_order].tolist(), strict=True))
        for input_index, row in nearest_rows.items():
            if not any(map(str.isdigit, gazetteer.names[row])):
                yield PlaceMatch(input_index, row, float(gazetteer.importance[row]))

    def find_enclosing_areas(self, inputs: Sequence[TaggingInput]) -> Iterator[PlaceMatch]:
        """Yield the areas whose circles contain each input, scored by probability."""
        input_indexes, rows, distances_km = self._area_index.query_radius(inputs, MAX_AREA_RADIUS_KM)
        radii = distances_km / self._gazetteer.radii_km[rows]
        probabilities = AREA_CENTER_PROBABILITY * (1 - radii**2 / 2)
        return map(
            PlaceMatch, *(column[radii <= 1].tolist() for column in (input_indexes, rows, probabilities)), strict=True
        )


def find_area_rows(gazetteer: Gazetteer) -> IntArray:
    """Return the rows of the landmarks, such as parks and islands, whose name applies to any photo taken in them."""
    rows = np.flatnonzero(gazetteer.kinds == PlaceKind.LANDMARK)
    return rows[(gazetteer.radii_km[rows] >= MIN_AREA_RADIUS_KM) & (gazetteer.radii_km[rows] <= MAX_AREA_RADIUS_KM)]
