from copy import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geotagger_desktop.geolocation.track_outliers import build_filtered_fixes
from tests.geolocation.factories import compute_error_km, create_photo, create_track, locate_photos, move_north


def build_track(offsets_km, step_minutes=1.0, speed_kmh=4.0):
    """Return 60 fixes northwards. `offsets_km` maps fix indices to a fixed position east of the middle of the route."""
    minutes = step_minutes * np.arange(60)
    track = create_track(minutes, minutes * speed_kmh / 60)
    lats, lons = track.lats.copy(), track.lons.copy()
    for index, offset_km in offsets_km.items():
        lats[index], lons[index] = track.lats[30], track.lons[30] + offset_km / 78
    return replace(track, lats=lats, lons=lons)


def list_removed_indices(track):
    return np.flatnonzero(~np.isin(track.timestamps, build_filtered_fixes(track, 0).timestamps)).tolist()


@pytest.mark.parametrize(
    ("offsets_km", "step_minutes", "speed_kmh"),
    [
        pytest.param({30: 4}, 0.5, 4, id="spike"),
        pytest.param({30: 0.2}, 1 / 60, 4, id="small spike at 1 Hz"),
        pytest.param({30: 6}, 1, 100, id="spike on a drive"),
        pytest.param({30: 900}, 10, 4, id="distant spike in a sparse track"),
        pytest.param({30: 3}, 1, 0, id="spike during a stay"),
        pytest.param({30: 4, 31: -5}, 1, 4, id="adjacent spikes"),
        pytest.param({27: 4, 30: 4, 33: 4}, 1, 4, id="repeated spikes"),
        pytest.param(dict.fromkeys(range(28, 32), 12), 1, 4, id="stale run"),
        pytest.param(dict.fromkeys(range(18, 43), 2), 1, 4, id="long stale run"),
        pytest.param(dict.fromkeys(range(28, 32), 12), 5, 4, id="stale run in a sparse track"),
        pytest.param(dict.fromkeys(range(27, 33), 12), 1, 60, id="stale run on a drive"),
        pytest.param({28: 5, 29: 5.02, 30: 4.99, 31: 5.01}, 1, 4, id="stale run with jitter"),
        pytest.param({28: 5, 29: 5, 30: -7, 31: -7}, 1, 4, id="two cell towers"),
        pytest.param({0: 20, 1: 20}, 1, 4, id="stale start"),
        pytest.param({0: 20, 20: 20}, 1, 4, id="stale start that recurs"),
        pytest.param({59: 20}, 1, 4, id="stale end"),
    ],
)
def test_exactly_the_impossible_fixes_are_removed(offsets_km, step_minutes, speed_kmh):
    assert list_removed_indices(build_track(offsets_km, step_minutes, speed_kmh)) == sorted(offsets_km)


@pytest.mark.parametrize(
    "steps_km",
    [
        pytest.param([0.07] * 10 + [5] * 10 + [0.07] * 10, id="train"),
        pytest.param([0.07] * 10 + [14] * 30 + [0.07] * 10, id="flight"),
        pytest.param([0.07] * 10 + [1] * 5 + [0] * 10 + [-1] * 5 + [0.07] * 10, id="round trip by car"),
        pytest.param([0.07] * 10 + [0.9, 0.01, 0.02] * 6 + [0.07] * 10, id="stop-and-go traffic"),
    ],
)
def test_real_travel_is_unchanged(steps_km):
    fixes = build_filtered_fixes(create_track(range(len(steps_km)), np.cumsum(steps_km)), 0)
    assert len(fixes) == len(steps_km)
    assert not fixes.radii_km.any()


def test_visit_in_location_history_is_unchanged():
    fixes = build_filtered_fixes(create_track([0, 60, 75, 135, 150, 400], [0, 0, 8, 8, 0, 0]), 0)
    assert fixes.radii_km.tolist() == [0] * 6


@pytest.mark.parametrize("indices", [[30], [29, 30, 31]])
def test_possible_excursion_is_covered_by_95_radius(service_context, indices):
    track = build_track(dict.fromkeys(indices, 4), step_minutes=10)
    [estimate] = locate_photos(service_context, [create_photo(300.1)], tracks=[track]).estimates.values()
    assert estimate.radius_95_km >= compute_error_km(estimate, move_north(20)) > 3


def test_frozen_position_is_interpolated_over(service_context):
    track = create_track(range(40), [10 if 10 <= minute < 20 else minute for minute in range(40)])
    [estimate] = locate_photos(service_context, [create_photo(16)], tracks=[track]).estimates.values()
    assert compute_error_km(estimate, move_north(16)) < 0.1


def test_impossible_step_is_not_interpolated_with_certainty(service_context):
    track = create_track(range(40), [minute / 15 + 300 * (minute >= 20) for minute in range(40)])
    [estimate] = locate_photos(service_context, [create_photo(19.02)], tracks=[track]).estimates.values()
    assert estimate.radius_95_km > 290


@given(st.lists(st.tuples(st.sampled_from([0.01, 1, 30]), st.sampled_from([0, 0.05, 3, -3, 400])), min_size=1))
def test_filtering_keeps_a_nonempty_ordered_subset(steps):
    track = create_track(*np.cumsum(steps[:20], axis=0).T)
    fixes = build_filtered_fixes(track, 0)
    assert len(fixes)
    assert fixes.timestamps.tolist() == track.timestamps[np.isin(track.timestamps, fixes.timestamps)].tolist()
