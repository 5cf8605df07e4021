import pytest

from geotagger_desktop import open_library
from geotagger_desktop.gui.controllers.encoder_controller import ENCODER_TOPIC
from tests.map_servers import serve_response


@pytest.fixture
def hub_server():
    with serve_response(b"") as server:
        server.response = 404, {}, b""
        yield server


@pytest.fixture
def library(isolated_home, hub_server, monkeypatch):
    """A library that may download, from a loopback server that answers 404."""
    monkeypatch.setenv("HF_ENDPOINT", hub_server.url)
    monkeypatch.delenv("HF_HUB_OFFLINE")
    with open_library() as library:
        yield library


def test_encoder_is_offered_with_its_size_and_not_requested(driver, hub_server):
    assert " MB " in driver.page.notification_bar.get_text(ENCODER_TOPIC)
    assert not hub_server.requests


def test_failed_download_shows_its_cause(driver):
    driver.click_button("Download")
    assert "404" in driver.page.notification_bar.get_text(ENCODER_TOPIC)


def test_declined_encoder_is_not_offered_again_and_photos_are_still_located(driver, open_window, trip):
    driver.click_button("Not now")
    driver = open_window(trip)
    assert not driver.page.notification_bar.get_text(ENCODER_TOPIC)
    assert "Without the image model" in driver.get_visible_text()
    assert driver.get_state("a2.jpg").estimate
