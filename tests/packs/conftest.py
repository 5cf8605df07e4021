import pytest

from geotagger_desktop.net import commons, flickr
from geotagger_desktop.services.packs.sources import PackSourceSettings
from geotagger_desktop.userdata.settings import save_settings
from tests.packs.factories import DRESDEN, VENICE, make_pack, make_references
from tests.packs.mock_server import MockServer


@pytest.fixture
def rate_limited_server(service_context, monkeypatch):
    """A loopback server to which the URL of every online service points."""
    with MockServer() as server:
        api_urls = (f"{server.url}/w/api.php", f"{server.url}/services/rest/")
        save_settings(service_context.store, PackSourceSettings("tester@example.org", *api_urls))
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server
        server.shutdown()


@pytest.fixture
def mock_server(rate_limited_server, monkeypatch):
    """The same server, with the clients' request intervals disabled."""
    monkeypatch.setattr(commons, "INTERVAL_SECONDS", 0)
    monkeypatch.setattr(flickr, "INTERVAL_SECONDS", 0)
    return rate_limited_server


@pytest.fixture
def towns_pack(tmp_path):
    references = make_references(VENICE, 30, "Venice", "gondola", "sunset") + make_references(
        DRESDEN, 25, "Frauenkirche", "sunset"
    )
    return make_pack(tmp_path / "towns", references, "Two towns")
