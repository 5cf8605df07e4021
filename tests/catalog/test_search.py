"""Compiling queries to SQL."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geotagger_desktop import AddTags, Bounds, GeotaggerError, PhotoStatus, Query, SetCaption, open_library
from tests.api.helpers import VENICE, find_state, list_names, open_located
from tests.support import write_photo


@pytest.fixture
def workspace(photo_directory):
    write_photo(photo_directory / "Italy 2006/boat.jpg", "2006-03-26 10:00", VENICE, "Phone")
    write_photo(photo_directory / "Italy 2006/estimated.jpg", "2006-03-26 10:05", camera="Phone")
    write_photo(photo_directory / "DSC_0026.jpg", "2006-03-11 10:00", (-16.8, 179.99), "Fuji X-T4")
    write_photo(photo_directory / "june.jpg", "2020-06-03 10:00", (-16.8, -179.99))
    write_photo(photo_directory / "scans/scan_19991231.jpg")
    write_photo(photo_directory / "scans/2006-45.jpg")
    with open_library() as library:
        workspace = open_located(library, photo_directory)
        edits = AddTags((("People", "Zoë"), ("🙂",))), SetCaption('100% "Café" [a*b] NEAR(x)')
        workspace.edit([find_state(workspace, "june.jpg").id], *edits)
        yield workspace


VENICE_NAMES = ["boat.jpg", "estimated.jpg"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, VENICE_NAMES) for text in ("2006-03-26", "2006-3-26", "2006:03:26", "26.3.2006", "26 March 2006")),
        ("March 26, 2006", VENICE_NAMES),
        ("boat 2006-03-26", ["boat.jpg"]),
        ("boat 2006-03-11", []),
        ("2006-03", ["DSC_0026.jpg", *VENICE_NAMES]),
        ("march 2006", ["DSC_0026.jpg", *VENICE_NAMES]),
        ("1999-12-31", ["scan_19991231.jpg"]),
        ("2006-45", ["2006-45.jpg"]),
    ],
)
def test_date_in_text_is_matched_as_a_whole(workspace, text, expected):
    assert list_names(workspace, Query(text)) == expected


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (Query("OAT"), ["boat.jpg"]),
        (Query("bo"), ["boat.jpg"]),
        (Query("venice"), VENICE_NAMES),
        (Query("italy estimated"), ["estimated.jpg"]),
        (Query("xt4"), ["DSC_0026.jpg"]),
        (Query("zoe cafe 2020"), ["june.jpg"]),
        (Query("🙂"), ["june.jpg"]),
        (Query('"cafe" NEAR(x)'), ["june.jpg"]),
        (Query("*"), []),
        (Query("%"), []),
        (Query(tag="people"), ["june.jpg"]),
        (Query(tag="zo"), []),
        (Query(place="venice, ITALY"), VENICE_NAMES),
        (Query(place="venice, france"), []),
        (Query(camera="Fuji X-T4"), ["DSC_0026.jpg"]),
        (Query(first_day=date(2006, 3, 26), last_day=date(2006, 3, 26)), VENICE_NAMES),
        (Query(bounds=Bounds(45, 12, 46, 13)), VENICE_NAMES),
        (Query(bounds=Bounds(-20, 179, -10, -179)), ["DSC_0026.jpg", "june.jpg"]),
        (Query(bounds=Bounds(-20, 179, -10, 179.9899)), []),
        (Query(status=PhotoStatus.ESTIMATED, camera="Phone"), ["estimated.jpg"]),
        (Query(status=PhotoStatus.NO_POSITION), ["2006-45.jpg", "estimated.jpg", "scan_19991231.jpg"]),
        (Query(status=PhotoStatus.LOCATED), ["DSC_0026.jpg", "boat.jpg", "june.jpg"]),
    ],
)
def test_query_selects_expected_photos(workspace, query, expected):
    assert list_names(workspace, query) == expected
    assert workspace.count(query) == len(workspace.find_ids(query)) == len(expected)


def test_directory_criterion_selects_a_subtree(workspace, photo_directory):
    assert list_names(workspace, Query(directory=str(photo_directory / "Italy 2006"))) == VENICE_NAMES


@given(text=st.text(st.characters() | st.sampled_from("\"'*?[]%_\\()-:^\0\ud800"), max_size=30))
def test_any_text_is_a_valid_criterion(workspace, text):
    assert workspace.count(Query(text, tag=text, place=text, camera=text)) <= workspace.count(Query(text)) <= 6


def test_query_with_too_many_words_is_refused(workspace):
    with pytest.raises(GeotaggerError, match="limit of 100 terms"):
        workspace.count(Query("word " * 101))


def test_facets_count_each_status_as_its_query_does(workspace):
    statuses = workspace.get_facets().statuses
    assert statuses == {status: workspace.count(Query(status=status)) for status in PhotoStatus}


def test_facets_list_cameras_keywords_and_directories(workspace, photo_directory):
    facets = workspace.get_facets()
    assert (facets.cameras, facets.keywords) == (("Fuji X-T4", "Phone"), (("People", "Zoë"), ("🙂",)))
    assert facets.directories == {
        str(photo_directory): 2,
        str(photo_directory / "Italy 2006"): 2,
        str(photo_directory / "scans"): 2,
    }


def test_keyword_tree_counts_a_photo_once_per_ancestor(workspace):
    workspace.edit(workspace.find_ids(Query("june")), AddTags((("People", "Ben"),)))
    counts = {path: count.photo_count for path, count in workspace.count_keyword_tree().items()}
    assert counts == {("People",): 1, ("People", "Ben"): 1, ("People", "Zoë"): 1, ("🙂",): 1}
