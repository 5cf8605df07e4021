"""Dispatching the embedding of metadata by file format."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from geotagger_desktop.export.metadata_writers import exif, heif, iptc, jpeg, png_webp
from geotagger_desktop.export.metadata_writers.blocks import Credit, EmbeddingError, MetadataBlocks
from geotagger_desktop.export.metadata_writers.xmp import build_full_packet, build_minimal_packet
from geotagger_desktop.metadata.containers import tiff
from geotagger_desktop.metadata.containers.blocks import RawMetadata
from geotagger_desktop.metadata.containers.formats import FileFormat
from geotagger_desktop.metadata.embedded import EmbeddedMetadata
from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.model.metadata import Metadata

CONTAINER_WRITERS: dict[FileFormat, Callable[[bytes, MetadataBlocks], bytes]] = {
    FileFormat.JPEG: jpeg.embed_jpeg,
    FileFormat.PNG: png_webp.embed_png,
    FileFormat.WEBP: png_webp.embed_webp,
    FileFormat.HEIF: heif.embed_heif,
}


@dataclass(frozen=True, slots=True)
class SourceFile:
    """The parsed blocks of an open file and its sidecars, with the `metadata` for its copy."""

    format: FileFormat
    blocks: RawMetadata
    embedded: EmbeddedMetadata
    sidecars: Sequence[XmpDocument]
    metadata: Metadata
    is_revealing_credit: Callable[[str], bool]
    """Returns True for a credit that names a private place."""

    def build_xmp(self, *, clean: bool) -> bytes:
        """Return the copy's XMP packet. With `clean`, it has only allowlisted properties."""
        if clean:
            return self._build_minimal_packet(clean=True).to_bytes()
        return build_full_packet(self.embedded, self.sidecars, self.metadata)

    def embed_metadata(self, read_content: Callable[[], bytes], *, clean: bool) -> bytes:
        """Return the file's content with the metadata embedded, or raise `EmbeddingError`."""
        if self.format not in CONTAINER_WRITERS:
            return self._amend_tiff(clean=clean)
        data, embed = read_content(), CONTAINER_WRITERS[self.format]
        if not clean:
            # If the blocks exceed a JPEG segment, fall back to a minimal packet and then to minimal blocks.
            for is_minimal in (False, True):
                with suppress(EmbeddingError):
                    packet = (
                        self._build_minimal_packet(clean=False).to_bytes()
                        if is_minimal
                        else self.build_xmp(clean=False)
                    )
                    return embed(data, MetadataBlocks(self._build_exif(), packet, self._build_iptc(), clean=False))
        return embed(data, self._build_minimal_blocks(clean=clean))

    def embed_into_converted(self, jpeg_data: bytes, *, clean: bool) -> bytes:
        """Return `jpeg_data`, which was rendered from this file, with minimal metadata embedded."""
        return jpeg.embed_jpeg(jpeg_data, self._build_minimal_blocks(clean=clean, converted=True))

    def _build_minimal_packet(self, *, clean: bool) -> XmpDocument:
        return build_minimal_packet(self.embedded, self.sidecars, self.metadata, self.is_revealing_credit, clean=clean)

    def _build_minimal_blocks(self, *, clean: bool, converted: bool = False) -> MetadataBlocks:
        packet = self._build_minimal_packet(clean=clean)
        credit = Credit(packet.get_items(names.CREATOR), packet.get_text(names.RIGHTS))
        exif_block = exif.build_exif(self.blocks.exif, self.metadata, credit, converted=converted)
        iptc_block = iptc.build_iptc(b"" if clean else self.blocks.iptc, self.embedded.metadata, self.metadata, credit)
        return MetadataBlocks(exif_block, packet.to_bytes(), iptc_block, clean)

    def _build_exif(self) -> bytes:
        if self.blocks.exif and exif.can_amend(self.blocks.exif):
            return exif.amend_exif(self.blocks.exif, self.embedded.metadata, self.metadata)
        return exif.build_exif(self.blocks.exif, self.metadata, Credit.from_metadata(self.metadata))

    def _build_iptc(self) -> bytes:
        return iptc.build_iptc(
            self.blocks.iptc, self.embedded.metadata, self.metadata, Credit.from_metadata(self.metadata)
        )

    def _amend_tiff(self, *, clean: bool) -> bytes:
        """Return a TIFF or DNG with amended IFDs, since Lightroom ignores their sidecars. Other RAW formats raise."""
        ifds = self.blocks.exif
        is_dng = self.format is FileFormat.TIFF_RAW and ifds and tiff.DNG_VERSION_TAG in ifds.image.entries
        if clean or not ifds or not (self.format is FileFormat.TIFF or is_dng) or not exif.can_amend(ifds):
            raise EmbeddingError
        blocks = {
            tiff.XMP_TAG: (tiff.BYTE, self.build_xmp(clean=False)),
            tiff.IPTC_TAG: (tiff.UNDEFINED, self._build_iptc()),
        }
        fields = {
            tag: tiff.TiffField(field_type, len(value), value) if value else None
            for tag, (field_type, value) in blocks.items()
        }
        return exif.amend_exif(ifds, self.embedded.metadata, self.metadata, fields | {tiff.PHOTOSHOP_TAG: None})
