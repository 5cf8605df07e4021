"""The unparsed metadata blocks of a container."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from geotagger_desktop.metadata.containers.byte_source import MAX_BLOCK_BYTES
from geotagger_desktop.metadata.containers.tiff import ExifIfds
from geotagger_desktop.metadata.errors import TruncatedFileError, check_byte_count


@dataclass(slots=True)
class RawMetadata:
    exif: ExifIfds | None = None
    xmp: list[bytes] = field(default_factory=list)
    iptc: bytes = b""
    """IIM records, either plain or inside Photoshop image resources."""
    text_fields: dict[str, str] = field(default_factory=dict)
    """The container's own fields: "created", "created_utc", "dated", "offset", "position", "make", "model", "caption".
    """
    is_truncated: bool = False
    """True if the file is truncated, in which case only the blocks before the truncation are present."""
    pixel_size: tuple[int, int] | None = None
    """The stored (width, height), where the container states it."""
    is_rotated: bool | None = None
    """Whether the container turns the image by 90° or 270°. None leaves that to the EXIF orientation."""
    _decompressed_size: int = 0

    def decompress_block(self, compressed: bytes) -> bytes:
        """Return the zlib-decompressed data, or no bytes if it is corrupt.

        `MAX_BLOCK_BYTES` limits the total of all blocks.
        """
        try:
            content = zlib.decompressobj().decompress(compressed, MAX_BLOCK_BYTES - self._decompressed_size + 1)
        except zlib.error:
            return b""
        self._decompressed_size += len(content)
        check_byte_count("the decompressed metadata", self._decompressed_size, MAX_BLOCK_BYTES)
        return content

    def iter_until_truncated[T](self, elements: Iterable[T]) -> Iterator[T]:
        """Yield `elements`, setting `is_truncated` instead of raising TruncatedFileError."""
        try:
            yield from elements
        except TruncatedFileError:
            self.is_truncated = True
