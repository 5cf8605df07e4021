from datetime import datetime

from geotagger_desktop.geolocation.large_encoder_selection import select_for_large_encoder
from tests.geolocation.factories import VENICE, create_photo, locate_photos


def test_photos_near_a_fix_are_not_selected(service_context):
    photos = [create_photo(0, VENICE, camera="Phone"), create_photo(5), create_photo(600), create_photo(30 * 24 * 60)]
    assert select_for_large_encoder(photos, locate_photos(service_context, photos).estimates) == [photos[3].id]


def test_one_photo_of_a_burst_is_selected():
    photos = [create_photo(minutes) for minutes in (0.2, 0, 0.4, 5)]
    assert select_for_large_encoder(photos, {}) == [photos[1].id, photos[3].id]


def test_continuous_shooting_is_divided_into_bursts():
    photos = [create_photo(index / 4) for index in range(27)]
    assert select_for_large_encoder(photos, {}) == [photo.id for photo in photos[::9]]


def test_photos_without_a_time_of_day_form_no_burst():
    photos = [create_photo(), create_photo(), create_photo(datetime(2001, 2, 3)), create_photo(datetime(2001, 2, 3))]
    assert select_for_large_encoder(photos, {}) == [photo.id for photo in photos]
