"""Applying a photo's edits to the current content of its sidecars, which may have changed since the last scan."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from geotagger_desktop.metadata.errors import SidecarReadError
from geotagger_desktop.metadata.legacy_sidecars import infer_missing_baseline
from geotagger_desktop.metadata.listed_file import ListedFile
from geotagger_desktop.metadata.pairing import merge_file_metadata
from geotagger_desktop.metadata.reading import read_embedded_metadata
from geotagger_desktop.metadata.sidecar_ownership import mark_sidecar_owner
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.metadata.xmp.reading import (
    list_delisted_keywords,
    read_metadata,
    read_sidecars,
    read_stored_metadata,
)
from geotagger_desktop.metadata.xmp.reconciliation import remove_keywords
from geotagger_desktop.metadata.xmp.seeding import seed_sidecar
from geotagger_desktop.metadata.xmp.synchronization import (
    SidecarSource,
    record_baseline,
    refresh_sidecar,
    write_immich_properties,
)
from geotagger_desktop.metadata.xmp.writing import write_metadata
from geotagger_desktop.model.edits import ClearLocation, Edit, SetCaptureTime, SetLocation, SetTimeZone
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.metadata import Metadata, TagPath
from geotagger_desktop.model.photo import MediaFile, MediaKind, Photo, is_utc_only
from geotagger_desktop.model.reducers.apply import apply_edits
from geotagger_desktop.model.reducers.location import ReverseGeocoder
from geotagger_desktop.model.write_reports import MetadataSnapshot
from geotagger_desktop.sidecars.atomic_replace import read_sidecar
from geotagger_desktop.sidecars.naming import SidecarNamer


class SidecarRewrite(NamedTuple):
    file: Path
    sidecar: Path
    old_content: bytes | None
    new_content: bytes
    snapshot: MetadataSnapshot


def merge_edits(
    photo: Photo,
    edits: Sequence[Edit],
    listing: Mapping[Path, ListedFile],
    namer: SidecarNamer,
    geocoder: ReverseGeocoder,
) -> list[SidecarRewrite]:
    """Return the rewrites that apply `edits` to the sidecars of `photo`. Fields that no edit changes are preserved.

    Raises:
        GeotaggerError, OSError: A file or a sidecar cannot be read.
    """
    sidecar_sets = [_SidecarSet(listing[file.path]) for file in photo.files]
    photo_metadata, delisted_keywords = None, []
    if len(sidecar_sets) > 1:
        delisted_keywords = [path for sidecar_set in sidecar_sets for path in sidecar_set.list_delisted_keywords()]
        photo_metadata = merge_file_metadata(
            [
                MediaFile(file.path, replace(file.info, metadata=sidecar_set.read_view()))
                for file, sidecar_set in zip(photo.files, sidecar_sets, strict=True)
            ]
        )
    apply = partial(apply_edits, edits=edits, gazetteer=geocoder, kind=photo.kind)
    rewrites: list[SidecarRewrite] = []
    for file, sidecar_set in zip(photo.files, sidecar_sets, strict=True):
        edit = (
            partial(_edit_group_member, apply, edits, photo_metadata, delisted_keywords, file.info.kind)
            if photo_metadata
            else apply
        )
        rewrites += [
            rewrite
            for rewrite in sidecar_set.generate_rewrites(edit, namer)
            if rewrite.new_content != rewrite.old_content
        ]
    return rewrites


class _SidecarSet:
    """The embedded metadata and the parsed sidecars of one media file."""

    def __init__(self, listed_file: ListedFile) -> None:
        self._listed_file = listed_file
        self._embedded = read_embedded_metadata(listed_file.path, listed_file.takeout_path)
        self._contents: dict[Path, bytes] = {}
        self._documents: dict[Path, XmpDocument] = {}
        for path in listed_file.sidecars:
            try:
                if (content := read_sidecar(path)) is not None:
                    self._contents[path], self._documents[path] = content, XmpDocument.parse(content)
            except (GeotaggerError, OSError) as error:
                raise SidecarReadError(path.name, error) from error
        infer_missing_baseline(listed_file, list(self._documents.values()), self._embedded.metadata)

    def list_delisted_keywords(self) -> list[TagPath]:
        """Return the keywords that another program has removed from only some of the keyword lists."""
        return list(list_delisted_keywords(list(self._documents.values()), self._embedded.metadata))

    def read_view(self, preferred_path: Path | None = None) -> Metadata:
        """Return the combined metadata. The sidecar at `preferred_path` takes precedence over the others."""
        order = sorted(self._documents, key=lambda path: path == preferred_path)
        return read_sidecars([self._documents[path] for path in order], self._embedded.metadata)

    def generate_rewrites(self, edit: Callable[[Metadata], Metadata], namer: SidecarNamer) -> Iterator[SidecarRewrite]:
        file, embedded_metadata = self._listed_file.path, self._embedded.metadata
        views = {path: self.read_view(path) for path in self._documents}  # Read before any document is edited.
        source = self._embedded.build_sidecar_source()
        missing_path = namer.get_missing_sidecar(self._listed_file, list(self._documents))
        new_view = self.read_view() if missing_path and views else embedded_metadata
        refreshed_paths = self._refresh_documents(source) if views else set()
        if missing_path and (after := edit(new_view)) != embedded_metadata:
            document = seed_sidecar(new_view, source.properties, *list(self._documents.values())[-1:])
            mark_sidecar_owner(document, missing_path, file)
            content = _apply_changes(
                document,
                read_metadata(document, embedded_metadata) if views else embedded_metadata,
                after,
                source,
                is_new=True,
            )
            yield SidecarRewrite(
                file, missing_path, None, content, MetadataSnapshot(embedded_metadata, new_view, after)
            )
        for path, before in views.items():
            if (after := edit(before)) != before or path in refreshed_paths:
                mark_sidecar_owner(self._documents[path], path, file)
                content = _apply_changes(self._documents[path], before, after, source)
                yield SidecarRewrite(
                    file, path, self._contents[path], content, MetadataSnapshot(embedded_metadata, before, after)
                )

    def _refresh_documents(self, source: SidecarSource) -> set[Path]:
        """Write other programs' later changes into the parsed sidecars, and return the paths of those that changed."""
        documents, embedded_metadata = self._documents, source.metadata
        delisted_keywords = self.list_delisted_keywords() if len(documents) > 1 else []
        refreshed_paths = {path for path, document in documents.items() if refresh_sidecar(document, source)}
        for path, document in documents.items() if delisted_keywords else ():
            stored = read_stored_metadata(document, embedded_metadata)
            write_metadata(
                document, stored, remove_keywords(stored, delisted_keywords, is_rejection=True), embedded_metadata
            )
            refreshed_paths.add(path)
        return refreshed_paths


def _apply_changes(
    document: XmpDocument, before: Metadata, after: Metadata, source: SidecarSource, *, is_new: bool = False
) -> bytes:
    """Write the change from `before` to `after` into `document`, and return the serialized sidecar."""
    write_metadata(document, before, after, source.metadata)
    write_immich_properties(document, after, source)
    record_baseline(document, source, is_new=is_new)
    return document.to_bytes()


def _edit_group_member(
    apply: Callable[[Metadata], Metadata],
    edits: Sequence[Edit],
    photo_metadata: Metadata,
    delisted_keywords: Sequence[TagPath],
    kind: MediaKind,
    metadata: Metadata,
) -> Metadata:
    """Apply the edits to one file of a multi-file photo, whose combined metadata is `photo_metadata`.

    A RAW gets the place names of its JPEG's position, but not the position, which would then appear user-set. A clip
    with only a UTC time gets a date or a zone relative to its still's time, so that the two stay paired.
    """
    metadata = remove_keywords(metadata, delisted_keywords, is_rejection=True)
    if is_utc_only(kind, metadata.capture_time) and any(
        isinstance(edit, SetCaptureTime | SetTimeZone) for edit in edits
    ):
        metadata = replace(metadata, capture_time=photo_metadata.capture_time)
    changes_position = any(
        isinstance(edit, ClearLocation) or (isinstance(edit, SetLocation) and edit.location.is_evidence)
        for edit in edits
    )
    if changes_position and photo_metadata.location and not metadata.location:
        metadata = replace(metadata, altitude_m=None)  # It belongs to the other file's position.
    if changes_position or not photo_metadata.location or not photo_metadata.location.is_evidence:
        return apply(metadata)
    return replace(apply(replace(metadata, location=photo_metadata.location)), location=metadata.location)
