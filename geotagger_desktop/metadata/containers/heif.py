"""Parses the item tables of HEIC and AVIF files, which locate the EXIF block and the XMP packets."""

import struct
from typing import Any, NamedTuple

from geotagger_desktop.metadata.containers.blocks import RawMetadata
from geotagger_desktop.metadata.containers.boxes import Box, index_boxes, iter_boxes, list_child_boxes, read_box_payload
from geotagger_desktop.metadata.containers.byte_source import (
    MAX_ELEMENT_COUNT,
    ByteSource,
    create_element_limit_error,
    read_uint,
)
from geotagger_desktop.metadata.containers.tiff import read_exif
from geotagger_desktop.metadata.errors import TruncatedFileError
from geotagger_desktop.model.errors import FileFormatError

XMP_CONTENT_TYPE = b"application/rdf+xml"
FILE_OFFSET_METHOD, IDAT_OFFSET_METHOD = 0, 1
_MAX_METADATA_ITEMS = 16
_MAX_BUFFERED_BYTES = 100_000  # Smaller item tables are read whole, because bytes slice faster than a file.


class HeifItem(NamedTuple):
    type: bytes
    description: bytes
    """The item name and, for a `mime` item, its content type and encoding."""
    entry: Box

    @property
    def is_xmp(self) -> bool:
        return self.type == b"mime" and XMP_CONTENT_TYPE in self.description


class ItemExtents(NamedTuple):
    """The construction method of an item and its (start, end) byte ranges."""

    method: int
    spans: list[tuple[int, int]]


class ItemReference(NamedTuple):
    type: bytes
    source: int
    targets: list[int]


class _StructReader:
    def __init__(self, data: bytes) -> None:
        self._data, self._offset = data, 0

    def unpack_values(self, struct_format: str) -> tuple[Any, ...]:
        try:
            values = struct.unpack_from(struct_format, self._data, self._offset)
        except struct.error:
            raise FileFormatError("HEIF file", "an item table is truncated") from None
        self._offset += struct.calcsize(struct_format)
        return values


class HeifContainer:
    """The parsed `meta` box of a HEIF file."""

    def __init__(self, data: ByteSource) -> None:
        self.data = data
        self.top_level_boxes = index_boxes(iter_boxes(data))
        self.meta_boxes = index_boxes(list_child_boxes(data, self.top_level_boxes.get(b"meta")))
        if not self.meta_boxes.keys() >= {b"iinf", b"iloc"}:
            raise FileFormatError("HEIF file", "the iinf or iloc box is missing")
        self.primary_item_id = int.from_bytes(read_box_payload(data, self.meta_boxes.get(b"pitm"))[4:])
        self.items = self._parse_items(self.meta_boxes[b"iinf"])
        self.extents = self._parse_extents(_StructReader(read_box_payload(data, self.meta_boxes[b"iloc"])))
        self.references = self._parse_references(self.meta_boxes[b"iref"]) if b"iref" in self.meta_boxes else []

    @property
    def has_transform(self) -> bool:
        """True if the container specifies a rotation or mirroring."""
        return not self.index_property_boxes().keys().isdisjoint((b"irot", b"imir"))

    @property
    def color_primaries(self) -> int:
        """The H.273 color primaries code, or 0 if it is not stated."""
        color_box = read_box_payload(self.data, self.index_property_boxes().get(b"colr"))
        return read_uint(color_box, 4, 2) if color_box.startswith(b"nclx") else 0

    def read_item(self, item_id: int) -> bytes:
        method, spans = self.extents.get(item_id, (FILE_OFFSET_METHOD, []))
        base = self.meta_boxes[b"idat"].start if method == IDAT_OFFSET_METHOD and b"idat" in self.meta_boxes else 0
        if sum(end - start for start, end in spans) > len(self.data):
            raise TruncatedFileError
        return b"".join(self.data[base + start : base + end] for start, end in spans)

    def describes_primary_item(self, item_id: int) -> bool:
        """Return False if `item_id` describes only auxiliary images, such as depth or gain maps."""
        target_lists = [
            reference.targets
            for reference in self.references
            if reference.type == b"cdsc" and reference.source == item_id
        ]
        return not target_lists or any(self.primary_item_id in targets for targets in target_lists)

    def list_primary_properties(self) -> list[Box]:
        """Return the property boxes that `ipma` associates with the primary item."""
        tables = index_boxes(list_child_boxes(self.data, self.meta_boxes.get(b"iprp")))
        properties = list_child_boxes(self.data, tables.get(b"ipco"))
        table = read_box_payload(self.data, tables.get(b"ipma"))
        id_size, index_size = 4 if read_uint(table, 0, 1) else 2, 1 + read_uint(table, 3, 1) % 2
        offset = 8
        for _ in range(min(read_uint(table, 4, 4), MAX_ELEMENT_COUNT)):
            start = offset + id_size + 1
            item_id, offset = read_uint(table, offset, id_size), start + read_uint(table, start - 1, 1) * index_size
            if item_id == self.primary_item_id:
                mask = (1 << 8 * index_size - 1) - 1  # The highest bit marks an essential property.
                indexes = (read_uint(table, entry, index_size) & mask for entry in range(start, offset, index_size))
                return [properties[index - 1] for index in indexes if 0 < index <= len(properties)]
            if offset >= len(table):
                break
        return []

    def index_property_boxes(self) -> dict[bytes, Box]:
        return index_boxes(
            list_child_boxes(
                self.data, index_boxes(list_child_boxes(self.data, self.meta_boxes.get(b"iprp"))).get(b"ipco")
            )
        )

    def _parse_items(self, table: Box) -> dict[int, HeifItem]:
        items, source = {}, self.data[0 : table.end] if table.end < _MAX_BUFFERED_BYTES else self.data
        for entry in iter_boxes(source, table.start + (8 if read_uint(source, table.start, 1) else 6), table.end):
            body = source[entry.start : entry.end]
            id_end = 8 if body[:1] > b"\2" else 6
            items[int.from_bytes(body[4:id_end])] = HeifItem(body[id_end + 2 : id_end + 6], body[id_end + 6 :], entry)
        return items

    def _parse_extents(self, reader: _StructReader) -> dict[int, ItemExtents]:
        version, sizes = reader.unpack_values(">B3xH")
        offset_size, length_size, base_size, index_size = (sizes >> shift & 15 for shift in (12, 8, 4, 0))
        id_code = "I" if version == 2 else "H"
        # These integers have a file-defined width that may be 0, so they are unpacked as bytes.
        item_format = f">{id_code}{2 if version else 0}s2x{base_size}sH"
        extent_format = f">{index_size if version else 0}x{offset_size}s{length_size}s"
        extents, extent_count = {}, 0
        for _ in range(*reader.unpack_values(">" + id_code)):
            item_id, method, base, count = reader.unpack_values(item_format)
            if (extent_count := extent_count + max(count, 1)) > MAX_ELEMENT_COUNT:
                raise create_element_limit_error()
            spans = []
            for _ in range(count):
                offset, length = map(int.from_bytes, reader.unpack_values(extent_format))
                start = int.from_bytes(base) + offset
                spans.append((start, start + length if length else len(self.data)))
            extents[item_id] = ItemExtents(int.from_bytes(method) & 15, spans)
        return extents

    def _parse_references(self, table: Box) -> list[ItemReference]:
        id_code = "I" if read_uint(self.data, table.start, 1) else "H"
        references = []
        for entry in iter_boxes(self.data, table.start + 4, table.end):
            reader = _StructReader(read_box_payload(self.data, entry))
            source, count = reader.unpack_values(f">{id_code}H")
            references.append(ItemReference(entry.name, source, list(reader.unpack_values(f">{count}{id_code}"))))
        return references


def extract_tiff_block(exif_item: bytes) -> bytes:
    """Return the TIFF data of an EXIF item. Some writers omit or miscalculate the leading header offset."""
    starts = [offset for magic in (b"II*\0", b"MM\0*") if (offset := exif_item.find(magic, 0, 64)) >= 0]
    return exif_item[min(starts, default=4 + read_uint(exif_item, 0, 4)) :]


def read_heif(data: ByteSource) -> RawMetadata:
    heif, raw_metadata = HeifContainer(data), RawMetadata()
    metadata_item_ids = [item_id for item_id, item in heif.items.items() if item.type == b"Exif" or item.is_xmp][
        :_MAX_METADATA_ITEMS
    ]
    for item_id in sorted(metadata_item_ids, key=lambda item_id: not heif.describes_primary_item(item_id)):
        if heif.items[item_id].type == b"Exif":
            raw_metadata.exif = raw_metadata.exif or read_exif(extract_tiff_block(heif.read_item(item_id)))
        elif heif.describes_primary_item(item_id):
            packet = heif.read_item(item_id)
            raw_metadata.xmp.append(
                raw_metadata.decompress_block(packet) if b"deflate" in heif.items[item_id].description else packet
            )
    properties = index_boxes(heif.list_primary_properties())
    if extent := properties.get(b"ispe"):
        raw_metadata.pixel_size = read_uint(data, extent.start + 4, 4), read_uint(data, extent.start + 8, 4)
    if aperture := properties.get(b"clap"):  # An encoder pads odd sizes, and crops them again with two rationals.
        width, height = (
            read_uint(data, offset, 4) // (read_uint(data, offset + 4, 4) or 1)
            for offset in (aperture.start, aperture.start + 8)
        )
        raw_metadata.pixel_size = width, height
    if rotation := properties.get(b"irot"):
        raw_metadata.is_rotated = bool(read_uint(data, rotation.start, 1) % 2)
    return raw_metadata
