import pytest

from geotagger_desktop import open_library
from geotagger_desktop.features.checkpoint import get_weights_path
from geotagger_desktop.gui.controllers.large_encoder_controller import LARGE_ENCODER_TOPIC
from tests.gui.driver import VENICE
from tests.map_servers import serve_response
from tests.support import write_photo


@pytest.fixture
def hub_server():
    with serve_response(b"") as server:
        server.response = 404, {}, b""
        yield server


@pytest.fixture
def library(real_encoder, isolated_home, hub_server, monkeypatch):
    """A library with only the base encoder, which may download from a loopback server that answers 404."""
    models_directory = isolated_home / "models"
    models_directory.mkdir()
    for path in (get_weights_path(real_encoder), *real_encoder.glob("compiled-*")):
        (models_directory / path.name).symlink_to(path)
    monkeypatch.setenv("GEOTAGGER_MODELS", str(models_directory))
    monkeypatch.setenv("HF_ENDPOINT", hub_server.url)
    monkeypatch.delenv("HF_HUB_OFFLINE")
    with open_library() as library:
        yield library


@pytest.fixture
def trip(photo_directory):
    """One photo that only its pixels can place."""
    write_photo(photo_directory / "a.jpg", "2024-05-03 12:00")
    return photo_directory


def test_offer_states_the_size_and_requests_nothing_until_accepted(driver, hub_server):
    assert "1,264 MB" in driver.page.notification_bar.get_text(LARGE_ENCODER_TOPIC)
    assert not hub_server.requests
    driver.click_button("Download")
    assert "404" in driver.page.notification_bar.get_text(LARGE_ENCODER_TOPIC)


def test_declined_offer_is_not_repeated(driver, open_window, trip):
    driver.click_button("Don't ask again")
    assert not open_window(trip).page.notification_bar.get_text(LARGE_ENCODER_TOPIC)


def test_no_offer_is_made_if_a_neighbor_places_the_photo(open_window, trip):
    for minute in ("11:59", "12:01"):
        write_photo(trip / f"gps{minute[-2:]}.jpg", f"2024-05-03 {minute}", VENICE)
    assert not open_window(trip).page.notification_bar.get_text(LARGE_ENCODER_TOPIC)
