"""A pack as a zip file. The contents are verified before they are used."""

import lzma
import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath, PureWindowsPath

from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.packs.errors import (
    CorruptPackError,
    DiskSpaceError,
    MissingManifestError,
    OversizedPackError,
    UnsafePathError,
)
from geotagger_desktop.packs.format import MANIFEST_NAME, MAX_MANIFEST_BYTES, Manifest, PackDirectory

MAX_PACK_BYTES = 32 << 30
MAX_MEMBER_COUNT = 1000
BLOCK_BYTES = 1 << 22

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OverflowError)


def zip_pack(directory: Path, output_path: Path, progress: ProgressCallback = null_progress) -> None:
    """Write the pack in `directory` to the zip `output_path`. Vectors and indexes are stored uncompressed."""
    names = [MANIFEST_NAME, *PackDirectory(directory).manifest.files]
    with zipfile.ZipFile(output_path, "w", compresslevel=3, strict_timestamps=False) as archive:
        for completed, name in enumerate(names):
            progress("Zipping", completed, len(names))
            is_compressible = not name.endswith((".vectors.npy", ".ann"))
            archive.write(directory / name, name, zipfile.ZIP_DEFLATED if is_compressible else zipfile.ZIP_STORED)


def unzip_pack(archive_path: Path, output_directory: Path, progress: ProgressCallback = null_progress) -> PackDirectory:
    """Extract the files that the manifest lists into the empty `output_directory`, and verify their checksums."""
    try:
        with zipfile.ZipFile(archive_path) as archive:
            members = _index_members(archive)
            manifest = _read_manifest(archive, members)
            if manifest.size > (free_bytes := shutil.disk_usage(output_directory).free):
                raise DiskSpaceError(manifest.size >> 20, free_bytes >> 20)
            completed = 0
            for name in (*manifest.files, MANIFEST_NAME):
                with archive.open(members[name]) as member_file, (output_directory / name).open("xb") as output_file:
                    while block := member_file.read(BLOCK_BYTES):
                        progress("Unpacking, MB", completed // 10**6, manifest.size // 10**6)
                        completed += output_file.write(block)
    except _ZIP_ERRORS as error:
        raise CorruptPackError("the archive", f"it is damaged or is not a pack ({error})") from error
    progress("Verifying", 0, 0)
    pack_directory = PackDirectory(output_directory)
    pack_directory.verify_checksums()
    return pack_directory


def _index_members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """Return the members beside the manifest, by file name. A re-zipped pack has them in a subdirectory."""
    entries = archive.infolist()
    if len(entries) > MAX_MEMBER_COUNT:
        raise OversizedPackError("its file count", MAX_MEMBER_COUNT, "files")
    for member in entries:
        path = PureWindowsPath(member.filename)  # It recognizes both separators, and drive letters.
        if path.anchor or ".." in path.parts:
            raise UnsafePathError(member.filename)
        if member.header_offset < 0:
            raise zipfile.BadZipFile("a file starts before the archive")
    paths = {PurePosixPath(member.filename): member for member in entries}
    root = next((path.parent for path in paths if path.name == MANIFEST_NAME), None)
    if root is None:
        raise MissingManifestError
    return {path.name: member for path, member in paths.items() if path.parent == root}


def _read_manifest(archive: zipfile.ZipFile, members: dict[str, zipfile.ZipInfo]) -> Manifest:
    if members[MANIFEST_NAME].file_size > MAX_MANIFEST_BYTES:
        raise OversizedPackError("its manifest", MAX_MANIFEST_BYTES >> 20, "MiB")
    with archive.open(members[MANIFEST_NAME]) as member_file:
        manifest = Manifest.parse(member_file.read(MAX_MANIFEST_BYTES))
    if manifest.size > MAX_PACK_BYTES:
        raise OversizedPackError("its unpacked size", MAX_PACK_BYTES >> 30, "GiB")
    for name, expected in manifest.files.items():
        if name not in members or members[name].file_size != expected.size:
            raise CorruptPackError("the archive", f"{name} is missing or has the wrong size")
    return manifest
