from copy import replace

import pytest

from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.metadata.xmp.reading import read_metadata, read_sidecars
from geotagger_desktop.metadata.xmp.writing import write_metadata
from geotagger_desktop.model.date_parsing import format_date, parse_date
from geotagger_desktop.model.location import Location, LocationOrigin, Place
from geotagger_desktop.model.metadata import Metadata, Provenance
from tests.metadata.xmp.packets import build_array, build_packet

EMPTY_METADATA = Metadata()
CAMERA_METADATA = Metadata(
    Location(41.9, 12.5, LocationOrigin.MEASURED), parse_date("2019:05:03 14:21:07.25+02:00"), (("own",),)
)


def read_packet(*elements, base=EMPTY_METADATA, embedded=False, **attributes):
    return read_metadata(XmpDocument.parse(build_packet(*elements, **attributes)), base, embedded=embedded)


def write_document(after, base=EMPTY_METADATA):
    document = XmpDocument.create_empty()
    write_metadata(document, base, after, base)
    return document


@pytest.mark.parametrize(
    ("lat", "ref", "expected"),
    [
        ("33,30.0S", "", -33.5),
        ("33,30,0s", "N", -33.5),
        ("33.5", "S", -33.5),
        ("-33.5", "S", -33.5),
        ("33 deg 30' 0.00\" N", "", 33.5),
        ("33/1 30/1 0/1", "South", -33.5),
        ("33,30/0N", "", None),
        ("91,0N", "", None),
        ("33,30E", "", None),
        ("nan", "", None),
    ],
)
def test_latitude_notations_are_parsed(lat, ref, expected):
    location = read_packet(exif_GPSLatitude=lat, exif_GPSLatitudeRef=ref, exif_GPSLongitude="1,0E").location
    assert (location and location.lat) == expected


def test_zero_position_is_ignored():
    assert read_packet(exif_GPSLatitude="0,0N", exif_GPSLongitude="0,0E", base=CAMERA_METADATA) == CAMERA_METADATA


def test_only_copy_of_exif_position_keeps_measured_origin():
    assert (
        read_packet(exif_GPSLatitude="41,54.0001N", exif_GPSLongitude="12,30E", base=CAMERA_METADATA).location
        == CAMERA_METADATA.location
    )
    assert (
        read_packet(exif_GPSLatitude="41,55N", exif_GPSLongitude="12,30E", base=CAMERA_METADATA).location.origin
        is LocationOrigin.USER
    )


def test_exif_precedes_embedded_xmp():
    gps = {"exif_GPSLatitude": "1,0N", "exif_GPSLongitude": "2,0E"}
    assert (
        read_packet(**gps, exif_DateTimeOriginal="2001-01-01T00:00:00", base=CAMERA_METADATA, embedded=True)
        == CAMERA_METADATA
    )
    assert read_packet(**gps, embedded=True).location == Location(1, 2, LocationOrigin.MEASURED)


def test_embedded_accepted_estimate_keeps_origin():
    estimate = replace(
        CAMERA_METADATA.location, origin=LocationOrigin.ACCEPTED, radius_km=3.0, reason="looks like Rome"
    )
    assert read_metadata(write_document(Metadata(estimate)), CAMERA_METADATA, embedded=True).location == estimate


def test_external_edit_invalidates_provenance_marks():
    marks = Provenance((("Rome",),), (("dog",),), (("cat",),), Place(city="Rome"))
    estimate = Location(41.9, 12.5, LocationOrigin.ACCEPTED, 3.0, "looks like Rome")
    written_metadata = Metadata(estimate, None, (("Rome",), ("dog",)), place=marks.place, provenance=marks)
    document = write_document(written_metadata)
    assert read_metadata(document, EMPTY_METADATA) == written_metadata
    document.set_text(names.EXIF + "GPSLatitude", "42,0N")
    document.set_text(names.PHOTOSHOP + "City", "Roma")
    document.remove_properties(
        names.DC + "subject", names.LIGHTROOM + "hierarchicalSubject", names.DIGIKAM + "TagsList"
    )
    document.add_items(names.DC + "subject", "Bag", ["cat"])
    expected = Metadata(Location(42, 12.5, LocationOrigin.USER), None, (("cat",),), place=Place(city="Roma"))
    assert read_metadata(document, EMPTY_METADATA) == expected


def test_cleared_position_is_overridden_only_by_new_position():
    document = write_document(
        replace(CAMERA_METADATA, location=None, provenance=Provenance(location_cleared=True)), CAMERA_METADATA
    )
    document.set_text(names.EXIF + "GPSLatitude", "41,54N")
    document.set_text(names.EXIF + "GPSLongitude", "12,30E")
    assert read_metadata(document, CAMERA_METADATA).location is None
    document.set_text(names.EXIF + "GPSLongitude", "13,30E")
    assert read_metadata(document, CAMERA_METADATA) == replace(
        CAMERA_METADATA, location=Location(41.9, 13.5, LocationOrigin.USER)
    )


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        ({"exif_DateTimeOriginal": "2019:05:03 14:21:07"}, "2019-05-03T14:21:07.25+02:00"),
        ({"photoshop_DateCreated": "2019-05-03"}, "2019-05-03T14:21:07.25+02:00"),
        ({"xmp_CreateDate": "2023-01-01T10:00:00"}, "2019-05-03T14:21:07.25+02:00"),
        ({"photoshop_DateCreated": "1974"}, "1974"),
        (
            {"exif_DateTimeOriginal": "2020:01:01 09:00:00.000", "photoshop_DateCreated": "2020-01-01T09:00:00-06:00"},
            "2020-01-01T09:00:00-06:00",
        ),
    ],
)
def test_sidecar_date_is_merged_with_exif_date(properties, expected):
    assert format_date(read_packet(base=CAMERA_METADATA, **properties).capture_time) == expected


KEYWORD_LISTS = (
    build_array("dc:subject", "People", "Anna", "AC/DC", "flat"),
    build_array("lr:hierarchicalSubject", "People|Anna", "AC/DC"),
    build_array("digiKam:TagsList", "People/Anna", "AC/DC", "Trips/Rome"),
)


def test_keyword_lists_are_united():
    keywords = read_packet(*KEYWORD_LISTS, base=CAMERA_METADATA).keywords
    assert set(keywords) == {("People", "Anna"), ("People",), ("AC/DC",), ("Trips", "Rome"), ("flat",)}


def test_tags_list_is_ignored_after_darktable_write():
    keywords = read_packet(*KEYWORD_LISTS, darktable_xmp_version="5", toolkit="XMP Core 4.4.0-Exiv2").keywords
    assert set(keywords) == {("People", "Anna"), ("People",), ("AC/DC",), ("flat",)}


def test_implicit_ancestors_of_automatic_tags_are_automatic():
    tag = ("Nature", "beach")
    document = write_document(Metadata(keywords=(tag,), provenance=Provenance(content_tags=(tag,))))
    document.add_items(names.DC + "subject", "Bag", ["Nature"])
    assert read_metadata(document, EMPTY_METADATA).user_keywords == ()


def test_newer_sidecar_wins_and_keywords_are_united():
    older = build_packet(build_array("dc:subject", "a"), photoshop_City="Rome", photoshop_Country="Italy")
    newer = build_packet(build_array("dc:subject", "b"), photoshop_City="Milan")
    result = read_sidecars([XmpDocument.parse(older), XmpDocument.parse(newer)], CAMERA_METADATA)
    assert result == replace(CAMERA_METADATA, keywords=(("b",), ("a",)), place=Place(city="Milan", country="Italy"))


@pytest.mark.parametrize("child", [("Singapore", "Singapore"), ("Singapore", "Singapore", "Changi")])
def test_flat_keyword_survives_adding_child_of_same_name(child):
    document = XmpDocument.parse(build_packet(build_array("dc:subject", "Singapore")))
    after = Metadata(keywords=(("Singapore",), child))
    write_metadata(document, read_metadata(document, EMPTY_METADATA), after)
    assert read_metadata(document, EMPTY_METADATA) == after


def test_user_keyword_stays_user_keyword_when_automatic_child_is_added():
    document, child = XmpDocument.parse(build_packet(build_array("dc:subject", "Nature"))), ("Nature", "beach")
    after = Metadata(keywords=(("Nature",), child), provenance=Provenance(content_tags=(child,)))
    write_metadata(document, read_metadata(document, EMPTY_METADATA), after)
    assert read_metadata(document, EMPTY_METADATA).user_keywords == (("Nature",),)
