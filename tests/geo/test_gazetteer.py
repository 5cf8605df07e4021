import numpy as np
import pytest

from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.location import Location, LocationOrigin, Place, Point
from geotagger_desktop.model.names import fold_name

VENICE, ROME = Point(45.4341, 12.3388), Point(41.8902, 12.4922)


def reverse_geocode(gazetteer, lat, lon, radius_km=0):
    return gazetteer.reverse_geocode([Location(lat, lon, LocationOrigin.USER, radius_km)])[0]


@pytest.mark.parametrize(
    ("lat", "lon", "city"),
    [
        (48.8584, 2.2945, "Paris"),
        (51.5007, -0.1246, "London"),
        (40.7580, -73.9855, "New York City"),
        (-33.8568, 151.2153, "Sydney"),
        (35.6595, 139.7005, "Tokyo"),
        (45.4341, 12.3388, "Venice"),
        (50.0865, 14.4114, "Prague"),
        (-22.9711, -43.1822, "Rio de Janeiro"),
        (41.0086, 28.9802, "Istanbul"),
        (52.5163, 13.3777, "Berlin"),
        (48.8330, 2.3490, "Paris"),
        (47.5009, 19.0540, "Budapest"),
        (47.4940, 19.0350, "Budapest"),
        (48.8049, 2.1204, "Versailles"),
        (42.3770, -71.1167, "Cambridge"),
    ],
)
def test_reverse_geocode_returns_common_city_name(gazetteer, lat, lon, city):
    assert reverse_geocode(gazetteer, lat, lon).city == city


@pytest.mark.parametrize(
    ("lat", "lon", "code"),
    [
        (48.5734, 7.7900, "FR"),
        (48.5734, 7.8110, "DE"),
        (43.0790, -79.0790, "CA"),
        (43.0860, -79.0660, "US"),
        (32.5350, -117.0380, "MX"),
        (32.5480, -117.0380, "US"),
        (41.9022, 12.4539, "VA"),
        (43.7396, 7.4270, "MC"),
        (-17.9250, 25.8400, "ZW"),
        (22.5430, 114.1150, "CN"),
        (-16.80, 179.99, "FJ"),
        (-16.80, -179.99, "FJ"),
        (0.0, -30.0, None),
    ],
)
def test_reverse_geocode_returns_country_near_borders_and_date_line(gazetteer, lat, lon, code):
    assert reverse_geocode(gazetteer, lat, lon).country_code == code


@pytest.mark.parametrize(
    ("lat", "lon", "radius_km", "names"),
    [
        (48.8584, 2.2945, 0, ("Eiffel Tower", "Paris", "Île-de-France", "France")),
        (48.8584, 2.2945, 5, ("Paris", "Île-de-France", "France")),
        (49.757, 6.641, 6, ("Trier", "Rhineland-Palatinate", "Germany")),
        (47.0, 2.5, 250, ("France",)),
        (64.327, -20.121, 200, ("Iceland",)),
        (49.7, 6.1, 150, ()),
        (48.8584, 2.2945, 2000, ()),
    ],
)
def test_reverse_geocode_omits_names_more_precise_than_radius(gazetteer, lat, lon, radius_km, names):
    assert reverse_geocode(gazetteer, lat, lon, radius_km).names == names


def test_batch_reverse_geocode_equals_single_queries(gazetteer):
    rng = np.random.default_rng(1)
    circles = np.c_[rng.uniform(-90, 90, 60), rng.uniform(-180, 180, 60), rng.choice([0, 8, 300], 60)]
    circles[:2, :2] = (90, 180), (-90, -180)
    batch_result = gazetteer.reverse_geocode([Location(lat, lon, LocationOrigin.USER, km) for lat, lon, km in circles])
    assert batch_result == [reverse_geocode(gazetteer, *circle) for circle in circles]
    assert sum(map(bool, batch_result)) > 10


@pytest.mark.parametrize(
    ("text", "name", "context"),
    [
        ("pari", "Paris", "France"),
        ("Paris, Texas", "Paris", "Texas"),
        ("paris tx", "Paris", "Texas"),
        ("LISBOA", "Lisbon", "Portugal"),
        ("saopaulo", "São Paulo", "Brazil"),
        ("Muenchen", "Munich", "Germany"),
        ("st petersburg", "Saint Petersburg", "Russia"),
        ("東京", "Tokyo", "Japan"),
        ("eiffel t", "Eiffel Tower", "Paris"),
        ("mont st michel", "Mont Saint-Michel", "France"),
    ],
)
def test_search_ranks_expected_place_first(gazetteer, text, name, context):
    best = gazetteer.search_places(text)[0]
    assert best.name == name
    assert context in best.context


@pytest.mark.parametrize("text", ["", " , ", "qqqqzzzz", "a " * 500])
def test_search_returns_empty_list_without_match(gazetteer, text):
    assert gazetteer.search_places(text) == []


def test_resolve_name_returns_position_and_radius(gazetteer):
    town, country = gazetteer.resolve_name("Venezia"), gazetteer.resolve_name("Italy")
    assert compute_distance_km(town.lat, town.lon, *VENICE) < 2
    assert town.radius_km < 10 < 200 < country.radius_km
    assert gazetteer.reverse_geocode([country.location])[0].names == ("Italy",)


@pytest.mark.parametrize(
    ("text", "message"), [("Springfield", "several places"), ("Edinbu", "Similar names: Edinburgh")]
)
def test_unresolvable_name_raises_error_with_candidates(gazetteer, text, message):
    with pytest.raises(GeotaggerError, match=message):
        gazetteer.resolve_name(text)


def test_user_place_names_are_dropped_outside_their_area(gazetteer):
    user_place, nearby_point = Place("Our hotel", "Venezia", "Veneto", "Italia", "IT"), Point(45.4345, 12.339)
    moves = [
        (user_place, destination, VENICE)
        for destination in (nearby_point, Point(45.44, 10.99), ROME, Point(48.85, 2.35))
    ]
    assert [place.names for place in gazetteer.filter_valid_names_batch(moves)] == [
        user_place.names[start:] for start in (0, 2, 3, 4)
    ]


def test_fold_name_ignores_case_accents_and_punctuation():
    assert {fold_name(name) for name in ("Côte d'Azur", "cote d’azur", "COTE-DAZUR")} == {"cotedazur"}
    assert fold_name("Łódź") == "lodz"
