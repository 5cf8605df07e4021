"""Building the exported copies of a photo's files, with current metadata embedded and private metadata removed."""

import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, timezone
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from geotagger_desktop.export.items import ExportItem
from geotagger_desktop.export.job import ExportJob
from geotagger_desktop.export.metadata_writers.blocks import Credit, EmbeddingError
from geotagger_desktop.export.metadata_writers.exif import has_gps_position
from geotagger_desktop.export.metadata_writers.source_file import SourceFile
from geotagger_desktop.export.rendering import RemuxRequest, RenderRequest, remux_video, render_jpegs
from geotagger_desktop.metadata.clip_metadata import add_clip_metadata
from geotagger_desktop.metadata.containers.byte_source import open_file_slice
from geotagger_desktop.metadata.containers.formats import detect_format, read_raw_metadata
from geotagger_desktop.metadata.embedded import parse_raw_metadata
from geotagger_desktop.metadata.legacy_sidecars import infer_missing_baseline
from geotagger_desktop.metadata.listed_file import ListedFile
from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.model.coordinate_precision import is_same_point
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.errors import FileFailure, GeotaggerError
from geotagger_desktop.model.export import MAX_SIZE_RANGE
from geotagger_desktop.model.location import LocationOrigin
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.model.photo import MediaKind

_SAME_FIX_TOLERANCE_KM = 0.1
"""A Live Photo's clip stores the position of its still with fewer digits, or a slightly earlier fix."""


class ExportedFile(NamedTuple):
    suffix: str
    content: bytes | Path
    """The bytes, or the path of a file to copy."""
    sidecar: bytes | None = None


def build_copies(item: ExportItem, job: ExportJob, listed_files: Mapping[Path, ListedFile]) -> list[ExportedFile]:
    """Return the copies of the files of `item`. An error in a secondary file is reported, and that file is omitted."""
    copies: list[ExportedFile] = []
    for file in item.photo.files:
        try:
            with _open_source(item, listed_files[file.path]) as source:
                if source.format.kind is MediaKind.VIDEO:
                    copies.append(_copy_video(item, file.path, source, job))
                else:
                    copies += _copy_still(item, file.path, source, job, is_secondary=bool(copies))
        except GeotaggerError as error:
            if not copies:
                raise
            job.report.failures.append(FileFailure(file.path, f"left out: {error}"))
    return copies


def read_credit(item: ExportItem, file: ListedFile) -> Credit:
    """Return the creators and copyright notice of `file`, without any that name a private place."""
    with _open_source(item, file) as source:
        packet = XmpDocument.parse(source.build_xmp(clean=True))
    return Credit(packet.get_items(names.CREATOR), packet.get_text(names.RIGHTS))


def strip_video_metadata(path: Path, tags: dict[str, str], job: ExportJob) -> Path:
    """Remux the video into the job's temporary directory with `tags` as its only metadata. Return the new path."""
    output_path = job.temp_directory / f"{uuid4().hex}{path.suffix}"
    job.process_pool.call(remux_video, RemuxRequest(path, output_path, tags))
    return output_path


@contextmanager
def _open_source(item: ExportItem, file: ListedFile) -> Iterator[SourceFile]:
    with open_file_slice(file.path) as data:
        file_format = detect_format(data, file.path.name)
        blocks = read_raw_metadata(data, file_format)
        embedded = parse_raw_metadata(blocks)
        if file_format.kind is MediaKind.VIDEO:
            # The scan has already excluded a photo with an unreadable companion file.
            embedded = add_clip_metadata(embedded, file.path, data, blocks, [])
        sidecars = [XmpDocument.parse(path.read_bytes()) for path in file.sidecars]
        infer_missing_baseline(file, sidecars, embedded.metadata)
        yield SourceFile(file_format, blocks, embedded, sidecars, item.metadata, item.is_revealing_credit)


def _copy_video(item: ExportItem, path: Path, source: SourceFile, job: ExportJob) -> ExportedFile:
    clean = bool(item.private_metadata) or _has_outdated_location(source)
    if item.drops_data_streams and not clean:
        job.report.notes.append(f"{path}: its data streams were removed, since it may show a private zone.")
        clean = True
    content = strip_video_metadata(path, _build_video_tags(item.metadata), job) if clean else path
    return ExportedFile(path.suffix, content, source.build_xmp(clean=clean))


def _copy_still(
    item: ExportItem, path: Path, source: SourceFile, job: ExportJob, *, is_secondary: bool
) -> list[ExportedFile]:
    """Return the copy of an image or RAW file, or an empty list for a secondary file that would need conversion."""
    clean = bool(item.private_metadata) or _has_outdated_location(source)
    if job.options.max_size:
        if is_secondary:
            return []
        request = RenderRequest(path, (job.options.max_size,), only_if_larger=source.format.kind is MediaKind.IMAGE)
        if renditions := job.process_pool.call(render_jpegs, request):
            return [_build_converted_copy(source, renditions[0].jpeg, clean=clean)]
    with suppress(EmbeddingError, struct.error):
        return [ExportedFile(path.suffix, source.embed_metadata(path.read_bytes, clean=clean))]
    if not clean:
        return [ExportedFile(path.suffix, path, source.build_xmp(clean=False))]
    renditions = [] if is_secondary else job.process_pool.call(render_jpegs, RenderRequest(path, MAX_SIZE_RANGE[1:]))
    outcome = "left out in favour of its partner" if is_secondary else "converted to JPEG"
    removed_place = "its place" if item.private_metadata else "its old place"
    job.report.notes.append(f"{path}: {outcome}, since it cannot be cleaned of {removed_place}.")
    return [_build_converted_copy(source, rendition.jpeg, clean=True) for rendition in renditions]


def _build_converted_copy(source: SourceFile, jpeg_data: bytes, *, clean: bool) -> ExportedFile:
    try:
        return ExportedFile(".jpg", source.embed_into_converted(jpeg_data, clean=clean))
    except EmbeddingError:
        return ExportedFile(".jpg", jpeg_data, source.build_xmp(clean=True))


def _has_outdated_location(source: SourceFile) -> bool:
    """Return True if the file embeds a position or a place name that the photo's current metadata does not have."""
    embedded, current = source.embedded.metadata, source.metadata
    if embedded.location and current.location and current.location.origin is LocationOrigin.MEASURED:
        distance_km = compute_distance_km(*embedded.location.point, *current.location.point)
        is_moved = bool(distance_km > _SAME_FIX_TOLERANCE_KM)
    elif embedded.location:
        is_moved = not current.location or not is_same_point(embedded.location.point, current.location.point)
    else:
        is_moved = has_gps_position(source.blocks.exif)
    return is_moved or not set(embedded.place.names) <= set(current.place.names)


def _build_video_tags(metadata: Metadata) -> dict[str, str]:
    """Return FFmpeg's container tags for the position (ISO 6709) and, if the UTC offset is known, the capture time."""
    tags = {}
    if location := metadata.location:
        tags["location"] = f"{location.lat:+09.5f}{location.lon:+010.5f}/"
    if (capture_time := metadata.capture_time) and capture_time.utc_offset is not None:
        local_time = capture_time.wall_time.replace(tzinfo=timezone(capture_time.utc_offset))
        tags["creation_time"] = local_time.astimezone(UTC).isoformat()
    return tags
