"""Building the XMP packet of a copy."""

import re
from collections.abc import Callable, Sequence
from copy import replace
from itertools import filterfalse

from geotagger_desktop.metadata.embedded import EmbeddedMetadata
from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.metadata.xmp.keywords import write_keywords
from geotagger_desktop.metadata.xmp.reading import read_metadata
from geotagger_desktop.metadata.xmp.synchronization import SidecarSource, refresh_properties, write_immich_properties
from geotagger_desktop.metadata.xmp.writing import EMPTY_METADATA, write_metadata
from geotagger_desktop.model.capture_time import TimePrecision
from geotagger_desktop.model.location import LocationOrigin
from geotagger_desktop.model.metadata import COLOR_LABELS, Metadata, join_creators, split_creators

_CREDIT_PROPERTIES = (
    *(names.PHOTOSHOP + name for name in ("Credit", "Source", "AuthorsPosition")),
    *("{http://ns.adobe.com/xap/1.0/rights/}" + name for name in ("Marked", "UsageTerms", "WebStatement", "Owner")),
)
# These may contain an address or arbitrary text, so a clean copy omits them.
_DESCRIPTIVE_PROPERTIES = (
    *(names.PHOTOSHOP + name for name in ("Headline", "Instructions", "TransmissionReference", "CaptionWriter")),
    *(names.IPTC, "{http://ns.useplus.org/ldf/xmp/1.0/}"),
    *(names.IPTC_EXTENSION + name for name in ("PersonInImage", "Event", "DigitalSource")),
)
_POSITION_PROPERTY = re.compile(r"}.*(gps|location|latitude|longitude|longtitude)", re.IGNORECASE)
_PANORAMA_PROPERTIES = tuple(
    "{http://ns.google.com/photos/1.0/panorama/}" + name
    for name in ("ProjectionType", "UsePanoramaViewer", "FullPano", "CroppedArea")
)


def build_full_packet(embedded: EmbeddedMetadata, sidecars: Sequence[XmpDocument], metadata: Metadata) -> bytes:
    """Return the merged properties of the file and its `sidecars` (oldest first), updated to `metadata`."""
    document = XmpDocument.create_empty()
    sidecar_source = embedded.build_sidecar_source()
    for source in _list_sources(embedded, sidecars, sidecar_source):
        document.copy_properties(source, [name for name in source.property_names if name.startswith("{")])
    document.remove_properties(*(name for name in document.property_names if name.startswith(names.GEOTAGGER)))
    if metadata.location and metadata.location.origin is not LocationOrigin.MEASURED:
        # Other programs keep positions in properties of their own, which a move here has not changed.
        document.remove_properties(*filter(_POSITION_PROPERTY.search, list(document.property_names)))
    write_metadata(document, read_metadata(document, EMPTY_METADATA), metadata)
    # EXIF cannot store the precision.
    if metadata.capture_time and metadata.capture_time.precision is not TimePrecision.SECOND:
        document.set_text(names.DATE_MARK, metadata.capture_time.iso_text)
    if metadata.keywords:
        write_keywords(document, metadata.keywords, metadata.keywords)  # They may be in only one of the lists.
    # The caption's copy may be outdated; the next call writes it again where it is required.
    document.remove_properties(names.CAPTION_COPY)
    write_immich_properties(document, metadata, sidecar_source)
    return document.to_bytes()


def build_minimal_packet(
    embedded: EmbeddedMetadata,
    sidecars: Sequence[XmpDocument],
    metadata: Metadata,
    is_revealing: Callable[[str], bool],
    *,
    clean: bool,
) -> XmpDocument:
    """Return a packet with `metadata` and the usage terms, except the credits and label that `is_revealing`.

    Unless `clean` is set, descriptive IPTC properties are kept too.
    """
    document = XmpDocument.create_empty()
    allowed_prefixes = (*_CREDIT_PROPERTIES, *_PANORAMA_PROPERTIES, *(() if clean else _DESCRIPTIVE_PROPERTIES))
    for source in _list_sources(embedded, sidecars, embedded.build_sidecar_source()):
        allowed_names = [name for name in source.property_names if name.startswith(allowed_prefixes)]
        document.copy_properties(source, [name for name in allowed_names if name not in names.PLACE])
    document.remove_properties(
        *(name for name in list(document.property_names) if any(map(is_revealing, document.get_items(name))))
    )
    label, rights = metadata.label, metadata.copyright
    metadata = replace(
        metadata,
        label=None if label and label not in COLOR_LABELS and is_revealing(label) else label,
        creator=join_creators(filterfalse(is_revealing, split_creators(metadata.creator))),
        copyright=None if rights and is_revealing(rights) else rights,
    )
    write_metadata(document, EMPTY_METADATA, metadata)
    return document


def _list_sources(
    embedded: EmbeddedMetadata, sidecars: Sequence[XmpDocument], sidecar_source: SidecarSource
) -> list[XmpDocument]:
    """Return the photo's packet and then `sidecars`, whose outdated copies of its properties are updated in place."""
    for sidecar in sidecars:
        refresh_properties(sidecar, sidecar_source)
    return [embedded.packet, *sidecars] if embedded.packet else list(sidecars)
