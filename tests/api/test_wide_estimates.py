"""Accepting an estimate wider than `MAX_ESTIMATE_RADIUS_KM`, through the API and the command line."""

import pytest

from geotagger_desktop.model.edits import ClearLocation, RemoveAutomaticMetadata, SetLocation
from geotagger_desktop.model.location import Location, LocationOrigin, Place
from tests.support import read_exiftool_tags, run_cli, run_cli_json, write_photo

AROUND_THAILAND = Location(13.7437, 100.4888, LocationOrigin.ESTIMATED, 4700)
CENTRAL_FRANCE = Location(47.0, 2.4, LocationOrigin.ESTIMATED, 200)
FRANCE = Place(country="France", country_code="FR")
TAG_OPTIONS = ("--use", "time,text", "--accept-within", "20000")


@pytest.fixture
def workspace(photo_library, photo_directory):
    write_photo(photo_directory / "Brazil.jpg")
    workspace = photo_library.open_directory(photo_directory)
    workspace.scan()
    workspace.locate()
    return workspace


def get_only_state(workspace):
    (state,) = workspace.search()
    return state


@pytest.fixture
def sidecar_path(photo_directory):
    write_photo(photo_directory / "Brazil/a.jpg")
    run_cli("tag", photo_directory, *TAG_OPTIONS, "--write")
    return photo_directory / "Brazil/a.jpg.xmp"


def test_tag_writes_country_without_gps(sidecar_path):
    tags = read_exiftool_tags(sidecar_path)
    assert (tags["Country"], tags["CountryCode"]) == ("Brazil", "BR")
    assert not [name for name in tags if name.startswith("GPS") or name == "City"]


def test_tag_writes_country_keyword(sidecar_path):
    assert read_exiftool_tags(sidecar_path)["HierarchicalSubject"] == "Places|Brazil"


def test_accepted_country_is_not_estimateed_again(sidecar_path, photo_directory):
    record = run_cli_json("tag", photo_directory, "--use", "time,text")["Brazil/a.jpg"]
    assert (record["location"], record["place"]["country"]) == (None, "Brazil")


def test_second_run_changes_no_byte(sidecar_path, photo_directory):
    content = sidecar_path.read_bytes()
    run_cli("tag", photo_directory, *TAG_OPTIONS, "--write")
    assert sidecar_path.read_bytes() == content


def test_undo_restores_the_estimate(sidecar_path, photo_directory):
    run_cli("undo", photo_directory)
    assert run_cli_json("tag", photo_directory, "--use", "time,text")["Brazil/a.jpg"]["location"]["origin"] == "guess"


def test_later_position_replaces_country_and_keyword(sidecar_path):
    run_cli("set", sidecar_path.with_suffix(""), "--location", "48.8566,2.3522")
    tags = read_exiftool_tags(sidecar_path)
    assert (tags["Country"], tags["HierarchicalSubject"].count("Places|France")) == ("France", 1)
    assert "Brazil" not in sidecar_path.read_text()


def test_tag_reports_estimate_that_supports_no_country(photo_directory):
    write_photo(photo_directory / "a.jpg", "2024-05-03 10:00", (46.95, 7.45))
    write_photo(photo_directory / "b.jpg", "2024-05-07 10:00")
    result = run_cli("tag", photo_directory, *TAG_OPTIONS, "--write")
    assert "too wide to add a country: 1 guess" in result.stderr
    assert not (photo_directory / "b.jpg.xmp").exists()


def test_estimate_that_supports_no_country_changes_nothing(workspace):
    assert not workspace.edit(workspace.find_ids(), SetLocation(AROUND_THAILAND))
    assert get_only_state(workspace).estimate


@pytest.mark.parametrize(("radius_km", "has_coordinates"), [(100, True), (101, False)])
def test_coordinates_are_stored_up_to_the_maximum_radius(workspace, radius_km, has_coordinates):
    workspace.edit(workspace.find_ids(), SetLocation(Location(47.0, 2.4, LocationOrigin.ACCEPTED, radius_km)))
    metadata = get_only_state(workspace).photo.metadata
    assert (metadata.location is not None, metadata.place.country) == (has_coordinates, "France")


def test_wide_estimate_inside_a_large_region_stores_the_region(workspace):
    workspace.edit(workspace.find_ids(), SetLocation(Location(31.3, -99.3, LocationOrigin.ESTIMATED, 150)))
    assert get_only_state(workspace).photo.metadata.place.names == ("Texas", "United States")


def test_removing_automatic_tags_keeps_accepted_country(workspace):
    workspace.edit(workspace.find_ids(), SetLocation(CENTRAL_FRANCE))
    workspace.apply_suggestions(workspace.find_ids())
    assert workspace.edit(workspace.find_ids(), RemoveAutomaticMetadata())
    metadata = get_only_state(workspace).photo.metadata
    assert (metadata.place, metadata.keywords) == (FRANCE, ())


def test_clearing_the_position_removes_accepted_country(workspace):
    workspace.edit(workspace.find_ids(), SetLocation(CENTRAL_FRANCE))
    workspace.edit(workspace.find_ids(), ClearLocation())
    assert not get_only_state(workspace).photo.metadata.place
