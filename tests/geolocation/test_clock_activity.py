"""Clock errors from the hours of use, daylight and file numbers, without similar photos."""

from copy import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from geotagger_desktop.geolocation.daylight import compute_sun_elevation, requires_daylight
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.explanations import ExplanationKind
from geotagger_desktop.model.location import Point
from geotagger_desktop.model.photo import Exposure
from tests.geolocation.factories import START, create_photo, locate_photos, move_north

MINUTES_PER_DAY = 24 * 60
SUNLIT, FLASH, MOON = Exposure(1 / 500, 8, 100, 24), Exposure(1 / 200, 11, 100, 50), Exposure(1 / 500, 8, 200, 400)


def draw_minutes(seed, day_count, count=8, is_routine=False):
    """Return the times of `count` photos a day, in outings that start at varying times unless `is_routine`."""
    generator, minutes = np.random.default_rng(seed), []
    for day in range(day_count):
        start, length = (0, 180) if is_routine else (generator.uniform(-120, 180), generator.uniform(120, 300))
        minutes += sorted(day * MINUTES_PER_DAY + start + generator.uniform(0, length, count))
    return np.array(minutes)


def create_phone_photos(minutes):
    return [create_photo(minute, move_north(minute % MINUTES_PER_DAY / 15), camera="Phone") for minute in minutes]


def create_camera_photos(minutes, exposure=None, first_number=1, **fields):
    photos = [
        create_photo(each, name=f"DSC_{index:04}.JPG", **fields) for index, each in enumerate(minutes, first_number)
    ]
    files = [replace(photo.files[0], info=replace(photo.files[0].info, exposure=exposure)) for photo in photos]
    return [replace(photo, files=(file,)) for photo, file in zip(photos, files, strict=True)]


def locate_devices(service_context, phone_minutes, camera_photos):
    photos = [*create_phone_photos(phone_minutes), *camera_photos]
    return locate_photos(service_context, photos, evidence_kinds=[EvidenceKind.TIME])


@pytest.mark.parametrize("error_minutes", [-407, 60, 183])
def test_simultaneous_use_reveals_the_error(service_context, error_minutes):
    minutes = draw_minutes(1, 5)
    result = locate_devices(service_context, minutes, create_camera_photos(minutes + 1 + error_minutes))
    [correction] = result.clock_corrections
    assert abs(correction.shift + timedelta(minutes=error_minutes)) <= timedelta(minutes=3)
    assert correction.reason.kind is ExplanationKind.SAME_ACTIVITY


def test_matching_days_reveal_the_error_without_simultaneous_photos(service_context):
    minutes = draw_minutes(2, 10, count=20)
    [correction] = locate_devices(
        service_context, minutes[::2], create_camera_photos(minutes[1::2] - 360)
    ).clock_corrections
    assert abs(correction.shift - timedelta(hours=6)) <= timedelta(minutes=10)


@pytest.mark.parametrize("is_routine", [False, True])
@pytest.mark.parametrize("day_count", [1, 4, 14])
def test_partner_on_another_schedule_is_not_shifted(service_context, day_count, is_routine):
    for seed in range(5):
        partner = create_camera_photos(draw_minutes(100 + seed, day_count, 8, is_routine) + 60 * seed, SUNLIT)
        assert not locate_devices(
            service_context, draw_minutes(seed, day_count, 8, is_routine), partner
        ).clock_corrections


def test_camera_used_only_in_the_mornings_is_not_shifted(service_context):
    mornings = draw_minutes(3, 10)
    phone_minutes = np.concatenate([mornings, mornings + 300])
    assert not locate_devices(service_context, phone_minutes, create_camera_photos(mornings + 7)).clock_corrections


def test_daylight_at_night_corrects_a_routine(service_context):
    camera = create_camera_photos(draw_minutes(5, 3, is_routine=True) - 540, SUNLIT)
    [correction] = locate_devices(service_context, draw_minutes(4, 3, is_routine=True), camera).clock_corrections
    assert abs(correction.shift - timedelta(hours=9)) <= timedelta(minutes=20)
    assert correction.reason.kind is ExplanationKind.DAYLIGHT_EXPOSURES


@pytest.mark.parametrize("exposure", [None, FLASH, MOON])
def test_night_photographer_is_not_shifted(service_context, exposure):
    camera = create_camera_photos(draw_minutes(5, 3, is_routine=True) - 540, exposure)
    assert not locate_devices(service_context, draw_minutes(4, 3, is_routine=True), camera).clock_corrections


def test_daylight_at_night_without_a_precise_shift_gives_a_note(service_context):
    result = locate_devices(
        service_context, np.linspace(-200, 640, 15), create_camera_photos([-545, -520, -490, -470], SUNLIT)
    )
    assert not result.clock_corrections
    assert [note.kind for note in result.notes] == [ExplanationKind.CLOCK_SUSPECT]


def test_stated_offset_is_not_overruled(service_context):
    minutes = draw_minutes(1, 5)
    camera = create_camera_photos(minutes + 180, utc_offset_hours=2)
    assert not locate_devices(service_context, minutes, camera).clock_corrections


def test_file_numbers_end_the_correction_where_the_clock_was_set_back(service_context):
    minutes = draw_minutes(1, 8)
    is_wrong = np.arange(len(minutes)) < 5 * 8 + 4
    [correction] = locate_devices(
        service_context, minutes, create_camera_photos(minutes + 240 * is_wrong)
    ).clock_corrections
    assert (correction.shift, correction.last_day) == (timedelta(hours=-4), START.date() + timedelta(days=4))


def test_days_after_the_clock_was_set_forward_are_not_shifted(service_context):
    minutes = draw_minutes(1, 8)
    camera = create_camera_photos(minutes - 240 * (np.arange(len(minutes)) < 6 * 8))
    assert not locate_devices(service_context, minutes, camera).clock_corrections


def test_two_cameras_of_one_model_are_not_shifted_together(service_context):
    minutes = draw_minutes(1, 5)
    cameras = [*create_camera_photos(minutes + 60), *create_camera_photos(minutes[::4], first_number=5000)]
    assert not locate_devices(service_context, minutes, cameras).clock_corrections


@pytest.mark.parametrize(
    ("exposure", "expected"),
    [(SUNLIT, True), (Exposure(1 / 1000, 2.8, 3200), False), (Exposure(1 / 500, 8), False), (Exposure(0, 0, 0), False)],
)
def test_daylight_requires_a_high_exposure_value(exposure, expected):
    assert requires_daylight(exposure) is expected


@pytest.mark.parametrize(
    ("point", "utc_time", "expected_degrees"),
    [
        (Point(51.48, 0), datetime(2023, 6, 21, 12, 2), 90 - 51.48 + 23.44),
        (Point(-33.87, 151.21), datetime(2016, 12, 21, 1, 53), 90 - 33.87 + 23.44),
        (Point(0, -90), datetime(1995, 3, 21, 12, 7), 0),
    ],
)
def test_sun_elevation_at_solstice_noon_and_equinox_sunrise(point, utc_time, expected_degrees):
    seconds = np.array([utc_time.replace(tzinfo=UTC).timestamp()])
    assert compute_sun_elevation(point, seconds)[0] == pytest.approx(expected_degrees, abs=0.5)
