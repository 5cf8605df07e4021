import pytest

from geotagger_desktop.gui.settings import update_window_settings
from tests.map_servers import serve_nominatim


@pytest.fixture
def nominatim(driver, library):
    """The configured server, after a query has been typed into the search box for one selected photo."""
    with serve_nominatim() as server:
        library._context.offline = False  # Only after the window has opened, so that it downloads no encoder.
        update_window_settings(library, geocoder_url=server.url)
        driver.click_photo("scan.jpg")
        driver.press_keys("M")
        driver.type_text("xqz via roma 12")
        yield server


def test_enter_alone_sends_no_request(nominatim):
    assert not nominatim.requests


def test_failed_search_shows_error_and_can_be_repeated(driver, nominatim):
    valid_response, nominatim.response = nominatim.response, (429, {}, b"")
    driver.press_keys("Down", "Return")
    assert "busy" in driver.page.notification_bar.get_text("error")
    nominatim.response = valid_response
    driver.press_keys("Down", "Return", "Return", "Return")
    assert driver.get_state("scan.jpg").location.point == pytest.approx((45.8, 11.91))
    assert len(nominatim.requests) == 2
