"""The documented rules of the Flickr and Wikimedia Commons APIs."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from geotagger_desktop.model.location import Bounds
from geotagger_desktop.net import commons, flickr
from geotagger_desktop.net.client import HttpClient
from geotagger_desktop.net.response_cache import ResponseCache

BOUNDS = Bounds(45.4, 12.3, 45.5, 12.4)


class FakeClock:
    def __init__(self):
        self.seconds = 0.0

    def monotonic(self):
        return self.seconds

    def sleep(self, seconds):
        self.seconds += seconds


@pytest.mark.parametrize(
    ("license_id", "expected_name"),
    [
        (11, "CC BY 4.0"),
        (12, "CC BY-SA 4.0"),
        (13, "CC BY-ND 4.0"),
        (14, "CC BY-NC 4.0"),
        (15, "CC BY-NC-SA 4.0"),
        (16, "CC BY-NC-ND 4.0"),
    ],
)
def test_flickr_search_covers_version_4_licenses(file_server, tmp_path, license_id, expected_name):
    photo_record = {"id": "1", "owner": "1@N00", "license": str(license_id)}
    file_server.content = json.dumps({"stat": "ok", "photos": {"photo": [photo_record]}}).encode()
    with HttpClient() as client:
        cache = ResponseCache(client, file_server.url, tmp_path)
        (photo,) = flickr.search_photos(cache, "key", BOUNDS, flickr.UPLOAD_TIMES, 1).photo
    (requested_ids,) = parse_qs(urlsplit(file_server.requests[0][1]).query)["license"]
    assert str(license_id) in requested_ids.split(",")
    assert flickr.LICENSES[photo.license] == expected_name


def test_commons_interval_allows_at_most_200_requests_per_minute(file_server, tmp_path, monkeypatch):
    clock = FakeClock()
    monkeypatch.setattr("geotagger_desktop.net.client.time", clock)
    file_server.content = b"{}"
    with HttpClient(interval=commons.INTERVAL_SECONDS) as client:
        cache = ResponseCache(client, file_server.url, tmp_path)
        for page_id in range(201):
            commons.fetch_file_details(cache, [page_id])
    assert len(file_server.requests) == 201
    assert clock.seconds > 60
