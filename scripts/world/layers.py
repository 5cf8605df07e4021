"""Reads the base map's layers at full resolution, each with the first level of detail that includes it."""

from collections.abc import Iterator

import numpy as np
import shapely

from geotagger_desktop.geo.base_map import MapLayer
from geotagger_desktop.geo.mercator import project_to_mercator
from geotagger_desktop.geo.polylines import Polylines
from scripts.world.sources import Sources
from scripts.world.waters import Shapes, read_waters

RANK_ZOOMS = (3.5, 5.5, 7.2)
"""For each level, the highest Natural Earth `min_zoom` that it includes. The last level includes all."""
MAIN_ROADS = ("Major Highway", "Beltway")
ROADS = ("Secondary Highway", "Road", "Unknown", "Bypass")


def read_layers(sources: Sources) -> Iterator[tuple[MapLayer, int, Polylines]]:
    waters = read_waters(sources)
    yield MapLayer.LAND, 0, _project_rings(waters.land)
    yield MapLayer.INLETS, 0, _project_rings(waters.inlets)
    yield MapLayer.LAKES, 0, _project_rings(waters.lakes)
    yield MapLayer.WIDE_RIVERS, 3, _project_rings(waters.rivers)
    yield MapLayer.URBAN_AREAS, 1, _project_rings([shape for _, shape in sources.read_natural_earth("10m_urban_areas")])
    yield (
        MapLayer.BORDERS,
        0,
        _project_lines([shape for _, shape in sources.read_natural_earth("10m_admin_0_boundary_lines_land")]),
    )
    roads, rivers = (list(sources.read_natural_earth(name)) for name in ("10m_roads", "10m_rivers_lake_centerlines"))
    yield MapLayer.MAIN_ROADS, 2, _project_lines([shape for record, shape in roads if record["type"] in MAIN_ROADS])
    for layer, first_level, ranked in (
        (
            MapLayer.RIVERS,
            0,
            [(record["min_zoom"], shape) for record, shape in rivers if record["featurecla"] == "River"],
        ),
        (MapLayer.ROADS, 2, [(record["min_zoom"], shape) for record, shape in roads if record["type"] in ROADS]),
        (MapLayer.REGION_BORDERS, 1, _find_region_borders(sources)),
    ):
        zooms, shapes = map(np.array, zip(*ranked, strict=True))
        levels = np.searchsorted(RANK_ZOOMS, zooms.astype(float)).clip(first_level)
        for level in np.unique(levels).tolist():
            yield layer, level, _project_lines(shapes[levels == level])


def _find_region_borders(sources: Sources) -> Iterator[tuple[float, shapely.Geometry]]:
    """Return (minimum zoom, line) for each edge that two regions of one country share."""
    edges, zooms = [], []
    for record, shape in sources.read_natural_earth("10m_admin_1_states_provinces_lakes"):
        country = int.from_bytes(record["adm0_a3"].encode())
        for ring in map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(shape))):
            ends = np.sort(np.c_[ring[:-1] @ (1, 1j), ring[1:] @ (1, 1j)].round(6), axis=1)
            edges.append(np.c_[ends.view(float), np.full(len(ends), country)])
            zooms.append(np.full(len(ends), record["min_zoom"]))
    unique_edges, first_indices, counts = np.unique(
        np.concatenate(edges), axis=0, return_index=True, return_counts=True
    )
    lines = shapely.linestrings(unique_edges[counts > 1, :4].reshape(-1, 2, 2))
    return zip(np.concatenate(zooms)[first_indices[counts > 1]], lines, strict=True)


def _project_rings(shapes: Shapes | list[shapely.Geometry]) -> Polylines:
    # A consistent winding order prevents hairline gaps between tiles.
    closed = _project_shapes(shapely.get_rings(shapely.orient_polygons(shapely.get_parts(shapes))))
    return closed.select_points(~np.roll(closed.is_start, -1))


def _project_lines(shapes: Shapes | list[shapely.Geometry]) -> Polylines:
    return _project_shapes(shapely.get_parts(shapely.line_merge(shapely.multilinestrings(shapely.get_parts(shapes)))))


def _project_shapes(shapes: Shapes) -> Polylines:
    points, shape_indices = shapely.get_coordinates(shapes, return_index=True)
    return Polylines(project_to_mercator(points[:, 1], points[:, 0]), np.diff(shape_indices, prepend=-1) > 0)
