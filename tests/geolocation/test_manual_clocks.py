from datetime import timedelta

import numpy as np
import pytest

from geotagger_desktop.geolocation.manual_clocks import (
    AmbiguousPassError,
    MissingTimeOfDayError,
    PositionNotPassedError,
    build_correction_from_position,
    build_correction_from_time,
)
from geotagger_desktop.model.location import Point
from tests.geolocation.factories import START, TOKYO, create_photo, create_track, move_north

MINUTES_PER_DAY = 24 * 60
OUTBOUND_KM, RETURN_KM = np.arange(61) / 15, np.arange(59, -1, -1) / 15


def test_known_time_corrects_trip_of_one_camera():
    photos = [
        create_photo(0),
        create_photo(MINUTES_PER_DAY),
        create_photo(30 * MINUTES_PER_DAY),
        create_photo(5, camera="Other"),
    ]
    correction = build_correction_from_time(photos[0], photos, START + timedelta(hours=8))
    assert (correction.camera, correction.shift, correction.is_user_defined) == ("Camera", timedelta(hours=8), True)
    assert (correction.first_day, correction.last_day) == (START.date(), START.date() + timedelta(days=1))


def test_undated_photo_raises():
    with pytest.raises(MissingTimeOfDayError):
        build_correction_from_time(create_photo(), [create_photo(0)], START)


def test_position_passed_once_gives_shift():
    photo = create_photo(-300)
    correction = build_correction_from_position(
        photo, [photo], Point(*move_north(2)), [create_track(range(61), OUTBOUND_KM)]
    )
    assert correction.shift == timedelta(minutes=330)


def test_position_passed_twice_raises():
    photo, track = create_photo(-300), create_track(range(121), [*OUTBOUND_KM, *RETURN_KM])
    with pytest.raises(AmbiguousPassError, match="passed 2 times"):
        build_correction_from_position(photo, [photo], Point(*move_north(2)), [track])


def test_position_never_passed_raises():
    photo = create_photo(-300)
    with pytest.raises(PositionNotPassedError):
        build_correction_from_position(photo, [photo], Point(*TOKYO), [create_track(range(61), OUTBOUND_KM)])
