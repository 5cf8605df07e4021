"""Measures the place search per keystroke, and the agreement of sublocations with photographers' tags."""

import argparse
import csv
import gzip
import time
from pathlib import Path

import numpy as np

from geotagger_desktop.geo.name_terms import GENERIC_TERMS, split_terms
from geotagger_desktop.geo.place_search import PlaceSearch
from geotagger_desktop.geo.place_table import NO_ROW
from geotagger_desktop.geo.sight_table import SightRole
from geotagger_desktop.model.location import Point
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.packs.world import WorldPack, open_world_pack

SAMPLE_SIZE = 40
MIN_IMPORTANCE = 4.0


def measure_search(world: WorldPack) -> None:
    """Type the names of sampled sights letter by letter, and once more with their third letter missing."""
    search, sights = PlaceSearch(world.gazetteer, world.sights), world.sights
    rows = np.flatnonzero((sights.roles != SightRole.ALIAS) & (sights.importance >= MIN_IMPORTANCE))
    names = [sights.names[row] for row in np.random.default_rng(0).choice(rows, SAMPLE_SIZE)]
    durations_ms = []
    for text in (name[: index + 1] for name in names for index in range(len(name))):
        start_time = time.thread_time()
        search.search_places(text, 6, Point(48, 2))
        durations_ms.append(1000 * (time.thread_time() - start_time))
    median, p95, maximum = np.percentile(durations_ms, (50, 95, 100))
    print(f"{len(durations_ms)} keystrokes: median {median:.1f} ms, 95% {p95:.1f} ms, maximum {maximum:.1f} ms of CPU")
    hit_count = sum(name in [place.name for place in search.search_places(name[:2] + name[3:], 6)] for name in names)
    print(f"With a typing error, {hit_count} of {len(names)} are among the first six results")


def measure_sublocations(world: WorldPack, paths: list[Path]) -> None:
    """Count the pairs of owner and sight in which some photo's tags contain a specific term of the sight's name."""
    records = []
    for path in paths:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
            records += [(row.get("owner"), row["lat"], row["lon"], row["tags"]) for row in csv.DictReader(file)]
    lats, lons = np.array([record[1:3] for record in records], float).T
    rows = world.sights.find_sublocation_rows(lats, lons, np.zeros(len(lats)))
    agreements: dict[tuple[str | None, int], bool] = {}
    for index in np.flatnonzero(rows != NO_ROW):
        (owner, _, _, tags), row = records[index], rows[index]
        town_terms = split_terms(world.gazetteer.names[world.sights.parent_rows[row]])
        terms = set(split_terms(world.sights.names[row])).difference(GENERIC_TERMS, town_terms)
        is_tagged = any(len(term) > 3 and term in fold_name(tags) for term in terms)
        agreements[owner, row] = agreements.get((owner, row), False) or is_tagged
    print(f"{np.mean(rows != NO_ROW):.1%} of {len(rows):,} photos are at a sight")
    print(f"The tags name it for {np.mean(list(agreements.values())):.0%} of {len(agreements):,} owners and sights")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that contains community/")
    options, world = parser.parse_args(), open_world_pack()
    measure_search(world)
    measure_sublocations(world, sorted((options.data / "community").glob("*.csv*")))


if __name__ == "__main__":
    main()
