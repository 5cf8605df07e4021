import pytest

from geotagger_desktop.model.encoder_spec import BASE_ENCODER
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.services.encoder_service import EncoderOfflineError, EncoderService
from tests.packs.mock_server import MockServer


@pytest.fixture
def hub(monkeypatch):
    with MockServer() as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server
        server.shutdown()


def test_offline_mode_sends_no_request(service_context, hub):
    with pytest.raises(EncoderOfflineError):
        EncoderService(service_context).download()
    assert not hub.requests


def test_download_requests_only_header_and_image_encoder(service_context, hub):
    header_response = 206, bytes(49_024), {"Content-Range": "bytes 0-49023/1500800904"}
    hub.override_response = lambda request: header_response if len(hub.requests) == 1 else (416, b"", {})
    service_context.offline = False
    encoder = EncoderService(service_context)
    with pytest.raises(GeotaggerError, match="416"):
        encoder.download()
    assert [request.headers["Range"] for request in hub.requests] == ["bytes=0-49023", "bytes=1129264008-1500800903"]
    assert BASE_ENCODER.checkpoint.revision in hub.requests[0].path
    assert round(encoder.download_size / 1e6) == 372
    assert not encoder.is_installed()
