"""Place tags that were chosen before another process changed the position."""

import pytest

from geotagger_desktop.model.edits import ApplySuggestions
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.userdata.pending_edits import load_actions
from tests.support import run_cli, run_cli_json, write_photo

VENICE = Location(45.4341, 12.3388, LocationOrigin.MEASURED)
PLACE_TAGS = (("Places", "Italy"), ("Places", "Italy", "Veneto", "Venice"), ("Places", "Italy", "Veneto", "Rialto"))


@pytest.mark.parametrize(
    ("set_options", "expected"),
    [
        (("--caption", "Unmoved"), {"Italy", "Venice", "Rialto", "dog"}),
        (("--location", "45.7640,4.8357"), {"France", "Auvergne-Rhône-Alpes", "Lyon", "dog"}),
        (("--location", "45.4290,12.3590"), {"Italy", "Veneto", "Venice", "dog"}),
        (("--place", "Portugal"), {"Portugal", "dog"}),
        (("--clear-location",), {"dog"}),
    ],
)
def test_place_tags_follow_the_position_at_save(photo_library, photo_directory, set_options, expected):
    path = write_photo(photo_directory / "a.jpg", gps=VENICE.point)
    workspace = photo_library.open_directory(photo_directory)
    workspace.scan()
    workspace.edit(workspace.find_ids(), ApplySuggestions(PLACE_TAGS, (("dog",),), VENICE))
    run_cli("set", path, *set_options)
    workspace.save()
    assert set(run_cli_json("scan", photo_directory)["a.jpg"]["keywords"]) == expected


def test_pending_suggestions_follow_a_move_after_restart(photo_library, photo_directory):
    path = write_photo(photo_directory / "a.jpg", gps=VENICE.point)
    workspace = photo_library.open_directory(photo_directory)
    workspace.scan()
    workspace.apply_suggestions(workspace.find_ids())
    run_cli("set", path, "--location", "48.8566,2.3522")
    reopened = photo_library.open_directory(photo_directory)
    reopened.scan()
    reopened.save()
    assert {"Paris", "Venice", "Italy"} & set(run_cli_json("scan", photo_directory)["a.jpg"]["keywords"]) == {"Paris"}


def test_suggestions_stored_without_location_decodes(service_context):
    groups = b'[[[1],[["AutoTag",{"place_tags":[["Places","Italy"]],"content_tags":[]}]]]]'
    with service_context.store.transaction() as database:
        database.execute("INSERT INTO pending_actions (label, groups) VALUES ('Tag', ?)", (groups,))
    (action,) = load_actions(service_context.store).values()
    assert action.groups[0].edits == (ApplySuggestions((("Places", "Italy"),)),)
