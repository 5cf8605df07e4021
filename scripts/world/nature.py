"""Reads islands, mountain ranges, deserts, lakes and seas from Natural Earth."""

from collections.abc import Iterator

import numpy as np
import shapely

from geotagger_desktop.geo.place_table import PlaceKind
from geotagger_desktop.model.distance import compute_distance_km
from scripts.world.areas import LANGUAGES
from scripts.world.place_record import PlaceRecord, compute_place_id
from scripts.world.sources import Sources

KINDS_BY_FILE = {
    "10m_geography_regions_polys": PlaceKind.NATURE,
    "10m_geography_marine_polys": PlaceKind.WATER,
    "10m_lakes": PlaceKind.WATER,
}
EXCLUDED_CLASSES = ("Continent", "Dragons-be-here", "Lake")


def read_nature(sources: Sources) -> Iterator[PlaceRecord]:
    seen_keys = set()
    for name, kind in KINDS_BY_FILE.items():
        for record, shape in sources.read_natural_earth(name):
            english_name = record["name"] if record["featurecla"] == "ocean" else record["name_en"]
            if not english_name or (kind is PlaceKind.NATURE and record["featurecla"] in EXCLUDED_CLASSES):
                continue
            if (key := f"{name} {record['ne_id']}") in seen_keys:
                continue
            seen_keys.add(key)
            largest = max(shapely.get_parts(shape), key=lambda part: part.area)
            lon, lat = shapely.get_coordinates(shapely.maximum_inscribed_circle(largest.buffer(0)))[0]
            lons, lats = shapely.get_coordinates(shape).T
            radius_km = 0.8 * float(np.quantile(compute_distance_km(lat, lon, lats, lons), 0.8))
            other_names = [record["name"], *(record[f"name_{language}"] for language in LANGUAGES[:7])]
            english_name = english_name.title() if english_name.isupper() else english_name
            row = PlaceRecord(
                compute_place_id(key),
                kind,
                english_name,
                lat,
                lon,
                max(1.0, radius_km),
                other_names=[*filter(None, other_names)],
            )
            row.equivalent_population = min(300 * radius_km, 100_000)
            yield row
