"""Measures the agreement of reverse geocoding with photographers' tags, and its accuracy for border towns."""

import argparse
import csv
import gzip
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.geo.place_table import PlaceKind
from geotagger_desktop.model.distance import EARTH_RADIUS_KM, compute_distance_km, to_unit_vectors
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.packs.world import open_world_pack

TAGGED_TOWN_KM = 15
BORDER_KM = 5


def read_tagged_photos(paths: list[Path]) -> Iterator[tuple[float, float, list[str]]]:
    """Yield (lat, lon, tags) for one photo per owner and 0.1° cell, because tags are often applied in bulk."""
    seen_keys = set()
    for path in paths:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
            for row in csv.DictReader(file):
                lat, lon = float(row["lat"]), float(row["lon"])
                if (key := (row.get("owner"), round(lat, 1), round(lon, 1))) not in seen_keys:
                    seen_keys.add(key)
                    yield lat, lon, row["tags"].split("|")


def compare_with_tags(
    gazetteer: Gazetteer, tagged_photos: list[tuple[float, float, list[str]]], mismatch_count: int
) -> None:
    """Print the agreement with the tags. A tag names a town if a town of that name is within `TAGGED_TOWN_KM`."""
    lats, lons, tags = zip(*tagged_photos, strict=True)
    place_rows = gazetteer.reverse_geocode_rows(lats, lons)
    settlement_rows = np.flatnonzero(np.isin(gazetteer.kinds, (PlaceKind.TOWN, PlaceKind.DISTRICT)))
    tree = KDTree(to_unit_vectors(gazetteer.lats[settlement_rows], gazetteer.lons[settlement_rows]))
    nearest = settlement_rows[tree.query(to_unit_vectors(lats, lons))[1]]
    towns, countries, mismatches = [], [], Counter()
    for index, words in enumerate(tags):
        matches = [gazetteer.match_name(fold_name(word)) for word in words if len(word) > 3]
        rows = np.concatenate([np.empty(0, int), *(match_rows for match_rows, _ in matches)])
        nearby_rows = rows[
            compute_distance_km(lats[index], lons[index], gazetteer.lats[rows], gazetteer.lons[rows]) < TAGGED_TOWN_KM
        ]
        if (gazetteer.kinds[nearby_rows] == PlaceKind.TOWN).any():
            towns.append((place_rows.towns[index] in rows, nearest[index] in rows))
            if not towns[-1][0]:
                actual = gazetteer.names[place_rows.towns[index]] if place_rows.towns[index] >= 0 else "no town"
                mismatches[
                    f"{gazetteer.names[nearby_rows[gazetteer.kinds[nearby_rows] == PlaceKind.TOWN][0]]} as {actual}"
                ] += 1
        if tagged_countries := {
            row
            for match_rows, is_primary in matches
            for row in match_rows[is_primary]
            if gazetteer.kinds[row] == PlaceKind.COUNTRY
        }:
            countries.append(place_rows.countries[index] in tagged_countries)
    actual, baseline = np.mean(towns, axis=0)
    print(f"  town: {actual:.1%} of {len(towns):,}; the nearest town: {baseline:.1%}")
    print(f"  country: {np.mean(countries):.1%} of {len(countries):,}")
    for mismatch, count in mismatches.most_common(mismatch_count):
        print(f"    {count} {mismatch}")


def check_border_towns(gazetteer: Gazetteer) -> None:
    town_rows = np.flatnonzero(gazetteer.kinds == PlaceKind.TOWN)
    vectors = to_unit_vectors(gazetteer.lats[town_rows], gazetteer.lons[town_rows]) * EARTH_RADIUS_KM
    pairs = town_rows[KDTree(vectors).query_pairs(BORDER_KM, output_type="ndarray")]
    rows = np.unique(pairs[np.not_equal(*gazetteer.country_rows[pairs].T)])
    is_correct = (
        gazetteer.reverse_geocode_rows(gazetteer.lats[rows], gazetteer.lons[rows]).countries
        == gazetteer.country_rows[rows]
    )
    print(
        f"Towns within {BORDER_KM} km of a foreign one: {is_correct.mean():.1%} of {len(rows):,} get their own country"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that contains keywords.csv, flickr/ and community/")
    parser.add_argument("--misses", type=int, default=0, help="the number of most frequent mismatches to list")
    options, gazetteer = parser.parse_args(), open_world_pack().gazetteer
    for name, paths in {
        "Worldwide": [options.data / "keywords.csv", options.data / "flickr/manifest.csv"],
        "Community": sorted((options.data / "community").glob("*.csv.gz")),
    }.items():
        print(name)
        compare_with_tags(gazetteer, list(read_tagged_photos(paths)), options.misses)
    check_border_towns(gazetteer)


if __name__ == "__main__":
    main()
