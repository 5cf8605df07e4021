"""Embedding metadata into HEIC and AVIF. The file is rebuilt from its items, which drops unreferenced bytes."""

import struct
from collections.abc import Mapping

from geotagger_desktop.export.metadata_writers.blocks import EmbeddingError, MetadataBlocks
from geotagger_desktop.metadata.containers.boxes import read_box_payload
from geotagger_desktop.metadata.containers.heif import (
    FILE_OFFSET_METHOD,
    IDAT_OFFSET_METHOD,
    XMP_CONTENT_TYPE,
    HeifContainer,
    ItemReference,
)
from geotagger_desktop.metadata.containers.tiff import EXIF_PREFIX
from geotagger_desktop.metadata.xmp.document import XmpDocument

_IMAGE_ITEM_TYPES = {b"hvc1", b"av01", b"grid", b"iden", b"iovl", b"tmap"}
_COPIED_BOX_TYPES = (b"hdlr", b"dinf", b"pitm", b"iprp", b"grpl")  # The handler must come first.
_MAX_ITEM_ID = 0xFFFF - 2


def embed_heif(data: bytes, blocks: MetadataBlocks) -> bytes:
    """Return the file `data` with its EXIF and XMP items replaced by `blocks`, or raise `EmbeddingError`."""
    heif = HeifContainer(data)
    _check_supported(heif, clean=blocks.clean)
    entries = {item_id: data[item.entry.offset : item.entry.end] for item_id, item in heif.items.items()}
    bodies = {item_id: heif.read_item(item_id) for item_id in heif.items}
    for item_id, item in heif.items.items():
        if (item.type == b"Exif" or item.is_xmp) and heif.describes_primary_item(item_id):
            del entries[item_id], bodies[item_id]
        elif blocks.clean and item.type not in _IMAGE_ITEM_TYPES:
            # Properties and groups may refer to it, so it is kept as an empty item.
            entries[item_id], bodies[item_id] = _pack_xmp_item_info(item_id), XmpDocument.create_empty().to_bytes()
    exif_id = max(heif.items) + 1
    entries |= {exif_id: _pack_item_info(exif_id, b"Exif\0"), exif_id + 1: _pack_xmp_item_info(exif_id + 1)}
    bodies |= {exif_id: struct.pack(">I", len(EXIF_PREFIX)) + EXIF_PREFIX + blocks.exif, exif_id + 1: blocks.xmp}
    references = [reference for reference in heif.references if reference.source in entries]
    references += [ItemReference(b"cdsc", item_id, [heif.primary_item_id]) for item_id in (exif_id, exif_id + 1)]

    idat_bodies = {
        item_id: bodies.pop(item_id)
        for item_id, extent in heif.extents.items()
        if extent.method == IDAT_OFFSET_METHOD and item_id in bodies
    }
    copied_boxes = [
        data[box.offset : box.end] for box_type in _COPIED_BOX_TYPES if (box := heif.meta_boxes.get(box_type))
    ]
    tables = b"".join(copied_boxes) + _pack_box(b"iinf", struct.pack(">IH", 0, len(entries)), *entries.values())
    tables += _pack_box(b"iref", bytes(4), *map(_pack_reference, references))
    if any(idat_bodies.values()):  # libavif rejects an empty idat box.
        tables += _pack_box(b"idat", *idat_bodies.values())

    def pack_header(data_offset: int) -> bytes:
        location_rows = _pack_locations(idat_bodies, IDAT_OFFSET_METHOD, 0) + _pack_locations(
            bodies, FILE_OFFSET_METHOD, data_offset
        )
        locations = _pack_box(b"iloc", struct.pack(">IHH", 1 << 24, 0x4400, len(entries)), location_rows)
        return _pack_box(b"ftyp", read_box_payload(data, heif.top_level_boxes[b"ftyp"])) + _pack_box(
            b"meta", bytes(4), tables, locations
        )

    motion_box = heif.top_level_boxes.get(b"mpvd")
    motion_data = data[motion_box.offset :] if motion_box and not blocks.clean else b""
    return pack_header(len(pack_header(0)) + 8) + _pack_box(b"mdat", *bodies.values()) + motion_data


def _check_supported(heif: HeifContainer, *, clean: bool) -> None:
    """Raise `EmbeddingError` if `heif` cannot be rebuilt, or cannot be cleaned.

    The tracks of a sequence use absolute offsets, and a description or an unknown item may contain any text.
    """
    has_unknown_items = any(
        item.type not in (*_IMAGE_ITEM_TYPES, b"Exif", b"mime", b"uri ") for item in heif.items.values()
    )
    if (
        b"moov" in heif.top_level_boxes
        or heif.primary_item_id not in heif.items
        or max([*heif.items, *(target for reference in heif.references for target in reference.targets)]) > _MAX_ITEM_ID
        or any(extent.method not in (FILE_OFFSET_METHOD, IDAT_OFFSET_METHOD) for extent in heif.extents.values())
        or (clean and (has_unknown_items or b"udes" in heif.index_property_boxes()))
    ):
        raise EmbeddingError


def _pack_locations(bodies: Mapping[int, bytes], method: int, offset: int) -> bytes:
    rows = []
    for item_id, body in bodies.items():
        extent = struct.pack(">HII", 1, offset, len(body)) if body else bytes(2)
        rows.append(struct.pack(">HHH", item_id, method, 0) + extent)
        offset += len(body)
    return b"".join(rows)


def _pack_item_info(item_id: int, description: bytes) -> bytes:
    version_2_hidden = 2 << 24 | 1
    return _pack_box(b"infe", struct.pack(">IHH", version_2_hidden, item_id, 0), description)


def _pack_xmp_item_info(item_id: int) -> bytes:
    return _pack_item_info(item_id, b"mime\0" + XMP_CONTENT_TYPE + b"\0")


def _pack_reference(reference: ItemReference) -> bytes:
    count = len(reference.targets)
    return _pack_box(reference.type, struct.pack(f">HH{count}H", reference.source, count, *reference.targets))


def _pack_box(box_type: bytes, *payloads: bytes) -> bytes:
    return b"".join((struct.pack(">I", 8 + sum(map(len, payloads))), box_type, *payloads))
