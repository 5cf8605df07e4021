import hashlib
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from geotagger_desktop.model.errors import CancelledError, GeotaggerError
from geotagger_desktop.net.download import download_file

CONTENT = random.Random(0).randbytes(500_000)
SHA256 = hashlib.sha256(CONTENT).hexdigest()
RANGES = (range(100), range(200_000, 450_000))


@pytest.fixture
def fetch_file(file_server, tmp_path, monkeypatch):
    monkeypatch.setattr("geotagger_desktop.net.download.MEGABYTE", 1000)

    def fetch_file(*progress, max_bytes=10**6, **options):
        download_file(file_server.url, tmp_path / "file", *progress, max_bytes=max_bytes, **options)
        return (tmp_path / "file").read_bytes()

    file_server.content = CONTENT
    return fetch_file


def interrupt_download(fetch_file, **options):
    def cancel(stage, done, total):
        if done > 150:
            raise CancelledError

    with pytest.raises(CancelledError):
        fetch_file(cancel, **options)


def get_range_headers(server):
    return [headers["Range"] for _, _, headers in server.requests]


def test_progress_is_monotonic_and_complete(fetch_file):
    progress_calls = []
    assert fetch_file(lambda stage, done, total: progress_calls.append((done, total)), sha256=SHA256.upper()) == CONTENT
    assert progress_calls == sorted(progress_calls)
    assert (progress_calls[0], progress_calls[-1]) == ((0, 500), (500, 500))


def test_dropped_connections_are_resumed(fetch_file, file_server):
    file_server.truncations = [1000, 2000]
    assert fetch_file() == CONTENT
    assert get_range_headers(file_server) == [None, "bytes=999-", "bytes=2998-"]


def test_retry_stops_without_progress(fetch_file, file_server):
    file_server.truncations = [1000, 0, 0, 0]
    with pytest.raises(GeotaggerError, match="connection"):
        fetch_file()
    assert len(file_server.requests) == 2


def test_interrupted_download_is_resumed(fetch_file, file_server, tmp_path):
    interrupt_download(fetch_file)
    assert not (tmp_path / "file").exists()
    assert fetch_file() == CONTENT
    assert int(get_range_headers(file_server)[1].strip("bytes=-")) > 50_000


@pytest.mark.parametrize("supports_if_range", [True, False])
def test_changed_file_is_downloaded_from_start(fetch_file, file_server, supports_if_range):
    interrupt_download(fetch_file)
    file_server.content, file_server.headers, file_server.supports_if_range = (
        CONTENT[::-1],
        {"ETag": '"2"'},
        supports_if_range,
    )
    assert fetch_file() == CONTENT[::-1]


def test_file_without_validator_is_downloaded_from_start(fetch_file, file_server):
    file_server.headers = {}
    interrupt_download(fetch_file)
    file_server.content = CONTENT[::-1]
    assert fetch_file() == CONTENT[::-1]


@pytest.mark.parametrize("supports_range", [True, False])
def test_ranges_are_joined_across_interruptions(fetch_file, file_server, supports_range):
    file_server.supports_range, file_server.truncations = supports_range, [50]
    interrupt_download(fetch_file, ranges=RANGES)
    assert fetch_file(ranges=RANGES) == CONTENT[:100] + CONTENT[200_000:450_000]
    assert get_range_headers(file_server)[:3] == ["bytes=0-99", "bytes=50-99", "bytes=200000-449999"]
    assert get_range_headers(file_server)[3] > "bytes=350000"


def test_checksum_mismatch_discards_partial_file(fetch_file, file_server, tmp_path):
    file_server.content = CONTENT[::-1]
    with pytest.raises(GeotaggerError, match="checksum"):
        fetch_file(sha256=SHA256)
    assert not any(path.stat().st_size for path in tmp_path.iterdir())
    file_server.content = CONTENT
    assert fetch_file(sha256=SHA256) == CONTENT


@pytest.mark.parametrize("headers", [{}, {"Content-Length": None}])
def test_oversized_file_is_rejected(fetch_file, file_server, tmp_path, headers):
    file_server.headers = headers
    with pytest.raises(GeotaggerError, match="limit of 100,000 bytes"):
        fetch_file(max_bytes=100_000)
    assert all(path.stat().st_size <= 100_000 for path in tmp_path.iterdir())


def test_concurrent_downloads_send_one_request(fetch_file, file_server):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda _: fetch_file(sha256=SHA256), range(2))) == [CONTENT] * 2
    assert len(file_server.requests) == 1


def test_unwritable_directory_is_reported(file_server, tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(GeotaggerError, match=r"cannot write to .*taken"):
        download_file(file_server.url, tmp_path / "taken" / "file", max_bytes=1)
