from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geotagger_desktop.geolocation.stops import find_outings
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.explanations import ExplanationKind, format_explanation
from geotagger_desktop.model.location import LocationOrigin
from geotagger_desktop.model.metadata import Provenance
from geotagger_desktop.model.photo import MediaKind
from geotagger_desktop.model.photo_state import PhotoState
from tests.geolocation.factories import (
    LISBON,
    TOKYO,
    VENICE,
    compute_error_km,
    create_photo,
    create_track,
    locate_photos,
    move_north,
)


def test_phone_fixes_are_interpolated_for_camera_in_other_directory(service_context):
    phone = [
        create_photo(0, VENICE, camera="Phone", directory="a"),
        create_photo(15, move_north(1), camera="Phone", directory="a"),
    ]
    photo = create_photo(6, directory="b")
    [estimate] = locate_photos(service_context, [*phone, photo]).estimates.values()
    assert compute_error_km(estimate, move_north(0.4)) < 0.005
    assert estimate.location.origin is LocationOrigin.ESTIMATED
    assert format_explanation(estimate.location.reason) == "between two located photos, 6 minutes and 9 minutes away"
    assert 0.05 < estimate.location.radius_km < estimate.radius_95_km < 5


def estimate_radius_km(service_context, minutes, speed_kmh):
    fixes = [create_photo(-10, move_north(-speed_kmh / 6)), create_photo(0, VENICE)]
    [estimate] = locate_photos(service_context, [*fixes, create_photo(minutes)]).estimates.values()
    return estimate.location.radius_km


def test_radius_grows_with_time_gap(service_context):
    radii_km = [estimate_radius_km(service_context, minutes, 3) for minutes in (1, 20, 600, 6000)]
    assert radii_km == sorted(set(radii_km))


def test_radius_grows_with_speed(service_context):
    assert estimate_radius_km(service_context, 5, 100) > 5 * estimate_radius_km(service_context, 5, 3)


def test_nothing_is_interpolated_across_a_flight(service_context):
    early, midway, late = create_photo(5), create_photo(420), create_photo(835)
    estimates = locate_photos(
        service_context, [create_photo(0, LISBON), early, midway, late, create_photo(840, TOKYO)]
    ).estimates
    assert compute_error_km(estimates[early.id], LISBON) < 0.01
    assert compute_error_km(estimates[late.id], TOKYO) < 0.01
    assert estimates[midway.id].location.radius_km > 5000


def test_mutually_unreachable_fixes_give_wide_radius(service_context):
    [estimate] = locate_photos(
        service_context, [create_photo(0, LISBON), create_photo(0.1), create_photo(30, TOKYO)]
    ).estimates.values()
    assert estimate.location.radius_km > 5000


def test_interpolation_crosses_the_date_line(service_context):
    photo = create_photo(5)
    estimates = locate_photos(
        service_context, [create_photo(0, (-16.8, 179.99)), photo, create_photo(10, (-16.8, -179.99))]
    ).estimates
    assert compute_error_km(estimates[photo.id], (-16.8, 180)) < 0.01


def test_accepted_estimate_is_not_evidence(service_context):
    assert not locate_photos(
        service_context, [create_photo(0, VENICE, LocationOrigin.ACCEPTED), create_photo(1)]
    ).estimates


def test_cleared_position_gets_no_estimate(service_context):
    assert not locate_photos(
        service_context, [create_photo(0, VENICE), create_photo(1, provenance=Provenance(location_cleared=True))]
    ).estimates


def test_radius_of_user_position_is_inherited(service_context):
    [estimate] = locate_photos(
        service_context, [create_photo(0, (42.5, 12.5, 450), LocationOrigin.USER), create_photo(1)]
    ).estimates.values()
    assert 350 < estimate.location.radius_km < 900


def test_fix_at_midnight_does_not_displace_timed_fixes(service_context):
    date_only, noon = create_photo(datetime(2023, 6, 10), TOKYO), create_photo(datetime(2023, 6, 10, 12, 0, 5))
    fixes = [create_photo(datetime(2023, 6, 10, 11, 59), VENICE), create_photo(datetime(2023, 6, 10, 12, 1), VENICE)]
    assert compute_error_km(locate_photos(service_context, [date_only, noon, *fixes]).estimates[noon.id], VENICE) < 0.01


def test_midnight_is_treated_as_date_only(service_context):
    [estimate] = locate_photos(
        service_context, [create_photo(datetime(2023, 6, 10), TOKYO), create_photo(datetime(2023, 6, 10))]
    ).estimates.values()
    assert estimate.location.radius_km > 10
    assert estimate.location.reason.kind is ExplanationKind.SAME_DAY


@pytest.mark.parametrize("first", [datetime(2000, 1, 1, 0, 20), datetime(2012, 1, 1, 0, 0, 14)])
def test_reset_clock_times_are_not_interpolated(service_context, first):
    placed = create_photo(first, VENICE, LocationOrigin.USER, directory="a")
    result = locate_photos(service_context, [placed, create_photo(first.replace(second=40), directory="b")])
    assert not result.estimates
    assert "reset" in format_explanation(result.notes[0])


def test_undated_photos_share_evidence_only_within_directory(service_context):
    same_directory, other_directory = create_photo(directory="a"), create_photo(directory="b")
    estimates = locate_photos(
        service_context,
        [create_photo(None, VENICE, LocationOrigin.USER, directory="a"), same_directory, other_directory],
    ).estimates
    assert list(estimates) == [same_directory.id]
    assert estimates[same_directory.id].location.radius_km > 20


def test_utc_video_is_interpolated_between_local_times(service_context):
    video = create_photo(5 - 120, utc_offset_hours=0, kind=MediaKind.VIDEO, camera="Video")
    [estimate] = locate_photos(
        service_context, [create_photo(0, VENICE), video, create_photo(10, move_north(1))]
    ).estimates.values()
    assert compute_error_km(estimate, move_north(0.5)) < 0.005


@pytest.mark.parametrize(("minutes", "utc_offset_hours"), [(30, None), (30, 2), (30 - 360, -4)])
def test_utc_offset_comes_from_photo_or_else_from_track(service_context, minutes, utc_offset_hours):
    track = create_track(range(61), [minute / 15 for minute in range(61)])
    result = locate_photos(service_context, [create_photo(minutes, utc_offset_hours=utc_offset_hours)], tracks=[track])
    [estimate] = result.estimates.values()
    assert compute_error_km(estimate, move_north(2)) < 0.005
    assert estimate.location.radius_km < 0.15
    assert format_explanation(estimate.location.reason) == "on the track walk.gpx"
    assert any("UTC+02:00" in format_explanation(note) for note in result.notes) == (utc_offset_hours is None)


def test_long_track_gap_is_not_interpolated(service_context):
    [estimate] = locate_photos(
        service_context, [create_photo(200)], tracks=[create_track([0, 1, 600, 601], [0, 0, 80, 80])]
    ).estimates.values()
    assert compute_error_km(estimate, VENICE) < 0.01
    assert estimate.location.radius_km > 40


def test_only_selected_evidence_kind_is_used(service_context):
    photos, tracks = [create_photo(0, TOKYO), create_photo(1, directory="2019 Lisboa")], [create_track([0, 2], [0, 0])]
    for evidence_kinds, expected in (
        (EvidenceKind.TIME, TOKYO),
        (EvidenceKind.TRACK, VENICE),
        (EvidenceKind.TEXT, LISBON),
    ):
        [estimate] = locate_photos(
            service_context, photos, tracks=tracks, evidence_kinds=[evidence_kinds]
        ).estimates.values()
        assert compute_error_km(estimate, expected) < 5
    assert not locate_photos(service_context, photos, tracks=tracks, evidence_kinds=[EvidenceKind.PIXELS]).estimates


POINTS = st.tuples(st.floats(-90, 90), st.floats(-180, 180))


@given(
    st.lists(st.tuples(st.none() | st.integers(-(10**6), 10**6) | st.integers(0, 3), st.none() | POINTS), max_size=8)
)
def test_estimates_have_valid_coordinates_and_radii(service_context, samples):
    photos = [
        create_photo(minutes, position, camera=str(index % 2)) for index, (minutes, position) in enumerate(samples)
    ]
    for estimate in locate_photos(service_context, photos, evidence_kinds=[EvidenceKind.TIME]).estimates.values():
        assert abs(estimate.location.lat) <= 90
        assert abs(estimate.location.lon) <= 180
        assert 0 < estimate.location.radius_km <= estimate.radius_95_km <= 21_000
        assert estimate.location.reason


def test_stops_end_at_pause_or_move_and_are_estimated_if_any_photo_is(service_context):
    photos = [
        create_photo(0, VENICE),
        create_photo(2),
        create_photo(4, VENICE),
        create_photo(30, move_north(2)),
        create_photo(300, move_north(2)),
        create_photo(),
    ]
    estimates = locate_photos(service_context, photos[:-1], evidence_kinds=[EvidenceKind.TIME]).estimates
    states = [PhotoState(photo, estimates.get(photo.id)) for photo in reversed(photos)]
    stops = [stop for outing in find_outings(states, (), service_context.world.gazetteer) for stop in outing]
    assert [len(stop.photo_ids) for stop in stops] == [3, 1, 1, 1]
    assert [stop.location and stop.location.origin for stop in stops] == ["guess", "measured", "measured", None]
    assert stops[0].photo_ids == tuple(photo.id for photo in photos[:3])
