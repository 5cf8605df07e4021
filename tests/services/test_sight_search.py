"""Searching and resolving the names of sights."""

import pytest

from geotagger_desktop.geo.sight_table import SightRole
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.location import Point
from geotagger_desktop.model.place_errors import AmbiguousPlaceError, UnknownPlaceError
from tests.support import run_cli, write_photo

GARE_DE_LYON, EIFFEL_TOWER, BANGKOK = (48.8447, 2.3739), (48.8584, 2.2945), (13.754, 100.501)
COMPLETE_NAMES = [
    ("Gare de Lyon", GARE_DE_LYON),
    ("gare de lyon, paris", GARE_DE_LYON),
    ("Gare de Lyon Paris", GARE_DE_LYON),
    ("Eiffelturm", EIFFEL_TOWER),
    ("Karlsbrücke", (50.0865, 14.4114)),
    ("Kyoto Station", (34.9855, 135.7578)),
    ("Roma Termini", (41.901, 12.502)),
    ("Berlin Hbf", (52.525, 13.369)),
]
APPROXIMATE_NAMES = [("Bangkock", BANGKOK), ("Eifel Tower", EIFFEL_TOWER), ("Gare de Lyno", GARE_DE_LYON)]


def is_near(place, point, max_distance_km=1):
    return compute_distance_km(place.lat, place.lon, *point) < max_distance_km


def test_table_has_200_000_credited_sights(service_context):
    world = service_context.world
    assert (world.sights.roles != SightRole.ALIAS).sum() >= 200_000
    assert "Wikipedia" in world.get_part("sights").metadata.credits[0]


def test_aliases_refer_to_the_shipped_gazetteer(service_context):
    sights, gazetteer = service_context.world.sights, service_context.world.gazetteer
    is_alias = sights.roles == SightRole.ALIAS
    assert (sights.lats[is_alias] == gazetteer.lats[sights.parent_rows[is_alias]]).all()


@pytest.mark.parametrize(("text", "expected_point"), [*COMPLETE_NAMES, *APPROXIMATE_NAMES])
def test_first_result_is_the_intended_place(photo_library, text, expected_point):
    assert is_near(photo_library.places.search_places(text)[0], expected_point)


@pytest.mark.parametrize(("text", "expected_point"), COMPLETE_NAMES)
def test_complete_name_resolves(photo_library, text, expected_point):
    assert is_near(photo_library.places.find_place(text), expected_point)


def test_harbour_resolves_to_the_harbour_and_not_its_station(photo_library):
    assert photo_library.places.find_place("Portsmouth Harbour").name == "Portsmouth Harbour"


@pytest.mark.parametrize(("text", "expected_point"), APPROXIMATE_NAMES)
def test_approximate_name_is_only_suggested(photo_library, text, expected_point):
    with pytest.raises(UnknownPlaceError) as raised:
        photo_library.places.find_place(text)
    assert is_near(raised.value.completions[0], expected_point)


@pytest.mark.parametrize("text", ["Hotel", "Gare de Lyon, Germany", "St Mary's Church", "Town Hall", "&", ", ,"])
def test_vague_or_contradictory_name_does_not_resolve(photo_library, text):
    with pytest.raises((UnknownPlaceError, AmbiguousPlaceError)):
        photo_library.places.find_place(text)


@pytest.mark.parametrize("center", [Point(51.75, -1.26), Point(-33.87, 151.21)])
def test_namesake_near_the_view_ranks_first(photo_library, center):
    assert is_near(photo_library.places.search_places("St Mary's Church", near=center)[0], center, 100)


def test_set_writes_nothing_for_a_typing_error(isolated_home, photo_directory):
    write_photo(photo_directory / "a.jpg")
    result = run_cli("set", photo_directory / "a.jpg", "--place", "Bangkock")
    assert (result.exit_code, list(photo_directory.glob("*.xmp"))) == (2, [])
    assert "Bangkok" in result.stderr


@pytest.mark.parametrize(
    ("text", "expected_name"), [("Nara, Japan", "Nara"), ("Palais-Bourbon, Paris", "Palais-Bourbon")]
)
def test_result_has_no_administrative_affix(photo_library, text, expected_name):
    assert photo_library.places.search_places(text)[0].name == expected_name
