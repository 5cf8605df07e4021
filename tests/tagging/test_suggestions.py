"""Place, content and community suggestions."""

import numpy as np
import pytest

from geotagger_desktop.model.edits import ApplySuggestions, RemoveTags
from geotagger_desktop.model.location import LocationOrigin
from geotagger_desktop.model.suggestion import TagKind
from geotagger_desktop.tagging.candidates import SELECTION_THRESHOLD
from geotagger_desktop.tagging.content_classifier import TOP_LABEL_THRESHOLD
from geotagger_desktop.tagging.vocabulary import normalize_vectors
from tests.support import run_cli

VENICE, BERGEN, KANSAS = (45.4440, 12.3290), (60.39, 5.32), (38.5, -98.0)
EIFFEL_TOWER, SEINE_RIGHT_BANK = (48.8584, 2.2945), (48.8640, 2.3010)
VENICE_PATHS = {"Places|Italy", "Places|Italy|Veneto", "Places|Italy|Veneto|Venice"}


def test_position_selects_address_and_embedding_selects_label(tagger):
    assert tagger.get_selected_paths(tagger.add_photo("giraffe", VENICE)) == VENICE_PATHS | {"Animals|Mammals|giraffe"}


def test_town_ranks_before_content_label(tagger):
    assert tagger.suggest_tags(tagger.add_photo("giraffe", VENICE))[0].tag == "Venice"


def test_photo_without_position_or_embedding_has_no_suggestions(tagger):
    assert tagger.suggest_tags(tagger.add_photo()) == ()


def test_place_tags_are_no_finer_than_the_radius(tagger):
    suggestions = tagger.suggest_tags(tagger.add_photo(None, (42.8, 12.8), LocationOrigin.USER, 300))
    assert [suggestion.tag for suggestion in suggestions if suggestion.kind is TagKind.PLACE] == ["Italy"]


@pytest.mark.parametrize(
    ("origin", "expected_paths"), [(LocationOrigin.ESTIMATED, set()), (LocationOrigin.ACCEPTED, VENICE_PATHS)]
)
def test_estimate_selects_no_place_until_accepted(tagger, origin, expected_paths):
    photo_id = tagger.add_photo(None, VENICE, origin, 0.5)
    assert "Venice" in tagger.suggest_by_name(photo_id)
    assert tagger.get_selected_paths(photo_id) == expected_paths


@pytest.fixture
def weak_fjord(tagger, embeddings):
    """The weakest embedding for which "fjord" is selected in Bergen."""
    series = [embeddings.embed_labels("fjord", strength=step / 200) for step in range(8, 40)]
    return next(
        embedding
        for embedding in series
        if "Nature|Water|fjord" in tagger.get_selected_paths(tagger.add_photo(embedding, BERGEN))
    )


def test_estimate_raises_label_score_without_selecting_it(tagger, weak_fjord):
    unlocated_id = tagger.add_photo(weak_fjord)
    estimated_id = tagger.add_photo(weak_fjord, BERGEN, LocationOrigin.ESTIMATED, 1)
    assert tagger.suggest_by_name(estimated_id)["fjord"].score > tagger.suggest_by_name(unlocated_id)["fjord"].score
    assert tagger.get_selected_paths(estimated_id) == tagger.get_selected_paths(unlocated_id) == set()


def test_atypical_region_lowers_label_score(tagger, weak_fjord):
    suggestion = tagger.suggest_by_name(tagger.add_photo(weak_fjord, KANSAS)).get("fjord")
    assert not suggestion or suggestion.score < tagger.suggest_by_name(tagger.add_photo(weak_fjord))["fjord"].score


def test_only_one_of_two_redundant_labels_is_selected(tagger, embeddings):
    suggestions = tagger.suggest_by_name(tagger.add_photo(embeddings.embed_labels("sculpture", "statue")))
    assert min(suggestions["sculpture"].score, suggestions["statue"].score) > 0.9
    assert suggestions["sculpture"].is_selected != suggestions["statue"].is_selected


def test_screenshot_gets_only_document_labels(tagger, embeddings):
    assert "beach" in tagger.suggest_by_name(tagger.add_photo("beach"))
    photo_id = tagger.add_photo(embeddings.embed_labels("screenshot", "screenshot", "beach", strength=0.15))
    assert {suggestion.path[0] for suggestion in tagger.suggest_tags(photo_id)} == {"Documents"}


def test_screenshot_gets_no_place_from_an_estimate(tagger):
    assert "Venice" not in tagger.suggest_by_name(tagger.add_photo("screenshot", VENICE, LocationOrigin.ESTIMATED, 1))


def test_screenshot_gets_place_from_a_measured_position(tagger):
    assert tagger.suggest_by_name(tagger.add_photo("screenshot", VENICE))["Venice"].is_selected


@pytest.mark.parametrize(
    ("labels", "strength"),
    [(["dog"], 0.2), (["dog", "bicycle", "rainbow", "lighthouse", "tent", "sheep", "flag", "waterfall"], 1)],
)
def test_number_of_selected_labels_follows_the_content(tagger, embeddings, labels, strength):
    paths = tagger.get_selected_paths(tagger.add_photo(embeddings.embed_labels(*labels, strength=strength)))
    assert {path.split("|")[-1] for path in paths} == set(labels)


def test_child_label_is_selected_instead_of_redundant_parent(tagger, embeddings):
    photo_id = tagger.add_photo(embeddings.embed_labels("tree", "palm tree"))
    assert tagger.get_selected_paths(photo_id) == {"Plants|tree|palm tree"}


def test_generic_label_is_not_selected_with_a_specific_one(tagger, embeddings):
    photo_id = tagger.add_photo(embeddings.embed_labels("castle", "building"))
    assert tagger.suggest_by_name(photo_id)["building"].score > SELECTION_THRESHOLD
    assert tagger.get_selected_paths(photo_id) == {"Buildings|castle"}


def test_top_label_has_a_lower_selection_threshold(tagger, embeddings):
    photo_ids = [tagger.add_photo(embeddings.embed_labels("fox", strength=step / 400)) for step in range(30, 100)]
    suggestions = filter(None, (tagger.suggest_by_name(photo_id).get("fox") for photo_id in photo_ids))
    min_selected_score = min(suggestion.score for suggestion in suggestions if suggestion.is_selected)
    assert TOP_LABEL_THRESHOLD <= min_selected_score < SELECTION_THRESHOLD


def test_automatic_tags_do_not_change_suggestions(tagger):
    photo_ids = [tagger.add_photo(label, VENICE) for label in ("gondola", "gondola", "gondola", "pizza")]
    expected = [tagger.suggest_tags(photo_id) for photo_id in photo_ids]
    for photo_id, suggestions in zip(photo_ids, expected, strict=True):
        tagger.edit_photo(photo_id, ApplySuggestions.from_suggestions(suggestions))
    assert tagger.get_photo(photo_ids[0]).metadata.keywords
    assert [tagger.suggest_tags(photo_id) for photo_id in photo_ids] == expected


def test_removing_a_label_does_not_select_its_redundant_label(tagger, embeddings):
    photo_id = tagger.add_photo(embeddings.embed_labels("sculpture", "statue"))
    (selected,) = [suggestion for suggestion in tagger.suggest_tags(photo_id) if suggestion.is_selected]
    tagger.edit_photo(photo_id, RemoveTags((selected.path,)))
    assert selected.tag not in tagger.suggest_by_name(photo_id)
    assert tagger.get_selected_paths(photo_id) == set()


@pytest.fixture
def venice_pack(tmp_path):
    common_tags = "bacaro|venezia|gondola|canon|2012|exif:iso=200"
    rows = [(f"owner{index}", common_tags + "|spritz" * (index < 5)) for index in range(20)]
    rows += [("bulk", "mybigtrip")] * 200
    lines = [f"{owner},{VENICE[0] + index * 1e-6},{VENICE[1]},{tags}" for index, (owner, tags) in enumerate(rows)]
    (tmp_path / "venice.csv").write_text("\n".join(["owner,lat,lon,tags", *lines]))
    assert run_cli("pack", "build", tmp_path / "venice.csv", "--to", tmp_path / "venice.zip").exit_code == 0
    assert run_cli("pack", "install", tmp_path / "venice.zip").exit_code == 0


@pytest.fixture
def community_tags(tagger, venice_pack):
    suggestions = tagger.suggest_tags(tagger.add_photo(point=VENICE))
    return [suggestion.tag for suggestion in suggestions if suggestion.kind is TagKind.COMMUNITY]


def test_community_tags_are_ranked_by_owner_count(community_tags):
    assert community_tags[0] == "bacaro"
    assert {"spritz", "gondola"} <= set(community_tags)
    assert "mybigtrip" not in community_tags


def test_community_tags_exclude_noise_and_address_names(community_tags):
    assert not {"venezia", "canon", "2012", "exif:iso=200"} & set(community_tags)


def test_community_tags_are_not_suggested_far_away(tagger, venice_pack):
    assert "bacaro" not in tagger.suggest_by_name(tagger.add_photo(point=BERGEN))


def test_embedding_overrides_community_tags_that_are_labels(tagger, venice_pack):
    suggestions = tagger.suggest_by_name(tagger.add_photo("pizza", VENICE))
    assert "bacaro" in suggestions
    assert "gondola" not in suggestions


def test_estimate_selects_no_community_tag(tagger, venice_pack):
    assert "bacaro" in tagger.get_selected_paths(tagger.add_photo(point=VENICE))
    assert tagger.get_selected_paths(tagger.add_photo(None, VENICE, LocationOrigin.ESTIMATED, 0.1)) == set()


@pytest.fixture
def tower_embedding(world, embeddings):
    prompts, gazetteer = world.get_part("place_prompts"), world.gazetteer
    (index,) = np.flatnonzero(prompts["ids"] == gazetteer.ids[gazetteer.find_rows_by_name("eiffeltower")[0]])
    return embeddings.perturb(normalize_vectors(prompts["embeddings"][index].astype(np.float32)), 0.5)


def test_recognized_nearby_landmark_is_selected(tagger, tower_embedding):
    assert tagger.suggest_by_name(tagger.add_photo(tower_embedding, SEINE_RIGHT_BANK))["Eiffel Tower"].is_selected


def test_estimate_selects_no_landmark(tagger, tower_embedding):
    photo_id = tagger.add_photo(tower_embedding, SEINE_RIGHT_BANK, LocationOrigin.ESTIMATED, 0.5)
    assert not tagger.suggest_by_name(photo_id)["Eiffel Tower"].is_selected


def test_distant_landmark_is_not_suggested(tagger, tower_embedding):
    assert "Eiffel Tower" not in tagger.suggest_by_name(tagger.add_photo(tower_embedding, VENICE))


def test_unrecognized_nearby_landmark_is_not_suggested(tagger):
    assert "Eiffel Tower" not in tagger.suggest_by_name(tagger.add_photo("pizza", SEINE_RIGHT_BANK))


def test_measured_position_at_small_landmark_does_not_select_it(tagger):
    assert not tagger.suggest_by_name(tagger.add_photo(point=EIFFEL_TOWER))["Eiffel Tower"].is_selected


def test_position_chosen_by_name_selects_small_landmark(tagger):
    photo_id = tagger.add_photo(None, EIFFEL_TOWER, LocationOrigin.USER, 0.1)
    assert tagger.suggest_by_name(photo_id)["Eiffel Tower"].is_selected


def test_position_in_park_selects_it_for_any_content(tagger):
    assert tagger.suggest_by_name(tagger.add_photo("pizza", (37.80, -119.55)))["Yosemite"].is_selected


def test_area_is_suggested_only_inside_its_circle(tagger):
    assert not tagger.suggest_by_name(tagger.add_photo("pizza", (43.52, 11.31)))["Chianti"].is_selected
    assert "Chianti" not in tagger.suggest_by_name(tagger.add_photo("pizza", (43.72, 10.40)))


@pytest.mark.parametrize(("point", "expected"), [((30.27, -97.74), ["Austin", "Texas"]), (VENICE, ["Venice", "Italy"])])
def test_order_of_region_and_country_depends_on_the_country(tagger, point, expected):
    assert [suggestion.tag for suggestion in tagger.suggest_tags(tagger.add_photo(point=point))][:2] == expected


def test_district_is_suggested_but_not_selected(tagger):
    suggestion = tagger.suggest_by_name(tagger.add_photo(point=(40.6602, -73.9500)))["Brooklyn"]
    assert suggestion.path[-2] == "New York City"
    assert not suggestion.is_selected
