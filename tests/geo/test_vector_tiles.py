"""Reading tile archives, decoding vector tiles and covering areas with tiles."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pmtiles.tile import tileid_to_zxy

from geotagger_desktop.geo.tile_archive import TileArchive
from geotagger_desktop.geo.tile_extract import find_covering_tiles
from geotagger_desktop.geo.vector_tile import decode_vector_tile
from geotagger_desktop.model.errors import GeotaggerError, LimitExceededError
from geotagger_desktop.model.location import Bounds
from geotagger_desktop.model.map_areas import compute_circle_bounds
from tests.tile_archives import EXTENT, LINE, MAX_ZOOM, TILE_X, TILE_Y, TOWN_FEATURES, build_archive, encode_tile

ARCHIVE, TILE = build_archive(), encode_tile(TOWN_FEATURES)
COORDINATES = st.integers(-100_000, 100_000)


def replace_byte(content, index, value):
    return content[:index] + bytes([value]) + content[index + 1 :]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(COORDINATES, COORDINATES), min_size=2, max_size=20), st.text())
def test_line_round_trips(points, name):
    (feature,) = decode_vector_tile(encode_tile([("roads", LINE, {"name": name}, points)]))
    assert feature.properties == {"name": name}
    assert list(map(tuple, (feature.parts[0] * EXTENT).tolist())) == points


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.integers(0, len(TILE) - 1), st.integers(0, 255))
def test_damaged_tile_gives_features_or_a_typed_error(index, value):
    with suppress(GeotaggerError):
        assert all(feature.parts for feature in decode_vector_tile(replace_byte(TILE, index, value)))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.integers(0, len(ARCHIVE) - 1), st.integers(0, 255))
def test_damaged_archive_never_gives_a_wrong_tile(index, value):
    content = replace_byte(ARCHIVE, index, value)
    with suppress(GeotaggerError):
        archive = TileArchive(lambda byte_range: content[byte_range.offset : sum(byte_range)])
        assert archive.read_tile(MAX_ZOOM, TILE_X, TILE_Y) in (TILE, None)


def test_real_tile_has_known_street(test_data_directory):
    archive = TileArchive.from_file(test_data_directory / "tiles/monaco.pmtiles")
    features = decode_vector_tile(archive.read_tile(MAX_ZOOM, TILE_X, TILE_Y))
    assert "Rue Grimaldi" in {feature.properties.get("name") for feature in features if feature.layer == "roads"}


def test_area_across_the_antimeridian_covers_both_edges():
    tiles = map(tileid_to_zxy, find_covering_tiles([compute_circle_bounds(-16.8, 179.99, 5)], 8))
    assert {x for zoom, x, _ in tiles if zoom == 8} == {0, 255}


def test_oversized_area_is_refused():
    with pytest.raises(LimitExceededError):
        find_covering_tiles([Bounds(-80, -180, 80, 180)], MAX_ZOOM)
