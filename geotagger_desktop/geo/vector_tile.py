"""Decoding Mapbox Vector Tiles 2.1. The mapbox-vector-tile package is not used: installing it needs a compiler."""

import struct
from collections.abc import Iterator
from enum import IntEnum
from itertools import batched
from typing import Any, NamedTuple

import numpy as np

from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.errors import FileFormatError

DEFAULT_EXTENT = 4096
_MOVE_TO, _CLOSE_PATH = 1, 7
_FIXED_LENGTHS = {1: 8, 5: 4}
"""The byte count of each fixed-size protobuf wire type."""


class GeometryType(IntEnum):
    UNKNOWN = 0
    POINT = 1
    LINE = 2
    POLYGON = 3


class TileFeature(NamedTuple):
    layer: str
    geometry_type: GeometryType
    properties: dict[str, Any]
    parts: list[FloatArray]
    """Points, lines or closed rings, each of shape (n, 2). The tile is the unit square, with y downwards."""


def decode_vector_tile(content: bytes) -> list[TileFeature]:
    """Return the features of all layers. Raise `FileFormatError` if `content` is not a vector tile."""
    try:
        return [feature for number, layer in _read_fields(content) if number == 3 for feature in _decode_layer(layer)]
    except (LookupError, ValueError, TypeError, AttributeError, ArithmeticError, struct.error) as error:
        raise FileFormatError("vector tile", "its content is damaged") from error


def _decode_layer(content: bytes) -> Iterator[TileFeature]:
    fields = list(_read_fields(content))
    keys = [value.decode() for number, value in fields if number == 3]
    values = [_decode_value(*dict(_read_fields(value)).popitem()) for number, value in fields if number == 4]
    name, scale = dict(fields)[1].decode(), 1 / dict(fields).get(5, DEFAULT_EXTENT)
    for feature in (dict(_read_fields(value)) for number, value in fields if number == 2):
        tags = batched(_read_varints(feature.get(2, b"")), 2, strict=True)
        if parts := [np.array(part, float) * scale for part in _decode_geometry(_read_varints(feature.get(4, b"")))]:
            properties = {keys[key]: values[value] for key, value in tags}
            yield TileFeature(name, GeometryType(feature.get(3, 0)), properties, parts)


def _decode_value(number: int, value: Any) -> object:
    match number:
        case 1:
            return value.decode()
        case 2 | 3:
            return struct.unpack("<f" if number == 2 else "<d", value)[0]
        case 4:
            return value - (1 << 64) if value >> 63 else value
        case 6:
            return _decode_zigzag(value)
    return value


def _decode_geometry(integers: list[int]) -> list[list[tuple[int, int]]]:
    parts: list[list[tuple[int, int]]] = []
    index = x = y = 0
    while index < len(integers):
        count, command = divmod(integers[index], 8)
        index += 1
        if command == _CLOSE_PATH:
            parts[-1].append(parts[-1][0])
            continue
        for _ in range(count):
            x, y, index = x + _decode_zigzag(integers[index]), y + _decode_zigzag(integers[index + 1]), index + 2
            if command == _MOVE_TO:
                parts.append([])
            parts[-1].append((x, y))
    return parts


def _decode_zigzag(value: int) -> int:
    return (value >> 1) ^ -(value & 1)


def _read_fields(content: bytes) -> Iterator[tuple[int, Any]]:
    """Yield the number and the value, an integer or bytes, of each field of a protobuf message."""
    offset = 0
    while offset < len(content):
        key, offset = _read_varint(content, offset)
        number, wire_type = divmod(key, 8)
        if wire_type == 0:
            value, offset = _read_varint(content, offset)
            yield number, value
        else:
            length, offset = _read_varint(content, offset) if wire_type == 2 else (_FIXED_LENGTHS[wire_type], offset)
            if offset + length > len(content):
                raise ValueError(f"field {number} is truncated")
            yield number, content[offset : offset + length]
            offset += length


def _read_varint(content: bytes, offset: int) -> tuple[int, int]:
    """Return the value at `offset` and the offset after it."""
    value = 0
    for shift in range(0, 64, 7):
        byte, offset = content[offset], offset + 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value, offset
    raise ValueError("a varint has more than 10 bytes")


def _read_varints(content: bytes) -> list[int]:
    values, offset = [], 0
    while offset < len(content):
        value, offset = _read_varint(content, offset)
        values.append(value)
    return values
