"""Exports, collections and private zones through `PhotoLibrary`."""

import csv

import pytest

from geotagger_desktop import AddTags, ClearLocation, ExportOptions, Query
from geotagger_desktop.model.collection import EmptyQueryError, PickedCollectionError
from geotagger_desktop.model.errors import InvalidValueError, NotFoundError
from geotagger_desktop.model.export import EmptyExportError
from geotagger_desktop.model.location import Point


@pytest.fixture
def workspace(photo_library, trip_directory):
    workspace = photo_library.open_directory(trip_directory, evidence=())
    workspace.scan()
    return workspace


@pytest.fixture
def export_column(photo_library, tmp_path):
    def export_column(column, **arguments):
        report = photo_library.exports.export(tmp_path / "list.csv", **arguments)
        rows = list(csv.DictReader((tmp_path / "list.csv").read_text("utf-8-sig").splitlines()))
        assert report.exported_count == len(rows)
        return [row[column] for row in rows]

    return export_column


def test_query_selects_from_whole_library(workspace, export_column):
    assert export_column("city", query=Query(tag="harbour")) == ["Sydney"]


@pytest.mark.parametrize("has_directory", [True, False])
def test_photo_ids_select_photos(workspace, export_column, has_directory):
    directory = workspace.directory if has_directory else None
    assert export_column("city", directory=directory, photo_ids=workspace.find_ids(Query(tag="boat"))) == ["Venice"]


def test_empty_photo_ids_select_nothing(workspace, export_column):
    with pytest.raises(EmptyExportError):
        export_column("city", directory=workspace.directory, photo_ids=[])


@pytest.mark.parametrize(("include_pending", "expected_cities"), [(True, ["", "Sydney"]), (False, ["Sydney"])])
def test_saved_query_sees_pending_edits_on_request(
    photo_library, workspace, export_column, include_pending, expected_cities
):
    photo_library.collections.create_collection("Harbours", Query(tag="harbour"))
    workspace.edit(workspace.find_ids(Query(tag="boat")), AddTags((("harbour",),)), ClearLocation())
    assert export_column("city", collection="Harbours", include_pending=include_pending) == expected_cities


def test_zone_redacts_position(photo_library, workspace, export_column):
    photo_library.private_zones.add_zone("Opera", Point(-33.8568, 151.2153))
    assert export_column("lat", query=Query(tag="harbour")) == [""]


@pytest.mark.parametrize(
    "options",
    [
        ExportOptions("pdf"),
        ExportOptions("gpx", strip_location=True),
        ExportOptions(max_size=0),
        ExportOptions(subdirectories="month"),
    ],
)
def test_invalid_options_are_rejected(photo_library, output_path, options):
    with pytest.raises(InvalidValueError):
        photo_library.exports.export(output_path, options=options)


@pytest.mark.parametrize(
    ("name", "center", "radius_km"),
    [(" ", (1, 1), 1), ("Home", (91, 1), 1), ("Home", (1, 1), 0), ("Home", (1, 1), float("nan"))],
)
def test_invalid_zone_is_rejected(photo_library, name, center, radius_km):
    with pytest.raises(InvalidValueError):
        photo_library.private_zones.add_zone(name, Point(*center), radius_km)


def test_removing_unknown_zone_raises_not_found(photo_library):
    with pytest.raises(NotFoundError):
        photo_library.private_zones.remove_zone("Home")


def test_empty_query_creates_no_collection(photo_library):
    with pytest.raises(EmptyQueryError):
        photo_library.collections.create_collection("All", Query())
    assert photo_library.collections.list_collections() == []


def test_picked_collection_rejects_query(photo_library, workspace):
    photo_library.collections.create_collection("Best")
    photo_library.collections.add_photos("Best", workspace.find_ids())
    with pytest.raises(PickedCollectionError):
        photo_library.collections.set_query("Best", Query(tag="boat"))
