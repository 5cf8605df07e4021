import numpy as np
import pytest

from geotagger_desktop.model.location import LocationOrigin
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

NEW_YORK, SANTIAGO = (40.69, -74.04), (-33.44, -70.65)


def create_series(minutes, position, camera, **fields):
    return [create_photo(minute, position, camera=camera, **fields) for minute in minutes]


def locate_photo(service_context, photo, others, tracks=()):
    return locate_photos(service_context, [photo, *others], tracks=tracks).estimates[photo.id]


@pytest.mark.parametrize("distance_km", [3, 20, 270, 2000])
@pytest.mark.parametrize("own_minutes", [(0, 10, 50, 60), (-60, 100)])
def test_own_fixes_win_over_partner_elsewhere(service_context, distance_km, own_minutes):
    others = create_series(own_minutes, VENICE, "Mine") + create_series(
        (5, 28, 33, 55), move_north(distance_km), "Other"
    )
    assert compute_error_km(locate_photo(service_context, create_photo(30, camera="Mine"), others), VENICE) < 0.1


def test_unreachable_partner_does_not_widen_radius(service_context):
    others = create_series((20, 40), VENICE, "Mine") + create_series((28, 33), move_north(270), "Other")
    assert locate_photo(service_context, create_photo(30, camera="Mine"), others).radius_95_km < 1


def test_own_fix_on_one_side_wins_over_unreachable_partner(service_context):
    others = create_series((0, 10), VENICE, "Mine") + create_series((28, 33), move_north(270), "Other")
    assert compute_error_km(locate_photo(service_context, create_photo(30, camera="Mine"), others), VENICE) < 0.1


def test_reachable_partner_and_own_fix_are_both_covered(service_context):
    others = create_series((-20, -10), VENICE, "Mine") + create_series((28, 33, 40), move_north(15), "Other")
    estimate = locate_photo(service_context, create_photo(30, camera="Mine"), others)
    assert estimate.radius_95_km >= max(compute_error_km(estimate, VENICE), compute_error_km(estimate, move_north(15)))


def test_own_fixes_win_over_partners_track(service_context):
    track = create_track(range(61), np.arange(61) / 15, start=move_north(100))
    assert (
        compute_error_km(
            locate_photo(service_context, create_photo(30), create_series((10, 50), VENICE, "Camera"), [track]), VENICE
        )
        < 0.1
    )


def test_track_through_own_fixes_refines_them(service_context):
    track = create_track(range(121), [min(minute, 120 - minute) / 15 for minute in range(121)])
    estimate = locate_photo(service_context, create_photo(60), create_series((0.5, 119.5), VENICE, "Camera"), [track])
    assert compute_error_km(estimate, move_north(4)) < 0.05
    assert estimate.radius_95_km < 0.5


def test_directories_distinguish_two_phones_of_one_model(service_context):
    others = create_series((10, 50), VENICE, "Phone", directory="a")
    others += create_series((28, 33), move_north(270), "Phone", directory="b")
    assert (
        compute_error_km(locate_photo(service_context, create_photo(30, camera="Phone", directory="a"), others), VENICE)
        < 0.1
    )


def test_two_phones_of_one_model_in_one_directory_are_both_covered(service_context):
    others = create_series((10, 50), VENICE, "Phone") + create_series((28, 33), move_north(270), "Phone")
    assert locate_photo(service_context, create_photo(30, camera="Phone"), others).radius_95_km > 270


@pytest.mark.parametrize("distance_km", [20, 270])
def test_third_camera_follows_phone_in_its_directory_and_covers_the_other(service_context, distance_km):
    others = create_series((10, 50), VENICE, "Mine", directory="a")
    others += create_series((15, 28, 35), move_north(distance_km), "Other", directory="b")
    estimate = locate_photo(service_context, create_photo(30, directory="a"), others)
    assert compute_error_km(estimate, VENICE) < 0.1
    assert estimate.radius_95_km > distance_km


def test_simultaneous_tracks_in_two_places_are_both_covered(service_context):
    dense = create_track(np.arange(600) / 10, np.arange(600) / 150)
    sparse = create_track(range(2, 60, 5), np.arange(2, 60, 5) / 15, start=move_north(50))
    assert locate_photo(service_context, create_photo(30), [], [dense, sparse]).radius_95_km > 50


@pytest.mark.parametrize("speed_kmh", [4, 100])
def test_devices_that_travel_together_do_not_conflict(service_context, speed_kmh):
    others = [
        create_photo(minute, move_north(minute * speed_kmh / 60), camera=f"Phone {minute % 2}")
        for minute in range(0, 60, 3)
    ]
    tracks = [
        create_track(minutes, minutes * speed_kmh / 60) for minutes in (np.arange(0, 60, 0.1), np.arange(0.25, 60))
    ]
    estimate = locate_photo(service_context, create_photo(31), others, tracks)
    assert compute_error_km(estimate, move_north(31 * speed_kmh / 60)) < 0.05
    assert estimate.radius_95_km < speed_kmh / 10


@pytest.mark.parametrize(
    ("minutes", "fields"),
    [
        ((5,), {"directory": "From Anna"}),
        ((5,), {}),
        ((5, 5.5, 6), {}),
        ((1, 5, 9), {"directory": "From Anna"}),
        ((5, 3000), {}),
        ((1, 20, 40), {"directory": "WhatsApp Images"}),
        ((1, 20), {"name": "IMG-20230610-WA0001.jpg"}),
    ],
)
def test_received_photos_place_no_camera_with_certainty(service_context, minutes, fields):
    others = create_series(minutes, NEW_YORK, "Other", **fields) + create_series((0, 8), None, "Camera")
    estimate = locate_photo(service_context, create_photo(4), others)
    assert estimate.radius_95_km > compute_error_km(estimate, LISBON)


def test_received_photo_of_same_camera_model_places_nothing_with_certainty(service_context):
    assert (
        locate_photo(service_context, create_photo(4), [create_photo(5, NEW_YORK, directory="Telegram")]).radius_95_km
        > 5000
    )


def test_phone_fixes_overrule_received_photo(service_context):
    others = [*create_series((-30, 60), VENICE, "Mine"), create_photo(5, NEW_YORK, camera="Other")]
    estimate = locate_photo(service_context, create_photo(4), others)
    assert compute_error_km(estimate, VENICE) < 0.1
    assert estimate.radius_95_km < 25


def test_phone_fixes_win_over_reachable_received_photo_and_cover_it(service_context):
    others = [*create_series((-30, 60), VENICE, "Mine"), create_photo(5, move_north(20), camera="Other")]
    estimate = locate_photo(service_context, create_photo(4), others)
    assert compute_error_km(estimate, VENICE) < 0.1
    assert estimate.radius_95_km > 20


def test_directory_name_overrules_received_photo(service_context):
    estimate = locate_photo(
        service_context,
        create_photo(4, directory="Lisboa 2023"),
        [create_photo(5, NEW_YORK, camera="Other", directory="WhatsApp")],
    )
    assert compute_error_km(estimate, LISBON) < 10


def test_single_photo_placed_by_user_is_trusted(service_context):
    assert (
        locate_photo(
            service_context, create_photo(4), [create_photo(5, TOKYO, LocationOrigin.USER, camera="Other")]
        ).radius_95_km
        < 5
    )


@pytest.mark.parametrize("minutes", [(5,), (5, 30, 90)])
def test_phone_in_other_zone_is_not_placed_with_certainty(service_context, minutes):
    photo, *others = create_series([minute - 360 for minute in minutes], None, "Pixel 6a", utc_offset_hours=-4)
    estimate = locate_photo(service_context, photo, others + create_series((0, 10), VENICE, "Mine", utc_offset_hours=2))
    assert estimate.radius_95_km > compute_error_km(estimate, SANTIAGO)


def test_camera_on_home_zone_is_placed_with_certainty(service_context):
    photo, *others = create_series((5 - 360, 30 - 360), None, "Camera", utc_offset_hours=-4)
    assert (
        locate_photo(
            service_context, photo, others + create_series((0, 10), VENICE, "Mine", utc_offset_hours=2)
        ).radius_95_km
        < 1
    )


def test_received_photo_without_gps_is_not_placed_with_certainty(service_context):
    photo = create_photo(5, camera=None, directory="WhatsApp")
    assert locate_photo(service_context, photo, create_series((0, 10), VENICE, "Mine")).radius_95_km > 5000
