import re

from geotagger_desktop.model.edits import ApplySuggestions
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.model.query import Query
from geotagger_desktop.packs.tags import is_noise


def test_vocabulary_has_over_2000_labels(vocabulary):
    assert len(vocabulary) > 2000


def test_names_and_synonyms_are_unique(vocabulary):
    names = [fold_name(name) for concept in vocabulary.concepts for name in (concept.name, *concept.synonyms)]
    assert len(names) == len(set(names))


def test_no_label_is_a_noise_tag(vocabulary):
    assert not [concept.name for concept in vocabulary.concepts if is_noise(concept.name) and concept.name != "camera"]


def test_label_hierarchy_has_two_levels(vocabulary):
    assert all(vocabulary.parent_rows[row] < 0 for row in vocabulary.child_rows)


def test_every_typical_region_is_in_the_gazetteer(vocabulary, world):
    gazetteer = world.gazetteer
    country_codes = {gazetteer.get_country_code(row) for row in set(gazetteer.country_rows.tolist()) if row >= 0}
    for region in frozenset().union(*vocabulary.typical_regions.values()):
        if re.fullmatch("[A-Z]{2}", region):
            assert region in country_codes
        else:
            assert region in [gazetteer.names[row] for row in gazetteer.find_rows_by_name(fold_name(region))]


def test_photo_tagged_as_dusk_is_found_as_sunset(tagger):
    photo_id = tagger.add_photo("dusk")
    tagger.edit_photo(photo_id, ApplySuggestions.from_suggestions(tagger.suggest_tags(photo_id)))
    assert "dusk" in tagger.get_photo(photo_id).metadata.flat_keywords
    assert list(tagger.workspace.find_ids(Query(tag="sunset"))) == [photo_id]
