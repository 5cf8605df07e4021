from copy import replace

import pytest

from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.explanations import format_explanation
from geotagger_desktop.model.location import Place
from geotagger_desktop.services.locator_factory import create_locator
from tests.geolocation.factories import LISBON, PARIS, ROOT, VENICE, compute_error_km, create_photo, locate_photos

PADUA = (45.41, 11.88)
MINUTES_PER_DAY = 24 * 60


@pytest.mark.parametrize("gap_minutes", [2, 15, 50])
@pytest.mark.parametrize(
    ("fields", "position"),
    [
        ({"place": Place(city="Paris", country="France")}, PARIS),
        ({"place": Place(city="Padua", country="Italy")}, PADUA),
        ({"place": Place(country="Portugal")}, LISBON),
        ({"keywords": (("Places", "France", "Paris"),)}, PARIS),
    ],
)
def test_95_radius_covers_place_fields_and_contradicting_fixes(service_context, gap_minutes, fields, position):
    photos = [create_photo(-gap_minutes, VENICE), create_photo(0, **fields), create_photo(gap_minutes, VENICE)]
    [estimate] = locate_photos(service_context, photos).estimates.values()
    assert estimate.radius_95_km >= max(compute_error_km(estimate, VENICE), compute_error_km(estimate, position))


def test_95_radius_covers_place_fields_against_neighbors_place_fields(service_context):
    photo = create_photo(5, place=Place(city="Paris"))
    others = [create_photo(minute, place=Place(city="Lisboa", country="Portugal")) for minute in (0, 2, 8, 10)]
    estimate = locate_photos(service_context, [photo, *others]).estimates[photo.id]
    assert estimate.radius_95_km >= compute_error_km(estimate, PARIS)


@pytest.mark.parametrize(
    "place",
    [
        Place(city="Venice", country="Italy"),
        Place(city="Tokyo", country="Italy"),
        Place(city="Venice", sublocation="Lisboa"),
    ],
)
def test_agreeing_place_fields_and_foreign_namesakes_do_not_widen_radius(service_context, place):
    [estimate] = locate_photos(
        service_context, [create_photo(0, VENICE), create_photo(2, place=place), create_photo(4, VENICE)]
    ).estimates.values()
    assert estimate.radius_95_km < 1


def test_edited_place_field_becomes_alternative(service_context):
    photos = [create_photo(0, VENICE), create_photo(2), create_photo(4, VENICE)]
    locator = create_locator(service_context, ROOT, (), list(EvidenceKind))
    locator.locate(photos, {}, (), {})
    photos[1] = replace(photos[1], metadata=replace(photos[1].metadata, place=Place(city="Paris")))
    [estimate] = locator.locate(photos, {}, (), {}).estimates.values()
    assert format_explanation(estimate.alternatives[0].location.reason) == "is filed under Paris"


@pytest.mark.parametrize("trip_directory", ["Lisboa 2023", "Lisboa 2023/day 1"])
@pytest.mark.parametrize("day_offset", [14, 21, 60])
def test_directory_name_is_not_certain_for_subdirectory_weeks_later(service_context, trip_directory, day_offset):
    trip = [create_photo(30 * index, directory=trip_directory) for index in range(4)]
    later = [create_photo(day_offset * MINUTES_PER_DAY + index, directory="Lisboa 2023/misc") for index in range(6)]
    estimates = locate_photos(service_context, trip + later).estimates
    assert estimates[trip[0].id].location.radius_km < 100
    assert estimates[later[0].id].radius_95_km > compute_error_km(estimates[later[0].id], PARIS)


def test_date_in_subdirectory_name_replaces_missing_time(service_context):
    trip, later = create_photo(0, directory="Lisboa 2023"), create_photo(directory="Lisboa 2023/2023-07-20")
    assert list(locate_photos(service_context, [trip, later]).estimates) == [trip.id]


@pytest.mark.parametrize(
    ("directories", "day_offset"),
    [(("Lisboa 2023/day 1", "Lisboa 2023/day 5"), 4), (("Lisboa/2023", "Lisboa/2024"), 365)],
)
def test_directory_name_applies_to_same_trip_and_to_yearly_visits(service_context, directories, day_offset):
    later = create_photo(day_offset * MINUTES_PER_DAY, directory=directories[1])
    estimate = locate_photos(service_context, [create_photo(0, directory=directories[0]), later]).estimates[later.id]
    assert format_explanation(estimate.location.reason) == "is in a folder named after Lisbon"
    assert estimate.location.radius_km < 100
