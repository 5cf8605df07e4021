"""Parses and serializes TIFF image file directories (IFDs), as used by EXIF, TIFF and most RAW formats."""

import struct
from collections.abc import Mapping
from typing import NamedTuple

from geotagger_desktop.metadata.containers.byte_source import ByteSource

BYTE, ASCII, SHORT, LONG, RATIONAL, UNDEFINED = 1, 2, 3, 4, 5, 7
EXIF_POINTER, GPS_POINTER = 0x8769, 0x8825
XMP_TAG, IPTC_TAG, PHOTOSHOP_TAG = 0x02BC, 0x83BB, 0x8649
DNG_VERSION_TAG = 0xC612
EXIF_PREFIX = b"Exif\0\0"

_TYPE_SIZES = {
    1: 1,
    2: 1,
    3: 2,
    4: 4,
    5: 8,
    6: 1,
    7: 1,
    8: 2,
    9: 4,
    10: 8,
    11: 4,
    12: 8,
    13: 4,
    16: 8,
    17: 8,
    18: 8,
    129: 1,
}
_INTEGER_FORMATS = {1: "B", 3: "H", 4: "I", 9: "I", 13: "I", 16: "Q", 18: "Q"}
_RATIONAL_FORMATS = {5: "II", 10: "ii"}
_BYTE_ORDERS = {b"II": "<", b"MM": ">"}
_MAX_ENTRIES = 4096
_MAX_NUMBER_COUNT = 16


class TiffField(NamedTuple):
    type: int
    length: int
    """The number of values, not of bytes."""
    value: bytes


class Ifd:
    """An image file directory. Entries are parsed on construction; their values are read on demand."""

    __slots__ = ("byte_order", "data", "end", "entries", "is_bigtiff", "offset")

    def __init__(self, data: ByteSource, byte_order: str, offset: int, *, is_bigtiff: bool = False) -> None:
        self.data, self.byte_order, self.offset, self.is_bigtiff = data, byte_order, offset, is_bigtiff
        count_size, entry_size, entry_format = (8, 20, "HHQQ") if is_bigtiff else (2, 12, "HHII")
        entry_count = min(self._read_uint(offset, count_size), _MAX_ENTRIES) if offset else 0
        table = data[offset + count_size : offset + count_size + entry_count * entry_size]
        self.end = offset + count_size + entry_count * entry_size
        rows = struct.iter_unpack(byte_order + entry_format, table[: len(table) // entry_size * entry_size])
        self.entries: dict[int, tuple[int, ...]] = {row[0]: row for row in rows}

    def get_value_range(self, tag: int) -> tuple[int, int]:
        """Return the (start, end) byte offsets of the value of `tag`, or (0, 0) if it is stored inline."""
        _, field_type, length, offset = self.entries[tag]
        size = _TYPE_SIZES.get(field_type, 0) * length
        return (offset, offset + size) if size > (8 if self.is_bigtiff else 4) else (0, 0)

    def read_field(self, tag: int) -> TiffField | None:
        """Return the field of `tag`, or None if it is absent or out of bounds."""
        if not (row := self.entries.get(tag)):
            return None
        _, field_type, length, offset = row
        size = _TYPE_SIZES.get(field_type, 0) * length
        if size <= (8 if self.is_bigtiff else 4):
            return (
                TiffField(field_type, length, struct.pack(self.byte_order + "IQ"[self.is_bigtiff], offset)[:size])
                if size
                else None
            )
        return (
            TiffField(field_type, length, self.data[offset : offset + size])
            if offset + size <= len(self.data)
            else None
        )

    def read_bytes(self, tag: int) -> bytes:
        return field.value if (field := self.read_field(tag)) else b""

    def read_integers(self, tag: int) -> tuple[int, ...]:
        field = self.read_field(tag)
        if not field or field.type not in _INTEGER_FORMATS:
            return ()
        return struct.unpack(f"{self.byte_order}{field.length}{_INTEGER_FORMATS[field.type]}", field.value)

    def read_number(self, tag: int, index: int = 0) -> float | None:
        """Return value `index` of a rational or integer field, or None if it is absent or has the denominator 0."""
        if not (row := self.entries.get(tag)) or not index < row[2] <= _MAX_NUMBER_COUNT:
            return None
        if row[1] not in _RATIONAL_FORMATS:
            return next(iter(self.read_integers(tag)[index:]), None)
        if len(value := self.read_bytes(tag)[8 * index : 8 * index + 8]) < 8:
            return None
        numerator, denominator = struct.unpack(self.byte_order + _RATIONAL_FORMATS[row[1]], value)
        return numerator / denominator if denominator else None

    def read_sub_ifd(self, tag: int) -> Ifd:
        """Return the IFD that `tag` points to, which is empty if `tag` is absent."""
        return Ifd(self.data, self.byte_order, next(iter(self.read_integers(tag)), 0), is_bigtiff=self.is_bigtiff)

    @property
    def next_ifd_offset(self) -> int:
        return self._read_uint(self.end, 8 if self.is_bigtiff else 4)

    def _read_uint(self, offset: int, size: int) -> int:
        return int.from_bytes(self.data[offset : offset + size], "little" if self.byte_order == "<" else "big")


class ExifIfds(NamedTuple):
    image: Ifd
    photo: Ifd
    gps: Ifd


def read_first_ifd(data: ByteSource) -> Ifd | None:
    """Return IFD0, or None without a TIFF header. Any magic number is accepted, since RAW formats vary it."""
    header = data[0:16]
    byte_order = _BYTE_ORDERS.get(header[:2])
    if not byte_order or len(header) < 8:
        return None
    version, offset = struct.unpack_from(byte_order + "HI", header, 2)
    if version == 43 and len(header) == 16:
        return Ifd(data, byte_order, struct.unpack_from(byte_order + "Q", header, 8)[0], is_bigtiff=True)
    return Ifd(data, byte_order, offset)


def read_exif(data: ByteSource) -> ExifIfds | None:
    image = read_first_ifd(data.removeprefix(EXIF_PREFIX) if isinstance(data, bytes) else data)
    if not image:
        return None
    photo = image.read_sub_ifd(EXIF_POINTER)
    return ExifIfds(image, photo, (photo if GPS_POINTER in photo.entries else image).read_sub_ifd(GPS_POINTER))


def pack_header(byte_order: str, first_ifd_offset: int = 8) -> bytes:
    return (b"II" if byte_order == "<" else b"MM") + struct.pack(byte_order + "HI", 42, first_ifd_offset)


def pack_ifd(byte_order: str, fields: Mapping[int, TiffField], offset: int, next_ifd_offset: int = 0) -> bytes:
    """Serialize `fields` as an IFD followed by its values, to be stored at the even byte `offset`."""
    table, values = [struct.pack(byte_order + "H", len(fields))], []
    value_offset = offset + 6 + 12 * len(fields)
    for tag, (field_type, length, value) in sorted(fields.items()):
        if len(value) <= 4:
            table.append(struct.pack(byte_order + "HHI4s", tag, field_type, length, value))
        else:
            table.append(struct.pack(byte_order + "HHII", tag, field_type, length, value_offset))
            values.append(value + b"\0" * (len(value) % 2))
            value_offset += len(values[-1])
    return b"".join((*table, struct.pack(byte_order + "I", next_ifd_offset), *values))
