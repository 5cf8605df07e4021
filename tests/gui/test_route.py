import pytest

from geotagger_desktop.gui.map.pane import get_route
from tests.gui.driver import FLORENCE, VENICE
from tests.support import write_photo


def test_photos_without_a_time_of_day_are_grouped_by_place_and_have_no_route(library, photo_directory):
    for index in range(6):
        write_photo(photo_directory / f"{index}.jpg", "2024-05-03", (VENICE, FLORENCE)[index % 2])
    workspace = library.open_directory(photo_directory)
    workspace.scan()
    listing = workspace.get_listing()
    assert [len(stop.photo_ids) for stop in listing.iterate_stops()] == [3, 3]
    assert get_route(listing) == []


def test_route_joins_the_located_stops_in_order(library, trip):
    workspace = library.open_directory(trip)
    workspace.scan()
    workspace.locate()
    assert get_route(workspace.get_listing()) == [pytest.approx(point, abs=1e-3) for point in (VENICE, FLORENCE)]
