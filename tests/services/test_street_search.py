"""Searching the streets, corners and points of interest of installed maps."""

import numpy as np
import pytest

from geotagger_desktop import open_library
from geotagger_desktop.geo.street_corners import find_corners
from geotagger_desktop.model.place_errors import UnknownPlaceError
from tests.tile_archives import build_archive, get_town_point


@pytest.fixture
def town_map(photo_library, tmp_path):
    (tmp_path / "town.pmtiles").write_bytes(build_archive(radius=1))
    return photo_library.offline_maps.add(tmp_path / "town.pmtiles")


@pytest.mark.parametrize(
    ("text", "tile_point"),
    [
        ("Harbour Road & Mill Lane", (2048, 2048)),
        ("mill lane and harbor rd, Monaco", (2048, 2048)),
        ("Town Museum, Monaco", (3000, 3000)),
    ],
)
def test_name_in_installed_map_resolves(photo_library, town_map, text, tile_point):
    assert photo_library.places.find_place(text).location.point == pytest.approx(get_town_point(*tile_point), abs=3e-5)


def test_misspelled_corner_is_only_suggested(photo_library, town_map):
    with pytest.raises(UnknownPlaceError) as raised:
        photo_library.places.find_place("Harbour Road & Mlil Lane")
    assert raised.value.completions[0].name == "Harbour Road & Mill Lane"


def test_removed_map_is_not_searched(photo_library, town_map):
    photo_library.places.find_place("Harbour Road & Mill Lane")
    photo_library.offline_maps.remove(town_map.name)
    with pytest.raises(UnknownPlaceError):
        photo_library.places.find_place("Harbour Road & Mill Lane")


def test_index_is_reused_by_another_library(photo_library, town_map):
    expected = photo_library.places.find_place("Harbour Road & Mill Lane")
    with open_library() as library:
        assert library.places.search_places("Harbour Road & Mill")[0] == expected
        assert not library.places.is_indexing_maps


def test_damaged_map_does_not_prevent_search(photo_library, town_map):
    town_map.path.write_bytes(b"damaged")
    assert photo_library.places.find_place("Gare de Lyon").name == "Gare de Lyon"


@pytest.mark.parametrize(
    ("segment", "expected_corners"),
    [
        ([(9.99, 20.004), (10.01, 20.004)], [(10, 20.004)]),
        ([(10.0001, 20.004), (10.01, 20.004)], [(10.00005, 20.004)]),
        ([(10.001, 20), (10.001, 20.01)], []),
        ([(10.001, 20.004), (10.01, 20.004)], []),
    ],
    ids=["crossing", "small gap", "parallel", "wide gap"],
)
def test_corner_is_where_segments_meet(segment, expected_corners):
    assert find_corners(np.array([[(10, 20), (10, 20.01)]]), np.array([segment])) == expected_corners
