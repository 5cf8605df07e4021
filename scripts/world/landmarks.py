"""Reads the model-written landmarks and validates each against the borders and the gazetteer."""

from collections import Counter
from collections.abc import Iterator
from enum import StrEnum

import numpy as np

from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.geo.place_table import NO_ROW, PlaceKind
from geotagger_desktop.geo.reverse_geocoding import compute_naming_radius_km
from geotagger_desktop.model.distance import compute_destination, compute_distance_km
from geotagger_desktop.model.names import fold_name
from scripts.world.place_record import PlaceRecord, compute_place_id
from scripts.world.sources import read_list, split_cell

EQUIVALENT_POPULATIONS = {"1": 20_000, "2": 80_000, "3": 400_000}
UNCERTAINTY_KM = {"1": 0.3, "2": 0.15, "3": 0.05}
"""Position uncertainty by fame class. A model recalls famous places more accurately."""
UNCONFIRMED_FACTOR = 3
"""The uncertainty is multiplied by this if only the country confirms the position."""
MAX_TOWN_DISTANCE_KM = 30
BORDER_KM = 3
MAX_NAMING_RADIUS_KM = 60
"""A larger circle approximates the boundary too poorly for reverse geocoding."""
AREA_KINDS = ("park", "island", "district", "canyon", "ruins")
ELONGATED_LANDMARKS = ("Grand Canal", "Amsterdam Canals", "High Line")
"""Their circles would cover much of a city, so they are not used for reverse geocoding."""


class ValidationResult(StrEnum):
    CONFIRMED = "in its country, and by its town or a place of its name"
    IN_COUNTRY = "in its country"
    FAR_FROM_TOWN = "in its country but far from its town, so given a wide radius"
    WRONG_COUNTRY = "outside its country, so left out"


def read_landmarks(gazetteer: Gazetteer, rows: list[PlaceRecord]) -> Iterator[PlaceRecord]:
    countries = {row.code: row for row in rows if row.kind is PlaceKind.COUNTRY}
    result_counts: Counter[ValidationResult] = Counter()
    seen_keys = set()
    for record in read_list("landmarks*.csv"):
        key = f"{record['country']} {fold_name(record['name'])} {fold_name(record['town'])}"
        lat, lon, size_km = (float(record[column]) for column in ("lat", "lon", "size_km"))
        result, uncertainty_km = _validate_position(gazetteer, record, lat, lon, size_km)
        result_counts[result] += 1
        if result in (ValidationResult.FAR_FROM_TOWN, ValidationResult.WRONG_COUNTRY):
            print(f"{record['name']}, {record['country']}: {result} ({uncertainty_km:.0f} km)")
        if result is ValidationResult.WRONG_COUNTRY or key in seen_keys:
            continue
        seen_keys.add(key)
        row = PlaceRecord(
            compute_place_id(key),
            PlaceKind.LANDMARK,
            record["name"],
            lat,
            lon,
            float(np.hypot(size_km, uncertainty_km)),
        )
        row.other_names, row.equivalent_population = (
            split_cell(record["other_names"]),
            EQUIVALENT_POPULATIONS[record["fame"]],
        )
        row.country = countries[record["country"]]
        _, [town], [region], _ = gazetteer.reverse_geocode_rows(lat, lon, row.radius_km)
        if region != NO_ROW and rows[region].country is row.country:
            row.region, row.town = rows[region], rows[town] if town != NO_ROW else None
        fills_circle = (size_km <= 3 or record["kind"] in AREA_KINDS) and row.name not in ELONGATED_LANDMARKS
        if fills_circle and uncertainty_km <= size_km <= MAX_NAMING_RADIUS_KM:
            row.core_km = 0.7 * size_km
        yield row
    for result, count in result_counts.most_common():
        print(f"{count} landmarks lie {result}")


def _validate_position(
    gazetteer: Gazetteer, record: dict[str, str], lat: float, lon: float, size_km: float
) -> tuple[ValidationResult, float]:
    """Return the validation result for a landmark, and its position uncertainty in kilometres."""
    ring = compute_destination(lat, lon, np.arange(0, 360, 45)[:, None], np.array([0, 0.5, 1]) * (size_km + BORDER_KM))
    country_rows = gazetteer.reverse_geocode_rows(ring[0].ravel(), ring[1].ravel()).countries
    if record["country"] not in {gazetteer.get_area_code(country) for country in country_rows[country_rows != NO_ROW]}:
        return ValidationResult.WRONG_COUNTRY, 0

    decimals = max(len(record[column].partition(".")[2]) for column in ("lat", "lon"))
    uncertainty_km = max(UNCERTAINTY_KM[record["fame"]], 30 / 10**decimals)
    town_distance_km = _compute_town_distance_km(gazetteer, record["town"], record["country"], lat, lon) - size_km
    if (
        min(
            town_distance_km,
            _compute_town_distance_km(gazetteer, record["name"], record["country"], lat, lon) - size_km,
        )
        <= 0
    ):
        return ValidationResult.CONFIRMED, uncertainty_km
    if MAX_TOWN_DISTANCE_KM < town_distance_km < np.inf:
        return ValidationResult.FAR_FROM_TOWN, min(
            town_distance_km - MAX_TOWN_DISTANCE_KM, MAX_TOWN_DISTANCE_KM
        ) + UNCONFIRMED_FACTOR * uncertainty_km
    return ValidationResult.IN_COUNTRY, UNCONFIRMED_FACTOR * uncertainty_km


def _compute_town_distance_km(gazetteer: Gazetteer, name: str, country: str, lat: float, lon: float) -> float:
    """Return the distance beyond the naming radius of the nearest town called `name` in `country`, or inf."""
    rows = [row for row in gazetteer.find_rows_by_name(fold_name(name)) if gazetteer.get_country_code(row) == country]
    towns = np.array([row for row in rows if gazetteer.kinds[row] >= PlaceKind.TOWN], int)
    distances_km = compute_distance_km(
        lat, lon, gazetteer.lats[towns], gazetteer.lons[towns]
    ) - compute_naming_radius_km(gazetteer.radii_km[towns])
    return float(distances_km.min(initial=np.inf))
