import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geotagger_desktop.export.redaction import PlaceRedactor
from geotagger_desktop.geo.address_detection import contains_address
from geotagger_desktop.geo.position_detection import contains_position
from geotagger_desktop.model.coordinates import parse_position
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.packs.world import open_world_pack
from geotagger_desktop.tagging.vocabulary import Vocabulary
from tests.geolocation.factories import create_photo, locate_photos
from tests.support import read_exiftool_tags, run_cli, run_cli_json, write_photo

NOTATIONS = [
    "{lat:.4f}, {lon:.4f}",
    "{lat:.2f} {lon:.2f}",
    "latitude {lat:.4f}, longitude {lon:.4f}",
    "lng={lon:.1f} lat={lat:.1f}",
    "{d} {m} {s} N {e} {m} {s} E",
    "{d}º{m}'{s}\"S {e}º{m}'{s}\"W",
    "{d}:{m}:{s}N {e}:{m}:{s}E",
    "{d}d{m}m{s}s N {e}d{m}m{s}s E",
    "{d}d{m}m{s}sN {e}d{m}m{s}sE",
    "N{d} {m}.{s} E{e} {m}.{s}",
    "{e} {m} E {d} {m} N",
    "{d} degrees {m} minutes north, {e} degrees {m} minutes west",
    "{d},{m}5; {e},{s}5",
    "{d} {m} {s}, {e} {m} {s}",
    "{d}°N {e}°E",
    "{lat:.1f}|{lon:.1f}",
    "{d} {m} {s} {e} {m} {s}",
    "geo:{lat:.0f},{lon:.0f}",
    "https://example.org/#map=15/{lat:.2f}/{lon:.2f}",
    "https://example.org/?q={lat:.1f}%2C{lon:.1f}",
]


@pytest.mark.parametrize("notation", NOTATIONS)
@given(
    st.integers(1, 88),
    st.integers(1, 178),
    st.integers(0, 59),
    st.integers(0, 59),
    st.sampled_from(["{}", "Our house ({}) at dusk", "Day 3: {} - 12 km", "Hier: {}."]),
)
def test_parseable_position_is_detected_in_any_context(notation, lat, lon, minutes, seconds, context):
    position = notation.format(lat=lat + minutes / 60, lon=-lon - seconds / 60, d=lat, e=lon, m=minutes, s=seconds)
    parse_position(position)
    assert contains_position(context.format(position))


@pytest.mark.parametrize(
    "text",
    [
        "45 26 03 N 12 20 20 O",
        "45 26 Nord, 12 20 Ost",
        "home_45.43_12.33",
        "45-26-03N 12-20-20E",
        "４５．４３４１，１２．３３８８",
        "33T 291828 5034598",
        "///filled.count.soap",
        "see https://maps.app.goo.gl/AbCdEf",
        "goo.gl/maps/AbCdEf",
        "https://osm.org/go/0IAIHUzw",
        "https://maps.apple.com/place?auid=123",
        "https://www.google.de/maps/place/Zuhause",
        "1 " * 5000,
    ],
    ids=lambda text: text[:40],
)
def test_unparseable_notation_or_map_link_is_detected(text):
    assert contains_position(text)


@pytest.mark.parametrize(
    "text",
    [
        "221B Baker Street",
        "at 12 elm road",
        "350 5th Ave",
        "SW1A 2AA",
        "Hauptstraße 5",
        "Lindenweg 12a",
        "Goethestr. 7",
        "Kaiserring 7",
        "Hansaring 12, our house",
        "Stadtgraben 4a",
        "Elbchaussee 130",
        "Berliner Str. 14",
        "hauptstrasse_5",
        "Am Hang 3, 79100 Musterdorf",
        "12 rue des Lilas",
        "8 bis, avenue d'Italie",
        "Via Garibaldi, 12",
        "Calle Mayor 5",
        "C/ Mayor, 5",
        "Rua das Flores, nº 20",
        "An der Kirche 4",
        "Václavské náměstí 1",
        "Kerkstraat 12",
        "ul. Długa 5/7",
        "Storgatan 3",
        "Mannerheimintie 5",
        "Kossuth utca 10",
        "Strada Florilor nr. 4",
        "Atatürk Caddesi No: 8",
        "ул. Ленина, д. 5",
    ],
)
def test_street_address_is_detected(text):
    assert contains_address(text)


@pytest.mark.parametrize(
    "text",
    [
        "IMG_20240503_101500",
        "2024-05-03 10.15.00",
        "Screenshot 2024-05-03 at 10.15.00",
        "PXL_20240503_101500123.MP",
        "Anna is 5, Tom is 7",
        "50mm f/1.8 1/250 s ISO 100",
        "25°C in the shade",
        "Road trip 2019",
        "3 kids on the road",
        "Street art",
        "© 2019 John Hill",
        "Anna Lane",
        "2nd place in the race",
        "Spring 2019",
        "Exploring 3 caves",
        "wearing 1 hat",
        "sent via email",
        "https://creativecommons.org/licenses/by/4.0/",
    ],
)
def test_other_text_is_neither_position_nor_address(text):
    assert not contains_position(text)
    assert not contains_address(text)


def test_keyword_under_people_heading_is_kept_unless_it_is_a_place():
    kept_keywords = (("People", "Florence"), ("Familie", "Anna"))
    metadata = Metadata(
        keywords=(*kept_keywords, ("Family", "Venice trip"), ("Family", "Hallstatt"), ("Friends", "Lindenweg 12"))
    )
    assert PlaceRedactor(open_world_pack(), ()).redact_metadata(metadata, []).keywords == kept_keywords


def test_content_keywords_that_are_kept_produce_no_estimate(service_context):
    content_words = Vocabulary(service_context.world.get_part("vocabulary")).row_by_name
    metadata = Metadata(keywords=tuple((word,) for word in content_words))
    kept_keywords = PlaceRedactor(service_context.world, content_words).redact_metadata(metadata, []).keywords
    assert len(kept_keywords) > 0.9 * len(content_words)
    photos = [
        create_photo(1000 * start, keywords=kept_keywords[start : start + 20])
        for start in range(0, len(kept_keywords), 20)
    ]
    assert not locate_photos(service_context, photos).estimates


def test_tag_finds_no_location_in_the_text_of_a_stripped_export(photo_directory, output_path):
    texts = ["londonzoo", "Wieczór w Krakowie", "Le pont d'Avignon", "Bath", "Reading PA", "İzmir'de", "Nice holiday"]
    for index, text in enumerate(texts):
        write_photo(photo_directory / f"{text}.jpg", seed=index)
        run_cli("set", write_photo(photo_directory / f"{index}a.jpg", seed=10 + index), "--caption", text)
        run_cli("set", write_photo(photo_directory / f"{index}b.jpg", seed=20 + index), "--add-tag", text)
    run_cli("export", photo_directory, "--to", output_path, "--strip-location")

    def count_locations(directory):
        tag_records = [
            json.loads(line) for line in run_cli("tag", directory, "--use", "text", "--json").stdout.splitlines()
        ]
        assert len(tag_records) == 3 * len(texts)
        return sum(bool(record["location"]) for record in tag_records)

    assert count_locations(photo_directory) >= 2 * len(texts)
    assert count_locations(output_path) == 0


def test_keyword_that_only_a_pack_locates_is_redacted(photo_directory, output_path, tmp_path):
    rows = [f"owner{index},45.434,12.339,zibbleworth" for index in range(30)]
    rows += [f"owner{index},{index % 60},{index % 97},cake" for index in range(300)]
    (tmp_path / "table.csv").write_text("\n".join(["owner,lat,lon,tags", *rows]))
    pack_path = tmp_path / "pack.zip"
    assert run_cli("pack", "build", tmp_path / "table.csv", "--to", pack_path, "--descriptors", "none").exit_code == 0
    assert run_cli("pack", "install", pack_path).exit_code == 0
    run_cli("set", write_photo(photo_directory / "a.jpg"), "--add-tag", "zibbleworth", "--add-tag", "cake")
    assert run_cli_json("tag", photo_directory, "--use", "text")["a.jpg"]["location"]
    run_cli("export", photo_directory, "--to", output_path, "--strip-location")
    assert read_exiftool_tags(output_path / "a.jpg")["Subject"] == "cake"
