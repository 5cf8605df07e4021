"""Factories and Hypothesis strategies for XMP packets, and a parser that shares no code with the product."""

from datetime import datetime, timedelta
from xml.etree import ElementTree
from xml.sax.saxutils import escape, quoteattr

from hypothesis import strategies as st

from geotagger_desktop.model import edits
from geotagger_desktop.model.capture_time import CaptureTime, TimePrecision
from geotagger_desktop.model.location import Location, LocationOrigin

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "darktable": "http://darktable.sf.net/",
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "other": "urn:other/",
}


def build_packet(*elements, toolkit="Test", **attributes):
    """Return a packet with each of `elements` in its own description. Attributes are named prefix_Name."""
    declarations = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    serialized_attributes = " ".join(
        f"{name.replace('_', ':', 1)}={quoteattr(value)}" for name, value in attributes.items()
    )
    descriptions = "".join(f'<rdf:Description rdf:about="">{element}</rdf:Description>' for element in elements)
    return (
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="{toolkit}"><rdf:RDF {declarations}>'
        f'<rdf:Description rdf:about="" {serialized_attributes}/>{descriptions}</rdf:RDF></x:xmpmeta>'
    ).encode()


def build_array(name, *items, kind="Bag"):
    return f"<{name}><rdf:{kind}>{''.join(f'<rdf:li>{escape(item)}</rdf:li>' for item in items)}</rdf:{kind}></{name}>"


def parse_properties(content):
    """Return the element tree of every top-level property, by name."""

    def convert_element(element):
        text = element.text or ""
        return (
            element.tag,
            dict(element.attrib),
            text.strip() if len(element) else text,
            [*map(convert_element, element)],
        )

    result = {}
    for description in next(ElementTree.fromstring(content).iter(f"{{{NAMESPACES['rdf']}}}RDF")):
        result |= {
            name: (name, {}, value, []) for name, value in description.attrib.items() if not name.endswith("about")
        }
        result |= {element.tag: convert_element(element) for element in description}
    return result


words = st.sampled_from(["Anna", "anna", "Rome", "AC/DC", "a|b", "Paris, France", "<&>\"'", "東京", " x ", "e\u0301"])
texts = words | st.text(st.characters(exclude_categories=("Cs", "Cc", "Cn")), max_size=12)
paths = st.lists(words | st.text(max_size=5), min_size=1, max_size=3).map(tuple)
path_lists = st.lists(paths, max_size=3).map(tuple)
locations = st.builds(
    Location,
    st.sampled_from([41.9, 48.8584, -33.8568]) | st.floats(1, 90),
    st.sampled_from([12.5, 2.2945, 151.2153]) | st.floats(-180, 180),
    st.sampled_from([LocationOrigin.USER, LocationOrigin.ACCEPTED]),
    st.sampled_from([0.0, 0.4, 300.0]),
    st.sampled_from([None, "near <one> & another"]),
)
capture_times = st.builds(
    CaptureTime,
    st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)),
    st.sampled_from([None, timedelta(0), timedelta(hours=-3, minutes=-30)]),
) | st.just(CaptureTime(datetime(2019, 1, 1), None, TimePrecision.YEAR))
edit_lists = st.lists(
    st.one_of(
        st.builds(edits.SetLocation, locations),
        st.builds(edits.AddTags, path_lists),
        st.builds(edits.RemoveTags, path_lists),
        st.builds(edits.RenameTag, st.tuples(words), st.lists(words, min_size=1, max_size=2).map(tuple)),
        st.builds(edits.ApplySuggestions, path_lists, path_lists),
        st.builds(edits.SetRating, st.integers(-1, 5)),
        st.builds(edits.SetLabel, st.sampled_from(["", "Red", "blue", "Orange", "To print"])),
        *(
            st.builds(edit, st.sampled_from(["", "Ann", "<a>; b"]))
            for edit in (edits.SetTitle, edits.SetCreator, edits.SetCopyright)
        ),
        st.builds(edits.SetAltitude, st.sampled_from([None, 0.0, -3.5, 120.0])),
        st.builds(edits.SetCaption, st.text(max_size=12)),
        st.builds(edits.SetCaptureTime, capture_times),
        st.builds(edits.ShiftTime, st.timedeltas(timedelta(days=-9), timedelta(days=9))),
        st.builds(edits.SetTimeZone, st.sampled_from(["Europe/Rome", "+05:45"])),
        st.sampled_from([edits.ClearLocation(), edits.RemoveAutomaticMetadata()]),
    ),
    min_size=1,
    max_size=4,
)


@st.composite
def foreign_packets(draw):
    simple = {
        "xmp_Rating": "4",
        "other_Note": draw(texts),
        "crs_Exposure2012": "+0.35",
        "photoshop_City": draw(st.sampled_from(["Rome", "Grandma's"])),
        "exif_DateTimeOriginal": "2019-05-03T14:21:07",
        "exif_GPSAltitude": "120/1",
        "exif_GPSLatitude": "41,54.0N",
        "exif_GPSLongitude": "12,30.0E",
    }
    attributes, elements = {}, []
    for name, value in simple.items():
        form, tag = draw(st.sampled_from(["attribute", "element", "absent"])), name.replace("_", ":")
        if form == "attribute":
            attributes[name] = value
        elif form == "element":
            elements.append(f"<{tag}>{escape(value)}</{tag}>")
    keywords = draw(st.lists(words, max_size=3))
    optional = [
        build_array("dc:subject", *keywords),
        build_array("lr:hierarchicalSubject", "People|Anna", *keywords),
        build_array("digiKam:TagsList", "People/Bert", kind="Seq"),
        build_array("other:List", draw(texts), draw(texts), kind="Seq"),
        f'<dc:title><rdf:Alt><rdf:li xml:lang="de">{escape(draw(texts))}</rdf:li></rdf:Alt></dc:title>',
        '<dc:description><rdf:Alt><rdf:li xml:lang="x-default">Old</rdf:li></rdf:Alt></dc:description>',
        '<other:Deep rdf:parseType="Resource"><!-- c --><exif:GPSLatitude>1,0N</exif:GPSLatitude></other:Deep>',
    ]
    return build_packet(*elements, *(element for element in optional if draw(st.booleans())), **attributes)
