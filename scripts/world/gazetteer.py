"""Builds the world pack's gazetteer."""

import re
from collections.abc import Iterator

import numpy as np

from geotagger_desktop.geo.band_index import compute_band_keys
from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.geo.place_table import NO_ROW, PlaceKind
from geotagger_desktop.geo.time_zones import get_time_zone_names
from geotagger_desktop.model.arrays import IntArray
from geotagger_desktop.model.distance import KM_PER_DEGREE, compute_distance_km
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.packs.columns import StringTable
from geotagger_desktop.packs.format import Column, PackMetadata, write_pack
from scripts.world import geonames
from scripts.world.areas import rasterize_areas
from scripts.world.landmarks import read_landmarks
from scripts.world.nature import read_nature
from scripts.world.place_record import PlaceRecord
from scripts.world.sources import GEOCLIP_CREDIT, GEONAMES_CREDIT, NATURAL_EARTH_CREDIT, RESOURCES, Sources

PEOPLE_PER_PHOTO = 10_000
"""The number of inhabitants that add as much importance as one sample photo."""
KIND_WEIGHTS = {PlaceKind.COUNTRY: 0.3, PlaceKind.REGION: 0.15, PlaceKind.DISTRICT: 0.5}
"""Importance factors that rank a city above a region, and a town above a district, of the same name."""
ABBREVIATIONS = (
    (re.compile(r"^Sainte?[ -]"), "St "),
    (re.compile(r"^St\.? "), "Saint "),
    (re.compile(r"^Mount "), "Mt "),
    (re.compile(r"^Fort "), "Ft "),
    (re.compile(r"^The "), ""),
)


def build_part(sources: Sources) -> None:
    countries = geonames.read_countries(sources)
    regions = geonames.read_regions(sources, countries)
    towns = geonames.read_towns(sources, countries, regions)
    lats, lons = np.array([(town.lat, town.lon) for town in towns]).T
    zones = geonames.find_zone_countries(towns, get_time_zone_names(lats, lons), countries)
    towns = [
        towns[index] for index in np.argsort(compute_band_keys(lats.astype("f4"), lons.astype("f4")), kind="stable")
    ]
    populated_regions = {town.region for town in towns}
    areas = [*countries.values(), *(region for region in regions.values() if region in populated_regions)]
    area_columns = _encode_area_runs(rasterize_areas(sources, areas, regions, towns)) | _create_zone_columns(
        zones, areas
    )

    rows = [*areas, *towns]
    columns = area_columns | _create_row_columns(rows)
    base_gazetteer = Gazetteer(columns, columns)
    landmarks = list(read_landmarks(base_gazetteer, rows))
    rows += [*landmarks, *_assign_areas(list(read_nature(sources)), landmarks, base_gazetteer, rows)]
    _count_photos(sources, base_gazetteer, rows)
    if len({row.id for row in rows}) < len(rows):
        raise ValueError("the gazetteer has duplicate place ids")
    credits = (
        GEONAMES_CREDIT,
        NATURAL_EARTH_CREDIT,
        GEOCLIP_CREDIT,
        "Country names: Unicode CLDR",
        "Landmarks: model-written",
    )
    metadata = PackMetadata(kind="world", name="gazetteer", licence="CC-BY-4.0", credits=credits)
    write_pack(RESOURCES / "world" / "gazetteer", metadata, area_columns | _create_row_columns(rows))


def _assign_areas(
    nature: list[PlaceRecord], landmarks: list[PlaceRecord], gazetteer: Gazetteer, rows: list[PlaceRecord]
) -> Iterator[PlaceRecord]:
    """Yield the `nature` rows with their region and country set, skipping duplicates of landmarks and areas."""
    landmarks_by_name = {fold_name(name): row for row in landmarks for name in (row.name, *row.other_names)}
    place_rows = gazetteer.reverse_geocode_rows(*np.array([(row.lat, row.lon, row.radius_km) for row in nature]).T)
    for row, region, country in zip(nature, place_rows.regions, place_rows.countries, strict=True):
        same_name_rows = [rows[index] for index in gazetteer.find_rows_by_name(fold_name(row.name))]
        duplicates = [
            landmarks_by_name.get(fold_name(row.name)),
            *(duplicate for duplicate in same_name_rows if duplicate.kind <= PlaceKind.REGION),
        ]
        if not any(
            duplicate
            and compute_distance_km(row.lat, row.lon, duplicate.lat, duplicate.lon)
            < row.radius_km + duplicate.radius_km
            for duplicate in duplicates
        ):
            row.region, row.country = (rows[area] if area != NO_ROW else None for area in (region, country))
            yield row


def _count_photos(sources: Sources, gazetteer: Gazetteer, rows: list[PlaceRecord]) -> None:
    lats, lons = sources.read_photo_positions()
    place_rows = np.concatenate(gazetteer.reverse_geocode_rows(lats, lons))
    for index, count in zip(*np.unique(place_rows[place_rows != NO_ROW], return_counts=True), strict=True):
        rows[index].photo_count = count
    for row in rows:
        if row.kind >= PlaceKind.DISTRICT:
            band = np.flatnonzero(np.abs(lats - row.lat) < row.radius_km / KM_PER_DEGREE)
            row.photo_count = int(
                (compute_distance_km(row.lat, row.lon, lats[band], lons[band]) <= row.radius_km).sum()
            )


def _compute_importance(row: PlaceRecord) -> float:
    # The circle of a large natural feature contains unrelated photos, so its count is capped.
    photo_count = min(row.photo_count, 15) if row.kind >= PlaceKind.LANDMARK else row.photo_count
    equivalent_population = max(row.population, row.equivalent_population, 300) + PEOPLE_PER_PHOTO * max(
        0, photo_count - 0.7
    )
    return np.log10(equivalent_population * KIND_WEIGHTS.get(row.kind, 1))


def _create_row_columns(rows: list[PlaceRecord]) -> dict[str, Column]:
    row_indices = {row: index for index, row in enumerate(rows)}
    importance = [_compute_importance(row) for row in rows]
    # An entry is the row index shifted left by one, with the low bit set for a primary name.
    spellings = sorted(
        (key, -importance[index], 2 * index + is_primary)
        for index, row in enumerate(rows)
        for key, is_primary in _get_name_keys(row).items()
    )
    return {
        "ids": np.array([row.id for row in rows], np.uint32),
        "kinds": np.array([row.kind for row in rows], np.int8),
        "lats": np.array([row.lat for row in rows], np.float32),
        "lons": np.array([row.lon for row in rows], np.float32),
        "radii_km": np.array([row.radius_km for row in rows], np.float16),
        "populations": np.array([row.population for row in rows], np.int32),
        "photos": np.array([row.photo_count for row in rows], np.float16),
        "fame": np.array(importance, np.float16),
        "towns": np.array([row_indices.get(row.town, NO_ROW) for row in rows], np.int32),
        "regions": np.array([row_indices.get(row.region, NO_ROW) for row in rows], np.int16),
        "countries": np.array([row_indices.get(row.country, NO_ROW) for row in rows], np.int16),
        "landmark_cores_km": np.array([row.core_km for row in rows if row.kind is PlaceKind.LANDMARK], np.float32),
        "names": StringTable.from_strings(row.name for row in rows),
        "codes": StringTable.from_strings(row.code for row in rows if row.kind <= PlaceKind.REGION),
        "spellings": StringTable.from_strings(key for key, _, _ in spellings),
        "spelling_entries": np.array([entry for _, _, entry in spellings], np.int32),
    }


def _get_name_keys(row: PlaceRecord) -> dict[str, bool]:
    primary_names = [
        row.name,
        *row.primary_aliases,
        *(pattern.sub(abbreviation, row.name) for pattern, abbreviation in ABBREVIATIONS if pattern.match(row.name)),
    ]
    keys = dict.fromkeys(map(fold_name, row.other_names), False) | dict.fromkeys(map(fold_name, primary_names), True)
    return {key: is_primary for key, is_primary in keys.items() if key}


def _encode_area_runs(raster: IntArray) -> dict[str, Column]:
    cells = raster.ravel()
    starts = np.r_[0, np.flatnonzero(cells[1:] != cells[:-1]) + 1]
    return {"area_run_starts": starts.astype(np.int32), "area_runs": cells[starts]}


def _create_zone_columns(zones: dict[str, list[PlaceRecord]], areas: list[PlaceRecord]) -> dict[str, Column]:
    pairs = [[*map(areas.index, zones[zone]), NO_ROW][:2] for zone in sorted(zones)]
    return {"zones": StringTable.from_strings(sorted(zones)), "zone_countries": np.array(pairs, np.int16)}
