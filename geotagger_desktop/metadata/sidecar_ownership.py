"""Deciding which file IMG.xmp describes when unrelated files share the stem IMG."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from geotagger_desktop.metadata.listed_file import ListedFile
from geotagger_desktop.metadata.pairing import group_files
from geotagger_desktop.metadata.sidecar_files import read_sidecar_bytes
from geotagger_desktop.metadata.xmp import names
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.model.date_parsing import parse_date
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.photo import FileInfo, MediaFile

OWNER_EXTENSION = names.PHOTOSHOP + "SidecarForExtension"
_OWNER_FILE_NAMES = (
    "{http://ns.adobe.com/camera-raw-settings/1.0/}RawFileName",
    "{http://ns.adobe.com/xap/1.0/mm/}PreservedFileName",
)


def mark_sidecar_owner(document: XmpDocument, sidecar_path: Path, media_path: Path) -> None:
    """Record the extension of `media_path` in a sidecar whose name lacks it, as Adobe's programs do."""
    if sidecar_path.stem.lower() == media_path.stem.lower():
        document.set_text(OWNER_EXTENSION, media_path.suffix[1:].upper())


def resolve_sidecar_owner(listed_file: ListedFile, read_info: Callable[[ListedFile], FileInfo]) -> ListedFile:
    """Return `listed_file` with the shared-stem sidecar added or removed according to the evidence about its owner."""
    if not (conflict := listed_file.stem_conflict):
        return listed_file
    owns_stem = _find_owner(conflict.media_paths, conflict.shared_sidecars[0], read_info) == listed_file.path
    sidecars = tuple(path for path in conflict.all_sidecars if owns_stem or path not in conflict.shared_sidecars)
    return listed_file._replace(sidecars=sidecars, owns_stem=owns_stem, stem_conflict=None)


def _find_owner(media_paths: Sequence[Path], sidecar_path: Path, read_info: Callable[[ListedFile], FileInfo]) -> Path:
    """Return the owner among `media_paths`, which are in order of default priority.

    The evidence selects a photo. Among that photo's files, such as RAW and JPEG, the default priority applies.
    """
    photos = group_files(MediaFile(path, read_info(ListedFile(path))) for path in media_paths)
    if len(photos) > 1:
        files = [file for photo in photos for file in photo]
        with suppress(GeotaggerError, OSError):  # The owner reports an unreadable sidecar.
            for matching_files in _iter_matching_files(files, sidecar_path):
                photos = [photo for photo in photos if any(file in matching_files for file in photo)] or photos
    return min((file.path for photo in photos for file in photo), key=media_paths.index)


def _iter_matching_files(files: Sequence[MediaFile], sidecar_path: Path) -> Iterator[list[MediaFile]]:
    """Yield the files that agree with each piece of evidence, the strongest first."""
    document = XmpDocument.parse(read_sidecar_bytes(sidecar_path))
    for name in (OWNER_EXTENSION, *_OWNER_FILE_NAMES):
        extension = (document.get_text(name) or "").rpartition(".")[2].lower()
        yield [file for file in files if file.path.suffix[1:].lower() == extension]
    dates = {
        date.iso_text
        for name in (*names.DATES, *names.DIGITIZED_DATES)
        if (date := parse_date(document.get_text(name)))
    }
    yield [
        file for file in files if file.info.metadata.capture_time and file.info.metadata.capture_time.iso_text in dates
    ]
    if model := document.get_text(names.TIFF + "Model"):
        yield [file for file in files if (file.info.camera or "").endswith(model)]
    # Copying or moving a file sets its status change time, so a later one marks a file that arrived afterwards.
    modification_time_ns = sidecar_path.stat().st_mtime_ns
    yield [file for file in files if file.path.stat().st_ctime_ns <= modification_time_ns]
