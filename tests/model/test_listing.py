"""`PhotoListing` against plain lists of stops."""

from copy import replace
from datetime import datetime

from hypothesis import given
from hypothesis import strategies as st

from geotagger_desktop.model.listing import PhotoListing
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.stop import Stop


@st.composite
def generate_stops(draw):
    photo_ids = draw(st.lists(st.integers(1, 60), unique=True))
    stops = []
    while photo_ids:
        count = draw(st.integers(1, 5))
        start_time = draw(st.none() | st.builds(datetime, st.integers(1850, 2100), st.just(1), st.just(1)))
        location = draw(
            st.none() | st.builds(Location, st.floats(-90, 90), st.just(1.5), st.sampled_from(LocationOrigin))
        )
        stops.append(Stop(tuple(photo_ids[:count]), photo_ids[0], location, start_time, start_time, title=f"{count}"))
        photo_ids = photo_ids[count:]
    return stops


def build_listing(stops):
    return PhotoListing.from_stops(stops, {photo_id: stop.location for stop in stops for photo_id in stop.photo_ids})


@given(generate_stops())
def test_stops_round_trip(stops):
    assert list(build_listing(stops).iterate_stops()) == stops


@given(generate_stops())
def test_sort_by_time_is_stable_and_puts_undated_stops_last(stops):
    expected = sorted(stops, key=lambda stop: stop.start_time or datetime.max)
    assert list(build_listing(stops).sort_by_time().iterate_stops()) == expected


@given(generate_stops(), st.sets(st.integers(1, 99)))
def test_select_keeps_order_and_drops_empty_stops(stops, selected_ids):
    restricted = (replace(stop, photo_ids=tuple(filter(selected_ids.__contains__, stop.photo_ids))) for stop in stops)
    expected = [stop for stop in restricted if stop.photo_ids]
    assert list(build_listing(stops).select(selected_ids).iterate_stops()) == expected


@given(generate_stops(), st.integers(0, 99))
def test_get_index_matches_list_index(stops, photo_id):
    photo_ids = [photo_id for stop in stops for photo_id in stop.photo_ids]
    assert build_listing(stops).get_index(photo_id) == (photo_ids.index(photo_id) if photo_id in photo_ids else None)
