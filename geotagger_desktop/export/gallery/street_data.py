"""The gallery's streets, from the installed maps.

The tiles depend only on the published positions, so neither their presence nor a gap reveals a private zone.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from geotagger_desktop.export.gallery.svg_paths import format_svg_path
from geotagger_desktop.geo.tile_archive import TileArchive
from geotagger_desktop.geo.vector_tile import GeometryType, TileFeature, decode_vector_tile
from geotagger_desktop.model.arrays import FloatArray

TILE_EXTENT = 2048
"""The side of a tile in the integer units of its path data."""
MAX_TILE_COUNTS = {12: 12, 14: 36}
"""The limit on the tiles of each zoom. Those with the most photos are kept."""
TILE_MARGIN = 0.45
"""A tile is included if a position is within this fraction of its side."""
_PARK_KINDS = frozenset({"park", "garden", "wood", "forest", "grass", "cemetery"})
_ROAD_LAYERS = {"highway": "main_roads", "major_road": "main_roads", "minor_road": "streets", "path": "paths"}


def build_street_tiles(archives: Sequence[TileArchive], positions: FloatArray) -> Iterator[dict[str, Any]]:
    """Yield the JSON data of the tiles around `positions` (N, 2; Mercator, with any multiple of 1 added to x)."""
    for zoom, max_count in MAX_TILE_COUNTS.items() if archives else ():
        side = 1 << zoom
        corners = (np.floor(positions * side + offset) for offset in product((-TILE_MARGIN, TILE_MARGIN), repeat=2))
        counts = Counter((x, y) for each in corners for x, y in each.astype(int).tolist() if 0 <= y < side)
        for (x, y), _ in counts.most_common(max_count):
            if content := next(filter(None, (archive.read_tile(zoom, x % side, y) for archive in archives)), None):
                yield {
                    "x": x,
                    "y": y,
                    "zoom": zoom,
                    "extent": TILE_EXTENT,
                    **_convert_tile(decode_vector_tile(content)),
                }


def _convert_tile(features: Sequence[TileFeature]) -> dict[str, Any]:
    layers: dict[str, str] = defaultdict(str)
    longest_segments: dict[str, tuple[float, list[float]]] = {}
    for feature in features:
        if not (layer := _get_layer(feature)):
            continue
        layers[layer] += "".join(format_svg_path(part * TILE_EXTENT) for part in feature.parts)
        if feature.layer == "roads" and (name := str(feature.properties.get("name", ""))):
            for part in feature.parts:
                segment = _find_longest_segment(part)
                longest_segments[name] = max(segment, longest_segments.get(name, segment))
    by_length = sorted(longest_segments.items(), key=lambda item: -item[1][0])
    return {"layers": layers, "labels": [(name, *anchor) for name, (_, anchor) in by_length]}


def _get_layer(feature: TileFeature) -> str | None:
    kind = feature.properties.get("kind", "")
    if feature.geometry_type is GeometryType.POLYGON:
        is_drawn = feature.layer in ("earth", "water", "buildings")
        return feature.layer if is_drawn else "parks" if kind in _PARK_KINDS else None
    is_road = feature.geometry_type is GeometryType.LINE and not feature.properties.get("is_tunnel")
    return _ROAD_LAYERS.get(kind) if is_road else None


def _find_longest_segment(line: FloatArray) -> tuple[float, list[float]]:
    """Return the length of the longest segment, and its midpoint and upright angle in radians."""
    steps = np.diff(line, axis=0, append=line[-1:])
    index = int(np.hypot(*steps.T).argmax())
    (dx, dy), (x, y) = steps[index].tolist(), (line[index] + steps[index] / 2).tolist()
    angle = (math.atan2(dy, dx) + math.pi / 2) % math.pi - math.pi / 2
    return math.hypot(dx, dy), [round(x, 4), round(y, 4), round(angle, 2)]
