import pytest

from geotagger_desktop.gui.map.markers import MARKER_FRAME
from geotagger_desktop.model.estimates import LocationCandidate, LocationEstimate
from geotagger_desktop.model.location import Location, LocationOrigin
from tests.gui.map.driver import VENICE, create_photos


@pytest.mark.parametrize("zoom", [4, 6, 8])
def test_buttons_of_nearby_runners_up_do_not_cover_the_selected_marker(driver, zoom):
    lat, lon = VENICE
    candidates = [LocationCandidate(Location(lat + step, lon, LocationOrigin.ESTIMATED, 8), 0.2) for step in (0.2, 0.8)]
    estimate = LocationEstimate(Location(lat, lon, LocationOrigin.ESTIMATED, 40), 300, tuple(candidates))
    driver.view.set_listing(*create_photos(estimate))
    driver.view.set_selection(frozenset({0}))
    driver.center_on(VENICE, zoom)
    frame = MARKER_FRAME.translated(driver.markers[0].anchor).toRect()
    assert [button.geometry().intersects(frame) for button in driver.view.uncertainty_layer.buttons] == [False, False]
