import os

import httpx
import pytest

from geotagger_desktop.net.client import HttpClient, NetworkError
from geotagger_desktop.net.geocoding import NominatimClient
from geotagger_desktop.net.transport import is_proxy_bypassed


@pytest.fixture(autouse=True)
def _clear_proxy_variables(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def test_request_uses_proxy_despite_ipv6_no_proxy(file_server, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"127.0.0.1:{file_server.server_port}")
    monkeypatch.setenv("NO_PROXY", "[::1],fe80::/10")
    with HttpClient() as client:
        client.get(file_server.url)
    assert file_server.requests[0][1] == file_server.url


def test_bypassed_host_ignores_invalid_proxy(file_server, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks4://127.0.0.1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.0/8")
    with HttpClient() as client:
        assert client.get(file_server.url).status == 200


@pytest.mark.parametrize("scheme", ["socks", "socks4", "socks5"])
def test_unusable_proxy_is_network_error_without_password(file_server, monkeypatch, scheme):
    monkeypatch.setattr(file_server.RequestHandlerClass, "handle", lambda handler: handler.wfile.write(b"no"))
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://user:secret@127.0.0.1:{file_server.server_port}")
    with HttpClient(timeout=5) as client, pytest.raises(NetworkError, match="ALL_PROXY") as error:
        client.get(file_server.url)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    ("host", "no_proxy", "expected"),
    [
        ("[::1]", "[::1]", True),
        ("a.example.org", "localhost, *.example.org", True),
        ("example.org", "localhost,*", True),
        ("badexample.org", "example.org", False),
        ("example.org", "", False),
    ],
)
def test_no_proxy_matching(host, no_proxy, expected):
    assert is_proxy_bypassed(httpx.URL(f"https://{host}/"), no_proxy) is expected


def test_missing_certificate_file_is_named(file_server, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
    with HttpClient() as client, pytest.raises(NetworkError, match=r"SSL_CERT_FILE .*missing\.pem"):
        client.get(file_server.url.replace("http:", "https:"))


def test_geocoder_sends_language(file_server):
    file_server.content = b"[]"
    NominatimClient(file_server.url, "de").search_places("Tokio")
    assert "accept-language=de" in file_server.requests[0][1]
