"""Captions, keywords, places, positions and times that files store outside the usual properties."""

import random
import struct

import pytest

from geotagger_desktop.metadata.containers import tiff
from geotagger_desktop.metadata.containers.blocks import RawMetadata
from geotagger_desktop.metadata.embedded import parse_raw_metadata
from geotagger_desktop.metadata.user_comment import MAX_COMMENT_BYTES, USER_COMMENT, read_user_comment
from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.metadata.xmp.reading import read_metadata
from geotagger_desktop.metadata.xmp.writing import write_metadata
from geotagger_desktop.model.date_parsing import format_date
from geotagger_desktop.model.location import Location, LocationOrigin, Place
from geotagger_desktop.model.metadata import Metadata
from tests.metadata.xmp.packets import build_array, build_packet

ASCII, UNICODE = b"ASCII\0\0\0", b"UNICODE\0"
EXTENSION = f'xmlns:e="{names.IPTC_EXTENSION[1:-1]}"'


def build_exif(comment, byte_order="<"):
    fields = {USER_COMMENT: tiff.TiffField(tiff.UNDEFINED, len(comment), comment)}
    ifd = tiff.Ifd(tiff.pack_header(byte_order) + tiff.pack_ifd(byte_order, fields, 8), byte_order, 8)
    return tiff.ExifIfds(ifd, ifd, ifd)


def build_iptc_keywords(*words):
    return b"".join(struct.pack(">BBBH", 0x1C, 2, 25, len(word)) + word for word in words)


def build_location_created(item):
    return f"<e:LocationCreated {EXTENSION}><rdf:Bag>{item}</rdf:Bag></e:LocationCreated>"


def read_packet(*elements, base=None, **attributes):
    return read_metadata(XmpDocument.parse(build_packet(*elements, **attributes)), base or Metadata())


@pytest.mark.parametrize("byte_order", "<>")
@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        (ASCII + b"Low tide  \0\0", "Low tide"),
        (ASCII + "Café".encode(), "Café"),
        (bytes(8) + b"Day 2: the pier", "Day 2: the pier"),
        (b"No character code", "No character code"),
        (UNICODE + "Café au lait".encode("utf-16-le"), "Café au lait"),
        (UNICODE + "Закат на море".encode("utf-16-be"), "Закат на море"),
        (UNICODE + "東京".encode("utf-16"), "東京"),
        (b"JIS\0\0\0\0\0El5~", "東京"),
        (ASCII + b" " * 36, None),
        (bytes(264), None),
        (ASCII + b"Screenshot", None),
        (ASCII + b"oplus_32", None),
        (ASCII + b"filter: 0; fileterIntensity: 0.0; sceneMode: 8;", None),
        (ASCII + b'{"uid": "a"}', None),
        (ASCII + b"\x12\xf8\x0f;", None),
        pytest.param(ASCII + b"a" * MAX_COMMENT_BYTES, None, id="too-long"),
    ],
)
def test_user_comment_is_caption_unless_machine_generated(comment, byte_order, expected):
    assert parse_raw_metadata(RawMetadata(build_exif(comment, byte_order))).metadata.caption == expected


def test_random_user_comment_is_none_or_storable_text():
    generator = random.Random(1)
    for _ in range(2000):
        header = generator.choice([ASCII, UNICODE, b"JIS\0\0\0\0\0", b""])
        comment = read_user_comment(build_exif(header + generator.randbytes(generator.randrange(1, 12))))
        assert comment is None or (comment.encode() and comment == comment.strip())


def test_other_caption_wins_over_user_comment():
    raw_metadata = RawMetadata(
        build_exif(ASCII + b"A comment"), [build_packet(build_array("dc:description", "Caption", kind="Alt"))]
    )
    assert parse_raw_metadata(raw_metadata).metadata.caption == "Caption"


def test_darktable_internal_tags_are_not_keywords():
    words = build_array("dc:subject", "darktable", "format", "jpg", "changed", "pond", "darktable|exported")
    paths = build_array("lr:hierarchicalSubject", "darktable|format|jpg", "darktable|changed", "Notes|changed")
    assert read_packet(words, paths).keywords == (("Notes", "changed"), ("pond",))


def test_iptc_keywords_complete_a_hierarchy_without_wrongly_decoded_duplicates():
    xmp = build_packet(build_array("lr:hierarchicalSubject", "Transport|ferry", "море"))
    iptc = build_iptc_keywords(b"harbour", b"ferry", "море".encode("cp1251"))
    assert parse_raw_metadata(RawMetadata(xmp=[xmp], iptc=iptc)).metadata.flat_keywords == ("ferry", "море", "harbour")


@pytest.mark.parametrize(
    ("latitude", "longitude_name", "expected"),
    [
        ("-33.5", "GpsLongitude", Location(-33.5, 7.25, LocationOrigin.MEASURED)),
        ("+62.5", "GpsLongtitude", Location(62.5, 7.25, LocationOrigin.MEASURED)),
        ("nan", "GpsLongitude", None),
        ("n/a", "GpsLongitude", None),
    ],
)
def test_dji_position_is_read_from_xmp(latitude, longitude_name, expected):
    values = {"GpsLatitude": latitude, longitude_name: "+7.25"}
    xmp = build_packet(*(f'<{name} xmlns="{names.DJI[1:-1]}">{value}</{name}>' for name, value in values.items()))
    assert parse_raw_metadata(RawMetadata(xmp=[xmp])).metadata.location == expected


@pytest.mark.parametrize(
    "item",
    [
        '<rdf:li rdf:parseType="Resource"><e:City>Tromsø</e:City></rdf:li>',
        '<rdf:li e:City="Tromsø"/>',
        '<rdf:li><rdf:Description e:City="Tromsø"/></rdf:li>',
    ],
)
def test_location_created_is_read_in_each_serialization(item):
    assert read_packet(build_location_created(item)).place == Place(city="Tromsø")


def test_contradicted_location_created_is_ignored():
    structure = build_location_created('<rdf:li e:City="Tromsø" e:CountryName="Norway"/>')
    assert read_packet(structure, photoshop_City="Paris").place == Place(city="Paris")


def test_removed_place_field_hides_location_created():
    document = XmpDocument.parse(build_packet(build_location_created('<rdf:li e:Sublocation="Pier"/>')))
    write_metadata(document, read_metadata(document, Metadata()), Metadata(place=Place(city="Paris")))
    assert read_metadata(document, Metadata()).place == Place(city="Paris")


@pytest.mark.parametrize(("base_point", "expected"), [((-34.5, -58.5), (-34.5, -58.5)), ((-20, -40), (34.5, 58.5))])
def test_contradicting_reference_wins_only_if_photo_confirms_it(base_point, expected):
    references = {"exif_GPSLatitudeRef": "S", "exif_GPSLongitudeRef": "W"}
    base = Metadata(Location(*base_point, LocationOrigin.MEASURED))
    metadata = read_packet(base=base, exif_GPSLatitude="34,30N", exif_GPSLongitude="58,30E", **references)
    assert metadata.location.point == expected


@pytest.mark.parametrize(
    ("xmp_date", "expected"),
    [
        ("2014-12-24T18:03:52+01:00", "2014-12-24T18:03:52+01:00"),
        ("2014-12-24T18:03:52", "2014-12-24T18:03:52"),
        ("2023-11-02T21:15:09", "2023-11-02T21:15:09+01:00"),
        ("2023-11-02", "2023-11-02T20:15:09+00:00"),
        ("1998", "1998"),
    ],
)
def test_video_xmp_date_wins_over_header_time(xmp_date, expected):
    raw_metadata = RawMetadata(
        xmp=[build_packet(exif_DateTimeOriginal=xmp_date)], text_fields={"created_utc": "2023-11-02T20:15:09"}
    )
    assert format_date(parse_raw_metadata(raw_metadata).metadata.capture_time) == expected
