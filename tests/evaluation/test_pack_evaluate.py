"""`geotagger pack evaluate`."""

from copy import replace

import numpy as np
import pytest

from geotagger_desktop.features.descriptors import DESCRIPTORS
from geotagger_desktop.model.evaluation import METHOD_NAMES, REGION_NAMES, SEARCH_NAMES
from geotagger_desktop.packs.world import open_world_pack
from geotagger_desktop.tagging.tag_propagation import BANDWIDTHS
from geotagger_desktop.tagging.vocabulary import Vocabulary
from tests.packs.factories import DRESDEN, SYDNEY, VENICE, make_pack, make_references, zip_test_pack
from tests.support import run_cli
from tests.tagging.harness import EmbeddingFactory


@pytest.fixture
def clustered_archive(tmp_path):
    """Three towns. Each photo has its town's appearance and tag, and one tag that only its owner uses."""
    generator, points = np.random.default_rng(0), {"canal": VENICE, "elbe": DRESDEN, "beach": SYDNEY}
    references = [
        replace(reference, tags=(tag, f"only {reference.owner}x"))
        for tag, point in points.items()
        for reference in make_references(point, 12, owner=tag) * 2
    ]
    vectors = {
        name: np.repeat(np.eye(3, dimension), 24, 0) + generator.random((72, dimension)) / 100
        for name, dimension in {"ehd": 80, "gist": 512}.items()
    }
    return zip_test_pack(make_pack(tmp_path / "clustered", references, **vectors))


@pytest.fixture
def tags_only_archive(tmp_path):
    references = [
        *make_references(VENICE, 25, "Gondola", "sunset"),
        *make_references(DRESDEN, 25, "Frauenkirche", "sunset", owner="local"),
    ]
    return zip_test_pack(make_pack(tmp_path / "towns", references))


def evaluate_to_rows(archive, *options):
    """Return the words of each line after the first table's header."""
    result = run_cli("pack", "evaluate", archive, "--folds", 2, *options)
    assert result.exit_code == 0, result.stderr
    return [line.split() for line in result.stdout.splitlines()[3:]]


def test_report_has_a_table_and_a_plot_for_every_section(clustered_archive, tmp_path):
    evaluate_to_rows(clustered_archive, "--to", tmp_path / "report", "--queries", 20)
    expected = {"locating", "searching", "placing", "tagging", "visual-tags", "density", "regions"}
    for pattern in ("*.png", "*.csv"):
        assert {path.stem for path in (tmp_path / "report").glob(pattern)} == expected


def test_every_applicable_descriptor_and_fusion_finds_the_town(clustered_archive):
    rows = evaluate_to_rows(clustered_archive, "--method", "siglip2,gist,ehd,sum,borda", "--queries", 20)
    locating_rows = rows[: rows.index([])]
    assert {row[0] for row in locating_rows} == {"gist", "ehd", "sum", "borda"}
    assert {row[2] for row in locating_rows} == {"100.0"}


def test_private_tags_of_held_out_owners_are_never_recalled(clustered_archive):
    row, *_ = evaluate_to_rows(clustered_archive, "--method", "dual", "--queries", 20)
    assert (row[0], row[-2:]) == ("dual", ["0.500", "0.500"])


def test_method_and_search_are_selected_by_name(clustered_archive):
    rows = evaluate_to_rows(clustered_archive, "--method", "borda", "--search", "kmeans")
    assert [row[:2] for row in rows] == [["borda", "kmeans"]]


def test_unknown_method_is_a_usage_error(tags_only_archive):
    assert run_cli("pack", "evaluate", tags_only_archive, "--method", "magic").exit_code == 2


def test_method_that_needs_a_missing_descriptor_is_reported(tags_only_archive):
    assert "the pack lacks" in run_cli("pack", "evaluate", tags_only_archive, "--method", "gist").stderr


def test_pack_with_one_owner_is_rejected(tmp_path):
    archive = zip_test_pack(make_pack(tmp_path / "single", make_references(VENICE, 1, "canal") * 3))
    result = run_cli("pack", "evaluate", archive)
    assert (result.exit_code, "only one owner" in result.stderr) == (1, True)


def test_every_method_search_and_region_has_a_row(tmp_path):
    vectors = {name: np.random.default_rng(0).random((6, spec.dimension)) for name, spec in DESCRIPTORS.items()}
    archive = zip_test_pack(make_pack(tmp_path / "all", make_references(VENICE, 6, "canal"), **vectors))
    rows = list(filter(None, evaluate_to_rows(archive, "--queries", 2)))
    assert {*METHOD_NAMES, *BANDWIDTHS} <= {row[0] for row in rows}
    assert {*SEARCH_NAMES, *REGION_NAMES} <= {row[1] for row in rows}


def test_test_pack_shows_that_vouched_abstains_for_a_widespread_tag(tags_only_archive, tmp_path):
    references = make_references(VENICE, 1, "gondola") + make_references(SYDNEY, 1, "sunset", owner="other")
    test_archive = zip_test_pack(make_pack(tmp_path / "queries", references))
    rows = evaluate_to_rows(tags_only_archive, "--test", test_archive, "--method", "spread,vouched")
    assert [(row[0], row[1], row[6]) for row in rows] == [("spread", "50.0", "100.0"), ("vouched", "50.0", "50.0")]


def test_locator_resolves_a_place_name_that_the_pack_lacks(tags_only_archive, tmp_path):
    test_archive = zip_test_pack(make_pack(tmp_path / "queries", make_references(SYDNEY, 2, "Sydney", "Australia")))
    rows = evaluate_to_rows(tags_only_archive, "--test", test_archive, "--method", "vouched,locator")
    assert [(row[0], row[3]) for row in rows] == [("vouched", "0.0"), ("locator", "100.0")]


def test_locator_finds_duplicate_views_without_using_tags(tmp_path):
    embeddings = EmbeddingFactory(Vocabulary(open_world_pack().get_part("vocabulary")))
    references = make_references(VENICE, 8, "Sydney") + make_references(DRESDEN, 8, "Sydney", owner="local")
    vectors = [
        embeddings.perturb(view, 0.995) for view in map(embeddings.embed_labels, ("fox", "dog")) for _ in range(8)
    ]
    row, *_ = evaluate_to_rows(
        zip_test_pack(make_pack(tmp_path / "views", references, siglip2=vectors)), "--method", "locator"
    )
    assert (row[0], row[1], row[3]) == ("locator", "default", "100.0")


def test_scorer_suggests_address_and_content_that_the_pack_lacks(tmp_path):
    embeddings = EmbeddingFactory(Vocabulary(open_world_pack().get_part("vocabulary")))
    pack = make_pack(
        tmp_path / "pack", make_references(DRESDEN, 2, "elbe"), siglip2=[embeddings.embed_labels("dog")] * 2
    )
    references = make_references(VENICE, 1, "Venice", "giraffe")
    test_pack = make_pack(tmp_path / "queries", references, siglip2=[embeddings.embed_labels("giraffe")])
    rows = evaluate_to_rows(zip_test_pack(pack), "--test", zip_test_pack(test_pack), "--method", "geographic,scorer")
    assert [(row[0], row[-1]) for row in rows[:2]] == [("geographic", "0.000"), ("scorer", "1.000")]
