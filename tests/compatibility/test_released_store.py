"""Every value of a version 1 user store loads unchanged."""

from datetime import date, datetime, timedelta

import pytest

from geotagger_desktop.gui.settings import Appearance, WindowSettings
from geotagger_desktop.model.capture_time import CaptureTime, TimePrecision
from geotagger_desktop.model.edits import (
    AddTags,
    ApplySuggestions,
    ClearLocation,
    RemoveAutomaticMetadata,
    RemoveTags,
    RenameTag,
    SetCaption,
    SetCaptureTime,
    SetLocation,
    SetTimeZone,
    ShiftTime,
)
from geotagger_desktop.model.keywords import KeywordEntry, KeywordSettings, PlaceDepth, TagFeedback
from geotagger_desktop.model.location import Bounds, Location, LocationOrigin
from geotagger_desktop.model.query import Query
from geotagger_desktop.model.settings import SidecarProgram, SidecarSettings
from geotagger_desktop.model.street_map import StreetSettings
from geotagger_desktop.services.collection_service import CollectionService
from geotagger_desktop.services.packs.sources import PackSourceSettings
from geotagger_desktop.services.places import PlaceService
from geotagger_desktop.userdata.file_identities import get_last_known_paths
from geotagger_desktop.userdata.keywords import load_imported_keywords, load_tag_feedback
from geotagger_desktop.userdata.pending_edits import EditGroup, PendingAction, load_actions
from geotagger_desktop.userdata.rejections import load_rejections
from geotagger_desktop.userdata.settings import load_settings
from tests.support import run_cli

EDITED_ID, CLEARED_ID, SCAN_ID, ACCEPTED_ID, MEASURED_ID = range(1, 6)
EXPECTED_SETTINGS = (
    WindowSettings(
        appearance=Appearance.DARK,
        recent_directories=(b"/tmp/library/photos", b"/tmp/library/caf\xe9"),
        geometry=b"\x01\xd9\x00\xff",
        column_widths=(200, 800, 250),
        row_heights=(400, 150),
        is_sidebar_visible=False,
        is_details_visible=False,
        thumbnail_size=160,
        is_encoder_declined=True,
        geocoder_url="https://geocoder.example",
    ),
    StreetSettings(True, "https://tiles.example/{z}/{x}/{y}.png", "Example tiles"),
    PackSourceSettings("ann@example.org", "https://commons.example/api", "https://flickr.example/api"),
    SidecarSettings(SidecarProgram.DARKTABLE),
    KeywordSettings((("beach", ("Nature", "Strand")),), ("selfie",), ("World", "Orte"), PlaceDepth.REGION),
)


def read_table_rows(*arguments):
    """Run a command and return its table's rows, without the header and with single spaces."""
    result = run_cli(*arguments)
    assert result.exit_code == 0, result.stderr
    return [" ".join(line.split()) for line in result.stdout.splitlines()[1:]]


@pytest.mark.parametrize("expected", EXPECTED_SETTINGS, ids=lambda settings: type(settings).__name__)
def test_settings_section_loads(service_context, expected):
    assert load_settings(service_context.store, type(expected)) == expected


def test_photo_ids_survive_a_scan(service_context, photo_directory):
    assert run_cli("tag", photo_directory, "--use", "time").exit_code == 0
    names = {EDITED_ID: "edited", CLEARED_ID: "cleared", SCAN_ID: "scan", ACCEPTED_ID: "accepted"}
    names[MEASURED_ID] = "measured"
    assert get_last_known_paths(service_context.store) == {
        photo_id: [photo_directory / f"{name}.jpg"] for photo_id, name in names.items()
    }


def test_every_pending_edit_type_loads(service_context):
    tag_groups = (
        EditGroup((MEASURED_ID, ACCEPTED_ID), (AddTags((("Trips", "Spring"), ("Boat",))),)),
        EditGroup((EDITED_ID,), (RemoveTags((("Family",),)),)),
    )
    scan_edits = (
        ClearLocation(),
        SetLocation(Location(38.75, -9.125, LocationOrigin.ACCEPTED, 1.5, "the caption names Lisbon")),
        RenameTag(("Film",), ("Media", "Film")),
        RemoveAutomaticMetadata(),
        ApplySuggestions((("Places", "Portugal"),), (("Nature", "Beach"),)),
        SetCaption("Summer"),
        SetCaptureTime(CaptureTime(datetime(1975, 7, 4), timedelta(hours=-3, minutes=-30), TimePrecision.DAY)),
        ShiftTime(timedelta(days=-2, seconds=5)),
        SetTimeZone("Europe/Lisbon"),
    )
    assert load_actions(service_context.store) == {
        1: PendingAction("Edit tags", tag_groups),
        2: PendingAction("Edit scan", (EditGroup((SCAN_ID,), scan_edits),)),
    }


def test_picked_collection_loads(service_context):
    collection = CollectionService(service_context).get_collection("Picked")
    assert (collection.query, collection.photo_ids) == (None, {EDITED_ID, SCAN_ID})


def test_filter_collection_loads(service_context):
    assert CollectionService(service_context).get_collection("Filtered").query == Query(
        text="fish",
        tag="Zoë",
        place="Australia",
        first_day=date(2023, 8, 1),
        last_day=date(2023, 8, 31),
        camera="Compact",
        bounds=Bounds(-34.5, 150.5, -33.5, 151.5),
    )


def test_private_zone_is_listed():
    assert read_table_rows("private", "list") == ["Home 2.5 km around 48.25000, 11.50000"]


def test_clock_correction_is_listed():
    assert read_table_rows("clock", "show") == ["Compact 2023-08-10 2023-08-10 -1:02:03 you set it"]


def test_saved_place_loads(service_context):
    places = [
        (place.name, place.lat, place.lon, place.radius_km)
        for place in PlaceService(service_context).list_saved_places()
    ]
    assert places == [("Cabin", 61.5, 8.25, 0.75)]


def test_rejected_estimate_loads(service_context):
    assert load_rejections(service_context.store) == {
        CLEARED_ID: [Location(41.875, 12.5, LocationOrigin.ESTIMATED, 3.5)]
    }


def test_keyword_list_loads(service_context):
    assert load_imported_keywords(service_context.store) == [
        KeywordEntry(("People",), (), is_exported=False, is_person=False),
        KeywordEntry(("People", "Zoë"), ("Zo", "Z"), is_exported=True, is_person=True),
    ]


def test_keyword_usage_loads(service_context):
    assert load_tag_feedback(service_context.store) == {
        EDITED_ID: TagFeedback((("Family",), ("People", "Zoë")), (("Blurry",),)),
        SCAN_ID: TagFeedback((("Film", "Slide"),), (("Things", "Boat"),)),
    }
