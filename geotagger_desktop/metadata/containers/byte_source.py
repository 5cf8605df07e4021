"""Buffered random access to a file, with size limits."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path

from geotagger_desktop.metadata.errors import (
    check_byte_count,
)
from geotagger_desktop.model.errors import LimitExceededError

MAX_BLOCK_BYTES = 64_000_000
MAX_ELEMENT_COUNT = 200_000
"""The maximum number of sibling segments, chunks or boxes."""
_BUFFER_BYTES = 32_768


class FileSlice:
    """A byte range of an open file that supports slicing with non-negative offsets."""

    __slots__ = ("_buffer", "_buffer_offset", "_file", "_size", "_start")

    def __init__(self, file: FileIO, start: int, size: int) -> None:
        self._file, self._start, self._size = file, start, size
        self._buffer, self._buffer_offset = b"", 0

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, byte_range: slice[int, int, None]) -> bytes:
        start, stop = byte_range.start, min(byte_range.stop, self._size)
        if start >= stop:
            return b""
        if start < self._buffer_offset or stop > self._buffer_offset + len(self._buffer):
            check_byte_count("a metadata block", stop - start, MAX_BLOCK_BYTES)
            self._file.seek(self._start + start)
            self._buffer, self._buffer_offset = self._file.read(max(stop - start, _BUFFER_BYTES)), start
        return self._buffer[start - self._buffer_offset : stop - self._buffer_offset]

    def read_all(self) -> bytes:
        """Return the whole range. Unlike slicing, this is not limited to `MAX_BLOCK_BYTES`."""
        self._file.seek(self._start)
        return self._file.readall()[: self._size]

    def create_subslice(self, start: int, stop: int) -> FileSlice:
        return FileSlice(self._file, self._start + start, max(0, min(stop, self._size) - start))


type ByteSource = bytes | FileSlice


def slice_source(data: ByteSource, start: int, stop: int) -> ByteSource:
    return data[start:stop] if isinstance(data, bytes) else data.create_subslice(start, stop)


def read_uint(data: ByteSource, offset: int, size: int) -> int:
    """Return the big-endian unsigned integer of `size` bytes at `offset`, or 0 past the end of `data`."""
    return int.from_bytes(data[offset : offset + size])


def create_element_limit_error() -> LimitExceededError:
    return LimitExceededError("the container", MAX_ELEMENT_COUNT, "elements")


@contextmanager
def open_file_slice(path: Path) -> Iterator[FileSlice]:
    """Open the regular file at `path` for slicing. Raise OSError for any other file type."""
    # Without O_NONBLOCK, opening a FIFO would block indefinitely.
    with FileIO(path, opener=lambda name, flags: os.open(name, flags | getattr(os, "O_NONBLOCK", 0))) as file:
        stat_result = os.fstat(file.fileno())
        if not stat.S_ISREG(stat_result.st_mode):
            raise OSError(errno.EINVAL, "not a regular file")
        yield FileSlice(file, 0, stat_result.st_size)


def read_file_bytes(path: Path, max_bytes: int) -> bytes:
    """Return the content of the regular file at `path`. Raise LimitExceededError past `max_bytes`."""
    with open_file_slice(path) as data:
        check_byte_count("the file", len(data), max_bytes)
        return data.read_all()
