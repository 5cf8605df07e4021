import gzip
import time
from email.utils import formatdate

import pytest

from geotagger_desktop.model.errors import CancelledError
from geotagger_desktop.net.client import USER_AGENT, HttpClient, NetworkError


def test_user_agent_includes_contact(file_server):
    with HttpClient(contact="ann@example.org") as client:
        client.get(file_server.url)
    assert file_server.requests[0][2]["User-Agent"] == f"{USER_AGENT} (ann@example.org)"


def test_params_are_merged_into_url_query(file_server):
    with HttpClient() as client:
        client.get(f"{file_server.url}?a=1", {"q": "x y"})
    assert file_server.requests[0][1] == "/file?a=1&q=x+y"


def test_redirect_is_followed(file_server):
    file_server.responses = [(302, {"Location": "/moved"}, b""), (200, {}, '{"name": "Köln"}'.encode())]
    with HttpClient() as client:
        assert client.get_json(file_server.url) == {"name": "Köln"}
    assert [path for _, path, _ in file_server.requests] == ["/file", "/moved"]


def test_requests_are_rate_limited(file_server):
    with HttpClient(interval=0.1) as client:
        start = time.monotonic()
        for _ in range(3):
            client.get(file_server.url)
    assert file_server.requests[-1][0] - start >= 0.2


def test_retry_honors_retry_after(file_server):
    file_server.responses, file_server.content = [(429, {"Retry-After": "1"}, b"")], b"at last"
    with HttpClient() as client:
        assert client.get_bytes(file_server.url) == b"at last"
    assert file_server.requests[1][0] - file_server.requests[0][0] >= 1


def test_error_reports_retry_after(file_server):
    file_server.responses = [(429, {"Retry-After": "90"}, b"")]
    with HttpClient(attempts=1) as client, pytest.raises(NetworkError) as error_info:
        client.get(file_server.url)
    assert (error_info.value.status, error_info.value.retry_after) == (429, 90)


def test_retry_delay_can_be_cancelled(file_server):
    def cancel(*progress):
        raise CancelledError

    file_server.responses = [(503, {"Retry-After": formatdate(time.time() + 600, usegmt=True)}, b"")]
    with HttpClient(progress=cancel) as client, pytest.raises(CancelledError):
        client.get(file_server.url)


@pytest.mark.parametrize(
    ("response", "message", "request_count"),
    [
        ((404, {}, b""), "answered 404 Not Found", 1),
        ((429, {"Retry-After": "0"}, b""), "answered 429", 4),
        ((429, {"Retry-After": "86400"}, b""), "answered 429", 1),
        ((200, {}, b"<html>"), "did not return valid JSON", 1),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(5000), mtime=0)), "more than 1,000 bytes", 1),
        ((200, {"Content-Length": 50}, b"{"), "connection to 127.0.0.1 failed", 1),
    ],
)
def test_error_names_cause_and_omits_query(file_server, response, message, request_count):
    file_server.responses = [response] * 9
    with HttpClient() as client, pytest.raises(NetworkError, match=message) as error_info:
        client.get_json(file_server.url, {"key": "secret"}, limit=1000)
    assert "secret" not in str(error_info.value)
    assert len(file_server.requests) == request_count


@pytest.mark.parametrize("url", ["", "photos.zip", "file:///photos.zip", "http://127.0.0.1:port/"])
def test_non_http_url_is_rejected(url):
    with HttpClient() as client, pytest.raises(NetworkError, match="not a valid HTTP"):
        client.get(url)
