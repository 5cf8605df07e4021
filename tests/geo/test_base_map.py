import numpy as np
import pytest
import shapely

from geotagger_desktop.geo.base_map import MapLayer
from geotagger_desktop.geo.mercator import project_to_mercator
from geotagger_desktop.geo.polylines import BoundingBox


def create_box(lat, lon, zoom):
    """Return a box of 256 pixels around the position at `zoom`, and the size of one pixel."""
    x, y = project_to_mercator(lat, lon)
    return BoundingBox(x, y, x, y).expand(2.0 ** -(zoom + 1)), 2.0 ** -(zoom + 8)


def is_in_layer(world, layer, lat, lon, zoom):
    rings = world.base_map.get_shapes(layer, *create_box(lat, lon, zoom))
    return (
        sum(
            len(ring) > 2 and shapely.contains_xy(shapely.Polygon(ring), *project_to_mercator(lat, lon))
            for ring in rings
        )
        % 2
    )


@pytest.mark.parametrize("zoom", [2, 5, 7, 10, 18])
def test_land_and_lake_polygons_contain_known_points_at_each_zoom(world, zoom):
    assert is_in_layer(world, MapLayer.LAND, 46.9, 2.3, zoom)
    assert is_in_layer(world, MapLayer.LAND, -25.3, 131.0, zoom)
    assert is_in_layer(world, MapLayer.LAND, 67.1, -179.99, zoom)
    assert not is_in_layer(world, MapLayer.LAND, 39.9, 6.1, zoom)
    assert is_in_layer(world, MapLayer.LAKES, -1.1, 33.0, zoom)
    assert not is_in_layer(world, MapLayer.LAKES, 46.9, 2.3, zoom)


def test_harbor_polygons_exclude_the_shore(world):
    assert is_in_layer(world, MapLayer.LAND, 40.6892, -74.0450, 14)
    assert not is_in_layer(world, MapLayer.LAND, 40.6892, -74.0400, 14)
    assert is_in_layer(world, MapLayer.INLETS, -33.8530, 151.2250, 14)
    assert not any(is_in_layer(world, layer, -33.8640, 151.2100, 14) for layer in (MapLayer.INLETS, MapLayer.LAKES))


def test_shapes_are_clipped_to_box_across_date_line(world):
    box, pixel_size = create_box(-16.6, 180, 7)
    points = np.concatenate(world.base_map.get_shapes(MapLayer.LAND, box, pixel_size))
    assert box.left - 1e-9 <= points[:, 0].min() < 1 < points[:, 0].max() <= box.right + 1e-9


def test_border_layer_follows_the_rhine(world):
    lines = shapely.MultiLineString(world.base_map.get_shapes(MapLayer.BORDERS, *create_box(48.57, 7.8, 9)))
    assert lines.distance(shapely.Point(project_to_mercator(48.57, 7.8))) * 26_500 < 3


def test_relief_variance_is_higher_in_mountains(world):
    alps, plain = (
        np.asarray(world.base_map.render_relief(create_box(*point, 7)[0], 64))[..., 1]
        for point in ((46.4, 9), (53, 10))
    )
    assert alps.std() > 3 * plain.std()


@pytest.fixture
def parts(world):
    return [world.get_part(path.name) for path in world.path.iterdir() if path.is_dir()]


def test_world_pack_parts_pass_verification(parts):
    for part in parts:
        part.verify_checksums()
    assert {"gazetteer", "base_map"} <= {part.metadata.name for part in parts}


def test_world_pack_parts_have_credits(parts):
    assert all(part.metadata.credits for part in parts)


def test_world_pack_is_within_size_limit(world):
    assert sum(path.stat().st_size for path in world.path.rglob("*.*")) <= 95_000_000
