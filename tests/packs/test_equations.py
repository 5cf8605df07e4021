"""The papers' equations, on examples small enough to work by hand."""

from math import log

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from geotagger_desktop.geolocation import nearest_neighbors, tag_geolocation
from geotagger_desktop.model.location import Point
from geotagger_desktop.packs import neighborhood, tag_grid, visual_tags
from geotagger_desktop.packs.columns import RaggedArray
from geotagger_desktop.packs.references import ReferencePhoto
from geotagger_desktop.packs.vector_index import compute_distances
from tests.packs.factories import DRESDEN, SYDNEY, VENICE, get_tag_names, make_pack, make_references, pad_vector


def test_distance_is_l1_except_for_embeddings():
    assert compute_distances("gist", np.array([[3.0, -4.0], [1, 1]]), np.array([1.0, 0])) == approx([6, 1])
    assert compute_distances("siglip2", np.array([[0.6, 0.8]]), np.array([1.0, 0])) == approx([0.4])


@pytest.fixture
def three_photo_pack(tmp_path):
    """From a query at zero, CLD ranks them 0, 1, 2 and EHD ranks them 1, 2, 0."""
    cld, ehd = [pad_vector("cld", x) for x in (1, 20, 40)], [pad_vector("ehd", x) for x in (0.5, 0.125, 0.25)]
    return make_pack(tmp_path / "three", make_references(VENICE, 3), cld=cld, ehd=ehd)


def test_linear_sum_standardizes_distances_per_descriptor(three_photo_pack):
    result = nearest_neighbors.fuse_by_linear_sum(
        three_photo_pack, {"cld": pad_vector("cld"), "ehd": pad_vector("ehd")}, 3, three_photo_pack.find_nearest
    )
    cld, ehd = np.array([19, 20, 39]), np.array([0.375, 0.125, 0.25])  # Between the three pairs.
    expected = ((cld.mean() - [1, 20, 40]) / cld.std() + (ehd.mean() - [0.5, 0.125, 0.25]) / ehd.std()) / 2
    assert result.rows.tolist() == [1, 0, 2]
    assert result.scores == approx(expected[result.rows], abs=1e-4)


def test_borda_gives_121_minus_the_rank(three_photo_pack):
    result = nearest_neighbors.fuse_by_borda_count(
        three_photo_pack, {"cld": pad_vector("cld"), "ehd": pad_vector("ehd")}, 3, three_photo_pack.find_nearest
    )
    assert dict(zip(result.rows.tolist(), result.scores, strict=True)) == {1: 119 + 120, 0: 120 + 118, 2: 118 + 119}


def test_mutual_information_matches_equation_7():
    # Tag 0 fills the first of two clusters, tag 1 is in half of each, and tag 2 is on one photo.
    mutual_information = visual_tags.compute_mutual_information(
        RaggedArray.from_rows([[0, 1, 2], [0], [1], []]), np.array([0, 0, 1, 1]), 3
    )
    rare = log(2) / 4 + log(2 / 3) / 4 + log(4 / 3) / 2
    assert mutual_information == approx([log(2) / 2, 0, rare / 2])


def test_paper_counts_are_scaled_only_for_smaller_packs():
    assert [visual_tags.scale_paper_count(950, photo_count) for photo_count in (1, 12_000, 1_200_000, 5_000_000)] == [
        1,
        95,
        950,
        950,
    ]


def test_visual_tags_are_those_correlated_with_clusters(tmp_path):
    references = [
        ReferencePhoto(str(index), *VENICE, ("sunset" if index < 20 else "fog", "venice")) for index in range(40)
    ]
    pack = make_pack(tmp_path, references, gist=[pad_vector("gist", index // 20, index / 1000) for index in range(40)])
    assert get_tag_names(pack, pack.visual_tags) == ["fog", "sunset"]


@pytest.mark.parametrize(("position_count", "is_split"), [(99, False), (100, True)])
def test_quadtree_splits_at_100_distinct_positions(tmp_path, position_count, is_split):
    pack = make_pack(tmp_path, make_references(VENICE, position_count) * 3)
    assert (len(pack.quadtree) > 1) == is_split


def test_sparse_leaf_falls_back_to_ancestor(tmp_path):
    pack = make_pack(
        tmp_path, make_references(VENICE, 150, "canal") + make_references(DRESDEN, 2, "elbe", owner="local")
    )
    assert len(pack.quadtree.get_point_indices(int(pack.quadtree.find_leaves(*DRESDEN)))) == 2
    assert len(neighborhood.find_quadtree_rows(pack, Point(*DRESDEN))) == 152
    assert len(neighborhood.find_quadtree_rows(pack, Point(*VENICE))) < 100


def test_fixed_radius_is_7_km_across_antimeridian(tmp_path):
    pack = make_pack(tmp_path, [ReferencePhoto("a", 1, lon) for lon in (179.99, -179.95, -179.94)])
    assert sorted(neighborhood.find_fixed_radius_rows(pack, Point(1, 179.99))) == [0, 1]


def test_local_tags_exclude_distant_photos(towns_pack):
    assert get_tag_names(towns_pack, neighborhood.count_local_tags(towns_pack, Point(*DRESDEN)).tags) == [
        "Frauenkirche",
        "sunset",
    ]


def test_spreads_match_equations_1_and_2():
    # Two cells, with centres 180 degrees apart. Tag 0 has 2 owners in the first and 1 in the second.
    lats, lons = np.array([10.0, 10, 10, 10]), np.array([10.0, 10, 10, -10])
    grid = tag_grid.TagGrid.build(
        lats, lons, np.array([0, 1, 1, 2]), RaggedArray.from_rows([[0, 1], [0], [0], [0]]), 2, capacity=3
    )
    east = grid.cells[0].tolist().index(grid.tree.find_leaves(10, 10))
    n11, n01, n10 = 2, 1, 1
    assert grid.plain_spreads[east] == approx((n11 + n01 + n10) / n11)
    assert grid.distance_spreads[east] == approx((n11 + n01 + n10 * tag_grid.ALPHA * 180) / n11)
    assert grid.plain_spreads[2] == grid.distance_spreads[2] == approx(3)


def test_cell_keeps_20_most_frequent_tags():
    tags = RaggedArray.from_rows([range(owner, 25) for owner in range(25)])
    grid = tag_grid.TagGrid.build(np.ones(25), np.ones(25), np.arange(25), tags, 25, capacity=100)
    assert grid.cells.lengths.tolist() == [0] * 5 + [1] * 20


def test_tag_geolocation_selects_cell_then_best_matching_photo(tmp_path):
    rialto = ReferencePhoto("x", 45.438, 12.336, ("venice", "rialto"))
    pack = make_pack(
        tmp_path, [*make_references(VENICE, 40, "venice"), rialto, *make_references(SYDNEY, 40, "harbour", "rialto")]
    )
    tags = tag_geolocation.find_tag_ids(pack, ["Rialto", "Venice", "unheard of"])
    assert tag_geolocation.predict_position(pack, tags, pack.grid.distance_spreads) == (45.438, 12.336)
    assert (
        tag_geolocation.predict_position(
            pack, tag_geolocation.find_tag_ids(pack, ["unheard of"]), pack.grid.distance_spreads
        )
        is None
    )


def test_widespread_tag_gives_no_position(towns_pack):
    result = tag_geolocation.locate_by_tags(towns_pack, ["sunset", "frauenkirche"])
    assert (result.tags, result.owner_count) == (("Frauenkirche",), 25)
    assert result.point == approx(DRESDEN, abs=0.001)
    assert tag_geolocation.locate_by_tags(towns_pack, ["sunset"]) is None
