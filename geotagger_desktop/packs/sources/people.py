"""Finds the names of people in photos' metadata, so that a pack can omit them."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from geotagger_desktop.metadata.containers.byte_source import read_file_bytes
from geotagger_desktop.metadata.listed_file import ListedFile
from geotagger_desktop.metadata.listing import list_files
from geotagger_desktop.metadata.reading import read_embedded_metadata
from geotagger_desktop.metadata.xml_parsing import MAX_XMP_BYTES, parse_xml
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.keyword_headings import PEOPLE_HEADINGS
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.model.photo import Photo

_PERSON_PROPERTIES = (
    "{http://www.metadataworkinggroup.com/schemas/regions/}Name",
    "{http://ns.microsoft.com/photo/1.2/t/Region#}PersonDisplayName",
    "{http://iptc.org/std/Iptc4xmpExt/2008-02-29/}PersonInImage",
    "{http://iptc.org/std/Iptc4xmpExt/2008-02-29/}PersonName",
)


def find_person_names(photos: Collection[Photo]) -> set[str]:
    """Return the folded names that any of `photos` files under a people heading, or assigns to a face."""
    tagged_photos = [photo for photo in photos if photo.metadata.user_keywords]
    paths = {path for photo in tagged_photos for path in photo.metadata.user_keywords}
    keyword_names = {path[-1] for path in paths if PEOPLE_HEADINGS.intersection(map(fold_name, path[:-1]))}
    files = list_files(file.path for photo in tagged_photos for file in photo.files)
    region_names = {
        name for file in files.values() for packet in _read_packets(file) for name in _iterate_person_names(packet)
    }
    return set(map(fold_name, keyword_names | region_names))


def _read_packets(file: ListedFile) -> Iterator[XmpDocument]:
    """Yield the embedded and sidecar XMP of `file`. Read errors are ignored, because the scan reports them."""
    with suppress(GeotaggerError, OSError):
        if embedded := read_embedded_metadata(file.path).packet:
            yield embedded
    for sidecar in file.sidecars:
        with suppress(GeotaggerError, OSError):
            yield XmpDocument.parse(read_file_bytes(sidecar, MAX_XMP_BYTES))


def _iterate_person_names(packet: XmpDocument) -> Iterator[str]:
    for element in parse_xml(packet.to_bytes()).iter("{*}*"):
        yield from filter(None, map(element.get, _PERSON_PROPERTIES))
        if element.tag in _PERSON_PROPERTIES:
            yield from map(str, element.itertext())
