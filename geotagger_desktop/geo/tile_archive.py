"""Reading a PMTiles archive of vector tiles in the Protomaps schema, from a file or by range requests."""

import json
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple, Self

from pmtiles import tile as pmtiles

from geotagger_desktop.model.errors import FileFormatError, LimitExceededError
from geotagger_desktop.model.location import Bounds

HEADER_BYTES = 127
MAX_SECTION_BYTES = 16 << 20
"""The limit on one tile, one directory or the metadata, both compressed and decompressed."""
MAX_DIRECTORY_DEPTH = 4
FORMAT_NAME = "PMTiles archive"
REQUIRED_LAYERS = frozenset({"earth", "roads"})


class ByteRange(NamedTuple):
    offset: int
    length: int


class TileArchive:
    """Raises `FileFormatError` for an archive that is damaged, truncated or of another kind."""

    def __init__(self, read_range: Callable[[ByteRange], bytes]) -> None:
        self._read_range = read_range
        self._load_directory = lru_cache(32)(self._read_directory)
        with _translate_errors("it does not start with a version 3 header"):
            self.header: dict[str, Any] = pmtiles.deserialize_header(self._read(ByteRange(0, HEADER_BYTES)))
        if self.header["tile_type"] != pmtiles.TileType.MVT:
            raise FileFormatError(FORMAT_NAME, f"it has {self.header['tile_type'].name} tiles, not vector tiles")
        if {self.header["internal_compression"], self.header["tile_compression"]} != {pmtiles.Compression.GZIP}:
            raise FileFormatError(FORMAT_NAME, "only gzip compression is supported")
        with _translate_errors("its metadata is damaged"):
            self.metadata: dict[str, Any] = json.loads(_decompress(self._read(self._get_section("metadata"))))
            layer_names = {layer["id"] for layer in self.metadata.get("vector_layers", ())}
        if not layer_names >= REQUIRED_LAYERS:
            raise FileFormatError(FORMAT_NAME, "its layers are not those of the Protomaps basemap")
        self._load_directory(self._get_section("root"))

    @classmethod
    def from_file(cls, path: Path) -> Self:
        """Open the archive at `path`. The file is not held open, so it can be deleted on every platform."""
        archive = cls(partial(_read_file_range, path))
        if path.stat().st_size < sum(archive._get_section("tile_data")):
            raise FileFormatError(FORMAT_NAME, "it is truncated")
        return archive

    @property
    def max_zoom(self) -> int:
        return int(self.header["max_zoom"])

    @property
    def bounds(self) -> Bounds:
        return Bounds(*(self.header[f"{edge}_e7"] / 1e7 for edge in ("min_lat", "min_lon", "max_lat", "max_lon")))

    def find_tile(self, tile_id: int) -> ByteRange | None:
        """Return the range of a compressed tile, or None if the archive lacks it."""
        directory_range = self._get_section("root")
        for _ in range(MAX_DIRECTORY_DEPTH):
            if not (entry := pmtiles.find_tile(self._load_directory(directory_range), tile_id)):
                return None
            if entry.run_length:
                return _check_length(ByteRange(self.header["tile_data_offset"] + entry.offset, entry.length))
            directory_range = ByteRange(self.header["leaf_directory_offset"] + entry.offset, entry.length)
        raise LimitExceededError("the nesting of the archive's directories", MAX_DIRECTORY_DEPTH, "levels")

    def read_tile(self, zoom: int, x: int, y: int) -> bytes | None:
        """Return a decompressed tile, or None if the archive lacks it."""
        tile_range = self.find_tile(pmtiles.zxy_to_tileid(zoom, x, y))
        with _translate_errors(f"tile {zoom}/{x}/{y} is damaged"):
            return _decompress(self._read(tile_range)) if tile_range else None

    def _get_section(self, name: str) -> ByteRange:
        return ByteRange(self.header[f"{name}_offset"], self.header[f"{name}_length"])

    def _read(self, byte_range: ByteRange) -> bytes:
        if len(content := self._read_range(_check_length(byte_range))) != byte_range.length:
            raise FileFormatError(FORMAT_NAME, "it is truncated")
        return content

    def _read_directory(self, byte_range: ByteRange) -> list[pmtiles.Entry]:
        with _translate_errors("a directory is damaged"):
            _decompress(content := self._read(byte_range))  # The library has no size limit.
            entries: list[pmtiles.Entry] = pmtiles.deserialize_directory(content)
        return entries


def _check_length(byte_range: ByteRange) -> ByteRange:
    if not 0 < byte_range.length <= MAX_SECTION_BYTES or not 0 <= byte_range.offset < 1 << 60:
        raise FileFormatError(FORMAT_NAME, f"a section has {byte_range.length:,} bytes at {byte_range.offset:,}")
    return byte_range


def _read_file_range(path: Path, byte_range: ByteRange) -> bytes:
    with path.open("rb") as file:
        file.seek(byte_range.offset)
        return file.read(byte_range.length)


def _decompress(content: bytes) -> bytes:
    decompressor = zlib.decompressobj(wbits=31)
    result = decompressor.decompress(content, MAX_SECTION_BYTES)
    if not decompressor.eof or decompressor.unused_data:
        raise ValueError(f"content is not one gzip member of at most {MAX_SECTION_BYTES} bytes")
    return result


@contextmanager
def _translate_errors(problem: str) -> Iterator[None]:
    try:
        yield
    except (
        *(pmtiles.MagicNumberNotFound, pmtiles.SpecVersionUnsupported, zlib.error),
        *(ValueError, EOFError, LookupError, TypeError, AttributeError, RecursionError),
    ) as error:
        raise FileFormatError(FORMAT_NAME, problem) from error
