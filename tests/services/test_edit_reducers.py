from copy import replace
from datetime import timedelta

import pytest

from geotagger_desktop.model import edits
from geotagger_desktop.model.date_parsing import format_date, parse_date
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.location import Location, LocationOrigin, Place
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.model.photo import MediaKind
from geotagger_desktop.model.reducers.apply import apply_edits
from geotagger_desktop.model.reducers.keywords import parse_tag
from geotagger_desktop.services.reverse_geocode_cache import ReverseGeocodeCache

ROME, MILAN, LYON = (Location(*point, LocationOrigin.USER) for point in ((41.87, 12.53), (45.45, 9.21), (45.75, 4.86)))
ROME_METADATA = Metadata(replace(ROME, origin=LocationOrigin.MEASURED))


@pytest.fixture
def apply(service_context):
    geocoder = ReverseGeocodeCache(service_context)
    return lambda metadata, *changes, kind=MediaKind.IMAGE: apply_edits(metadata, changes, geocoder, kind)


def build_place_tags(place):
    names = place.names[::-1]
    return tuple(("Trips", *names[: depth + 1]) for depth in range(len(names)))


@pytest.fixture
def tagged_metadata(apply):
    place = apply(ROME_METADATA, edits.ApplySuggestions()).place
    return apply(ROME_METADATA, edits.ApplySuggestions((*build_place_tags(place), ("gelato",)), (("dog",),)))


def test_suggestions_are_marked_automatic_and_keep_measured_position(tagged_metadata):
    assert (tagged_metadata.place.city, tagged_metadata.place.country_code) == ("Rome", "IT")
    assert (tagged_metadata.location, tagged_metadata.user_keywords, tagged_metadata.provenance.place) == (
        ROME_METADATA.location,
        (),
        tagged_metadata.place,
    )


def test_remove_automatic_metadata_reverts_suggestions(apply, tagged_metadata):
    assert apply(tagged_metadata, edits.RemoveAutomaticMetadata()) == ROME_METADATA


def test_suggestions_fill_only_empty_fields_consistent_with_user_country(apply):
    place = apply(replace(ROME_METADATA, place=Place(city="Roma")), edits.ApplySuggestions()).place
    assert (place.city, place.country) == ("Roma", "Italy")
    assert apply(replace(ROME_METADATA, place=Place(country="France")), edits.ApplySuggestions()).place == Place(
        country="France"
    )


def test_removed_tag_is_not_suggested_until_user_adds_it(apply, tagged_metadata):
    removed = apply(
        tagged_metadata, edits.RemoveTags((("DOG",), ("cat",))), edits.ApplySuggestions((), (("Pets", "dog"), ("cat",)))
    )
    assert not {"dog", "cat"} & set(removed.flat_keywords)
    readded = apply(removed, edits.AddTags((("dog",),)))
    assert (readded.user_keywords, readded.provenance.removed_tags) == ((("dog",),), (("cat",),))


def test_adding_automatic_tag_makes_it_user_tag(apply, tagged_metadata):
    adopted = apply(tagged_metadata, edits.AddTags((("rome",),)), edits.ClearLocation())
    assert adopted.flat_keywords == ("Rome", "dog")


def test_set_location_replaces_place_tags_under_same_root(apply, tagged_metadata):
    moved = apply(tagged_metadata, edits.SetLocation(LYON))
    assert (moved.place.city, moved.place.country) == ("Lyon", "France")
    assert set(moved.keywords) == {*build_place_tags(moved.place), ("dog",)}
    assert moved.user_keywords == ()


def test_automatic_names_follow_external_position_change(apply, tagged_metadata):
    assert apply(replace(tagged_metadata, location=LYON), edits.ApplySuggestions()) == apply(
        tagged_metadata, edits.SetLocation(LYON)
    )


def test_country_radius_gives_no_finer_names(apply, tagged_metadata):
    moved = apply(tagged_metadata, edits.SetLocation(Location(46.6, 2.4, LocationOrigin.USER, 350.0)))
    assert set(moved.keywords) == {("Trips", "France"), ("dog",)}


def test_user_names_are_removed_only_when_user_position_leaves_them(apply):
    user_named = replace(ROME_METADATA, place=Place("Grandma's flat", "Roma", None, "Italia"))
    assert apply(user_named, edits.SetLocation(replace(ROME, lat=41.8701))).place.names[:2] == (
        "Grandma's flat",
        "Roma",
    )
    place = apply(user_named, edits.SetLocation(MILAN)).place
    assert (place.city, place.country) == ("Milan", "Italia")
    assert "Grandma's flat" not in place.names
    accepted = edits.SetLocation(replace(LYON, origin=LocationOrigin.ACCEPTED))
    assert apply(replace(user_named, location=None), accepted).place == user_named.place


def test_accepted_estimate_sets_only_missing_position(apply):
    accept = edits.SetLocation(replace(LYON, origin=LocationOrigin.ACCEPTED, radius_km=2.0))
    assert apply(ROME_METADATA, accept) == ROME_METADATA
    assert apply(ROME_METADATA, edits.ClearLocation(), accept).location is None
    assert apply(Metadata(), accept).location == accept.location


@pytest.mark.parametrize("point", [(91, 0), (float("nan"), 0), (0, 0)])
def test_invalid_position_is_rejected(apply, point):
    with pytest.raises(GeotaggerError, match="position"):
        apply(ROME_METADATA, edits.SetLocation(Location(*point, LocationOrigin.USER)))


def test_rename_tag_moves_and_merges_descendants(apply):
    before = Metadata(keywords=(("Folk", "Anna"), ("Folk", "Bert"), ("People", "Anna"), ("Folklore",)))
    after = apply(before, edits.RenameTag(("folk",), ("People",)))
    assert after.keywords == (("People", "Anna"), ("People", "Bert"), ("Folklore",))


def test_time_shift_and_zone_are_independent(apply):
    before = Metadata(capture_time=parse_date("2024-07-01T23:30:00"))
    after = apply(before, edits.ShiftTime(timedelta(hours=1)), edits.SetTimeZone("Europe/Rome"))
    assert format_date(after.capture_time) == "2024-07-02T00:30:00+02:00"
    assert (
        format_date(apply(after, edits.SetCaptureTime(before.capture_time)).capture_time) == "2024-07-01T23:30:00+02:00"
    )


def test_time_shift_and_zone_do_not_change_year_only_date(apply):
    year_only = Metadata(capture_time=parse_date("1974"))
    assert apply(year_only, edits.ShiftTime(timedelta(hours=-1)), edits.SetTimeZone("UTC")) == year_only


def test_parse_tag_accepts_both_separators():
    assert parse_tag(" Music | AC/DC, live ") == parse_tag("Music > AC/DC, live") == ("Music", "AC/DC, live")


def test_parse_tag_rejects_empty_path():
    with pytest.raises(GeotaggerError, match="empty"):
        parse_tag(" | \0")


def test_set_location_keeps_depth_of_place_tags(apply):
    tagged_metadata = apply(ROME_METADATA, edits.ApplySuggestions((("Trips", "Italy"),)))
    assert apply(tagged_metadata, edits.SetLocation(LYON)).keywords == (("Trips", "France"),)


def test_place_tags_follow_position_despite_user_place_names(apply, tagged_metadata):
    user_named = replace(
        tagged_metadata, place=Place(city="Roma", country="Italia").merge_missing(tagged_metadata.place)
    )
    user_named = replace(
        user_named, provenance=replace(user_named.provenance, place=Place(region="Lazio", country_code="IT"))
    )
    for location in (LYON, Location(41.871, 12.53, LocationOrigin.USER)):
        assert (
            apply(user_named, edits.SetLocation(location)).keywords
            == apply(tagged_metadata, edits.SetLocation(location)).keywords
        )


def test_new_place_is_not_nested_under_localized_old_place(apply):
    tagged_metadata = apply(ROME_METADATA, edits.ApplySuggestions((("Orte", "Italien"), ("Orte", "Italien", "Lazio"))))
    assert apply(tagged_metadata, edits.SetLocation(LYON)).keywords == ()


def test_place_tags_are_replaced_after_external_rewrite_of_place_fields(apply, tagged_metadata):
    lyon_place = apply(Metadata(LYON), edits.ApplySuggestions()).place
    moved = replace(
        tagged_metadata, location=LYON, place=lyon_place, provenance=replace(tagged_metadata.provenance, place=Place())
    )
    assert set(apply(moved, edits.ApplySuggestions(build_place_tags(lyon_place))).keywords) == {
        *build_place_tags(lyon_place),
        ("dog",),
    }
    assert apply(tagged_metadata, edits.ApplySuggestions((("Trips", "Italy"),))) == tagged_metadata


@pytest.mark.parametrize(
    ("kind", "edit", "expected"),
    [
        (MediaKind.VIDEO, edits.SetTimeZone("Europe/Rome"), "2024-10-27T02:30:00+01:00"),
        (MediaKind.VIDEO, edits.SetCaptureTime(parse_date("2024-05-03T14:00:00")), "2024-05-03T14:00:00"),
        (MediaKind.IMAGE, edits.SetTimeZone("Europe/Rome"), "2024-10-27T01:30:00+02:00"),
    ],
)
def test_video_utc_time_is_not_treated_as_local_time(apply, kind, edit, expected):
    before = Metadata(capture_time=parse_date("2024-10-27T01:30:00Z"))
    assert format_date(apply(before, edit, edit, kind=kind).capture_time) == expected
