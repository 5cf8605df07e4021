"""Building from Wikimedia Commons and Flickr."""

import runpy
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from geotagger_desktop.packs import extraction
from geotagger_desktop.packs.sources.commons import parse_category_tags
from tests.packs.factories import VENICE, get_tag_names
from tests.packs.mock_server import MockPhoto
from tests.support import run_cli

AREA = "45.42,12.32,45.45,12.36"
UNTHROTTLED_MAIN = """
from geotagger_desktop.cli.main import main
from geotagger_desktop.net import commons
commons.INTERVAL_SECONDS = 0
main()
"""


def make_mock_photos(count, tags=("Bridges in Venice",), **fields):
    points = VENICE + np.random.default_rng(0).uniform(-0.01, 0.01, (count, 2))
    return [MockPhoto(photo_id, *point, tags, **fields) for photo_id, point in enumerate(points.tolist(), 1)]


@pytest.fixture
def build_pack(service_context, tmp_path):
    def build_and_install(source, *options):
        result = run_cli("pack", "build", source, "--to", tmp_path / "area.zip", *options)
        assert result.exit_code == 0, result.stderr
        return service_context.pack_registry.install_archive(tmp_path / "area.zip")

    return build_and_install


def test_commons_pack_contains_descriptors_tags_and_credits(mock_server, build_pack):
    mock_server.photos = [*make_mock_photos(3), MockPhoto(9, *VENICE, mime="image/svg+xml")]
    pack = build_pack("commons:Venice, Italy")
    assert (len(pack), pack.descriptor_names, pack.owner_count) == (3, ("gist",), 3)
    assert list(pack.tag_names) == ["Bridges", "Venice"]
    assert f"Artist 1; CC BY-SA 4.0; {mock_server.url}/File:1" in list(pack.credits)
    assert pack.directory.metadata.licence == "CC BY-SA 4.0"
    assert all("tester@example.org" in request.headers["User-Agent"] for request in mock_server.requests)


def test_truncated_searches_are_subdivided_and_categories_paginated(mock_server, build_pack):
    mock_server.photos = make_mock_photos(700, tuple(f"Topic {letter}x" for letter in "abcdefghijkl"))
    pack = build_pack(f"commons:{AREA}", "--descriptors", "none")
    assert len(pack) == 700
    assert set(pack.tags.lengths) == {12}


def test_area_is_tiled_across_antimeridian(mock_server, build_pack):
    mock_server.photos = [MockPhoto(1, -16.9, 179.8), MockPhoto(2, -16.7, -179.9), MockPhoto(3, -16.7, 178)]
    assert sorted(build_pack("commons:-17,179.7,-16.6,-179.8", "--descriptors", "none").lons) == [-179.9, 179.8]


def test_commons_requests_respect_rate_limit_and_retry_after(rate_limited_server, build_pack):
    rate_limited_server.photos = make_mock_photos(2)
    rate_limited_server.override_response = lambda request: (
        len(rate_limited_server.requests) == 3 and (429, b"", {"Retry-After": 1})
    )
    assert len(build_pack(f"commons:{AREA}", "--descriptors", "cld")) == 2
    times = [request.timestamp for request in rate_limited_server.requests]
    assert times[3] - times[2] >= 1
    assert times[-1] - times[0] >= 1 + 0.2 * (len(times) - 2)


@pytest.mark.parametrize(
    ("source", "response", "cause"),
    [
        (f"commons:{AREA}", None, "Found no located photos"),
        (
            f"commons:{AREA}",
            {"error": {"code": "ratelimited", "info": "Slow down"}},
            "Commons refused the request: Slow down",
        ),
        (f"commons:{AREA}", b"<html>", "cannot be read"),
        ("commons:40,5,50,15", None, "at most 250 km"),
        ("commons:45,12", None, 'invalid area "45,12"'),
        (f"flickr:{AREA}", None, "Flickr refused: Invalid API Key"),
    ],
)
def test_empty_source_reports_cause(mock_server, tmp_path, source, response, cause):
    mock_server.override_response = lambda request: response and (200, response, {})
    result = run_cli("pack", "build", source, "--to", tmp_path / "area.zip", "--flickr-key", "wrong-key")
    assert (result.exit_code, cause in result.stderr, "wrong-key" in result.stderr) == (1, True, False)
    assert not (tmp_path / "area.zip").exists()


def test_empty_response_is_not_cached(mock_server, build_pack, tmp_path):
    run_cli("pack", "build", f"commons:{AREA}", "--to", tmp_path / "area.zip")
    mock_server.photos = make_mock_photos(1)
    assert len(build_pack(f"commons:{AREA}", "--descriptors", "none")) == 1


def test_flickr_is_paged_and_queries_stay_under_4000_results(mock_server, build_pack):
    mock_server.photos = make_mock_photos(4300, ("gondola", "2016"))
    for item in mock_server.photos:
        item.uploaded += 100_000 * item.id
    mock_server.override_response = lambda request: len(mock_server.requests) == 4 and (429, b"", {"Retry-After": 0})
    pack = build_pack(f"flickr:{AREA}", "--flickr-key", "right-key", "--limit", 9000, "--descriptors", "none")
    assert (len(pack), pack.owner_count, get_tag_names(pack, pack.tags[0])) == (4300, 30, ["gondola"])
    assert "Owner 1; CC BY 2.0; https://www.flickr.com/photos/1@N00/1" in list(pack.credits)
    assert all(b"right-key" not in path.read_bytes() for path in pack.directory.path.iterdir())
    assert all("tester" not in request.headers["User-Agent"] for request in mock_server.requests)


def test_missing_image_keeps_row_without_vectors(mock_server, service_context, tmp_path):
    mock_server.photos = make_mock_photos(3)
    mock_server.override_response = lambda request: request.path == "/thumb/2.jpg" and (404, b"", {})
    result = run_cli("pack", "build", f"commons:{AREA}", "--to", tmp_path / "area.zip")
    assert (result.exit_code, "2.jpg" in result.stderr) == (1, True)
    pack = service_context.pack_registry.install_archive(tmp_path / "area.zip")
    assert (len(pack), len(pack.indexes["gist"].rows)) == (3, 2)


def test_persistent_http_429_stops_build(mock_server, tmp_path):
    mock_server.photos = make_mock_photos(30)
    mock_server.override_response = lambda request: "thumb" in request.path and (429, b"", {"Retry-After": 86_400})
    assert "resume the build" in run_cli("pack", "build", f"commons:{AREA}", "--to", tmp_path / "area.zip").stderr
    assert len(mock_server.find_requests("/thumb")) == 1


def test_killed_build_resumes_without_repeating_requests(mock_server, build_pack, tmp_path):
    mock_server.photos, has_reached_request = make_mock_photos(extraction.SHARD_SIZE + 8), threading.Event()
    mock_server.override_response = lambda request: (
        has_reached_request.set() if len(mock_server.find_requests("/thumb")) == 36 else None
    )
    arguments = ["pack", "build", f"commons:{AREA}", "--to", tmp_path / "area.zip", "--descriptors", "cld"]
    with subprocess.Popen([sys.executable, "-c", UNTHROTTLED_MAIN, *arguments]) as process:
        assert has_reached_request.wait(120)
        process.kill()
    assert not (tmp_path / "area.zip").exists()
    assert len(build_pack(f"commons:{AREA}", "--descriptors", "cld").indexes["cld"].rows) == len(mock_server.photos)
    request_counts = Counter((request.path, *request.query.values()) for request in mock_server.requests)
    assert request_counts.total() - len(request_counts) <= 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["area.zip"]


def test_the_starter_pack_covers_the_most_photographed_places(mock_server, service_context, tmp_path, monkeypatch):
    gazetteer = service_context.world.gazetteer
    cities = [gazetteer.resolve_name(name) for name in ("London, England", "Paris, France", "New York City")]
    mock_server.photos = [
        MockPhoto(photo_id, city.lat, city.lon, (city.name,)) for photo_id, city in enumerate(cities, 1)
    ]
    script = Path(__file__).parents[2] / "scripts" / "starter_pack.py"
    monkeypatch.setattr(sys, "argv", [str(script), str(tmp_path), "--contact", "me@example.org", "--places", "5"])
    runpy.run_path(script, run_name="__main__")
    assert len(service_context.pack_registry.install_archive(tmp_path / "world-starter.zip")) >= 2
    assert "CC BY-SA 4.0" in (tmp_path / "README.md").read_text()


@pytest.mark.parametrize(
    ("title", "tags"),
    [
        ("Interior of Frauenkirche (Dresden)", ["Frauenkirche"]),
        ("Statue of Liberty", ["Statue of Liberty"]),
        ("Windmills in the Netherlands", ["Windmills", "Netherlands"]),
        ("Photographs by Ann Example", []),
    ],
)
def test_category_titles_are_parsed_into_tags(title, tags):
    assert list(parse_category_tags(f"Category:{title}")) == tags
