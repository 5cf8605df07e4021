"""Reverse geocoding: maps positions to the rows of their landmark, town, region and country."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from geotagger_desktop.geo.band_index import BandIndex, compute_band_keys
from geotagger_desktop.geo.place_table import NO_ROW, PlaceKind, PlaceTable
from geotagger_desktop.geo.time_zones import get_time_zone_names
from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray
from geotagger_desktop.model.distance import KM_PER_DEGREE, compute_destination, compute_distance_km

AREA_CELLS_PER_DEGREE = 32
"""The resolution of the region raster, which is run-length encoded by row."""
OUTSKIRTS_KM = 5.0
"""The distance beyond a town's boundary within which positions are assigned to it."""
RADIUS_EXPONENT = 0.6
"""On the boundary between two towns, the ratio of distances equals the ratio of radii to this power."""
BORDER_UNCERTAINTY_KM = 2.5
ISLAND_RADIUS_FACTOR = 2
"""An area surrounded by sea is assigned to circles of up to this multiple of its radius."""
BEARINGS = np.arange(0, 360, 45)
ANTARCTIC_LATITUDE = -60
SIZE_CLASSES_KM = (2, 6, 30, 150)
BATCH_SIZE = 4096


class PlaceRows(NamedTuple):
    """One row per position at each level; `NO_ROW` if there is none or the position is too imprecise for it."""

    landmarks: IntArray
    towns: IntArray
    regions: IntArray
    countries: IntArray


class _SizeClassIndex(NamedTuple):
    bands: BandIndex
    max_radius_km: float


class _Neighbors(NamedTuple):
    query_indices: IntArray
    rows: IntArray
    distances_km: FloatArray


def compute_naming_radius_km(radii_km: FloatArray) -> FloatArray:
    """Return the distance from the center within which positions are assigned to towns of `radii_km`."""
    return 1.25 * radii_km + OUTSKIRTS_KM


def _compute_max_uncertainty_km(radii_km: FloatArray) -> FloatArray:
    """Return the largest position radius for towns of `radii_km`. It is relatively larger for small towns."""
    return np.asarray(np.minimum(4 * radii_km + 0.5, 2 * radii_km + 4.5))


class ReverseGeocodingIndex:
    """Spatial indexes over a place table, built on first use."""

    def __init__(self, table: PlaceTable) -> None:
        self._table = table

    def find_rows(self, lats: FloatArray, lons: FloatArray, radii_km: FloatArray) -> PlaceRows:
        """Return the place rows for positions with uncertainty `radii_km`. All arguments have shape (n,)."""
        result_rows = np.empty((len(PlaceRows._fields), len(lats)), np.int32)
        # Sorting by band key improves the cache locality of each batch.
        order = np.argsort(compute_band_keys(lats, lons))
        for start_index in range(0, len(order), BATCH_SIZE):
            batch = order[start_index : start_index + BATCH_SIZE]
            result_rows[:, batch] = self._find_batch_rows(lats[batch], lons[batch], radii_km[batch])
        return PlaceRows(*result_rows)

    def find_nearby_landmarks(self, lat: float, lon: float, radius_km: float) -> IntArray:
        """Return the rows of the landmarks whose boundary is within `radius_km`, nearest first."""
        neighbors = self._find_neighbors(
            self._landmark_indexes, np.array([lat]), np.array([lon]), lambda radii: radii + radius_km
        )
        return neighbors.rows[np.argsort(neighbors.distances_km)]

    def _find_batch_rows(self, lats: FloatArray, lons: FloatArray, radii_km: FloatArray) -> PlaceRows:
        table = self._table
        neighbors = self._find_neighbors(self._settlement_indexes, lats, lons, compute_naming_radius_km)
        areas = self._find_areas(lats, lons)
        countries = self._find_countries(lats, lons, neighbors, areas)
        place_radii_km = table.radii_km[neighbors.rows]
        scores = np.where(
            table.country_rows[neighbors.rows] == countries[neighbors.query_indices],
            neighbors.distances_km / place_radii_km**RADIUS_EXPONENT,
            np.inf,
        )

        # Near a town its listed region is more reliable than the raster; elsewhere the raster is.
        nearest = _argmin_by_group(neighbors.query_indices, scores, len(lats))
        is_near_town = neighbors.distances_km <= np.maximum(place_radii_km, BORDER_UNCERTAINTY_KM)
        is_inside = np.append(is_near_town, False)[nearest]
        raster_regions = np.where(
            _take_rows(table.country_rows, areas) == countries, _take_rows(table.region_rows, areas), NO_ROW
        )
        regions = np.where(
            is_inside | (raster_regions == NO_ROW),
            _take_rows(table.region_rows, _take_rows(neighbors.rows, nearest)),
            raster_regions,
        )

        uncertainties_km = radii_km[neighbors.query_indices]
        max_uncertainties_km = _compute_max_uncertainty_km(table.radii_km[table.town_rows[neighbors.rows]])
        is_precise_enough = uncertainties_km + neighbors.distances_km / 2 <= max_uncertainties_km
        is_candidate = is_precise_enough & (table.region_rows[neighbors.rows] == regions[neighbors.query_indices])
        best_candidates = _argmin_by_group(neighbors.query_indices, np.where(is_candidate, scores, np.inf), len(lats))
        towns = _take_rows(table.town_rows, _take_rows(neighbors.rows, best_candidates))

        has_region = (towns != NO_ROW) | self._covers_circles(regions, table.region_rows, lats, lons, radii_km)
        has_country = has_region | self._covers_circles(countries, table.country_rows, lats, lons, radii_km)
        landmarks = self._find_landmarks(lats, lons, radii_km)
        return PlaceRows(
            landmarks, towns, np.where(has_region, regions, NO_ROW), np.where(has_country, countries, NO_ROW)
        )

    def _find_countries(self, lats: FloatArray, lons: FloatArray, neighbors: _Neighbors, areas: IntArray) -> IntArray:
        """Return each time zone's country. For a zone that spans two, the nearest town or the raster decides."""
        table = self._table
        zones = np.array([self._zone_rows.get(name, NO_ROW) for name in get_time_zone_names(lats, lons)])
        # Parts of Antarctica use the time zones of the countries that claim them.
        zones[lats < ANTARCTIC_LATITUDE] = self._zone_rows["Antarctica/McMurdo"]
        primary_countries, secondary_countries = np.where(
            zones == NO_ROW, NO_ROW, table.arrays["zone_countries"][zones].T
        )
        is_shared_zone = secondary_countries[neighbors.query_indices] != NO_ROW
        nearest = _take_rows(
            neighbors.rows[is_shared_zone],
            _argmin_by_group(
                neighbors.query_indices[is_shared_zone], neighbors.distances_km[is_shared_zone], len(lats)
            ),
        )
        local_countries = _take_rows(table.country_rows, np.where(nearest != NO_ROW, nearest, areas))
        return np.asarray(
            np.where(
                (local_countries == secondary_countries) & (secondary_countries != NO_ROW),
                secondary_countries,
                primary_countries,
            )
        )

    def _find_areas(self, lats: FloatArray, lons: FloatArray) -> IntArray:
        """Return the raster's region row at each position, or the country row if the country has no regions."""
        width, height = 360 * AREA_CELLS_PER_DEGREE, 180 * AREA_CELLS_PER_DEGREE
        rows = ((lats + 90) * AREA_CELLS_PER_DEGREE).astype(np.int32).clip(0, height - 1)
        cells = rows * width + ((lons + 180) * AREA_CELLS_PER_DEGREE).astype(np.int32) % width
        runs = np.searchsorted(self._table.arrays["area_run_starts"], cells, side="right") - 1
        return np.asarray(self._table.arrays["area_runs"][runs], np.int32)

    def _covers_circles(
        self, areas: IntArray, parent_rows: IntArray, lats: FloatArray, lons: FloatArray, radii_km: FloatArray
    ) -> BoolArray:
        """Return a mask of the `areas` that contain most of the land in their position's uncertainty circle."""
        table = self._table
        covers: BoolArray = (areas != NO_ROW) & (radii_km <= 1.05 * table.radii_km[areas])
        # A position at the area's center, such as a photo placed in "Chile", needs no sampling.
        is_area_center = covers & (compute_distance_km(lats, lons, table.lats[areas], table.lons[areas]) <= 0.01)
        is_plausible = (areas != NO_ROW) & (radii_km <= ISLAND_RADIUS_FACTOR * table.radii_km[areas])
        imprecise_indices = np.flatnonzero(is_plausible & ~is_area_center & (radii_km > OUTSKIRTS_KM))
        # A circle wider than the area must contain no other land, so it is sampled out to its boundary.
        is_wider = ~covers[imprecise_indices]
        sample_distances_km = radii_km[imprecise_indices, None] * np.where(is_wider[:, None], np.tile([1, 0.6], 4), 0.6)
        sampled_areas = _take_rows(
            parent_rows,
            self._find_areas(
                *compute_destination(
                    lats[imprecise_indices, None], lons[imprecise_indices, None], BEARINGS, sample_distances_km
                )
            ),
        )
        own_counts, land_counts = (
            (sampled_areas == areas[imprecise_indices, None]).sum(axis=1),
            (sampled_areas != NO_ROW).sum(axis=1),
        )
        covers[imprecise_indices] = np.where(is_wider, own_counts == land_counts, 3 * own_counts >= 2 * land_counts)
        return covers

    def _find_landmarks(self, lats: FloatArray, lons: FloatArray, radii_km: FloatArray) -> IntArray:
        """Return the smallest and nearest landmark whose core contains each position, or `NO_ROW`.

        Only the core is used because a circle approximates the boundary poorly.
        """
        core_radii_km, start_index = self._table.arrays["landmark_cores_km"], self._first_landmark_row
        neighbors = self._find_neighbors(self._core_landmark_indexes, lats, lons, lambda radii: radii)
        place_radii_km = self._table.radii_km[neighbors.rows]
        is_inside = (neighbors.distances_km <= core_radii_km[neighbors.rows - start_index]) & (
            radii_km[neighbors.query_indices] <= 1.05 * place_radii_km
        )
        return _take_rows(
            neighbors.rows,
            _argmin_by_group(
                neighbors.query_indices, np.where(is_inside, place_radii_km + neighbors.distances_km, np.inf), len(lats)
            ),
        )

    def _find_neighbors(
        self,
        indexes: list[_SizeClassIndex],
        lats: FloatArray,
        lons: FloatArray,
        get_search_radii: Callable[[FloatArray], FloatArray],
    ) -> _Neighbors:
        table = self._table
        lats32, lons32 = lats.astype(np.float32), lons.astype(np.float32)
        longitude_scales = np.cos(np.radians(lats32))
        parts = []
        for index in indexes:
            query_indices, rows = index.bands.query_radius(
                lats, lons, float(get_search_radii(np.array(index.max_radius_km)))
            )
            # The equirectangular approximation is accurate at these distances, and several times faster.
            east = np.abs(table.lons[rows] - lons32[query_indices])
            east = np.minimum(east, 360 - east) * longitude_scales[query_indices]
            north = table.lats[rows] - lats32[query_indices]
            distances_km = np.sqrt(east * east + north * north) * np.float32(KM_PER_DEGREE)
            near_indices = np.flatnonzero(distances_km <= get_search_radii(table.radii_km[rows]))
            parts.append((query_indices[near_indices], rows[near_indices], distances_km[near_indices]))
        return _Neighbors(*map(np.concatenate, zip(*parts, strict=True)))

    @cached_property
    def _settlement_indexes(self) -> list[_SizeClassIndex]:
        return self._build_indexes((self._table.kinds == PlaceKind.TOWN) | (self._table.kinds == PlaceKind.DISTRICT))

    @cached_property
    def _landmark_indexes(self) -> list[_SizeClassIndex]:
        return self._build_indexes(self._table.kinds == PlaceKind.LANDMARK)

    @cached_property
    def _core_landmark_indexes(self) -> list[_SizeClassIndex]:
        mask = self._table.kinds == PlaceKind.LANDMARK
        mask[mask] = self._table.arrays["landmark_cores_km"] > 0
        return self._build_indexes(mask)

    @cached_property
    def _first_landmark_row(self) -> int:
        return int(np.argmax(self._table.kinds == PlaceKind.LANDMARK))

    def _build_indexes(self, mask: BoolArray) -> list[_SizeClassIndex]:
        """Index the rows in `mask` by size class, so that small places are searched with a small radius."""
        table = self._table
        rows = np.flatnonzero(mask)
        classes = np.searchsorted(SIZE_CLASSES_KM, table.radii_km[rows])
        groups = (rows[classes == size] for size in range(len(SIZE_CLASSES_KM) + 1))
        return [
            _SizeClassIndex(
                BandIndex.from_rows(group, table.lats, table.lons), float(table.radii_km[group].max(initial=0))
            )
            for size, group in enumerate(groups)
            if len(group) or not size
        ]

    @cached_property
    def _zone_rows(self) -> dict[str, int]:
        zones = self._table.string_columns["zones"]
        return {zones[row]: row for row in range(len(zones))}


def _argmin_by_group(groups: IntArray, scores: FloatArray, group_count: int) -> IntArray:
    """Return the index of the minimum finite score in each group, or `NO_ROW`."""
    minima = np.full(group_count, np.finfo(np.float32).max, scores.dtype)
    np.minimum.at(minima, groups, scores)
    minimum_indices = np.flatnonzero(scores == minima[groups])
    indices = np.full(group_count, NO_ROW)
    indices[groups[minimum_indices]] = minimum_indices
    return indices


def _take_rows(values: IntArray, rows: IntArray) -> IntArray:
    """Return `values[rows]`, propagating `NO_ROW`."""
    return np.where(rows == NO_ROW, NO_ROW, values[rows]) if len(values) else np.full(len(rows), NO_ROW)
