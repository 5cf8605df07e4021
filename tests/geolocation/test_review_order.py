"""Grouping and ranking of review questions."""

from datetime import timedelta
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geotagger_desktop.geolocation.review_order import rank_questions
from geotagger_desktop.model.listing import PhotoListing
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.stop import Stop
from tests.geolocation.factories import LISBON, START, VENICE

_ids = count(1)


def create_stop(hours, photo_count=1, radius_km=500, point=VENICE, title=None, is_settled=False):
    """Return a stop with a unique title by default. It is undated if `hours` is None."""
    photo_ids = tuple(next(_ids) for _ in range(photo_count))
    origin = LocationOrigin.MEASURED if is_settled else LocationOrigin.ESTIMATED
    time = None if hours is None else START + timedelta(hours=hours)
    location = point and Location(*point, origin, radius_km)
    return Stop(photo_ids, photo_ids[0], location, time, time, is_settled=is_settled, title=title or str(photo_ids))


def list_questions(*stops):
    locations = {photo_id: stop.location for stop in stops for photo_id in stop.photo_ids}
    questions = rank_questions(PhotoListing.from_stops(stops, locations))
    return [list(questions.get_stop_indexes(rank)) for rank in range(len(questions))]


def test_larger_stop_is_first():
    assert list_questions(create_stop(0, 2), create_stop(900, 5)) == [[1], [0]]


def test_uncertain_stop_precedes_a_larger_certain_one():
    assert list_questions(create_stop(0, 6, radius_km=0.1), create_stop(900, 4)) == [[1], [0]]


def test_center_of_a_cluster_precedes_a_larger_isolated_stop():
    cluster = [create_stop(hours, 2) for hours in (900, 904, 908)]
    assert list_questions(create_stop(0, 3), *cluster)[0] == [2]


def test_equal_scores_keep_time_order():
    assert list_questions(create_stop(0), create_stop(9000)) == [[0], [1]]


@pytest.mark.parametrize(("hours", "radius_km"), [(2, 500), (20, 5)])
def test_consecutive_stops_with_one_answer_are_grouped(hours, radius_km):
    stops = [create_stop(time, radius_km=radius_km, title="Venice") for time in (0, hours)]
    assert list_questions(*stops) == [[0, 1]]


@pytest.mark.parametrize(
    "fields", [{"hours": 20}, {"hours": None}, {"title": "Padua"}, {"point": LISBON}, {"point": None}]
)
def test_stops_that_may_differ_are_not_grouped(fields):
    second = create_stop(**{"hours": 2, "title": "Venice"} | fields)
    assert sorted(list_questions(create_stop(0, title="Venice"), second)) == [[0], [1]]


def test_settled_stop_separates_questions():
    stops = [create_stop(hours, title="Venice", is_settled=hours == 1) for hours in range(3)]
    assert list_questions(*stops) == [[0], [2]]


@given(st.lists(st.tuples(st.integers(0, 30), st.sampled_from([VENICE, LISBON, None]), st.booleans()), max_size=8))
def test_each_unreviewed_stop_is_in_exactly_one_question(rows):
    stops = [
        create_stop(hours or None, point=point, title="A", is_settled=is_settled)
        for hours, point, is_settled in sorted(rows, key=lambda row: row[0] or 99)
    ]
    expected = [index for index, stop in enumerate(stops) if not stop.is_settled]
    assert sorted(index for question in list_questions(*stops) for index in question) == expected
