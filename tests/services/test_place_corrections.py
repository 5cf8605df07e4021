"""Sights as sublocations, suburbs as tags, and the user's corrections of place names."""

import numpy as np
import pytest

from geotagger_desktop import Location, LocationOrigin
from geotagger_desktop.geo.place_table import NO_ROW
from geotagger_desktop.geo.sight_table import Sight, SightRole, SightTable, build_sight_columns
from geotagger_desktop.model.location import Point
from tests.support import read_exiftool_tags, run_cli, write_photo

FARM, BARN, FIELD = Point(47.3, 1.5), Point(47.3006, 1.5), Point(47.296, 1.5)
"""The barn is 67 m from the farm, and the field 445 m."""


@pytest.fixture
def set_names(isolated_home, photo_directory):
    """Return a function that places a new photo, with these options, and returns its sublocation and city."""

    def run(point, *options, name=None):
        path = photo_directory / f"{name or len(list(photo_directory.glob('*.jpg')))}.jpg"
        if not path.exists():
            write_photo(path)
        result = run_cli("set", path, "--location", f"{point[0]},{point[1]}", *options)
        assert result.exit_code == 0, result.stderr
        tags = read_exiftool_tags(next(photo_directory.glob(f"{path.stem}.*xmp")))
        return tags.get("Location"), tags.get("City")

    return run


def export_bytes(photo_directory, output_directory):
    assert run_cli("export", photo_directory, "--to", output_directory).exit_code == 0
    return {path.name: path.read_bytes() for path in output_directory.rglob("*.jpg")}


def test_photo_at_a_sight_gets_it_as_sublocation(set_names):
    assert set_names((48.8448, 2.3738)) == ("Gare de Lyon", "Paris")


def test_imprecise_position_gets_no_sight(service_context):
    location = Location(48.8448, 2.3738, LocationOrigin.ACCEPTED, 0.5)
    assert service_context.world.gazetteer.reverse_geocode([location])[0].sublocation is None


@pytest.mark.parametrize(
    ("importance", "role", "expected_row"),
    [(3.9, SightRole.SUBLOCATION, NO_ROW), (3, SightRole.SUBLOCATION, 0), (5, SightRole.SEARCH_ONLY, 0)],
)
def test_overlapping_sights_need_a_clear_leader(importance, role, expected_row):
    sights = [Sight("A", 10, 20, 0.05, 4, SightRole.SUBLOCATION), Sight("B", 10.0004, 20, 0.05, importance, role)]
    table = SightTable(build_sight_columns(sights, np.zeros(2)), ["A", "B"])
    assert table.find_sublocation_rows(np.array([10.0002]), np.array([20.0]), np.zeros(1)).tolist() == [expected_row]


def test_suburb_is_suggested_as_a_tag(photo_library, photo_directory):
    write_photo(
        photo_directory / "a.jpg", "2024-05-01 12:00", photo_library.places.find_place("Hietzing").location.point
    )
    assert '"Hietzing"' in run_cli("tag", photo_directory, "--json", "--offline").stdout


def test_corrections_apply_within_their_radii(set_names):
    set_names(FARM, "--sublocation", "Rosehof", "--city", "Kleindorf")
    assert [set_names(BARN), set_names(FIELD)] == [("Rosehof", "Kleindorf"), (None, "Kleindorf")]
    assert set_names((47.32, 1.5))[1] != "Kleindorf"


def test_newest_correction_applies(set_names):
    set_names(FARM, "--sublocation", "Rosehof")
    set_names(FARM, "--sublocation", "Lindenhof")
    assert set_names(BARN)[0] == "Lindenhof"


def test_undo_removes_the_correction(set_names):
    set_names(FARM, "--sublocation", "Rosehof")
    run_cli("undo")
    assert set_names(BARN)[0] is None


def test_clearing_the_name_cancels_the_correction(set_names):
    set_names(FARM, "--sublocation", "Rosehof", name="farm")
    assert [set_names(FARM, "--sublocation", "", name="farm")[0], set_names(BARN)[0]] == [None, None]


def test_correction_stays_inside_its_private_zone(set_names, photo_library):
    photo_library.private_zones.add_zone("Home", FARM, 0.05)
    set_names(FARM, "--sublocation", "Rosehof")
    assert [set_names((47.3002, 1.5))[0], set_names(BARN)[0]] == ["Rosehof", None]


def test_export_omits_a_correction_from_a_zone_added_later(set_names, photo_library, photo_directory, tmp_path):
    set_names(FARM, "--sublocation", "Rosehof", "--city", "Kleindorf")
    set_names(BARN, name="barn")
    assert b"Rosehof" in export_bytes(photo_directory, tmp_path / "before")["barn.jpg"]
    photo_library.private_zones.add_zone("Home", FARM, 0.05)
    contents = export_bytes(photo_directory, tmp_path / "after").values()
    assert [b"Rosehof" in content or b"Kleindorf" in content for content in contents] == [False, False]


def test_city_correction_does_not_extend_into_the_next_town(set_names):
    assert set_names(FARM)[1] != "Billy"
    set_names(FARM, "--city", "Kleindorf")
    assert set_names((47.304, 1.5))[1] == "Billy"
