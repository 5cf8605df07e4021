"""Each table and map format is read back by an independent parser."""

import csv
import json
import subprocess
import zipfile
from xml.etree import ElementTree

import pytest
import shapely

from tests.export.factories import VENICE
from tests.support import read_exiftool_tags, run_cli, run_cli_json, write_photo


def test_geojson_has_point_per_located_photo(trip_directory, tmp_path):
    result = run_cli("export", trip_directory, "--to", tmp_path / "trip.geojson")
    assert "Left out 1 photo" in result.stderr
    text = (tmp_path / "trip.geojson").read_text()
    assert [(point.y, point.x) for point in shapely.from_geojson(text).geoms] == [VENICE, (-33.8568, 151.2153)]
    properties = json.loads(text)["features"][0]["properties"]
    assert (properties["city"], properties["caption"], properties["keywords"]) == (
        "Venice",
        "Anna & the <boat>",
        ["Anna", "boat"],
    )


def test_gpx_waypoints_have_utc_times(trip_directory):
    run_cli("export", trip_directory, "--to", trip_directory / "trip.gpx")
    points = ElementTree.parse(trip_directory / "trip.gpx").findall("{http://www.topografix.com/GPX/1/1}wpt")
    assert (float(points[0].get("lat")), float(points[0].get("lon"))) == VENICE
    assert [point.findtext("{*}time") for point in points] == ["2024-05-03T08:00:00Z", "2024-05-03T23:00:00Z"]
    assert points[0].findtext("{*}desc").startswith("Anna & the <boat>")
    assert read_exiftool_tags(trip_directory / "trip.gpx")["GpxWptName"] == "a.jpg"


def test_exported_gpx_is_not_evidence(trip_directory):
    assert run_cli("export", trip_directory, "--to", trip_directory / "trip.gpx").exit_code == 0
    assert run_cli_json("tag", trip_directory, "--use", "track")["b.jpg"]["location"] is None


def test_kmz_has_placemarks_with_thumbnails(trip_directory, tmp_path):
    run_cli("export", trip_directory, "--to", tmp_path / "trip.kmz")
    with zipfile.ZipFile(tmp_path / "trip.kmz") as archive:
        assert archive.namelist()[0] == "doc.kml"
        placemarks = ElementTree.fromstring(archive.read("doc.kml")).findall(
            ".//{http://www.opengis.net/kml/2.2}Placemark"
        )
        thumbnail_path = archive.extract(placemarks[0].findtext(".//{*}href"), tmp_path)
    assert [placemark.findtext(".//{*}coordinates") for placemark in placemarks] == [
        "12.3388000,45.4341000",
        "151.2153000,-33.8568000",
    ]
    assert "<p>Anna &amp; the &lt;boat&gt;</p>" in placemarks[0].findtext("{*}description")
    assert placemarks[0].findtext(".//{*}when") == "2024-05-03T10:00:00+02:00"
    assert read_exiftool_tags(thumbnail_path)["ImageWidth"] == 400


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@SUM(A1)", '=HYPERLINK("x";"y")'])
def test_csv_escapes_formulas(photo_directory, tmp_path, formula):
    photo = write_photo(photo_directory / f"{formula}.jpg", "2024-05-03 10:00", (-33.5, -70.5), formula, "-04:00")
    run_cli("set", photo, f"--caption={formula}", f"--add-tag={formula}")
    run_cli("export", photo_directory, "--to", tmp_path / "list.csv")
    with (tmp_path / "list.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row.pop("lat"), row.pop("lon"), row["caption"]) == ("-33.5", "-70.5", f"'{formula}")
    assert not [cell for cell in row.values() if cell.startswith(tuple("=+-@"))]


def test_csv_is_readable_by_other_parsers(trip_directory, tmp_path):
    run_cli("set", trip_directory / "b.jpg", "--caption", 'Café; "two",\nlines')
    run_cli("export", trip_directory, "--to", tmp_path / "trip.csv")
    tags = json.loads(subprocess.run(["exiftool", "-j", tmp_path / "trip.csv"], capture_output=True).stdout)[0]
    assert (tags["MIMEEncoding"], tags["ByteOrderMark"], tags["Delimiter"], tags["ColumnCount"]) == (
        "utf-8",
        "Yes",
        "Comma",
        15,
    )
    with (tmp_path / "trip.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["caption"] for row in csv.DictReader(file)] == ["Anna & the <boat>", 'Café; "two",\nlines', ""]
