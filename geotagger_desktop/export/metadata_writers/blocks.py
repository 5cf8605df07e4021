"""The serialized metadata that a container writer embeds."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from geotagger_desktop.model.metadata import Metadata, split_creators


class Credit(NamedTuple):
    creators: Sequence[str] = ()
    rights: str | None = None

    @classmethod
    def from_metadata(cls, metadata: Metadata) -> Self:
        return cls(split_creators(metadata.creator), metadata.copyright)


EMPTY_CREDIT = Credit()


class MetadataBlocks(NamedTuple):
    exif: bytes
    xmp: bytes
    iptc: bytes
    clean: bool
    """Whether everything except the pixels and their color profile is removed from the file."""


class EmbeddingError(Exception):
    """The container cannot be rewritten, or the blocks exceed its size limits."""
