import pytest

from geotagger_desktop import Location, LocationOrigin, open_library
from geotagger_desktop.model.errors import InvalidValueError
from geotagger_desktop.model.location import NamedPlace
from geotagger_desktop.model.place_errors import AmbiguousPlaceError, UnknownPlaceError

EIFFEL_TOWER = 48.8584, 2.2945


@pytest.fixture
def places():
    with open_library() as library:
        yield library.places


def test_saved_place_ranks_before_gazetteer_places(places):
    places.save_place(NamedPlace("Paris flat", 48.9, 2.4))
    assert [place.name for place in places.search_places("paris", limit=2)] == ["Paris flat", "Paris"]


def test_saved_place_shadows_gazetteer_place_of_same_name(places):
    places.save_place(NamedPlace("Paris", 1, 2))
    assert places.parse_location("PARIS").point == (1, 2)


def test_deleted_place_is_not_listed(places):
    for name in ("Home", "Work"):
        places.save_place(NamedPlace(name, 1, 2))
    places.delete_saved_place("Home")
    assert [place.name for place in places.list_saved_places()] == ["Work"]


def test_search_for_coordinates_returns_only_that_position(places):
    assert places.search_places("48.8584 2.2945") == [NamedPlace("48.85840, 2.29450", *EIFFEL_TOWER)]


def test_parse_location_reports_invalid_coordinates_as_such(places):
    with pytest.raises(InvalidValueError) as raised:
        places.parse_location("151.2, -33.8")
    assert raised.value.parameter == "latitude"


def test_ambiguous_name_error_lists_candidates(places):
    with pytest.raises(AmbiguousPlaceError) as raised:
        places.find_place("Springfield")
    assert len({place.context for place in raised.value.candidates}) > 1


def test_unknown_name_error_lists_completions(places):
    with pytest.raises(UnknownPlaceError) as raised:
        places.find_place("Edinbu")
    assert raised.value.completions[0].name == "Edinburgh"


def test_title_names_landmark_and_town(places):
    assert places.format_title(Location(*EIFFEL_TOWER, LocationOrigin.MEASURED)) == "Eiffel Tower, Paris"


def test_wide_estimate_has_central_place(places):
    assert places.find_central_place(Location(*EIFFEL_TOWER, LocationOrigin.ESTIMATED, 300)).name == "Eiffel Tower"


def test_narrow_estimate_has_no_central_place(places):
    assert places.find_central_place(Location(*EIFFEL_TOWER, LocationOrigin.ESTIMATED, 1)) is None
