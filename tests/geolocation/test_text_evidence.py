import pytest
from hypothesis import given
from hypothesis import strategies as st

from geotagger_desktop.model.explanations import format_explanation
from geotagger_desktop.model.location import LocationOrigin, Place
from geotagger_desktop.model.metadata import Provenance
from tests.geolocation.factories import LISBON, PARIS, TOKYO, VENICE, compute_error_km, create_photo, locate_photos

MUNICH, SAO_PAULO, PARIS_TEXAS, NICE = (48.14, 11.58), (-23.55, -46.64), (33.66, -95.56), (43.7, 7.27)


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        ({"directory": "2019 Lisboa/day 2"}, LISBON),
        ({"directory": "Munchen2012"}, MUNICH),
        ({"directory": "東京"}, TOKYO),
        ({"directory": "Paris, Texas"}, PARIS_TEXAS),
        ({"directory": "Paris TX"}, PARIS_TEXAS),
        ({"directory": "2019年東京旅行"}, TOKYO),
        ({"directory": "Berlin Christmas market"}, (52.52, 13.41)),
        ({"directory": "Weekend in Bath"}, (51.38, -2.36)),
        ({"caption": "Anna's wedding in Florence"}, (43.78, 11.25)),
        ({"name": "venezia_0042.jpg"}, VENICE),
        ({"keywords": (("saopaulo",), ("brasil",))}, SAO_PAULO),
        ({"keywords": (("Places", "France", "Nice"),)}, NICE),
        ({"caption": "Rain at the Eiffel Tower"}, PARIS),
        ({"place": Place(city="Nice", country="France")}, NICE),
    ],
)
def test_toponym_is_found_in_each_text_source(service_context, fields, place):
    [estimate] = locate_photos(service_context, [create_photo(**fields)]).estimates.values()
    assert compute_error_km(estimate, place) < 10
    assert estimate.location.radius_km < 100


@pytest.mark.parametrize("text", ["Nice shots", "Turkey dinner", "Reading", "Mobile uploads", "Victoria's birthday"])
@pytest.mark.parametrize("field", ["directory", "caption", "keywords"])
def test_repeated_common_word_keeps_wide_radius(service_context, text, field):
    photos = [create_photo(7 * index, **{field: ((text,),) if field == "keywords" else text}) for index in range(40)]
    assert all(
        estimate.location.radius_km > 2500 for estimate in locate_photos(service_context, photos).estimates.values()
    )


@pytest.mark.parametrize(
    "directory",
    [
        "Brussels sprouts",
        "Jack London",
        "Maine coon",
        "New York cheesecake",
        "Hyundai Tucson",
        "Made in China",
        "Sydney first steps",
        "Madison recital 2017",
        "Essen und Trinken",
        "Wedding 2018",
        "DCIM/101_PANA",
    ],
)
def test_toponym_inside_other_name_gives_no_estimate(service_context, directory):
    assert not locate_photos(service_context, [create_photo(0, directory=directory)]).estimates


def test_common_word_after_preposition_is_toponym(service_context):
    [estimate] = locate_photos(service_context, [create_photo(directory="Holiday in Nice")]).estimates.values()
    assert compute_error_km(estimate, NICE) < 10


def test_common_word_without_preposition_is_not_toponym(service_context):
    assert not locate_photos(service_context, [create_photo(directory="Nice holiday shots")]).estimates


def test_explanation_names_smallest_place(service_context):
    [estimate] = locate_photos(service_context, [create_photo(directory="Split, Croatia")]).estimates.values()
    assert format_explanation(estimate.location.reason) == "is in a folder named after Split"


def test_country_keyword_gives_country_sized_radius(service_context):
    [estimate] = locate_photos(service_context, [create_photo(keywords=(("Italia",),))]).estimates.values()
    assert compute_error_km(estimate, (42.5, 12.5)) < 500
    assert 250 < estimate.location.radius_km < 1500


def test_automatic_metadata_is_not_evidence(service_context):
    tag, place = ("Places", "Italy", "Venice"), Place(city="Venice")
    automatic = create_photo(keywords=(tag,), place=place, provenance=Provenance(place_tags=(tag,), place=place))
    assert not locate_photos(service_context, [automatic]).estimates


@pytest.mark.parametrize("heading", ["People", "Freunde", "Pets"])
def test_keyword_under_people_heading_is_not_evidence(service_context, heading):
    assert not locate_photos(service_context, [create_photo(keywords=((heading, "Paris"),))]).estimates


def test_keyword_evidence_propagates_to_time_neighbor(service_context):
    neighbor = create_photo(40)
    estimate = locate_photos(service_context, [create_photo(0, keywords=(("Lisboa",),)), neighbor]).estimates[
        neighbor.id
    ]
    assert compute_error_km(estimate, LISBON) < 10
    assert (
        format_explanation(estimate.location.reason) == "taken 40 minutes after a photo that has a keyword for Lisbon"
    )


def test_keyword_outweighs_month_old_fix(service_context):
    [estimate] = locate_photos(
        service_context, [create_photo(0, VENICE), create_photo(30 * 24 * 60, keywords=(("Lisboa",),))]
    ).estimates.values()
    assert compute_error_km(estimate, LISBON) < 10


@given(st.text(max_size=60) | st.lists(st.sampled_from(["in ", "Nice", " TX", "'s ", "2019", ", ", "年"])).map("".join))
def test_arbitrary_caption_gives_only_explained_estimates(service_context, caption):
    assert all(
        estimate.location.reason
        for estimate in locate_photos(service_context, [create_photo(caption=caption)]).estimates.values()
    )


def test_user_position_outweighs_directory_name(service_context):
    photos = [
        create_photo(0, PARIS_TEXAS, LocationOrigin.USER, directory="Paris 2019"),
        create_photo(180, directory="Paris 2019"),
    ]
    [estimate] = locate_photos(service_context, photos).estimates.values()
    assert compute_error_km(estimate, PARIS_TEXAS) < 5
