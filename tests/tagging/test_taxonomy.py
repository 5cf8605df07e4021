"""Naming suggestions by the user's keywords and rules."""

import pytest

from geotagger_desktop.model.edits import ApplySuggestions
from geotagger_desktop.services.keywords import KeywordService
from tests.support import run_cli

VENICE, PARIS, FLORENCE = (45.4440, 12.3290), (48.87, 2.37), (43.78, 11.23)


def get_suggested_path(tagger, point, name):
    return "|".join(tagger.suggest_by_name(tagger.add_photo(point=point))[name].path)


@pytest.mark.parametrize(
    ("user_keyword", "label", "expected"),
    [
        ("What|Creatures|Giraffe", "giraffe", "What|Creatures|Giraffe"),
        ("What|Giraffes", "giraffe", "What|Giraffes"),
        ("Travel|Airplane", "aeroplane", "Travel|Airplane"),
        ("Wildlife|BIRDS|Dodo", "puffin", "Wildlife|BIRDS|puffin"),
        ("People|Rose", "rose", "Plants|flower|rose"),
        ("Places|United Kingdom|Reading", "reading", "Activities|reading"),
    ],
)
def test_user_keyword_is_reused_only_for_the_same_meaning(tagger, user_keyword, label, expected):
    tagger.add_photo(tags=[user_keyword])
    assert expected in ["|".join(suggestion.path) for suggestion in tagger.suggest_tags(tagger.add_photo(label))]


def test_place_tags_reuse_user_spellings(tagger):
    tagger.add_photo(tags=["Orte|Italien|Venedig"])
    expected = {"Orte|Italien", "Orte|Italien|Veneto", "Orte|Italien|Venedig"}
    assert tagger.get_selected_paths(tagger.add_photo(point=VENICE)) == expected


def test_place_root_is_inferred_from_user_keywords(tagger):
    tagger.add_photo(tags=["Orte|Italien|Venedig"])
    assert get_suggested_path(tagger, PARIS, "France") == "Orte|France"


@pytest.mark.parametrize(
    ("point", "name", "expected_prefix"), [(PARIS, "Paris", "Places|France|"), (FLORENCE, "Florence", "Places|Italy|")]
)
def test_homonymous_keyword_is_not_reused_for_a_place(tagger, point, name, expected_prefix):
    tagger.add_photo(tags=["Places|USA|Texas|Paris", "People|Florence"])
    assert get_suggested_path(tagger, point, name).startswith(expected_prefix)


def test_tag_present_under_another_spelling_is_not_suggested(tagger):
    suggestions = tagger.suggest_by_name(tagger.add_photo("sea", VENICE, tags=["Ocean", "Venezia"]))
    assert not {"sea", "Ocean", "Venice", "Venezia"} & suggestions.keys()


def test_imported_synonym_translates_label(tagger, tmp_path):
    photo_id = tagger.add_photo("giraffe")
    assert tagger.get_selected_paths(photo_id) == {"Animals|Mammals|giraffe"}
    (tmp_path / "list.txt").write_text("[Eläimet]\n\tKirahvi\n\t\t{giraffe}\n", encoding="utf-8")
    assert "2 keywords" in run_cli("keywords", "import", tmp_path / "list.txt").stderr
    assert tagger.get_selected_paths(photo_id) == {"Eläimet|Kirahvi"}


@pytest.mark.parametrize(
    ("word", "keyword", "expected"),
    [
        ("Animals", "Tiere", "Tiere|Mammals|giraffe"),
        ("italia", "Länder|Italien", "Länder|Italien|Veneto|Venice"),
        ("GIRAFFE", "Zoo > Langhals", "Zoo|Langhals"),
    ],
)
def test_mapping_renames_heading_place_or_label(tagger, word, keyword, expected):
    run_cli("keywords", "map", word, keyword)
    assert expected in tagger.get_selected_paths(tagger.add_photo("giraffe", VENICE))


def test_label_mapping_overrides_heading_mapping(tagger):
    run_cli("keywords", "map", "Animals", "Tiere")
    run_cli("keywords", "map", "giraffe", "Zoo|Langhals")
    assert tagger.get_selected_paths(tagger.add_photo("giraffe")) == {"Zoo|Langhals"}


def test_settings_command_lists_mappings():
    run_cli("keywords", "map", "giraffe", "Zoo > Langhals")
    assert "Zoo|Langhals" in run_cli("keywords", "settings").stdout


def test_block_removes_descendant_labels_but_not_descendant_places(tagger):
    assert run_cli("keywords", "block", "Animals", "Veneto").stderr == ""
    assert tagger.get_selected_paths(tagger.add_photo("giraffe", VENICE)) == {"Places|Italy", "Places|Italy|Venice"}


def test_reset_restores_blocked_suggestions(tagger):
    photo_id = tagger.add_photo("giraffe", VENICE)
    expected = tagger.suggest_tags(photo_id)
    run_cli("keywords", "block", "Animals", "Veneto")
    assert tagger.suggest_tags(photo_id) != expected
    run_cli("keywords", "reset", "animals", "veneto")
    assert tagger.suggest_tags(photo_id) == expected


def test_rule_for_unknown_word_prints_warning():
    assert "not one of our words" in run_cli("keywords", "block", "girrafe").stderr


@pytest.mark.parametrize(("arguments", "exit_code"), [(("block", " "), 1), (("map", "sea", "|"), 2)])
def test_empty_word_or_keyword_is_rejected(arguments, exit_code):
    assert run_cli("keywords", *arguments).exit_code == exit_code


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (("--root", "Where|Abroad", "--depth", "region"), {"Where|Abroad|Italy", "Where|Abroad|Italy|Veneto"}),
        (("--root", "", "--depth", "Country"), {"Italy"}),
        (("--depth", "none"), set()),
    ],
)
def test_place_tags_follow_configured_root_and_depth(tagger, options, expected):
    assert run_cli("keywords", "places", *options).exit_code == 0
    assert tagger.get_selected_paths(tagger.add_photo(point=VENICE)) == expected


def test_suggestions_follow_chained_renames(tagger):
    service = KeywordService(tagger.context)
    service.rename_suggestions(("Places",), ("Orte",))
    service.rename_suggestions(("Animals", "Mammals", "giraffe"), ("Zoo", "Giraffe"))
    service.rename_suggestions(("Zoo",), ("Tiere",))
    assert {"Orte|Italy", "Tiere|Giraffe"} <= tagger.get_selected_paths(tagger.add_photo("giraffe", VENICE))


def test_automatic_tag_is_not_added_again_under_its_mapped_name(tagger):
    tagged_id, untagged_id = tagger.add_photo("fox"), tagger.add_photo("fox")
    tagger.edit_photo(tagged_id, ApplySuggestions.from_suggestions(tagger.suggest_tags(tagged_id)))
    assert run_cli("keywords", "map", "fox", "Tiere|Fuchs").exit_code == 0
    assert tagger.get_selected_paths(untagged_id) == {"Tiere|Fuchs"}
    assert tagger.get_selected_paths(tagged_id) == set()
