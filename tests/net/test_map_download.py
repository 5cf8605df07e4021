"""Installing street maps from a file, and from a loopback server by range requests."""

import gzip
from functools import cache

import pytest
from pmtiles import writer
from pmtiles.reader import MemorySource, all_tiles
from pmtiles.tile import TileType

from geotagger_desktop import CancelledError, GeotaggerError
from geotagger_desktop.model.map_areas import compute_circle_bounds
from geotagger_desktop.services import map_download
from tests.support import run_cli, write_photo
from tests.tile_archives import MAX_ZOOM, TILE_X, TILE_Y, TOWN_FEATURES, build_archive, encode_tile, get_town_point

CENTER = get_town_point(2048, 2048)
AREAS = [compute_circle_bounds(*CENTER, 1)]
build_planet = cache(lambda: build_archive(radius=8))


@pytest.fixture
def server(file_server):
    file_server.content = build_planet()
    return file_server


@pytest.fixture
def maps(photo_library):
    return photo_library.offline_maps


def read_tiles(content):
    return dict(all_tiles(MemorySource(content)))


def download_map(maps, server, **options):
    return maps.download(maps.plan_download(AREAS, server.url), "Town", **options)


def test_extract_has_the_stated_size_and_only_the_area(maps, server):
    download = maps.plan_download(AREAS, server.url)
    content = maps.download(download, "Town").path.read_bytes()
    tiles = read_tiles(content)
    assert len(content) == download.byte_count < len(server.content) / 4
    assert sum(zoom == MAX_ZOOM for zoom, _, _ in tiles) == 9
    assert tiles.items() <= read_tiles(server.content).items()
    assert gzip.decompress(tiles[MAX_ZOOM, TILE_X, TILE_Y]) == encode_tile(TOWN_FEATURES)


def test_leaf_directories_are_followed(maps, server, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(writer, "optimize_directories", lambda entries, _: writer.build_roots_leaves(entries, 20))
        server.content = build_archive(radius=4)
    tiles = read_tiles(download_map(maps, server).path.read_bytes())
    assert sum(zoom == MAX_ZOOM for zoom, _, _ in tiles) == 9


def test_interrupted_download_continues(maps, server, monkeypatch):
    monkeypatch.setattr(map_download, "MAX_REQUEST_BYTES", 200)
    expected_content = download_map(maps, server).path.read_bytes()
    full_count, reports = len(server.requests), []

    def cancel_after_five_requests(stage, done, total):
        reports.append(stage)
        if len(reports) > 5:
            raise CancelledError

    with pytest.raises(CancelledError):
        download_map(maps, server, progress=cancel_after_five_requests)
    assert len(maps.list_maps()) == 1
    server.requests.clear()
    assert download_map(maps, server).path.read_bytes() == expected_content
    assert len(server.requests) == full_count - 5


@pytest.mark.parametrize(
    ("changes", "expected_message"),
    [
        ({"supports_range": False}, "does not answer range requests"),
        ({"content": b"<html>" * 100}, "version 3 header"),
        ({"content": build_archive(layer_names=["transportation"])}, "Protomaps"),
        ({"content": build_archive(tile_type=TileType.PNG)}, "PNG tiles"),
        ({"content": build_archive()[:-20]}, "127.0.0.1"),
        ({"responses": [(404, {}, b"")]}, "no longer at its address"),
    ],
)
def test_unusable_source_installs_nothing(maps, server, changes, expected_message):
    vars(server).update(changes)
    with pytest.raises(GeotaggerError, match=expected_message):
        download_map(maps, server)
    assert maps.list_maps() == []


def test_source_that_changes_is_refused(maps, server):
    download = maps.plan_download(AREAS, server.url)
    server.headers["ETag"] = '"2"'
    with pytest.raises(GeotaggerError, match="has changed"):
        maps.download(download, "Town")


def test_redirect_is_followed(maps, server):
    server.responses = [(301, {"Location": f"{server.url}-moved"}, b"")]
    assert download_map(maps, server).name == "Town"
    assert server.requests[1][1] == "/file-moved"


def test_missing_daily_build_falls_back_to_an_older_one(maps, server, monkeypatch):
    monkeypatch.setattr(map_download, "DAILY_BUILD_URL", f"{server.url}/{{day:%Y%m%d}}")
    server.responses = [(404, {}, b"")]
    assert maps.plan_download(AREAS).url == map_download.list_daily_build_urls()[1]


def test_area_outside_the_archive_is_named(maps, server):
    with pytest.raises(GeotaggerError, match="no street-level tiles"):
        maps.plan_download([compute_circle_bounds(0, 0, 1)], server.url)


def test_name_cannot_leave_the_maps_directory(maps, server):
    installed_map = maps.download(maps.plan_download(AREAS, server.url), "../a/b:c")
    assert maps.list_maps() == [installed_map]


def test_commands_download_list_and_remove(maps, server, photo_directory):
    write_photo(photo_directory / "a.jpg", "2020-01-01 10:00", CENTER)
    for area in ("Monaco", photo_directory):
        assert " MB." in run_cli("map", "download", area, "--source", server.url).stderr
    assert run_cli("map", "remove", "monaco").exit_code == 0
    assert [each.name for each in maps.list_maps()] == [photo_directory.name]
    assert photo_directory.name in run_cli("map", "list").stdout


def test_add_command_skips_a_truncated_file(maps, tmp_path):
    (tmp_path / "cut.pmtiles").write_bytes(build_archive()[:-1])
    (tmp_path / "town.pmtiles").write_bytes(build_archive())
    result = run_cli("map", "add", tmp_path / "cut.pmtiles", tmp_path / "town.pmtiles")
    assert (result.exit_code, "truncated" in result.stderr) == (1, True)
    assert [each.name for each in maps.list_maps()] == ["town"]
