import pytest

from geotagger_desktop import open_library
from geotagger_desktop.geo.display_names import simplify_place_name
from geotagger_desktop.geo.titles import format_titles
from geotagger_desktop.model.location import Location, LocationOrigin, Place
from geotagger_desktop.packs.world import open_world_pack


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        (Location(48.8565, 2.2970, LocationOrigin.USER), "Eiffel Tower, Paris"),
        (Location(-33.8300, 151.2440, LocationOrigin.USER), "Mosman, Sydney"),
        (Location(-33.8475, 151.21, LocationOrigin.USER), "Luna Park Sydney"),
        (Location(1.29, 103.85, LocationOrigin.ESTIMATED, 300), "Around Singapore"),
        (Location(1.29, 103.85, LocationOrigin.ESTIMATED, 11_000), "Perhaps Singapore"),
        (Location(40, -40, LocationOrigin.ESTIMATED, 5000), "Unknown place"),
        (Location(40, -40, LocationOrigin.USER), "40.00° N  40.00° W"),
    ],
)
def test_title_uses_the_most_specific_name(location, expected):
    with open_library() as library:
        assert library.places.format_title(location) == expected


@pytest.mark.parametrize(
    ("sublocation", "city", "expected"),
    [
        ("Tower of London", "London", "Tower of London"),
        ("Zoo Zürich", "Zurich", "Zoo Zürich"),
        ("Bathwick Hill", "Bath", "Bathwick Hill, Bath"),
        ("Harbour", "?", "Harbour, ?"),
    ],
)
def test_town_is_omitted_only_if_the_sublocation_contains_it(sublocation, city, expected):
    assert format_titles(open_world_pack().gazetteer, [Place(sublocation, city)], [None]) == [expected]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Paris 07 Palais-Bourbon", "Palais-Bourbon"),
        ("Paris 08 Élysée", "Élysée"),
        ("Zürich (Kreis 2) / Enge", "Enge"),
        ("Marseille 02", "Marseille 02"),
        ("Colonia 24 de Julio", "Colonia 24 de Julio"),
        ("18 de Marzo", "18 de Marzo"),
    ],
)
def test_district_number_prefix_is_removed(name, expected):
    assert simplify_place_name(name) == expected
