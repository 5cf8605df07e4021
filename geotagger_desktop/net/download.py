"""Resumable, verified downloads of large files."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

import filelock
import httpx

from geotagger_desktop.model.errors import GeotaggerError, LimitExceededError, format_error
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.net.client import HttpClient, NetworkError

# Range offsets refer to the uncompressed file.
IDENTITY_ENCODING = {"Accept-Encoding": "identity"}
MEGABYTE = 10**6


@dataclass(eq=False)
class ChecksumMismatchError(GeotaggerError):
    template = "the download does not match the SHA-256 checksum {expected}, and was discarded"
    expected: str


@dataclass(eq=False)
class DownloadWriteError(GeotaggerError):
    template = "cannot write to {directory}: {cause}"
    directory: Path
    cause: str


def download_file(
    url: str,
    destination: Path,
    progress: ProgressCallback = null_progress,
    *,
    max_bytes: int,
    sha256: str | None = None,
    ranges: Sequence[range] = (),
    stage: str = "Downloading",
) -> None:
    """Download `url` to `destination`, which appears only when it is complete and matches `sha256`.

    An interrupted download is resumed. With `ranges`, only those bytes are fetched and concatenated. `progress` counts
    megabytes.
    """
    part_path, validator_path = (destination.with_name(f"{destination.name}.{suffix}") for suffix in ("part", "origin"))

    def report_progress(done_bytes: int, total_bytes: int) -> None:
        if max(done_bytes, total_bytes) > max_bytes:
            raise LimitExceededError("the download", max_bytes, "bytes")
        progress(f"{stage}, MB", done_bytes // MEGABYTE, total_bytes // MEGABYTE)

    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        with _acquire_download_lock(destination, progress), HttpClient(progress=progress) as client:
            if sha256 and destination.exists() and _compute_sha256(destination) == sha256.lower():
                return
            with open(part_path, "ab") as file:
                fetch = partial(_fetch_ranges, ranges) if ranges else partial(_fetch_file, validator_path)
                _retry_while_progressing(partial(fetch, client, url, file, report_progress), file)
                file.flush()
                os.fsync(file.fileno())
            validator_path.unlink(missing_ok=True)
            if sha256 and _compute_sha256(part_path) != sha256.lower():
                part_path.unlink()
                raise ChecksumMismatchError(sha256)
            part_path.replace(destination)
    except OSError as error:
        raise DownloadWriteError(destination.parent, format_error(error)) from error


@contextmanager
def _acquire_download_lock(destination: Path, progress: ProgressCallback) -> Iterator[None]:
    lock = filelock.FileLock(destination.with_name(f"{destination.name}.lock"))
    while not lock.is_locked:
        with suppress(filelock.Timeout):
            lock.acquire(timeout=0.2)
            break
        progress("Waiting for the same download elsewhere", 0, 0)
    try:
        yield
    finally:
        lock.release()


def _retry_while_progressing(fetch: Callable[[], None], file: BinaryIO) -> None:
    """Call `fetch` again after a dropped connection, as long as each attempt extends `file`."""
    while True:
        previous_size = file.tell()
        try:
            return fetch()
        except NetworkError as error:
            if error.status or file.tell() <= previous_size:
                raise


def _fetch_ranges(
    ranges: Sequence[range], client: HttpClient, url: str, file: BinaryIO, report_progress: Callable[[int, int], None]
) -> None:
    total_bytes, end = sum(map(len, ranges)), 0
    for byte_range in ranges:
        end += len(byte_range)
        while file.tell() < end:
            previous_size = file.tell()
            first_byte = byte_range.stop - (end - previous_size)
            with client.stream(
                url, headers=IDENTITY_ENCODING | {"Range": f"bytes={first_byte}-{byte_range.stop - 1}"}
            ) as response:
                # A proxy may ignore the range and send everything.
                skip_count = first_byte - _get_range_start(response)
                for chunk in response.iter_raw() if skip_count >= 0 else ():
                    file.write(chunk[skip_count:][: end - file.tell()])
                    skip_count = max(0, skip_count - len(chunk))
                    report_progress(file.tell(), total_bytes)
                    if file.tell() == end:
                        break
            if file.tell() == previous_size:
                raise NetworkError(f"{response.url.host} did not send the requested byte range", response.status_code)


def _fetch_file(
    validator_path: Path, client: HttpClient, url: str, file: BinaryIO, report_progress: Callable[[int, int], None]
) -> None:
    """Append the missing bytes to `file`. `validator_path` records the URL and validator of the existing bytes."""
    url_hash = hashlib.sha256(url.encode()).hexdigest()
    stored_url_hash, _, validator = (validator_path.read_text("utf-8") if validator_path.exists() else "").partition(
        " "
    )
    # Asking for the last byte again keeps the range valid even if the file is already whole.
    first_byte = max(0, file.tell() - 1) if validator and stored_url_hash == url_hash else 0
    range_headers = {"Range": f"bytes={first_byte}-", "If-Range": validator} if first_byte else {}
    with client.stream(url, headers=IDENTITY_ENCODING | range_headers) as response:
        if (start := _get_range_start(response)) > first_byte:
            raise NetworkError(f"{response.url.host} did not send the requested byte range", response.status_code)
        file.truncate(file.seek(start))
        if start and _get_validator(response) not in (
            validator,
            "",
        ):  # It has changed, and the server ignored If-Range.
            validator_path.unlink()
            _fetch_file(validator_path, client, url, file, report_progress)
            return
        validator_path.write_text(f"{url_hash} {_get_validator(response) or (validator if start else '')}", "utf-8")
        length = int(response.headers.get("Content-Length", 0))
        total_bytes = start + length if length else 0
        report_progress(start, total_bytes)
        for chunk in response.iter_bytes():
            report_progress(file.tell() + len(chunk), total_bytes)
            file.write(chunk)


def _get_range_start(response: httpx.Response) -> int:
    match = re.match(r"bytes (\d{1,18})-", response.headers.get("Content-Range", ""))
    return int(match[1]) if match and response.status_code == httpx.codes.PARTIAL_CONTENT else 0


def _get_validator(response: httpx.Response) -> str:
    """Return a value for If-Range: a strong ETag, else Last-Modified, else an empty string."""
    etag: str = response.headers.get("ETag", "")
    return etag if etag.startswith('"') and etag.isascii() else response.headers.get("Last-Modified", "")


def _compute_sha256(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
