"""Rasterizes regions and countries, and derives their centers, radii and alternate names."""

from collections import Counter, defaultdict
from typing import Any

import cv2
import numpy as np
import shapely
from scipy.spatial import KDTree

from geotagger_desktop.geo.reverse_geocoding import AREA_CELLS_PER_DEGREE
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.distance import compute_distance_km, from_unit_vectors, to_unit_vectors
from scripts.world.place_record import PlaceRecord
from scripts.world.sources import Sources, split_cell

MIN_VOTE_FRACTION = 0.75
"""The fraction of its towns that must agree for a polygon to be one region. Others are split by nearest town."""
COASTAL_CELLS = 8
POSTAL_CODE_COUNTRIES = ("US", "CA", "AU", "BR")
LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl", "pl", "sv", "ru", "ja", "zh", "ko", "el", "tr"]


def rasterize_areas(
    sources: Sources, areas: list[PlaceRecord], regions: dict[str, PlaceRecord], towns: list[PlaceRecord]
) -> IntArray:
    """Return a raster of indices into `areas`, with rows from south to north and -1 for sea.

    It also sets the areas' centers, radii and alternate names.
    """
    area_indices = {area: area_index for area_index, area in enumerate(areas)}
    countries = {area.code: area for area in areas if area.country is area}
    points = np.array([(town.lon, town.lat) for town in towns])
    town_tree = shapely.STRtree(shapely.points(points))
    raster = np.full((180 * AREA_CELLS_PER_DEGREE, 360 * AREA_CELLS_PER_DEGREE), -1, np.int16)
    records_by_area = defaultdict(list)
    for record, shape in sources.read_natural_earth("10m_admin_1_states_provinces_lakes"):
        town_indices = town_tree.query(shape, "contains")
        votes = Counter(towns[town].region or towns[town].country for town in town_indices)
        rows, columns = _rasterize_shape(shape)
        coded_region = regions.get(record["gn_a1_code"])
        area, count = votes.most_common(1)[0] if votes else (coded_region or countries.get(record["iso_a2"]), 0)
        if count < MIN_VOTE_FRACTION * len(town_indices):
            cells = np.stack([columns, rows], axis=1) / AREA_CELLS_PER_DEGREE - (180, 90)
            cell_areas = np.array([area_indices[towns[town].region or towns[town].country] for town in town_indices])
            raster[rows, columns] = cell_areas[KDTree(points[town_indices]).query(cells)[1]]
        elif area in area_indices:
            raster[rows, columns] = area_indices[area]
            records_by_area[area].append(record)
    for area, records in records_by_area.items():
        if len(records) == 1 and area.region and regions.get(records[0]["gn_a1_code"]) is area:
            _add_names(area, records[0])
    _measure_areas(sources, areas, towns, raster)
    for _ in range(COASTAL_CELLS):
        raster = np.where(raster < 0, cv2.dilate(raster, np.ones((3, 3))), raster)
    return raster


def _rasterize_shape(shape: shapely.Geometry) -> tuple[IntArray, IntArray]:
    parts = []
    for polygon in shapely.get_parts(shape):
        rings = [
            np.add(shapely.get_coordinates(ring), (180, 90)) * AREA_CELLS_PER_DEGREE
            for ring in shapely.get_rings(polygon)
        ]
        corner = np.floor(rings[0].min(axis=0)).astype(int)
        mask = np.zeros((np.ceil(rings[0].max(axis=0)).astype(int) - corner + 1)[::-1], np.uint8)
        cv2.fillPoly(mask, [np.round((ring - corner - 0.5) * 16).astype(np.int32) for ring in rings], 1, shift=4)
        parts.append(np.argwhere(mask) + corner[::-1])
    rows, columns = np.concatenate(parts).T
    return rows.clip(0, 180 * AREA_CELLS_PER_DEGREE - 1), columns % (360 * AREA_CELLS_PER_DEGREE)


def _add_names(region: PlaceRecord, record: dict[str, Any]) -> None:
    names = [record["name"], *split_cell(record["name_local"]), *(record[f"name_{language}"] for language in LANGUAGES)]
    region.other_names += filter(None, names)
    if region.country.code in POSTAL_CODE_COUNTRIES:
        region.code = record["iso_3166_2"][3:]


def _measure_areas(sources: Sources, areas: list[PlaceRecord], towns: list[PlaceRecord], raster: IntArray) -> None:
    """Set each area's center to a point inside it, and its radius to cover 80% of its land."""
    step = 2
    rows, columns = np.nonzero(raster[::step, ::step] >= 0)
    cell_areas = raster[::step, ::step][rows, columns]
    cells = (np.stack([rows, columns], axis=1) * step + 0.5) / AREA_CELLS_PER_DEGREE - (90, 180)
    order = np.argsort(cell_areas, kind="stable")
    land_by_area = defaultdict(list)
    for area, land_cells in zip(
        areas, np.split(cells[order], np.searchsorted(cell_areas[order], range(1, len(areas)))), strict=True
    ):
        for parent in {area, area.country}:
            land_by_area[parent].append(land_cells)
    town_points = defaultdict(list)
    for town in towns:
        town_points[town.region].append((town.lat, town.lon))
        town_points[town.country].append((town.lat, town.lon))
        if town.region and town.town is town:
            town.region.population += town.population
    label_points = {
        record["iso_a2_eh"]: (record["label_y"], record["label_x"])
        for record, _ in sorted(sources.read_natural_earth("10m_admin_0_countries"), key=lambda item: item[1].area)
    }
    for area in areas:
        land_cells, area_towns = np.concatenate(land_by_area[area]), np.reshape(town_points[area], (-1, 2))
        if len(land_cells) >= 40 or len(area_towns):
            area.lat, area.lon = _find_central_point(land_cells if len(land_cells) >= 40 else area_towns)
        else:
            area.lat, area.lon = (
                _find_central_point(land_cells) if len(land_cells) else label_points.get(area.code, (0, 0))
            )
        samples = (
            land_cells if len(land_cells) >= 40 else np.concatenate([land_cells, area_towns, [(area.lat, area.lon)]])
        )
        distances_km = compute_distance_km(area.lat, area.lon, *samples.T)
        area.radius_km = max(
            1.0, np.quantile(distances_km, 0.8, weights=np.cos(np.radians(samples[:, 0])), method="inverted_cdf")
        )


def _find_central_point(samples: FloatArray) -> FloatArray:
    """Return the most central of the (n, 2) `samples`. Two rounds keep it off the edge of a curved area."""
    for _ in range(2):
        distances_km = compute_distance_km(*from_unit_vectors(to_unit_vectors(*samples.T).sum(axis=0)), *samples.T)
        samples = samples[np.argsort(distances_km)[: max(1, len(samples) // 10)]]
    return samples[0]
