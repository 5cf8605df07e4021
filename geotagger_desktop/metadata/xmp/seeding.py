"""Creates a sidecar from a photo's metadata.

An empty one would hide its rating and keywords in darktable and digiKam.
"""

from collections.abc import Mapping
from copy import replace

from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.metadata.xmp.keywords import write_keywords
from geotagger_desktop.metadata.xmp.reading import read_metadata
from geotagger_desktop.metadata.xmp.writing import EMPTY_METADATA, write_metadata
from geotagger_desktop.model.location import Place
from geotagger_desktop.model.metadata import Metadata

_EXCLUDED_PREFIXES = (
    # In Immich a sidecar's date replaces the photo's date and zone.
    *names.DATES,
    *names.DIGITIZED_DATES,
    names.DATE_MARK,
    names.DATE_COPY_MARK,
    names.XMP + "ModifyDate",
    # Every program reads camera data from EXIF, and a position in a sidecar would appear user-defined.
    names.EXIF,
    names.TIFF,
    names.DJI,
    names.POSITION_MARK,
    names.BASELINE_MARK,
    # Develop settings that are already applied to the pixels would be applied again.
    names.DARKTABLE,
    "{http://ns.adobe.com/camera-raw-settings/",
    # These describe or hold parts of the file itself: previews, depth maps, gain maps and motion clips.
    names.XMP + "Thumbnails",
    "{http://ns.adobe.com/xmp/note/",
    "{http://ns.adobe.com/hdr-gain-map/",
    "{http://ns.google.com/photos/1.0/camera/",
    "{http://ns.google.com/photos/1.0/container/",
    "{http://ns.google.com/photos/1.0/depthmap/",
    "{http://ns.google.com/photos/1.0/image/",
    "{http://ns.google.com/photos/1.0/audio/",
    "{http://ns.google.com/photos/dd/",
    names.RDF,
)
_EMPTY_DOCUMENT = XmpDocument.create_empty()


def collect_properties(packet: XmpDocument | None, texts: Mapping[str, str]) -> XmpDocument:
    """Return a read-only document with the properties of `packet` and, where it lacks them, the EXIF and IPTC values.

    `texts` maps the names of simple properties to their values.
    """
    packet = packet or _EMPTY_DOCUMENT
    if not (texts := {name: text for name, text in texts.items() if name not in packet}):
        return packet
    document = packet.clone()
    for name, text in texts.items():
        document.set_text(name, text)
    return document


def seed_sidecar(metadata: Metadata, *sources: XmpDocument) -> XmpDocument:
    """Return a new sidecar with `metadata` and the properties of `sources`, of which later ones win."""
    sidecar = XmpDocument.create_empty()
    for source in sources:
        sidecar.copy_properties(source, list_copied_names(source))
    copied_metadata = EMPTY_METADATA
    if sidecar.property_names:
        # The plain place fields are written even if a location structure has the same names: more programs read them.
        copied_place = Place(*map(sidecar.get_text, names.PLACE))
        copied_metadata = replace(read_metadata(sidecar, EMPTY_METADATA), place=copied_place)
    if (seeded := replace(metadata, location=None, capture_time=None, altitude_m=None)) != copied_metadata:
        write_metadata(sidecar, copied_metadata, seeded)
    if metadata.keywords and metadata.keywords == copied_metadata.keywords:
        write_keywords(sidecar, metadata.keywords, metadata.keywords)  # The packet may have them in one list only.
    return sidecar


def list_copied_names(source: XmpDocument) -> list[str]:
    """Return the names of the properties of `source` that belong in a sidecar."""
    return [name for name in source.property_names if name.startswith("{") and not name.startswith(_EXCLUDED_PREFIXES)]
