"""Rendered JPEGs for galleries and KMZ files, whose only metadata is the photo's creators and copyright notice."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from geotagger_desktop.export.copies import read_credit
from geotagger_desktop.export.items import ExportItem
from geotagger_desktop.export.job import ExportJob
from geotagger_desktop.export.metadata_writers import exif, jpeg
from geotagger_desktop.export.metadata_writers.blocks import Credit, EmbeddingError, MetadataBlocks
from geotagger_desktop.export.rendering import RenderRequest, Rendition, render_jpegs
from geotagger_desktop.metadata.listing import list_files
from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.model.metadata import Metadata


class CreditedImages(NamedTuple):
    renditions: list[Rendition]
    credit: Credit


def render_credited_images(
    job: ExportJob, items: Sequence[ExportItem], sizes: tuple[int, ...]
) -> Iterator[tuple[ExportItem, CreditedImages]]:
    """Yield each item with one JPEG for each of `sizes`, the longest sides in pixels in descending order."""
    listed_files = list_files(item.photo.path for item in items)

    def render_item(item: ExportItem) -> CreditedImages:
        renditions = job.process_pool.call(render_jpegs, RenderRequest(item.photo.path, sizes))
        credit = read_credit(item, listed_files[item.photo.path])
        if credit.creators or credit.rights:
            with suppress(EmbeddingError):  # The credit exceeds a JPEG segment.
                blocks = _build_credit_blocks(credit)
                renditions = [
                    rendition._replace(jpeg=jpeg.embed_jpeg(rendition.jpeg, blocks)) for rendition in renditions
                ]
        return CreditedImages(renditions, credit)

    return job.map_items(items, render_item)


def _build_credit_blocks(credit: Credit) -> MetadataBlocks:
    packet = XmpDocument.create_empty()
    if credit.creators:
        packet.add_items(names.CREATOR, "Seq", credit.creators)
    if credit.rights:
        packet.set_default_language(names.RIGHTS, credit.rights)
    return MetadataBlocks(exif.build_exif(None, Metadata(), credit), packet.to_bytes(), b"", clean=True)
