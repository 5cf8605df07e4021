"""Restricting estimates to countries."""

import pytest

from geotagger_desktop import EvidenceKind, open_library
from geotagger_desktop.model.errors import InvalidValueError, LimitExceededError, NotFoundError
from tests.api.helpers import find_state, open_located
from tests.support import write_photo


@pytest.fixture
def workspace(photo_library, photo_directory):
    write_photo(photo_directory / "Cordoba/a.jpg", "2024-05-03 10:00")
    write_photo(photo_directory / "Cordoba/b.jpg", "2024-05-03 11:00")
    return open_located(photo_library, photo_directory, evidence={EvidenceKind.TIME, EvidenceKind.TEXT})


def list_names(library, workspace):
    return [
        (each.country_names, len(each.photo_ids)) for each in library.review.list_restrictions(workspace.find_ids())
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Thailand and Vietnam", "TH VN"),
        (" thailand, Laos, and viet nam. ", "TH LA VN"),
        ("Trinidad and Tobago and Grenada", "TT GD"),
        ("Croatia; Bosnia & Herzegovina", "HR BA"),
        ("th + VN", "TH VN"),
        ("the Netherlands/Deutschland", "NL DE"),
        ("Georgia, USA, UK", "GE US GB"),
        ("Andorra", "AD"),
        ("  ", ""),
    ],
)
def test_country_list_is_parsed(photo_library, text, expected):
    assert photo_library.review.parse_countries(text) == set(expected.split())


@pytest.mark.parametrize(
    ("text", "message"),
    [("Thailand, Vietnm", '"Vietnm": expected'), ("Bangkok", "a place in Thailand"), (", and", "expected")],
)
def test_other_names_are_rejected(photo_library, text, message):
    with pytest.raises(InvalidValueError, match=message):
        photo_library.review.parse_countries(text)


def test_overlong_list_is_rejected(photo_library):
    with pytest.raises(LimitExceededError):
        photo_library.review.parse_countries("Laos, " * 1000)


def test_unknown_code_stores_nothing(photo_library, workspace):
    with pytest.raises(NotFoundError, match="XX"):
        photo_library.review.set_countries(workspace, workspace.find_ids(), ["TH", "XX"])
    assert list_names(photo_library, workspace) == []


def test_restriction_is_stored_at_once(photo_library, workspace):
    photo_library.review.set_countries(workspace, workspace.find_ids(), ["vn", "TH"])
    with open_library() as other_library:
        assert list_names(other_library, workspace) == [(("Thailand", "Vietnam"), 2)]


def test_undo_restores_each_previous_restriction(photo_library, workspace):
    photo_library.review.set_countries(workspace, [find_state(workspace, "a.jpg").id], ["LA"])
    photo_library.review.set_countries(workspace, workspace.find_ids(), ["TH"])
    assert workspace.undo() == "Limit to countries"
    assert list_names(photo_library, workspace) == [(("Laos",), 1)]


def test_unchanged_restriction_adds_no_undo_step(photo_library, workspace):
    assert not photo_library.review.set_countries(workspace, workspace.find_ids(), [])
    assert workspace.undo() is None


def test_estimates_follow_the_restriction_and_its_removal(photo_library, workspace):
    original, countries = find_state(workspace, "a.jpg").estimate, []
    for codes in (["AR"], ["ES", "PT"], []):
        photo_library.review.set_countries(workspace, workspace.find_ids(), codes)
        workspace.locate()
        countries.append(find_state(workspace, "a.jpg").place.country)
    assert countries[:2] == ["Argentina", "Spain"]
    assert find_state(workspace, "a.jpg").estimate == original
