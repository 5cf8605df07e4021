"""Parses ISO base media file format boxes, as used by HEIC, AVIF, CR3, MP4 and MOV."""

from collections.abc import Iterator
from typing import NamedTuple

from geotagger_desktop.metadata.containers.byte_source import (
    MAX_ELEMENT_COUNT,
    ByteSource,
    create_element_limit_error,
    read_uint,
)

XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")


class Box(NamedTuple):
    """A box. `offset` is the byte offset of its header; `start` and `end` delimit its payload."""

    name: bytes
    """The four-character code, or the 16-byte identifier of a `uuid` box."""
    offset: int
    start: int
    end: int


def iter_boxes(data: ByteSource, offset: int = 0, end: int | None = None) -> Iterator[Box]:
    """Yield the sibling boxes from `offset` to `end`. Iteration stops at invalid data, such as a vendor trailer."""
    end = len(data) if end is None else end
    for _ in range(MAX_ELEMENT_COUNT):
        if offset + 8 > end:
            return
        header, start = data[offset : offset + 8], offset + 8
        size, name = int.from_bytes(header[:4]), header[4:]
        if size == 1:
            size, start = read_uint(data, start, 8), start + 8
        if name == b"uuid":
            name, start = data[start : start + 16], start + 16
        box_end = min(offset + size, end) if size else end
        if box_end < start:
            return
        yield Box(name, offset, start, box_end)
        offset = box_end
    raise create_element_limit_error()


def list_child_boxes(data: ByteSource, parent: Box | None) -> list[Box]:
    if parent is None:
        return []
    # An ISO `meta` box starts with a version and flags; QuickTime's does not.
    has_version = parent.name == b"meta" and not read_uint(data, parent.start, 4)
    return list(iter_boxes(data, parent.start + 4 * has_version, parent.end))


def index_boxes(boxes: Iterator[Box] | list[Box]) -> dict[bytes, Box]:
    """Return the first box of each name, by name."""
    return {box.name: box for box in reversed(list(boxes))}


def read_box_payload(data: ByteSource, box: Box | None) -> bytes:
    return data[box.start : box.end] if box else b""
