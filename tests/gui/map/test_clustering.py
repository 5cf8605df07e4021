import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geotagger_desktop.geo.mercator import project_to_mercator
from geotagger_desktop.gui.map.clustering import MARKER_SPACING, Clusters, Pins
from geotagger_desktop.gui.map.viewport import TILE_SIZE, Viewport
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.location import Point

points = st.builds(Point, st.floats(-60, 60), st.floats(-180, 180))
VIEWPORT = Viewport(width=900, height=700)


def create_viewport(point, zoom):
    x, y = project_to_mercator(*point).tolist()
    return VIEWPORT.replace_clamped(x=x, y=y, zoom=zoom)


@given(points, st.floats(5, 19), st.floats(5, 19), st.integers(0, 900), st.integers(0, 700), st.floats(0, 1))
def test_zoom_animation_keeps_anchor_pixel_fixed(center, start_zoom, end_zoom, x, y, fraction):
    start = create_viewport(center, start_zoom)
    intermediate = start.interpolate_to(start.zoom_at(end_zoom, x, y), fraction)
    assert intermediate.point_to_pixel(start.pixel_to_point(x, y)) == pytest.approx((x, y), abs=0.5)


@given(st.lists(points, min_size=1, max_size=8))
def test_fit_points_contains_all_points(positions):
    viewport = VIEWPORT.fit_points(project_to_mercator(*np.transpose(positions)), 16)
    assert all(viewport.bounds.contains(position) for position in positions)


def test_fit_points_uses_narrowest_span_across_date_line():
    viewport = VIEWPORT.fit_points(project_to_mercator([-17.7, -13.8], [177.4, -171.8]), 16)
    assert compute_distance_km(*viewport.center, -15.7, -177.2) < 100
    assert viewport.bounds.west > viewport.bounds.east


@given(st.integers(0, 2**32), st.floats(2, 19), st.sampled_from([0.0, 0.5]))
def test_clusters_partition_photos_without_overlap(seed, zoom, x):
    rng, scale = np.random.default_rng(seed), TILE_SIZE * 2**zoom
    positions = ((x, 0.5) + rng.normal(size=(400, 2)).clip(-3, 3) * 150 / scale) % 1
    clusters = Clusters.from_pins(Pins(np.arange(400), positions, rng.random(400) < 0.3), zoom)

    def compute_pixel_distances(offsets):
        return np.abs(offsets - np.round(offsets)).max(axis=-1) * scale

    assert sorted(id_ for index in range(len(clusters.counts)) for id_ in clusters.get_photo_ids(index)) == list(
        range(400)
    )
    assert (clusters.cluster_indices[clusters.cover_indices] == np.arange(len(clusters.counts))).all()
    assert compute_pixel_distances(positions - clusters.points[clusters.cluster_indices]).max() < 2.2 * MARKER_SPACING
    distances = compute_pixel_distances(clusters.points[:, None] - clusters.points)
    assert distances[~np.eye(len(distances), dtype=bool)].min() >= MARKER_SPACING - 1e-6
