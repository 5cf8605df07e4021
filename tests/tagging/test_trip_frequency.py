import pytest

from geotagger_desktop.model.suggestion import TagKind
from geotagger_desktop.tagging.trip_frequency import SAMPLE_SIZE

VENICE = 45.434, 12.339


def add_photos(tagger, label, count, point=None):
    for _ in range(count):
        tagger.add_photo(label, point)
    tagger.workspace.scope.synchronize()


def get_tag_order(tagger, photo_id, names):
    return [suggestion.tag for suggestion in tagger.suggest_tags(photo_id) if suggestion.tag in names]


@pytest.mark.parametrize(("frequent", "rare"), [("path", "lake"), ("lake", "path")])
def test_label_on_much_of_a_trip_ranks_below_a_rare_one(tagger, embeddings, frequent, rare):
    photo_id = tagger.add_photo(embeddings.embed_labels("path", "lake"))
    add_photos(tagger, frequent, 15)
    assert get_tag_order(tagger, photo_id, {"path", "lake"}) == [rare, frequent]


def test_frequency_changes_neither_score_nor_selection(tagger):
    photo_id = tagger.add_photo("path")
    expected = tagger.suggest_by_name(photo_id)["path"]
    add_photos(tagger, "path", 15)
    assert tagger.suggest_by_name(photo_id)["path"] == expected


def test_place_of_the_whole_trip_stays_first(tagger):
    photo_id = tagger.add_photo("lake", VENICE)
    add_photos(tagger, "path", 15, VENICE)
    first = tagger.suggest_tags(photo_id)[0]
    assert (first.tag, first.kind) == ("Venice", TagKind.PLACE)


def test_only_a_sample_of_the_trip_is_loaded_and_only_once(tagger):
    photo_id = tagger.add_photo("lake")
    add_photos(tagger, "path", SAMPLE_SIZE + 5)
    tagger.suggest_tags(photo_id)
    assert len(tagger.features.requested_ids - {photo_id}) in (SAMPLE_SIZE - 1, SAMPLE_SIZE)
    tagger.features.requested_ids.clear()
    tagger.suggest_tags(photo_id)
    assert tagger.features.requested_ids == {photo_id}
