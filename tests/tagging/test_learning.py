"""Learning from the keywords that the user applies and removes."""

from collections import defaultdict
from itertools import chain, zip_longest

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geotagger_desktop.catalog.search import CatalogView
from geotagger_desktop.model.edits import AddTags, ApplySuggestions, RemoveTags
from geotagger_desktop.model.keywords import TagFeedback
from geotagger_desktop.model.location import LocationOrigin
from geotagger_desktop.model.suggestion import TagKind
from geotagger_desktop.services.keywords import KeywordService, record_feedback
from geotagger_desktop.services.tag_learning import FeedbackTracker
from geotagger_desktop.tagging.training_examples import MAX_EXAMPLE_COUNT, ExampleSelector

OXFORD, PARIS, ROME = (51.75, -1.22), (48.87, 2.37), (41.88, 12.52)


@pytest.fixture
def add_examples(tagger, embeddings):
    """Adds similar photos of `label` that have `tag`, and returns one more similar embedding."""

    def add(label, tag, example_count=3):
        embedding = embeddings.embed_labels(label)
        for _ in range(example_count):
            tagger.add_photo(embeddings.perturb(embedding, 0.96), tags=[tag])
        return embeddings.perturb(embedding, 0.96)

    return add


def record_all_photos(tagger):
    """Store the photos' feedback and features, as the analysis of a saved directory does."""
    photos = [state.photo for state in tagger.workspace.search()]
    record_feedback(tagger.context, photos)
    tagger.context.user_references.update_photos(photos, tagger.features.descriptors)


def test_three_examples_select_keyword_for_similar_photo(tagger, add_examples):
    suggestion = tagger.suggest_by_name(tagger.add_photo(add_examples("yacht", "Family things|our boat")))["our boat"]
    assert suggestion.path == ("Family things", "our boat")
    assert suggestion.kind is TagKind.PERSONAL
    assert suggestion.is_selected


def test_keyword_is_not_suggested_for_dissimilar_photo(tagger, add_examples):
    add_examples("yacht", "our boat")
    assert "our boat" not in tagger.suggest_by_name(tagger.add_photo("pizza"))


def test_one_example_suggests_keyword_without_selecting_it(tagger, add_examples):
    photo_id = tagger.add_photo(add_examples("yacht", "our boat", example_count=1))
    assert not tagger.suggest_by_name(photo_id)["our boat"].is_selected


@pytest.fixture
def allotment_examples(tagger):
    for label in ("cabbage", "shed", "wheelbarrow"):
        tagger.add_photo(label, OXFORD, tags=["allotment"])


def test_spatial_neighbors_suggest_keyword_without_selecting_it(tagger, allotment_examples):
    suggestion = tagger.suggest_by_name(tagger.add_photo("tomato", OXFORD))["allotment"]
    assert suggestion.score > 0.5
    assert not suggestion.is_selected


def test_distant_examples_do_not_vote(tagger, allotment_examples):
    assert "allotment" not in tagger.suggest_by_name(tagger.add_photo("tomato", ROME))


def test_accepted_estimate_is_not_a_spatial_neighbor(tagger):
    for _ in range(3):
        tagger.add_photo("shed", OXFORD, LocationOrigin.ACCEPTED, 0.1, tags=["allotment"])
    assert "allotment" not in tagger.suggest_by_name(tagger.add_photo("yacht", OXFORD))


def test_automatic_tag_is_not_learned(tagger, embeddings):
    embedding = embeddings.embed_labels("yacht")
    for _ in range(3):
        example_id = tagger.add_photo(embeddings.perturb(embedding))
        tagger.edit_photo(example_id, ApplySuggestions(content_tags=(("our boat",),)))
    assert "our boat" not in tagger.suggest_by_name(tagger.add_photo(embedding))


def test_example_does_not_vote_for_its_duplicate(tagger, embeddings):
    embedding = embeddings.embed_labels("yacht")
    original_id = tagger.add_photo(embedding, tags=["our boat"])
    assert "our boat" in tagger.suggest_by_name(tagger.add_photo(embedding))
    assert "our boat" not in tagger.suggest_by_name(tagger.add_photo(embedding, duplicate_of=original_id))


def test_address_names_and_noise_are_not_learned(tagger, embeddings):
    embedding = embeddings.embed_labels("street")
    for _ in range(3):
        tagger.add_photo(embeddings.perturb(embedding), PARIS, tags=["Paris", "2019", "Nikon D750", "flânerie"])
    suggestions = tagger.suggest_tags(tagger.add_photo(embedding, ROME))
    assert [suggestion.tag for suggestion in suggestions if suggestion.kind is TagKind.PERSONAL] == ["flânerie"]


def test_keyword_of_a_portrait_is_never_selected(tagger, add_examples):
    assert not tagger.suggest_by_name(tagger.add_photo(add_examples("portrait", "Anna")))["Anna"].is_selected


def test_removal_deselects_label_only_for_similar_photos(tagger, embeddings):
    embedding = embeddings.embed_labels("fox")
    edited_id, similar_id = tagger.add_photo(embedding), tagger.add_photo(embeddings.perturb(embedding))
    dissimilar_id = tagger.add_photo("fox")
    assert tagger.suggest_by_name(similar_id)["fox"].is_selected
    tagger.edit_photo(edited_id, RemoveTags((("fox",),)))
    assert "fox" not in tagger.suggest_by_name(edited_id)
    assert tagger.get_selected_paths(similar_id) == set()
    assert tagger.suggest_by_name(dissimilar_id)["fox"].is_selected


def remove_sky_from_photos(tagger):
    tagger.workspace.edit([tagger.add_photo("sky") for _ in range(12)], RemoveTags((("sky",),)))


def test_frequent_removals_halve_score(tagger):
    photo_id = tagger.add_photo("sky")
    before = tagger.suggest_by_name(photo_id)["sky"]
    remove_sky_from_photos(tagger)
    after = tagger.suggest_by_name(photo_id)["sky"]
    assert (before.is_selected, after.is_selected) == (True, False)
    assert after.score < before.score / 2


def test_undoing_removals_restores_score(tagger):
    photo_id = tagger.add_photo("sky")
    expected = tagger.suggest_tags(photo_id)
    remove_sky_from_photos(tagger)
    assert tagger.suggest_tags(photo_id) != expected
    tagger.workspace.undo()
    assert tagger.suggest_tags(photo_id) == expected


def test_examples_apply_to_other_directories(tagger, create_tagger, add_examples):
    other_tagger = create_tagger("other")
    photo_id = other_tagger.add_photo(add_examples("yacht", "Things|our boat"))
    assert "our boat" not in other_tagger.suggest_by_name(photo_id)
    record_all_photos(tagger)
    assert "Things|our boat" in other_tagger.get_selected_paths(photo_id)


def test_example_from_other_directory_does_not_vote_for_its_duplicate(tagger, create_tagger, embeddings):
    embedding, other_tagger = embeddings.embed_labels("yacht"), create_tagger("other")
    original_id = tagger.add_photo(embedding, tags=["our boat"])
    record_all_photos(tagger)
    assert "our boat" in other_tagger.suggest_by_name(other_tagger.add_photo(embedding))
    assert "our boat" not in other_tagger.suggest_by_name(other_tagger.add_photo(embedding, duplicate_of=original_id))


def test_removals_apply_to_other_directories(tagger, create_tagger):
    remove_sky_from_photos(tagger)
    record_all_photos(tagger)
    other_tagger = create_tagger("other")
    assert other_tagger.get_selected_paths(other_tagger.add_photo("sky")) == set()


def test_recorded_keywords_are_known_keywords(tagger, add_examples):
    add_examples("yacht", "Things|our boat")
    record_all_photos(tagger)
    assert KeywordService(tagger.context).get_known_keywords() == [("Things", "our boat")]


def test_pending_keyword_is_used_as_training_example(tagger, embeddings):
    embedding = embeddings.embed_labels("yacht")
    example_id, photo_id = tagger.add_photo(embedding), tagger.add_photo(embeddings.perturb(embedding))
    assert "Seabird" not in tagger.suggest_by_name(photo_id)
    tagger.edit_photo(example_id, AddTags((("Seabird",),)))
    assert "Seabird" in tagger.suggest_by_name(photo_id)


def test_scope_without_pending_edits_ignores_pending_keyword(tagger, create_tagger, embeddings):
    embedding, saved_tagger = embeddings.embed_labels("yacht"), create_tagger("photos", includes_pending=False)
    example_id, photo_id = tagger.add_photo(embedding), tagger.add_photo(embedding)
    saved_tagger.features.descriptors = tagger.features.descriptors
    tagger.edit_photo(example_id, AddTags((("Seabird",),)))
    assert "yacht" in saved_tagger.suggest_by_name(photo_id)
    assert "Seabird" not in saved_tagger.suggest_by_name(photo_id)


def test_pending_removal_overrides_stored_feedback(tagger, embeddings):
    embedding = embeddings.embed_labels("yacht")
    example_id, photo_id = tagger.add_photo(embedding, tags=["Seabird"]), tagger.add_photo(embedding)
    record_all_photos(tagger)
    assert "Seabird" in tagger.suggest_by_name(photo_id)
    tagger.edit_photo(example_id, RemoveTags((("Seabird",),)))
    assert "Seabird" not in tagger.suggest_by_name(photo_id)


def test_deleted_photo_is_no_longer_an_example(tagger, embeddings):
    embedding = embeddings.embed_labels("yacht")
    example_id, photo_id = tagger.add_photo(embedding, tags=["Seabird"]), tagger.add_photo(embedding)
    assert "Seabird" in tagger.suggest_by_name(photo_id)
    tagger.delete_photo(example_id)
    assert "Seabird" not in tagger.suggest_by_name(photo_id)


def test_only_the_photo_its_burst_and_the_examples_are_loaded(tagger):
    burst_ids = [tagger.add_photo("fox", capture_time=f"2024-05-03T10:00:0{second}") for second in range(2)]
    example_id = tagger.add_photo("dog", tags=["Rex"])
    tagger.add_photo("fox", capture_time="2024-05-03T12:00:00")
    tagger.suggest_tags(burst_ids[0])
    assert tagger.features.requested_ids == {*burst_ids, example_id}


def test_only_the_edited_example_is_loaded_again(tagger):
    photo_id, edited_id = tagger.add_photo("fox"), tagger.add_photo("dog", tags=["Rex"])
    tagger.add_photo("cat", tags=["Tom"])
    tagger.suggest_tags(photo_id)
    tagger.features.requested_ids.clear()
    tagger.edit_photo(edited_id, AddTags((("garden",),)))
    tagger.suggest_tags(photo_id)
    assert tagger.features.requested_ids == {photo_id, edited_id}


def synchronize_tracker(tracker, tagger):
    with tagger.context.catalog.read() as connection:
        return tracker.synchronize(connection, CatalogView(tagger.workspace.get_roots(), includes_pending=True))


def test_storing_feedback_of_the_scope_causes_no_reload(tagger):
    tracker = FeedbackTracker(tagger.context.store)
    synchronize_tracker(tracker, tagger)
    photo_ids = [tagger.add_photo(tags=[tag]) for tag in ("Rex", "Tom")]
    record_feedback(tagger.context, map(tagger.get_photo, photo_ids))
    assert sorted(synchronize_tracker(tracker, tagger)) == photo_ids


def test_feedback_stored_elsewhere_at_the_same_time_is_loaded(tagger, create_tagger):
    tracker, other_tagger = FeedbackTracker(tagger.context.store), create_tagger("other")
    synchronize_tracker(tracker, tagger)
    photo_ids = [tagger.add_photo(tags=["Rex"]), other_tagger.add_photo(tags=["Tom"])]
    record_feedback(tagger.context, map(tagger.get_photo, photo_ids))
    synchronize_tracker(tracker, tagger)
    assert tracker.counts.applied_counts == {("Rex",): 1, ("Tom",): 1}


def test_rare_keyword_keeps_its_examples_in_a_large_library():
    feedback_by_photo = {
        photo_id: TagFeedback((("rare",) if photo_id < 3 else ("common",),))
        for photo_id in range(2 * MAX_EXAMPLE_COUNT)
    }
    selected_ids = ExampleSelector(feedback_by_photo).select_photo_ids()
    assert len(selected_ids) == MAX_EXAMPLE_COUNT
    assert {0, 1, 2} <= set(selected_ids)


PATH_TUPLES = st.lists(st.sampled_from("abcd").map(tuple), max_size=3).map(tuple)


@given(st.lists(st.tuples(st.integers(1, 8), st.builds(TagFeedback, PATH_TUPLES, PATH_TUPLES))))
def test_incremental_selection_equals_round_robin_over_all_photos(updates):
    selector, photo_ids_by_path = ExampleSelector({}), defaultdict(list)
    for photo_id, feedback in updates:
        selector.update_photo(photo_id, feedback)
    for photo_id, feedback in sorted(dict(updates).items(), reverse=True):
        for path in chain(*feedback):
            photo_ids_by_path[path].append(photo_id)
    expected = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*photo_ids_by_path.values()))))
    assert selector.select_photo_ids() == list(expected)
