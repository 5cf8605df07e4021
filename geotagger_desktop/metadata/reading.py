"""Builds a file's `FileInfo` from its embedded metadata, companion files, Takeout record, name and XMP sidecars."""

import hashlib
from copy import replace
from pathlib import Path

import msgspec

from geotagger_desktop.metadata.camera_settings import get_upright_size, read_direction, read_exposure, read_lens
from geotagger_desktop.metadata.clip_metadata import add_clip_metadata
from geotagger_desktop.metadata.containers.byte_source import ByteSource, open_file_slice
from geotagger_desktop.metadata.containers.formats import FileFormat, detect_format, read_raw_metadata
from geotagger_desktop.metadata.embedded import EmbeddedMetadata, parse_raw_metadata
from geotagger_desktop.metadata.errors import EmptySidecarError, SidecarReadError, TruncatedFileError
from geotagger_desktop.metadata.exif import ExifValues
from geotagger_desktop.metadata.extensions import get_media_kind
from geotagger_desktop.metadata.file_name_time import parse_file_name_time
from geotagger_desktop.metadata.legacy_sidecars import infer_missing_baseline
from geotagger_desktop.metadata.listed_file import ListedFile
from geotagger_desktop.metadata.sidecar_files import collect_sidecar_error, read_sidecar_bytes
from geotagger_desktop.metadata.sidecar_ownership import resolve_sidecar_owner
from geotagger_desktop.metadata.takeout import read_takeout
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.metadata.xmp.reading import list_delisted_keywords, list_overridden_fields, read_sidecars
from geotagger_desktop.model.errors import GeotaggerError, format_error
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.model.photo import FileInfo, MediaKind, compute_date_shift

_HEAD_BYTES, _SAMPLE_BYTES = 16_384, 2_048


def read_file_info(listed_file: ListedFile) -> FileInfo:
    """Read `listed_file` and its sidecars without raising. `error` describes the first part that was unreadable."""
    listed_file = resolve_sidecar_owner(listed_file, read_file_info)
    name, errors = listed_file.path.name, list[GeotaggerError]()
    info = FileInfo("", get_media_kind(name) or MediaKind.IMAGE, Metadata())
    os_error = None
    try:
        with open_file_slice(listed_file.path) as data:
            info = _read_media_file(listed_file.path, data, info.kind, errors)
    except OSError as error:
        os_error, info = error, replace(info, fingerprint=_compute_digest(bytes(listed_file.path)))
    if (metadata := _add_external_metadata(info.metadata, name, listed_file.takeout_path, errors)) is not info.metadata:
        info = replace(info, metadata=metadata)
    if listed_file.sidecars:
        info = _apply_sidecars(listed_file, info, errors)
    if first_error := os_error or next(iter(errors), None):
        return replace(info, error=format_error(first_error).encode(errors="replace").decode())
    return info


def _read_media_file(path: Path, data: ByteSource, default_kind: MediaKind, errors: list[GeotaggerError]) -> FileInfo:
    """Return the values in the file `data` itself. If it is malformed, append the cause to `errors`."""
    try:
        file_format = detect_format(data, path.name)
        embedded = parse_raw_metadata(raw_metadata := read_raw_metadata(data, file_format, allow_truncated=True))
        if file_format.kind is MediaKind.VIDEO:
            embedded = add_clip_metadata(embedded, path, data, raw_metadata, errors)
        if raw_metadata.is_truncated:
            errors.append(TruncatedFileError())
        exif = ExifValues(raw_metadata.exif)
        return FileInfo(
            _compute_fingerprint(data, FileFormat.GIF_OR_BMP if raw_metadata.is_truncated else file_format),
            file_format.kind,
            embedded.metadata,
            embedded.camera,
            embedded.orientation,
            gps_time=embedded.gps_time,
            byte_count=len(data),
            pixel_size=get_upright_size(raw_metadata, embedded.orientation),
            lens=read_lens(exif, embedded.packet),
            exposure=read_exposure(exif),
            direction_degrees=read_direction(exif, embedded.packet),
        )
    except GeotaggerError as error:
        errors.append(error)
        fingerprint = _compute_fingerprint(data, FileFormat.GIF_OR_BMP)
        return FileInfo(fingerprint, default_kind, Metadata(), byte_count=len(data))


def read_encoded_file_info(listed_file: ListedFile) -> bytes:
    """Return `read_file_info(listed_file)` as MessagePack, which leaves a worker process faster than a pickle."""
    return msgspec.msgpack.encode(read_file_info(listed_file))


def create_error_file_info(listed_file: ListedFile, cause: str) -> FileInfo:
    """Return the `FileInfo` of a file that could not be read at all because of `cause`."""
    return FileInfo(
        _compute_digest(bytes(listed_file.path)),
        get_media_kind(listed_file.path.name) or MediaKind.IMAGE,
        Metadata(),
        error=cause,
    )


def read_embedded_metadata(path: Path, takeout_path: Path | None = None) -> EmbeddedMetadata:
    """Return the metadata of `path` without its XMP sidecars. Raise GeotaggerError or OSError if it is unreadable."""
    errors: list[GeotaggerError] = []
    with open_file_slice(path) as data:
        file_format = detect_format(data, path.name)
        embedded = parse_raw_metadata(raw_metadata := read_raw_metadata(data, file_format))
        if file_format.kind is MediaKind.VIDEO:
            embedded = add_clip_metadata(embedded, path, data, raw_metadata, errors)
    metadata = _add_external_metadata(embedded.metadata, path.name, takeout_path, errors)
    for error in errors:
        # An empty file has no values that a write could hide.
        if not (isinstance(error, SidecarReadError) and isinstance(error.cause, EmptySidecarError)):
            raise error
    return embedded if metadata is embedded.metadata else replace(embedded, metadata=metadata)


def _apply_sidecars(listed_file: ListedFile, info: FileInfo, errors: list[GeotaggerError]) -> FileInfo:
    """Return `info` merged with the XMP sidecars."""
    base, documents = info.metadata, []
    for path in listed_file.sidecars:
        with collect_sidecar_error(path, errors):
            documents.append(XmpDocument.parse(read_sidecar_bytes(path)))
    infer_missing_baseline(listed_file, documents, base)
    metadata = read_sidecars(documents, base)
    return replace(
        info,
        metadata=metadata,
        date_shift=compute_date_shift(base.capture_time, metadata.capture_time),
        # Every delisted keyword is among the removed tags, so most files need no second pass.
        delisted_keywords=tuple(list_delisted_keywords(documents, base)) if metadata.provenance.removed_tags else (),
        overridden_fields=list_overridden_fields(documents, metadata),
    )


def _add_external_metadata(
    metadata: Metadata, name: str, takeout_path: Path | None, errors: list[GeotaggerError]
) -> Metadata:
    """Return `metadata` under the Takeout record, with the time in the file name `name` if neither has a time."""
    if takeout_path:
        with collect_sidecar_error(takeout_path, errors):
            metadata = read_takeout(read_sidecar_bytes(takeout_path), metadata)
    if not metadata.capture_time and (capture_time := parse_file_name_time(name, metadata.location)):
        return replace(metadata, capture_time=capture_time)
    return metadata


def _compute_fingerprint(data: ByteSource, file_format: FileFormat) -> str:
    """Hash the size, the first 16 KiB and evenly spaced samples that include the last byte.

    A change to compressed pixels shifts all later bytes, so 2 samples suffice. Uncompressed formats get 64.
    """
    size, sample_count = len(data), 64 if file_format in (FileFormat.TIFF, FileFormat.GIF_OR_BMP) else 2
    remaining_size = max(0, size - _HEAD_BYTES)
    sample_ends = (
        [_HEAD_BYTES + remaining_size * step // sample_count for step in range(1, sample_count + 1)]
        if remaining_size
        else []
    )
    return _compute_digest(
        b"".join([size.to_bytes(8), data[0:_HEAD_BYTES], *(data[end - _SAMPLE_BYTES : end] for end in sample_ends)])
    )


def _compute_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
