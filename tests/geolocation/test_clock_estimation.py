from datetime import datetime, timedelta

import numpy as np
import pytest

from geotagger_desktop.geolocation.manual_clocks import (
    build_correction_from_shift,
)
from geotagger_desktop.model.explanations import format_explanation
from tests.geolocation.factories import (
    START,
    VENICE,
    compute_error_km,
    create_embedding,
    create_photo,
    create_track,
    locate_photos,
    move_north,
)

MINUTES_PER_DAY = 24 * 60


def create_two_camera_photos(error_minutes, day=0, is_similar=True):
    """Return the embeddings by photo, and the camera's true positions, for 30 scenes that both devices took."""
    minutes = day * MINUTES_PER_DAY + np.cumsum(np.random.default_rng(day).uniform(3, 20, 30))
    embeddings, true_positions = {}, {}
    for index, minute in enumerate(minutes, 100 * day):
        position, photo = move_north(minute % MINUTES_PER_DAY / 15), create_photo(minute + error_minutes)
        embeddings[create_photo(minute, position, camera="Phone")] = create_embedding(index)
        embeddings[photo], true_positions[photo.id] = (
            create_embedding(9000 + index, 0.8 * is_similar, create_embedding(index)),
            position,
        )
    return embeddings, true_positions


@pytest.mark.parametrize("error", [-7 * 60 + 13, 60, 25, (datetime(2000, 1, 1) - START).total_seconds() / 60])
def test_similar_photos_reveal_clock_error(service_context, error):
    embeddings, true_positions = create_two_camera_photos(error)
    result = locate_photos(service_context, list(embeddings), embeddings)
    [correction] = result.clock_corrections
    assert correction.camera == "Camera"
    assert abs(correction.shift + timedelta(minutes=error)) < timedelta(minutes=2)
    assert (
        max(compute_error_km(result.estimates[photo_id], position) for photo_id, position in true_positions.items())
        < 0.2
    )
    assert format_explanation(result.notes[0]).startswith("Corrected a clock")


@pytest.mark.parametrize("is_similar", [True, False])
def test_right_clock_is_not_corrected(service_context, is_similar):
    embeddings, _ = create_two_camera_photos(0, is_similar=is_similar)
    assert not locate_photos(service_context, list(embeddings), embeddings).clock_corrections


def test_simultaneous_photos_reveal_clock_error_without_similarity(service_context):
    embeddings, _ = create_two_camera_photos(180, is_similar=False)
    [correction] = locate_photos(service_context, list(embeddings), embeddings).clock_corrections
    assert correction.shift == timedelta(hours=-3)


def test_days_in_another_zone_get_their_own_correction(service_context):
    embeddings = (
        create_two_camera_photos(0)[0]
        | create_two_camera_photos(0, day=1)[0]
        | create_two_camera_photos(-120, day=2)[0]
    )
    [correction] = locate_photos(service_context, list(embeddings), embeddings).clock_corrections
    assert correction.first_day == correction.last_day == START.date() + timedelta(days=2)
    assert correction.shift == timedelta(hours=2)


def test_clock_drift_is_corrected_per_day(service_context):
    days = [create_two_camera_photos(10 + 8 * day, day) for day in range(3)]
    embeddings = {photo: vector for item, _ in days for photo, vector in item.items()}
    estimates = locate_photos(service_context, list(embeddings), embeddings).estimates
    assert (
        max(
            compute_error_km(estimates[photo_id], position)
            for _, true_positions in days
            for photo_id, position in true_positions.items()
        )
        < 0.2
    )


def test_confirmed_clock_narrows_95_radius(service_context):
    embeddings, true_positions = create_two_camera_photos(0)
    confirmed, unconfirmed = (
        locate_photos(service_context, list(embeddings), item).estimates for item in (embeddings, None)
    )
    assert all(confirmed[photo_id].radius_95_km < unconfirmed[photo_id].radius_95_km for photo_id in true_positions)


def test_unchecked_clock_without_offset_widens_95_radius(service_context):
    def estimate_radius_95_km(utc_offset_hours):
        phone = [create_photo(minute, VENICE, camera="Phone", utc_offset_hours=2) for minute in (0, 2)]
        [estimate] = locate_photos(
            service_context, [*phone, create_photo(1, utc_offset_hours=utc_offset_hours)]
        ).estimates.values()
        return estimate.radius_95_km

    assert estimate_radius_95_km(2) < 0.5 < 1 < estimate_radius_95_km(None)


def test_user_correction_overrides_estimated_correction(service_context):
    embeddings, true_positions = create_two_camera_photos(60)
    photos = list(embeddings)
    zero_correction = build_correction_from_shift(
        next(photo for photo in photos if photo.id in true_positions), photos, timedelta()
    )
    assert locate_photos(service_context, photos, embeddings, clocks=[zero_correction]).clock_corrections == (
        zero_correction,
    )


def test_track_span_reveals_missed_dst_change(service_context):
    track = create_track(range(241), np.arange(241) / 15)
    photos = [create_photo(minute - 60) for minute in range(2, 240, 6)]
    result = locate_photos(service_context, photos, tracks=[track])
    assert [correction.shift for correction in result.clock_corrections] == [timedelta(hours=1)]
    assert "summer time" in format_explanation(result.notes[0])
    assert compute_error_km(result.estimates[photos[0].id], move_north(2 / 15)) < 0.01


def test_truncated_track_gives_no_correction(service_context):
    photos = [create_photo(minute) for minute in (*range(2, 120, 12), *range(120, 480, 5))]
    assert not locate_photos(
        service_context, photos, tracks=[create_track(range(121), np.arange(121) / 15)]
    ).clock_corrections
