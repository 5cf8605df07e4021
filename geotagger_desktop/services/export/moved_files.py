"""Finding files whose directory was renamed or moved, without mistaking a backup for them."""

import os
from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from geotagger_desktop.catalog import files
from geotagger_desktop.metadata.listing import list_files
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.userdata.journal import hash_content
from geotagger_desktop.userdata.photo_history import LastWrite, load_last_writes

MAX_DIRECTORY_COUNT = 5_000

type _FileSignature = tuple[str, ...]


def find_moved_files(context: ServiceContext, missing_paths: Collection[Path]) -> dict[Path, Path]:
    """Return the current path of each of `missing_paths` that is found under its nearest existing ancestor.

    A file matches if its name, size, mtime and ctime are as last scanned. Renaming a directory preserves the ctime of
    its files, and no copy can set it.
    """
    with context.catalog.read() as connection:
        stat_signatures = files.load_stem_signatures(connection, map(bytes, missing_paths))
    is_directory = cache(Path.is_dir)
    missing_by_root: dict[Path, dict[_FileSignature, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path in missing_paths:
        root = next(filter(is_directory, path.parents), None)
        if root and root != root.parent and (stat_signature := stat_signatures.get(bytes(path))):
            missing_by_root[root][_get_file_signature(path, stat_signature)].append(path)
    moved_paths = {}
    for root, missing_by_signature in missing_by_root.items():
        names = {signature[0] for signature in missing_by_signature}
        for path, file in list_files(Path(entry) for entry in _walk_files(root) if entry.name in names).items():
            former_paths = missing_by_signature.get(_get_file_signature(path, file.stat_signature or ""))
            if former_paths and not _is_snapshot(path, root):
                moved_paths[former_paths.pop()] = path
    return moved_paths


def find_stale_copies(context: ServiceContext, photos: Sequence[Photo]) -> set[PhotoId]:
    """Return the ids of `photos` that were last written at another path and whose sidecars predate that write.

    Scanning a backup while the original is offline gives the backup the original's id.
    """
    last_writes = load_last_writes(context.store, (photo.id for photo in photos))
    moved_photos = [
        photo
        for photo in photos
        if (write := last_writes.get(photo.id)) and all(bytes(file.path) != write.media_path for file in photo.files)
    ]
    listed_files = list_files(file.path for photo in moved_photos for file in photo.files)
    return {
        photo.id
        for photo in moved_photos
        if not any(
            _includes_write(sidecar_path, last_writes[photo.id])
            for file in photo.files
            for sidecar_path in listed_files[file.path].sidecars
        )
    }


def _includes_write(sidecar_path: Path, write: LastWrite) -> bool:
    try:
        is_newer = sidecar_path.stat().st_mtime >= write.timestamp
        return is_newer or hash_content(sidecar_path.read_bytes()) == write.sidecar_hash
    except OSError:
        return False


def _get_file_signature(path: Path, stat_signature: str) -> _FileSignature:
    """Return the name, size, mtime and ctime of the media file. The rest of `stat_signature` is about its sidecars."""
    return path.name, *stat_signature.split()[:3]


def _is_snapshot(path: Path, root: Path) -> bool:
    """Return True for a hard link or a file on another device than `root`; such backups share the original's ctime."""
    try:
        status = path.stat()
        return status.st_nlink > 1 or status.st_dev != root.stat().st_dev
    except OSError:
        return True


def _walk_files(root: Path) -> Iterator[os.DirEntry[str]]:
    """Yield the files under `root` breadth first, so that `MAX_DIRECTORY_COUNT` cuts off the deepest directories."""
    queue = deque([str(root)])
    for _ in range(MAX_DIRECTORY_COUNT):
        if not queue:
            return
        with suppress(OSError), os.scandir(queue.popleft()) as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    yield entry
                elif not entry.name.startswith("."):
                    queue.append(entry.path)
