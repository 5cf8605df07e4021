import os
import time
from email.utils import formatdate

import pytest

from geotagger_desktop.model.errors import InvalidValueError
from geotagger_desktop.net.client import NetworkError
from geotagger_desktop.net.tiles import TileClient, trim_cache
from tests.map_servers import serve_tiles

DAY_SECONDS = 86400


@pytest.fixture
def tile_server():
    with serve_tiles() as server:
        yield server


@pytest.fixture
def tile_client(tile_server, tmp_path):
    return TileClient(tile_server.url_template, tmp_path)


@pytest.fixture
def advance_clock(monkeypatch):
    """Return a function that offsets `time.time` and `time.monotonic` by a number of seconds."""
    clocks = {name: getattr(time, name) for name in ("time", "monotonic")}

    def set_offset(seconds):
        for name, clock in clocks.items():
            monkeypatch.setattr(time, name, lambda clock=clock: clock() + seconds)

    return set_offset


@pytest.mark.parametrize(
    ("headers", "ttl_seconds"),
    [
        (dict, 7 * DAY_SECONDS),
        (lambda: {"Cache-Control": "public, max-age=9000", "Age": "3000"}, 6000),
        (lambda: {"Expires": formatdate(time.time() + DAY_SECONDS, usegmt=True)}, DAY_SECONDS),
    ],
)
def test_tile_is_revalidated_only_after_ttl(tile_client, tile_server, tmp_path, advance_clock, headers, ttl_seconds):
    tile_server.response = 200, headers() | {"ETag": '"a"'}, tile_server.image_bytes
    assert tile_client.get_tile(3, 1, 2) == tile_server.image_bytes
    advance_clock(ttl_seconds - 600)
    assert TileClient(tile_server.url_template, tmp_path).get_tile(3, 1, 2) == tile_server.image_bytes
    assert len(tile_server.requests) == 1

    advance_clock(ttl_seconds + 600)
    tile_server.response = 304, {}, b""
    assert tile_client.get_tile(3, 1, 2) == tile_client.get_tile(3, 1, 2) == tile_server.image_bytes
    assert [request_headers["If-None-Match"] for _, request_headers in tile_server.requests] == [None, '"a"']


def test_request_follows_tile_usage_policy(tile_client, tile_server):
    tile_client.get_tile(3, 1, 2)
    [(path, request_headers)] = tile_server.requests
    assert path == "/3/1/2.png"
    assert request_headers["User-Agent"].startswith("GeotaggerDesktop/")
    assert "Cache-Control" not in request_headers


def test_no_store_response_is_not_cached(tile_client, tile_server, tmp_path):
    tile_server.response = 200, {"Cache-Control": "no-store"}, tile_server.image_bytes
    tile_client.get_tile(0, 0, 0)
    assert not list(tmp_path.glob("*/*"))


def test_corrupt_cache_file_is_downloaded_again(tile_client, tile_server, tmp_path):
    tile_client.get_tile(0, 0, 0)
    [cache_file] = tmp_path.glob("*/*")
    cache_file.write_bytes(b"\x00")
    assert tile_client.get_tile(0, 0, 0) == tile_server.image_bytes
    assert len(tile_server.requests) == 2


def test_stale_tile_is_returned_if_request_fails(tile_client, tile_server, advance_clock):
    tile_client.get_tile(0, 0, 0)
    advance_clock(30 * DAY_SECONDS)
    tile_server.response = 500, {}, b""
    assert tile_client.get_tile(0, 0, 0) == tile_server.image_bytes
    assert len(tile_server.requests) == 2


def test_status_429_suspends_requests_until_retry_after(tile_client, tile_server, advance_clock):
    tile_server.response = 429, {"Retry-After": "900"}, b""
    for seconds in (0, 1, 800):
        advance_clock(seconds)
        with pytest.raises(NetworkError, match="429"):
            tile_client.get_tile(5, seconds % 7, 0)
    assert len(tile_server.requests) == 1
    advance_clock(1000)
    tile_server.response = 200, {}, tile_server.image_bytes
    assert tile_client.get_tile(5, 0, 0) == tile_server.image_bytes


def test_status_404_does_not_suspend_requests(tile_client, tile_server):
    tile_server.response = 404, {}, b""
    with pytest.raises(NetworkError, match="404"):
        tile_client.get_tile(1, 0, 0)
    tile_server.response = 200, {}, tile_server.image_bytes
    assert tile_client.get_tile(1, 1, 0) == tile_server.image_bytes


@pytest.mark.parametrize(("response", "message"), [((404, {}, b""), "404"), ((200, {}, b"<html>"), "not a PNG")])
def test_non_image_response_is_not_cached(tile_client, tile_server, tmp_path, response, message):
    tile_server.response = response
    with pytest.raises(NetworkError, match=message):
        tile_client.get_tile(1, 0, 0)
    assert not list(tmp_path.glob("*/*"))


def test_url_template_placeholders_are_expanded(tile_server, tmp_path):
    url_template = tile_server.url_template.replace("{z}", "{s}/{Z}").replace(".png", "{r}?key=1")
    TileClient(url_template, tmp_path, high_dpi=True).get_tile(3, 1, 2)
    assert tile_server.requests[0][0] == "/a/3/1/2@2x?key=1"


def test_url_template_without_scheme_is_rejected(tmp_path):
    with pytest.raises(InvalidValueError, match="must begin with"):
        TileClient("tiles/{z}/{x}/{y}.png", tmp_path)


def test_trim_cache_deletes_oldest_tiles(tile_client, tmp_path):
    for x in range(4):
        tile_client.get_tile(2, x, 0)
        [path] = tmp_path.glob(f"*/2-{x}-0")
        os.utime(path, (x, x))
    trim_cache(tmp_path, 2 * path.stat().st_size)
    assert sorted(path.name for path in tmp_path.glob("*/*")) == ["2-2-0", "2-3-0"]
