import numpy as np
import pytest
import shapely
from geopy.distance import great_circle
from hypothesis import assume, given
from hypothesis import strategies as st

from geotagger_desktop.geo.band_index import BandIndex
from geotagger_desktop.geo.mercator import find_narrowest_span, project_to_mercator, unproject_from_mercator
from geotagger_desktop.geo.polylines import BoundingBox, Polylines
from geotagger_desktop.model.distance import compute_destination, compute_distance_km, interpolate_great_circle

points = st.tuples(st.floats(-89, 89), st.floats(-180, 180))
seeds = st.integers(0, 2**32)
BOX = BoundingBox(0.3, 0.2, 0.7, 0.9)


@given(points, points)
def test_distances_agree_with_geopy(a, b):
    assert compute_distance_km(*a, *b) == pytest.approx(great_circle(a, b).km, abs=0.01)


@given(points, st.floats(0, 360), st.floats(0, 19_000))
def test_destination_is_at_requested_distance(start, bearing, distance_km):
    lat, lon = compute_destination(*start, bearing, distance_km)
    assert compute_distance_km(*start, lat, lon) == pytest.approx(distance_km, abs=0.01)
    assert -180 <= lon <= 180


@given(points, points, st.floats(0, 1))
def test_interpolation_follows_great_circle(a, b, fraction):
    total_km = compute_distance_km(*a, *b)
    assume(total_km < 19_900)
    point = interpolate_great_circle(*a, *b, fraction)
    assert compute_distance_km(*a, *point) == pytest.approx(fraction * total_km, abs=0.01)
    assert compute_distance_km(*point, *b) == pytest.approx((1 - fraction) * total_km, abs=0.01)


@given(st.floats(-85, 85), st.floats(-180, 180))
def test_projection_round_trip(lat, lon):
    assert compute_distance_km(lat, lon, *unproject_from_mercator(project_to_mercator(lat, lon))) < 1e-6


def test_projection_matches_openstreetmap_tile_numbers():
    assert (project_to_mercator(52.5163, 13.3777) * 2**17).astype(int).tolist() == [70406, 42987]


def test_narrowest_span_crosses_date_line():
    assert find_narrowest_span(np.array([0.98, 0.01, 0.95])) == pytest.approx((0.95, 1.01))
    assert find_narrowest_span(np.array([0.4])) == pytest.approx((0.4, 0.4))


@given(points, st.floats(1, 900), seeds)
def test_band_index_returns_all_points_within_radius(center, distance_km, seed):
    rng = np.random.default_rng(seed)
    lats, lons = compute_destination(*center, rng.uniform(0, 360, 200), rng.uniform(0, 2 * distance_km, 200))
    _, rows = BandIndex.from_rows(np.arange(200), lats, lons).query_radius(*np.array([center]).T, distance_km)
    assert set(np.flatnonzero(compute_distance_km(*center, lats, lons) <= distance_km)) <= set(rows)


def create_random_polylines(seed):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(3, 9, rng.integers(1, 5))
    return Polylines.from_lengths(rng.random((lengths.sum(), 2)), lengths)


def is_filled(rings, samples):
    inside = [shapely.contains_xy(shapely.Polygon(ring), *samples.T) for ring in rings]
    return np.logical_xor.reduce([np.zeros(len(samples), bool), *inside])


@given(seeds)
def test_clip_rings_preserves_fill_inside_box(seed):
    rings, samples = create_random_polylines(seed), np.random.default_rng(seed + 1).random((300, 2))
    in_box = shapely.contains_xy(shapely.box(*BOX), *samples.T)
    assert (is_filled(rings.clip_rings(BOX), samples) == is_filled(rings, samples) & in_box).all()


@given(seeds)
def test_clip_lines_length_matches_shapely(seed):
    lines = create_random_polylines(seed)
    expected = sum(shapely.LineString(line).intersection(shapely.box(*BOX)).length for line in lines)
    assert sum(shapely.LineString(line).length for line in lines.clip_lines(BOX)) == pytest.approx(expected)


def test_clip_lines_handles_axis_parallel_segments():
    lines = Polylines.from_lengths(np.array([[0.5, 0], [0.5, 1], [0, 0.1], [1, 0.1]]), np.array([2, 2]))
    assert [line.tolist() for line in lines.clip_lines(BOX)] == [[[0.5, 0.2], [0.5, pytest.approx(0.9)]]]


@given(seeds)
def test_simplify_keeps_end_points_and_bounds_error(seed):
    walk = np.random.default_rng(seed).normal(size=(300, 2)).cumsum(axis=0)
    [simplified] = Polylines.from_lengths(walk, np.array([300])).simplify(5)
    assert len(simplified) < 200
    assert (simplified[[0, -1]] == walk[[0, -1]]).all()
    assert shapely.LineString(simplified).hausdorff_distance(shapely.LineString(walk)) <= 5 * 2**0.5
