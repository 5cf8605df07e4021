"""Reads the geotagged articles of English Wikipedia from the tables of github.com/Zulko/landnotes (commit fecbd6f)."""

import gzip
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from geotagger_desktop.model.distance import KM_PER_DEGREE
from geotagger_desktop.model.location import Point

_BASE_32_DIGITS = str.maketrans("0123456789bcdefghjkmnpqrstuvwxyz", "0123456789abcdefghijklmnopqrstuv")
_QUALIFIER = re.compile(r" \(.*|, .*")
GEOHASH_ERROR_DEGREES = 0.00018
MAX_UNCATEGORIZED_POINTS = 3
MAX_POINTS = 40


class Article(NamedTuple):
    title: str
    byte_count: int
    category: str
    geohashes: list[str]
    """The article's own coordinates. If some have a category, only those."""

    @property
    def name(self) -> str:
        """The title without its disambiguation."""
        return _QUALIFIER.sub("", self.title)

    def compute_position(self) -> tuple[Point, float]:
        """Return the medoid of the coordinates, and the distance in kilometres from it to the farthest one."""
        points = list(map(decode_geohash, self.geohashes[:MAX_POINTS]))
        if len(points) == 1:
            return points[0], 0
        medoid = min(points, key=lambda point: sum(compute_flat_distance_km(point, other) for other in points))
        return medoid, max(compute_flat_distance_km(medoid, point) for point in points)


def read_articles(directory: Path) -> Iterator[Article]:
    """Yield the articles about one location. Named coordinates are list items, and are skipped."""
    if not (paths := sorted(directory.glob("*.csv.gz"))):
        raise FileNotFoundError(f"{directory} has no *.csv.gz files; see docs/credits.md")
    records: defaultdict[str, list[tuple[str, str, str]]] = defaultdict(list)
    for path in paths:
        for line in gzip.decompress(path.read_bytes()).decode().split("\n")[1:]:
            if len(cells := line.rstrip("\r").split("\t")) == 5:
                geohash, title, name, byte_count, category = cells
                if not name or name == title.replace("_", " "):
                    records[title].append((geohash, byte_count, category))
    for title, rows in records.items():
        categorized_rows = [row for row in rows if row[2]]
        if (categorized_rows or len(rows) <= MAX_UNCATEGORIZED_POINTS) and rows[0][1].isdigit():
            selected = categorized_rows or rows
            yield Article(title.replace("_", " "), int(rows[0][1]), selected[0][2], [row[0] for row in selected])


def decode_geohash(geohash: str) -> Point:
    """Return the center of the cell."""
    bits = f"{int(geohash.translate(_BASE_32_DIGITS), 32):0{5 * len(geohash)}b}"
    lon_bits, lat_bits = bits[::2], bits[1::2]
    return Point(
        (int(lat_bits, 2) + 0.5) / 2 ** len(lat_bits) * 180 - 90,
        (int(lon_bits, 2) + 0.5) / 2 ** len(lon_bits) * 360 - 180,
    )


def is_rounded(point: Point) -> bool:
    """Return True if both coordinates are whole arc minutes or have two decimals, so may be a kilometre off."""
    return any(
        all(abs(math.remainder(value, step)) <= GEOHASH_ERROR_DEGREES for value in point) for step in (1 / 60, 0.01)
    )


def compute_flat_distance_km(first: Point, second: Point) -> float:
    """Return the equirectangular distance. For single points it is much faster than the vectorized great circle."""
    east = math.remainder(first.lon - second.lon, 360) * math.cos(math.radians(first.lat))
    return math.hypot(first.lat - second.lat, east) * KM_PER_DEGREE
