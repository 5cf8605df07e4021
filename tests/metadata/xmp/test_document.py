import random
import subprocess
import sys
from copy import replace

import pytest

from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.metadata.xmp.reading import read_metadata
from geotagger_desktop.metadata.xmp.seeding import seed_sidecar
from geotagger_desktop.metadata.xmp.writing import write_metadata
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.metadata import Metadata
from tests.metadata.xmp.packets import build_array, build_packet, parse_properties

CITY = names.PHOTOSHOP + "City"
ZURICH = build_packet(photoshop_City="Zürich").decode()


@pytest.mark.parametrize(
    "content",
    [
        ZURICH.encode("utf-8-sig"),
        ZURICH.encode("utf-16"),
        b'<?xml version="1.0" encoding="ISO-8859-1"?>' + ZURICH.encode("latin-1"),
        b'\r\n<?xml version="1.0"?>\r\n' + ZURICH.encode() + b"  \0\0",
        ZURICH[ZURICH.index("<rdf:RDF") : ZURICH.index("</x:xmpmeta")].encode(),
        build_packet("<photoshop:City>\n Zürich\n</photoshop:City>"),
        build_packet("<photoshop:City>Zü<!-- c -->rich</photoshop:City>"),
        build_packet('<photoshop:City rdf:parseType="Resource"><rdf:value>Zürich</rdf:value></photoshop:City>'),
        build_packet(build_array("photoshop:City", "Zürich")),
    ],
)
def test_each_property_serialization_is_read_and_set(content):
    document = XmpDocument.parse(content)
    assert document.get_text(CITY) == "Zürich"
    document.set_text(CITY, "<Bern & co>")
    assert parse_properties(document.to_bytes().decode()) == {CITY: (CITY, {}, "<Bern & co>", [])}


def test_setting_default_language_keeps_translations():
    items = (
        '<rdf:li xml:lang="de">Hund</rdf:li><rdf:li xml:lang="x-default">Dog</rdf:li><rdf:li xml:lang="en">Dog</rdf:li>'
    )
    document = XmpDocument.parse(build_packet(f"<dc:description><rdf:Alt>{items}</rdf:Alt></dc:description>"))
    assert document.get_text(names.CAPTION) == "Dog"
    document.set_default_language(names.CAPTION, "Puppy")
    assert document.get_items(names.CAPTION) == ["Hund", "Puppy", "Puppy"]


def test_entities_are_rejected(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("secret")
    nested_entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for declarations in (
        f'<!ENTITY e9 SYSTEM "{secret.as_uri()}">',
        f'<!ENTITY e0 "ha">{nested_entities}',
        '<!ENTITY e9 "x">',
    ):
        with pytest.raises(GeotaggerError, match="ntit"):
            XmpDocument.parse(f"<!DOCTYPE x [{declarations}]>".encode() + build_packet("<dc:title>&e9;</dc:title>"))


def test_external_dtd_is_not_loaded(tmp_path):
    (dtd := tmp_path / "outside.dtd").write_text('<!ENTITY e "secret">')
    with pytest.raises(GeotaggerError, match="ntit"):
        XmpDocument.parse(f'<!DOCTYPE x SYSTEM "{dtd.as_uri()}">'.encode() + build_packet("<dc:title>&e;</dc:title>"))


@pytest.mark.skipif(sys.platform != "linux", reason="needs an address-space limit")
def test_oversized_documents_are_rejected_within_500_mb():
    script = """
import resource
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.metadata.xmp.document import XmpDocument
resource.setrlimit(resource.RLIMIT_AS, (500_000_000, 500_000_000))
for content in (b"<a>" + b"x" * 33_000_000, b"<a>" + b"<b/>" * 7_000_000, b"<a>" * 100_000):
    try:
        XmpDocument.parse(content)
    except GeotaggerError as error:
        print(error)
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert [line.split("limit of ")[1].split()[0] for line in output.splitlines()] == ["32", "1,000,000", "256"]


def test_mutated_packets_are_rejected_or_round_trip():
    original = build_packet(
        build_array("dc:subject", "Anna", "Rome"),
        build_array("lr:hierarchicalSubject", "People|Anna"),
        '<dc:description><rdf:Alt><rdf:li xml:lang="x-default">Old</rdf:li></rdf:Alt></dc:description>',
        exif_GPSLatitude="41,54.5N",
        exif_GPSLongitude="12,30,1/2E",
        exif_DateTimeOriginal="2019-05-03T14:21:07+02:00",
    )
    generator, edit_count = random.Random(1), 0
    for _ in range(2000):
        start, source = generator.randrange(len(original)), generator.randrange(len(original))
        spliced = generator.choice(
            [original[source : source + generator.randrange(9)], generator.randbytes(1), b"0", b""]
        )
        try:
            document = XmpDocument.parse(original[:start] + spliced + original[start + generator.randrange(3) :])
        except GeotaggerError:
            continue
        before = read_metadata(document, Metadata())
        assert read_metadata(seed_sidecar(before, document), Metadata()).caption == before.caption
        after = replace(before, location=Location(1, 2, LocationOrigin.USER), keywords=(("new",),), caption="New")
        write_metadata(document, before, after)
        assert read_metadata(XmpDocument.parse(document.to_bytes()), Metadata()) == after
        edit_count += 1
    assert edit_count > 300


@pytest.mark.parametrize(
    "edit",
    [
        lambda document: document.set_text(CITY, "Bern"),
        lambda document: document.set_default_language(names.TITLE, "New"),
        lambda document: document.add_items(names.DC + "subject", "Bag", ["new"]),
        lambda document: document.remove_items(names.DC + "subject", "old".__eq__),
        lambda document: document.remove_properties(CITY),
        lambda document: document.copy_properties(
            XmpDocument.parse(build_packet(dc_description="New")), [names.CAPTION]
        ),
    ],
)
def test_each_modification_invalidates_cached_metadata(edit):
    arrays = (build_array("dc:subject", "old"), build_array("dc:title", "Old", kind="Alt"))
    document = XmpDocument.parse(build_packet(*arrays, photoshop_City="Rome"))
    before = read_metadata(document, Metadata())
    edit(document)
    assert (
        before
        != read_metadata(document, Metadata())
        == read_metadata(XmpDocument.parse(document.to_bytes()), Metadata())
    )
