"""Sidecars in XMP namespace 1 load unchanged, and their version 1 journal can be undone."""

from datetime import datetime, timedelta

import pytest

from geotagger_desktop.model.capture_time import CaptureTime, TimePrecision
from geotagger_desktop.model.location import Location, LocationOrigin, Place
from geotagger_desktop.model.metadata import Metadata, Provenance
from geotagger_desktop.userdata.journal import load_changes
from tests.support import run_cli, run_cli_json

JOURNAL_LABELS = (
    "set --location --remove-tag --add-tag --caption --shift-time --zone",
    "set --clear-location",
    "set --place --date",
    "tag --write",
)
ACCEPTED_REASON = "taken 2 minutes after measured.jpg, which has GPS"
VENICE = ("Venice", "Veneto", "Italy", "IT")
EXPECTED_RECORDS = {
    "accepted.jpg": {
        "taken": "2024-05-03T14:02:00",
        "location": (45.434166, 12.338889, 0.22, "accepted", ACCEPTED_REASON),
        "place": VENICE,
        "keywords": {"Venice", "Veneto", "Italy"},
    },
    "measured.jpg": {
        "taken": "2024-05-03T14:00:00",
        "location": (45.434167, 12.338889, 0, "measured", None),
        "place": VENICE,
        "keywords": {"Venice", "Veneto", "Italy"},
    },
    "edited.jpg": {
        "taken": "2023-08-10T10:30:00",
        "utc_offset": "+10:00",
        "location": (-33.8568, 151.2153, 0, "user", None),
        "place": ("Sydney", "New South Wales", "Australia", "AU"),
        "keywords": {"Family", "Zoë", "Sydney", "New South Wales", "Australia"},
        "caption": "Fish & <chips>",
    },
    "scan.jpg": {
        "taken": "1974-06",
        "location": (39.57812, -8.67188, 244, "user", "placed at Portugal"),
        "place": (None, None, "Portugal", "PT"),
        "keywords": {"Portugal"},
    },
    "cleared.jpg": {"taken": "2022-01-01T12:00:00", "keywords": set()},
}


def read_sidecars(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir() if path.suffix != ".jpg"}


def select_values(mapping, *keys):
    return mapping and tuple(mapping[key] for key in keys)


@pytest.mark.parametrize("file_name", EXPECTED_RECORDS)
def test_scan_reads_sidecar(photo_directory, file_name):
    record, expected = run_cli_json("scan", photo_directory)[file_name], EXPECTED_RECORDS[file_name]
    location = select_values(record["location"], "lat", "lon", "radius_km", "origin", "reason")
    assert location == pytest.approx(expected.get("location"), abs=1e-6)
    assert select_values(record["place"], "city", "region", "country", "country_code") == expected.get("place")
    assert set(record["keywords"]) == expected["keywords"]
    for key in ("taken", "utc_offset", "caption", "error"):
        assert record[key] == expected.get(key), key


def test_automatic_tags_are_removed_with_the_position(photo_directory):
    assert run_cli("set", photo_directory / "edited.jpg", "--clear-location").exit_code == 0
    record = run_cli_json("scan", photo_directory)["edited.jpg"]
    assert (set(record["keywords"]), record["place"]) == ({"Family", "Zoë"}, None)


def test_journal_metadata_loads(service_context):
    changes = load_changes(service_context.store, [2, 5, 7])
    place = Place("Sydney Opera House", "Sydney", "New South Wales", "Australia", "AU")
    country = ("Places", "Australia")
    place_tags = ((*country, "New South Wales", "Sydney"), country, (*country, "New South Wales"))
    assert changes[5].snapshot.after == Metadata(
        location=Location(-33.8568, 151.2153, LocationOrigin.USER),
        capture_time=CaptureTime(datetime(2023, 8, 10, 10, 30), timedelta(hours=10)),
        keywords=(("Family",), ("People", "Zoë"), *place_tags),
        caption="Fish & <chips>",
        title="Harbour",
        place=place,
        provenance=Provenance(place_tags, (), (("Blurry",),), place),
    )
    assert changes[5].snapshot.embedded == Metadata(capture_time=CaptureTime(datetime(2023, 8, 10, 9)))
    assert changes[2].snapshot.after.provenance == Provenance(location_cleared=True)
    assert changes[7].snapshot.before.location == Location(
        39.57812, -8.67188, LocationOrigin.USER, 244, "placed at Portugal"
    )
    assert changes[7].snapshot.before.capture_time == CaptureTime(datetime(1974, 6, 1), None, TimePrecision.MONTH)


def test_each_undo_restores_exact_bytes(photo_directory, fixture_directory):
    for index, label in reversed(list(enumerate(JOURNAL_LABELS))):
        result = run_cli("undo", photo_directory)
        assert result.exit_code == 0, result.stderr
        assert label in result.output
        assert read_sidecars(photo_directory) == read_sidecars(fixture_directory / "before" / str(index))


def test_undo_keeps_a_later_external_edit(photo_directory):
    sidecar = photo_directory / "edited.jpg.xmp"
    sidecar.write_bytes(sidecar.read_bytes().replace(b"Fish", b"Cod"))
    assert run_cli("undo", photo_directory).exit_code == 0
    record = run_cli_json("scan", photo_directory)["edited.jpg"]
    assert (set(record["keywords"]), record["caption"]) == ({"Family", "Zoë"}, "Cod & <chips>")
