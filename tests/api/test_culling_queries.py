"""Filtering and sorting by rating, label, position and distance."""

import pytest

from geotagger_desktop import Circle, PositionFilter, Query, SetLabel, SetRating, SortKey
from tests.support import write_photo


@pytest.fixture
def workspace(photo_library, photo_directory):
    write_photo(photo_directory / "c.jpg", "2020-01-01 10:00", (-16.8, 179.99), "Canon EOS R5")
    write_photo(photo_directory / "a.jpg", "2020-01-01 11:00", (-16.8, -179.99), "Canon EOS R50")
    write_photo(photo_directory / "b.jpg", "2020-01-01 12:00")
    workspace = photo_library.open_directory(photo_directory)
    workspace.scan()
    photo_ids = {state.photo.path.stem: state.id for state in workspace.search()}
    workspace.edit([photo_ids["a"]], SetRating(4), SetLabel("Red"))
    workspace.edit([photo_ids["c"]], SetRating(-1))
    return workspace


@pytest.mark.parametrize(
    ("query", "expected_stems"),
    [
        (Query(min_rating=4), "a"),
        (Query(min_rating=5), ""),
        (Query(min_rating=0), "ab"),
        (Query(max_rating=-1), "c"),
        (Query(label="RED"), "a"),
        (Query(position=PositionFilter.MEASURED), "ac"),
        (Query(position=PositionFilter.MISSING), "b"),
        (Query(near=Circle(-16.8, 179.99, 1)), "c"),
        (Query(near=Circle(-16.8, 179.99, 5)), "ac"),
        (Query(camera="Canon EOS R5"), "c"),
        (Query(camera="canon"), "ac"),
        (Query(photo_ids=frozenset()), ""),
    ],
)
def test_criteria(workspace, query, expected_stems):
    assert "".join(sorted(state.photo.path.stem for state in workspace.search(query))) == expected_stems


@pytest.mark.parametrize(
    ("sort_key", "expected_stems"),
    [("date", "cab"), ("newest", "bac"), ("name", "abc"), ("rating", "abc"), ("label", "acb")],
)
def test_sort_order(workspace, sort_key, expected_stems):
    photo_ids = workspace.find_sorted_ids(Query(), SortKey(sort_key))
    assert "".join(workspace.get_photo(int(photo_id)).photo.path.stem for photo_id in photo_ids) == expected_stems
