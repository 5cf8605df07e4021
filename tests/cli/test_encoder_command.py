import hashlib
import re
from copy import replace

import pytest

from geotagger_desktop.features.checkpoint import get_weights_path
from geotagger_desktop.model.encoder_spec import BASE_ENCODER, LARGE_ENCODER
from geotagger_desktop.services import encoder_service
from tests.packs.mock_server import MockServer
from tests.services.test_refinement import create_placeholder_weights
from tests.support import run_cli, write_photo

CHECKPOINT = bytes(range(200))
EXPECTED_WEIGHTS = CHECKPOINT[:10] + CHECKPOINT[150:]


@pytest.fixture
def hub(isolated_home, monkeypatch):
    """A loopback hub that serves ranges of `CHECKPOINT` as the large encoder. The base encoder is installed."""

    def serve_range(request):
        first, last = map(int, re.findall(r"\d+", request.headers["Range"]))
        return 206, server.checkpoint[first : last + 1], {"Content-Range": f"bytes {first}-{last}/{len(CHECKPOINT)}"}

    checkpoint = replace(
        LARGE_ENCODER.checkpoint,
        byte_ranges=(range(10), range(150, 200)),
        sha256=hashlib.sha256(EXPECTED_WEIGHTS).hexdigest(),
    )
    monkeypatch.setattr(encoder_service, "LARGE_ENCODER", replace(LARGE_ENCODER, checkpoint=checkpoint))
    create_placeholder_weights(isolated_home, BASE_ENCODER)
    with MockServer() as server:
        server.checkpoint, server.override_response = CHECKPOINT, serve_range
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE")
        yield server
        server.shutdown()


def test_large_encoder_is_downloaded_once_from_its_revision(hub, isolated_home):
    assert [run_cli("encoder", "large").exit_code for _ in range(2)] == [0, 0]
    assert get_weights_path(isolated_home / "models", LARGE_ENCODER).read_bytes() == EXPECTED_WEIGHTS
    expected_path = f"/google/siglip2-large-patch16-256/resolve/{LARGE_ENCODER.checkpoint.revision}/model.safetensors"
    assert [request.path for request in hub.requests] == [expected_path] * 2


def test_download_with_a_wrong_checksum_is_not_installed(hub, isolated_home):
    hub.checkpoint = bytes(200)
    assert run_cli("encoder", "large").exit_code == 1
    assert not get_weights_path(isolated_home / "models", LARGE_ENCODER).exists()


def test_default_model_is_the_base_encoder(hub):
    assert run_cli("encoder").exit_code == 0
    assert not hub.requests


def test_library_commands_download_no_optional_model(hub, photo_directory):
    write_photo(photo_directory / "a.jpg").write_bytes(b"")
    run_cli("library", "add", photo_directory)
    assert "The library has" in run_cli("library", "update").stderr
    assert not hub.requests
