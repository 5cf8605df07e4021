"""Installing a pack from a file or URL, and downloading a single photo."""

import hashlib
import mimetypes
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.model.urls import is_url
from geotagger_desktop.net.client import HttpClient
from geotagger_desktop.net.download import download_file
from geotagger_desktop.net.hub import resolve_zip_url
from geotagger_desktop.packs.archive import MAX_PACK_BYTES
from geotagger_desktop.packs.errors import ArchiveChecksumError, PackDownloadError, PackRejectedError
from geotagger_desktop.packs.format import Checksum
from geotagger_desktop.packs.reference_pack import ReferencePack
from geotagger_desktop.services.context import ServiceContext

MAX_PHOTO_BYTES = 256 << 20


@dataclass(eq=False)
class NotAnImageError(GeotaggerError):
    template = "it is a page, not a photo (Content-Type {media_type}); give the URL of the image itself"
    media_type: str


def install_pack(
    context: ServiceContext, source: str, progress: ProgressCallback = null_progress, sha256: str | None = None
) -> ReferencePack:
    """Install from a path, a URL or a Hugging Face repository. An interrupted download is resumed."""
    if not (is_url(source) or source.startswith("hf://")):
        if sha256 and Checksum.from_file(Path(source)).sha256 != sha256.lower():
            raise PackRejectedError(source, ArchiveChecksumError(sha256))
        return context.pack_registry.install_archive(Path(source), progress)
    archive = context.directories.cache / "packs" / f"{hashlib.sha256(ascii(source).encode()).hexdigest()[:32]}.zip"
    progress("Connecting", 0, 0)
    try:
        remote = resolve_zip_url(source)
        download_file(remote.url, archive, progress, max_bytes=MAX_PACK_BYTES, sha256=sha256 or remote.sha256)
    except GeotaggerError as error:
        raise PackDownloadError(source, error) from error
    try:
        return context.pack_registry.install_archive(archive, progress, display_name=source)
    finally:
        archive.unlink(missing_ok=True)


@contextmanager
def download_photo(url: str) -> Iterator[Path]:
    """Yield a temporary directory that contains only the photo at `url`."""
    with HttpClient() as client:
        response = client.get(url, limit=MAX_PHOTO_BYTES)
    media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    if media_type.startswith("text/"):
        raise NotAnImageError(media_type)
    last_segment = unquote(re.split("[?#]", url)[0].rpartition("/")[2])
    file_name = Path(re.sub(r"[^\w. -]", "_", last_segment)[-60:].strip(". ") or "photo")
    suffix = mimetypes.guess_extension(media_type) if media_type.startswith(("image/", "video/")) else None
    with TemporaryDirectory(prefix="geotagger-") as directory:
        (Path(directory) / file_name.with_suffix(suffix or file_name.suffix or ".jpg")).write_bytes(response.body)
        yield Path(directory)
