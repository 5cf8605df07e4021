"""The equations of Kleban et al., on examples that can be computed by hand."""

from math import exp, sqrt

import numpy as np
import pytest

from geotagger_desktop.model.location import Point
from geotagger_desktop.packs.columns import RaggedArray
from geotagger_desktop.packs.references import ReferencePhoto
from geotagger_desktop.tagging import tag_propagation
from tests.packs.factories import DRESDEN, SYDNEY, VENICE, get_tag_names, make_pack, make_references, pad_vector

BOTH_ROWS = np.arange(2)


@pytest.fixture
def two_photo_pack(tmp_path):
    """For each descriptor, the standard deviation is 1 and the distance between the photos is 2."""
    references = [ReferencePhoto("a", *VENICE, ("canal", "venice")), ReferencePhoto("b", *VENICE, ("mask", "venice"))]
    vectors = {name: [pad_vector(name, 0), pad_vector(name, 2)] for name in ("cld", "ehd", "siglip2")}
    return make_pack(tmp_path / "pair", references, **vectors)


def get_scores_by_name(pack, tag_scores):
    return dict(zip(get_tag_names(pack, tag_scores.tag_ids), tag_scores.scores, strict=True))


def compute_near_posterior(bandwidth):
    """Return the posterior of the photo in `two_photo_pack` whose vector equals the query."""
    return 1 / (1 + exp(-4 / (2 * bandwidth)))


def test_kernel_is_gaussian_on_standardized_dimensions():
    log_kernels = tag_propagation.compute_log_kernels(np.zeros(3), np.array([[2.0, 3, 7]]), np.array([2.0, 1, 0]), 4.5)
    assert log_kernels == pytest.approx([-(1 + 9) / (2 * 4.5)])


@pytest.mark.parametrize("log_offset", [0, -50_000])
def test_equation_4_does_not_underflow(log_offset):
    photo_tags = RaggedArray.from_rows([[0, 1], [1], [], [2]])
    tag_ids, log_posterior = tag_propagation.compute_log_posterior(photo_tags, np.log([4, 3, 2, 1]) + log_offset)
    assert tag_ids.tolist() == [0, 1, 2]
    assert np.exp(log_posterior) == pytest.approx([0.4, 0.7, 0.1])


def test_dual_method_multiplies_posteriors_with_paper_bandwidths(two_photo_pack):
    scores = tag_propagation.score_dual(two_photo_pack, BOTH_ROWS, {name: pad_vector(name) for name in ("cld", "ehd")})
    cld, ehd = map(compute_near_posterior, (2.35, 4.5))
    expected = {"venice": 1, "canal": sqrt(cld * ehd), "mask": sqrt((1 - cld) * (1 - ehd))}
    assert get_scores_by_name(two_photo_pack, scores) == pytest.approx(expected)


def test_visual_baseline_needs_no_position(two_photo_pack):
    scores = tag_propagation.score_visual(two_photo_pack, {"cld": pad_vector("cld", 2)})
    assert get_scores_by_name(two_photo_pack, scores)["mask"] == pytest.approx(compute_near_posterior(2.35))


def test_smart_fusion_uses_dual_score_only_for_visual_tags(two_photo_pack):
    two_photo_pack.visual_tags = np.array(two_photo_pack.find_tags("canal"))
    scores = tag_propagation.score_smart(two_photo_pack, BOTH_ROWS, {"cld": pad_vector("cld")})
    expected = {"venice": 1, "canal": compute_near_posterior(2.35), "mask": 0.5}
    assert get_scores_by_name(two_photo_pack, scores) == pytest.approx(expected)


def test_blend_averages_prior_and_embedding_dual_score(two_photo_pack):
    descriptors = {name: pad_vector(name) for name in ("cld", "siglip2")}
    scores = tag_propagation.score_blend(two_photo_pack, BOTH_ROWS, descriptors)
    expected = (0.5 + compute_near_posterior(tag_propagation.BANDWIDTHS["siglip2"])) / 2
    assert get_scores_by_name(two_photo_pack, scores)["canal"] == pytest.approx(expected)


def test_geographic_baseline_counts_owners(tmp_path):
    references = [ReferencePhoto("bulk", *VENICE, ("wedding",))] * 50 + make_references(VENICE, 3, "gondola")
    pack = make_pack(tmp_path, references)
    scores = tag_propagation.score_geographic(pack, np.arange(len(references)))
    assert get_scores_by_name(pack, scores) == pytest.approx({"gondola": 0.75, "wedding": 0.25})


@pytest.mark.parametrize(
    ("point", "radius_km", "expected"), [(DRESDEN, 0, ["elbe"]), (SYDNEY, 0, []), (DRESDEN, 200, [])]
)
def test_tags_are_suggested_only_for_a_precise_nearby_position(tmp_path, point, radius_km, expected):
    pack = make_pack(tmp_path, make_references(DRESDEN, 25, "elbe"))
    scores = tag_propagation.suggest_tags(pack, Point(*point), {}, radius_km=radius_km)
    assert get_tag_names(pack, scores.tag_ids) == expected
