"""Property tests: random edits of random sidecars preserve other properties, read back equal, and undo exactly."""

import os

from hypothesis import given, settings

from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.metadata.xmp.reading import read_metadata
from geotagger_desktop.metadata.xmp.revert import revert_sidecar
from geotagger_desktop.metadata.xmp.writing import write_metadata
from geotagger_desktop.model import edits
from geotagger_desktop.model.date_parsing import parse_date
from geotagger_desktop.model.location import Location, LocationOrigin, Place
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.model.reducers.apply import apply_edits
from geotagger_desktop.services.reverse_geocode_cache import ReverseGeocodeCache
from tests.metadata.xmp.packets import edit_lists, foreign_packets, parse_properties
from tests.support import write_photo

EMBEDDED_METADATA = Metadata(
    Location(45.45, 9.21, LocationOrigin.MEASURED),
    parse_date("2019-01-01T10:00:00+01:00"),
    (("own",),),
    "Own",
    None,
    Place("Bar"),
    rating=2,
    label="Red",
    creator="Cleo",
    altitude_m=120.0,
)
KEYWORD_PROPERTIES = ("subject", "hierarchicalSubject", "TagsList")
PLACE_PROPERTIES = ("Location", "City", "State", "Country")
AFFECTED_PREFIXES = {
    edits.SetLocation: ("GPS", *PLACE_PROPERTIES, *KEYWORD_PROPERTIES),
    edits.ClearLocation: ("GPS", *PLACE_PROPERTIES, *KEYWORD_PROPERTIES),
    edits.ApplySuggestions: (*PLACE_PROPERTIES, *KEYWORD_PROPERTIES),
    edits.RemoveAutomaticMetadata: (*PLACE_PROPERTIES, *KEYWORD_PROPERTIES),
    edits.AddTags: KEYWORD_PROPERTIES,
    edits.RemoveTags: KEYWORD_PROPERTIES,
    edits.RenameTag: KEYWORD_PROPERTIES,
    edits.SetCaption: ("description",),
    edits.SetCaptureTime: ("Date", "CreateDate"),
    edits.ShiftTime: ("Date",),
    edits.SetTimeZone: ("Date",),
    edits.SetRating: ("Rating", "PickLabel", "pick", "good"),
    edits.SetLabel: ("Label", "ColorLabel", "colorlabels"),
    edits.SetTitle: ("title",),
    edits.SetCreator: ("creator",),
    edits.SetCopyright: ("rights",),
    edits.SetAltitude: ("GPSAltitude",),
}


def normalize_metadata(metadata):
    provenance = metadata.provenance
    tags = map(set, (metadata.keywords, provenance.place_tags, provenance.content_tags, provenance.removed_tags))
    return (
        metadata.location,
        metadata.capture_time,
        metadata.caption,
        (metadata.title, metadata.rating, metadata.label, metadata.creator, metadata.copyright, metadata.altitude_m),
        metadata.place,
        provenance.place,
        provenance.location_cleared,
        *tags,
    )


def apply_to_packet(content, changes, geocoder):
    document = XmpDocument.parse(content)
    before = read_metadata(document, EMBEDDED_METADATA)
    after = apply_edits(before, changes, geocoder)
    write_metadata(document, before, after, EMBEDDED_METADATA)
    return document.to_bytes(), before, after


@settings(max_examples=120)
@given(content=foreign_packets(), first_edits=edit_lists, second_edits=edit_lists)
def test_edits_change_only_their_own_properties_and_read_back(service_context, content, first_edits, second_edits):
    for changes in (first_edits, second_edits):
        old = parse_properties(content)
        content, _, after = apply_to_packet(content, changes, ReverseGeocodeCache(service_context))
        new = parse_properties(content)
        changed = {name for name in old | new if old.get(name) != new.get(name) and "geotagger" not in name}
        allowed = tuple(prefix for change in changes for prefix in AFFECTED_PREFIXES[type(change)])
        assert all(name.split("}")[1].startswith(allowed) for name in changed)
        assert normalize_metadata(read_metadata(XmpDocument.parse(content), EMBEDDED_METADATA)) == normalize_metadata(
            after
        )


@given(content=foreign_packets(), changes=edit_lists)
def test_reverting_field_by_field_restores_equivalent_metadata(service_context, content, changes):
    new, before, after = apply_to_packet(content, changes, ReverseGeocodeCache(service_context))
    revert_sidecar(document := XmpDocument.parse(new), XmpDocument.parse(content), EMBEDDED_METADATA, before, after)
    assert normalize_metadata(
        read_metadata(XmpDocument.parse(document.to_bytes()), EMBEDDED_METADATA)
    ) == normalize_metadata(before)


@settings(max_examples=15)
@given(content=foreign_packets(), first_edits=edit_lists, second_edits=edit_lists)
def test_undo_restores_exact_bytes(harness, photo_directory, content, first_edits, second_edits):
    write_photo(photo_directory / "new.jpg", taken="2019-05-03T14:21:07")
    write_photo(photo_directory / os.fsdecode(b"caf\xe9.jpg")).with_suffix(".jpg.xmp").write_bytes(content)
    states = []
    for changes in (first_edits, second_edits):
        before = harness.read_files()
        report = harness.write_edits(*changes)
        assert not report.failures
        states += [before] if report.written else []
    for state in reversed(states):
        harness.library.undo_last_write()
        assert harness.read_files() == state
    assert harness.library.undo_last_write() is None
