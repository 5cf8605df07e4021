import pytest
from hypothesis import given
from hypothesis import strategies as st

from geotagger_desktop import Query
from geotagger_desktop.model.edits import SetCaption, SetCity
from geotagger_desktop.model.errors import LimitExceededError
from geotagger_desktop.model.search import describe_term


def test_text_is_parsed_into_terms(photo_library, workspace, subtests):
    cases = {
        "red boat Sydney 2016": ["Description: red boat", "Place: Sydney", "Date: 2016"],
        "red boat in sydney, 2016": ["Description: red boat", "Place: sydney", "Date: 2016"],
        "4 stars beaches": ["Rating: ★★★★ or more", "Description: beaches"],
        "Strand 5 Sterne Australien": ["Description: Strand", "Rating: ★★★★★", "Place: Australien"],
        "★★ label:red": ["Rating: ★★ or more", "Label: Red"],
        "photos from 2017–2014": ["Date: 2014 to 2017"],
        "sun 26. März 2016": ["Description: sun", "Date: 2016-03-26"],
        "sun 2016": ["Description: sun", "Date: 2016"],
        "cat in a bath": ["Description: cat in a bath"],
        "dog in bath": ["Description: dog", "Place: bath"],
        "Bath": ["Place: Bath"],
        "Manly, Sydney": ["Place: Manly, Sydney"],
        "church Lisbon": ["Description: church Lisbon"],
        'boat "Sydney 2016"': ["Description: boat", "Words: Sydney 2016"],
        "anna on a beach nikon": ["Words: anna", "Description: on a beach", "Words: nikon"],
        "IMG_3": ["Words: IMG_3"],
        "2 dogs am Meer": ["Description: 2 dogs am Meer"],
    }
    for text, expected in cases.items():
        with subtests.test(text):
            assert list(map(describe_term, photo_library.search.parse_text(workspace, text))) == expected


def test_removing_a_term_leaves_the_others(photo_library, workspace):
    text = "red in Sydney boat 2016"
    remainders = [term.remove_from(text) for term in photo_library.search.parse_text(workspace, text)]
    assert remainders == ["in Sydney 2016", "red boat 2016", "red in Sydney boat"]


def test_words_match_tags_plurals_and_synonyms_without_the_model(find_names, subtests):
    cases = {
        "beaches": ["manly"],
        "4 stars beaches": ["manly"],
        "5 stars beaches": [],
        "puppy": ["bath"],
        "bikes": ["tbilisi"],
        "the cats": ["atlanta"],
        "boats Sydney 2016": ["opera"],
        "boats Sydney 2017": [],
        "red label": ["manly"],
        "IMG_5.jpg": ["atlanta"],
        "xqzvw": [],
    }
    for text, expected in cases.items():
        with subtests.test(text):
            assert find_names(text) == expected


def test_imported_synonym_finds_its_keyword(photo_library, find_names, tmp_path):
    (tmp_path / "list.txt").write_text("cat\n\t{moggy}\n")
    photo_library.keywords.import_list(tmp_path / "list.txt")
    assert find_names("moggies") == ["atlanta"]


def test_place_matches_in_every_spelling(workspace, find_names, get_names, subtests):
    cases = {
        "Australien": ["opera", "manly"],
        "München": ["munich"],
        "Monaco di Baviera, Germania": ["munich"],
        "Bayern": ["munich"],
        "Manly": ["manly"],
        "Georgien": ["tbilisi"],
    }
    for text, expected in cases.items():
        with subtests.test(text):
            assert find_names(text) == get_names(workspace.find_ids(Query(place=text))) == expected


def test_place_matches_a_name_that_the_user_entered_in_another_language(workspace, find_names):
    workspace.edit(workspace.find_ids(Query(phrase="IMG_2")), SetCity("München"))
    assert find_names("Munich") == ["munich"]


def test_query_syntax_stays_text(workspace, find_names, subtests):
    workspace.edit(workspace.find_ids(Query(phrase="IMG_5")), SetCaption("this NOT that"))
    assert find_names("this NOT that") == ["atlanta"]
    for text in ("boat OR beach", "NEAR(boat beach)", "*", '"', "%", "search_text:boat", "'; --", "[a-z]x", "\ud800"):
        with subtests.test(ascii(text)):
            assert find_names(text) == ([] if text.isascii() else find_names(""))


@given(text=st.lists(st.sampled_from(['"', " ", "in", "Sydney", "2016", "4", "★", "-", "\0"]) | st.text(max_size=3)))
def test_terms_of_any_text_do_not_overlap(photo_library, workspace, text):
    result = photo_library.search.find_matches(workspace, Query("".join(text)[:100]))
    bounds = [bound for span in sorted(span for term in result.terms for span in term.spans) for bound in span]
    assert bounds == sorted(bounds)


def test_long_text_is_refused(find_names):
    with pytest.raises(LimitExceededError, match="300 characters"):
        find_names("a" * 301)


@pytest.mark.parametrize(("text", "is_filter"), [("Australien 2016", True), ("boats", False)])
def test_search_is_saved_as_a_filter_or_as_its_photos(photo_library, workspace, text, is_filter):
    search = photo_library.search
    search.save_as_collection(workspace, "Found", Query(text), search.find_matches(workspace, Query(text)))
    assert bool(photo_library.collections.get_collection("Found").query) == is_filter
    assert [photo.path.name for photo in photo_library.collections.load_contents("Found").photos] == ["IMG_0.jpg"]
