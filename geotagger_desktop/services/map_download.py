"""Downloading the streets of some areas from a planet archive."""

import hashlib
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path

from geotagger_desktop.geo.tile_archive import ByteRange, TileArchive
from geotagger_desktop.geo.tile_extract import TileExtract, plan_extract
from geotagger_desktop.model.location import Bounds
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.net.client import HttpClient, NetworkError
from geotagger_desktop.net.remote_file import RemoteFile
from geotagger_desktop.util.atomic_files import fsync_path

DAILY_BUILD_URL = "https://build.protomaps.com/{day:%Y%m%d}.pmtiles"
DAILY_BUILD_RETENTION_DAYS = 7
MAX_REQUEST_BYTES = 4 << 20
MAX_GAP_BYTES = 32 << 10
"""Two tiles that are at most this far apart in the source are fetched in one request."""


@dataclass(frozen=True, slots=True)
class MapDownload:
    """A download whose size is known, and of which no tile has been fetched."""

    url: str
    version: str
    extract: TileExtract

    @property
    def byte_count(self) -> int:
        return self.extract.byte_count


def list_daily_build_urls() -> list[str]:
    """Return the URLs of Protomaps' builds that may still exist, newest first."""
    today = datetime.now(UTC).date()
    return [DAILY_BUILD_URL.format(day=today - timedelta(age)) for age in range(1, DAILY_BUILD_RETENTION_DAYS + 1)]


def plan_download(urls: Sequence[str], areas: Sequence[Bounds], progress: ProgressCallback) -> MapDownload:
    """Plan the extract of `areas` from the first of `urls` that exists."""
    with HttpClient(progress=progress) as client:
        for url in urls:
            remote_file = RemoteFile(client, url)
            try:
                source = _open_archive(remote_file)
            except NetworkError as error:
                if error.status not in (404, 410):
                    raise
            else:
                return MapDownload(url, remote_file.version, plan_extract(source, areas, progress))
    raise NetworkError("the planet archive is no longer at its address; give the URL of another one", 404)


def fetch_extract(download: MapDownload, directory: Path, progress: ProgressCallback) -> Path:
    """Write the extract to a temporary file in `directory`, and return its path. An interrupted one is continued."""
    prefix, ranges = download.extract.prefix, download.extract.source_ranges
    path = directory / f"{hashlib.sha256(repr((download.version, prefix, ranges)).encode()).hexdigest()[:16]}.partial"
    end_offsets = list(accumulate((length for _, length in ranges), initial=len(prefix)))
    path.touch()
    with path.open("r+b") as file, HttpClient(progress=progress) as client:
        remote_file = RemoteFile(client, download.url)
        remote_file.version = download.version
        file.write(prefix)
        file.flush()
        completed_count = bisect_right(end_offsets, path.stat().st_size) - 1
        file.seek(end_offsets[completed_count])
        for batch in _batch_ranges(ranges[completed_count:]):
            progress("Downloading the map, in kB", file.tell() // 1000, end_offsets[-1] // 1000)
            start = batch[0].offset
            content = remote_file.read_range(start, max(map(sum, batch)) - start)
            file.writelines(content[offset - start : offset - start + length] for offset, length in batch)
    fsync_path(path)
    return path


def _open_archive(remote_file: RemoteFile) -> TileArchive:
    return TileArchive(lambda byte_range: remote_file.read_range(*byte_range))


def _batch_ranges(ranges: Sequence[ByteRange]) -> Iterator[list[ByteRange]]:
    batch: list[ByteRange] = []
    for each in ranges:
        if batch and (each.offset - sum(batch[-1]) > MAX_GAP_BYTES or sum(each) - batch[0].offset > MAX_REQUEST_BYTES):
            yield batch
            batch = []
        batch.append(each)
    if batch:
        yield batch
